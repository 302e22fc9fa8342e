//! Turns a scene into the few words per instance that the GPU needs. No GPU is involved here.

use super::cache::{Cache, Mesh, Request, TRANSIENT};
use super::layout::{Chunk, Draw, gradient, style};
use crate::bake::sheet::{CHUNK_VERTICES, Texel};
use crate::color::Color;
use crate::geom::{Affine2, Mat2, Vec2, stretches};
use crate::morph::{Extent, Pose, Track, blend_gradient, blend_stops};
use crate::scene::{Blend, Scene};
use crate::shape::{GradientKind, Paint, Spread, Style, Units};
use crate::space::Weights;

/// A frame is refused past this, at which its strips have a billion vertices.
const MOST_CHUNKS: usize = 1 << 25;

/// The optional parts of the shader that a frame uses.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    pub nests: bool,
    pub gradients: bool,
}

pub struct Encoder {
    pub cache: Cache,
    pub draws: Vec<Texel>,
    pub chunks: Vec<Chunk>,
    pub needs: Needs,
    pub culled: usize,
    /// Draws whose mesh is of this frame alone.
    transient_draws: Vec<usize>,
    /// The meshes that the copies of the present instance can share, by track.
    moments: Vec<Option<(Request, Mesh)>>,
    half_size: Vec2,
    pixel_scale: f32,
}

/// One copy of one instance.
#[derive(Clone, Copy)]
struct Placed {
    to_pixels: Affine2,
    /// The most and least pixels per shape unit.
    zoom: (f32, f32),
    tint: Color,
    blend: Blend,
}

impl Encoder {
    pub fn new() -> Self {
        Self {
            cache: Cache::new(),
            draws: Vec::new(),
            chunks: Vec::new(),
            needs: Needs::default(),
            culled: 0,
            transient_draws: Vec::new(),
            moments: Vec::new(),
            half_size: Vec2::ZERO,
            pixel_scale: 1.0,
        }
    }

    pub fn encode(&mut self, scene: &Scene, size: Vec2, pixel_scale: f32) {
        self.cache.start_frame(pixel_scale);
        self.draws.clear();
        self.chunks.clear();
        self.transient_draws.clear();
        (self.needs, self.culled, self.half_size, self.pixel_scale) = (Needs::default(), 0, size / 2.0, pixel_scale);
        let (mut view, mut view_to_pixels) = (None, Affine2::IDENTITY);
        for instance in &scene.instances {
            if view.replace(instance.view) != Some(instance.view) {
                view_to_pixels = Affine2::from_scale(Vec2::splat(pixel_scale)) * scene.view_at(instance.view);
            }
            let pose = scene.morphs[instance.morph as usize].pose(&instance.parameter);
            let to_pixels = view_to_pixels * Affine2::from_mat2_translation(instance.matrix, instance.position);
            let placed = |to_pixels: Affine2, tint| Placed {
                to_pixels,
                zoom: stretches(to_pixels.matrix2),
                tint,
                blend: instance.blend,
            };
            let before = self.chunks.len();
            self.moments.clear();
            if pose.plan.has_copies {
                for (placement, opacity) in pose.copies().placements() {
                    self.add_copy(&pose, &placed(to_pixels * placement, instance.tint.faded(opacity)));
                }
            } else {
                self.add_copy(&pose, &placed(to_pixels, instance.tint));
            }
            self.culled += usize::from(self.chunks.len() == before);
            if self.chunks.len() > MOST_CHUNKS {
                self.cache.overflowed = true;
                break;
            }
        }
        for draw in &self.transient_draws {
            let draw: &mut Draw = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.draws[*draw..*draw + 3]));
            draw.mesh = draw.mesh - TRANSIENT + self.cache.store.len() as u32;
        }
    }

    /// False for a transform that is not finite, too.
    #[inline]
    fn is_visible(&self, extent: &Extent, placed: &Placed) -> bool {
        let reach = extent.radius * placed.zoom.0 + extent.margin_px * self.pixel_scale.max(1.0);
        (placed.to_pixels.transform_point2(extent.center) - self.half_size).abs().cmple(self.half_size + reach).all()
    }

    #[inline(always)]
    fn add_copy(&mut self, pose: &Pose, placed: &Placed) {
        let is_sane = (1e-20..1e20).contains(&placed.zoom.0) && pose.plan.extent.radius * placed.zoom.0 < 1e12;
        if is_sane && self.is_visible(&pose.plan.extent, placed) {
            for (index, track) in pose.plan.tracks.iter().enumerate() {
                if pose.plan.tracks.len() == 1 || self.is_visible(&track.extent, placed) {
                    self.add_part(pose, index, track, placed);
                }
            }
        }
    }

    #[inline(always)]
    fn add_part(&mut self, pose: &Pose, index: usize, track: &Track, placed: &Placed) {
        let (weights, first) = (&pose.weights, &track.first().style);
        let look = weights.blend(|key| track.looks[key]);
        let tint = placed.tint.faded(look.opacity);
        let (fill, border) = (look.fill * tint, look.border * tint);
        if fill.alpha().max(border.alpha()) < 1.0 / 512.0 {
            return;
        }

        let (most, least) = placed.zoom;
        let in_shape_units = first.stroke.units == Units::Shape;
        let half_width_px = 0.5 * look.width * if in_shape_units { 0.5 * (most + least) } else { self.pixel_scale };
        let is_opaque = look.least_border_alpha * tint.alpha() > 0.99 && placed.blend == Blend::Normal;
        let is_distorted = in_shape_units && (most - least) * look.width > 0.25;
        let mut request = Request {
            zoom: most,
            fringed: !(is_opaque && half_width_px >= 0.5 && track.border_hides_edge && !is_distorted),
            // As in SVG, a translucent border that scales with its shape never covers itself twice.
            outlined: first.border.is_some()
                && (is_distorted || in_shape_units && look.least_border_alpha * look.opacity < 0.99),
        };
        let (mut mesh, mut matrix) = self.mesh(pose, index, request, placed);
        if !is_opaque
            && half_width_px > 1.25
            && half_width_px + 0.5 > mesh.room * mesh.unit * most
            && first.border != Some(Paint::PerVertex)
        {
            request.outlined = true;
            (mesh, matrix) = self.mesh(pose, index, request, placed);
        }

        let mut style = (look.miter_limit.to_bits() & style::MITER_LIMIT)
            | (first.stroke.join as u32) << style::JOIN_SHIFT
            | (first.stroke.cap as u32) << style::CAP_SHIFT
            | if placed.blend == Blend::Additive { style::ADDITIVE } else { 0 };
        let mut paints = [fill, border].map(|color| u32::from_le_bytes(color.to_bytes()));
        if track.has_gradient {
            let layers: [(fn(&Style) -> &Option<Paint>, u32); 2] =
                [(|style| &style.fill, style::FILL_GRADIENT), (|style| &style.border, style::BORDER_GRADIENT)];
            for (word, (layer, flag)) in paints.iter_mut().zip(layers) {
                if let Some(address) = self.add_gradient(track, layer, weights, placed.to_pixels, tint) {
                    (*word, style) = (address, style | flag);
                }
            }
        }
        let nested = &weights.shares()[2.min(weights.shares().len())..];
        let nested = if mesh.blends { nested } else { &[] };
        let draw = Draw {
            matrix: matrix.to_cols_array(),
            translation: placed.to_pixels.translation.into(),
            weight: if mesh.blends { mesh.local_weight(weights.second()) } else { 0.0 },
            half_width_px,
            fill: paints[0],
            border: paints[1],
            mesh: mesh.address,
            style: style | nested.len().div_ceil(2) as u32,
        };
        let address = self.draws.len();
        self.draws.extend(bytemuck::cast::<Draw, [Texel; 3]>(draw));
        if !nested.is_empty() {
            self.needs.nests = true;
            self.draws.push(std::array::from_fn(|key| nested.get(key).map_or(0, |share| share.to_bits())));
        }
        if mesh.address & TRANSIENT != 0 {
            self.transient_draws.push(address);
        }
        let chunk =
            |index| Chunk { draw: address as u32, first_vertex: mesh.strip_start + index * (CHUNK_VERTICES - 2) };
        self.chunks.extend((0..mesh.chunks).map(chunk));
    }

    /// A mesh, and the transform from its units to pixels.
    #[inline(always)]
    fn mesh(&mut self, pose: &Pose, index: usize, request: Request, placed: &Placed) -> (Mesh, Mat2) {
        match self.cache.baked(pose, index, request) {
            Some(mesh) => (mesh, placed.to_pixels.matrix2 * mesh.unit),
            None => self.moment(pose, index, request, placed),
        }
    }

    fn moment(&mut self, pose: &Pose, index: usize, request: Request, placed: &Placed) -> (Mesh, Mat2) {
        let (stroke, matrix) = (&pose.plan.tracks[index].first().style.stroke, placed.to_pixels.matrix2);
        // Dashes and outlines that are measured in pixels are right at one scale only.
        let is_exact = stroke.units == Units::Px && (request.outlined || !stroke.dash.is_empty());
        if is_exact && placed.zoom.1 < 0.999 * placed.zoom.0 {
            return (self.cache.moment(pose, index, request, matrix / request.zoom), Mat2::IDENTITY);
        }
        let suits = |made: &Request| {
            made.fringed == request.fringed
                && (if is_exact { 0.999 } else { 0.5 }..1.001).contains(&(request.zoom / made.zoom))
        };
        self.moments.resize(2 * pose.plan.tracks.len(), None);
        let mesh = match &mut self.moments[2 * index + usize::from(request.outlined)] {
            Some((made, mesh)) if suits(made) => *mesh,
            slot => slot.insert((request, self.cache.moment(pose, index, request, Mat2::IDENTITY))).1,
        };
        (mesh, matrix * mesh.unit)
    }

    /// Adds the blended gradient of a track's fill or border, if it has one, and gives its address.
    fn add_gradient(
        &mut self,
        track: &Track,
        layer: fn(&Style) -> &Option<Paint>,
        weights: &Weights,
        to_pixels: Affine2,
        tint: Color,
    ) -> Option<u32> {
        let in_key = |key: usize| layer(&track.keys[key].style).as_ref()?.gradient();
        let first = in_key(0)?;
        let in_key = |key| in_key(key).unwrap_or(first);
        let (to_unit, focus) = blend_gradient(weights, in_key).unit_frame();
        let from_pixels = to_unit * to_pixels.inverse();
        let flags = match first.spread {
            Spread::Pad => 0,
            Spread::Reflect => gradient::REFLECT,
            Spread::Repeat => gradient::REPEAT,
        } | if first.kind == GradientKind::Radial { gradient::RADIAL } else { 0 };

        // Address 0 stands for no gradient.
        self.draws.resize(self.draws.len().max(1), Texel::default());
        let address = self.draws.len() as u32;
        self.draws.extend([
            bytemuck::cast(from_pixels.matrix2.to_cols_array()),
            bytemuck::cast([from_pixels.translation - focus, Vec2::ZERO]),
            [focus.x.to_bits(), focus.y.to_bits(), flags, first.stops.len() as u32],
        ]);
        let mut previous = -1e30;
        for stop in blend_stops(weights, in_key) {
            let rate = if previous < 0.0 { 1.0 } else { 1.0 / (stop.offset - previous).max(1e-6) };
            let color = (stop.color * tint).to_array().map(|channel| (channel * 65535.0).round() as u16);
            let [red_green, blue_alpha] = bytemuck::cast(color);
            self.draws.push([f32::to_bits(previous), f32::to_bits(rate), red_green, blue_alpha]);
            previous = stop.offset;
        }
        self.needs.gradients = true;
        Some(address)
    }
}
