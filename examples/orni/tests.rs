//! The rules, through scripted input.

use vecmorph::app::Script;

use super::rules::{FIELD, Pentagon, Player};
use super::*;

impl Orni {
    fn world(&mut self) -> &mut World {
        let Screen::Play(world) = &mut self.screen else { panic!("still at the title") };
        world
    }

    fn player(&mut self, seat: usize) -> &mut Player {
        self.world().players[seat].as_mut().unwrap()
    }

    fn ships(&self) -> [(Vec2, f32); 2] {
        let Screen::Title(title) = &self.screen else { panic!("past the title") };
        [-1.0, 1.0].map(|side| title.ship(side, title.seconds()))
    }
}

fn title() -> Script<Orni> {
    Script::in_app(Orni::new().unwrap(), set_up)
}

fn playing() -> Script<Orni> {
    let mut script = title();
    script.tap(Key::Enter).wait(4.6);
    script
}

fn parked(position: [f32; 2]) -> Pentagon {
    Pentagon { position: position.into(), radius: 20.0, age: 9.0, ..Pentagon::default() }
}

/// An unshielded ship at (350, 240), facing up. One more enemy, in a corner, holds back the next wave.
fn among(enemies: &[Pentagon]) -> Script<Orni> {
    let mut script = playing();
    script.world().enemies = [&[parked([50.0, 50.0])], enemies].concat();
    script.player(0).ship.shield_seconds = 0.0;
    script
}

#[track_caller]
fn assert_near(got: impl Into<Vec2>, wanted: [f32; 2], tolerance: f32) {
    let got = got.into();
    assert!(got.abs_diff_eq(wanted.into(), tolerance), "{got} is not {wanted:?}");
}

#[test]
fn the_second_players_keys_stay_under_one_hand_on_azerty() {
    let mut script = title();
    script.input().layout.learn(Key::W, 'z', None);
    script.tap(Key::Tab).wait(4.6);
    let before = script.player(1).ship;
    assert!(script.hold([Key::W], 0.5).player(1).ship.position.distance(before.position) > 1.0);
}

#[test]
fn the_ship_turns_speeds_up_swells_and_coasts_along_its_heading() {
    let mut script = among(&[]);
    script.player(0).ship.position = vec2(50.0, 400.0);
    let ship = script.hold([Key::Right], 0.6).hold([Key::Up], 1.0).player(0).ship;
    assert_near([ship.angle, ship.speed], [1.5, 100.0], 1e-2);
    let ship = script.wait(1.0).hold([Key::Left], 0.0).player(0).ship;
    assert_near([ship.speed, ship.moved.angle_to(ship.heading())], [93.9, 0.0], 1e-2);
    let fast = script.hold([Key::Up], 1.5).player(0).ship;
    let [rest, swollen] = [Default::default(), fast].map(|ship| *ship.body(&script.art).radii().end());
    assert_near([rest, swollen], [12.0, 18.0], 1e-2);
    assert_eq!(fast.speed, 200.0);
    let stopped = script.hold([Key::Up], 3.0).player(0).ship;
    assert!((600.0..609.0).contains(&stopped.position.x) && stopped.speed < 20.0, "{stopped:?}");
}

#[test]
fn fifteen_pentagons_wander_within_the_border() {
    let (mut script, mut whims) = (playing(), 0);
    script.player(0).ship.shield_seconds = 1e3;
    for _ in 0..3600 {
        let before = script.world().enemies.clone();
        assert_eq!(script.wait(0.0).world().enemies.len(), 15);
        for (before, after) in before.iter().zip(&script.world().enemies) {
            assert!(FIELD.grown(if after.age > 1.0 { -16.0 } else { 0.0 }).contains(after.position));
            assert!((after.velocity.length() - 40.0).abs() < 0.01 && after.angle != before.angle);
            whims += u32::from(after.velocity.abs() != before.velocity.abs());
        }
    }
    // 5% of 20 chances a second, for each, over a minute.
    assert!((800..1000).contains(&whims), "{whims}");
}

#[test]
fn a_press_fires_one_bullet_of_at_most_three_which_end_at_the_border() {
    let mut script = among(&[]);
    let [bullet] = script.hold([Key::Space], 1.0).player(0).bullets[..] else { panic!("not one bullet") };
    assert_near(bullet.position, [350.0, 228.0 - 118.0], 0.1);
    (0..5).for_each(|_| _ = script.tap(Key::Space));
    assert_eq!(script.player(0).bullets.len(), 3);
    assert_eq!([0.55, 0.1].map(|seconds| script.wait(seconds).player(0).bullets.len()), [3, 2]);
}

#[test]
fn a_hit_scores_and_the_last_one_brings_a_faster_wave() {
    let mut script = among(&[parked([350.0, 100.0])]);
    assert_eq!(script.tap(Key::Space).wait(1.0).player(0).score, 100);
    script.world().enemies[0].position = vec2(350.0, 100.0);
    let world = script.tap(Key::Space).wait(2.6).world();
    assert_eq!((world.wave, world.enemies.len(), world.enemies[0].velocity.length().round()), (2, 15, 48.0));
}

#[test]
fn only_borders_collide_and_three_deaths_end_the_game() {
    // Nearer than their radii add up to, but beside the nose.
    let mut script = among(&[parked([374.0, 222.0])]);
    assert_eq!(script.wait(0.1).player(0).lives, 3);
    for lives in [2, 1, 0] {
        script.world().enemies.push(parked([350.0, 220.0]));
        assert_eq!(script.wait(0.1).player(0).lives, lives);
        assert_eq!(script.wait(2.5).player(0).dead_seconds.is_none(), lives > 0);
        script.player(0).ship.shield_seconds = 0.0;
    }
    assert!(matches!(script.wait(2.6).screen, Screen::Title(_)));
}

#[test]
fn a_second_player_joins_in_time_or_during_the_game_and_has_its_own_keys() {
    for (wait, joins) in [(2.4, true), (2.6, false)] {
        let mut script = title();
        assert!(matches!(script.tap(Key::Enter).wait(wait).tap(Key::Tab).wait(4.4 - wait).screen, Screen::Title(_)));
        assert_eq!(script.wait(0.2).world().players[1].is_some(), joins);
        script.tap(Key::Tab).hold([Key::W, Key::ShiftLeft], 0.5);
        let state = [0, 1].map(|seat| (script.player(seat).ship.speed.round(), script.player(seat).bullets.len()));
        assert_eq!(state, [(0.0, 0), (50.0, 1)]);
    }
}

#[test]
fn the_titles_ships_enter_float_and_leave_from_where_they_are() {
    let mut script = title();
    assert_eq!(script.wait(6.9).ships(), [(vec2(-200.0, 315.0), 1.0), (vec2(840.0, 315.0), 1.0)]);
    let (place, scale) = script.wait(1.1).ships()[0];
    assert_near([place.x, scale], [-200.0 + 0.75 * 390.0, 0.7], 0.01);
    assert_near(script.wait(1.0).ships()[1].0, [450.0, 319.0], 0.01);
    assert_near(script.wait(2.5 - rules::DT).tap(Key::Enter).ships()[0].0, [196.0, 315.0], 0.01);
    let (place, scale) = script.wait(0.5).ships()[0];
    assert_near([place.x, scale], [196.0 + 0.25 * 124.0, 0.45], 0.01);
    assert_eq!(script.wait(0.6).ships(), [(vec2(320.0, 240.0), 0.0); 2]);
}

#[test]
fn the_title_shows_stars_then_the_logo_then_black_and_the_game_is_letterboxed() {
    let lit = |script: &mut Script<Orni>| script.picture().unwrap().pixels.iter().filter(|pixel| pixel[1] > 90).count();
    let mut script = title();
    let counts = [0.1, 6.8, 2.0].map(|seconds| lit(script.wait(seconds)));
    assert!(counts[0] == 0 && (100..3000).contains(&counts[1]) && counts[2] > 8000, "{counts:?}");
    assert_eq!(lit(script.tap(Key::Enter).wait(2.6)), 0);
    script.wait(2.0).input().size = vec2(1000.0, 480.0);
    let picture = script.picture().unwrap();
    assert!(picture.pixel(200, 300)[1] > 200 && picture.pixel(179, 300) == [0, 0, 0, 255]);
}

#[test]
fn function_keys_size_the_window_and_escape_quits() {
    let mut script = title();
    let sizes = [Key::F2, Key::F1, Key::F1, Key::F1, Key::F1, Key::F1].map(|key| script.tap(key).input().size);
    assert_eq!([sizes[0], sizes[2], sizes[5]], [vec2(740.0, 580.0), vec2(540.0, 380.0), vec2(320.0, 240.0)]);
    assert!(!script.has_quit() && script.tap(Key::Escape).has_quit());
}
