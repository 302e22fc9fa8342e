//! Exported Lottie files: what is in them, and that they read back as they were.

use std::ops::ControlFlow;

use serde_json::{Value, json};
use vecmorph::export::{Export, Timeline};
use vecmorph::prelude::*;

use crate::export_samples::{assert_alike, builtins, framed, group, on_ground, samples, turning_icon};
use crate::support::*;

fn save(morph: &Morph, export: Export, path: &std::path::Path) {
    on_ground(morph, export).save(morph, path, |_| ControlFlow::Continue(())).unwrap();
}

fn exported(morph: &Morph, export: Export) -> Value {
    let folder = Folder::new();
    save(morph, export, &folder.path("out.json"));
    serde_json::from_slice(&std::fs::read(folder.path("out.json")).unwrap()).unwrap()
}

fn of_length(frames: usize) -> Export {
    Export { frames: Some(frames), ..Export::default() }
}

/// The lists of keyframes of every property that moves.
fn keyframes(value: &Value) -> Vec<&Vec<Value>> {
    match value {
        Value::Object(object) if object.get("a") == Some(&json!(1)) => object["k"].as_array().into_iter().collect(),
        Value::Object(object) => object.values().flat_map(keyframes).collect(),
        Value::Array(values) => values.iter().flat_map(keyframes).collect(),
        _ => Vec::new(),
    }
}

fn times(keyframes: &[Value]) -> Vec<f64> {
    keyframes.iter().map(|keyframe| keyframe["t"].as_f64().unwrap().round()).collect()
}

/// Writes `morph` to a file of this `name`, reads that, and looks at some of its frames.
#[track_caller]
fn assert_reads_back(name: &str, morph: &Morph, most_unlike: usize, most_mean: f32) {
    let (folder, timeline) = (Folder::new(), Timeline::forward(31));
    save(morph, of_length(31), &folder.path(name));
    let read = Morph::load(folder.path(name)).unwrap();
    assert_eq!(read.shape().warnings, []);
    for frame in [0.0, 7.0, 16.0, 23.0, 30.0] {
        let (got, wanted) = (framed(&read, &Timeline::still(frame / 31.0), 0.0), framed(morph, &timeline, frame));
        assert_alike(&got, &wanted, most_unlike, most_mean, format!("{name} at {frame}"));
    }
}

#[test]
fn each_built_in_shape_reads_back_as_it_was() {
    for (name, morph) in builtins() {
        // Colours per vertex become gradients.
        let is_shaded = ["gem", "ship"].contains(&name);
        assert_reads_back(&format!("{name}.json"), &morph, 30, if is_shaded { 3.0 } else { 1.0 });
    }
}

#[test]
fn groups_and_their_layers_read_back_as_they_were() {
    for (name, morph) in samples() {
        assert_reads_back(&format!("{name}.lottie"), &morph, 20, 1.0);
    }
}

#[test]
fn an_icon_that_turns_does_so_by_its_transform() {
    let file = exported(&turning_icon(), of_length(31));
    let [turn] = keyframes(&file)[..] else { panic!("{file}") };
    assert_eq!((times(turn), &turn[1]["s"]), (vec![0.0, 30.0], &json!([90])));
    assert_reads_back("icon.json", &turning_icon(), 5, 0.5);
}

#[test]
fn a_morph_keeps_its_own_keyframes_and_easing_at_any_length() {
    let morph = through(&[
        "path = 'M-9 -9H9V9H-9Z'\nfill = 'red'\nease = 'cubic-bezier(0.3, 0.1, 0.2, 1)'",
        "path = 'M-9 0Q0 -9 9 0Q0 9 -9 0Z'\nfill = 'teal'",
    ]);
    for frames in [2, 31, 5000] {
        let file = exported(&morph, of_length(frames));
        assert_eq!((&file["ip"], &file["op"], &file["w"]), (&json!(0), &json!(frames), &json!(SIDE)));
        let [path, color] = keyframes(&file)[..] else { panic!("{file}") };
        for own in [path, color] {
            assert_eq!(times(own), [0.0, frames as f64 - 1.0]);
            assert_eq!((&own[0]["o"], &own[0]["i"]), (&json!({"x": 0.3, "y": 0.1}), &json!({"x": 0.2, "y": 1})));
        }
    }
    let file = exported(&morph, Export { bounces: true, ..of_length(11) });
    let path = keyframes(&file)[0];
    assert_eq!(times(path), [0.0, 10.0, 20.0]);
    assert_eq!((&path[1]["o"], &path[1]["i"]), (&json!({"x": 0.8, "y": 0}), &json!({"x": 0.7, "y": 0.9})));
}

#[test]
fn each_key_of_a_group_keeps_its_own_anchors() {
    let points = [
        "at = 0; rotation = 0; position = [0, 0]; fill = 'red'; ease = 'ease-in'",
        "at = 0.25; position = [4, 4]",
        "at = 0.5; fill = 'blue'; ease = 'step-end'",
        "at = 1; rotation = 720; fill = 'lime'",
    ];
    let file = exported(&morph(&group("path = 'M0 0H9V9Z'; color_space = 'srgb'", &points)), of_length(41));
    let layer = &file["layers"][0];
    assert_eq!(times(keyframes(&layer["ks"]["r"])[0]), [0.0, 40.0]);
    assert_eq!(times(keyframes(&layer["ks"]["p"])[0]), [0.0, 10.0]);
    let color = keyframes(&layer["shapes"])[0];
    assert_eq!((times(color), &color[1]["h"]), (vec![0.0, 20.0, 40.0], &json!(1)));
}

const FACE: &str = r#"
    [parameters]
    smile = 0.5
    blink = { play = "loop", seconds = 2 }
    [states]
    'so "happy"' = { smile = 1 }
    half = { t = 0.495 }
    [[group]]
    id = 'the "mouth"'
    parameter = "smile"
    path = "M0 0H9V9Z"
    fill = "red"
    point = [{ at = 0, rotation = 0 }, { at = 1, rotation = 90 }]
    [[group]]
    parameter = "blink"
    path = "M0 0H-9V9Z"
    fill = "blue"
    point = [{ at = 0, rotation = 0 }, { at = 1, rotation = 10 }]
"#;

#[test]
fn states_and_parameters_become_markers() {
    let markers = |file: &Value| -> Value {
        file["markers"].as_array().unwrap().iter().map(|own| json!([own["cm"], own["tm"], own["dr"]])).collect()
    };
    let file = exported(&morph(FACE), Export::default());
    assert_eq!(markers(&file), json!([["t", 0, 60], ["half", 29, 0], ["smile", 61, 30], ["so \"happy\"", 92, 15]]));
    assert_eq!(file["op"], 107);
    let mouth = file["layers"].as_array().unwrap().iter().find(|layer| layer["nm"] == "the \"mouth\"").unwrap();
    let turns: Value =
        keyframes(mouth)[0].iter().map(|own| json!([own["t"].as_f64().unwrap().round(), own["s"][0]])).collect();
    assert_eq!(turns, json!([[0.0, 45], [61.0, 0], [90.0, 90], [92.0, 45], [106.0, 90]]));

    let file = exported(&morph(FACE), of_length(61));
    assert_eq!(markers(&file), json!([["t", 0, 61], ["half", 30, 0]]));
    // Each lap of the blink ends in a jump.
    assert_eq!(times(keyframes(&file)[0])[..3], [0.0, 60.0, 60.0]);
}

#[test]
fn what_is_lost_or_refused_is_named() {
    let folder = Folder::new();
    folder.write("face.toml", FACE);
    folder.write("light.toml", group("path = 'M0 0H9V9Z'; fill = 'red'; blend = 'additive'", &[]));
    folder.assert_says("render face.toml --frames 9 -o out.json", 0, "no frames for smile, so \"happy\"");
    folder.assert_says("render light.toml -o out.lottie", 0, "out.lottie: additive blending is written as screen");
    folder.assert_says("render star --swarm 3 -o swarm.json", 1, "a Lottie is made of one shape");
    folder.assert_says(
        "render face.toml --frames 9000 --fps 0.1 -o out.json",
        1,
        "\"blink\" would play past the limit",
    );
    assert!(!folder.path("swarm.json").exists());
}

#[test]
fn a_file_that_would_be_too_large_is_refused() {
    let points: Vec<_> = (0..3000).map(|index| format!("[{index}, {}]", index % 7)).collect();
    let comb = morph(&format!("[[point]]\noutline = [{}]\ncopies = 1000\ncopy_scale = 0.999", points.join(", ")));
    let folder = Folder::new();
    let outcome = Export::default().save(&comb, folder.path("out.json"), |_| ControlFlow::Continue(()));
    assert!(matches!(outcome, Err(vecmorph::Error::Limit(_))), "{outcome:?}");
}
