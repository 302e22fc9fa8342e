//! The shortest move that parts two overlapping bodies: their minimum translation vector.
//!
//! After that move a vertex of one just touches an edge of the other. The moves that keep one vertex
//! on one edge form a segment, and these segments bound the bodies' Minkowski difference. So the
//! answer is the nearest point of a segment, or where two cross, as for a ball in a corner. Those
//! are tried, the shortest first, until one works. That needs no inside, and no convex outline.

use glam::DVec2;

use super::outline::{Outline, Segment};
use crate::geom::{Rect, Vec2};

/// How far the first search reaches, as a share of the smaller body's size. Each next one reaches twice as far.
const FIRST_REACH: f32 = 1.0 / 64.0;
/// The work that may go into a search, in tests of a vertex or an edge against an edge.
const BUDGET: usize = 20_000_000;
/// With more segments than this in reach, there are too many crossings to try.
const MOST_SEGMENTS: usize = 1024;

/// What came of moving the first body.
pub struct Trial {
    /// Whether the two are then apart.
    pub is_free: bool,
    /// The tests that it took. Where many copies lie on each other, they grow with the square of the edges.
    pub work: usize,
}

/// Scratch memory.
#[derive(Default)]
pub struct Separator {
    /// Of each outline: each vertex, and two neighbours of it.
    corners: [Vec<[Vec2; 3]>; 2],
    edges: Vec<Segment>,
    segments: Vec<[DVec2; 2]>,
    moves: Vec<Vec2>,
}

fn nearest_to_origin([from, to]: [DVec2; 2]) -> DVec2 {
    from.lerp(to, (from.dot(from - to) / from.distance_squared(to)).clamp(0.0, 1.0))
}

fn crossing([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> Option<DVec2> {
    let [own, other] = [d - c, b - a].map(|edge| (c - a).perp_dot(edge) / (b - a).perp_dot(d - c));
    ((0.0..=1.0).contains(&own) && (0.0..=1.0).contains(&other)).then(|| a.lerp(b, own))
}

impl Separator {
    /// The move leaves a gap of `margin`.
    pub fn shortest_move(&mut self, outlines: [Outline; 2], margin: f32, try_move: impl Fn(Vec2) -> Trial) -> Vec2 {
        let bounds = outlines.map(Outline::bounds);
        for (outline, corners) in outlines.into_iter().zip(&mut self.corners) {
            outline.corners(corners);
        }
        let sizes = bounds.map(|bounds| bounds.size().length());
        let points = outlines[0].points.len() + outlines[1].points.len();
        let (mut searched, mut reach) = (0.0, (FIRST_REACH * sizes[0].min(sizes[1])).max(4.0 * margin));
        let mut budget = BUDGET;
        'search: while searched < sizes[0] + sizes[1] + margin
            && self.list_segments(outlines, bounds, reach, margin, &mut budget).is_some()
        {
            self.list_moves(searched..reach);
            for by in &self.moves {
                let Trial { is_free, work } = try_move(*by);
                if is_free {
                    return *by;
                }
                budget = budget.saturating_sub(points).saturating_sub(work);
                if budget == 0 {
                    break 'search;
                }
            }
            (searched, reach) = (reach, 2.0 * reach);
        }
        by_bisection(2.0 * (sizes[0] + sizes[1] + margin), 0.5 * searched, |by| try_move(by).is_free)
    }

    /// Lists the segments that come within `reach`, each `margin` to its free side. `None` if they are too many.
    fn list_segments(
        &mut self,
        outlines: [Outline; 2],
        bounds: [Rect; 2],
        reach: f32,
        margin: f32,
        budget: &mut usize,
    ) -> Option<()> {
        let grown = |area: Rect| area.grown(reach + margin);
        self.segments.clear();
        for (side, way) in [(0, 1.0), (1, -1.0)] {
            self.edges.clear();
            let is_near = |[from, to]: &Segment| from != to && Rect::around([*from, *to]).touches(grown(bounds[side]));
            self.edges.extend(outlines[1 - side].edges().filter(is_near));
            for corner in self.corners[side].iter().filter(|corner| grown(bounds[1 - side]).contains(corner[0])) {
                *budget = budget.checked_sub(self.edges.len())?;
                let [vertex, neighbours @ ..] = corner.map(|point| point.as_dvec2());
                for edge in self.edges.iter().filter(|edge| grown(Rect::around(**edge)).contains(corner[0])) {
                    let ends = edge.map(|end| end.as_dvec2() - vertex);
                    let normal = (ends[1] - ends[0]).perp().normalize() * f64::from(margin);
                    // It can rest on the edge only from a side that its own edges do not cross from.
                    let rests = |gap: &DVec2| neighbours.iter().all(|next| (*next - vertex + *gap).dot(*gap) > 0.0);
                    let resting = [normal, -normal].into_iter().filter(rests);
                    let segments = resting.map(|gap| ends.map(|end| (end + gap) * way));
                    self.segments.extend(segments.filter(|ends| nearest_to_origin(*ends).length() < reach.into()));
                }
                (self.segments.len() <= MOST_SEGMENTS).then_some(())?;
            }
        }
        Some(())
    }

    /// Lists the moves to try whose lengths are in `range`, the shortest first.
    fn list_moves(&mut self, range: std::ops::Range<f32>) {
        self.moves.clear();
        for (index, own) in self.segments.iter().enumerate() {
            let crossings = self.segments[..index].iter().filter_map(|other| crossing(*own, *other));
            let moves = crossings.chain([nearest_to_origin(*own)]).map(|by| by.as_vec2());
            self.moves.extend(moves.filter(|by| range.contains(&by.length())));
        }
        self.moves.sort_unstable_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    }
}

/// For outlines too intricate to search: the best of some directions, in each of which `free` is far enough.
fn by_bisection(free: f32, stuck: f32, is_free: impl Fn(Vec2) -> bool) -> Vec2 {
    const DIRECTIONS: u8 = 32;
    let mut best = Vec2::X * free;
    for turn in 0..DIRECTIONS {
        let direction = Vec2::from_angle(std::f32::consts::TAU * f32::from(turn) / f32::from(DIRECTIONS));
        let (mut stuck, mut free) = (stuck, best.length());
        for _ in 0..if is_free(direction * free) { 20 } else { 0 } {
            match stuck.midpoint(free) {
                middle if is_free(direction * middle) => (free, best) = (middle, direction * middle),
                middle => stuck = middle,
            }
        }
    }
    best
}
