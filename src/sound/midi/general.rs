//! The built-in sounds that stand in for General MIDI's instruments and drums.

use std::collections::HashMap;

use crate::sound::files::SOUNDS;
use crate::sound::model::Sound;

/// A built-in sound, and the value of its parameter.
pub type Patch = (&'static str, f64);

/// The channel that plays drums, counted from 0.
pub const DRUM_CHANNEL: usize = 9;

pub fn instrument(program: u8) -> Patch {
    match program {
        0..=3 => ("keys", 0.9),
        4..=5 => ("keys", 0.0),
        6..=7 => ("pluck", 1.0),
        14 | 112 => ("bell", 1.0),
        8..=15 | 113..=119 => ("bell", 0.0),
        16..=18 => ("organ", 0.5),
        19..=23 => ("organ", 1.0),
        24 | 45..=46 => ("pluck", 0.3),
        25..=31 | 104..=111 => ("pluck", 0.8),
        32..=35 => ("bass", 0.0),
        36..=39 | 47 => ("bass", 1.0),
        40..=51 => ("strings", 0.0),
        52..=54 => ("vowel", 0.5),
        55..=67 => ("strings", 1.0),
        68..=71 | 80..=87 => ("square", 1.0),
        72..=79 => ("square", 0.15),
        _ => ("strings", 0.3),
    }
}

/// With the factor of its pitch.
pub fn drum(key: u8) -> (Patch, f64) {
    let above = |lowest: u8| (f64::from(key) - f64::from(lowest)) / 12.0;
    match key {
        ..=35 => (("kick", 0.0), 1.0),
        36 => (("kick", 0.6), 1.0),
        37 => (("block", 0.0), 1.3),
        38 => (("snare", 0.2), 1.0),
        39 => (("clap", 0.3), 1.0),
        40 => (("snare", 1.0), 1.0),
        42 => (("hat", 0.0), 1.0),
        44 => (("hat", 0.15), 0.9),
        46 => (("hat", 1.0), 1.0),
        41 | 43 | 45 | 47 | 48 | 50 => (("drum", 1.0), 0.55 * (1.4 * above(41)).exp2()),
        49 | 52 | 55 | 57 => (("cymbal", 1.0), (0.2 * above(49)).exp2()),
        51 | 53 | 59 => (("cymbal", 0.0), (0.3 * above(51)).exp2()),
        56 | 67 | 68 => (("block", 1.0), (0.5 * above(56)).exp2()),
        60..=66 | 78 | 79 | 86 | 87 => (("drum", 0.8), 1.9 - 0.15 * f64::from((key - 60) % 7)),
        54 | 58 | 69..=74 | 82 | 83 => (("hat", 0.3), 0.8),
        80 | 81 | 84 => (("bell", 0.0), 3.0),
        _ => (("block", 0.0), 1.0),
    }
}

/// Reads each built-in sound when it is first needed.
#[derive(Default)]
pub struct Library(HashMap<&'static str, Sound>);

impl Library {
    pub fn get(&mut self, name: &'static str) -> &Sound {
        let read = || SOUNDS.get(name).and_then(|source| Sound::parse(&source)).expect("a test plays every one");
        self.0.entry(name).or_insert_with(read)
    }
}
