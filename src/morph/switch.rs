//! An icon that can be sent towards another at any moment.

use super::pose::Pose;
use super::shared::Morph;
use crate::error::Result;
use crate::keyframes::Keyframes;
use crate::shape::{Pairing, Shape};

/// Shows one shape, and morphs into whichever it is sent to, from wherever it has got to. Draw it as you
/// would a [`Morph`].
///
/// ```
/// use vecmorph::prelude::*;
///
/// let [play, stop] = ["M0 0L10 5L0 10Z", "M0 0H10V10H0Z"].map(Morph::silhouette);
/// let (play, stop) = (play?, stop?);
/// let mut icon = Switch::new(&play, 0.3);
/// icon.go_to(&stop)?;
/// icon.advance(0.1);
/// icon.go_to(&play)?;
/// Scene::new().draw(&icon).at([40.0, 40.0]);
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Switch {
    pose: Pose,
    /// What is at 0 and at 1 of the pose's `t`. A start that was caught in passing is `None`.
    ends: [Option<Morph>; 2],
    /// The end that it is going to.
    target: usize,
    seconds: f32,
}

impl Switch {
    /// At rest on `shape`. Each morph is a spring that settles in `seconds`.
    pub fn new(shape: &Morph, seconds: f32) -> Self {
        Self { pose: Pose::new(shape), ends: [None, Some(shape.clone())], target: 1, seconds }
    }

    /// Showing `pose`, which goes on moving until it is sent elsewhere.
    pub fn from_pose(pose: Pose, seconds: f32) -> Self {
        let still = Some(pose.morph().clone()).filter(|morph| morph.shape().is_still() && pose.colors.is_empty());
        Self { pose, ends: [None, still], target: 1, seconds }
    }

    /// Sends it towards `shape`, which is fitted to the view of the first. It turns back along the way that it
    /// came if `shape` is where that began, and nothing changes if it is going there already; so this can be
    /// called in every frame. Of a shape that moves, it takes the first control point.
    pub fn go_to(&mut self, shape: &Morph) -> Result<()> {
        if let Some(end) = self.ends.iter().position(|end| end.as_ref().is_some_and(|end| end.id() == shape.id())) {
            return if std::mem::replace(&mut self.target, end) == end { Ok(()) } else { self.pose.set(0, end as f32) };
        }
        let (shown, resting) =
            (self.pose.morph().shape(), self.ends[self.target].clone().filter(|_| self.is_at_rest()));
        let start = match resting.as_ref().map(Morph::shape) {
            Some(own) if own.view == shown.view && own.is_still() => own.clone(),
            _ => caught(&self.pose),
        };
        let end = if shape.shape().is_still() { shape.shape().clone() } else { caught(&Pose::new(shape)) };
        let mut joined = Shape::join(vec![start, end])?;
        let t = &mut joined.parameters[0];
        (t.default, t.play, t.follow, t.spring, t.bounce) = (0.0, None, None, self.seconds, 0.0);
        *self = Self { pose: Pose::new(&Morph::new(joined)), ends: [resting, Some(shape.clone())], target: 1, ..*self };
        self.pose.set(0, 1.0)
    }

    /// Moves it on by `seconds`.
    pub fn advance(&mut self, seconds: f32) {
        self.pose.advance(seconds);
        // A spring only comes to rest as a step begins.
        self.pose.advance(seconds.min(f32::MIN_POSITIVE));
    }

    /// Whether it has arrived.
    pub fn is_at_rest(&self) -> bool {
        self.pose.is_at_rest()
    }

    /// What it shows now, as for a [`Body`](crate::collide::Body).
    pub fn pose(&self) -> &Pose {
        &self.pose
    }
}

/// What `pose` shows, as a still drawing.
fn caught(pose: &Pose) -> Shape {
    let (mut figure, shape) = (pose.figure(), pose.morph().shape());
    for part in &mut figure.parts {
        part.contours.retain(|contour| contour.width_scale > 0.0);
        (part.id, part.pairing) = (None, Some(Pairing::Auto));
    }
    figure.parts.retain(|part| !part.contours.is_empty() && part.style.opacity > 0.0);
    Shape { view: shape.view, is_svg: shape.is_svg, ..Keyframes::still(figure).into() }
}
