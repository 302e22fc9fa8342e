//! What each frame of an animation shows: its parameter, its time, and how far a shape has spun.

use crate::error::{Error, Result};
use crate::keyframes::{even_steps, mix};
use crate::limits;
use crate::morph::{Morph, ParameterName, Pose, is_one_color};
use crate::shape::{Copies, Figure};

/// The parameter of each frame, and how they are played.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    /// One for each frame.
    pub parameters: Vec<f32>,
    /// Frames a second.
    pub fps: f32,
    /// How many times it plays, or 0 for ever. A video always plays once.
    pub plays: u16,
    /// Whether its second half is the first in reverse.
    pub bounces: bool,
}

impl Timeline {
    /// From 0 to 1 inclusive, at 30 frames a second, for ever.
    pub fn forward(frames: usize) -> Self {
        Self { parameters: even_steps(frames).collect(), fps: 30.0, plays: 0, bounces: false }
    }

    /// One frame.
    pub fn still(parameter: f32) -> Self {
        Self { parameters: vec![parameter], ..Self::forward(0) }
    }

    /// Adds the way back, without showing either end twice.
    pub fn back_and_forth(mut self) -> Self {
        let inner = self.parameters.get(1..self.parameters.len().saturating_sub(1)).unwrap_or_default().to_vec();
        self.parameters.extend(inner.into_iter().rev());
        Self { bounces: true, ..self }
    }

    /// Its length.
    pub fn seconds(&self) -> f32 {
        self.parameters.len() as f32 / self.fps
    }

    /// The time in seconds that `frame` shows. On the way back it runs backwards.
    pub fn time(&self, frame: usize) -> f32 {
        self.outward(frame) as f32 / self.fps
    }

    /// The frame of the way out that `frame` shows.
    pub(super) fn outward(&self, frame: usize) -> usize {
        if self.bounces { frame.min(self.parameters.len().saturating_sub(frame)) } else { frame }
    }

    /// The parameter at any time up to the end, in frames. The last frame holds, or leads back to the first.
    pub(super) fn parameter_at(&self, frame: f32) -> f32 {
        let of_frame = |frame: usize| self.parameters[self.outward(frame).min(self.parameters.len() - 1)];
        mix(of_frame(frame as usize), of_frame(frame as usize + 1), frame.fract())
    }

    /// The clockwise turns that `morph` has spun at each frame, and last at the end of the last frame.
    ///
    /// A loop closes. The way back undoes the spin of the way out. If instead the shape ends as it
    /// began and plays again, its rate is scaled so that it ends at an angle that looks like the first.
    pub fn turns(&self, morph: &Morph) -> Vec<f32> {
        let (seconds, mut turns) = (self.closing_factor(morph) / self.fps, vec![0.0]);
        for (frame, at) in self.parameters.iter().enumerate() {
            turns.push(turns[frame] + morph.spin(*at) * seconds);
        }
        (0..turns.len()).map(|frame| turns[self.outward(frame)]).collect()
    }

    /// The pose of `morph` at each frame, and last at the end of the last frame. The timeline moves one
    /// `parameter`, those that play by themselves run with its time, and the shape spins by its [`turns`](Self::turns).
    pub fn poses(&self, morph: &Morph, parameter: impl ParameterName) -> Result<Vec<Pose>> {
        let (mut pose, mut outward) = (Pose::new(morph), Vec::new());
        let parameter = parameter.index_in(morph)?;
        for at in self.parameters.iter().chain(self.parameters.last()) {
            pose.jump(parameter, *at)?;
            outward.push(pose.clone());
            pose.advance(self.fps.recip());
        }
        // The whole shape's spin follows its first parameter, whichever one the timeline moves.
        let first = outward.iter().map(|pose| pose.values()[0]).take(self.parameters.len());
        let turns = Self { parameters: first.collect(), ..*self }.turns(morph);
        let spun = |(frame, turns): (usize, f32)| {
            let mut pose = outward[self.outward(frame)].clone();
            pose.slots[morph.rig().spin] = turns;
            pose
        };
        Ok(turns.into_iter().enumerate().take(outward.len()).map(spun).collect())
    }

    /// How many times as far `morph` must spin for the loop to close, or 1 if there is none to close.
    pub(super) fn closing_factor(&self, morph: &Morph) -> f32 {
        let turns = self.parameters.iter().map(|at| morph.spin(*at)).sum::<f32>().abs() / self.fps;
        let [first, .., last] = self.parameters[..] else { return 1.0 };
        // Spins that cancel have closed it already.
        if self.bounces || self.plays == 1 || turns < 1e-4 {
            return 1.0;
        }
        let [first, last] = [first, last].map(|at| morph.figure(at));
        if (&first.parts, first.copies) != (&last.parts, last.copies) {
            return 1.0;
        }
        let periods = turns * symmetry(&first);
        periods.round().max(1.0) / periods
    }

    pub(super) fn check(&self) -> Result<()> {
        match (0.01..=1000.0).contains(&self.fps) {
            true => check_frames(self.parameters.len()),
            false => Err(Error::Limit("a frame rate must be from 0.01 to 1000".into())),
        }
    }
}

/// How many times in a turn `figure` is sure to look the same. Where copies of several colours
/// overlap, it shows which is on top, so only those of one colour count.
fn symmetry(figure: &Figure) -> f32 {
    let is_plain = is_one_color(&figure.parts);
    let Copies { count, scale, spread } = figure.copies;
    if is_plain && count.fract() == 0.0 && scale == 1.0 && spread.abs() == 1.0 { count + 1.0 } else { 1.0 }
}

pub fn check_frames(frames: usize) -> Result<()> {
    match frames {
        1..=limits::FRAMES => Ok(()),
        _ => Err(Error::Limit(format!("{frames} frames is past the limit of 1 to {}", limits::FRAMES))),
    }
}
