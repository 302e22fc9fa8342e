//! How long one triangulation of a moving outline stays right.
//!
//! It ends when a triangle turns over, or when a vertex touches an edge. Areas alone would miss a
//! C that closes over itself: every triangle stays upright, and yet it paints twice.

use std::ops::Range;

use glam::DVec2;

use super::fill::{Filler, SNAP};
use crate::geom::Rect;
use crate::keyframes::mix;
use crate::outline::KeyedPolylines;
use crate::outline::half_edges::previous;

/// With more events than this, meshing each frame is cheaper than baking.
const MOST_EVENTS: usize = 1024;
const MOST_PAIRS: usize = 2_000_000;
/// A movement that cannot be seen, in pixels.
const UNSEEN: f32 = 0.1;

/// Topology events: the weights at which a vertex touches an edge.
pub struct Events {
    weights: Vec<f32>,
    /// A change of weight too small to see. Every interval is this much longer than it should be, so
    /// that intervals meet and none is vanishingly short.
    pub(super) slack: f32,
}

impl Events {
    pub(super) fn find(rings: &KeyedPolylines) -> Option<Self> {
        let travel = (0..rings.len())
            .map(|point| rings.position(point, 0).distance(rings.position(point, 1)))
            .fold(0.0, f32::max);
        let slack = (UNSEEN / travel).clamp(1e-6, 0.01);
        let swept = |points: &[usize]| {
            Rect::around(points.iter().flat_map(|point| [0, 1].map(|key| rings.position(*point, key)))).grown(SNAP)
        };
        let edges = rings.rings.iter().flat_map(|ring| ring.points.clone().map(|point| [point, ring.after(point)]));
        let mut edges: Vec<_> = edges.map(|edge| (swept(&edge), edge)).collect();
        edges.sort_unstable_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x));

        let (mut weights, mut pairs) = (Vec::new(), 0);
        for (index, (bounds, edge)) in edges.iter().enumerate() {
            let nearby =
                edges[index + 1..].iter().take_while(|other| other.0.min.x <= bounds.max.x).inspect(|_| pairs += 1);
            for (_, other) in nearby.filter(|other| other.0.touches(*bounds)) {
                for (point, edge) in
                    [(edge[0], other), (other[0], edge)].into_iter().filter(|(point, edge)| !edge.contains(point))
                {
                    let touches = touches(rings, point, *edge).into_iter().map(|weight| weight as f32);
                    weights.extend(touches.filter(|weight| (slack..1.0 - slack).contains(weight)));
                }
            }
            if pairs > MOST_PAIRS || weights.len() > 16 * MOST_EVENTS {
                return None;
            }
        }
        weights.sort_unstable_by(f32::total_cmp);
        weights.dedup_by(|later, earlier| *later - *earlier < 0.5 * slack);
        (weights.len() <= MOST_EVENTS).then_some(Self { weights, slack })
    }

    /// The part of `gap` around `sample` in which the triangles of `fill` are right.
    pub(super) fn valid_interval(
        &self,
        fill: &mut Filler,
        rings: &KeyedPolylines,
        sample: f32,
        gap: Range<f32>,
        fringed: bool,
    ) -> Range<f32> {
        let later = self.weights.partition_point(|weight| *weight < sample);
        let earliest = later.checked_sub(1).map_or(gap.start, |index| self.weights[index].max(gap.start));
        let latest = self.weights.get(later).map_or(gap.end, |weight| weight.min(gap.end));
        let (fragile, is_fat) = (fill.fragile, fringed && !has_sliver(fill));
        let mut holds = |weight| {
            fill.move_to(rings, weight);
            is_upright(fill) && !(is_fat && has_sliver(fill))
        };
        let mut reach = |limit: f32| {
            // The mesh is degenerate at a touch itself.
            let last = limit + (sample - limit).clamp(-0.5 * self.slack, 0.5 * self.slack);
            let steps = 4 + (32.0 * (last - sample).abs()) as usize;
            let weight = |step| mix(sample, last, step as f32 / steps as f32);
            let Some(failed) = (1..=steps).find(|step| !holds(weight(*step))) else { return limit };
            let (mut good, mut bad) = (weight(failed - 1), weight(failed));
            while (good - bad).abs() > self.slack {
                let middle = good.midpoint(bad);
                *(if holds(middle) { &mut good } else { &mut bad }) = middle;
            }
            good
        };
        let (start, end) = if fragile { (sample, sample) } else { (reach(earliest), reach(latest)) };
        (start - self.slack).max(gap.start)..(end + self.slack).min(gap.end)
    }
}

/// The weights at which `point` is on `edge`; those that do not exist are NaN.
fn touches(rings: &KeyedPolylines, point: usize, [from, to]: [usize; 2]) -> [f64; 2] {
    let ends = |to| [0, 1].map(|key| rings.position(to, key).as_dvec2() - rings.position(from, key).as_dvec2());
    let (edge, offset) = (ends(to), ends(point));
    let at = |[start, end]: [DVec2; 2], weight: f64| mix(start, end, weight);
    let roots = |value: &dyn Fn(f64) -> f64| {
        let (start, middle, end) = (value(0.0), value(0.5), value(1.0));
        let (a, b) = (2.0 * (start + end) - 4.0 * middle, 4.0 * middle - 3.0 * start - end);
        let q = -0.5 * (b + (b * b - 4.0 * a * start).sqrt().copysign(b));
        [q / a, start / q]
    };
    let side = |weight| at(edge, weight).perp_dot(at(offset, weight));
    let along = |weight| at(edge, weight).dot(at(offset, weight));
    let in_line = |weight| side(weight).powi(2) <= f64::from(SNAP * SNAP) * at(edge, weight).length_squared();
    if [0.0, 0.5, 1.0].into_iter().all(in_line) {
        // It slides along the edge's line, so only passing the edge's start changes anything.
        let passes = |weight: f64| {
            at(offset, weight).length() < f64::from(UNSEEN) && offset[0].distance(offset[1]) > f64::from(SNAP)
        };
        return roots(&along).map(|weight| if passes(weight) { weight } else { f64::NAN });
    }
    let within = |weight| (-1e-4..=1.0001).contains(&(along(weight) / at(edge, weight).length_squared()));
    roots(&side).map(|weight| if (0.0..1.0).contains(&weight) && within(weight) { weight } else { f64::NAN })
}

fn is_upright(fill: &Filler) -> bool {
    fill.surface.vertices.as_chunks().0.iter().all(|triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| fill.positions[vertex as usize]);
        let area = (b - a).perp_dot(c - a);
        area >= 0.0 || -area <= 0.1 * UNSEEN * a.distance(b).max(a.distance(c))
    })
}

/// Whether a vertex is so close to an inner edge that the fringe would push it across, and another
/// triangulation would avoid that.
fn has_sliver(fill: &Filler) -> bool {
    let surface = &fill.surface;
    (0..surface.vertices.len()).any(|edge| {
        let Some(twin) = surface.twin(edge) else { return false };
        let [a, b, apex] = [edge, twin, previous(edge)].map(|edge| fill.positions[surface.start(edge)]);
        let (to_a, to_b) = (a - apex, b - apex);
        let (blunt, area) = (-to_a.dot(to_b), to_a.perp_dot(to_b));
        blunt > area
            && area * area < 2.0 * a.distance_squared(b)
            && surface.delaunay_margin(edge, twin, &fill.positions) < -0.05
    })
}
