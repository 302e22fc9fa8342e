//! The control points that have a share in a blend, and how their times line up.
//!
//! A blend has a time of its own. Its marks and its duration are the blends of theirs, and between
//! those each control point's time passes evenly. So one attack meets another, however long each is.

use super::blend::Blending;
use super::model::{MorphPosition, Places, Sound};
use super::prepared::Prepared;
use super::tone::{Channel, Envelope, Oscillation};
use crate::keyframes::mix;

/// Two from each sound of a pair.
pub const MOST_SOURCES: usize = 4;

/// One side of a control point.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub channel: &'a Channel,
    pub prepared: &'a Prepared,
    pub weight: f64,
    pub duration: f64,
    blending: Blending,
}

impl Source<'_> {
    /// Which of its components is at `index` in a blend of `count`.
    #[inline]
    pub fn entry(&self, index: usize, count: usize) -> Option<usize> {
        self.blending.entry(index, count, self.channel.components.len())
    }

    /// How strongly one of its components counts in a blend.
    #[inline]
    pub fn amplitude(&self, entry: usize) -> f64 {
        let scale = if self.blending == Blending::Even { self.prepared.sines.scale() } else { 1.0 };
        (self.channel.components[entry].amplitude * scale).abs()
    }
}

pub struct Timeline<'a> {
    sources: [Source<'a>; MOST_SOURCES],
    count: usize,
    /// How many marks all of them have.
    marks: usize,
    pub duration: f64,
}

impl<'a> Timeline<'a> {
    #[inline]
    pub fn new(sound: &'a Sound, side: usize, places: Places) -> Self {
        let members = sound.members();
        let source = |member: usize, end: usize| {
            let (own, point, weight) = (&members[member], places.points[member][end], places.weights[member]);
            let tone = &own.points.points()[point].value;
            Source {
                channel: &tone[side],
                prepared: &own.prepared[point][side],
                weight: [1.0 - weight, weight][end] / members.len() as f64,
                duration: tone[0].duration.unwrap_or(own.duration),
                blending: own.blending,
            }
        };
        let mut timeline = Self { sources: [source(0, 0); MOST_SOURCES], count: 1, marks: 0, duration: 0.0 };
        for (member, end) in [(0, 1), (1, 0), (1, 1)] {
            if member < members.len() && (end == 0 || places.weights[member] > 0.0) {
                timeline.sources[timeline.count] = source(member, end);
                timeline.count += 1;
            }
        }
        timeline.marks = timeline.sources().iter().map(|source| source.channel.marks.len()).min().unwrap_or(0);
        timeline.duration = timeline.blend(|source| source.duration);
        timeline
    }

    #[inline]
    pub fn sources(&self) -> &[Source<'a>] {
        &self.sources[..self.count]
    }

    /// Equal values come back exactly.
    #[inline]
    pub fn blend(&self, value: impl Fn(&Source) -> f64) -> f64 {
        let first = value(&self.sources[0]);
        self.sources()[1..].iter().fold(first, |sum, source| sum + source.weight * (value(source) - first))
    }

    pub fn marks(&self) -> impl Iterator<Item = f64> {
        (0..self.marks).map(|mark| self.blend(|source| source.channel.marks[mark].min(source.duration)))
    }

    /// Each mark and then the end, as a time of the blend and as one of `source`.
    fn landmarks(&self, source: &Source) -> impl Iterator<Item = [f64; 2]> {
        let marks = self.marks().zip(&source.channel.marks).map(|(blend, own)| [blend, own.min(source.duration)]);
        marks.chain([[self.duration, source.duration]])
    }

    /// The time in `source` when that of the blend is `seconds`.
    #[inline]
    pub fn own_time(&self, source: &Source, seconds: f64) -> f64 {
        warp(self.landmarks(source), seconds)
    }

    /// The time of the blend when that in `source` is `seconds`.
    #[inline]
    pub fn blend_time(&self, source: &Source, seconds: f64) -> f64 {
        warp(self.landmarks(source).map(|[blend, own]| [own, blend]), seconds)
    }

    /// The first corner of any curve after `seconds`.
    #[inline]
    pub fn next_corner(&self, seconds: f64) -> f64 {
        let next = |source: &Source| {
            let (corners, own) = (&source.prepared.corners, self.own_time(source, seconds));
            Some(self.blend_time(source, *corners.get(corners.partition_point(|corner| *corner <= own))?))
        };
        self.sources().iter().filter_map(next).fold(f64::MAX, f64::min)
    }

    #[inline]
    pub fn envelope(&self) -> Envelope {
        Envelope {
            attack: self.blend(|source| source.channel.envelope.attack),
            decay: self.blend(|source| source.channel.envelope.decay),
            sustain: self.blend(|source| source.channel.envelope.sustain),
            release: self.blend(|source| source.channel.envelope.release),
        }
    }

    /// A vibrato or tremolo. Towards a control point with none, only its depth changes.
    #[inline]
    pub fn oscillation(&self, of: impl Fn(&Channel) -> Option<Oscillation>) -> Option<Oscillation> {
        let usual = self.sources().iter().find_map(|source| of(source.channel))?;
        let own = |source: &Source| of(source.channel).unwrap_or(Oscillation { depth: 0.0, ..usual });
        Some(Oscillation {
            rate_hz: self.blend(|source| own(source).rate_hz),
            depth: self.blend(|source| own(source).depth),
            onset: self.blend(|source| own(source).onset),
        })
    }

    /// Where in its cycle the component at `index` of `count` starts: as the loudest of its partners does.
    pub fn phase(&self, index: usize, count: usize) -> f64 {
        let own = |source: &Source| {
            let entry = source.entry(index, count)?;
            Some((source.weight * source.amplitude(entry), source.channel.components[entry].phase))
        };
        self.sources().iter().filter_map(own).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, phase)| phase)
    }

    /// The time at which a held note waits: where its control points say, or else where its release would begin.
    pub fn hold(&self) -> f64 {
        let own = |source: &Source| source.channel.hold.unwrap_or(source.duration - source.channel.envelope.release);
        self.blend(|source| self.blend_time(source, own(source).max(0.0)))
    }
}

/// Follows straight lines from the origin through `corners`, and goes on at a slope of 1.
#[inline]
fn warp(corners: impl Iterator<Item = [f64; 2]>, x: f64) -> f64 {
    let mut before = [0.0; 2];
    for corner in corners {
        if x < corner[0] && corner[0] > before[0] {
            return if [before[0], corner[0]] == [before[1], corner[1]] {
                x
            } else {
                mix(before[1], corner[1], (x - before[0]) / (corner[0] - before[0]))
            };
        }
        before = corner;
    }
    before[1] + (x - before[0])
}

impl Sound {
    /// How many seconds the blend at `position` lasts.
    pub fn duration_at(&self, position: impl Into<MorphPosition>) -> f64 {
        match self.tones().any(|[left, _]| left.duration.is_some()) {
            true => Timeline::new(self, 0, self.locate(position.into().0)).duration,
            false => self.duration(),
        }
    }
}
