//! How a sound is to be played.

use super::model::{MorphPosition, Sound};
use super::timeline::Timeline;
use super::tone::Channel;

/// A sound and how to play it. Start with [`Sound::cue`].
#[derive(Clone, Debug)]
#[must_use = "a cue is silent until it is played"]
pub struct Cue {
    pub(super) sound: Sound,
    pub(super) at: MorphPosition,
    pub(super) to: Option<MorphPosition>,
    /// The sound's own unless given.
    pub(super) duration: Option<f64>,
    pub(super) volume: f64,
    pub(super) pan: f64,
    pub(super) pitch: f64,
    pub(super) note_hz: Option<f64>,
    pub(super) hold: Option<Hold>,
    /// On the mixer's clock.
    pub(super) start: f64,
    /// Seconds after its start at which it is released.
    pub(super) release_after: Option<f64>,
    pub(super) reversed: bool,
    pub(super) priority: bool,
}

/// Where a voice waits to be released.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hold {
    /// At this share of its course.
    At(f64),
    /// Where it sustains, or else where it is loudest.
    Anywhere,
    /// Where it sustains, if it does.
    Key,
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
            duration: None,
            sound,
            at: MorphPosition::default(),
            to: None,
            volume: 1.0,
            pan: 0.0,
            pitch: 1.0,
            note_hz: None,
            hold: None,
            start: 0.0,
            release_after: None,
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

    /// Stretches it, with its glides, curves and envelope, to last this many seconds.
    pub fn duration(self, seconds: f64) -> Self {
        Self { duration: Some(bounded(seconds, 1e9)), ..self }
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

    /// Sustains it until [released](super::Voice::release), or until its voice's handle is dropped.
    /// It then runs its envelope's release, or with none, the rest of its course. A sound that would
    /// die away is held where it is loudest.
    pub fn held(self) -> Self {
        Self { hold: Some(Hold::Anywhere), ..self }
    }

    /// As [`held`](Self::held), but it sustains once this share of its duration has passed.
    pub fn held_at(self, share: f64) -> Self {
        Self { hold: Some(Hold::At(bounded(share, 1.0))), ..self }
    }

    /// Plays it as a keyboard would. While the key is down an organ sustains and a string dies away,
    /// and either stops when it is [released](super::Voice::release) or its handle is dropped.
    pub fn keyed(self) -> Self {
        Self { hold: Some(Hold::Key), ..self }
    }

    /// As [`keyed`](Self::keyed), with the key down for exactly this long. Its handle may be dropped.
    pub fn keyed_for(self, seconds: f64) -> Self {
        Self { release_after: Some(bounded(seconds, 1e9)), ..self.keyed() }
    }

    /// How long it lasts if it is not held.
    pub fn seconds(&self) -> f64 {
        let own = |position| self.sound.duration_at(position);
        self.duration.unwrap_or_else(|| bounded(own(self.at).midpoint(own(self.to.unwrap_or(self.at))), 1e9))
    }

    /// The share of its course at which it waits.
    pub(super) fn hold_share(&self) -> Option<f64> {
        let (sound, traits) = (&self.sound, self.sound.traits());
        let forwards = match self.hold? {
            Hold::At(share) => return Some(share),
            Hold::Anywhere if traits.is_plain => {
                let swell = |channel: &Channel| channel.loudness[1].abs() - channel.loudness[0].abs();
                let swell: f64 = sound.tones().flatten().map(swell).sum();
                return Some(if swell != 0.0 && (swell > 0.0) != self.reversed { 1.0 } else { 0.0 });
            }
            _ if traits.sustains => {
                let timeline = Timeline::new(sound, 0, sound.locate(self.at.0));
                bounded(timeline.hold() / timeline.duration, 1.0)
            }
            Hold::Anywhere => sound.loudest_share(self.at),
            Hold::Key => return None,
        };
        Some(if self.reversed { 1.0 - forwards } else { forwards })
    }

    /// Runs it from end to start.
    pub fn reversed(self) -> Self {
        Self { reversed: !self.reversed, ..self }
    }

    /// Starts it on the frame at which the mixer's [clock](super::Audio::now) reads `seconds`, or at
    /// once if that has passed.
    pub fn start_at(self, seconds: f64) -> Self {
        Self { start: bounded(seconds, f64::MAX), ..self }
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
