//! Finds a recording's pitch, and follows it as it wavers.

use realfft::num_complex::Complex32;

use super::spectrum::{Signal, Spectrogram, restore};
use super::spline::{Spline, refine, rounded};
use super::warp::Warp;
use crate::sound::curve::Curve;

const PITCHES_HZ: [f64; 2] = [26.0, 4300.0];
/// How like itself a frame must be a period later, from 0 to 1, to have a pitch.
const CLEAR: f32 = 0.35;
/// A multiple of the period is as good as the period, so the shortest that is this near the best wins.
const NEARLY_BEST: f32 = 0.85;
/// The most by which a period changes from one frame to the next, as a logarithm.
const WIDEST_STEP: f64 = 0.08;
/// Those whose phases tell the pitch.
const HARMONICS: u32 = 10;
const CORNERS_A_SECOND: f64 = 80.0;
/// A pitch that strays by fewer semitones on average needs no curve.
const STEADY: f64 = 0.06;
/// Where odd harmonics have a smaller share, they are heard as an organ's sub-octave, under a note an octave up.
const SUB_OCTAVE: f32 = 0.2;
/// Lags in a window. They are closer than the samples of a low rate, since the peaks of a bright sound are narrow.
const LAGS: usize = 4096;

pub struct Pitch {
    /// Of the note, or with none, of the strongest partial.
    pub frequency_hz: f64,
    /// Of the harmonics, if there are any.
    pub spacing_hz: Option<f64>,
    /// Whether nearly all of it is near that pitch.
    pub is_one_note: bool,
    /// In semitones.
    pub curve: Curve,
}

/// A peak of a frame's autocorrelation.
#[derive(Clone, Copy)]
struct Period {
    seconds: f64,
    clarity: f32,
}

/// The peaks of each frame, the shortest first. They come from magnitudes rather than powers, or one
/// strong harmonic would pass for the fundamental.
fn periods(spectrogram: &Spectrogram) -> Vec<Vec<Period>> {
    let (size, top) = (LAGS, (2.0 * PITCHES_HZ[1] / spectrogram.bin_hz) as usize);
    let lag_seconds = 1.0 / (spectrogram.bin_hz * size as f64);
    let lags = ((1.0 / PITCHES_HZ[1] / lag_seconds) as usize).max(2)
        ..((1.0 / PITCHES_HZ[0] / lag_seconds) as usize).min(size / 2 - 1);
    let lowest = (0.7 * PITCHES_HZ[0] / spectrogram.bin_hz).ceil() as usize;
    let frame = |powers: &[f32]| {
        let magnitude = |(bin, power): (usize, &f32)| Complex32::from(if bin < lowest { 0.0 } else { power.sqrt() });
        let likeness = restore(powers.iter().enumerate().take(top).map(magnitude).collect(), size);
        let peak = |lag: usize| {
            let [before, here, after] = [likeness[lag - 1], likeness[lag], likeness[lag + 1]];
            (here > before && here >= after && here > 0.1 * likeness[0]).then(|| {
                let shift = 0.5 * (after - before) / (2.0 * here - before - after);
                // The window makes a frame less like itself the further it is moved.
                let window = (std::f32::consts::PI * lag as f32 / size as f32).cos().powf(1.5);
                let clarity = (here + 0.25 * (after - before) * shift) / likeness[0] / window;
                Period { seconds: (lag as f64 + f64::from(shift)) * lag_seconds, clarity }
            })
        };
        // Any sound is like itself a moment later, so peaks count only once that has passed.
        let passed = likeness.iter().position(|likeness| *likeness < 0.0).unwrap_or(size);
        (lags.start.max(passed)..lags.end).filter_map(peak).collect()
    };
    spectrogram.frames().map(frame).collect()
}

pub fn follow(signal: &Signal, spectrogram: &Spectrogram) -> Pitch {
    let (periods, levels) =
        (periods(spectrogram), Vec::from_iter(spectrogram.frames().map(|frame| frame.iter().sum::<f32>().sqrt())));
    let vote = |(frame, periods): (usize, &Vec<Period>)| {
        let best = periods.iter().fold(0.0, |best, period| period.clarity.max(best));
        let period = periods.iter().find(|period| period.clarity >= NEARLY_BEST * best).filter(|_| best > CLEAR)?;
        Some((frame, period.seconds))
    };
    let mut votes: Vec<_> = periods.iter().enumerate().filter_map(vote).collect();
    votes.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (clear, mut passed) = (votes.iter().map(|(frame, _)| levels[*frame]).sum::<f32>(), 0.0);
    let median = votes.iter().copied().find(|(frame, _)| {
        passed += levels[*frame];
        passed >= 0.5 * clear
    });
    let Some((start, period)) = median.filter(|_| clear > 0.3 * levels.iter().sum::<f32>()) else {
        return Pitch {
            frequency_hz: strongest(spectrogram),
            spacing_hz: None,
            is_one_note: false,
            curve: Curve::default(),
        };
    };

    // Outwards from there, to the nearest peak of each frame.
    let mut track = vec![period; periods.len()];
    for (frame, from) in (start + 1..periods.len())
        .map(|frame| (frame, frame - 1))
        .chain((0..start).rev().map(|frame| (frame, frame + 1)))
    {
        let near = periods[frame]
            .iter()
            .filter(|own| own.clarity > CLEAR && (own.seconds / track[from]).ln().abs() < WIDEST_STEP);
        let best = near.max_by(|a, b| a.clarity.total_cmp(&b.clarity));
        track[frame] = best.map_or(track[from], |best| best.seconds.clamp(period / 3.0, period * 3.0));
    }
    let corner = |(frame, own): (usize, &f64)| [frame as f64 * spectrogram.hop_seconds, 12.0 * (period / own).log2()];
    let spacing_hz = rounded(period.recip(), 0.005);
    let rough = Curve::new(track.iter().enumerate().map(corner));
    let bends = rough.corners().iter().zip(&levels).map(|([_, semitones], level)| semitones.abs() * f64::from(*level));
    let wavers = bends.sum::<f64>() > STEADY * f64::from(levels.iter().sum::<f32>());
    let curve = if wavers { refined(signal, spacing_hz, &rough) } else { Curve::default() };
    let octaves = if odd_share(spectrogram, &track) < SUB_OCTAVE { 2.0 } else { 1.0 };
    // Octaves apart, since a fading note can lose its fundamental.
    let is_near = |own: f64| ((own / period).log2() - (own / period).log2().round()).abs() < WIDEST_STEP;
    let near: f32 = votes.iter().filter(|(_, own)| is_near(*own)).map(|(frame, _)| levels[*frame]).sum();
    let is_one_note = near > 0.75 * levels.iter().sum::<f32>();
    Pitch { frequency_hz: octaves * spacing_hz, spacing_hz: Some(spacing_hz), is_one_note, curve }
}

/// The share of the odd harmonics in the summed amplitudes of them all.
fn odd_share(spectrogram: &Spectrogram, periods: &[f64]) -> f32 {
    let mut sums = [0.0; 2];
    for (frame, period) in spectrogram.frames().zip(periods) {
        for number in 1..=2 * HARMONICS as usize {
            let bin = (number as f64 / period / spectrogram.bin_hz).round() as usize;
            sums[number % 2] += frame.get(bin).map_or(0.0, |power| power.sqrt());
        }
    }
    sums[1] / (sums[0] + sums[1])
}

fn strongest(spectrogram: &Spectrogram) -> f64 {
    let total = |bin: usize| spectrogram.frames().map(|frame| frame[bin]).sum::<f32>();
    let totals = (3..spectrogram.bins()).map(|bin| (bin, total(bin)));
    totals.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(440.0, |(bin, _)| (bin as f64 * spectrogram.bin_hz).round())
}

/// Corrects a rough curve by how the phases of the harmonics drift under it.
fn refined(signal: &Signal, frequency_hz: f64, rough: &Curve) -> Curve {
    let warp = Warp::new(signal, rough);
    let (spectrum, steps) = (warp.spectrum(&warp.apply(signal)), warp.times.len());
    let reach_hz = (0.4 * frequency_hz).min(40.0);
    // For each step, the weighted sum of the semitones by which it is sharp, and that of the weights.
    let mut sums = vec![[0.0; 2]; steps];
    let mut squares = 0.0;
    for number in (1..=HARMONICS).map(f64::from).filter(|number| number * frequency_hz < 0.45 * f64::from(signal.rate))
    {
        let subband = spectrum.subband(number * frequency_hz, [reach_hz; 2]);
        for (step, sums) in sums.iter_mut().enumerate() {
            let [before, after] = [step.saturating_sub(1), (step + 1).min(steps - 1)];
            let drift = (subband.phases[after] - subband.phases[before]) / (after - before) as f64;
            let hz = subband.centre_hz + drift / std::f64::consts::TAU * warp.steps_a_second();
            let weight = (subband.amplitudes[step] * number).powi(2);
            let sharp = 12.0 * (hz / (number * frequency_hz)).clamp(0.7, 1.4).log2();
            (*sums, squares) = ([sums[0] + weight * sharp, sums[1] + weight], squares + weight * sharp * sharp);
        }
    }
    let most = sums.iter().fold(f64::MIN_POSITIVE, |most, [_, weight]| weight.max(most));
    let semitones =
        |([sum, weight], time): (&[f64; 2], &f64)| rough.at(*time).unwrap_or(0.0) + sum / (weight + 1e-6 * most);
    // In a choir or a chord each partial wavers in its own way, and one curve would only smear them.
    let common = sums.iter().zip(&warp.times).map(|own| own.0[1] * semitones(own).powi(2)).sum::<f64>();
    let apart = squares - sums.iter().map(|[sum, weight]| sum * sum / (weight + 1e-6 * most)).sum::<f64>();
    if apart > 0.25 * common {
        return Curve::default();
    }
    let weights = sums.iter().map(|[_, weight]| 50.0 * (weight / most + 1e-8).powf(0.25) as f32).collect();
    let mut spline = Spline::new(false, sums.iter().zip(&warp.times).map(semitones).collect(), weights);
    refine(
        &mut [(&mut spline, 1.0)],
        (CORNERS_A_SECOND * signal.seconds()).min(400.0 + 20.0 * signal.seconds()) as usize,
        2.0,
    );
    let corner =
        |(knot, step): (usize, &usize)| [warp.times[*step], rounded(spline.at_knot(knot).clamp(-20.0, 20.0), 0.0005)];
    Curve::new(spline.knots.iter().enumerate().map(corner))
}
