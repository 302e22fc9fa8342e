//! A player that sees the world and presses keys, and can do nothing else.

use vecmorph::prelude::*;

use super::controls::Controls;
use super::level::Level;
use super::world::collage::CELL;
use super::world::shot::Shot;
use super::world::{DT, World};

/// Fewer ticks than this between shots would be quicker than a hand.
const FIRING_PAUSE: u32 = 7;
const FORESIGHT_TICKS: u32 = 50;
const MOST_THREATS: usize = 16;
/// The harm that it takes rather than hold a key that it does not want.
const DETOUR_COST: f32 = 60.0;
/// It goes for the boss once its shots are this strong, and goes back to mend them below the other.
const STRONG: f32 = 0.85;
const WEAK: f32 = 0.5;

#[derive(Default)]
pub struct Autopilot {
    input: Input,
    is_hunting: bool,
    since_shot: u32,
    /// Since it last hunted or mended with some gain, so that it never keeps to what is not working.
    fruitless_seconds: f32,
    best_strength: f32,
}

/// What it wants of this tick.
#[derive(Default)]
struct Wish {
    velocity: Vec2,
    facing: Vec2,
    grabs: bool,
}

fn strength(world: &World) -> f32 {
    let power = world.collage.power;
    power.close.midpoint(power.far) * power.symmetry
}

/// The velocity at which the ship can still stop after `way`.
fn arriving(way: Vec2, level: &Level) -> Vec2 {
    let braking = 0.7 * (level.ship.acceleration + level.ship.friction);
    way.normalize_or_zero() * (2.0 * braking * way.length()).sqrt().min(4.0 * way.length()).min(level.ship.max_speed)
}

/// The share of its life that `shot` would spend within `reach` of what is at `place(seconds)`.
fn dwell(shot: &Shot, reach: f32, place: impl Fn(f32) -> Vec2) -> f32 {
    let times = vecmorph::keyframes::even_steps(24).map(|share| share * shot.life);
    times.filter(|time| (shot.spot.at + shot.velocity * *time).distance(place(*time)) < reach).count() as f32 / 24.0
}

impl Autopilot {
    /// The input for the next tick.
    pub fn play(&mut self, world: &World, level: &Level) -> &Input {
        let (wish, ship) = (self.wish(world, level), &world.ship);
        let forward = ship.forward();
        let error = forward.perp_dot(wish.facing).atan2(forward.dot(wish.facing));
        // Turning takes the ship's speed round with it, so it slows until it points the right way.
        let wanted = vec2(wish.velocity.dot(forward.perp()), wish.velocity.dot(forward))
            * (1.2 - 0.5 * error.abs()).clamp(0.3, 1.0);
        let lack = wanted - ship.speeds;
        let fires = self.since_shot >= FIRING_PAUSE && has_a_shot(world, level);
        self.since_shot = if fires { 0 } else { self.since_shot + 1 };

        self.input.end_tick();
        let push = |lack: f32, slack: f32| if lack.abs() > slack { lack.signum() } else { 0.0 };
        let wanted = Controls {
            turn: push(error, 0.04),
            strafe: push(lack.x, 1.5),
            thrust: push(lack.y, 1.0),
            ..Controls::default()
        };
        let Controls { turn, strafe, thrust, .. } = dodge(wanted, world, level);
        for (less, more, push) in
            [(Key::Left, Key::Right, turn), (Key::S, Key::F, strafe), (Key::Down, Key::Up, thrust)]
        {
            self.input.set(less, push < 0.0);
            self.input.set(more, push > 0.0);
        }
        self.input.set(Key::Space, fires);
        self.input.set(Key::D, wish.grabs && !self.input.held(Key::D));
        &self.input
    }

    fn wish(&mut self, world: &World, level: &Level) -> Wish {
        let at = world.ship.spot.at;
        let go = |to: Vec2| Wish { velocity: arriving(to - at, level), facing: to - at, grabs: false };
        if let Some(portal) = &world.portal {
            return go(portal.spot.at);
        }
        let errand = errand(world, level);
        self.choose(world, level, errand.is_some());
        let nearest_enemy = (world.enemies.iter().filter(|enemy| enemy.is_alive()))
            .map(|enemy| enemy.spot.at)
            .min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))
            .filter(|enemy| enemy.distance(at) < level.enemies.gun.range + 8.0 && strength(world) > 0.0);
        match (world.collage.carried(), errand, nearest_enemy) {
            (Some(piece), ..) => {
                let slot = slot(world, level, piece);
                Wish { grabs: slot.distance(at) < 0.4 * CELL, ..go(slot) }
            }
            (_, _, Some(enemy)) if world.shots_left(level) > 0 => {
                let way = enemy - at;
                Wish { velocity: way.normalize_or_zero() * (way.length() - 18.0).max(0.0), facing: way, grabs: false }
            }
            (_, Some(piece), _) if !self.is_hunting => {
                let to = world.collage.pieces[piece].spot.at;
                let is_near = to.distance(at) < 2.0 * CELL && world.ship.knock_speed == 0.0;
                let in_reach = is_near.then(|| world.collage.within_reach(level, &world.ship)).flatten();
                // Where pieces lie on each other, any of them will do.
                Wish {
                    grabs: in_reach.is_some_and(|near| world.collage.pieces[near].spot.at.distance(to) < CELL),
                    ..go(to)
                }
            }
            _ => hunt(world, level),
        }
    }

    fn choose(&mut self, world: &World, level: &Level, has_errand: bool) {
        let (strength, was_hunting) = (strength(world), self.is_hunting);
        if world.collage.carried().is_none() && strength > self.best_strength + 0.02 {
            (self.best_strength, self.fruitless_seconds) = (strength, 0.0);
        }
        self.fruitless_seconds += DT;
        let is_stuck = self.fruitless_seconds > 40.0;
        let wants_reward = (level.reward.homing || level.reward.second_shot) && !world.collage.is_complete();
        let is_winning = world.boss.as_ref().is_some_and(|boss| boss.health < 0.4);
        self.is_hunting = match was_hunting {
            _ if world.seen_boss().is_none() => false,
            true => is_winning && strength > 0.2 || strength > WEAK.min(0.7 * self.best_strength) && !is_stuck,
            false => !has_errand || is_stuck || strength > STRONG && !wants_reward,
        };
        if self.is_hunting != was_hunting {
            (self.best_strength, self.fruitless_seconds) = (strength, 0.0);
        }
    }
}

/// Keeps pace with the boss on the side of the origin, as far off as shots still spend their life in it.
fn hunt(world: &World, level: &Level) -> Wish {
    let Some(boss) = &world.boss else { return Wish::default() };
    let way = boss.spot.at - world.ship.spot.at;
    let stand_off = boss.body(level).radii().end() + 0.4 * level.ship.gun.range;
    let post = boss.spot.at.move_towards(Vec2::ZERO, stand_off.min(0.85 * level.boss.gun.range));
    Wish { velocity: arriving(post - world.ship.spot.at, level) + boss.velocity, facing: way, grabs: false }
}

/// `wanted`, unless holding some other keys would be hit less by the shots that are in the air.
fn dodge(wanted: Controls, world: &World, level: &Level) -> Controls {
    let (ship, radius) = (&world.ship, world.ship.radius(level));
    let threats: Vec<_> = (world.hostile_shots(level))
        .filter(|(shot, ..)| shot.spot.at.distance(ship.spot.at) < 70.0)
        .map(|(shot, art, knock)| (shot, shot.body(art).radii().end() + radius + 1.0, shot.power() * knock.ship))
        .take(MOST_THREATS)
        .collect();
    if threats.is_empty() {
        return wanted;
    }
    let harm = |controls: Controls| {
        let (mut ship, mut harm) = (ship.clone(), 0.0);
        for tick in 1..FORESIGHT_TICKS {
            ship.fly(level, controls);
            let time = tick as f32 * DT;
            for (shot, reach, knock) in threats.iter().filter(|(shot, ..)| shot.age + time < shot.life) {
                harm += knock * (1.0 - (shot.spot.at + shot.velocity * time).distance(ship.spot.at) / reach).max(0.0);
            }
        }
        harm
    };
    let straight = Controls { turn: 0.0, ..wanted };
    let others =
        (0..9).map(|keys| Controls { thrust: (keys % 3 - 1) as f32, strafe: (keys / 3 - 1) as f32, ..straight });
    let cost = |controls: Controls| {
        harm(controls)
            + DETOUR_COST * ((controls.thrust - wanted.thrust).abs() + (controls.strafe - wanted.strafe).abs())
    };
    let best = others.map(|controls| (cost(controls), controls)).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(wanted, |(_, best)| Controls { turn: wanted.turn, ..best })
}

/// The piece to fetch: the nearest outsider, or else the member that spoils the symmetry most.
fn errand(world: &World, level: &Level) -> Option<usize> {
    let (pieces, at) = (&world.collage.pieces, world.ship.spot.at);
    let outsiders = (0..pieces.len()).filter(|piece| !pieces[*piece].is_member());
    let boss = world.boss.as_ref().map_or(Vec2::INFINITY, |boss| boss.spot.at);
    let cost = |piece: &usize| {
        let place = pieces[*piece].spot.at;
        place.distance(at) + place.length() + if place.distance(boss) < level.boss.gun.range + 15.0 { 1e4 } else { 0.0 }
    };
    outsiders.min_by(|a, b| cost(a).total_cmp(&cost(b))).or_else(|| {
        let lean: Vec2 = pieces.iter().map(|piece| piece.spot.at).sum();
        let pull = |piece: &usize| pieces[*piece].spot.at.dot(lean);
        (0..pieces.len()).max_by(|a, b| pull(a).total_cmp(&pull(b))).filter(|_| world.collage.power.symmetry < STRONG)
    })
}

/// The crossing at which `piece` would best balance the others, without hiding one.
fn slot(world: &World, level: &Level, piece: usize) -> Vec2 {
    let others = world.collage.pieces.iter().enumerate().filter(|(other, found)| *other != piece && found.is_member());
    let others = others.map(|(_, other)| other.spot.at);
    let lean: Vec2 = others.clone().sum();
    let crossings = (0..25).map(|index| vec2((index % 5 - 2) as f32, (index / 5 - 2) as f32) * CELL);
    let cost = |at: &Vec2| {
        (lean + *at).length() + 25.0 * others.clone().filter(|other| other.distance(*at) < 0.9 * CELL).count() as f32
    };
    let linked = crossings.filter(|at| at.length() <= level.pieces.link_distance);
    linked.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or_default()
}

fn has_a_shot(world: &World, level: &Level) -> bool {
    if world.shots_left(level) == 0 || strength(world) == 0.0 {
        return false;
    }
    let shot = world.next_shot(level);
    let shot_radius = *Shot { age: 0.5 * shot.life, ..shot }.body(&level.ship.gun.art).radii().end();
    let is_in_range = |at: Vec2| at.distance(shot.spot.at) < shot.velocity.length() * shot.life + 50.0;
    let hits_boss =
        world.seen_boss().into_iter().filter(|boss| boss.is_alive() && is_in_range(boss.spot.at)).any(|boss| {
            let rate = boss.velocity.length() / boss.spot.at.length();
            let reach = shot_radius + boss.body(level).radii().end();
            dwell(&shot, reach, |time| Vec2::from_angle(rate * time).rotate(boss.spot.at)) > 0.4
        });
    // An enemy needs only one.
    let is_covered = |at: Vec2| {
        world
            .ship_shots
            .iter()
            .any(|shot| dwell(&Shot { life: shot.life - shot.age, ..*shot }, shot_radius, |_| at) > 0.0)
    };
    let mut enemies = world.enemies.iter().filter(|enemy| enemy.is_alive() && is_in_range(enemy.spot.at));
    hits_boss
        || enemies.any(|enemy| dwell(&shot, shot_radius + 2.0, |_| enemy.spot.at) > 0.0 && !is_covered(enemy.spot.at))
}
