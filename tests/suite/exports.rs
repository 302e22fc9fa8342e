//! Exported files, read back by ffmpeg, tiny-skia and resvg.

use std::process::{Command, Stdio};

use resvg::usvg::roxmltree;
use vecmorph::geom::UVec2;
use vecmorph::render::Image;

use crate::sound::amplitude;
use crate::support::*;
use crate::svg::resvg_picture;

/// A translucent disc that crosses a clear picture beside a bar that stays, so that a trail would show.
fn folder() -> Folder {
    let folder = Folder::new();
    let point = |at, x, fill| {
        let disc = format!("[[point.part]]\npath = 'M{x} 9a6 6 0 0 0 0 12a6 6 0 0 0 0 -12Z'\nfill = '{fill}'");
        format!("[[point]]\nat = {at}\n{disc}\n[[point.part]]\npath = 'M0 28H32V32H0Z'\nfill = 'teal'\n")
    };
    let points = [point(0, 7, "#ff0000c0"), point(1, 25, "#0000ffc0")].concat();
    folder.write("disc.toml", format!("view = [0, 0, 32, 32]\nsound = 'hum.toml'\n{points}"));
    folder.write("hum.toml", "duration = 0.1\n[[point]]\nfrequency = 500");
    folder.run("render disc.toml --size 160 --frames 5 -o frame%02d.png");
    folder
}

fn frame(folder: &Folder, index: usize) -> Image {
    read_png(&folder.path(&format!("frame{index:02}.png")))
}

fn tool(folder: &Folder, program: &str, arguments: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    let run = folder.isolate(&mut command).args(["-v", "error"]).args(arguments.split(' ')).output();
    let run = run.expect("`make test` installs ffmpeg");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    run.stdout
}

fn decoded(folder: &Folder, input: &str) -> Vec<Image> {
    let bytes = tool(folder, "ffmpeg", &format!("{input} -fps_mode passthrough -f rawvideo -pix_fmt rgba -"));
    let image = |pixels: &[[u8; 4]]| Image { size: UVec2::splat(SIDE), pixels: pixels.into() };
    bytes.as_chunks().0.chunks((SIDE * SIDE) as usize).map(image).collect()
}

#[test]
fn an_apng_holds_every_frame_exactly() {
    let folder = folder();
    folder.run("render disc.toml --size 160 --frames 5 --bounce --fps 12.5 --loop 3 -o out.apng");
    let frames = decoded(&folder, "-i out.apng");
    assert_eq!(frames.len(), 8);
    for (got, index) in frames.iter().zip([0, 1, 2, 3, 4, 3, 2, 1]) {
        assert!(differences(got, &frame(&folder, index)).all(|gap| gap < 1.5), "frame {index}");
    }
    assert_eq!(tool(&folder, "ffprobe", "-show_entries stream=r_frame_rate -of csv=p=0 out.apng"), b"25/2\n");
    let bytes = std::fs::read(folder.path("out.apng")).unwrap();
    assert!(bytes.windows(12).any(|chunk| chunk == b"acTL\0\0\0\x08\0\0\0\x03"));
}

#[test]
fn a_gif_leaves_no_trail_and_keeps_its_rate() {
    let folder = folder();
    folder.run("render disc.toml --size 160 --frames 5 -o out.gif");
    let frames = decoded(&folder, "-i out.gif");
    assert_eq!(frames.len(), 5);
    for (index, got) in frames.iter().enumerate() {
        for (got, wanted) in got.pixels.iter().zip(frame(&folder, index).pixels) {
            assert_eq!(got[3] == 255, wanted[3] >= 128);
            assert!(wanted[3] < 128 || (0..3).all(|channel| got[channel].abs_diff(wanted[channel]) <= 2));
        }
    }
    folder.run("render star --size 160 --background navy -o star.gif");
    folder.run("render star --size 160 --background navy --at 1 -o last.png");
    let frames = decoded(&folder, "-i star.gif");
    let error = differences(&frames[59], &read_png(&folder.path("last.png"))).sum::<f32>() / (SIDE * SIDE) as f32;
    assert!(frames.len() == 60 && error < 1.0, "{error}");
    let delays =
        String::from_utf8(tool(&folder, "ffprobe", "-show_entries packet=duration -of csv=p=0 star.gif")).unwrap();
    assert_eq!(
        delays.split_whitespace().map(|delay| delay.trim_matches(',').parse::<u32>().unwrap()).sum::<u32>(),
        200
    );
}

#[test]
fn a_sheet_has_each_frame_where_its_index_says() {
    let folder = folder();
    folder.run("render disc.toml --size 160 --frames 5 --sheet -o a\"b.png");
    let sheet = read_png(&folder.path("a\"b.png"));
    let index: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.path("a\"b.json")).unwrap()).unwrap();
    assert_eq!((index["meta"]["image"].as_str(), index["frames"][1]["at"].as_f64()), (Some("a\"b.png"), Some(0.25)));
    for number in 0..5 {
        let [x, y] = ["x", "y"].map(|axis| index["frames"][number]["frame"][axis].as_u64().unwrap() as u32);
        let cell: Vec<_> = (0..SIDE * SIDE).map(|pixel| sheet.pixel(x + pixel % SIDE, y + pixel / SIDE)).collect();
        assert!(cell == frame(&folder, number).pixels);
    }
}

#[test]
fn videos_have_the_picture_and_the_shapes_sound() {
    let folder = folder();
    for (name, decoder) in [("out.mp4", "h264"), ("out.webm", "libvpx-vp9")] {
        folder.run(&format!("render disc.toml --size 160 --frames 5 --fps 5 -o {name}"));
        let (frames, wanted) = (decoded(&folder, &format!("-c:v {decoder} -i {name}")), frame(&folder, 2));
        let opaque = |image: &Image| Image {
            pixels: image
                .pixels
                .iter()
                .map(|pixel| {
                    [0, 1, 2, 3]
                        .map(|at| if at == 3 { 255 } else { (u32::from(pixel[at]) * u32::from(pixel[3]) / 255) as u8 })
                })
                .collect(),
            ..*image
        };
        let wanted = if name == "out.mp4" { opaque(&wanted) } else { wanted };
        let error = differences(&frames[2], &wanted).sum::<f32>() / (SIDE * SIDE) as f32;
        assert!(frames.len() == 5 && error < 2.0, "{name}: {error}");
        let samples = tool(&folder, "ffmpeg", &format!("-i {name} -ar 48000 -f f32le -"));
        let samples: Vec<[f32; 2]> = samples.as_chunks::<8>().0.iter().copied().map(bytemuck::cast).collect();
        assert_near(amplitude(&samples[30_000..40_000], 0, 500.0), 0.5, 0.03);
    }
    let output = folder.command("render disc.toml -o out.mp4").env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("video needs ffmpeg"));
}

#[test]
fn a_still_svg_draws_as_the_png_does() {
    let folder = Folder::new();
    for name in vecmorph::builtin::SHAPES.names() {
        for kind in ["png", "svg"] {
            folder.run(&format!("render {name} --size 160 --at 0.6 --background #123 -o out.{kind}"));
        }
        let (got, wanted) = (
            resvg_picture(&std::fs::read_to_string(folder.path("out.svg")).unwrap()),
            read_png(&folder.path("out.png")),
        );
        let mean = differences(&got, &wanted).sum::<f32>() / (SIDE * SIDE) as f32;
        assert!(unlike(&got, &wanted) < 200 && mean < 3.0, "{name}: {} wrong, mean {mean}", unlike(&got, &wanted));
    }
}

#[test]
fn an_animated_svg_needs_keyframes_only_where_the_motion_bends() {
    let folder = folder();
    folder.run("render disc.toml --size 160 --frames 21 --bounce --fps 20 -o out.svg");
    let text = std::fs::read_to_string(folder.path("out.svg")).unwrap();
    assert!(unlike(&resvg_picture(&text), &frame(&folder, 0)) < 10);
    let document = roxmltree::Document::parse(&text).unwrap();
    let animations = document.descendants().filter(|node| node.has_tag_name("animate"));
    let summary = animations.map(|node| ["attributeName", "keyTimes", "dur"].map(|name| node.attribute(name).unwrap()));
    assert_eq!(summary.collect::<Vec<_>>(), [["d", "0;0.5;1", "2s"], ["fill", "0;0.5;1", "2s"]]);
}

#[test]
#[cfg(unix)]
fn an_interrupted_export_leaves_the_old_file_and_nothing_else() {
    for name in ["out.gif", "out.apng", "out.mp4"] {
        let folder = Folder::new();
        folder.write(&format!("films/{name}"), "old");
        let files = || std::fs::read_dir(folder.path("films")).unwrap().count();
        let mut export = Running::start(
            folder.command(&format!("render star --frames 10000 -o films/{name}")).stderr(Stdio::null()),
        );
        wait_for("the export to start", || (files() == 2).then_some(()));
        export.signal("INT");
        assert_eq!(export.0.wait().unwrap().code(), Some(1));
        assert_eq!((files(), std::fs::read(folder.path("films").join(name)).unwrap()), (1, b"old".into()));
    }
}

#[test]
fn what_cannot_be_exported_is_refused_before_it_starts() {
    let folder = Folder::new();
    for (arguments, code, message) in [
        ("--frames 3 -o out.png", 2, "needs %04d in its name, or --sheet"),
        ("-o out.jpg", 2, "must end in .png, .gif"),
        ("--frames 10001 -o out.gif", 1, "past the limit"),
        ("--frames 10000 --size 16000 -o out.apng", 1, "past the limit"),
        ("--frames 10000 --sheet -o out.png", 1, "past the limit of 16384"),
        ("--fps 60 -o out.gif", 1, "50 frames a second"),
        ("-o missing/out.gif", 1, "cannot write it"),
    ] {
        folder.assert_says(&format!("render star {arguments}"), code, message);
    }
}
