//! From the text of an SVG file to usvg's tree of it, within the limits and with no other file opened.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use usvg::{ImageKind, Tree};

use super::audit::Audit;
use super::fonts::Fonts;
use super::warnings::Warnings;
use super::xml::{DEEPEST, Xml};
use super::{cost, css, expansion};
use crate::error::Diagnostic;
use crate::shape::current_color::STAND_IN;
use crate::shape::raster;
use crate::source::Source;

/// SVG images within SVG images.
const MOST_NESTED: usize = 4;

pub struct Parsed<'a> {
    pub tree: Tree,
    pub audit: Audit<'a>,
    pub fonts: &'a Fonts,
    /// Whether its CSS was resolved, which marks non-scaling strokes.
    pub is_rewritten: bool,
}

pub fn with_tree<T>(source: &Source, then: impl FnOnce(Parsed) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    nested(source, 0, then)
}

fn nested<T>(
    source: &Source,
    depth: usize,
    then: impl FnOnce(Parsed) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    expansion::check_entities(source)?;
    let (written, mut warnings) = (Xml::read(source)?, Warnings::default());
    expansion::check(&written)?;
    let (has_bad_image, fonts) = (AtomicBool::new(false), Fonts::default());
    let image_href = usvg::ImageHrefResolver {
        resolve_data: Box::new(|_, bytes, _, _| {
            let image = embedded_image(bytes, depth);
            has_bad_image.fetch_or(image.is_none(), Relaxed);
            image
        }),
        resolve_string: Box::new(|_, _, _| None),
    };
    let options = usvg::Options { font_size: 16.0, max_depth: DEEPEST as u32, ..Default::default() };
    let resolvers = usvg::Resolvers { image_href, font: &fonts };

    let plain = css::resolve(&written, &|text| Tree::from_str(text, &options, &resolvers).ok(), &mut warnings)?;
    let plain = plain.as_ref().map(|text| Xml::parse(source, text)).transpose()?;
    // CSS can add markers and masks.
    plain.iter().try_for_each(expansion::check)?;
    let xml = plain.as_ref().unwrap_or(&written);
    let mut audit = Audit::new(xml, warnings)?;
    let tree = match with_current_color(xml) {
        Some(text) => Tree::from_str(&text, &options, &resolvers),
        None => Tree::from_xmltree(&xml.document, &options, &resolvers),
    };
    let tree = tree.map_err(|error| match error {
        usvg::Error::InvalidSize => {
            xml.fault_at(xml.document.root_element(), "the <svg> needs a `viewBox`, or a size above 0")
        }
        usvg::Error::ParsingFailed(usvg::roxmltree::Error::NodesLimitReached) => {
            xml.fault(format!("its elements are past the limit of {DEEPEST} within each other, or of a million in all"))
        }
        _ => xml.fault(format!("not usable as SVG: {error}")),
    })?;
    if has_bad_image.load(Relaxed) {
        audit.warn("", "image", "an image is damaged, or is not PNG, JPEG, GIF, WebP or SVG, and is left out");
    }
    cost::check(&tree).map_err(|cause| xml.fault(cause))?;
    then(Parsed { tree, audit, fonts: &fonts, is_rewritten: plain.is_some() })
}

/// The same text with a `color` that can be told apart later, if it uses `currentColor` and leaves that open.
fn with_current_color(xml: &Xml) -> Option<String> {
    let (root, text) = (xml.document.root_element(), xml.document.input_text());
    if root.has_attribute("color") || !text.contains("currentColor") {
        return None;
    }
    let start = root.range().start;
    let (before, after) = text.split_at(start + text[start..].find([' ', '\t', '\r', '\n', '/', '>'])?);
    Some(format!("{before} color='{STAND_IN}'{after}"))
}

/// The bytes decide what an image is, since files often name the wrong type.
fn embedded_image(bytes: Arc<Vec<u8>>, depth: usize) -> Option<ImageKind> {
    match infer::get(&bytes).map(|kind| kind.mime_type()) {
        Some("image/png") => Some(ImageKind::PNG(bytes)),
        // usvg would show a photo as it is stored, and browsers show it upright.
        Some("image/jpeg") if raster::is_turned_jpeg(&bytes) => {
            let upright = raster::decode(bytes.to_vec()).ok()?;
            Some(ImageKind::PNG(raster::encode_png(upright.level(upright.size().as_vec2()))?.into()))
        }
        Some("image/jpeg") => Some(ImageKind::JPEG(bytes)),
        Some("image/gif") => Some(ImageKind::GIF(bytes)),
        Some("image/webp") => Some(ImageKind::WEBP(bytes)),
        _ if depth >= MOST_NESTED => None,
        _ => nested(&image_source(&bytes), depth + 1, |parsed| Ok(ImageKind::SVG(parsed.tree))).ok(),
    }
}

pub fn image_source(bytes: &[u8]) -> Source {
    Source::new("an SVG image", crate::source::decode_text(bytes))
}
