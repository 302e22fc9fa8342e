//! What the editor lets you hear.

use std::collections::{BTreeMap, BTreeSet};

use eframe::egui;
use vecmorph::sound::{Cue, Sound, Speaker, Voice, midi_hz};
use vecmorph::source::Reference;

/// How long a sound goes on after the parameter rests.
const LINGER_SECONDS: f64 = 0.7;

/// Plays each change of the sound, and follows the parameter as it moves.
#[derive(Default)]
pub struct Monitor {
    pub is_muted: bool,
    speaker: Option<Speaker>,
    named: Option<(Reference, Option<Sound>)>,
    last: Option<(Sound, f64)>,
    voice: Option<Voice>,
    /// When a held voice is to be let go.
    until: Option<f64>,
    /// The keys that are down. They have no voice while it is muted.
    pub notes: BTreeMap<u8, Option<Voice>>,
}

impl Monitor {
    /// The sound that a shape names, which is read only once.
    pub fn find(&mut self, named: &Reference) -> Option<Sound> {
        self.named.take_if(|known| known.0 != *named);
        self.named.get_or_insert_with(|| (named.clone(), Sound::find(named).ok())).1.clone()
    }

    pub fn play(&mut self, cue: Cue) {
        self.voice.take().inspect(|voice| voice.fade_out(0.03));
        self.voice = self.start(cue);
    }

    fn start(&mut self, cue: Cue) -> Option<Voice> {
        (!self.is_muted).then(|| self.speaker.get_or_insert_with(Speaker::default).audio().play(cue))
    }

    /// Sounds just the notes that are `held`.
    pub fn hold(&mut self, held: &BTreeSet<u8>, sound: &Sound, at: f64) {
        self.notes
            .extract_if(.., |note, _| !held.contains(note))
            .flat_map(|(_, voice)| voice)
            .for_each(|voice| voice.release());
        for note in held {
            if !self.notes.contains_key(note) {
                let voice = self.start(sound.cue().morph(at).note(midi_hz((*note).into())).keyed());
                self.notes.insert(*note, voice);
            }
        }
        self.notes.values().flatten().for_each(|voice| voice.morph(at));
    }

    pub fn follow(&mut self, sound: Option<Sound>, at: f64, context: &egui::Context) {
        let now = context.input(|input| input.time);
        match (std::mem::replace(&mut self.last, sound.clone().map(|sound| (sound, at))), sound) {
            (Some((old, _)), Some(new)) if old != new => {
                self.play(new.cue().morph(at));
                self.until = None;
            }
            (Some((_, before)), Some(sound)) if before != at && self.notes.is_empty() => {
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
