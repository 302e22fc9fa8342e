//! Short ways to make a sound in code. Each changes every control point alike.

use super::curve::Curve;
use super::model::Sound;
use super::tone::{Band, Channel, Component, Envelope, Oscillation};
use crate::keyframes::Keyframes;

impl Sound {
    /// A steady sine that lasts `seconds`, from which to build others.
    ///
    /// ```
    /// use vecmorph::sound::Sound;
    ///
    /// let string = Sound::sine(196.0, 2.0).harmonics(12, |n| 0.5 / n).ring(2.0, 1.0);
    /// let flute = Sound::sine(392.0, 1.0).envelope(0.08, 0.2, 0.8, 0.2).vibrato(5.0, 0.15);
    /// let from_one_to_the_other = Sound::join([string, flute])?;
    /// # Ok::<(), vecmorph::Error>(())
    /// ```
    pub fn sine(frequency_hz: f64, seconds: f64) -> Self {
        Self::new(seconds, Keyframes::still([frequency_hz; 2].map(Channel::sine)))
    }

    /// Has these components, each `[frequency ratio, amplitude]`.
    #[must_use]
    pub fn components(self, components: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let components = components.into_iter().take(crate::limits::COMPONENTS);
        let components: Vec<_> = components.map(|[ratio, amplitude]| Component::new(ratio, amplitude)).collect();
        self.with_channels(|channel| channel.components.clone_from(&components))
    }

    /// Has the first `count` harmonics, with the `amplitude` that each one's number gives.
    #[must_use]
    pub fn harmonics(self, count: u32, amplitude: impl Fn(f64) -> f64) -> Self {
        self.components((1..=count).map(f64::from).map(|number| [number, amplitude(number)]))
    }

    /// Adds a band of noise, which dies away in `ring` seconds if that is given.
    #[must_use]
    pub fn noise(self, range_hz: [f64; 2], amplitude: f64, ring: impl Into<Option<f64>>) -> Self {
        let mut band = Band::new(range_hz, amplitude);
        band.course.ring = ring.into();
        self.with_channels(|channel| channel.noise.push(band.clone()))
    }

    /// Has this steady loudness.
    #[must_use]
    pub fn loudness(self, loudness: f64) -> Self {
        self.with_channels(|channel| channel.loudness = [loudness; 2])
    }

    /// Has this [`Envelope`].
    #[must_use]
    pub fn envelope(self, attack: f64, decay: f64, sustain: f64, release: f64) -> Self {
        self.with_channels(|channel| channel.envelope = Envelope { attack, decay, sustain, release })
    }

    /// Dies away in `seconds`, and with [`damping`](Channel::damping), sooner in its high components.
    #[must_use]
    pub fn ring(self, seconds: f64, damping: f64) -> Self {
        self.with_channels(|channel| (channel.course.ring, channel.damping) = (Some(seconds), damping))
    }

    /// Multiplies its loudness by a curve.
    #[must_use]
    pub fn loudness_curve(self, curve: impl Into<Curve>) -> Self {
        let curve = curve.into();
        self.with_channels(|channel| channel.course.loudness = curve.clone())
    }

    /// Bends its components by a curve of semitones.
    #[must_use]
    pub fn pitch_curve(self, curve: impl Into<Curve>) -> Self {
        let curve = curve.into();
        self.with_channels(|channel| channel.course.pitch = curve.clone())
    }

    /// Swings its pitch by `semitones` each way.
    #[must_use]
    pub fn vibrato(self, rate_hz: f64, semitones: f64) -> Self {
        self.with_channels(|channel| channel.vibrato = Some(Oscillation { rate_hz, depth: semitones, onset: 0.0 }))
    }

    /// Dips its loudness by the share `depth`.
    #[must_use]
    pub fn tremolo(self, rate_hz: f64, depth: f64) -> Self {
        self.with_channels(|channel| channel.tremolo = Some(Oscillation { rate_hz, depth, onset: 0.0 }))
    }
}
