//! A shape at one place and blend, and the circle around it.

use crate::geom::{Affine2, Mat2, Vec2, polygon, stretches, vec2};
use crate::morph::{Morph, Parameter};

/// A shape at one place and blend. It is cheap, and meant to be made afresh each tick.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    pub(crate) morph: &'a Morph,
    pub(crate) transform: Affine2,
    pub(crate) parameter: Parameter,
    pub(super) motion: Vec2,
    pub(super) turn: f32,
    layers: u32,
    hits: u32,
}

impl<'a> Body<'a> {
    /// At the origin and at rest, in every layer.
    #[inline]
    pub fn new(morph: &'a Morph) -> Self {
        let (transform, parameter) = (Affine2::IDENTITY, Parameter::default());
        Self { morph, transform, parameter, motion: Vec2::ZERO, turn: 0.0, layers: u32::MAX, hits: u32::MAX }
    }

    /// Puts the shape's origin at `position`.
    #[inline]
    pub fn at(mut self, position: impl Into<Vec2>) -> Self {
        self.transform.translation = position.into();
        self
    }

    /// Sets the parameter, 0 unless given.
    #[inline]
    pub fn morph(self, parameter: impl Into<Parameter>) -> Self {
        Self { parameter: parameter.into(), ..self }
    }

    /// Scales it about its origin.
    #[inline]
    pub fn scale(self, factor: f32) -> Self {
        self.stretch(factor, factor)
    }

    /// Scales it along its own axes.
    #[inline]
    pub fn stretch(mut self, x: f32, y: f32) -> Self {
        self.transform.matrix2 *= Mat2::from_diagonal(vec2(x, y));
        self
    }

    /// Turns it clockwise about its origin, as by its [`Spin`](crate::morph::Spin).
    #[inline]
    pub fn rotate(mut self, radians: f32) -> Self {
        self.transform.matrix2 = Mat2::from_angle(radians) * self.transform.matrix2;
        self
    }

    /// Replaces position, scale and rotation with any affine transform.
    #[inline]
    pub fn transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }

    /// As [`Instance::span`](crate::scene::Instance::span).
    #[inline]
    pub fn span(self, from: impl Into<Vec2>, to: impl Into<Vec2>, length: f32) -> Self {
        self.transform(crate::geom::span(from.into(), to.into(), length))
    }

    /// Sets how far it goes during the step. Only [`impact`](Self::impact) and a [`Broadphase`](super::Broadphase) heed that.
    #[inline]
    pub fn moving(self, by: impl Into<Vec2>) -> Self {
        Self { motion: by.into(), ..self }
    }

    /// Sets how far it turns during the step, as for [`moving`](Self::moving).
    #[inline]
    pub fn turning(self, radians: f32) -> Self {
        Self { turn: radians, ..self }
    }

    /// Sets the bits of the layers that it is in, and of those that it hits. A [`Broadphase`](super::Broadphase) pairs
    /// two bodies if each hits a layer of the other.
    #[inline]
    pub fn layers(self, layers: u32, hits: u32) -> Self {
        Self { layers, hits, ..self }
    }

    /// Where its origin is.
    pub fn position(&self) -> Vec2 {
        self.transform.translation
    }

    /// Whether their [layers](Self::layers) let the two collide. Only a [`Broadphase`](super::Broadphase) asks this itself.
    #[inline]
    pub fn may_hit(&self, other: &Body) -> bool {
        self.hits & other.layers != 0 && other.hits & self.layers != 0
    }

    pub(super) fn is_moving(&self) -> bool {
        self.motion != Vec2::ZERO || self.turn != 0.0
    }

    /// The centre and radius of a circle that holds it however far it turns, found without a look
    /// at its borders. The radius is NaN if it has none.
    #[inline(always)]
    pub fn circle(&self) -> (Vec2, f32) {
        let pose = self.morph.pose(&self.parameter);
        let borders = pose.plan.borders();
        let circle = pose.weights.blend(|key| borders.circles[key]);
        let (mut center, mut radius) = (circle.truncate(), if borders.count == 0 { f32::NAN } else { circle.z });
        if pose.plan.has_copies || self.turn != 0.0 {
            let copies = pose.copies();
            (center, radius) =
                (Vec2::ZERO, (radius + center.length()) * copies.scale.abs().max(1.0).powf(copies.count.ceil()));
        }
        (self.transform.transform_point2(center), 1.0001 * radius * stretches(self.transform.matrix2).0)
    }
}

/// Whether two circles touch at any time while the first moves by `motion`.
#[inline]
pub fn come_close([a, b]: [(Vec2, f32); 2], motion: Vec2) -> bool {
    let nearest = if motion == Vec2::ZERO { a.0 } else { polygon::nearest_on_segment(b.0, a.0, a.0 + motion) };
    nearest.distance_squared(b.0) <= (a.1 + b.1).powi(2)
}
