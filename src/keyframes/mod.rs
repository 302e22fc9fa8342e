//! Values anchored along a parameter, and the one blend rule that shapes and sounds share.

mod arithmetic;
mod ease;
mod grid;
mod keyed;

use std::ops::{Add, Mul, Sub};

pub(crate) use arithmetic::blendable;
pub use arithmetic::{Real, mix};
pub use ease::Ease;
pub use grid::{Cell, Grid, Recipe};
pub use keyed::Keyed;

/// A value pinned to one value of the parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct ControlPoint<T, N = f32> {
    /// The anchor, from 0 to 1.
    pub at: N,
    /// The easing of the segment up to the next anchor.
    pub ease: Ease,
    /// What is there.
    pub value: T,
}

impl<T, N> ControlPoint<T, N> {
    /// A control point with no easing.
    pub fn new(at: N, value: T) -> Self {
        Self { at, ease: Ease::Linear, value }
    }
}

/// At least one control point, in order of strictly rising anchors.
#[derive(Clone, Debug, PartialEq)]
pub struct Keyframes<T, N = f32>(Vec<ControlPoint<T, N>>);

/// Where a parameter falls in a [`Keyframes`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place<N = f32> {
    /// The control point at or before the parameter.
    pub index: usize,
    /// The eased share of the next control point: at least 0 and less than 1, unless it overshoots.
    pub weight: N,
}

impl<T, N: Real> Keyframes<T, N> {
    /// Sorts `points` by anchor; among equal anchors the first wins. `None` if there are none.
    pub fn new(mut points: Vec<ControlPoint<T, N>>) -> Option<Self> {
        points.sort_by(|a, b| (a.at.into() + 0.0).total_cmp(&(b.at.into() + 0.0)));
        points.dedup_by_key(|point| point.at);
        (!points.is_empty()).then_some(Self(points))
    }

    /// One value for every parameter.
    pub fn still(value: T) -> Self {
        Self(vec![ControlPoint::new(N::from(0), value)])
    }

    /// Anchors `values` evenly from 0 to 1. `None` if there are none.
    pub fn even(values: Vec<T>) -> Option<Self> {
        let last = values.len().max(2) - 1;
        let anchors = (0..).map(|step| N::nearest(f64::from(step) / last as f64));
        Self::new(anchors.zip(values).map(|(at, value)| ControlPoint::new(at, value)).collect())
    }

    /// The control points, by rising anchor.
    #[inline]
    pub fn points(&self) -> &[ControlPoint<T, N>] {
        &self.0
    }

    /// The control points, by rising anchor.
    pub fn into_points(self) -> Vec<ControlPoint<T, N>> {
        self.0
    }

    /// The control points' values, by rising anchor.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.0.iter().map(|point| &point.value)
    }

    /// The control points' values, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|point| &mut point.value)
    }

    /// Finds `parameter`. One outside the anchors is clamped, and NaN counts as the lowest.
    #[inline(always)]
    pub fn locate(&self, parameter: N) -> Place<N> {
        let passed = self.0.partition_point(|point| point.at <= parameter);
        let index = passed.saturating_sub(1);
        let (from, Some(to), 1..) = (&self.0[index], self.0.get(passed), passed) else {
            return Place { index, weight: N::from(0) };
        };
        match from.ease.apply((parameter - from.at) / (to.at - from.at)) {
            weight if weight >= N::from(1) => Place { index: passed, weight: N::from(0) },
            weight => Place { index, weight },
        }
    }

    /// The values on either side of `parameter`, and the share of the second. On an anchor both
    /// are that anchor's value.
    #[inline]
    pub fn neighbours(&self, parameter: N) -> (&T, &T, N) {
        let Place { index, weight } = self.locate(parameter);
        (&self.0[index].value, &self.0[index + usize::from(weight > N::from(0))].value, weight)
    }
}

impl<T> Keyframes<T> {
    /// Finds `parameter` as a group does. An easing may overshoot, and a parameter outside 0 to 1 carries
    /// on from a segment that ends there.
    #[inline(always)]
    pub fn reach(&self, parameter: f32) -> Place {
        let (index, progress) = progress(&self.0, |point| point.at, parameter);
        match self.0[index].ease.reach(progress) {
            1.0 => Place { index: index + 1, weight: 0.0 },
            weight => Place { index, weight },
        }
    }
}

/// The segment that is nearest to `parameter`, and the way along it. A lone anchor gives 0.
#[inline(always)]
fn progress<P>(points: &[P], anchor: impl Fn(&P) -> f32, parameter: f32) -> (usize, f32) {
    let [_, inner @ .., _] = points else { return (0, 0.0) };
    let index = inner.partition_point(|point| anchor(point) <= parameter);
    let (from, to) = (anchor(&points[index]), anchor(&points[index + 1]));
    let (least, most) =
        (if from <= 0.0 { -MOST_OVERSHOOT } else { 0.0 }, if to >= 1.0 { 1.0 + MOST_OVERSHOOT } else { 1.0 });
    // In this order NaN counts as the lowest.
    (index, ((parameter - from) / (to - from)).max(least).min(most))
}

/// How far past its ends a spring can carry a segment, as a share of it.
const MOST_OVERSHOOT: f32 = 1.0;

/// `count` values from 0 to 1 inclusive; a single one is 0.
pub fn even_steps(count: usize) -> impl ExactSizeIterator<Item = f32> + Clone {
    (0..count).map(move |step| step as f32 / (count - 1).max(1) as f32)
}

/// The index rule: which entry of a list of `short` entries meets entry `index` of a list of
/// `long`. Five against three pairs with 0, 0, 1, 2, 2, since halves round to even.
#[inline]
pub fn partner(index: usize, long: usize, short: usize) -> usize {
    if long == short {
        return index;
    }
    (index as f64 * (short - 1) as f64 / (long - 1) as f64).round_ties_even() as usize
}

/// The shares of up to six control points in a blend. They add up to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    shares: [f32; Self::MOST],
    count: usize,
}

impl Weights {
    /// Two control points from each of three nested shapes.
    pub const MOST: usize = 6;
    /// All of one control point.
    pub const ONE: Self = Self { shares: [1.0, 0.0, 0.0, 0.0, 0.0, 0.0], count: 1 };

    /// Two control points, with `weight` of the second.
    #[inline]
    pub fn pair(weight: f32) -> Self {
        Self { shares: [1.0 - weight, weight, 0.0, 0.0, 0.0, 0.0], count: 2 }
    }

    /// The four nodes of a cell of a grid.
    #[inline]
    pub fn bilinear(cell: &Cell) -> Self {
        let [a, b, c, d] = cell.shares();
        Self { shares: [a, b, c, d, 0.0, 0.0], count: 4 }
    }

    /// The control points of `self` followed by those of `other`, which get `weight` in all.
    ///
    /// # Panics
    /// If that makes more than [`Self::MOST`].
    pub fn then(mut self, other: Self, weight: f32) -> Self {
        self.shares = self.shares.map(|share| share * (1.0 - weight));
        for share in other.shares() {
            self.shares[self.count] = share * weight;
            self.count += 1;
        }
        self
    }

    /// The share of each control point.
    #[inline]
    pub fn shares(&self) -> &[f32] {
        &self.shares[..self.count]
    }

    /// The share of the second control point: the weight of a plain blend, and 0 on an anchor.
    #[inline]
    pub fn second(&self) -> f32 {
        self.shares[1]
    }

    /// Blends what `value` gives for each control point's index, as [`mix`] does for two.
    #[inline(always)]
    pub fn blend<T>(&self, value: impl Fn(usize) -> T) -> T
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
    {
        let first = value(0);
        let mut sum = first;
        for key in 1..self.count {
            sum = sum + (value(key) - first) * self.shares[key];
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn index_rule_rounds_halves_to_even() {
        assert_eq!([0, 1, 2, 3, 4].map(|index| partner(index, 5, 3)), [0, 0, 1, 2, 2]);
        assert_eq!([0, 1, 2].map(|index| partner(index, 3, 1)), [0, 0, 0]);
        assert_eq!(partner(0, 1, 1), 0);
    }

    #[test]
    fn parameters_outside_the_anchors_are_clamped() {
        let points = [(0.75, 'c'), (0.25, 'a'), (0.75, 'x')];
        let keyframes = Keyframes::new(points.map(|(at, value)| ControlPoint::new(at, value)).into()).unwrap();
        assert_eq!(keyframes.neighbours(0.5), (&'a', &'c', 0.5));
        for low in [-3.0, 0.0, 0.25, f32::NAN] {
            assert_eq!(keyframes.neighbours(low), (&'a', &'a', 0.0));
        }
        for high in [0.75, 1.0, f32::INFINITY] {
            assert_eq!(keyframes.neighbours(high), (&'c', &'c', 0.0));
        }
    }

    #[test]
    fn nested_weights_mix_like_successive_blends() {
        let weights = Weights::pair(0.25).then(Weights::pair(0.5), 0.5).then(Weights::ONE, 0.25);
        let values = [0.0, 8.0, 16.0, 32.0, 64.0];
        assert_eq!(weights.blend(|key| values[key]), mix(mix(2.0, 24.0, 0.5), 64.0, 0.25));
    }
}
