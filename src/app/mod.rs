//! Runs a program at a fixed step, in a window or without one.
//!
//! A program is its own state plus [`Input`](crate::input::Input) as data. It never sees the window, so it runs the same
//! under `--headless`.

mod audio;
mod compositor;
mod cpu_painter;
#[cfg(not(on_page))]
mod framebuffer;
mod game;
#[cfg(feature = "gamepad")]
mod gamepads;
mod gpu_painter;
mod headless;
mod keyboard;
mod logger;
mod options;
#[cfg(feature = "egui")]
mod overlay;
mod pass;
mod replay;
mod runner;
#[cfg_attr(on_page, path = "canvas.rs")]
mod screen;
mod script;
mod setup;
mod swapchain;
mod timings;
mod video;
mod window;
#[cfg(target_os = "linux")]
mod x11;

use game::Sketch;
pub use game::{Frame, Game, NIGHT, Tick};
pub use logger::log_to_stderr;
pub use options::Options;
pub use pass::{Order, Pass};
use runner::Runner;
pub use script::Script;
pub use setup::App;

use crate::error::Result;

impl App {
    /// Calls `tick` at the fixed rate until the window closes.
    pub fn run(self, tick: impl FnMut(&mut Tick)) -> Result<()> {
        self.play(&mut Sketch(tick))
    }

    /// Runs `game` until it quits or the window closes.
    ///
    /// Cmd+Q on macOS ends the process without a return from here, so save things as they change.
    pub fn play(self, game: &mut impl Game) -> Result<()> {
        crate::output::handle_signals();
        let backend = self.backend()?;
        let runner: &mut Runner<dyn Game> = &mut Runner::new(self, game)?;
        if runner.app.options.headless { headless::run(runner, backend) } else { window::run(runner, backend) }
    }
}
