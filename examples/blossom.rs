use std::f32::consts::TAU;

use vecmorph::prelude::*;

/// The points of a flower about the origin. `depth` is how far its petals are cut in, from 0 to 1.
fn flower(radius: f32, petals: f32, depth: f32) -> impl Iterator<Item = Vec2> {
    (0..240).map(move |step| {
        let angle = TAU * step as f32 / 240.0;
        Vec2::from_angle(angle) * radius * (1.0 - depth + depth * (0.5 * petals * angle).cos().abs())
    })
}

/// A pentatonic scale, in semitones above the lowest note.
const SCALE: [f32; 9] = [0.0, 2.0, 4.0, 7.0, 9.0, 12.0, 14.0, 16.0, 19.0];
const LIFE_SECONDS: f32 = 5.0;

struct Note {
    step: usize,
    played_at: f32,
}

fn main() -> Result<()> {
    let mut app = App::new("Blossom");
    app.load_effect("bloom")?;
    app.audio().set_echoes(&[vecmorph::sound::Echo { delay_seconds: 0.375, gain: 0.35 }])?;
    let bell = vecmorph::builtin::sound("pluck")?;
    let (mut notes, mut step, mut level) = (Vec::new(), 4usize, 0.0);
    app.run(move |tick| {
        let (middle, now) = (tick.input.size / 2.0, tick.seconds());

        // Four times a second, the tune may wander a step or two along the scale.
        if tick.index % 15 == 0 && tick.random.f32() < 0.75 {
            step = step.saturating_add_signed(tick.random.isize(-2..=2)).min(SCALE.len() - 1);
            tick.audio.play(bell.cue().note(f64::from(220.0 * (SCALE[step] / 12.0).exp2())).morph(tick.random.f32()));
            notes.push(Note { step, played_at: now });
        }
        notes.retain(|note| now - note.played_at < LIFE_SECONDS);

        // Each note opens as a flower. Higher ones have more petals, and all swell with the sound.
        level += 0.2 * (tick.audio.level() - level);
        for note in &notes {
            let (age, pitch) = ((now - note.played_at) / LIFE_SECONDS, note.step as f32);
            let radius = middle.y * 1.3 * (1.0 - (1.0 - age).powi(2)) * (1.0 + 0.4 * level);
            let color = Color::oklch(0.85 - 0.45 * age, 0.17, 260.0 + 22.0 * pitch);
            let shade = Paint::radial(Vec2::ZERO, radius, &[color.faded(0.0), color.faded(0.05), color.faded(0.6)]);
            let petals = Part::polygon(flower(radius, 5.0 + pitch, 0.15 + 0.25 * age)).fill(shade).border(color, 1.5);
            tick.scene.part(petals).at(middle).rotate(note.played_at + age).fade(1.0 - age);
        }

        // The heart is the sound's own wave, bent into a ring.
        let mut wave = [[0.0; 2]; 480];
        tick.audio.recent(&mut wave);
        let ring = wave.iter().enumerate().map(|(index, [left, _])| {
            let angle = TAU * index as f32 / wave.len() as f32;
            Vec2::from_angle(angle) * (36.0 + 50.0 * left * (0.5 * angle).sin())
        });
        tick.scene.polygon(ring, Color::hsl(45.0, 1.0, 0.75)).at(middle);
    })
}
