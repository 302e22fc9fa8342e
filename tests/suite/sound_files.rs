//! Sound files, and the commands that take them.

use vecmorph::sound::{Blending, Channel, Component, Sound};

use crate::support::*;

const CLASSIC: &str = "0.5\n0  1 1 1  100 200 .5 0  1 1 1  100 200 .5 0\n1  2 1 1 3 .5  300 300 1 1  0  50 50 1 1\n";

fn channel(components: &[[f64; 2]], frequency_hz: [f64; 2], loudness: [f64; 2]) -> Channel {
    let components = components.iter().map(|&[ratio, amplitude]| Component::new(ratio, amplitude)).collect();
    Channel { components, frequency_hz, loudness, ..Channel::default() }
}

#[test]
fn classic_sounds_blend_by_the_index_rule_and_convert_unchanged() {
    let folder = Folder::new();
    let sound = Sound::load(folder.write("hum", CLASSIC)).unwrap();
    assert_eq!(sound.tone(0.0)[0], channel(&[[1.0, 1.0]], [100.0, 200.0], [0.5, 0.0]));
    assert_eq!(
        sound.tone(0.5),
        [
            channel(&[[1.0, 1.0], [2.0, 0.75]], [200.0, 250.0], [0.75, 0.5]),
            channel(&[[1.0, 0.5]], [75.0, 125.0], [0.75, 0.5])
        ]
    );
    folder.run("convert hum -o hum.toml");
    assert_eq!(Sound::load(folder.path("hum.toml")).unwrap(), sound);
    assert!(sound.to_toml().unwrap().starts_with("format = 2\nduration = 0.5\nblend = \"classic\"\n"));
}

/// What version 0.2.0 converts [`CLASSIC`] to.
const FORMAT_1: &str = "format = 1
duration = 0.5

[[point]]
at = 0.0
components = [[1, 1]]
frequency = [100, 200]
loudness = [0.5, 0]

[[point]]
at = 1.0

[point.left]
components = [[1, 1], [3, 0.5]]
frequency = 300
loudness = 1

[point.right]
components = []
frequency = 50
loudness = 1
";

#[test]
fn format_1_keeps_the_classic_rule_and_format_2_has_a_key_for_it() {
    let folder = Folder::new();
    assert_eq!(Sound::from_toml(FORMAT_1).unwrap(), Sound::load(folder.write("hum", CLASSIC)).unwrap());
    for (top, blending) in [
        ("", Blending::Even),
        ("format = 2", Blending::Even),
        ("format = 2\nblend = 'even'", Blending::Even),
        ("format = 2\nblend = 'classic'", Blending::Classic),
        ("Blend = 'Classic' # at any level", Blending::Classic),
    ] {
        let sound = Sound::load(folder.write("hum.toml", FORMAT_1.replace("format = 1", top))).unwrap();
        assert_eq!(sound.blending(), blending, "{top}");
        assert_eq!(Sound::from_toml(&sound.to_toml().unwrap()).unwrap(), sound);
    }
    folder.write("hum.toml", FORMAT_1.replace("format = 1", "format = 2 # at any level"));
    folder.run("check hum.toml");
    folder.assert_says("inspect hum.toml", 1, "a shape is needed");
}

#[test]
fn a_blend_that_is_captured_as_a_control_point_keeps_the_file_s_scale() {
    let sound = Sound::from_toml(
        "duration = 1\npoint = [{ at = 0, frequency = 100, loudness = 0.2 }, { at = 1, frequency = 400, loudness = 0.6 }]",
    );
    let [Channel { components, frequency_hz, loudness, .. }, _] = sound.unwrap().tone(0.5);
    let numbers = [components[0].ratio, components[0].amplitude, frequency_hz[0], loudness[1]];
    assert_eq!(numbers.map(|number| number as f32), [1.0, 1.0, 200.0, 0.4]);
}

#[test]
fn a_pair_mixes_two_sounds_each_at_its_own_parameter() {
    let folder = Folder::new();
    folder.write("close", CLASSIC);
    folder.write("far", CLASSIC.replacen("0.5", "1.5", 1));
    let pair = Sound::load(folder.write("shotSound", "close\r\nfar\r\n")).unwrap();
    assert_eq!((pair.duration(), pair.tone([0.0, 1.0])[0].frequency_hz), (1.0, [200.0, 250.0]));
    assert_eq!(folder.run("check ."), "checked 3 files: no faults\n");
    folder.assert_says("convert shotSound -o out.toml", 1, "convert each of the two");
    folder.write("shotSound", "close\n../far");
    folder.assert_says("check shotSound", 1, "shotSound:2: a sound must be named by its file alone");
}

#[test]
fn keys_of_a_point_hold_for_both_sides_unless_a_side_has_its_own() {
    let tone = |keys: &str| Sound::from_toml(&format!("duration = 1\n[[point]]\n{keys}")).unwrap().tone(0.0);
    let pure = |frequency_hz, loudness| channel(&[[1.0, 1.0]], frequency_hz, [loudness; 2]);
    assert_eq!(
        tone("frequency = ['A4', 110]\nright.loudness = 1"),
        [pure([440.0, 110.0], 0.5), pure([440.0, 110.0], 1.0)]
    );
    assert_eq!(tone("right.frequency = 'a3'"), [pure([220.0; 2], 0.0), pure([220.0; 2], 0.5)]);
}

#[test]
fn faults_name_their_line_and_cause() {
    let folder = Folder::new();
    let many = format!("duration = 1\n[[point]]\nfrequency = 1\ncomponents = {:?}", [[1, 1]; 1025]);
    for (text, message) in [
        ("duration = 601\n[[point]]\nfrequency = 1", ":1: `duration` is 601, past the limit of 600"),
        ("duration = 1\n[[point]]\nfrequency = 'H4'", ":3: `frequency` needs a number of Hz, or a note"),
        ("duration = 1\n[[point]]\nfrequency = [1, nan]", ":3: `frequency` must be a finite number"),
        (
            "duration = 1\n[[point]]\nfrequency = 1\nloudnes = 1",
            ":4: `loudnes` is an unknown key; did you mean `loudness`?",
        ),
        ("duration = 1\n[[point]]\nloudness = 1", ":2: `frequency` is missing"),
        ("[[point]]\nfrequency = 1", ":2: `frequency` belongs in a sound, which needs a `duration`"),
        ("format = 3\nduration = 1", ":1: `format` is 3, but this vecmorph reads up to format 2; update"),
        ("format = 1.5\nduration = 1", ":1: `format` needs a whole number"),
        ("format = 1\nduration = 1\nblend = 'even'\npoint.frequency = 1", ":3: `blend` needs `format = 2`"),
        ("duration = 1\nblend = 'old'\npoint.frequency = 1", ":2: `blend` needs \"even\" or \"classic\""),
        (&many, ":4: `components` has 1025 components, past the limit of 1024"),
        ("sound = 'bel'\n[[point]]\npath = 'M0 0H1'", "did you mean the built-in bell?"),
    ] {
        folder.write("bad.toml", text);
        folder.assert_says("check bad.toml", 1, message);
    }
    folder.write("cut", &CLASSIC[..CLASSIC.len() - 5]);
    folder.assert_says("check cut", 1, "cut:3: the file ends where a start loudness should follow");
    folder.write("hum", CLASSIC);
    folder.assert_says("inspect hum", 1, "is a sound, but a shape is needed");
    folder.assert_says("sound bell -o out.mp3", 2, "must end in .wav");
    folder.assert_says("sound bell --rate 4000000 -o out.wav", 1, "past the limit");
}

#[test]
fn a_wav_file_holds_exactly_one_voice() {
    let folder = Folder::new();
    folder.write("loud.toml", "duration = 0.35\npoint = [{ at = 0, frequency = 2000, loudness = 0 }, { at = 1, frequency = 2000, loudness = 4 }]");
    folder.run("sound loud.toml --at 0.5 --to 1 --rate 8000 -o out.wav");
    let bytes = std::fs::read(folder.path("out.wav")).unwrap();
    // Tag 3 is plain float.
    assert_eq!((&bytes[20..22], &bytes[4..8]), (&[3, 0][..], &(bytes.len() as u32 - 8).to_le_bytes()[..]));
    let reader = hound::WavReader::new(&bytes[..]).unwrap();
    assert_eq!((reader.spec().channels, reader.spec().sample_rate, reader.duration()), (2, 8000, 2800));
    assert_near(reader.into_samples::<f32>().nth(2801).unwrap().unwrap(), 3.0, 1e-4);
}
