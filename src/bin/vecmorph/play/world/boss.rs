//! The boss, which circles the origin.

use std::f32::consts::TAU;

use vecmorph::fastrand::Rng;
use vecmorph::keyframes::mix;
use vecmorph::prelude::*;

use super::enemy::Death;
use super::ship::Ship;
use super::shot::{Hitbox, Shot, power_on};
use super::{DT, Event, Spot, farness};
use crate::play::level::Level;

const ORBIT_MARGIN: f32 = 20.0;
const SHOT_SECONDS: f32 = 1.0;
const ARRIVAL_SECONDS: f32 = 2.0;
const MOST_SPARKS: usize = 10;

#[derive(Clone)]
pub struct Boss {
    pub spot: Spot,
    pub velocity: Vec2,
    /// From 0 to 1.
    pub health: f32,
    /// 0 while it waits for the collage to grow. It then fades in, and acts from 1.
    pub presence: f32,
    pub farness: f32,
    pub sparks: Vec<Shot>,
    /// Round the origin.
    bearing: f32,
    provoked_seconds: f32,
    since_shot: f32,
    death: Death,
}

fn orbit_radius(level: &Level) -> f32 {
    (level.field.max.x - ORBIT_MARGIN).max(1.0)
}

impl Boss {
    pub fn new(level: &Level, random: &mut Rng) -> Self {
        Self {
            spot: Spot::new(Vec2::X * orbit_radius(level), 0.0),
            velocity: Vec2::ZERO,
            health: 1.0,
            presence: f32::from(level.boss.waits_for.min(level.pieces.count) == 0),
            farness: 1.0,
            sparks: Vec::new(),
            bearing: 0.0,
            provoked_seconds: 0.0,
            since_shot: 0.0,
            death: Death::new(random),
        }
    }

    pub fn anger(&self, level: &Level) -> f32 {
        (self.provoked_seconds / level.boss.anger_seconds).min(1.0)
    }

    fn parameter(&self) -> Parameter {
        Parameter::at(self.health).toward(self.health, self.farness)
    }

    pub fn body<'a>(&self, level: &'a Level) -> Body<'a> {
        self.death.body(self.spot, &level.boss.art, self.parameter(), &level.boss.explosion)
    }

    pub fn opacity(&self, level: &Level) -> f32 {
        self.presence * self.death.opacity(&level.boss.explosion)
    }

    pub fn is_alive(&self) -> bool {
        self.death.seconds.is_none()
    }

    pub fn is_gone(&self, level: &Level) -> bool {
        self.death.opacity(&level.boss.explosion) == 0.0
    }

    /// Fades in for a tick, and says whether that was the first.
    pub fn arrive(&mut self) -> bool {
        let was_away = self.presence == 0.0;
        self.presence = (self.presence + DT / ARRIVAL_SECONDS).min(1.0);
        was_away
    }

    /// Gives the shot that it fires, if it does.
    pub fn step(&mut self, level: &Level, ship: &Ship) -> Option<Shot> {
        let (rules, way) = (&level.boss, ship.spot.at - self.spot.at);
        self.sparks.retain_mut(|spark| spark.fly(&rules.spark));
        self.farness = farness(way.length(), 40.0);
        self.spot.settle();
        self.spot.spin(&rules.art, self.death.blend(self.parameter(), &rules.explosion));
        if let Some(seconds) = &mut self.death.seconds {
            *seconds += DT;
            return None;
        }

        let is_in_range = way.length() <= rules.gun.range;
        self.provoked_seconds = (self.provoked_seconds + if is_in_range { DT } else { -DT }).max(0.0);
        let (anger, radius) = (self.anger(level), orbit_radius(level));
        let speed = mix(rules.speed[0], rules.speed[1], anger);
        self.bearing = (self.bearing + speed / radius * DT) % TAU;
        let outward = Vec2::from_angle(self.bearing);
        (self.spot.at, self.velocity) = (outward * radius, outward.perp() * speed);

        self.since_shot += DT;
        let [calm, angry] = rules.shots_per_second.map(|rate| rate.max(1e-9).recip());
        (is_in_range && self.since_shot >= mix(calm, angry, anger)).then(|| {
            self.since_shot = 0.0;
            let aim = (way.normalize_or_zero() * rules.gun.speed + ship.velocity - self.velocity).normalize_or(Vec2::Y);
            Shot::aimed(self.spot.at, aim, aim * rules.gun.speed + self.velocity, SHOT_SECONDS, [self.health, anger])
        })
    }

    pub fn suffer(&mut self, level: &Level, shots: &[Hitbox]) -> Option<Event> {
        let (rules, body) = (&level.boss, self.is_alive().then(|| self.body(level))?);
        let power = power_on(&body, shots);
        self.health =
            (self.health + if power > 0.0 { -power } else { rules.recovery } * DT / rules.health).clamp(0.0, 1.0);
        if power > 0.0 {
            let core = 0.5 * body.radii().end();
            let deep = shots.iter().map(|shot| shot.body.position()).filter(|at| at.distance(self.spot.at) <= core);
            let spark =
                |at| Shot::new(Spot::new(at, self.spot.angle), self.velocity, rules.spark_seconds, [self.health; 2]);
            self.sparks.extend(deep.take(MOST_SPARKS - self.sparks.len()).map(spark));
        }
        (self.health == 0.0).then(|| {
            (self.death.seconds, self.velocity) = (Some(0.0), Vec2::ZERO);
            Event::BossExploded([self.anger(level), self.death.parameter])
        })
    }
}
