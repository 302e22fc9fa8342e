//! Meshes an outline that is drawn once, in pixels, with as little work as it can.
//!
//! The shader moves a fill's corners half a pixel in for its fringe, which would turn thin triangles over. A mesh
//! that is kept has fat triangles, and measures of how far each corner may go. Here the corners are moved first, and
//! what they then enclose is triangulated, so any triangles will do.

use std::ops::Range;

use super::fringe::{self, is_sharp};
use super::monotone::Sweeper;
use super::packed::{PackedMesh, role, vertex};
use crate::geom::Vec2;
use crate::outline::KeyedPolylines;

const INSET: f32 = 0.5;

#[derive(Default)]
pub struct QuickFiller {
    sweeper: Sweeper,
    rings: Vec<Range<u32>>,
    /// Clockwise on screen, but for holes.
    points: Vec<Vec2>,
    inset: Vec<Vec2>,
}

/// Each point of a ring, with the edges that arrive at it and leave it.
fn corners(ring: &[Vec2]) -> impl Iterator<Item = [Vec2; 3]> {
    let mut outgoing = ring[0] - ring[ring.len() - 1];
    ring.iter().enumerate().map(move |(index, at)| {
        let next = *ring.get(index + 1).unwrap_or(&ring[0]);
        [*at, std::mem::replace(&mut outgoing, next - *at), outgoing]
    })
}

impl QuickFiller {
    /// Adds the fill of `rings`, unless they cross, overlap or are too thin for this.
    pub fn emit(&mut self, rings: &KeyedPolylines, fringed: bool, mesh: &mut PackedMesh) -> Option<()> {
        self.orient(rings);
        if fringed {
            self.move_in()?;
        }
        let triangles = self.sweeper.triangulate(if fringed { &self.inset } else { &self.points }, &self.rings)?;
        let (first, slots) = (mesh.next_corner(), if fringed { 4 } else { 1 });
        let corner = |point: u32| first + slots * point;
        let slot = |vector: Vec2| bytemuck::cast([vector; 2]);
        for ring in self.rings.iter().filter(|_| fringed) {
            let points = &self.points[ring.start as usize..ring.end as usize];
            let mut ends =
                corners(points).zip(ring.clone()).map(|([_, from, to], point)| (corner(point), is_sharp(from, to)));
            let Some(start) = ends.next() else { continue };
            ends.chain([start]).fold(start, |from, to| {
                fringe::emit_edge(mesh, from, to);
                to
            });
            corners(points).for_each(|[at, from, to]| {
                mesh.texels.extend_from_slice(&[slot(at), slot(from), slot(to), fringe::ROOMY])
            });
        }
        mesh.texels.extend(self.points.iter().filter(|_| !fringed).map(|at| slot(*at)));
        let role = if fringed { role::CORE } else { role::POINT };
        triangles.iter().for_each(|corners| mesh.add_triangle(corners.map(|point| vertex(corner(point), role))));
        Some(())
    }

    fn orient(&mut self, rings: &KeyedPolylines) {
        self.rings.clear();
        self.points.clear();
        for ring in rings.rings.iter().filter(|ring| ring.points.len() > 2) {
            let start = self.points.len() as u32;
            self.points.extend(ring.points.clone().map(|point| rings.position(point, 0)));
            self.rings.push(start..self.points.len() as u32);
        }
        let ring = |ring: &Range<u32>| ring.start as usize..ring.end as usize;
        let area = |own: &Range<u32>| {
            corners(&self.points[ring(own)]).map(|[at, _, edge]| (at - self.points[0]).perp_dot(edge)).sum::<f32>()
        };
        if self.rings.iter().map(area).sum::<f32>() < 0.0 {
            self.rings.iter().for_each(|own| self.points[ring(own)].reverse());
        }
    }

    /// Moves each corner as the shader's `fringe_offset` will.
    fn move_in(&mut self) -> Option<()> {
        self.inset.clear();
        for ring in &self.rings {
            let points = &self.points[ring.start as usize..ring.end as usize];
            let (mut area, mut length) = (0.0, 0.0);
            let mut arriving = (points[0] - points[points.len() - 1]).normalize_and_length();
            self.inset.extend(corners(points).map(|[at, _, edge]| {
                let leaving = edge.normalize_and_length();
                let ((incoming, a), (outgoing, b)) = (std::mem::replace(&mut arriving, leaving), leaving);
                (area, length) = (area + (at - points[0]).perp_dot(edge), length + b);
                let cosine = incoming.dot(outgoing);
                let miter = (incoming + outgoing).perp() / (1.0 + cosine).max(1e-7);
                let reach = match incoming.perp_dot(outgoing) >= 0.0 {
                    _ if cosine >= 0.0 => INSET,
                    true => a.min(b).max(INSET) / miter.dot(incoming).abs(),
                    false => 3.0 * INSET / miter.length(),
                };
                at + miter * reach.min(INSET)
            }));
            // A speck would turn inside out and still look whole.
            (area.abs() > 4.0 * INSET * length).then_some(())?;
        }
        Some(())
    }
}
