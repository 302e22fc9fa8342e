//! Bands of noise: white noise through Butterworth band-pass filters, sixteen bands side by side.

use std::f64::consts::{FRAC_PI_3, PI};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};

use super::kernel::BLOCK;
use super::modulation::BandState;

const LANES: usize = 16;
/// Of two poles each, so that a band falls by 18 dB an octave, and faster where it is narrow.
const SECTIONS: usize = 3;
/// The width of such a filter's ideal twin, which passes as much noise, over its own.
const NOISE_BANDWIDTH: f64 = FRAC_PI_3;
/// In cycles a frame.
const HIGHEST_EDGE: f64 = 0.49;
/// A band's least width, over its upper edge.
const NARROWEST: f64 = 0.005;

/// One state-variable filter in each lane, in the trapezoidal form, which stays stable as it is retuned.
#[derive(Clone, Copy, Default)]
struct Section {
    /// The cutoff, the gain of the input, and the reciprocal of the loop's gain.
    coefficients: [[f32; LANES]; 3],
    states: [[f32; LANES]; 2],
}

#[derive(Clone, Copy, Default)]
struct Batch {
    sections: [Section; SECTIONS],
    seeds: [i32; LANES],
    /// In cycles a frame, as the filters were last tuned.
    edges: [[f64; 2]; LANES],
    /// What makes each band's power that of a sine of amplitude 1.
    scales: [f32; LANES],
    /// At the end of the span before, and of this one.
    levels: [[f32; LANES]; 2],
}

impl Batch {
    fn is_heard(&self) -> bool {
        self.levels != [[0.0; LANES]; 2]
    }

    fn tune(&mut self, lane: usize, edges: [f64; 2]) {
        if std::mem::replace(&mut self.edges[lane], edges) == edges {
            return;
        }
        let wanted_high = if edges[1] < 1e6 { edges[1].max(1e-5) } else { 1e6 };
        let wanted_low = edges[0].max(1e-6).min(wanted_high * (1.0 - NARROWEST));
        let high = wanted_high.min(HIGHEST_EDGE);
        let low = wanted_low.min(high * (1.0 - NARROWEST));
        // What lies above half the rate is left out. White noise from −1 to 1 has a power of 1/3.
        let kept = ((high - wanted_low) / (wanted_high - wanted_low)).max(0.0);
        self.scales[lane] = (0.75 * kept / (NOISE_BANDWIDTH * (high - low))).sqrt() as f32;

        // Each pole p of the low-pass prototype gives the roots of s² − p·width·s + centre².
        let [low, high] = [low, high].map(|edge| (PI * edge).tan());
        let (centre, width) = ((low * high).sqrt(), high - low);
        let half = [-0.25 * width, 0.25 * 3f64.sqrt() * width];
        let square = [half[0] * half[0] - half[1] * half[1] - centre * centre, 2.0 * half[0] * half[1]];
        let size = square[0].hypot(square[1]);
        let root = [-(0.5 * (size + square[0])).max(0.0).sqrt(), (0.5 * (size - square[0])).sqrt()];
        let upper = (half[0] + root[0]).hypot(half[1] + root[1]);
        let damping = -2.0 * (half[0] + root[0]) / upper;
        let poles = [(centre, width / centre), (upper, damping), (centre * centre / upper, damping)];
        for (section, (cutoff, damping)) in self.sections.iter_mut().zip(poles) {
            let values = [cutoff, width, (1.0 + cutoff * (cutoff + damping)).recip()];
            section.coefficients.iter_mut().zip(values).for_each(|(own, value)| own[lane] = value as f32);
        }
    }

    #[inline(always)]
    fn render<S: Simd>(&mut self, simd: S, sums: &mut [f32x16<S>]) {
        let load = |lanes: &[f32; LANES]| f32x16::from_slice(simd, lanes);
        let (mut coefficients, mut states) = ([[load(&self.scales); 3]; SECTIONS], [[load(&self.scales); 2]; SECTIONS]);
        for (index, Section { coefficients: [cutoff, gain, share], states: [band, low] }) in
            self.sections.iter().enumerate()
        {
            (coefficients[index], states[index]) = ([load(cutoff), load(gain), load(share)], [load(band), load(low)]);
        }
        let (mut level, mut seeds) = (load(&self.levels[0]), i32x16::from_slice(simd, &self.seeds));
        let rise = (load(&self.levels[1]) - level) / sums.len() as f32;
        for sum in sums {
            // Xorshift. The shift to the right is masked, since the numbers are signed.
            seeds ^= seeds << 13;
            seeds ^= (seeds >> 17) & 0x7fff;
            seeds ^= seeds << 5;
            let mut signal = seeds.to_float::<f32x16<S>>() * (1.0 / i32::MAX as f32);
            for ([cutoff, gain, share], [band, low]) in coefficients.iter().zip(&mut states) {
                signal = gain.mul_add(signal, (-*cutoff).mul_add(*low, *band)) * *share;
                (*band, *low) = (signal + signal - *band, (*cutoff + *cutoff).mul_add(signal, *low));
            }
            level += rise;
            *sum = signal.mul_add(level, *sum);
        }
        seeds.store_slice(&mut self.seeds);
        for (section, [band, low]) in self.sections.iter_mut().zip(states) {
            band.store_slice(&mut section.states[0]);
            low.store_slice(&mut section.states[1]);
        }
    }
}

/// The noise of one side of a voice.
#[derive(Default)]
pub struct Noise {
    batches: Box<[Batch]>,
    bands: usize,
}

impl Noise {
    pub fn new(bands: usize) -> Self {
        Self { batches: vec![Batch::default(); bands.div_ceil(LANES)].into(), bands }
    }

    /// Sets where each band is to be at the end of the next span. `per_hz` turns Hz into cycles a frame.
    #[inline]
    pub fn aim(&mut self, per_hz: f64, band: impl Fn(usize) -> BandState) {
        for index in 0..self.bands {
            let (batch, lane, state) = (&mut self.batches[index / LANES], index % LANES, band(index));
            if state.range_hz[1] > 0.0 {
                batch.tune(lane, state.range_hz.map(|hz| hz * per_hz));
            }
            let level = state.amplitude as f32 * batch.scales[lane];
            batch.levels[1][lane] = if level.abs() > 1e-9 { level } else { 0.0 };
        }
    }

    /// Starts at the levels that it is aimed at. The filters are run unheard at first, or a narrow
    /// band would swell where it should crack.
    pub fn start(&mut self, level: Level, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for batch in &mut self.batches {
            batch.seeds = batch.seeds.map(|_| random.i32(..) | 1);
            batch.sections.iter_mut().for_each(|section| section.states = Default::default());
            dispatch!(level, simd => batch.render(simd, &mut [f32x16::splat(simd, 0.0); BLOCK]));
            batch.levels[0] = batch.levels[1];
        }
    }

    /// Whether the next span has any noise.
    pub fn is_heard(&self) -> bool {
        self.batches.iter().any(Batch::is_heard)
    }

    /// Writes the next span.
    pub fn render(&mut self, level: Level, out: &mut [f32]) {
        dispatch!(level, simd => {
            let mut sums = [f32x16::splat(simd, 0.0); BLOCK];
            for batch in &mut self.batches {
                if batch.is_heard() {
                    batch.render(simd, &mut sums[..out.len()]);
                    batch.levels[0] = batch.levels[1];
                }
            }
            for (out, sum) in out.iter_mut().zip(&sums) {
                *out = sum.reduce_sum();
            }
        });
    }
}
