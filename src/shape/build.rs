//! Parts, paints and shapes that are built in code.

use std::path::Path;

use super::{Bitmap, Figure, Gradient, GradientKind, ImagePaint, Paint, Part, PartKind, Shape, Spread, Stop, path};
use crate::color::Color;
use crate::error::{Diagnostic, Error, Result};
use crate::geom::{Affine2, Contour, Rect, Vec2, to_kurbo};
use crate::keyframes::{Keyframes, even_steps};
use crate::limits;

/// A part starts with no paint. Give it a [`fill`](Self::fill), a [`border`](Self::border) or both.
///
/// ```
/// use vecmorph::prelude::*;
///
/// let gem = Part::polygon([[0.0, -9.0], [6.0, 0.0], [0.0, 9.0], [-6.0, 0.0]]).fill(Color::hsl(200.0, 0.9, 0.6));
/// let ring = Part::circle([0.0, 0.0], 9.0).border(Color::WHITE, 2.0);
/// let morph = Morph::new(Shape::through([gem, ring])?);
/// assert_eq!(morph.figure(0.0).parts[0].bounds().size().x, 12.0);
/// # Ok::<(), vecmorph::Error>(())
/// ```
impl Part {
    /// A closed outline of straight edges. Points that are not finite are left out.
    pub fn polygon(points: impl IntoIterator<Item: Into<Vec2>>) -> Self {
        let mut contour = Contour::through(points.into_iter().map(Into::into), true);
        contour.vertices.retain(|vertex| vertex.at.abs().cmple(Vec2::splat(limits::MAGNITUDE as f32)).all());
        Self { kind: PartKind::Outline, contours: vec![contour], ..Self::default() }
    }

    /// The same, but open.
    pub fn polyline(points: impl IntoIterator<Item: Into<Vec2>>) -> Self {
        let mut part = Self::polygon(points);
        part.contours[0].closed = false;
        part
    }

    /// From SVG path data, such as `"M0 0 Q5 -9 10 0 Z"`.
    pub fn path(data: &str) -> Result<Self> {
        let contours = path::parse(data).map_err(|(_, cause)| Diagnostic::new("path", cause))?;
        Ok(Self { contours, ..Self::default() })
    }

    /// A circle, which starts at its right and goes clockwise.
    pub fn circle(center: impl Into<Vec2>, radius: f32) -> Self {
        let circle = kurbo::Circle::new(to_kurbo(center.into()), radius.into());
        let elements = kurbo::Shape::path_elements(&circle, 1e-4 * circle.radius.abs());
        let is_finite = circle.is_finite() && radius != 0.0;
        Self { contours: if is_finite { Contour::from_path(elements) } else { Vec::new() }, ..Self::default() }
    }

    /// A rectangle.
    pub fn rect(area: Rect) -> Self {
        Self::polygon(area.corners())
    }

    /// A rectangle that `bitmap` is stretched to fill.
    pub fn image(bitmap: &Bitmap, area: Rect) -> Self {
        let transform = Affine2::from_scale_angle_translation(area.size(), 0.0, area.min);
        let image = ImagePaint { bitmap: bitmap.clone(), transform, repeats: false, opacity: 1.0 };
        Self::rect(area).fill(Paint::Image(image.into()))
    }

    /// Fills it with a colour or another [`Paint`].
    pub fn fill(mut self, paint: impl Into<Paint>) -> Self {
        self.style.fill = Some(paint.into());
        self
    }

    /// Gives it a border. The width is in pixels, unless its style's stroke has other units.
    pub fn border(mut self, paint: impl Into<Paint>, width: f32) -> Self {
        (self.style.border, self.style.stroke.width) = (Some(paint.into()), width.max(0.0));
        self
    }
}

impl Paint {
    /// A gradient along a line, through evenly spaced `colors`.
    pub fn linear(from: impl Into<Vec2>, to: impl Into<Vec2>, colors: &[Color]) -> Self {
        Self::even(GradientKind::Linear, from.into(), to.into(), 0.0, colors)
    }

    /// A gradient from a centre out to a circle, through evenly spaced `colors`.
    pub fn radial(center: impl Into<Vec2>, radius: f32, colors: &[Color]) -> Self {
        let center = center.into();
        Self::even(GradientKind::Radial, center, center, radius, colors)
    }

    fn even(kind: GradientKind, start: Vec2, end: Vec2, radius: f32, colors: &[Color]) -> Self {
        if colors.len() < 2 {
            return Self::Solid(colors.first().copied().unwrap_or_default());
        }
        let stops = even_steps(colors.len()).zip(colors).map(|(offset, color)| Stop { offset, color: *color });
        let (transform, spread) = (Affine2::IDENTITY, Spread::Pad);
        Self::Gradient(Gradient { kind, start, end, radius, transform, spread, stops: stops.collect() }.into())
    }
}

impl From<Color> for Paint {
    fn from(color: Color) -> Self {
        Self::Solid(color)
    }
}

impl From<Part> for Figure {
    fn from(part: Part) -> Self {
        Self::new(vec![part])
    }
}

impl From<Vec<Part>> for Figure {
    fn from(parts: Vec<Part>) -> Self {
        Self::new(parts)
    }
}

impl Shape {
    /// One that stays as it is: a [`Part`], a `Vec` of them, or a [`Figure`].
    pub fn still(figure: impl Into<Figure>) -> Self {
        Keyframes::still(figure.into()).into()
    }

    /// One that morphs through `figures` in turn, on evenly spaced anchors.
    pub fn through(figures: impl IntoIterator<Item: Into<Figure>>) -> Result<Self> {
        let points = Keyframes::even(figures.into_iter().map(Into::into).collect());
        let points = points.ok_or_else(|| Error::Refused("a shape needs at least one figure".into()))?;
        Self::from(points).settled().within_limits(Path::new("the figures"))
    }
}
