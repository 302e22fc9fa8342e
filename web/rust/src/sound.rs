//! Sounds on a page.

use std::path::Path;

use vecmorph::sound::{Follower, PageMixer, Sound};
use vecmorph::source::Reference;
use wasm_bindgen::prelude::*;

use crate::files;

/// The sound of one shape.
#[wasm_bindgen]
pub struct Tone(Sound, Follower);

#[wasm_bindgen]
impl Tone {
    /// From the path of a file, or the name of a built-in sound.
    #[wasm_bindgen(constructor)]
    pub fn load(name: &str) -> Result<Self, JsError> {
        let sound = files::read(|| Sound::find(&Reference::new(Path::new(""), Path::new(name))))?;
        Ok(Self(sound, Follower::default()))
    }

    /// Says whether it can still be heard.
    pub fn follow(
        &mut self,
        mixer: &PageMixer,
        parameter: f32,
        is_held: bool,
        seconds: f32,
        is_silenced: bool,
    ) -> bool {
        self.1.follow(mixer.0.audio(), Some(&self.0).filter(|_| !is_silenced), parameter, is_held, seconds)
    }
}
