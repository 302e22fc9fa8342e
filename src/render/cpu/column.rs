//! Turns sixteen columns of cells into coverage, and paints by it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};

use super::band::Band;
use super::cells::ONE;
use super::paint::{Brush, Paint};
use crate::outline::LANES;
use crate::shape::FillRule;

pub struct Column<'a> {
    /// From its top left corner. All are left zero.
    pub cells: &'a mut [i32],
    pub stride: usize,
    /// Of what is just above it.
    pub winding: i32,
    pub rule: FillRule,
    /// Rows of cells before the first that is painted.
    pub above: usize,
    /// The pixels to paint.
    pub x: usize,
    pub rows: Range<usize>,
    /// Rows of cells after those, which are only cleared.
    pub below: usize,
}

/// A brush of any paint. Only this much of filling is compiled for each.
pub trait Columns {
    /// Itself, if its paint is one colour.
    fn solid(&self) -> Option<Brush<[u8; 4]>>;

    fn paint_column(&mut self, simd: Level, column: Column, band: &mut Band);
}

impl<P: Paint> Columns for Brush<P> {
    fn solid(&self) -> Option<Brush<[u8; 4]>> {
        self.paint.solid().map(|paint| Brush { paint, is_additive: self.is_additive })
    }

    fn paint_column(&mut self, simd: Level, column: Column, band: &mut Band) {
        let Column { cells, stride, winding, rule, above, x, rows, below } = column;
        // Keeping just the lowest bit of the whole number, as a sign, folds a winding between 0 and 1.
        let ignored_bits = if rule == FillRule::EvenOdd { 23 } else { 0 };
        dispatch!(simd, simd => {
            let (mut sum, mut start) = (i32x16::splat(simd, winding.wrapping_mul(ONE as i32)), 0);
            for _ in 0..above {
                sum += take(simd, &mut cells[start..start + LANES]);
                start += stride;
            }
            self.paint_rows(simd, band, x, rows, #[inline(always)] || {
                sum += take(simd, &mut cells[start..start + LANES]);
                start += stride;
                ((sum << ignored_bits) >> ignored_bits).abs().min(ONE as i32)
            });
            (0..below).for_each(|row| cells[start + row * stride..][..LANES].fill(0));
        });
    }
}

/// Reads a row of cells, and clears it.
#[inline(always)]
fn take<S: Simd>(simd: S, cells: &mut [i32]) -> i32x16<S> {
    let row = i32x16::from_slice(simd, cells);
    cells.fill(0);
    row
}
