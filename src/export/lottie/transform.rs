//! Transforms as Lottie has them: an anchor, a scale, a skew along x, a turn and a position.

use super::history::History;
use super::json::{Object, still};
use crate::export::samples::nearest_turn;
use crate::geom::{Affine2, Vec2};
use crate::shape::Transform;

const DEGREES_TOLERANCE: f32 = 0.04;
/// As a share of the largest scale.
const SCALE_TOLERANCE: f32 = 4e-4;
/// Of a property that runs to 100.
pub const PERCENT_TOLERANCE: f32 = 0.3;

/// How lengths are written.
#[derive(Clone, Copy)]
pub struct Lengths {
    /// The file's units to one of the shape's. It is the same in all groups.
    pub unit: f32,
    /// How far a length may be off, in the file's units.
    pub tolerance: f32,
}

impl Lengths {
    /// Those inside something that magnifies by `zoom`.
    pub fn within(self, zoom: f32) -> Self {
        Self { tolerance: self.tolerance / zoom.clamp(1e-6, 1e9), ..self }
    }

    pub fn point<T>(self, history: &History<T>, point: impl Fn(&T) -> Vec2) -> Object {
        history.vector(self.tolerance, |value| (self.unit * point(value)).to_array())
    }

    pub fn length<T>(self, history: &History<T>, length: impl Fn(&T) -> f32) -> Object {
        history.number(self.tolerance, |value| self.unit * length(value))
    }
}

/// Adds the keys of a transform that does nothing.
pub fn identity(object: Object) -> Object {
    object.with("a", still("[0,0]")).with("p", still("[0,0]")).with("s", still("[100,100]")).with("r", still(0))
}

/// Adds the keys of `history`, whose position is in `lengths`.
pub fn keys(object: Object, history: &History<Transform>, lengths: Lengths) -> Object {
    let history = history.map(skewed_along_x);
    let place = |own: &Transform| own.position + own.origin;
    let apart = [("x", 0), ("y", 1)].into_iter().fold(Object::default().with("s", true), |apart, (key, axis)| {
        apart.with(key, lengths.length(&history, |own| place(own)[axis]))
    });
    // A curved way takes far fewer keyframes if x and y have easings of their own.
    let position = [lengths.point(&history, place), apart].map(|own| own.to_string());
    let largest = history.most(|own| own.scale.abs().max_element());
    let object = object
        .with("a", lengths.within(largest).point(&history, |own| own.origin))
        .maybe("p", position.iter().min_by_key(|text| text.len()))
        .with("s", history.vector(100.0 * SCALE_TOLERANCE * largest, |own| (100.0 * own.scale).to_array()))
        .with("r", history.number(DEGREES_TOLERANCE, |own| own.rotation));
    match history.most(|own| own.skew.x.abs()) > 0.1 * DEGREES_TOLERANCE {
        true => object.with("sk", history.number(0.1 * DEGREES_TOLERANCE, |own| -own.skew.x)).with("sa", still(0)),
        false => object,
    }
}

fn skewed_along_x(transform: &Transform) -> Transform {
    if transform.skew.y == 0.0 {
        return *transform;
    }
    let skew = Transform::from_affine(Transform { skew: transform.skew, ..Transform::default() }.to_affine());
    let (rotation, scale) = (transform.rotation + skew.rotation, transform.scale * skew.scale);
    Transform { rotation, scale, skew: skew.skew, ..*transform }
}

/// Takes matrices apart. From each to the next it turns the short way.
pub fn factors<T>(history: &History<T>, matrix: impl Fn(&T) -> Affine2) -> History<Transform> {
    let mut last = 0.0;
    history.map(|value| {
        let own = Transform::from_affine(matrix(value));
        last = nearest_turn(own.rotation, last);
        Transform { rotation: last, ..own }
    })
}
