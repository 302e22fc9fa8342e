//! Plays a game from code, for its tests.

use std::ops::{Deref, DerefMut};

use super::game::Game;
use super::headless::HeadlessPainter;
use super::options::Options;
use super::runner::Runner;
use super::setup::App;
use crate::error::Result;
use crate::geom::Vec2;
use crate::input::{Input, Key};
use crate::render::Image;

/// Runs a game on scripted input, with no window or sound. It derefs to the game.
///
/// ```
/// use vecmorph::app::Script;
/// use vecmorph::prelude::*;
///
/// struct Walk(f32);
///
/// impl Game for Walk {
///     fn update(&mut self, tick: &mut Tick) {
///         self.0 += tick.input.axis(Key::Left, Key::Right);
///     }
///     fn draw(&mut self, _: &mut Frame) {}
/// }
///
/// let mut script = Script::new(Walk(0.0));
/// assert_eq!(script.hold([Key::Right], 0.5).tap(Key::Left).0, 29.0);
/// ```
pub struct Script<G>(Runner<G>, Option<HeadlessPainter>);

impl<G: Game> Script<G> {
    /// At 1280×720 and 60 ticks a second, with a seed of 1.
    pub fn new(game: G) -> Self {
        Self::in_app(game, |app| app)
    }

    /// As [`new`](Self::new), in the app that `set_up` makes of the usual one.
    pub fn in_app(game: G, set_up: impl FnOnce(App) -> App) -> Self {
        let app = App::with_options("", Options { seed: Some(1), headless: true, ..Options::default() });
        Self(Runner::new(set_up(app), game).expect("these options name no file"), None)
    }

    /// What the next tick is given.
    pub fn input(&mut self) -> &mut Input {
        &mut self.0.live
    }

    /// Runs for the nearest whole number of ticks, and at least one, or until the game quits.
    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        for _ in 0..((seconds * self.0.app.ticks_per_second as f32).round() as u64).max(1) {
            if !self.0.finished {
                self.0.tick();
            }
        }
        self
    }

    /// Waits with `keys` down, and then lets them up.
    pub fn hold(&mut self, keys: impl IntoIterator<Item = Key> + Clone, seconds: f32) -> &mut Self {
        keys.clone().into_iter().for_each(|key| self.input().set(key, true));
        self.wait(seconds);
        keys.into_iter().for_each(|key| self.input().set(key, false));
        self
    }

    /// Holds a key for one tick.
    pub fn tap(&mut self, key: Key) -> &mut Self {
        self.hold([key], 0.0)
    }

    /// Moves the pointer to a pixel, and runs one tick.
    pub fn point(&mut self, pixel: impl Into<Vec2>) -> &mut Self {
        self.input().move_pointer(pixel.into());
        self.wait(0.0)
    }

    /// Points at a pixel, presses the main button and lets it up, in three ticks.
    pub fn click(&mut self, pixel: impl Into<Vec2>) -> &mut Self {
        self.point(pixel).tap(Key::MouseLeft).wait(0.0)
    }

    /// Drags with a mouse button, in four ticks.
    pub fn drag(&mut self, button: Key, from: impl Into<Vec2>, to: impl Into<Vec2>) -> &mut Self {
        self.point(from).input().set(button, true);
        self.wait(0.0).point(to).input().set(button, false);
        self.wait(0.0)
    }

    /// Whether the game has quit.
    pub fn has_quit(&self) -> bool {
        self.0.finished
    }

    /// What its window would show now. The CPU draws it, unless the app or `VECMORPH_BACKEND` asks for the GPU.
    pub fn picture(&mut self) -> Result<Image> {
        let painter = self.1.take().map_or_else(|| HeadlessPainter::new(self.0.app.backend()?), Ok)?;
        self.1.insert(painter).picture(&mut self.0)
    }
}

impl<G> Deref for Script<G> {
    type Target = G;

    fn deref(&self) -> &G {
        &self.0.game
    }
}

impl<G> DerefMut for Script<G> {
    fn deref_mut(&mut self) -> &mut G {
        &mut self.0.game
    }
}
