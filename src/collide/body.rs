//! A shape at one place and blend.

use crate::geom::{Affine2, Mat2, Vec2, vec2};
use crate::keyframes::Weights;
use crate::morph::{Borders, Mix, Morph, Parameter, Pose};

/// A morph is followed in at least this many steps for each unit of `t`, and for each second of a pose.
const STEPS_A_UNIT: f32 = 8.0;
const STEPS_A_SECOND: f32 = 30.0;
const MOST_STEPS: f32 = 256.0;

pub type Single<'a> = (&'a Borders, Weights);

/// A shape at one place and blend. It is cheap, and meant to be made afresh each tick.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    pub(crate) morph: &'a Morph,
    pub(crate) pose: Option<&'a Pose>,
    /// Apart, these two take less room than an `Affine2`.
    pub(super) matrix: Mat2,
    position: Vec2,
    pub(crate) parameter: Parameter,
    pub(super) motion: Vec2,
    pub(super) turn: f32,
    /// How far `t` goes during the step, and how far the pose advances.
    t_change: f32,
    seconds: f32,
    layers: u32,
    hits: u32,
}

impl<'a> Body<'a> {
    /// At the origin and at rest, in every layer. Any parameters but `t` are at their defaults.
    #[inline]
    pub fn new(morph: &'a Morph) -> Self {
        Self {
            morph,
            pose: None,
            matrix: Mat2::IDENTITY,
            position: Vec2::ZERO,
            parameter: Parameter::default(),
            motion: Vec2::ZERO,
            turn: 0.0,
            t_change: 0.0,
            seconds: 0.0,
            layers: u32::MAX,
            hits: u32::MAX,
        }
    }

    /// As [`new`](Self::new), with each parameter and spin as `pose` has it.
    #[inline]
    pub fn posed(pose: &'a Pose) -> Self {
        Self { pose: Some(pose), ..Self::new(pose.morph()) }.morph(pose.slots[0])
    }

    /// Puts the shape's origin at `position`.
    #[inline]
    pub fn at(mut self, position: impl Into<Vec2>) -> Self {
        self.position = position.into();
        self
    }

    /// Sets the parameter `t`. Unless given it is 0, or that of the pose.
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
        self.matrix *= Mat2::from_diagonal(vec2(x, y));
        self
    }

    /// Turns it clockwise about its origin, as by its [`Spin`](crate::morph::Spin).
    #[inline]
    pub fn rotate(mut self, radians: f32) -> Self {
        self.matrix = Mat2::from_angle(radians) * self.matrix;
        self
    }

    /// Replaces position, scale and rotation with any affine transform.
    #[inline]
    pub fn transform(self, transform: Affine2) -> Self {
        Self { matrix: transform.matrix2, position: transform.translation, ..self }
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

    /// Sets how far `t` goes during the step, as for [`moving`](Self::moving).
    #[inline]
    pub fn morphing(self, by: f32) -> Self {
        Self { t_change: by, ..self }
    }

    /// Sets how far its pose is about to [advance](Pose::advance) during the step, as for [`moving`](Self::moving).
    #[inline]
    pub fn advancing(self, seconds: f32) -> Self {
        Self { seconds: if self.pose.is_some() { seconds.max(0.0) } else { 0.0 }, ..self }
    }

    /// Sets the bits of the layers that it is in, and of those that it hits. A [`Broadphase`](super::Broadphase) pairs
    /// two bodies if each hits a layer of the other.
    #[inline]
    pub fn layers(self, layers: u32, hits: u32) -> Self {
        Self { layers, hits, ..self }
    }

    /// Where its origin is.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// Whether their [layers](Self::layers) let the two collide. Only a [`Broadphase`](super::Broadphase) asks this itself.
    #[inline]
    pub fn may_hit(&self, other: &Body) -> bool {
        self.hits & other.layers != 0 && other.hits & self.layers != 0
    }

    #[inline(always)]
    pub(crate) fn to_world(self) -> Affine2 {
        Affine2::from_mat2_translation(self.matrix, self.position)
    }

    /// Its borders, if it is one blend of the shape's own parts with no copies or turning pieces, as most bodies are.
    #[inline(always)]
    pub(super) fn single(&self) -> Option<Single<'a>> {
        let rig = Some(self.morph.rig()).filter(|rig| rig.is_plain && self.pose.is_none())?;
        let Mix { plan, weights } = rig.own.mix(&self.parameter);
        (!plan.has_copies && plan.movers.is_none()).then(|| (plan.borders(), weights))
    }

    #[inline(always)]
    pub(super) fn has_layers(&self) -> bool {
        self.layers & self.hits != u32::MAX
    }

    #[inline(always)]
    pub(super) fn is_morphing(&self) -> bool {
        (self.t_change != 0.0) | (self.seconds != 0.0)
    }

    #[inline(always)]
    pub(super) fn is_moving(&self) -> bool {
        self.motion != Vec2::ZERO || self.turn != 0.0 || self.is_morphing()
    }

    /// The fewest steps in which its morph can be followed.
    pub(super) fn morph_steps(&self) -> f32 {
        (STEPS_A_UNIT * self.t_change.abs()).max(STEPS_A_SECOND * self.seconds).ceil().clamp(1.0, MOST_STEPS)
    }

    /// Lends it as it has morphed once `time` of the step has passed. It has not moved or turned.
    pub(super) fn morphed<T>(&self, time: f32, query: impl FnOnce(Body) -> T) -> T {
        let Some(pose) = self.pose.filter(|_| self.seconds != 0.0) else {
            return query(self.morph(self.parameter.shifted(self.t_change * time)));
        };
        let mut later = pose.clone();
        later.advance(self.seconds * time);
        let parameter = self.parameter.shifted(self.t_change * time + later.slots[0] - pose.slots[0]);
        query(Body { pose: Some(&later), parameter, ..*self })
    }

    /// It once it has moved and turned for `time` of the step.
    pub(super) fn moved(self, time: f32) -> Self {
        self.rotate(self.turn * time).at(self.position + self.motion * time)
    }

    /// The id of the group at a place in the rig.
    pub(super) fn id(&self, named: Option<usize>) -> Option<&'a str> {
        self.morph.rig().ids[named?].as_deref()
    }
}
