//! `--color`, `--ease`, `--hold` and `--cycle`: how the shapes on a command line become one morph.

use std::path::PathBuf;

use clap::Args;
use vecmorph::Error;
use vecmorph::keyframes::Ease;
use vecmorph::prelude::*;
use vecmorph::shape::Play;

use crate::names;

/// What all the morphs take together, if there are rests and no length is given.
const USUAL_SECONDS: f32 = 2.0;

#[derive(Args, Clone, Default)]
pub struct Joining {
    /// What SVG's currentColor is [default: black]
    #[arg(long, value_name = "COLOR")]
    pub color: Option<Color>,
    /// The CSS easing of each morph from one shape to the next [default: linear]
    #[arg(long, value_name = "EASING")]
    ease: Option<Ease>,
    /// Rest on each shape for this many seconds
    #[arg(long, value_name = "S", value_parser = rest)]
    hold: Option<f32>,
    /// End with a morph back to the first shape, so that it loops
    #[arg(long)]
    cycle: bool,
}

fn rest(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|seconds| (0.0..=1e6).contains(seconds)).ok_or("expected seconds, such as 0.5")
}

impl Joining {
    /// Whether it says anything about the way from one shape to the next.
    pub fn is_given(&self) -> bool {
        self.ease.is_some() || self.hold.is_some() || self.cycle
    }

    /// The named shapes as one that lasts `seconds`, rests and all. With rests or a cycle, its `t` plays by itself.
    pub fn shape(&self, names: &[PathBuf], seconds: Option<f32>) -> Result<Shape> {
        let mut shapes = names.iter().map(|name| names::shape(name)).collect::<Result<Vec<_>>>()?;
        if let Some(color) = self.color {
            shapes.iter_mut().for_each(|shape| shape.set_current_color(color));
        }
        let stops = |own: &Shape| {
            if own.groups.is_empty() { own.points.points().len() } else { 2 - usize::from(own.is_still()) }
        };
        let stops: usize = shapes.iter().map(stops).sum();
        let (hold, morphs) = (self.hold.unwrap_or(0.0), (stops - usize::from(!self.cycle)).max(1));
        let resting = hold * stops as f32;
        let seconds = seconds.unwrap_or(USUAL_SECONDS + resting);
        if resting > 0.0 && seconds <= resting {
            return Err(Error::Refused(format!(
                "{stops} rests of {hold} s leave no time to morph in {seconds} s, which is the length of the whole"
            )));
        }
        let (ease, hold) =
            (self.ease.clone().unwrap_or_default(), hold * morphs as f32 / (seconds - resting).max(1e-9));
        let mut shape = Shape::join_with(shapes, &vecmorph::shape::Joining { ease, hold, cycle: self.cycle })?;
        if self.cycle || hold > 0.0 {
            let t = &mut shape.parameters[0];
            (t.play, t.seconds) = (Some(if self.cycle { Play::Loop } else { Play::Once }), seconds);
        }
        names::warn(&shape);
        Ok(shape)
    }
}
