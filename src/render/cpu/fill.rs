//! Fills polylines with a paint.
//!
//! A small fill has cells for all of its bounds, which stay in the nearest cache. A large one goes
//! strip by strip, and visits the pixels of only those tiles that its edges pass through.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};

use super::band::{Band, TILE};
use super::cells::{Cells, ONE, lane_numbers};
use super::column::{Column, Columns};
use super::tiles::Tiles;
use crate::geom::{DVec2, Rect, Vec2, vec2};
use crate::outline::{LANES, Points, Polylines};
use crate::shape::FillRule;

/// The most pixels in the bounds of a small fill.
const SMALL: f32 = 128.0 * 128.0;

pub struct Filler {
    cells: Cells,
    /// The parts of edges that lie in the present strip: their starts and their ends.
    clipped: [Vec<Vec2>; 2],
    /// The tiles of that strip that edges pass through, counted from the first of the fill's.
    crossed: Tiles,
    /// By how much the winding number at each tile's top left corner exceeds that of the tile before.
    winding_steps: Vec<i32>,
}

impl Filler {
    pub fn new() -> Self {
        Self { cells: Cells::new(), clipped: Default::default(), crossed: Tiles::default(), winding_steps: Vec::new() }
    }

    pub fn fill(&mut self, simd: Level, lines: &Polylines, rule: FillRule, brush: &mut dyn Columns, band: &mut Band) {
        let bounds = lines.bounds(simd);
        dispatch!(simd, simd => self.fill_within(simd, lines, bounds, rule, brush, band));
    }

    #[inline(always)]
    fn fill_within<S: Simd>(
        &mut self,
        simd: S,
        lines: &Polylines,
        bounds: Rect,
        rule: FillRule,
        brush: &mut dyn Columns,
        band: &mut Band,
    ) {
        // Rounding may take an edge just past its bounds.
        let (corner, end) = (bounds.min.floor(), (bounds.max + 0.01).floor() + 1.0);
        let seen = band.area.rect().intersection(Rect { min: corner, max: end });
        if !(seen.min.cmplt(seen.max).all() && (end - corner).is_finite()) {
            return;
        }
        let (min, max) = (seen.min.as_uvec2(), seen.max.as_uvec2());
        let (columns, rows) = (min.x as usize..max.x as usize, min.y as usize..max.y as usize);
        let size = end - corner;
        if (size.x + TILE as f32) * size.y <= SMALL {
            // Whole groups of columns lie either in the picture or to its left.
            let left = if corner.x < 0.0 { (corner.x / TILE as f32).floor() * TILE as f32 } else { corner.x };
            let stride = ((end.x - left) as usize).next_multiple_of(LANES);
            self.cells.stride = stride;
            self.cells.add(simd.level(), [&lines.points, &lines.points[1..]], lines.end() - 2, vec2(left, corner.y));
            band.prepare(columns.clone(), rows.clone());
            // The last row of pixels spills into one more of cells.
            let (above, height) = ((rows.start as f32 - corner.y) as usize, size.y as usize + 1);
            for group in (0..stride).step_by(LANES) {
                let (x, cells) = ((left as isize + group as isize) as usize, &mut self.cells.all()[group..]);
                if x < columns.end && x + LANES > columns.start {
                    let below = height - above - rows.len();
                    let column = Column { cells, stride, winding: 0, rule, above, x, rows: rows.clone(), below };
                    brush.paint_column(simd.level(), column, band);
                } else {
                    (0..height).for_each(|row| cells[row * stride..][..LANES].fill(0));
                }
            }
        } else {
            let tiles = columns.start / TILE..columns.end.div_ceil(TILE);
            for strip in rows.start / TILE..rows.end.div_ceil(TILE) {
                self.add_strip(simd, lines, tiles.clone(), strip);
                self.paint_strip(simd, tiles.clone(), strip, rule, brush, band);
            }
        }
    }

    /// Sums what lies in some tiles of a strip. What lies above counts only where it crosses the strip's top.
    #[inline(always)]
    fn add_strip<S: Simd>(&mut self, simd: S, lines: &Polylines, tiles: Range<usize>, strip: usize) {
        self.cells.stride = (tiles.len() | 1) * TILE;
        self.winding_steps.clear();
        self.winding_steps.resize(tiles.len() + 1, 0);
        self.clipped.iter_mut().for_each(Vec::clear);
        let corner = vec2(tiles.start as f32, strip as f32) * TILE as f32;
        for start in (0..lines.end()).step_by(LANES) {
            let (from, to) =
                (Points::load(simd, &lines.points[start..]).y, Points::load(simd, &lines.points[start + 1..]).y);
            let (top, bottom) = (corner.y, corner.y + TILE as f32);
            let touches = (from.simd_gt(top) & to.simd_lt(bottom)) | (to.simd_gt(top) & from.simd_lt(bottom));
            let mut lanes = touches.to_bitmask();
            while lanes != 0 {
                let edge = &lines.points[start + lanes.trailing_zeros() as usize..];
                self.clip(simd, [edge[0], edge[1]].map(|end| end.as_dvec2() - corner.as_dvec2()));
                lanes &= lanes - 1;
            }
        }
        let count = self.clipped[0].len();
        self.clipped.iter_mut().for_each(|ends| ends.extend_from_slice(&[Vec2::NAN; LANES]));
        self.cells.add(simd.level(), [&self.clipped[0], &self.clipped[1]], count, Vec2::ZERO);
    }

    /// Takes the part of an edge that is in the strip, from whose corner it is measured.
    #[inline(always)]
    fn clip<S: Simd>(&mut self, simd: S, [from, to]: [DVec2; 2]) {
        let (width, height) = (((self.winding_steps.len() - 1) * TILE) as f64, TILE as f64);
        let run = (to.x - from.x) / (to.y - from.y);
        let within_rows = |end: DVec2| match end.y.clamp(0.0, height) {
            y if y == end.y => end,
            y => DVec2::new(end.x + (y - end.y) * run, y),
        };
        let ends = [within_rows(from), within_rows(to)];
        let [from_seen, to_seen] = ends.map(|end| match end.x.clamp(0.0, width) {
            x if x == end.x => end.as_vec2(),
            x => DVec2::new(x, (end.y + (x - end.x) / run).clamp(0.0, height)).as_vec2(),
        });
        if from.y <= 0.0 || to.y <= 0.0 {
            // All that is to the right of where it crosses the top is wound once more, or once less.
            let (x, winding) = if to.y <= 0.0 { (to_seen.x, 1) } else { (from_seen.x, -1) };
            let tile = x as u32 as usize / TILE;
            if x == 0.0 {
                self.winding_steps[0] += winding;
            } else if let Some(step) = self.winding_steps.get_mut(tile + 1) {
                *step += winding;
                self.crossed.insert(tile..tile + 1);
                let rights = (lane_numbers(simd) + (tile * TILE + 1) as f32) * ONE;
                let covers = i32x16::truncate_from((rights - (x * ONE).round_ties_even()).max(0.0).min(ONE));
                let cells = &mut self.cells.all()[tile * TILE..][..LANES];
                (i32x16::from_slice(simd, cells) + covers * winding).store_slice(cells);
            }
        }
        if from_seen.x != to_seen.x {
            let (left, right) = (from_seen.x.min(to_seen.x), from_seen.x.max(to_seen.x));
            self.crossed.insert(left as u32 as usize / TILE..(right.ceil() as u32 as usize).div_ceil(TILE));
            // Just above the bottom, so that a level edge there is not taken for one in the row below.
            let inside = |end: Vec2| end.with_y(end.y.min(TILE as f32 - 1.0 / ONE));
            self.clipped[0].push(inside(from_seen));
            self.clipped[1].push(inside(to_seen));
        }
    }

    #[inline(always)]
    fn paint_strip<S: Simd>(
        &mut self,
        simd: S,
        tiles: Range<usize>,
        strip: usize,
        rule: FillRule,
        brush: &mut dyn Columns,
        band: &mut Band,
    ) {
        let (stride, rows, steps) = (self.cells.stride, strip * TILE..(strip + 1) * TILE, &self.winding_steps);
        let (cells, solid) = (self.cells.all(), brush.solid());
        let hides = solid.as_ref().is_some_and(|solid| solid.paint[3] == u8::MAX && !solid.is_additive);
        let (mut winding, mut done) = (steps[0], 0);
        // One past the last tile ends the last run of whole ones.
        self.crossed.insert(tiles.len()..tiles.len() + 1);
        self.crossed.take(
            0..tiles.len() + 1,
            #[inline(always)]
            |crossed| {
                let mut by_pixel = if rule.covers(winding) { done } else { crossed }..(crossed + 1).min(tiles.len());
                if let Some(solid) = solid.as_ref().filter(|_| by_pixel.start < crossed) {
                    let (whole, full) = (tiles.start + done..tiles.start + crossed, i32x16::splat(simd, ONE as i32));
                    band.cover(
                        simd,
                        whole,
                        strip,
                        hides,
                        #[inline(always)]
                        |under| solid.over(simd, under, full, Points::splat(simd, Vec2::ZERO)),
                    );
                    by_pixel.start = crossed;
                }
                for tile in by_pixel {
                    let (x, cells) = ((tiles.start + tile) * TILE, &mut cells[tile * TILE..]);
                    band.prepare(x..x + TILE, rows.clone());
                    let column = Column { cells, stride, winding, rule, above: 0, x, rows: rows.clone(), below: 1 };
                    brush.paint_column(simd.level(), column, band);
                }
                done = crossed + 1;
                winding += steps.get(done).copied().unwrap_or(0);
            },
        );
    }
}
