//! Sets text: words and a font go in, and the outlines of glyphs and their places come out.
//!
//! Lines are shaped, ordered and broken by Unicode's rules. A letter that the chosen font lacks
//! comes from the bundled font, or else from one of the system's, or else is drawn as a box. The
//! system's fonts are looked at only then, so all other text is the same on every machine.

mod cache;
mod face;
mod font;
mod layout;
mod system;

use std::sync::Arc;

#[cfg(feature = "svg")]
pub(crate) use face::BUNDLED_FONT;
pub(crate) use face::Face;
pub use font::Font;
pub(crate) use layout::{Glyph, Layout};

use crate::color::Color;
use crate::geom::{Affine2, Contour, Rect, Vec2, vec2};
use crate::source::toml::Keyword;

/// Which point of each line is put at the text's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    /// Its left end.
    #[default]
    Left,
    /// Its middle.
    Center,
    /// Its right end.
    Right,
}

/// Text and how to set it.
///
/// ```
/// # use vecmorph::prelude::*;
/// # let mut scene = Scene::new();
/// scene.text(Text::new("Game over").at([320.0, 240.0]).size(32.0).align(Align::Center));
/// ```
#[derive(Clone, Copy)]
pub struct Text<'a> {
    text: &'a str,
    font: &'a Font,
    position: Vec2,
    pub(crate) size: f32,
    pub(crate) color: Color,
    align: Align,
    width: f32,
}

impl Keyword for Align {
    const NAMES: &[(&str, Self)] = &[("left", Self::Left), ("center", Self::Center), ("right", Self::Right)];
}

impl<'a> Text<'a> {
    /// White, 16 units high and left-aligned, in the built-in font. `\n` starts a new line.
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            font: Font::builtin(),
            position: Vec2::ZERO,
            size: 16.0,
            color: Color::WHITE,
            align: Align::Left,
            width: f32::INFINITY,
        }
    }

    /// Puts the middle of the first line's capitals at the height of `position`.
    pub fn at(self, position: impl Into<Vec2>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the font size.
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets the colour.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets the alignment.
    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// Sets the font.
    pub fn font(self, font: &'a Font) -> Self {
        Self { font, ..self }
    }

    /// Breaks lines to keep them within `width`, wherever their script allows: at spaces and
    /// hyphens, between Chinese characters, between Thai words. A longer word sticks out.
    pub fn wrap(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// The box that its lines fill.
    pub fn bounds(&self) -> Rect {
        self.bounds_of(&self.layout())
    }

    /// The outlines of its glyphs, line by line and from left to right.
    pub fn contours(&self) -> Vec<Contour> {
        let mut contours = Vec::new();
        for glyph in &self.layout().glyphs {
            let to_place = Affine2::from_scale_angle_translation(Vec2::splat(self.size), 0.0, self.place(glyph));
            for mut contour in glyph.face.outline(glyph.id) {
                contour.transform(to_place);
                contours.push(contour);
            }
        }
        contours
    }

    /// The letters that no font has, which are drawn as boxes. Each is listed once.
    pub fn missing(&self) -> Vec<char> {
        self.layout().missing.clone()
    }

    /// Allocates nothing for text that was set lately.
    pub(crate) fn layout(&self) -> Arc<Layout> {
        self.font.layout(self.text, self.width / self.size)
    }

    /// Where the origin of one of its layout's glyphs goes.
    pub(crate) fn place(&self, glyph: &Glyph) -> Vec2 {
        self.position + (glyph.at - Vec2::X * self.align.share() * glyph.line_width) * self.size
    }

    pub(crate) fn bounds_of(&self, layout: &Layout) -> Rect {
        if layout.lines == 0 {
            return Rect::EMPTY;
        }
        let size = vec2(layout.width, layout.lines as f32 * layout::LINE_HEIGHT) * self.size;
        let corner = self.position - vec2(self.align.share() * size.x, 0.5 * layout::LINE_HEIGHT * self.size);
        Rect::new(corner.x, corner.y, size.x, size.y)
    }
}

impl Align {
    /// How much of a line lies left of the text's position.
    fn share(self) -> f32 {
        match self {
            Self::Left => 0.0,
            Self::Center => 0.5,
            Self::Right => 1.0,
        }
    }
}

/// Tells the user of letters that no font has, if there are any.
pub(crate) fn missing_warning(letters: &[char]) -> Option<String> {
    const MOST_NAMED: usize = 5;
    let names = letters.iter().take(MOST_NAMED).map(|letter| format!("{letter:?} (U+{:04X})", u32::from(*letter)));
    let names = names.collect::<Vec<_>>().join(", ");
    match letters.len() {
        0 => None,
        1 => Some(format!("no font here has {names}, so it is drawn as a box")),
        2..=MOST_NAMED => Some(format!("no font here has {names}, so they are drawn as boxes")),
        count => Some(format!("no font here has {names} and {} more, so they are drawn as boxes", count - MOST_NAMED)),
    }
}
