//! A mixer that a web page's script pulls frames from.

use wasm_bindgen::prelude::*;

use super::mixer::Mixer;

/// Mixes all that a page plays.
#[wasm_bindgen]
pub struct PageMixer(#[wasm_bindgen(skip)] pub Mixer);

#[wasm_bindgen]
impl PageMixer {
    /// For `rate` frames a second.
    #[wasm_bindgen(constructor)]
    pub fn new(rate: u32) -> Self {
        Self(Mixer::new(rate))
    }

    /// Whether there is anything to play.
    pub fn is_busy(&self) -> bool {
        self.0.is_busy()
    }

    /// Gives the next frames.
    pub fn fill(&mut self, left: &mut [f32], right: &mut [f32]) {
        let mut frames = vec![[0.0; 2]; left.len()];
        self.0.fill(&mut frames);
        left.iter_mut().zip(right).zip(frames).for_each(|((left, right), frame)| [*left, *right] = frame);
    }
}
