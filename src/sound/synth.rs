//! One voice on the audio thread. It cuts its course into spans for the kernel.

use std::f64::consts::{FRAC_PI_4, SQRT_2};
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::Level;

use super::blend::Blend;
use super::controls::{Controls, Glide, SMOOTHING};
use super::cue::Cue;
use super::kernel::{self, BLOCK, Bus, Span};
use super::polynomial::Polynomial;
use crate::keyframes::mix;

/// The rate in whose frames Transcend measures its fades.
pub const CLASSIC_RATE: f64 = 11_025.0;
/// A change of level from one frame to the next that would be heard as a click.
const CLICK: f64 = 0.01;

/// How samples are made.
#[derive(Clone, Copy)]
pub struct Clock {
    pub rate: f64,
    pub level: Level,
}

/// The whole frames in `seconds`. A product that is whole on paper may fall just short in binary.
pub fn frames_in(seconds: f64, rate: f64) -> f64 {
    (seconds * rate + 1e-6).floor()
}

pub struct Synth {
    /// What it was started with. Its controls are superseded by the glides.
    pub cue: Cue,
    is_mono: bool,
    /// In cycles, for each channel and component, at the last frame made.
    phases: [Box<[f64]>; 2],
    /// Seconds since it began, and how far through its course it is, which stops while it is held.
    age: f64,
    position: f64,
    last_parameters: [f64; 2],
    parameters: [Glide; 2],
    volume: Glide,
    pan: Glide,
    pitch: Glide,
    note_hz: Glide,
    /// Falls to 0 when it is cut short.
    presence: Glide,
}

impl Synth {
    pub fn new(cue: Cue) -> Self {
        let is_mono = cue.sound.spaces.iter().flat_map(|space| space.values()).all(|[left, right]| left == right);
        let phases = [true, !is_mono].map(|used| vec![0.0; usize::from(used) * cue.sound.most_components].into());
        Self::with_memory(cue, is_mono, phases)
    }

    fn with_memory(cue: Cue, is_mono: bool, phases: [Box<[f64]>; 2]) -> Self {
        let mut parameters = cue.at.0.map(Glide::still);
        for (glide, target) in parameters.iter_mut().zip(cue.to.unwrap_or(cue.at).0) {
            glide.aim(target, cue.duration);
        }
        Self {
            is_mono,
            phases,
            age: 0.0,
            position: 0.0,
            last_parameters: cue.at.0,
            parameters,
            volume: Glide::still(cue.volume),
            pan: Glide::still(cue.pan),
            pitch: Glide::still(cue.pitch),
            note_hz: Glide::still(cue.note_hz.unwrap_or(0.0)),
            presence: Glide::still(1.0),
            cue,
        }
    }

    /// Starts again from its cue, with no new memory.
    pub fn restart(&mut self) {
        self.phases.iter_mut().for_each(|phases| phases.fill(0.0));
        *self = Self::with_memory(self.cue.clone(), self.is_mono, std::mem::take(&mut self.phases));
    }

    pub fn follow(&mut self, controls: &Controls) {
        for (glide, target) in self.parameters.iter_mut().zip(&controls.parameters) {
            glide.aim(target.get(), controls.morph_seconds.get());
        }
        self.volume.aim(controls.volume.get(), SMOOTHING);
        self.pan.aim(controls.pan.get(), SMOOTHING);
        self.pitch.aim(controls.pitch.get(), SMOOTHING);
        if let note_hz @ 0.0.. = controls.note_hz.get() {
            if self.cue.note_hz.replace(note_hz).is_none() {
                self.note_hz = Glide::still(self.own_hz(self.last_parameters));
            }
            self.note_hz.aim(note_hz, SMOOTHING);
        }
        if let seconds @ 0.0.. = controls.fade_seconds.get() {
            self.fade_out(seconds);
        }
        self.cue.hold.take_if(|_| controls.released.load(Relaxed));
    }

    pub fn fade_out(&mut self, seconds: f64) {
        if !self.is_fading() || seconds < self.presence.seconds_left {
            self.presence = Glide::still(self.presence.after(0.0).max(1e-9));
            self.presence.aim(0.0, seconds);
        }
    }

    pub fn is_fading(&self) -> bool {
        self.presence.target == 0.0
    }

    pub fn age(&self) -> f64 {
        self.age
    }

    pub fn is_done(&self, clock: Clock) -> bool {
        self.presence.after(0.0) == 0.0 || self.frames_left(clock) < 0.5
    }

    fn frames_left(&self, clock: Clock) -> f64 {
        frames_in(self.cue.duration, clock.rate) - self.position * clock.rate
    }

    fn fade_seconds(&self) -> f64 {
        let frames = frames_in(self.cue.duration, CLASSIC_RATE);
        (if frames < 100.0 { (0.5 * frames).floor() - 1.0 } else { 99.0 }).max(1e-3) / CLASSIC_RATE
    }

    fn own_hz(&self, parameters: [f64; 2]) -> f64 {
        let [start, end] = Blend::new(&self.cue.sound, parameters, 0).glide(|channel| channel.frequency_hz);
        if start > 0.0 { start } else { end }
    }

    fn sides(&self) -> std::ops::Range<usize> {
        0..2 - usize::from(self.is_mono)
    }

    fn parameters_after(&self, seconds: f64) -> [f64; 2] {
        self.parameters.map(|glide| glide.after(seconds))
    }

    /// Adds the rest of a block to `bus`, from frame `start` on.
    pub fn render(&mut self, clock: Clock, bus: &mut Bus, mut start: usize) {
        while start < BLOCK && !self.is_done(clock) {
            let hold =
                self.cue.hold.map(|share| (share * self.cue.duration).min(self.cue.duration - self.fade_seconds()));
            let to_hold = hold.map_or(f64::MAX, |hold| ((hold - self.position) * clock.rate).floor());
            let pace = if to_hold < 1.0 { 0.0 } else { 1.0 };
            let course = if pace == 0.0 { f64::MAX } else { to_hold.min(self.frames_left(clock).round()) };
            let frames = self.smooth_frames(clock, course.min((BLOCK - start) as f64) as usize);

            self.bridge(clock, bus, start);
            let mut phases = std::mem::take(&mut self.phases);
            for side in self.sides() {
                kernel::render(clock.level, &self.span(clock, side, frames, pace), &mut phases[side], bus, start);
            }
            self.phases = phases;

            let seconds = frames as f64 / clock.rate;
            self.last_parameters = self.parameters_after((frames - 1) as f64 / clock.rate);
            (self.age, self.position, start) = (self.age + seconds, self.position + pace * seconds, start + frames);
            let Self { parameters: [close, far], volume, pan, pitch, note_hz, presence, .. } = self;
            [close, far, volume, pan, pitch, note_hz, presence].into_iter().for_each(|glide| glide.advance(seconds));
        }
    }

    /// How many of the next `most` frames pass before the parameter stops or meets an anchor.
    fn smooth_frames(&self, clock: Clock, mut most: usize) -> usize {
        let blend = |frame: usize| Blend::new(&self.cue.sound, self.parameters_after(frame as f64 / clock.rate), 0);
        for glide in self.parameters.iter().filter(|glide| glide.seconds_left > 0.0) {
            most = most.min((glide.seconds_left * clock.rate).ceil() as usize);
            let (first, mut least) = (blend(0), 1);
            let mut tried = most;
            while least < most {
                if first.shares_points(&blend(tried - 1)) {
                    least = tried
                } else {
                    most = tried - 1
                }
                tried = (least + most).div_ceil(2);
            }
        }
        most.max(1)
    }

    /// The next `frames` frames of one channel. `pace` is 0 while it is held, and otherwise 1.
    fn span(&self, clock: Clock, side: usize, frames: usize, pace: f64) -> Span<'_> {
        let reach = 0.5 * (frames - 1) as f64;
        let times = [0.0, 2.0 * reach / clock.rate];
        let parameters = times.map(|seconds| self.parameters_after(seconds));
        let ends = parameters.map(|parameters| Blend::new(&self.cue.sound, parameters, side));
        let line = |at: &dyn Fn(f64) -> f64| Polynomial::line(times.map(at), reach);

        // An easing bends the blend's path; a parabola follows it closely over so few frames.
        let moves = [0, 1].map(|member| ends[1].weights()[member] - ends[0].weights()[member]);
        let member = usize::from(moves[1].abs() > moves[0].abs());
        let halfway = (moves[member] != 0.0).then(|| {
            let middle = Blend::new(&self.cue.sound, self.parameters_after(0.5 * times[1]), side);
            ((middle.weights()[member] - ends[0].weights()[member]) / moves[member]).clamp(0.25, 0.75)
        });
        let blended = |[first, last]: [f64; 2]| {
            Polynomial::through([first, mix(first, last, halfway.unwrap_or(0.0)), last], reach)
        };
        let progress = line(&|seconds| {
            let share = (self.position + pace * seconds) / self.cue.duration;
            if self.cue.reversed { 1.0 - share } else { share }
        });
        let glide = |[first, last]: [[f64; 2]; 2]| {
            blended([first[0], last[0]]) + blended([first[1] - first[0], last[1] - last[0]]) * progress
        };
        let tuning = [0, 1].map(|end| {
            let to_note =
                self.cue.note_hz.map(|_| self.note_hz.after(times[end]) / self.own_hz(parameters[end]).max(1e-3));
            self.pitch.after(times[end]) * to_note.unwrap_or(1.0) / clock.rate
        });
        let (fade, to_last_frame) = (self.fade_seconds(), (self.frames_left(clock) - 1.0) / clock.rate);
        let gains = times.map(|seconds| {
            let level = self.volume.after(seconds) * self.presence.after(seconds);
            let (right, left) = match self.pan.after(seconds) {
                0.0 => (1.0, 1.0),
                pan => (SQRT_2 * ((1.0 + pan) * FRAC_PI_4).sin(), SQRT_2 * ((1.0 - pan) * FRAC_PI_4).sin()),
            };
            [left * level, right * level]
        });
        Span {
            frames,
            ends,
            shift: halfway.map(|_| blended([-0.5, 0.5])),
            step: glide(ends.map(|end| end.glide(|channel| channel.frequency_hz))) * Polynomial::line(tuning, reach),
            loudness: glide(ends.map(|end| end.glide(|channel| channel.loudness))),
            fades: [
                line(&|seconds| (self.age + seconds) / fade),
                line(&|seconds| (to_last_frame - pace * seconds) / fade),
            ],
            gains: [0, 1].map(|to| if self.is_mono || to == side { gains.map(|gain| gain[to]) } else { [0.0; 2] }),
        }
    }

    /// Hides the jump where the index rule changes the count of components at an anchor, or an
    /// easing steps: the difference between the old sound and the new fades out over one block.
    fn bridge(&mut self, clock: Clock, bus: &mut Bus, start: usize) {
        let (before, now) = (self.last_parameters, self.parameters_after(0.0));
        for side in self.sides().filter(|_| before != now) {
            let [old, new] = [before, now].map(|parameters| Blend::new(&self.cue.sound, parameters, side));
            let counts = [old.len(), new.len()];
            let is_even =
                old.shares_points(&new) && (0..2).all(|at| (old.weights()[at] - new.weights()[at]).abs() < CLICK);
            let jump = || {
                let loudness = [old, new].map(|blend| blend.glide(|channel| channel.loudness));
                let of = |index, end: usize| {
                    old.component(index).amplitude * loudness[0][end]
                        - new.component(index).amplitude * loudness[1][end]
                };
                (0..counts[0]).map(|index| of(index, 0).abs().max(of(index, 1).abs())).sum::<f64>()
            };
            if is_even || counts[0] == counts[1] && jump() < CLICK {
                continue;
            }
            self.ring_out(clock, side, before, 1.0, bus, start);
            // Each component takes over the phase of the one at its place in the old list.
            let source = |index: usize| index * counts[0].saturating_sub(1) / (counts[1] - 1).max(1);
            for step in 0..counts[1] {
                let index = if counts[1] > counts[0] { counts[1] - 1 - step } else { step };
                self.phases[side][index] = self.phases[side][source(index)];
            }
            self.ring_out(clock, side, now, -1.0, bus, start);
        }
    }

    /// Ends it within one block.
    pub fn cut(&mut self, clock: Clock, bus: &mut Bus) {
        for side in self.sides() {
            self.ring_out(clock, side, self.last_parameters, 1.0, bus, 0);
        }
    }

    /// Adds one block of the sound as it is at `parameters`, times a gain that falls from `gain` to 0.
    fn ring_out(&mut self, clock: Clock, side: usize, parameters: [f64; 2], gain: f64, bus: &mut Bus, start: usize) {
        let moving = std::mem::replace(&mut self.parameters, parameters.map(Glide::still));
        let mut phases = [0.0; crate::limits::COMPONENTS];
        phases.iter_mut().zip(&self.phases[side]).for_each(|(copy, phase)| *copy = *phase);
        let span = self.span(clock, side, BLOCK, 0.0);
        let span = Span { gains: span.gains.map(|[first, _]| [first * gain, 0.0]), ..span };
        kernel::render(clock.level, &span, &mut phases, bus, start);
        self.parameters = moving;
    }
}
