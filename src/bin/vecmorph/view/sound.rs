//! The sound of the shape on show. It follows a parameter, and dies away while that rests.

use std::borrow::Cow;
use std::path::Path;

use vecmorph::assets::{Live, Watcher};
use vecmorph::prelude::*;
use vecmorph::source::Reference;

#[derive(Default)]
pub struct Follower {
    watcher: Watcher,
    loaded: Option<(Reference, Live<Option<Sound>>)>,
    playing: vecmorph::sound::Follower,
    is_muted: bool,
}

impl Follower {
    pub fn follow(&mut self, tick: &Tick, heard: Option<&Pose>) {
        let wanted = heard.and_then(|pose| pose.morph().shape().sound.as_ref());
        let (parameter, is_held) = heard.map_or((0.0, false), Pose::heard);
        if self.loaded.as_ref().map(|(reference, _)| reference) != wanted {
            self.loaded = wanted.map(|reference| (reference.clone(), self.load(reference)));
        }
        self.is_muted ^= tick.input.pressed(Key::M);
        let sound = self.loaded.as_ref().and_then(|(_, live)| live.get()).filter(|_| !self.is_muted);
        self.playing.follow(tick.audio, sound.as_ref(), parameter, is_held, tick.dt);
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
