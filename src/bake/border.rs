//! A border as a strip along each ring, which the shader widens.

use super::packed::{PackedMesh, flag, role, vertex};
use crate::geom::Vec2;
use crate::keyframes::{Weights, even_steps, mix};
use crate::outline::{KeyedPolylines, KeyedRing};
use crate::shape::{Cap, Join, Stroke};

/// Up to this width in pixels, the detail of a join cannot be seen.
const NARROW: f32 = 2.5;

/// Adds strips for a border of at most `width` mesh units, of which `px` make a pixel.
pub fn emit(rings: &KeyedPolylines, stroke: &Stroke, width: f32, px: f32, mesh: &mut PackedMesh) {
    for ring in &rings.rings {
        let closed = ring.closed && ring.points.len() > 1;
        let (first, last) = (ring.points.start, ring.points.end - 1);
        let is_dot =
            ring.points.clone().all(|point| (0..rings.keys).all(|key| rings.edge(first, point, key) == Vec2::ZERO));
        if is_dot && stroke.cap == Cap::Butt && !(ring.closed && stroke.join == Join::Round) {
            continue;
        }
        let tinted = rings.tinted || ring.width_scales != [1.0; Weights::MOST];
        let corner = |mesh: &mut PackedMesh, point: usize| {
            let corner = mesh.next_corner() | flag::BORDER_PAINT | if tinted { flag::TINTED } else { 0 };
            let before = if closed || point > first { ring.before(point) } else { point };
            let after = if closed || point < last { ring.after(point) } else { point };
            mesh.push_vectors(|key| rings.position(point, key));
            mesh.push_vectors(|key| rings.edge(before, point, key));
            mesh.push_vectors(|key| rings.edge(point, after, key));
            if tinted {
                mesh.push_tints(|key| (rings.color(point, key), ring.width_scales[key]));
            }
            corner
        };
        let join = |mesh: &mut PackedMesh, point| {
            let (steps, clearance) = join_steps(rings, ring, point, stroke, (0.5 * width, px), mesh);
            mesh.clearance = mesh.clearance.min(clearance);
            steps
        };
        let add = |mesh: &mut PackedMesh, corner: u32, steps: &[(u32, u32)]| {
            for (role, edge) in steps {
                mesh.push(vertex(corner, *role) | edge);
                mesh.push(vertex(corner, *role) | edge | flag::RIGHT);
            }
        };
        let start = corner(mesh, first);
        let opening =
            if closed { join(mesh, first) } else { &[(role::CAP_END, flag::LEAVING), (role::CAP_BASE, flag::LEAVING)] };
        let opener = vertex(start, opening[0].0) | opening[0].1;
        mesh.begin(opener, opener | flag::RIGHT);
        add(mesh, start, &opening[1..]);
        for point in first + 1..last + usize::from(closed) {
            let (corner, steps) = (corner(mesh, point), join(mesh, point));
            add(mesh, corner, steps);
        }
        if closed {
            add(mesh, start, &opening[..1]);
        } else {
            let end = corner(mesh, last);
            add(mesh, end, &[(role::CAP_BASE, 0), (role::CAP_END, 0)]);
        }
    }
}

/// The fewest pairs of strip vertices that draw the join at `point` in every blend of the mesh,
/// each as its role and edge; and the widest half border that the join has space for.
fn join_steps(
    rings: &KeyedPolylines,
    ring: &KeyedRing,
    point: usize,
    stroke: &Stroke,
    (half_width, px): (f32, f32),
    mesh: &PackedMesh,
) -> (&'static [(u32, u32)], f32) {
    let edges = |key| [rings.edge(ring.before(point), point, key), rings.edge(point, ring.after(point), key)];
    // The tangent of half the sharpest turn.
    let (mut sharpest, mut clearance) = (0f32, f32::INFINITY);
    for (from, to) in (1..rings.keys).flat_map(|to| (0..to).map(move |from| (edges(from), edges(to)))) {
        let mut earlier: Option<[Vec2; 2]> = None;
        for share in even_steps(if from == to { 1 } else { 9 }) {
            let weight = mix(mesh.interval.start, mesh.interval.end, share.clamp(1e-3, 1.0 - 1e-3));
            let [(incoming, a), (outgoing, b)] =
                [0, 1].map(|side| mix(from[side], to[side], weight).normalize_and_length());
            let tangent = incoming.distance(outgoing).max(1e-9) / (incoming + outgoing).length().max(1e-9);
            // An edge that swings fast may point anywhere between two looks.
            let swings =
                earlier.replace([incoming, outgoing]).is_some_and(|[a, b]| a.dot(incoming).min(b.dot(outgoing)) < 0.7);
            sharpest = sharpest.max(if swings { f32::INFINITY } else { tangent });
            clearance = clearance.min(0.5 * a.min(b) / tangent);
        }
    }
    let (miter, reach) = (sharpest.hypot(1.0), half_width.max(0.5 * px) + 0.5 * px);
    let is_unseen = half_width * (miter - 1.0) < 0.1 * px && sharpest < 0.6;
    let is_miter = stroke.join == Join::Miter && miter < 0.97 * stroke.miter_limit && reach <= 2.0 * clearance;
    let steps: &[_] = if is_unseen || is_miter {
        &[(role::MITER, 0)]
    } else if 2.0 * half_width <= NARROW * px {
        &[(role::BRIEF_JOIN, 0), (role::BRIEF_JOIN, flag::LEAVING)]
    } else {
        const OUT: u32 = flag::LEAVING;
        &[
            (role::RIM, 0),
            (role::HUB, 0),
            (role::TIP, 0),
            (role::APEX, 0),
            (role::TIP, OUT),
            (role::HUB, OUT),
            (role::RIM, OUT),
        ]
    };
    (steps, clearance)
}
