//! The minor enemies, which go for the ship or the collage.

use std::f32::consts::TAU;

use vecmorph::fastrand::Rng;
use vecmorph::keyframes::mix;
use vecmorph::prelude::*;

use super::collage::on_edge;
use super::shot::Shot;
use super::{DT, Spot, farness};
use crate::play::level::{Art, Explosion, Level};

const SPAWN_MARGIN: f32 = 50.0;
/// Enemies keep this far from a target, and leave a ship alone that is this near the origin.
const STAND_OFF: f32 = 10.0;
const FADE_IN_SECONDS: f32 = 1.0;

/// How a foe dies: it morphs into its explosion, and then fades.
#[derive(Clone, Copy)]
pub struct Death {
    /// The explosion's own parameter.
    pub parameter: f32,
    /// `None` while it lives.
    pub seconds: Option<f32>,
}

impl Death {
    pub fn new(random: &mut Rng) -> Self {
        Self { parameter: random.f32(), seconds: None }
    }

    /// It is all explosion at 1, and gone at 2.
    fn progress(&self, rules: &Explosion) -> f32 {
        self.seconds.map_or(0.0, |seconds| seconds / rules.seconds)
    }

    pub fn blend(&self, living: Parameter, rules: &Explosion) -> Parameter {
        living.toward(self.parameter, self.progress(rules))
    }

    pub fn body<'a>(&self, spot: Spot, art: &'a Art, living: Parameter, rules: &Explosion) -> Body<'a> {
        let scale = mix(art.scale, rules.scale, self.progress(rules).min(1.0));
        Body::new(&art.morph).at(spot.at).scale(scale).rotate(spot.angle).morph(self.blend(living, rules))
    }

    pub fn opacity(&self, rules: &Explosion) -> f32 {
        (2.0 - self.progress(rules)).clamp(0.0, 1.0)
    }
}

#[derive(Clone)]
pub struct Enemy {
    pub spot: Spot,
    pub identity: f32,
    pub farness: f32,
    age: f32,
    since_shot: f32,
    death: Death,
}

impl Enemy {
    pub fn new(level: &Level, random: &mut Rng) -> Self {
        Self {
            spot: Spot::new(on_edge(level.field.grown(SPAWN_MARGIN), random), random.f32() * TAU),
            identity: random.f32(),
            farness: 1.0,
            age: 0.0,
            since_shot: 0.0,
            death: Death::new(random),
        }
    }

    /// The parameters of its shots and its sounds.
    pub fn ends(&self) -> [f32; 2] {
        [self.identity, 1.0 - self.identity]
    }

    fn parameter(&self) -> Parameter {
        Parameter::at(self.identity).toward(self.identity, self.farness)
    }

    pub fn body<'a>(&self, level: &'a Level) -> Body<'a> {
        self.death.body(self.spot, &level.enemies.art, self.parameter(), &level.enemies.explosion)
    }

    pub fn opacity(&self, level: &Level) -> f32 {
        (self.age / FADE_IN_SECONDS).min(self.death.opacity(&level.enemies.explosion))
    }

    pub fn is_alive(&self) -> bool {
        self.death.seconds.is_none()
    }

    pub fn is_gone(&self, level: &Level) -> bool {
        self.death.opacity(&level.enemies.explosion) == 0.0
    }

    pub fn explode(&mut self) {
        self.death.seconds.get_or_insert(0.0);
    }

    fn target(&self, ship: Vec2, members: &[Vec2]) -> Option<Vec2> {
        let exposed = (ship.length() >= STAND_OFF).then_some(ship);
        let gaps = members.iter().copied().chain(exposed).map(|at| (at, at.distance_squared(self.spot.at)));
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    }

    /// Gives the shot that it fires, if it does.
    pub fn step(&mut self, level: &Level, ship: Vec2, members: &[Vec2]) -> Option<Shot> {
        let (rules, at) = (&level.enemies, self.spot.at);
        self.spot.settle();
        self.age += DT;
        if let Some(seconds) = &mut self.death.seconds {
            *seconds += DT;
            self.spot.spin(&rules.art, self.death.blend(self.parameter(), &rules.explosion));
            return None;
        }
        self.since_shot += DT;
        let target = self.target(ship, members);
        self.farness = farness(target.unwrap_or(ship).distance(at), 25.0);
        let Some(target) = target else {
            let edge = level.field.max.copysign(at);
            self.advance(if at.x.abs() > at.y.abs() { at.with_x(edge.x) } else { at.with_y(edge.y) }, 0.0, rules.speed);
            return None;
        };
        self.advance(target, STAND_OFF, rules.speed);
        let (way, gun) = (target - self.spot.at, &rules.gun);
        (self.since_shot * rules.shots_per_second >= 1.0 && way.length() <= gun.range).then(|| {
            self.since_shot = 0.0;
            let aim = way.normalize_or(Vec2::Y);
            Shot::aimed(self.spot.at, aim, aim * gun.speed, gun.range / gun.speed, self.ends())
        })
    }

    fn advance(&mut self, to: Vec2, stand_off: f32, speed: f32) {
        let (way, step) = (to - self.spot.at, speed * DT);
        let heading = Vec2::from_angle(self.spot.angle).perp();
        let turn = heading.perp_dot(way).atan2(heading.dot(way)).clamp(-step, step);
        self.spot.angle += turn;
        if step <= way.length() - stand_off {
            self.spot.at += Vec2::from_angle(self.spot.angle).perp() * step;
        }
    }
}
