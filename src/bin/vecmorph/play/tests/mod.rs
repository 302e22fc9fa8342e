//! The game, played through its input.

mod flows;
mod levels;
mod rules;

use std::path::Path;

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;
use vecmorph::source::Source;

use super::level::{self, Level};
use super::world::{DT, World};

/// Every shape is a ring of radius 2, and the figures are round. `extra` has more dotted keys.
fn level_text(extra: &str) -> String {
    let shapes = ["ship", "ship.shot", "piece", "enemy", "enemy.shot", "boss", "boss.shot", "boss.spark", "portal"];
    let plain = "kind = 'level'
        ship.max_speed = 40\nship.acceleration = 10\nship.friction = 10
        ship.turn_rate = 1.6\nship.max_turn_rate = 3.2\nship.turn_acceleration = 1
        ship.shot.range = 30\nship.shot.speed = 20\nship.shot.most = 3
        piece.count = 0\npiece.link_distance = 10\npiece.friction = 1
        piece.gains = [[0, 0, 0.3], [0.5, 0.2, 0.2], [1, 0.3, 0]]\nenemy.count = 0";
    let key = |line: &str| line.split('=').next().unwrap().trim().to_owned();
    let plain = plain.lines().filter(|line| !extra.lines().any(|other| key(other) == key(line))).map(String::from);
    let shapes = shapes.map(|thing| format!("{thing}.shape = 'ring.toml'"));
    plain.chain(shapes).chain([extra.into()]).collect::<Vec<_>>().join("\n")
}

const RING: &str = "[[point]]\npath = 'M2 0A2 2 0 0 1 -2 0A2 2 0 0 1 2 0Z'";

fn read_level(text: &str) -> Result<Level> {
    level::toml::read(&Source::new("my.toml", text), |path: &Path| Ok(Source::new(path, RING)))
}

struct Bench {
    level: Level,
    world: World,
    random: Rng,
    input: Input,
}

impl Bench {
    fn new(extra: &str) -> Self {
        let (level, mut random) = (read_level(&level_text(extra)).unwrap(), Rng::with_seed(1));
        Self { world: World::new(&level, false, &mut random), level, random, input: Input::default() }
    }

    /// Each piece is its identity and its place.
    fn with_pieces(extra: &str, pieces: &[(f32, [f32; 2])]) -> Self {
        let mut bench = Self::new(&format!("piece.count = {}\n{extra}", pieces.len()));
        for (piece, (identity, at)) in bench.world.collage.pieces.iter_mut().zip(pieces) {
            (piece.identity, piece.spot.at) = (*identity, (*at).into());
        }
        bench.tap([]);
        bench
    }

    /// Holds just `keys` for a while.
    fn hold<const N: usize>(&mut self, keys: [Key; N], seconds: f32) -> &mut World {
        self.input = Input::default();
        keys.into_iter().for_each(|key| self.input.set(key, true));
        for _ in 0..(seconds / DT).round() as u32 {
            self.world.step(&self.level, (&self.input).into(), &mut self.random);
            self.input.end_tick();
        }
        &mut self.world
    }

    fn tap<const N: usize>(&mut self, keys: [Key; N]) -> &mut World {
        self.hold(keys, DT)
    }

    fn wait(&mut self, seconds: f32) -> &mut World {
        self.hold([], seconds)
    }
}

#[track_caller]
fn assert_near(got: f32, wanted: f32, tolerance: f32) {
    assert!((got - wanted).abs() <= tolerance, "{got} is not within {tolerance} of {wanted}");
}

#[track_caller]
fn assert_at(got: Vec2, wanted: [f32; 2], tolerance: f32) {
    assert!(got.distance(wanted.into()) <= tolerance, "{got} is not within {tolerance} of {wanted:?}");
}
