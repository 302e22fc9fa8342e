//! Drawing in space, through a perspective camera.

use std::ops::RangeInclusive;

use glam::{DMat3, DVec3};

use super::basics::Line;
use super::instances::{Drawable, Instance, Planar, Scene, Subject};
use crate::camera::{Frustum, Lens, Perspective, Placement, flatten};
use crate::color::Color;
use crate::geom::{Rect, Vec2};
use crate::keyframes::mix;

/// How far a curve's chords may be seen to lie from it, in pixels.
const FLATNESS: f64 = 0.15;
/// A curve is cut into this many pieces, which are then halved at most so often.
const FIRST_PIECES: u32 = 12;
const MOST_HALVINGS: u32 = 40;
/// Bounds the work on a curve that is not smooth.
const MOST_POINTS: usize = 1 << 14;

/// Adds things that have depth to a scene. They keep painter's order, so draw the furthest first.
///
/// ```
/// use vecmorph::prelude::*;
///
/// # let (mut scene, star) = (Scene::new(), Morph::new(vecmorph::builtin::shape("star")?));
/// let camera = Perspective::looking([0.0, -40.0, -90.0], [0.0; 3], [0.0, -1.0, 0.0]);
/// let mut stage = scene.stage(&camera, Rect::new(0.0, 0.0, 1280.0, 720.0));
/// stage.curve(0.0..=20.0, |t| dvec3(30.0 * t.cos(), t, 30.0 * t.sin())).width(2.0);
/// stage.draw(&star, Placement::at([0.0; 3]).yaw(0.8)).morph(1.0);
/// # Ok::<(), vecmorph::Error>(())
/// ```
pub struct Stage<'a> {
    /// For whatever is flat on the screen, such as labels.
    pub scene: &'a mut Scene,
    /// Says where a point shows.
    pub lens: Lens,
    frustum: Frustum,
}

impl Scene {
    /// Draws through `camera` onto `viewport`, which is in the coordinates of the present
    /// [view](Self::set_view). As with any view, what lies outside it is not hidden.
    pub fn stage(&mut self, camera: &Perspective, viewport: Rect) -> Stage<'_> {
        // Lines are cut well outside the viewport, so that their ends are never seen.
        let frustum = Frustum { area: viewport.grown(viewport.size().max_element()), near: camera.near };
        Stage { scene: self, lens: camera.lens(viewport), frustum }
    }
}

impl Stage<'_> {
    /// Adds a flat shape, in perspective. The instance's own transform applies within its plane.
    /// Borders in pixels keep their width. Seen exactly edge on, it is not drawn.
    pub fn draw(&mut self, shape: &impl Drawable, Placement { position, rotation, scale }: Placement) -> &mut Instance {
        let [across, down] = [DVec3::X, DVec3::Y].map(|axis| self.lens.homogeneous_vector(rotation * axis * scale));
        let to_view = DMat3::from_cols(across, down, self.lens.homogeneous(position));
        let (posed, t) = (self.scene.posed(shape), shape.pose().map_or(0.0, |pose| pose.slots[0]));
        self.scene.planars.push(Planar { posed, to_view, near: self.lens.near });
        self.scene.add(Subject::Planar(self.scene.planars.len() as u32 - 1)).morph(t)
    }

    /// Adds a shape that faces the screen and keeps its size at any distance. One that is before the
    /// near plane is not drawn.
    pub fn marker(&mut self, shape: &impl Drawable, position: impl Into<DVec3>) -> &mut Instance {
        self.scene.draw(shape).at(self.lens.project(position).unwrap_or(Vec2::NAN))
    }

    /// Adds a line through `points`, of one width in pixels, cut off at the near plane.
    pub fn polyline(&mut self, points: impl IntoIterator<Item = DVec3>) -> Line<'_> {
        self.shaded_line(points.into_iter().map(|point| (point, Color::WHITE)))
    }

    /// As [`polyline`](Self::polyline), with a colour at each point.
    pub fn shaded_line(&mut self, points: impl IntoIterator<Item = (DVec3, Color)>) -> Line<'_> {
        let (starts, lens) = ((self.scene.points.len(), self.scene.colors.len()), self.lens);
        let mut points = points.into_iter().map(|(point, color)| (lens.homogeneous(point), color));
        let (mut is_whole, mut closing) = (true, 0);
        if let Some(first) = points.next() {
            let last = points.fold(first, |from, to| {
                is_whole &= self.add_segment(from, to);
                to
            });
            if !is_whole {
                let before = self.scene.points.len();
                self.add_segment(last, first);
                closing = self.scene.points.len() - before;
            }
        }
        self.scene.line_from(starts.0, starts.1).cut((!is_whole).then_some(closing))
    }

    /// Adds what can be seen of a segment, and tells whether that is all of it.
    fn add_segment(&mut self, from: (DVec3, Color), to: (DVec3, Color)) -> bool {
        let shares = self.frustum.clip(from.0, to.0);
        let at = |share: f64| (flatten(from.0.lerp(to.0, share)), mix(from.1, to.1, share as f32));
        // Repeated points are dropped when the line is meshed.
        let gap = shares.is_none_or(|[_, end]| end < 1.0).then_some((Vec2::NAN, Color::WHITE));
        for (point, color) in shares.into_iter().flatten().map(at).chain(gap) {
            self.scene.points.push(point);
            self.scene.colors.push(color);
        }
        shares == Some([0.0, 1.0])
    }

    /// Adds the smooth curve that `point` traces over `range`, with as many chords as it needs where it
    /// is seen from. It may turn about once in each twelfth of the range.
    pub fn curve(&mut self, range: RangeInclusive<f64>, point: impl Fn(f64) -> DVec3) -> Line<'_> {
        let Lens { position: eye, focal_length, near, .. } = self.lens;
        let tolerance = FLATNESS / (focal_length * f64::from(crate::geom::stretches(self.scene.view().matrix2).0));
        let sample = |at: f64| (at, point(at));
        let first = |piece| range.start() + (range.end() - range.start()) * f64::from(piece) / f64::from(FIRST_PIECES);
        let mut pending: Vec<_> = (1..=FIRST_PIECES).rev().map(|piece| (sample(first(piece)), 0)).collect();
        let mut from = sample(*range.start());
        let mut points = vec![from.1];
        while let Some((to, halvings)) = pending.pop() {
            let middle = sample(from.0.midpoint(to.0));
            let away = |point: DVec3| {
                let (offset, chord) = (point - from.1, to.1 - from.1);
                offset.distance(chord * (offset.dot(chord) / chord.length_squared().max(1e-300)).clamp(0.0, 1.0))
            };
            let sag = away(middle.1);
            let is_seen = sag > tolerance * (away(eye) - 2.0 * sag).max(near);
            if is_seen && halvings < MOST_HALVINGS && points.len() < MOST_POINTS {
                pending.extend([(to, halvings + 1), (middle, halvings + 1)]);
            } else {
                points.push(to.1);
                from = to;
            }
        }
        self.polyline(points)
    }
}
