//! How the triangles of a `triangles` part are joined, and so where its boundary is.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::half_edges::{HalfEdges, next};
use crate::geom::Vec2;
use crate::keyframes::Weights;
use crate::shape::{Paint, Part};

/// Vertices that are in one place in every key are welded into one.
pub struct Mesh {
    /// Its vertices are the part's first at each place. Triangles with a repeated corner are left out.
    pub edges: HalfEdges,
    /// The vertex of the part that starts each half-edge, which may have a colour of its own.
    pub sources: Vec<usize>,
    /// The loops of edges that only one triangle has, as vertices of the part.
    pub boundary: Vec<Vec<usize>>,
    /// Each triangle in every key, and then the next.
    pub triangles: Vec<MeshTriangle>,
}

/// A triangle in one key, as plain numbers that blend quickly.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct MeshTriangle {
    pub corners: [Vec2; 3],
    /// How thick the mesh is around it, and a spare. Anti-aliasing sees only a triangle's own edges, so
    /// this caps the coverage of one that is part of a sliver.
    pub thickness: [f32; 2],
    /// White, unless the fill has a colour for each vertex.
    pub colors: [[f32; 4]; 3],
}

impl MeshTriangle {
    #[inline(always)]
    pub fn blend(keys: &[Self], weights: &Weights) -> Self {
        let first: [Vec4; 5] = bytemuck::cast(keys[0]);
        let mut sum = first;
        for (key, share) in keys.iter().zip(weights.shares()).skip(1) {
            let key: [Vec4; 5] = bytemuck::cast(*key);
            sum = std::array::from_fn(|index| sum[index] + (key[index] - first[index]) * *share);
        }
        bytemuck::cast(sum)
    }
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
        let mesh = Self { edges, sources, boundary, triangles: Vec::new() };
        let colored = keys[0].style.fill == Some(Paint::PerVertex);
        let triangle = |key: &Part, first: usize| {
            let vertices = [0, 1, 2].map(|corner| key.contours[0].vertices[mesh.sources[first + corner]]);
            MeshTriangle {
                corners: vertices.map(|vertex| vertex.at),
                thickness: [mesh.thickness(key, first), 0.0],
                colors: vertices.map(|vertex| if colored { vertex.fill.to_array() } else { [1.0; 4] }),
            }
        };
        let firsts = (0..mesh.sources.len()).step_by(3);
        let triangles = firsts.flat_map(|first| keys.iter().map(move |key| triangle(key, first))).collect();
        Self { triangles, ..mesh }
    }

    fn thickness(&self, key: &Part, first: usize) -> f32 {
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
