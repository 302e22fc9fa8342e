//! Rectangles, discs, lines and the like, for what is not worth a file or changes every frame.

use std::sync::LazyLock;

use super::instances::{Instance, Polyline, Scene, Subject};
use crate::camera::Camera;
use crate::collide::Body;
use crate::color::Color;
use crate::display::Blend;
use crate::error::Result;
use crate::geom::{Affine2, Rect, Vec2};
use crate::morph::{Morph, Track};
use crate::shape::{Bitmap, Cap, Part};

static SQUARE: LazyLock<Morph> = LazyLock::new(|| Morph::silhouette("M0 0H1V1H0Z").expect("the path is valid"));
static DISC: LazyLock<Morph> =
    LazyLock::new(|| Morph::silhouette("M1 0A1 1 0 0 1 -1 0A1 1 0 0 1 1 0Z").expect("the path is valid"));

/// A line that was just added to a scene: white, one pixel wide, with round joins and ends.
pub struct Line<'a> {
    polyline: &'a mut Polyline,
    instance: &'a mut Instance,
    /// Of a line that a camera has cut: how many points after its own would close it.
    closing: Option<usize>,
}

impl Line<'_> {
    pub(super) fn cut(mut self, closing: Option<usize>) -> Self {
        self.closing = closing;
        self.polyline.points.end -= closing.unwrap_or(0);
        self
    }

    /// Sets its width, which is in pixels at any zoom.
    pub fn width(&mut self, width_px: f32) -> &mut Self {
        self.polyline.width_px = width_px;
        self
    }

    /// Sets its colour.
    pub fn color(&mut self, color: Color) -> &mut Self {
        self.instance.tint = color;
        self
    }

    /// Sets the shape of its ends.
    pub fn cap(&mut self, cap: Cap) -> &mut Self {
        self.polyline.cap = cap;
        self
    }

    /// Joins its last point to its first.
    pub fn closed(&mut self) -> &mut Self {
        match &mut self.closing {
            Some(closing) => self.polyline.points.end += std::mem::take(closing),
            None => self.polyline.closed = true,
        }
        self
    }

    /// Makes it add light.
    pub fn additive(&mut self) -> &mut Self {
        self.instance.blend = Blend::Additive;
        self
    }
}

impl Scene {
    /// Adds a rectangle.
    pub fn rect(&mut self, area: Rect, color: Color) -> &mut Instance {
        self.draw(&*SQUARE).at(area.min).stretch(area.size().x, area.size().y).tint(color)
    }

    /// Adds a disc.
    pub fn disc(&mut self, center: impl Into<Vec2>, radius: f32, color: Color) -> &mut Instance {
        self.draw(&*DISC).at(center).scale(radius).tint(color)
    }

    /// Adds a part for this frame alone. One that lasts is drawn faster as a [`Morph`].
    pub fn part(&mut self, mut part: Part) -> &mut Instance {
        let trim = std::mem::take(&mut part.style.trim);
        if trim.share() < 1.0 {
            part.contours = trim.apply(&part.contours);
        }
        part.contours.retain(|contour| !contour.vertices.is_empty());
        self.parts.push(Track::transient(part).into());
        self.add(Subject::Part(self.parts.len() as u32 - 1))
    }

    /// Adds a filled polygon.
    pub fn polygon(&mut self, points: impl IntoIterator<Item: Into<Vec2>>, color: Color) -> &mut Instance {
        self.part(Part::polygon(points).fill(color))
    }

    /// Adds filled SVG path data, such as `"M0 0 Q5 -9 10 0 Z"`.
    pub fn path(&mut self, data: &str, color: Color) -> Result<&mut Instance> {
        Ok(self.part(Part::path(data)?.fill(color)))
    }

    /// Adds a picture, stretched to fill `area`.
    pub fn image(&mut self, bitmap: &Bitmap, area: Rect) -> &mut Instance {
        self.part(Part::image(bitmap, Rect { min: Vec2::ZERO, max: area.size() })).at(area.min)
    }

    /// Adds a body's shape, placed and blended just as it collides.
    pub fn body(&mut self, body: &Body) -> &mut Instance {
        let instance = match body.pose {
            Some(pose) => self.draw(pose),
            None => self.draw(body.morph),
        };
        instance.transform(body.to_world()).morph(body.parameter)
    }

    /// Adds a body's collision borders, as thin lines.
    pub fn borders(&mut self, body: &Body, color: Color) {
        body.for_each_edge(|from, to| _ = self.line(from, to).width(1.5).color(color));
    }

    /// Covers all of a window of this size but the camera's viewport, and sets the view back to pixels.
    pub fn letterbox(&mut self, camera: &Camera, window: Vec2, color: Color) {
        let bar = camera.viewport(window).min;
        self.set_view(Affine2::IDENTITY);
        let size = if bar.x > bar.y { window.with_x(bar.x) } else { window.with_y(bar.y) };
        self.rect(Rect { min: Vec2::ZERO, max: size }, color);
        self.rect(Rect { min: window - size, max: window }, color);
    }

    /// Adds a level bar, 5 pixels thick, of which a `share` from 0 to 1 is filled.
    pub fn meter(&mut self, from: impl Into<Vec2>, length: f32, share: f32, color: Color) {
        let from = from.into();
        self.line(from, from + Vec2::X * length).width(5.0).color(color.faded(0.2));
        if share > 0.0 {
            self.line(from, from + Vec2::X * length * share.min(1.0)).width(5.0).color(color);
        }
    }

    /// Adds a straight line.
    pub fn line(&mut self, from: impl Into<Vec2>, to: impl Into<Vec2>) -> Line<'_> {
        self.polyline([from.into(), to.into()])
    }

    /// Adds a line through `points`. It is meshed every frame, into the same draw call as the rest.
    /// A point that is not finite leaves a gap.
    pub fn polyline(&mut self, points: impl IntoIterator<Item = Vec2>) -> Line<'_> {
        let start = self.points.len();
        self.points.extend(points);
        self.line_from(start, self.colors.len())
    }

    /// As [`polyline`](Self::polyline), with a colour at each point that shades into the next.
    pub fn shaded_line(&mut self, points: impl IntoIterator<Item = (Vec2, Color)>) -> Line<'_> {
        let (first_point, first_color) = (self.points.len(), self.colors.len());
        for (point, color) in points {
            self.points.push(point);
            self.colors.push(color);
        }
        self.line_from(first_point, first_color)
    }

    pub(super) fn line_from(&mut self, first_point: usize, first_color: usize) -> Line<'_> {
        let (points, colors) = (first_point..self.points.len(), first_color..self.colors.len());
        let instance = self.instances.push_mut(Instance::new(Subject::Line(self.lines.len() as u32), self.views.len()));
        let polyline = self.lines.push_mut(Polyline { points, colors, width_px: 1.0, cap: Cap::Round, closed: false });
        Line { polyline, instance, closing: None }
    }
}
