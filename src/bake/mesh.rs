//! `triangles` parts. They need no tessellation, only their outer edges found, so that those are
//! anti-aliased and the edges that triangles share are not.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Blends;
use super::fringe::{emit_edge, is_sharp};
use super::rings::Rings;
use super::sheet::{Sheet, flag, role, vertex};
use super::surface::{Surface, THICK, next, previous};
use crate::color::Color;
use crate::geom::Vec2;
use crate::keyframes::Weights;
use crate::morph::Track;
use crate::shape::Paint;

#[derive(Default)]
pub struct Mesher {
    /// Its vertices are the first points of the rings at each distinct place.
    surface: Surface,
    /// The point of the rings that starts each half-edge.
    points: Vec<usize>,
    welded: FxHashMap<[[u32; 2]; Weights::MOST], u32>,
    /// For each half-edge that starts on the boundary, how that vertex is fringed.
    rims: Vec<Option<Rim>>,
    visited: Vec<bool>,
    /// The corner of each half-edge so far.
    corners: Vec<u32>,
}

/// Shared by all triangles around one vertex, so that they move as one and no seam opens.
#[derive(Clone, Copy)]
struct Rim {
    arriving: usize,
    leaving: usize,
    /// The half-edge of the largest triangle here, whose winding says which way is in.
    guide: usize,
    /// The fill's half thickness, in inradii of that triangle.
    depth: f32,
    sharp: bool,
}

/// Where a point is in the even blend of all keys.
fn mean(rings: &Rings, point: usize) -> Vec2 {
    // Not quite even, since a triangle that turns over is flat exactly half way.
    let share = |key: usize| 1.0 + 0.1 * key as f32;
    (0..rings.keys).map(|key| rings.position(point, key) * share(key)).sum::<Vec2>()
        / (0..rings.keys).map(share).sum::<f32>()
}

impl Mesher {
    pub fn connect(&mut self, rings: &Rings) {
        self.welded.clear();
        self.points.clear();
        self.surface.vertices.clear();
        for first in (0..rings.len() / 3).map(|triangle| 3 * triangle) {
            let [a, b, c] = [0, 1, 2].map(|corner| mean(rings, first + corner));
            let points = if (b - a).perp_dot(c - a) < 0.0 {
                [first, first + 2, first + 1]
            } else {
                [first, first + 1, first + 2]
            };
            let [a, b, c] = points.map(|point| {
                let place = std::array::from_fn(|key| {
                    (rings.position(point, key.min(rings.keys - 1)) + 0.0).to_array().map(f32::to_bits)
                });
                *self.welded.entry(place).or_insert(point as u32)
            });
            if a != b && b != c && c != a {
                self.points.extend(points);
                self.surface.vertices.extend([a, b, c]);
            }
        }
        self.surface.link();
    }

    fn rim(&self, rings: &Rings, leaving: usize) -> Rim {
        let surface = &self.surface;
        let sides = |edge: usize| {
            [next(edge), previous(edge)]
                .map(|other| mean(rings, surface.start(other)) - mean(rings, surface.start(edge)))
        };
        let inradius = |edge| {
            let [a, b] = sides(edge);
            a.perp_dot(b) / (a.length() + b.length() + a.distance(b))
        };
        let guide = surface.fan(leaving).max_by(|a, b| inradius(*a).total_cmp(&inradius(*b))).unwrap_or(leaving);
        let arriving = surface.arriving(leaving);
        let is_alone = [leaving, next(leaving), previous(leaving)].iter().all(|edge| surface.twin(*edge).is_none());
        let depth =
            if is_alone { 1.0 } else { surface.half_thickness(leaving, |point| mean(rings, point)) / inradius(guide) };
        let sharp = (0..rings.keys).any(|key| {
            let [incoming, outgoing] =
                [arriving, leaving].map(|edge| rings.edge(surface.start(edge), surface.end(edge), key));
            is_sharp(incoming, outgoing) || is_sharp(outgoing, incoming)
        });
        Rim { arriving, leaving, guide, depth: depth.min(THICK), sharp }
    }

    /// Adds the triangles in their own order. Each run of neighbours is followed by the fringes of its
    /// outer edges, so that both make long strips.
    pub fn emit(&mut self, rings: &Rings, track: &Track, blends: Blends, sheet: &mut Sheet) {
        self.rims.clear();
        self.rims.resize(self.points.len(), None);
        for leaving in self.surface.boundary() {
            let rim = self.rim(rings, leaving);
            self.surface.fan(leaving).for_each(|edge| self.rims[edge] = Some(rim));
        }
        let colored = track.first().style.fill == Some(Paint::PerVertex);
        let color = |point, key| if colored { blends.vertex(track, key, 0, point).fill } else { Color::WHITE };
        self.corners.clear();
        self.visited.clear();
        self.visited.resize(self.points.len(), false);
        let mut run = 0;
        for first in (0..self.points.len()).step_by(3) {
            if !(first..first + 3).filter_map(|edge| self.surface.twin(edge)).any(|twin| twin / 3 + 1 == first / 3) {
                self.emit_fringes(std::mem::replace(&mut run, first)..first, sheet);
            }
            for edge in first..first + 3 {
                // The same vertex, in the triangle across either of the edges that meet at it.
                let others =
                    [self.surface.twin(edge).map(next), self.surface.twin(previous(edge))].into_iter().flatten();
                let is_alike = |other: &usize| {
                    (0..rings.keys).all(|key| color(self.points[*other], key) == color(self.points[edge], key))
                };
                let shared = others.filter(|other| *other < first).find(is_alike).map(|other| self.corners[other]);
                let corner = shared.unwrap_or_else(|| self.push_corner(edge, rings, &color, sheet));
                self.corners.push(corner);
            }
            let role = |edge: usize| if self.rims[edge].is_some() { role::CORE } else { role::POINT };
            // The edge that the next triangle shares goes last.
            let leads_on = |edge: &usize| self.surface.twin(*edge).is_some_and(|twin| twin / 3 == first / 3 + 1);
            let last = (first..first + 3).find(leads_on).unwrap_or(first);
            sheet.triangle([previous(last), last, next(last)].map(|edge| vertex(self.corners[edge], role(edge))));
        }
        self.emit_fringes(run..self.points.len(), sheet);
    }

    fn push_corner(
        &self,
        edge: usize,
        rings: &Rings,
        color: &impl Fn(usize, usize) -> Color,
        sheet: &mut Sheet,
    ) -> u32 {
        let (surface, corner, point, rim) = (&self.surface, sheet.next_corner(), self.points[edge], self.rims[edge]);
        let push_edge = |sheet: &mut Sheet, edge: Option<usize>| {
            sheet.push_vectors(|key| {
                edge.map_or(Vec2::ZERO, |edge| rings.edge(surface.start(edge), surface.end(edge), key))
            });
        };
        sheet.push_vectors(|key| rings.position(point, key));
        push_edge(sheet, rim.map(|rim| rim.arriving));
        push_edge(sheet, rim.map(|rim| rim.leaving));
        sheet.push_tints(|key| (color(point, key), rim.map_or(0.0, |rim| rim.depth)));
        if let Some(rim) = rim {
            push_edge(sheet, Some(previous(rim.guide)));
            push_edge(sheet, Some(rim.guide));
        }
        corner | flag::TINTED
    }

    /// Of those among `edges` that are on the boundary, following it as far as it stays among them.
    fn emit_fringes(&mut self, edges: Range<usize>, sheet: &mut Sheet) {
        for mut edge in edges.clone().filter(|edge| self.surface.twin(*edge).is_none()) {
            while edges.contains(&edge) && !std::mem::replace(&mut self.visited[edge], true) {
                let [from, to] =
                    [edge, next(edge)].map(|end| (self.corners[end], self.rims[end].is_some_and(|rim| rim.sharp)));
                emit_edge(sheet, from, to);
                edge = self.rims[next(edge)].map_or(edge, |rim| rim.leaving);
            }
        }
    }

    /// The loops of outer edges, which are the part's border.
    pub fn boundary(&mut self, rings: &Rings, loops: &mut Rings) {
        loops.reset(rings.keys, rings.tinted);
        self.visited.clear();
        self.visited.resize(self.points.len(), false);
        for mut edge in self.surface.boundary() {
            while !std::mem::replace(&mut self.visited[edge], true) {
                loops.push(|key| (rings.position(self.points[edge], key), rings.color(self.points[edge], key)));
                edge = self.surface.arriving(edge);
            }
            loops.end_ring(true, rings.rings[0].girth);
        }
    }
}
