//! Times the editor on files of 10,000 parts, with its canvas drawn on the CPU.
//!
//! `cargo test --release --bin vecmorph benchmark -- --ignored --nocapture`

use std::io::Write;
use std::process::Command;
use std::time::Instant;

use eframe::egui::{self, Event, Key, Modifiers, Pos2};

use super::Desk;
use crate::edit::canvas::viewport::Viewport;
use crate::edit::{Editor, widgets};

const SIDE: usize = 100;

/// Half of its parts are straight and half are curved.
fn file(heading: &str, table: &str) -> String {
    let part = |index: usize| {
        let (x, y) = (10 * (index % SIDE), 10 * (index / SIDE));
        let outline = match index % 2 {
            0 => format!("outline = [[{x}, {y}], [{0}.5, {y}], [{0}.5, {1}.5], [{x}, {1}.5]]", x + 8, y + 8),
            _ => format!("path = 'M{x} {y} h8 c1 3 1 6 0 8 c-3 1 -6 1 -8 0 z'"),
        };
        format!("{table} # {index}\n{outline}\nfill = '#{:06x}'\n\n", (index * 0x9e3779) & 0xffffff | 0x404040)
    };
    heading.to_owned() + &(0..SIDE * SIDE).map(part).collect::<String>()
}

struct Window(egui::Context, Editor);

impl Window {
    /// The milliseconds that a frame takes, up to its triangles.
    fn frame(&mut self, events: Vec<Event>) -> f32 {
        let screen_rect = Some(egui::Rect::from_min_size(Pos2::ZERO, egui::vec2(1280.0, 720.0)));
        let started = Instant::now();
        let mut output =
            self.0.run_ui(egui::RawInput { events, screen_rect, ..Default::default() }, |ui| self.1.show(ui));
        self.0.tessellate(std::mem::take(&mut output.shapes), 1.0);
        output.textures_delta.clear();
        1000.0 * started.elapsed().as_secs_f32()
    }

    fn settle(&mut self) {
        while self.frame(Vec::new()) >= 0.0 && self.1.canvas.picture.is_busy() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    /// Down and up again, in two frames.
    fn key(&mut self, modifiers: Modifiers, key: Key) -> f32 {
        let event = |pressed| vec![Event::Key { key, physical_key: None, pressed, repeat: false, modifiers }];
        self.frame(event(true)) + self.frame(event(false))
    }

    /// The median and the longest frame of a drag, and the one in which it ends.
    fn drag(&mut self, from: [f32; 2]) -> [f32; 3] {
        let canvas = &self.1.canvas;
        let from = Pos2::from((canvas.corner + canvas.to_pixels().transform_point2(from.into())).to_array());
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.frame(vec![Event::PointerMoved(from)]);
        self.frame(vec![button(from, true)]);
        let at = |step: u8| from + egui::vec2(0.25, 0.1) * f32::from(step);
        let mut frames: Vec<_> = (20..120).map(|step| self.frame(vec![Event::PointerMoved(at(step))])).collect();
        frames.sort_by(f32::total_cmp);
        let times = [frames[frames.len() / 2], frames[frames.len() - 1], self.frame(vec![button(at(119), false)])];
        self.settle();
        times
    }
}

fn peak_megabytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()? / 1024)
}

#[test]
#[ignore = "a benchmark"]
fn ten_thousand_parts() {
    // Peak memory is counted for a whole process, so each file gets a process of its own.
    const CHOSEN: &str = "VECMORPH_BENCHMARK_FILE";
    let chosen = std::env::var(CHOSEN).ok();
    for (name, heading, table) in
        [("parts of one keyframe", "[[point]]\n", "[[point.part]]"), ("layers", "", "[[group]]")]
    {
        match &chosen {
            Some(chosen) if chosen == name => measure(name, &file(heading, table)),
            Some(_) => {}
            None => {
                let mut child = Command::new(std::env::current_exe().unwrap());
                assert!(
                    child
                        .args(["ten_thousand_parts", "--ignored", "--quiet"])
                        .env(CHOSEN, name)
                        .status()
                        .unwrap()
                        .success()
                );
            }
        }
    }
}

fn measure(name: &str, text: &str) {
    let desk = Desk::with(text);
    let mut window = Window(egui::Context::default(), Editor::new(desk.open("art.toml"), Default::default(), true));
    widgets::apply_theme(&window.0);
    window.1.canvas.viewport = Viewport::on_cpu(&window.0).unwrap();
    window.settle();
    let one = window.drag([504.0, 504.0]);
    window.key(Modifiers::COMMAND, Key::A);
    let all = window.drag([204.0, 204.0]);
    let (before, nudge) = (window.1.project.revision, window.key(Modifiers::NONE, Key::ArrowRight));
    window.settle();
    assert!(window.1.project.revision > before && window.1.failure.is_none());
    let drag = |[median, longest, end]: [f32; 3]| {
        format!("{median:.1} ms a frame ({longest:.1} at most), and {end:.0} ms to let go")
    };
    let peak = peak_megabytes().unwrap_or(0);
    let report = format!(
        "10,000 {name}\n  dragging one: {}\n  dragging all: {}\n  nudging all: {nudge:.0} ms\n  peak memory: {peak} MB\n",
        drag(one),
        drag(all)
    );
    std::io::stdout().write_all(report.as_bytes()).unwrap();
}
