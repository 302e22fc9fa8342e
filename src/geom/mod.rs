//! Plane geometry.
//!
//! Everywhere in this crate x points right and y down, as in SVG, so positive angles are
//! clockwise and a clockwise outline has positive area. Code takes radians; files take degrees.

mod contour;
#[doc(hidden)] // For the editor, which finds what is under the pointer.
pub mod polygon;

pub use contour::{Contour, Vertex};
pub use glam::{Affine2, DQuat, DVec2, DVec3, Mat2, UVec2, Vec2, Vec4, dvec3, vec2};
#[doc(hidden)] // For the editor, which finds the edge under the pointer.
pub use polygon::nearest_on_segment;

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// Contains nothing, and is what [`union`](Self::union) starts from.
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    /// From the top left corner and the size.
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: vec2(x, y), max: vec2(x + width, y + height) }
    }

    /// From the centre and the size.
    pub fn centered(center: Vec2, size: Vec2) -> Self {
        Self { min: center - size / 2.0, max: center + size / 2.0 }
    }

    /// The smallest rectangle that holds `points`.
    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().fold(Self::EMPTY, |rect, point| rect.union(Self { min: point, max: point }))
    }

    /// Width and height.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// The middle.
    #[inline]
    pub fn center(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// The corners, clockwise from the top left.
    pub fn corners(self) -> [Vec2; 4] {
        [self.min, vec2(self.max.x, self.min.y), self.max, vec2(self.min.x, self.max.y)]
    }

    /// Whether it contains no point at all.
    #[inline]
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The smallest rectangle that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What both hold, which may be empty.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Larger by `margin` on every side.
    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether `point` is inside or on the edge.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        self.touches(Self { min: point, max: point })
    }

    /// Whether all of `other` is inside or on the edge.
    #[inline]
    pub fn holds(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// Whether they overlap or touch.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// The transform that fits this rectangle, undistorted, in the middle of `frame`.
    pub fn fit(self, frame: Self) -> Affine2 {
        let scale = (frame.size() / self.size()).min_element();
        let scale = if scale.is_finite() { scale } else { 1.0 };
        Affine2::from_scale_angle_translation(Vec2::splat(scale), 0.0, frame.center() - self.center() * scale)
    }
}

/// Lays the x axis from 0 to `length` along the line from `from` to `to`, and keeps widths as they are.
#[inline]
pub(crate) fn span(from: Vec2, to: Vec2, length: f32) -> Affine2 {
    Affine2::from_cols((to - from) / length, (to - from).normalize_or(Vec2::X).perp(), from)
}

/// The most and the least that `matrix` stretches any direction by.
#[inline]
pub(crate) fn stretches(matrix: Mat2) -> (f32, f32) {
    let [a, b, c, d] = matrix.to_cols_array();
    let (turn, skew) = (vec2(a + d, b - c).length(), vec2(a - d, b + c).length());
    (0.5 * (turn + skew), 0.5 * (turn - skew).abs())
}

/// The outer product. That of a unit vector with itself projects onto its line.
#[inline]
pub(crate) fn outer(a: Vec2, b: Vec2) -> Mat2 {
    Mat2::from_cols(a * b.x, a * b.y)
}

pub(crate) fn to_kurbo(point: Vec2) -> kurbo::Point {
    kurbo::Point::new(point.x.into(), point.y.into())
}

pub(crate) fn from_kurbo(point: kurbo::Point) -> Vec2 {
    vec2(point.x as f32, point.y as f32)
}
