//! An orbit viewer: bodies, spacecraft and planned burns, from low orbit to the whole solar system.
//!
//! `cargo run --release --example orbits [-- SCENARIO.toml]`

mod eye;
mod flight;
mod kepler;
mod panels;
mod scenario;
mod sky;
mod system;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Parser;
use eye::Eye;
use sky::Sky;
use system::{Object, System};
use vecmorph::app::Options;
use vecmorph::assets::Live;
use vecmorph::prelude::*;
use vecmorph::source::Source;

/// Simulated seconds for each real one.
const WARPS: [f64; 9] = [1.0, 10.0, 60.0, 600.0, 3600.0, 21_600.0, 172_800.0, 2_592_000.0, 31_557_600.0];
/// A press that moves further is a drag.
const CLICK_PX: f32 = 4.0;

/// An orbit viewer
#[derive(Parser)]
struct Args {
    /// Reloaded as it is saved [default: the solar system]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

/// What keys and panels both ask for.
#[derive(Clone, Copy)]
enum Command {
    Select(Object),
    Frame,
    Slower,
    Faster,
    Pause,
    Restart,
    TogglePanels,
}

struct Orbits {
    scenario: Live<Arc<System>>,
    /// The version of the scenario that `system` started as.
    start: Arc<System>,
    system: System,
    selected: Object,
    eye: Eye,
    /// In `WARPS`.
    warp: usize,
    is_paused: bool,
    shows_panels: bool,
    /// How far the pointer has moved, while a press that missed the panels lasts.
    dragged_px: Option<f32>,
    frame_ms: Option<f32>,
    sky: Sky,
}

impl Orbits {
    fn new(scenario: Live<Arc<System>>) -> Result<Self> {
        let start = scenario.get();
        let (system, selected) = (System::clone(&start), start.first_selected);
        Ok(Self {
            eye: Eye::new(10.0 * system.radius(selected).max(system.state(selected).position.length().min(1e4))),
            warp: 2,
            is_paused: false,
            shows_panels: true,
            dragged_px: None,
            frame_ms: None,
            sky: Sky::new()?,
            scenario,
            start,
            system,
            selected,
        })
    }

    /// The radius that holds the selection's children; with none, its own orbit.
    fn family_radius(&self) -> f64 {
        let reach = |object| {
            let (orbit, now) = (self.system.orbit(object)?.1, self.system.state(object).position.length());
            Some(if orbit.apoapsis().is_finite() { orbit.apoapsis() } else { now })
        };
        let children = self.system.children(self.selected).filter_map(reach).reduce(f64::max);
        children.unwrap_or_else(|| match self.selected {
            Object::Body(index) => 3.0 * self.system.bodies[index].radius,
            Object::Craft(_) => 2.0 * reach(self.selected).unwrap_or(0.0),
        })
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Select(object) => {
                self.eye.glide_from(self.system.offset(self.selected, object));
                self.selected = object;
            }
            Command::Frame => self.eye.frame(self.family_radius()),
            Command::Slower => self.warp = self.warp.saturating_sub(1),
            Command::Faster => self.warp = (self.warp + 1).min(WARPS.len() - 1),
            Command::Pause => self.is_paused ^= true,
            Command::Restart => self.system = System::clone(&self.start),
            Command::TogglePanels => self.shows_panels ^= true,
        }
    }

    fn commands(&mut self, input: &Input) -> Vec<Command> {
        let keys = [
            (Key::F, Command::Frame),
            (Key::Comma, Command::Slower),
            (Key::Period, Command::Faster),
            (Key::Space, Command::Pause),
            (Key::R, Command::Restart),
            (Key::H, Command::TogglePanels),
            (Key::Backspace, Command::Select(self.system.parent(self.selected).unwrap_or(self.selected))),
        ];
        let mut commands: Vec<_> = keys.into_iter().filter(|(key, _)| input.pressed(*key)).map(|pair| pair.1).collect();
        if input.pressed_any([Key::BracketLeft, Key::BracketRight]) {
            let tree = self.system.tree();
            let index = tree.iter().position(|(object, _)| *object == self.selected).unwrap_or(0);
            let step = if input.pressed(Key::BracketLeft) { tree.len() - 1 } else { 1 };
            commands.push(Command::Select(tree[(index + step) % tree.len()].0));
        }
        self.dragged_px =
            self.dragged_px.map(|px| px + input.motion.length()).or(input.pressed(Key::MouseLeft).then_some(0.0));
        if self.dragged_px.take_if(|_| input.released(Key::MouseLeft)).is_some_and(|px| px < CLICK_PX) {
            let marked = sky::marked(&self.system, self.selected, &self.eye.camera(), input.size).into_iter();
            let distances = marked.map(|(object, pixel)| (object, pixel.distance(input.pointer)));
            let nearest = distances.filter(|(_, px)| *px < sky::RING_PX).min_by(|a, b| a.1.total_cmp(&b.1));
            commands.extend(nearest.map(|(object, _)| Command::Select(object)));
        }
        commands
    }

    /// Carries the clock and the selection over to a scenario that was saved anew.
    fn follow_file(&mut self) {
        let saved = self.scenario.get();
        if !Arc::ptr_eq(&saved, &self.start) {
            self.selected = saved.find(self.system.name(self.selected)).unwrap_or(saved.first_selected);
            let elapsed = std::mem::replace(&mut self.system, System::clone(&saved)).time;
            self.system.advance(elapsed);
            self.start = saved;
        }
    }
}

impl Game for Orbits {
    fn update(&mut self, tick: &mut Tick) {
        self.follow_file();
        self.system.advance(if self.is_paused { 0.0 } else { WARPS[self.warp] * f64::from(tick.dt) });
        let is_dragging = self.dragged_px.is_some() || tick.input.held(Key::MouseRight);
        let mut commands = self.commands(tick.input);
        if self.shows_panels {
            tick.overlay(|ui| panels::show(ui, self, &mut commands));
        }
        commands.into_iter().for_each(|command| self.obey(command));
        self.eye.steer(tick.input, is_dragging, self.system.radius(self.selected), tick.dt.into());
        if tick.input.pressed(Key::Escape) {
            tick.quit();
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        self.frame_ms = frame.frame_ms;
        self.sky.draw(frame, &self.system, self.selected, &self.eye.camera(), self.eye.target());
    }
}

fn main() -> Result<()> {
    let Args { scenario, options } = Args::parse();
    let mut app = App::with_options("Orbits", options);
    let scenario = match scenario {
        Some(path) => app.watcher.load(&path, |path, _| scenario::read(&Source::read(path)?).map(Arc::new))?,
        None => Live::fixed(Arc::new(scenario::built_in()?)),
    };
    app.play(&mut Orbits::new(scenario)?)
}
