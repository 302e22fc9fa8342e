//! Envelopes, curves, vibrato, noise, exact timing and joining.

use std::f64::consts::TAU;

use vecmorph::builtin;
use vecmorph::keyframes::mix;
use vecmorph::sound::{Frame, Mixer, Sound};

use crate::sound::{RATE, amplitude, between, heard, peak, played, rms, worst_click};
use crate::support::*;

pub const EVERY_KEY: &str = include_str!("../../fuzz/seeds/toml-sound-in-time");

fn one(keys: &str) -> Sound {
    Sound::from_toml(&format!("duration = 1\n[[point]]\n{keys}")).unwrap()
}

/// The frames within `reach` seconds of a time.
pub fn around(frames: &[Frame], seconds: f64, reach: f64) -> &[Frame] {
    let [from, to] = [seconds - reach, seconds + reach].map(|seconds| (seconds * f64::from(RATE)) as usize);
    &frames[from..to]
}

/// The level of a sine of 3 kHz at a time.
fn level(frames: &[Frame], seconds: f64) -> f32 {
    2f32.sqrt() * rms(around(frames, seconds, 0.001))
}

#[test]
fn a_sound_with_every_curve_follows_the_formula() {
    let sound = one("frequency = 300\nenvelope = [0.05, 0.2, 0.6, 0.3]\nring = 3\ndamping = 0.5
        vibrato = [5, 0.1, 0.5]\ntremolo = [3, 0.4]\npitch_curve = [0, 2]\nloudness_curve = [[0.2, 1], [0.6, 0.5]]
        components = [{ ratio = 1, amplitude = 1, phase = 0.25, pitch_curve = [[0.3, 0], [0.4, -1]] },
          { ratio = 4, amplitude = 0.5, loudness_curve = [0, 1, 0] }, [2.5, 0.3, 0.4]]");
    let (got, mut phases, mut sums) = (played(sound.cue(), 48_000), [0.25, 0.0, 0.0], [0.0; 2]);
    for (frame, got) in got.iter().enumerate() {
        let time = frame as f64 / 48_000.0;
        let ramp = |from: f64, to: f64| ((time - from) / (to - from)).clamp(0.0, 1.0);
        let envelope = ramp(0.0, 0.05) * (0.6 + 0.4 * ramp(0.25, 0.05).powi(3)) * ramp(1.0, 0.7).powi(3);
        let gain = 0.5 * envelope * (1.0 - 0.5 * ramp(0.2, 0.6)) * (1.0 - 0.2 * (1.0 - (TAU * 3.0 * time).cos()));
        let semitones = 2.0 * time + 0.1 * ramp(0.0, 0.5) * (TAU * 5.0 * time).sin();
        let own = [(1.0, 1.0, 3.0, -ramp(0.3, 0.4)), (4.0, 0.5 - (time - 0.5).abs(), 1.5, 0.0), (2.5, 0.3, 0.4, 0.0)];
        let mut wanted = 0.0;
        for (phase, (ratio, amplitude, ring, bend)) in phases.iter_mut().zip(own) {
            *phase += 300.0 * ratio * ((semitones + bend) / 12.0).exp2() / 48_000.0;
            wanted += gain * amplitude * 1e-3f64.powf(time / ring) * (TAU * *phase).sin();
        }
        sums = [sums[0] + (f64::from(got[0]) - wanted).powi(2), sums[1] + wanted * wanted];
    }
    let error_db = 10.0 * (sums[0] / sums[1]).log10();
    println!("{error_db:.1} dB");
    assert!(error_db < -45.0);
}

#[test]
fn an_attack_can_be_as_short_as_a_crack() {
    for rate in [11_025, 48_000] {
        let (mut mixer, sound) =
            (Mixer::without_limiter(rate), one("frequency = 2756.25\nenvelope.attack = 0.001\nring = 0.05"));
        mixer.audio().play(&sound);
        assert!(peak(&heard(&mut mixer, rate as usize / 600)) > 0.4);
    }
}

#[test]
fn a_held_note_sustains_and_is_released_from_wherever_it_is() {
    let sound = one("frequency = 3000\nloudness = 1\nenvelope = [0.2, 0.1, 0.5, 0.4]");
    let long = played(sound.cue().keyed_for(3.0), 170_000);
    for (seconds, wanted) in [(0.1, 0.5), (0.25, 0.5625), (2.9, 0.5), (3.2, 0.0625), (3.41, 0.0)] {
        assert_near(level(&long, seconds), wanted, 0.005);
    }
    let brief = played(sound.cue().keyed_for(0.05), 24_000);
    assert!(peak(&brief) < 0.45 && level(&brief, 0.3) > 0.01 && level(&brief, 0.46) == 0.0);

    // A string dies away under a key, but can be held as a drone.
    let string = one("frequency = 3000\nring = 1");
    assert_near(level(&played(string.cue().keyed(), 30_000), 0.5), 0.5 * 1e-3f32.sqrt(), 1e-3);
    assert!(level(&played(string.cue().held(), 100_000), 2.0) > 0.45);
}

#[test]
fn envelopes_rings_and_durations_morph_also_as_they_play() {
    let sound = between(
        "frequency = 3000, envelope = [0.1, 0, 1, 0], duration = 1",
        "frequency = 3000, envelope = [0.5, 0, 0.2, 0]",
    );
    let half = played(sound.cue().morph(0.5), 80_000);
    assert_eq!((sound.duration_at(0.5), half.iter().rposition(|frame| frame[0] != 0.0).unwrap() / 100), (1.5, 719));
    assert_near(level(&half, 0.15), 0.25, 0.005);
    assert_near(level(&half, 1.0), 0.3, 0.005);

    let mut mixer = Mixer::without_limiter(RATE);
    let voice = mixer.audio().play(sound.cue().held());
    mixer.skip(96_000);
    voice.morph(1.0);
    assert_near(level(&heard(&mut mixer, 9600), 0.1), 0.1, 0.005);

    let rings = between("frequency = 3000, ring = 0.25", "frequency = 3000, ring = 4");
    assert_near(level(&played(rings.cue().morph(0.5), 24_000), 0.32), 0.5 * 1e-3f32.sqrt(), 1e-3);
}

#[test]
fn marks_make_one_attack_of_two() {
    let swell = |at: f64| {
        format!(
            "frequency = 3000, marks = [{at}], loudness_curve = [[{}, 0], [{at}, 1], [{}, 0]]",
            at - 0.05,
            at + 0.05
        )
    };
    let out = played(between(&swell(0.2), &swell(0.8)).cue().morph(0.5), 48_000);
    assert!(level(&out, 0.5) > 0.48 && level(&out, 0.2) == 0.0 && level(&out, 0.8) == 0.0);
}

/// The power around a frequency, for each Hz.
fn density(frames: &[Frame], hz: f64) -> f32 {
    frames.chunks_exact(2400).map(|frames| amplitude(frames, 0, hz).powi(2)).sum::<f32>() / (frames.len() / 2400) as f32
}

#[test]
fn a_band_has_the_power_of_a_sine_and_stays_between_its_edges() {
    for (rate, [low, high]) in
        [(48_000, [1000, 2000]), (48_000, [200, 300]), (16_000, [500, 4000]), (96_000, [20, 20_000])]
    {
        let mut mixer = Mixer::without_limiter(rate);
        mixer.audio().play(one(&format!("noise = [{low}, {high}, 0.8]")).cue().duration(4.0));
        assert_near(rms(&heard(&mut mixer, 3 * rate as usize)) / (0.4 / 2f32.sqrt()), 1.0, 0.07);
    }
    let sound = between("noise = [500, 1000, 1]", "noise = [2000, 4000, 1]");
    for (cue, middle_hz) in [(sound.cue().morph(0.5), 1414.0), (sound.cue().pitch(4.0), 2828.0)] {
        let out = played(cue, 48_000);
        let [below, within, above] = [1.0 / 3.0, 1.0, 3.0].map(|factor| density(&out, factor * middle_hz));
        assert!(below.max(above) < 1e-3 * within);
    }
}

#[test]
fn no_two_notes_or_sides_share_their_noise() {
    let (mut mixer, sound) = (Mixer::without_limiter(RATE), one("noise = [500, 9000, 1]\nright.loudness = 0.51"));
    mixer.audio().play(&sound);
    mixer.audio().play(&sound);
    let out = heard(&mut mixer, 24_000);
    assert_near(rms(&out), 0.5, 0.03);
    assert!((out.iter().map(|[left, right]| left * right).sum::<f32>() / 24_000.0).abs() < 0.02);
}

#[test]
fn notes_start_and_stop_on_their_exact_frames() {
    let sound = one(
        "frequency = 0\ncomponents = [{ ratio = 1, amplitude = 1, phase = 0.25 }]\nenvelope = { attack = 0, release = 0.01 }",
    );
    for (start, length) in [(0, 700), (1, 255), (255, 1), (256, 4000), (12_345, 777)] {
        let mut mixer = Mixer::without_limiter(RATE);
        mixer.skip(512);
        let [from, to] = [start, start + length].map(|frame| mixer.audio().now() + frame as f64 / f64::from(RATE));
        mixer.audio().play(sound.cue().start_at(from).keyed().pan(-1.0)).release_at(to);
        mixer.audio().play(sound.cue().start_at(from).keyed_for(to - from).pan(1.0));
        mixer.audio().play(sound.cue().start_at(from + 0.1)).fade_out(0.0);
        let out = heard(&mut mixer, 20_000);
        for side in 0..2 {
            let is_full = |frame: &Frame| frame[side] > 0.706;
            assert_eq!(
                (out.iter().position(is_full), out.iter().rposition(is_full)),
                (Some(start), Some(start + length))
            );
        }
        assert!(!mixer.is_busy() && peak(&out[start + length + 500..]) == 0.0);
    }
}

#[test]
fn a_blend_that_is_captured_sounds_the_same_and_every_key_is_written() {
    let sound = Sound::from_toml(EVERY_KEY).unwrap();
    assert_eq!(Sound::from_toml(&sound.to_toml().unwrap()).unwrap(), sound);
    for name in ["strings", "bell", "kick", "snare", "keys"] {
        let sound = builtin::sound(name).unwrap();
        let captured = Sound::new(sound.duration(), vecmorph::keyframes::Keyframes::still(sound.tone(0.4)));
        let captured = Sound::from_toml(&captured.to_toml().unwrap()).unwrap();
        let times = [0.004, 0.03, 0.1, 0.2];
        for (own, wanted) in captured.partials(0.0, times).flatten().zip(sound.partials(0.4, times).flatten()) {
            assert!((own.amplitude - wanted.amplitude).abs() < 1e-6, "{name}: {own:?} for {wanted:?}");
            assert!((own.range_hz[1] / wanted.range_hz[1] - 1.0).abs() < 1e-6, "{name}: {own:?} for {wanted:?}");
        }
    }
}

#[test]
fn joined_sounds_pair_harmonics_and_keep_their_ends() {
    let odd = Sound::sine(200.0, 0.5).components([[3.0, 0.4], [1.0, 1.0], [5.0, 0.2]]);
    let all = Sound::sine(800.0, 1.0).harmonics(4, |number| 0.5 / number);
    let joined = Sound::join([odd.clone(), all.clone(), odd.clone()]).unwrap();
    for (at, own) in [(0.0, &odd), (0.5, &all), (1.0, &odd)] {
        let (got, wanted) = (played(joined.cue().morph(at), 48_000), played(own.cue(), 48_000));
        assert!(got.iter().zip(wanted).all(|(got, wanted)| (got[0] - wanted[0]).abs() < 1e-4));
    }
    let half = played(joined.cue().morph(0.25), 24_000);
    let on_harmonics: f32 = (1..=5).map(|number| amplitude(&half[2400..], 0, 400.0 * f64::from(number)).powi(2)).sum();
    assert_near((on_harmonics / 2.0).sqrt(), rms(&half[2400..]), 1e-3);
    assert_near(rms(&half[2400..]), mix(0.387, 0.211, 0.5), 0.005);
}

#[test]
fn a_stepped_easing_does_not_click() {
    let sound =
        between("ease = 'steps(3)', frequency = 100, loudness_curve = [0.1]", "frequency = 100, loudness_curve = [1]");
    assert!(worst_click(&played(sound.cue().morph_to(1.0).duration(0.37), 18_000)) < 0.003);
}

#[test]
fn faults_in_the_newer_keys_name_their_line_and_cause() {
    for (keys, message) in [
        ("envelope = 3", ":4: `envelope` needs a table or a list of attack, decay, sustain, release"),
        ("envelope = { atack = 1 }", "did you mean `attack`?"),
        ("envelope = [0, 0, 2]", "must be from 0 to 1"),
        ("vibrato.rate = 5", "needs a `rate` and a `depth`"),
        ("pitch_curve = [[0.5, 1], [0.2, 0]]", ":4: `pitch_curve` goes back in time, from 0.5 to 0.2 s"),
        ("loudness_curve = [0, [1, 1]]", "needs a number"),
        ("noise = [900, 100, 1]", "needs an upper edge above its lower one of 900 Hz"),
        ("noise = [[1, 2]]", "needs [low Hz, high Hz, amplitude]"),
        ("components = [{ ratio = 1 }]", "`amplitude` is missing"),
        ("ring = 0", "must be at least 0.0001"),
        ("left.duration = 1", "belongs in the point"),
    ] {
        let said =
            Sound::from_toml(&format!("duration = 1\n[[point]]\nfrequency = 1\n{keys}")).unwrap_err().to_string();
        assert!(said.contains(message), "{said}");
    }
    for keys in ["ring = 1", "components = [[1, 1, 1]]", "duration = 2"] {
        let said =
            Sound::from_toml(&format!("format = 1\nduration = 1\n[[point]]\nfrequency = 1\n{keys}")).unwrap_err();
        assert!(said.to_string().contains("needs `format = 2`"), "{said}");
    }
}

#[test]
fn the_command_tunes_and_writes_whole_numbers_without_clipping() {
    let folder = Folder::new();
    for (bits, loudness) in [(16, 0.5), (24, 0.5), (16, 3.0)] {
        folder.write("a.toml", format!("duration = 0.3\npoint = {{ frequency = 100, loudness = {loudness} }}"));
        folder.run(&format!("sound a.toml --note A5 --bits {bits} -o a.wav"));
        let reader = hound::WavReader::open(folder.path("a.wav")).unwrap();
        assert_eq!((reader.spec().bits_per_sample, reader.duration()), (bits, 14_400));
        let samples: Vec<_> =
            reader.into_samples::<i32>().map(|sample| sample.unwrap() as f32 / (1 << (bits - 1)) as f32).collect();
        let frames = &samples.as_chunks().0[4800..9600];
        assert_near(amplitude(frames, 1, 880.0), f32::min(loudness, 0.98), 0.02);
        assert!(amplitude(frames, 1, 2640.0) < 0.002);
    }
    folder.assert_says("sound bell --bits 8 -o b.wav", 2, "expected 16, 24 or 32");
    folder.assert_says("sound bell --note H2 -o b.wav", 2, "expected a note");
}
