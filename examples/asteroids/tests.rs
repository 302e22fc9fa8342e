//! The rules, through scripted input.

use vecmorph::app::Script;

use super::rules::{Kind, Size, Thing};
use super::*;

/// Parked in a corner, so that no new wave starts.
fn bystander() -> Thing {
    Thing { turn: 0.0, ..Thing::new(Kind::Rock(Size::Small), vec2(150.0, 150.0), Vec2::ZERO) }
}

fn started() -> Script<Asteroids> {
    let mut script = Script::in_app(Asteroids::new().unwrap(), |app| app.ticks_per_second(TICKS_PER_SECOND));
    script.wait(0.0);
    script
}

/// The ship at the origin, facing up, with only `things` around it.
fn among(things: &[Thing]) -> Script<Asteroids> {
    let mut script = started();
    script.world().things.splice(1.., things.iter().copied());
    script
}

fn ticks(count: u16) -> f32 {
    f32::from(count) / TICKS_PER_SECOND as f32
}

impl Asteroids {
    fn world(&mut self) -> &mut World {
        self.world.as_mut().unwrap()
    }

    fn all(&mut self, kind: Kind) -> Vec<Thing> {
        self.world().things.iter().copied().filter(|thing| thing.kind == kind).collect()
    }
}

#[track_caller]
fn assert_near(got: Vec2, wanted: [f32; 2]) {
    assert!(got.abs_diff_eq(wanted.into(), 1e-3), "{got} is not {wanted:?}");
}

#[test]
fn five_large_rocks_start_at_speed_1_and_turn_2_degrees() {
    let mut script = started();
    let before = script.all(Kind::Rock(Size::Large));
    script.wait(ticks(1));
    assert_eq!((before.len(), script.world().things.len()), (5, 6));
    for (before, after) in before.iter().zip(script.all(Kind::Rock(Size::Large))) {
        assert_near(vec2(after.velocity.length(), (after.angle - before.angle).to_degrees()), [1.0, 2.0]);
    }
}

#[test]
fn the_ship_turns_thrusts_drifts_and_wraps() {
    let mut script = among(&[bystander()]);
    script.hold([Key::Right], ticks(16));
    script.tap(Key::Left);
    script.hold([Key::Up], ticks(4));
    script.wait(ticks(100));
    let ship = script.all(Kind::Ship)[0];
    assert_near(ship.velocity, [2.0, 0.0]);
    assert_near(ship.position, [5.0 + 200.0 - 400.0, 0.0]);
}

#[test]
fn bullets_carry_the_ships_velocity_live_40_ticks_and_have_no_limit() {
    let mut script = among(&[bystander()]);
    script.world().things[0].velocity = vec2(1.0, 0.0);
    (0..39).for_each(|_| _ = script.tap(Key::Space));
    assert_eq!(script.all(Kind::Bullet).len(), 39);
    assert_near(script.all(Kind::Bullet)[0].velocity, [1.0, -5.0]);
    script.wait(ticks(1));
    assert_eq!(script.all(Kind::Bullet).len(), 38);
}

#[test]
fn rocks_split_by_their_size() {
    let (small, medium) = (Kind::Rock(Size::Small), Kind::Rock(Size::Medium));
    for (size, score, pieces) in [
        (Size::Large, 20, vec![(medium, [0.0, -0.5], 5.0), (medium, [0.0, 1.5], 5.0), (small, [2.0, 0.5], 10.0)]),
        (Size::Medium, 50, vec![(small, [3.0, 0.5], 10.0), (small, [-3.0, 0.5], 10.0)]),
        (Size::Small, 100, vec![]),
    ] {
        let mut script = among(&[Thing::new(Kind::Rock(size), vec2(0.0, -100.0), vec2(0.0, 0.5))]);
        script.tap(Key::Space);
        script.wait(ticks(20));
        let left = script.world().things[1..]
            .iter()
            .map(|thing| (thing.kind, thing.velocity.to_array(), thing.turn.to_degrees().round()));
        assert_eq!((left.collect::<Vec<_>>(), script.world().score), (pieces, score));
    }
}

#[test]
fn a_hit_is_swept_counts_across_the_edge_and_spends_the_bullet() {
    let small = |x| Thing::new(Kind::Rock(Size::Small), vec2(x, 50.0), Vec2::ZERO);
    let mut script =
        among(&[small(-170.0), small(-190.0), Thing::new(Kind::Bullet, vec2(180.0, 50.0), vec2(90.0, 0.0))]);
    script.wait(ticks(1));
    assert!(matches!(script.world().things[1..], [only] if only.position.x == -170.0));
}

#[test]
fn only_the_border_hits() {
    // Inside the ship's radius, but beside its narrow nose.
    let shot = |x| Thing::new(Kind::SaucerBullet, vec2(x, -8.0), Vec2::ZERO);
    let survives = [5.5, 2.0].map(|x| {
        let mut script = among(&[bystander(), shot(x)]);
        script.wait(ticks(1));
        script.world().ship().is_some()
    });
    assert_eq!(survives, [true, false]);
}

#[test]
fn one_life_and_then_a_restart() {
    let mut script = among(&[Thing::new(Kind::Rock(Size::Large), vec2(40.0, 0.0), vec2(-1.0, 0.0))]);
    script.hold([Key::Enter], ticks(100));
    assert!(script.world().ship().is_none());
    script.tap(Key::Enter);
    assert_eq!((script.world().things.len(), script.world().score, script.best), (6, 0, 20));
}

#[test]
fn a_cleared_field_brings_a_larger_wave_and_in_time_a_saucer_that_shoots() {
    let mut script = among(&[]);
    script.wait(ticks(60));
    assert_eq!((script.world().wave, script.all(Kind::Rock(Size::Large)).len()), (2, 6));
    script.world().things.splice(1.., [bystander()]);
    script.wait(ticks(480 + 56));
    assert_eq!([Kind::Saucer, Kind::SaucerBullet].map(|kind| script.all(kind).len()), [1, 1]);
}
