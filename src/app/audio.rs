//! Where an app's sound goes: to the sound card, or nowhere, in simulated time.

use crate::sound::{Audio, Mixer};

pub const RATE: u32 = 48_000;

pub struct AudioOutput {
    audio: Audio,
    /// Until the speaker takes it.
    mixer: Option<Mixer>,
    #[cfg(feature = "audio-device")]
    speaker: Option<crate::sound::Speaker>,
    /// An app that never plays anything pays nothing for sound.
    has_sounded: bool,
    owed_frames: f64,
    /// For a video: what has been mixed since its last frame.
    pub recorded: Option<Vec<[f32; 2]>>,
}

impl AudioOutput {
    pub fn new() -> Self {
        let mixer = Mixer::new(RATE);
        Self {
            audio: mixer.audio().clone(),
            mixer: Some(mixer),
            #[cfg(feature = "audio-device")]
            speaker: None,
            has_sounded: false,
            owed_frames: 0.0,
            recorded: None,
        }
    }

    pub fn audio(&self) -> &Audio {
        &self.audio
    }

    /// Follows a tick. Muted sound is still mixed, so that whatever draws it looks the same.
    #[cfg_attr(not(any(feature = "audio-device", on_page)), expect(unused_variables))]
    pub fn advance(&mut self, seconds: f64, is_muted: bool) {
        self.has_sounded |= self.recorded.is_some() || self.mixer.as_ref().is_some_and(Mixer::is_busy);
        #[cfg(feature = "audio-device")]
        if let Some(mixer) = self.mixer.take_if(|_| self.has_sounded && !is_muted && self.recorded.is_none()) {
            self.speaker = Some(crate::sound::Speaker::new(mixer));
        }
        #[cfg(on_page)]
        match self.mixer.take_if(|_| self.has_sounded && !is_muted && crate::page::may_play()) {
            Some(mixer) => crate::page::listen(crate::sound::PageMixer(mixer).into()),
            None if self.mixer.is_none() => crate::page::wake_speaker(),
            None => {}
        }
        if let (Some(mixer), true) = (&mut self.mixer, self.has_sounded) {
            self.owed_frames = self.owed_frames.fract() + seconds * f64::from(RATE);
            let Some(recorded) = &mut self.recorded else { return mixer.skip(self.owed_frames as usize) };
            let start = recorded.len();
            recorded.resize(start + self.owed_frames as usize, [0.0; 2]);
            mixer.fill(&mut recorded[start..]);
        }
    }
}
