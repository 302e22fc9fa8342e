//! `triangles` parts, which need no tessellation.
//!
//! Each is drawn as one triangle. The shader moves the mesh's boundary half a pixel out, and fades
//! each pixel by its distance from the triangle's own boundary edges. Shared edges stay hard.

use super::Options;
use super::packed::{PackedMesh, flag, role, vertex};
use crate::color::Color;
use crate::geom::Vec2;
use crate::outline::{Blends, Mesh};
use crate::shape::{Paint, Part};

pub fn emit(mesh: &Mesh, keys: &[Part], blends: Blends, options: Options, packed: &mut PackedMesh) {
    let (edges, to_mesh) = (&mesh.edges, options.distortion * options.scale);
    let colored = keys[0].style.fill == Some(Paint::PerVertex);
    let at = |vertex, key| to_mesh * blends.vertex(keys, key, 0, vertex).at;
    let color =
        |edge: usize, key| if colored { blends.vertex(keys, key, 0, mesh.sources[edge]).fill } else { Color::WHITE };
    // All triangles around a vertex move it alike, so that no seam opens.
    let mut rims = vec![None; mesh.sources.len()];
    for leaving in edges.boundary() {
        let rim = [edges.arriving(leaving), leaving];
        edges.fan(leaving).for_each(|edge| rims[edge] = Some(rim));
    }
    for first in (0..mesh.sources.len()).step_by(3) {
        let outer = (first..).zip(flag::OUTER_EDGES).filter(|(edge, _)| edges.twin(*edge).is_none());
        let outer: u32 = outer.map(|(_, flag)| flag).sum();
        let thickness = |key: usize| match blends {
            Blends::One(weights) => weights.blend(|key| mesh.thickness(key, first / 3)),
            Blends::All => mesh.thickness(key.min(keys.len() - 1), first / 3),
        };
        let [a, b, c] = [0, 1, 2].map(|corner| {
            let (edge, start) = (first + corner, packed.next_corner());
            packed.push_vectors(|key| at(edges.start(edge), key));
            for side in 0..2 {
                let along = |edge, key| at(edges.end(edge), key) - at(edges.start(edge), key);
                packed.push_vectors(|key| rims[edge].map_or(Vec2::ZERO, |rim| along(rim[side], key)));
            }
            packed.push_tints(|key| (color(first, key), thickness(key) * options.scale));
            for other in [first + 1, first + 2] {
                packed.push_vectors(|key| at(edges.start(other), key) - at(edges.start(first), key));
            }
            packed.push_colors(|key| [color(first + 1, key), color(first + 2, key)]);
            vertex(start, role::FACET + corner as u32) | outer
        });
        packed.begin(a, b);
        packed.push(c);
    }
}
