//! How one parameter of one instance moves through time.

use crate::shape::{NamedParameter, Play};

/// Time constants after which a spring that does not bounce has a thousandth of its way left.
const SETTLING: f32 = 9.23;
/// Nearer than this, and as slow, a spring is at rest.
const AT_REST: f32 = 2e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// Of a parameter that plays, how far it has come; a bounce goes back from 1 to 2.
    pub target: f32,
    /// A second.
    pub velocity: f32,
}

impl Spring {
    pub fn at(target: f32) -> Self {
        Self { target, velocity: 0.0 }
    }

    pub fn is_at_rest(&self, value: f32, parameter: &NamedParameter) -> bool {
        match parameter.play {
            Some(play) => play == Play::Once && value == 1.0,
            None => value == self.target && self.velocity == 0.0,
        }
    }

    /// The value after `seconds`. It is solved exactly, so the length of the steps makes no difference.
    #[inline]
    pub fn advance(&mut self, value: f32, parameter: &NamedParameter, seconds: f32) -> f32 {
        if let Some(play) = parameter.play {
            let along = self.target + seconds / parameter.seconds.max(f32::MIN_POSITIVE);
            self.target = match play {
                Play::Once => along.min(1.0),
                Play::Loop => along % 1.0,
                Play::Bounce => along % 2.0,
            }
            .max(0.0);
            return self.target.min(2.0 - self.target);
        }
        let (offset, decay) = (value - self.target, SETTLING / parameter.spring);
        if parameter.spring <= 0.0 || offset.abs().max((self.velocity / decay).abs()) < AT_REST {
            self.velocity = 0.0;
            return self.target;
        }
        let damping = 1.0 - parameter.bounce.clamp(0.0, 0.95);
        let frequency = decay * (1.0 - damping * damping).sqrt() / damping;
        let (sine, cosine) = (frequency * seconds).sin_cos();
        let (sinc, lead) = (if frequency > 0.0 { sine / frequency } else { seconds }, self.velocity + decay * offset);
        let fade = (-decay * seconds).exp();
        let left = fade * (offset * cosine + lead * sinc);
        self.velocity = fade * (lead * cosine - offset * frequency * sine) - decay * left;
        self.target + left
    }
}
