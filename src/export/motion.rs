//! One shape along a timeline, between its frames as well as at them. Times are in frames.

use std::f32::consts::TAU;

use super::timeline::Timeline;
use crate::keyframes::mix;
use crate::morph::Morph;

/// The most that anything may turn from one time to the next, so that it is plain which way it went.
const MOST_TURNS: f32 = 0.25;
const MOST_STEPS_A_FRAME: f32 = 64.0;
/// A blend this close to a control point looks the same.
const NEGLIGIBLE_WEIGHT: f32 = 1e-4;

pub struct Motion<'a> {
    morph: &'a Morph,
    timeline: &'a Timeline,
    turns: Vec<f32>,
}

impl<'a> Motion<'a> {
    pub fn new(morph: &'a Morph, timeline: &'a Timeline) -> Self {
        Self { morph, timeline, turns: timeline.turns(morph) }
    }

    /// How far it has spun, in radians.
    pub fn angle(&self, frame: f32) -> f32 {
        let turns = |frame: usize| self.turns[frame.min(self.turns.len() - 1)];
        mix(turns(frame as usize), turns(frame as usize + 1), frame.fract()).fract() * TAU
    }

    /// Each frame, the end, and more times wherever the shape or its copies turn fast.
    pub fn times(&self) -> Vec<f32> {
        let spread = |frame: usize| self.morph.pose(&self.timeline.parameter_at(frame as f32).into()).copies().spread;
        let within = |frame: usize| {
            let turns = (self.turns[frame + 1] - self.turns[frame]).abs() + (spread(frame + 1) - spread(frame)).abs();
            let steps = (turns / MOST_TURNS).ceil().clamp(1.0, MOST_STEPS_A_FRAME);
            (0..steps as usize).map(move |step| frame as f32 + step as f32 / steps)
        };
        let frames = self.timeline.parameters.len();
        (0..frames).flat_map(within).chain([frames as f32]).collect()
    }

    /// The parameter, or one just beside it that looks the same. On an anchor a shape has only that
    /// control point's vertices, but beside it those that the morph goes on with.
    pub fn parameter_off_anchors(&self, frame: f32) -> f32 {
        let (keyframes, parameters) = (&self.morph.shape().points, &self.timeline.parameters);
        let parameter = self.timeline.parameter_at(frame);
        let place = keyframes.locate(parameter);
        if place.weight > 0.0 || parameters[0] == parameters[parameters.len() / 2] {
            return parameter;
        }
        let looks_the_same = |near: &f32| {
            let near = keyframes.locate(*near);
            let distance = if near.index == place.index { near.weight } else { 1.0 - near.weight };
            near.weight > 0.0 && distance < NEGLIGIBLE_WEIGHT
        };
        // An easing that is flat at the anchor needs a longer step.
        let anchor = keyframes.points()[place.index].at;
        let side = if parameter > anchor { 1.0 } else { -1.0 };
        let beside = |side: f32| (-23..-5).map(move |power| anchor + side * 2f32.powi(power));
        beside(side).chain(beside(-side)).find(looks_the_same).unwrap_or(parameter)
    }
}
