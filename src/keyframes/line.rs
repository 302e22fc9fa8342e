//! Control points along one parameter.

use super::arithmetic::Real;
use super::ease::Ease;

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
pub struct Keyframes<T, N = f32>(pub(super) Vec<ControlPoint<T, N>>);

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
pub(super) fn progress<P>(points: &[P], anchor: impl Fn(&P) -> f32, parameter: f32) -> (usize, f32) {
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

impl<T, N: Copy> ControlPoint<T, N> {
    pub(super) fn map<U>(&self, change: impl FnOnce(&T) -> U) -> ControlPoint<U, N> {
        ControlPoint { at: self.at, ease: self.ease.clone(), value: change(&self.value) }
    }
}
