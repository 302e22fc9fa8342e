//! Turns a display list into the few words for each draw that the GPU needs. No GPU is involved here.

use std::ops::Range;
use std::sync::Arc;

use super::cache::{Cache, Request, TOO_LARGE, TRANSIENT};
use super::layout::{self, Chunk, gradient, style};
use super::mesh_set::Mesh;
use crate::bake::packed::{CHUNK_VERTICES, Texel, need};
use crate::color::Color;
use crate::display::{Blend, DisplayList, Draw, Geometry, Line, Shading};
use crate::geom::{Mat2, Vec2};
use crate::morph::Track;
use crate::outline::Polylines;
use crate::shape::{GradientKind, Paint, Spread, Stroke, Units};

/// A frame is refused past this, at which its strips have a billion vertices.
const MOST_CHUNKS: usize = 1 << 25;
/// Up to this half width in pixels, a border that overlaps itself at a join does not show it.
const UNSEEN_OVERLAP: f32 = 1.25;
/// Past this many vertices, outlining a border that could do without takes too long.
const MOST_OUTLINED: usize = 4000;

/// What the draws are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Frame,
    /// A crowd's table. The shader will scale and tint them further.
    Crowd {
        is_translucent: bool,
    },
}

pub struct Encoder {
    purpose: Purpose,
    pub cache: Cache,
    pub draws: Vec<Texel>,
    pub chunks: Vec<Chunk>,
    /// The optional parts of the shader that this frame uses.
    pub needs: u32,
    /// Vertices in the last chunk.
    pub tail: u32,
    /// Draws whose mesh is of this frame alone.
    transient_draws: Vec<usize>,
    lines: Polylines,
}

impl Encoder {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            cache: Cache::new(),
            draws: Vec::new(),
            chunks: Vec::new(),
            needs: 0,
            tail: 0,
            purpose,
            transient_draws: Vec::new(),
            lines: Polylines::default(),
        }
    }

    pub fn start(&mut self, list: &DisplayList) {
        self.cache.start_frame(list.pixel_scale);
        if self.purpose != Purpose::Frame {
            self.cache.budget = usize::MAX;
        }
        self.draws.clear();
        self.chunks.clear();
        self.transient_draws.clear();
        self.needs = 0;
    }

    /// Puts the frame's own meshes after the baked ones.
    pub fn finish(&mut self) {
        for draw in &self.transient_draws {
            let draw: &mut layout::Draw =
                bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.draws[*draw..*draw + 3]));
            draw.mesh = draw.mesh - TRANSIENT + self.cache.store.len() as u32;
        }
    }

    pub fn add_draws(&mut self, list: &DisplayList, draws: Range<usize>) {
        for draw in &list.draws[draws] {
            match list.geometry(draw) {
                _ if self.chunks.len() > MOST_CHUNKS => return self.cache.refusal = Some(TOO_LARGE),
                Geometry::Track(track) => self.add_part(list, draw, track),
                Geometry::Line(line) => self.add_line(list, draw, line),
            }
        }
    }

    #[inline(never)]
    fn add_line(&mut self, list: &DisplayList, draw: &Draw, line: &Line) {
        let stroke = Stroke { width: 2.0 * draw.half_width, ..list.stroke(draw) };
        self.lines.set_line(list.line_points(line), line.closed);
        let mesh = self.cache.lines(&self.lines, &stroke);
        self.push(&mesh, record(draw, &mesh, Mat2::IDENTITY, &stroke));
    }

    #[inline(always)]
    fn add_part(&mut self, list: &DisplayList, draw: &Draw, track: &Arc<Track>) {
        let is_opaque = f32::from(draw.border[3]) * track.least_border_alpha > 252.0
            && draw.blend == Blend::Normal
            && self.purpose != Purpose::Crowd { is_translucent: true };
        let is_small_and_still = || track.keys.len() == 1 && track.vertices <= MOST_OUTLINED;
        let may_shrink = self.purpose != Purpose::Frame && track.border_units == Some(Units::Shape);
        let least_half_width = if may_shrink { 0.5 * draw.half_width } else { draw.half_width };
        let request = Request {
            zoom: draw.zoom,
            fringed: !(is_opaque && least_half_width >= 0.5 && track.border_hides_edge && !draw.is_stretched),
            // As in SVG, a translucent border that scales with its shape never covers itself twice.
            // A still one is outlined just once, which also keeps its edge smooth where it doubles back.
            outlined: track.border_units == Some(Units::Shape)
                && (draw.is_stretched || track.has_translucent_border || is_small_and_still()),
        };
        let (mut mesh, mut matrix) = match self.cache.find(track, request, draw.weight) {
            Some(mesh) => (*mesh, draw.matrix * mesh.unit),
            None => self.cache.mesh(track, request, &list.weights(draw, track), draw.matrix),
        };
        // An outline has one colour, and would not keep its width in perspective or in a crowd.
        let can_outline = || {
            !matches!(track.first().style.border, None | Some(Paint::PerVertex))
                && list.warp(draw).is_none()
                && (self.purpose == Purpose::Frame || track.border_units == Some(Units::Shape))
        };
        let overlaps = || draw.half_width + 0.5 > mesh.clearance * mesh.unit * draw.zoom;
        if !is_opaque && draw.half_width > UNSEEN_OVERLAP && can_outline() && overlaps() {
            let request = Request { outlined: true, ..request };
            (mesh, matrix) = self.cache.mesh(track, request, &list.weights(draw, track), draw.matrix);
        }
        let mut record = match track.has_moving_miters {
            true => record(draw, &mesh, matrix, &list.stroke(draw)),
            false => record(draw, &mesh, matrix, &track.first().style.stroke),
        };
        let Some(detail) = list.detail(draw) else { return self.push(&mesh, record) };

        if let Some(shading) = &detail.fill {
            (record.fill, record.style) =
                (self.add_gradient(list, draw, shading, draw.fill), record.style | style::FILL_GRADIENT);
        }
        if let Some(shading) = &detail.border {
            record.border = self.add_gradient(list, draw, shading, draw.border);
            record.style |= style::BORDER_GRADIENT;
        }
        if let Some(warp) = &detail.warp {
            self.draws.extend(bytemuck::cast::<_, [Texel; 2]>([
                warp.pivot,
                warp.slope,
                Vec2::X * warp.near,
                Vec2::ZERO,
            ]));
            (record.style, self.needs) = (record.style | style::WARPED, self.needs | need::WARPS);
        }
        let nested = detail.weights.shares().get(2..).filter(|_| mesh.blends).unwrap_or_default();
        record.style |= nested.len().div_ceil(2) as u32;
        self.push(&mesh, record);
        if !nested.is_empty() {
            self.needs |= need::NESTS;
            self.draws.push(std::array::from_fn(|key| nested.get(key).map_or(0, |share| share.to_bits())));
        }
    }

    #[inline(always)]
    fn push(&mut self, mesh: &Mesh, record: layout::Draw) {
        let address = self.draws.len() as u32;
        if mesh.address & TRANSIENT != 0 {
            self.transient_draws.push(self.draws.len());
        }
        self.draws.extend_from_slice(&bytemuck::cast::<_, [Texel; 3]>(record));
        self.needs |= mesh.needs;
        self.tail = if mesh.chunks > 0 { mesh.tail } else { self.tail };
        // Counts vary from mesh to mesh, so writing too many beats mispredicting a loop's end.
        let end = self.chunks.len() + mesh.chunks as usize;
        let mut first_vertex = mesh.strip_start;
        while self.chunks.len() < end {
            let chunk = |index| Chunk { draw: address, first_vertex: first_vertex + index * (CHUNK_VERTICES - 2) };
            self.chunks.extend_from_slice(&[0, 1, 2, 3, 4, 5, 6, 7].map(chunk));
            first_vertex += 8 * (CHUNK_VERTICES - 2);
        }
        self.chunks.truncate(end);
    }

    /// Adds a gradient whose colours are multiplied by `tint`, and gives its address.
    fn add_gradient(&mut self, list: &DisplayList, draw: &Draw, shading: &Shading, tint: [u8; 4]) -> u32 {
        let (from_pixels, focus) = (shading.to_ray * draw.transform().inverse(), shading.focus);
        let flags = match shading.spread {
            Spread::Pad => 0,
            Spread::Reflect => gradient::REFLECT,
            Spread::Repeat => gradient::REPEAT,
        } | if shading.kind == GradientKind::Radial { gradient::RADIAL } else { 0 };
        let address = self.draws.len() as u32;
        self.draws.extend([
            bytemuck::cast(from_pixels.matrix2.to_cols_array()),
            bytemuck::cast([from_pixels.translation, Vec2::ZERO]),
            [focus.x.to_bits(), focus.y.to_bits(), flags, shading.stops.len() as u32],
        ]);
        let first = (-1e30, 1.0, list.stops[shading.stops.start].color);
        for (start, rate, color) in [first].into_iter().chain(list.ramps(shading)) {
            let color = (color * Color::from(tint)).to_array().map(|channel| (channel * 65535.0 + 0.5) as u16);
            let [red_green, blue_alpha] = bytemuck::cast(color);
            self.draws.push([f32::to_bits(start), f32::to_bits(rate), red_green, blue_alpha]);
        }
        self.needs |= need::GRADIENTS;
        address
    }
}

/// A draw as the shader reads it, with solid colours. `matrix` takes the mesh to pixels.
#[inline(always)]
fn record(draw: &Draw, mesh: &Mesh, matrix: Mat2, stroke: &Stroke) -> layout::Draw {
    layout::Draw {
        matrix: matrix.to_cols_array(),
        translation: draw.translation.into(),
        weight: mesh.local_weight(draw.weight),
        half_width_px: draw.half_width,
        fill: u32::from_le_bytes(draw.fill),
        border: u32::from_le_bytes(draw.border),
        mesh: mesh.address,
        style: (stroke.miter_limit.to_bits() & style::MITER_LIMIT)
            | (stroke.join as u32) << style::JOIN_SHIFT
            | (stroke.cap as u32) << style::CAP_SHIFT
            | if stroke.units == Units::Shape { style::SCALES } else { 0 }
            | if draw.blend == Blend::Additive { style::ADDITIVE } else { 0 },
    }
}
