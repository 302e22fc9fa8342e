//! Samples through analysis. The sound that comes of them must be one that can be saved and read again.
#![no_main]

use vecmorph::sound::{Recording, Sound};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [rate, repeats, samples @ ..] = bytes else { return };
    let samples: Vec<_> = samples.iter().map(|byte| f32::from(byte.cast_signed()) / 128.0).collect();
    if let Ok(recording) = Recording::new(samples.repeat(1 + usize::from(repeats % 4)), 8000 + 100 * u32::from(*rate)) {
        let sound = Sound::from_toml(&recording.analyse().to_toml().unwrap()).unwrap();
        vecmorph_fuzz::listen(|audio| audio.play(sound.cue()));
    }
});
