//! Chooses narrow bands of a signal, and makes each a component.

use std::f64::consts::TAU;

use super::spectrum::{HIGHEST_HZ, Signal, Spectrogram, acuity, rough_ln};
use super::spline::{Spline, levels, refine, rounded};
use super::warp::{Spectrum, Warp};
use crate::sound::curve::Curve;
use crate::sound::tone::{Component, Course};

/// The most components of one search, so that a chain of joined recordings stays within the limit.
const MOST: usize = 160;
/// What a component with no more than its ends costs, in corners.
const OVERHEAD: usize = 10;
/// How far a band reaches each way at most, in cycles a step.
const WIDEST_REACH: f64 = 0.3;
/// The power of an error that a partial hides by itself, over its own.
const SELF_MASKING: f64 = 0.001;
/// A stretch with less audible error gets no more corners.
const LEAST_ERROR: f32 = 0.6;
/// A peak that rises less above what masks it, summed over all frames, is left to the noise.
const LEAST_SCORE: f32 = 0.3;
/// Between peaks that become components.
const LEAST_GAP_HZ: f64 = 25.0;

pub struct Tracker<'a> {
    warp: Warp,
    pitch: Curve,
    original: &'a Spectrogram,
    masking: Spectrogram,
    frequency_hz: f64,
    highest_hz: f64,
    rate: f64,
}

impl<'a> Tracker<'a> {
    pub fn new(signal: &Signal, original: &'a Spectrogram, frequency_hz: f64, pitch: &Curve) -> Self {
        let (rate, warp) = (f64::from(signal.rate), Warp::new(signal, pitch));
        let highest_hz = HIGHEST_HZ.min(0.45 * rate);
        Self { warp, pitch: pitch.clone(), original, masking: original.masking(), frequency_hz, highest_hz, rate }
    }

    /// A component for each harmonic that is heard, in order, and how many of the `budget` of corners they took.
    pub fn harmonics(&self, signal: &Signal, spacing: f64, budget: usize) -> (Vec<Component>, usize) {
        let spectrum = self.warp.spectrum(&self.warp.apply(signal));
        let (mut centres, mut last, mut stride) = (Vec::new(), 0.0, spacing);
        while last + 1.3 * stride < self.highest_hz && centres.len() < MOST.min(budget / (2 * OVERHEAD)) {
            // A stiff string's harmonics spread apart, so each is looked for a stride past the one before.
            let [low, high] =
                [-0.2, 0.2].map(|share| ((last + stride + share * spacing) / spectrum.bin_hz).round() as usize);
            let powers = (low..=high).map(|bin| (bin, spectrum.bins.get(bin).map_or(0.0, |bin| bin.norm_sqr())));
            let mean = powers.clone().map(|(_, power)| power.sqrt()).sum::<f32>() / (high - low + 1) as f32;
            let peak = powers.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, power)| power.sqrt() > 3.5 * mean);
            let centre = peak.map_or(last + stride, |(bin, _)| bin as f64 * spectrum.bin_hz);
            (stride, last) = ((stride + 0.3 * (centre - last - stride)).clamp(spacing, 1.5 * spacing), centre);
            centres.push(centre);
        }
        self.fit(&spectrum, &centres, budget)
    }

    /// As [`harmonics`](Self::harmonics), for the peaks of `signal` that are heard most.
    pub fn peaks(&self, signal: &Signal, budget: usize) -> (Vec<Component>, usize) {
        let warped = self.warp.apply(signal);
        let (spectrogram, mut scores) = (Spectrogram::long(&warped, 2), vec![0.0; self.masking.bins()]);
        for (frame, powers) in spectrogram.frames().enumerate() {
            let step = (frame as f64 * spectrogram.hop_seconds * self.warp.steps_a_second()) as usize;
            let frame =
                (self.warp.times[step.min(self.warp.times.len() - 1)] / self.masking.hop_seconds).round() as usize;
            let Some(masking) = self.masking.frames().nth(frame) else { break };
            scores
                .iter_mut()
                .zip(powers)
                .zip(masking)
                .for_each(|((score, power), mask)| *score += rough_ln(1.0 + power / mask));
        }
        let hz = |bin: usize| bin as f64 * spectrogram.bin_hz;
        let is_peak = |bin: &usize| scores[*bin] > scores[bin - 1].max(LEAST_SCORE) && scores[*bin] >= scores[bin + 1];
        let mut peaks: Vec<_> =
            (2..scores.len() - 1).filter(|bin| hz(*bin) < self.highest_hz).filter(is_peak).collect();
        let worth = |bin: usize| f64::from(scores[bin]) * acuity(hz(bin));
        peaks.sort_by(|a, b| worth(*b).total_cmp(&worth(*a)));
        let (mut centres, most) = (Vec::<f64>::new(), MOST.min(budget / (4 * OVERHEAD)));
        for centre in peaks.into_iter().map(hz) {
            if centres.len() < most && centres.iter().all(|other| (other - centre).abs() > LEAST_GAP_HZ) {
                centres.push(centre);
            }
        }
        centres.sort_by(f64::total_cmp);
        self.fit(&self.warp.spectrum(&warped), &centres, budget)
    }

    fn fit(&self, spectrum: &Spectrum, centres: &[f64], budget: usize) -> (Vec<Component>, usize) {
        let widest_hz = WIDEST_REACH * self.warp.steps_a_second();
        let (floor, bends) = (
            f64::from(self.original.floor()),
            Vec::from_iter(self.warp.times.iter().map(|time| (self.pitch.at(*time).unwrap_or(0.0) / 12.0).exp2())),
        );
        let mut partials = Vec::new();
        for (index, centre) in centres.iter().enumerate() {
            let below = index.checked_sub(1).map_or(1.4 * centre, |below| centre - centres[below]);
            let above = centres.get(index + 1).map_or(f64::MAX, |above| above - centre);
            let subband =
                spectrum.subband(*centre, [below, above].map(|gap| (0.5 * gap).clamp(spectrum.bin_hz, widest_hz)));
            if subband.amplitudes.iter().all(|amplitude| amplitude * amplitude < floor) {
                continue;
            }
            let weight = |((time, bend), amplitude): ((&f64, &f64), &f64)| {
                (self.masking.at(*time, centre * bend) + (SELF_MASKING * amplitude * amplitude) as f32).sqrt().recip()
            };
            let weights: Vec<_> = self.warp.times.iter().zip(&bends).zip(&subband.amplitudes).map(weight).collect();
            let turning = weights.iter().zip(&subband.amplitudes).map(|(weight, amplitude)| weight * *amplitude as f32);
            let phases = Spline::new(true, subband.phases, turning.collect());
            partials.push((Spline::new(false, subband.amplitudes, weights), phases, subband.centre_hz));
        }
        let mut splines = Vec::new();
        for (amplitudes, phases, centre_hz) in &mut partials {
            splines.extend([amplitudes, phases].map(|spline| (spline, acuity(*centre_hz) as f32)));
        }
        let overhead = OVERHEAD * splines.len() / 2;
        let spent = overhead + refine(&mut splines, budget.saturating_sub(overhead), LEAST_ERROR);
        let components =
            partials.iter().map(|(amplitudes, phases, centre_hz)| self.component(amplitudes, phases, *centre_hz));
        (components.filter(|component| component.amplitude > 0.0).collect(), spent)
    }

    fn component(&self, amplitudes: &Spline, phases: &Spline, centre_hz: f64) -> Component {
        let (amplitude, loudness) = levels(amplitudes, &self.warp.times);
        let ratio = rounded(centre_hz / self.frequency_hz, 0.0005).max(0.001);
        // A component is a sine, and gains its first step before its first frame.
        let start = phases.curve()[0] / TAU + 0.25 - centre_hz / self.rate;
        let pitch = Curve::new(self.warp.semitones(phases, centre_hz, ratio * self.frequency_hz));
        let course = Course { ring: None, loudness: Curve::new(loudness), pitch };
        Component { ratio, amplitude, phase: rounded(start.rem_euclid(1.0), 0.0005), course }
    }
}
