//! Aligns one line with one other, and gives both the same vertices.

use super::align::{Aligner, Options, Side};
use super::effort::Effort;
use super::mirror::{Half, Mirror, overlay};
use super::motion::{pair_along, vertex_stops};
use super::trace::Trace;
use crate::geom::Contour;
use crate::keyframes::mix;
use crate::morph::index;
use crate::morph::route::Pair;
use crate::shape::Part;

/// Distances along two traces, between which they advance in proportion.
pub type Knots = Vec<[f64; 2]>;

/// A line with more vertices than this has more detail than alignment can see.
pub const DENSE: usize = 150;

/// The curves of `traces`, with vertices that pair by index.
pub fn paired(traces: [&Trace; 2], knots: &[[f64; 2]]) -> [Contour; 2] {
    let (stops, closed) = vertex_stops(traces, knots, 2e-3);
    [0, 1].map(|side| traces[side].through(stops.iter().map(|stop| stop[side]), closed))
}

/// Two open lines that advance in proportion from end to end.
pub fn even(traces: [&Trace; 2]) -> Knots {
    vec![[0.0; 2], traces.map(Trace::length)]
}

/// The best knots for two lines, run as they are. `variant` picks among sets of options, of which 0 is the usual one.
pub fn align(traces: [&Trace; 2], samples: usize, is_angular: bool, variant: usize) -> Knots {
    if traces.iter().any(|trace| trace.length() < 5e-3) || traces.iter().all(|trace| trace.points.len() == 2) {
        return even(traces);
    }
    if let Some(knots) = (0..2).find_map(|axis| as_graphs(traces, axis)) {
        return knots;
    }
    let longest = traces[0].length().max(traces[1].length());
    let count = ((32.0 * longest.sqrt()) as usize).clamp(10, samples.max(10));
    let [a, b] = traces.map(|trace| {
        let samples = trace.samples(count);
        Side {
            trace,
            places: samples.iter().map(|sample| (sample.at - trace.center) / trace.radius).collect(),
            samples,
        }
    });
    let usual = Options::default();
    let options = match variant {
        0 => usual,
        1 => Options { travel: 4.0 * usual.travel, collapse: 0.05, ..usual },
        2 => Options { travel: 0.1 * usual.travel, collapse: 0.05, ..usual },
        _ => Options { corners: 0.0, collapse: 0.0, ..usual },
    };
    Aligner::default()
        .align([&a, &b], Options { collapse: if is_angular { 100.0 } else { options.collapse }, ..options })
        .knots
}

/// As [`align`], for open lines. Those that are each other's images, or their own, get knots to match.
pub fn align_mirrored(traces: [&Trace; 2], mirror: Option<Mirror>, align: impl Fn([&Trace; 2]) -> Knots) -> Knots {
    let Some(mirror) = mirror else { return align(traces) };
    if (0..2).all(|side| overlay(traces[side], traces[side], mirror.reflection(side)).is_some()) {
        let halves = traces.map(|trace| Half::new(trace, 0.0));
        return Half::whole_knots(&halves, &align([&halves[0].line, &halves[1].line]));
    }
    if mirror.offset(0, traces[0].center) + mirror.offset(1, traces[1].center) > 0.0 {
        return align(traces);
    }
    // Alignment does not mind a reflection, but it does the direction.
    let back = traces.map(Trace::flipped);
    let knots = align([&back[0], &back[1]]).into_iter().rev();
    let forward = |side: usize, distance: f64| {
        traces[side].snapped((1.0 - distance / back[side].length()) * traces[side].length(), 1e-5)
    };
    knots.map(|knot| [0, 1].map(|side| forward(side, knot[side]))).collect()
}

/// Pairs contours in the order listed, and so that each starts and runs as it did on the sides that
/// are `kept`. A trim is measured from there.
pub fn from_starts(parts: [&Part; 2], kept: [bool; 2], effort: Effort) -> Vec<Pair> {
    let (to_unit, mut pairs) = (super::to_unit(parts), index::pair(parts));
    for (index, (pair, (a, b))) in pairs.iter_mut().zip(parts[0].contours.iter().zip(&parts[1].contours)).enumerate() {
        let mut traces = [a, b].map(|contour| Trace::new(index, contour, to_unit));
        if let Some(free) = kept.iter().position(|is_kept| !is_kept) {
            let (own, other) = (&traces[free], &traces[1 - free]);
            let way = |trace: &Trace| trace.ends()[1] - trace.ends()[0];
            let agreement = if own.closed || other.closed { own.area * other.area } else { way(own).dot(way(other)) };
            if agreement < 0.0 {
                traces[free] = own.flipped();
            }
        }
        let opened = [0, 1].map(|side| traces[side].opened(kept[side]));
        *pair = pair_along(traces.each_ref(), &align(opened.each_ref(), effort.samples, true, 0));
    }
    pairs
}

/// If both lines are dense graphs over `axis`, as in a chart, the knots that keep each point at its place along that.
fn as_graphs(traces: [&Trace; 2], axis: usize) -> Option<Knots> {
    let progress = |trace: &Trace| {
        let [first, last] = trace.ends().map(|end| end[axis]);
        let shares: Vec<_> = trace.points.iter().map(|point| (point[axis] - first) / (last - first)).collect();
        (!trace.closed && (last - first).abs() > 0.05 && shares.is_sorted_by(|a, b| *a <= b + 1e-6)).then_some(shares)
    };
    traces.iter().any(|trace| trace.vertices.len() > DENSE).then_some(())?;
    let shares = [progress(traces[0])?, progress(traces[1])?];
    let (mut knots, mut at) = (vec![[0.0; 2]], [0, 0]);
    while let Some(share) = (0..2).filter_map(|side| shares[side].get(at[side] + 1).copied()).reduce(f32::min) {
        knots.push([0, 1].map(|side| {
            let (own, distances) = (&shares[side][at[side]..], &traces[side].distances[at[side]..]);
            match own.get(1) {
                Some(next) if *next <= share + 1e-6 => {
                    at[side] += 1;
                    distances[1]
                }
                Some(next) => mix(distances[0], distances[1], f64::from((share - own[0]) / (next - own[0])).max(0.0)),
                None => distances[0],
            }
        }));
    }
    Some(knots)
}
