//! Turns a scene into the few words per instance that the GPU needs. No GPU is involved here.

use std::ops::Range;

use super::brush::{Brush, Placed, style_word};
use super::cache::{Cache, CoverId, Mesh, Request, TOO_LARGE, TRANSIENT, level};
use super::layout::{Chunk, Draw, gradient, style};
use super::warp::Warp;
use crate::bake::sheet::{CHUNK_VERTICES, Texel, need};
use crate::camera::Frustum;
use crate::color::Color;
use crate::geom::{Affine2, Mat2, Rect, Vec2};
use crate::keyframes::{Weights, mix};
use crate::morph::{Extent, Look, Morph, Pose, Track, blend_gradient, blend_stops};
use crate::scene::{Blend, Flat, Instance, Polyline, Scene, Subject};
use crate::shape::{GradientKind, Paint, Spread, Stroke, Style, Units};

/// A frame is refused past this, at which its strips have a billion vertices.
const MOST_CHUNKS: usize = 1 << 25;
/// Shortcuts kept for each shape, by level of detail.
const LEVELS: usize = 4;

/// Instances are placed a batch at a time and then painted: two short loops overlap in the
/// processor where one long one does not.
const BATCH: usize = 32;

/// Picks the fill or the border.
type Layer = fn(&Style) -> &Option<Paint>;

pub struct Encoder {
    pub cache: Cache,
    pub draws: Vec<Texel>,
    pub chunks: Vec<Chunk>,
    /// The optional parts of the shader that this frame uses.
    pub needs: u32,
    pub culled: usize,
    /// The first chunk of the scene's HUD.
    pub hud: usize,
    /// Draws whose mesh is of this frame alone.
    transient_draws: Vec<usize>,
    /// The meshes that the copies of the present instance can share, by track.
    moments: Vec<Option<(Request, Mesh)>>,
    shortcuts: Vec<Option<Shortcut>>,
    half_size: Vec2,
    pixel_scale: f32,
}

/// What was decided for one instance of a one-part shape, where it holds for every solid instance
/// in the same stretch and level of detail. Crowds are mostly such, and this halves their cost.
#[derive(Clone)]
struct Shortcut {
    parameters: Range<f32>,
    per_parameter: f32,
    level: u32,
    extent: Extent,
    looks: [Look; 2],
    units: Units,
    style: u32,
    cover: CoverId,
}

impl Encoder {
    pub fn new() -> Self {
        Self {
            cache: Cache::new(),
            draws: Vec::new(),
            chunks: Vec::new(),
            needs: 0,
            culled: 0,
            hud: 0,
            transient_draws: Vec::new(),
            moments: Vec::new(),
            shortcuts: Vec::new(),
            half_size: Vec2::ZERO,
            pixel_scale: 1.0,
        }
    }

    pub fn encode(&mut self, scene: &Scene, size: Vec2, pixel_scale: f32) {
        self.cache.start_frame(pixel_scale);
        self.draws.clear();
        self.chunks.clear();
        self.transient_draws.clear();
        (self.needs, self.culled, self.half_size, self.pixel_scale) = (0, 0, size / 2.0, pixel_scale);
        self.shortcuts.clear();
        self.shortcuts.resize(LEVELS * scene.morphs.len(), None);
        let (world, hud) = scene.instances.split_at(scene.hud.unwrap_or(scene.len()));
        self.add_instances(scene, world);
        self.hud = self.chunks.len();
        self.add_instances(scene, hud);
        for draw in &self.transient_draws {
            let draw: &mut Draw = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.draws[*draw..*draw + 3]));
            draw.mesh = draw.mesh - TRANSIENT + self.cache.store.len() as u32;
        }
    }

    fn add_instances(&mut self, scene: &Scene, instances: &[Instance]) {
        let (mut shortcuts, pixel_scale) = (std::mem::take(&mut self.shortcuts), self.pixel_scale);
        let (mut view, mut view_to_pixels) = (u32::MAX, Affine2::IDENTITY);
        let mut batch = [Placed::new(Affine2::ZERO, Color::WHITE, Blend::Normal); BATCH];
        for instances in instances.chunks(BATCH) {
            for (instance, placed) in instances.iter().zip(&mut batch) {
                if view != instance.view {
                    view = instance.view;
                    view_to_pixels = Affine2::from_scale(Vec2::splat(pixel_scale)) * scene.view_at(view);
                }
                let to_pixels = view_to_pixels * Affine2::from_mat2_translation(instance.matrix, instance.position);
                *placed = Placed::new(to_pixels, instance.tint, instance.blend);
            }
            for (instance, placed) in instances.iter().zip(&batch) {
                let morph = match instance.subject {
                    Subject::Morph(morph) => morph as usize,
                    Subject::Line(line) => {
                        self.add_line(scene, &scene.lines[line as usize], placed);
                        continue;
                    }
                    Subject::Flat(flat) => {
                        self.add_flat(scene, &scene.flats[flat as usize], instance);
                        continue;
                    }
                };
                let shortcut = &mut shortcuts[LEVELS * morph + level(placed.zoom.0) as usize % LEVELS];
                let parameter = instance.parameter.first();
                if !shortcut.as_ref().is_some_and(|shortcut| self.repeat(shortcut, parameter, placed)) {
                    let morph = &scene.morphs[morph];
                    self.add_instance(&morph.pose(&instance.parameter), *placed);
                    *shortcut = shortcut.take().or_else(|| self.shortcut(morph, parameter, *placed));
                }
            }
            if self.chunks.len() > MOST_CHUNKS {
                self.cache.refusal = Some(TOO_LARGE);
                break;
            }
        }
        self.shortcuts = shortcuts;
    }

    #[inline(never)]
    fn shortcut(&mut self, morph: &Morph, parameter: f32, placed: Placed) -> Option<Shortcut> {
        let (parameters, plan) = morph.linear_segment(parameter).filter(|(_, plan)| !plan.has_copies)?;
        let [track] = &plan.tracks[..] else { return None };
        let (looks, units) = ([track.looks[0], *track.looks.last()?], track.first().style.stroke.units);
        if track.has_gradient || !placed.is_solid() || looks[0].miter_limit != looks[1].miter_limit {
            return None;
        }
        // Each choice changes at most once along the blend and once with the zoom.
        let top = f32::from_bits(level(placed.zoom.0) << 23);
        let mut requests =
            looks.iter().flat_map(|look| [0.5001 * top, top].map(|zoom| (look, zoom))).map(|(look, zoom)| {
                let placed = Placed { zoom: (zoom, zoom), tint: Color::WHITE, ..placed };
                let brush = Brush::new(look, units, &placed, self.pixel_scale);
                (!brush.shows_overlap(track, look, &placed))
                    .then(|| Request { zoom: top, ..brush.request(track, look, &placed) })
            });
        let request = requests.next()?.filter(|first| requests.all(|request| request == Some(*first)))?;
        Some(Shortcut {
            per_parameter: (parameters.end - parameters.start).recip(),
            parameters,
            level: level(top),
            extent: plan.extent,
            looks,
            units,
            style: style_word(&track.first().style.stroke, looks[0].miter_limit, placed.blend),
            cover: self.cache.cover(plan, 0, request)?,
        })
    }

    /// Adds an instance by a shortcut, if that applies.
    #[inline(always)]
    fn repeat(&mut self, shortcut: &Shortcut, parameter: f32, placed: &Placed) -> bool {
        let Range { start, end } = shortcut.parameters;
        let (most, least) = placed.zoom;
        if !(start < parameter
            && parameter < end
            && level(most) == shortcut.level
            && least > 0.9999 * most
            && placed.is_solid())
        {
            return false;
        }
        if !self.is_visible(&shortcut.extent, placed) {
            self.culled += 1;
            return true;
        }
        let weight = (parameter - start) * shortcut.per_parameter;
        let Some(&mesh) = self.cache.mesh(shortcut.cover, weight) else { return false };
        let brush =
            Brush::new(&mix(shortcut.looks[0], shortcut.looks[1], weight), shortcut.units, placed, self.pixel_scale);
        self.add_draw(&mesh, placed.to_pixels.matrix2 * mesh.unit, placed, weight, &brush, shortcut.style);
        true
    }

    /// False for a transform that is degenerate or absurd, too.
    #[inline(always)]
    fn is_visible(&self, extent: &Extent, placed: &Placed) -> bool {
        let reach = extent.radius * placed.zoom.0 + extent.margin_px * self.pixel_scale;
        let Vec2 { x, y } = (placed.to_pixels.transform_point2(extent.center) - self.half_size).abs() - self.half_size;
        x <= reach && y <= reach && reach < 1e12 && placed.is_sane()
    }

    #[inline(never)]
    fn add_instance(&mut self, pose: &Pose, placed: Placed) {
        let before = self.chunks.len();
        self.moments.clear();
        if pose.plan.has_copies {
            for (placement, opacity) in pose.copies().placements() {
                self.add_copy(
                    pose,
                    &Placed::new(placed.to_pixels * placement, placed.tint.faded(opacity), placed.blend),
                );
            }
        } else {
            self.add_copy(pose, &placed);
        }
        self.culled += usize::from(self.chunks.len() == before);
    }

    fn screen(&self) -> Rect {
        Rect { min: Vec2::ZERO, max: 2.0 * self.half_size }
    }

    #[inline(never)]
    fn add_flat(&mut self, scene: &Scene, flat: &Flat, instance: &Instance) {
        let (before, pose) = (self.chunks.len(), scene.morphs[flat.morph as usize].pose(&instance.parameter));
        let lifted = |transform: Affine2| glam::Mat3::from(transform).as_dmat3();
        let view = Affine2::from_scale(Vec2::splat(self.pixel_scale)) * scene.view_at(instance.view);
        let lift =
            lifted(view) * flat.lift * lifted(Affine2::from_mat2_translation(instance.matrix, instance.position));
        let Extent { center, radius, margin_px } = pose.plan.extent;
        let frustum = Frustum { area: self.screen().grown(margin_px * self.pixel_scale), near: flat.near };
        self.moments.clear();
        for (placement, opacity) in pose.copies().placements() {
            let bounds = Rect::centered(center, Vec2::splat(2.0 * radius));
            let Some(warp) = Warp::new(lift * lifted(placement), bounds, frustum) else { continue };
            let placed = Placed::new(warp.to_pixels, instance.tint.faded(opacity), instance.blend);
            for (index, track) in pose.plan.tracks.iter().enumerate().filter(|_| placed.is_sane()) {
                self.add_part(&pose, index, track, &placed, Some(&warp));
            }
        }
        self.culled += usize::from(self.chunks.len() == before);
    }

    #[inline(never)]
    fn add_line(&mut self, scene: &Scene, line: &Polyline, placed: &Placed) {
        let points = scene.points[line.points.clone()].iter().map(|point| placed.to_pixels.transform_point2(*point));
        let colors = scene.colors[line.colors.clone()].iter().copied().chain(std::iter::repeat(Color::WHITE));
        let (bounds, width) =
            (Rect::around(points.clone().filter(|point| point.is_finite())), line.width_px * self.pixel_scale);
        if !(width > 0.0 && bounds.grown(width + 1.0).touches(self.screen())) {
            self.culled += 1;
            return;
        }
        let stroke = Stroke { width, cap: line.cap, ..Stroke::round() };
        let mesh = self.cache.line(points.zip(colors), line.closed, &stroke);
        let paints = [u32::from_le_bytes(placed.tint.to_bytes()); 2];
        let brush = Brush { tint: placed.tint, paints, half_width_px: 0.5 * width };
        let in_pixels = Placed { to_pixels: Affine2::IDENTITY, ..*placed };
        self.transient_draws.push(self.draws.len());
        self.add_draw(
            &mesh,
            Mat2::IDENTITY,
            &in_pixels,
            0.0,
            &brush,
            style_word(&stroke, stroke.miter_limit, placed.blend),
        );
    }

    fn add_copy(&mut self, pose: &Pose, placed: &Placed) {
        if self.is_visible(&pose.plan.extent, placed) {
            for (index, track) in pose.plan.tracks.iter().enumerate() {
                if pose.plan.tracks.len() == 1 || self.is_visible(&track.extent, placed) {
                    self.add_part(pose, index, track, placed, None);
                }
            }
        }
    }

    #[inline(always)]
    fn add_part(&mut self, pose: &Pose, index: usize, track: &Track, placed: &Placed, warp: Option<&Warp>) {
        let look = pose.weights.blend(|key| track.looks[key]);
        let mut brush = Brush::new(&look, track.first().style.stroke.units, placed, self.pixel_scale);
        if brush.is_invisible() {
            return;
        }
        let request = brush.request(track, &look, placed);
        let (mut mesh, mut matrix) = match self.cache.find(pose, index, request) {
            Some(mesh) => (*mesh, placed.to_pixels.matrix2 * mesh.unit),
            None => self.mesh(pose, index, request, placed),
        };
        // An outline would not keep its width in perspective.
        if warp.is_none() && brush.shows_overlap(track, &look, placed) && brush.overlaps(&mesh, placed) {
            (mesh, matrix) = self.mesh(pose, index, Request { outlined: true, ..request }, placed);
        }

        let mut style = style_word(&track.first().style.stroke, look.miter_limit, placed.blend);
        if track.has_gradient {
            let layers: [(Layer, u32); 2] =
                [(|style| &style.fill, style::FILL_GRADIENT), (|style| &style.border, style::BORDER_GRADIENT)];
            for (word, (layer, flag)) in brush.paints.iter_mut().zip(layers) {
                if let Some(address) = self.add_gradient(track, layer, &pose.weights, placed.to_pixels, brush.tint) {
                    (*word, style) = (address, style | flag);
                }
            }
        }
        if let Some(warp) = warp {
            self.draws.extend(warp.texels);
            (style, self.needs) = (style | style::WARPED, self.needs | need::WARPS);
        }
        if mesh.address & TRANSIENT != 0 {
            self.transient_draws.push(self.draws.len());
        }
        let nested = pose.weights.shares().get(2..).filter(|_| mesh.blends).unwrap_or_default();
        self.add_draw(&mesh, matrix, placed, pose.weights.second(), &brush, style | nested.len().div_ceil(2) as u32);
        if !nested.is_empty() {
            self.needs |= need::NESTS;
            self.draws.push(std::array::from_fn(|key| nested.get(key).map_or(0, |share| share.to_bits())));
        }
    }

    #[inline(always)]
    fn add_draw(&mut self, mesh: &Mesh, matrix: Mat2, placed: &Placed, weight: f32, brush: &Brush, style: u32) {
        let draw = Draw {
            matrix: matrix.to_cols_array(),
            translation: placed.to_pixels.translation.into(),
            weight: mesh.local_weight(weight),
            half_width_px: brush.half_width_px,
            fill: brush.paints[0],
            border: brush.paints[1],
            mesh: mesh.address,
            style,
        };
        let address = self.draws.len() as u32;
        self.draws.extend_from_slice(&bytemuck::cast::<Draw, [Texel; 3]>(draw));
        self.needs |= mesh.needs;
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

    /// A mesh, baked if possible, and the transform from its units to pixels.
    #[inline(never)]
    fn mesh(&mut self, pose: &Pose, index: usize, request: Request, placed: &Placed) -> (Mesh, Mat2) {
        if self.cache.find(pose, index, request).is_none() {
            self.cache.bake(pose, index, request);
        }
        if let Some(mesh) = self.cache.find(pose, index, request) {
            return (*mesh, placed.to_pixels.matrix2 * mesh.unit);
        }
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
        layer: Layer,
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
        self.needs |= need::GRADIENTS;
        Some(address)
    }
}
