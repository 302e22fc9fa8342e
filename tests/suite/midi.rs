//! MIDI, from its bytes to the sound that they make.

use vecmorph::sound::midi::{Player, Score};
use vecmorph::sound::{Frame, Mixer, Sound};

use crate::sound::{RATE, amplitude, heard, peak};
use crate::sound_in_time::around;
use crate::support::*;

/// A sine, to which the parameter adds a third harmonic.
const SOUND: &str = "duration = 1
    point = [{ at = 0, frequency = 100, envelope.attack = 0 }, { at = 1, frequency = 100, components = [[1, 0], [3, 1]] }]";

/// A file of 100 ticks to a beat.
fn file(tracks: &[&[u8]]) -> Vec<u8> {
    let track =
        |events: &&[u8]| [b"MTrk", &(events.len() as u32 + 4).to_be_bytes(), *events, &[0, 0xff, 0x2f, 0]].concat();
    [&b"MThd\0\0\0\x06\0\x01\0"[..], &[tracks.len() as u8, 0, 100], &Vec::from_iter(tracks.iter().flat_map(track))]
        .concat()
}

#[test]
fn a_keyboard_has_velocity_sustain_bend_and_a_wheel() {
    let mut mixer = Mixer::without_limiter(RATE);
    let mut player = Player::new(mixer.audio());
    player.set_sound(Sound::from_toml(SOUND).unwrap());
    let mut expect = |what: &str, bytes: &[u8], hz: f64, wanted: f32| {
        // A byte at a time, as from a cable.
        bytes.chunks(1).for_each(|byte| player.receive(byte));
        let out = heard(&mut mixer, 14_400).split_off(9600);
        assert!(
            (amplitude(&out, 0, hz) - wanted).abs() < 0.005 && peak(&out) < wanted + 0.005,
            "{what}: {}",
            peak(&out)
        );
    };
    expect("a key, with a clock inside it", &[0x92, 69, 0xf8, 127], 440.0, 0.5);
    expect("a soft key, by running status", &[69, 0, 57, 64], 220.0, 0.127);
    expect("the pedal", &[0xb2, 64, 127, 0x82, 57, 0], 220.0, 0.127);
    expect("another channel's pedal, and a system message", &[0xb3, 64, 0, 0xf0, 1, 2, 3, 0xf7], 220.0, 0.127);
    expect("the same key again", &[0x92, 57, 127, 57, 0], 220.0, 0.5);
    expect("a bend", &[0xe2, 0, 0], 196.0, 0.5);
    expect("its range", &[0xb2, 101, 0, 100, 0, 6, 12], 110.0, 0.5);
    expect("the wheel", &[1, 127], 330.0, 0.5);
    expect("the volume", &[7, 50], 330.0, 0.125);
    expect("the pedal's lift", &[64, 0], 330.0, 0.0);
    assert!(!player.advance());
}

#[test]
fn a_score_keeps_its_tempo_to_the_frame() {
    // At tick 100 a beat goes from 0.5 s to 0.25 s.
    let bytes = file(&[
        &[100, 0xff, 0x51, 3, 0x03, 0xd0, 0x90],
        &[33, 0x90, 69, 127, 20, 69, 0, 60, 81, 127, 10, 0xe0, 0, 0, 100, 0xb0, 2, 0],
    ]);
    let folder = Folder::new();
    folder.write("song.MID", [bytes, vec![0x1a; 21]].concat());
    folder.write("sine.toml", SOUND);
    folder.run("sound sine.toml --midi song.MID -o song.wav");
    let samples = hound::WavReader::open(folder.path("song.wav")).unwrap().into_samples::<f32>();
    let out: Vec<Frame> = Vec::from_iter(samples.map(Result::unwrap)).as_chunks().0.into();
    let onset = |from: usize| from + out[from..].iter().position(|frame| frame[0] != 0.0).unwrap();
    assert_eq!([onset(0), onset(22_000)], [7920, 25_560]);
    assert_near(amplitude(around(&out, 0.54, 0.007), 0, 880.0), 0.5, 0.02);
    assert_near(amplitude(around(&out, 0.7, 0.05), 0, 784.0), 0.5, 0.01);
    // The last key is never lifted, so the end of the score does that.
    assert!(out.len() == 45_960 && peak(&out[45_800..]) < 1e-3);
}

#[test]
fn every_program_and_drum_makes_a_sound_that_ends() {
    let mut mixer = Mixer::without_limiter(22_050);
    let mut player = Player::new(mixer.audio());
    let programs = (0..128).map(|program| vec![0xc0, program, 0x90, 60, 127]);
    for bytes in programs.chain((30..90).map(|key| vec![0x99, key, 127])) {
        let mut mixer = Mixer::without_limiter(22_050);
        let mut player = Player::new(mixer.audio());
        player.receive(&bytes);
        assert!(peak(&heard(&mut mixer, 600)) > 0.02, "{bytes:?}");
    }
    // A closed hi-hat stops an open one.
    player.receive(&[0x99, 46, 127]);
    mixer.skip(2000);
    player.receive(&[42, 1]);
    assert!(peak(&heard(&mut mixer, 3000)[1500..]) < 1e-3);
}

#[test]
fn notes_that_the_mixer_has_no_room_for_cost_nothing() {
    let chord = [&[0, 0x90, 60, 100][..], &[0, 60, 100].repeat(99_999)].concat();
    let (score, mixer) = (Score::decode("a.mid", &file(&[&chord])).unwrap(), Mixer::new(RATE));
    let mut player = Player::new(mixer.audio());
    player.set_sound(Sound::sine(440.0, 1.0));
    let memory = allocation_counter::measure(|| _ = player.play(&score, 0.0));
    assert!(memory.count_total < 200_000, "{}", memory.count_total);
    assert_eq!(mixer.audio().dropped(), 100_000 - 4096);
}

#[test]
fn bad_scores_and_ports_are_refused_with_their_cause() {
    let good = file(&[&[0, 0x90, 60, 100, 50, 60, 0]]);
    let changed = |at: usize, bytes: [u8; 2]| [&good[..at], &bytes, &good[at + 2..]].concat();
    for (bytes, message) in [
        (b"duration = 1".into(), "a.mid: this is not a MIDI file"),
        (good[..good.len() - 6].into(), "a.mid: the MIDI file is damaged"),
        (changed(12, [0, 0]), "a beat has no ticks"),
        (changed(12, [0x80, 0]), "damaged"),
        (file(&[&[]]), "has no notes"),
        (file(&[&[0, 0x90, 60, 0]]), "has no notes"),
    ] {
        let said = Score::decode("a.mid", &bytes).unwrap_err().to_string();
        assert!(said.contains(message), "{said}");
    }
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let _ = Score::decode("a.mid", &changed(random.usize(..good.len() - 1), [random.u8(..), random.u8(..)]));
    }
    let folder = Folder::new();
    folder.write("long.mid", file(&[&[0, 0x90, 60, 100, 0xff, 0xff, 0x7f, 60, 0]]));
    folder.assert_says("sound --midi long.mid -o a.wav", 1, "past the limit of 600 s");
    folder.assert_says("sound --midi-in long.mid", 2, "is a file, not a port");
}
