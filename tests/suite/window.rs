//! The real window, under Xvfb, with real keys and clicks.
//!
//! On a busy machine, all that one `xdotool` sends may reach the program in a single frame. So where
//! a step needs the one before it to be over, a test waits for a sign of that, and never for a time.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use vecmorph::render::Image;

use crate::cli::{outcome, without_drivers};
use crate::sound::amplitude;
use crate::speaker::{Server, last_heard, wait_to_hear};
use crate::support::*;

pub struct Desktop {
    pub display: String,
    pub folder: Folder,
    _server: Running,
}

impl Desktop {
    pub fn new() -> Self {
        // `-r` keeps a key from repeating if its release is late.
        let arguments = ["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset", "-r"];
        let mut server =
            Running::start(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), folder: Folder::new(), _server: server }
    }

    fn try_tool(&self, program: &str, arguments: &str) -> Option<()> {
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .current_dir(self.folder.path(""))
            .stdout(Stdio::null());
        Running::start(&mut command).0.wait().unwrap().success().then_some(())
    }

    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &str) {
        assert!(self.try_tool(program, arguments).is_some(), "{program} {arguments}");
    }

    /// Keys are sent apart from this. After a search, `xdotool` sends them to the window that it
    /// found, and fails if that closes before a key is let go.
    #[track_caller]
    pub fn focus(&self) {
        self.tool("xdotool", "search --name vecmorph windowfocus --sync");
    }

    /// `None` if it fails, as it may while a window comes or goes.
    fn screenshot(&self) -> Option<Image> {
        self.try_tool("import", "-silent -window root PNG32:screen.png")?;
        Some(read_png(&self.folder.path("screen.png")))
    }

    #[track_caller]
    pub fn wait_to_see(&self, what: &str, seen: impl Fn(&Image) -> bool) {
        wait_for(what, || self.screenshot().filter(&seen));
    }

    #[track_caller]
    fn wait_for_title(&self, pattern: &str) {
        wait_for(pattern, || self.try_tool("xdotool", &format!("search --name {pattern}")));
    }
}

/// Makes two tests of each function that takes the name of a back end.
macro_rules! on_both_back_ends {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn cpu() {
                super::$test("cpu");
            }

            #[test]
            fn gpu() {
                super::$test("gpu");
            }
        }
    )+};
}

on_both_back_ends!(
    the_viewer_scrubs_zooms_pans_reloads_and_quits,
    a_bad_effect_is_reported_while_the_last_good_one_runs_and_a_resize_is_followed,
    the_editor_drags_a_vertex_saves_exports_and_asks_before_closing,
    a_scaled_display_gets_a_sharp_picture
);

fn the_viewer_scrubs_zooms_pans_reloads_and_quits(backend: &str) {
    let desktop = Desktop::new();
    let square = |last: &str| {
        format!(
            "[[point]]\nat = 0\npath = 'M0 0H1V1H0Z'\nfill = 'red'\n[[point]]\nat = 1\npath = 'M0 0H1V1H0Z'\nfill = '{last}'"
        )
    };
    desktop.folder.write("square.toml", square("blue"));
    let mut viewer = Running::start(
        desktop
            .folder
            .command("view square.toml --backend")
            .arg(backend)
            .env("DISPLAY", &desktop.display)
            .stderr(Stdio::null()),
    );
    let middle = |image: &Image| image.pixel(640, 330);
    desktop.wait_to_see("the shape", |image| middle(image) != [0, 0, 0, 255]);
    desktop.focus();
    desktop.tool("xdotool", "mousemove 640 330 key End");
    desktop.wait_to_see("the last anchor", |image| middle(image) == [0, 0, 255, 255]);
    desktop.tool("xdotool", "mousemove 632 678 click 1");
    desktop.wait_to_see("the half-way blend", |image| middle(image) == [128, 0, 128, 255]);
    desktop.tool("xdotool", "keydown Left");
    desktop.wait_to_see("the first anchor", |image| middle(image) == [255, 0, 0, 255]);
    desktop.tool("xdotool", "keyup Left key End mousemove 640 330 click --repeat 8 --delay 20 4");
    desktop.wait_to_see("a zoom", |image| image.pixel(100, 330) == [0, 0, 255, 255]);
    desktop.tool("xdotool", "mousedown 1 key f");
    desktop.wait_to_see("the whole shape again", |image| image.pixel(100, 330)[2] < 50 && middle(image)[2] == 255);
    desktop.tool("xdotool", "mousemove 840 330");
    desktop.wait_to_see("a pan", |image| image.pixel(1100, 330) == [0, 0, 255, 255] && image.pixel(500, 330)[2] < 50);
    desktop.tool("xdotool", "mouseup 1");

    let is_alarmed = |image: &Image| image.pixel(5, 5)[0] > 100;
    desktop.folder.write("square.toml", square("not a colour"));
    desktop.wait_to_see("an error over the last good shape", |image| {
        is_alarmed(image) && middle(image) == [0, 0, 255, 255]
    });
    std::fs::rename(desktop.folder.write("square.new", square("lime")), desktop.folder.path("square.toml")).unwrap();
    desktop.wait_to_see("the mended shape", |image| !is_alarmed(image) && middle(image) == [0, 255, 0, 255]);
    desktop.tool("xdotool", "key q");
    assert!(wait_for("the viewer to quit", || viewer.0.try_wait().unwrap()).success());
}

fn a_scaled_display_gets_a_sharp_picture(backend: &str) {
    let desktop = Desktop::new();
    desktop.folder.write("square.toml", "[[point]]\npath = 'M0 0H1V1H0Z'\nfill = 'red'");
    desktop.folder.run("view square.toml --headless --seconds 0.1 --screenshot plain.png");
    let left_edge = |image: &Image, y| (0..1280).find(|x| image.pixel(*x, y) == [255, 0, 0, 255]);
    let plain = left_edge(&read_png(&desktop.folder.path("plain.png")), 330).unwrap();
    let mut command = desktop.folder.command(&format!("view square.toml --mute --backend {backend}"));
    let _viewer = Running::start(command.env("DISPLAY", &desktop.display).env("WINIT_X11_SCALE_FACTOR", "2"));
    desktop.wait_to_see("an edge twice as far in, and one pixel wide", |image| {
        left_edge(image, 660).is_some_and(|x| x.abs_diff(2 * plain) <= 2 && image.pixel(x - 2, 660)[0] < 50)
    });
}

#[test]
fn a_window_is_drawn_on_the_cpu_with_a_software_adapter_or_none() {
    let desktop = Desktop::new();
    desktop.folder.write("square.toml", "[[point]]\npath = 'M0 0H1V1H0Z'\nfill = 'red'");
    desktop.folder.write("swap.wgsl", "fn effect(uv: vec2f) -> vec4f { return picture(uv).bgra; }");
    for (has_driver, color) in [(true, [0, 0, 255, 255]), (false, [255, 0, 0, 255])] {
        let mut command = desktop.folder.command("view square.toml --mute --timings --post swap.wgsl");
        command.env("DISPLAY", &desktop.display).env("VECMORPH_BACKEND", "Auto").stderr(Stdio::piped());
        if has_driver {
            command.env("WGPU_BACKEND", "gl").env("LIBGL_ALWAYS_SOFTWARE", "1");
        } else {
            without_drivers(&mut command);
        }
        let mut viewer = Running::start(&mut command);
        desktop.wait_to_see("the shape", |image| image.pixel(640, 330) == color);
        desktop.focus();
        desktop.tool("xdotool", "key q");
        assert!(wait_for("the viewer to quit", || viewer.0.try_wait().unwrap()).success());
        let said = std::io::read_to_string(viewer.0.stderr.take().unwrap()).unwrap();
        let warnings = said.matches("effects and panels are left out").count();
        assert!(said.contains("back end: cpu") && warnings == usize::from(!has_driver), "{said}");
    }
    let mut command = desktop.folder.command("view --mute --backend gpu");
    let (succeeded, said) = outcome(without_drivers(&mut command).env("DISPLAY", &desktop.display));
    assert!(!succeeded && said.contains("no graphics adapter found"), "{said}");
}

#[test]
fn a_shapes_sound_follows_the_parameter_in_the_viewer() {
    let desktop = Desktop::new();
    let folder = &desktop.folder;
    folder.write("hum.toml", "duration = 0.1\npoint = [{ at = 0, frequency = 300 }, { at = 1, frequency = 900 }]");
    folder.write("square.toml", "sound = 'hum.toml'\n[[point]]\npath = 'M0 0H1V1H0Z'\nfill = 'red'");
    let _server = Server::start(folder, "rate=48000");
    let _viewer =
        Running::start(folder.command("view square.toml").env("DISPLAY", &desktop.display).stderr(Stdio::null()));
    desktop.wait_to_see("the shape", |image| image.pixel(640, 330) == [255, 0, 0, 255]);
    desktop.focus();
    for (x, parameter) in [(632, 0.5), (348, 0.25)] {
        // Frequencies blend by pitch.
        let frequency_hz = 300.0 * 3f64.powf(parameter);
        // Nudging the pointer keeps it sounding for however long the recording takes.
        wait_for("the pitch of the parameter", || {
            desktop.tool(
                "xdotool",
                &format!("mousemove {} 678 click 1 sleep 0.1 mousemove {x} 678 click 1 sleep 0.2", x + 1),
            );
            last_heard(folder).filter(|frames| amplitude(frames, 0, frequency_hz) > 0.1)
        });
    }
    wait_to_hear(folder, "silence at rest", |frames| frames.iter().all(|frame| *frame == [0.0; 2]));
}

fn a_bad_effect_is_reported_while_the_last_good_one_runs_and_a_resize_is_followed(backend: &str) {
    let desktop = Desktop::new();
    let effect =
        |body: &str| desktop.folder.write("my.wgsl", format!("fn effect(uv: vec2f) -> vec4f {{\n  return {body};\n}}"));
    effect("vec4f(0.0, 1.0, step(0.5, uv.x), 1.0)");
    let mut command = desktop.folder.command(&format!("view --mute --post my.wgsl --backend {backend}"));
    let said = std::fs::File::create(desktop.folder.path("said")).unwrap();
    let _viewer = Running::start(command.env("DISPLAY", &desktop.display).stderr(said));
    desktop.wait_to_see("the effect", |image| image.pixel(500, 300) == [0, 255, 0, 255]);
    effect("oops");
    desktop.wait_to_see("an error over it", |image| {
        image.pixel(5, 5)[0] > 100 && image.pixel(500, 300) == [0, 255, 0, 255]
    });
    desktop.folder.wait_to_read("said", "my.wgsl:2: ");
    // The pauses only give it the chance to meet each state.
    desktop.tool(
        "xdotool",
        "search --name vecmorph windowsize 1 1 sleep 0.3 windowunmap sleep 0.3 windowmap windowsize 800 500",
    );
    desktop.wait_to_see("a smaller picture", |image| image.pixel(500, 300) == [0, 255, 255, 255]);
    effect("vec4f(0.0, 0.0, 1.0, 1.0)");
    desktop.wait_to_see("the mended effect", |image| image.pixel(5, 5) == [0, 0, 255, 255]);
}

#[test]
fn a_recorded_session_replays_to_the_same_picture_and_keys_are_let_go_with_the_focus() {
    let desktop = Desktop::new();
    let folder = &desktop.folder;
    let mut viewer =
        Running::start(folder.command("view --swarm 30 --mute --record a.jsonl").env("DISPLAY", &desktop.display));
    desktop.wait_to_see("the swarm", |image| image.pixel(5, 700) != [0, 0, 0, 255]);
    desktop.focus();
    desktop.tool("xdotool", "mousemove 300 200 click 4 keydown Right");
    folder.wait_to_read("a.jsonl", r#""held":["Right"]"#);
    desktop.tool("xdotool", "search --name vecmorph windowunmap --sync");
    folder.wait_to_read("a.jsonl", r#""released":["Right"]"#);
    viewer.signal("INT");
    assert!(viewer.0.wait().unwrap().success());
    folder.run("view --swarm 30 --headless --replay a.jsonl --record b.jsonl --screenshot a.png");
    folder.run("view --swarm 30 --headless --replay b.jsonl --screenshot b.png");
    let [a, b] = ["a.jsonl", "b.jsonl"].map(|name| std::fs::read_to_string(folder.path(name)).unwrap());
    assert!(a == b && a.contains(r#""scroll":"#), "{a}");
    assert!(read_png(&folder.path("a.png")) == read_png(&folder.path("b.png")));
}

#[test]
fn a_recording_outlives_a_process_that_is_ended_with_no_warning() {
    let desktop = Desktop::new();
    let folder = &desktop.folder;
    let viewer = Running::start(folder.command("view star --mute --record a.jsonl").env("DISPLAY", &desktop.display));
    desktop.wait_to_see("the strip", |image| image.pixel(5, 700) != [0, 0, 0, 255]);
    desktop.focus();
    desktop.tool("xdotool", "key End");
    folder.wait_to_read("a.jsonl", "End");
    drop(viewer);
    folder.run("view star --headless --replay a.jsonl");
}

#[test]
fn a_letter_is_the_key_that_types_it_on_any_layout_and_the_recording_replays_alike() {
    let desktop = Desktop::new();
    let folder = &desktop.folder;
    folder.write("square.toml", "[[point]]\npath = 'M0 0H1V1H0Z'\nfill = 'red'");
    // X's codes for keys that must not quit, for the one that shows borders, and for the one that quits.
    for (layout, idle, b, q) in [("fr", 24, 56, 38), ("us -variant dvorak", 24, 57, 53), ("ru", 38, 56, 24)] {
        desktop.tool("setxkbmap", layout);
        let mut command = folder.command("view square.toml --mute --timings --record a.jsonl");
        let mut viewer = Running::start(command.env("DISPLAY", &desktop.display).stderr(Stdio::piped()));
        desktop.wait_to_see("the shape", |image| image.pixel(640, 330) == [255, 0, 0, 255]);
        desktop.focus();
        desktop.tool("xdotool", &format!("key {idle} key {b}"));
        let is_faded = |image: &Image| (80..120).contains(&image.pixel(640, 330)[0]);
        desktop.wait_to_see("the borders", is_faded);
        desktop.tool("xdotool", &format!("key {q}"));
        assert!(wait_for("the viewer to quit", || viewer.0.try_wait().unwrap()).success());
        let said = std::io::read_to_string(viewer.0.stderr.take().unwrap()).unwrap();
        assert_eq!(said.matches("whole frame: median").count(), 1, "{said}");
        let recording = std::fs::read_to_string(folder.path("a.jsonl")).unwrap();
        assert!(recording.lines().nth(1).unwrap().contains("layout"), "{layout} is known from the first tick");
        folder.run("view square.toml --headless --replay a.jsonl --screenshot a.png");
        assert!(is_faded(&read_png(&folder.path("a.png"))), "{layout}");
    }
}

#[test]
fn the_viewer_follows_its_working_folder_being_deleted_and_made_again() {
    let desktop = Desktop::new();
    let folder = &desktop.folder;
    let write = |fill: &str| folder.write("art/a.toml", format!("[[point]]\npath = 'M0 0H1V1H0Z'\nfill = '{fill}'"));
    write("red");
    let mut command = folder.command("view a.toml --mute");
    command.current_dir(folder.path("art")).env("DISPLAY", &desktop.display).stderr(Stdio::null());
    let _viewer = Running::start(&mut command);
    desktop.wait_to_see("the shape", |image| image.pixel(640, 330) == [255, 0, 0, 255]);
    std::fs::remove_dir_all(folder.path("art")).unwrap();
    write("black");
    desktop.wait_to_see("the new shape on a pale backdrop", |image| {
        image.pixel(640, 330) == [0, 0, 0, 255] && image.pixel(200, 330)[1] > 200
    });
}

fn the_editor_drags_a_vertex_saves_exports_and_asks_before_closing(backend: &str) {
    let desktop = Desktop::new();
    let (folder, text) = (
        &desktop.folder,
        "# Mine\n[[point]]\noutline = [\n  [0, 0],\n  [9, 0],\n  [9, 9], # this one\n  [0, 9],\n]\nfill = 'red'\n",
    );
    let read = || std::fs::read_to_string(folder.path("square.toml")).unwrap();
    folder.write("square.toml", text);
    let mut command = folder.command(&format!("edit --mute square.toml --timings --backend {backend}"));
    let mut editor = Running::start(command.env("DISPLAY", &desktop.display).stderr(Stdio::piped()));
    desktop.wait_to_see("the square", |image| image.pixel(500, 350) == [255, 0, 0, 255]);
    desktop.focus();
    // Another, since the first may have caught a frame half shown.
    let screen = wait_for("a picture", || desktop.screenshot());
    let (x, y) = (
        (500..).find(|x| screen.pixel(*x, 350)[0] < 128).unwrap(),
        (350..).find(|y| screen.pixel(500, *y)[0] < 128).unwrap(),
    );
    desktop.tool("xdotool", &format!("mousemove {x} {y} mousedown 1 mousemove {} {y}", x + 100));
    desktop.wait_to_see("the vertex move", |image| image.pixel(x + 50, y - 20) == [255, 0, 0, 255]);
    desktop.tool("xdotool", "mouseup 1");
    let saved = wait_for("the file to be saved", || {
        // Keys do nothing until the frame after a drag's end.
        desktop.tool("xdotool", "key ctrl+s");
        Some(read()).filter(|saved| saved != text)
    });
    let changed: Vec<_> = saved.lines().filter(|line| !text.contains(line)).collect();
    assert!(
        matches!(changed[..], [line] if line.starts_with("  [11.") && line.ends_with(", 9], # this one")),
        "{saved}"
    );

    let is_bare = |image: &Image| image.pixel(400, 250) == [255, 0, 0, 255];
    desktop.tool("xdotool", "key ctrl+e");
    desktop.wait_to_see("the export's dialog", |image| !is_bare(image));
    desktop.tool("xdotool", "key Return");
    wait_for("the export", || folder.path("square.gif").exists().then_some(()));
    desktop.wait_to_see("the canvas after the export", is_bare);
    desktop.tool("xdotool", "key Down");
    desktop.wait_for_title(r"toml\*");
    desktop.tool("xdotool", "key ctrl+q");
    desktop.wait_to_see("a question over a dimmed canvas", |image| (50..200).contains(&image.pixel(400, 250)[0]));
    desktop.tool("xdotool", "key Escape");
    desktop.wait_to_see("the canvas after the question", is_bare);
    desktop.tool("xdotool", "key ctrl+z");
    desktop.wait_for_title(r"toml[^*]");
    desktop.tool("xdotool", "key ctrl+q");
    assert!(wait_for("the editor to close", || editor.0.try_wait().unwrap()).success());
    let said = std::io::read_to_string(editor.0.stderr.take().unwrap()).unwrap();
    assert!(said.contains(&format!("back end: {backend}")), "{said}");
}
