//! Named parameters on the command line and in exports.

use std::process::Command;

use crate::support::*;

/// A square that `x` moves right by 100, and that `y` moves down by 100 in each half second.
const DOT: &str = r#"
view = [0, 0, 110, 110]
sound = "beep.toml"
sound_parameter = "y"

[parameters]
x = 0.2
y = { play = "loop", seconds = 0.5 }

[states]
far = { x = 1, y = 0.5 }

[[group]]
parameter = ["x", "y"]
path = "M0 0 H10 V10 H0 Z"
fill = "white"
point = [{ at = [0, 0], position = [0, 0] }, { at = [1, 0], position = [100, 0] }, { at = [0, 1], position = [0, 100] }]
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("dot.toml", DOT);
    folder.write(
        "beep.toml",
        "duration = 1\npoint = [{ at = 0.5, frequency = 500, loudness = 0 }, { at = 0.6, frequency = 500 }]",
    );
    folder
}

/// Where the square's corner is in each frame that `render` writes.
fn corners(flags: &str, toml: &str) -> Vec<[u32; 2]> {
    let folder = folder();
    folder.write("dot.toml", toml);
    folder.run(&format!("render dot.toml --size 110 --fps 10 --sheet -o sheet.png {flags}"));
    let index: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.path("sheet.json")).unwrap()).unwrap();
    let sheet = read_png(&folder.path("sheet.png"));
    let corner = |frame: &serde_json::Value| {
        let [left, top] = ["x", "y"].map(|key| frame["frame"][key].as_u64().unwrap() as u32);
        (0..110 * 110).map(|at| [at % 110, at / 110]).find(|[x, y]| sheet.pixel(left + x, top + y)[3] > 127).unwrap()
    };
    index["frames"].as_array().unwrap().iter().map(corner).collect()
}

#[test]
fn an_animation_lasts_as_long_as_what_plays_and_holds_what_is_set() {
    assert_eq!(corners("", DOT), [[20, 0], [20, 20], [20, 40], [20, 60], [20, 80]]);
    assert_eq!(corners("--parameter x", DOT), [[0, 0], [25, 20], [50, 40], [75, 60], [100, 80]]);
    assert_eq!(corners("--parameter Y --set x=0.6", DOT), [[60, 0], [60, 20], [60, 40], [60, 60], [60, 80]]);
    assert_eq!(corners("--parameter y --frames 3 --state far", DOT), [[100, 0], [100, 50], [100, 100]]);
    assert_eq!(corners("--set x=0.7 --state far --seconds 0.2", DOT), [[70, 50]; 2]);
    assert_eq!(corners("--frames 3 --bounce", DOT), [[20, 0], [20, 20], [20, 40], [20, 20]]);
    assert_eq!(corners("--frames 2 --seconds 0.5", DOT), [[20, 0], [20, 50]]);
    assert_eq!(corners("--parameter y", &DOT.replace("loop", "bounce")).len(), 10);
    assert_eq!(corners("", &DOT.replace("x = 0.2", "x = { play = 'loop', seconds = 0.3 }")).len(), 15);
    assert_eq!(corners("", &DOT.replace("x = 0.2", "x = { play = 'loop', seconds = 3600 }")).len(), 5);
}

#[test]
fn stills_and_inspect_take_defaults_states_and_values() {
    let folder = folder();
    for (flags, [x, y]) in [("", [20, 0]), ("--state far", [100, 50]), ("--set y=1 --parameter x --at 0.3", [30, 100])]
    {
        let json: serde_json::Value = serde_json::from_str(&folder.run(&format!("inspect dot.toml {flags}"))).unwrap();
        let corner = &json["frames"][0]["parts"][0]["contours"][0][0];
        assert_eq!([0, 1].map(|axis| corner[axis].as_f64().unwrap().round() as u32), [x, y]);
        folder.run(&format!("render dot.toml --size 110 -o out.png {flags}"));
        assert_eq!(read_png(&folder.path("out.png")).pixel(x + 5, y + 5), [255; 4], "{flags}");
    }
    assert_eq!(folder.run("inspect toggle --state night"), folder.run("inspect toggle --at 1"));
    for command in ["render dot.toml -o out.png", "inspect dot.toml", "view dot.toml --headless --seconds 0.1"] {
        folder.assert_says(&format!("{command} --state fur"), 1, "did you mean \"far\"");
        folder.assert_says(&format!("{command} --set speed=1"), 1, "no parameter \"speed\"");
        folder.assert_says(&format!("{command} --parameter speed"), 1, "no parameter \"speed\"");
        folder.assert_says(&format!("{command} --set x=2"), 2, "from 0 to 1");
    }
}

#[test]
fn a_videos_sound_follows_its_own_parameter() {
    let folder = folder();
    folder.run("render dot.toml --size 16 -o out.webm");
    let mut ffmpeg = Command::new("ffmpeg");
    let bytes = ffmpeg
        .arg("-i")
        .arg(folder.path("out.webm"))
        .args("-ac 1 -ar 8000 -f f32le -".split(' '))
        .output()
        .unwrap()
        .stdout;
    let samples: Vec<_> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).abs()).collect();
    let peak = |range: std::ops::Range<usize>| samples[range].iter().copied().fold(0.0, f32::max);
    assert!(peak(0..1600) < 0.01 && peak(2700..3200) > 0.3);
}

#[test]
fn dark_groups_get_a_pale_backdrop() {
    let dark = DOT.replace("white", "black");
    let [pale, dark, hidden] = [DOT, &dark, &format!("{dark}hidden = true")].map(|toml| morph(toml).shape().backdrop());
    assert!(pale == hidden && dark.to_array()[1] > 0.9);
}
