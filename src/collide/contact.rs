//! Where two overlapping bodies touch, and which way to part them.

use super::outline::{Outline, Segment};
use crate::geom::polygon::nearest_on_segment;
use crate::geom::{Rect, Vec2};

/// How one body overlaps another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<'a> {
    /// A point that both have.
    pub point: Vec2,
    /// Of unit length: the way for the first body to get out of the second.
    pub normal: Vec2,
    /// How far to go that way. No shorter move parts them, unless their outlines tangle in
    /// thousands of places.
    pub depth: f32,
    /// How far the first body's border moves against the second's there, in a step. It is zero unless they
    /// are [`moving`](super::Body::moving), turning or morphing.
    pub velocity: Vec2,
    /// The first body's group at that point.
    pub group: Option<&'a str>,
    /// The second's.
    pub other_group: Option<&'a str>,
}

/// How far along `edge` it meets the other, if it does. A hair's breadth counts, so that rounding
/// loses no meeting that the test for overlap found.
fn meeting([from, to]: Segment, [c, d]: Segment) -> Option<f32> {
    let (along, theirs, within) = (to - from, d - c, -1e-4..=1.0001);
    let [own, other] = [theirs, along].map(|edge| (c - from).perp_dot(edge) / along.perp_dot(theirs));
    // Parallel edges meet where one's end lies on the other.
    let lying = || {
        [(from, 0.0), (to, 1.0)].into_iter().find(|(end, _)| nearest_on_segment(*end, c, d) == *end).map(|end| end.1)
    };
    (within.contains(&own) && within.contains(&other)).then(|| own.clamp(0.0, 1.0)).or_else(lying)
}

/// Whether two outlines have a point in common. It is slower than the test of whole bodies.
pub fn overlap(outlines: [Outline; 2]) -> bool {
    let bounds = outlines.map(Outline::bounds);
    let edges = |side: usize| outlines[side].edges().filter(move |edge| Rect::around(*edge).touches(bounds[1 - side]));
    let holds = |outer: usize| outlines[1 - outer].starts().any(|start| outlines[outer].contains(start));
    bounds[0].touches(bounds[1])
        && (holds(0) || holds(1) || edges(0).any(|own| edges(1).any(|other| meeting(own, other).is_some())))
}

/// A point that overlapping outlines share: amid the places where their borders cross, if that is one.
pub fn shared_point(outlines: [Outline; 2], near: &mut Vec<Segment>) -> Option<Vec2> {
    let bounds = outlines.map(Outline::bounds);
    let edges = |side: usize| outlines[side].edges().filter(move |edge| Rect::around(*edge).touches(bounds[1 - side]));
    near.clear();
    near.extend(edges(1));
    let on = |edge: Segment, other: Segment| Some(edge[0].lerp(edge[1], meeting(edge, other)?));
    let mut crossings =
        edges(0).flat_map(|edge| near.iter().filter_map(move |other| on(edge, *other).or_else(|| on(*other, edge))));
    let Some(first) = crossings.next() else {
        // One is wholly inside, or they touch so lightly that rounding hides it.
        let inside = |inner: usize| outlines[inner].starts().find(|start| outlines[1 - inner].contains(*start));
        return inside(0).or_else(|| inside(1)).or_else(|| nearest_vertex(outlines));
    };
    let (sum, count) = crossings.fold((first, 1.0), |(sum, count), point| (sum + point, count + 1.0));
    let step = 2e-4 * bounds[0].size().max_element().min(bounds[1].size().max_element())
        + 1e-6 * bounds[0].max.abs().max_element();
    // It is often on a border itself, or on a line that has no inside.
    let middle = sum / count;
    let has = |outline: &Outline| {
        outline.contains(middle) || outline.nearest_point(middle).is_some_and(|on| on.distance(middle) <= step)
    };
    Some(if outlines.iter().all(has) { middle } else { first })
}

fn nearest_vertex(outlines: [Outline; 2]) -> Option<Vec2> {
    let gaps = (0..2).flat_map(|side| {
        let gap = move |point: &Vec2| Some((outlines[1 - side].nearest_point(*point)?.distance(*point), *point));
        outlines[side].points.iter().filter_map(gap)
    });
    gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
}
