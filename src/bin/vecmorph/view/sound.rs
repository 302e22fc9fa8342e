//! The sound of the shape on show. It follows a parameter, and dies away while that rests.

use std::borrow::Cow;
use std::path::Path;

use vecmorph::assets::{Live, Watcher};
use vecmorph::prelude::*;
use vecmorph::shape::Follow;
use vecmorph::source::Reference;

/// For the sound to die away once the parameter rests.
const LINGER_SECONDS: f32 = 0.8;
const FADE_SECONDS: f64 = 0.05;

#[derive(Default)]
pub struct Follower {
    watcher: Watcher,
    loaded: Option<(Reference, Live<Option<Sound>>)>,
    playing: Option<(Sound, Voice)>,
    is_muted: bool,
    last_parameter: f32,
    /// 1 while the parameter moves.
    energy: f32,
}

impl Follower {
    pub fn follow(&mut self, tick: &Tick, heard: Option<&Pose>) {
        let wanted = heard.and_then(|pose| pose.morph().shape().sound.as_ref());
        // A parameter that the pointer switches on is heard for as long as it stays on.
        let (parameter, is_held) = heard.map_or((0.0, false), |pose| {
            let (shape, index) = (pose.morph().shape(), pose.morph().shape().sound_parameter);
            let value = pose.values()[index];
            (
                value.clamp(0.0, 1.0),
                matches!(shape.parameters[index].follow, Some(Follow::Press | Follow::Hover)) && value > 0.0,
            )
        });
        if self.loaded.as_ref().map(|(reference, _)| reference) != wanted {
            self.loaded = wanted.map(|reference| (reference.clone(), self.load(reference)));
        }
        self.is_muted ^= tick.input.pressed(Key::M);
        let moved = std::mem::replace(&mut self.last_parameter, parameter) != parameter;
        self.energy = if moved || is_held { 1.0 } else { self.energy - tick.dt / LINGER_SECONDS };

        let is_audible = self.energy > 0.0 && !self.is_muted;
        let sound = self.loaded.as_ref().and_then(|(_, live)| live.get()).filter(|_| is_audible);
        if let Some((_, voice)) = self.playing.take_if(|(old, _)| Some(&*old) != sound.as_ref()) {
            voice.fade_out(FADE_SECONDS);
        }
        if let Some(sound) = sound {
            let start = || (sound.clone(), tick.audio.play(sound.cue().morph(parameter).held()));
            let (_, voice) = self.playing.get_or_insert_with(start);
            voice.morph(parameter);
            voice.set_volume(self.energy * self.energy);
        }
    }

    fn load(&mut self, reference: &Reference) -> Live<Option<Sound>> {
        match reference.clone() {
            Reference::File(path) => self.watcher.load_optional(&path, |path, _| Sound::load(path)),
            built_in => self.watcher.load_optional(Path::new(""), move |_, _| Sound::find(&built_in)),
        }
    }

    /// For the label: the key that mutes, or what is wrong with the sound's file.
    pub fn hint(&self) -> Cow<'static, str> {
        let Some((_, loaded)) = &self.loaded else { return "".into() };
        match loaded.error() {
            Some(error) => format!("\n{error}").into(),
            None if self.is_muted => "     M unmute".into(),
            None => "     M mute".into(),
        }
    }
}
