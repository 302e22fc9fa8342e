//! Turns a scene into a display list: places copies, blends paints, and drops what cannot be seen.

use std::ops::Range;

use glam::Mat3;

use super::instances::{Instance, Planar, Polyline, Scene, Subject};
use crate::camera::Frustum;
use crate::color::Color;
use crate::display::{Blend, Crowd, CrowdDraw, Detail, DisplayList, Draw, Geometry, Line, Shading, Warp};
use crate::geom::{Affine2, Mat2, Rect, Vec2, stretches};
use crate::keyframes::{Weights, mix};
use crate::morph::{Extent, Look, Morph, Parameter, Plan, Pose, Track, blend_gradient, blend_stops};
use crate::shape::{Paint, Style, Units};

/// A frame is cut short at this many draws, which take 2 GB.
const MOST_DRAWS: usize = 1 << 25;
/// Spares most instances a lookup of their plan.
const RECENT_PLANS: usize = 64;
const SHORTCUTS: usize = 32;
/// Instances are placed a batch at a time and then painted: two short loops overlap in the processor
/// where one long one does not.
const BATCH: usize = 32;

/// One copy of one instance.
#[derive(Clone, Copy, Default)]
struct Placed {
    to_pixels: Affine2,
    /// The most and the least pixels to a shape unit.
    most_zoom: f32,
    least_zoom: f32,
    tint: Color,
    blend: Blend,
    instance: u32,
    copy: u16,
}

impl Placed {
    #[inline(always)]
    fn new(to_pixels: Affine2, instance: &Instance) -> Self {
        let (most_zoom, least_zoom) = stretches(to_pixels.matrix2);
        Self { to_pixels, most_zoom, least_zoom, tint: instance.tint, blend: instance.blend, instance: 0, copy: 0 }
    }

    fn copy(&self, copy: usize, to_pixels: Affine2, opacity: f32) -> Self {
        let (most_zoom, least_zoom) = stretches(to_pixels.matrix2);
        Self { to_pixels, most_zoom, least_zoom, tint: self.tint.faded(opacity), copy: copy as u16, ..*self }
    }

    /// False for a transform that is degenerate or absurd.
    #[inline(always)]
    fn is_sane(&self) -> bool {
        (1e-20..1e20).contains(&self.most_zoom)
    }
}

/// A segment of a shape with one part in plain colours, over which its weight rises evenly. Swarms are
/// mostly of such shapes, and their instances then need no search for a plan.
#[derive(Clone)]
struct Shortcut<'a> {
    parameters: Range<f32>,
    /// Where the weight is 0, and how fast it rises.
    start: f32,
    rate: f32,
    track: &'a Track,
    looks: [Look; 2],
    geometry: u32,
}

struct Resolver<'a> {
    /// Each with the id of the morph that it was looked for in.
    shortcuts: [(u64, Option<Shortcut<'a>>); SHORTCUTS],
    scene: &'a Scene,
    list: &'a mut DisplayList,
    half_size: Vec2,
    /// How far outside the picture something still counts as seen.
    slack: f32,
    /// How many members of crowds have been counted as instances.
    members: usize,
    recent: [(u64, u32); RECENT_PLANS],
}

impl Scene {
    /// Replaces what `list` holds with this scene, as it shows in a picture of the list's size and
    /// pixel scale.
    pub fn resolve(&self, list: &mut DisplayList) {
        list.clear();
        list.background = self.background;
        let (half_size, slack) = (0.5 * list.size.as_vec2(), if list.keeps_unseen { f32::MAX } else { 0.0 });
        let mut resolver = Resolver {
            scene: self,
            list,
            half_size,
            slack,
            members: 0,
            shortcuts: Default::default(),
            recent: [(0, 0); RECENT_PLANS],
        };
        let hud = self.hud.unwrap_or(self.len());
        resolver.add_instances(0..hud);
        resolver.list.hud = resolver.list.draws.len();
        resolver.add_instances(hud..self.len());
    }
}

impl<'a> Resolver<'a> {
    fn view(&self, view: u32) -> Affine2 {
        Affine2::from_scale(Vec2::splat(self.list.pixel_scale)) * self.scene.view_at(view)
    }

    fn add_instances(&mut self, range: Range<usize>) {
        let (scene, mut view, mut view_to_pixels) = (self.scene, u32::MAX, Affine2::IDENTITY);
        let mut batch = [Placed::default(); BATCH];
        for (first, instances) in range.clone().step_by(BATCH).zip(scene.instances[range].chunks(BATCH)) {
            for (instance, placed) in instances.iter().zip(&mut batch) {
                if view != instance.view {
                    (view, view_to_pixels) = (instance.view, self.view(instance.view));
                }
                *placed = Placed::new(view_to_pixels * instance.own_transform(), instance);
            }
            for (index, (instance, placed)) in (first..).zip(instances.iter().zip(&mut batch)) {
                let before = self.list.draws.len();
                placed.instance = (index + self.members) as u32;
                match instance.subject {
                    _ if before > MOST_DRAWS => {
                        return log::error!("a picture is past the limit of {MOST_DRAWS} parts");
                    }
                    Subject::Morph(morph) => {
                        self.add_shape(&scene.morphs[morph as usize], morph, &instance.parameter, placed)
                    }
                    Subject::Line(line) => self.add_line(&scene.lines[line as usize], placed),
                    Subject::Planar(planar) => self.add_planar(&scene.planars[planar as usize], instance, placed),
                    Subject::Crowd(crowd) => {
                        self.add_crowd(
                            &scene.crowds[crowd as usize],
                            placed,
                            scene.hud.is_some_and(|hud| index >= hud),
                        );
                        continue;
                    }
                }
                self.list.culled += usize::from(self.list.draws.len() == before);
            }
        }
    }

    #[inline(always)]
    fn is_visible(&self, extent: &Extent, placed: &Placed) -> bool {
        let reach = extent.radius * placed.most_zoom + extent.margin_px * self.list.pixel_scale;
        let Vec2 { x, y } = (placed.to_pixels.transform_point2(extent.center) - self.half_size).abs() - self.half_size;
        x.max(y) - self.slack <= reach && (x + y).is_finite() && reach < 1e12 && placed.is_sane()
    }

    fn screen(&self) -> Rect {
        Rect { min: Vec2::ZERO, max: 2.0 * self.half_size }
    }

    /// The index of the geometry of the first track of `plan`. The others follow it.
    #[inline(always)]
    fn first_geometry(&mut self, plan: &Plan) -> u32 {
        let slot = plan.id as usize % RECENT_PLANS;
        if self.recent[slot].0 != plan.id {
            self.recent[slot] = (plan.id, self.list_plan(plan));
        }
        self.recent[slot].1
    }

    #[inline(never)]
    fn list_plan(&mut self, plan: &Plan) -> u32 {
        let DisplayList { plans, geometries, .. } = &mut *self.list;
        *plans.entry(plan.id).or_insert_with(|| {
            geometries.extend(plan.tracks.iter().cloned().map(Geometry::Track));
            (geometries.len() - plan.tracks.len()) as u32
        })
    }

    #[inline(always)]
    fn add_shape(&mut self, morph: &'a Morph, slot: u32, parameter: &Parameter, placed: &Placed) {
        let (slot, at) = (slot as usize % SHORTCUTS, parameter.first());
        match &self.shortcuts[slot] {
            (id, Some(own)) if *id == morph.id() && own.parameters.start < at && at < own.parameters.end => {
                if self.is_visible(&own.track.extent, placed) {
                    let weight = (at - own.start) * own.rate;
                    let look = mix(own.looks[0], own.looks[1], weight);
                    add_part(self.list, own.track, own.geometry, (weight, &look), placed, None);
                }
            }
            (id, _) => {
                if *id != morph.id() {
                    self.shortcuts[slot] = (morph.id(), self.shortcut(morph, at));
                }
                self.add_copies(&morph.pose(parameter), placed);
            }
        }
    }

    #[inline(never)]
    fn shortcut(&mut self, morph: &'a Morph, parameter: f32) -> Option<Shortcut<'a>> {
        let (parameters, plan) = morph.linear_segment(parameter).filter(|(_, plan)| !plan.has_copies)?;
        let [track] = &plan.tracks[..] else { return None };
        let (start, rate) = if track.keys.len() == 1 {
            (0.0, 0.0)
        } else {
            (parameters.start, (parameters.end - parameters.start).recip())
        };
        let geometry = (!track.has_detail()).then(|| self.first_geometry(plan))?;
        Some(Shortcut { parameters, start, rate, track, looks: track.end_looks(), geometry })
    }

    #[inline(never)]
    fn add_copies(&mut self, pose: &Pose, placed: &Placed) {
        let mut details = None;
        if !pose.plan.has_copies {
            return self.add_copy(pose, placed, &mut details);
        }
        for (copy, (placement, opacity)) in pose.copies().placements().enumerate() {
            self.add_copy(pose, &placed.copy(copy, placed.to_pixels * placement, opacity), &mut details);
        }
    }

    /// `details` is where those of this instance start, once an earlier copy has added them.
    #[inline(always)]
    fn add_copy(&mut self, pose: &Pose, placed: &Placed, details: &mut Option<u32>) {
        if self.is_visible(&pose.plan.extent, placed) {
            let details = *details.get_or_insert_with(|| self.add_details(pose, None));
            self.add_parts(pose, placed, details, false);
        }
    }

    #[inline(always)]
    fn add_parts(&mut self, pose: &Pose, placed: &Placed, mut next_detail: u32, is_warped: bool) {
        for (geometry, track) in (self.first_geometry(pose.plan)..).zip(&pose.plan.tracks) {
            let detail = (is_warped || track.has_detail()).then_some(next_detail);
            next_detail += u32::from(detail.is_some());
            if is_warped || self.is_visible(&track.extent, placed) {
                add_part(
                    self.list,
                    track,
                    geometry,
                    (pose.weights.second(), &track.look(&pose.weights)),
                    placed,
                    detail,
                );
            }
        }
    }

    /// Adds the details of each track that needs any, and gives the index of the first.
    fn add_details(&mut self, pose: &Pose, warp: Option<Warp>) -> u32 {
        let (start, weights) = (self.list.details.len() as u32, pose.weights);
        for track in pose.plan.tracks.iter().filter(|track| warp.is_some() || track.has_detail()) {
            let fill = self.add_shading(track, &weights, |style| &style.fill);
            let border = self.add_shading(track, &weights, |style| &style.border);
            self.list.details.push(Detail { weights, fill, border, image: None, warp });
        }
        start
    }

    #[inline(always)]
    fn add_shading(
        &mut self,
        track: &Track,
        weights: &Weights,
        paint: fn(&Style) -> &Option<Paint>,
    ) -> Option<Shading> {
        let in_key = |key: usize| paint(&track.keys[key].style).as_ref()?.gradient();
        let first = in_key(0)?;
        let in_key = |key| in_key(key).unwrap_or(first);
        let ((mut to_ray, focus), start) = (blend_gradient(weights, in_key).unit_frame(), self.list.stops.len());
        to_ray.translation -= focus;
        self.list.stops.extend(blend_stops(weights, in_key));
        Some(Shading { to_ray, focus, kind: first.kind, spread: first.spread, stops: start..self.list.stops.len() })
    }

    #[inline(never)]
    fn add_crowd(&mut self, crowd: &'a Crowd, whole: &Placed, is_hud: bool) {
        let (state, morph) = (crowd.state(), crowd.morph());
        // Dashes in pixels and stretched borders need a mesh for each member.
        let styles = morph.shape().points.values().flat_map(|figure| &figure.parts).map(|part| &part.style);
        let is_uneven = whole.least_zoom < 0.999 * whole.most_zoom;
        let is_each_its_own = |style: &Style| match style.stroke.units {
            Units::Px => style.is_dashed(),
            Units::Shape => is_uneven && style.border.is_some(),
        };
        if self.list.keeps_crowds && (state.is_lent || !styles.into_iter().any(is_each_its_own)) {
            let (transform, tint, blend, draws_before) =
                (whole.to_pixels, whole.tint, whole.blend, self.list.draws.len());
            return self.list.crowds.push(CrowdDraw {
                crowd: crowd.clone(),
                transform,
                tint,
                blend,
                draws_before,
                is_hud,
            });
        }
        for (index, member) in (whole.instance..).zip(&state.members) {
            let (before, mut placed) =
                (self.list.draws.len(), whole.copy(0, whole.to_pixels * member.transform(), 1.0));
            if before > MOST_DRAWS {
                return log::error!("a picture is past the limit of {MOST_DRAWS} parts");
            }
            (placed.tint, placed.instance) = (placed.tint * Color::from(member.tint), index);
            self.add_shape(morph, 0, &member.parameter.into(), &placed);
            self.list.culled += usize::from(self.list.draws.len() == before);
        }
        self.members += state.members.len();
    }

    #[inline(never)]
    fn add_planar(&mut self, planar: &Planar, instance: &Instance, placed: &Placed) {
        let pose = self.scene.morphs[planar.morph as usize].pose(&instance.parameter);
        let homogeneous = |transform: Affine2| Mat3::from(transform).as_dmat3();
        let to_pixels = homogeneous(self.view(instance.view)) * planar.to_view * homogeneous(instance.own_transform());
        let Extent { center, radius, margin_px } = pose.plan.extent;
        let frustum = Frustum { area: self.screen().grown(margin_px * self.list.pixel_scale), near: planar.near };
        for (copy, (placement, opacity)) in pose.copies().placements().enumerate() {
            let bounds = Rect::centered(center, Vec2::splat(2.0 * radius));
            let Some((flat, warp)) = Warp::split(to_pixels * homogeneous(placement), bounds, frustum) else { continue };
            let placed = placed.copy(copy, flat, opacity);
            if placed.is_sane() {
                let details = self.add_details(&pose, Some(warp));
                self.add_parts(&pose, &placed, details, true);
            }
        }
    }

    #[inline(never)]
    fn add_line(&mut self, line: &Polyline, placed: &Placed) {
        let points =
            self.scene.points[line.points.clone()].iter().map(|point| placed.to_pixels.transform_point2(*point));
        let bounds = Rect::around(points.clone().filter(|point| point.is_finite()));
        let (width, border) = (line.width_px * self.list.pixel_scale, placed.tint.to_bytes());
        if !(width > 0.0 && border[3] > 0 && bounds.grown(width + 1.0).touches(self.screen())) {
            return;
        }
        let (list, colors) = (&mut *self.list, &self.scene.colors[line.colors.clone()]);
        let (first_point, first_color) = (list.points.len(), list.colors.len());
        list.points.extend(points);
        if colors.iter().any(|color| *color != Color::WHITE) {
            list.colors.extend_from_slice(colors);
        }
        list.draws.push(Draw {
            matrix: Mat2::IDENTITY,
            translation: Vec2::ZERO,
            zoom: 1.0,
            weight: 0.0,
            fill: [0; 4],
            border,
            half_width: 0.5 * width,
            geometry: list.geometries.len() as u32,
            detail: None,
            instance: placed.instance,
            copy: 0,
            blend: placed.blend,
            is_stretched: false,
        });
        let (points, colors) = (first_point..list.points.len(), first_color..list.colors.len());
        list.geometries.push(Geometry::Line(Line { points, colors, cap: line.cap, closed: line.closed }));
    }
}

#[inline(always)]
fn add_part(
    list: &mut DisplayList,
    track: &Track,
    geometry: u32,
    (weight, look): (f32, &Look),
    placed: &Placed,
    detail: Option<u32>,
) {
    let (fill, border) =
        ((look.fill * placed.tint).faded(look.opacity), (look.border * placed.tint).faded(look.opacity));
    let (fill, border) = (fill.to_bytes(), border.to_bytes());
    let scales = track.border_units == Some(Units::Shape);
    let unit = if scales { placed.most_zoom.midpoint(placed.least_zoom) } else { list.pixel_scale };
    if fill[3] | border[3] != 0 {
        list.draws.push(Draw {
            matrix: placed.to_pixels.matrix2,
            translation: placed.to_pixels.translation,
            zoom: placed.most_zoom,
            weight,
            fill,
            border,
            half_width: 0.5 * look.width * unit,
            geometry,
            detail,
            instance: placed.instance,
            copy: placed.copy,
            blend: placed.blend,
            is_stretched: scales && (placed.most_zoom - placed.least_zoom) * look.width > 0.25,
        });
    }
}
