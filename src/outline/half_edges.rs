//! Triangles that know their neighbours.
//!
//! Half-edge `h` belongs to triangle `h / 3` and runs from `vertices[h]` to the triangle's next
//! vertex. Triangles are clockwise on screen, so the inside of an edge is its `perp` side.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geom::Vec2;

const NONE: u32 = u32::MAX;
/// Half the thickness of a fill that is too thick to matter, in pixels.
pub const THICK: f32 = 1e4;

#[inline]
pub fn next(edge: usize) -> usize {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

#[inline]
pub fn previous(edge: usize) -> usize {
    next(next(edge))
}

#[derive(Default)]
pub struct HalfEdges {
    pub vertices: Vec<u32>,
    twins: Vec<u32>,
    unpaired: FxHashMap<(u32, u32), u32>,
    pending: Vec<u32>,
    visited: Vec<bool>,
}

impl HalfEdges {
    #[inline]
    pub fn start(&self, edge: usize) -> usize {
        self.vertices[edge] as usize
    }

    #[inline]
    pub fn end(&self, edge: usize) -> usize {
        self.start(next(edge))
    }

    /// The same edge in the neighbouring triangle; `None` on the boundary.
    #[inline]
    pub fn twin(&self, edge: usize) -> Option<usize> {
        Some(self.twins[edge]).filter(|twin| *twin != NONE).map(|twin| twin as usize)
    }

    /// Finds the neighbours of the triangles in `vertices`.
    pub fn link(&mut self) {
        self.twins.clear();
        self.twins.resize(self.vertices.len(), NONE);
        self.unpaired.clear();
        for edge in 0..self.vertices.len() {
            let (start, end) = (self.vertices[edge], self.vertices[next(edge)]);
            match self.unpaired.remove(&(end, start)) {
                Some(twin) => self.pair(edge, twin),
                None => drop(self.unpaired.insert((start, end), edge as u32)),
            }
        }
    }

    fn pair(&mut self, edge: usize, twin: u32) {
        self.twins[edge] = twin;
        if twin != NONE {
            self.twins[twin as usize] = edge as u32;
        }
    }

    pub fn boundary(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.twins.len()).filter(|edge| self.twins[*edge] == NONE)
    }

    /// Goes backwards round each loop of the boundary: `each` gets its edges, and then `None`.
    pub fn boundary_loops(&mut self, mut each: impl FnMut(&Self, Option<usize>)) {
        self.visited.clear();
        self.visited.extend(self.twins.iter().map(|twin| *twin != NONE));
        for mut edge in 0..self.twins.len() {
            if !self.visited[edge] {
                while !std::mem::replace(&mut self.visited[edge], true) {
                    each(self, Some(edge));
                    edge = self.arriving(edge);
                }
                each(self, None);
            }
        }
    }

    /// The half-edges that leave the start of a boundary edge, from that edge round the inside.
    pub fn fan(&self, edge: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(edge), |edge| self.twin(previous(*edge)))
    }

    /// The boundary edge that arrives where this one starts.
    pub fn arriving(&self, edge: usize) -> usize {
        previous(self.fan(edge).last().unwrap_or(edge))
    }

    /// The sine of the sum of the two angles that face an inner edge: negative where flipping the
    /// edge would bring the two triangles nearer to Delaunay.
    pub fn delaunay_margin(&self, edge: usize, twin: usize, positions: &[Vec2]) -> f64 {
        let at = |edge: usize| positions[self.start(edge)].as_dvec2();
        let angle = |edge: usize| {
            let (a, b) = (at(edge) - at(previous(edge)), at(next(edge)) - at(previous(edge)));
            DVec2::new(a.dot(b), a.perp_dot(b))
        };
        let sum = angle(edge).rotate(angle(twin));
        if sum.y >= 0.0 { 0.0 } else { sum.y / sum.length() }
    }

    /// Flips inner edges towards the Delaunay triangulation. Fat triangles stay valid for longer as they
    /// morph, keep their shape under the fringe, and rasterise faster than the slivers of a sweep.
    pub fn flip_to_delaunay(&mut self, positions: &[Vec2]) {
        self.pending.clear();
        self.pending
            .extend((0..self.twins.len() as u32).filter(|edge| (*edge..NONE).contains(&self.twins[*edge as usize])));
        let mut flips_left = 24 * self.twins.len();
        while let (Some(edge), 1..) = (self.pending.pop(), flips_left) {
            let edge = edge as usize;
            let Some(twin) = self.twin(edge).filter(|twin| self.delaunay_margin(edge, *twin, positions) < -1e-3) else {
                continue;
            };
            let (own_back, twin_back) = (previous(edge), previous(twin));
            let [a, b, c, d] = [edge, twin, own_back, twin_back].map(|edge| positions[self.start(edge)].as_dvec2());
            if (d - a).perp_dot(c - a) <= 0.0 || (c - b).perp_dot(d - b) <= 0.0 {
                continue;
            }
            (self.vertices[edge], self.vertices[twin]) = (self.vertices[twin_back], self.vertices[own_back]);
            let outer = (self.twins[twin_back], self.twins[own_back]);
            self.pair(edge, outer.0);
            self.pair(twin, outer.1);
            self.pair(own_back, twin_back as u32);
            self.pending.extend([edge, next(edge), twin, next(twin)].map(|edge| edge as u32));
            flips_left -= 1;
        }
    }

    /// Half the thickness at the start of a boundary edge: how far its two edges can be moved
    /// inwards before their corner meets the far side, moved likewise.
    pub fn half_thickness(&self, edge: usize, position: impl Fn(usize) -> Vec2) -> f32 {
        let origin = position(self.start(edge));
        let at = |edge: usize| position(self.start(edge)) - origin;
        let (incoming, outgoing) = (-at(self.arriving(edge)).normalize_or_zero(), at(next(edge)).normalize_or_zero());
        let miter = (incoming + outgoing).perp() / (1.0 + incoming.dot(outgoing)).max(1e-9);
        let is_ahead = |edge: usize| miter.perp_dot(at(edge)) <= 0.0 && miter.perp_dot(at(next(edge))) >= 0.0;
        let Some(mut far) = self.fan(edge).map(next).find(|far| is_ahead(*far)) else { return THICK };
        for _ in 0..48 {
            let Some(twin) = self.twin(far) else {
                let normal = (at(next(far)) - at(far)).normalize_or_zero().perp();
                return (-at(far).dot(normal) / (1.0 - miter.dot(normal).min(0.0))).max(0.0);
            };
            far = if miter.perp_dot(at(previous(twin))) > 0.0 { next(twin) } else { previous(twin) };
        }
        THICK
    }
}
