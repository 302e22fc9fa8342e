//! A sound as plain data: tones anchored along a parameter.

use std::sync::Arc;

use super::blend::Blending;
use super::prepared::{Prepared, sustains};
use super::tone::{Channel, KEY_RELEASE_SECONDS, Tone};
use crate::error::{Error, Result};
use crate::keyframes::{Keyframes, Place};

/// Tones anchored along a parameter, and how long they last. Clones share their data.
///
/// Its numbers are `f64`, since an `f32` frequency is audibly out of phase within seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    duration: f64,
    /// One, or the two of a pair.
    members: Arc<[Member]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Member {
    pub points: Keyframes<Tone, f64>,
    pub blending: Blending,
    /// How long a control point lasts that has no duration of its own.
    pub duration: f64,
    /// For each side of each control point.
    pub prepared: Vec<[Prepared; 2]>,
    pub traits: Traits,
}

/// What holds for a sound at every value of its parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Traits {
    pub is_mono: bool,
    /// Whether it is only sine waves that glide together.
    pub is_plain: bool,
    /// Whether any control point goes on for as long as it is held.
    pub sustains: bool,
    /// The most in a channel.
    pub components: usize,
    pub bands: usize,
}

impl Traits {
    fn of([left, right]: &Tone) -> Self {
        Self {
            is_mono: left == right,
            is_plain: left.is_plain() && right.is_plain(),
            sustains: sustains(left) || sustains(right),
            components: left.components.len().max(right.components.len()),
            bands: left.noise.len().max(right.noise.len()),
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            is_mono: self.is_mono && other.is_mono,
            is_plain: self.is_plain && other.is_plain,
            sustains: self.sustains || other.sustains,
            components: self.components.max(other.components),
            bands: self.bands.max(other.bands),
        }
    }
}

/// Where a [`MorphPosition`] falls in each member of a sound.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Places {
    /// The control points on either side. On an anchor they are the same.
    pub points: [[usize; 2]; 2],
    /// The share of the second of them.
    pub weights: [f64; 2],
}

/// Where in a sound to blend: one number, or for a [pair](Sound::pair), an array of one for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MorphPosition(pub [f64; 2]);

impl<N: Into<f64>> From<[N; 2]> for MorphPosition {
    fn from(each: [N; 2]) -> Self {
        // Values past the anchors are kept, so that a sweep from one meets them at the right time.
        Self(
            each.map(Into::into)
                .map(|parameter: f64| if parameter.is_nan() { 0.0 } else { parameter.clamp(-1e9, 1e9) }),
        )
    }
}

impl From<f64> for MorphPosition {
    fn from(both: f64) -> Self {
        [both; 2].into()
    }
}

impl From<f32> for MorphPosition {
    fn from(both: f32) -> Self {
        [both; 2].into()
    }
}

impl Sound {
    /// A sound that lasts `duration` seconds, and blends [evenly](Blending::Even).
    pub fn new(duration: f64, points: Keyframes<Tone, f64>) -> Self {
        let prepared = points.values().map(|tone| tone.each_ref().map(Prepared::new)).collect();
        let traits = points.values().map(Traits::of).reduce(Traits::and).expect("there is a control point");
        Self {
            duration,
            members: Arc::new([Member { points, blending: Blending::default(), duration, prepared, traits }]),
        }
    }

    /// The same sound with another rule of blending.
    #[must_use]
    pub fn with_blending(self, blending: Blending) -> Self {
        let member = |member: &Member| Member { blending, ..member.clone() };
        Self { members: self.members.iter().map(member).collect(), ..self }
    }

    /// Two sounds, each blended by its own parameter, and the two results then blended half and half.
    /// It lasts for the mean of their durations. Neither may be a pair itself.
    pub fn pair(close: &Self, far: &Self) -> Result<Self> {
        let ([first], [second]) = (close.members(), far.members()) else {
            return Err(Error::Refused("a pair of sounds cannot hold another pair".into()));
        };
        Ok(Self { duration: close.duration.midpoint(far.duration), members: Arc::new([first.clone(), second.clone()]) })
    }

    /// In seconds. A control point may have a duration of its own: see [`duration_at`](Self::duration_at).
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Its control points; of a pair, the first sound's.
    pub fn points(&self) -> &Keyframes<Tone, f64> {
        &self.members[0].points
    }

    /// Its rule of blending. A pair is classic if both of its sounds are.
    pub fn blending(&self) -> Blending {
        let is_classic = self.members.iter().all(|member| member.blending == Blending::Classic);
        if is_classic { Blending::Classic } else { Blending::Even }
    }

    #[inline]
    pub(super) fn members(&self) -> &[Member] {
        &self.members
    }

    pub(super) fn is_pair(&self) -> bool {
        self.members.len() > 1
    }

    pub(super) fn tones(&self) -> impl Iterator<Item = &Tone> {
        self.members.iter().flat_map(|member| member.points.values())
    }

    /// The most seconds for which a keyed note goes on once it is released.
    pub(super) fn longest_release(&self) -> f64 {
        self.tones().map(|[left, _]| left.envelope.release).fold(KEY_RELEASE_SECONDS, f64::max)
    }

    pub(super) fn traits(&self) -> Traits {
        self.members[1..].iter().fold(self.members[0].traits, |all, member| all.and(member.traits))
    }

    /// The same sound, with `change` made to each channel of each control point.
    #[must_use]
    pub fn with_channels(self, mut change: impl FnMut(&mut Channel)) -> Self {
        let member = |member: &Member| {
            let mut points = member.points.clone();
            points.values_mut().flatten().for_each(&mut change);
            Member { blending: member.blending, ..Self::new(member.duration, points).members[0].clone() }
        };
        Self { members: self.members.iter().map(member).collect(), ..self }
    }

    #[inline(always)]
    pub(super) fn locate(&self, parameters: [f64; 2]) -> Places {
        let close = self.members[0].points.locate(parameters[0]);
        let far = self.members.get(1).map_or(Place { index: 0, weight: 0.0 }, |far| far.points.locate(parameters[1]));
        let points = |Place { index, weight }| [index, index + usize::from(weight > 0.0)];
        Places { points: [points(close), points(far)], weights: [close.weight, far.weight] }
    }
}
