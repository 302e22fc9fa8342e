//! Finds the mesh for each draw, and writes its record and chunks.

use std::ops::Range;
use std::sync::Arc;

use super::place::{Place, atlas_width};
use crate::bake::packed::{CHUNK_VERTICES, Texel, need};
use crate::color::Color;
use crate::display::{Blend, Detail, DisplayList, Draw, Geometry, Line, Sampling, Shading, Surface};
use crate::geom::{Affine2, Mat2, Rect, Vec2, stretches};
use crate::limits;
use crate::morph::Track;
use crate::outline::Polylines;
use crate::render::gpu::cache::{Cache, Request, TOO_LARGE, TRANSIENT};
use crate::render::gpu::layout::{self, Chunk, chunk, gradient, style};
use crate::render::gpu::mesh_set::Mesh;
use crate::render::gpu::pass::{Mode, Pass};
use crate::render::gpu::shelves::Shelves;
use crate::shape::{GradientKind, Material, Paint, Spread, Stroke, Units};

/// A frame is refused past this, at which its strips have a billion vertices.
const MOST_CHUNKS: usize = 1 << 25;
/// Up to this half width in pixels, a border that overlaps itself at a join does not show it.
const UNSEEN_OVERLAP: f32 = 1.25;
/// Past this many vertices, outlining a border that could do without takes too long.
const MOST_OUTLINED: usize = 4000;

/// A frame is crowded from this many draws and this many instances, and until it has half as many.
const CROWDED: [usize; 2] = [4096, 256];
/// In a crowded frame, a border whose width would vary by less than this many pixels is given its mean width.
const UNSEEN_STRETCH: f32 = 1.0;
/// A fan may be squashed to this share of its area.
const FAN_SQUASH: f32 = 0.4;
/// Among this many materials, one that is used again with the same values shares their copy.
const RECENT_MATERIALS: usize = 8;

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
    /// Whether still parts get meshes as rough as those of moving ones, which have about half the vertices.
    pub is_crowded: bool,
    pub draws: Vec<Texel>,
    /// The one that is being added to. It is moved out of `passes` until the frame is finished.
    pub pass: Pass,
    /// By depth. Those past the deepest are empty.
    pub passes: Vec<Pass>,
    pub deepest: usize,
    /// The atlases for even and for odd depths, and the most pixels on a side of either.
    pub shelves: [Shelves; 2],
    pub most_side: u32,
    /// Cleared once a cell does not fit. From then on none is given, so a second try takes no memory.
    pub has_room: bool,
    pub(super) place: Place,
    /// What runs of chunks are drawn with. A crowd's has the bounds of its shape.
    pub materials: Vec<(Material, Rect)>,
    /// Vertices in the last chunk.
    pub tail: u32,
    /// The words of `draws` that are addresses in this frame's own meshes and images.
    transient_words: Vec<usize>,
    lines: Polylines,
}

impl Encoder {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            cache: Cache::new(),
            is_crowded: false,
            draws: Vec::new(),
            pass: Pass::default(),
            passes: vec![Pass::default()],
            deepest: 0,
            shelves: Default::default(),
            most_side: limits::SIDE_PX,
            has_room: true,
            place: Place::default(),
            materials: Vec::new(),
            tail: 0,
            purpose,
            transient_words: Vec::new(),
            lines: Polylines::default(),
        }
    }

    pub fn start(&mut self, list: &DisplayList) {
        self.cache.start_frame(list.pixel_scale);
        if self.purpose == Purpose::Frame {
            let [draws, instances] = CROWDED.map(|least| least >> u8::from(self.is_crowded));
            self.is_crowded = self.cache.bakes
                && list
                    .draws
                    .get(draws..)
                    .and_then(<[_]>::last)
                    .is_some_and(|last| last.instance as usize >= instances);
        } else {
            self.cache.budget = usize::MAX;
        }
        self.draws.clear();
        self.transient_words.clear();
        self.materials.clear();
        self.passes.iter_mut().chain([&mut self.pass]).for_each(Pass::clear);
        std::mem::swap(&mut self.pass, &mut self.passes[0]);
        let width = atlas_width(&list.layers).min(self.most_side);
        self.shelves.iter_mut().for_each(|shelves| shelves.start(width as i32));
        (self.place, self.deepest) = (Place::whole(list), 0);
    }

    /// Puts the frame's own meshes after the baked ones, and the host's pass among the others.
    pub fn finish(&mut self) {
        for word in &self.transient_words {
            let address = &mut self.draws.as_flattened_mut()[*word];
            *address = *address - TRANSIENT + self.cache.store.len() as u32;
        }
        std::mem::swap(&mut self.pass, &mut self.passes[0]);
        self.passes.iter_mut().for_each(Pass::finish);
    }

    /// Adds draws that have no layers among them.
    pub fn add_draws(&mut self, list: &DisplayList, draws: Range<usize>) {
        self.pass.set_mode(Mode::Over);
        if self.place.window.is_some() {
            return self.add_windowed(list, draws);
        }
        for draw in &list.draws[draws] {
            self.add_draw::<false>(list, draw);
        }
    }

    fn add_windowed(&mut self, list: &DisplayList, draws: Range<usize>) {
        self.pass.needs |= need::WINDOWS;
        for draw in &list.draws[draws] {
            self.add_draw::<true>(list, draw);
        }
    }

    #[inline(always)]
    fn add_draw<const IS_WINDOWED: bool>(&mut self, list: &DisplayList, draw: &Draw) {
        let (mesh, mut record) = match list.geometry(draw) {
            _ if self.pass.chunks.len() > MOST_CHUNKS => return self.cache.refusal = Some(TOO_LARGE),
            Geometry::Track(track) => self.part(list, draw, track),
            Geometry::Line(line) => self.line(list, draw, line),
        };
        let shift = if IS_WINDOWED { self.place.shift.as_vec2() } else { Vec2::ZERO };
        let detail = list.detail(draw);
        if let Some(detail) = detail {
            self.add_paints(list, draw, detail, shift, &mut record);
        }
        if IS_WINDOWED {
            record.translation = (draw.translation + shift).into();
            self.draws.push(bytemuck::cast(self.place.window.unwrap_or_default()));
        }
        let flags = if IS_WINDOWED { chunk::WINDOWED } else { 0 };
        let Some(detail) = detail else { return self.push(&mesh, record, flags) };

        if let Some(warp) = &detail.warp {
            let vectors = [warp.pivot + shift, warp.slope, Vec2::X * warp.near, Vec2::ZERO];
            self.draws.extend(bytemuck::cast::<_, [Texel; 2]>(vectors));
            (record.style, self.pass.needs) = (record.style | style::WARPED, self.pass.needs | need::WARPS);
        }
        let nested = detail.weights.shares().get(2..).filter(|_| mesh.blends).unwrap_or_default();
        record.style |= nested.len().div_ceil(2) as u32;
        self.push(&mesh, record, flags);
        if !nested.is_empty() {
            self.pass.needs |= need::NESTS;
            self.draws.push(std::array::from_fn(|key| nested.get(key).map_or(0, |share| share.to_bits())));
        }
        self.pass.set_mode(Mode::Over);
    }

    #[inline(never)]
    fn line(&mut self, list: &DisplayList, draw: &Draw, line: &Line) -> (Mesh, layout::Draw) {
        let stroke = Stroke { width: 2.0 * draw.half_width, ..list.stroke(draw) };
        self.lines.set_line(list.line_points(line), line.closed);
        let mesh = self.cache.lines(&self.lines, &stroke);
        (mesh, record(draw, &mesh, Mat2::IDENTITY, &stroke))
    }

    #[inline(always)]
    fn part(&mut self, list: &DisplayList, draw: &Draw, track: &Arc<Track>) -> (Mesh, layout::Draw) {
        let is_opaque = f32::from(draw.border[3]) * track.least_border_alpha > 252.0
            && draw.blend == Blend::Normal
            && self.purpose != Purpose::Crowd { is_translucent: true };
        let is_small_and_still = || {
            track.keys.len() == 1
                && track.vertices <= MOST_OUTLINED
                && !track.is_transient
                && !(self.is_crowded && is_opaque)
        };
        let is_stretched = draw.is_stretched && (!self.is_crowded || stretch_px(draw) > UNSEEN_STRETCH);
        let may_shrink = self.purpose != Purpose::Frame && track.border_units == Some(Units::Shape);
        let least_half_width = if may_shrink { 0.5 * draw.half_width } else { draw.half_width };
        let bordered = draw.border[3] > 0;
        let knows_width = bordered && !track.has_free_width;
        let request = Request {
            zoom: draw.zoom,
            fringed: !(is_opaque && least_half_width >= 0.5 && track.border_hides_edge && !is_stretched),
            // As in SVG, a translucent border that scales with its shape never covers itself twice.
            // A still one is outlined just once, which also keeps its edge smooth where it doubles back.
            outlined: track.border_units == Some(Units::Shape)
                && knows_width
                && (is_stretched || track.has_translucent_border || is_small_and_still()),
            filled: draw.fill[3] > 0,
            bordered,
            rough: self.is_crowded,
            fans: draw.matrix.determinant().abs() > FAN_SQUASH * draw.zoom * draw.zoom && list.warp(draw).is_none(),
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
        if !is_opaque && knows_width && draw.half_width > UNSEEN_OVERLAP && can_outline() && overlaps() {
            let request = Request { outlined: true, ..request };
            (mesh, matrix) = self.cache.mesh(track, request, &list.weights(draw, track), draw.matrix);
        }
        let record = match track.has_moving_miters {
            true => record(draw, &mesh, matrix, &list.stroke(draw)),
            false => record(draw, &mesh, matrix, &track.first().style.stroke),
        };
        (mesh, record)
    }

    #[inline(always)]
    fn push(&mut self, mesh: &Mesh, record: layout::Draw, flags: u32) {
        let address = self.draws.len() as u32;
        if mesh.address & TRANSIENT != 0 {
            self.transient_words.push(4 * self.draws.len() + std::mem::offset_of!(layout::Draw, mesh) / 4);
        }
        self.draws.extend_from_slice(&bytemuck::cast::<_, [Texel; 3]>(record));
        self.pass.needs |= mesh.needs;
        self.tail = if mesh.chunks > 0 { mesh.tail } else { self.tail };
        // Counts vary from mesh to mesh, so writing too many beats mispredicting a loop's end.
        let end = self.pass.chunks.len() + mesh.chunks as usize;
        let mut first_vertex = mesh.strip_start | flags;
        while self.pass.chunks.len() < end {
            let chunk = |index| Chunk { draw: address, first_vertex: first_vertex + index * (CHUNK_VERTICES - 2) };
            self.pass.chunks.extend_from_slice(&[0, 1, 2, 3, 4, 5, 6, 7].map(chunk));
            first_vertex += 8 * (CHUNK_VERTICES - 2);
        }
        self.pass.chunks.truncate(end);
    }

    /// Adds the gradients, image and material of a draw that is moved by `shift`, and has its `record` name them.
    #[inline(never)]
    fn add_paints(&mut self, list: &DisplayList, draw: &Draw, detail: &Detail, shift: Vec2, record: &mut layout::Draw) {
        let from_pixels = || Affine2::from_mat2_translation(draw.matrix, draw.translation + shift).inverse();
        if let Some(shading) = &detail.fill {
            record.fill = self.add_gradient(list, from_pixels(), shading, draw.fill);
            record.style |= style::FILL_GRADIENT;
        }
        if let Some(image) = &detail.image {
            record.fill = self.add_image(from_pixels(), image, draw.fill);
            record.style |= style::FILL_GRADIENT;
        }
        if let Some(shading) = &detail.border {
            record.border = self.add_gradient(list, from_pixels(), shading, draw.border);
            record.style |= style::BORDER_GRADIENT;
        }
        // A crowd's table leaves the material to each drawing of the crowd.
        if let Some(surface) = detail.surface.filter(|_| self.purpose == Purpose::Frame) {
            self.add_surface(&list.surfaces[surface as usize], shift);
        }
    }

    /// Writes a `SurfaceRecord` of `shaders/shape/material.wgsl`, and has the next draw take its material.
    fn add_surface(&mut self, surface: &Surface, shift: Vec2) {
        let Surface { material, to_pixels, bounds, parameter, member } = surface;
        let recent =
            self.materials.iter().enumerate().rev().take(RECENT_MATERIALS).find(|(_, (own, _))| own == material);
        let index = recent.map_or(self.materials.len(), |(index, _)| index);
        if index == self.materials.len() {
            self.materials.push((material.clone(), Rect::EMPTY));
        }
        self.pass.set_mode(Mode::Material(index as u32));
        let (axes, facts) = (to_pixels.matrix2, Vec2::new(*parameter, *member as f32));
        let vectors =
            [axes.x_axis, axes.y_axis, to_pixels.translation, facts, bounds.min, bounds.max, shift, Vec2::ZERO];
        self.draws.extend(bytemuck::cast::<_, [Texel; 4]>(vectors));
    }

    /// Starts a paint that differs from pixel to pixel, and gives its address.
    #[inline]
    fn add_paint(&mut self, from_pixels: Affine2, header: Texel) -> u32 {
        let (matrix, translation) = (from_pixels.matrix2.to_cols_array(), [from_pixels.translation, Vec2::ZERO]);
        self.draws.extend([bytemuck::cast(matrix), bytemuck::cast(translation), header]);
        self.pass.needs |= need::GRADIENTS;
        self.draws.len() as u32 - 3
    }

    fn add_image(&mut self, from_pixels: Affine2, image: &Sampling, tint: [u8; 4]) -> u32 {
        let (pixels, size) = (self.cache.image(&image.pixels), image.pixels.size);
        let flags = gradient::IMAGE | if image.repeats { gradient::REPEAT } else { 0 };
        let address = self
            .add_paint(image.to_unit * from_pixels, [pixels, size.x | size.y << 16, flags, u32::from_le_bytes(tint)]);
        if pixels & TRANSIENT != 0 {
            self.transient_words.push(4 * (address as usize + 2));
        }
        self.pass.needs |= need::IMAGES;
        address
    }

    /// Adds a gradient whose colours are multiplied by `tint`, and gives its address.
    fn add_gradient(&mut self, list: &DisplayList, from_pixels: Affine2, shading: &Shading, tint: [u8; 4]) -> u32 {
        let flags = match shading.spread {
            Spread::Pad => 0,
            Spread::Reflect => gradient::REFLECT,
            Spread::Repeat => gradient::REPEAT,
        } | if shading.kind == GradientKind::Radial { gradient::RADIAL } else { 0 };
        let header = [shading.focus.x.to_bits(), shading.focus.y.to_bits(), flags, shading.stops.len() as u32];
        let address = self.add_paint(shading.to_ray * from_pixels, header);
        let first = (-1e30, 1.0, list.stops[shading.stops.start].color);
        for (start, rate, color) in [first].into_iter().chain(list.ramps(shading)) {
            let color = (color * Color::from(tint)).to_array().map(|channel| (channel * 65535.0 + 0.5) as u16);
            let [red_green, blue_alpha] = bytemuck::cast(color);
            self.draws.push([f32::to_bits(start), f32::to_bits(rate), red_green, blue_alpha]);
        }
        address
    }
}

/// How much wider a border in shape units is at its widest than at its narrowest, in pixels.
#[cold]
fn stretch_px(draw: &Draw) -> f32 {
    let (most, least) = stretches(draw.matrix);
    2.0 * draw.half_width * (most - least) / most.midpoint(least)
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
