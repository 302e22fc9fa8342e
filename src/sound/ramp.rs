//! Smooths the changes of a control.

/// Changes are spread over this many seconds, which joins up those made once a frame.
pub const SMOOTHING: f64 = 0.025;

/// A value that moves in a straight line to its target, and stays there.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    pub target: f64,
    pub seconds_left: f64,
    per_second: f64,
}

impl Ramp {
    pub fn still(value: f64) -> Self {
        Self { target: value, seconds_left: 0.0, per_second: 0.0 }
    }

    /// Its value `seconds` from now.
    #[inline]
    pub fn after(&self, seconds: f64) -> f64 {
        self.target - self.per_second * (self.seconds_left - seconds).max(0.0)
    }

    /// Turns towards `target`, unless it is already heading there.
    #[inline]
    pub fn aim(&mut self, target: f64, seconds: f64) {
        if target != self.target {
            let seconds = seconds.max(1e-6);
            *self = Self { target, seconds_left: seconds, per_second: (target - self.after(0.0)) / seconds };
        }
    }

    #[inline]
    pub fn advance(&mut self, seconds: f64) {
        self.seconds_left = (self.seconds_left - seconds).max(0.0);
    }
}
