//! What materials and effects are told.

use crate::geom::{Affine2, Rect, Vec2};
use crate::shape::Material;

/// What materials and effects are told about the moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    /// Seconds since the start.
    pub time: f32,
    /// Seconds since the last frame.
    pub dt: f32,
    /// The morph parameter, for effects. A material has that of its instance.
    pub parameter: f32,
    /// The pointer, from (0, 0) at the top left to (1, 1).
    pub pointer: Vec2,
    /// The sound's level, from 0 to 1.
    pub level: f32,
}

/// A material, laid over one instance or group. It colours the fill of each draw that names it, or the border
/// of one that has no fill.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Surface {
    /// With the values of its uniforms.
    pub material: Material,
    /// From its coordinates to pixels, before any warp. A crowd's members have their own.
    pub to_pixels: Affine2,
    /// Of what it fills, in its coordinates.
    pub bounds: Rect,
    /// That of the instance or group.
    pub parameter: f32,
    /// Which member of a crowd it is on, or 0.
    pub member: u32,
}
