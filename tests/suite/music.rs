//! The collage's sequencer.

use fastrand::Rng;
use vecmorph::sound::Mixer;
use vecmorph::sound::music::{Collage, Music, Note, Score};

use crate::sound::{RATE, amplitude, heard, tone, worst_click};
use crate::support::*;

pub fn score() -> Score {
    Score { reversed_chance: 0.3, ..Score::new(vec![100.0, 150.0, 200.0], vec![0.25, 0.1, 0.3], 1.0) }
}

pub fn play(mixer: &Mixer, score: &Score, pieces: usize) -> Music {
    let mut random = Rng::with_seed(5);
    let parts = vecmorph::keyframes::even_steps(pieces).map(|share| score.compose(share, &mut random)).collect();
    mixer.audio().play_music(Collage { parts, part_seconds: score.part_seconds, pan_reach: 10.0 })
}

#[test]
fn parts_follow_their_seed_and_hold_as_many_notes_as_fit() {
    let notes = |share, seed| score().compose(share, &mut Rng::with_seed(seed)).notes;
    assert_eq!([0.0, 0.25, 0.5, 0.75, 1.0].map(|share| notes(share, 1).len()), [4, 4, 10, 3, 3]);
    assert!(notes(0.5, 1) == notes(0.5, 1) && notes(0.5, 1) != notes(0.5, 2));
    let many: Vec<_> = (0..100).flat_map(|seed| notes(0.5, seed)).collect();
    assert!((250..350).contains(&many.iter().filter(|note| note.reversed).count()));
}

#[test]
fn notes_start_on_their_exact_frames_loop_after_loop() {
    let mut mixer = Mixer::without_limiter(RATE);
    let score = Score::new(vec![1000.0], vec![0.3], 0.5);
    let music = play(&mixer, &score, 2);
    music.place(0, [-3.0, -10.0]);
    music.place(1, [9.5, 25.0]);
    let out = heard(&mut mixer, 4 * 54_000);
    // A note's first frame is silent, since it fades in from nothing.
    let onsets = |side: usize| -> Vec<_> {
        let is_silent = |frame: usize| out[frame.saturating_sub(50)..=frame].iter().all(|frame| frame[side] == 0.0);
        (0..out.len() - 1).filter(|frame| out[frame + 1][side] != 0.0 && is_silent(*frame)).collect()
    };
    assert_eq!(onsets(0), [0, 54_000, 108_000, 162_000]);
    assert_eq!(onsets(1), [30_000, 84_000, 138_000, 192_000]);
}

#[test]
fn notes_decay_or_swell_and_pan_at_constant_power() {
    let mut mixer = Mixer::without_limiter(RATE);
    let mut part = Score::new(vec![400.0], vec![0.5], 1.0).compose(0.0, &mut Rng::with_seed(0));
    part.notes[1] = Note { pitch_hz: 600.0, reversed: true };
    mixer.audio().set_music_volume(0.5);
    mixer.audio().set_effects_volume(0.0);
    let music = mixer.audio().play_music(Collage { parts: vec![part], part_seconds: 1.0, pan_reach: 9.0 });
    music.place(0, [0.0, 3.0]);
    let out = heard(&mut mixer, 48_000);
    for (quarter, pitch_hz, level) in [(0, 400.0, 0.75), (1, 400.0, 0.25), (2, 600.0, 0.25), (3, 600.0, 0.75)] {
        let frames = &out[12_000 * quarter..][..12_000];
        assert_near(amplitude(frames, 0, pitch_hz), 0.5 * level * 60f32.to_radians().cos(), 1e-3);
        assert_near(amplitude(frames, 1, pitch_hz), 0.5 * level * 60f32.to_radians().sin(), 1e-3);
    }
}

#[test]
fn any_sound_can_play_the_notes() {
    let mut mixer = Mixer::without_limiter(RATE);
    let music =
        play(&mixer, &Score { instrument: tone(123.0, 0.4).cue(), ..Score::new(vec![500.0], vec![1.0], 1.0) }, 1);
    music.place(0, [0.0, -10.0]);
    assert_near(amplitude(&heard(&mut mixer, 24_000), 0, 500.0), 0.4, 1e-3);
}

#[test]
fn pieces_move_and_leave_without_a_click_and_notes_ring_out() {
    let (mut mixer, mut random, mut out) = (Mixer::without_limiter(RATE), Rng::with_seed(3), Vec::new());
    mixer.audio().set_music_volume(0.2);
    let music = play(&mixer, &score(), 4);
    for _ in 0..300 {
        match random.usize(..4) {
            piece if random.u8(..4) == 0 => music.remove(piece),
            piece => music.place(piece, [6.0 * random.f32(), 30.0 * random.f32() - 15.0]),
        }
        out.extend(heard(&mut mixer, 800));
    }
    assert!(out.iter().any(|frame| frame[0] > 0.15));
    (0..4).for_each(|piece| music.remove(piece));
    out.extend(heard(&mut mixer, 15_000));
    assert_eq!((music.cursor(), out[out.len() - 1]), (None, [0.0; 2]));
    music.place(0, [100.0, 0.0]);
    out.extend(heard(&mut mixer, 4800));
    assert_near(music.cursor().unwrap(), 101.0, 0.06);
    drop(music);
    out.extend(heard(&mut mixer, 2400));
    assert!(!mixer.is_busy());
    assert!(worst_click(&out) < 0.002, "{}", worst_click(&out));
}
