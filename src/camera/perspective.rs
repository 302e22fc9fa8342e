//! A view of a world with depth.
//!
//! Space is right-handed. A camera that is not turned has x to its right, y below it and z ahead.
//! Everything here is in `f64` and is taken relative to the camera before it is rounded, so a metre
//! is as steady at the edge of the solar system as at its centre.

use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::geom::{Rect, Vec2};

/// A camera with depth. [`Scene::stage`](crate::scene::Scene::stage) draws through it.
///
/// ```
/// use vecmorph::prelude::*;
///
/// let screen = Rect::new(0.0, 0.0, 640.0, 480.0);
/// let lens = Perspective::facing(screen, 500.0).lens(screen);
/// assert_eq!(lens.project([420.0, 240.0, 500.0]), Some(vec2(370.0, 240.0)));
/// assert_eq!(lens.project([420.0, 240.0, -600.0]), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perspective {
    /// Where it is.
    pub position: DVec3,
    /// How it is turned.
    pub rotation: DQuat,
    /// The angle from the top of the picture to the bottom, in radians.
    pub field_of_view: f64,
    /// Whatever is less far ahead than this is cut off. It must be above 0.
    pub near: f64,
}

/// Of the distance to what a camera is set up to look at.
const NEAR_SHARE: f64 = 1e-3;

impl Perspective {
    /// A 45° camera at `position` that looks at `target`, with `up` towards the top of the picture.
    pub fn looking(position: impl Into<DVec3>, target: impl Into<DVec3>, up: impl Into<DVec3>) -> Self {
        let position = position.into();
        let sight = target.into() - position;
        let ahead = sight.normalize_or(DVec3::Z);
        let right = ahead.cross(up.into()).try_normalize().unwrap_or_else(|| ahead.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, ahead.cross(right), ahead));
        Self { position, rotation, field_of_view: 45f64.to_radians(), near: NEAR_SHARE * sight.length() }
    }

    /// Shows `area` of the plane z = 0 just as a flat view would, from `distance` before it. At depth
    /// z, things are `distance / (distance + z)` of their size.
    pub fn facing(area: Rect, distance: f64) -> Self {
        Self {
            position: area.center().as_dvec2().extend(-distance),
            rotation: DQuat::IDENTITY,
            field_of_view: 2.0 * (0.5 * f64::from(area.size().y)).atan2(distance),
            near: NEAR_SHARE * distance,
        }
    }

    /// The projection onto `viewport`.
    pub fn lens(&self, viewport: Rect) -> Lens {
        Lens {
            position: self.position,
            to_camera: DMat3::from_quat(self.rotation).transpose(),
            focal_length: 0.5 * f64::from(viewport.size().y) / (0.5 * self.field_of_view).tan(),
            center: viewport.center().as_dvec2(),
            near: self.near,
        }
    }
}

/// Takes points of the world to a viewport's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub(crate) position: DVec3,
    to_camera: DMat3,
    pub(crate) focal_length: f64,
    center: DVec2,
    pub(crate) near: f64,
}

impl Lens {
    /// Where `point` shows, which may be outside the viewport; `None` if it is before the near plane.
    pub fn project(&self, point: impl Into<DVec3>) -> Option<Vec2> {
        Some(self.homogeneous(point.into())).filter(|homogeneous| homogeneous.z >= self.near).map(flatten)
    }

    /// How long one unit of the world shows at `point`, if it is across the line of sight.
    pub fn scale_at(&self, point: impl Into<DVec3>) -> Option<f64> {
        Some(self.homogeneous(point.into()).z)
            .filter(|depth| *depth >= self.near)
            .map(|depth| self.focal_length / depth)
    }

    /// The clockwise angle from the x axis at which something at `point` is seen to move.
    pub fn heading(&self, point: impl Into<DVec3>, velocity: impl Into<DVec3>) -> f32 {
        let (point, velocity) = (self.homogeneous(point.into()), self.homogeneous_vector(velocity.into()));
        (velocity.truncate() * point.z - point.truncate() * velocity.z).to_angle() as f32
    }

    /// A point's place in the viewport times its depth, and that depth: its homogeneous coordinates,
    /// in which lines stay straight.
    pub(crate) fn homogeneous(&self, point: DVec3) -> DVec3 {
        self.homogeneous_vector(point - self.position)
    }

    pub(crate) fn homogeneous_vector(&self, vector: DVec3) -> DVec3 {
        let seen = self.to_camera * vector;
        (seen.truncate() * self.focal_length + self.center * seen.z).extend(seen.z)
    }
}

pub(crate) fn flatten(homogeneous: DVec3) -> Vec2 {
    (homogeneous.truncate() / homogeneous.z).as_vec2()
}

/// What can be seen, in homogeneous coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Frustum {
    pub area: Rect,
    pub near: f64,
}

impl Frustum {
    pub const SIDES: usize = 5;

    /// How far `point` is inside one side.
    pub fn clearance(&self, side: usize, point: DVec3) -> f64 {
        match side {
            0 => point.z - self.near,
            1 | 2 => point[side - 1] - f64::from(self.area.min[side - 1]) * point.z,
            _ => f64::from(self.area.max[side - 3]) * point.z - point[side - 3],
        }
    }

    /// Where the line from `inside` to `outside` meets one side.
    pub fn crossing(&self, side: usize, inside: DVec3, outside: DVec3) -> f64 {
        self.clearance(side, inside) / (self.clearance(side, inside) - self.clearance(side, outside))
    }

    /// The shares of a segment at which its visible part starts and ends.
    pub fn clip(&self, from: DVec3, to: DVec3) -> Option<[f64; 2]> {
        let [mut start, mut end] = [0f64, 1.0];
        for side in 0..Self::SIDES {
            match (self.clearance(side, from) >= 0.0, self.clearance(side, to) >= 0.0) {
                (true, true) => {}
                (true, false) => end = end.min(self.crossing(side, from, to)),
                (false, true) => start = start.max(self.crossing(side, from, to)),
                (false, false) => return None,
            }
        }
        (start <= end && (from + to).is_finite()).then_some([start, end])
    }
}

/// Where a flat shape stands in space. Unturned, its x and y are the world's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Of the shape's origin.
    pub position: DVec3,
    /// About that origin.
    pub rotation: DQuat,
    /// Units of the world for one of the shape's.
    pub scale: f64,
}

impl Placement {
    /// Unturned and unscaled, at `position`.
    pub fn at(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), rotation: DQuat::IDENTITY, scale: 1.0 }
    }

    /// Turns it about the world's x axis, its lower edge away. Turns apply in the order of the calls.
    pub fn pitch(self, radians: f64) -> Self {
        self.turn(DQuat::from_rotation_x(radians))
    }

    /// Turns it about the y axis, its left edge away.
    pub fn yaw(self, radians: f64) -> Self {
        self.turn(DQuat::from_rotation_y(radians))
    }

    /// Turns it about the z axis, clockwise.
    pub fn roll(self, radians: f64) -> Self {
        self.turn(DQuat::from_rotation_z(radians))
    }

    /// Turns it in any way.
    pub fn turn(self, rotation: DQuat) -> Self {
        Self { rotation: rotation * self.rotation, ..self }
    }

    /// Scales it about its origin.
    pub fn scale(self, factor: f64) -> Self {
        Self { scale: self.scale * factor, ..self }
    }

    /// Where a point of the shape is in the world.
    pub fn to_world(&self, point: impl Into<Vec2>) -> DVec3 {
        self.position + self.rotation * (point.into().as_dvec2() * self.scale).extend(0.0)
    }
}
