//! Steps a game through simulated time. It knows nothing of windows.

use super::{App, Frame, Game, NIGHT, Tick};
use crate::error::Result;
use crate::input::Input;
use crate::render::{Gpu, Offscreen};
use crate::scene::Scene;

/// The most time that one frame catches up on. After a longer stall the game has simply paused.
const LONGEST_STEP: f64 = 0.25;

pub struct Runner<'a> {
    pub app: App,
    pub input: Input,
    pub finished: bool,
    game: &'a mut dyn Game,
    scene: Scene,
    /// Where the last tick's drawing ends.
    mark: [usize; 4],
    random: fastrand::Rng,
    ticks: u64,
    /// Time that has passed and has not been simulated yet, in ticks.
    owed: f64,
}

impl<'a> Runner<'a> {
    pub fn new(app: App, game: &'a mut dyn Game) -> Self {
        let (mut input, mut scene) = (Input::default(), Scene::new());
        input.size = app.size.as_vec2();
        input.pointer = input.size / 2.0;
        scene.background = NIGHT;
        let random = app.options.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
        Self { app, input, finished: false, game, mark: scene.mark(), scene, random, ticks: 0, owed: 1.0 }
    }

    fn tick(&mut self) {
        let rate = f64::from(self.app.ticks_per_second);
        self.scene.clear();
        let Self { input, scene, random, app, .. } = self;
        let mut tick =
            Tick { input, scene, random, audio: app.audio(), dt: rate.recip() as f32, index: self.ticks, quit: false };
        self.game.update(&mut tick);
        self.ticks += 1;
        self.finished =
            tick.quit || self.app.options.seconds.is_some_and(|seconds| self.ticks as f64 >= (seconds * rate).round());
        self.app.output.advance(rate.recip(), self.app.options.mute || self.app.options.headless);
        self.mark = self.scene.mark();
        self.input.end_tick();
    }

    /// Runs the ticks that `seconds` of real time call for.
    pub fn advance(&mut self, seconds: f64) {
        self.owed += seconds.min(LONGEST_STEP) * f64::from(self.app.ticks_per_second);
        while self.owed >= 1.0 && !self.finished {
            self.owed -= 1.0;
            self.tick();
        }
    }

    pub fn frame(&mut self, frame_ms: Option<f32>) -> &Scene {
        self.scene.rewind(self.mark);
        self.game.draw(&mut Frame {
            scene: &mut self.scene,
            audio: self.app.audio(),
            size: self.input.size,
            between: self.owed.min(1.0) as f32,
            frame_ms,
        });
        &self.scene
    }

    pub fn run_headless(mut self) -> Result<()> {
        while !self.finished {
            self.tick();
        }
        let Some(path) = self.app.options.screenshot.clone() else { return Ok(()) };
        Offscreen::new(&Gpu::new()?, self.input.size.as_uvec2())?.render(self.frame(None))?.save_png(path)
    }
}
