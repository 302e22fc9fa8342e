//! The rules, at 30 ticks a second. Lengths are in field units, and speeds in those a tick.

use std::f32::consts::TAU;

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use crate::art::Art;

pub const TICKS_PER_SECOND: u32 = 30;
/// The field runs from minus this to this on both axes.
pub const EDGE: f32 = 200.0;
/// Nothing reaches further than this from its centre.
const REACH: f32 = 20.0;
const FIRST_ROCKS: u32 = 5;
const TURN_DEGREES: f32 = 6.0;
const THRUST: f32 = 0.5;
const BULLET_SPEED: f32 = 5.0;
const BULLET_TICKS: u32 = 40;
const NOSE: f32 = 10.0;
const CALM_TICKS: u32 = 60;
const SAUCER_EVERY_TICKS: u32 = 540;
const SAUCER_SPEED: f32 = 1.4;
const SAUCER_RELOAD_TICKS: u32 = 55;
const SAUCER_BULLET_SPEED: f32 = 3.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Small,
    Medium,
    Large,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Ship,
    Bullet,
    Rock(Size),
    Saucer,
    SaucerBullet,
}

impl Kind {
    /// The scale of its shape.
    pub fn scale(self) -> f32 {
        match self {
            Self::Rock(Size::Large) => 16.0,
            Self::Rock(Size::Medium) => 8.0,
            Self::Rock(Size::Small) => 4.0,
            Self::Saucer => 12.0,
            Self::Ship | Self::Bullet | Self::SaucerBullet => 1.0,
        }
    }

    fn spin_degrees(self) -> f32 {
        match self {
            Self::Rock(Size::Large) => 2.0,
            Self::Rock(Size::Medium) => 5.0,
            Self::Rock(Size::Small) => 10.0,
            _ => 0.0,
        }
    }

    fn points(self) -> u32 {
        match self {
            Self::Rock(Size::Large) => 20,
            Self::Rock(Size::Medium) => 50,
            Self::Rock(Size::Small) => 100,
            Self::Saucer => 300,
            _ => 0,
        }
    }

    /// Its layer, and those that it hits.
    fn layers(self) -> (u32, u32) {
        let [ship, bullet, target, threat] = [1, 2, 4, 8];
        match self {
            Self::Ship => (ship, target | threat),
            Self::Bullet => (bullet, target),
            Self::Rock(_) | Self::Saucer => (target, ship | bullet),
            Self::SaucerBullet => (threat, ship),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thing {
    pub kind: Kind,
    pub position: Vec2,
    pub velocity: Vec2,
    pub angle: f32,
    /// Radians in this tick.
    pub turn: f32,
    /// Its shape's parameter.
    pub look: f32,
    /// In ticks.
    pub age: u32,
}

impl Thing {
    pub fn new(kind: Kind, position: Vec2, velocity: Vec2) -> Self {
        Self { kind, position, velocity, angle: 0.0, turn: kind.spin_degrees().to_radians(), look: 0.0, age: 0 }
    }

    pub fn body<'a>(&self, art: &'a Art) -> Body<'a> {
        Body::new(art.shape(self.kind)).at(self.position).scale(self.kind.scale()).rotate(self.angle).morph(self.look)
    }
}

pub fn wrapped(position: Vec2) -> Vec2 {
    (position + EDGE).rem_euclid(Vec2::splat(2.0 * EDGE)) - EDGE
}

/// Each place at which something shows that comes within `reach` of `position`, itself included.
pub fn images(position: Vec2, reach: Vec2) -> impl Iterator<Item = Vec2> {
    let offsets = [-1.0, 0.0, 1.0].into_iter().flat_map(|x| [-1.0, 0.0, 1.0].map(|y| vec2(x, y) * 2.0 * EDGE));
    offsets.map(move |offset| position + offset).filter(move |image| (image.abs() - reach).max_element() <= EDGE)
}

/// What the player asks for in one tick.
#[derive(Clone, Copy, Default)]
pub struct Controls {
    /// From −1, for left, to 1.
    pub turn: f32,
    pub thrusts: bool,
    pub fires: bool,
}

/// What happened in a tick, to be heard and seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Fired(Thing),
    Destroyed(Thing),
    Wave,
}

#[derive(Default)]
pub struct World {
    pub things: Vec<Thing>,
    pub score: u32,
    pub wave: u32,
    pub events: Vec<Event>,
    /// Since the last rock went, and since the last saucer did.
    calm_ticks: u32,
    saucerless_ticks: u32,
    broadphase: Broadphase,
}

impl World {
    pub fn new(random: &mut Rng) -> Self {
        let ship = Thing { angle: -TAU / 4.0, ..Thing::new(Kind::Ship, Vec2::ZERO, Vec2::ZERO) };
        let mut world = Self { things: vec![ship], ..Self::default() };
        world.start_wave(random);
        world
    }

    pub fn ship(&self) -> Option<&Thing> {
        self.things.iter().find(|thing| thing.kind == Kind::Ship)
    }

    fn start_wave(&mut self, random: &mut Rng) {
        let ship = self.ship().map_or(Vec2::ZERO, |ship| ship.position);
        for _ in 0..FIRST_ROCKS + self.wave {
            // Well clear of the ship.
            let position = wrapped(ship + Vec2::from_angle(random.f32() * TAU) * (120.0 + 80.0 * random.f32()));
            self.add_rock(Size::Large, position, Vec2::from_angle(random.f32() * TAU), random);
        }
        (self.wave, self.calm_ticks) = (self.wave + 1, 0);
        self.events.push(Event::Wave);
    }

    fn add_rock(&mut self, size: Size, position: Vec2, velocity: Vec2, random: &mut Rng) {
        let rock = Thing::new(Kind::Rock(size), position, velocity);
        self.things.push(Thing { angle: random.f32() * TAU, look: random.f32(), ..rock });
    }

    fn fire(&mut self, kind: Kind, position: Vec2, velocity: Vec2, angle: f32) {
        let bullet =
            Thing { angle, look: f32::from(kind != Kind::Bullet), ..Thing::new(kind, wrapped(position), velocity) };
        self.things.push(bullet);
        self.events.push(Event::Fired(bullet));
    }

    pub fn step(&mut self, controls: Controls, art: &Art, random: &mut Rng) {
        self.events.clear();
        self.fly_ship(controls);
        self.fly_saucer(random);
        let hits = self.hits(art);
        for thing in &mut self.things {
            (thing.position, thing.angle) = (wrapped(thing.position + thing.velocity), thing.angle + thing.turn);
            thing.age += 1;
        }
        self.destroy(&hits, random);
        self.things.retain(|thing| match thing.kind {
            Kind::Bullet => thing.age < BULLET_TICKS,
            Kind::SaucerBullet => thing.age < 2 * BULLET_TICKS,
            Kind::Saucer => (thing.age as f32) < 2.0 * EDGE / SAUCER_SPEED,
            Kind::Ship | Kind::Rock(_) => true,
        });
        self.calm_ticks += u32::from(!self.things.iter().any(|thing| matches!(thing.kind, Kind::Rock(_))));
        if self.calm_ticks == CALM_TICKS {
            self.start_wave(random);
        }
    }

    fn fly_ship(&mut self, controls: Controls) {
        let Some(ship) = self.things.iter_mut().find(|thing| thing.kind == Kind::Ship) else { return };
        ship.turn = controls.turn.clamp(-1.0, 1.0) * TURN_DEGREES.to_radians();
        let (angle, heading) = (ship.angle + ship.turn, Vec2::from_angle(ship.angle + ship.turn));
        ship.velocity += heading * if controls.thrusts { THRUST } else { 0.0 };
        ship.look += 0.35 * (f32::from(controls.thrusts) - ship.look);
        let (nose, velocity) = (ship.position + heading * NOSE, ship.velocity + heading * BULLET_SPEED);
        if controls.fires {
            self.fire(Kind::Bullet, nose, velocity, angle);
        }
    }

    fn fly_saucer(&mut self, random: &mut Rng) {
        let Some(ship) = self.ship().map(|ship| ship.position) else { return };
        let Some(saucer) = self.things.iter_mut().find(|thing| thing.kind == Kind::Saucer) else {
            self.saucerless_ticks += 1;
            if self.saucerless_ticks >= SAUCER_EVERY_TICKS {
                // It comes in as far above or below the ship as it can.
                let (position, way) = (wrapped(vec2(-EDGE, ship.y + EDGE)), if random.bool() { 1.0 } else { -1.0 });
                self.things.push(Thing::new(Kind::Saucer, position, Vec2::X * way * SAUCER_SPEED));
                self.saucerless_ticks = 0;
            }
            return;
        };
        saucer.velocity.y = (saucer.age as f32 / 20.0).sin();
        saucer.look = ((saucer.age % SAUCER_RELOAD_TICKS) as f32 / SAUCER_RELOAD_TICKS as f32).powi(4);
        if (saucer.age + 1) % SAUCER_RELOAD_TICKS == 0 {
            // Its aim improves with every wave.
            let (position, error) = (saucer.position, (random.f32() - 0.5) * 1.2 / self.wave as f32);
            let angle = wrapped(ship - position).to_angle() + error;
            self.fire(Kind::SaucerBullet, position, Vec2::from_angle(angle) * SAUCER_BULLET_SPEED, angle);
        }
    }

    /// The things that touch during this tick's motion, the earliest first.
    fn hits(&mut self, art: &Art) -> Vec<[usize; 2]> {
        let (mut bodies, mut owners) = (Vec::new(), Vec::new());
        for (index, thing) in self.things.iter().enumerate() {
            let (layer, hits) = thing.kind.layers();
            let body = thing.body(art).moving(thing.velocity).turning(thing.turn).layers(layer, hits);
            for image in images(thing.position, thing.velocity.abs() + REACH) {
                bodies.push(body.at(image));
                owners.push(index);
            }
        }
        let timed = |&[a, b]: &[usize; 2]| Some((bodies[a].impact(&bodies[b])?.time, [owners[a], owners[b]]));
        let mut hits: Vec<_> = self.broadphase.pairs(&bodies).iter().filter_map(timed).collect();
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        hits.into_iter().map(|(_, pair)| pair).collect()
    }

    fn destroy(&mut self, hits: &[[usize; 2]], random: &mut Rng) {
        let mut is_gone = vec![false; self.things.len()];
        for pair in hits {
            // A bullet is spent on the first thing that it hits.
            if pair.iter().any(|index| is_gone[*index]) {
                continue;
            }
            for index in pair {
                let thing = self.things[*index];
                is_gone[*index] = true;
                self.score += thing.kind.points();
                self.events.push(Event::Destroyed(thing));
                let pieces: &[_] = match thing.kind {
                    Kind::Rock(Size::Large) => {
                        &[(Size::Medium, -Vec2::Y), (Size::Medium, Vec2::Y), (Size::Small, 2.0 * Vec2::X)]
                    }
                    Kind::Rock(Size::Medium) => &[(Size::Small, 3.0 * Vec2::X), (Size::Small, -3.0 * Vec2::X)],
                    _ => &[],
                };
                pieces
                    .iter()
                    .for_each(|(size, kick)| self.add_rock(*size, thing.position, thing.velocity + *kick, random));
            }
        }
        let mut is_gone = is_gone.into_iter();
        self.things.retain(|_| is_gone.next() != Some(true));
    }
}
