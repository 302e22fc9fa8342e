//! Transforms, taken apart into the functions that SMIL can interpolate. It cannot animate a matrix.

use super::element::{Attribute, Element};
use crate::geom::{Affine2, Mat2, Vec2};

/// The decimals that place something to about a twenty-thousandth of `size`.
pub fn decimals_for(size: f32) -> i32 {
    (4.3 - size.max(1e-20).log10()).ceil() as i32
}

/// A stretch along the axes, a skew along x, a turn and a move, in that order.
#[derive(Clone, Copy)]
pub struct Factors {
    translation: Vec2,
    /// Where the turn takes the x axis.
    direction: Vec2,
    /// The stretch and the skew.
    pub stretch: Mat2,
}

impl Factors {
    pub fn of(Affine2 { matrix2, translation }: Affine2) -> Self {
        let direction = matrix2.x_axis.normalize_or(Vec2::X);
        Self { translation, direction, stretch: Mat2::from_cols(direction, direction.perp()).transpose() * matrix2 }
    }

    /// The same transform, in the form that follows on from `before`. Half a turn looks like a
    /// stretch of -1 both ways, so a shape that flips like a coin could otherwise be taken to spin.
    pub fn after(self, before: Self) -> Self {
        let flips = self.stretch.determinant() * before.stretch.determinant() <= 0.0;
        let is_opposite =
            if flips { self.direction.dot(before.direction) < 0.0 } else { before.stretch.x_axis.x < 0.0 };
        if is_opposite { Self { direction: -self.direction, stretch: -self.stretch, ..self } } else { self }
    }

    /// Adds the move and the turn to the attribute `name`. The move has so many `decimals`.
    pub fn place(self, element: Element, name: &'static str, decimals: i32) -> Element {
        let translate = Attribute::new(name, "translate($ $)", self.translation.to_array(), decimals);
        let rotate = Attribute::new(name, "rotate($)", [self.direction.to_angle().to_degrees()], 2);
        element.with(translate.usually(0.0)).with(rotate.usually(0.0))
    }

    /// Adds the skew and the stretch, which come after.
    pub fn stretch(self, element: Element, name: &'static str) -> Element {
        let [width, _, lean, height] = self.stretch.to_cols_array();
        let skew = if height == 0.0 { 0.0 } else { (lean / height).atan().to_degrees() };
        // A steep skew magnifies the errors of its angle.
        let skew = Attribute::new(name, "skewX($)", [skew], if skew.abs() > 60.0 { 4 } else { 2 });
        let (least, most) = (width.abs().min(height.abs()), width.abs().max(height.abs()));
        let scale = Attribute::new(name, "scale($ $)", [width, height], decimals_for(5.0 * least.max(1e-3 * most)));
        element.with(skew.usually(0.0)).with(scale.usually(1.0))
    }
}
