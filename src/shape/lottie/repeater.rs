//! Lottie's repeater, which draws copies of what is above it in a list of shapes.

use super::clock::Clock;
use super::json::Json;
use super::motion::Motion;
use super::numbers::{Numbers, padded};
use super::pace::{Dependence, Pace};
use crate::error::Result;
use crate::geom::{Affine2, Vec2, Vec4};
use crate::limits;
use crate::shape::{Property, Transform};

pub struct Repeater {
    count: Numbers,
    /// How many steps along the first copy is.
    offset: Numbers,
    anchor: Numbers,
    /// Of one step, as are the next two.
    position: Numbers,
    rotation: Numbers,
    scale: Numbers,
    /// Of the first copy, and of the one after the last.
    opacities: [Numbers; 2],
    is_first_on_top: bool,
    most: usize,
}

impl Repeater {
    pub fn read<'a>(clock: &Clock<'a>, json: Json<'a>) -> Result<Self> {
        let (count, step) = (Numbers::number(clock, json.get("c"), 1.0), json.get("tr"));
        let most = count.range().1.round() as usize;
        if most > limits::COPIES {
            let cause = format!("a repeater's {most} copies are past the limit of {}", limits::COPIES);
            return Err(clock.file.fault(json, cause));
        }
        Ok(Self {
            count,
            offset: Numbers::number(clock, json.get("o"), 0.0),
            anchor: Numbers::point(clock, step.get("a"), Vec2::ZERO),
            position: Numbers::point(clock, step.get("p"), Vec2::ZERO),
            rotation: Numbers::number(clock, step.get("r"), 0.0),
            scale: Numbers::point(clock, step.get("s"), Vec2::splat(100.0)),
            opacities: ["so", "eo"].map(|key| Numbers::share(clock, step.get(key), 1.0)),
            is_first_on_top: json.get("m").integer() != Some(2),
            most,
        })
    }

    fn count(&self, at: f32) -> usize {
        (self.count.at(at).x.round() as usize).min(self.most)
    }

    fn transform(&self, copy: usize, at: f32) -> Transform {
        let steps = self.offset.at(at).x + copy as f32;
        let power = |percent: f32| {
            let sign = if percent < 0.0 && steps.round() % 2.0 != 0.0 { -1.0 } else { 1.0 };
            sign * (percent.abs() / 100.0).powf(steps).min(1e4)
        };
        Transform {
            position: self.position.point_at(at) * steps,
            rotation: self.rotation.at(at).x * steps,
            scale: self.scale.point_at(at).map(power),
            origin: self.anchor.point_at(at),
            skew: Vec2::ZERO,
        }
    }

    /// Where each copy is `at` a parameter.
    pub fn places(&self, at: f32) -> impl Iterator<Item = Affine2> {
        (0..self.count(at)).map(move |copy| self.transform(copy, at).to_affine())
    }

    pub fn pace<'a>(&'a self, pace: &mut Pace<'a>, dependence: Dependence) {
        for own in [&self.count, &self.offset, &self.anchor, &self.position, &self.rotation, &self.scale] {
            own.pace(pace, dependence);
        }
    }

    /// The motion and the opacity of each copy that is ever shown, the lowest first.
    pub fn copies(&self, clock: &Clock) -> impl Iterator<Item = Result<(Motion, Numbers)>> {
        (0..self.most).map(|place| self.copy(if self.is_first_on_top { self.most - 1 - place } else { place }, clock))
    }

    fn copy(&self, copy: usize, clock: &Clock) -> Result<(Motion, Numbers)> {
        use Dependence::{Curved, Erratic, Linear};
        let derived = |own: &Numbers, dependence: Dependence, value: fn(Transform) -> Vec4| {
            // The offset multiplies the property.
            let of_offset = if own.still().is_some() { dependence } else { Curved };
            Numbers::derived(clock, &[(own, dependence), (&self.offset, of_offset)], |at| {
                value(self.transform(copy, at))
            })
        };
        let mut motion = Motion::default();
        motion.push(Property::Position, derived(&self.position, Linear, |own| padded(own.position))?);
        motion.push(Property::Position, self.anchor.clone());
        motion.push(Property::Rotation, derived(&self.rotation, Linear, |own| Vec4::X * own.rotation)?);
        motion.push(Property::Scale, derived(&self.scale, Curved, |own| padded(own.scale))?);
        motion.push(Property::Position, self.anchor.clone().map(|anchor| -anchor));
        let [first, last] = &self.opacities;
        let opacity = Numbers::derived(clock, &[(first, Linear), (last, Linear), (&self.count, Erratic)], |at| {
            let count = self.count(at);
            if copy < count { first.at(at).lerp(last.at(at), copy as f32 / count as f32) } else { Vec4::ZERO }
        })?;
        Ok((motion, opacity))
    }
}
