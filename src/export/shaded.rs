//! Cuts up what has a colour at each vertex, for formats that have only flat colours and gradients.

use super::samples::length;
use crate::geom::{Contour, Vertex};
use crate::outline::Mesh;
use crate::shape::{Cap, Stroke};

/// The outline of the `triangles` that `mesh` joins.
pub fn boundary(mesh: &Mesh, triangles: &Contour) -> Vec<Contour> {
    let corner = |vertex: &usize| Vertex { handle_offsets: Default::default(), ..triangles.vertices[*vertex] };
    let ring = |ring: &Vec<usize>| Contour {
        vertices: ring.iter().map(corner).collect(),
        closed: true,
        width_scale: triangles.width_scale,
    };
    mesh.boundary.iter().map(ring).collect()
}

/// Each edge of a border as a line of its own, so that it can have a gradient. `opacity` is the whole border's.
pub fn edges(contour: &Contour, stroke: &Stroke, opacity: f32) -> Vec<(Contour, Stroke)> {
    let is_opaque = opacity == 1.0 && contour.vertices.iter().all(|vertex| vertex.border.alpha() > 0.999);
    let chords = contour.edges().map(|(from, to)| (to.at - from.at).normalize_or_zero());
    let has_corner = chords.clone().zip(chords.skip(1)).any(|(before, after)| before.dot(after) < 0.9);
    // Round ends stand in for the joins, unless their overlap would show more than the gaps do.
    let cap = match is_opaque || has_corner {
        _ if !stroke.dash.is_empty() || contour.edges().len() == 1 => stroke.cap,
        true => Cap::Round,
        false => Cap::Butt,
    };
    let mut next = Stroke { cap, join: Default::default(), ..stroke.clone() };
    let edge = |(from, to): (&Vertex, &Vertex)| {
        let edge = Contour { vertices: vec![*from, *to], closed: false, width_scale: contour.width_scale };
        let own = next.clone();
        if !own.dash.is_empty() {
            next.dash_offset += length(&edge);
        }
        (edge, own)
    };
    contour.edges().map(edge).collect()
}
