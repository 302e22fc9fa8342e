//! A piano keyboard, laid over two rows of the computer's.

use vecmorph::input::Layout;
use vecmorph::prelude::*;

use crate::{INK, PAGE, PINK};

/// Positions, by semitone from C.
pub const KEYS: [Key; 18] = {
    use Key::*;
    [A, W, S, E, D, F, T, G, Y, H, U, J, K, O, L, P, Semicolon, Quote]
};
const WHITE_KEYS: f32 = 11.0;
const WHITE_KEY: Vec2 = vec2(68.0, 156.0);
const BLACK_KEY: Vec2 = vec2(42.0, 92.0);
const TOP: f32 = 514.0;
const OCTAVES: [&str; 8] = ["C0", "C1", "C2", "C3", "C4", "C5", "C6", "C7"];

fn is_black(semitone: usize) -> bool {
    [1, 3, 6, 8, 10].contains(&(semitone % 12))
}

fn area(semitone: usize) -> Rect {
    let whites_below = (0..semitone).filter(|lower| !is_black(*lower)).count() as f32;
    let x = PAGE.x / 2.0 + (whites_below - WHITE_KEYS / 2.0) * WHITE_KEY.x;
    match is_black(semitone) {
        true => Rect::new(x - BLACK_KEY.x / 2.0, TOP, BLACK_KEY.x, BLACK_KEY.y),
        false => Rect::new(x + 2.0, TOP, WHITE_KEY.x - 4.0, WHITE_KEY.y),
    }
}

/// White keys and then black ones, which lie over them.
fn bottom_to_top() -> impl DoubleEndedIterator<Item = usize> {
    [false, true].into_iter().flat_map(|black| (0..KEYS.len()).filter(move |key| is_black(*key) == black))
}

pub fn key_at(point: Vec2) -> Option<usize> {
    bottom_to_top().rfind(|key| area(*key).contains(point))
}

pub fn draw(scene: &mut Scene, layout: &Layout, octave: u8, is_down: impl Fn(usize) -> bool) {
    for key in bottom_to_top() {
        let (area, resting) = (area(key), Color::hex(if is_black(key) { 0x141829 } else { 0x343b5e }));
        scene.rect(area, if is_down(key) { PINK } else { resting });
        let name = layout.label(KEYS[key]);
        let label = |text, rise| Text::new(text).at([area.center().x, area.max.y - rise]).align(Align::Center);
        scene.text(label(&name, 20.0).color(INK));
        if key % 12 == 0 {
            scene.text(label(OCTAVES[usize::from(octave) + key / 12], 44.0).size(12.0).color(INK.faded(0.6)));
        }
    }
}
