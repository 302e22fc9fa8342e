//! "Slow Thaw", a short piece for the built-in sounds. Every part morphs as it goes, and every note is
//! scheduled to its frame.
//!
//! `cargo run --release --example piece` plays it, and `-- thaw.wav` after that writes it instead.

use std::time::Duration;

use vecmorph::sound::{Audio, Echo, Mixer, Speaker, note_hz};
use vecmorph::{Result, builtin};

/// A sixteenth note, at 100 beats a minute.
const STEP_SECONDS: f64 = 0.15;
const BAR_STEPS: usize = 16;
const SECONDS: f64 = 43.0;

struct Part {
    sound: &'static str,
    /// The bars in which it plays, and its parameter at their start and their end.
    bars: std::ops::Range<usize>,
    morph: [f64; 2],
    volume: f32,
    pan: f32,
    /// Steps for each word of the pattern.
    pace: usize,
    /// It repeats. A word is notes joined by `+`; `X` or `x`, a hard or soft stroke; `-`, which holds
    /// what came before; or `.`, a rest.
    pattern: &'static str,
}

const CHORDS: &str = "D3+A3+C4+F4 Bb2+F3+A3+D4 F3+A3+C4+E4 C3+G3+D4+E4";
const RIPPLE: &str =
    "D4 A4 F4 C5 A4 F4 E5 A4  Bb3 F4 D4 A4 F4 D4 C5 F4  F4 C5 A4 E5 C5 A4 G5 C5  C4 G4 E4 D5 G4 E4 C5 G4";
const BASS: &str = "D2 - . D2 . A1 C2 D2  Bb1 - . Bb1 . F2 D2 Bb1  F1 - . F2 . C2 A1 F1  C2 - . C2 . G1 C2 E2";
const TUNE: &str = "A4 - - - . G4 A4 C5  D5 - - C5 A4 - F4 -  G4 - A4 - C5 - E5 -  D5 - - - - - . . \
                    F5 - - E5 D5 - A4 -  Bb4 - D5 - F5 - G5 -  A5 - - G5 E5 - C5 -  E5 - - - G5 - E5 -";

#[rustfmt::skip]
const PARTS: [Part; 15] = [
    Part { sound: "keys", bars: 0..16, morph: [0.0, 1.0], volume: 0.28, pan: -0.2, pace: 16, pattern: CHORDS },
    Part { sound: "pluck", bars: 0..16, morph: [0.0, 1.0], volume: 0.3, pan: 0.45, pace: 2, pattern: RIPPLE },
    Part { sound: "bell", bars: 0..4, morph: [0.0, 0.3], volume: 0.45, pan: -0.5, pace: 8, pattern: ". A5 - F5 - E5 - G5" },
    Part { sound: "bass", bars: 4..16, morph: [0.0, 1.0], volume: 0.6, pan: 0.0, pace: 2, pattern: BASS },
    Part { sound: "vowel", bars: 4..8, morph: [0.0, 0.6], volume: 0.3, pan: -0.4, pace: 16, pattern: "A3 Bb3 C4 E4" },
    Part { sound: "strings", bars: 8..16, morph: [0.0, 1.0], volume: 0.7, pan: 0.1, pace: 2, pattern: TUNE },
    Part { sound: "organ", bars: 12..16, morph: [0.3, 1.0], volume: 0.18, pan: -0.5, pace: 16, pattern: CHORDS },
    Part { sound: "hat", bars: 2..16, morph: [0.0, 0.3], volume: 0.4, pan: 0.3, pace: 2, pattern: "x X" },
    Part { sound: "kick", bars: 4..16, morph: [0.0, 1.0], volume: 0.6, pan: 0.0, pace: 2, pattern: "X . . x . X . ." },
    Part { sound: "block", bars: 4..8, morph: [0.0, 0.2], volume: 0.4, pan: -0.3, pace: 4, pattern: ". X" },
    Part { sound: "snare", bars: 8..16, morph: [0.0, 1.0], volume: 0.55, pan: -0.1, pace: 1, pattern: ". . . . X . . . . . . . X . . x" },
    Part { sound: "clap", bars: 12..16, morph: [0.0, 1.0], volume: 0.4, pan: 0.3, pace: 4, pattern: ". X" },
    Part { sound: "drum", bars: 7..8, morph: [1.0, 0.5], volume: 0.6, pan: 0.2, pace: 1, pattern: ". . . . . . . . X x X . X x X X" },
    Part { sound: "cymbal", bars: 8..17, morph: [1.0, 1.0], volume: 0.45, pan: -0.3, pace: 16, pattern: "X . . ." },
    Part { sound: "bell", bars: 16..17, morph: [0.9, 1.0], volume: 0.5, pan: 0.0, pace: 16, pattern: "D3+D4+A4" },
];

fn schedule(audio: &Audio, start: f64) -> Result<()> {
    audio.set_echoes(&[Echo { delay_seconds: 3.0 * STEP_SECONDS, gain: 0.14 }])?;
    for Part { sound, bars, morph: [from, to], volume, pan, pace, pattern } in PARTS {
        let (sound, mut words) = (builtin::sound(sound)?, pattern.split_whitespace().cycle());
        for step in (bars.start * BAR_STEPS..bars.end * BAR_STEPS).step_by(pace) {
            let share = (step - bars.start * BAR_STEPS) as f64 / (bars.len() * BAR_STEPS) as f64;
            let cue =
                sound.cue().start_at(start + step as f64 * STEP_SECONDS).morph(from + (to - from) * share).pan(pan);
            match words.next().unwrap_or(".") {
                "X" => _ = audio.play(cue.volume(volume)),
                "x" => _ = audio.play(cue.volume(0.5 * volume)),
                notes => {
                    let steps = pace * (1 + words.clone().take_while(|word| *word == "-").count());
                    for note_hz in notes.split('+').filter_map(note_hz) {
                        audio.play(
                            cue.clone().note(note_hz).volume(volume).keyed_for(0.95 * steps as f64 * STEP_SECONDS),
                        );
                    }
                }
            }
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    if let Some(path) = std::env::args_os().nth(1) {
        let mut mixer = Mixer::new(48_000);
        schedule(mixer.audio(), 0.0)?;
        return mixer.save_wav(path, SECONDS);
    }
    let speaker = Speaker::default();
    schedule(speaker.audio(), 0.2)?;
    while speaker.audio().now() < SECONDS {
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
