//! Follows the curves, envelope, vibrato and noise of one side of a voice, from span to span.

use std::f64::consts::TAU;

use super::cue::bounded;
use super::cursor::Cursor;
use super::model::Sound;
use super::modulation::{Factors, Modulation};
use super::noise::Noise;
use super::timeline::Timeline;
use super::tone::Oscillation;
use crate::keyframes::mix;

/// Where a voice is at one frame.
#[derive(Clone, Copy)]
pub struct Progress {
    /// How far through its course it is, from 0 to 1.
    pub share: f64,
    /// The same for its envelope, which goes on while it is held.
    pub envelope_share: f64,
    pub is_held: bool,
    /// Seconds since it began.
    pub age: f64,
    /// Turns the Hz of its bands into cycles a frame.
    pub per_hz: f64,
}

#[derive(Default)]
pub struct Shaper {
    /// At the first and the last frame of the latest span.
    pub factors: [Factors; 2],
    pub noise: Noise,
    cursors: Box<[Cursor]>,
    /// Of the vibrato and the tremolo, in cycles, at the age beside them.
    phases: ([f64; 2], f64),
}

impl Shaper {
    pub fn new(sound: &Sound) -> Self {
        let (components, noise) = (sound.traits().components, Noise::new(sound.traits().bands));
        let sources = sound.members().iter().map(|member| member.prepared.len().min(2)).sum();
        let cursors = (0..sources).map(|_| Cursor::new(components)).collect();
        Self { factors: [components; 2].map(Factors::new), noise, cursors, phases: Default::default() }
    }

    pub fn rewind(&mut self) {
        self.phases = Default::default();
    }

    /// Jumps to `progress`, as the last frame of a span.
    #[inline(always)]
    pub fn settle(&mut self, timeline: &Timeline, progress: Progress) {
        let Progress { share, envelope_share, is_held, age, per_hz } = progress;
        let mut modulation =
            Modulation::new(timeline, share * timeline.duration).enveloped(envelope_share * timeline.duration, is_held);
        let (phases, since) = (&mut self.phases.0, age - std::mem::replace(&mut self.phases.1, age));
        let mut swing = |which: usize, Oscillation { rate_hz, depth, onset }| {
            phases[which] = (phases[which] + rate_hz * since).fract();
            (TAU * phases[which], if age < onset { depth * age / onset } else { depth })
        };
        if let Some((angle, depth)) = timeline.oscillation(|channel| channel.vibrato).map(|own| swing(0, own)) {
            modulation.semitones += depth * angle.sin();
        }
        if let Some((angle, depth)) = timeline.oscillation(|channel| channel.tremolo).map(|own| swing(1, own)) {
            modulation.gain *= 1.0 - depth * 0.5 * (1.0 - angle.cos());
        }
        // A sound that is built in code may hold any number.
        modulation.gain = bounded(modulation.gain, 1.0);
        modulation.write(&mut self.cursors, &mut self.factors[1]);
        self.noise.aim(per_hz, |band| modulation.band(band));
    }

    /// Moves on to a span that ends at `progress`. Its first frame is `step` of the way there.
    #[inline(always)]
    pub fn advance(&mut self, timeline: &Timeline, progress: Progress, step: f64) {
        self.factors.swap(0, 1);
        self.settle(timeline, progress);
        let [first, last] = &mut self.factors;
        for (first, last) in [(&mut first.gains, &last.gains), (&mut first.tunings, &last.tunings)] {
            first.iter_mut().zip(last).for_each(|(first, last)| *first = mix(*first, *last, step));
        }
    }
}
