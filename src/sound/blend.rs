//! The rules by which the sine waves of one channel turn into those of another.

use super::tone::Channel;
use crate::keyframes::{mix, partner};
use crate::source::toml::Keyword;

/// How a sound gets from one control point to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blending {
    /// Every component moves evenly in pitch, and the whole evenly in level. One with no partner fades.
    #[default]
    Even,
    /// Transcend's rule: every number moves in a straight line, and a shorter list repeats its
    /// entries. The sound also has Transcend's fades, and a hard cut at half the rate.
    Classic,
}

impl Keyword for Blending {
    const NAMES: &[(&str, Self)] = &[("even", Self::Even), ("classic", Self::Classic)];
}

impl Blending {
    /// Which entry of a list of `count` is at `index` in its blend with a list of `longest`.
    #[inline]
    pub(super) fn entry(self, index: usize, longest: usize, count: usize) -> Option<usize> {
        match self {
            Self::Even => (index < count).then_some(index),
            Self::Classic => (count > 0).then(|| partner(index, longest, count)),
        }
    }
}

/// A ratio or frequency below this has no pitch.
const LOWEST: f64 = 1e-6;
/// Lists of numbers for each component are padded to a multiple of this, so that loops over them are vectorised.
pub const BATCH: usize = 16;

pub fn padded(count: usize) -> usize {
    count.next_multiple_of(BATCH)
}

/// The sine waves of a channel, without what they do in time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sines {
    pub count: usize,
    /// Both are [`padded`] with zeros.
    pub ratios: Vec<f64>,
    pub amplitudes: Vec<f64>,
    pub frequency_hz: [f64; 2],
    pub loudness: [f64; 2],
}

impl Sines {
    /// None, with room for this many.
    pub fn with_capacity(count: usize) -> Self {
        let [ratios, amplitudes] = [padded(count); 2].map(Vec::with_capacity);
        Self { ratios, amplitudes, ..Self::default() }
    }

    #[inline(always)]
    fn resize(&mut self, count: usize) {
        self.count = count;
        self.ratios.resize(padded(count), 0.0);
        self.amplitudes.resize(padded(count), 0.0);
    }

    /// The loudness at its louder end.
    pub fn scale(&self) -> f64 {
        let [start, end] = self.loudness;
        if start.abs() < end.abs() { end } else { start }
    }
}

impl From<&Channel> for Sines {
    fn from(channel: &Channel) -> Self {
        let (ratios, amplitudes) = channel.components.iter().map(|sine| (sine.ratio, sine.amplitude)).unzip();
        let Channel { frequency_hz, loudness, .. } = *channel;
        let mut sines = Self { count: 0, ratios, amplitudes, frequency_hz, loudness };
        sines.resize(channel.components.len());
        sines
    }
}

/// Components and their partners.
#[derive(Default)]
struct Partners {
    ratios: [f64; BATCH],
    /// To the partners' ratios: the difference by the classic rule, and otherwise the logarithm of the quotient.
    intervals: [f64; BATCH],
    amplitudes: [[f64; BATCH]; 2],
}

/// Two channels with their components paired, so that any blend of them is quick to work out.
#[derive(Default)]
pub struct Segment {
    blending: Blending,
    count: usize,
    partners: Vec<Partners>,
    /// Of each channel, at the sound's start and end.
    frequency_hz: [[f64; 2]; 2],
    loudness: [[f64; 2]; 2],
    /// The logarithms of the quotients of the frequencies, where both have a pitch.
    intervals: [Option<f64>; 2],
    /// The loudness at each channel's louder end. The even rule moves it into the amplitudes, so
    /// that it does not matter how a file shares a level between the two.
    scales: [f64; 2],
    /// The sums over all partners of their amplitudes' products: first by first, first by second,
    /// and second by second. They give the power of any blend.
    products: [f64; 3],
}

/// `e` to the power of `x`, to ten digits for ratios up to 10 octaves apart. Unlike `f64::exp`
/// it has no branch or call, so a loop over it is vectorised.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Taylor's series for a small root of it, grouped so that few steps wait for each other.
    let x = x / 64.0;
    let (square, fourth) = (x * x, (x * x) * (x * x));
    let low = (1.0 + x) + square * (1.0 / 2.0 + x * (1.0 / 6.0));
    let high = (1.0 / 24.0 + x * (1.0 / 120.0)) + square * (1.0 / 720.0 + x * (1.0 / 5040.0));
    (0..6).fold(low + fourth * high, |power, _| power * power)
}

fn interval(from: f64, to: f64) -> Option<f64> {
    (from >= LOWEST && to >= LOWEST).then(|| (to / from).ln())
}

impl Segment {
    /// One that allocates no more for channels of up to this many components.
    pub fn with_capacity(components: usize) -> Self {
        Self { partners: Vec::with_capacity(components.div_ceil(BATCH)), ..Self::default() }
    }

    /// The blend of two channels, with amplitudes and loudness on the scale that they use themselves.
    pub fn between(channels: [&Sines; 2], weight: f64, blending: Blending) -> Sines {
        if weight == 0.0 {
            return channels[0].clone();
        }
        let (mut segment, mut sines) = (Self::default(), Sines::default());
        segment.join(channels, blending);
        segment.blend(weight, &mut sines);
        let scale = mix(segment.scales[0].abs(), segment.scales[1].abs(), weight);
        sines.amplitudes.iter_mut().for_each(|amplitude| *amplitude /= scale);
        // With no components, the loudness still counts for the noise.
        let unblended = [0, 1].map(|end| mix(channels[0].loudness[end], channels[1].loudness[end], weight));
        Sines { loudness: if sines.count == 0 { unblended } else { sines.loudness.map(|end| end * scale) }, ..sines }
    }

    /// Makes it the segment from one channel to another.
    pub fn join(&mut self, channels: [&Sines; 2], blending: Blending) {
        self.blending = blending;
        self.frequency_hz = channels.map(|channel| channel.frequency_hz);
        self.loudness = channels.map(|channel| channel.loudness);
        self.count = channels[0].count.max(channels[1].count);
        self.partners.clear();
        self.partners.resize_with(self.count.div_ceil(BATCH), Partners::default);
        match blending {
            Blending::Even => self.pair_evenly(channels),
            Blending::Classic => self.pair_classically(channels),
        }
    }

    fn set(&mut self, index: usize, ratio: f64, interval: f64, [from, to]: [f64; 2]) {
        let (Partners { ratios, intervals, amplitudes }, at) = (&mut self.partners[index / BATCH], index % BATCH);
        (ratios[at], intervals[at], amplitudes[0][at], amplitudes[1][at]) = (ratio, interval, from, to);
    }

    fn pair_classically(&mut self, channels: [&Sines; 2]) {
        (self.scales, self.intervals) = ([1.0; 2], [None; 2]);
        for index in 0..self.count {
            let [from, to] = [0, 1].map(|end| match self.blending.entry(index, self.count, channels[end].count) {
                Some(entry) => (channels[end].ratios[entry], channels[end].amplitudes[entry]),
                None => (channels[1 - end].ratios[index], 0.0),
            });
            self.set(index, from.0, to.0 - from.0, [from.1, to.1]);
        }
    }

    fn pair_evenly(&mut self, channels: [&Sines; 2]) {
        let louder = channels.map(Sines::scale);
        let scales = if louder == [0.0; 2] { [1.0; 2] } else { louder };
        let at = |index: usize| channels.map(|sines| sines.ratios.get(index).copied().filter(|ratio| *ratio >= LOWEST));
        let between = |[from, to]: [Option<f64>; 2]| interval(from?, to?);
        // A component with no partner keeps its distance from the first.
        let lead = between(at(0)).unwrap_or(0.0);
        (self.products, self.scales) = ([0.0; 3], scales);
        for index in 0..self.count {
            let ends = at(index);
            let ratio = ends[0].unwrap_or_else(|| ends[1].unwrap_or(0.0) * (-lead).exp());
            let [from, to] = [0, 1].map(|end| ends[end].map_or(0.0, |_| channels[end].amplitudes[index] * scales[end]));
            self.set(index, ratio, between(ends).unwrap_or(lead), [from, to]);
            let [first, both, second] = self.products;
            self.products = [first + from * from, both + (from * to).abs(), second + to * to];
        }
        self.intervals = [0, 1].map(|end| interval(self.frequency_hz[0][end], self.frequency_hz[1][end]));
        // From here on the loudness is that of all components together.
        for (channel, loudness) in self.loudness.iter_mut().enumerate().filter(|(channel, _)| scales[*channel] != 0.0) {
            *loudness = loudness.map(|end| end / scales[channel] * self.products[2 * channel].sqrt());
        }
    }

    /// Writes the blend that has `weight` of the second channel.
    #[inline(always)]
    pub fn blend(&self, weight: f64, out: &mut Sines) {
        let ([from_hz, to_hz], [from_loudness, to_loudness]) = (self.frequency_hz, self.loudness);
        for end in 0..2 {
            out.frequency_hz[end] = match self.intervals[end] {
                Some(interval) => from_hz[end] * (interval * weight).exp(),
                None => mix(from_hz[end], to_hz[end], weight),
            };
            out.loudness[end] = mix(from_loudness[end], to_loudness[end], weight);
        }
        out.resize(self.count);
        let batches = out.ratios.as_chunks_mut::<BATCH>().0.iter_mut().zip(out.amplitudes.as_chunks_mut::<BATCH>().0);
        for ((ratios, amplitudes), partners) in batches.zip(&self.partners) {
            partners.blend(self.blending, weight, ratios, amplitudes);
        }
        if self.blending == Blending::Even {
            let [first, both, second] = self.products;
            let power = mix(mix(first, both, weight), mix(both, second, weight), weight);
            out.loudness = out.loudness.map(|level| if power > 0.0 { level / power.sqrt() } else { 0.0 });
        }
    }
}

impl Partners {
    #[inline(always)]
    fn blend(&self, blending: Blending, weight: f64, ratios: &mut [f64; BATCH], amplitudes: &mut [f64; BATCH]) {
        let [from, to] = &self.amplitudes;
        if blending == Blending::Classic {
            for at in 0..BATCH {
                ratios[at] = self.ratios[at] + self.intervals[at] * weight;
                amplitudes[at] = mix(from[at], to[at], weight);
            }
            return;
        }
        for at in 0..BATCH {
            ratios[at] = self.ratios[at] * exp(self.intervals[at] * weight);
            // A sign is only a phase, so opposite signs must not cancel.
            amplitudes[at] = mix(from[at].abs(), to[at].abs(), weight).copysign(mix(from[at], to[at], weight));
        }
    }
}
