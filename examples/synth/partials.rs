//! The partials of the chosen sound over its whole length, which move as it morphs.

use vecmorph::keyframes::{even_steps, mix};
use vecmorph::prelude::*;
use vecmorph::sound::Partial;

use crate::{CYAN, DIM, INK, PINK};

const COLUMNS: usize = 56;
const RANGE_HZ: [f32; 2] = [30.0, 18_000.0];
const RANGE_DB: f32 = 56.0;

/// Time runs across, more slowly at the start, where the attack is. `age` is that of the latest note.
pub fn draw(scene: &mut Scene, area: Rect, sound: &Sound, parameter: f32, age: f32) {
    let duration = sound.duration_at(parameter);
    let times = even_steps(COLUMNS).map(|share| f64::from(share * share) * duration);
    let columns: Vec<_> = sound.partials(parameter, times).collect();
    let x = |share: f32| mix(area.min.x, area.max.x, share);
    let y =
        |hz: f64| mix(area.max.y, area.min.y, (hz as f32 / RANGE_HZ[0]).log(RANGE_HZ[1] / RANGE_HZ[0]).clamp(0.0, 1.0));
    let loudest = columns.iter().flatten().fold(1e-9, |most, partial| partial.amplitude.max(most));
    let strength = |partial: &Partial| 1.0 + 20.0 * (partial.amplitude / loudest).log10() as f32 / RANGE_DB;

    scene.rect(area, DIM.faded(0.07));
    for (column, pair) in columns.windows(2).enumerate() {
        let [left, right] = [column, column + 1].map(|column| x(column as f32 / (COLUMNS - 1) as f32));
        for (from, to) in pair[0].iter().zip(&pair[1]).rev() {
            let (strength, [low, high]) = (strength(from).max(strength(to)), from.range_hz.map(y));
            if strength > 0.0 && from.range_hz[0] == from.range_hz[1] {
                scene
                    .line([left, low], [right, y(to.range_hz[0])])
                    .width(0.5 + 2.0 * strength)
                    .color(CYAN.faded(strength));
            } else if strength > 0.0 {
                scene.rect(Rect { min: vec2(left, high), max: vec2(right, low) }, PINK.faded(0.6 * strength));
            }
        }
    }
    let label = |text, at: Vec2| Text::new(text).at(at).size(11.0).align(Align::Right).color(DIM);
    for (hz, name) in [(100.0, "100 Hz"), (1000.0, "1 kHz"), (10_000.0, "10 kHz")] {
        scene.text(label(name, vec2(area.min.x - 6.0, y(hz))));
    }
    scene.text(label(&format!("{duration:.2} s"), area.max - 9.0));
    if let share @ ..1.0 = (age / duration as f32).sqrt() {
        scene.line([x(share), area.min.y], [x(share), area.max.y]).color(INK.faded(0.6));
    }
}
