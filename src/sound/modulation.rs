//! What the curves, rings and envelope of a blend come to at one time. Nothing here allocates.

use std::f64::consts::LN_2;

use super::blend::{BATCH, exp, padded};
use super::cursor::{Batch, Cursor};
use super::timeline::{MOST_SOURCES, Source, Timeline};
use super::tone::fall;
use crate::keyframes::mix;

/// The natural logarithm of a semitone.
const SEMITONE: f64 = LN_2 / 12.0;
/// The natural logarithm of a gain that is as good as none.
const SILENT: f64 = -16.0;
/// The natural logarithm of the widest bend of a pitch.
const WIDEST_BEND: f64 = 12.0;
/// The share of a component with no amplitude, which counts only where its partner has none either.
const FAINT: f64 = 1e-12;

/// What multiplies the amplitude and the ratio of each component.
#[derive(Default)]
pub struct Factors {
    pub gains: Box<[f64]>,
    pub tunings: Box<[f64]>,
}

impl Factors {
    pub fn new(components: usize) -> Self {
        let [gains, tunings] = [0; 2].map(|_| vec![1.0; padded(components)].into());
        Self { gains, tunings }
    }
}

/// Sums over the partners that are blended into one component or band.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    /// Their amplitudes, with and without their curves.
    pub level: f64,
    pub amplitude: f64,
    /// The weight of those that are heard, by which `decay` is to be divided.
    weight: f64,
    decay: f64,
    /// The same for `semitones`. The louder counts for more, since a faint partial's pitch is often wild.
    bending: f64,
    semitones: f64,
}

impl Sums {
    /// One of a batch whose fields are each a list, as the processor needs them.
    #[inline(always)]
    fn of([level, amplitude, weight, semitones, decay, bending]: &[[f64; BATCH]; 6], at: usize) -> Self {
        Self {
            level: level[at],
            amplitude: amplitude[at],
            weight: weight[at],
            semitones: semitones[at],
            decay: decay[at],
            bending: bending[at],
        }
    }

    #[inline(always)]
    pub fn gain(&self) -> f64 {
        self.level / self.amplitude.max(f64::MIN_POSITIVE)
    }

    #[inline(always)]
    pub fn semitones(&self) -> f64 {
        self.semitones / self.bending.max(f64::MIN_POSITIVE)
    }

    /// As in [`Prepared::decays`](super::prepared::Prepared::decays).
    #[inline(always)]
    pub fn decay(&self) -> f64 {
        self.decay / self.weight.max(f64::MIN_POSITIVE)
    }

    #[inline(always)]
    fn add(&mut self, weight: f64, amplitude: f64, [gain, semitones, decay]: [f64; 3]) {
        let (share, heard) = (weight * (amplitude + FAINT), if amplitude > 0.0 { weight } else { weight * FAINT });
        *self = Self {
            level: self.level + share * gain,
            amplitude: self.amplitude + share,
            weight: self.weight + heard,
            bending: self.bending + share * (gain + FAINT),
            semitones: self.semitones + share * (gain + FAINT) * semitones,
            decay: self.decay + heard * decay,
        };
    }
}

#[inline(always)]
fn each_lane(lanes: &mut [f64; BATCH], value: impl Fn(usize) -> f64) {
    for (lane, out) in lanes.iter_mut().enumerate() {
        *out = value(lane);
    }
}

/// A band of noise at one time.
#[derive(Clone, Copy, Default)]
pub struct BandState {
    pub range_hz: [f64; 2],
    pub amplitude: f64,
}

/// The gains and pitch bends of a blend at one time.
pub struct Modulation<'a> {
    timeline: &'a Timeline<'a>,
    seconds: f64,
    /// For each source: its own time, and its channel's loudness curve then.
    own: [[f64; 2]; MOST_SOURCES],
    /// Of everything together: all that the caller adds, such as the envelope and vibrato.
    pub gain: f64,
    pub semitones: f64,
}

impl<'a> Modulation<'a> {
    #[inline(always)]
    pub fn new(timeline: &'a Timeline<'a>, seconds: f64) -> Self {
        let mut modulation = Self { timeline, seconds, own: [[0.0; 2]; MOST_SOURCES], gain: 1.0, semitones: 0.0 };
        for (own, source) in modulation.own.iter_mut().zip(timeline.sources()) {
            let time = timeline.own_time(source, seconds);
            let [gain, semitones] = source.channel.course.at(time);
            (*own, modulation.semitones) = ([time, gain], modulation.semitones + source.weight * semitones);
        }
        modulation
    }

    /// With the envelope of a note that began `age` seconds ago. Unless it `is_held`, its release ends with the sound.
    #[inline(always)]
    pub fn enveloped(self, age: f64, is_held: bool) -> Self {
        let envelope = self.timeline.envelope();
        let left = self.timeline.duration - self.seconds;
        let release = if is_held || left >= envelope.release { 1.0 } else { fall(left, envelope.release) };
        Self { gain: self.gain * envelope.level(age) * release, ..self }
    }

    /// Leaves out the channel's own loudness curve.
    pub fn without_channel_curve(self) -> Self {
        Self { own: self.own.map(|[time, _]| [time, 1.0]), ..self }
    }

    #[inline(always)]
    fn sources(&self) -> impl Iterator<Item = (&'a Source<'a>, [f64; 2])> {
        self.timeline.sources().iter().zip(self.own)
    }

    /// How many components the blend has.
    #[inline(always)]
    pub fn components(&self) -> usize {
        self.sources().map(|(source, _)| source.channel.components.len()).max().unwrap_or(0)
    }

    /// The sums of one component. [`write`](Self::write) is quicker for all of them.
    pub fn sum_component(&self, index: usize) -> Sums {
        let mut sums = Sums::default();
        for (source, [time, gain]) in self.sources() {
            let Some(entry) = source.entry(index, self.components()) else { continue };
            let [own_gain, semitones] = source.channel.components[entry].course.at(time);
            sums.add(
                source.weight,
                source.amplitude(entry),
                [gain * own_gain, semitones, source.prepared.decays[0][entry]],
            );
        }
        sums
    }

    #[inline(always)]
    fn rung(&self, sums: &Sums) -> f64 {
        let power = -sums.decay() * sums.decay() * self.seconds;
        if power > SILENT { self.gain * exp(power) } else { 0.0 }
    }

    #[inline(always)]
    fn tuning(semitones: f64) -> f64 {
        exp(if semitones.is_nan() { 0.0 } else { (SEMITONE * semitones).clamp(-WIDEST_BEND, WIDEST_BEND) })
    }

    /// There must be a cursor for each source.
    #[inline(always)]
    pub fn write(&self, cursors: &mut [Cursor], Factors { gains, tunings }: &mut Factors) {
        let count = self.components();
        for ((source, [time, _]), cursor) in self.sources().zip(&mut *cursors) {
            cursor.seek(source, count, time);
        }
        let batches = gains.as_chunks_mut::<BATCH>().0.iter_mut().zip(tunings.as_chunks_mut::<BATCH>().0);
        for (index, (gains, tunings)) in batches.enumerate().take(count.div_ceil(BATCH)) {
            let mut all = [[0.0; BATCH]; 6];
            for ((source, [time, gain]), cursor) in self.sources().zip(&*cursors) {
                let Batch { presences, amplitudes, decays, pieces: [loudness, pitch] } = &cursor.batches[index];
                for lane in 0..BATCH {
                    let (mut sums, own) =
                        (Sums::of(&all, lane), [gain * loudness.at(lane, time), pitch.at(lane, time), decays[lane]]);
                    sums.add(source.weight * presences[lane], amplitudes[lane], own);
                    (all[0][lane], all[1][lane], all[2][lane]) = (sums.level, sums.amplitude, sums.weight);
                    (all[3][lane], all[4][lane], all[5][lane]) = (sums.semitones, sums.decay, sums.bending);
                }
            }
            // Exponentials are most of the work, and are often the same for all.
            let is_zero = |lanes: &[f64; BATCH]| lanes.iter().fold(true, |all, own| all & (*own == 0.0));
            match is_zero(&all[4]) {
                true => each_lane(gains, |lane| Sums::of(&all, lane).gain() * self.gain),
                false => each_lane(gains, |lane| Sums::of(&all, lane).gain() * self.rung(&Sums::of(&all, lane))),
            }
            match is_zero(&all[3]) {
                true => *tunings = [if self.semitones == 0.0 { 1.0 } else { Self::tuning(self.semitones) }; BATCH],
                false => each_lane(tunings, |lane| Self::tuning(self.semitones + Sums::of(&all, lane).semitones())),
            }
        }
    }

    /// The sums of one band, whose level includes the channels' loudness, and its edges without its pitch curve.
    #[inline]
    pub fn sum_band(&self, index: usize, loudness: impl Fn(&Source, f64) -> f64) -> (Sums, [f64; 2]) {
        let (mut sums, mut edges) = (Sums::default(), [0.0; 2]);
        for (source, [time, gain]) in self.sources() {
            let Some(band) = source.channel.noise.get(index) else { continue };
            let [own_gain, semitones] = band.course.at(time);
            let (before, amplitude) = (sums.weight, (band.amplitude * loudness(source, time)).abs());
            sums.add(source.weight, amplitude, [gain * own_gain, semitones, source.prepared.decays[1][index]]);
            // A running mean of their pitches.
            for (edge, own) in edges.iter_mut().zip(band.range_hz.map(|hz| hz.max(1.0))) {
                let is_same = before == 0.0 || own == *edge;
                *edge = if is_same { own } else { own * (*edge / own).powf(before / sums.weight) };
            }
        }
        (sums, edges)
    }

    #[inline]
    pub fn band(&self, index: usize) -> BandState {
        let (sums, edges) = self.sum_band(index, |source, time| {
            let [start, end] = source.channel.loudness;
            mix(start, end, (time / source.duration.max(1e-9)).min(1.0))
        });
        let tuning = Self::tuning(sums.semitones());
        BandState { range_hz: edges.map(|hz| hz * tuning), amplitude: sums.level * self.rung(&sums) }
    }
}
