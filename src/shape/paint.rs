//! What fills and borders are coloured with.

use super::bitmap::Bitmap;
use crate::color::Color;
use crate::geom::{Affine2, Mat2, Vec2, Vec4, stretches};
use crate::keyframes::mix;
use crate::source::toml::Keyword;

/// The colouring of a fill or a border.
#[derive(Clone, Debug, PartialEq)]
pub enum Paint {
    /// One colour.
    Solid(Color),
    /// Colours that vary with position, worked out per pixel.
    Gradient(Box<Gradient>),
    /// The colours held by each [`Vertex`](crate::geom::Vertex).
    PerVertex,
    /// A picture. It is for fills only.
    Image(Box<ImagePaint>),
}

/// A picture, placed in a shape.
#[derive(Clone, Debug, PartialEq)]
pub struct ImagePaint {
    /// The picture.
    pub bitmap: Bitmap,
    /// From the unit square, which the picture fills, to the shape's coordinates.
    pub transform: Affine2,
    /// Whether it is tiled. Otherwise the pixels at its edges go on.
    pub repeats: bool,
    /// Multiplies its alpha.
    pub opacity: f32,
}

impl ImagePaint {
    /// Its mean colour, for wherever a picture cannot be shown.
    pub(crate) fn mean_color(&self) -> Color {
        let pixels = &self.bitmap.level(Vec2::splat(0.25)).rgba;
        let sum: Vec4 = pixels.iter().map(|pixel| Vec4::from(pixel.map(f32::from))).sum();
        let [red, green, blue, alpha] = (sum / pixels.len() as f32).to_array();
        Color::rgba(red / alpha.max(1.0), green / alpha.max(1.0), blue / alpha.max(1.0), self.opacity * alpha / 255.0)
    }
}

/// A linear or radial gradient, as in SVG.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    /// How positions turn into offsets.
    pub kind: GradientKind,
    /// Where the offset is 0: a line's start, or a circle's focus.
    pub start: Vec2,
    /// A line's end, where the offset is 1, or a circle's centre.
    pub end: Vec2,
    /// A circle's radius, where the offset is 1.
    pub radius: f32,
    /// From the gradient's coordinates to the shape's.
    pub transform: Affine2,
    /// What lies beyond offsets 0 and 1.
    pub spread: Spread,
    /// At least one, by rising offset.
    pub stops: Vec<Stop>,
}

/// The geometry of a gradient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GradientKind {
    /// Along a line.
    Linear,
    /// From a focus out to a circle.
    Radial,
}

/// How a gradient goes on past its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spread {
    /// With the colours at the ends.
    #[default]
    Pad,
    /// Back and forth.
    Reflect,
    /// Over again.
    Repeat,
}

impl Keyword for Spread {
    const NAMES: &[(&str, Self)] = &[("pad", Self::Pad), ("reflect", Self::Reflect), ("repeat", Self::Repeat)];
}

/// A colour at one offset of a gradient.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    /// From 0 to 1.
    pub offset: f32,
    /// The colour there.
    pub color: Color,
}

impl Paint {
    /// A solid paint's colour. Other paints give white, which their own colours then multiply.
    #[inline]
    pub(crate) fn base_color(&self) -> Color {
        match self {
            Self::Solid(color) => *color,
            Self::Image(image) => Color::WHITE.faded(image.opacity),
            Self::Gradient(_) | Self::PerVertex => Color::WHITE,
        }
    }

    /// Its gradient, if it is one.
    #[inline]
    pub fn gradient(&self) -> Option<&Gradient> {
        if let Self::Gradient(gradient) = self { Some(gradient) } else { None }
    }

    /// Its picture, if it is one.
    #[inline]
    pub fn image(&self) -> Option<&ImagePaint> {
        if let Self::Image(image) = self { Some(image) } else { None }
    }

    /// Whether it is sure to hide what is under it.
    pub fn is_opaque(&self) -> bool {
        match self {
            Self::Solid(color) => color.alpha() == 1.0,
            Self::Gradient(gradient) => gradient.stops.iter().all(|stop| stop.color.alpha() == 1.0),
            Self::PerVertex | Self::Image(_) => false,
        }
    }

    /// The same paint with its alpha multiplied by `opacity`. Colours that vertices hold stay as they are.
    pub fn faded(mut self, opacity: f32) -> Self {
        match &mut self {
            Self::Solid(color) => *color = color.faded(opacity),
            Self::Gradient(gradient) => {
                gradient.stops.iter_mut().for_each(|stop| stop.color = stop.color.faded(opacity))
            }
            Self::Image(image) => image.opacity *= opacity,
            Self::PerVertex => {}
        }
        self
    }

    /// Moves a gradient or a picture.
    pub fn transform(&mut self, transform: Affine2) {
        match self {
            Self::Gradient(gradient) => gradient.transform = transform * gradient.transform,
            Self::Image(image) => image.transform = transform * image.transform,
            Self::Solid(_) | Self::PerVertex => {}
        }
    }

    /// The colour at a vertex, given its position and the colour it holds for this paint.
    pub fn color_at(&self, at: Vec2, own: Color) -> Color {
        match self {
            Self::Solid(color) => *color,
            Self::Gradient(gradient) => gradient.color_at(at),
            Self::PerVertex => own,
            Self::Image(image) => image.mean_color(),
        }
    }
}

impl Gradient {
    /// The transform from shape coordinates to ones in which the offset is x, if linear, or the
    /// circle is the unit circle, if radial; and the focus in those.
    pub(crate) fn unit_frame(&self) -> (Affine2, Vec2) {
        let (axis, origin) = match self.kind {
            GradientKind::Linear => (self.end - self.start, self.start),
            GradientKind::Radial => (Vec2::X * self.radius, self.end),
        };
        let to_unit = (self.transform * Affine2::from_cols(axis, axis.perp(), origin)).inverse();
        if !to_unit.is_finite() {
            // As in SVG, a gradient with no extent shows its last colour.
            return (Affine2::from_cols(Vec2::ZERO, Vec2::ZERO, Vec2::X * (1.0 - 1e-6)), Vec2::ZERO);
        }
        match self.kind {
            GradientKind::Linear => (to_unit, Vec2::ZERO),
            GradientKind::Radial => (to_unit, ((self.start - self.end) / self.radius).clamp_length_max(0.999)),
        }
    }

    /// The same gradient with its transform folded into its points, unless it is a squashed circle.
    pub fn simplified(self) -> Self {
        let (transform, (most, least)) = (self.transform, stretches(self.transform.matrix2));
        let start = transform.transform_point2(self.start);
        let (end, radius) = match self.kind {
            GradientKind::Linear => {
                // The offset's slope, which a skew turns away from the line itself.
                let slope = self.unit_frame().0.matrix2.row(0);
                (start + if slope == Vec2::ZERO { slope } else { slope / slope.length_squared() }, 0.0)
            }
            GradientKind::Radial if least > 0.9999 * most => (transform.transform_point2(self.end), self.radius * most),
            GradientKind::Radial => return self,
        };
        if transform == Affine2::IDENTITY {
            self
        } else {
            Self { start, end, radius, transform: Affine2::IDENTITY, ..self }
        }
    }

    /// Makes a radial gradient the unit circle, under a transform that stretches it and turns nothing. A blend of
    /// two such moves straight from one ellipse to the other, and never collapses.
    pub(crate) fn make_unit(&mut self) {
        let matrix = self.transform.matrix2 * self.radius;
        let (square, area) = (matrix * matrix.transpose(), matrix.determinant().abs());
        let root = (square + Mat2::IDENTITY * area) / (square.x_axis.x + square.y_axis.y + 2.0 * area).sqrt();
        let focus = root.inverse() * self.transform.transform_vector2(self.start - self.end);
        if self.kind == GradientKind::Radial && focus.is_finite() {
            self.transform = Affine2::from_mat2_translation(root, self.transform.transform_point2(self.end));
            (self.start, self.end, self.radius) = (focus, Vec2::ZERO, 1.0);
        }
    }

    /// The colour at a point in shape coordinates.
    pub fn color_at(&self, point: Vec2) -> Color {
        let (to_unit, focus) = self.unit_frame();
        let ray = to_unit.transform_point2(point) - focus;
        let offset = match self.kind {
            GradientKind::Linear => ray.x,
            GradientKind::Radial => {
                let (along, room) = (ray.dot(focus), 1.0 - focus.length_squared());
                (along + (along * along + room * ray.length_squared()).sqrt()) / room
            }
        };
        let offset = match self.spread {
            Spread::Pad => offset,
            Spread::Reflect => 1.0 - (offset.rem_euclid(2.0) - 1.0).abs(),
            Spread::Repeat => offset.rem_euclid(1.0),
        };
        self.stops.windows(2).fold(self.stops[0].color, |color, pair| {
            let progress = (offset - pair[0].offset) / (pair[1].offset - pair[0].offset).max(1e-6);
            mix(color, pair[1].color, progress.clamp(0.0, 1.0))
        })
    }
}
