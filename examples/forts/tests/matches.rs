//! Whole matches, played with the mouse.

use std::sync::Arc;

use vecmorph::app::Script;
use vecmorph::assets::Live;

use super::*;
use crate::hand::Tool;
use crate::opponent::best_aim;
use crate::world::{ENEMY, PLAYER};
use crate::{Forts, hud};

const WINDOW: Vec2 = vec2(1280.0, 720.0);

fn game() -> Script<Forts> {
    Script::new(Forts::new(Live::fixed(Arc::new(modded(&[]).unwrap()))).unwrap())
}

fn pixel(game: &Forts, point: impl Into<Vec2>) -> Vec2 {
    game.hand.camera.to_pixels(WINDOW).transform_point2(point.into())
}

fn click(game: &mut Script<Forts>, point: impl Into<Vec2>) {
    game.click(pixel(game, point));
}

fn drag(game: &mut Script<Forts>, from: [f32; 2], to: [f32; 2]) {
    game.drag(Key::MouseLeft, pixel(game, from), pixel(game, to));
}

#[test]
fn a_match_is_built_won_and_restarted() {
    let mut game = game();
    let struts = game.world.truss.struts.len();
    drag(&mut game, [570.0, 0.0], [670.0, 0.0]);
    click(game.tap(Key::Digit7), [620.0, -20.0]);
    game.click(hud::button(7, 11, WINDOW).center());
    click(&mut game, [450.0, -120.0]);
    let Tool::Aim(gun) = game.hand.tool else { panic!("no cannon: {}", game.hand.notice.0) };
    assert_eq!((game.world.truss.struts.len(), game.world.economy(PLAYER)[0].metal), (struts + 1, 18.0));

    while game.world.loser.is_none() && game.world.seconds < 300.0 {
        let (mark, pivot) =
            (game.world.vitals(ENEMY).next().unwrap().position, game.world.devices[gun].pivot(&game.world.data));
        let (aim, _) = best_aim(&game.world, gun, mark).unwrap();
        let direction = game.world.devices[gun].direction(aim);
        click(&mut game, pivot + direction * 600.0);
        game.wait(1.0);
    }
    assert_eq!(game.world.loser, Some(ENEMY));
    let banner = game.picture().unwrap();
    assert!((500..780).any(|x| banner.pixel(x, 205) == crate::art::SIDES[PLAYER].to_bytes()));
    assert_eq!((game.tap(Key::R).world.loser, game.world.truss.struts.len()), (None, struts));
}

#[test]
fn a_player_who_does_nothing_loses() {
    let mut game = game();
    assert!(game.wait(40.0).world.shells.is_empty());
    assert_eq!(game.wait(300.0).world.loser, Some(PLAYER));
}

#[test]
fn the_panel_tunes_constants_and_a_restart_keeps_them() {
    let mut game = game();
    let before = game.world.data.rules.gravity;
    game.tap(Key::T).wait(0.5).drag(Key::MouseLeft, [350.0, 160.0], [320.0, 160.0]);
    let tuned = game.world.data.rules.gravity;
    assert!(tuned < before && game.hand.notice.1 < 0.0, "{tuned}");
    assert_eq!(game.tap(Key::R).world.data.rules.gravity, tuned);
}
