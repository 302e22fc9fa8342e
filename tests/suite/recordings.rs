//! Recordings that are made here from formulas, and their analysis.

use std::f64::consts::TAU;
use std::process::Command;

use vecmorph::sound::{Frame, Recording, Sound};

use crate::sound::{RATE, amplitude, peak, played, rms};
use crate::sound_in_time::around;
use crate::support::*;

/// Half a second of a note that starts late, swells, and may waver by some semitones.
fn note(rate: u32, hz: f64, harmonics: &[f64], start: f64, vibrato: f64) -> Vec<f32> {
    let mut phase = 0.0;
    let sample = |frame: u32| {
        let time = f64::from(frame) / f64::from(rate);
        phase += TAU * hz * (vibrato * (TAU * 5.5 * time).sin() / 12.0).exp2() / f64::from(rate);
        let wave: f64 =
            harmonics.iter().zip(1..).map(|(own, number)| own * (f64::from(number) * (phase + 1.0)).sin()).sum();
        (0.3 * wave * ((time - start) / 0.02).min((0.5 - time) / 0.05).clamp(0.0, 1.0)) as f32
    };
    (0..rate / 2).map(sample).collect()
}

fn analysed(samples: &[f32]) -> Sound {
    let text = Recording::new(samples.into(), RATE).unwrap().analyse().to_toml().unwrap();
    assert!(text.len() < 150_000);
    Sound::from_toml(&text).unwrap()
}

#[test]
fn a_note_keeps_its_waveform_and_is_given_its_pitch() {
    let saw: Vec<_> = (1..=12).map(|number| 1.0 / f64::from(number)).collect();
    for (hz, harmonics, vibrato) in [
        (55.0, &saw[..], 0.0),
        (330.0, &saw, 0.8),
        (220.0, &[0.0, 1.0, 0.8, 0.3, 0.5], 0.0),
        (3500.0, &[1.0, 0.3], 0.0),
    ] {
        let samples = note(RATE, hz, harmonics, 0.03, vibrato);
        let sound = analysed(&samples);
        let out = played(sound.cue(), samples.len());
        let misses: Vec<Frame> = out.iter().zip(&samples).map(|(got, wanted)| [got[0] - wanted; 2]).collect();
        let [channel, _] = sound.tone(0.0);
        assert!(rms(&misses) < 0.04 * rms(&out), "{hz} Hz: {}", rms(&misses) / rms(&out));
        assert!((channel.frequency_hz[0] / hz - 1.0).abs() < 0.005 + 0.04 * vibrato, "{:?}", channel.frequency_hz);
        assert!(channel.components.iter().filter(|own| own.amplitude > 0.05).count() <= harmonics.len(), "{hz} Hz");
        assert_eq!(channel.course.pitch.corners().is_empty(), vibrato == 0.0);
        assert!(peak(&out[..1350]) < 1e-9 && rms(&played(sound.cue().keyed(), 48_000)[40_000..]) > 0.5 * rms(&out));
    }
}

#[test]
fn a_burst_of_noise_keeps_its_crack_and_its_decay() {
    let mut random = fastrand::Rng::with_seed(5);
    let samples: Vec<_> = (0..14_400).map(|frame| (random.f32() - 0.5) * (-frame as f32 / 2400.0).exp()).collect();
    let (out, wanted) =
        (played(analysed(&samples).cue(), 14_400), Vec::from_iter(samples.iter().map(|sample| [*sample; 2])));
    for (seconds, reach) in [(0.002, 0.002), (0.05, 0.01), (0.2, 0.02)] {
        assert_near(rms(around(&out, seconds, reach)) / rms(around(&wanted, seconds, reach)), 0.9, 0.2);
    }
}

#[test]
fn half_way_between_two_notes_is_one_note() {
    let ends = [note(RATE, 200.0, &[1.0, 0.0, 0.5], 0.0, 0.0), note(RATE, 450.0, &[0.5, 1.0], 0.1, 0.0)];
    let out = played(Sound::join(ends.map(|samples| analysed(&samples))).unwrap().cue().morph(0.5), 24_000);
    assert!(peak(&out[..2200]) < 0.02 && peak(&out[3400..3800]) > 0.25, "one attack, between the two");
    let held = around(&out, 0.25, 0.1);
    let on_harmonics = [300.0, 600.0, 900.0].map(|hz| amplitude(held, 0, hz).powi(2)).iter().sum::<f32>();
    assert_near((on_harmonics / 2.0).sqrt() / rms(held), 1.0, 0.02);
}

fn write_wav(folder: &Folder, name: &str, samples: &[f32], sample_rate: u32, gains: &[f32]) {
    let spec = hound::WavSpec {
        channels: gains.len() as u16,
        sample_rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(folder.path(name), spec).unwrap();
    for sample in samples.iter().flat_map(|sample| gains.iter().map(move |gain| sample * gain)) {
        writer.write_sample((sample * 32_767.0) as i16).unwrap();
    }
    writer.finalize().unwrap();
}

#[test]
fn every_format_rate_and_count_of_channels_is_read() {
    let folder = Folder::new();
    for (name, rate, gains) in
        [("a.wav", 44_100, &[1.0; 2][..]), ("b.WAV", 8000, &[1.0; 6]), ("c.wav", 96_001, &[1.0, -1.0])]
    {
        write_wav(&folder, name, &note(rate, 440.0, &[1.0], 0.0, 0.0), rate, gains);
    }
    let coded = ["a.flac", "a.ogg", "a.mp3", "a.aiff"];
    let mut ffmpeg = Command::new("ffmpeg");
    assert!(
        ffmpeg
            .args(["-v", "error", "-i"])
            .arg(folder.path("a.wav"))
            .args(coded.map(|name| folder.path(name)))
            .status()
            .unwrap()
            .success()
    );
    for name in coded.into_iter().chain(["b.WAV", "c.wav"]) {
        let sound = Sound::load(folder.path(name)).unwrap();
        assert!((sound.duration() - 0.5).abs() < 0.005, "{name}: {}", sound.duration());
        assert!((amplitude(around(&played(sound.cue(), 24_000), 0.25, 0.1), 0, 440.0) - 0.3).abs() < 0.02, "{name}");
    }
    folder.run("convert b.WAV pluck -o both.toml");
    assert_eq!(Sound::load(folder.path("both.toml")).unwrap().points().points().len(), 3);
    folder.assert_says("sound b.WAV -o b.WAV", 1, "input");
}

#[test]
fn a_recording_with_a_part_missing_says_so_and_a_whole_one_does_not() {
    let folder = Folder::new();
    write_wav(&folder, "a.wav", &note(8000, 440.0, &[1.0], 0.0, 0.0).repeat(4), 8000, &[1.0]);
    let ffmpeg = |format: &str, to: &str| {
        let mut command = Command::new("ffmpeg");
        let said = command.current_dir(folder.path("")).args(["-i", "a.wav", "-f", format, to]).output().unwrap();
        assert!(said.status.success(), "{said:?}");
        if to == "-" { said.stdout } else { std::fs::read(folder.path(to)).unwrap() }
    };
    let converted = |name: &str, bytes: &[u8]| {
        folder.write(name, bytes);
        let said = folder.command(&format!("convert {name} -o out.toml")).output().unwrap().stderr;
        (Sound::load(folder.path("out.toml")).unwrap().duration(), String::from_utf8(said).unwrap())
    };
    for format in ["wav", "flac", "mp3"] {
        let name = format!("b.{format}");
        let bytes = ffmpeg(format, &name);
        assert_eq!([converted(&name, &bytes).1, converted(&name, &ffmpeg(format, "-")).1], ["", ""]);
        let (seconds, said) = converted(&name, &bytes[..bytes.len() * 9 / 10]);
        assert!(said.contains(&format!("{name}: only {seconds:.2} s of the recording's 2.00 s")), "{said}");
    }
    let (seconds, said) = converted("chain.ogg", &[ffmpeg("ogg", "b.ogg"), ffmpeg("ogg", "c.ogg")].concat());
    assert!((seconds - 4.0).abs() < 0.1 && said.is_empty(), "{seconds} s: {said}");
}

#[test]
fn odd_recordings_get_a_result_or_a_reason() {
    let mut random = fastrand::Rng::with_seed(1);
    for (rate, frames) in
        [(1000, 1), (48_000, 1), (48_000, 2), (44_100, 200), (1000, 700), (192_000, 3), (11_025, 1500), (88_201, 900)]
    {
        for samples in [vec![0.5; frames], Vec::from_iter((0..frames).map(|_| random.f32() - 0.5))] {
            let text = Recording::new(samples, rate).unwrap().analyse().to_toml().unwrap();
            assert!(peak(&played(Sound::from_toml(&text).expect(&text).cue(), 2000)) < 2.0);
        }
    }
    let folder = Folder::new();
    write_wav(&folder, "long.wav", &[0.1; 60_100], 1000, &[1.0]);
    write_wav(&folder, "silent.wav", &[0.0; 100], 8000, &[1.0]);
    write_wav(&folder, "empty.wav", &[], 8000, &[1.0]);
    folder.write("text.mp3", "not a recording");
    for (name, message) in [
        ("long.wav", "long.wav: the recording is past the limit of 60 s"),
        ("silent.wav", "silent.wav: the recording is silent"),
        ("empty.wav", "empty.wav: the recording has no samples"),
        ("text.mp3", "text.mp3: this is no recording that can be read"),
        ("missing.flac", "no such file"),
    ] {
        folder.assert_says(&format!("convert {name} -o out.toml"), 1, message);
    }
    assert!(Recording::new(vec![f32::NAN], RATE).is_err());
}
