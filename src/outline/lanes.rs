//! Sixteen points at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use crate::geom::{Affine2, Vec2};

pub const LANES: usize = 16;
/// Floats within four million of this are whole numbers, and their bits count up with them.
pub const WHOLE_NUMBERS: f32 = (3 << 22) as f32;

/// The whole numbers nearest to products that are under four million. A conversion would be slow in WebAssembly.
#[inline(always)]
pub fn rounded_product<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> i32x16<S> {
    a.mul_add(b, WHOLE_NUMBERS).bitcast::<i32x16<S>>() - WHOLE_NUMBERS.to_bits() as i32
}

#[derive(Clone, Copy)]
pub struct Points<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    pub fn splat(simd: S, point: Vec2) -> Self {
        Self { x: f32x16::splat(simd, point.x), y: f32x16::splat(simd, point.y) }
    }

    /// The first sixteen of `points`.
    #[inline(always)]
    pub fn load(simd: S, points: &[Vec2]) -> Self {
        let (low, high) = bytemuck::cast_slice(&points[..LANES]).split_at(LANES);
        let (x, y) = f32x16::from_slice(simd, low).deinterleave(f32x16::from_slice(simd, high));
        Self { x, y }
    }

    #[inline(always)]
    pub fn to_array(self) -> [Vec2; LANES] {
        let (low, high) = self.x.interleave(self.y);
        bytemuck::cast([low.to_array(), high.to_array()])
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }

    /// These plus `factor` times `other`.
    #[inline(always)]
    pub fn plus(self, other: Self, factor: f32x16<S>) -> Self {
        Self { x: other.x.mul_add(factor, self.x), y: other.y.mul_add(factor, self.y) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x16<S> {
        self.x.mul_add(other.x, self.y * other.y)
    }

    #[inline(always)]
    pub fn transformed(self, Affine2 { matrix2, translation }: &Affine2) -> Self {
        let (across, down) = (matrix2.x_axis, matrix2.y_axis);
        Self {
            x: self.x.mul_add(across.x, self.y.mul_add(down.x, translation.x)),
            y: self.x.mul_add(across.y, self.y.mul_add(down.y, translation.y)),
        }
    }
}
