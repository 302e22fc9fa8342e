//! The outlines in a font file.

use std::sync::{Arc, LazyLock};

use kurbo::BezPath;
use parley::FontData;
use parley::fontique::Blob;
use skrifa::instance::{LocationRef, NormalizedCoord, Size};
use skrifa::{FontRef, MetadataProvider, Tag};

use crate::geom::{Affine2, Contour, Rect, vec2};

pub static BUNDLED_FONT: &[u8] = include_bytes!("../../fonts/Inter-Medium.otf");
pub static BUNDLED: LazyLock<Blob<u8>> = LazyLock::new(|| Blob::new(Arc::new(BUNDLED_FONT)));

/// The glyph that a font gives for a letter that it lacks.
pub const MISSING: u32 = 0;
/// The box that stands for a missing letter, in font sizes.
pub const BOX_WIDTH: f32 = 0.46;
const BOX_HEIGHT: f32 = 0.72;
const BOX_LINE: f32 = 0.06;

/// One typeface in a font file, at one setting of its variation axes.
#[derive(PartialEq)]
pub struct Face {
    pub(crate) data: FontData,
    pub(super) coordinates: Vec<NormalizedCoord>,
}

impl Face {
    pub(super) fn new(data: FontData) -> Self {
        Self { data, coordinates: Vec::new() }
    }

    pub(super) fn tables(&self) -> Option<FontRef<'_>> {
        FontRef::from_index(self.data.data.data(), self.data.index).ok()
    }

    pub(super) fn glyph_for(&self, letter: char) -> Option<u32> {
        self.tables()?.charmap().map(letter).map(u32::from).filter(|id| *id != MISSING)
    }

    /// Whether it has glyphs that are bitmaps or layers of colour.
    pub(super) fn has_pictures(&self) -> bool {
        let has = |font: FontRef| {
            [b"CBDT", b"sbix", b"COLR", b"SVG "].iter().any(|tag| font.table_data(Tag::new(tag)).is_some())
        };
        self.tables().is_some_and(has)
    }

    /// A glyph at one unit to the font size, with its origin on the baseline. Spaces have no
    /// contours, and nor do the bitmaps and layers of colour emoji.
    pub fn outline(&self, id: u32) -> Vec<Contour> {
        // A font's own sign for a missing letter is often blank.
        if id == MISSING { hollow_box() } else { self.drawn(id).unwrap_or_default() }
    }

    fn drawn(&self, id: u32) -> Option<Vec<Contour>> {
        let (font, location) = (self.tables()?, LocationRef::new(&self.coordinates));
        let mut pen = Pen(BezPath::new());
        font.outline_glyphs().get(id.into())?.draw((Size::unscaled(), location), &mut pen).ok()?;
        let units_per_em = font.metrics(Size::unscaled(), location).units_per_em.max(1);
        let upright = Affine2::from_scale(vec2(1.0, -1.0) / f32::from(units_per_em));
        let mut contours = Contour::from_path(pen.0);
        contours.iter_mut().for_each(|contour| contour.transform(upright));
        Some(contours)
    }
}

fn hollow_box() -> Vec<Contour> {
    let outer = Rect::new(0.0, -BOX_HEIGHT, BOX_WIDTH, BOX_HEIGHT);
    let hole = outer.grown(-BOX_LINE).corners().into_iter().rev();
    vec![Contour::through(outer.corners(), true), Contour::through(hole, true)]
}

struct Pen(BezPath);

fn point(x: f32, y: f32) -> (f64, f64) {
    (x.into(), y.into())
}

impl skrifa::outline::OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(point(x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.0.quad_to(point(cx, cy), point(x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.0.curve_to(point(cx0, cy0), point(cx1, cy1), point(x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
