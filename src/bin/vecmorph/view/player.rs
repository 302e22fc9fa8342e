//! Moves one shape's parameters: by themselves, with the pointer, and as the viewer's controls say.

use vecmorph::prelude::*;
use vecmorph::shape::{Follow, NamedParameter};

pub struct Player {
    pub pose: Pose,
    /// The parameter that the bar shows.
    pub moved: usize,
    /// The names of those that would play by themselves, but have been stopped.
    stopped: Vec<String>,
}

impl Player {
    pub fn new(morph: &Morph, moved: usize) -> Self {
        Self { pose: Pose::new(morph), moved, stopped: Vec::new() }
    }

    pub fn parameters(&self) -> &[NamedParameter] {
        &self.pose.morph().shape().parameters
    }

    pub fn value(&self, index: usize) -> f32 {
        self.pose.values()[index].clamp(0.0, 1.0)
    }

    /// Whether the bar's parameter has a pace of its own.
    pub fn plays_by_itself(&self) -> bool {
        self.parameters()[self.moved].play.is_some()
    }

    pub fn is_stopped(&self, index: usize) -> bool {
        self.stopped.contains(&self.parameters()[index].name)
    }

    pub fn set_stopped(&mut self, index: usize, is_stopped: bool) {
        let NamedParameter { name, play, .. } = self.parameters()[index].clone();
        self.stopped.retain(|own| *own != name);
        self.stopped.extend((is_stopped && play.is_some()).then_some(name));
        if !is_stopped {
            self.rewind_if_over(index);
        }
    }

    /// Lets a parameter that has played to its end play again.
    pub fn rewind_if_over(&mut self, index: usize) {
        if self.parameters()[index].play.is_some() && self.value(index) == 1.0 {
            _ = self.pose.jump(index, 0.0);
        }
    }

    /// Puts a parameter where its slider is.
    pub fn slide(&mut self, index: usize, value: f32) {
        _ = self.pose.jump(index, value);
        self.set_stopped(index, true);
    }

    /// Gives whether the state sets the bar's parameter.
    pub fn go_to(&mut self, state: usize) -> bool {
        let morph = self.pose.morph().clone();
        let values = &morph.shape().states[state].values;
        values.iter().for_each(|(index, value)| _ = self.pose.set(*index, *value));
        values.iter().any(|(index, _)| *index == self.moved)
    }

    /// Whether the pointer, which is `at` in the shape's coordinates, is driving the bar's parameter.
    pub fn is_taken_over(&self, at: Vec2, is_down: bool) -> bool {
        let is_over = self.pose.morph().view(true).contains(at);
        match self.parameters()[self.moved].follow {
            Some(Follow::Press | Follow::Toggle) => is_over && is_down,
            follow => is_over && follow.is_some(),
        }
    }

    /// Its pose `seconds` later. `sweep` is where the bar then is, or `None` while it is paused.
    pub fn after(&self, seconds: f32, sweep: Option<f32>) -> Pose {
        let (mut pose, parameters) = (self.pose.clone(), self.parameters());
        // Pausing a shape of one parameter stops its spin too. A character goes on breathing.
        if sweep.is_some() || parameters.len() > 1 || parameters[0].spring > 0.0 {
            pose.advance(seconds);
        }
        for index in (0..parameters.len()).filter(|index| parameters[*index].play.is_some()) {
            let is_paused = if index == self.moved { sweep.is_none() } else { self.is_stopped(index) };
            if is_paused {
                _ = pose.jump(index, self.value(index));
            }
        }
        if let Some(at) = sweep.filter(|_| !self.plays_by_itself()) {
            _ = pose.jump(self.moved, at);
        }
        pose
    }
}
