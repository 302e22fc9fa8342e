//! Whole levels, hints and saved progress.

use super::*;
use crate::play::autopilot::Autopilot;
use crate::play::campaign;
use crate::play::hints::{Hint, Hints};
use crate::play::progress::Progress;
use crate::play::world::Event;

/// Calls `watch` after each tick, until the level is over or the time is up.
fn fly(level: &Level, random: &mut Rng, seconds: f32, mut watch: impl FnMut(&World)) -> World {
    let (mut world, mut autopilot) = (World::new(level, false, random), Autopilot::default());
    while !world.is_over() && world.seconds() < seconds {
        let controls = autopilot.play(&world, level).into();
        world.step(level, controls, random);
        watch(&world);
    }
    world
}

#[test]
fn the_autopilot_wins_the_campaign_and_each_level_takes_it_longer() {
    let levels = campaign::built_in().unwrap();
    let mut totals = vec![0.0; levels.len()];
    for seed in 0..5 {
        let (mut random, mut left) = (Rng::with_seed(seed), 2400.0);
        for (entry, total) in levels.iter().zip(&mut totals) {
            let world = fly(&entry.level.get(), &mut random, left, |_| {});
            assert!(world.is_over(), "seed {seed} is stuck in {}", entry.id);
            (left, *total) = (left - world.seconds() - 3.0, *total + world.seconds());
        }
    }
    assert!(totals.len() >= 4 && totals.is_sorted(), "{totals:?}");
}

#[test]
fn hints_follow_the_first_level_from_flying_to_the_portal() {
    let (level, mut hints, mut shown) = (campaign::built_in().unwrap()[0].level.get(), Hints::default(), Vec::new());
    fly(&level, &mut Rng::with_seed(3), 600.0, |world| {
        hints.follow(world, &level, true);
        shown.extend(hints.shown.filter(|hint| !shown.contains(hint)));
    });
    let mut order = shown.iter();
    assert!(
        [Hint::Carry, Hint::Enemies, Hint::Boss, Hint::Hunt, Hint::Portal]
            .iter()
            .all(|hint| order.any(|next| next == hint)),
        "{shown:?}"
    );
    assert!(!shown.contains(&Hint::Swing));
}

#[test]
fn the_first_levels_foes_wait_until_shots_can_hurt_them() {
    let level = campaign::built_in().unwrap()[0].level.get();
    let (mut idle, mut random) = (World::new(&level, false, &mut Rng::with_seed(1)), Rng::with_seed(2));
    (0..3600).for_each(|_| idle.step(&level, (&Input::default()).into(), &mut random));
    assert!(idle.enemies.is_empty() && idle.seen_boss().is_none());

    let mut arrivals = Vec::new();
    fly(&level, &mut random, 600.0, |world| {
        let came = world.events.iter().filter(|event| matches!(event, Event::EnemiesCame | Event::BossCame));
        arrivals.extend(came.map(|event| (*event, world.collage.placed())));
    });
    assert_eq!(arrivals, [(Event::EnemiesCame, 1), (Event::BossCame, 4)]);
}

#[test]
fn each_loss_is_told_on_any_level() {
    let told = |bench: &mut Bench, seconds: f32, strike: fn(&mut World)| {
        let mut hints = Hints::default();
        bench.world.fade = 1.0;
        strike(&mut bench.world);
        for _ in 0..(seconds / DT) as u32 {
            bench.tap([]);
            hints.follow(&bench.world, &bench.level, false);
        }
        hints.shown
    };
    let mut bench = Bench::with_pieces("", &[(0.5, [0.0, 0.0]), (0.5, [0.0, 10.0])]);
    assert_eq!(told(&mut bench, 2.0, |_| {}), None);
    assert_eq!(told(&mut bench, 2.0, |world| world.collage.pieces[1].knock_speed = 9.0), Some(Hint::LostMember));
    bench.tap([Key::D]);
    assert_eq!(told(&mut bench, 2.0, |_| {}), None, "taking a piece out is no loss");
    let knock_ship = |world: &mut World| (world.ship.spot.at, world.ship.knock_speed) = (vec2(-60.0, 0.0), 5.0);
    assert_eq!(told(&mut bench, 2.0, knock_ship), Some(Hint::LostPiece));
    assert_eq!(told(&mut bench, 20.0, |world| world.collage.pieces[0].knock_speed = 9.0), Some(Hint::LostCollage));
}

#[test]
fn two_games_keep_each_others_best_times_and_a_damaged_file_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new/progress.json");
    let open = || Progress::open(Some(file.clone()));
    let (mut first, mut second) = (open(), open());
    first.record_win("a \"b\"", 50.0).unwrap();
    second.record_win("a \"b\"", 70.0).unwrap();
    second.record_win("c", 9.0).unwrap();
    first.change(|saved| saved.volume = 3).unwrap();
    assert_eq!((open().saved.volume, open().saved.best_seconds.into_values().collect()), (3, vec![50.0, 9.0]));

    for text in ["{\"volume\": ", "{\"format\": 2}"] {
        std::fs::write(&file, text).unwrap();
        assert!(open().record_win("c", 1.0).is_err());
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
    }
}
