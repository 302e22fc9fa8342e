//! What the whole mix passes through: echoes, and then a limiter.

use super::kernel::BLOCK;
use super::synth::frames_in;
use super::tone::Frame;

/// A feedback echo: its output is its input plus `gain` times its output `delay_seconds` earlier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Echo {
    /// Above 0, and at most [`limits::ECHO_SECONDS`](crate::limits::ECHO_SECONDS).
    pub delay_seconds: f64,
    /// Between −1 and 1, or it would never die away.
    pub gain: f32,
}

/// Echoes in series, with their memory.
#[derive(Default)]
pub struct EchoChain(Vec<DelayLine>);

struct DelayLine {
    echo: Echo,
    past: Box<[Frame]>,
    oldest: usize,
}

impl EchoChain {
    pub fn new(echoes: impl Iterator<Item = Echo>, rate: f64) -> Self {
        let past = |echo: Echo| vec![[0.0; 2]; frames_in(echo.delay_seconds, rate).max(1.0) as usize].into();
        Self(echoes.map(|echo| DelayLine { echo, past: past(echo), oldest: 0 }).collect())
    }

    pub fn at_rate(&self, rate: f64) -> Self {
        Self::new(self.0.iter().map(|line| line.echo), rate)
    }

    pub fn apply(&mut self, block: &mut [Frame; BLOCK]) {
        for DelayLine { echo, past, oldest } in &mut self.0 {
            for frame in block.iter_mut() {
                for (sample, earlier) in frame.iter_mut().zip(&mut past[*oldest]) {
                    *sample += echo.gain * *earlier;
                    // A tail must reach zero, since subnormal numbers are slow.
                    *earlier = if (1e-12..1e12).contains(&sample.abs()) { *sample } else { 0.0 };
                }
                *oldest = if *oldest + 1 == past.len() { 0 } else { *oldest + 1 };
            }
        }
    }
}

/// The frames by which the limiter looks ahead, and so delays the mix.
pub const LOOKAHEAD: usize = 64;
/// The highest level let through.
const CEILING: f32 = 0.98;
/// After a peak the gain stays down for longer than a low note's period, so that it does not ripple.
const HOLD_SECONDS: f64 = 0.03;
const RECOVERY_SECONDS: f64 = 0.15;

/// Lowers the gain just ahead of any peak that would clip. A quieter mix passes unchanged.
pub struct Limiter {
    waiting: [Frame; LOOKAHEAD],
    /// The most gain that the waiting frames can take.
    allowed: f32,
    gain: f32,
    held_seconds: f64,
}

impl Limiter {
    pub fn new() -> Self {
        Self { waiting: [[0.0; 2]; LOOKAHEAD], allowed: 1.0, gain: 1.0, held_seconds: 0.0 }
    }

    pub fn apply(&mut self, block: &mut [Frame; BLOCK], rate: f64) {
        let seconds = LOOKAHEAD as f64 / rate;
        for frames in block.as_chunks_mut::<LOOKAHEAD>().0 {
            frames
                .as_flattened_mut()
                .iter_mut()
                .for_each(|sample| *sample = if sample.is_finite() { *sample } else { 0.0 });
            let allowed = CEILING / frames.as_flattened().iter().fold(CEILING, |peak, sample| peak.max(sample.abs()));
            let ceiling = allowed.min(std::mem::replace(&mut self.allowed, allowed));
            self.held_seconds =
                if ceiling < 1.01 * self.gain && ceiling < 1.0 { 0.0 } else { self.held_seconds + seconds };
            let recovery = if self.held_seconds > HOLD_SECONDS { (seconds / RECOVERY_SECONDS) as f32 } else { 0.0 };
            let next = ceiling.min(self.gain + recovery * (1.01 - self.gain));
            std::mem::swap(frames, &mut self.waiting);
            for (index, frame) in frames.iter_mut().enumerate() {
                let share = index as f32 / LOOKAHEAD as f32;
                *frame = frame.map(|sample| sample * (self.gain + (next - self.gain) * share));
            }
            self.gain = next;
        }
    }
}
