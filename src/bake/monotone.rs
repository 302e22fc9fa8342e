//! Triangulates rings that neither cross nor overlap, in one sweep from the top. It is several times quicker
//! than a tessellator that must untangle any outline, and it says when it has met one that needs that.
//!
//! Rings run clockwise on screen and their holes the other way, so an edge that goes down is on the right of
//! the inside. Between each left edge and the next right one lies a *span*. Its vertices that are yet to be cut off
//! form a reflex chain, as in the usual triangulation of a monotone polygon.

use std::ops::Range;

use crate::geom::Vec2;

/// A sweep that crosses more spans than this is given up, since each vertex looks through them.
const MOST_SPANS: usize = 128;
/// In square pixels: how much of the triangles may be inside out, as at the tip of a spike.
const MOST_INVERTED: f32 = 0.25;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// Its upper and lower vertices.
#[derive(Clone, Copy)]
struct Edge(u32, u32);

/// All its vertices but the first are on one side.
struct Chain {
    vertices: Vec<u32>,
    side: Side,
}

struct Span {
    left: Edge,
    right: Edge,
    chain: Chain,
    /// After two spans have merged, the chain of the right one, until the next vertex ends one of the two.
    merged: Option<Chain>,
}

#[derive(Default)]
pub struct Sweeper {
    cutter: Cutter,
    /// Each vertex's height and index.
    order: Vec<u64>,
    /// The vertex before each, and the one after.
    neighbours: Vec<[u32; 2]>,
    spans: Vec<Span>,
}

/// Cuts triangles off chains.
#[derive(Default)]
struct Cutter {
    triangles: Vec<[u32; 3]>,
    spare: Vec<Vec<u32>>,
    /// Twice the area of the triangles that are inside out.
    inverted: f32,
}

/// Rises with a point's height. Among equals the lower index counts as higher, as if the ring were nudged.
#[inline]
fn key(points: &[Vec2], vertex: u32) -> u64 {
    let bits = (points[vertex as usize].y + 0.0).to_bits();
    u64::from(bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)) << 32 | u64::from(vertex)
}

/// Twice the area, which is positive if the corners go clockwise.
#[inline]
fn turn(points: &[Vec2], [a, b, c]: [u32; 3]) -> f32 {
    let from = points[a as usize];
    (points[b as usize] - from).perp_dot(points[c as usize] - from)
}

/// Whether `left` has passed to the right of `right` by the time that the first of them ends.
#[inline]
fn is_swapped(points: &[Vec2], left: Edge, right: Edge) -> bool {
    let ends = [left.1, right.1].map(|end| points[end as usize]);
    let starts = [left.0, right.0].map(|start| points[start as usize]);
    if ends[0].x.max(starts[0].x) <= ends[1].x.min(starts[1].x) {
        false
    } else if key(points, left.1) < key(points, right.1) {
        is_right_of(points, right, left.1, 1.0)
    } else {
        is_right_of(points, left, right.1, -1.0)
    }
}

/// For a vertex within the edge's height. With a `way` of −1, whether it is to the left.
#[inline]
fn is_right_of(points: &[Vec2], edge: Edge, vertex: u32, way: f32) -> bool {
    let [from, to, at] = [edge.0, edge.1, vertex].map(|vertex| points[vertex as usize]);
    if from.y == to.y {
        way * at.x > (way * from.x).max(way * to.x)
    } else {
        way * (to - from).perp_dot(at - from) < 0.0
    }
}

impl Sweeper {
    /// The vertices of each triangle; `None` if the rings cross or overlap, or may do so.
    pub fn triangulate(&mut self, points: &[Vec2], rings: &[Range<u32>]) -> Option<&[[u32; 3]]> {
        self.neighbours.clear();
        for Range { start, end } in rings.iter().cloned() {
            let around = |vertex: u32| {
                [if vertex > start { vertex } else { end } - 1, if vertex + 1 < end { vertex + 1 } else { start }]
            };
            self.neighbours.extend((start..end).map(around));
        }
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        order.extend((0..points.len() as u32).map(|vertex| key(points, vertex)));
        order.sort_unstable();
        self.cutter.triangles.clear();
        self.spans.clear();
        self.cutter.inverted = 0.0;
        let swept = order.iter().try_for_each(|own| self.pass(points, *own as u32, *own));
        self.order = order;
        (swept.is_some() && self.spans.is_empty() && self.cutter.inverted <= 2.0 * MOST_INVERTED)
            .then_some(&self.cutter.triangles[..])
    }

    #[inline]
    fn pass(&mut self, points: &[Vec2], vertex: u32, height: u64) -> Option<()> {
        let [before, after] = self.neighbours[vertex as usize];
        let on_left = || self.spans.iter().position(|span| span.left.1 == vertex);
        let on_right = || self.spans.iter().position(|span| span.right.1 == vertex);
        let gaps = match [before, after].map(|other| key(points, other) > height) {
            [true, false] => {
                let span = on_left()?;
                self.spans[span].left = Edge(vertex, before);
                self.cutter.extend(points, &mut self.spans[span], vertex, Side::Left);
                span..span + 1
            }
            [false, true] => {
                let span = on_right()?;
                self.spans[span].right = Edge(vertex, after);
                self.cutter.extend(points, &mut self.spans[span], vertex, Side::Right);
                span + 1..span + 2
            }
            [true, true] => self.open(points, Edge(vertex, before), Edge(vertex, after))?,
            [false, false] => self.close(points, vertex, on_left()?, on_right()?)?,
        };
        // Edges that cross within a span give triangles that are inside out. Those between spans are found here.
        let mut between = gaps.filter_map(|gap| Some((self.spans.get(gap.checked_sub(1)?)?, self.spans.get(gap)?)));
        (!between.any(|(left, right)| is_swapped(points, left.right, right.left))).then_some(())
    }

    /// At a vertex whose edges both go down. Gives the gaps between spans that have changed.
    fn open(&mut self, points: &[Vec2], left: Edge, right: Edge) -> Option<Range<usize>> {
        let vertex = left.0;
        let span = self.spans.iter().position(|span| !is_right_of(points, span.right, vertex, 1.0));
        let span = span.unwrap_or(self.spans.len());
        (self.spans.len() < MOST_SPANS).then_some(())?;
        if !self.spans.get(span).is_some_and(|span| is_right_of(points, span.left, vertex, 1.0)) {
            let chain = self.cutter.chain(vertex);
            self.spans.insert(span, Span { left, right, chain, merged: None });
            return Some(span..span + 2);
        }
        // It splits a span, and is joined to the lowest vertex of that.
        let Span { left: outer_left, right: outer_right, chain, merged } = self.spans.remove(span);
        let lowest = chain.vertices[chain.vertices.len() - 1];
        let (mut first, mut second) = match (merged, chain.side) {
            (Some(merged), _) => (chain, merged),
            (None, Side::Left) => (self.cutter.chain(lowest), chain),
            (None, Side::Right) => (chain, self.cutter.chain(lowest)),
        };
        self.cutter.add(points, &mut first, vertex, Side::Right);
        self.cutter.add(points, &mut second, vertex, Side::Left);
        self.spans.insert(span, Span { left, right: outer_right, chain: second, merged: None });
        self.spans.insert(span, Span { left: outer_left, right, chain: first, merged: None });
        Some(span + 1..span + 2)
    }

    /// At a vertex that ends the left edge of one span, and the right edge of that one or of the one before.
    fn close(&mut self, points: &[Vec2], vertex: u32, on_left: usize, on_right: usize) -> Option<Range<usize>> {
        if on_left == on_right {
            let Span { chain, merged, .. } = self.spans.remove(on_left);
            [chain].into_iter().chain(merged).for_each(|chain| self.cutter.finish(points, chain, vertex));
            return Some(on_left..on_left + 1);
        }
        (on_left == on_right + 1).then_some(())?;
        self.cutter.extend(points, &mut self.spans[on_right], vertex, Side::Right);
        self.cutter.extend(points, &mut self.spans[on_left], vertex, Side::Left);
        let Span { right, chain, .. } = self.spans.remove(on_left);
        (self.spans[on_right].right, self.spans[on_right].merged) = (right, Some(chain));
        Some(0..0)
    }
}

impl Cutter {
    fn chain(&mut self, first: u32) -> Chain {
        let mut vertices = self.spare.pop().unwrap_or_default();
        vertices.clear();
        vertices.push(first);
        Chain { vertices, side: Side::Left }
    }

    #[inline(always)]
    fn extend(&mut self, points: &[Vec2], span: &mut Span, vertex: u32, side: Side) {
        if let Some(mut ended) = span.merged.take() {
            if side == Side::Left {
                std::mem::swap(&mut span.chain, &mut ended);
            }
            self.finish(points, ended, vertex);
        }
        self.add(points, &mut span.chain, vertex, side);
    }

    /// Cuts off all the triangles that `vertex` can make with a chain.
    #[inline(always)]
    fn add(&mut self, points: &[Vec2], chain: &mut Chain, vertex: u32, side: Side) {
        if side == chain.side {
            while let [.., upper, lower] = chain.vertices[..]
                && turn(points, clockwise(upper, lower, vertex, side)) > 0.0
            {
                self.triangles.push([upper, lower, vertex]);
                chain.vertices.pop();
            }
        } else {
            self.fan(points, chain, vertex);
            let last = chain.vertices.len() - 1;
            chain.vertices.swap(0, last);
            chain.vertices.truncate(1);
            chain.side = side;
        }
        chain.vertices.push(vertex);
    }

    fn finish(&mut self, points: &[Vec2], chain: Chain, vertex: u32) {
        self.fan(points, &chain, vertex);
        self.spare.push(chain.vertices);
    }

    #[inline(always)]
    fn fan(&mut self, points: &[Vec2], chain: &Chain, vertex: u32) {
        for pair in chain.vertices.windows(2) {
            self.inverted -= turn(points, clockwise(pair[0], pair[1], vertex, chain.side)).min(0.0);
            self.triangles.push([pair[0], pair[1], vertex]);
        }
    }
}

#[inline]
fn clockwise(upper: u32, lower: u32, vertex: u32, side: Side) -> [u32; 3] {
    if side == Side::Right { [upper, lower, vertex] } else { [lower, upper, vertex] }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::{polygon, vec2};

    /// Says whether it was triangulated. If so, each point is covered just where the rings wind round it once.
    fn check(rings: &[Vec<Vec2>], random: &mut fastrand::Rng) -> bool {
        let (points, mut sweeper, mut end) = (rings.concat(), Sweeper::default(), 0);
        let range = |ring: &Vec<Vec2>| {
            end += ring.len() as u32;
            end - ring.len() as u32..end
        };
        let ranges: Vec<_> = rings.iter().map(range).collect();
        let Some(triangles) = sweeper.triangulate(&points, &ranges) else { return false };
        let is_wrong = |at: &Vec2| {
            let covers =
                |corners: &&[u32; 3]| polygon::winding(&corners.map(|corner| points[corner as usize]), *at) != 0;
            let winding: i32 = rings.iter().map(|ring| polygon::winding(ring, *at)).sum();
            triangles.iter().filter(covers).count() != usize::from(winding != 0) || winding.abs() > 1
        };
        let wrong = (0..100).map(|_| (vec2(random.f32(), random.f32()) - 0.5) * 2000.0).filter(is_wrong).count();
        assert_eq!(wrong, 0, "{rings:?}");
        true
    }

    fn star(vertices: u8, center: Vec2, radii: Range<f32>, random: &mut fastrand::Rng) -> Vec<Vec2> {
        let angles = (0..vertices).map(|step| std::f32::consts::TAU * f32::from(step) / f32::from(vertices));
        angles
            .map(|angle| center + Vec2::from_angle(angle) * (radii.start + (radii.end - radii.start) * random.f32()))
            .collect()
    }

    #[test]
    fn simple_rings_with_holes_are_all_triangulated() {
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let hole = star(random.u8(3..20), Vec2::ZERO, 20.0..180.0, random).into_iter().rev().collect();
            assert!(check(&[star(random.u8(8..80), Vec2::ZERO, 200.0..1000.0, random), hole], random));
        }
        // Bars of a chart, whose edges are level and whose vertices are at equal heights.
        for _ in 0..100 {
            let bar = |step: u8| {
                let (x, y) = (100.0 * f32::from(step) - 900.0, -200.0 * f32::from(random.u8(..4)));
                [vec2(x, y), vec2(x + 100.0, y)]
            };
            let mut chart: Vec<_> = (0..18).flat_map(bar).chain([vec2(900.0, 500.0), vec2(-900.0, 500.0)]).collect();
            chart.dedup();
            let turns = random.usize(..chart.len());
            chart.rotate_left(turns);
            assert!(check(&[chart], random));
        }
    }

    #[test]
    fn rings_that_cross_or_overlap_are_refused() {
        let (random, mut taken) = (&mut fastrand::Rng::with_seed(2), 0);
        for round in 0..6000 {
            // On a coarse grid, vertices meet and edges lie on each other.
            let step = if round % 2 == 0 { 1e-3 } else { 400.0 };
            let point =
                |random: &mut fastrand::Rng| ((vec2(random.f32(), random.f32()) - 0.5) * 2000.0 / step).round() * step;
            let rings: Vec<Vec<_>> =
                (0..random.u8(1..3)).map(|_| (0..random.u8(3..7)).map(|_| point(random)).collect()).collect();
            taken += usize::from(check(&rings, random));
        }
        assert!((300..3000).contains(&taken), "{taken}");
    }
}
