//! Fills whose edges lie on each other.
//!
//! A rasteriser that sums signed areas sees the mean winding number of a pixel. Along two edges that
//! run the same way, it jumps by two, and the mean then draws a seam or a bold edge that is not there.

use lyon_tessellation as tess;
use lyon_tessellation::math::point;
use lyon_tessellation::path::PathEvent;

use super::half_edges::HalfEdges;
use super::polylines::Polylines;
use crate::geom::{Rect, Vec2, vec2};
use crate::shape::FillRule;

/// A fill with more edges, or whose edges are together this many times its size, is left as it is.
/// Its union could take seconds, and it hides any seam.
const MOST_EDGES: usize = 20_000;
const MOST_CROWDING: f32 = 64.0;
/// In pixels: nearer lines count as one, and a shorter overlap cannot be seen.
const SAME_LINE: f32 = 0.02;
const SHORTEST: f32 = 0.5;
const BUCKETS: usize = 4096;

/// Whether two of `edges`, which are in pixels, run the same way along each other.
pub fn any_doubled(edges: impl Iterator<Item = [Vec2; 2]>) -> bool {
    // `round` is a call to the maths library on older instruction sets.
    let rounded = |number: f32| (number + 0.5f32.copysign(number)) as i32;
    let on_line = |[from, to]: [Vec2; 2]| {
        let (direction, length) = (to - from).normalize_and_length();
        let ([x, y], offset) = ((direction * 2048.0).to_array(), direction.perp_dot(from) / SAME_LINE);
        let start = direction.dot(from);
        (length > SHORTEST).then(|| ([rounded(x), rounded(y), rounded(offset)], start, start + length))
    };
    // Few edges share a line. Counting them in buckets leaves little to sort.
    let bucket = |[x, y, offset]: [i32; 3]| (x ^ y.wrapping_mul(61) ^ offset.wrapping_mul(1021)) as usize % BUCKETS;
    let (mut counts, mut all) = ([0u8; BUCKETS], Vec::with_capacity(256));
    edges.take(MOST_EDGES).filter_map(on_line).for_each(|edge| {
        counts[bucket(edge.0)] = counts[bucket(edge.0)].saturating_add(1);
        all.push(edge);
    });
    all.retain(|edge| counts[bucket(edge.0)] > 1);
    all.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    all.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[1].1 + SHORTEST < pair[0].2)
}

/// Scratch memory for finding the outline of what some rings fill.
#[derive(Default)]
pub struct Union {
    tessellator: tess::FillTessellator,
    triangles: tess::VertexBuffers<Vec2, u32>,
    edges: HalfEdges,
    outline: Polylines,
}

impl Union {
    /// Rings that fill what `lines` do by `rule`, by either rule, and that never overlap.
    pub fn of<'a>(&'a mut self, lines: &'a Polylines, rule: FillRule) -> &'a Polylines {
        let edges = lines.rings.iter().flat_map(|ring| lines.edges(ring.points.clone()));
        let travel: f32 = edges.clone().map(|[from, to]| from.distance(to)).sum();
        let bounds = Rect::around(edges.map(|[from, _]| from));
        if !(lines.end() <= MOST_EDGES && travel < MOST_CROWDING * bounds.size().max_element() && travel < 1e6) {
            return lines;
        }
        let at = |index: usize| point(lines.points[index].x, lines.points[index].y);
        let events = lines.rings.iter().flat_map(|ring| {
            let (first, last) = (ring.points.start, ring.points.end - 1);
            let edges = (first..last).map(move |from| PathEvent::Line { from: at(from), to: at(from + 1) });
            let end = PathEvent::End { last: at(last), first: at(first), close: true };
            [PathEvent::Begin { at: at(first) }].into_iter().chain(edges).chain([end])
        });
        self.triangles.clear();
        let position = |vertex: tess::FillVertex| vec2(vertex.position().x, vertex.position().y);
        let mut output = tess::BuffersBuilder::new(&mut self.triangles, position);
        let options = tess::FillOptions::tolerance(SAME_LINE).with_fill_rule(lyon_rule(rule));
        if self.tessellator.tessellate(events, &options, &mut output).is_err() {
            return lines;
        }
        self.edges.vertices.clone_from(&self.triangles.indices);
        self.edges.link();
        self.outline.clear();
        self.edges.boundary_loops(|edges, edge| match edge {
            Some(edge) => self.outline.push(self.triangles.vertices[edges.start(edge)], None),
            None => self.outline.end_ring(true, 1.0),
        });
        self.outline.finish()
    }
}

pub fn lyon_rule(rule: FillRule) -> tess::FillRule {
    if rule == FillRule::EvenOdd { tess::FillRule::EvenOdd } else { tess::FillRule::NonZero }
}
