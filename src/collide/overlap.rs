//! Whether two bodies overlap. Their edges are blended, placed and tested sixteen at a time.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Body;
use super::outline::{self, Outline};
use crate::geom::{Affine2, Rect, Vec2, vec2};
use crate::morph::{EdgeGroup, LANES};

struct Placed {
    edges: EdgeGroup,
    bounds: Rect,
    /// Whether it starts a border.
    is_first: bool,
}

/// Scratch memory.
#[derive(Default)]
pub struct Overlapper {
    groups: [Vec<Placed>; 2],
    points: Vec<Vec2>,
}

#[inline(always)]
fn load<S: Simd>(simd: S, group: &EdgeGroup) -> [f32x16<S>; 4] {
    let [a, b, c, d] = group;
    [f32x16::from_slice(simd, a), f32x16::from_slice(simd, b), f32x16::from_slice(simd, c), f32x16::from_slice(simd, d)]
}

/// Lists every group of a body's edges with its bounds, and gives the bounds of all.
#[inline(always)]
fn place<S: Simd>(simd: S, body: &Body, groups: &mut Vec<Placed>) -> Rect {
    let pose = body.morph.pose(&body.parameter);
    let (borders, shares, mut all) = (pose.plan.borders(), pose.weights.shares(), Rect::EMPTY);
    let mut copies = pose.plan.has_copies.then(|| pose.copies().placements().skip(1));
    let mut transform = Some(body.transform);
    groups.clear();
    while let Some(Affine2 { matrix2, translation }) = transform {
        for (keys, is_first) in borders.groups.chunks_exact(shares.len()).zip(borders.group_is_first.iter().copied()) {
            let first = load(simd, &keys[0]);
            let mut blend = first;
            for (key, share) in keys.iter().zip(shares).skip(1) {
                for ((sum, own), first) in blend.iter_mut().zip(load(simd, key)).zip(first) {
                    *sum = (own - first).mul_add(*share, *sum);
                }
            }
            let along = |end: usize, axis: usize| {
                blend[2 * end]
                    .mul_add(matrix2.x_axis[axis], blend[2 * end + 1].mul_add(matrix2.y_axis[axis], translation[axis]))
            };
            let [x0, y0, x1, y1] = [along(0, 0), along(0, 1), along(1, 0), along(1, 1)];
            let bounds = Rect {
                min: vec2(x0.min(x1).reduce_min(), y0.min(y1).reduce_min()),
                max: vec2(x0.max(x1).reduce_max(), y0.max(y1).reduce_max()),
            };
            groups.push(Placed { edges: [x0.into(), y0.into(), x1.into(), y1.into()], bounds, is_first });
            all = all.union(bounds);
        }
        transform = copies.as_mut().and_then(Iterator::next).map(|(placement, _)| body.transform * placement);
    }
    all
}

/// Whether an edge of one group has a point in common with one of the other, whose bounds are `reach`.
#[inline(always)]
fn any_meet<S: Simd>(simd: S, own: &EdgeGroup, theirs: &EdgeGroup, reach: Rect) -> bool {
    let [x0, y0, x1, y1] = load(simd, own);
    let is_near = x0.min(x1).simd_le(reach.max.x)
        & y0.min(y1).simd_le(reach.max.y)
        & x0.max(x1).simd_ge(reach.min.x)
        & y0.max(y1).simd_ge(reach.min.y);
    let [x0, y0, x1, y1] = load(simd, theirs);
    let (along_x, along_y, mut near, mut hits) = (x1 - x0, y1 - y0, is_near.to_bitmask(), 0);
    while near != 0 {
        let lane = near.trailing_zeros() as usize % LANES;
        let (from, to) = (vec2(own[0][lane], own[1][lane]), vec2(own[2][lane], own[3][lane]));
        let side = |x: f32x16<S>, y: f32x16<S>| (y - from.y) * (to.x - from.x) - (x - from.x) * (to.y - from.y);
        let their_side = |end: Vec2| (x0 - end.x) * along_y - (y0 - end.y) * along_x;
        let straddles = |a: f32x16<S>, b: f32x16<S>| a.min(b).simd_le(0.0) & a.max(b).simd_ge(0.0);
        // Edges on one line straddle each other however far apart they are.
        let (least, most) = (from.min(to), from.max(to));
        let is_close = x0.min(x1).simd_le(most.x)
            & y0.min(y1).simd_le(most.y)
            & x0.max(x1).simd_ge(least.x)
            & y0.max(y1).simd_ge(least.y);
        hits |= (straddles(side(x0, y0), side(x1, y1)) & straddles(their_side(from), their_side(to)) & is_close)
            .to_bitmask();
        near &= near - 1;
    }
    hits != 0
}

impl Overlapper {
    #[inline(always)]
    pub fn overlap<S: Simd>(&mut self, simd: S, bodies: [&Body; 2]) -> bool {
        let [own, theirs] = &mut self.groups;
        let bounds = [place(simd, bodies[0], own), place(simd, bodies[1], theirs)];
        if !bounds[0].touches(bounds[1]) {
            return false;
        }
        for own in own.iter().filter(|own| own.bounds.touches(bounds[1])) {
            for other in theirs.iter().filter(|other| other.bounds.touches(own.bounds)) {
                if any_meet(simd, &own.edges, &other.edges, other.bounds) {
                    return true;
                }
            }
        }
        // No borders meet, so each is wholly inside the other body or wholly outside.
        for (inner, outer) in [(0, 1), (1, 0)] {
            let is_within = |area: Rect| bounds[outer].contains(area.min) & bounds[outer].contains(area.max);
            let mut starts =
                self.groups[inner].iter().filter(|placed| placed.is_first && is_within(placed.bounds)).peekable();
            if starts.peek().is_some() {
                self.points.clear();
                let outline =
                    Outline { borders: outline::place(bodies[outer], &mut self.points), points: &self.points };
                if starts.any(|placed| outline.contains(vec2(placed.edges[0][0], placed.edges[1][0]))) {
                    return true;
                }
            }
        }
        false
    }
}
