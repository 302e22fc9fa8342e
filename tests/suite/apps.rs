//! The app runner with no window: replays, the overlay and effects.

use std::ops::Range;

use vecmorph::app::{Options, Script};
use vecmorph::prelude::*;
use vecmorph::render::{Backend, Image};
use vecmorph::{builtin, egui};

use crate::cli::{outcome, without_drivers};
use crate::support::*;

fn headless(folder: &Folder, change: impl FnOnce(&mut Options)) -> App {
    let mut options = Options::default();
    (options.headless, options.screenshot) = (true, Some(folder.path("shot.png")));
    change(&mut options);
    App::with_options("test", options).size(SIDE, SIDE)
}

fn recording(folder: &Folder, lines: &str) -> Option<std::path::PathBuf> {
    let header = r#"{"vecmorph_replay":1,"seed":7,"ticks_per_second":60}"#;
    Some(folder.write("run.jsonl", format!("{header}\n{lines}\n")))
}

/// The last picture of half a second.
fn shot(effects: &[Effect], tick: impl FnMut(&mut Tick)) -> Image {
    let folder = Folder::new();
    let mut app = headless(&folder, |options| options.seconds = Some(0.5));
    effects.iter().for_each(|effect| app.add_effect(effect.clone()));
    app.run(tick).unwrap();
    read_png(&folder.path("shot.png"))
}

#[test]
fn a_recording_of_the_first_format_plays_its_input_and_seed_and_records_as_itself() {
    let folder = Folder::new();
    let lines = r#"[0,{"size":[160.0,160.0]}]
[2,{"held":["Left","PadSouth"],"left_stick":[0.5,-1.0],"pressed":["Left","PadSouth"],"text":"é\""}]
[4,{"held":["PadSouth"],"released":["Left"]}]
[6,null]"#;
    let mut seen = Vec::new();
    let app = headless(&folder, |options| {
        (options.replay, options.record) = (recording(&folder, lines), Some(folder.path("again.jsonl")))
    });
    app.run(|tick| {
        seen.push((tick.input.held(Key::Left), tick.input.text.len(), tick.input.left_stick.y, tick.random.u64(..)))
    })
    .unwrap();
    let mut random = fastrand::Rng::with_seed(7);
    let wanted =
        [(false, 0, 0.0), (false, 0, 0.0), (true, 3, -1.0), (true, 0, -1.0), (false, 0, -1.0), (false, 0, -1.0)];
    assert_eq!(seen, wanted.map(|(held, typed, stick)| (held, typed, stick, random.u64(..))));
    let lines = |name| {
        std::fs::read_to_string(folder.path(name))
            .unwrap()
            .lines()
            .map(|line| line.parse().unwrap())
            .collect::<Vec<serde_json::Value>>()
    };
    assert_eq!(lines("again.jsonl")[1..], lines("run.jsonl")[1..]);
}

#[test]
fn the_paths_of_dropped_files_stay_out_of_a_recording() {
    let folder = Folder::new();
    let path = folder.path("run.jsonl");
    let app = headless(&folder, |options| (options.record, options.screenshot) = (Some(path.clone()), None));
    let mut script = Script::in_app(Layered { effect: None, has_panel: false }, |_| app);
    script.input().dropped.push("private.wav".into());
    script.tap(Key::Left);
    drop(script);
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.contains("Left") && !text.contains("private"), "{text}");
}

#[test]
fn no_input_is_recorded_or_pictured_over_and_the_run_does_not_start() {
    let folder = Folder::new();
    recording(&folder, "[1,null]");
    folder.write("art/a.toml", "sound = 'pair'\n[[point]]\nsvg = 'b.svg'");
    folder.write("art/b.svg", "<svg xmlns='http://www.w3.org/2000/svg'><path d='M0 0H9V9Z'/></svg>");
    folder.write("art/pair", "half half");
    folder.write("art/half", crate::reloading::classic_sound(0.5));
    folder.write("my.wgsl", "fn effect(uv: vec2f) -> vec4f { return picture(uv); }");
    folder.run("play --copy-levels levels");
    std::fs::hard_link(folder.path("art/a.toml"), folder.path("linked.png")).unwrap();
    for (run, input) in [
        ("view art/a.toml", "art/a.toml"),
        ("view art/a.toml", "levels/../art/./a.toml"),
        ("view art/a.toml", "linked.png"),
        ("view art/a.toml", "art/b.svg"),
        ("view star art/a.toml", "art/half"),
        ("view --post my.wgsl", "my.wgsl"),
        ("view --replay run.jsonl", "run.jsonl"),
        ("play levels", "levels/frost/boss.toml"),
    ] {
        let before = std::fs::read(folder.path(input)).unwrap();
        for flag in ["--record", "--screenshot"] {
            // A run that started would print its timings.
            let mut command = folder.command(&format!("{run} --headless --timings --seconds 0.1 {flag} {input}"));
            let output = command.output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(1) && said.contains("an input") && !said.contains("median"), "{said}");
        }
        assert_eq!(std::fs::read(folder.path(input)).unwrap(), before);
    }
    folder.assert_says("view --headless --seconds 1 --record new.png --screenshot art/../new.png", 1, "a file each");
}

#[test]
fn panels_get_the_keys_of_the_users_layout() {
    struct Note(String, Vec<egui::Key>);
    impl Game for Note {
        fn update(&mut self, tick: &mut Tick) {
            tick.overlay(|ui| {
                ui.text_edit_singleline(&mut self.0).request_focus();
                self.1.extend(ui.input(|input| input.keys_down.clone()));
            });
        }
        fn draw(&mut self, _: &mut Frame) {}
    }
    let mut note = Script::new(Note("le".into(), Vec::new()));
    note.wait(2.0).input().layout.learn(Key::W, 'z', Some('z'));
    note.input().text.push('z');
    note.tap(Key::W).wait(2.0);
    assert_eq!((&note.0[..], &note.1[..]), ("lez", &[egui::Key::Z][..]));
    assert_eq!(note.hold([Key::ControlLeft, Key::W], 0.1).0, "le");
}

#[test]
fn the_viewer_shows_each_shape_on_a_backdrop_that_contrasts() {
    let folder = Folder::new();
    for color in ["black", "white"] {
        folder.write(&format!("{color}.toml"), format!("[[point]]\npath = 'M0 0H1V1H0Z'\nfill = '{color}'"));
    }
    let shot = |shapes: &str| {
        folder.run(&format!("view {shapes} --headless --seconds 0.1 --screenshot shot.png"));
        read_png(&folder.path("shot.png"))
    };
    let contrast = |image: &Image, xs: Range<u32>, ys: Range<u32>| {
        let greens = xs.flat_map(|x| ys.clone().map(move |y| image.pixel(x, y)[1]));
        greens.clone().max().unwrap() - greens.min().unwrap()
    };
    let alone = shot("black.toml");
    assert!(alone.pixel(640, 330)[1] == 0 && alone.pixel(200, 330)[1] > 200);
    assert!(contrast(&alone, 24..100, 20..36) > 150, "its name");
    for shapes in ["black.toml white.toml", "white.toml black.toml"] {
        let both = shot(shapes);
        for middle in [326, 954] {
            assert!(contrast(&both, middle..middle + 260, 300..301) > 200, "{shapes}");
            assert!(contrast(&both, middle - 40..middle + 40, 570..590) > 80, "the names of {shapes}");
        }
    }
    assert!((80..170).contains(&shot("black.toml white.toml --swarm 2 --seed 1").pixel(1279, 0)[1]));
}

#[test]
fn a_bad_recording_is_refused_by_line() {
    let folder = Folder::new();
    for (lines, message) in [
        ("[0,{}]", "run.jsonl:2: the recording has no end"),
        ("[3,{}]\n[2,null]", "run.jsonl:3: tick 2 is out of order"),
        ("[0,{\"held\":[\"Lefft\"]}]\n[1,null]", "run.jsonl:2: not a line of a recording: unknown variant `Lefft`"),
    ] {
        recording(&folder, lines);
        folder.assert_says("view --headless --replay run.jsonl", 1, message);
    }
    folder.assert_says("view --headless", 2, "--seconds");
}

#[test]
fn the_overlay_is_drawn_and_takes_the_clicks_that_land_on_it() {
    let folder = Folder::new();
    let click =
        |tick, at| format!("[{tick},{{\"pointer\":{at},\"pressed\":[\"MouseLeft\"],\"released\":[\"MouseLeft\"]}}]");
    let lines =
        ["[0,{\"size\":[160,160]}]".into(), click(5, "[20,18]"), click(10, "[150,150]"), "[30,null]".into()].join("\n");
    let mut clicks = [0; 2];
    let tick = |tick: &mut Tick| {
        clicks[0] += u32::from(tick.input.pressed(Key::MouseLeft));
        tick.overlay(|ui| {
            let button = egui::Button::new("").fill(egui::Color32::RED).min_size(egui::vec2(60.0, 30.0));
            let area = egui::Area::new(egui::Id::unique("panel")).fixed_pos([10.0, 10.0]);
            clicks[1] += u32::from(area.show(ui.ctx(), |ui| ui.add(button).clicked()).inner);
        });
    };
    headless(&folder, |options| options.replay = recording(&folder, &lines)).run(tick).unwrap();
    assert_eq!((clicks, read_png(&folder.path("shot.png")).pixel(40, 25)), ([1, 1], [255, 0, 0, 255]));
}

#[test]
fn effects_run_in_order_know_the_moment_and_spare_the_hud() {
    let effect = |body| Effect::from_wgsl(&format!("fn effect(uv: vec2f) -> vec4f {{ return {body}; }}")).unwrap();
    let chain = [
        effect("vec4f(post.time, post.parameter, post.pointer.x * post.strength, 1.0)").strength(0.4),
        effect("picture(uv).bgra"),
    ];
    let image = shot(&chain, |tick| {
        tick.set_parameter(1.0);
        tick.scene.start_hud();
        tick.scene.rect(Rect::new(0.0, 0.0, 9.0, 9.0), Color::hex(0x102030));
    });
    assert!(
        matches!((image.pixel(80, 80), image.pixel(4, 4)), ([51, 255, 127..=128, 255], [16, 32, 48, 255])),
        "{:?}",
        image.pixel(80, 80)
    );

    let tone = crate::sound::tone(440.0, 0.6);
    let image = shot(&[effect("vec4f(post.level, 0.0, 0.0, 1.0)")], |tick| {
        _ = (tick.index == 0).then(|| tick.audio.play(&tone))
    });
    assert_eq!(image.pixel(0, 0)[0], 153);
}

/// A scene, a HUD and a panel that all overlap, with an effect when asked.
struct Layered {
    effect: Option<Effect>,
    has_panel: bool,
}

impl Game for Layered {
    fn update(&mut self, tick: &mut Tick) {
        if self.has_panel {
            let panel = egui::Rect::from_x_y_ranges(60.0..=100.0, 0.0..=40.0);
            tick.overlay(|ui| _ = ui.painter().rect_filled(panel, 0.0, egui::Color32::from_black_alpha(128)));
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        frame.effects.extend(self.effect.clone());
        frame.scene.rect(Rect::new(0.0, 0.0, 160.0, 160.0), Color::hex(0xc80000));
        frame.scene.start_hud();
        frame.scene.rect(Rect::new(40.0, 0.0, 40.0, 40.0), Color::rgba(0.0, 0.8, 0.0, 0.5));
        frame.scene.rect(Rect::new(0.0, 100.0, 40.0, 40.0), Color::hex(0x203040)).additive();
    }
}

#[test]
fn effects_and_panels_come_and_go_over_either_back_ends_picture() {
    let swap = Effect::from_wgsl("fn effect(uv: vec2f) -> vec4f { return picture(uv).bgra; }").unwrap();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let app = headless(&Folder::new(), |options| (options.backend, options.screenshot) = (Some(backend), None));
        let mut game = Script::in_app(Layered { effect: None, has_panel: false }, |_| app);
        for (step, (has_effect, has_panel)) in
            [(false, false), (true, false), (true, true), (false, true), (false, false), (true, true)]
                .into_iter()
                .enumerate()
        {
            (game.effect, game.has_panel) = (has_effect.then(|| swap.clone()), has_panel);
            game.input().size = Vec2::splat(150.0 + (step / 2) as f32);
            let (image, [r, b]) = (game.wait(0.0).picture().unwrap(), if has_effect { [0, 200] } else { [200, 0] });
            let (hud, shade) = ([r / 2, 102, b / 2], if has_panel { 2 } else { 1 });
            for (x, y, wanted) in [
                (120, 120, [r, 0, b]),
                (50, 20, hud),
                (70, 20, hud.map(|channel| channel / shade)),
                (20, 120, [r + 32, 48, b + 64].map(|channel: u32| channel.min(255))),
            ] {
                let got = image.pixel(x, y);
                let is_near = wanted.iter().zip(got).all(|(wanted, got)| wanted.abs_diff(got.into()) <= 2);
                assert!(is_near && got[3] == 255, "{backend:?}, step {step}: {got:?} is not {wanted:?}");
            }
        }
    }
}

#[test]
fn a_headless_run_needs_a_graphics_driver_only_when_asked_to_use_one() {
    let folder = Folder::new();
    let run = "view star --headless --seconds 0.2 --timings --screenshot a.png";
    for (flags, variable, succeeds, message) in [
        ("", "", true, "back end: cpu"),
        ("--post trails --backend CPU", "gpu", true, "effects and panels are left out"),
        ("", "Gpu", false, "no graphics adapter found"),
        ("", "both", false, "expected auto, gpu or cpu"),
    ] {
        let mut command = folder.command(&format!("{run} {flags}"));
        let (succeeded, said) = outcome(without_drivers(&mut command).env("VECMORPH_BACKEND", variable));
        assert!(succeeded == succeeds && said.matches(message).count() == 1, "{flags}: {said}");
    }
    folder.assert_says(&format!("{run} --backend gpu"), 0, "back end: gpu, ");
}

#[test]
fn an_app_that_needs_the_gpu_gets_it_after_every_tick_or_is_refused() {
    struct Frames(Vec<bool>);
    impl Game for Frames {
        fn update(&mut self, _: &mut Tick) {}
        fn draw(&mut self, frame: &mut Frame) {
            self.0.push(frame.gpu.is_some());
        }
    }
    let folder = Folder::new();
    let run = |backend, has_screenshot: bool, set_up: fn(App) -> App| {
        let app = headless(&folder, |options| {
            (options.backend, options.seconds) = (Some(backend), Some(0.1));
            options.screenshot.take_if(|_| !has_screenshot);
        });
        let mut frames = Frames(Vec::new());
        set_up(app).play(&mut frames).map(|()| frames.0)
    };
    assert_eq!(run(Backend::Auto, true, |app| app).unwrap(), [false]);
    assert_eq!(run(Backend::Auto, true, App::needs_gpu).unwrap(), [true; 6]);
    assert_eq!(run(Backend::Auto, false, App::needs_gpu).unwrap(), [true; 6]);
    let refusal = run(Backend::Cpu, false, App::needs_gpu).unwrap_err().to_string();
    assert!(refusal.contains("needs the GPU back end; run it without --backend cpu"), "{refusal}");
}

#[test]
fn bloom_glows_around_what_is_bright_and_trails_follow_what_moves() {
    let moving = |tick: &mut Tick| _ = tick.scene.disc([4.0 * tick.index as f32, 80.0], 10.0, Color::WHITE);
    let [plain, bloom, trails] =
        [vec![], vec![Effect::bloom()], vec![Effect::trails()]].map(|effects| shot(&effects, moving));
    let gain = |image: &Image, x, y| image.pixel(x, y)[1] - plain.pixel(x, y)[1];
    assert!(gain(&bloom, 116, 95) > 15 && gain(&bloom, 5, 5) < 4);
    assert!(gain(&trails, 95, 80) > gain(&trails, 70, 80) && gain(&trails, 70, 80) > 20 && gain(&trails, 135, 80) == 0);
    for name in builtin::EFFECTS.names() {
        assert_ne!(shot(&[builtin::effect(name).unwrap()], moving), plain, "{name}");
    }
}

#[test]
fn a_bad_effect_names_its_line() {
    for (text, message) in [
        ("fn effect(uv: vec2f) -> vec4f {\n  return pictur(uv);\n}", "effect.wgsl:2: "),
        ("fn effect(uv: vec2f) -> vec4f {\n\n  return vec2f(1.0);\n}", "effect.wgsl:3: "),
        ("fn effect(uv: vec2f) -> vec4f {\n  return vec4f(1.0);\n", "effect.wgsl:2: is something left unfinished?"),
        ("fn main() {}", "must define `fn effect"),
        (
            "fn effect(uv: vec2f) -> vec4f { return mine; }\n@group(1) @binding(0) var<uniform> mine: vec4f;",
            "effect.wgsl:2: `mine` is bound for you",
        ),
    ] {
        let said = Effect::from_wgsl(text).unwrap_err().to_string();
        assert!(said.contains(message), "{said}");
    }
}
