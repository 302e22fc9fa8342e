//! Exported files, read back by ffmpeg, tiny-skia and resvg.

use std::ops::ControlFlow;
use std::process::Command;

use resvg::usvg::roxmltree;
use vecmorph::export::{Animation, Export, Timeline};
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
fn a_video_of_odd_size_has_its_background_to_every_edge_and_says_what_its_colours_are() {
    let folder = Folder::new();
    folder.write("dot.toml", "view = [-50, -50, 100, 100]\n[[point]]\npath = 'M0 0H1V1Z'\nfill = 'white'");
    for (name, size, pixels) in [("a.mp4", "33x17", 34 * 18), ("b.mp4", "1x2", 4), ("a.webm", "33x17", 33 * 17)] {
        folder.run(&format!("render dot.toml --frames 2 --size {size} --background white -o {name}"));
        let bytes = tool(&folder, "ffmpeg", &format!("-i {name} -frames:v 1 -f rawvideo -pix_fmt rgb24 -"));
        assert!(bytes.len() == 3 * pixels && bytes.iter().all(|byte| *byte > 250), "{name}");
        let tags = "-show_entries stream=color_range,color_space,color_transfer,color_primaries -of csv=p=0";
        assert_eq!(tool(&folder, "ffprobe", &format!("{tags} {name}")), b"tv,bt709,iec61966-2-1,bt709\n", "{name}");
    }
}

#[test]
fn a_black_icon_shows_in_a_file_with_no_alpha() {
    let folder = Folder::new();
    let icon =
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 4 4'><path d='M1 1H3V3H1Z' fill='currentColor'/></svg>";
    folder.write("icon.svg", icon);
    for flags in ["", "--background transparent"] {
        folder.run(&format!("render icon.svg --size 160 --frames 1 {flags} -o out.mp4"));
        let picture = &decoded(&folder, "-i out.mp4")[0];
        assert!(picture.pixel(80, 80)[1].abs_diff(picture.pixel(5, 5)[1]) > 200);
    }
}

#[test]
fn a_percent_sign_is_a_frames_number_only_where_it_is_meant_as_one() {
    let folder = Folder::new();
    for (arguments, written) in [
        ("-o 100%done.png", "100%done.png"),
        ("-o 50%d.png", "50%d.png"),
        ("-o my%20dog.png", "my%20dog.png"),
        ("-o still%02d.png", "still00.png"),
        ("--frames 2 -o 100%done-%d.png", "100%done-1.png"),
        ("--frames 2 -o 5%d-%03d.png", "5%d-001.png"),
        ("--frames 2 --sheet -o sheet%02d.png", "sheet%02d.json"),
        ("--frames 2 --output=-a:%d.mp4", "-a:%d.mp4"),
    ] {
        folder.run(&format!("render star --size 8 {arguments}"));
        assert!(folder.path(written).exists(), "{arguments}");
    }
    folder.assert_says("render star --frames 2 -o 100%done.png", 2, "needs %04d");
}

/// A hand of a clock, with `keys`.
fn hand(keys: &str) -> String {
    format!("[[point]]\npath = 'M-1 0H1V-10H-1Z'\nfill = 'red'\n{keys}\n")
}

#[test]
fn a_looping_spin_ends_where_it_began() {
    let folder = Folder::new();
    folder.write("faster.toml", hand("at = 0\nspin = 0.2") + &hand("at = 1\nspin = 0.4"));
    folder.write("wheel.toml", hand("spin = -0.6\ncopies = 2"));
    folder.write(
        "fan.toml",
        "[[point]]\npath = 'M-9 3H9L0 -10Z'\nfill = 'red'\nborder = 'white'\nborder_width = 4\nspin = 0.3\ncopies = 2",
    );
    for (arguments, count) in [
        // Its last copy lies on top, so only a whole turn brings it back.
        ("fan.toml --fps 10", 67),
        ("faster.toml --frames 8 --bounce", 14),
        ("wheel.toml --frames 20", 20),
        // At its own speed, four thirds of a turn take this many frames.
        ("wheel.toml", 67),
    ] {
        folder.run(&format!("render {arguments} --size 160 -o out.apng"));
        let frames = decoded(&folder, "-i out.apng");
        let change = |from: &Image, to: &Image| differences(from, to).sum::<f32>();
        let (seam, step) = (change(&frames[count - 1], &frames[0]), change(&frames[0], &frames[1]));
        assert!(frames.len() == count && step > 1e4, "{arguments}: {} frames, {step}", frames.len());
        assert_near(seam / step, 1.0, 0.1);
    }
}

#[test]
fn a_spin_keeps_its_rate_where_there_is_no_loop_to_close() {
    let last_turn = |toml: &str, timeline: Timeline| *timeline.turns(&morph(toml)).last().unwrap();
    let (steady, growing) = (hand("spin = 0.3"), hand("at = 0\nspin = 0.3") + &hand("at = 1\nspin = 0.3\ncopies = 1"));
    assert_near(last_turn(&steady, Timeline::forward(30)), 1.0, 1e-4);
    assert_near(last_turn(&steady, Timeline { plays: 1, ..Timeline::forward(30) }), 0.3, 1e-4);
    assert_near(last_turn(&growing, Timeline::forward(30)), 0.3, 1e-4);
    assert_near(Timeline::forward(31).back_and_forth().turns(&morph(&steady))[30], 0.3, 1e-4);
}

#[test]
fn the_library_reports_progress_and_can_be_cancelled() {
    let (folder, star) = (Folder::new(), morph(&hand("")));
    let export = Export { frames: Some(5), size: Some(UVec2::splat(8)), ..Export::default() };
    for name in ["out.gif", "out.svg", "out.webm"] {
        let (path, mut seen) = (folder.write(&format!("{name}/{name}"), "old"), Vec::new());
        let outcome = export.save(&star, &path, |progress| {
            seen.push((progress.frame, progress.frames));
            if progress.frame < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        assert!(matches!(outcome, Err(vecmorph::Error::Interrupted)) && seen[0] == (0, 5) && seen.is_sorted());
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path(name)).unwrap().count(), 1);
    }
}

#[test]
fn progress_rises_through_every_format() {
    let (folder, mascot) = (Folder::new(), vecmorph::builtin::shape("mascot").unwrap().into());
    let export = Export { frames: Some(20), size: Some(UVec2::splat(32)), ..Export::default() };
    for name in ["out.apng", "out.svg", "out.json"] {
        let mut seen = Vec::new();
        let note = |progress: vecmorph::export::Progress| {
            seen.push(progress.frame);
            ControlFlow::Continue(())
        };
        export.save(&mascot, folder.path(name), note).unwrap();
        seen.dedup();
        assert!(seen.is_sorted() && seen.len() > 8 && seen.last() <= Some(&20), "{name}: {seen:?}");
    }
}

#[test]
fn a_shape_built_without_parameters_is_refused() {
    let shape = vecmorph::shape::Shape { parameters: Vec::new(), ..morph(&hand("")).shape().clone() };
    let outcome = Export::default().save(&shape.into(), Folder::new().path("out.gif"), |_| ControlFlow::Continue(()));
    assert!(outcome.unwrap_err().to_string().contains("no parameter 0"));
}

/// Boxes of noise that come and go, on a clear or an opaque ground, in a few `colors`.
fn patches(random: &mut fastrand::Rng, size: UVec2, colors: u8) -> Image {
    let ground = [[0; 4], [9, 9, 9, 255]][random.usize(..2)];
    let mut image = Image { size, pixels: vec![ground; size.element_product() as usize] };
    let [xs, ys] = size.to_array().map(|side| random.u32(..side)..=random.u32(..side));
    for (x, y) in ys.flat_map(|y| xs.clone().map(move |x| (x, y))) {
        image.pixels[(y * size.x + x) as usize] = [random.u8(..colors), 1, 2, 255];
    }
    image
}

#[test]
fn any_frames_are_kept_exactly_and_the_same_on_any_number_of_threads() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(7));
    let frames: Vec<_> = (0..40).map(|_| patches(&mut random, UVec2::splat(SIDE), 250)).collect();
    let animation = Animation::new([SIDE; 2], Timeline::forward(2 * frames.len()));
    for name in ["out.gif", "out.apng"] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| animation.save(folder.path(name), |index| Ok(frames[index / 2].clone()))).unwrap();
            std::fs::read(folder.path(name)).unwrap()
        });
        let got = decoded(&folder, &format!("-i {name}"));
        assert!(one == three && got.len() == 80);
        for (index, got) in got.iter().enumerate() {
            assert!(differences(got, &frames[index / 2]).all(|gap| gap == 0.0), "{name}: frame {index}");
        }
    }
}

#[test]
fn a_picture_of_many_bands_is_one_valid_stream() {
    let (folder, mut random, size) = (Folder::new(), fastrand::Rng::with_seed(7), UVec2::new(701, 699));
    let pixels = (0..size.element_product()).map(|_| random.u32(..).to_le_bytes()).collect();
    let image = Image { size, pixels };
    image.save_png(folder.path("noise.png")).unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(std::fs::read(folder.path("noise.png")).unwrap()));
    decoder.ignore_checksums(false);
    let (mut reader, mut bytes) = (decoder.read_info().unwrap(), vec![0; 4 * image.pixels.len()]);
    reader.next_frame(&mut bytes).and_then(|_| reader.finish()).unwrap();
    assert!(bytes == image.pixels.as_flattened());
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
        ("--fps 120 -o out.apng", 1, "90 frames a second"),
        ("-o missing/out.gif", 1, "cannot write it"),
    ] {
        folder.assert_says(&format!("render star {arguments}"), code, message);
    }
}
