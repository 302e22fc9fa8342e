//! Measures the boundary of a triangulated fill for anti-aliasing.
//!
//! The shader moves each corner half a pixel in, and draws a fringe from there to half a pixel
//! out. It needs to know where the fill is thinner than that, and where moving so far would turn a
//! triangle over and paint part of the fill twice.

use std::ops::Range;

use super::packed::{PackedMesh, Texel, flag, role, vertex};
use crate::geom::{Rect, Vec2};
use crate::outline::half_edges::{HalfEdges, THICK, next, previous};

/// Half a pixel in mesh units, at the smallest that a mesh is drawn.
const FULL_INSET: f32 = 1.0;
/// How far a triangle may turn over before it shows.
const OVERLAP: f32 = 0.005;

/// The [detail](Rim::detail) of a corner that nothing holds back.
pub const ROOMY: Texel = [(THICK.to_bits() >> 16) * 0x1_0001; 4];

/// A corner of the boundary. A vertex where the fill touches itself has several.
#[derive(Clone, Copy)]
pub struct Rim {
    /// Half-edges.
    pub arriving: usize,
    pub leaving: usize,
    pub sharp: bool,
    /// Half the thickness and the furthest inset, at the start, middle and end of the mesh's interval.
    measures: [[f32; 2]; 3],
    /// How long its loop is across.
    length: f32,
    /// The length of its shorter edge, in the middle of the interval.
    shorter: f32,
    miter: Vec2,
    inset: f32,
}

impl Rim {
    pub fn detail(&self) -> Texel {
        detail(self.measures, self.length, self.shorter)
    }
}

/// The `DETAIL` of a corner on a fill's boundary. The arguments are those of a [`Rim`].
pub fn detail([start, middle, end]: [[f32; 2]; 3], length: f32, shorter: f32) -> Texel {
    [start, middle, end, [length, shorter]]
        .map(|pair| bytemuck::cast(pair.map(|measure| ((measure.min(THICK).to_bits() + 0x8000) >> 16) as u16)))
}

#[derive(Default)]
pub struct Fringe {
    /// Loop after loop, each in order.
    pub rims: Vec<Rim>,
    pub loops: Vec<Range<usize>>,
    /// The rim at the start of each half-edge.
    pub rim_at: Vec<Option<u32>>,
    following: Vec<Option<usize>>,
    pending: Vec<usize>,
}

impl Fringe {
    /// Finds the boundary of `surface`, or with `fringed` false, none.
    pub fn trace(&mut self, surface: &HalfEdges, fringed: bool) {
        let edges = surface.vertices.len();
        self.rims.clear();
        self.loops.clear();
        self.rim_at.clear();
        self.rim_at.resize(edges, None);
        self.following.clear();
        self.following.resize(edges, None);
        surface.boundary().filter(|_| fringed).for_each(|edge| self.following[surface.arriving(edge)] = Some(edge));
        for mut arriving in 0..edges {
            let start = self.rims.len();
            while let Some(leaving) = self.following[arriving].take() {
                surface.fan(leaving).for_each(|edge| self.rim_at[edge] = Some(self.rims.len() as u32));
                self.rims.push(Rim {
                    arriving,
                    leaving,
                    sharp: false,
                    measures: [[0.0; 2]; 3],
                    length: 0.0,
                    shorter: 0.0,
                    miter: Vec2::ZERO,
                    inset: 0.0,
                });
                arriving = leaving;
            }
            self.loops.extend((self.rims.len() > start).then_some(start..self.rims.len()));
        }
    }

    /// Takes the measures for some of the three `moments` of an interval, with the vertices as they are then.
    pub fn measure(&mut self, surface: &HalfEdges, positions: &[Vec2], moments: Range<usize>) {
        let along = |edge: usize| positions[surface.end(edge)] - positions[surface.start(edge)];
        for rims in &self.loops {
            let rims = &mut self.rims[rims.clone()];
            let starts = rims.iter().map(|rim| positions[surface.start(rim.leaving)]);
            let bounds = Rect::around(starts.clone());
            let area: f32 =
                starts.zip(rims.iter()).map(|(start, rim)| (start - bounds.min).perp_dot(along(rim.leaving))).sum();
            // A speck fades by its length as well as its thickness; a small hole must not fade anything.
            let length =
                if area < -1e-3 * bounds.size().element_product() { THICK } else { bounds.size().max_element() };
            for rim in rims {
                let [(incoming, a), (outgoing, b)] =
                    [rim.arriving, rim.leaving].map(|edge| along(edge).normalize_and_length());
                // A corner that counted as thin would fade every triangle at it, however broad.
                let inradius = |edge: usize| {
                    let sides = [edge, next(edge), previous(edge)].map(along);
                    sides[0].perp_dot(sides[1]) / sides.map(Vec2::length).iter().sum::<f32>()
                };
                let thickness = surface.half_thickness(rim.leaving, |vertex| positions[vertex]);
                let thickness = surface.fan(rim.leaving).map(inradius).fold(thickness, f32::max);
                rim.miter = (incoming + outgoing).perp() / (1.0 + incoming.dot(outgoing)).max(1e-7);
                // The same bounds on a miter as the shader's.
                let reach = if incoming.perp_dot(outgoing) >= 0.0 {
                    a.min(b).max(FULL_INSET) / rim.miter.dot(incoming).abs()
                } else {
                    3.0 * FULL_INSET / rim.miter.length()
                };
                rim.inset = FULL_INSET.min(thickness).min(reach);
                rim.sharp |= is_sharp(incoming, outgoing);
                (rim.length, rim.shorter) = (rim.length.max(length), a.min(b));
                // Room to spare is recorded too, so that a limit at one end of an interval sets in late.
                let clearances = surface.fan(rim.leaving).map(|edge| {
                    along(edge).perp_dot(along(next(edge)))
                        / along(edge).length().max(along(next(edge)).length()).max(along(previous(edge)).length())
                });
                rim.measures[moments.clone()]
                    .fill([thickness, clearances.fold(THICK, f32::min).max(2.0 * FULL_INSET) / 2.0]);
            }
        }
        self.keep_upright(surface, positions, moments);
    }

    /// Holds back the insets that would turn a triangle over.
    fn keep_upright(&mut self, surface: &HalfEdges, positions: &[Vec2], moments: Range<usize>) {
        self.pending.clear();
        self.pending.extend(0..surface.vertices.len() / 3);
        for _ in 0..16 * surface.vertices.len() {
            let Some(triangle) = self.pending.pop() else { break };
            let edges = [0, 1, 2].map(|corner| 3 * triangle + corner);
            let moves = edges.map(|edge| {
                self.rim_at[edge].map(|rim| &self.rims[rim as usize]).map_or(Vec2::ZERO, |rim| rim.miter * rim.inset)
            });
            let at = [0, 1, 2].map(|corner| positions[surface.start(edges[corner])] + moves[corner]);
            let opposite = [0, 1, 2].map(|corner| at[(corner + 2) % 3] - at[(corner + 1) % 3]);
            let area = opposite[0].perp_dot(opposite[1]);
            if area >= 0.0 || -area <= OVERLAP * opposite.map(Vec2::length).into_iter().fold(0.0, f32::max) {
                continue;
            }
            let harm = [0, 1, 2].map(|corner| -opposite[corner].perp_dot(moves[corner]));
            let worst = harm.into_iter().fold(0.0, f32::max);
            let to_blame = |corner: &usize| harm[*corner] > 0.3 * worst && worst > 0.0;
            let kept = (1.0 + area / (0..3).filter(to_blame).map(|corner| harm[corner]).sum::<f32>()).clamp(0.3, 0.95);
            for rim in (0..3).filter(to_blame).filter_map(|corner| self.rim_at[edges[corner]]) {
                let rim = &mut self.rims[rim as usize];
                rim.inset = if rim.inset < OVERLAP { 0.0 } else { rim.inset * kept };
                rim.measures[moments.clone()].iter_mut().for_each(|measure| measure[1] = rim.inset);
                self.pending.extend(surface.fan(rim.leaving).map(|edge| edge / 3));
            }
        }
    }
}

/// Whether a boundary turns inwards by so much more than a right angle that its miter would stick out.
#[inline]
pub fn is_sharp(incoming: Vec2, outgoing: Vec2) -> bool {
    let dot = incoming.dot(outgoing);
    dot < 0.0 && incoming.perp_dot(outgoing) >= 0.0 && dot < -0.2 * incoming.length() * outgoing.length()
}

/// Adds the fringe of one boundary edge, and round the corner at its end. Each corner comes with
/// whether it is sharp.
#[inline]
pub fn emit_edge(mesh: &mut PackedMesh, from: (u32, bool), to: (u32, bool)) {
    let outer = |(corner, sharp): (u32, bool), side| {
        if sharp { vertex(corner, role::OUTER_CLIPPED) | side } else { vertex(corner, role::OUTER) }
    };
    mesh.begin(outer(from, flag::LEAVING), vertex(from.0, role::INNER));
    mesh.push(outer(to, 0));
    mesh.push(vertex(to.0, role::INNER));
    if to.1 {
        mesh.push(outer(to, flag::LEAVING));
        mesh.push(vertex(to.0, role::INNER));
    }
}
