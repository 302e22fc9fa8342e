//! Synthesis against the formula in `f64`, and the mixer's promises.

use std::f64::consts::TAU;

use fastrand::Rng;
use vecmorph::builtin;
use vecmorph::sound::{Blending, Cue, Echo, Frame, Mixer, Sound};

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
    let (mut phases, mut amplitudes) = ([[0.0; 64]; 2], [[0.0; 64]; 2]);
    let is_even = sound.blending() == Blending::Even;
    let frame = |frame: usize| {
        let (n, progress) = (frame as f64, frame as f64 / (rate * sound.duration()));
        let along = |start: f64, end: f64| start + (end - start) * progress;
        let tone = sound.tone([along(from[0], to[0]), along(from[1], to[1])]);
        [0, 1].map(|side| {
            let (channel, mut sum) = (&tone[side], 0.0);
            for ((component, phase), last) in
                channel.components.iter().zip(&mut phases[side]).zip(&mut amplitudes[side])
            {
                let step = component.ratio * along(channel.frequency_hz[0], channel.frequency_hz[1]) / rate;
                let flips = std::mem::replace(last, component.amplitude) * component.amplitude < 0.0;
                *phase = (*phase + step + if is_even && flips { 0.5 } else { 0.0 }) % 1.0;
                let gain = if is_even { (10.0 - 20.0 * step).clamp(0.0, 1.0) } else { (step < 0.5).into() };
                sum += gain * component.amplitude * (TAU * *phase).sin();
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

/// Checks sounds of ten seconds, and one that is swept in a sixteenth of a second.
fn assert_near_the_formula(blending: Blending, [still_db, long_db, brief_db]: [f64; 3]) {
    let mut random = Rng::with_seed(1);
    let [plain, other, eased, brief] = [(10.0, "linear"), (10.0, "linear"), (10.0, "ease-in-out"), (0.0625, "linear")]
        .map(|(seconds, ease)| random_sound(&mut random, seconds, ease).with_blending(blending));
    let pair = Sound::pair(&plain, &other).unwrap();
    let cases = [
        ("still", &plain, [0.3; 2], [0.3; 2], RATE, still_db),
        ("moving", &plain, [0.0; 2], [1.0; 2], RATE, long_db),
        ("falling", &other, [0.8; 2], [0.1; 2], 11_025, long_db),
        ("eased", &eased, [0.0; 2], [1.0; 2], 44_100, long_db),
        ("pair", &pair, [0.2, 0.95], [0.7, 0.1], 22_050, long_db),
        ("brief", &brief, [0.0; 2], [1.0; 2], 96_000, brief_db),
    ];
    let errors = cases.map(|(name, sound, from, to, rate, most)| (name, error_db(sound, from, to, rate), most));
    println!("{errors:.1?}");
    assert!(errors.iter().all(|(_, error, most)| error < most));
}

#[test]
fn classic_sounds_are_within_100_db_of_the_formula() {
    assert_near_the_formula(Blending::Classic, [-100.0; 3]);
}

#[test]
fn even_sounds_follow_the_formula() {
    // Within a block a moving pitch takes a straight line for its curve, which shifts its phase a little.
    assert_near_the_formula(Blending::Even, [-100.0, -50.0, -20.0]);
}

pub fn played(cue: Cue, frames: usize) -> Vec<Frame> {
    let mut mixer = Mixer::without_limiter(RATE);
    let _voice = mixer.audio().play(cue);
    heard(&mut mixer, frames)
}

pub fn peak(frames: &[Frame]) -> f32 {
    frames.as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

pub fn rms(frames: &[Frame]) -> f32 {
    (frames.iter().map(|frame| frame[0].powi(2)).sum::<f32>() / frames.len() as f32).sqrt()
}

/// Two seconds, from a control point with these keys to one with those.
pub fn between(from: &str, to: &str) -> Sound {
    Sound::from_toml(&format!("duration = 2\npoint = [{{ at = 0, {from} }}, {{ at = 1, {to} }}]")).unwrap()
}

#[test]
fn the_level_moves_evenly_whatever_the_counts_signs_and_scales() {
    let mut random = Rng::with_seed(6);
    for counts in [[1, 16], [16, 1], [3, 3], [0, 5], [7, 2], [1, 1], [4, 9]] {
        let [from, to] = counts.map(|count| {
            let scale = 10f64.powf(2.0 * random.f64() - 1.0);
            let components: Vec<_> = (1..=count).map(|ratio| [ratio.into(), (random.f64() - 0.5) / scale]).collect();
            let loudness = [0; 2].map(|_| scale * random.f64());
            format!("frequency = 500, components = {components:?}, loudness = {loudness:?}")
        });
        let sound = between(&from, &to);
        let level = |at: f32| rms(&played(sound.cue().morph(at).duration(0.2), 2400)[2112..]);
        let ends = [level(0.0), level(1.0)];
        for at in [0.001, 0.1, 0.5, 0.8, 0.999] {
            assert_near(level(at) / vecmorph::keyframes::mix(ends[0], ends[1], at), 1.0, 0.005);
        }
    }
    let opposed = between("frequency = 500, components = [[1, 1]]", "frequency = 500, components = [[1, -1]]");
    let swept = played(opposed.cue().morph_to(1.0).duration(0.2), 9000).split_off(500);
    assert!(swept.chunks_exact(96).all(|cycle| peak(cycle) > 0.49) && worst_click(&swept) < 0.003);
}

#[test]
fn components_move_evenly_in_pitch_however_they_are_written() {
    for (from, to, wanted_hz) in [
        ("frequency = 'A2'", "frequency = 'A6'", 440.0),
        ("frequency = 110, components = [[4, 1]]", "frequency = 440", 440.0),
        ("frequency = 440, components = [[0.5, 1]]", "frequency = 440, components = [[2, 1]]", 440.0),
        ("frequency = 110, components = [[4, 1]]", "frequency = 440, components = [[1, 0], [2, 1]]", 880.0),
        ("frequency = 220, components = [[1, 0], [2, 0], [3, 1]]", "frequency = 880", 1320.0),
        ("frequency = 0", "frequency = 880", 440.0),
    ] {
        let sound = between(from, to);
        let pair = Sound::pair(&Sound::new(2.0, sound.points().clone()), &sound).unwrap();
        for cue in [sound.cue().morph(0.5), pair.cue().morph([0.0, 1.0])] {
            assert!(amplitude(&played(cue, 9600), 0, wanted_hz) > 0.34, "{from} to {to}");
        }
    }
}

#[test]
fn a_component_fades_out_before_half_the_rate() {
    let sweep = Sound::from_toml("duration = 1\n[[point]]\nfrequency = [4000, 30000]").unwrap();
    let out = played(sweep.cue(), 48_000);
    // It passes 21.6 kHz at frame 32,492, and 24 kHz at frame 36,923.
    assert!(peak(&out[32_000..32_400]) > 0.49 && peak(&out[36_800..]) < 0.015 && peak(&out[36_930..]) == 0.0);
    assert_near(rms(&out[34_608..34_808]), 0.25 / 2f32.sqrt(), 0.005);
}

#[test]
fn the_peak_does_not_jump_with_the_duration() {
    for tenths_of_ms in 40..250 {
        let out = played(tone(12_000.0, 1.0).cue().duration(f64::from(tenths_of_ms) / 1e4), 1280);
        assert!((0.97..=1.001).contains(&peak(&out)), "{tenths_of_ms}: {}", peak(&out));
    }
}

#[test]
fn components_at_or_above_half_the_rate_are_left_out() {
    let sound =
        Sound::from_toml("duration = 1\n[[point]]\nfrequency = 12000\ncomponents = [[2, 1], [2.7, 1]]").unwrap();
    for blending in [Blending::Even, Blending::Classic] {
        assert_eq!(peak(&played(sound.clone().with_blending(blending).cue(), 2000)), 0.0);
    }
}

/// Starts every kind of work that the mixer does.
fn busy_mixer() -> (Mixer, impl Sized) {
    let mixer = Mixer::new(RATE);
    mixer.audio().set_echoes(&[Echo { delay_seconds: 0.01, gain: 0.5 }]).unwrap();
    for name in builtin::SOUNDS.names() {
        mixer.audio().play(builtin::sound(name).unwrap().cue().morph_to(1.0).duration(0.2));
    }
    for (index, name) in ["strings", "snare", "keys"].into_iter().enumerate() {
        let cue = builtin::sound(name).unwrap().cue().morph(0.5).start_at(0.0123 * index as f64);
        mixer.audio().play(cue.keyed_for(0.1));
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
        let [even, classic] = [Blending::Even, Blending::Classic].map(uneven);
        let lively = lively(Blending::Even).noise([300.0, 900.0], 0.1, 0.3);
        let sounds =
            [Sound::pair(&even, &classic).unwrap(), Sound::pair(&lively, &even).unwrap(), lively, even, classic];
        let cue = |voice: usize| sounds[voice % 5].cue().start_at(audio.now() + 0.01 * (voice % 3) as f64);
        (0..if round == 5 { 5000 } else { 70 })
            .for_each(|voice| _ = audio.play(cue(voice).morph_to(1.0).duration(0.1)));
        let _ = audio.set_echoes(&[Echo { delay_seconds: 0.02, gain: 0.3 }]);
        drop(sounds);
        music.take_if(|_| round == 30);
        let memory = allocation_counter::measure(|| mixer.fill(&mut buffer));
        assert_eq!((memory.count_total, memory.count_current), (0, 0), "round {round}");
    }
    assert!(audio.dropped() > 0 && audio.voices() >= 256);
}

/// Its control points have one, three and two components.
fn uneven(blending: Blending) -> Sound {
    let point =
        |at, components| format!("[[point]]\nat = {at}\nfrequency = 100\nloudness = 0.2\ncomponents = {components}\n");
    let points = [
        point(0.0, "[[1, 1]]"),
        point(0.5, "[[1, 1], [2, 1], [1.5, 1]]"),
        point(0.75, "[[1.2, 1], [2, 1]]"),
        point(1.0, "[]"),
    ];
    Sound::from_toml(&format!("duration = 0.5\n{}", points.concat())).unwrap().with_blending(blending)
}

/// The same, with a life in time.
fn lively(blending: Blending) -> Sound {
    let mut step = 0.0;
    uneven(blending).envelope(0.02, 0.1, 0.8, 0.1).vibrato(6.0, 0.5).with_channels(|channel| {
        step += 0.05;
        for component in &mut channel.components {
            component.course.loudness = [[0.0, 0.3], [step, 1.0], [0.5, 1.0 - step]].into();
            component.course.pitch = [[0.1, 0.0], [0.3, step]].into();
        }
    })
}

#[test]
fn no_use_of_a_handle_clicks() {
    let [even, classic] = [Blending::Even, Blending::Classic].map(uneven);
    [Sound::pair(&even, &classic).unwrap(), even, classic].iter().for_each(assert_never_clicks);
    [Blending::Even, Blending::Classic].map(lively).iter().for_each(assert_never_clicks);
}

fn assert_never_clicks(sound: &Sound) {
    let (mut mixer, mut random, mut out) = (Mixer::without_limiter(RATE), Rng::with_seed(2), Vec::new());
    let voice = mixer.audio().play(sound.cue().held());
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
    let odd: [fn(Cue, f32) -> Cue; 9] = [
        Cue::volume,
        Cue::pan,
        |cue, bad| cue.morph_to(bad),
        |cue, bad| cue.pitch(bad.into()),
        |cue, bad| cue.note(bad.into()),
        |cue, bad| cue.duration(bad.into()),
        |cue, bad| cue.held_at(bad.into()),
        |cue, bad| cue.keyed_for(bad.into()),
        |cue, bad| cue.start_at(bad.into()),
    ];
    for bad in [f32::NAN, f32::INFINITY, -1e30, 0.0, 1e-30] {
        let _voices = odd.map(|change| mixer.audio().play(change(uneven(Blending::Even).cue(), bad)));
        let snare = builtin::sound("snare").unwrap();
        let _lively = odd.map(|change| mixer.audio().play(change(snare.cue(), bad)));
        let bad = f64::from(bad);
        for sound in [
            snare.clone().envelope(bad, bad, bad, bad),
            snare.clone().ring(bad, bad).noise([bad, bad], 1.0, bad),
            snare.clone().vibrato(bad, bad).tremolo(bad, bad),
            snare.clone().pitch_curve([[0.0, bad]]).loudness_curve([[bad, 1.0], [0.0, bad]]),
        ] {
            mixer.audio().play(sound.cue().keyed_for(0.01));
        }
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
            let peak = peak(&played(sound.cue().morph(at), 48_000));
            // The hum is silent at 0 on purpose.
            let least = if name == "hum" { 0.15 * at } else { 0.15 };
            assert!((least..0.95).contains(&peak), "{name} at {at} peaks at {peak}");
        }
    }
}
