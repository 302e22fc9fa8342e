//! Fits bands of noise to the residual: what is left of a recording once its components are subtracted.

use super::spectrum::{HIGHEST_HZ, Signal, Spectrogram, quick_size, rough_ln};
use super::spline::{Spline, levels, refine, rounded};
use crate::keyframes::mix;
use crate::sound::curve::Curve;
use crate::sound::tone::{Band, Course};

/// Evenly spaced in mels, and the same for every recording, so that they pair in a morph.
const BANDS: usize = 32;
/// Each band is judged in this many parts.
const PARTS: usize = 5;
const LOWEST_HZ: f64 = 20.0;
/// Short enough for the crack of a drum.
const WINDOW_SECONDS: f64 = 0.0055;
/// The shares of the residual's power that are tried.
const SHARES: [f32; 9] = [0.0, 0.03, 0.1, 0.25, 0.45, 0.7, 1.0, 1.4, 2.0];
/// What a band with no more than its ends costs, in corners.
const OVERHEAD: usize = 7;

fn edges(count: usize) -> Vec<f64> {
    let edge = |step: usize| {
        (700.0 + LOWEST_HZ) * ((700.0 + HIGHEST_HZ) / (700.0 + LOWEST_HZ)).powf(step as f64 / count as f64)
    };
    (0..=count).map(|step| (edge(step) - 700.0).round()).collect()
}

/// For each band and each frame of `original`, the share of the residual's power that is wanted as noise.
///
/// Much of a residual lies close beside the partials, where they hide it. Spread over a whole band it
/// would be a hiss, so each band gets the share that brings its parts nearest to the original's.
fn shares(signal: &Signal, original: &Spectrogram, residual: &Signal) -> Vec<Vec<f32>> {
    let played = signal.samples.iter().zip(&residual.samples).map(|(whole, left)| whole - left).collect();
    let (parts, floor) = (edges(BANDS * PARTS), original.floor());
    let [played, left] =
        [&Signal { samples: played, rate: signal.rate }, residual].map(|own| Spectrogram::long(own, 2).bands(&parts));
    let wanted = original.bands(&parts);
    let band = |band: usize| {
        let range = band * PARTS..(band + 1) * PARTS;
        let misses = |frame: usize| {
            let noise = left[frame][range.clone()].iter().sum::<f32>() / PARTS as f32;
            let miss = |part: usize, share| {
                rough_ln((played[frame][part] + share * noise + floor) / (wanted[frame][part] + floor)).abs()
            };
            SHARES.map(|share| range.clone().map(|part| miss(part, share)).sum::<f32>())
        };
        let misses: Vec<_> = (0..wanted.len()).map(misses).collect();
        let best = |frame: usize| {
            let total =
                |share: usize| misses[frame.saturating_sub(1)..].iter().take(3).map(|own| own[share]).sum::<f32>();
            (0..SHARES.len()).min_by(|a, b| total(*a).total_cmp(&total(*b))).map_or(0.0, |share| SHARES[share])
        };
        (0..wanted.len()).map(best).collect()
    };
    (0..BANDS).map(band).collect()
}

pub fn bands(signal: &Signal, original: &Spectrogram, residual: &Signal, budget: usize) -> Vec<Band> {
    let (edges, window) = (edges(BANDS), quick_size(signal.frames_in(WINDOW_SECONDS)).max(16));
    let hop = (window / 2).min(signal.samples.len());
    let left = Spectrogram::new(residual, window, hop);
    let times: Vec<_> =
        (0..left.frames().len()).map(|frame| rounded(frame as f64 * left.hop_seconds, 0.0005)).collect();
    let (shares, floor) = (shares(signal, original, residual), original.floor());
    let [whole, left] = [original, &left].map(|own| own.bands(&edges));
    let spline = |band: usize| {
        let amplitude = |(frame, time): (usize, &f64)| {
            let (place, shares) = (time / original.hop_seconds, &shares[band]);
            let [from, to] = [0, 1].map(|next| shares[(place as usize + next).min(shares.len() - 1)]);
            // The first window lies half before the start.
            let power = left[frame][band] * if frame == 0 { 2.0 } else { 1.0 };
            f64::from((power * mix(from, to, place.fract() as f32)).sqrt())
        };
        let weight = |frame: usize| {
            let near = ((times[frame] / original.hop_seconds + 0.5) as usize).min(whole.len() - 1);
            (whole[near][band] + 4.0 * floor).sqrt().recip()
        };
        let amplitudes: Vec<_> = times.iter().enumerate().map(amplitude).collect();
        let is_heard = amplitudes.iter().any(|amplitude| amplitude * amplitude > f64::from(floor));
        is_heard.then(|| (band, Spline::new(false, amplitudes, (0..times.len()).map(weight).collect())))
    };
    let mut splines: Vec<_> = (0..BANDS).filter_map(spline).collect();
    let budget = budget.saturating_sub(OVERHEAD * splines.len());
    refine(&mut Vec::from_iter(splines.iter_mut().map(|(_, spline)| (spline, 1.0))), budget, 1.0);
    let band = |(band, spline): &(usize, Spline)| {
        let (amplitude, corners) = levels(spline, &times);
        let course = Course { loudness: Curve::new(corners), ..Course::default() };
        Band { range_hz: [edges[*band], edges[band + 1].min(f64::from(signal.rate / 2))], amplitude, course }
    };
    splines.iter().map(band).filter(|band| band.amplitude > 0.0 && band.range_hz[0] < band.range_hz[1]).collect()
}
