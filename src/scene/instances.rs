//! The instances of a scene, and the lists that they refer to.

use std::ops::Range;
use std::sync::Arc;

use glam::DMat3;
use rustc_hash::FxHashMap;

use crate::color::Color;
use crate::display::{Blend, Crowd, Moment};
use crate::geom::{Affine2, Mat2, Vec2, vec2};
use crate::morph::{Morph, Parameter, Pose, Track};
use crate::shape::{Cap, Material, UniformValue};

/// One drawing of a shape. Its methods can be chained in any order.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub(crate) matrix: Mat2,
    pub(crate) tint: Color,
    pub(crate) position: Vec2,
    pub(crate) parameter: Parameter,
    pub(crate) blend: Blend,
    pub(crate) subject: Subject,
    pub(crate) view: u32,
}

/// What an instance draws, by its index in one of the scene's lists.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Morph(u32),
    Posed(u32),
    Part(u32),
    Line(u32),
    Planar(u32),
    Crowd(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Polyline {
    /// In the scene's list.
    pub points: Range<usize>,
    /// In the scene's list: one for each point, or none.
    pub colors: Range<usize>,
    pub width_px: f32,
    pub cap: Cap,
    pub closed: bool,
}

/// A shape with a [`Pose`]'s values and colours, all in the scene's lists. Without a pose it has none.
#[derive(Clone, Debug)]
pub(crate) struct Posed {
    pub morph: u32,
    pub slots: Range<usize>,
    pub colors: Range<usize>,
}

/// A shape in a plane of its own.
#[derive(Clone, Debug)]
pub(crate) struct Planar {
    pub posed: Posed,
    /// From the plane to the view, in homogeneous coordinates.
    pub to_view: DMat3,
    pub near: f64,
}

impl Instance {
    #[inline]
    pub(super) fn new(subject: Subject, view: usize) -> Self {
        Self {
            matrix: Mat2::IDENTITY,
            tint: Color::WHITE,
            position: Vec2::ZERO,
            parameter: Parameter::default(),
            blend: Blend::Normal,
            subject,
            view: view as u32,
        }
    }

    #[inline]
    pub(super) fn own_transform(&self) -> Affine2 {
        Affine2::from_mat2_translation(self.matrix, self.position)
    }

    /// Puts the shape's origin at `position`.
    #[inline]
    pub fn at(&mut self, position: impl Into<Vec2>) -> &mut Self {
        self.position = position.into();
        self
    }

    /// Sets the parameter `t`. Unless given it is 0, or that of the pose.
    #[inline]
    pub fn morph(&mut self, parameter: impl Into<Parameter>) -> &mut Self {
        self.parameter = parameter.into();
        self
    }

    /// Scales the shape about its origin. Borders in pixels keep their width.
    #[inline]
    pub fn scale(&mut self, factor: f32) -> &mut Self {
        self.matrix *= factor;
        self
    }

    /// Scales the shape along its own axes.
    #[inline]
    pub fn stretch(&mut self, x: f32, y: f32) -> &mut Self {
        self.matrix *= Mat2::from_diagonal(vec2(x, y));
        self
    }

    /// Turns the shape clockwise about its origin.
    #[inline]
    pub fn rotate(&mut self, radians: f32) -> &mut Self {
        self.matrix = Mat2::from_angle(radians) * self.matrix;
        self
    }

    /// Replaces position, scale and rotation with any affine transform.
    #[inline]
    pub fn transform(&mut self, transform: Affine2) -> &mut Self {
        (self.matrix, self.position) = (transform.matrix2, transform.translation);
        self
    }

    /// Stretches a shape that runs along x, from 0 to `length`, between two points, and keeps its
    /// thickness. This replaces position, scale and rotation.
    #[inline]
    pub fn span(&mut self, from: impl Into<Vec2>, to: impl Into<Vec2>, length: f32) -> &mut Self {
        self.transform(crate::geom::span(from.into(), to.into(), length))
    }

    /// Multiplies every colour by `color`.
    #[inline]
    pub fn tint(&mut self, color: Color) -> &mut Self {
        self.tint = self.tint * color;
        self
    }

    /// Multiplies every alpha by `opacity`.
    #[inline]
    pub fn fade(&mut self, opacity: f32) -> &mut Self {
        self.tint = self.tint.faded(opacity);
        self
    }

    /// Sets the blend mode.
    #[inline]
    pub fn blend(&mut self, blend: Blend) -> &mut Self {
        self.blend = blend;
        self
    }

    /// Short for `blend(Blend::Additive)`.
    #[inline]
    pub fn additive(&mut self) -> &mut Self {
        self.blend(Blend::Additive)
    }
}

/// Whatever can hand a scene a [`Morph`].
pub trait Drawable {
    /// A number that tells it from everything else that can be drawn.
    fn identity(&self) -> u64;
    /// What to draw. A scene asks once between one [`clear`](Scene::clear) and the next.
    fn current(&self) -> Morph;
    /// The pose to draw it in. Without one, its parameters are at their defaults.
    #[inline]
    fn pose(&self) -> Option<&Pose> {
        None
    }
}

impl Drawable for crate::morph::Switch {
    #[inline]
    fn identity(&self) -> u64 {
        self.pose().identity()
    }

    fn current(&self) -> Morph {
        self.pose().current()
    }

    #[inline]
    fn pose(&self) -> Option<&Pose> {
        Some(Self::pose(self))
    }
}

impl Drawable for Pose {
    #[inline]
    fn identity(&self) -> u64 {
        self.morph().id()
    }

    fn current(&self) -> Morph {
        self.morph().clone()
    }

    #[inline]
    fn pose(&self) -> Option<&Pose> {
        Some(self)
    }
}

impl Drawable for Morph {
    #[inline]
    fn identity(&self) -> u64 {
        self.id()
    }

    fn current(&self) -> Morph {
        self.clone()
    }
}

#[cfg(feature = "window")]
pub(crate) type Mark = ([usize; 12], Option<usize>);

/// Instances in painter's order, the first lowest.
///
/// Coordinates are pixels from the top left corner until [`set_view`](Self::set_view) says
/// otherwise. Reuse one scene from frame to frame, and it allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// What the picture is cleared to. A host that owns the render pass does its own clearing.
    pub background: Color,
    /// What materials are told. An app and an export set it for each frame.
    pub moment: Moment,
    pub(crate) instances: Vec<Instance>,
    pub(crate) morphs: Vec<Morph>,
    pub(crate) poses: Vec<Posed>,
    pub(crate) values: Vec<f32>,
    pub(crate) recolors: Vec<(usize, Color)>,
    pub(super) parts: Vec<Arc<Track>>,
    pub(crate) lines: Vec<Polyline>,
    pub(crate) planars: Vec<Planar>,
    pub(super) crowds: Vec<Crowd>,
    pub(crate) points: Vec<Vec2>,
    pub(crate) colors: Vec<Color>,
    /// Each with the first instance that it is for.
    pub(super) materials: Vec<(usize, Option<Material>)>,
    pub(crate) uniforms: Vec<(String, UniformValue)>,
    /// The first instance that effects leave alone.
    pub(crate) hud: Option<usize>,
    /// View 0 is the identity, and is not listed.
    pub(super) views: Vec<Affine2>,
    slots: FxHashMap<u64, u32>,
}

impl Scene {
    /// An empty scene with a transparent background.
    pub fn new() -> Self {
        Self::default()
    }

    /// Removes every instance and resets the view and the material. The background stays.
    pub fn clear(&mut self) {
        self.instances.clear();
        self.morphs.clear();
        self.materials.clear();
        self.hud = None;
        self.poses.clear();
        self.values.clear();
        self.recolors.clear();
        self.parts.clear();
        self.lines.clear();
        self.planars.clear();
        self.crowds.clear();
        self.points.clear();
        self.colors.clear();
        self.views.clear();
        self.slots.clear();
    }

    /// Adds `shape` on top, at the origin, and returns the instance to place it with.
    #[inline]
    pub fn draw(&mut self, shape: &impl Drawable) -> &mut Instance {
        let Some(pose) = shape.pose() else {
            let morph = self.slot(shape);
            return self.add(Subject::Morph(morph));
        };
        let posed = self.posed(shape);
        self.poses.push(posed);
        self.add(Subject::Posed(self.poses.len() as u32 - 1)).morph(pose.slots[0])
    }

    pub(super) fn posed(&mut self, shape: &impl Drawable) -> Posed {
        let (slots, colors) = (self.values.len(), self.recolors.len());
        if let Some(pose) = shape.pose() {
            self.values.extend_from_slice(&pose.slots);
            self.recolors.extend_from_slice(&pose.colors);
        }
        Posed { morph: self.slot(shape), slots: slots..self.values.len(), colors: colors..self.recolors.len() }
    }

    /// Adds all of `crowd` on top. The instance places and tints it as a whole; its parameter is not used.
    pub fn crowd(&mut self, crowd: &Crowd) -> &mut Instance {
        self.crowds.push(crowd.clone());
        self.add(Subject::Crowd(self.crowds.len() as u32 - 1))
    }

    #[inline]
    pub(super) fn add(&mut self, subject: Subject) -> &mut Instance {
        self.instances.push_mut(Instance::new(subject, self.views.len()))
    }

    #[inline]
    pub(super) fn slot(&mut self, shape: &impl Drawable) -> u32 {
        match self.slots.get(&shape.identity()) {
            Some(slot) => *slot,
            None => self.admit(shape.identity(), shape.current()),
        }
    }

    #[cold]
    fn admit(&mut self, identity: u64, morph: Morph) -> u32 {
        self.morphs.push(morph);
        *self.slots.entry(identity).or_insert(self.morphs.len() as u32 - 1)
    }

    /// Sets the transform from the coordinates of all that is drawn from now on to pixels.
    pub fn set_view(&mut self, to_pixels: Affine2) {
        self.views.push(to_pixels);
    }

    /// Keeps all that is drawn from now on clear of [effects](crate::render::Effect).
    pub fn start_hud(&mut self) {
        self.hud.get_or_insert(self.instances.len());
    }

    /// The transform that [`set_view`](Self::set_view) last set.
    pub fn view(&self) -> Affine2 {
        self.view_at(self.views.len() as u32)
    }

    #[inline]
    pub(crate) fn view_at(&self, view: u32) -> Affine2 {
        view.checked_sub(1).map_or(Affine2::IDENTITY, |index| self.views[index as usize])
    }

    /// Where the lists end now, to go back to with [`rewind`](Self::rewind).
    #[cfg(feature = "window")]
    pub(crate) fn mark(&self) -> Mark {
        let Self {
            instances,
            views,
            lines,
            planars,
            crowds,
            points,
            colors,
            poses,
            values,
            recolors,
            parts,
            materials,
            ..
        } = self;
        (
            [
                instances.len(),
                views.len(),
                lines.len(),
                planars.len(),
                crowds.len(),
                points.len(),
                colors.len(),
                poses.len(),
                values.len(),
                recolors.len(),
                parts.len(),
                materials.len(),
            ],
            self.hud,
        )
    }

    #[cfg(feature = "window")]
    pub(crate) fn rewind(
        &mut self,
        ([instances, views, lines, planars, crowds, points, colors, poses, values, recolors, parts, materials], hud): Mark,
    ) {
        self.poses.truncate(poses);
        self.values.truncate(values);
        self.recolors.truncate(recolors);
        self.materials.truncate(materials);
        self.hud = hud;
        self.instances.truncate(instances);
        self.views.truncate(views);
        self.parts.truncate(parts);
        self.lines.truncate(lines);
        self.planars.truncate(planars);
        self.crowds.truncate(crowds);
        self.points.truncate(points);
        self.colors.truncate(colors);
    }

    /// How many instances it holds.
    pub fn len(&self) -> usize {
        self.instances.len()
    }

    /// Whether it holds no instance.
    pub fn is_empty(&self) -> bool {
        self.instances.is_empty()
    }
}
