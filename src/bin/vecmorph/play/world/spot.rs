//! Where a thing is and was, so that it can be drawn between ticks.

use std::f32::consts::TAU;

use vecmorph::prelude::*;

use super::DT;
use crate::play::level::Art;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    pub at: Vec2,
    pub angle: f32,
    was_at: Vec2,
    was_angle: f32,
}

impl Spot {
    pub fn new(at: Vec2, angle: f32) -> Self {
        Self { at, angle, was_at: at, was_angle: angle }
    }

    /// Starts a tick.
    pub fn settle(&mut self) {
        *self = Self::new(self.at, if self.angle.abs() > TAU { self.angle % TAU } else { self.angle });
    }

    pub fn spin(&mut self, art: &Art, parameter: impl Into<Parameter>) {
        self.angle += art.morph.spin(parameter) * TAU * DT;
    }

    pub fn body<'a>(&self, art: &'a Art, parameter: impl Into<Parameter>) -> Body<'a> {
        Body::new(&art.morph).at(self.at).scale(art.scale).rotate(self.angle).morph(parameter)
    }

    /// Where it was this share of the way through the last tick.
    pub fn during(&self, share: f32) -> Self {
        Self::new(self.was_at.lerp(self.at, share), self.was_angle + (self.angle - self.was_angle) * share)
    }
}
