//! The command line, as a user runs it.

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::formats::CLASSIC;
use crate::support::*;

const BAR: &str = "[[point]]\nat = 0\noutline = [[0, 0], [10, 0], [10, 10], [0, 10]]\nfill = 'red'\n\
                   [[point]]\nat = 1\noutline = [[0, 0], [20, 0], [20, 10], [0, 10]]\nfill = 'blue'";

#[test]
fn render_frames_the_bounds_of_the_whole_morph() {
    let folder = Folder::new();
    folder.write("bar.toml", BAR);
    folder.run("render bar.toml -o bar.png");
    let image = read_png(&folder.path("bar.png"));
    assert_eq!((image.size.to_array(), area(&image), image.pixel(0, 0)), ([512, 256], 256.0 * 256.0, [255, 0, 0, 255]));
    folder.run("render bar.toml -o bar.png --at 1 --size 40x20 --view -20,-10,40,20 --background white");
    let image = read_png(&folder.path("bar.png"));
    assert_eq!([image.pixel(19, 10), image.pixel(20, 10)], [[255; 4], [0, 0, 255, 255]]);
}

#[test]
fn the_gallery_and_the_swarm_render_with_no_window() {
    let folder = Folder::new();
    for command in ["render -o out.png", "render --swarm 200 -o out.png", "--headless --seconds 1 --screenshot out.png"]
    {
        folder.run(command);
        let colors: std::collections::HashSet<_> = read_png(&folder.path("out.png")).pixels.into_iter().collect();
        assert!(colors.len() > 2000, "{command}");
    }
}

#[test]
fn inspect_prints_every_key_for_joined_shapes() {
    let folder = Folder::new();
    folder.write("a.toml", "[[point]]\noutline = [[0, 0], [2, 0]]");
    folder.write("b.toml", "[[point]]\noutline = [[0, 0], [4, 8]]\ncopies = 1");
    let printed: Value = serde_json::from_str(&folder.run("inspect a.toml b.toml --frames 3")).unwrap();
    let contours = [[[0.0, 0.0, 1.0, 1.0, 1.0, 1.0], [3.0, 4.0, 1.0, 1.0, 1.0, 1.0]]];
    let part = json!({"triangles": [], "contours": contours, "fill_rule": "nonzero", "border_width": 1.0});
    assert_eq!(
        printed["frames"][1],
        json!({"at": 0.5, "copies": 0.5, "copy_scale": 1.0, "copy_spread": 1.0, "spin": 0.0, "parts": [part]})
    );
}

#[test]
fn a_converted_classic_file_blends_the_same() {
    let folder = Folder::new();
    folder.write("colors/leaf", "0 1 0 .5");
    folder.write("thing", CLASSIC);
    folder.run("convert thing -o thing.toml");
    assert_eq!(folder.run("inspect thing --frames 7"), folder.run("inspect thing.toml --frames 7"));
}

#[test]
fn check_searches_folders_and_a_file_wins_over_a_built_in() {
    let folder = Folder::new();
    folder.write("art/good.toml", BAR);
    folder.write("art/LICENSE", "Words that are not a shape.");
    assert_eq!(folder.run("check art star"), "checked 2 files: no faults\n");
    folder.write("art/deep/bad.toml", "[[point]]\nfill = 3\npath = 'M0 0'");
    folder.write("star", "0 3 0 0 1 1 1");
    for message in ["bad.toml:2: `fill` needs a colour", "star:1: the file ends", "3 files: 2 with faults"] {
        folder.assert_says("check art star", 1, message);
    }
}

#[test]
fn failures_say_what_to_do_and_leave_files_whole() {
    let folder = Folder::new();
    folder.write("out.png", "precious");
    folder.write("huge.toml", vec![b'#'; (16 << 20) + 1]);
    for (command, code, message) in [
        ("render nowhere.toml -o out.png", 1, "nowhere.toml: no such file"),
        ("render blom -o out.png", 1, "did you mean the built-in bloom?"),
        ("render huge.toml -o out.png", 1, "limit of 16 MB"),
        ("render star -o out.png --size 20000x5", 1, "16384 pixels"),
        ("render star -o nowhere/out.png", 1, "cannot write"),
        ("inspect star --frames 10001", 1, "limit of 10000"),
        ("view star", 1, "cannot open a window"),
        ("render star -o out.png --at nan", 2, "expected a number"),
        ("render star -o out.bmp", 2, ".png"),
    ] {
        folder.assert_says(command, code, message);
    }
    assert_eq!(std::fs::read(folder.path("out.png")).unwrap(), b"precious");
}

/// Hides every graphics driver from `command`.
pub fn without_drivers(command: &mut Command) -> &mut Command {
    let lists = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"];
    command.envs(lists.map(|list| (list, "/nowhere.json"))).env("WGPU_BACKEND", "vulkan,gl")
}

/// Whether `command` succeeds, and what it says on standard error.
pub fn outcome(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn render_needs_a_graphics_driver_only_when_asked_to_use_one() {
    let folder = Folder::new();
    for (flags, variable, succeeds, message) in [
        ("star", "", true, "back end: cpu"),
        ("--swarm 9 --backend Auto", "gpu", true, "back end: cpu"),
        ("star --backend CPU", "gpu", true, "back end: cpu"),
        ("star --backend gpu", "cpu", false, "install a Vulkan or OpenGL driver"),
        ("", "GPU", false, "install a Vulkan or OpenGL driver"),
        ("star", "gup", false, "VECMORPH_BACKEND is \"gup\"; expected auto, gpu or cpu"),
        ("star --backend gup", "", false, "possible values: auto, gpu, cpu"),
    ] {
        folder.write("out.png", "precious");
        let mut command = folder.command(&format!("render {flags} --size 32 --timings -o out.png"));
        let (succeeded, said) = outcome(without_drivers(&mut command).env("VECMORPH_BACKEND", variable));
        assert!(succeeded == succeeds && said.contains(message), "{flags}: {said}");
        assert_eq!(std::fs::read(folder.path("out.png")).unwrap() != b"precious", succeeds);
    }
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        folder.assert_says(&format!("render star --size 64 --timings -o out.png --backend {backend}"), 0, backend);
        read_png(&folder.path("out.png"))
    });
    assert!(cpu != gpu && unlike(&cpu, &gpu) < 40, "{}", unlike(&cpu, &gpu));
}

#[test]
fn render_refuses_what_check_does_and_names_the_file() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let scribble: Vec<_> = (0..20_000).map(|_| format!("[{}, {}]", random.u16(..), random.u16(..))).collect();
    folder.write("knot.toml", format!("[[point]]\nfill = 'red'\noutline = [{}]", scribble.join(",")));
    for command in ["check knot.toml", "render knot.toml -o a.png", "render star knot.toml --swarm 2 -o a.png"] {
        folder.assert_says(command, 1, "knot.toml: a filled outline");
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn a_compressed_svg_is_read_within_the_limit() {
    let (folder, svg) = (Folder::new(), "<svg xmlns='http://www.w3.org/2000/svg'><rect width='9' height='5'/></svg>");
    folder.write("plain.svg", svg);
    let zipped = gzip(svg.as_bytes());
    for (name, bytes) in [("a.SVGZ", &zipped[..]), ("b.svg", &zipped), ("c.svgz", svg.as_bytes())] {
        folder.write(name, bytes);
        assert_eq!(folder.run(&format!("inspect {name}")), folder.run("inspect plain.svg"));
    }
    folder.write("cut.svgz", &zipped[..zipped.len() / 2]);
    folder.assert_says("inspect cut.svgz", 1, "cut.svgz: its gzip data is damaged");
    folder.write("vast.svgz", gzip(&[b' '; 1 << 20]).repeat(17));
    folder.assert_says("inspect vast.svgz", 1, "unpacks to more than the limit of 16 MB");
}

#[test]
fn a_binary_file_is_named_for_what_it_is() {
    let folder = Folder::new();
    folder.run("sound pad --rate 1000 -o pad.wav");
    folder.run("render star --size 8 -o star.png");
    std::fs::copy(folder.path("star.png"), folder.path("star.svg")).unwrap();
    folder.write("long.wav", [std::fs::read(folder.path("pad.wav")).unwrap(), vec![0; 17 << 20]].concat());
    folder.write("junk", [1, 0, 200, 7]);
    for (command, message) in [
        ("inspect pad.wav", "pad.wav: this is a sound recording (WAV)"),
        ("inspect long.wav", "long.wav: this is a sound recording (WAV)"),
        ("convert star.png -o out.toml", "star.png: this is a bitmap image (PNG)"),
        ("check star.svg", "star.svg: this is a bitmap image (PNG)"),
        ("inspect junk", "junk: this is a binary file"),
    ] {
        folder.assert_says(command, 1, message);
    }
}

#[test]
fn text_in_another_encoding_is_not_taken_for_a_binary_file() {
    let folder = Folder::new();
    let utf_16: Vec<_> = format!("\u{feff}{BAR}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("wide.toml", utf_16);
    folder.write("latin.toml", [b"# caf\xe9\n", BAR.as_bytes()].concat());
    folder.run("check wide.toml latin.toml");
}
