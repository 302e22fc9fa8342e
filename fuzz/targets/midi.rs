//! The same bytes as a MIDI file, and as what a keyboard sends.
#![no_main]

use vecmorph::sound::midi::{Player, Score};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| vecmorph_fuzz::listen(|audio| {
    let mut player = Player::new(audio);
    match Score::decode("fuzzed.mid", bytes) {
        Ok(score) => _ = player.play(&score, 0.0),
        Err(_) => player.receive(bytes),
    }
    player.advance();
    player
}));
