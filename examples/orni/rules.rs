//! The rules. Lengths are in logical pixels, and times in seconds.

use std::f32::consts::TAU;

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use crate::art::Art;

pub const DT: f32 = 1.0 / 60.0;
pub const FIELD: Rect = Rect { min: vec2(20.0, 20.0), max: vec2(620.0, 460.0) };

const TURN_RATE: f32 = 2.5;
const ACCELERATION: f32 = 100.0;
const TOP_SPEED: f32 = 200.0;
const FRICTION: f32 = 6.0;
const LIVES: u32 = 3;
pub const DEATH_SECONDS: f32 = 2.5;
const SHIELD_SECONDS: f32 = 3.0;

const ENEMIES: usize = 15;
pub const ENEMY_RADIUS: f32 = 20.0;
const ENEMY_SPEED: f32 = 40.0;
/// Of the first wave's speed, for each wave after it.
const SPEED_UP: f32 = 0.2;
const WHIM_TICKS: u32 = 3;
const WHIM_CHANCE: f32 = 0.05;
/// An enemy can neither hit nor be hit until it has grown.
pub const GROWING_SECONDS: f32 = 1.0;
const CLEAR_OF_SHIPS: f32 = 130.0;
const POINTS: u32 = 100;
const WAVES_FOR_A_LIFE: u32 = 3;

const BULLETS: usize = 3;
const BULLET_RADIUS: f32 = 5.0;
const BULLET_SPEED: f32 = 120.0;

const CALM_SECONDS: f32 = 1.5;
const GAME_OVER_SECONDS: f32 = 5.0;

/// What one player asks for in one tick.
#[derive(Clone, Copy)]
pub struct Controls {
    /// From −1, for left, to 1.
    pub turn: f32,
    pub thrusts: bool,
    pub fires: bool,
    pub starts: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Ship {
    pub position: Vec2,
    /// Clockwise from straight up.
    pub angle: f32,
    pub speed: f32,
    /// What its last tick did, in radians and pixels.
    pub turned: f32,
    pub moved: Vec2,
    pub thrusts: bool,
    pub shield_seconds: f32,
}

impl Ship {
    pub fn heading(&self) -> Vec2 {
        -Vec2::from_angle(self.angle).perp()
    }

    pub fn swell(&self) -> f32 {
        self.speed / TOP_SPEED
    }

    pub fn body<'a>(&self, art: &'a Art) -> Body<'a> {
        Body::new(&art.ship).at(self.position).rotate(self.angle).morph(self.swell())
    }

    fn fly(&mut self, controls: Controls, art: &Art) {
        let (before, push) = (self.position, if controls.thrusts { ACCELERATION } else { -FRICTION });
        (self.turned, self.thrusts) = (controls.turn * TURN_RATE * DT, controls.thrusts);
        self.angle += self.turned;
        self.speed = (self.speed + push * DT).clamp(0.0, TOP_SPEED);
        self.position += self.heading() * self.speed * DT;
        self.position += way_in(&self.body(art));
        self.moved = self.position - before;
        // The border takes whatever speed is aimed into it.
        if self.moved.length() < 0.99 * self.speed * DT {
            self.speed += 0.2 * (self.moved.dot(self.heading()).max(0.0) / DT - self.speed);
        }
        self.shield_seconds = (self.shield_seconds - DT).max(0.0);
    }
}

/// An enemy or a bullet.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pentagon {
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub angle: f32,
    /// In radians a second.
    pub spin: f32,
    pub age: f32,
}

impl Pentagon {
    pub fn body<'a>(&self, art: &'a Art) -> Body<'a> {
        Body::new(&art.pentagon)
            .at(self.position)
            .rotate(self.angle)
            .scale(self.radius)
            .morph(self.age / GROWING_SECONDS)
    }

    fn drift(&mut self) {
        self.position += self.velocity * DT;
        (self.angle, self.age) = (self.angle + self.spin * DT, self.age + DT);
    }
}

/// How far a body must move to lie within the field.
fn way_in(body: &Body) -> Vec2 {
    let mut bounds = Rect::EMPTY;
    body.for_each_edge(|from, to| bounds = bounds.union(Rect::around([from, to])));
    (FIELD.min - bounds.min).max(Vec2::ZERO) + (FIELD.max - bounds.max).min(Vec2::ZERO)
}

#[derive(Clone, Debug, Default)]
pub struct Player {
    pub ship: Ship,
    /// Since the ship was hit, while it is dead.
    pub dead_seconds: Option<f32>,
    pub bullets: Vec<Pentagon>,
    pub lives: u32,
    pub score: u32,
}

impl Player {
    fn new(seat: usize) -> Self {
        Self { ship: Self::new_ship(seat), lives: LIVES, ..Self::default() }
    }

    fn new_ship(seat: usize) -> Ship {
        let position = FIELD.center() + Vec2::X * [30.0, -30.0][seat];
        Ship { position, shield_seconds: SHIELD_SECONDS, ..Ship::default() }
    }
}

/// What happened in a tick, to be heard and seen.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Fired { seat: usize, at: Vec2 },
    Burst { enemy: Pentagon, points: u32 },
    Died { seat: usize, ship: Ship },
    Spent { at: Vec2 },
    Wave,
}

#[derive(Default)]
pub struct World {
    pub players: [Option<Player>; 2],
    pub enemies: Vec<Pentagon>,
    pub wave: u32,
    pub events: Vec<Event>,
    /// Since the last enemy went, and since the last life did.
    pub calm_seconds: f32,
    pub lost_seconds: f32,
    ticks: u32,
}

impl World {
    pub fn new(joined: [bool; 2]) -> Self {
        let players = [0, 1].map(|seat| joined[seat].then(|| Player::new(seat)));
        Self { players, calm_seconds: CALM_SECONDS, ..Self::default() }
    }

    pub fn is_over(&self) -> bool {
        self.lost_seconds > GAME_OVER_SECONDS
    }

    pub fn step(&mut self, controls: [Controls; 2], art: &Art, random: &mut Rng) {
        self.events.clear();
        self.ticks += 1;
        self.move_enemies(art, random);
        for (seat, controls) in controls.into_iter().enumerate() {
            if controls.starts && self.players[seat].is_none() && self.lost_seconds == 0.0 {
                self.players[seat] = Some(Player::new(seat));
            }
            self.play(seat, controls, art);
        }
        if self.players.iter().flatten().all(|player| player.lives == 0) {
            self.lost_seconds += DT;
        } else if self.enemies.is_empty() {
            self.calm_seconds += DT;
            if self.calm_seconds >= CALM_SECONDS {
                self.start_wave(random);
            }
        }
    }

    fn start_wave(&mut self, random: &mut Rng) {
        let (room, speed) = (FIELD.grown(-ENEMY_RADIUS), ENEMY_SPEED * (1.0 + SPEED_UP * self.wave as f32));
        while self.enemies.len() < ENEMIES {
            let position = room.min + room.size() * vec2(random.f32(), random.f32());
            if self.players.iter().flatten().all(|player| player.ship.position.distance(position) > CLEAR_OF_SHIPS) {
                let (velocity, angle) = (Vec2::from_angle(random.f32() * TAU) * speed, random.f32() * TAU);
                let spin = (0.6 + random.f32()) * if random.bool() { 1.0 } else { -1.0 };
                self.enemies.push(Pentagon { position, velocity, radius: ENEMY_RADIUS, angle, spin, age: 0.0 });
            }
        }
        let earns_life = self.wave > 0 && self.wave.is_multiple_of(WAVES_FOR_A_LIFE);
        self.players.iter_mut().flatten().for_each(|player| player.lives += u32::from(earns_life));
        (self.wave, self.calm_seconds) = (self.wave + 1, 0.0);
        self.events.push(Event::Wave);
    }

    fn move_enemies(&mut self, art: &Art, random: &mut Rng) {
        for enemy in &mut self.enemies {
            if self.ticks.is_multiple_of(WHIM_TICKS) && random.f32() < WHIM_CHANCE {
                enemy.velocity = Vec2::from_angle(random.f32() * TAU) * enemy.velocity.length();
            }
            enemy.drift();
            let inward = way_in(&enemy.body(art));
            enemy.position += inward;
            enemy.velocity = Vec2::select(inward.cmpeq(Vec2::ZERO), enemy.velocity, enemy.velocity.copysign(inward));
        }
    }

    fn play(&mut self, seat: usize, controls: Controls, art: &Art) {
        let Self { players, enemies, events, wave, .. } = self;
        let Some(player) = &mut players[seat] else { return };
        let mut take_enemy = |body: &Body| {
            let is_hit = |enemy: &Pentagon| enemy.age >= GROWING_SECONDS && enemy.body(art).overlaps(body);
            enemies.iter().position(is_hit).map(|index| enemies.remove(index))
        };
        player.bullets.retain_mut(|bullet| {
            bullet.drift();
            if let Some(enemy) = take_enemy(&bullet.body(art)) {
                player.score += POINTS * *wave;
                events.push(Event::Burst { enemy, points: POINTS * *wave });
            } else if way_in(&bullet.body(art)) != Vec2::ZERO {
                events.push(Event::Spent { at: bullet.position });
            } else {
                return true;
            }
            false
        });

        if let Some(seconds) = &mut player.dead_seconds {
            *seconds += DT;
            if *seconds >= DEATH_SECONDS && player.lives > 0 {
                (player.ship, player.dead_seconds) = (Player::new_ship(seat), None);
            }
            return;
        }
        let ship = &mut player.ship;
        ship.fly(controls, art);
        if controls.fires && player.bullets.len() < BULLETS {
            let (position, velocity) = (ship.position + ship.heading() * 12.0, ship.heading() * BULLET_SPEED);
            let (radius, age) = (BULLET_RADIUS, GROWING_SECONDS);
            player.bullets.push(Pentagon { position, velocity, radius, angle: ship.angle, spin: 9.0, age });
            events.push(Event::Fired { seat, at: position });
        }
        if let Some(enemy) = (ship.shield_seconds == 0.0).then(|| take_enemy(&ship.body(art))).flatten() {
            (player.dead_seconds, player.lives) = (Some(0.0), player.lives - 1);
            events.extend([Event::Burst { enemy, points: 0 }, Event::Died { seat, ship: *ship }]);
        }
    }
}
