//! Views of a world: flat, or in perspective.

mod perspective;

pub(crate) use perspective::{Frustum, flatten};
pub use perspective::{Lens, Perspective, Placement};

use crate::geom::{Affine2, Rect, Vec2};

/// Pans, zooms and turns a world, and fits it to a window.
///
/// ```
/// use vecmorph::prelude::*;
///
/// let camera = Camera::letterboxed([400.0, 400.0]);
/// let window = vec2(1200.0, 800.0);
/// assert_eq!(camera.to_world(window, vec2(200.0, 0.0)), vec2(-200.0, -200.0));
/// # let mut scene = Scene::new();
/// scene.set_view(camera.to_pixels(window));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world that is in the middle of the window.
    pub center: Vec2,
    /// Pixels per unit of the world; with a logical size, logical pixels.
    pub zoom: f32,
    /// How far the camera is turned clockwise, so that the world seems turned the other way.
    pub angle: f32,
    /// A size that is scaled to fill as much of the window as it can.
    pub logical_size: Option<Vec2>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { center: Vec2::ZERO, zoom: 1.0, angle: 0.0, logical_size: None }
    }
}

impl Camera {
    /// Shows `size` units around the origin in any window. [`Scene::letterbox`](crate::scene::Scene::letterbox)
    /// hides the rest.
    pub fn letterboxed(size: impl Into<Vec2>) -> Self {
        Self { logical_size: Some(size.into()), ..Self::default() }
    }

    /// Shows `area` in any window.
    pub fn showing(area: Rect) -> Self {
        Self { center: area.center(), ..Self::letterboxed(area.size()) }
    }

    /// The same camera, trembling by up to `reach` units of the world as `seconds` pass.
    pub fn shaken(self, reach: f32, seconds: f32) -> Self {
        Self { center: self.center + Vec2::new((91.0 * seconds).sin(), (73.0 * seconds).cos()) * reach, ..self }
    }

    fn fit(&self, window: Vec2) -> f32 {
        self.logical_size.map_or(1.0, |size| (window / size).min_element())
    }

    /// The part of a window of this size that the logical size fills.
    pub fn viewport(&self, window: Vec2) -> Rect {
        Rect::centered(window / 2.0, self.logical_size.map_or(window, |size| size * self.fit(window)))
    }

    /// From the world to the pixels of a window of this size.
    pub fn to_pixels(&self, window: Vec2) -> Affine2 {
        let scale = Vec2::splat(self.zoom * self.fit(window));
        Affine2::from_scale_angle_translation(scale, -self.angle, window / 2.0)
            * Affine2::from_translation(-self.center)
    }

    /// The point of the world under a pixel, such as the pointer's.
    pub fn to_world(&self, window: Vec2, pixel: Vec2) -> Vec2 {
        self.center + Vec2::from_angle(self.angle).rotate(pixel - window / 2.0) / (self.zoom * self.fit(window))
    }

    /// Drags the world by so many pixels.
    pub fn pan(&mut self, window: Vec2, pixels: Vec2) {
        self.center = self.to_world(window, window / 2.0 - pixels);
    }

    /// Sets the zoom, keeping what is under `pixel` there.
    pub fn zoom_about(&mut self, window: Vec2, pixel: Vec2, zoom: f32) {
        let anchor = self.to_world(window, pixel);
        self.zoom = zoom;
        self.center += anchor - self.to_world(window, pixel);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::vec2;

    #[test]
    fn the_pointer_maps_back_through_any_view() {
        let (window, pixel) = (vec2(900.0, 500.0), vec2(120.0, 410.0));
        let mut camera =
            Camera { center: vec2(30.0, -8.0), zoom: 1.7, angle: 0.6, ..Camera::letterboxed([640.0, 480.0]) };
        let under = camera.to_world(window, pixel);
        camera.zoom_about(window, pixel, 5.0);
        camera.pan(window, vec2(10.0, -20.0));
        assert!(camera.to_pixels(window).transform_point2(under).abs_diff_eq(vec2(130.0, 390.0), 1e-2));
        assert!(camera.viewport(window).size().abs_diff_eq(vec2(2000.0 / 3.0, 500.0), 1e-3));
    }
}
