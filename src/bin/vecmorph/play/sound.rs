//! What is heard of a world: its effects, and its collage as music.

use std::path::Path;

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;
use vecmorph::sound::Mixer;
use vecmorph::sound::music::{Collage, Music, PART_WIDTH, Part};

use super::level::Level;
use super::world::{Event, World};

/// What all parts together may reach.
const MUSIC_VOLUME: f32 = 0.8;
const WAV_RATE: u32 = 48_000;
/// A saved loop is played through this long beforehand, so that it starts in its own echoes.
const LEAD_IN_SECONDS: f64 = 10.0;

pub struct Soundtrack {
    collage: Collage,
    music: Music,
}

/// Music is laid out in classic coordinates.
fn in_score(at: Vec2) -> Vec2 {
    -at
}

fn place_members(music: &Music, world: &World, is_playing: bool) {
    for (index, piece) in world.collage.pieces.iter().enumerate() {
        if piece.is_member() && is_playing { music.place(index, in_score(piece.spot.at)) } else { music.remove(index) }
    }
}

impl Soundtrack {
    /// Each piece composes its part; for one `seed` and identity, always the same.
    pub fn new(world: &World, level: &Level, audio: &Audio, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let compose = |identity: f32| {
            let part = level.score.compose(identity, &mut random.fork());
            Part { instrument: part.instrument.morph(identity), ..part }
        };
        let parts = world.collage.pieces.iter().map(|piece| piece.identity).map(compose).collect();
        let collage = Collage { parts, part_seconds: level.score.part_seconds, pan_reach: level.field.max.y / 2.0 };
        audio.set_voice_limit(level.voices);
        if let Err(error) = audio.set_echoes(&level.echoes) {
            log::warn!("{error}");
        }
        Self { music: audio.play_music(collage.clone()), collage }
    }

    /// The x at which the cursor is drawn: half a part behind, so that it is over the piece that sounds.
    pub fn cursor(&self) -> Option<f32> {
        self.music.cursor().map(|x| in_score(Vec2::X * (x - 0.5 * PART_WIDTH as f32)).x)
    }

    /// Whether the cursor is in the part of a member at `at`.
    pub fn is_over(&self, at: Vec2) -> bool {
        self.cursor().is_some_and(|x| (x - at.x).abs() < 0.5 * PART_WIDTH as f32)
    }

    /// Halts the cursor until the next [`follow`](Self::follow).
    pub fn rest(&self, world: &World) {
        place_members(&self.music, world, false);
    }

    /// Call it once after each of the world's ticks.
    pub fn follow(&self, world: &World, level: &Level, audio: &Audio, volume: f32) {
        place_members(&self.music, world, true);
        audio.set_effects_volume(volume);
        audio.set_music_volume(volume * world.fade * MUSIC_VOLUME / level.pieces.count.max(1) as f32);
        for event in &world.events {
            let cue = |sound: &Option<Sound>, at: [f32; 2]| sound.as_ref().map(|sound| sound.cue().morph(at));
            let cue = match *event {
                Event::ShipFired { at, symmetry } => cue(&level.ship.gun.sound, at).map(|cue| cue.volume(symmetry)),
                Event::EnemyFired(at) => cue(&level.enemies.gun.sound, at),
                Event::BossFired(at) => cue(&level.boss.gun.sound, at),
                Event::EnemyExploded(at) => cue(&level.enemies.explosion.sound, at),
                Event::BossExploded(at) => cue(&level.boss.explosion.sound, at).map(|cue| cue.priority()),
                Event::PickedUp => cue(&level.pieces.sound, [0.0; 2]),
                Event::Dropped => cue(&level.pieces.sound, [1.0; 2]),
                Event::LostPiece | Event::LostMembers { .. } => {
                    cue(&level.pieces.sound, [0.0; 2]).map(|cue| cue.reversed().pitch(0.5))
                }
                Event::BossCame => cue(&level.boss.gun.sound, [1.0; 2]).map(|cue| cue.pitch(0.5).duration(1.5)),
                Event::EnemiesCame => None,
                Event::EnteredPortal => cue(&level.portal.sound, [0.0; 2]).map(|cue| cue.morph_to(1.0).priority()),
            };
            cue.map(|cue| audio.play(cue));
        }
    }

    /// Writes one round of the collage, which repeats without a seam.
    pub fn save_loop(&self, world: &World, level: &Level, path: &Path) -> Result<()> {
        let span = Rect::around(world.collage.members().map(|piece| piece.spot.at));
        if span.is_empty() {
            return Err(vecmorph::Error::Refused("the collage is empty; bring a piece to the centre first".into()));
        }
        let seconds = (f64::from(span.size().x) / PART_WIDTH + 1.0) * self.collage.part_seconds;
        let mut mixer = Mixer::new(WAV_RATE);
        let audio = mixer.audio().clone();
        audio.set_echoes(&level.echoes)?;
        audio.set_music_volume(MUSIC_VOLUME / (world.collage.members().count() as f32).sqrt().max(1.5));
        let music = audio.play_music(self.collage.clone());
        place_members(&music, world, true);
        let lead_in = (LEAD_IN_SECONDS / seconds).ceil() * seconds.min(vecmorph::limits::SOUND_SECONDS);
        mixer.skip((lead_in * f64::from(WAV_RATE)).round() as usize + Mixer::DELAY);
        mixer.save_wav(path, seconds)
    }
}
