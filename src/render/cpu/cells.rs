//! Sums the signed areas of edges into cells, one for each pixel.
//!
//! As many edges as a vector has lanes walk through the grid side by side, each cut into one piece for every pixel that it
//! passes. A piece winds all pixels below it by its width, its *cover*, and its own by a share of that,
//! its *area*. Its cell gets the area and the cell below the rest, so a running sum down a column gives each
//! pixel's mean winding number. Ends are rounded to 1/256 pixel, which makes covers cancel exactly.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use crate::geom::Vec2;
use crate::outline::{LANES, Points};

/// Steps in a pixel, and a winding number of 1.
pub const ONE: f32 = 256.0;
/// A piece has its cover in its high half, and its area in its low one.
const COVER_SHIFT: u32 = 16;
/// Enough for a strip of the widest picture. A power of two needs no check of bounds.
pub const CELLS: usize = 1 << 19;
/// An edge that passes more pixels than this is cut up, so that it does not keep fifteen lanes waiting.
const SHORT: f32 = 16.0;
/// It is cut up past this in any case, which bounds the rounding and the pieces of one walk.
const LONGEST: f32 = 64.0;
const PIECES: usize = 4096;
const MOST_PIECES_A_WALK: usize = LANES * (LONGEST as usize + 4);

pub struct Cells {
    /// All zero between fills.
    memory: Vec<i32>,
    /// Pieces that are yet to be added: their cells, and what they add.
    indices: Box<[i32; PIECES + LANES]>,
    values: Box<[i32; PIECES + LANES]>,
    count: usize,
    /// Edges that are yet to be cut up, in steps.
    long: Vec<[Vec2; 2]>,
    /// Cells in a row.
    pub stride: usize,
}

impl Cells {
    pub fn new() -> Self {
        let pieces = || Box::new([0; PIECES + LANES]);
        Self {
            memory: vec![0; CELLS + LANES],
            indices: pieces(),
            values: pieces(),
            count: 0,
            long: Vec::new(),
            stride: 0,
        }
    }

    /// The cells, from the start of a cache line.
    #[inline(always)]
    pub fn all(&mut self) -> &mut [i32; CELLS] {
        aligned(&mut self.memory)
    }

    /// Adds `count` edges, which are measured from `corner`, the first cell's. Those with a NaN are left
    /// out. Both lists go on to a multiple of sixteen.
    pub fn add(&mut self, simd: Level, [from, to]: [&[Vec2]; 2], count: usize, corner: Vec2) {
        dispatch!(simd, simd => {
            let (corner, mut starts) = (Points::splat(simd, corner), (0..count).step_by(LANES));
            loop {
                let (from, to, scale) = if let Some(start) = starts.next() {
                    let (from, to) = (Points::load(simd, &from[start..]), Points::load(simd, &to[start..]));
                    (from.minus(corner), to.minus(corner), ONE)
                } else if let Some([from, to]) = self.long.pop() {
                    let (start, step) = (Points::splat(simd, from), Points::splat(simd, (to - from) / LANES as f32));
                    (start.plus(step, lane_numbers(simd)), start.plus(step, lane_numbers(simd) + 1.0), 1.0)
                } else {
                    break self.scatter();
                };
                self.walk(simd, rounded(from, scale), rounded(to, scale));
            }
        });
    }

    #[inline(always)]
    fn scatter(&mut self) {
        let cells = aligned(&mut self.memory);
        for (index, value) in self.indices[..self.count].iter().zip(self.values.iter()) {
            let (cell, area) = (*index as usize, i32::from(*value as i16));
            cells[cell % CELLS] = cells[cell % CELLS].wrapping_add(area);
            let below = &mut cells[(cell + self.stride) % CELLS];
            *below = below.wrapping_add(((value - area) >> COVER_SHIFT) - area);
        }
        self.count = 0;
    }

    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, from: Points<S>, to: Points<S>) {
        let Points { x: dx, y: dy } = to.minus(from);
        // An upright edge covers nothing.
        let (mut walks, length) = (dx.abs().simd_gt(0.0), dx.abs() + dy.abs());
        let long = (walks & length.simd_gt(SHORT * ONE)).to_bitmask().count_ones();
        if long > 0 {
            let is_long = walks & length.simd_gt((SHORT * long as f32).min(LONGEST) * ONE);
            let (from, to, mut lanes) = (from.to_array(), to.to_array(), is_long.to_bitmask());
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                self.long.push([from[lane], to[lane]]);
                lanes &= lanes - 1;
            }
            walks &= !is_long;
        }
        if self.count > PIECES - MOST_PIECES_A_WALK {
            self.scatter();
        }
        // Wider vectors than the processor's would spill, and would wait for the longest of more edges.
        let (lanes, walking) = (S::f32s::LEN, walks.to_bitmask());
        let (x, y, dx) = (from.x * (1.0 / ONE), from.y * (1.0 / ONE), walks.select(dx, f32x16::splat(simd, 0.0)));
        for first in (0..LANES).step_by(lanes) {
            if walking >> first & ((1 << lanes) - 1) != 0 {
                self.cut(simd, [native(x, first), native(y, first)], [native(dx, first), native(dy, first)]);
            }
        }
    }

    /// Cuts edges into pieces. They start at `x` and `y` in pixels, and go `dx` and `dy` steps.
    #[inline(always)]
    fn cut<S: Simd>(&mut self, simd: S, [x, y]: [S::f32s; 2], [dx, dy]: [S::f32s; 2]) {
        let (splat, walks) = (|number: f32| S::f32s::splat(simd, number), dx.simd_ne(0.0));
        let (column, row) = (x.floor(), y.floor());
        let (goes_left, goes_up) = (dx.simd_lt(0.0), dy.simd_lt(0.0));
        // Times are shares of the edge: between grid lines, and of the next ones.
        let (period_x, period_y) = (splat(ONE) / dx.abs(), splat(ONE) / dy.abs());
        let mut next_x = walks.select(goes_left.select(x - column, column - x + 1.0) * period_x, splat(2.0));
        let mut next_y = walks.select(goes_up.select(y - row, row - y + 1.0) * period_y, splat(2.0));
        let (step_x, step_y) = (goes_left.select(splat(-1.0), splat(1.0)), goes_up.select(splat(-1.0), splat(1.0)));
        let (rise, stride) = (dy * (-0.5 / ONE), self.stride as f32);
        let (step_across, step_down) = (S::i32s::truncate_from(step_x), S::i32s::truncate_from(step_y * stride));
        let mut cell = S::i32s::truncate_from(row.mul_add(stride, column));
        let (mut time, mut travelled, mut below, mut count) = (splat(0.0), splat(0.0), row - y + 1.0, self.count);
        loop {
            // Selecting is quicker than `min` in WebAssembly, which must look for NaNs.
            let goes_across = next_x.simd_lt(next_y);
            let next = goes_across.select(next_x, next_y);
            let goes_on = next.simd_lt(1.0);
            let end = goes_on.select(next, splat(1.0));
            let reached = (end * dx).round_ties_even();
            let (cover, share) = (reached - travelled, (time + end).mul_add(rise, below));
            let value = cover.mul_add(share, cover * (1 << COVER_SHIFT) as f32).round_ties_even();
            count = self.push::<S>(count, cell, S::i32s::truncate_from(value), cover.simd_ne(0.0));
            if !goes_on.any_true() {
                break;
            }
            (time, travelled) = (end, reached);
            next_x = goes_across.select(next_x + period_x, next_x);
            next_y = goes_across.select(next_y, next_y + period_y);
            below = goes_across.select(below, below + step_y);
            cell += goes_across.select(step_across, step_down);
        }
        self.count = count;
    }

    /// Lists the `wanted` pieces after the first `count`, and gives the new count.
    #[inline(always)]
    fn push<S: Simd>(&mut self, mut count: usize, cells: S::i32s, values: S::i32s, wanted: S::mask32s) -> usize {
        let (lanes, bits) = (S::i32s::LEN, wanted.to_bitmask());
        if lanes > 4 {
            cells.compress(wanted).store_slice(&mut self.indices[count % PIECES..][..lanes]);
            values.compress(wanted).store_slice(&mut self.values[count % PIECES..][..lanes]);
            return count + bits.count_ones() as usize;
        }
        // Narrow instruction sets cannot compress a vector, and imitating that takes longer than this.
        for lane in 0..lanes {
            (self.indices[count % PIECES], self.values[count % PIECES]) = (cells[lane], values[lane]);
            count += (bits >> lane & 1) as usize;
        }
        count
    }
}

/// As many of some numbers as the processor's own vectors hold.
#[inline(always)]
fn native<S: Simd>(numbers: f32x16<S>, first: usize) -> S::f32s {
    S::f32s::from_slice(numbers.simd, &numbers.as_slice()[first..][..S::f32s::LEN])
}

#[inline(always)]
fn rounded<S: Simd>(points: Points<S>, scale: f32) -> Points<S> {
    Points { x: (points.x * scale).round_ties_even(), y: (points.y * scale).round_ties_even() }
}

#[inline(always)]
fn aligned(memory: &mut [i32]) -> &mut [i32; CELLS] {
    let start = memory.as_ptr().align_offset(LANES * size_of::<i32>()).min(LANES);
    memory[start..].first_chunk_mut().expect("there is room to align the cells")
}

/// From 0 to 15.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> f32x16<S> {
    f32x16::from_fn(simd, |lane| lane as f32)
}
