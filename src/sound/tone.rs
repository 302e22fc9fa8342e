//! What a sound is at one value of its parameter, and the samples that are made of it.

use super::curve::Curve;

/// One sample for the left channel and one for the right. Full scale is ±1.
pub type Frame = [f32; 2];

/// A sound at one value of its parameter: its left and right channels.
pub type Tone = [Channel; 2];

/// The rate in whose frames Transcend measures its fades.
pub(super) const CLASSIC_RATE: f64 = 11_025.0;
/// How long a sound takes to fade in, unless it has an attack of its own, and to fade out.
pub(super) const FADE_SECONDS: f64 = 99.0 / CLASSIC_RATE;
/// The release of a keyed note whose sound has none.
pub(super) const KEY_RELEASE_SECONDS: f64 = 0.15;
const USUAL_LOUDNESS: f64 = 0.5;

/// Sine waves and bands of noise, and how they change as the sound plays.
///
/// Times are in seconds from the sound's start. The default one is silent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channel {
    /// The sine waves.
    pub components: Vec<Component>,
    /// The bands of noise.
    pub noise: Vec<Band>,
    /// At the start and at the end, with a straight line between.
    pub frequency_hz: [f64; 2],
    /// At the start and at the end. It multiplies every amplitude.
    pub loudness: [f64; 2],
    /// How it starts and stops.
    pub envelope: Envelope,
    /// Its loudness curve holds for everything, its pitch curve for the components, and its ring for
    /// whatever has none of its own.
    pub course: Course,
    /// How much sooner high components die: each rings for the channel's time over its ratio to this power.
    pub damping: f64,
    /// Of the components' pitch, by this many semitones each way.
    pub vibrato: Option<Oscillation>,
    /// Of the loudness, which dips by this share.
    pub tremolo: Option<Oscillation>,
    /// Rising times that line up with those of another control point in a blend, such as an attack's start and end.
    pub marks: Vec<f64>,
    /// The time at which a note that is held waits.
    pub hold: Option<f64>,
    /// How long it lasts, if not as long as its sound says. The left channel's counts for both.
    pub duration: Option<f64>,
}

/// One sine wave of a channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Component {
    /// Its frequency over the channel's.
    pub ratio: f64,
    /// Its peak. A negative one starts downward.
    pub amplitude: f64,
    /// Where in its cycle it starts, from 0 to 1.
    pub phase: f64,
    /// How it changes.
    pub course: Course,
}

/// Noise between two frequencies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Band {
    /// Its lower and upper edges. They move with the note that is played.
    pub range_hz: [f64; 2],
    /// It has the power of a sine of this amplitude.
    pub amplitude: f64,
    /// How it changes.
    pub course: Course,
}

/// How the loudness and pitch of a channel, a component or a band change with time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    /// The seconds in which it dies away by 60 dB.
    pub ring: Option<f64>,
    /// Multiplies its loudness.
    pub loudness: Curve,
    /// Semitones that are added to its pitch.
    pub pitch: Curve,
}

/// Attack, decay, sustain and release.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Envelope {
    /// Seconds in which it rises to its full level.
    pub attack: f64,
    /// Seconds in which it then falls to `sustain`.
    pub decay: f64,
    /// A share of the full level.
    pub sustain: f64,
    /// Seconds in which it falls silent, once a held note is released or else before the sound's end.
    pub release: f64,
}

/// A vibrato or a tremolo.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Oscillation {
    /// Cycles a second.
    pub rate_hz: f64,
    /// How far it swings.
    pub depth: f64,
    /// Seconds over which it grows to that depth.
    pub onset: f64,
}

impl Channel {
    /// A steady sine, from which to build others.
    pub fn sine(frequency_hz: f64) -> Self {
        Self {
            components: vec![Component::new(1.0, 1.0)],
            frequency_hz: [frequency_hz; 2],
            loudness: [USUAL_LOUDNESS; 2],
            ..Self::default()
        }
    }

    /// Whether it is only sine waves that glide together, as every sound of format 1 is.
    pub(super) fn is_plain(&self) -> bool {
        self.noise.is_empty()
            && self.envelope == Envelope::default()
            && self.courses().all(|course| *course == Course::default())
            && self.vibrato.or(self.tremolo).is_none()
            && self.hold.is_none()
    }

    pub(super) fn courses(&self) -> impl Iterator<Item = &Course> {
        let of_components = self.components.iter().map(|component| &component.course);
        of_components.chain(self.noise.iter().map(|band| &band.course)).chain([&self.course])
    }
}

impl Component {
    /// One that does not change.
    pub fn new(ratio: f64, amplitude: f64) -> Self {
        Self { ratio, amplitude, ..Self::default() }
    }
}

impl Band {
    /// One that does not change.
    pub fn new(range_hz: [f64; 2], amplitude: f64) -> Self {
        Self { range_hz, amplitude, course: Course::default() }
    }
}

impl Course {
    /// The gain and the semitones of its curves.
    #[inline]
    pub(super) fn at(&self, seconds: f64) -> [f64; 2] {
        [self.loudness.at(seconds).unwrap_or(1.0), self.pitch.at(seconds).unwrap_or(0.0)]
    }
}

impl Default for Envelope {
    /// Only a short fade in.
    fn default() -> Self {
        Self { attack: FADE_SECONDS, decay: 0.0, sustain: 1.0, release: 0.0 }
    }
}

impl Envelope {
    /// Its level at a time before its release.
    #[inline]
    pub fn level(&self, seconds: f64) -> f64 {
        if seconds < self.attack {
            return seconds / self.attack;
        }
        self.sustain + (1.0 - self.sustain) * fall(self.attack + self.decay - seconds, self.decay)
    }
}

/// From 1 to 0 as the time that is `left` of `seconds` runs out. A cube sounds like an exponential
/// decay, but ends.
#[inline]
pub(super) fn fall(left: f64, seconds: f64) -> f64 {
    if left > 0.0 { (left / seconds).min(1.0).powi(3) } else { 0.0 }
}
