//! Shots and sparks, and what they touch.

use vecmorph::keyframes::mix;
use vecmorph::prelude::*;

use super::{DT, Spot};
use crate::play::level::Art;

#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub spot: Spot,
    pub velocity: Vec2,
    pub age: f32,
    pub life: f32,
    /// The parameters of its close and far shapes, which are also its power at either end.
    pub ends: [f32; 2],
    /// Multiplies its power and opacity.
    pub strength: f32,
    pub homes: bool,
    /// A reward, which does not count towards the limit.
    pub is_extra: bool,
}

impl Shot {
    pub fn new(from: Spot, velocity: Vec2, life: f32, ends: [f32; 2]) -> Self {
        let spot = Spot::new(from.at, from.angle);
        Self { spot, velocity, age: 0.0, life, ends, strength: 1.0, homes: false, is_extra: false }
    }

    /// A foe's, whose shape points down.
    pub fn aimed(from: Vec2, aim: Vec2, velocity: Vec2, life: f32, ends: [f32; 2]) -> Self {
        Self::new(Spot::new(from, aim.to_angle() - Vec2::Y.to_angle()), velocity, life, ends)
    }

    fn parameter(&self) -> Parameter {
        Parameter::at(self.ends[0]).toward(self.ends[1], self.age / self.life)
    }

    pub fn body<'a>(&self, art: &'a Art) -> Body<'a> {
        self.spot.body(art, self.parameter())
    }

    pub fn power(&self) -> f32 {
        mix(self.ends[0], self.ends[1], self.age / self.life) * self.strength
    }

    pub fn opacity(&self) -> f32 {
        (10.0 * (1.0 - self.age / self.life)).min(1.0) * self.strength
    }

    /// False once it has expired.
    pub fn fly(&mut self, art: &Art) -> bool {
        self.spot.settle();
        self.spot.at += self.velocity * DT;
        self.spot.spin(art, self.parameter());
        self.age += DT;
        self.age < self.life - 0.5 * DT
    }
}

/// A shot, ready to be tested against many targets.
pub struct Hitbox<'a> {
    pub body: Body<'a>,
    pub power: f32,
    circle: (Vec2, f32),
}

impl<'a> Hitbox<'a> {
    pub fn new(shot: &Shot, art: &'a Art) -> Self {
        let body = shot.body(art);
        Self { body, power: shot.power(), circle: body.circle() }
    }

    fn may_touch(&self, at: Vec2, radius: f32) -> bool {
        self.circle.0.distance_squared(at) <= (self.circle.1 + radius).powi(2)
    }

    /// Whether some of its border is within `radius` of `at`.
    pub fn touches(&self, at: Vec2, radius: f32) -> bool {
        self.may_touch(at, radius) && self.body.nearest_point(at).is_some_and(|point| point.distance(at) <= radius)
    }
}

/// The sum of the power that is within a foe's greatest radius.
pub fn power_on(foe: &Body, shots: &[Hitbox]) -> f32 {
    if shots.is_empty() {
        return 0.0;
    }
    let (at, (center, reach), mut radius) = (foe.position(), foe.circle(), None);
    let near = shots.iter().filter(|shot| shot.may_touch(at, reach + center.distance(at)));
    near.filter(|shot| shot.touches(at, *radius.get_or_insert_with(|| *foe.radii().end()))).map(|shot| shot.power).sum()
}
