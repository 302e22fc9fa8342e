//! The rules by which one channel turns into another.

use super::tone::{Channel, Component};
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

/// A ratio or frequency below this has no pitch.
const LOWEST: f64 = 1e-6;

/// A component and its partner.
struct Partners {
    ratio: f64,
    /// To the partner's ratio: the difference by the classic rule, and otherwise the logarithm of the quotient.
    interval: f64,
    amplitudes: [f64; 2],
}

/// Two channels with their components paired, so that any blend of them is quick to work out.
#[derive(Default)]
pub struct Segment {
    blending: Blending,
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
fn exp(x: f64) -> f64 {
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
        Self { partners: Vec::with_capacity(components), ..Self::default() }
    }

    /// The blend of two channels, with amplitudes and loudness on the scale that they use themselves.
    pub fn between(channels: [&Channel; 2], weight: f64, blending: Blending) -> Channel {
        if weight == 0.0 {
            return channels[0].clone();
        }
        let (mut segment, mut channel) = (Self::default(), Channel::default());
        segment.join(channels, blending);
        segment.blend(weight, &mut channel);
        let scale = mix(segment.scales[0].abs(), segment.scales[1].abs(), weight);
        channel.components.iter_mut().for_each(|component| component.amplitude /= scale);
        Channel { loudness: channel.loudness.map(|loudness| loudness * scale), ..channel }
    }

    /// Makes it the segment from one channel to another.
    pub fn join(&mut self, channels: [&Channel; 2], blending: Blending) {
        self.blending = blending;
        self.frequency_hz = channels.map(|channel| channel.frequency_hz);
        self.loudness = channels.map(|channel| channel.loudness);
        self.partners.clear();
        let lists = channels.map(|channel| &channel.components[..]);
        match blending {
            Blending::Even => self.pair_evenly(lists),
            Blending::Classic => self.pair_classically(lists),
        }
    }

    fn pair_classically(&mut self, lists: [&[Component]; 2]) {
        let longest = lists[0].len().max(lists[1].len());
        (self.scales, self.intervals) = ([1.0; 2], [None; 2]);
        self.partners.extend((0..longest).map(|index| {
            let [from, to] = [0, 1].map(|list| match lists[list].len() {
                0 => Component { amplitude: 0.0, ..lists[1 - list][index] },
                count => lists[list][partner(index, longest, count)],
            });
            Partners { ratio: from.ratio, interval: to.ratio - from.ratio, amplitudes: [from.amplitude, to.amplitude] }
        }));
    }

    fn pair_evenly(&mut self, lists: [&[Component]; 2]) {
        let louder = self.loudness.map(|[start, end]| if start.abs() < end.abs() { end } else { start });
        let scales = if louder == [0.0; 2] { [1.0; 2] } else { louder };
        let at = |index: usize| lists.map(|list| list.get(index).filter(|component| component.ratio >= LOWEST));
        let between = |[from, to]: [Option<&Component>; 2]| interval(from?.ratio, to?.ratio);
        // A component with no partner keeps its distance from the first.
        let lead = between(at(0)).unwrap_or(0.0);
        self.partners.extend((0..lists[0].len().max(lists[1].len())).map(at).map(|ends| Partners {
            ratio: match ends {
                [Some(from), _] => from.ratio,
                [None, to] => to.map_or(0.0, |to| to.ratio * (-lead).exp()),
            },
            interval: between(ends).unwrap_or(lead),
            amplitudes: [0, 1].map(|end| ends[end].map_or(0.0, |component| component.amplitude * scales[end])),
        }));
        let product = |[a, b]: [usize; 2]| {
            self.partners.iter().map(|Partners { amplitudes, .. }| (amplitudes[a] * amplitudes[b]).abs()).sum::<f64>()
        };
        (self.products, self.scales) = ([[0, 0], [0, 1], [1, 1]].map(product), scales);
        self.intervals = [0, 1].map(|end| interval(self.frequency_hz[0][end], self.frequency_hz[1][end]));
        // From here on the loudness is that of all components together.
        for (channel, loudness) in self.loudness.iter_mut().enumerate().filter(|(channel, _)| scales[*channel] != 0.0) {
            *loudness = loudness.map(|end| end / scales[channel] * self.products[2 * channel].sqrt());
        }
    }

    /// Writes the blend that has `weight` of the second channel.
    #[inline(always)]
    pub fn blend(&self, weight: f64, out: &mut Channel) {
        let ([from_hz, to_hz], [from_loudness, to_loudness]) = (self.frequency_hz, self.loudness);
        out.frequency_hz = [0, 1].map(|end| match self.intervals[end] {
            Some(interval) => from_hz[end] * (interval * weight).exp(),
            None => mix(from_hz[end], to_hz[end], weight),
        });
        out.loudness = [0, 1].map(|end| mix(from_loudness[end], to_loudness[end], weight));
        out.components.resize(self.partners.len(), Component::default());
        let components = out.components.iter_mut().zip(&self.partners);
        if self.blending == Blending::Classic {
            for (out, &Partners { ratio, interval, amplitudes: [from, to] }) in components {
                *out = Component { ratio: ratio + interval * weight, amplitude: mix(from, to, weight) };
            }
            return;
        }
        for (out, &Partners { ratio, interval, amplitudes: [from, to] }) in components {
            // A sign is only a phase, so opposite signs must not cancel.
            let amplitude = mix(from.abs(), to.abs(), weight).copysign(mix(from, to, weight));
            *out = Component { ratio: ratio * exp(interval * weight), amplitude };
        }
        let [first, both, second] = self.products;
        let power = mix(mix(first, both, weight), mix(both, second, weight), weight);
        out.loudness = out.loudness.map(|level| if power > 0.0 { level / power.sqrt() } else { 0.0 });
    }
}
