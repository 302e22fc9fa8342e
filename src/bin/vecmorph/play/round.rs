//! One playing of one level: its world, its music and whoever flies the ship.

use std::sync::Arc;

use vecmorph::assets::Live;
use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use super::autopilot::Autopilot;
use super::draw::View;
use super::level::Level;
use super::sound::Soundtrack;
use super::world::{DT, World};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// The autopilot, behind the title.
    Attract,
    Autopilot,
    Player,
    /// A player with no foes.
    Calm,
}

pub struct Round {
    pub mode: Mode,
    /// In the campaign.
    pub index: usize,
    pub level: Arc<Level>,
    pub world: World,
    pub soundtrack: Soundtrack,
    file: Live<Arc<Level>>,
    autopilot: Autopilot,
    music_seed: u64,
    /// Follows the share of pieces that are in the collage.
    bloom: f32,
    backdrop_spin: Spin,
}

impl Round {
    pub fn new(mode: Mode, index: usize, file: &Live<Arc<Level>>, audio: &Audio, random: &mut Rng) -> Self {
        let (level, music_seed) = (file.get(), random.u64(..));
        let world = World::new(&level, mode == Mode::Calm, random);
        Self {
            soundtrack: Soundtrack::new(&world, &level, audio, music_seed),
            file: file.clone(),
            autopilot: Autopilot::default(),
            bloom: 0.0,
            backdrop_spin: Spin::default(),
            mode,
            index,
            level,
            world,
            music_seed,
        }
    }

    /// Takes up the level's files if they have been saved, and plays on where it was.
    pub fn refresh(&mut self, audio: &Audio, random: &mut Rng) {
        let newest = self.file.get();
        if !Arc::ptr_eq(&newest, &self.level) {
            self.level = newest;
            self.world.fit(&self.level, random);
            self.soundtrack = Soundtrack::new(&self.world, &self.level, audio, self.music_seed);
        }
    }

    pub fn step(&mut self, input: &Input, random: &mut Rng) {
        let flies_itself = matches!(self.mode, Mode::Attract | Mode::Autopilot);
        let input = if flies_itself { self.autopilot.play(&self.world, &self.level) } else { input };
        self.world.step(&self.level, input.into(), random);

        let collage = &self.world.collage;
        self.bloom += (collage.members().count() as f32 / collage.pieces.len().max(1) as f32 - self.bloom) * DT;
        if let Some(backdrop) = &self.level.look.backdrop {
            self.backdrop_spin.advance(&backdrop.morph, self.bloom, DT);
        }
    }

    pub fn draw(&self, scene: &mut Scene, window: Vec2, between: f32) -> View<'_> {
        let mut view = View::new(&self.world, &self.level, &self.soundtrack, window, between);
        if self.mode == Mode::Attract {
            view.camera.pan(window, Vec2::X * 0.17 * window.x);
        }
        view.draw(scene, self.bloom, self.backdrop_spin);
        view
    }
}
