//! One channel of a sound at given parameters, read in place so that nothing is allocated.

use super::{Channel, Component, Sound};
use crate::keyframes::{mix, partner};

/// Two neighbouring control points' channels, and the share of the second.
type Neighbours<'a> = (&'a Channel, &'a Channel, f64);

#[derive(Clone, Copy)]
pub struct Blend<'a> {
    close: Neighbours<'a>,
    /// The second sound of a pair.
    far: Option<Neighbours<'a>>,
}

fn count((from, to, _): Neighbours) -> usize {
    from.components.len().max(to.components.len())
}

/// Entry `index` of two lists that are mixed by the index rule. Against an empty list, a component
/// keeps its pitch and fades.
#[inline(always)]
fn paired(index: usize, counts: [usize; 2], weight: f64, entry: impl Fn(usize, usize) -> Component) -> Component {
    let longest = counts[0].max(counts[1]);
    let of = |list: usize| match counts[list] {
        0 => Component { amplitude: 0.0, ..entry(1 - list, index) },
        count => entry(list, partner(index, longest, count)),
    };
    let (from, to) = (of(0), of(1));
    Component { ratio: mix(from.ratio, to.ratio, weight), amplitude: mix(from.amplitude, to.amplitude, weight) }
}

#[inline(always)]
fn component((from, to, weight): Neighbours, index: usize) -> Component {
    let lists = [&from.components, &to.components];
    paired(index, lists.map(Vec::len), weight, |list, entry| lists[list][entry])
}

impl<'a> Blend<'a> {
    #[inline]
    pub fn new(sound: &'a Sound, parameters: [f64; 2], side: usize) -> Self {
        let of = |member: usize| {
            let (from, to, weight) = sound.spaces[member].neighbours(parameters[member]);
            (&from[side], &to[side], weight)
        };
        Self { close: of(0), far: (sound.spaces.len() > 1).then(|| of(1)) }
    }

    pub fn len(&self) -> usize {
        count(self.close).max(self.far.map_or(0, count))
    }

    #[inline(always)]
    pub fn component(&self, index: usize) -> Component {
        let Some(far) = self.far else { return component(self.close, index) };
        let members = [self.close, far];
        paired(index, members.map(count), 0.5, |member, entry| component(members[member], entry))
    }

    /// The start and end of a channel's frequency or loudness.
    #[inline]
    pub fn glide(&self, of: impl Fn(&Channel) -> [f64; 2]) -> [f64; 2] {
        let end = |(from, to, weight): Neighbours, end: usize| mix(of(from)[end], of(to)[end], weight);
        [0, 1].map(|index| {
            let close = end(self.close, index);
            self.far.map_or(close, |far| mix(close, end(far, index), 0.5))
        })
    }

    pub fn weights(&self) -> [f64; 2] {
        [self.close.2, self.far.map_or(0.0, |far| far.2)]
    }

    /// Whether both are blends of the very same control points.
    pub fn shares_points(&self, other: &Self) -> bool {
        let same = |a: Neighbours, b: Neighbours| std::ptr::eq(a.0, b.0) && std::ptr::eq(a.1, b.1);
        same(self.close, other.close) && self.far.zip(other.far).is_none_or(|(a, b)| same(a, b))
    }

    pub fn to_channel(self) -> Channel {
        Channel {
            components: (0..self.len()).map(|index| self.component(index)).collect(),
            frequency_hz: self.glide(|channel| channel.frequency_hz),
            loudness: self.glide(|channel| channel.loudness),
        }
    }
}
