//! What is heard of a match.

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use crate::art::sound;
use crate::physics::DT;
use crate::world::{Event, PLAYER, World};

/// Below this stress, nothing creaks.
const QUIET_STRESS: f32 = 0.3;

pub struct Sounds {
    creak: Sound,
    snap: Sound,
    beam: Sound,
    explosion: Sound,
    drum: Sound,
    bell: Sound,
    has_tolled: bool,
    /// Not the match's own, which must not depend on what is heard.
    random: Rng,
}

impl Sounds {
    pub fn new() -> Result<Self> {
        Ok(Self {
            creak: sound("creak")?,
            snap: sound("snap")?,
            beam: sound("beam")?,
            explosion: sound("explosion")?,
            drum: sound("drum")?,
            bell: sound("bell")?,
            has_tolled: false,
            random: Rng::with_seed(1),
        })
    }

    pub fn follow(&mut self, world: &World, camera: &Camera, audio: &Audio) {
        let ([left, right], random) = (world.data.map.span(), &mut self.random);
        let play = |cue: vecmorph::sound::Cue, at: Vec2| {
            let across = 2.0 * (at.x - camera.center.x) * camera.zoom / (right - left);
            audio.play(cue.pan(0.8 * across));
        };
        for event in world.events.iter().take(12) {
            match *event {
                Event::Built(at) => play(self.drum.cue().morph(1.0).pitch(1.4).duration(0.1), at),
                Event::Broke { span, .. } => play(self.snap.cue().morph(1.0).pitch(0.7 + 0.6 * random.f64()), span[0]),
                Event::Fired { from, .. } => {
                    play(self.drum.cue().duration(0.4), from);
                    play(self.explosion.cue().duration(0.25).volume(0.6), from);
                }
                Event::Beam { from, .. } => play(self.beam.cue().morph_to(1.0), from),
                Event::Exploded { at, .. } => play(self.explosion.cue().morph(0.6), at),
                Event::Wrecked(device) => {
                    let seconds = if world.data.devices[device.kind].vital { 3.0 } else { 0.8 };
                    play(self.explosion.cue().morph(1.0).duration(seconds), device.position);
                }
            }
        }
        // The more the worst strut bears, the oftener, higher and louder it creaks.
        let taut = world
            .truss
            .struts
            .values()
            .filter(|strut| strut.stress > 0.0 || !world.data.materials[strut.material].slack);
        if let Some(worst) = taut.max_by(|a, b| a.stress.abs().total_cmp(&b.stress.abs())) {
            let load = (worst.stress.abs() - QUIET_STRESS) / (1.0 - QUIET_STRESS);
            if random.f32() < 7.0 * load * DT {
                let cue = self.creak.cue().morph(load).pitch(0.85 + 0.3 * random.f64()).volume(0.4 + 0.6 * load);
                play(cue, world.truss.span(worst)[0]);
            }
        }
        for strut in world.truss.struts.values().filter(|strut| strut.fire.is_some()).take(12) {
            if random.f32() < 5.0 * DT {
                let cue = self.snap.cue().duration(0.03).pitch(0.6 + random.f64()).volume(0.4 * random.f32());
                play(cue, world.truss.span(strut)[0]);
            }
        }
        if let (Some(loser), false) = (world.loser, std::mem::replace(&mut self.has_tolled, world.loser.is_some())) {
            for note_hz in if loser == PLAYER { [110.0, 130.8, 155.6] } else { [261.6, 329.6, 392.0] } {
                audio.play(self.bell.cue().note(note_hz).duration(3.0).volume(0.5));
            }
        }
    }
}
