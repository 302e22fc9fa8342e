//! Finds every pair that touches among many bodies.
//!
//! The plane is cut into level bands several bodies high, and each band is swept from
//! left to right. A large body is simply in many bands, so sizes can be as mixed as they like.
//! Two bodies whose inscribed circles meet need no look at their edges.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::body::Body;
use super::overlap::Overlapper;
use super::recent::RecentSegments;
use crate::geom::Vec2;
use crate::morph::LANES;
use crate::outline::WHOLE_NUMBERS;

/// The height of a band, and the precision to which it is sorted, in typical radii.
const BAND: f32 = 20.0;
const COLUMN: f32 = 1.0;
const RADIX: usize = 2048;
/// Marks the second body of a candidate that is known to touch.
const TOUCHES: u32 = 1 << 31;
/// The bodies of this many candidates are looked up together, so that their reads from memory overlap.
const BATCH: usize = 16;

/// A circle that holds a body for its whole step.
#[derive(Clone, Copy, Default)]
struct Entry {
    center: Vec2,
    radius: f32,
    body: u32,
}

/// Finds the pairs among many bodies. Keep one from tick to tick, and it allocates nothing.
#[derive(Default)]
pub struct Broadphase {
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    /// The x, y and radius of each bucket's entries in turn, from left to right, and their bodies.
    /// Bands share buckets, so space has no edge.
    banded: [Vec<f32>; 3],
    bodies: Vec<u32>,
    bucket_ends: Vec<u32>,
    /// For each body, the radius of a circle that is all inside it.
    inner: Vec<f32>,
    /// Whether any body is left out of a layer, and whether any moves.
    has_layers: bool,
    has_motion: bool,
    /// Circles that touch: a bucket, and two places in it. Spare entries follow.
    meetings: Vec<[u32; 3]>,
    candidates: Vec<[u32; 2]>,
    /// The places of the candidates whose edges must be tested.
    unsure: Vec<u32>,
    spare_candidates: Vec<[u32; 2]>,
    overlapper: Overlapper,
    pairs: Vec<[usize; 2]>,
}

impl Broadphase {
    /// One with no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The indices of every two bodies that overlap, or touch during their [step](Body::moving),
    /// and whose [layers](Body::layers) let them. The lower index is first, and pairs are in order.
    pub fn pairs(&mut self, bodies: &[Body]) -> &[[usize; 2]] {
        dispatch!(Level::new(), simd => self.find_pairs(simd, bodies));
        &self.pairs
    }

    #[inline(always)]
    fn find_pairs<S: Simd>(&mut self, simd: S, bodies: &[Body]) {
        let mut recent = RecentSegments::default();
        let typical = self.enter(bodies, &mut recent);
        // Sorted by the left of each circle, but only to within a column.
        let per_column = (COLUMN * typical).recip();
        radix_sort(&mut self.entries, &mut self.spare, |entry| step(per_column * (entry.center.x - entry.radius)));
        self.sweep(simd, (BAND * typical).recip(), 1.01 * COLUMN * typical);

        // In order of their bodies, which also reads those in order.
        radix_sort(&mut self.candidates, &mut self.spare_candidates, |pair| pair[0] as i32);
        let indices = |pair: &[u32; 2]| [pair[0] as usize, (pair[1] & !TOUCHES) as usize];
        if self.has_layers {
            self.candidates.retain(|pair| bodies[indices(pair)[0]].may_hit(&bodies[indices(pair)[1]]));
        }
        let places = (0..).zip(&self.candidates).map(|(place, pair)| (place, pair[1] & TOUCHES == 0));
        select(&mut self.unsure, places, self.candidates.len());
        let mut singles = [[None; 2]; BATCH];
        for places in self.unsure.chunks(BATCH) {
            for (place, singles) in places.iter().zip(&mut singles) {
                let [a, b] = indices(&self.candidates[*place as usize]);
                *singles = [&bodies[a], &bodies[b]].map(
                    #[inline(always)]
                    |body| recent.single(body).or_else(|| body.single()),
                );
            }
            for (place, singles) in places.iter().zip(&singles) {
                let pair = &mut self.candidates[*place as usize];
                let both = indices(pair).map(|body| &bodies[body]);
                let touch = self.overlapper.overlap(simd, both, singles)
                    || self.has_motion && both[0].later_impact(both[1]).is_some();
                pair[1] |= TOUCHES * u32::from(touch);
            }
        }
        let pairs = self.candidates.iter().map(|pair| (indices(pair), pair[1] & TOUCHES != 0));
        select(&mut self.pairs, pairs, self.candidates.len());
        self.pairs.chunk_by_mut(|a, b| a[0] == b[0]).for_each(<[_]>::sort_unstable);
    }

    /// Lists the bodies that are anywhere, and gives a typical radius.
    #[inline(always)]
    fn enter<'a>(&mut self, bodies: &[Body<'a>], recent: &mut RecentSegments<'a>) -> f32 {
        let mut logarithms = 0;
        self.entries.clear();
        self.inner.resize(bodies.len(), 0.0);
        let (mut has_layers, mut has_motion) = (false, false);
        for (index, body) in bodies.iter().enumerate() {
            let (((center, radius), inner), half) = match recent.single(body).filter(|_| !body.is_moving()) {
                Some(single) => (body.circles_from(Some(single)), Vec2::ZERO),
                None => (body.circles(), 0.5 * body.motion),
            };
            self.inner[index] = inner;
            (has_layers, has_motion) = (has_layers | body.has_layers(), has_motion | body.is_moving());
            let entry = Entry { center: center + half, radius: radius + half.length(), body: index as u32 };
            if (entry.center.element_sum() + entry.radius).is_finite() {
                logarithms += u64::from(entry.radius.max(1e-6).to_bits());
                self.entries.push(entry);
            }
        }
        (self.has_layers, self.has_motion) = (has_layers, has_motion);
        // A float's bits are nearly its logarithm, so this is a geometric mean, which no giant can sway.
        f32::from_bits((logarithms / self.entries.len().max(1) as u64) as u32)
    }

    /// Finds the circles that touch. They are in order of their left sides to within `slack`.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, per_band: f32, slack: f32) {
        let (band, buckets) = (|y: f32| step(y * per_band), (self.entries.len() / 16).next_power_of_two());
        let bucket_of = |band: i32| band as usize & (buckets - 1);
        // The first, and how many more.
        let buckets_of = |entry: &Entry| {
            let (first, last) = (band(entry.center.y - entry.radius), band(entry.center.y + entry.radius));
            (bucket_of(first), (last.abs_diff(first) as usize).min(buckets - 1))
        };
        self.bucket_ends.clear();
        self.bucket_ends.resize(buckets, 0);
        for (first, more) in self.entries.iter().map(buckets_of) {
            // Whether there is a second cannot be predicted, so that takes no branch.
            self.bucket_ends[first] += 1;
            self.bucket_ends[(first + 1) & (buckets - 1)] += u32::from(more > 0);
            (2..more + 1).for_each(|step| self.bucket_ends[(first + step) & (buckets - 1)] += 1);
        }
        let total = to_starts(&mut self.bucket_ends);
        self.banded.iter_mut().for_each(|column| column.resize(total + LANES + 1, 0.0));
        self.bodies.resize(total, 0);
        let [xs, ys, radii] = &mut self.banded;
        for entry in &self.entries {
            let (first, more) = buckets_of(entry);
            for bucket in (first..first + more + 1).map(|bucket| bucket & (buckets - 1)) {
                let place = self.bucket_ends[bucket] as usize;
                (xs[place], ys[place], radii[place], self.bodies[place]) =
                    (entry.center.x, entry.center.y, entry.radius, entry.body);
                self.bucket_ends[bucket] += 1;
            }
        }

        let (meetings, mut count, mut start) = (&mut self.meetings, 0, 0);
        for (bucket, end) in (0..).zip(self.bucket_ends.iter().map(|end| *end as usize)) {
            for a in std::mem::replace(&mut start, end)..end {
                let mut next = a + 1;
                loop {
                    let lanes = |column: &[f32]| f32x16::from_slice(simd, &column[next..][..LANES]);
                    let (x, y, reach) = (lanes(xs) - xs[a], lanes(ys) - ys[a], lanes(radii) + radii[a]);
                    let mut touching =
                        (x * x + y * y).simd_le(reach * reach).to_bitmask() & ((1 << (end - next).min(LANES)) - 1);
                    if meetings.len() < count + LANES + 1 {
                        meetings.resize(2 * (count + LANES), [0; 3]);
                    }
                    // How many there are cannot be predicted, so the first two take no branch.
                    loop {
                        for _ in 0..2 {
                            meetings[count] = [bucket, a as u32, next as u32 + touching.trailing_zeros()];
                            (count, touching) =
                                (count + usize::from(touching != 0), touching & touching.wrapping_sub(1));
                        }
                        if touching == 0 {
                            break;
                        }
                    }
                    next += LANES;
                    if next >= end || xs[next] - radii[next] > xs[a] + radii[a] + slack {
                        break;
                    }
                }
            }
        }
        let candidates = meetings[..count].iter().map(|meeting| {
            let [bucket, a, b] = meeting.map(|number| number as usize);
            let (own, other) = (self.bodies[a], self.bodies[b]);
            let inner = self.inner[own as usize] + self.inner[other as usize];
            let is_sure = (xs[a] - xs[b]).powi(2) + (ys[a] - ys[b]).powi(2) < inner * inner;
            // Two that share several bands are reported in the first.
            let is_first = bucket_of(band(ys[a] - radii[a]).max(band(ys[b] - radii[b]))) == bucket;
            ([own.min(other), own.max(other) | (TOUCHES * u32::from(is_sure))], is_first)
        });
        select(&mut self.candidates, candidates, count);
    }
}

/// A whole number that rises by one as `number` does, up to millions either way. It is quicker than rounding.
#[inline(always)]
fn step(number: f32) -> i32 {
    (number.clamp(-4e6, 4e6) + WHOLE_NUMBERS).to_bits() as i32
}

/// Replaces `kept` with those of `count` items that are wanted, with no branch to mispredict.
#[inline(always)]
fn select<T: Copy + Default>(kept: &mut Vec<T>, items: impl Iterator<Item = (T, bool)>, count: usize) {
    let mut end = 0;
    kept.resize(count, T::default());
    for (item, is_wanted) in items {
        kept[end] = item;
        end += usize::from(is_wanted);
    }
    kept.truncate(end);
}

/// Takes only as many passes as the range of the keys needs, and no new memory.
#[inline(always)]
fn radix_sort<T: Copy + Default>(items: &mut [T], spare: &mut Vec<T>, key: impl Fn(&T) -> i32) {
    let (least, most) =
        items.iter().map(&key).fold((i32::MAX, i32::MIN), |(least, most), key| (least.min(key), most.max(key)));
    let passes = (u32::BITS - most.abs_diff(least).leading_zeros()).div_ceil(RADIX.ilog2());
    spare.resize(items.len(), T::default());
    let (mut from, mut to) = (items, &mut spare[..]);
    for shift in (0..passes).map(|pass| pass * RADIX.ilog2()) {
        let (digit, mut places) = (|item: &T| (key(item).abs_diff(least) >> shift) as usize % RADIX, [0; RADIX]);
        from.iter().for_each(|item| places[digit(item)] += 1);
        to_starts(&mut places);
        for item in from.iter() {
            let place = &mut places[digit(item)];
            to[*place as usize] = *item;
            *place += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
    if passes % 2 == 1 {
        to.copy_from_slice(from);
    }
}

/// Turns the lengths of runs into where each starts, and gives their total.
fn to_starts(lengths: &mut [u32]) -> usize {
    lengths.iter_mut().fold(0, |total, length| total + std::mem::replace(length, total)) as usize
}
