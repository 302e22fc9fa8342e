//! Asteroids, on vecmorph's public API.
//!
//! `cargo run --release --example asteroids`

mod art;
mod rules;
mod show;
#[cfg(test)]
mod tests;

use art::Art;
use rules::{Controls, TICKS_PER_SECOND, World};
use show::Show;
use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

/// While fire is held down, there is a shot this often. Every press is one too.
const REPEAT_TICKS: u32 = 5;

struct Asteroids {
    art: Art,
    /// Made in the first tick, from the app's random numbers.
    world: Option<World>,
    show: Show,
    best: u32,
    ticks_firing: u32,
}

impl Asteroids {
    fn new() -> Result<Self> {
        Ok(Self { art: Art::new()?, world: None, show: Show::default(), best: 0, ticks_firing: 0 })
    }

    fn play(&mut self, input: &Input, random: &mut Rng) {
        let fire = [Key::Space, Key::PadSouth];
        self.ticks_firing = if input.pressed_any(fire) { 0 } else { self.ticks_firing + 1 };
        let controls = Controls {
            turn: input.axis(Key::Left, Key::Right) + input.axis(Key::PadLeft, Key::PadRight) + input.left_stick.x,
            thrusts: input.held_any([Key::Up, Key::PadUp, Key::PadRightTrigger]),
            fires: input.held_any(fire) && self.ticks_firing.is_multiple_of(REPEAT_TICKS),
        };
        match &mut self.world {
            Some(world) if world.ship().is_some() || !input.pressed_any([Key::Enter, Key::R, Key::PadStart]) => {
                world.step(controls, &self.art, random);
                self.best = self.best.max(world.score);
            }
            over => *over = Some(World::new(random)),
        }
    }
}

impl Game for Asteroids {
    fn update(&mut self, tick: &mut Tick) {
        self.play(tick.input, tick.random);
        self.world.iter().for_each(|world| self.show.follow(world, &self.art, tick.audio));
        if tick.input.pressed(Key::Escape) {
            tick.quit();
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        self.world.iter().for_each(|world| self.show.draw(world, &self.art, self.best, frame));
    }
}

fn main() -> Result<()> {
    let mut app = App::new("Asteroids").size(720, 720).ticks_per_second(TICKS_PER_SECOND);
    app.add_effect(Effect::trails().strength(0.25));
    app.add_effect(Effect::bloom().strength(2.5));
    app.play(&mut Asteroids::new()?)
}
