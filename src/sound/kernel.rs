//! Adds up sine waves, sixteen frames at a time, with the widest instructions that the processor has.
//!
//! Phases are kept in `f64` from one span to the next. Within a span only their small departure
//! from a steady pitch is worked out in `f32`, so the error does not grow with time.
//!
//! Where that departure is small, as it nearly always is, no sine is worked out at all after the
//! first: a recurrence gives the steady wave, and two terms of Taylor's series bend it.

use std::f32::consts::{SQRT_2, TAU};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::blend::{BATCH, Blending, Sines};
use super::modulation::Factors;
use super::polynomial::Polynomial;

/// The most frames in a span, and the frames that the mixer makes at a time.
pub const BLOCK: usize = 256;
const LANES: usize = 16;
const GROUPS: usize = BLOCK / LANES;

/// Components fade out over this many cycles per frame, to be silent at half the rate.
const NYQUIST_FADE: f64 = 0.05;
/// So narrow that it is a cut.
const CLASSIC_NYQUIST_FADE: f64 = 1e-12;
/// The widest bend of a phase, in cycles, that two terms of Taylor's series follow to within −100 dB.
const SMALL_BEND: f32 = 0.04 / TAU;

/// Each channel of one block, and of what spills over into the next.
pub type Bus = [[f32; 2 * BLOCK]; 2];

/// One channel of a voice, for a run of frames in which everything changes smoothly. Polynomials
/// are in frames from its middle.
pub struct Span<'a> {
    pub frames: usize,
    /// At the first frame and at the last.
    pub ends: [&'a Sines; 2],
    pub factors: Option<[&'a Factors; 2]>,
    /// Added to the sines, after their loudness.
    pub noise: Option<&'a [f32; BLOCK]>,
    pub blending: Blending,
    /// How far the blend is from the first towards the last, less a half; `None` if it is still.
    pub shift: Option<Polynomial>,
    /// Cycles per frame at a ratio of 1.
    pub step: Polynomial,
    pub loudness: Polynomial,
    /// Lines that multiply the loudness wherever they are below 1.
    pub fades: [Polynomial; 2],
    /// For each side of the bus, at the first frame and at the last.
    pub gains: [[f64; 2]; 2],
}

/// Adds `span` to `bus` from frame `start` on, and moves each component's phase to its last frame.
pub fn render(level: Level, span: &Span, phases: &mut [f64], bus: &mut Bus, start: usize) {
    match span.shift {
        Some(shift) => dispatch!(level, simd => render_with::<_, true>(simd, span, shift, phases, bus, start)),
        None => dispatch!(level, simd => render_with::<_, false>(simd, span, span.step, phases, bus, start)),
    }
}

/// The mean of a ratio or a frequency over a span, from its ends. One that moves evenly in pitch
/// sags below a straight line, and leaving that out would add up to an error in phase.
#[inline(always)]
pub fn mean_pitch([first, last]: [f64; 2], blending: Blending) -> f64 {
    let (middle, change) = (0.5 * (first + last), last - first);
    if blending == Blending::Even && middle > 0.0 { middle - change * change / (12.0 * middle) } else { middle }
}

/// A running total of cycles, split into a straight line and a small bend.
struct Cycles<S: Simd> {
    /// Just before the first frame, and at the last.
    ends: [f64; 2],
    /// The line, at the middle of the span.
    offset: f64,
    slope: f64,
    bends: [f32x16<S>; GROUPS],
    widest_bend: f64,
}

impl<S: Simd> Cycles<S> {
    #[inline(always)]
    fn new(step: Polynomial, grid: &Grid<S>) -> Self {
        let mut total = step.summed();
        let ends = [total.at(-grid.reach - 1.0), total.at(grid.reach)];
        let slope = std::mem::take(&mut total.0[1]);
        let [early, late] = [ends[0] + slope * (grid.reach + 1.0), ends[1] - slope * grid.reach];
        // Half way up the bend, which halves its size.
        let offset = 0.25 * (early + late);
        total.0[0] = -offset;
        let widest_bend = (early - offset).abs().max((late - offset).abs());
        // Its highest terms are seldom large enough to count.
        let [.., fifth, sixth, seventh] = total.0.map(f64::abs);
        let rest = (fifth + (sixth + seventh * grid.reach) * grid.reach) * grid.reach.powi(5);
        let bends = if rest < 1e-11 { grid.sample::<5>(&total) } else { grid.sample::<8>(&total) };
        Self { ends, offset, slope, bends, widest_bend }
    }
}

/// Components over one span.
#[derive(Default)]
struct Batch {
    /// The mean, and the change from the first frame to the last.
    ratios: [[f32; BATCH]; 2],
    amplitudes: [[f32; BATCH]; 2],
    /// The steady wave, in cycles: at the centre of the middle group, for each frame, and for each group.
    origins: [f32; BATCH],
    slopes: [f32; BATCH],
    strides: [f32; BATCH],
    widest_bends: [f32; BATCH],
}

/// The frames of a span, counted from its middle.
struct Grid<S: Simd> {
    simd: S,
    reach: f64,
    groups: usize,
    /// Counted from the middle of a group.
    lanes: f32x16<S>,
}

impl<S: Simd> Grid<S> {
    #[inline(always)]
    fn frames(&self, group: usize) -> f32x16<S> {
        self.lanes + ((group * LANES + LANES / 2) as f32 - self.reach as f32)
    }

    /// The first `TERMS` terms of `polynomial` at every frame.
    #[inline(always)]
    fn sample<const TERMS: usize>(&self, polynomial: &Polynomial) -> [f32x16<S>; GROUPS] {
        let mut terms = [0.0; TERMS];
        for (term, exact) in terms.iter_mut().zip(polynomial.0) {
            // Subnormal numbers are slow.
            *term = if exact.abs() < 1e-30 { 0.0 } else { exact as f32 };
        }
        let mut values = [f32x16::splat(self.simd, terms[TERMS - 1]); GROUPS];
        for (group, value) in values.iter_mut().enumerate().take(self.groups) {
            for term in terms.iter().rev().skip(1) {
                *value = value.mul_add(self.frames(group), *term);
            }
        }
        values
    }
}

#[inline(always)]
fn fraction(cycles: f64) -> f64 {
    cycles - cycles.round_ties_even()
}

/// `sin(2π · cycles)` for `cycles` from −½ to ½, by a minimax polynomial that is within 1e-7.
#[inline(always)]
fn sine<S: Simd>(cycles: f32x16<S>) -> f32x16<S> {
    let square = cycles * cycles;
    let mut odd = f32x16::splat(cycles.simd, -12.271215);
    for term in [41.205364, -76.58009, 81.59618, -41.341423, 6.2831826] {
        odd = odd.mul_add(square, term);
    }
    odd * cycles
}

#[inline(always)]
fn cosine<S: Simd>(cycles: f32x16<S>) -> f32x16<S> {
    sine(-cycles.abs() + 0.25)
}

#[inline(always)]
fn wrapped<S: Simd>(cycles: f32x16<S>) -> f32x16<S> {
    cycles - cycles.round_ties_even()
}

/// The ratios and amplitudes of one batch, at one end of a span.
#[inline(always)]
fn batch_at(span: &Span, end: usize, batch: usize) -> [[f64; BATCH]; 2] {
    let part = |all: &[f64]| all.as_chunks::<BATCH>().0.get(batch).copied().unwrap_or_default();
    let [mut ratios, mut amplitudes] = [part(&span.ends[end].ratios), part(&span.ends[end].amplitudes)];
    if let Some(factors) = span.factors {
        let [tunings, gains] = [part(&factors[end].tunings), part(&factors[end].gains)];
        for at in 0..BATCH {
            (ratios[at], amplitudes[at]) = (ratios[at] * tunings[at], amplitudes[at] * gains[at]);
        }
    }
    [ratios, amplitudes]
}

/// What all components of a span share. A component's phase is its ratio times `steady`, plus its
/// change of ratio times `shifted`.
struct Shared<S: Simd, const MOVING: bool> {
    grid: Grid<S>,
    steady: Cycles<S>,
    shifted: Cycles<S>,
    shifts: [f32x16<S>; GROUPS],
    /// The group from which the others are counted.
    middle: usize,
}

impl<S: Simd, const MOVING: bool> Shared<S, MOVING> {
    /// Moves the phases of one batch on to the last frame.
    #[inline(always)]
    fn batch(&self, span: &Span, index: usize, phases: &mut [f64; BATCH]) -> Batch {
        let Self { steady, shifted, .. } = self;
        let [from_ratios, from_amplitudes] = batch_at(span, 0, index);
        let [to_ratios, to_amplitudes] = if MOVING { batch_at(span, 1, index) } else { [from_ratios, from_amplitudes] };
        let (mut batch, centre) = (Batch::default(), (self.middle * LANES + LANES / 2) as f64 - self.grid.reach);
        for at in 0..BATCH {
            let ratio =
                if MOVING { mean_pitch([from_ratios[at], to_ratios[at]], span.blending) } else { from_ratios[at] };
            let change = to_ratios[at] - from_ratios[at];
            let own =
                |steady: f64, shifted: f64| if MOVING { ratio * steady + change * shifted } else { ratio * steady };
            let (at_middle, slope) =
                (phases[at] - own(steady.ends[0], shifted.ends[0]), own(steady.slope, shifted.slope));
            phases[at] = fraction(at_middle + own(steady.ends[1], shifted.ends[1]));
            batch.origins[at] = fraction(at_middle + own(steady.offset, shifted.offset) + slope * centre) as f32;
            batch.slopes[at] = slope as f32;
            batch.strides[at] = fraction(slope * LANES as f64) as f32;
            batch.widest_bends[at] = (ratio * steady.widest_bend + change.abs() * shifted.widest_bend) as f32;
            batch.ratios[0][at] = ratio as f32;
            batch.ratios[1][at] = change as f32;
            batch.amplitudes[0][at] = (0.5 * (from_amplitudes[at] + to_amplitudes[at])) as f32;
            batch.amplitudes[1][at] = (to_amplitudes[at] - from_amplitudes[at]) as f32;
        }
        batch
    }

    #[inline(always)]
    fn origins(&self, batch: &Batch, at: usize) -> f32x16<S> {
        wrapped(self.grid.lanes.mul_add(batch.slopes[at], batch.origins[at]))
    }

    #[inline(always)]
    fn bends(&self, group: usize, [ratio, change]: [f32; 2]) -> f32x16<S> {
        let steady = self.steady.bends[group] * ratio;
        if MOVING { self.shifted.bends[group].mul_add(change, steady) } else { steady }
    }

    #[inline(always)]
    fn amplitudes(&self, group: usize, batch: &Batch, at: usize) -> f32x16<S> {
        let mean = f32x16::splat(self.grid.simd, batch.amplitudes[0][at]);
        if MOVING { self.shifts[group].mul_add(batch.amplitudes[1][at], mean) } else { mean }
    }

    /// Adds a component whose phase bends little. `turn` is the sine and cosine of its stride.
    #[inline(always)]
    fn add_steady(&self, batch: &Batch, at: usize, turn: [f32; 2], middle: usize, sums: &mut [f32x16<S>; GROUPS]) {
        // With the cosine scaled up by √2 and the bend b down by it, the bent wave is sin + b · (cos − b · sin).
        let origins = self.origins(batch, at);
        let here = [sine(origins), cosine(origins) * SQRT_2];
        let before = [
            here[1].mul_add(-turn[0] / SQRT_2, here[0] * turn[1]),
            here[0].mul_add(turn[0] * SQRT_2, here[1] * turn[1]),
        ];
        let ratios = [batch.ratios[0][at] * (TAU / SQRT_2), batch.ratios[1][at] * (TAU / SQRT_2)];
        let twice_cosine = f32x16::splat(self.grid.simd, 2.0 * turn[1]);
        // Outwards from the middle, which keeps the recurrence short and its error small.
        let (mut later, mut earlier) = ([here, before], [before, here]);
        for step in 0..middle {
            for (group, waves) in [(middle + step, &mut later), (middle - 1 - step, &mut earlier)] {
                let (group, [[sin, cos], old]) = (group % GROUPS, *waves);
                let bend = self.bends(group, ratios);
                let bent = bend.mul_add((-bend).mul_add(sin, cos), sin);
                sums[group] = bent.mul_add(self.amplitudes(group, batch, at), sums[group]);
                *waves = [[twice_cosine.mul_sub(sin, old[0]), twice_cosine.mul_sub(cos, old[1])], [sin, cos]];
            }
        }
    }

    /// Adds any component, times `headroom` wherever that is below 1.
    #[inline(always)]
    fn add(&self, batch: &Batch, at: usize, headroom: Option<&[f32x16<S>; GROUPS]>, sums: &mut [f32x16<S>; GROUPS]) {
        let (origins, stride) = (self.origins(batch, at), f32x16::splat(self.grid.simd, batch.strides[at]));
        let mut offset = f32x16::splat(self.grid.simd, -(self.middle as f32));
        for group in 0..self.grid.groups.min(GROUPS) {
            let cycles =
                stride.mul_add(offset, origins) + self.bends(group, [batch.ratios[0][at], batch.ratios[1][at]]);
            let mut amplitudes = self.amplitudes(group, batch, at);
            if let Some(headroom) = headroom {
                amplitudes *= headroom[group].min(1.0).max(0.0);
            }
            sums[group] = sine(wrapped(cycles)).mul_add(amplitudes, sums[group]);
            offset += 1.0;
        }
    }
}

#[inline(always)]
fn render_with<S: Simd, const MOVING: bool>(
    simd: S,
    span: &Span,
    shift: Polynomial,
    phases: &mut [f64],
    bus: &mut Bus,
    start: usize,
) {
    let (reach, groups) = (0.5 * (span.frames - 1) as f64, span.frames.div_ceil(LANES).min(GROUPS));
    let grid = Grid { simd, reach, groups, lanes: f32x16::from_fn(simd, |lane| lane as f32 - (LANES / 2) as f32) };
    let zeros = [f32x16::splat(simd, 0.0); GROUPS];
    let shifted_step = if MOVING { span.step.times::<3>(shift) } else { span.step };
    let shared = Shared::<S, MOVING> {
        steady: Cycles::new(span.step, &grid),
        shifted: match MOVING {
            true => Cycles::new(shifted_step, &grid),
            false => Cycles { ends: [0.0; 2], offset: 0.0, slope: 0.0, bends: zeros, widest_bend: 0.0 },
        },
        shifts: if MOVING { grid.sample::<3>(&shift) } else { zeros },
        middle: groups.div_ceil(2),
        grid,
    };
    let grid = &shared.grid;
    let steps = [span.step.at(-reach) as f32, span.step.0[0] as f32, span.step.at(reach) as f32];
    let (slowest, fastest) = (steps[0].min(steps[1]).min(steps[2]), steps[0].max(steps[1]).max(steps[2]));
    let fade = if span.blending == Blending::Classic { CLASSIC_NYQUIST_FADE } else { NYQUIST_FADE };

    let (mut sums, count) = (zeros, span.ends[0].count.min(span.ends[1].count));
    for (index, phases) in phases.as_chunks_mut::<BATCH>().0.iter_mut().enumerate().take(count.div_ceil(BATCH)) {
        let batch = shared.batch(span, index, phases);
        let load = |lanes: &[f32; BATCH]| f32x16::from_slice(simd, lanes);
        let (ratios, spreads) = (load(&batch.ratios[0]), load(&batch.ratios[1]).abs());
        let is_loud = (load(&batch.amplitudes[0]).abs() + load(&batch.amplitudes[1]).abs()).simd_gt(1e-20);
        let mut heard = (is_loud & ((ratios - spreads) * slowest).simd_le(0.505)).to_bitmask();
        let fading = ((ratios + spreads) * fastest).simd_gt(0.495 - fade as f32).to_bitmask();
        let steady = load(&batch.widest_bends).simd_le(SMALL_BEND).to_bitmask() & !fading;
        let turns: [[f32; BATCH]; 2] = [sine(load(&batch.strides)).into(), cosine(load(&batch.strides)).into()];
        while heard != 0 {
            let at = heard.trailing_zeros() as usize % BATCH;
            heard &= heard - 1;
            if steady >> at & 1 == 1 {
                // Written twice, so that the loop over a whole block is unrolled.
                match [turns[0][at], turns[1][at]] {
                    turn if shared.middle == GROUPS / 2 => shared.add_steady(&batch, at, turn, GROUPS / 2, &mut sums),
                    turn => shared.add_steady(&batch, at, turn, shared.middle, &mut sums),
                }
            } else if fading >> at & 1 == 0 {
                shared.add(&batch, at, None, &mut sums);
            } else {
                // From the exact ratios, since the classic rule cuts a component off at one frame.
                let [first, last] = [batch_at(span, 0, index)[0][at], batch_at(span, MOVING.into(), index)[0][at]];
                let ratio = mean_pitch([first, last], span.blending);
                let mut headroom = span.step * (-ratio / fade) + shifted_step * ((first - last) / fade);
                headroom.0[0] += (0.5 - CLASSIC_NYQUIST_FADE) / fade;
                shared.add(&batch, at, Some(&grid.sample::<7>(&headroom)), &mut sums);
            }
        }
    }

    let loudness = grid.sample::<4>(&span.loudness);
    for group in 0..groups {
        sums[group] *= loudness[group];
        if let Some(noise) = span.noise {
            sums[group] += f32x16::from_slice(simd, &noise[group * LANES..][..LANES]);
        }
    }
    for fade in span.fades.iter().filter(|fade| fade.0[0] - fade.0[1].abs() * reach < 1.0) {
        let fade = grid.sample::<2>(fade);
        for group in 0..groups {
            sums[group] *= fade[group].min(1.0).max(0.0);
        }
    }
    let last = (groups + GROUPS - 1) % GROUPS;
    sums[last] = grid.frames(last).simd_le(reach as f32).select(sums[last], zeros[0]);
    for (side, gains) in bus.iter_mut().zip(span.gains).filter(|(_, gains)| *gains != [0.0; 2]) {
        let gains = grid.sample::<2>(&Polynomial::line(gains, reach));
        for (group, out) in side[start..].chunks_exact_mut(LANES).enumerate().take(groups) {
            sums[group].mul_add(gains[group], f32x16::from_slice(simd, out)).store_slice(out);
        }
    }
}
