//! `triangles` parts, which need no tessellation.
//!
//! Each is drawn as one triangle. The shader moves the mesh's boundary half a pixel out, and fades
//! each pixel by its distance from the triangle's own boundary edges. Shared edges stay hard.

use super::packed::{PackedMesh, flag, role, vertex};
use crate::geom::{Mat2, Vec2};
use crate::outline::{Blends, Mesh, MeshTriangle};
use crate::shape::Part;

pub fn emit(mesh: &Mesh, keys: &[Part], blends: Blends, scale: f32, distortion: Mat2, packed: &mut PackedMesh) {
    let (edges, to_mesh) = (&mesh.edges, distortion * scale);
    let at = |vertex, key| to_mesh * blends.vertex(keys, key, 0, vertex).at;
    // All triangles around a vertex move it alike, so that no seam opens.
    let mut rims = vec![None; mesh.sources.len()];
    for leaving in edges.boundary() {
        let rim = [edges.arriving(leaving), leaving];
        edges.fan(leaving).for_each(|edge| rims[edge] = Some(rim));
    }
    for first in (0..mesh.sources.len()).step_by(3) {
        let outer = (first..).zip(flag::OUTER_EDGES).filter(|(edge, _)| edges.twin(*edge).is_none());
        let outer: u32 = outer.map(|(_, flag)| flag).sum();
        let in_keys = &mesh.triangles[first / 3 * keys.len()..][..keys.len()];
        let own = |key: usize| match blends {
            Blends::One(weights) => MeshTriangle::blend(in_keys, &weights),
            Blends::All => in_keys[key.min(keys.len() - 1)],
        };
        let [a, b, c] = [0, 1, 2].map(|corner| {
            let (edge, start) = (first + corner, packed.next_corner());
            packed.push_vectors(|key| at(edges.start(edge), key));
            for side in 0..2 {
                let along = |edge, key| at(edges.end(edge), key) - at(edges.start(edge), key);
                packed.push_vectors(|key| rims[edge].map_or(Vec2::ZERO, |rim| along(rim[side], key)));
            }
            packed.push_tints(|key| (own(key).colors[0].into(), own(key).thickness[0] * scale));
            for other in [first + 1, first + 2] {
                packed.push_vectors(|key| at(edges.start(other), key) - at(edges.start(first), key));
            }
            packed.push_colors(|key| [1, 2].map(|corner| own(key).colors[corner].into()));
            vertex(start, role::FACET + corner as u32) | outer
        });
        packed.begin(a, b);
        packed.push(c);
    }
}
