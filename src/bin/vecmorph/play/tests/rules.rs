//! Each rule, against its figures.

use std::f32::consts::{FRAC_PI_2, PI};

use super::*;
use crate::play::draw::{grid_color, sight};
use crate::play::world::shot::Shot;
use crate::play::world::{Event, Spot};

/// Five pieces at the origin, which give shots a power of 1 throughout.
const FULL: [(f32, [f32; 2]); 5] = [(0.5, [0.0; 2]); 5];

/// A shot of power 1 that stays where it is.
fn mine(at: Vec2, seconds: f32) -> Shot {
    Shot::new(Spot::new(at, 0.0), Vec2::ZERO, seconds, [1.0; 2])
}

#[test]
fn the_ship_speeds_up_to_its_cap_on_each_axis_and_friction_adds_to_counter_thrust() {
    let mut bench = Bench::new("grid.size_x = 2000\ngrid.size_y = 2000");
    assert_at(bench.hold([Key::Up], 2.0).ship.spot.at, [0.0, -20.0], 0.2);
    assert_at(bench.hold([Key::Up, Key::F], 5.0).ship.speeds, [40.0, 40.0], 1e-3);
    assert_near(sight(&bench.world, &bench.level), 50.0 + 40.0 * 2f32.sqrt(), 1e-3);
    assert_at(bench.hold([Key::Down], 1.0).ship.speeds, [30.0, 20.0], 1e-2);
    assert_eq!(bench.wait(4.0).ship.speeds, Vec2::ZERO);
}

#[test]
fn turning_quickens_stops_at_once_and_takes_the_speed_with_it() {
    let mut bench = Bench::new("");
    assert_near(bench.hold([Key::Right, Key::Up], 1.0).ship.spot.angle, 1.6 + 0.5, 0.02);
    assert_near(bench.world.ship.velocity.angle_to(bench.world.ship.forward()), 0.0, 1e-2);
    assert_near(bench.wait(1.0).ship.spot.angle, 2.1, 0.02);
    assert_near(bench.hold([Key::Left], 2.0).ship.spot.angle, 2.1 - (2.4 * 1.6 + 3.2 * 0.4), 0.03);
}

#[test]
fn a_wall_keeps_the_ships_speed_but_takes_it_from_shots() {
    let mut bench = Bench::new("");
    let ship = &bench.hold([Key::Up], 6.0).ship;
    assert_eq!((ship.spot.at, ship.speeds.y), (vec2(0.0, -100.0), 40.0));
    assert_at(bench.tap([Key::Up, Key::Space]).ship_shots[0].velocity, [0.0, -20.0], 1e-3);
}

#[test]
fn a_swing_keeps_the_umbilicals_length_only_where_the_level_allows_it() {
    for (can_swing, length) in [(true, 50.0), (false, 50f32.hypot(45.0))] {
        let mut bench = Bench::new(&format!("umbilical.swing = {can_swing}"));
        bench.world.ship.spot.at = vec2(0.0, -50.0);
        let ship = &bench.hold([Key::A, Key::F], 3.0).ship;
        assert_near(ship.spot.at.length(), length, 0.2);
        assert_near(ship.spot.angle, if can_swing { 45.0 / 50.0 } else { 0.0 }, 0.01);
    }
}

#[test]
fn the_collage_chains_from_the_origin_and_gives_power_and_symmetry() {
    let pieces = [(0.0, [10.0, 0.0]), (0.75, [20.0, 0.0]), (1.0, [30.1, 0.0])];
    let collage = Bench::with_pieces("", &pieces).world.collage;
    assert_eq!(collage.pieces.iter().map(|piece| piece.is_member()).collect::<Vec<_>>(), [true, true, false]);
    assert_at(vec2(collage.power.close, collage.power.far), [0.25, 0.4], 1e-6);
    assert_near(collage.power.symmetry, 0.25 + 0.75 * (-0.75f32).exp(), 1e-6);
    let [empty, full] =
        [&[][..], &[(0.5, [0.0; 2]); 9]].map(|pieces| Bench::with_pieces("", pieces).world.collage.power);
    assert_eq!([empty.close, empty.far, empty.symmetry, full.close, full.far], [0.0, 0.0, 1.0, 1.0, 1.0]);
}

#[test]
fn a_piece_in_reach_glides_rides_and_is_judged_where_it_lands() {
    // Both radii are 2, so the reach is 2 + 2 × 2.
    assert!(Bench::with_pieces("", &[(0.0, [6.1, 0.0])]).tap([Key::D]).collage.carried().is_none());
    let mut bench = Bench::with_pieces("", &[(0.0, [5.9, 0.0])]);
    assert_at(bench.tap([Key::D]).collage.pieces[0].spot.at, [5.9 - 20.0 * DT, 0.0], 1e-4);
    bench.world.ship.spot.at = vec2(14.0, 3.0);
    let piece = &bench.wait(0.5).collage.pieces[0];
    assert!(piece.spot.at == vec2(14.0, 3.0) && !piece.is_member());
    bench.tap([Key::D]);
    let piece = &bench.wait(0.5).collage.pieces[0];
    assert!(piece.spot.at == vec2(10.0, 0.0) && piece.is_member());
}

#[test]
fn members_join_the_animation_only_as_it_passes_zero() {
    let mut bench = Bench::with_pieces("", &[(0.0, [0.0; 2]), (0.0, [50.0, 0.0])]);
    assert_near(bench.wait(1.0).collage.weight(0), 0.5, 0.01);
    bench.world.collage.pieces[0].spot.at = vec2(50.0, 0.0);
    bench.world.collage.pieces[1].spot.at = Vec2::ZERO;
    let weights = |world: &mut World| vec2(world.collage.weight(0), world.collage.weight(1));
    assert_at(weights(bench.wait(2.0)), [0.5, 0.0], 0.01);
    assert_at(weights(bench.wait(3.0)), [0.0, 1.0], 0.02);
}

#[test]
fn each_press_fires_one_shot_whose_power_runs_from_close_to_far() {
    let mut bench = Bench::with_pieces("", &[(1.0, [10.0, 0.0])]);
    let (shots, symmetry) = (&bench.hold([Key::Space], 0.5 + DT).ship_shots, 0.25 + 0.75 * (-0.5f32).exp());
    assert_eq!(shots.len(), 1);
    assert_at(shots[0].spot.at, [0.0, -10.0], 1e-3);
    assert_near(shots[0].power(), 0.2 * symmetry, 1e-4);
    assert_eq!((0..5).map(|_| bench.tap([Key::Space]).ship_shots.len()).max(), Some(3));
    assert_near(bench.wait(0.95 - 5.0 * DT).ship_shots[0].opacity(), symmetry / 3.0, 0.01);
    assert_eq!(bench.wait(0.05).ship_shots.len(), 2);
}

#[test]
fn a_complete_collage_earns_homing_and_a_second_shot() {
    for (last, is_complete) in [([0.0, 10.0], true), ([0.0, 90.0], false)] {
        let mut bench = Bench::with_pieces("reward = { homing = true, second_shot = true }", &[FULL[0], (0.5, last)]);
        bench.world.ship.spot.at = vec2(55.0, 30.0);
        bench.tap([Key::Space]);
        let shots = &bench.wait(1.4).ship_shots;
        assert_eq!(shots[0].spot.at.x > 65.0, is_complete);
        assert_eq!(shots.get(1).is_some_and(|second| second.spot.at.length() < 5.0), is_complete);
    }
}

#[test]
fn knock_back_sends_the_ship_home_and_frees_what_it_carries() {
    let mut bench =
        Bench::with_pieces("enemy.shot.knocks_ship = 6000\nenemy.shot.knocks_piece = 0", &[(0.0, [0.0, 53.0])]);
    bench.world.ship.spot.at = vec2(0.0, 53.0);
    bench.tap([Key::D]);
    bench.world.enemy_shots.push(mine(vec2(4.1, 53.0), 1.0));
    assert_eq!(bench.tap([]).ship.knock_speed, 0.0);
    bench.world.enemy_shots[0] = mine(vec2(3.9, 53.0), 2.0 * DT);
    assert_near(bench.tap([]).ship.knock_speed, 100.0, 1e-3);
    assert_near(bench.wait(0.25).ship.knock_speed, 97.5, 1e-2);
    let world = bench.wait(1.0);
    assert!(world.ship.spot.at.length() <= 1.0 && world.ship.spot.at.y >= 0.0 && world.ship.knock_speed == 0.0);
    assert!(world.collage.carried().is_none() && world.collage.pieces[0].spot.at == vec2(0.0, 53.0));
}

#[test]
fn pieces_are_knocked_outward_as_far_as_the_edge() {
    let mut bench = Bench::with_pieces("enemy.shot.knocks_piece = 241", &[(0.0, [0.0; 2]), (0.0, [97.0, 0.0])]);
    bench.world.enemy_shots.extend([Vec2::ZERO, vec2(97.0, 0.0)].map(|at| mine(at, 2.0 * DT)));
    let pieces = &bench.wait(5.0).collage.pieces;
    // A speed of 4, lost at 1 a second.
    assert_at(pieces[0].spot.at, [0.0, -8.0], 0.1);
    assert_eq!(pieces[1].spot.at, vec2(100.0, 0.0));
}

#[test]
fn an_enemy_closes_to_ten_units_and_fires_at_the_nearest_target() {
    let mut bench =
        Bench::with_pieces("enemy.count = 1\nenemy.shot.knocks_piece = 0\nenemy.shot.knocks_ship = 0", &FULL);
    assert_near(bench.world.enemies[0].spot.at.abs().max_element(), 150.0, 0.11);
    assert_near(bench.wait(0.5).enemies[0].opacity(&read_level(&level_text("")).unwrap()), 0.5, 0.02);
    bench.world.enemies[0].spot = Spot::new(vec2(-40.0, 0.0), -FRAC_PI_2);
    assert_near(bench.wait(1.25).enemies[0].farness, 0.5, 0.01);
    assert!(bench.world.enemy_shots.is_empty());
    assert_at(bench.wait(0.5).enemy_shots[0].velocity, [20.0, 0.0], 1e-3);
    let enemy = &bench.wait(5.0).enemies[0];
    assert_at(enemy.spot.at, [-10.0, 0.0], 0.11);
    assert_eq!(enemy.ends()[0] + enemy.ends()[1], 1.0);
    bench.world.ship.spot.at = vec2(-10.0, 9.0);
    bench.world.enemy_shots.clear();
    assert_at(bench.wait(2.0).enemy_shots[0].velocity, [0.0, 20.0], 0.3);
}

#[test]
fn with_nothing_to_attack_an_enemy_backs_off_to_the_edge() {
    let mut bench = Bench::new("enemy.count = 1");
    bench.world.enemies[0].spot = Spot::new(vec2(5.0, -20.0), PI);
    assert_at(bench.wait(20.0).enemies[0].spot.at, [5.0, -100.0], 0.2);
    assert!(bench.world.enemy_shots.is_empty());
}

#[test]
fn only_a_shot_with_power_kills_and_the_enemy_is_replaced_two_seconds_later() {
    let mut bench = Bench::new("enemy.count = 1\nenemy.speed = 0");
    bench.world.enemies[0].spot.at = vec2(3.9, -10.0);
    assert!(bench.hold([Key::Space], 1.0).enemies[0].is_alive());
    bench.world.ship_shots.push(mine(vec2(0.0, -10.0), 1.0));
    assert!(matches!(bench.tap([]).events[..], [Event::EnemyExploded(_)]));
    assert!(!bench.wait(1.95).enemies[0].is_alive());
    assert!(bench.wait(0.1).enemies[0].spot.at.length() >= 150.0);
}

#[test]
fn the_boss_circles_and_grows_angry_while_the_ship_is_in_range() {
    let mut bench = Bench::new(
        "boss.speed = 8\nboss.angry_speed = 28\nboss.anger_time = 4\nboss.shot.range = 90
        boss.shot.rate = 0.5\nboss.shot.angry_rate = 2\nboss.shot.knocks_ship = 0",
    );
    assert_eq!(bench.world.boss.as_ref().unwrap().spot.at, vec2(80.0, 0.0));
    // The interval falls from 2 s to 0.5 s over 4 s, and so has passed at 16/11 s.
    assert!(bench.wait(1.4).boss_shots.is_empty());
    let (shot, boss) = (bench.wait(0.1).boss_shots[0], bench.world.boss.clone().unwrap());
    assert!(boss.spot.at.y > 0.0 && shot.life == 1.0);
    assert_at(shot.ends.into(), [1.0, 4.0 / 11.0], 0.01);
    assert_near((shot.velocity - boss.velocity).length(), 40.0, 0.3);
    assert_near(bench.wait(0.5).boss.as_ref().unwrap().velocity.length(), 18.0, 0.01);
    // The timer has no ceiling, so eight seconds of provoking take four to come back to full anger.
    bench.wait(6.0);
    bench.level.boss.gun.range = 1.0;
    bench.wait(6.0);
    assert_near(bench.world.boss.as_ref().unwrap().anger(&bench.level), 0.5, 0.01);
}

#[test]
fn the_boss_drains_recovers_explodes_and_leaves_a_portal_that_ends_the_level() {
    let mut bench = Bench::new("boss.speed = 0\nboss.health = 4\nboss.recovery = 1\nenemy.count = 2\nenemy.speed = 0");
    let (place, health) = (vec2(80.0, 0.0), |world: &mut World| world.boss.as_ref().unwrap().health);
    bench.world.ship_shots.extend([mine(place, 1.0); 2]);
    assert_near(health(bench.wait(1.0 - DT)), 0.5, 0.01);
    assert_eq!(bench.world.boss.as_ref().unwrap().sparks.len(), 10);
    assert_near(health(bench.wait(1.0)), 0.75, 0.01);
    bench.world.ship_shots.push(mine(place, 3.1));
    assert_eq!(health(bench.wait(6.9)), 0.0);
    assert!(bench.world.portal.is_none());

    assert!(bench.wait(0.2).portal.as_ref().is_some_and(|portal| portal.spot.at == place && portal.opacity < 0.2));
    assert!(bench.world.enemies.iter().all(|enemy| !enemy.is_alive()));
    bench.world.ship.spot.at = place - vec2(2.1, 0.0);
    assert!(!bench.tap([]).is_won);
    bench.world.ship.spot.at = place - vec2(1.9, 0.0);
    assert!(bench.tap([]).is_won);
    assert_eq!(bench.hold([Key::Up], 1.5).ship.spot.at, place - vec2(1.9, 0.0));
    assert_near(sight(&bench.world, &bench.level), 550.0, 1.0);
    assert!(!bench.wait(1.4).is_over() && bench.wait(0.2).is_over() && bench.world.enemies.is_empty());
}

#[test]
fn the_grid_takes_the_bosss_colour_except_near_the_ship() {
    let level = read_level(&level_text("grid.color = 'black'\ngrid.boss_color = 'red'")).unwrap();
    let redness = |ship| grid_color(Vec2::ZERO, vec2(ship, 0.0), Some(vec2(0.0, 50.0)), &level).to_array()[0];
    assert_eq!([30.0, 9.5, 0.0].map(redness), [0.75, 0.25, 0.0]);
}
