//! Where two overlapping bodies touch, and which way to part them.
//!
//! The normal is the direction in which the overlap's area shrinks fastest. That is the sum of the
//! normals around the overlap, so it is as sound for concave outlines as for convex ones.

use super::outline::{Outline, Scratch, Segment};
use crate::geom::polygon::nearest_on_segment;
use crate::geom::{Rect, Vec2};

/// How one body overlaps another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// A point that both have.
    pub point: Vec2,
    /// Of unit length: the way for the first body to get out of the second.
    pub normal: Vec2,
    /// How far to go that way. It is exact for a shallow overlap in one place, and otherwise a guide.
    pub depth: f32,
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

/// For outlines that overlap.
pub fn find(outlines: [Outline; 2], Scratch { near, shares, pieces, .. }: &mut Scratch) -> Option<Contact> {
    let bounds = outlines.map(Outline::bounds);
    for (side, near) in near.iter_mut().enumerate() {
        near.clear();
        near.extend(outlines[side].edges().filter(|edge| Rect::around(*edge).touches(bounds[1 - side])));
    }
    let step = 2e-4 * bounds[0].size().max_element().min(bounds[1].size().max_element())
        + 1e-6 * bounds[0].max.abs().max_element();
    let (mut push, mut crossings, mut crossed) = (Vec2::ZERO, (Vec2::ZERO, 0.0), None);
    pieces.clear();
    for (side, edge) in (0..2).flat_map(|side| near[side].iter().map(move |edge| (side, *edge))) {
        shares.clear();
        for (share, other) in near[1 - side].iter().filter_map(|other| Some((meeting(edge, *other)?, other))) {
            let point = edge[0].lerp(edge[1], *shares.push_mut(share));
            crossings = (crossings.0 + point, crossings.1 + 1.0);
            crossed = crossed.or(Some((point, *other)));
        }
        shares.extend([0.0, 1.0]);
        shares.sort_by(f32::total_cmp);
        for ends in shares.windows(2).filter(|ends| ends[0] < ends[1]) {
            let [from, to] = [ends[0], ends[1]].map(|share| edge[0].lerp(edge[1], share));
            let (middle, across) = (from.midpoint(to), (to - from).perp());
            let beside = [1.0, -1.0].map(|way| middle + across.normalize_or_zero() * step * way);
            if beside.iter().any(|point| outlines[1 - side].contains(*point)) {
                // An edge that has the inside on neither side, or on both, pushes neither way.
                let inward: f32 = beside
                    .iter()
                    .zip([1.0, -1.0])
                    .filter(|(point, _)| outlines[side].contains(**point))
                    .map(|(_, way)| way)
                    .sum();
                push += across * if side == 0 { inward } else { -inward };
                pieces.push([from, to]);
            }
        }
    }

    let apart = (bounds[0].center() - bounds[1].center()).normalize_or(Vec2::X);
    let extent = |normal: Vec2, points: &mut dyn Iterator<Item = Vec2>| {
        points
            .map(|point| point.dot(normal))
            .fold((f32::MAX, f32::MIN), |(least, most), along| (least.min(along), most.max(along)))
    };
    let Some((first, edge)) = crossed else {
        // One is wholly inside, and leaves by the nearest border.
        let starts = (0..2).flat_map(|inner| outlines[inner].starts().map(move |start| (inner, start)));
        let (inner, point) = { starts }.find(|(inner, start)| outlines[1 - inner].contains(*start))?;
        let exit = outlines[1 - inner].nearest_point(bounds[inner].center())?;
        let out = (exit - bounds[inner].center()).normalize_or(apart);
        let depth = exit.dot(out) - extent(out, &mut outlines[inner].points.iter().copied()).0;
        return Some(Contact { point, normal: if inner == 0 { out } else { -out }, depth });
    };
    let across = (edge[1] - edge[0]).perp().normalize_or(apart);
    let normal = if push.length() > step { push.normalize() } else { across * across.dot(apart).signum() };
    let (least, most) = extent(normal, &mut pieces.iter().flatten().copied());
    let middle = crossings.0 / crossings.1;
    // It is often on a border itself, so it is judged from just beside.
    let is_shared = |way: f32| outlines.iter().all(|outline| outline.contains(middle + normal * step * way));
    let point = if is_shared(1.0) || is_shared(-1.0) { middle } else { first };
    Some(Contact { point, normal, depth: (most - least).max(0.0) })
}
