//! How the triangles of a `triangles` part are joined, and so where its boundary is.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::half_edges::{HalfEdges, next};
use crate::geom::Vec2;
use crate::keyframes::Weights;
use crate::shape::Part;

/// Vertices that are in one place in every key are welded into one.
pub struct Mesh {
    /// Its vertices are the part's first at each place. Triangles with a repeated corner are left out.
    pub edges: HalfEdges,
    /// The vertex of the part that starts each half-edge, which may have a colour of its own.
    pub sources: Vec<usize>,
    /// The loops of edges that only one triangle has, as vertices of the part.
    pub boundary: Vec<Vec<usize>>,
    /// For each key and triangle.
    thicknesses: Vec<f32>,
}

/// Where a vertex of a `triangles` part is in one key.
#[inline]
fn position(key: &Part, vertex: usize) -> Vec2 {
    key.contours[0].vertices[vertex].at
}

impl Mesh {
    pub fn new(keys: &[Part]) -> Self {
        // Not quite an even blend, since a triangle that turns over is flat exactly half way.
        let typical = |vertex| -> Vec2 {
            keys.iter().zip(10u16..).map(|(key, share)| position(key, vertex) * f32::from(share)).sum()
        };
        let (mut edges, mut sources, mut welded) = (HalfEdges::default(), Vec::new(), FxHashMap::default());
        for first in (0..keys[0].vertex_count() / 3).map(|triangle| 3 * triangle) {
            let [a, b, c] = [0, 1, 2].map(|corner| typical(first + corner));
            let clockwise =
                if (b - a).perp_dot(c - a) < 0.0 { [0, 2, 1] } else { [0, 1, 2] }.map(|corner| first + corner);
            let [a, b, c] = clockwise.map(|vertex| {
                let places = keys.iter().map(|key| (position(key, vertex) + 0.0).to_array().map(f32::to_bits));
                *welded.entry(places.collect::<SmallVec<[_; Weights::MOST]>>()).or_insert(vertex as u32)
            });
            if a != b && b != c && c != a {
                sources.extend(clockwise);
                edges.vertices.extend([a, b, c]);
            }
        }
        edges.link();
        let (mut boundary, mut ring) = (Vec::new(), Vec::new());
        edges.boundary_loops(|_, edge| match edge {
            Some(edge) => ring.push(sources[edge]),
            None => boundary.push(std::mem::take(&mut ring)),
        });
        let mesh = Self { edges, sources, boundary, thicknesses: Vec::new() };
        let triangles = keys.iter().flat_map(|key| (0..mesh.sources.len()).step_by(3).map(move |first| (key, first)));
        Self { thicknesses: triangles.map(|(key, first)| mesh.measure(key, first)).collect(), ..mesh }
    }

    /// How thick the mesh is in one key, around a triangle. Anti-aliasing
    /// sees only a triangle's own edges, so this caps the coverage of one that is part of a sliver.
    #[inline]
    pub fn thickness(&self, key: usize, triangle: usize) -> f32 {
        self.thicknesses[key * (self.sources.len() / 3) + triangle]
    }

    fn measure(&self, key: &Part, first: usize) -> f32 {
        const THICK: f32 = 1e12;
        let sides = |edge: usize| edge / 3 * 3..edge / 3 * 3 + 3;
        let along = |edge| position(key, self.sources[next(edge)]) - position(key, self.sources[edge]);
        let twins = sides(first).filter_map(|edge| self.edges.twin(edge));
        if !(1..3).contains(&twins.clone().count()) {
            return THICK;
        }
        let patch = twins.chain([first]);
        let twice_area: f32 = patch.clone().map(|edge| along(edge).perp_dot(along(next(edge))).abs()).sum();
        let outer = patch.flat_map(sides).filter(|edge| self.edges.twin(*edge).is_none());
        (twice_area / outer.map(|edge| along(edge).length()).sum::<f32>()).min(THICK)
    }
}
