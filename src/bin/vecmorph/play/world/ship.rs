//! How the ship flies.

use vecmorph::prelude::*;

use super::{DT, Spot};
use crate::play::controls::Controls;
use crate::play::level::{Level, ShipRules};

/// Nearer to the origin than this, knock-back ends and there is nothing to swing on.
const HOME_RADIUS: f32 = 1.0;

#[derive(Clone, Default)]
pub struct Ship {
    pub spot: Spot,
    /// To its right and forward. Being in its own frame, they turn with it.
    pub speeds: Vec2,
    /// What its shots inherit: its own motion, less what a wall blocks.
    pub velocity: Vec2,
    /// Towards the origin.
    pub knock_speed: f32,
    pub is_swinging: bool,
    turn_rate: f32,
    last_turn: f32,
}

/// The speed along one axis after a tick of `push`, which is from −1 to 1.
fn driven(speed: f32, push: f32, rules: &ShipRules) -> f32 {
    let slowed = speed - speed.clamp(-rules.friction * DT, rules.friction * DT);
    let limit = rules.max_speed * push.abs();
    match push * speed > 0.0 {
        // A stick that is tilted part of the way holds part of the top speed.
        true if speed.abs() > limit => slowed.abs().max(limit).min(rules.max_speed).copysign(speed),
        true => (speed + push * rules.acceleration * DT).clamp(-limit, limit),
        false => slowed + push * rules.acceleration * DT,
    }
}

impl Ship {
    pub fn forward(&self) -> Vec2 {
        Vec2::from_angle(self.spot.angle).rotate(Vec2::NEG_Y)
    }

    pub fn body<'a>(&self, level: &'a Level) -> Body<'a> {
        self.spot.body(&level.ship.art, 0.5 + self.speeds.y / (2.0 * level.ship.max_speed))
    }

    /// Smaller than it looks, where every foe's is as large.
    pub fn radius(&self, level: &Level) -> f32 {
        let radii = self.body(level).radii();
        radii.start().midpoint(*radii.end())
    }

    pub fn fly(&mut self, level: &Level, controls: Controls) {
        let rules = &level.ship;
        self.speeds =
            vec2(driven(self.speeds.x, controls.strafe, rules), driven(self.speeds.y, controls.thrust, rules));
        self.turn(rules, controls.turn);

        let (from, forward) = (self.spot.at, self.forward());
        self.velocity = forward * self.speeds.y + forward.perp() * self.speeds.x;
        self.is_swinging = controls.swings && rules.can_swing && from.length() > HOME_RADIUS;
        if self.is_swinging {
            self.swing(level.field);
        } else {
            let free = from + self.velocity * DT;
            self.spot.at = free.clamp(level.field.min, level.field.max);
            self.velocity = Vec2::select(self.spot.at.cmpeq(free), self.velocity, Vec2::ZERO);
        }

        self.spot.at = self.spot.at.move_towards(Vec2::ZERO, self.knock_speed * DT);
        let is_home = self.spot.at.length() <= HOME_RADIUS;
        self.knock_speed = if is_home { 0.0 } else { (self.knock_speed - rules.acceleration * DT).max(0.0) };
    }

    fn turn(&mut self, rules: &ShipRules, turn: f32) {
        let [first, most] = rules.turn_rate;
        let goes_on = turn * std::mem::replace(&mut self.last_turn, turn) > 0.0;
        self.turn_rate = if goes_on { (self.turn_rate + rules.turn_acceleration * DT).min(most) } else { first };
        self.spot.angle += turn * self.turn_rate * DT;
    }

    /// Goes round the origin at the umbilical's present length, and turns with it.
    fn swing(&mut self, field: Rect) {
        let from = self.spot.at;
        let turn = from.perp_dot(self.velocity) / from.length_squared() * DT;
        let to = Vec2::from_angle(turn).rotate(from);
        if field.contains(to) {
            self.spot.at = to;
            self.spot.angle += turn;
        }
        self.velocity = (self.spot.at - from) / DT;
    }
}
