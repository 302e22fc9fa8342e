//! The handle of a playing voice. It shares only the latest value of each control with the mixer,
//! so no change can be lost to a full queue.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::cue::{Cue, MOST_PITCH, MOST_VOLUME, bounded, bounded_pan};
use super::model::MorphPosition;
use super::ramp::SMOOTHING;

/// The last number written, by any thread.
#[derive(Debug, Default)]
pub struct Latest(AtomicU64);

impl Latest {
    pub fn new(value: f64) -> Self {
        Self(AtomicU64::new(value.to_bits()))
    }

    pub fn set(&self, value: f64) {
        self.0.store(value.to_bits(), Release);
    }

    #[inline]
    pub fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Acquire))
    }
}

#[derive(Debug)]
pub struct Controls {
    pub parameters: [Latest; 2],
    pub morph_seconds: Latest,
    pub volume: Latest,
    pub pan: Latest,
    pub pitch: Latest,
    /// NaN for the sound's own pitch.
    pub note_hz: Latest,
    /// NaN until it is told to stop.
    pub fade_seconds: Latest,
    /// On the mixer's clock. NaN until it is told when.
    pub release_at: Latest,
    /// Whether the cue says when to release it.
    is_timed: bool,
    pub finished: AtomicBool,
}

/// A sound that is playing. Every change is smoothed, so it can be made as often as you like.
///
/// Dropping the handle releases a held voice that has no time for its release, and lets any other play to its end.
#[derive(Debug)]
pub struct Voice(pub(super) Arc<Controls>);

impl Voice {
    pub(super) fn new(cue: &Cue) -> Self {
        Self(Arc::new(Controls {
            parameters: cue.to.unwrap_or(cue.at).0.map(Latest::new),
            morph_seconds: Latest::new(SMOOTHING),
            volume: Latest::new(cue.volume),
            pan: Latest::new(cue.pan),
            pitch: Latest::new(cue.pitch),
            note_hz: Latest::new(cue.note_hz.unwrap_or(f64::NAN)),
            fade_seconds: Latest::new(f64::NAN),
            release_at: Latest::new(f64::NAN),
            is_timed: cue.release_after.is_some(),
            finished: AtomicBool::new(false),
        }))
    }

    /// Moves the parameter.
    pub fn morph(&self, position: impl Into<MorphPosition>) {
        self.morph_over(position, SMOOTHING);
    }

    /// Moves the parameter evenly, over `seconds`.
    pub fn morph_over(&self, position: impl Into<MorphPosition>, seconds: f64) {
        self.0.morph_seconds.set(bounded(seconds, 1e9).max(SMOOTHING));
        self.0.parameters.iter().zip(position.into().0).for_each(|(own, new)| own.set(new));
    }

    /// As [`Cue::volume`].
    pub fn set_volume(&self, volume: f32) {
        self.0.volume.set(bounded(volume, MOST_VOLUME));
    }

    /// As [`Cue::pan`].
    pub fn set_pan(&self, pan: f32) {
        self.0.pan.set(bounded_pan(pan));
    }

    /// As [`Cue::pitch`].
    pub fn set_pitch(&self, ratio: f64) {
        self.0.pitch.set(bounded(ratio, MOST_PITCH));
    }

    /// As [`Cue::note`].
    pub fn set_note(&self, frequency_hz: f64) {
        self.0.note_hz.set(bounded(frequency_hz, MOST_PITCH));
    }

    /// Lets go of a voice that is [held](Cue::held) or [keyed](Cue::keyed).
    pub fn release(&self) {
        self.release_at(0.0);
    }

    /// As [`release`](Self::release), on the frame at which the mixer's [clock](super::Audio::now) reads `seconds`.
    pub fn release_at(&self, seconds: f64) {
        self.0.release_at.set(bounded(seconds, f64::MAX));
    }

    /// Fades it out over `seconds`, or as quickly as makes no click, and ends it.
    pub fn fade_out(&self, seconds: f64) {
        self.0.fade_seconds.set(bounded(seconds, 1e9).max(0.005));
    }

    /// Whether it has yet to end. That follows the sound card's clock, so a game's rules should not
    /// depend on it.
    pub fn is_playing(&self) -> bool {
        !self.0.finished.load(Relaxed)
    }
}

impl Drop for Voice {
    fn drop(&mut self) {
        if !self.0.is_timed && self.0.release_at.get().is_nan() {
            self.release();
        }
    }
}
