//! Runs a game with no window, as fast as it can go.

use super::game::Game;
use super::painter::Easel;
use super::runner::Runner;
use crate::error::Result;

/// How long before a screenshot effects with memory start to be drawn.
const MEMORY_SECONDS: f64 = 0.6;

pub fn run(runner: &mut Runner<dyn Game + '_>) -> Result<()> {
    if let Some(path) = runner.app.options.screenshot.clone() {
        run_and_paint(runner)?.read()?.save_png(path)?;
    }
    while !runner.finished {
        runner.tick();
        if runner.app.options.timings {
            runner.draw(None);
        }
    }
    runner.finish()
}

fn run_and_paint(runner: &mut Runner<dyn Game + '_>) -> Result<Easel> {
    let (mut easel, has_memory) = (Easel::new()?, runner.app.effects.iter().any(|effect| effect.get().has_memory()));
    while !runner.finished {
        runner.tick();
        if runner.finished || has_memory && runner.seconds_left().is_some_and(|left| left <= MEMORY_SECONDS) {
            easel.paint(runner)?;
        }
    }
    Ok(easel)
}
