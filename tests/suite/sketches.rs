//! What is built in code, and runs that are filmed or timed.

use std::process::Command;

use vecmorph::prelude::*;

use crate::support::*;

#[test]
fn one_line_draws_a_polygon_a_path_or_a_part() {
    let triangle = [[0.0, 0.0], [40.0, 0.0], [f32::NAN, 3.0], [0.0, 30.0]];
    let polygon = picture(|scene| _ = scene.polygon(triangle, Color::WHITE).at([10.0, 10.0]));
    assert_near(area(&polygon), 600.0, 2.0);
    assert_eq!(unlike(&polygon, &picture(|scene| _ = scene.path("M10 10h40L10 40Z", Color::WHITE).unwrap())), 0);
    assert!(Scene::new().path("M0 0 X", Color::WHITE).is_err());
    assert_eq!(area(&picture(|scene| _ = scene.polygon([[0.0; 2]; 0], Color::WHITE))), 0.0);

    let shade = Paint::linear([50.0, 0.0], [110.0, 0.0], &[Color::BLACK, Color::WHITE]);
    let disc = Part::circle([80.0, 80.0], 30.0).fill(shade).border(Color::hex(0xff0000), 4.0);
    let drawn = picture(|scene| _ = scene.part(disc.clone()));
    assert!(drawn.pixel(80, 80)[1].abs_diff(130) < 3 && drawn.pixel(80, 50) == [255, 0, 0, 255]);
    assert_eq!(unlike(&drawn, &picture(|scene| _ = scene.draw(&Morph::new(Shape::still(disc))))), 0);
}

#[test]
fn an_outline_for_one_frame_looks_like_one_that_is_kept() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..24 {
        let (vertices, turns) = (random.u8(3..200), if round % 6 == 5 { 3.0 } else { 1.0 });
        let (size, roughness) = (70.0 * random.f32().powi(2) + 0.3, random.f32().powi(3));
        let angles = (0..vertices).map(|step| turns * std::f32::consts::TAU * f32::from(step) / f32::from(vertices));
        let points: Vec<_> =
            angles.map(|angle| Vec2::from_angle(angle) * size * (1.0 - roughness * random.f32())).collect();
        let mut part = Part::polygon(points).fill(Color::WHITE.faded(0.5));
        if round % 3 == 0 {
            part = part.border(Color::BLACK, 1.5);
        }
        let place = Affine2::from_scale_angle_translation(vec2([1.0, -0.6][round % 2], 1.0), 1.0, vec2(80.3, 80.0));
        let once = picture(|scene| _ = scene.part(part.clone()).transform(place));
        let kept = picture(|scene| _ = scene.draw(&Morph::new(Shape::still(part))).transform(place));
        assert_near(area(&once), area(&kept), 0.3 + 0.01 * area(&kept));
        assert!(unlike(&once, &kept) <= 4, "{round}: {}", unlike(&once, &kept));
    }
}

#[test]
fn a_polygon_that_goes_round_twice_has_no_bolder_edge_on_the_cpu() {
    for (vertices, radius) in [(7, 30.0), (200, 70.0)] {
        let [once, twice] = [1, 2].map(|turns| {
            let angle = |step: u16| std::f32::consts::TAU * f32::from(step) / f32::from(vertices);
            let mut scene = Scene::new();
            let points = (0..turns * vertices).map(|step| Vec2::from_angle(angle(step)) * radius);
            scene.polygon(points, Color::WHITE).at([80.3, 80.0]);
            area(&vecmorph::render::Rasterizer::new([SIDE; 2]).unwrap().render(&scene).unwrap())
        });
        assert_near(twice, once, 2.0);
    }
}

#[test]
fn a_clip_in_the_hud_is_drawn_the_same_under_an_effect() {
    struct Both(Morph);
    impl Game for Both {
        fn update(&mut self, _: &mut Tick) {}
        fn draw(&mut self, frame: &mut Frame) {
            frame.scene.draw(&self.0).at([40.0, 30.0]);
            frame.scene.start_hud();
            frame.scene.draw(&self.0).at([120.0, 30.0]).morph(1.0);
        }
    }
    let [plain, passed] = [false, true].map(|has_effect| {
        let game = Both(vecmorph::builtin::shape("toggle").unwrap().into());
        let set_up = |app: App| {
            let (mut app, nothing) = (app.size(160, 60), "fn effect(uv: vec2f) -> vec4f { return picture(uv); }");
            if has_effect {
                app.add_effect(Effect::parse(&vecmorph::source::Source::new("nothing.wgsl", nothing)).unwrap());
            }
            app
        };
        vecmorph::app::Script::in_app(game, set_up).wait(0.0).picture().unwrap()
    });
    assert_eq!(unlike(&plain, &passed), 0);
}

#[test]
fn a_morph_built_in_code_is_the_one_that_a_file_gives() {
    let square = |side: f32| Part::rect(Rect::new(0.0, 0.0, side, side)).fill(Color::WHITE);
    let built = Morph::new(Shape::through([square(10.0), square(30.0), square(10.0)]).unwrap());
    assert_eq!([0.25, 0.5].map(|at| built.figure(at).parts[0].bounds().max.x), [20.0, 30.0]);
    assert!(Shape::through([square(1.0)].into_iter().take(0)).is_err());
}

#[test]
fn hsl_and_oklch_are_those_of_css() {
    for (color, css) in
        [(Color::hsl(-120.0, 1.0, 0.25), "#000080"), (Color::oklch(0.62796, 0.25768, 29.234), "#ff0000")]
    {
        assert_eq!(color.to_string(), css);
    }
}

fn probe(folder: &Folder, name: &str) -> String {
    let flags = "-v error -count_frames -show_entries stream=codec_type,width,nb_read_frames -of csv=p=0";
    String::from_utf8(Command::new("ffprobe").args(flags.split(' ')).arg(folder.path(name)).output().unwrap().stdout)
        .unwrap()
}

#[test]
fn an_app_is_filmed_with_its_sound_from_the_moment_that_it_plays() {
    let (folder, bell) = (Folder::new(), vecmorph::builtin::sound("organ").unwrap());
    let film = |name: &str, plays_at: u64| {
        let mut options = vecmorph::app::Options::default();
        (options.headless, options.seconds, options.video) = (true, Some(1.0), Some(folder.path(name)));
        App::with_options("", options).size(33, 20).run(|tick| {
            tick.scene.background = if tick.index < 30 { Color::BLACK } else { Color::WHITE };
            if tick.index == plays_at {
                tick.audio.play(&bell);
                tick.resize_window([66.0, 40.0]);
            }
        })
    };
    film("silent.webm", 99).unwrap();
    assert_eq!(probe(&folder, "silent.webm").trim(), "video,33,60");
    film("out.mp4", 30).unwrap();
    assert!(probe(&folder, "out.mp4").starts_with("video,34,60\naudio"));
    let decoded = |format: &str| {
        Command::new("ffmpeg").arg("-i").arg(folder.path("out.mp4")).args(format.split(' ')).output().unwrap().stdout
    };
    let (frames, samples) = (decoded("-pix_fmt gray -f rawvideo -"), decoded("-ac 1 -ar 6000 -f f32le -"));
    assert_eq!(frames.chunks(34 * 20).position(|frame| frame[10 * 34 + 17] > 128), Some(30));
    let first = samples.as_chunks().0.iter().position(|bytes| f32::from_le_bytes(*bytes).abs() > 0.02).unwrap();
    assert!((2950..3150).contains(&first), "{first}");
    assert!(film("out.avi", 0).unwrap_err().to_string().contains(".mp4 or .webm"));
}

#[test]
fn headless_timings_are_of_many_painted_frames() {
    Folder::new().assert_says("view star --headless --seconds 0.1 --timings", 0, "pixels: median");
}
