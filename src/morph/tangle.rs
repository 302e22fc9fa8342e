//! The limit on how tangled a filled outline may be.
//!
//! A tessellator's sweep looks at every edge that it is crossing, at every vertex and at every
//! crossing of two edges. So a few thousand edges can take it minutes.

use crate::geom::{Rect, Vec2, polygon};
use crate::shape::{Part, PartKind};

pub const TOO_TANGLED: &str =
    "a filled outline is past the limit of how often it may cross itself or double back; split it into parts";

/// This many looks take a few seconds.
const MOST_LOOKS: f32 = 5e8;
const MOST_VERTICES: usize = 1 << 20;
/// Pairs of edges that are tried to estimate the number of crossings.
const SAMPLED_PAIRS: usize = 10_000_000;

/// How many edges a sweep along each axis is crossing, on average, and at least 1.
pub fn crowding(edges: impl Iterator<Item = [Vec2; 2]> + Clone) -> Vec2 {
    let travel: Vec2 = edges.clone().map(|[from, to]| (to - from).abs()).sum();
    let size = Rect::around(edges.map(|[from, _]| from)).size();
    (travel / size.max(Vec2::splat(1e-9))).max(Vec2::ONE)
}

/// The most vertices and crossings that a sweep may meet.
pub fn most_sweep_vertices(crowding: f32) -> usize {
    ((MOST_LOOKS / crowding) as usize).min(MOST_VERTICES)
}

pub fn is_too_tangled(part: &Part) -> bool {
    // Fewer edges cannot reach the limit even if all of them cross.
    if part.style.fill.is_none() || part.kind == PartKind::Triangles || part.vertex_count() < 300 {
        return false;
    }
    let (tolerance, mut edges) = (2e-3 * part.bounds().size().max_element(), Vec::new());
    for contour in &part.contours {
        let points: Vec<_> = contour.flattened(tolerance).map(|vertex| vertex.at).collect();
        edges.extend(polygon::edges(&points).map(<[Vec2; 2]>::from));
    }
    let crowding = crowding(edges.iter().copied()).min_element();
    // A margin, so that what passes here also passes a sweep, which meets finer curves.
    let spare = 0.8 * most_sweep_vertices(crowding) as f32 - edges.len() as f32;
    if spare > edges.len() as f32 * crowding {
        return false;
    }
    let straddles = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
    let stride = (edges.len() * edges.len()).div_ceil(SAMPLED_PAIRS) | 1;
    let crossings = edges
        .iter()
        .step_by(stride)
        .map(|edge| edges.iter().filter(|other| straddles(*edge, **other) && straddles(**other, *edge)).count());
    (crossings.sum::<usize>() * stride / 2) as f32 > spare
}
