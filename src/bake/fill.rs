//! Triangulates rings with lyon, and remembers where each vertex came from so that it can move.

use lyon_tessellation as tess;
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::path::{ControlPointId, EndpointId, IdEvent, PositionStore};

use super::fringe::{self, Fringe};
use super::packed::{PackedMesh, Texel, flag, role, vertex};
use super::strip;
use crate::color::Color;
use crate::geom::{Vec2, polygon::nearest_on_segment, vec2};
use crate::keyframes::{Weights, mix};
use crate::morph::{crowding, most_sweep_vertices};
use crate::outline::half_edges::HalfEdges;
use crate::outline::{KeyedPolylines, Tolerance, lyon_rule};
use crate::shape::FillRule;

/// Lyon joins a vertex to an edge this close to it, in pixels.
pub const SNAP: f32 = 2e-3;

/// An edge of a ring, as its two points.
type Edge = [usize; 2];

#[derive(Clone, Copy)]
enum Origin {
    Point(usize),
    Crossing([Edge; 2]),
    /// Made by lyon in a way that cannot be followed to another blend.
    Fixed,
}

#[derive(Default)]
pub struct Filler {
    edge: KeyedPolylines,
    tessellator: tess::FillTessellator,
    pub surface: HalfEdges,
    origins: Vec<Origin>,
    /// Where lyon put each vertex, unless [`Self::move_to`] has moved them since.
    pub positions: Vec<Vec2>,
    /// Whether the triangles depend on a coincidence of this very blend.
    pub fragile: bool,
    /// Whether the outline was past the limits, and so has no triangles.
    pub gave_up: bool,
    fringe: Fringe,
    corners: Vec<u32>,
    visited: Vec<bool>,
}

struct Blended<'a>(&'a KeyedPolylines, f32);

impl PositionStore for Blended<'_> {
    fn get_endpoint(&self, id: EndpointId) -> Point {
        let Vec2 { x, y } = self.0.blended(id.to_usize(), self.1);
        point(x, y)
    }

    fn get_control_point(&self, _: ControlPointId) -> Point {
        unreachable!("rings have no curves")
    }
}

struct Collector<'a> {
    input: &'a Blended<'a>,
    origins: &'a mut Vec<Origin>,
    positions: &'a mut Vec<Vec2>,
    triangles: &'a mut Vec<u32>,
    fragile: &'a mut bool,
    most_vertices: usize,
}

impl tess::GeometryBuilder for Collector<'_> {
    fn add_triangle(&mut self, a: tess::VertexId, b: tess::VertexId, c: tess::VertexId) {
        // Lyon's triangles are anticlockwise on screen.
        self.triangles.extend([a.0, c.0, b.0]);
    }
}

impl tess::FillGeometryBuilder for Collector<'_> {
    fn add_fill_vertex(&mut self, vertex: tess::FillVertex) -> Result<tess::VertexId, tess::GeometryBuilderError> {
        // A tangle can cross itself far more often than it has vertices.
        if self.origins.len() >= self.most_vertices {
            return Err(tess::GeometryBuilderError::TooManyVertices);
        }
        let Blended(rings, weight) = *self.input;
        let position = vec2(vertex.position().x, vertex.position().y);
        let sources = || {
            vertex.sources().map(|source| match source {
                tess::VertexSource::Endpoint { id } => [id.to_usize(); 2],
                tess::VertexSource::Edge { from, to, .. } => [from.to_usize(), to.to_usize()],
            })
        };
        let slack = 8.0 * SNAP + 1e-6 * position.abs().max_element();
        let crossing = || {
            let first = sources().next()?;
            let direction =
                |[from, to]: Edge| (rings.blended(to, weight) - rings.blended(from, weight)).normalize_or_zero();
            let second = sources().find(|other| direction(first).perp_dot(direction(*other)).abs() > 1e-4)?;
            Some(Origin::Crossing([first, second]))
        };
        let origin = sources().find(|[from, to]| from == to).map(|[point, _]| Origin::Point(point)).or_else(crossing);
        let origin =
            origin.filter(|origin| origin.at(rings, weight).is_some_and(|at| at.abs_diff_eq(position, 4.0 * slack)));
        // Whatever else meets here must go on doing so, as contours that share an edge do.
        let lasts = |origin: Origin| match (origin, sources().count()) {
            (Origin::Point(_), ..=1) | (Origin::Crossing(_), ..=2) => true,
            _ => [-0.01, 0.01].into_iter().map(|step| weight + step).all(|weight| {
                let Some(at) = origin.at(rings, weight) else { return false };
                sources().all(|[from, to]| {
                    nearest_on_segment(at, rings.blended(from, weight), rings.blended(to, weight))
                        .abs_diff_eq(at, slack)
                })
            }),
        };
        *self.fragile |= !origin.is_some_and(lasts);
        self.origins.push(origin.unwrap_or(Origin::Fixed));
        self.positions.push(position);
        Ok(tess::VertexId(self.origins.len() as u32 - 1))
    }
}

impl Origin {
    /// The same sum as the shader's.
    fn at(self, rings: &KeyedPolylines, weight: f32) -> Option<Vec2> {
        match self {
            Self::Point(point) => Some(rings.blended(point, weight)),
            Self::Crossing(edges) => {
                let [[a, b], [c, d]] = edges.map(|edge| edge.map(|point| rings.blended(point, weight)));
                let along = (c - a).perp_dot(d - c) / (b - a).perp_dot(d - c);
                Some(mix(a, b, if along.is_nan() { 0.0 } else { along.clamp(0.0, 1.0) }))
            }
            Self::Fixed => None,
        }
    }
}

impl Filler {
    /// Triangulates the blend at `weight`. Triangles that are to move should be `delaunay`.
    pub fn tessellate(&mut self, rings: &KeyedPolylines, rule: FillRule, weight: f32, delaunay: bool) {
        let rule = lyon_rule(rule);
        let input = Blended(rings, weight);
        let id = EndpointId::from_usize;
        let events = rings.rings.iter().filter(|ring| ring.points.len() > 2).flat_map(|ring| {
            let (first, last) = (ring.points.start, ring.points.end - 1);
            let lines = (first..last).map(move |from| IdEvent::Line { from: id(from), to: id(from + 1) });
            [IdEvent::Begin { at: id(first) }].into_iter().chain(lines).chain([IdEvent::End {
                last: id(last),
                first: id(first),
                close: true,
            }])
        });
        let edges = rings.rings.iter().flat_map(|ring| ring.points.clone().map(|point| [point, ring.after(point)]));
        let crowding = crowding(edges.map(|edge| edge.map(|point| rings.blended(point, weight))));
        let mut sweeps = [(tess::Orientation::Vertical, crowding.y), (tess::Orientation::Horizontal, crowding.x)];
        if crowding.y > 64.0 + 2.0 * crowding.x {
            sweeps.reverse();
        }
        // The sweep can lose its way among near-coincidences; the other direction meets other ones.
        for (sweep, crowding) in sweeps {
            let most_vertices = most_sweep_vertices(crowding);
            self.origins.clear();
            self.positions.clear();
            self.surface.vertices.clear();
            (self.fragile, self.gave_up) = (false, rings.len() > most_vertices);
            if self.gave_up {
                break;
            }
            let options = tess::FillOptions::tolerance(2.0 * SNAP).with_fill_rule(rule).with_sweep_orientation(sweep);
            let Self { origins, positions, fragile, .. } = self;
            let mut output = Collector {
                input: &input,
                origins,
                positions,
                triangles: &mut self.surface.vertices,
                fragile,
                most_vertices,
            };
            match self.tessellator.tessellate_with_ids(events.clone(), &input, None, &options, &mut output) {
                Ok(()) => break,
                Err(tess::TessellationError::GeometryBuilder(_)) => {
                    self.gave_up = true;
                    self.surface.vertices.clear();
                    break;
                }
                Err(_) => self.fragile = true,
            }
        }
        self.surface.link();
        if delaunay {
            self.surface.flip_to_delaunay(&self.positions);
        }
    }

    /// Triangulates and adds rings that do not move. Where they overlap themselves, only the edge
    /// of what they cover is kept, since a vertex just inside it would leave no room for the fringe.
    pub fn emit_still(
        &mut self,
        rings: &KeyedPolylines,
        rule: FillRule,
        fringed: bool,
        paint: u32,
        mesh: &mut PackedMesh,
    ) {
        self.tessellate(rings, rule, 0.0, false);
        let mut edge = std::mem::take(&mut self.edge);
        self.fringe.trace(&self.surface, fringed);
        let overlaps = fringed && self.fringe.rim_at.contains(&None);
        if overlaps {
            edge.reset(2, false);
            for rims in &self.fringe.loops {
                for rim in &self.fringe.rims[rims.clone()] {
                    edge.push(|_| (self.positions[self.surface.start(rim.leaving)], Color::WHITE));
                }
                edge.end_ring(true, [1.0; Weights::MOST]);
            }
            edge.simplify(&Tolerance::USUAL);
            self.tessellate(&edge, FillRule::NonZero, 0.0, false);
        }
        if fringed {
            self.surface.flip_to_delaunay(&self.positions);
        }
        self.emit(if overlaps { &edge } else { rings }, fringed, paint, 0.0, mesh);
        self.edge = edge;
    }

    /// Moves `positions` to the blend at `weight`.
    pub fn move_to(&mut self, rings: &KeyedPolylines, weight: f32) {
        for (position, origin) in self.positions.iter_mut().zip(&self.origins) {
            *position = origin.at(rings, weight).unwrap_or(*position);
        }
    }

    /// Adds the triangles to `mesh`, for its valid interval, which is `slack` too long at each end. `paint` is
    /// the flag that picks their paint.
    pub fn emit(&mut self, rings: &KeyedPolylines, fringed: bool, paint: u32, slack: f32, mesh: &mut PackedMesh) {
        self.fringe.trace(&self.surface, fringed);
        if (0..rings.len()).any(|point| rings.position(point, 0) != rings.position(point, 1)) {
            // The ends are measured from just inside, since the mesh is degenerate at them. The
            // middle goes last: `push_corner` tells directions by it.
            let margin = (1e-3 + slack / (mesh.interval.end - mesh.interval.start)).min(0.5);
            for (moment, share) in [(0, margin), (2, 1.0 - margin), (1, 0.5)] {
                self.move_to(rings, mix(mesh.interval.start, mesh.interval.end, share));
                self.fringe.measure(&self.surface, &self.positions, moment..moment + 1);
            }
        } else {
            self.origins.fill(Origin::Fixed);
            self.fringe.measure(&self.surface, &self.positions, 0..3);
        }

        let mut corners = std::mem::take(&mut self.corners);
        corners.clear();
        corners.extend(self.fringe.rims.iter().map(|rim| {
            let neighbours = [self.surface.start(rim.arriving), self.surface.end(rim.leaving)];
            self.push_corner(self.surface.start(rim.leaving), Some((neighbours, rim.detail())), rings, mesh) | paint
        }));
        for rims in &self.fringe.loops {
            let corners = rims.clone().map(|rim| (corners[rim], self.fringe.rims[rim].sharp));
            corners.clone().zip(corners.cycle().skip(1)).for_each(|(from, to)| fringe::emit_edge(mesh, from, to));
        }
        // After the rims' corners comes one for each vertex that is on no fringe.
        let inner = corners.len();
        corners.resize(inner + self.origins.len(), u32::MAX);
        for index in (0..self.surface.vertices.len())
            .filter(|edge| self.fringe.rim_at[*edge].is_none())
            .map(|edge| self.surface.start(edge))
        {
            if corners[inner + index] == u32::MAX {
                corners[inner + index] = self.push_corner(index, None, rings, mesh) | paint;
            }
        }
        strip::emit(&self.surface, &mut self.visited, mesh, |edge, index| match self.fringe.rim_at[edge] {
            Some(rim) => vertex(corners[rim as usize], role::CORE),
            None => vertex(corners[inner + index], role::POINT),
        });
        self.corners = corners;
    }

    /// Adds the corner of a vertex; on a fringe, with its neighbours and its thickness.
    fn push_corner(
        &self,
        index: usize,
        fringe: Option<([usize; 2], Texel)>,
        rings: &KeyedPolylines,
        mesh: &mut PackedMesh,
    ) -> u32 {
        let corner = mesh.next_corner();
        let position = |index: usize, key| match self.origins[index] {
            Origin::Point(point) => rings.position(point, key),
            _ => self.positions[index],
        };
        // Of a crossing's two edges, the one that runs from `from` to `to`, pointing that way.
        let along = |edges: [Edge; 2], from: usize, to: usize| {
            let (wanted, middle) =
                (self.positions[to] - self.positions[from], mesh.interval.start.midpoint(mesh.interval.end));
            let agreement =
                |[a, b]: Edge| (rings.blended(b, middle) - rings.blended(a, middle)).normalize_or_zero().dot(wanted);
            let edge = edges[usize::from(agreement(edges[1]).abs() > agreement(edges[0]).abs())];
            if agreement(edge) < 0.0 { [edge[1], edge[0]] } else { edge }
        };
        let line = |from: usize, to: usize| match (self.origins[from], self.origins[to]) {
            (Origin::Crossing(edges), _) | (_, Origin::Crossing(edges)) => Some(along(edges, from, to)),
            _ => None,
        };
        let sides = fringe.map(|([before, after], _)| [(before, index), (index, after)]);
        if let Origin::Crossing(edges) = self.origins[index] {
            let lines = sides.map_or(edges, |sides| sides.map(|(from, to)| along(edges, from, to)));
            let is_same = |[a, b]: Edge, other| [a, b] == other || [b, a] == other;
            let other_than = |line| edges[usize::from(is_same(line, edges[0]))];
            let [incoming, outgoing] =
                [lines[0], if is_same(lines[0], lines[1]) { other_than(lines[0]) } else { lines[1] }];
            mesh.push_vectors(|key| rings.position(incoming[0], key));
            [incoming, outgoing].into_iter().for_each(|[from, to]| mesh.push_vectors(|key| rings.edge(from, to, key)));
            mesh.texels.push(fringe.map_or([0; 4], |(_, detail)| detail));
            mesh.push_vectors(|key| rings.position(outgoing[0], key));
            return corner | flag::CROSSING;
        }
        let lines = sides.map(|sides| sides.map(|(from, to)| (from, to, line(from, to))));
        mesh.push_vectors(|key| position(index, key));
        for (from, to, line) in lines.into_iter().flatten() {
            mesh.push_vectors(|key| {
                line.map_or_else(|| position(to, key) - position(from, key), |[from, to]| rings.edge(from, to, key))
            });
        }
        mesh.texels.extend(fringe.map(|(_, detail)| detail));
        corner
    }
}
