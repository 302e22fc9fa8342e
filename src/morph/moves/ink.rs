//! The lines of a drawing, sorted into a grid so that those near a point are found quickly.

use crate::geom::{Affine2, Rect, UVec2, Vec2, polygon};
use crate::keyframes::mix;
use crate::morph::auto::{Mirror, Trace};
use crate::shape::Part;

/// Cells on a side of the unit square.
const SIDE: u32 = 24;

pub struct Ink<'a> {
    pub traces: Vec<&'a Trace>,
    pub length: f64,
    pub bounds: Rect,
    /// By cell: the cell, a trace, and one of its pieces that passes there.
    entries: Vec<[u32; 3]>,
    starts: Vec<usize>,
}

/// A place on one of the traces, or a short step about that.
#[derive(Clone, Copy)]
pub struct Spot {
    pub trace: usize,
    pub distance: f64,
    pub at: Vec2,
    pub direction: Vec2,
    /// The length of the step, or how far the place is from the point that was asked for.
    pub size: f32,
}

fn cell(point: Vec2) -> UVec2 {
    (point * SIDE as f32).as_uvec2().min(UVec2::splat(SIDE - 1))
}

impl<'a> Ink<'a> {
    pub fn new(traces: impl IntoIterator<Item = &'a Trace>) -> Self {
        let traces: Vec<_> = traces.into_iter().collect();
        let mut entries = Vec::new();
        for (index, trace) in traces.iter().enumerate() {
            for (piece, ends) in trace.points.windows(2).enumerate() {
                let steps = (ends[0].distance(ends[1]) * 3.0 * SIDE as f32).min(200.0) as usize + 1;
                for step in 0..=steps {
                    let own = cell(mix(ends[0], ends[1], step as f32 / steps as f32));
                    let entry = [own.y * SIDE + own.x, index as u32, piece as u32];
                    entries.extend((entries.last() != Some(&entry)).then_some(entry));
                }
            }
        }
        entries.sort_unstable();
        Self {
            length: traces.iter().map(|trace| trace.length()).sum(),
            bounds: traces.iter().map(|trace| trace.bounds).fold(Rect::EMPTY, Rect::union),
            starts: (0..=SIDE * SIDE).map(|cell| entries.partition_point(|entry| entry[0] < cell)).collect(),
            entries,
            traces,
        }
    }

    /// The nearest place on each piece that comes within `reach` of `point`. A piece may be given twice.
    pub fn near(&self, point: Vec2, reach: f32) -> impl Iterator<Item = Spot> {
        // A piece that only clips the corner of a cell is not listed in it.
        let [low, high] = [-1.0, 1.0].map(|side| cell(point + side * (reach + 0.17 / SIDE as f32)));
        let row = move |y| self.starts[(y * SIDE + low.x) as usize]..self.starts[(y * SIDE + high.x + 1) as usize];
        (low.y..=high.y).flat_map(move |y| &self.entries[row(y)]).filter_map(move |&[_, index, piece]| {
            let (trace, piece) = (self.traces[index as usize], piece as usize);
            let (from, to) = (trace.points[piece], trace.points[piece + 1]);
            let at = polygon::nearest_on_segment(point, from, to);
            (at.distance_squared(point) <= reach * reach).then(|| Spot {
                trace: index as usize,
                distance: trace.distances[piece] + f64::from(at.distance(from)),
                at,
                direction: (to - from).normalize_or_zero(),
                size: at.distance(point),
            })
        })
    }

    pub fn nearest(&self, point: Vec2, reach: f32) -> Option<Spot> {
        self.near(point, reach).min_by(|a, b| a.size.total_cmp(&b.size))
    }

    /// The middles of steps of at most `step` along all of one trace.
    pub fn steps(&self, index: usize, step: f64) -> impl Iterator<Item = Spot> + Clone {
        let trace = self.traces[index];
        trace.points.windows(2).zip(trace.distances.windows(2)).flat_map(move |(ends, distances)| {
            let (length, direction) = (distances[1] - distances[0], (ends[1] - ends[0]).normalize_or_zero());
            let count = (length / step) as usize + 1;
            (0..count).map(move |own| {
                let share = (own as f64 + 0.5) / count as f64;
                let (distance, at) = (distances[0] + share * length, mix(ends[0], ends[1], share as f32));
                Spot { trace: index, distance, at, direction, size: (length / count as f64) as f32 }
            })
        })
    }

    /// About `count` points spread evenly, and one at least on each of the first `count` traces.
    pub fn samples(&self, count: usize) -> impl Iterator<Item = Vec2> + Clone {
        let stride = self.traces.len().div_ceil(count).max(1);
        self.traces.iter().step_by(stride).flat_map(move |trace| {
            let own = (count as f64 * trace.length() / self.length) as usize + 1;
            (0..own).map(move |step| trace.at((step as f64 + 0.37) / own as f64 * trace.length()))
        })
    }

    /// The share of it whose image is on it too.
    pub fn symmetry(&self, mirror: Mirror, side: usize) -> f32 {
        let (reflection, mut counts) = (mirror.reflection(side), [0.0; 2]);
        for point in self.samples(80) {
            counts[usize::from(self.near(reflection.transform_point2(point), 0.01).next().is_some())] += 1.0;
            if counts[0] > 20.0 {
                break;
            }
        }
        if counts[0] == 0.0 { 1.0 } else { counts[1] / (counts[0] + counts[1]) }
    }
}

/// The mirror lines that both have, or all but have. An empty drawing has any.
pub fn mirrors(inks: &[Ink; 2]) -> Vec<Mirror> {
    let center = |side: usize| inks[if inks[side].traces.is_empty() { 1 - side } else { side }].bounds.center();
    let candidates = (0..2).map(|axis| Mirror { axis, at: [0, 1].map(|side| center(side)[axis]) });
    candidates.filter(|mirror| (0..2).all(|side| inks[side].symmetry(*mirror, side) >= 0.88)).collect()
}

/// Of all the contours of `parts`.
pub fn traces(parts: &[Part], to_unit: Affine2) -> Vec<Trace> {
    let contours = parts.iter().flat_map(|part| &part.contours).enumerate();
    contours.map(|(index, contour)| Trace::new(index, contour, to_unit)).collect()
}
