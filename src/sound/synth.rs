//! One voice on the audio thread. It cuts its time into *spans*, runs of frames in which everything
//! changes smoothly, and has the kernel add up each.

use std::f64::consts::{FRAC_PI_4, SQRT_2};

use fearless_simd::{Level, dispatch};

use super::bank::{Bank, When};
use super::blend::Blending;
use super::controls::Controls;
use super::cue::{Cue, Hold};
use super::kernel::{self, BLOCK, Bus, Span};
use super::model::Places;
use super::polynomial::Polynomial;
use super::ramp::{Ramp, SMOOTHING};
use super::shaper::{Progress, Shaper};
use super::timeline::Timeline;
use super::tone::{CLASSIC_RATE, FADE_SECONDS, KEY_RELEASE_SECONDS, fall};
use crate::keyframes::mix;

/// Curves, envelopes and vibrato are followed in straight steps. Those grow from the first of these
/// lengths in seconds to the second as a note ages, since most happens at its start, and end at every corner.
const STEP_SECONDS: [f64; 2] = [0.0007, 0.006];
const FEWEST_STEP_FRAMES: f64 = 8.0;
/// A change of level from one frame to the next that would be heard as a click.
const CLICK: f64 = 0.01;

/// The rate, the SIMD instructions and the time with which a block is made.
#[derive(Clone, Copy)]
pub struct Clock {
    pub rate: f64,
    pub level: Level,
    /// The time of the block's first frame.
    pub now: f64,
}

/// The whole frames in `seconds`. A product that is whole on paper may fall just short in binary.
pub fn frames_in(seconds: f64, rate: f64) -> f64 {
    (seconds * rate + 1e-6).floor()
}

pub struct Synth {
    /// What it was started with. Its controls are superseded by the ramps.
    pub cue: Cue,
    /// Of its noise. Notes are numbered as they start, so no two are alike but a run can be repeated.
    pub seed: u64,
    is_mono: bool,
    banks: [Bank; 2],
    /// A plain sound needs none.
    shapers: Option<Box<[Shaper; 2]>>,
    blending: Blending,
    duration: f64,
    /// The share of its course at which it waits, and whether it has been let go.
    hold: Option<f64>,
    is_released: bool,
    /// The age at which it is let go.
    release_age: f64,
    /// Seconds since it began, and how far through its course it is, which stops while it is held.
    age: f64,
    position: f64,
    /// At the first and last frames of the latest span.
    places: [Places; 2],
    parameters: [Ramp; 2],
    volume: Ramp,
    pan: Ramp,
    pitch: Ramp,
    note_hz: Ramp,
    /// Falls to 0 when it is cut short.
    presence: Ramp,
    /// Falls to 0 during its release.
    gate: Ramp,
}

impl Synth {
    pub fn new(cue: Cue) -> Self {
        let traits = cue.sound.traits();
        let is_used = |side: usize| side == 0 || !traits.is_mono;
        let banks = [0, 1].map(|side| if is_used(side) { Bank::new(&cue.sound, side) } else { Bank::default() });
        let shaper = |side| if is_used(side) { Shaper::new(&cue.sound) } else { Shaper::default() };
        let (shapers, hold) = ((!traits.is_plain).then(|| Box::new([0, 1].map(shaper))), cue.hold_share());
        Self::with_memory(cue, hold, banks, shapers)
    }

    fn with_memory(cue: Cue, hold: Option<f64>, mut banks: [Bank; 2], shapers: Option<Box<[Shaper; 2]>>) -> Self {
        let (is_mono, duration) = (cue.sound.traits().is_mono, cue.seconds());
        let places = cue.sound.locate(cue.at.0);
        for (side, bank) in banks.iter_mut().enumerate().take(2 - usize::from(is_mono)) {
            bank.reset(&cue.sound, places);
            let (timeline, count) = (Timeline::new(&cue.sound, side, places), bank.channel(When::Last).count);
            (0..count).for_each(|index| bank.phases[index] = timeline.phase(index, count));
        }
        let mut parameters = cue.at.0.map(Ramp::still);
        for (ramp, target) in parameters.iter_mut().zip(cue.to.unwrap_or(cue.at).0) {
            ramp.aim(target, duration);
        }
        Self {
            seed: 0,
            is_mono,
            banks,
            shapers,
            duration,
            hold,
            is_released: false,
            release_age: cue.release_after.unwrap_or(f64::MAX),
            blending: cue.sound.blending(),
            age: 0.0,
            position: 0.0,
            places: [places; 2],
            parameters,
            volume: Ramp::still(cue.volume),
            pan: Ramp::still(cue.pan),
            pitch: Ramp::still(cue.pitch),
            note_hz: Ramp::still(cue.note_hz.unwrap_or(0.0)),
            presence: Ramp::still(1.0),
            gate: Ramp::still(1.0),
            cue,
        }
    }

    /// Starts again from its cue, with no new memory.
    pub fn restart(&mut self) {
        *self = Self::with_memory(self.cue.clone(), self.hold, std::mem::take(&mut self.banks), self.shapers.take());
    }

    /// The frame of this block at which it is due to start, unless that is later.
    pub fn first_frame(&self, clock: Clock) -> Option<usize> {
        Some(((self.cue.start - clock.now) * clock.rate).round() as usize).filter(|frame| *frame < BLOCK)
    }

    /// Takes up the controls, at the time `now` of its next frame.
    pub fn follow(&mut self, controls: &Controls, now: f64) {
        for (ramp, target) in self.parameters.iter_mut().zip(&controls.parameters) {
            ramp.aim(target.get(), controls.morph_seconds.get());
        }
        self.volume.aim(controls.volume.get(), SMOOTHING);
        self.pan.aim(controls.pan.get(), SMOOTHING);
        self.pitch.aim(controls.pitch.get(), SMOOTHING);
        if let note_hz @ 0.0.. = controls.note_hz.get() {
            if self.cue.note_hz.replace(note_hz).is_none() {
                self.note_hz = Ramp::still(self.own_hz(When::Last));
            }
            self.note_hz.aim(note_hz, SMOOTHING);
        }
        if let seconds @ 0.0.. = controls.fade_seconds.get() {
            self.fade_out(seconds);
        }
        if let seconds @ 0.0.. = controls.release_at.get() {
            self.release_age = self.age + (seconds - now);
        }
    }

    fn release(&mut self) {
        self.is_released = true;
        let timeline = Timeline::new(&self.cue.sound, 0, self.places[1]);
        match (timeline.envelope().release * self.duration / timeline.duration, self.cue.hold) {
            (_, None) => {}
            (seconds, _) if seconds > 0.0 => self.gate.aim(0.0, seconds.max(FADE_SECONDS)),
            (_, Some(Hold::Key)) => self.gate.aim(0.0, KEY_RELEASE_SECONDS),
            _ => {}
        }
    }

    pub fn fade_out(&mut self, seconds: f64) {
        if !self.is_fading() || seconds < self.presence.seconds_left {
            self.presence = Ramp::still(self.presence.after(0.0).max(1e-9));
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
        self.presence.after(0.0) * self.gate.after(0.0) == 0.0 || self.frames_left(clock) < 0.5
    }

    fn frames_left(&self, clock: Clock) -> f64 {
        frames_in(self.duration, clock.rate) - self.position * clock.rate
    }

    fn fade_seconds(&self) -> f64 {
        let seconds = match self.blending {
            Blending::Even => FADE_SECONDS.min(0.5 * self.duration),
            Blending::Classic => match frames_in(self.duration, CLASSIC_RATE) {
                frames @ ..100.0 => ((0.5 * frames).floor() - 1.0) / CLASSIC_RATE,
                _ => FADE_SECONDS,
            },
        };
        seconds.max(1e-7)
    }

    fn own_hz(&self, when: When) -> f64 {
        let [start, end] = self.banks[0].channel(when).frequency_hz;
        if start > 0.0 { start } else { end }
    }

    fn sides(&self) -> std::ops::Range<usize> {
        0..2 - usize::from(self.is_mono)
    }

    #[inline(always)]
    fn places_after(&self, seconds: f64) -> Places {
        self.cue.sound.locate(self.parameters.map(|ramp| ramp.after(seconds)))
    }

    /// Adds the rest of a block to `bus`, from frame `start` on.
    pub fn render(&mut self, clock: Clock, bus: &mut Bus, mut start: usize) {
        while start < BLOCK && !self.is_done(clock) {
            let to_release =
                if self.is_released { f64::MAX } else { ((self.release_age - self.age) * clock.rate).round() };
            if to_release < 1.0 {
                self.release();
                continue;
            }
            // A release is never cut short by the end of the course.
            let waits = self.hold.filter(|_| !self.is_released || self.gate.target == 0.0);
            let hold = waits.map(|share| if self.is_released { self.duration } else { share * self.duration });
            let to_hold = hold.map_or(f64::MAX, |hold| {
                ((hold.min(self.duration - self.fade_seconds()) - self.position) * clock.rate).floor()
            });
            let pace = if to_hold < 1.0 { 0.0 } else { 1.0 };
            let course = if pace == 0.0 { f64::MAX } else { to_hold.min(self.frames_left(clock).round()) };
            let most = course.min(to_release).min(self.step_frames(clock, pace)).min((BLOCK - start) as f64);
            let (frames, places) = self.smooth_frames(clock, most as usize);

            if self.age == 0.0 && self.shapers.is_some() {
                self.start_shapers(clock);
            }
            let halfway = self.advance_blend(clock, frames, places, bus, start);
            self.sides().for_each(|side| self.render_span(clock, side, frames, pace, halfway, (bus, start)));

            let seconds = frames as f64 / clock.rate;
            (self.age, self.position, start) = (self.age + seconds, self.position + pace * seconds, start + frames);
            let Self { parameters: [close, far], volume, pan, pitch, note_hz, presence, gate, .. } = self;
            [close, far, volume, pan, pitch, note_hz, presence, gate]
                .into_iter()
                .for_each(|ramp| ramp.advance(seconds));
        }
    }

    fn render_span(
        &mut self,
        clock: Clock,
        side: usize,
        frames: usize,
        pace: f64,
        halfway: Option<f64>,
        (bus, start): (&mut Bus, usize),
    ) {
        let mut noise = None;
        if self.shapers.is_some() {
            let progress = self.progress(clock, (frames - 1) as f64 / clock.rate, pace);
            let timeline = Timeline::new(&self.cue.sound, side, self.places[1]);
            let step = if self.age == 0.0 { 0.0 } else { (frames as f64).recip() };
            if let Some(shaper) = self.shapers.as_mut().map(|shapers| &mut shapers[side]) {
                dispatch!(clock.level, _ => shaper.advance(&timeline, progress, step));
                shaper
                    .noise
                    .is_heard()
                    .then(|| shaper.noise.render(clock.level, &mut noise.insert([0.0; BLOCK])[..frames]));
            }
        }
        let mut phases = std::mem::take(&mut self.banks[side].phases);
        let mut span = self.span(clock, side, frames, pace, [When::First, When::Last], halfway);
        if let Some(shapers) = &self.shapers {
            (span.factors, span.noise) = (Some(shapers[side].factors.each_ref()), noise.as_ref());
            span.shift = Some(Polynomial::line([-0.5, 0.5], 0.5 * (frames - 1) as f64));
        }
        kernel::render(clock.level, &span, &mut phases, bus, start);
        self.banks[side].phases = phases;
    }

    /// Where it will be in `seconds`.
    fn progress(&self, clock: Clock, seconds: f64, pace: f64) -> Progress {
        let [share, aged] = [self.position + pace * seconds, self.age + seconds].map(|time| time / self.duration);
        let [share, envelope_share] = if self.cue.reversed { [1.0 - share; 2] } else { [share, aged] };
        let own_hz = self.own_hz(When::Last);
        let note = self.cue.note_hz.filter(|_| own_hz > 0.0).map_or(1.0, |_| self.note_hz.after(seconds) / own_hz);
        Progress {
            share,
            envelope_share,
            is_held: self.hold.is_some() && !self.cue.reversed,
            age: self.age + seconds,
            per_hz: self.pitch.after(seconds) * note / clock.rate,
        }
    }

    /// Has a side's shaper jump to the next frame.
    fn settle(&mut self, clock: Clock, side: usize) {
        let (progress, timeline) =
            (self.progress(clock, 0.0, 0.0), Timeline::new(&self.cue.sound, side, self.places[0]));
        self.shapers.iter_mut().for_each(|shapers| shapers[side].settle(&timeline, progress));
    }

    fn start_shapers(&mut self, clock: Clock) {
        for side in self.sides() {
            self.shapers.iter_mut().for_each(|shapers| shapers[side].rewind());
            self.settle(clock, side);
            let seed = 2 * self.seed + side as u64;
            self.shapers.iter_mut().for_each(|shapers| shapers[side].noise.start(clock.level, seed));
        }
    }

    /// The most frames over which its curves and envelope may be taken as straight.
    fn step_frames(&self, clock: Clock, pace: f64) -> f64 {
        let is_releasing = self.gate.target == 0.0;
        let to_silence =
            if is_releasing { (self.gate.seconds_left.min(STEP_SECONDS[1]) * clock.rate).ceil() } else { f64::MAX };
        if self.shapers.is_none() {
            return to_silence;
        }
        let mut frames = to_silence.min((0.5 * self.age).clamp(STEP_SECONDS[0], STEP_SECONDS[1]) * clock.rate);
        for side in 0..if self.cue.reversed { 0 } else { self.sides().end } {
            let timeline = Timeline::new(&self.cue.sound, side, self.places[1]);
            let per_frame = timeline.duration / (self.duration * clock.rate);
            let [now, aged] = [self.position, self.age].map(|seconds| seconds * clock.rate * per_frame);
            let to_corner = if pace > 0.0 { timeline.next_corner(now - 0.5 * per_frame) - now } else { f64::MAX };
            let to_peak = Some(timeline.envelope().attack - aged).filter(|left| *left > -0.5 * per_frame);
            // The last frame is the one on the corner.
            frames = frames.min((to_corner.min(to_peak.unwrap_or(f64::MAX)) / per_frame).round() + 1.0);
        }
        frames.max(FEWEST_STEP_FRAMES)
    }

    /// How many of the next `most` frames pass before the parameter stops or meets an anchor, and
    /// where it is at the first and the last of them.
    fn smooth_frames(&self, clock: Clock, most: usize) -> (usize, [Places; 2]) {
        let moving = self.parameters.iter().filter(|ramp| ramp.seconds_left > 0.0);
        let first = self.places_after(0.0);
        let Some(seconds) = moving.map(|ramp| ramp.seconds_left).reduce(f64::min) else {
            return (most.max(1), [first; 2]);
        };
        let mut most = most.min((seconds * clock.rate).ceil() as usize);
        let (mut least, mut last, mut tried) = (1, first, most);
        while least < most {
            match self.places_after((tried - 1) as f64 / clock.rate) {
                places if places.points == first.points => (least, last) = (tried, places),
                _ => most = tried - 1,
            }
            tried = (least + most).div_ceil(2);
        }
        (least, [first, last])
    }

    /// Blends the sound for the next `frames` frames. If the blend moves meanwhile, gives the share
    /// of its way that it has gone at the middle frame: an easing bends its path, and a parabola
    /// follows that closely over so few frames.
    fn advance_blend(
        &mut self,
        clock: Clock,
        frames: usize,
        places: [Places; 2],
        bus: &mut Bus,
        start: usize,
    ) -> Option<f64> {
        let seconds = (frames - 1) as f64 / clock.rate;
        let ([earlier, before], [first, last]) = (std::mem::replace(&mut self.places, places), places);
        if [earlier, before, last] == [first; 3] {
            return None;
        }
        let is_smooth = before.points == first.points
            && (0..2).all(|member| (before.weights[member] - first.weights[member]).abs() < CLICK);
        for side in self.sides() {
            dispatch!(clock.level, _ => self.banks[side].advance(&self.cue.sound, places));
            if !is_smooth {
                self.bridge(clock, side, bus, start);
            }
        }
        let moves = [0, 1].map(|member| last.weights[member] - first.weights[member]);
        let member = usize::from(moves[1].abs() > moves[0].abs());
        (moves[member] != 0.0).then(|| {
            let middle = self.places_after(0.5 * seconds).weights[member];
            ((middle - first.weights[member]) / moves[member]).clamp(0.25, 0.75)
        })
    }

    /// The next `frames` frames of one channel. `pace` is 0 while it is held, and otherwise 1.
    fn span(
        &self,
        clock: Clock,
        side: usize,
        frames: usize,
        pace: f64,
        ends: [When; 2],
        halfway: Option<f64>,
    ) -> Span<'_> {
        let reach = 0.5 * (frames - 1) as f64;
        let times = [0.0, 2.0 * reach / clock.rate];
        let channels = ends.map(|when| self.banks[side].channel(when));
        let line = |at: &dyn Fn(f64) -> f64| Polynomial::line(times.map(at), reach);
        let blended = |[first, last]: [f64; 2]| {
            Polynomial::through([first, mix(first, last, halfway.unwrap_or(0.0)), last], reach)
        };
        let progress = line(&|seconds| {
            let share = (self.position + pace * seconds) / self.duration;
            if self.cue.reversed { 1.0 - share } else { share }
        });
        let glide = |[start, end]: [[f64; 2]; 2]| {
            blended(start) + blended([end[0] - start[0], end[1] - start[1]]).times::<2>(progress)
        };

        // With a note to play, frequencies are in units of the sound's own.
        let per_unit = ends.map(|when| self.cue.note_hz.map_or(1.0, |_| self.own_hz(when).max(1e-3).recip()));
        let frequency = |end: usize| {
            let [first, last] =
                [channels[0].frequency_hz[end] * per_unit[0], channels[1].frequency_hz[end] * per_unit[1]];
            let sag = halfway.map_or(0.0, |_| kernel::mean_pitch([first, last], self.blending) - 0.5 * (first + last));
            [first + sag, last + sag]
        };
        let tuning = line(&|seconds| {
            self.pitch.after(seconds) * self.cue.note_hz.map_or(1.0, |_| self.note_hz.after(seconds)) / clock.rate
        });
        let (fade, to_last_frame) = (self.fade_seconds(), (self.frames_left(clock) - 1.0) / clock.rate);
        let gains = times.map(|seconds| {
            let level = self.volume.after(seconds) * self.presence.after(seconds) * fall(self.gate.after(seconds), 1.0);
            let (right, left) = match self.pan.after(seconds) {
                0.0 => (1.0, 1.0),
                pan => (SQRT_2 * ((1.0 + pan) * FRAC_PI_4).sin(), SQRT_2 * ((1.0 - pan) * FRAC_PI_4).sin()),
            };
            [left * level, right * level]
        });
        Span {
            frames,
            ends: channels,
            factors: self.shapers.as_ref().map(|shapers| [&shapers[side].factors[1]; 2]),
            noise: None,
            blending: self.blending,
            shift: halfway.map(|_| blended([-0.5, 0.5])),
            step: glide([frequency(0), frequency(1)]).times::<2>(tuning),
            loudness: glide([0, 1].map(|end| channels.map(|channel| channel.loudness[end]))),
            fades: [
                // An envelope has its own attack.
                line(&|seconds| {
                    if self.shapers.is_some() && !self.cue.reversed { 1.0 } else { (self.age + seconds) / fade }
                }),
                line(&|seconds| (to_last_frame - pace * seconds) / fade),
            ],
            gains: [0, 1].map(|to| if self.is_mono || to == side { gains.map(|gain| gain[to]) } else { [0.0; 2] }),
        }
    }

    /// Hides the jump where an easing steps, or the classic rule changes the count of components at
    /// an anchor: the difference between the old sound and the new fades out over one block.
    fn bridge(&mut self, clock: Clock, side: usize, bus: &mut Bus, start: usize) {
        let is_respread = self.blending == Blending::Classic && self.banks[side].is_recounted();
        if is_respread || self.shapers.is_some() || self.banks[side].jump() >= CLICK {
            self.ring_out(clock, side, When::Before, 1.0, bus, start);
            if is_respread {
                self.banks[side].spread_phases();
            }
            self.settle(clock, side);
            self.ring_out(clock, side, When::First, -1.0, bus, start);
        }
    }

    /// Ends it within one block.
    pub fn cut(&mut self, clock: Clock, bus: &mut Bus) {
        for side in self.sides() {
            self.ring_out(clock, side, When::Last, 1.0, bus, 0);
        }
    }

    /// Adds one block of the sound as it is `when`, times a gain that falls from `gain` to 0.
    fn ring_out(&self, clock: Clock, side: usize, when: When, gain: f64, bus: &mut Bus, start: usize) {
        let mut phases = [0.0; crate::limits::COMPONENTS];
        phases.iter_mut().zip(&self.banks[side].phases).for_each(|(copy, phase)| *copy = *phase);
        let span = self.span(clock, side, BLOCK, 0.0, [when; 2], None);
        let span = Span { gains: span.gains.map(|[first, _]| [first * gain, 0.0]), ..span };
        kernel::render(clock.level, &span, &mut phases, bus, start);
    }
}
