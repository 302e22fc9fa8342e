//! What a sound is at one value of its parameter, and the samples that are made of it.

/// One sample for the left channel and one for the right. Full scale is ±1.
pub type Frame = [f32; 2];

/// A sound at one value of its parameter: its left and right channels.
pub type Tone = [Channel; 2];

/// Sine waves that glide together, in a straight line from the sound's start to its end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channel {
    /// The sine waves.
    pub components: Vec<Component>,
    /// At the start and at the end.
    pub frequency_hz: [f64; 2],
    /// At the start and at the end. It multiplies every amplitude.
    pub loudness: [f64; 2],
}

/// One sine wave of a channel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Component {
    /// Its frequency over the channel's.
    pub ratio: f64,
    /// Its peak. A negative one starts downward.
    pub amplitude: f64,
}

impl Component {
    /// A sine at the channel's own frequency and loudness.
    pub(super) const PURE: Self = Self { ratio: 1.0, amplitude: 1.0 };
}
