//! Resamples a note so that its pitch is constant and its harmonics stand still, and then splits it into
//! narrow bands.

use std::f64::consts::{LN_2, PI, TAU};

use realfft::num_complex::Complex32;

use super::spectrum::{Signal, quick_size, restore, transform};
use super::spline::{Spline, nearest_whole, rounded};
use crate::keyframes::mix;
use crate::sound::curve::Curve;

/// The least time between the steps at which bands are sampled, and so the closest that corners come.
const STEP_SECONDS: f64 = 0.0036;
/// Silence after a signal, which keeps the ringing of its end from wrapping round to its start.
const PADDING_STEPS: usize = 24;
/// Of the interpolator: its samples on each side, and the places between two samples for which it has weights.
const LOBES: usize = 4;
const PLACES: usize = 512;
/// In radians.
const MOST_LAG: f64 = 0.2;

pub struct Warp {
    rate: f64,
    /// Warped frames from one step to the next.
    hop: usize,
    /// Where each warped frame lies among the real ones, unless time is not bent.
    places: Option<Vec<f64>>,
    /// For each step, its real time to the millisecond, and the step at which that time exactly falls.
    pub times: Vec<f64>,
    exact: Vec<f64>,
}

impl Warp {
    pub fn new(signal: &Signal, pitch: &Curve) -> Self {
        let (rate, hop) = (f64::from(signal.rate), quick_size(signal.frames_in(STEP_SECONDS)));
        let places = (!pitch.corners().is_empty()).then(|| {
            let (mut places, mut place) = (Vec::new(), 0.0);
            // The pitch is as good as steady for a few frames.
            const RUN: usize = 8;
            let pace = |place: f64| (-pitch.at(place / rate).unwrap_or(0.0) / 12.0).exp2();
            let mut step = pace(0.0);
            while place < signal.samples.len() as f64 {
                step = pace(place + 0.5 * RUN as f64 * step);
                places.extend((0..RUN).map(|frame| place + frame as f64 * step));
                place += RUN as f64 * step;
            }
            places
        });
        let frames = places.as_ref().map_or(signal.samples.len(), Vec::len);
        let place = |frame: usize| match places.as_ref().and_then(|places| Some((places, *places.last()?))) {
            Some((places, last)) => places.get(frame).copied().unwrap_or_else(|| last + (frame + 1 - frames) as f64),
            None => frame as f64,
        };
        let step = |step: usize| {
            let (here, pace) = (place(step * hop), place(step * hop + 1) - place(step * hop));
            let time = rounded(here / rate, 0.0005);
            (time, step as f64 + (time * rate - here) / pace / hop as f64)
        };
        let (times, exact) = (0..=frames.div_ceil(hop).max(1)).map(step).unzip();
        Self { rate, hop, places, times, exact }
    }

    pub fn steps_a_second(&self) -> f64 {
        self.rate / self.hop as f64
    }

    /// `signal` in warped time, by Lanczos interpolation.
    pub fn apply(&self, signal: &Signal) -> Signal {
        let Some(places) = &self.places else { return signal.clone() };
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        let kernel = |place: usize| -> [f32; 2 * LOBES] {
            let offset = |tap: usize| tap as f64 + 1.0 - LOBES as f64 - place as f64 / PLACES as f64;
            let weights: [f64; 2 * LOBES] =
                std::array::from_fn(|tap| sinc(offset(tap)) * sinc(offset(tap) / LOBES as f64));
            weights.map(|weight| (weight / weights.iter().sum::<f64>()) as f32)
        };
        let (kernels, padded) =
            (Vec::from_iter((0..PLACES).map(kernel)), [&[0.0; LOBES - 1], &signal.samples[..], &[0.0; LOBES]].concat());
        let sample = |place: &f64| {
            let fine = (place * PLACES as f64 + 0.5) as usize;
            let near = padded.get(fine / PLACES..).and_then(<[f32]>::first_chunk::<{ 2 * LOBES }>);
            near.map_or(0.0, |near| {
                near.iter().zip(&kernels[fine % PLACES]).map(|(sample, weight)| sample * weight).sum()
            })
        };
        Signal { samples: places.iter().map(sample).collect(), rate: signal.rate }
    }

    /// The whole spectrum of a signal that is in warped time.
    pub fn spectrum(&self, warped: &Signal) -> Spectrum {
        let size = quick_size(self.times.len() + PADDING_STEPS);
        let (bins, bin_hz) = (transform(&warped.samples, size * self.hop), self.steps_a_second() / size as f64);
        Spectrum { bins, bin_hz, size, steps: self.times.len(), scale: 1.0 / (size * self.hop) as f32 }
    }

    /// The corners of a curve of semitones that takes a sine of `frequency_hz` through the phases of a
    /// spline, which are in radians ahead of `centre_hz`. Each corner makes up for the rounding of those before.
    pub fn semitones(&self, phases: &Spline, centre_hz: f64, frequency_hz: f64) -> Vec<[f64; 2]> {
        // In radians a step.
        let [centre, unit] = [centre_hz, frequency_hz].map(|hz| TAU * hz / self.steps_a_second());
        let (curve, mut corners) = (phases.curve(), Vec::new());
        let knot =
            |(knot, step): (usize, &usize)| (*step, phases.at_knot(knot), (0.3 * phases.tolerance(knot)).min(0.2));
        let mut knots: Vec<_> = phases.knots.iter().enumerate().map(knot).rev().collect();
        let (mut phase, mut from, mut last) = (curve[0], centre, self.exact[0]);
        while let Some((step, slope, tolerance)) = knots.pop() {
            let (place, steady) = (self.exact[step], (centre + slope).max(0.25 * centre));
            // The mean of a speed that moves evenly in pitch lies between the plain and the geometric mean of its ends.
            let arrival =
                |to: f64| phase + (place - last) * ((from + to) / 6.0 + 2.0 / 3.0 * (from * to).sqrt() - centre);
            let lag = curve[step] + slope * (place - step as f64) - arrival(steady);
            // A lag is made up by the middle of the next stretch, so a large one must not meet a long stretch.
            if let Some(&(next, end, _)) = knots.last().filter(|next| lag.abs() > MOST_LAG && next.0 - step > 8) {
                knots.push((step + 2, mix(slope, end, 2.0 / (next - step) as f64), tolerance));
            }
            let reach = 0.5 * (knots.last().map_or(place, |next| self.exact[next.0]) - last).max(1.0);
            let speed = (steady + lag / reach).clamp(0.25 * centre, 4.0 * centre);
            let semitones = rounded(12.0 * (speed / unit).log2(), tolerance / (speed * LN_2 / 12.0 * reach));
            let speed = unit * (semitones / 12.0).exp2();
            (phase, from, last) = (arrival(speed), speed, place);
            corners.push([self.times[step], semitones]);
        }
        corners
    }
}

/// `y.atan2(x)` to within 0.0002, several times as quickly.
fn angle(x: f32, y: f32) -> f32 {
    let (slope, quarter) = (x.abs().min(y.abs()) / x.abs().max(y.abs()).max(1e-30), std::f32::consts::FRAC_PI_2);
    let square = slope * slope;
    let small = slope * (0.999_214 + square * (-0.321_175 + square * (0.146_264 - 0.038_986 * square)));
    let acute = if y.abs() > x.abs() { quarter - small } else { small };
    if x < 0.0 { 2.0 * quarter - acute } else { acute }.copysign(y)
}

pub struct Spectrum {
    pub bins: Vec<Complex32>,
    pub bin_hz: f64,
    size: usize,
    steps: usize,
    scale: f32,
}

/// A narrow band of a signal, at each step.
pub struct Subband {
    pub centre_hz: f64,
    pub amplitudes: Vec<f64>,
    /// Of a cosine, in radians ahead of one at the centre, without jumps of a whole turn.
    pub phases: Vec<f64>,
}

impl Spectrum {
    /// The band that is half as strong at `reaches_hz` below and above its centre. Two that meet add up to all that is there.
    pub fn subband(&self, centre_hz: f64, reaches_hz: [f64; 2]) -> Subband {
        let (centre, half) = ((centre_hz / self.bin_hz).round() as usize, self.size / 2);
        let bin = |offset: usize, side: usize| {
            let index = if side == 0 { centre.checked_sub(offset) } else { Some(centre + offset) };
            let distance = (index.unwrap_or(0) as f64 * self.bin_hz - centre_hz).abs() / reaches_hz[side];
            let share = (2.0 - 1.5 * distance).clamp(0.0, 1.0);
            let weight = self.scale * (share * share * (3.0 - 2.0 * share)) as f32;
            index.and_then(|index| self.bins.get(index)).map_or(Complex32::ZERO, |bin| bin * weight)
        };
        // The real and imaginary parts of the band, moved down to 0 Hz, are each a real signal.
        let parts = (0..half).map(|offset| (bin(offset, 1), bin(offset, 0).conj()));
        let (real, imaginary) = parts.map(|(up, down)| (up + down, (up - down) * -Complex32::I)).unzip();
        let [real, imaginary] = [real, imaginary].map(|bins| restore(bins, self.size));
        let (mut amplitudes, mut phases, mut last) =
            (Vec::with_capacity(self.steps), Vec::with_capacity(self.steps), 0.0);
        for (real, imaginary) in real.into_iter().zip(imaginary).take(self.steps) {
            let turn = f64::from(angle(real, imaginary)) - last;
            last += turn - TAU * nearest_whole(turn / TAU);
            amplitudes.push(f64::from((real * real + imaginary * imaginary).sqrt()));
            phases.push(last);
        }
        Subband { centre_hz: centre as f64 * self.bin_hz, amplitudes, phases }
    }
}
