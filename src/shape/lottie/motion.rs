//! The transforms of layers and of groups of shapes.

use std::f32::consts::{PI, TAU};

use smallvec::SmallVec;

use super::clock::Clock;
use super::json::Json;
use super::numbers::{Numbers, pair};
use super::pace::{Dependence, Pace};
use crate::error::Result;
use crate::geom::{Affine2, Vec2, Vec4};
use crate::shape::{Property, Transform};

/// Degrees. Players stop here, short of where a skew is infinite.
const MOST_SKEW: f32 = 85.0;

#[derive(Clone)]
pub enum Step {
    Still(Affine2),
    /// One property of a [`Transform`], which is keyed.
    Moving(Property, Numbers),
}

/// Transforms, the outermost first.
#[derive(Clone, Default)]
pub struct Motion(pub SmallVec<[Step; 1]>);

fn affine(property: Property, value: Vec4) -> Affine2 {
    let mut transform = Transform::default();
    transform.set(property, value);
    transform.to_affine()
}

impl Motion {
    /// With `orients`, it also turns to face along its way.
    pub fn read<'a>(clock: &Clock<'a>, json: Json<'a>, orients: bool) -> Result<Self> {
        let mut motion = Self::default();
        let position = Numbers::point(clock, json.get("p"), Vec2::ZERO);
        let heading = orients.then(|| heading(clock, &position)).transpose()?;
        motion.push(Property::Position, position);
        heading.into_iter().for_each(|heading| motion.push(Property::Rotation, heading));
        let rotation = if json.get("r").exists() { json.get("r") } else { json.get("rz") };
        motion.push(Property::Rotation, Numbers::number(clock, rotation, 0.0));
        let skew = Numbers::number(clock, json.get("sk"), 0.0);
        if !skew.is_always(0.0) {
            let axis = Numbers::number(clock, json.get("sa"), 0.0);
            motion.push(Property::Rotation, axis.clone().map(|degrees| -degrees));
            motion.push(Property::Skew, skew.map(|degrees| Vec4::X * -degrees.x.clamp(-MOST_SKEW, MOST_SKEW)));
            motion.push(Property::Rotation, axis);
        }
        let scale = Numbers::point(clock, json.get("s"), Vec2::splat(100.0));
        motion.push(Property::Scale, scale.map(|percent| percent / 100.0));
        motion.push(Property::Position, Numbers::point(clock, json.get("a"), Vec2::ZERO).map(|anchor| -anchor));
        Ok(motion)
    }

    /// Adds a step inside the others.
    pub fn push(&mut self, property: Property, numbers: Numbers) {
        match (numbers, self.0.last_mut()) {
            (Numbers::Still(value), Some(Step::Still(last))) => *last *= affine(property, value),
            (Numbers::Still(value), _) => self.0.push(Step::Still(affine(property, value))),
            (Numbers::Apart(axes), _) => {
                let halves = match property {
                    Property::Scale => [Property::ScaleX, Property::ScaleY],
                    _ => [Property::X, Property::Y],
                };
                halves.into_iter().zip(*axes).for_each(|(half, axis)| self.push(half, axis));
            }
            (keyed, _) => self.0.push(Step::Moving(property, keyed)),
        }
    }

    pub fn at(&self, at: f32) -> Affine2 {
        self.0.iter().fold(Affine2::IDENTITY, |outer, step| match step {
            Step::Still(own) => outer * *own,
            Step::Moving(property, numbers) => outer * affine(*property, numbers.at(at)),
        })
    }

    pub fn pace<'a>(&'a self, pace: &mut Pace<'a>, dependence: Dependence) {
        for step in &self.0 {
            if let Step::Moving(property, numbers) = step {
                numbers
                    .pace(pace, if *property <= Property::Y { dependence } else { dependence.max(Dependence::Curved) });
            }
        }
    }
}

/// The direction in which `position` moves, in degrees. At rest it is that of the nearest movement.
fn heading(clock: &Clock, position: &Numbers) -> Result<Numbers> {
    let direction = |at: f32| {
        let reaches = (0..16).map(|doublings| 0.1 * clock.step() * (1 << doublings) as f32);
        let ways = reaches.map(|reach| pair(position.at((at + reach).min(1.0)) - position.at((at - reach).max(0.0))));
        ways.into_iter().find(|way| way.length() > 1e-2).map_or(0.0, Vec2::to_angle)
    };
    let mut last = 0.0;
    Numbers::derived(clock, &[(position, Dependence::Curved)], |at| {
        last += (direction(at) - last + PI).rem_euclid(TAU) - PI;
        Vec4::X * last.to_degrees()
    })
}
