//! How a piece of an automatic morph turns.

use crate::geom::{Affine2, Mat2, Vec2};

/// A turn at an even pace, about a point that moves in a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    pub origin: Vec2,
    /// Clockwise radians.
    pub angle: f32,
    pub shift: Vec2,
}

impl Turn {
    pub fn at(self, weight: f32) -> Affine2 {
        let matrix = Mat2::from_angle(weight * self.angle);
        Affine2::from_mat2_translation(matrix, self.origin + weight * self.shift - matrix * self.origin)
    }
}
