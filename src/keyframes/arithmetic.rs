//! The numbers that parameters are, and the mixing of two values.

use std::ops::{Add, Div, Mul, Sub};

/// The type of a parameter: `f32` for shapes, and `f64` for sounds.
pub trait Real:
    Copy + PartialOrd + Into<f64> + From<u8> + Sub<Output = Self> + Div<Output = Self> + std::fmt::Debug
{
    /// The nearest one to `number`.
    fn nearest(number: f64) -> Self;
}

impl Real for f32 {
    #[inline]
    fn nearest(number: f64) -> Self {
        number as Self
    }
}

impl Real for f64 {
    #[inline]
    fn nearest(number: f64) -> Self {
        number
    }
}

/// Mixes linearly. Equal values come back exactly, whatever the weight.
#[inline]
pub fn mix<T, W>(from: T, to: T, weight: W) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<W, Output = T>,
{
    from + (to - from) * weight
}

/// Gives a struct the arithmetic that [`mix`] needs, from a method `combine(self, other, f, g)`
/// that applies `f` to its colours and `g` to its other numbers.
macro_rules! blendable {
    ($type:ty) => {
        impl std::ops::Add for $type {
            type Output = Self;
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                self.combine(other, |a, b| a + b, |a, b| a + b)
            }
        }

        impl std::ops::Sub for $type {
            type Output = Self;
            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                self.combine(other, |a, b| a - b, |a, b| a - b)
            }
        }

        impl std::ops::Mul<f32> for $type {
            type Output = Self;
            #[inline(always)]
            fn mul(self, weight: f32) -> Self {
                self.combine(self, |a, _| a * weight, |a, _| a * weight)
            }
        }
    };
}
pub(crate) use blendable;
