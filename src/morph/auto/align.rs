//! Aligns two traces by dynamic programming, over every place at which a closed one could start.
//!
//! The cost is that of elastic shape analysis, in which stretching and turning an edge are measured
//! by its square-root velocity, plus the square of how far points travel, less a reward where
//! corners meet.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::trace::{Sample, Trace};
use crate::geom::{Vec2, polygon};
use crate::keyframes::thinned;

/// Samples of each trace that one step of a path may take.
const STEPS: [(usize, usize); 7] = [(1, 1), (1, 2), (2, 1), (1, 4), (4, 1), (1, 0), (0, 1)];
const LANES: usize = 16;
const PINNED: f32 = -50.0;
const UNREACHED: f32 = 1e6;

/// What an alignment is charged for, and how the result is chosen.
#[derive(Clone, Copy)]
pub struct Options {
    pub travel: f32,
    pub corners: f32,
    /// Against a segment of one trace collapsing to a point.
    pub collapse: f32,
    /// For in-betweens of less area if positive, and of more if negative.
    pub shrink: f32,
    /// Turns the second trace by this many radians before the two are compared.
    pub turn: f32,
    /// Which local best among the starts to take; 0 is the best.
    pub rank: usize,
    /// How far the result may be straightened, in samples.
    pub smoothing: f32,
}

impl Default for Options {
    fn default() -> Self {
        Self { travel: 0.6, corners: 0.015, collapse: 0.25, shrink: 0.0, turn: 0.0, rank: 0, smoothing: 0.6 }
    }
}

/// Samples, and the places by which their travel is measured.
pub struct Side<'a> {
    pub trace: &'a Trace,
    pub samples: Vec<Sample>,
    pub places: Vec<Vec2>,
}

/// Distances along both traces, between which they advance in proportion.
#[derive(Clone)]
pub struct Alignment {
    pub knots: Vec<[f64; 2]>,
    pub cost: f32,
}

/// One trace's samples, laid out for loops that vectorise.
#[derive(Default)]
struct Columns {
    /// On the trace, scaled to a length of 1.
    x: Vec<f32>,
    y: Vec<f32>,
    along: Vec<f32>,
    place_x: Vec<f32>,
    place_y: Vec<f32>,
    /// Signed square roots, so that a product is the two turns' geometric mean.
    turn: Vec<f32>,
    distance: Vec<f64>,
}

impl Columns {
    fn new(side: &Side, laps: usize, turn: f32) -> Self {
        let (mut columns, count, length) = (Self::default(), side.samples.len() - 1, side.trace.length());
        for index in 0..=laps * count {
            let lap = (index / count).min(laps - 1);
            let (sample, place) = (side.samples[index - lap * count], side.places[index - lap * count]);
            let distance = sample.distance + lap as f64 * length;
            let at = Vec2::from_angle(turn).rotate(sample.at - side.trace.center) / length as f32;
            let place = Vec2::from_angle(turn).rotate(place);
            let Self { x, y, along, place_x, place_y, turn, .. } = &mut columns;
            let values = [
                at.x,
                at.y,
                (distance / length) as f32,
                place.x,
                place.y,
                sample.turn.abs().sqrt().copysign(sample.turn),
            ];
            [x, y, along, place_x, place_y, turn]
                .into_iter()
                .zip(values)
                .for_each(|(column, value)| column.push(value));
            columns.distance.push(distance);
        }
        let Self { x, y, along, place_x, place_y, turn, .. } = &mut columns;
        // Whole vectors are read, and what is past the end is never used.
        for column in [x, y, along, place_x, place_y, turn] {
            column.resize(column.len() + LANES, column[column.len() - 1]);
        }
        columns
    }
}

/// Scratch memory.
#[derive(Default)]
pub struct Aligner {
    /// By step, then by the samples that it lands on.
    costs: Vec<f32>,
    /// By the first trace's sample, the second's count of samples from its start, and the start.
    totals: Vec<f32>,
}

struct Grid {
    rows: usize,
    columns: usize,
    starts: usize,
    /// Of the table of costs.
    width: usize,
    /// How far a path may stray from the diagonal.
    band: usize,
}

impl Grid {
    #[inline(always)]
    fn band(&self, row: usize) -> std::ops::Range<usize> {
        let middle = row * (self.columns - 1) / (self.rows - 1);
        middle.saturating_sub(self.band)..(middle + self.band + 1).min(self.columns)
    }

    #[inline(always)]
    fn total(&self, row: usize, column: usize) -> usize {
        (row * self.columns + column) * self.starts.next_multiple_of(LANES)
    }

    #[inline(always)]
    fn cost(&self, step: usize, row: usize) -> usize {
        (step * self.rows + row) * self.width
    }

    /// The steps that can land on a cell, each with the cell that it comes from.
    #[inline(always)]
    fn arrivals(&self, row: usize, column: usize) -> impl Iterator<Item = (usize, usize, usize)> {
        let from = move |(step, (down, across)): (usize, (usize, usize))| {
            Some((step, row.checked_sub(down)?, column.checked_sub(across)?))
        };
        STEPS.into_iter().enumerate().filter_map(from).filter(|(_, row, column)| self.band(*row).contains(column))
    }
}

impl Aligner {
    /// If only one trace is closed it is cut open, away from its corners.
    pub fn align(&mut self, [a, b]: [&Side; 2], options: Options) -> Alignment {
        if a.trace.closed && !b.trace.closed {
            let swapped = self.align([b, a], Options { turn: -options.turn, ..options });
            return Alignment { knots: swapped.knots.iter().map(|[b, a]| [*a, *b]).collect(), ..swapped };
        }
        let (first, second) = (Columns::new(a, 1, 0.0), Columns::new(b, 1 + usize::from(b.trace.closed), options.turn));
        let (rows, columns) = (a.samples.len(), b.samples.len());
        let pinned = pinned_cells([a, b], [&first, &second]);
        let starts = if b.trace.closed { columns - 1 } else { 1 };
        let band = if pinned.is_empty() { columns / 3 + columns / rows + 2 } else { columns };
        let grid = Grid { rows, columns, starts, width: second.x.len(), band };
        self.costs.resize(STEPS.len() * rows * grid.width, 0.0);
        self.totals.resize(self.totals.len().max(grid.total(rows, 0)), 0.0);
        dispatch!(Level::new(), simd => self.price(simd, &grid, [&first, &second], options));
        for (row, column) in &pinned {
            (0..STEPS.len()).for_each(|step| self.costs[grid.cost(step, *row) + column] += PINNED);
        }
        dispatch!(Level::new(), simd => self.accumulate(simd, &grid));

        let is_cut = b.trace.closed && !a.trace.closed;
        let total = |start: usize| {
            let is_kept = pinned.contains(&(0, start));
            let penalty = if is_kept { PINNED } else { f32::from(is_cut && second.turn[start] != 0.0) };
            self.totals[grid.total(rows - 1, columns - 1) + start] + penalty
        };
        let is_best_nearby =
            |start: &usize| [1, starts - 1].iter().all(|by| total(*start) <= total((start + by) % starts));
        let mut ranked: Vec<_> = (0..starts).filter(is_best_nearby).collect();
        ranked.sort_by(|a, b| total(*a).total_cmp(&total(*b)));
        let start = ranked.get(options.rank).filter(|_| pinned.is_empty()).or(ranked.first()).copied().unwrap_or(0);

        let mut cells = vec![(rows - 1, columns - 1)];
        while let Some(&(row, column)) = cells.last().filter(|cell| **cell != (0, 0)) {
            let via = |&(step, from_row, from_column): &(usize, usize, usize)| {
                self.totals[grid.total(from_row, from_column) + start]
                    + self.costs[grid.cost(step, row) + column + start]
            };
            cells.push(
                grid.arrivals(row, column)
                    .min_by(|a, b| via(a).total_cmp(&via(b)))
                    .map_or((0, 0), |from| (from.1, from.2)),
            );
        }
        let cells: Vec<_> = cells.into_iter().rev().map(|(row, column)| (row, column + start)).collect();
        let is_fixed = |(row, column): (usize, usize)| {
            first.turn[row] * second.turn[column] > 0.0 || pinned.contains(&(row, column))
        };
        let path: Vec<_> =
            cells.iter().map(|(row, column)| Vec2::new(first.along[*row], second.along[*column])).collect();
        let kept = straightened(&path, |index| is_fixed(cells[index]), options.smoothing / rows.max(columns) as f32);
        let knots = kept.into_iter().map(|index| [first.distance[cells[index].0], second.distance[cells[index].1]]);
        Alignment { knots: knots.collect(), cost: 1.0 + total(start) }
    }

    /// The cost of every step that lands on every pair of samples.
    #[inline(always)]
    fn price<S: Simd>(&mut self, simd: S, grid: &Grid, [a, b]: [&Columns; 2], options: Options) {
        for (step, (down, across)) in STEPS.into_iter().enumerate() {
            let advances = down > 0 && across > 0;
            let (elastic, corners, collapse) =
                if advances { (1.0, options.corners, 0.0) } else { (0.0, 0.0, options.collapse) };
            // A second lap costs what the first did.
            let (lap, end) = (grid.columns - 1, (grid.columns - 1 + across).min(b.distance.len()).max(grid.columns));
            for to in (across..end).step_by(LANES) {
                let ends = |column: &[f32]| {
                    (
                        f32x16::from_slice(simd, &column[to - across..][..LANES]),
                        f32x16::from_slice(simd, &column[to..][..LANES]),
                    )
                };
                let (x, y, along, turns) = (ends(&b.x), ends(&b.y), ends(&b.along), ends(&b.turn).1);
                let (place_x, place_y, other) = (ends(&b.place_x), ends(&b.place_y), along.1 - along.0);
                let (per_root, turns) = (f32x16::splat(simd, elastic) / (other + 1e-9).sqrt(), turns * corners);
                let (root_x, root_y) = ((x.1 - x.0) * per_root, (y.1 - y.0) * per_root);
                for row in down..grid.rows {
                    let (from, length) = (row - down, a.along[row] - a.along[row - down]);
                    let alike = (root_x * (a.x[row] - a.x[from]) + root_y * (a.y[row] - a.y[from]))
                        * (length + 1e-9).sqrt().recip();
                    let (x0, y0) = (place_x.0 - a.place_x[from], place_y.0 - a.place_y[from]);
                    let (x1, y1) = (place_x.1 - a.place_x[row], place_y.1 - a.place_y[row]);
                    let travel = (x0 * x0 + y0 * y0 + x1 * x1 + y1 * y1) * (0.25 * options.travel) + 0.5 * collapse;
                    let cost = travel * (other + length)
                        - alike
                        - (turns * a.turn[row]).max(0.0)
                        - (x0 * y1 - y0 * x1) * options.shrink;
                    cost.store_slice(&mut self.costs[grid.cost(step, row) + to..][..LANES]);
                }
            }
            for row in (down..grid.rows).filter(|_| grid.starts > 1) {
                let costs = &mut self.costs[grid.cost(step, row)..][..grid.width];
                (end..=2 * lap).step_by(lap).for_each(|to| costs.copy_within(to - lap..to.min(lap + 1), to));
            }
        }
    }

    /// The least total cost of reaching every cell, from sixteen starts at a time.
    #[inline(always)]
    fn accumulate<S: Simd>(&mut self, simd: S, grid: &Grid) {
        for row in 0..grid.rows {
            let bands = STEPS.map(|(down, _)| row.checked_sub(down).map_or(0..0, |from| grid.band(from)));
            for column in grid.band(row) {
                for start in (0..grid.starts).step_by(LANES) {
                    let mut least = f32x16::splat(simd, if row + column == 0 { 0.0 } else { UNREACHED });
                    for (step, (down, across)) in STEPS.into_iter().enumerate() {
                        if bands[step].contains(&column.wrapping_sub(across)) {
                            let before = &self.totals[grid.total(row - down, column - across) + start..][..LANES];
                            let cost = &self.costs[grid.cost(step, row) + column + start..][..LANES];
                            least = least.min(f32x16::from_slice(simd, before) + f32x16::from_slice(simd, cost));
                        }
                    }
                    least.store_slice(&mut self.totals[grid.total(row, column) + start..][..LANES]);
                }
            }
        }
    }
}

/// The pairs of samples that are pins of one name.
fn pinned_cells(sides: [&Side; 2], columns: [&Columns; 2]) -> Vec<(usize, usize)> {
    let samples = |side: usize, pin: f64| {
        let (trace, distances) = (sides[side].trace, &columns[side].distance);
        let laps = move |index: &usize| (distances[*index] - pin) / trace.length();
        (0..distances.len())
            .filter(move |index| (laps(index) - if trace.closed { laps(index).round() } else { 0.0 }).abs() < 1e-9)
    };
    let partners = sides[0]
        .trace
        .pins
        .iter()
        .filter_map(|(name, a)| Some((*a, sides[1].trace.pins.iter().find(|pin| pin.0 == *name)?.1)));
    partners
        .flat_map(|(a, b)| samples(0, a).flat_map(move |row| samples(1, b).map(move |column| (row, column))))
        .collect()
}

/// The points of `path` that are fixed or are needed to stay within `tolerance`. A path that stairs from sample to
/// sample would ripple a smooth curve.
fn straightened(path: &[Vec2], is_fixed: impl Fn(usize) -> bool, tolerance: f32) -> Vec<usize> {
    let fixed = (0..path.len()).filter(|index| *index == 0 || index + 1 == path.len() || is_fixed(*index));
    thinned(fixed.collect(), tolerance, |index, [start, end]| {
        path[index].distance(polygon::nearest_on_segment(path[index], path[start], path[end]))
    })
}
