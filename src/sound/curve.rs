//! A value that changes in straight lines as time passes.

use std::sync::Arc;

use crate::limits::MAGNITUDE;

/// Corners of `[seconds, value]`, joined by straight lines. Before the first and after the last it
/// stays level. The default one has no corners, and changes nothing. Clones share their corners.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve(Option<Arc<[[f64; 2]]>>);

impl Curve {
    /// Puts `corners` in order of time, and leaves out any that is absurdly large or no number. Two at one time make a step.
    pub fn new(corners: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let mut corners: Vec<_> =
            corners.into_iter().filter(|[time, value]| time.abs() + value.abs() < MAGNITUDE).collect();
        corners.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Self((!corners.is_empty()).then(|| corners.into()))
    }

    /// In order of time.
    #[inline]
    pub fn corners(&self) -> &[[f64; 2]] {
        self.0.as_deref().unwrap_or_default()
    }

    /// Its value at a time, unless it has no corners.
    #[inline]
    pub fn at(&self, seconds: f64) -> Option<f64> {
        self.piece(seconds).map(|Piece { origin: [time, value], slope, .. }| value + slope * (seconds - time))
    }

    /// The straight piece that a time is on.
    #[inline]
    pub(super) fn piece(&self, seconds: f64) -> Option<Piece> {
        let corners = self.0.as_deref()?;
        let passed = corners.partition_point(|[time, _]| *time <= seconds);
        Some(match (corners.get(passed.wrapping_sub(1)), corners.get(passed)) {
            (Some(from), Some(to)) => {
                Piece { origin: *from, slope: (to[1] - from[1]) / (to[0] - from[0]), times: [from[0], to[0]] }
            }
            (Some(last), None) => Piece { origin: *last, slope: 0.0, times: [last[0], f64::MAX] },
            (None, first) => Piece { origin: *first?, slope: 0.0, times: [f64::MIN, first?[0]] },
        })
    }
}

/// A straight line through `origin`, which a curve follows from the first of `times` until the second.
#[derive(Clone, Copy)]
pub struct Piece {
    pub origin: [f64; 2],
    pub slope: f64,
    pub times: [f64; 2],
}

impl<const N: usize> From<[[f64; 2]; N]> for Curve {
    fn from(corners: [[f64; 2]; N]) -> Self {
        Self::new(corners)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_level_outside_its_corners_and_steps_where_two_meet() {
        let curve = Curve::from([[2.0, 4.0], [1.0, 2.0], [2.0, 9.0], [f64::NAN, 0.0]]);
        assert_eq!([0.0, 1.0, 1.5, 2.0, 7.0].map(|time| curve.at(time).unwrap()), [2.0, 2.0, 3.0, 9.0, 9.0]);
        assert_eq!(Curve::new([]).at(1.0), None);
    }
}
