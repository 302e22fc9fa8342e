//! Text as shapes. Each glyph is an instance like any other, so text costs no extra draw call.

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use harfrust::{Buffer, Feature, ShapeOptions, ShapePlan, ShapePlanKey, ShaperFont, Tag};
use kurbo::BezPath;
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};

use crate::color::Color;
use crate::error::{Diagnostic, Result};
use crate::geom::{Affine2, Contour, Rect, Vec2, vec2};
use crate::keyframes::Keyframes;
use crate::morph::Morph;
use crate::scene::Scene;
use crate::shape::{Figure, Paint, Part, Shape, Style};
use crate::source::read_bytes;
use crate::source::toml::Keyword;

pub(crate) static BUNDLED_FONT: &[u8] = include_bytes!("../../fonts/Inter-Medium.otf");
/// From one baseline to the next, in font sizes.
const LINE_HEIGHT: f32 = 1.3;

/// A TrueType or OpenType font. Clones share their data.
#[derive(Clone)]
pub struct Font(Arc<Face>);

struct Face {
    bytes: Vec<u8>,
    shaping: harfrust::Font,
    units_per_em: f32,
    /// In font sizes.
    cap_height: f32,
    /// White, one unit to the font size, and `None` for glyphs such as a space.
    glyphs: Box<[OnceLock<Option<Morph>>]>,
    shaper: Mutex<(Buffer, Vec<ShapePlan>)>,
}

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
    size: f32,
    color: Color,
    align: Align,
    width: f32,
}

impl Keyword for Align {
    const NAMES: &[(&str, Self)] = &[("left", Self::Left), ("center", Self::Center), ("right", Self::Right)];
}

fn filled(contours: Vec<Contour>, color: Color) -> Shape {
    let style = Style { fill: Some(Paint::Solid(color)), ..Style::default() };
    Keyframes::still(Figure::new(vec![Part { contours, style, ..Part::default() }])).into()
}

impl Font {
    /// Inter Medium, with Latin, Greek and Cyrillic letters.
    pub fn builtin() -> &'static Self {
        static FONT: LazyLock<Font> =
            LazyLock::new(|| Font::from_bytes(BUNDLED_FONT.into()).expect("the bundled font is valid"));
        &FONT
    }

    /// Reads a `.ttf` or `.otf` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::from_bytes(read_bytes(path, crate::limits::FILE_BYTES)?)
            .ok_or_else(|| Diagnostic::new(path, "not a TrueType or OpenType font with outlines"))?)
    }

    /// A font from the bytes of its file; `None` if they are not one.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let font =
            skrifa::FontRef::from_index(&bytes, 0).ok().filter(|font| font.outline_glyphs().format().is_some())?;
        let metrics = font.metrics(Size::unscaled(), LocationRef::default());
        let units_per_em = f32::from(metrics.units_per_em.max(1));
        Some(Self(Arc::new(Face {
            shaping: harfrust::Font::new(bytes.clone(), 0)?,
            units_per_em,
            cap_height: metrics.cap_height.map_or(0.7, |height| height / units_per_em),
            glyphs: (0..metrics.glyph_count).map(|_| OnceLock::new()).collect(),
            shaper: Mutex::new((Buffer::new(), Vec::new())),
            bytes,
        })))
    }

    /// The bytes of its file.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// Whether it has a glyph for `letter`.
    pub fn has(&self, letter: char) -> bool {
        skrifa::FontRef::from_index(&self.0.bytes, 0).is_ok_and(|font| font.charmap().map(letter).is_some())
    }

    fn glyph(&self, id: u32) -> Option<&Morph> {
        let outline = || {
            let font = skrifa::FontRef::from_index(&self.0.bytes, 0).ok()?;
            let mut pen = Pen(BezPath::new());
            font.outline_glyphs().get(id.into())?.draw(Size::unscaled(), &mut pen).ok()?;
            let mut contours = Contour::from_path(pen.0);
            let upright = Affine2::from_scale(vec2(1.0, -1.0) / self.0.units_per_em);
            contours.iter_mut().for_each(|contour| contour.transform(upright));
            (!contours.is_empty()).then(|| Morph::new(filled(contours, Color::WHITE)))
        };
        self.0.glyphs.get(id as usize)?.get_or_init(outline).as_ref()
    }

    /// Shapes one line. `each` gets every glyph's id and position, and the line's width, which is
    /// also returned; all in font sizes.
    fn shape_line(&self, line: &str, mut each: impl FnMut(u32, Vec2, f32)) -> f32 {
        let (buffer, plans) = &mut *self.0.shaper.lock().unwrap_or_else(PoisonError::into_inner);
        buffer.reset();
        buffer.push_str(line);
        buffer.guess_segment_properties();
        // Digits of one width keep a changing number from jittering.
        let features = [Feature::new(Tag::new(b"tnum"), line.bytes().any(|byte| byte.is_ascii_digit()).into(), ..)];
        let (font, script, direction) = (&self.0.shaping, buffer.script(), buffer.direction());
        let key = ShapePlanKey::new(font, script, direction).features(&features);
        let plan = plans.iter().position(|plan| key.matches(plan)).unwrap_or_else(|| {
            plans.push(ShapePlan::new(font, direction, script, None, &features));
            plans.len() - 1
        });
        if harfrust::shape(
            &ShaperFont::new(font),
            buffer,
            ShapeOptions::new().features(&features).plan(Some(&plans[plan])),
        )
        .is_err()
        {
            return 0.0;
        }
        let in_sizes = |units: i32| units as f32 / self.0.units_per_em;
        let width = buffer.glyph_positions().iter().map(|glyph| in_sizes(glyph.x_advance)).sum();
        let mut pen = 0.0;
        for (info, glyph) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            each(info.glyph_id, vec2(pen + in_sizes(glyph.x_offset), -in_sizes(glyph.y_offset)), width);
            pen += in_sizes(glyph.x_advance);
        }
        width
    }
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

    /// Breaks lines at spaces to keep them within `width`.
    pub fn wrap(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// The box that its lines fill.
    pub fn bounds(&self) -> Rect {
        self.lay_out(|_, _| {})
    }

    /// The outlines of its glyphs.
    pub fn contours(&self) -> Vec<Contour> {
        let mut contours = Vec::new();
        self.lay_out(|glyph, position| {
            for mut part in glyph.figure(0.0).parts {
                part.transform(Affine2::from_scale_angle_translation(Vec2::splat(self.size), 0.0, position));
                contours.append(&mut part.contours);
            }
        });
        contours
    }

    /// The text as a still shape. [`Shape::join`] two of them, and one word morphs into the other.
    pub fn to_shape(&self) -> Shape {
        filled(self.contours(), self.color)
    }

    /// The longest start of `paragraph` that fits, or else its first word, and the rest.
    fn break_line<'b>(&self, paragraph: &'b str) -> (&'b str, Option<&'b str>) {
        let fits =
            |line| self.width == f32::INFINITY || self.font.shape_line(line, |_, _, _| {}) * self.size <= self.width;
        let mut spaces = paragraph.match_indices(' ').map(|(index, _)| index).filter(|_| self.width.is_finite());
        let Some(first) = spaces.next() else { return (paragraph, None) };
        let end = spaces.chain([paragraph.len()]).take_while(|end| fits(&paragraph[..*end])).last().unwrap_or(first);
        (&paragraph[..end], paragraph.get(end + 1..))
    }

    fn lay_out(&self, mut each: impl FnMut(&Morph, Vec2)) -> Rect {
        let shift = match self.align {
            Align::Left => 0.0,
            Align::Center => -0.5,
            Align::Right => -1.0,
        };
        let (mut bounds, mut middle) = (Rect::EMPTY, self.position);
        for paragraph in self.text.lines() {
            let mut rest = Some(paragraph);
            while let Some((line, after)) = rest.map(|rest| self.break_line(rest)) {
                let width = self.font.shape_line(line, |id, at, width| {
                    if let Some(glyph) = self.font.glyph(id) {
                        each(glyph, middle + (at + vec2(shift * width, 0.5 * self.font.0.cap_height)) * self.size);
                    }
                });
                let size = vec2(width, LINE_HEIGHT) * self.size;
                bounds = bounds.union(Rect::centered(middle + Vec2::X * (shift + 0.5) * size.x, size));
                (rest, middle.y) = (after, middle.y + size.y);
            }
        }
        bounds
    }
}

impl Scene {
    /// Adds text on top, and gives the box that it fills.
    pub fn text(&mut self, text: Text) -> Rect {
        text.lay_out(|glyph, position| {
            self.draw(glyph).at(position).scale(text.size).tint(text.color);
        })
    }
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
