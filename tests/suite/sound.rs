//! Synthesis against the formula in `f64`, and the mixer's promises.

use std::f64::consts::TAU;

use fastrand::Rng;
use vecmorph::builtin;
use vecmorph::sound::{Cue, Echo, Frame, Mixer, Sound};

use crate::support::*;

pub const RATE: u32 = 48_000;

pub fn heard(mixer: &mut Mixer, frames: usize) -> Vec<Frame> {
    let mut out = vec![[0.0; 2]; frames];
    mixer.fill(&mut out);
    out
}

pub fn tone(frequency_hz: f64, loudness: f64) -> Sound {
    Sound::from_toml(&format!("duration = 60\n[[point]]\nfrequency = {frequency_hz}\nloudness = {loudness}")).unwrap()
}

/// The amplitude of one frequency on one side.
pub fn amplitude(frames: &[Frame], side: usize, frequency_hz: f64) -> f32 {
    let (mut sum, count) = (vecmorph::geom::Vec2::ZERO, frames.len() as f64);
    for (index, frame) in frames.iter().enumerate() {
        let (sine, cosine) = (TAU * frequency_hz * index as f64 / f64::from(RATE)).sin_cos();
        let window = (0.5 * TAU * index as f64 / count).sin().powi(2) as f32;
        sum += vecmorph::geom::vec2(cosine as f32, sine as f32) * frame[side] * window;
    }
    4.0 * sum.length() / count as f32
}

/// The largest second difference, which is tiny for low tones and as large as any step among them.
pub fn worst_click(frames: &[Frame]) -> f32 {
    let bends = frames.windows(3).flat_map(|run| [0, 1].map(|side| run[0][side] - 2.0 * run[1][side] + run[2][side]));
    bends.fold(0.0, |worst, bend| bend.abs().max(worst))
}

/// The documented formula, one frame at a time.
fn formula(sound: &Sound, from: [f64; 2], to: [f64; 2], rate: f64) -> Vec<[f64; 2]> {
    let (frames, fade) = ((sound.duration() * rate).floor(), 99.0 * rate / 11_025.0);
    let mut phases = [[0.0; 64]; 2];
    let frame = |frame: usize| {
        let (n, progress) = (frame as f64, frame as f64 / (rate * sound.duration()));
        let along = |start: f64, end: f64| start + (end - start) * progress;
        let tone = sound.tone([along(from[0], to[0]), along(from[1], to[1])]);
        [0, 1].map(|side| {
            let (channel, mut sum) = (&tone[side], 0.0);
            for (component, phase) in channel.components.iter().zip(&mut phases[side]) {
                let step = component.ratio * along(channel.frequency_hz[0], channel.frequency_hz[1]) / rate;
                *phase = (*phase + step) % 1.0;
                sum += if step < 0.5 { component.amplitude * (TAU * *phase).sin() } else { 0.0 };
            }
            sum * along(channel.loudness[0], channel.loudness[1])
                * (n / fade).min(1.0)
                * ((frames - 1.0 - n) / fade).min(1.0)
        })
    };
    (0..frames as usize).map(frame).collect()
}

fn random_sound(random: &mut Rng, duration: f64, ease: &str) -> Sound {
    let mut channel = || {
        let components: Vec<_> = (0..6).map(|_| [0.3 + 14.0 * random.f64().powi(2), random.f64() - 0.3]).collect();
        let frequency = [0; 2].map(|_| 40.0 + 3000.0 * random.f64());
        format!(
            "{{ components = {components:?}, frequency = {frequency:?}, loudness = {:?} }}",
            [random.f64(), random.f64()]
        )
    };
    let points = [0.0, 0.37, 0.9]
        .map(|at| format!("[[point]]\nat = {at}\nease = '{ease}'\nleft = {}\nright = {}\n", channel(), channel()));
    Sound::from_toml(&format!("duration = {duration}\n{}", points.concat())).unwrap()
}

fn error_db(sound: &Sound, from: [f64; 2], to: [f64; 2], rate: u32) -> f64 {
    let mut mixer = Mixer::without_limiter(rate);
    let wanted = formula(sound, from, to, rate.into());
    let voice = mixer.audio().play(sound.cue().morph(from).morph_to(to));
    let got = heard(&mut mixer, wanted.len() + 300);
    assert!(!voice.is_playing() && got[wanted.len()..].iter().all(|frame| *frame == [0.0; 2]));
    let pairs = got.as_flattened().iter().zip(wanted.as_flattened());
    let error: f64 = pairs.map(|(got, wanted)| (f64::from(*got) - wanted).powi(2)).sum();
    10.0 * (error / wanted.as_flattened().iter().map(|sample| sample * sample).sum::<f64>()).log10()
}

#[test]
fn ten_seconds_are_within_100_db_of_the_formula() {
    let mut random = Rng::with_seed(1);
    let [plain, other] = [0; 2].map(|_| random_sound(&mut random, 10.0, "linear"));
    let (eased, pair) = (random_sound(&mut random, 10.0, "ease-in-out"), Sound::pair(&plain, &other).unwrap());
    let brief = random_sound(&mut random, 0.0625, "linear");
    for (name, sound, from, to, rate) in [
        ("still", &plain, [0.3; 2], [0.3; 2], RATE),
        ("moving", &plain, [0.0; 2], [1.0; 2], RATE),
        ("falling", &other, [0.8; 2], [0.1; 2], 11_025),
        ("eased", &eased, [0.0; 2], [1.0; 2], 44_100),
        ("pair", &pair, [0.2, 0.95], [0.7, 0.1], 22_050),
        ("brief", &brief, [0.0; 2], [1.0; 2], 96_000),
    ] {
        let error = error_db(sound, from, to, rate);
        println!("{name}: {error:.1} dB");
        assert!(error < -100.0, "{name}: {error} dB");
    }
}

#[test]
fn components_at_or_above_half_the_rate_are_left_out() {
    let sound =
        Sound::from_toml("duration = 1\n[[point]]\nfrequency = 12000\ncomponents = [[2, 1], [2.7, 1]]").unwrap();
    let mut mixer = Mixer::without_limiter(RATE);
    mixer.audio().play(&sound);
    assert!(heard(&mut mixer, 2000).iter().all(|frame| *frame == [0.0; 2]));
}

/// Starts every kind of work that the mixer does.
fn busy_mixer() -> (Mixer, impl Sized) {
    let mixer = Mixer::new(RATE);
    mixer.audio().set_echoes(&[Echo { delay_seconds: 0.01, gain: 0.5 }]).unwrap();
    for name in builtin::SOUNDS.names() {
        mixer.audio().play(builtin::sound(name).unwrap().cue().morph_to(1.0).duration(0.2));
    }
    let music = crate::music::play(&mixer, &crate::music::score(), 3);
    (0..3).for_each(|piece| music.place(piece, [piece as f32; 2]));
    (mixer, music)
}

#[test]
fn output_does_not_depend_on_the_buffer_size() {
    let (mut mixer, _music) = busy_mixer();
    let whole = heard(&mut mixer, 20_000);
    assert!(whole.as_flattened().iter().any(|sample| *sample > 0.5));
    for size in [1, 37, 480, 4099] {
        let ((mut mixer, _music), mut pieces) = (busy_mixer(), vec![[0.0; 2]; whole.len()]);
        pieces.chunks_mut(size).for_each(|buffer| mixer.fill(buffer));
        assert!(pieces == whole, "buffers of {size}");
    }
}

#[test]
fn filling_neither_allocates_nor_frees() {
    let (mut mixer, music) = busy_mixer();
    let (audio, mut music, mut buffer) = (mixer.audio().clone(), Some(music), [[0.0; 2]; 700]);
    for round in 0..60 {
        // The mixer holds the last handle to each of these.
        (0..if round == 5 { 5000 } else { 70 })
            .for_each(|_| _ = audio.play(uneven().cue().morph_to(1.0).duration(0.1)));
        let _ = audio.set_echoes(&[Echo { delay_seconds: 0.02, gain: 0.3 }]);
        music.take_if(|_| round == 30);
        let memory = allocation_counter::measure(|| mixer.fill(&mut buffer));
        assert_eq!((memory.count_total, memory.count_current), (0, 0), "round {round}");
    }
    assert!(audio.dropped() > 0 && audio.voices() >= 256);
}

/// Its control points have one, three and two components.
fn uneven() -> Sound {
    let point =
        |at, components| format!("[[point]]\nat = {at}\nfrequency = 100\nloudness = 0.2\ncomponents = {components}\n");
    let points = [
        point(0.0, "[[1, 1]]"),
        point(0.5, "[[1, 1], [2, 1], [1.5, 1]]"),
        point(0.75, "[[1.2, 1], [2, 1]]"),
        point(1.0, "[]"),
    ];
    Sound::from_toml(&format!("duration = 0.5\n{}", points.concat())).unwrap()
}

#[test]
fn no_use_of_a_handle_clicks() {
    let (mut mixer, mut random, mut out) = (Mixer::without_limiter(RATE), Rng::with_seed(2), Vec::new());
    let voice = mixer.audio().play(uneven().cue().held());
    for _ in 0..400 {
        match random.u8(..7) {
            0 => voice.morph(random.f64()),
            1 => voice.morph(f64::from(random.u8(..5)) / 4.0),
            2 => voice.set_pitch(0.5 + random.f64()),
            3 => voice.set_note(60.0 + 80.0 * random.f64()),
            4 => voice.set_pan(2.0 * random.f32() - 1.0),
            5 => voice.set_volume(random.f32()),
            _ => mixer.audio().set_effects_volume(0.5 + 0.5 * random.f32()),
        }
        out.extend(heard(&mut mixer, random.usize(100..1500)));
    }
    assert!(voice.is_playing(), "it is held for far longer than its duration");
    voice.fade_out(0.0);
    out.extend(heard(&mut mixer, 1000));
    assert!(!voice.is_playing() && out.iter().any(|frame| frame[0] > 0.2));
    assert!(worst_click(&out) < 0.005, "{}", worst_click(&out));
}

#[test]
fn a_handle_retunes_pans_and_releases() {
    let mut mixer = Mixer::without_limiter(RATE);
    let voice = mixer.audio().play(tone(440.0, 0.5).cue().duration(0.1).held());
    voice.set_note(300.0);
    voice.set_pitch(2.0);
    voice.set_pan(0.5);
    let out = heard(&mut mixer, 24_000).split_off(12_000);
    let [left, right] = [0, 1].map(|side| amplitude(&out, side, 600.0));
    assert_near(left.hypot(right), 0.5f32.hypot(0.5), 1e-3);
    assert_near(right.atan2(left).to_degrees(), 67.5, 0.1);
    drop(voice);
    mixer.skip(5200);
    assert_eq!(mixer.audio().voices(), 0);
}

#[test]
fn nonsense_from_a_caller_never_reaches_the_output() {
    let mut mixer = Mixer::new(RATE);
    let odd: [fn(Cue, f32) -> Cue; 7] = [
        Cue::volume,
        Cue::pan,
        |cue, bad| cue.morph_to(bad),
        |cue, bad| cue.pitch(bad.into()),
        |cue, bad| cue.note(bad.into()),
        |cue, bad| cue.duration(bad.into()),
        |cue, bad| cue.held_at(bad.into()),
    ];
    for bad in [f32::NAN, f32::INFINITY, -1e30, 0.0, 1e-30] {
        let _voices = odd.map(|change| mixer.audio().play(change(uneven().cue(), bad)));
        assert!(heard(&mut mixer, 2000).as_flattened().iter().all(|sample| sample.abs() <= 1.0));
    }
}

#[test]
fn past_the_limit_the_oldest_fades_but_priority_is_spared() {
    let mut mixer = Mixer::without_limiter(RATE);
    let audio = mixer.audio().clone();
    let mut voices = vec![audio.play(tone(50.0, 0.2).cue().priority()), audio.play(&tone(110.0, 0.2))];
    voices.extend((2..256).map(|_| audio.play(&tone(200.0, 0.0))));
    let mut out = heard(&mut mixer, 6000);
    assert_eq!(audio.voices(), 256);
    voices.push(audio.play(&tone(200.0, 0.0)));
    out.extend(heard(&mut mixer, 6000));
    let ended: Vec<_> = (0..voices.len()).filter(|voice| !voices[*voice].is_playing()).collect();
    assert_eq!(ended, [1]);
    assert!(worst_click(&out) < 0.001);
}

#[test]
fn the_limiter_stops_any_pile_up_and_leaves_quiet_sound_alone() {
    let [mut limited, mut plain] = [Mixer::new(RATE), Mixer::without_limiter(RATE)];
    let _voices = [&limited, &plain].map(|mixer| mixer.audio().play(&tone(100.0, 0.9)));
    assert!(heard(&mut limited, 3000)[Mixer::DELAY..] == heard(&mut plain, 3000 - Mixer::DELAY));

    let pile: Vec<_> = (0..250).map(|_| limited.audio().play(&tone(100.0, 1.0))).collect();
    let out = heard(&mut limited, 24_000);
    assert!(out.as_flattened().iter().all(|sample| sample.abs() < 1.0));
    assert!(amplitude(&out[12_000..], 0, 100.0) > 0.9 && amplitude(&out[12_000..], 0, 300.0) < 0.001);
    pile.iter().for_each(|voice| voice.fade_out(0.0));
    limited.skip(RATE as usize);
    assert_near(amplitude(&heard(&mut limited, 9600), 0, 100.0), 0.9, 1e-3);
}

#[test]
fn echoes_feed_back_in_series() {
    let [mut wet, mut dry] = [0; 2].map(|_| Mixer::without_limiter(11_025));
    let echoes = [Echo { delay_seconds: 0.05, gain: 0.5 }, Echo { delay_seconds: 0.013, gain: -0.3 }];
    wet.audio().set_echoes(&echoes).unwrap();
    wet.skip(256);
    let _voices = [&wet, &dry].map(|mixer| mixer.audio().play(tone(300.0, 0.3).cue().duration(0.03)));
    let mut wanted: Vec<_> = heard(&mut dry, 3000).iter().map(|frame| frame[0]).collect();
    for (delay, gain) in [(551, 0.5), (143, -0.3)] {
        (delay..wanted.len()).for_each(|frame| wanted[frame] += gain * wanted[frame - delay]);
    }
    heard(&mut wet, 3000).iter().zip(wanted).for_each(|(got, wanted)| assert_near(got[0], wanted, 1e-6));
    assert!(wet.audio().set_echoes(&[Echo { delay_seconds: 0.0, gain: 0.5 }]).is_err());
    assert!(wet.audio().set_echoes(&[Echo { delay_seconds: 0.1, gain: 1.0 }]).is_err());
}

#[test]
fn a_change_of_rate_keeps_pitch_and_length() {
    let mut mixer = Mixer::without_limiter(12_800);
    let voice = mixer.audio().play(tone(440.0, 0.5).cue().duration(1.0));
    mixer.skip(6400);
    mixer.set_rate(RATE);
    assert_near(amplitude(&heard(&mut mixer, 23_000), 0, 440.0), 0.5, 1e-3);
    assert!(voice.is_playing());
    mixer.skip(1100);
    assert!(!voice.is_playing());
}

#[test]
fn built_in_sounds_are_audible_and_never_clip() {
    assert!(builtin::SOUNDS.names().count() >= 10);
    for name in builtin::SOUNDS.names() {
        assert!(builtin::shape(name).is_err(), "{name} is a shape too");
        let sound = builtin::sound(name).unwrap();
        assert_eq!(Sound::from_toml(&sound.to_toml().unwrap()).unwrap(), sound);
        for at in [0.0, 0.4, 1.0] {
            let mut mixer = Mixer::without_limiter(RATE);
            mixer.audio().play(sound.cue().morph(at));
            let peak = heard(&mut mixer, 48_000).as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak));
            assert!((0.15..0.95).contains(&peak), "{name} at {at} peaks at {peak}");
        }
    }
}
