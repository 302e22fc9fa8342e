//! Adds up sine waves, sixteen frames at a time, with the widest instructions that the processor has.
//!
//! Phases are kept in `f64` from one span to the next. Within a span only their small departure
//! from a steady pitch is worked out in `f32`, so the error does not grow with time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::blend::Blending;
use super::polynomial::Polynomial;
use super::tone::Component;

/// The most frames in a span, and the frames that the mixer makes at a time.
pub const BLOCK: usize = 256;
const LANES: usize = 16;
const GROUPS: usize = BLOCK / LANES;

/// Components fade out over this many cycles per frame, to be silent at half the rate.
const NYQUIST_FADE: f64 = 0.05;
/// So narrow that it is a cut.
const CLASSIC_NYQUIST_FADE: f64 = 1e-12;

/// Each channel of one block, and of what spills over into the next.
pub type Bus = [[f32; 2 * BLOCK]; 2];

/// One channel of a voice, for a run of frames in which everything changes smoothly. Polynomials
/// are in frames from its middle.
pub struct Span<'a> {
    pub frames: usize,
    /// At the first frame and at the last.
    pub ends: [&'a [Component]; 2],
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
    slope: f64,
    handle_offsets: [f32x16<S>; GROUPS],
}

impl<S: Simd> Cycles<S> {
    #[inline(always)]
    fn new(step: Polynomial, grid: &Grid<S>) -> Self {
        let mut total = step.summed();
        let ends = [total.at(-grid.reach - 1.0), total.at(grid.reach)];
        let slope = std::mem::take(&mut total.0[1]);
        Self { ends, slope, handle_offsets: grid.sample::<8>(&total) }
    }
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

/// `sum + amplitude · sin(2π · cycles)`, by a minimax polynomial that is within 1e-7.
#[inline(always)]
fn add_sine<S: Simd>(sum: f32x16<S>, amplitude: f32x16<S>, cycles: f32x16<S>) -> f32x16<S> {
    let x = cycles - cycles.round_ties_even();
    let square = x * x;
    let mut odd = f32x16::splat(x.simd, -12.271215);
    for term in [41.205364, -76.58009, 81.59618, -41.341423, 6.2831826] {
        odd = odd.mul_add(square, term);
    }
    odd.mul_add(x * amplitude, sum)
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
    // A component's phase is its ratio times `steady`, plus its change of ratio times `shifted`.
    let steady = Cycles::new(span.step, &grid);
    let shifted_step = if MOVING { span.step.times::<3>(shift) } else { span.step };
    let (shifted, shifts) = match MOVING {
        true => (Cycles::new(shifted_step, &grid), grid.sample::<3>(&shift)),
        false => (Cycles { ends: [0.0; 2], slope: 0.0, handle_offsets: zeros }, zeros),
    };
    let steps = [span.step.at(-reach), span.step.0[0], span.step.at(reach)];
    let (slowest, fastest) = (steps[0].min(steps[1]).min(steps[2]), steps[0].max(steps[1]).max(steps[2]));
    let middle_group = groups / 2;
    let fade = if span.blending == Blending::Classic { CLASSIC_NYQUIST_FADE } else { NYQUIST_FADE };

    let mut sums = zeros;
    for ((phase, first), last) in phases.iter_mut().zip(span.ends[0]).zip(span.ends[1]) {
        let last = if MOVING { last } else { first };
        let ratio = if MOVING { mean_pitch([first.ratio, last.ratio], span.blending) } else { first.ratio };
        let change = Component { ratio: last.ratio - first.ratio, amplitude: last.amplitude - first.amplitude };
        let at_middle = *phase - ratio * steady.ends[0] - change.ratio * shifted.ends[0];
        *phase = fraction(at_middle + ratio * steady.ends[1] + change.ratio * shifted.ends[1]);

        let amplitude = 0.5 * (first.amplitude + last.amplitude);
        let is_silent = first.amplitude == 0.0 && last.amplitude == 0.0;
        if is_silent || first.ratio.min(last.ratio) * slowest > 0.505 {
            continue;
        }
        let slope = ratio * steady.slope + change.ratio * shifted.slope;
        let origin = fraction(at_middle + slope * ((middle_group * LANES + LANES / 2) as f64 - reach));
        let origins = grid.lanes.mul_add(slope as f32, origin as f32);
        let origins = origins - origins.round_ties_even();
        let per_group = f32x16::splat(simd, fraction(slope * LANES as f64) as f32);
        let may_fade = first.ratio.max(last.ratio) * fastest > 0.495 - fade;
        // Written twice, so that the usual loop holds no test.
        macro_rules! add_groups {
            ($group:ident, $amplitudes:ident => $audible:expr) => {
                let mut offset = f32x16::splat(simd, -(middle_group as f32));
                for $group in 0..groups {
                    let mut cycles =
                        steady.handle_offsets[$group].mul_add(ratio as f32, per_group.mul_add(offset, origins));
                    let mut $amplitudes = f32x16::splat(simd, amplitude as f32);
                    if MOVING {
                        cycles = shifted.handle_offsets[$group].mul_add(change.ratio as f32, cycles);
                        $amplitudes = shifts[$group].mul_add(change.amplitude as f32, $amplitudes);
                    }
                    sums[$group] = add_sine(sums[$group], $audible, cycles);
                    offset += 1.0;
                }
            };
        }
        if may_fade {
            let mut headroom = span.step * (-ratio / fade) + shifted_step * (-change.ratio / fade);
            headroom.0[0] += (0.5 - CLASSIC_NYQUIST_FADE) / fade;
            let headroom = grid.sample::<7>(&headroom);
            add_groups!(group, all => all * headroom[group].min(1.0).max(0.0));
        } else {
            add_groups!(group, all => all);
        }
    }

    let loudness = grid.sample::<4>(&span.loudness);
    let fades = [grid.sample::<2>(&span.fades[0]), grid.sample::<2>(&span.fades[1])];
    for (group, sum) in sums.iter_mut().enumerate().take(groups) {
        let level = loudness[group] * fades[0][group].min(1.0).max(0.0) * fades[1][group].min(1.0).max(0.0);
        *sum = grid.frames(group).simd_le(reach as f32).select(*sum * level, zeros[0]);
    }
    for (side, gains) in bus.iter_mut().zip(span.gains).filter(|(_, gains)| *gains != [0.0; 2]) {
        let gains = grid.sample::<2>(&Polynomial::line(gains, reach));
        for (group, out) in side[start..].chunks_exact_mut(LANES).enumerate().take(groups) {
            sums[group].mul_add(gains[group], f32x16::from_slice(simd, out)).store_slice(out);
        }
    }
}
