//! The rules of one level, a tick at a time. Nothing here draws or sounds.
//!
//! The ship starts at the origin, facing up. Classic files' own coordinates are these, negated.

pub mod boss;
pub mod collage;
pub mod enemy;
pub mod ship;
pub mod shot;
mod spot;

use boss::Boss;
use collage::Collage;
use enemy::Enemy;
use ship::Ship;
use shot::{Hitbox, Shot};
pub use spot::Spot;
use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use super::controls::Controls;
use super::level::{Art, Knock, Level};

pub const TICKS_PER_SECOND: u32 = 60;
pub const DT: f32 = 1.0 / TICKS_PER_SECOND as f32;
const TRANSITION_SECONDS: f32 = 3.0;
/// Radians a second.
const HOMING_RATE: f32 = 2.5;

/// What there is to hear, with the parameters of its sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    ShipFired {
        at: [f32; 2],
        symmetry: f32,
    },
    EnemyFired([f32; 2]),
    BossFired([f32; 2]),
    EnemyExploded([f32; 2]),
    BossExploded([f32; 2]),
    PickedUp,
    Dropped,
    /// A shot knocked the carried piece off the ship.
    LostPiece,
    /// Shots knocked pieces out of the collage.
    LostMembers {
        are_all: bool,
    },
    EnemiesCame,
    BossCame,
    EnteredPortal,
}

#[derive(Clone)]
pub struct Portal {
    pub spot: Spot,
    pub farness: f32,
    pub opacity: f32,
}

impl Portal {
    pub fn body<'a>(&self, level: &'a Level) -> Body<'a> {
        self.spot.body(&level.portal.art, self.farness)
    }
}

#[derive(Clone)]
pub struct World {
    pub ship: Ship,
    pub collage: Collage,
    pub enemies: Vec<Enemy>,
    /// `None` once it is dead, and in calm mode.
    pub boss: Option<Boss>,
    pub portal: Option<Portal>,
    pub ship_shots: Vec<Shot>,
    pub enemy_shots: Vec<Shot>,
    pub boss_shots: Vec<Shot>,
    /// Rises from 0 as the level opens, and falls back once it is won.
    pub fade: f32,
    pub is_won: bool,
    /// Until it was won.
    pub ticks: u32,
    /// The most pieces that have lain in the collage at once.
    pub most_placed: usize,
    /// Of the last tick.
    pub events: Vec<Event>,
}

/// The parameter of a thing that looks its farthest `span` beyond 20 units.
fn farness(distance: f32, span: f32) -> f32 {
    ((distance - 20.0) / span).clamp(0.0, 1.0)
}

impl World {
    pub fn new(level: &Level, is_calm: bool, random: &mut Rng) -> Self {
        let mut world = Self {
            ship: Ship::default(),
            collage: Collage::default(),
            enemies: Vec::new(),
            boss: (!is_calm).then(|| Boss::new(level, random)),
            portal: None,
            ship_shots: Vec::new(),
            enemy_shots: Vec::new(),
            boss_shots: Vec::new(),
            fade: 0.0,
            is_won: false,
            ticks: 0,
            most_placed: 0,
            events: Vec::new(),
        };
        world.fit(level, random);
        world
    }

    /// Takes on a level's counts, as after an edit of its file.
    pub fn fit(&mut self, level: &Level, random: &mut Rng) {
        self.collage.fit(level, random);
        if self.boss.is_some() && self.has_placed(level.enemies.waits_for) {
            self.enemies.resize_with(level.enemies.count, || Enemy::new(level, random));
        }
    }

    /// Whether so many pieces have lain in the collage, or all of them.
    fn has_placed(&self, pieces: usize) -> bool {
        self.most_placed >= pieces.min(self.collage.pieces.len())
    }

    /// The boss, once it has come.
    pub fn seen_boss(&self) -> Option<&Boss> {
        self.boss.as_ref().filter(|boss| boss.presence > 0.0)
    }

    /// Lets in the foes that have waited for the collage to grow.
    fn admit_foes(&mut self, level: &Level, random: &mut Rng) {
        let had_enemies = self.has_placed(level.enemies.waits_for);
        self.most_placed = self.most_placed.max(self.collage.placed());
        if !had_enemies && self.has_placed(level.enemies.waits_for) {
            self.fit(level, random);
            self.events.extend((!self.enemies.is_empty()).then_some(Event::EnemiesCame));
        }
        if self.has_placed(level.boss.waits_for) && self.boss.as_mut().is_some_and(Boss::arrive) {
            self.events.push(Event::BossCame);
        }
    }

    pub fn seconds(&self) -> f32 {
        self.ticks as f32 * DT
    }

    /// Whether it has been won, and has faded out.
    pub fn is_over(&self) -> bool {
        self.is_won && self.fade == 0.0
    }

    pub fn step(&mut self, level: &Level, controls: Controls, random: &mut Rng) {
        self.events.clear();
        self.ticks += u32::from(!self.is_won);
        self.fade = (self.fade + if self.is_won { -DT } else { DT } / TRANSITION_SECONDS).clamp(0.0, 1.0);
        self.ship.spot.settle();
        if !self.is_won {
            self.ship.fly(level, controls);
            if controls.grabs {
                self.events.extend(self.collage.pick_up_or_drop(level, &self.ship));
            }
        }
        self.events.extend(self.collage.step(level, &self.ship));
        self.admit_foes(level, random);
        self.fly_shots(level);
        if controls.fires && !self.is_won {
            self.fire(level);
        }
        self.step_foes(level, random);
        self.knock_back(level);
        self.step_portal(level);
    }

    pub fn shots_left(&self, level: &Level) -> usize {
        level.ship.most_shots.saturating_sub(self.ship_shots.iter().filter(|shot| !shot.is_extra).count())
    }

    /// The shot that a press would fire now.
    pub fn next_shot(&self, level: &Level) -> Shot {
        let (gun, ship, power) = (&level.ship.gun, &self.ship, self.collage.power);
        let velocity = ship.forward() * gun.speed + ship.velocity;
        Shot {
            strength: power.symmetry,
            homes: level.reward.homing && self.collage.is_complete(),
            ..Shot::new(ship.spot, velocity, gun.range / gun.speed, [power.close, power.far])
        }
    }

    fn fire(&mut self, level: &Level) {
        if self.shots_left(level) == 0 {
            return;
        }
        let shot = self.next_shot(level);
        self.events.push(Event::ShipFired { at: shot.ends, symmetry: shot.strength });
        self.ship_shots.push(shot);
        if level.reward.second_shot && self.collage.is_complete() {
            let (homeward, distance) = (-shot.spot.at).normalize_and_length();
            let homeward = if distance < 1.0 { -self.ship.forward() } else { homeward };
            let spot = Spot::new(shot.spot.at, Vec2::NEG_Y.angle_to(homeward));
            let velocity = homeward * distance.max(level.ship.gun.range) / shot.life;
            self.ship_shots.push(Shot { spot, velocity, is_extra: true, homes: false, ..shot });
        }
    }

    fn fly_shots(&mut self, level: &Level) {
        for shot in self.ship_shots.iter_mut().filter(|shot| shot.homes) {
            let enemies = self.enemies.iter().filter(|enemy| enemy.is_alive()).map(|enemy| enemy.spot.at);
            let ways = enemies.chain(self.boss.as_ref().map(|boss| boss.spot.at)).map(|at| at - shot.spot.at);
            let ahead = ways.filter(|way| way.dot(shot.velocity) > 0.0);
            if let Some(way) = ahead.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) {
                let turn = shot.velocity.angle_to(way).clamp(-HOMING_RATE * DT, HOMING_RATE * DT);
                shot.velocity = Vec2::from_angle(turn).rotate(shot.velocity);
                shot.spot.angle += turn;
            }
        }
        self.ship_shots.retain_mut(|shot| shot.fly(&level.ship.gun.art));
        self.enemy_shots.retain_mut(|shot| shot.fly(&level.enemies.gun.art));
        self.boss_shots.retain_mut(|shot| shot.fly(&level.boss.gun.art));
    }

    fn step_foes(&mut self, level: &Level, random: &mut Rng) {
        let harmful = self.ship_shots.iter().filter(|shot| shot.power() > 0.0);
        let hitboxes: Vec<_> = harmful.map(|shot| Hitbox::new(shot, &level.ship.gun.art)).collect();
        let members: Vec<_> = self.collage.members().map(|piece| piece.spot.at).collect();
        for enemy in &mut self.enemies {
            if let Some(shot) = enemy.step(level, self.ship.spot.at, &members) {
                self.events.push(Event::EnemyFired(shot.ends));
                self.enemy_shots.push(shot);
            }
            if enemy.is_alive() && shot::power_on(&enemy.body(level), &hitboxes) > 0.0 {
                enemy.explode();
                self.events.push(Event::EnemyExploded(enemy.ends()));
            }
        }
        let Some(boss) = &mut self.boss else { return self.enemies.retain(|enemy| !enemy.is_gone(level)) };
        for enemy in self.enemies.iter_mut().filter(|enemy| enemy.is_gone(level)) {
            *enemy = Enemy::new(level, random);
        }
        if boss.presence < 1.0 {
            return;
        }
        if let Some(shot) = boss.step(level, &self.ship) {
            self.events.push(Event::BossFired(shot.ends));
            self.boss_shots.push(shot);
        }
        self.events.extend(boss.suffer(level, &hitboxes));
        if let Some(dead) = self.boss.take_if(|boss| boss.is_gone(level)) {
            self.portal = Some(Portal { spot: Spot::new(dead.spot.at, 0.0), farness: 1.0, opacity: 0.0 });
            self.enemies.iter_mut().for_each(Enemy::explode);
        }
    }

    pub fn hostile_shots<'a>(&self, level: &'a Level) -> impl Iterator<Item = (&Shot, &'a Art, Knock)> {
        let of_boss = self.boss_shots.iter().map(|shot| (shot, &level.boss.gun.art, level.boss.knock));
        of_boss.chain(self.enemy_shots.iter().map(|shot| (shot, &level.enemies.gun.art, level.enemies.knock)))
    }

    fn knock_back(&mut self, level: &Level) {
        let hitboxes: Vec<_> =
            self.hostile_shots(level).map(|(shot, art, knock)| (Hitbox::new(shot, art), knock)).collect();
        if hitboxes.is_empty() {
            return;
        }
        let touching = |at: Vec2, radius: f32| hitboxes.iter().filter(move |(hitbox, _)| hitbox.touches(at, radius));
        let on_ship = touching(self.ship.spot.at, self.ship.radius(level));
        self.ship.knock_speed += DT * on_ship.map(|(hitbox, knock)| hitbox.power * knock.ship).sum::<f32>();
        for index in 0..self.collage.pieces.len() {
            let body = self.collage.body(level, index);
            let on_piece = touching(body.position(), *body.radii().end());
            self.collage.pieces[index].knock_rate = on_piece.map(|(hitbox, knock)| hitbox.power * knock.piece).sum();
        }
    }

    fn step_portal(&mut self, level: &Level) {
        let Some(portal) = &mut self.portal else { return };
        let distance = portal.spot.at.distance(self.ship.spot.at);
        portal.farness = farness(distance, 25.0);
        portal.opacity = (portal.opacity + DT / level.portal.fade_seconds).min(1.0);
        portal.spot.settle();
        portal.spot.spin(&level.portal.art, portal.farness);
        if !self.is_won && distance <= *portal.body(level).radii().end() {
            self.is_won = true;
            self.events.push(Event::EnteredPortal);
        }
    }
}
