//! Whether two bodies overlap. Their edges are blended, placed and tested sixteen at a time.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::body::{Body, Single};
use super::patch::{self, Patches};
use crate::geom::{Affine2, Rect, Vec2, vec2};
use crate::keyframes::Weights;
use crate::morph::{Borders, EdgeGroup, LANES};
use crate::shape::FillRule;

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
    /// About how many tests of boxes and edges it has made since this was last cleared.
    pub work: usize,
}

#[inline(always)]
fn load<S: Simd>(simd: S, group: &EdgeGroup) -> [f32x16<S>; 4] {
    let [a, b, c, d] = group;
    [f32x16::from_slice(simd, a), f32x16::from_slice(simd, b), f32x16::from_slice(simd, c), f32x16::from_slice(simd, d)]
}

/// Lists every group of a body's edges, and gives a box that holds them. If the body is one region whose
/// loops are just its borders, as is usual, it gives that region's rule too.
#[inline(always)]
fn place<S: Simd>(simd: S, body: &Body, single: &Option<Single>, groups: &mut Vec<Placed>) -> (Option<FillRule>, Rect) {
    groups.clear();
    if let Some((borders, weights)) = single {
        let bounds = place_copy(simd, borders, weights, body.to_world(), groups);
        return (borders.regions.first().filter(|_| borders.is_one_region).map(|(_, rule)| *rule), bounds);
    }
    (None, place_patches(simd, body, groups))
}

#[inline(always)]
fn place_patches<S: Simd>(simd: S, body: &Body, groups: &mut Vec<Placed>) -> Rect {
    let (mut patches, mut all) = (Patches::new(), Rect::EMPTY);
    patch::list(body, &mut patches);
    for patch in &patches {
        for (placement, _) in patch.copies.placements() {
            all = all.union(place_copy(simd, &patch.borders, &patch.weights, patch.transform * placement, groups));
        }
    }
    all
}

#[inline(always)]
fn place_copy<S: Simd>(
    simd: S,
    borders: &Borders,
    weights: &Weights,
    transform: Affine2,
    groups: &mut Vec<Placed>,
) -> Rect {
    let (Affine2 { matrix2, translation }, shares, mut all) = (transform, weights.shares(), Rect::EMPTY);
    let reach = (matrix2.x_axis * matrix2.x_axis + matrix2.y_axis * matrix2.y_axis).map(f32::sqrt);
    for (index, is_first) in borders.group_is_first.iter().copied().enumerate() {
        let keys = &borders.groups[index * shares.len()..][..shares.len()];
        let (first, mut circle) = (load(simd, &keys[0].0), keys[0].1);
        let mut blend = first;
        for key in 1..keys.len() {
            let own = load(simd, &keys[key].0);
            for row in 0..4 {
                blend[row] = (own[row] - first[row]).mul_add(shares[key], blend[row]);
            }
            circle += (keys[key].1 - keys[0].1) * shares[key];
        }
        let along = |end: usize, axis: usize| {
            let sum = blend[2 * end + 1].mul_add(matrix2.y_axis[axis], translation[axis]);
            blend[2 * end].mul_add(matrix2.x_axis[axis], sum).into()
        };
        let bounds = Rect::centered(transform.transform_point2(circle.truncate()), reach * 2.0002 * circle.z);
        groups.push(Placed { edges: [along(0, 0), along(0, 1), along(1, 0), along(1, 1)], bounds, is_first });
        all = all.union(bounds);
    }
    all
}

/// How many times the edges go clockwise round `point`, as [`polygon::crossing`](crate::geom::polygon::crossing) counts.
#[inline(always)]
fn winding<S: Simd>(simd: S, groups: &[Placed], point: Vec2) -> i32 {
    let mut winding = 0;
    for group in groups {
        let [x0, y0, x1, y1] = load(simd, &group.edges);
        let side = (y1 - y0) * (x0 - point.x) - (x1 - x0) * (y0 - point.y);
        let (from, to) = (y0.simd_le(point.y).to_bitmask(), y1.simd_le(point.y).to_bitmask());
        winding += (from & !to & side.simd_gt(0.0).to_bitmask()).count_ones() as i32;
        winding -= (!from & to & side.simd_lt(0.0).to_bitmask()).count_ones() as i32;
    }
    winding
}

/// The edges that reach into `area`, one bit each.
#[inline(always)]
fn reaching<S: Simd>([x0, y0, x1, y1]: [f32x16<S>; 4], area: Rect) -> u64 {
    let across = x0.min(x1).simd_le(area.max.x) & x0.max(x1).simd_ge(area.min.x);
    (across & y0.min(y1).simd_le(area.max.y) & y0.max(y1).simd_ge(area.min.y)).to_bitmask()
}

/// Whether an edge of one group has a point in common with one of the other.
#[inline(always)]
fn any_meet<S: Simd>(simd: S, own: &EdgeGroup, theirs: &Placed) -> bool {
    let (mut near, others) = (reaching(load(simd, own), theirs.bounds), load(simd, &theirs.edges));
    let [x0, y0, x1, y1] = others;
    let (along_x, along_y) = (x1 - x0, y1 - y0);
    while near != 0 {
        let lane = near.trailing_zeros() as usize % LANES;
        let (from, edge) =
            (vec2(own[0][lane], own[1][lane]), vec2(own[2][lane] - own[0][lane], own[3][lane] - own[1][lane]));
        // The side of each line that the other's ends are on.
        let (x, y) = (x0 - from.x, y0 - from.y);
        let (their_start, own_start) = (y * edge.x - x * edge.y, x * along_y - y * along_x);
        let turn = along_y * edge.x - along_x * edge.y;
        let straddling =
            (their_start * (their_start + turn)).max(own_start * (own_start - turn)).simd_le(0.0).to_bitmask();
        // Edges on one line straddle each other however far apart they are.
        if straddling != 0
            && straddling & reaching(others, Rect { min: from.min(from + edge), max: from.max(from + edge) }) != 0
        {
            return true;
        }
        near &= near - 1;
    }
    false
}

impl Overlapper {
    /// `singles` are those of the bodies.
    #[inline(always)]
    pub fn overlap<S: Simd>(&mut self, simd: S, bodies: [&Body; 2], singles: &[Option<Single>; 2]) -> bool {
        let [own, theirs] = &mut self.groups;
        let placed = [place(simd, bodies[0], &singles[0], own), place(simd, bodies[1], &singles[1], theirs)];
        let (rules, bounds) = (placed.map(|placed| placed.0), placed.map(|placed| placed.1));
        for own in own.iter().filter(|own| own.bounds.touches(bounds[1])) {
            self.work = self.work.saturating_add(theirs.len());
            for other in theirs.iter().filter(|other| other.bounds.touches(own.bounds)) {
                self.work = self.work.saturating_add(LANES);
                // Fewer of the larger one's edges are near the smaller.
                let (small, large) =
                    if own.bounds.size().x < other.bounds.size().x { (own, other) } else { (other, own) };
                if any_meet(simd, &large.edges, small) {
                    return true;
                }
            }
        }
        // No borders meet, so each is wholly inside the other body or wholly outside.
        for (inner, outer) in [(0, 1), (1, 0)] {
            let firsts = self.groups[inner].iter().filter(|placed| placed.is_first);
            let mut starts = firsts.map(|placed| vec2(placed.edges[0][0], placed.edges[1][0]));
            if let Some(rule) = rules[outer] {
                for start in starts {
                    if rule.covers(winding(simd, &self.groups[outer], start)) {
                        return true;
                    }
                }
            } else if starts.clone().any(|start| bounds[outer].contains(start))
                && bodies[outer].with_outline(|outline| starts.any(|start| outline.contains(start)))
            {
                return true;
            }
        }
        false
    }
}
