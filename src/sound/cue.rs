//! How a sound is to be played.

use super::model::{MorphPosition, Sound};

/// A sound and how to play it. Start with [`Sound::cue`].
#[derive(Clone, Debug)]
#[must_use = "a cue is silent until it is played"]
pub struct Cue {
    pub(super) sound: Sound,
    pub(super) at: MorphPosition,
    pub(super) to: Option<MorphPosition>,
    pub(super) duration: f64,
    pub(super) volume: f64,
    pub(super) pan: f64,
    pub(super) pitch: f64,
    pub(super) note_hz: Option<f64>,
    /// The share of its course at which it waits to be released.
    pub(super) hold: Option<f64>,
    pub(super) reversed: bool,
    pub(super) priority: bool,
}

/// `value` within `0..=most`, with NaN as 0, so that no mistake of a caller's reaches the speaker.
pub(super) fn bounded(value: impl Into<f64>, most: f64) -> f64 {
    value.into().max(0.0).min(most)
}

pub(super) const MOST_VOLUME: f64 = 1e3;
pub(super) const MOST_PITCH: f64 = 1e6;

pub(super) fn bounded_pan(pan: f32) -> f64 {
    if pan.is_nan() { 0.0 } else { pan.clamp(-1.0, 1.0).into() }
}

impl Cue {
    fn new(sound: Sound) -> Self {
        Self {
            duration: bounded(sound.duration(), 1e9),
            sound,
            at: MorphPosition::default(),
            to: None,
            volume: 1.0,
            pan: 0.0,
            pitch: 1.0,
            note_hz: None,
            hold: None,
            reversed: false,
            priority: false,
        }
    }

    /// Sets the parameter, 0 unless given.
    pub fn morph(self, position: impl Into<MorphPosition>) -> Self {
        Self { at: position.into(), ..self }
    }

    /// Moves the parameter evenly, to reach this value as the sound ends.
    pub fn morph_to(self, position: impl Into<MorphPosition>) -> Self {
        Self { to: Some(position.into()), ..self }
    }

    /// Stretches its glides to last this many seconds.
    pub fn duration(self, seconds: f64) -> Self {
        Self { duration: bounded(seconds, 1e9), ..self }
    }

    /// Multiplies its loudness.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume: bounded(volume, MOST_VOLUME), ..self }
    }

    /// Places it from −1, at the left, to 1, at constant power.
    pub fn pan(self, pan: f32) -> Self {
        Self { pan: bounded_pan(pan), ..self }
    }

    /// Multiplies its frequencies: 2 is an octave up.
    pub fn pitch(self, ratio: f64) -> Self {
        Self { pitch: bounded(ratio, MOST_PITCH), ..self }
    }

    /// Tunes it so that its left channel starts at this frequency, whatever the parameter.
    pub fn note(self, frequency_hz: f64) -> Self {
        Self { note_hz: Some(bounded(frequency_hz, MOST_PITCH)), ..self }
    }

    /// Sustains it at its louder end until [released](super::Voice::release), or until its voice's
    /// handle is dropped. It then runs the rest of its course.
    pub fn held(self) -> Self {
        let swell: f64 =
            self.sound.tones().flatten().map(|channel| channel.loudness[1].abs() - channel.loudness[0].abs()).sum();
        let swells = swell != 0.0 && (swell > 0.0) != self.reversed;
        self.held_at(if swells { 1.0 } else { 0.0 })
    }

    /// As [`held`](Self::held), but it sustains once this share of its duration has passed.
    pub fn held_at(self, share: f64) -> Self {
        Self { hold: Some(bounded(share, 1.0)), ..self }
    }

    /// Runs its glides from end to start.
    pub fn reversed(self) -> Self {
        Self { reversed: !self.reversed, ..self }
    }

    /// Spares it when the mixer has too many voices.
    pub fn priority(self) -> Self {
        Self { priority: true, ..self }
    }
}

impl Sound {
    /// Starts to say how it is to be played.
    pub fn cue(&self) -> Cue {
        Cue::new(self.clone())
    }
}

impl From<&Sound> for Cue {
    fn from(sound: &Sound) -> Self {
        sound.cue()
    }
}
