//! The shares of several control points in one blend.

use std::ops::{Add, Mul, Sub};

use super::grid::Cell;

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

    /// Blends what `value` gives for each control point's index, as [`mix`](super::mix) does for two.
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
