//! What the editor lets you hear.

use eframe::egui;
use vecmorph::sound::{Cue, Sound, Speaker, Voice};
use vecmorph::source::Reference;

/// How long a sound goes on after the parameter rests.
const LINGER_SECONDS: f64 = 0.7;

/// Plays each change of the sound, and follows the parameter as it moves.
#[derive(Default)]
pub struct Ear {
    pub is_muted: bool,
    speaker: Option<Speaker>,
    named: Option<(Reference, Option<Sound>)>,
    last: Option<(Sound, f64)>,
    voice: Option<Voice>,
    /// When a held voice is to be let go.
    until: Option<f64>,
}

impl Ear {
    /// The sound that a shape names, which is read only once.
    pub fn find(&mut self, named: &Reference) -> Option<Sound> {
        self.named.take_if(|known| known.0 != *named);
        self.named.get_or_insert_with(|| (named.clone(), Sound::find(named).ok())).1.clone()
    }

    pub fn play(&mut self, cue: Cue) {
        self.voice.take().inspect(|voice| voice.fade_out(0.03));
        self.voice = (!self.is_muted).then(|| self.speaker.get_or_insert_with(Speaker::default).audio().play(cue));
    }

    pub fn follow(&mut self, sound: Option<Sound>, at: f64, context: &egui::Context) {
        let now = context.input(|input| input.time);
        match (std::mem::replace(&mut self.last, sound.clone().map(|sound| (sound, at))), sound) {
            (Some((old, _)), Some(new)) if old != new => {
                self.play(new.cue().morph(at));
                self.until = None;
            }
            (Some((_, before)), Some(sound)) if before != at => {
                if self.until.replace(now + LINGER_SECONDS).is_none() {
                    self.play(sound.cue().morph(at).held());
                }
                self.voice.iter().for_each(|voice| voice.morph(at));
            }
            _ => {}
        }
        if self.until.take_if(|until| now >= *until).is_some() {
            self.voice.take().inspect(|voice| voice.fade_out(0.2));
        }
        self.until.filter(|_| !self.is_muted).inspect(|until| context.request_repaint_after_secs((until - now) as f32));
    }
}
