//! Perspective for a flat shape, as an ordinary transform and then a warp of its pixels.
//!
//! The transform is the one that is true where the shape is nearest, and so largest. All that
//! depends on scale is decided by it, as for any instance.

use glam::{DMat2, DMat3, DVec3, Vec3Swizzles};

use crate::bake::sheet::Texel;
use crate::camera::Frustum;
use crate::geom::{Affine2, Rect, stretches};

/// A shape that is foreshortened more than this is edge on.
const THINNEST: f32 = 1e-4;

/// The shader moves a pixel at `d` from the pivot to `d / (1 + slope · d)`.
#[derive(Clone, Copy)]
pub struct Warp {
    pub to_pixels: Affine2,
    /// The pivot and the slope; and the near plane, where the pivot's depth is 1.
    pub texels: [Texel; 2],
}

impl Warp {
    /// `lift` takes the shape to lifted pixels. `None` if nothing of `bounds` can be seen.
    pub fn new(lift: DMat3, bounds: Rect, frustum: Frustum) -> Option<Self> {
        let mut corners: Vec<DVec3> = bounds.corners().map(|corner| corner.as_dvec2().extend(1.0)).into();
        for side in 0..Frustum::SIDES {
            let is_inside = |corner: DVec3| frustum.room(side, lift * corner) >= 0.0;
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let kept = edges.flat_map(|(&from, &to)| {
                let crossing = || from.lerp(to, frustum.crossing(side, lift * from, lift * to));
                is_inside(from).then_some(from).into_iter().chain((is_inside(from) != is_inside(to)).then(crossing))
            });
            corners = kept.collect();
        }
        let nearest = corners.into_iter().min_by(|a, b| (lift * *a).z.total_cmp(&(lift * *b).z))?;
        let depth = (lift * nearest).z;
        let pivot = (lift * nearest).xy() / depth;
        let [across, down] = [lift.x_axis, lift.y_axis].map(|axis| (axis.xy() - pivot * axis.z) / depth);
        let matrix = DMat2::from_cols(across, down);
        let (most, least) = stretches(matrix.as_mat2());
        (least > THINNEST * most).then(|| {
            let slope = matrix.inverse().transpose() * lift.row(2).xy() / depth;
            Self {
                to_pixels: Affine2::from_mat2_translation(matrix.as_mat2(), (pivot - matrix * nearest.xy()).as_vec2()),
                texels: bytemuck::cast([
                    [pivot.x, pivot.y, slope.x, slope.y].map(|number| number as f32),
                    [(frustum.near / depth) as f32, 0.0, 0.0, 0.0],
                ]),
            }
        })
    }
}
