//! Turns text into placed glyphs with parley. All lengths are in font sizes.

use std::borrow::Cow;
use std::sync::Arc;

use parley::fontique::{Blob, Collection, CollectionOptions, FontInfoOverride, SourceCache};
use parley::setting::Tag;
use parley::{BreakReason, Cluster, FontContext, FontFamily, FontFamilyName, FontFeature, LayoutContext, Run};
use parley::{FontFeatures, GenericFamily, StyleProperty};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, NormalizedCoord, Size};

use super::face::{BOX_WIDTH, BUNDLED, Face, MISSING};
use super::system;
use crate::geom::{Vec2, vec2};

/// From one baseline to the next.
pub const LINE_HEIGHT: f32 = 1.3;
/// The size that parley works at. A power of two divides out exactly.
const EM: f32 = 16.0;
/// Lets a line fit a width that was measured from it and has been rounded since.
const WRAP_SLACK: f32 = 1.0 + 1e-5;
/// Family names for the chosen font and the bundled one, which no installed font has.
const OWN_FAMILIES: [&str; 2] = ["vecmorph chosen", "vecmorph bundled"];

/// Text that has been set.
#[derive(Default)]
pub struct Layout {
    /// Line by line, and from left to right.
    pub glyphs: Vec<Glyph>,
    pub lines: usize,
    /// Of the widest line.
    pub width: f32,
    /// The letters that are drawn as boxes, each once.
    pub missing: Vec<char>,
}

pub struct Glyph {
    pub face: Arc<Face>,
    pub id: u32,
    /// From the left end of its line, and from the middle of the first line's capitals.
    pub at: Vec2,
    pub line_width: f32,
}

/// Sets text in one chosen font.
pub struct Typesetter {
    chosen: Blob<u8>,
    cap_height: f32,
    own_fonts: FontContext,
    /// The same and the system's, once a letter has needed them.
    all_fonts: Option<FontContext>,
    context: LayoutContext<()>,
    paragraph: parley::Layout<()>,
    /// Those that have been used so far.
    faces: Vec<Arc<Face>>,
}

/// Adds the fonts that [`OWN_FAMILIES`] name. `None` if parley cannot read the chosen one.
fn with_own_fonts(mut fonts: FontContext, chosen: &Blob<u8>) -> Option<FontContext> {
    for (name, bytes) in OWN_FAMILIES.into_iter().zip([chosen, &BUNDLED]) {
        // Calling it regular makes parley take the first face of a file, at its default setting.
        let regular = FontInfoOverride {
            family_name: Some(name),
            width: Some(Default::default()),
            style: Some(Default::default()),
            weight: Some(Default::default()),
            axes: None,
        };
        fonts.collection.register_fonts(bytes.clone(), Some(regular)).first()?;
    }
    Some(fonts)
}

impl Typesetter {
    /// `None` unless `chosen` is a font with outlines.
    pub fn new(chosen: &Face) -> Option<Self> {
        let tables = chosen.tables().filter(|tables| tables.outline_glyphs().format().is_some())?;
        let metrics = tables.metrics(Size::unscaled(), LocationRef::default());
        let collection = Collection::new(CollectionOptions { shared: false, system_fonts: false });
        let no_fonts = FontContext { collection, source_cache: SourceCache::default() };
        Some(Self {
            chosen: chosen.data.data.clone(),
            cap_height: metrics.cap_height.map_or(0.7, |height| height / f32::from(metrics.units_per_em.max(1))),
            own_fonts: with_own_fonts(no_fonts, &chosen.data.data)?,
            all_fonts: None,
            context: LayoutContext::new(),
            paragraph: parley::Layout::new(),
            faces: Vec::new(),
        })
    }

    /// Sets `text` in lines of at most `width`. Each paragraph finds its own direction.
    pub fn set(&mut self, text: &str, width: f32) -> Layout {
        let width = width.is_finite().then(|| width.max(0.0) * EM * WRAP_SLACK);
        let mut layout = Layout { glyphs: Vec::with_capacity(text.len()), ..Layout::default() };
        for paragraph in text.lines() {
            let (glyphs, lines, widest) = (layout.glyphs.len(), layout.lines, layout.width);
            let mut attempt = |installed: Option<&[String]>| {
                layout.glyphs.truncate(glyphs);
                (layout.lines, layout.width) = (lines, widest);
                self.shape(paragraph, installed);
                self.paragraph.break_all_lines(width);
                self.place(paragraph, &mut layout)
            };
            // Each attempt is slower than the last: our own fonts, those that the system
            // prefers, and then any family that has a letter that is still missing.
            let mut missing = attempt(None);
            if !missing.is_empty() {
                missing = attempt(Some(&[]));
            }
            let mut families = Vec::new();
            for family in missing.iter().filter_map(|letter| system::family_with(*letter)) {
                add_once(&mut families, family);
            }
            if !families.is_empty() {
                missing = attempt(Some(&families));
            }
            missing.into_iter().for_each(|letter| add_once(&mut layout.missing, letter));
        }
        layout
    }

    /// Shapes one paragraph. With `installed`, it falls back on those families and then on the system's choice.
    fn shape(&mut self, text: &str, installed: Option<&[String]>) {
        let own = OWN_FAMILIES.map(FontFamilyName::named);
        let (fonts, families) = match installed {
            None => (&mut self.own_fonts, Cow::Borrowed(&own[..])),
            Some(names) => {
                let load = || with_own_fonts(system::fonts(), &self.chosen).expect("it was read before");
                let families = own.iter().cloned().chain(names.iter().map(|name| FontFamilyName::named(name)));
                // The system's choice for a script can be any font that has it, even an ornate one.
                let plain = FontFamilyName::Generic(GenericFamily::SansSerif);
                (self.all_fonts.get_or_insert_with(load), families.chain([plain]).collect())
            }
        };
        // Digits of one width keep a changing number from jittering.
        let features = [FontFeature::new(Tag::new(b"tnum"), text.bytes().any(|byte| byte.is_ascii_digit()).into())];
        let mut builder = self.context.ranged_builder(fonts, text, 1.0, false);
        builder.push_default(StyleProperty::FontFamily(FontFamily::List(families)));
        builder.push_default(StyleProperty::FontSize(EM));
        builder.push_default(StyleProperty::FontFeatures(FontFeatures::from(&features)));
        builder.build_into(&mut self.paragraph, text);
    }

    /// Adds the lines of the paragraph that was last shaped, and gives the letters that it lacks.
    fn place(&mut self, text: &str, layout: &mut Layout) -> Vec<char> {
        let mut missing = Vec::new();
        for (index, line) in self.paragraph.lines().enumerate() {
            // The spaces that a line is wrapped at take no room.
            let is_wrapped = line.break_reason() == BreakReason::Regular;
            let hanging = if is_wrapped { line.metrics().hanging_advance } else { 0.0 };
            let line_width = (line.metrics().advance - hanging) / EM;
            let baseline = (layout.lines + index) as f32 * LINE_HEIGHT + 0.5 * self.cap_height;
            let mut pen = vec2(if self.paragraph.is_rtl() { -hanging / EM } else { 0.0 }, baseline);
            for run in line.runs() {
                let face = face_of(&run, &mut self.faces);
                for cluster in run.visual_clusters() {
                    let mut add = |id, at| layout.glyphs.push(Glyph { face: face.clone(), id, at, line_width });
                    let lacked = lacked_letter(&cluster, &text[cluster.text_range()], &face);
                    let start = pen;
                    for glyph in cluster.glyphs() {
                        if glyph.id != MISSING {
                            add(glyph.id, pen + vec2(glyph.x, glyph.y) / EM);
                        }
                        pen.x += glyph.advance / EM;
                    }
                    if let Some(letter) = lacked {
                        add(MISSING, start.midpoint(pen) - Vec2::X * 0.5 * BOX_WIDTH);
                        add_once(&mut missing, letter);
                    }
                }
            }
            layout.width = layout.width.max(line_width);
        }
        layout.lines += self.paragraph.len().max(1);
        missing
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn face_of(run: &Run<()>, known: &mut Vec<Arc<Face>>) -> Arc<Face> {
    let coordinates = run.normalized_coords().iter().map(|axis| NormalizedCoord::from_bits(axis.to_bits())).collect();
    let face = Face { data: run.font().clone(), coordinates };
    match known.iter().find(|known| ***known == face) {
        Some(known) => known.clone(),
        None => known.push_mut(face.into()).clone(),
    }
}

/// The first of a cluster's `letters` that `face` cannot draw.
fn lacked_letter(cluster: &Cluster<()>, letters: &str, face: &Face) -> Option<char> {
    let mut visible = letters.chars().filter(|letter| !letter.is_whitespace() && !letter.is_control());
    if cluster.glyphs().any(|glyph| glyph.id == MISSING) {
        return visible.find(|letter| face.glyph_for(*letter).is_none());
    }
    // A font of colour emoji has a glyph for each, but often no outline.
    let is_blank = |glyph: parley::Glyph| face.outline(glyph.id).is_empty();
    let is_picture = || face.has_pictures() && cluster.glyphs().next().is_some() && cluster.glyphs().all(is_blank);
    visible.next().filter(|_| !letters.is_ascii() && is_picture())
}
