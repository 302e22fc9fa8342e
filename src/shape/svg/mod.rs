//! Reads SVG files through usvg. Each painted element becomes a part, in the file's own pixels.
//!
//! Whatever changes the picture and cannot be drawn is named in the shape's warnings. Nothing but
//! the text itself is ever read.

mod audit;
mod css;
mod fonts;
mod paint;
mod warnings;
mod xml;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::region::{self, Region};
use audit::Audit;
use fonts::Fonts;
use kurbo::PathEl;
use paint::affine;
use usvg::tiny_skia_path::PathSegment;
use usvg::{Group, Node};
use warnings::Warnings;
use xml::{DEEPEST, Xml};

use super::{Cap, Figure, FillRule, Join, Paint, Pairing, Part, Shape, Stroke, Style, Units};
use crate::error::{Diagnostic, Result};
use crate::geom::{Affine2, Contour, Rect, Vec2, stretches};
use crate::keyframes::Keyframes;
use crate::limits;
use crate::source::Source;

/// Curves that are clipped are flattened to within this share of the drawing's size.
const FLATNESS: f32 = 5e-5;

pub fn shape(source: &Source) -> Result<Shape> {
    let (written, mut warnings) = (Xml::read(source)?, Warnings::default());
    let (has_image, fonts) = (AtomicBool::new(false), Fonts::default());
    let no_image = || {
        has_image.store(true, Relaxed);
        None
    };
    let image_href = usvg::ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| no_image()),
        resolve_string: Box::new(|_, _, _| no_image()),
    };
    let options = usvg::Options { font_size: 16.0, max_depth: DEEPEST as u32, ..Default::default() };
    let resolvers = usvg::Resolvers { image_href, font: &fonts };

    let plain = css::resolve(&written, &|text| usvg::Tree::from_str(text, &options, &resolvers).ok(), &mut warnings)?;
    let plain = plain.as_ref().map(|text| Xml::parse(source, text)).transpose()?;
    let xml = plain.as_ref().unwrap_or(&written);
    let audit = Audit::new(xml, warnings)?;
    let tree = usvg::Tree::from_xmltree(&xml.document, &options, &resolvers).map_err(|error| match error {
        usvg::Error::InvalidSize => {
            xml.fault_at(xml.document.root_element(), "the <svg> needs a `viewBox`, or a size above 0")
        }
        _ => xml.fault(format!("not usable as SVG, or nested past the limit of {DEEPEST} deep: {error}")),
    })?;
    let view = Rect::new(0.0, 0.0, tree.size().width(), tree.size().height());

    let mut reader = Reader {
        audit,
        fonts: &fonts,
        tolerance: FLATNESS * view.size().max_element(),
        parts: Vec::new(),
        vertices: 0,
    };
    if has_image.load(Relaxed) {
        reader.audit.warn("", "image", "an image is not supported, and is left out");
    }
    reader.add_group(tree.root(), Affine2::IDENTITY, "")?;
    let Reader { audit: Audit { mut warnings, .. }, parts, .. } = reader;
    fonts.warn(xml, &mut warnings);
    let warnings = warnings.into_diagnostics(&source.path);
    Ok(Shape { view: Some(view), warnings, ..Keyframes::still(Figure::new(parts)).into() })
}

fn contours(path: &usvg::Path) -> Vec<Contour> {
    let point = |point: usvg::tiny_skia_path::Point| kurbo::Point::new(point.x.into(), point.y.into());
    Contour::from_path(path.data().segments().map(|segment| match segment {
        PathSegment::MoveTo(to) => PathEl::MoveTo(point(to)),
        PathSegment::LineTo(to) => PathEl::LineTo(point(to)),
        PathSegment::QuadTo(handle, to) => PathEl::QuadTo(point(handle), point(to)),
        PathSegment::CubicTo(first, second, to) => PathEl::CurveTo(point(first), point(second), point(to)),
        PathSegment::Close => PathEl::ClosePath,
    }))
}

fn fill_rule(path: &usvg::Path) -> FillRule {
    if path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd) {
        FillRule::EvenOdd
    } else {
        FillRule::NonZero
    }
}

fn stroke(stroke: &usvg::Stroke) -> Stroke {
    Stroke {
        width: stroke.width().get(),
        units: Units::Shape,
        join: match stroke.linejoin() {
            usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
            usvg::LineJoin::Round => Join::Round,
            usvg::LineJoin::Bevel => Join::Bevel,
        },
        cap: match stroke.linecap() {
            usvg::LineCap::Butt => Cap::Butt,
            usvg::LineCap::Round => Cap::Round,
            usvg::LineCap::Square => Cap::Square,
        },
        miter_limit: stroke.miterlimit().get(),
        dash: stroke.dasharray().unwrap_or_default().into(),
        dash_offset: stroke.dashoffset(),
    }
}

struct Reader<'a> {
    audit: Audit<'a>,
    fonts: &'a Fonts,
    tolerance: f32,
    parts: Vec<Part>,
    /// Counted as they are made, since `use` and clipping multiply them.
    vertices: usize,
}

impl Reader<'_> {
    fn count(&mut self, contours: &[Contour]) -> Result<(), Diagnostic> {
        self.vertices += contours.iter().map(|contour| contour.vertices.len()).sum::<usize>();
        let is_sane = |at: Vec2| f64::from(at.abs().max_element()) <= limits::MAGNITUDE && at.is_finite();
        if !contours
            .iter()
            .flat_map(|contour| &contour.vertices)
            .all(|vertex| [vertex.at, vertex.handle_offsets[0], vertex.handle_offsets[1]].into_iter().all(is_sane))
        {
            return Err(self.audit.xml.fault(format!("a coordinate is past the limit of {:e}", limits::MAGNITUDE)));
        }
        match self.vertices > limits::VERTICES {
            true => Err(self.audit.xml.fault(format!("past the limit of {} vertices", limits::VERTICES))),
            false => Ok(()),
        }
    }

    /// `id` is that of the nearest element that has one, for messages to find their line by.
    fn add_group(&mut self, group: &Group, outer: Affine2, id: &str) -> Result<(), Diagnostic> {
        let (transform, first) = (outer * affine(group.transform()), self.parts.len());
        let id = if group.id().is_empty() { id } else { group.id() };
        for filter in group.filters() {
            self.audit.warn(
                filter.id(),
                "filter",
                "a filter is not supported, so what it applies to is drawn without it",
            );
        }
        if let Some(mask) = group.mask() {
            self.audit.warn(mask.id(), "mask", "a mask is not supported, so what it applies to is drawn whole");
        }
        if group.blend_mode() != usvg::BlendMode::Normal {
            self.audit.warn(id, "mix-blend-mode", "`mix-blend-mode` is not supported, so colours are mixed normally");
        }
        for node in group.children() {
            match node {
                Node::Group(inner) => self.add_group(inner, transform, id)?,
                Node::Path(path) if path.is_visible() => self.add_path(path, transform)?,
                Node::Text(text) => {
                    self.audit.warn(
                        text.id(),
                        "text",
                        "text is set in the bundled font; turn it into paths to keep its own",
                    );
                    self.fonts.note_missing(text);
                    self.add_group(text.flattened(), transform, id)?;
                }
                Node::Path(_) | Node::Image(_) => {}
            }
        }
        if let Some(clip) = group.clip_path() {
            let region = self.clip_region(clip, transform)?;
            for part in self.parts.split_off(first) {
                self.vertices -= part.vertex_count();
                for piece in region.clip(part, self.tolerance) {
                    self.count(&piece.contours)?;
                    self.parts.push(piece);
                }
            }
        }
        let (opacity, own) = (group.opacity().get(), &mut self.parts[first..]);
        if opacity < 1.0 {
            own.iter_mut().for_each(|part| part.style.opacity *= opacity);
            if opacity > 0.0 && region::any_overlap(own, self.tolerance) {
                self.audit.warn(
                    id,
                    "opacity",
                    "group opacity is applied to each fill and stroke, so they show through where they overlap",
                );
            }
        }
        // An id on a `use` or a wrapping group names its only part.
        if let [only] = own {
            only.id = only.id.take().or_else(|| Some(group.id().to_owned()).filter(|id| !id.is_empty()));
        }
        Ok(())
    }

    fn add_path(&mut self, path: &usvg::Path, transform: Affine2) -> Result<(), Diagnostic> {
        let mut paint = |paint, opacity: usvg::Opacity| paint::read(paint, opacity.get(), transform, &mut self.audit);
        let fill = path.fill().and_then(|fill| paint(fill.paint(), fill.opacity()));
        let border = path.stroke().and_then(|stroke| paint(stroke.paint(), stroke.opacity()));
        let mut contours = contours(path);
        if border.is_none() {
            contours.iter_mut().for_each(Contour::close);
        }
        let pen = path.stroke().filter(|_| border.is_some()).map(stroke).unwrap_or_default();
        if pen.dash.len() > limits::STOPS {
            return Err(self.audit.xml.fault(format!("a dash pattern is past the limit of {} lengths", limits::STOPS)));
        }
        if path.stroke().is_some_and(|stroke| stroke.linejoin() == usvg::LineJoin::MiterClip) {
            self.audit.warn(path.id(), "miter-clip", "`miter-clip` joins are drawn as `miter`");
        }
        // Paints are already in place, so they go on after the part is moved.
        let style = Style { fill_rule: fill_rule(path), stroke: pen, ..Style::default() };
        let id = Some(path.id().to_owned()).filter(|id| !id.is_empty());
        let bare = Part { contours, style, id, pairing: Some(Pairing::Auto), ..Part::default() };
        let placed = |mut part: Part, fill: Option<Paint>, border: Option<Paint>| {
            part.transform(transform);
            (part.style.fill, part.style.border) = (fill, border);
            part
        };

        // A border has one width, so one that is squashed becomes the outline that it covers.
        let (most, least) = stretches(transform.matrix2);
        let is_squashed = (most - least) * bare.style.stroke.width > 4.0 * self.tolerance;
        let is_under = path.paint_order() == usvg::PaintOrder::StrokeAndFill && fill.is_some();
        let parts = match border {
            Some(_) if is_squashed || is_under => {
                let line = match is_squashed {
                    true => placed(region::border_as_outline(&bare, self.tolerance / most), border, None),
                    false => placed(bare.clone(), None, border),
                };
                let inside = placed(bare, fill, None);
                if is_under { vec![line, inside] } else { vec![inside, line] }
            }
            _ => vec![placed(bare, fill, border)],
        };
        for mut part in parts.into_iter().filter(|part| part.style.fill.is_some() || part.style.border.is_some()) {
            part.style.stroke = if part.style.border.is_some() { part.style.stroke } else { Stroke::default() };
            self.count(&part.contours)?;
            self.parts.push(part);
        }
        Ok(())
    }

    fn clip_region(&mut self, clip: &usvg::ClipPath, transform: Affine2) -> Result<Region, Diagnostic> {
        let own = self.covered_by(clip.root(), transform * affine(clip.transform()))?;
        self.clipped(own, clip.clip_path(), transform)
    }

    fn clipped(
        &mut self,
        region: Region,
        by: Option<&usvg::ClipPath>,
        transform: Affine2,
    ) -> Result<Region, Diagnostic> {
        Ok(match by {
            Some(clip) => region.intersection(&self.clip_region(clip, transform)?),
            None => region,
        })
    }

    fn covered_by(&mut self, group: &Group, outer: Affine2) -> Result<Region, Diagnostic> {
        let (transform, mut regions) = (outer * affine(group.transform()), Vec::new());
        for node in group.children() {
            match node {
                Node::Group(inner) => regions.push(self.covered_by(inner, transform)?),
                Node::Text(text) => regions.push(self.covered_by(text.flattened(), transform)?),
                Node::Path(path) if path.is_visible() => {
                    let mut contours = contours(path);
                    contours.iter_mut().for_each(|contour| contour.transform(transform));
                    self.count(&contours)?;
                    regions.push(Region::new(&contours, fill_rule(path), self.tolerance));
                }
                Node::Path(_) | Node::Image(_) => {}
            }
        }
        self.clipped(Region::union(regions), group.clip_path(), transform)
    }
}
