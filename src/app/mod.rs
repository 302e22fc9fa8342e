//! Runs a program at a fixed step, in a window or without one.
//!
//! A program is its own state plus [`Input`] as data. It never sees the window, so it runs the same
//! under `--headless`.

#[cfg(feature = "gamepad")]
mod gamepads;
mod logger;
mod options;
mod output;
#[cfg(feature = "egui")]
mod overlay;
mod painter;
mod replay;
mod runner;
mod script;
mod surface;
mod timings;
mod window;

use std::path::Path;

pub use logger::log_to_stderr;
pub use options::Options;
use output::Output;
use runner::Runner;
pub use script::Script;

use crate::assets::{Live, Watcher};
use crate::color::Color;
use crate::error::Result;
use crate::geom::{UVec2, Vec2};
use crate::input::Input;
use crate::morph::Morph;
use crate::render::Effect;
use crate::scene::Scene;
use crate::sound::{Audio, Sound};
use crate::source::Reference;

/// The background that programs start with.
pub const NIGHT: Color = Color::hex(0x0d0f1c);

/// One fixed step of a program.
#[non_exhaustive]
pub struct Tick<'a> {
    /// What the user is doing.
    pub input: &'a Input,
    /// Empty at the start of each tick. What is drawn here is shown until the next.
    pub scene: &'a mut Scene,
    /// Plays sounds.
    pub audio: &'a Audio,
    /// Random numbers that follow `--seed`.
    pub random: &'a mut fastrand::Rng,
    /// The length of a tick in seconds.
    pub dt: f32,
    /// How many ticks came before this one.
    pub index: u64,
    requests: &'a mut Requests,
    #[cfg(feature = "egui")]
    overlay: &'a mut overlay::Overlay,
}

/// What ticks have asked of the runner.
#[derive(Default)]
struct Requests {
    quit: bool,
    toggles_fullscreen: bool,
    size: Option<Vec2>,
    parameter: f32,
}

impl Tick<'_> {
    /// Simulated seconds since the start.
    pub fn seconds(&self) -> f32 {
        (self.index as f64 * f64::from(self.dt)) as f32
    }

    /// Ends the program after this tick.
    pub fn quit(&mut self) {
        self.requests.quit = true;
    }

    /// Fills the screen with the window, or stops doing so. F11 does this in every app.
    pub fn toggle_fullscreen(&mut self) {
        self.requests.toggles_fullscreen ^= true;
    }

    /// Asks for a window of `size` pixels, or as much of that as the display has. The desktop may refuse.
    pub fn resize_window(&mut self, size: impl Into<Vec2>) {
        self.requests.size = Some(size.into().max(Vec2::ONE).min(Vec2::splat(crate::limits::SIDE_PX as f32)));
    }

    /// Sets the parameter that effects are given.
    pub fn set_parameter(&mut self, parameter: f32) {
        self.requests.parameter = parameter;
    }

    /// Shows egui's windows or panels over the picture until the next tick. Call it once a tick at
    /// most. Clicks and keys that egui takes are missing from the next ticks' input.
    #[cfg(feature = "egui")]
    pub fn overlay(&mut self, contents: impl FnMut(&mut egui::Ui)) {
        self.overlay.show(contents);
    }
}

/// One picture of a program. Several may fall between two ticks, or none.
#[non_exhaustive]
pub struct Frame<'a> {
    /// Holds what the last tick drew; add to it.
    pub scene: &'a mut Scene,
    /// Effects for this frame alone, which come before the app's own. It starts empty.
    pub effects: &'a mut Vec<Effect>,
    /// Tells what is being heard.
    pub audio: &'a Audio,
    /// The window's size in pixels.
    pub size: Vec2,
    /// How far time has moved past the last tick, in ticks from 0 to 1. Mix the state before that
    /// tick with the state after it by this much, and motion is smooth at any frame rate.
    pub between: f32,
    /// Simulated seconds since the start, `between` included.
    pub seconds: f32,
    /// The smoothed wall-clock time from one frame to the next; `None` with no window.
    pub frame_ms: Option<f32>,
}

/// A program that keeps its rules apart from its drawing. Any closure that takes a [`Tick`] is a
/// simpler one: see [`App::run`].
pub trait Game {
    /// Advances by one tick.
    fn update(&mut self, tick: &mut Tick);

    /// Adds to the picture. Nothing that the rules depend on may change here.
    fn draw(&mut self, frame: &mut Frame);
}

impl<G: Game + ?Sized> Game for &mut G {
    fn update(&mut self, tick: &mut Tick) {
        G::update(self, tick);
    }

    fn draw(&mut self, frame: &mut Frame) {
        G::draw(self, frame);
    }
}

struct Sketch<F>(F);

impl<F: FnMut(&mut Tick)> Game for Sketch<F> {
    fn update(&mut self, tick: &mut Tick) {
        (self.0)(tick);
    }

    fn draw(&mut self, _: &mut Frame) {}
}

/// Sets up a program and runs it.
///
/// ```no_run
/// use vecmorph::prelude::*;
///
/// fn main() -> Result<()> {
///     let mut app = App::new("Blob");
///     let blob = app.load_shape("shapes/star.toml")?;
///     app.run(move |tick| {
///         let t = 0.5 + 0.5 * tick.seconds().sin();
///         tick.scene.draw(&blob).at(tick.input.pointer).scale(8.0).morph(t);
///     })
/// }
/// ```
pub struct App {
    title: String,
    options: Options,
    size: UVec2,
    ticks_per_second: u32,
    output: Output,
    effects: Vec<Live<Effect>>,
    /// Reloads files as they are saved, for as long as the app runs. Its errors are shown in the window.
    pub watcher: Watcher,
}

impl App {
    /// An app that takes its [`Options`] from the command line, and exits if they are wrong.
    pub fn new(title: &str) -> Self {
        Self::with_options(title, Options::from_command_line(title))
    }

    /// An app for a program that reads its own command line.
    pub fn with_options(title: &str, options: Options) -> Self {
        log_to_stderr();
        Self {
            title: title.into(),
            options,
            size: UVec2::new(1280, 720),
            ticks_per_second: 60,
            output: Output::new(),
            effects: Vec::new(),
            watcher: Watcher::default(),
        }
    }

    /// Sets the window's first size in pixels, 1280×720 unless given.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: UVec2::new(width, height), ..self }
    }

    /// Sets the rate of ticks, 60 a second unless given.
    pub fn ticks_per_second(self, rate: u32) -> Self {
        Self { ticks_per_second: rate.max(1), ..self }
    }

    /// Loads a shape file, and reloads it whenever it is saved.
    pub fn load_shape(&mut self, path: impl AsRef<Path>) -> Result<Live<Morph>> {
        self.watcher.load(path.as_ref(), |path, files| {
            let morph = Morph::load(path)?;
            morph.shape().warnings.iter().for_each(|warning| log::warn!("{warning}"));
            morph.pair_all();
            files.extend_from_slice(&morph.shape().includes);
            Ok(morph)
        })
    }

    /// Loads a sound file, and reloads it whenever it is saved.
    pub fn load_sound(&mut self, path: impl AsRef<Path>) -> Result<Live<Sound>> {
        self.watcher.load(path.as_ref(), |path, _| Sound::load(path))
    }

    /// Passes the picture through `effect`, after those added before and ahead of any `--post`.
    pub fn add_effect(&mut self, effect: Effect) {
        self.effects.push(Live::fixed(effect));
    }

    /// Adds the effect in a WGSL file, and reloads it whenever it is saved; or a built-in one by name.
    pub fn load_effect(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let effect = match Reference::new(Path::new(""), path.as_ref()) {
            Reference::File(path) => self.watcher.load(&path, |path, _| Effect::load(path))?,
            Reference::BuiltIn(name) => Live::fixed(crate::builtin::effect(&name)?),
        };
        self.effects.push(effect);
        Ok(())
    }

    /// Plays sounds once the app runs. No sound card is opened until something is played.
    pub fn audio(&self) -> &Audio {
        self.output.audio()
    }

    /// Calls `tick` at the fixed rate until the window closes.
    pub fn run(self, tick: impl FnMut(&mut Tick)) -> Result<()> {
        self.play(&mut Sketch(tick))
    }

    /// Runs `game` until it quits or the window closes.
    pub fn play(self, game: &mut impl Game) -> Result<()> {
        let headless = self.options.headless;
        let runner: &mut Runner<dyn Game> = &mut Runner::new(self, game)?;
        if headless { runner.run_headless() } else { window::run(runner) }?;
        runner.finish()
    }
}
