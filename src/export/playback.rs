//! One shape along a timeline, between its frames as well as at them. Times are in frames.

use super::timeline::Timeline;
use crate::error::Result;
use crate::keyframes::mix;
use crate::morph::{Morph, Pose};

/// The most that anything may turn from one time to the next, so that it is plain which way it went.
const MOST_TURNS: f32 = 0.25;
const MOST_STEPS_A_FRAME: f32 = 64.0;
/// A blend this close to a control point looks the same.
const NEGLIGIBLE_WEIGHT: f32 = 1e-4;

pub struct Playback<'a> {
    morph: &'a Morph,
    timeline: &'a Timeline,
    /// The index of the parameter that it moves.
    parameter: usize,
    pub poses: Vec<Pose>,
}

impl<'a> Playback<'a> {
    pub fn new(morph: &'a Morph, timeline: &'a Timeline, parameter: usize) -> Result<Self> {
        Ok(Self { morph, timeline, parameter, poses: timeline.poses(morph, parameter)? })
    }

    pub fn turns(&self, frame: usize) -> f32 {
        self.poses[frame.min(self.poses.len() - 1)].slots[self.morph.rig().spin]
    }

    /// At any time, and just off any anchor.
    pub fn pose(&self, frame: f32) -> Pose {
        let (whole, share) = ((frame as usize).min(self.poses.len() - 1), frame.fract());
        let is_going_back = share > 0.0 && self.timeline.outward(whole + 1) < self.timeline.outward(whole);
        let (earlier, since) = if is_going_back { (whole + 1, 1.0 - share) } else { (whole, share) };
        let mut pose = self.poses[earlier].clone();
        pose.advance(since / self.timeline.fps);
        pose.slots[self.morph.rig().spin] = mix(self.turns(whole), self.turns(whole + 1), share).fract();
        let at =
            if self.parameter == 0 { self.parameter_off_anchors(frame) } else { self.timeline.parameter_at(frame) };
        _ = pose.jump(self.parameter, at);
        pose
    }

    /// Each frame, the end, and more times wherever the shape or its copies turn fast.
    pub fn times(&self) -> Vec<f32> {
        let spread = |frame: usize| self.morph.pose(&self.poses[frame].slots[0].into()).copies().spread;
        let within = |frame: usize| {
            let turns = (self.turns(frame + 1) - self.turns(frame)).abs() + (spread(frame + 1) - spread(frame)).abs();
            let steps = (turns / MOST_TURNS).ceil().clamp(1.0, MOST_STEPS_A_FRAME);
            (0..steps as usize).map(move |step| frame as f32 + step as f32 / steps)
        };
        let frames = self.timeline.parameters.len();
        (0..frames).flat_map(within).chain([frames as f32]).collect()
    }

    /// The parameter, or one just beside it that looks the same. On an anchor a shape has only that
    /// control point's vertices, but beside it those that the morph goes on with.
    fn parameter_off_anchors(&self, frame: f32) -> f32 {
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
