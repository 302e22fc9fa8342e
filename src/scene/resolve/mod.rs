//! Turns a scene into a display list: places copies, blends paints, and drops what cannot be seen.

mod groups;
mod layers;
mod paints;
mod resolver;
mod surfaces;

use std::ops::Range;
use std::sync::Arc;

use groups::{Walk, homogeneous};
use paints::add_part;
use resolver::{MOST_DRAWS, Placed, RECENT_PLANS, Resolver, SHORTCUTS, Shortcut};
use surfaces::Laid;

use super::instances::{Instance, Planar, Polyline, Posed, Scene, Subject};
use crate::camera::Frustum;
use crate::color::Color;
use crate::display::{Blend, Crowd, CrowdDraw, DisplayList, Draw, Geometry, Layer, Line};
use crate::geom::{Affine2, Mat2, Rect, Vec2};
use crate::keyframes::{Weights, mix};
use crate::morph::{Mix, Morph, Parameter, Track};
use crate::shape::{Style, Units};

/// Instances are placed a batch at a time and then painted: two short loops overlap in the processor
/// where one long one does not.
const BATCH: usize = 32;

impl Scene {
    /// Replaces what `list` holds with this scene, as it shows in a picture of the list's size and
    /// pixel scale.
    pub fn resolve(&self, list: &mut DisplayList) {
        list.clear();
        (list.background, list.moment) = (self.background, self.moment);
        let (half_size, slack) = (0.5 * list.size.as_vec2(), if list.keeps_unseen { f32::MAX } else { 0.0 });
        let mut resolver = Resolver {
            scene: self,
            skeleton: std::mem::take(&mut list.skeleton),
            list,
            half_size,
            slack,
            members: 0,
            material: None,
            member: 0,
            shortcuts: Default::default(),
            recent: [(0, 0); RECENT_PLANS],
        };
        let hud = self.hud.unwrap_or(self.len());
        resolver.add_by_material(0..hud);
        resolver.list.hud = resolver.list.draws.len();
        resolver.add_by_material(hud..self.len());
        resolver.list.skeleton = resolver.skeleton;
    }
}

impl<'a> Resolver<'a> {
    fn view(&self, view: u32) -> Affine2 {
        Affine2::from_scale(Vec2::splat(self.list.pixel_scale)) * self.scene.view_at(view)
    }

    /// Cuts `range` where the scene's material changes.
    fn add_by_material(&mut self, Range { mut start, end }: Range<usize>) {
        let changes = &self.scene.materials;
        for (first, material) in &changes[changes.partition_point(|(first, _)| *first < start)..] {
            if *first < end {
                self.add_instances(std::mem::replace(&mut start, *first)..*first);
                self.material = material.as_ref();
            }
        }
        self.add_instances(start..end);
    }

    fn add_instances(&mut self, range: Range<usize>) {
        let (scene, mut view, mut view_to_pixels) = (self.scene, u32::MAX, Affine2::IDENTITY);
        let has_material = self.material.is_some();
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
                    _ if self.is_full() => return log::error!("a picture is past the limit of {MOST_DRAWS} parts"),
                    Subject::Morph(morph) if instance.blend <= Blend::Additive && !has_material => {
                        self.add_shape(&scene.morphs[morph as usize], morph, &instance.parameter, placed)
                    }
                    Subject::Crowd(crowd) if instance.blend <= Blend::Additive => {
                        let is_hud = scene.hud.is_some_and(|hud| index >= hud);
                        self.add_crowd(&scene.crowds[crowd as usize], placed, Some(is_hud));
                        continue;
                    }
                    _ => self.add_other(instance, placed),
                }
                self.list.culled += usize::from(self.list.draws.len() == before);
            }
        }
    }

    #[inline(never)]
    fn add_other(&mut self, instance: &Instance, placed: &Placed) {
        let scene = self.scene;
        if placed.blend > Blend::Additive {
            return self.add_blended(placed, |own, placed| {
                own.add_other(instance, placed);
                own.screen()
            });
        }
        match instance.subject {
            Subject::Morph(morph) => {
                self.add_any_shape(&scene.morphs[morph as usize], morph, &instance.parameter, placed)
            }
            Subject::Posed(posed) => self.add_posed(&scene.poses[posed as usize], instance, placed, None),
            Subject::Planar(planar) => self.add_posed(
                &scene.planars[planar as usize].posed,
                instance,
                placed,
                Some(&scene.planars[planar as usize]),
            ),
            Subject::Part(part) => self.add_lone_part(&scene.parts[part as usize], placed),
            Subject::Line(line) => self.add_line(&scene.lines[line as usize], placed),
            Subject::Crowd(crowd) => self.add_crowd(&scene.crowds[crowd as usize], placed, None),
        }
    }

    /// Gives what `add` lists an instance's blend mode, as one picture.
    fn add_blended(&mut self, placed: &Placed, add: impl FnOnce(&mut Self, &Placed) -> Rect) {
        let (mark, bounds) = (self.mark(), add(self, &Placed { blend: Blend::Normal, ..*placed }));
        self.close(mark, Layer { blend: placed.blend, ..Layer::new(0..0, bounds) }, true, None);
    }

    #[inline(always)]
    fn add_any_shape(&mut self, morph: &'a Morph, slot: u32, parameter: &Parameter, placed: &Placed) {
        match self.material {
            Some(_) => self.add_walk(&Walk::of(morph, placed), parameter, None),
            None => self.add_shape(morph, slot, parameter, placed),
        }
    }

    /// For when the scene has set no material.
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
                let rig = morph.rig();
                match (rig.is_plain && self.list.origins.is_none()).then(|| rig.own.mix(parameter)) {
                    Some(mix) if mix.plan.movers.is_none() => self.add_copies(&mix, placed),
                    _ => self.add_walk(&Walk::of(morph, placed), parameter, None),
                }
            }
        }
    }

    #[inline(never)]
    fn shortcut(&mut self, morph: &'a Morph, parameter: f32) -> Option<Shortcut<'a>> {
        let (parameters, plan) =
            morph.rig().own.linear_segment(parameter).filter(|(_, plan)| morph.rig().is_plain && !plan.has_copies)?;
        let [track] = &plan.tracks[..] else { return None };
        let (start, rate) = if track.keys.len() == 1 {
            (0.0, 0.0)
        } else {
            (parameters.start, (parameters.end - parameters.start).recip())
        };
        let geometry = (!track.has_detail() && track.oklab.is_none() && self.list.origins.is_none())
            .then(|| self.first_geometry(plan))?;
        Some(Shortcut { parameters, start, rate, track, looks: track.end_looks(), geometry })
    }

    #[inline(never)]
    fn add_copies(&mut self, pose: &Mix, placed: &Placed) {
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
    fn add_copy(&mut self, pose: &Mix, placed: &Placed, details: &mut Option<u32>) {
        if self.is_visible(&pose.plan.extent, placed) {
            let mut next_detail = *details.get_or_insert_with(|| self.add_details(pose, placed));
            for (geometry, track) in (self.first_geometry(pose.plan)..).zip(&pose.plan.tracks) {
                let detail = track.has_detail().then_some(next_detail);
                next_detail += u32::from(detail.is_some());
                if self.is_visible(&track.extent, placed) {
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
    }

    /// Adds the details of each track that needs any, and gives the index of the first.
    fn add_details(&mut self, pose: &Mix, placed: &Placed) -> u32 {
        let start = self.list.details.len() as u32;
        for track in pose.plan.tracks.iter().filter(|track| track.has_detail()) {
            self.add_detail(track, &pose.weights, placed, None);
        }
        start
    }

    /// `is_hud` is `None` within a layer, where a crowd cannot be listed whole.
    #[inline(never)]
    fn add_crowd(&mut self, crowd: &'a Crowd, whole: &Placed, is_hud: Option<bool>) {
        let (state, morph) = (crowd.state(), crowd.morph());
        // Dashes in pixels and stretched borders need a mesh for each member.
        let styles = morph.shape().figures().flat_map(|figure| &figure.parts).map(|part| &part.style);
        let is_uneven = whole.least_zoom < 0.999 * whole.most_zoom;
        let is_each_its_own = |style: &Style| match style.stroke.units {
            Units::Px => style.is_dashed(),
            Units::Shape => is_uneven && style.border.is_some(),
        };
        if let Some(is_hud) = is_hud.filter(|_| self.list.keeps_crowds && !morph.rig().has_pictures)
            && (state.is_lent || !styles.into_iter().any(is_each_its_own))
        {
            let (transform, tint, blend, draws_before) =
                (whole.to_pixels, whole.tint, whole.blend, self.list.draws.len());
            let surface = self.material.or(morph.shape().material.as_ref()).map(|material| {
                let (bounds, parameters) = (morph.bounds(), &morph.shape().parameters);
                let laid = Laid { material, to_pixels: transform, bounds, parameter: 0.0, parameters };
                self.list.surfaces.push(self.surface(&laid, &morph.rig().defaults));
                self.list.surfaces.len() as u32 - 1
            });
            return self.list.crowds.push(CrowdDraw {
                surface,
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
            if self.is_full() {
                return log::error!("a picture is past the limit of {MOST_DRAWS} parts");
            }
            (placed.tint, placed.instance) = (placed.tint * Color::from(member.tint), index);
            self.member = index - whole.instance;
            self.add_any_shape(morph, 0, &member.parameter.into(), &placed);
            self.list.culled += usize::from(self.list.draws.len() == before);
        }
        (self.members, self.member) = (self.members + state.members.len(), 0);
    }

    fn add_posed(&mut self, posed: &Posed, instance: &Instance, placed: &Placed, planar: Option<&Planar>) {
        let (scene, morph) = (self.scene, &self.scene.morphs[posed.morph as usize]);
        let rig = morph.rig();
        let slots = Some(&scene.values[posed.slots.clone()]).filter(|slots| !slots.is_empty());
        let turns = slots.map_or(0.0, |slots| slots[rig.spin]);
        let spin = if turns == 0.0 { Affine2::IDENTITY } else { Affine2::from_angle(turns * std::f32::consts::TAU) };
        let plane = planar.map(|planar| {
            let to_pixels =
                homogeneous(self.view(instance.view)) * planar.to_view * homogeneous(instance.own_transform() * spin);
            (to_pixels, Frustum { area: self.screen(), near: planar.near })
        });
        let (placed, colors) =
            (Placed { to_pixels: placed.to_pixels * spin, ..*placed }, &scene.recolors[posed.colors.clone()]);
        self.add_walk(&Walk { colors, plane: plane.as_ref(), ..Walk::of(morph, &placed) }, &instance.parameter, slots);
    }

    #[inline(never)]
    fn add_walk(&mut self, walk: &Walk, parameter: &Parameter, slots: Option<&[f32]>) {
        if walk.placed.blend == Blend::Normal || !walk.rig.has_pictures {
            self.add_rigged(walk, parameter, slots);
        } else {
            self.add_blended(&walk.placed, |own, placed| {
                own.add_rigged(&Walk { placed: *placed, ..*walk }, parameter, slots)
            });
        }
    }

    fn add_lone_part(&mut self, track: &Arc<Track>, placed: &Placed) {
        if track.vertices > 0 && self.is_visible(&track.extent, placed) {
            let detail = track.has_detail().then(|| self.add_detail(track, &Weights::ONE, placed, None));
            let geometry = self.list.geometries.len() as u32;
            self.list.geometries.push(Geometry::Track(track.clone()));
            let mark = self.mark();
            add_part(self.list, track, geometry, (0.0, &track.look(&Weights::ONE)), placed, detail);
            self.lay_on_still(mark, placed.to_pixels, track.bounds);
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
        let mark = self.mark();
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
        self.lay_on_still(mark, Affine2::IDENTITY, bounds.grown(0.5 * width));
    }
}
