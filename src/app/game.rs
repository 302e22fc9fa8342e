//! What a program is to the runner, and what it is given for each tick and each frame.

use crate::color::Color;
use crate::geom::Vec2;
use crate::input::{Input, Layout};
use crate::render::{Effect, Gpu};
use crate::scene::Scene;
use crate::sound::Audio;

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
    pub(super) requests: &'a mut Requests,
    #[cfg(feature = "egui")]
    pub(super) overlay: &'a mut super::overlay::Overlay,
}

/// What ticks have asked of the runner.
#[derive(Default)]
pub struct Requests {
    pub quit: bool,
    pub toggles_fullscreen: bool,
    pub size: Option<Vec2>,
    pub parameter: f32,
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
    /// Names keys for hints.
    pub layout: &'a Layout,
    /// The window's size in pixels.
    pub size: Vec2,
    /// How far time has moved past the last tick, in ticks from 0 to 1. Mix the state before that
    /// tick with the state after it by this much, and motion is smooth at any frame rate.
    pub between: f32,
    /// Simulated seconds since the start, `between` included.
    pub seconds: f32,
    /// The smoothed wall-clock time from one frame to the next; `None` with no window.
    pub frame_ms: Option<f32>,
    /// What the scene is about to be drawn with, for a compute pass of your own; `None` on the CPU back
    /// end. See [`App::needs_gpu`](super::App::needs_gpu). A GPU that is lost is replaced, so keep a clone
    /// with whatever you make on it, and make that again once the clone's [`check`](Gpu::check) fails.
    pub gpu: Option<&'a Gpu>,
}

/// A program that keeps its rules apart from its drawing. Any closure that takes a [`Tick`] is a
/// simpler one: see [`App::run`](super::App::run).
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

/// A closure as a game.
pub struct Sketch<F>(pub F);

impl<F: FnMut(&mut Tick)> Game for Sketch<F> {
    fn update(&mut self, tick: &mut Tick) {
        (self.0)(tick);
    }

    fn draw(&mut self, _: &mut Frame) {}
}
