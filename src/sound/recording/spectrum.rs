//! Signals, and their spectra over time.

use std::cell::RefCell;
use std::f32::consts::PI;

use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

/// Nothing above this is heard, or kept.
pub const HIGHEST_HZ: f64 = 20_000.0;
/// Long enough to part the harmonics of the lowest notes.
const LONG_WINDOW_SECONDS: f64 = 0.09;
/// What is this much fainter than a recording's loudest partial does not matter: −63 dB.
const FAINTEST: f32 = 5e-7;
/// How far on each side of a place its neighbours hide an error there: in Hz, plus a share of its frequency.
const MASKING_REACH_HZ: f64 = 100.0;
const MASKING_REACH: f64 = 0.03;

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}

/// The spectrum of `samples`, padded or cut to `size`.
pub fn transform(samples: &[f32], size: usize) -> Vec<Complex32> {
    let (plan, mut input) = (PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(size)), samples.to_vec());
    input.resize(size, 0.0);
    let mut bins = plan.make_output_vec();
    plan.process(&mut input, &mut bins).expect("the buffers have the plan's lengths");
    bins
}

/// The `size` samples that have this spectrum, times `size`.
pub fn restore(mut bins: Vec<Complex32>, size: usize) -> Vec<f32> {
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(size));
    bins.resize(size / 2 + 1, Complex32::ZERO);
    (bins[0].im, bins[size / 2].im) = (0.0, 0.0);
    let mut samples = plan.make_output_vec();
    plan.process(&mut bins, &mut samples).expect("the buffers have the plan's lengths");
    samples
}

/// An even size of at least `least` that is quick to transform.
pub fn quick_size(least: usize) -> usize {
    [2, 6, 10].map(|odd| odd * least.div_ceil(odd).next_power_of_two()).into_iter().min().unwrap_or(2)
}

/// The natural logarithm, to within 0.005. Unlike `f32::ln` it is vectorised.
pub fn rough_ln(x: f32) -> f32 {
    let (exponent, mantissa) =
        ((x.to_bits() >> 23) as i32 - 127, f32::from_bits(x.to_bits() & 0x7f_ffff | 0x3f80_0000) - 1.0);
    (exponent as f32 + mantissa * (1.3466 - 0.3466 * mantissa)) * std::f32::consts::LN_2
}

/// How narrowly the ear tells frequencies apart: the slope of the mel scale, 1 at the bottom.
pub fn acuity(hz: f64) -> f64 {
    700.0 / (700.0 + hz)
}

#[derive(Clone)]
pub struct Signal {
    pub samples: Vec<f32>,
    pub rate: u32,
}

impl Signal {
    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate)
    }

    pub fn frames_in(&self, seconds: f64) -> usize {
        ((seconds * f64::from(self.rate)).round() as usize).max(1)
    }

    /// At the lowest whole fraction of its rate that loses nothing that can be heard. Rounding that rate
    /// to a whole number moves the pitch by 0.02 cents at most.
    pub fn decimated(self) -> Self {
        let factor @ 2.. = self.rate / 44_100 else { return self };
        let (rate, factor) = ((self.rate + factor / 2) / factor, factor as usize);
        let (count, size) = (self.samples.len().div_ceil(factor), quick_size(self.samples.len() / factor + 1024));
        let samples = restore(transform(&self.samples, size * factor), size);
        Self { samples: samples[..count].iter().map(|sample| sample / (size * factor) as f32).collect(), rate }
    }
}

/// Power by time and frequency. A steady sine peaks at the square of its amplitude.
pub struct Spectrogram {
    powers: Vec<f32>,
    pub window: usize,
    /// Frame `n` is centred `n` of these from the start.
    pub hop_seconds: f64,
    pub bin_hz: f64,
}

impl Spectrogram {
    /// The sum of a sine's powers over all bins, over its peak.
    pub const LOBE: f32 = 1.5;

    /// With this many frames to a window.
    pub fn long(signal: &Signal, overlap: usize) -> Self {
        let window = quick_size(signal.frames_in(LONG_WINDOW_SECONDS));
        Self::new(signal, window, window / overlap)
    }

    pub fn new(signal: &Signal, window: usize, hop: usize) -> Self {
        let hann: Vec<_> =
            (0..window).map(|at| (PI * at as f32 / window as f32).sin().powi(2) * 4.0 / window as f32).collect();
        let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(window));
        let (mut input, mut bins, mut scratch) =
            (plan.make_input_vec(), plan.make_output_vec(), plan.make_scratch_vec());
        let (padding, frames) = (vec![0.0; window / 2], signal.samples.len() / hop + 1);
        let (padded, mut powers) =
            ([&padding[..], &signal.samples, &padding].concat(), Vec::with_capacity(frames * bins.len()));
        for frame in 0..frames {
            input
                .iter_mut()
                .zip(&padded[frame * hop..])
                .zip(&hann)
                .for_each(|((out, sample), weight)| *out = sample * weight);
            plan.process_with_scratch(&mut input, &mut bins, &mut scratch).expect("the plan made these buffers");
            powers.extend(bins.iter().map(Complex32::norm_sqr));
        }
        let rate = f64::from(signal.rate);
        Self { powers, window, hop_seconds: hop as f64 / rate, bin_hz: rate / window as f64 }
    }

    /// With every other frame.
    pub fn halved(self) -> Self {
        Self { powers: Vec::from_iter(self.frames().step_by(2)).concat(), hop_seconds: 2.0 * self.hop_seconds, ..self }
    }

    pub fn bins(&self) -> usize {
        self.window / 2 + 1
    }

    pub fn frames(&self) -> std::slice::ChunksExact<'_, f32> {
        self.powers.chunks_exact(self.bins())
    }

    /// The power below which nothing matters.
    pub fn floor(&self) -> f32 {
        // The bits of numbers that are not negative are in the same order as they are, and quicker to compare.
        (FAINTEST * f32::from_bits(self.powers.iter().map(|power| power.to_bits()).max().unwrap_or(0))).max(1e-20)
    }

    /// The level against which an error is heard at each place: the geometric mean of the powers
    /// around it. That lies near the valleys between partials, which is where their errors spread.
    pub fn masking(&self) -> Self {
        let (floor, mut powers, mut sums) =
            (self.floor(), Vec::with_capacity(self.powers.len()), vec![0.0; self.bins() + 1]);
        let around = |bin: usize| {
            let reach = (MASKING_REACH_HZ / self.bin_hz + MASKING_REACH * bin as f64) as usize;
            bin.saturating_sub(reach)..(bin + reach + 1).min(self.bins())
        };
        let ranges: Vec<_> = (0..self.bins()).step_by(4).map(around).collect();
        for frame in self.frames() {
            sums[1..].iter_mut().zip(frame).for_each(|(sum, power)| *sum = rough_ln(power + floor));
            sums.iter_mut().fold(0.0, |total, sum| {
                *sum += total;
                *sum
            });
            let mean =
                |range: &std::ops::Range<usize>| ((sums[range.end] - sums[range.start]) / range.len() as f32).exp();
            let start = powers.len();
            powers.resize(start + self.bins(), 0.0);
            powers[start..].chunks_mut(4).zip(&ranges).for_each(|(run, range)| run.fill(mean(range)));
        }
        Self { powers, ..*self }
    }

    /// The power near a frequency, at any time.
    pub fn at(&self, seconds: f64, hz: f64) -> f32 {
        let (frame, last) = (seconds / self.hop_seconds, self.powers.len() / self.bins() - 1);
        let (bin, before) = (((hz / self.bin_hz + 0.5) as usize).min(self.bins() - 1), frame as usize);
        let [from, to] = [before, before + 1].map(|frame| self.powers[frame.min(last) * self.bins() + bin]);
        from + (to - from) * (frame - before as f64) as f32
    }

    /// For each frame, the power between each two neighbouring `edges_hz`: the square of the
    /// amplitude of a sine that has as much.
    pub fn bands(&self, edges_hz: &[f64]) -> Vec<Vec<f32>> {
        let places: Vec<_> =
            edges_hz.iter().map(|hz| (hz / self.bin_hz + 0.5).min(self.bins() as f64 - 0.001) as f32).collect();
        let band = |frame: &[f32], [low, high]: [f32; 2]| {
            let [first, last] = [low as usize, high as usize];
            let whole: f32 = frame[first..last].iter().sum();
            (whole - frame[first] * (low - first as f32) + frame[last] * (high - last as f32)).max(0.0) / Self::LOBE
        };
        self.frames().map(|frame| places.windows(2).map(|ends| band(frame, [ends[0], ends[1]])).collect()).collect()
    }
}
