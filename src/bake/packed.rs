//! A mesh as the shader reads it: a table of corners, then one triangle strip.
//!
//! A strip vertex is one word: where its corner starts in the table, a [`role`] and some [`flag`]s.
//! A corner is a run of [`slot`]s. Each slot has one texel, a *layer*, for every two keys.

use std::ops::Range;

use crate::color::Color;
use crate::geom::Vec2;
use crate::keyframes::mix;

/// One `Rgba32Uint` texel.
pub type Texel = [u32; 4];

/// Strips are drawn in instanced pieces of this many vertices, so that any mix of meshes takes one
/// draw call. Neighbouring pieces share two vertices.
pub const CHUNK_VERTICES: u32 = 32;
/// The bits of a strip vertex that hold its corner.
pub const CORNER_BITS: u32 = 23;

/// Declares constants, and lists them by name for the shader.
macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*
        pub const ALL: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}
pub(crate) use shared_constants;

pub mod slot {
    shared_constants! {
        POSITION = 0;
        /// The edge that arrives, as a vector.
        INCOMING = 1;
        /// The edge that leaves.
        OUTGOING = 2;
        /// Of an outline's fill: the measures of a rim. Of anything else: a colour, and a factor
        /// for width or thickness.
        DETAIL = 3;
        /// Of a crossing: a point on the edge that leaves. Of a facet: from its first corner to its second.
        EXTRA = 4;
        /// Of a facet: from its first corner to its third.
        EXTRA_2 = 5;
        /// Of a facet: the colours of its second and third corners. `DETAIL` has that of the first.
        COLORS = 6;
    }
}

pub mod role {
    shared_constants! {
        /// Exactly on the corner.
        POINT = 0;
        /// Half a pixel inside the fill's edge, as a corner of the solid interior.
        CORE = 1;
        /// The same place, as the inner side of the anti-aliased fringe.
        INNER = 2;
        /// Half a pixel outside.
        OUTER = 3;
        /// Half a pixel outside one edge of a corner that may be too sharp for `OUTER`.
        OUTER_CLIPPED = 4;
        /// On a border, where the sides of two edges meet.
        MITER = 5;
        /// The whole join of a narrow border, from one edge's side of it.
        BRIEF_JOIN = 6;
        /// A wide join goes from each edge's `RIM` by way of `HUB` and `TIP` to the `APEX`.
        RIM = 7;
        HUB = 8;
        TIP = 9;
        APEX = 10;
        /// Where a cap starts, and where it ends.
        CAP_BASE = 11;
        CAP_END = 12;
        /// The first corner of a triangle of a `triangles` part. The next two roles are its other corners.
        FACET = 13;
    }
}

pub mod flag {
    shared_constants! {
        /// Belongs to the edge that leaves, not the one that arrives.
        LEAVING = 1 << 27;
        /// On the right of a border, looking along it.
        RIGHT = 1 << 28;
        /// Of an `INNER` instead: it is on the spine of a fan, and `INCOMING` leads there from the edge's start.
        SPINE = RIGHT;
        /// The corner is where two edges cross.
        CROSSING = 1 << 29;
        /// `DETAIL` holds a colour and a factor.
        TINTED = 1 << 30;
        /// Takes the border's paint.
        BORDER_PAINT = 1 << 31;
    }

    /// In a facet, these bits say instead whether the edge that leaves each corner is on the boundary.
    pub const OUTER_EDGES: [u32; 3] = [LEAVING, RIGHT, TINTED];
}

/// The optional parts of the shader.
pub mod need {
    shared_constants! {
        NESTS = 1;
        GRADIENTS = 2;
        TINTS = 4;
        CROSSINGS = 8;
        /// Fringes, caps and wide joins.
        EDGES = 16;
        WARPS = 32;
        FACETS = 64;
        IMAGES = 1 << 7;
        /// Draws that are in a layer or clipped. The rest are parts of this.
        WINDOWS = 1 << 8;
        MATTES = 1 << 9;
        /// Clips within clips.
        CHAINS = 1 << 10;
        /// The finished pictures of layers.
        PICTURES = 1 << 11;
        /// Those whose texels are not the target's pixels.
        STRETCHES = 1 << 12;
    }
}

/// What the shader needs for a strip vertex.
fn needs(vertex: u32) -> u32 {
    if vertex >> CORNER_BITS & 15 >= role::FACET {
        return need::FACETS | need::TINTS;
    }
    let is_plain = matches!(vertex >> CORNER_BITS & 15, role::POINT | role::MITER | role::BRIEF_JOIN);
    let uses = [
        (!is_plain, need::EDGES),
        (vertex & flag::TINTED != 0, need::TINTS),
        (vertex & flag::CROSSING != 0, need::CROSSINGS),
    ];
    uses.into_iter().map(|(used, need)| if used { need } else { 0 }).sum()
}

/// A strip vertex.
#[inline]
pub fn vertex(corner: u32, role: u32) -> u32 {
    corner | role << CORNER_BITS
}

#[derive(Default)]
pub struct PackedMesh {
    /// The corners, and once finished the strip.
    pub texels: Vec<Texel>,
    strip: Vec<u32>,
    keys: usize,
    /// The blends that the mesh is for. The shader's weight runs from 0 to 1 over these.
    pub interval: Range<f32>,
    /// The word at which the strip starts.
    pub strip_start: u32,
    pub chunks: u32,
    /// Vertices in the last chunk, before its padding.
    pub tail: u32,
    pub needs: u32,
    /// The widest that half the border can be without overlapping itself at a join.
    pub clearance: f32,
    /// Whether its fill was left out, for crossing itself too often.
    pub is_too_tangled: bool,
}

impl PackedMesh {
    pub(super) fn start(&mut self, keys: usize, interval: Range<f32>) {
        self.texels.clear();
        self.strip.clear();
        (self.keys, self.interval, self.clearance, self.is_too_tangled) = (keys, interval, f32::INFINITY, false);
    }

    /// Whether a strip vertex can name every corner.
    pub fn is_addressable(&self) -> bool {
        self.strip_start / 4 <= 1 << CORNER_BITS
    }

    /// The corner that the next slot will start.
    pub(super) fn next_corner(&self) -> u32 {
        self.texels.len() as u32
    }

    /// A slot with a vector for each key.
    #[inline]
    pub(super) fn push_vectors(&mut self, vector: impl Fn(usize) -> Vec2) {
        for key in (0..self.keys).step_by(2) {
            let (from, to) = (vector(key), vector(key + 1));
            // Exact at both anchors, where edges of no length must stay so.
            let ends = [self.interval.start, self.interval.end]
                .map(|weight| if weight == 1.0 { to } else { mix(from, to, weight) });
            self.texels.push(bytemuck::cast(ends));
        }
    }

    /// A slot with a colour and a factor for each key.
    pub(super) fn push_tints(&mut self, tint: impl Fn(usize) -> (Color, f32)) {
        for key in (0..self.keys).step_by(2) {
            let (from, to) = (tint(key), tint(key + 1));
            let ends = [self.interval.start, self.interval.end];
            let [first, last] = ends.map(|weight| u32::from_le_bytes(mix(from.0, to.0, weight).to_bytes()));
            let factors = ends.map(|weight| mix(from.1, to.1, weight).to_bits());
            self.texels.push([first, last, factors[0], factors[1]]);
        }
    }

    /// A slot with two colours for each key.
    pub(super) fn push_colors(&mut self, colors: impl Fn(usize) -> [Color; 2]) {
        for key in (0..self.keys).step_by(2) {
            let ([a, b], [c, d]) = (colors(key), colors(key + 1));
            self.texels.push([a, c, b, d].map(|color| u32::from_le_bytes(color.to_bytes())));
        }
    }

    /// Starts a run of triangles, linked to the last by triangles of no area.
    #[inline]
    pub(super) fn begin(&mut self, first: u32, second: u32) {
        match self.strip[..] {
            [] => self.strip.extend([first, second]),
            [.., a, b] if (a, b) == (first, second) => {}
            [.., last] if last == first => self.strip.extend([first, second]),
            [.., last] => self.strip.extend([last, first, first, second]),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, vertex: u32) {
        self.strip.push(vertex);
    }

    /// Adds a triangle, with fewer vertices if it shares an edge with the last.
    #[inline]
    pub(super) fn add_triangle(&mut self, [a, b, c]: [u32; 3]) {
        match self.strip[..] {
            [.., before, last] if [before, last] == [b, a] => {}
            [.., pivot, _, last] if [pivot, last] == [a, b] || [pivot, last] == [b, a] => {
                *self.strip.last_mut().expect("it has three") = pivot;
                self.strip.push(last);
            }
            _ => self.begin(a, b),
        }
        self.strip.push(c);
    }

    pub(super) fn finish(&mut self) -> &Self {
        let stride = CHUNK_VERTICES - 2;
        self.chunks = (self.strip.len() as u32).saturating_sub(2).div_ceil(stride);
        self.tail = self.strip.len() as u32 - self.chunks.saturating_sub(1) * stride;
        self.strip_start = 4 * self.next_corner();
        self.needs = self.strip.iter().fold(0, |all, vertex| all | needs(*vertex));
        let last = self.strip.last().copied().unwrap_or_default();
        self.strip.resize((self.chunks * stride + 2).next_multiple_of(4) as usize, last);
        self.texels.extend_from_slice(self.strip.as_chunks().0);
        self
    }
}
