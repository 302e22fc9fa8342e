//! Perspective for a flat shape, as an ordinary transform and then a warp of its pixels.
//!
//! The transform is the one that is true where the shape is nearest, and so largest. All that
//! depends on scale is decided by it, as for any instance.

use glam::{DMat2, DMat3, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::camera::Frustum;
use crate::geom::{Affine2, Rect, Vec2, stretches};
use crate::keyframes::mix;

/// A shape that is foreshortened more than this is edge on.
const THINNEST: f32 = 1e-4;

/// Perspective within a picture: it moves a pixel at `d` from the pivot to `d / (1 + slope · d)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warp {
    /// The pixel that stays where it is. Its depth is 1.
    pub pivot: Vec2,
    /// How much deeper a point is for each pixel away from there.
    pub slope: Vec2,
    /// Whatever is less deep than this is cut off.
    pub near: f32,
}

impl Warp {
    /// The depth of a point that is not yet warped.
    #[inline]
    pub fn depth(&self, point: Vec2) -> f32 {
        1.0 + self.slope.dot(point - self.pivot)
    }

    /// Where a point shows.
    #[inline]
    pub fn project(&self, point: Vec2) -> Vec2 {
        self.pivot + (point - self.pivot) / self.depth(point)
    }

    /// Where an edge shows that it meets the near plane, and how far along it that is.
    pub(crate) fn cut(&self, from: Vec2, to: Vec2) -> (Vec2, f32) {
        // From the seen end, so that two triangles cut their shared edge in one place.
        let is_leaving = self.depth(from) >= self.near;
        let (seen, hidden) = if is_leaving { (from, to) } else { (to, from) };
        let share = (self.depth(seen) - self.near) / (self.depth(seen) - self.depth(hidden));
        (self.pivot + (mix(seen, hidden, share) - self.pivot) / self.near, if is_leaving { share } else { 1.0 - share })
    }

    /// Splits a homogeneous transform to pixels into a flat one and a warp. `None` if nothing of
    /// `bounds` can be seen.
    pub(crate) fn split(to_pixels: DMat3, bounds: Rect, frustum: Frustum) -> Option<(Affine2, Self)> {
        let mut corners: SmallVec<[DVec3; 4 + Frustum::SIDES]> =
            bounds.corners().iter().map(|corner| corner.as_dvec2().extend(1.0)).collect();
        for side in 0..Frustum::SIDES {
            let is_inside = |corner: DVec3| frustum.clearance(side, to_pixels * corner) >= 0.0;
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let kept = edges.flat_map(|(&from, &to)| {
                let crossing = || from.lerp(to, frustum.crossing(side, to_pixels * from, to_pixels * to));
                is_inside(from).then_some(from).into_iter().chain((is_inside(from) != is_inside(to)).then(crossing))
            });
            corners = kept.collect();
        }
        let nearest = corners.into_iter().min_by(|a, b| (to_pixels * *a).z.total_cmp(&(to_pixels * *b).z))?;
        let depth = (to_pixels * nearest).z;
        let pivot = (to_pixels * nearest).xy() / depth;
        let [across, down] = [to_pixels.x_axis, to_pixels.y_axis].map(|axis| (axis.xy() - pivot * axis.z) / depth);
        let matrix = DMat2::from_cols(across, down);
        let (most, least) = stretches(matrix.as_mat2());
        (least > THINNEST * most).then(|| {
            let slope = matrix.inverse().transpose() * to_pixels.row(2).xy() / depth;
            let flat = Affine2::from_mat2_translation(matrix.as_mat2(), (pivot - matrix * nearest.xy()).as_vec2());
            (flat, Self { pivot: pivot.as_vec2(), slope: slope.as_vec2(), near: (frustum.near / depth) as f32 })
        })
    }
}
