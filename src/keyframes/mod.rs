//! Values anchored along a parameter, and the one blend rule that shapes and sounds share.

mod arithmetic;
mod ease;
mod grid;
mod keyed;
mod line;
mod thin;
mod weights;

pub(crate) use arithmetic::blendable;
pub use arithmetic::{Real, mix};
pub use ease::Ease;
pub use grid::{Cell, Grid, WeightedSum};
pub use keyed::Keyed;
pub use line::{ControlPoint, Keyframes, Place};
pub(crate) use thin::thinned;
pub use weights::Weights;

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
