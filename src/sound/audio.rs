//! The program's side of a mixer. Everything is allocated here, and comes back here to be freed.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::controls::{Controls, Latest, Voice};
use super::cue::{Cue, MOST_VOLUME, bounded};
use super::effects::{Echo, EchoChain};
use super::scope::Scope;
use super::sequencer::Track;
use super::synth::Synth;
use super::tone::Frame;
use crate::error::{Error, Result};
use crate::limits;

/// What is sent to the mixer, and comes back to be freed.
pub enum Command {
    Voice(Box<Playing>),
    Track(Box<Track>),
    Echoes(EchoChain),
}

pub struct Playing {
    pub synth: Synth,
    pub controls: Arc<Controls>,
    /// The frame of the next block at which it goes on.
    pub frame: usize,
}

impl Drop for Playing {
    fn drop(&mut self) {
        self.controls.finished.store(true, Relaxed);
    }
}

pub struct CommandQueue {
    pub outgoing: rtrb::Producer<Command>,
    pub returned: rtrb::Consumer<Command>,
}

pub struct Shared {
    /// Never locked while a buffer is filled.
    pub queue: Mutex<CommandQueue>,
    pub rate: AtomicU32,
    pub now: Latest,
    /// Of effects, and of music.
    pub volumes: [Latest; 2],
    pub voice_limit: AtomicUsize,
    pub voices: AtomicUsize,
    pub dropped: AtomicUsize,
    pub scope: Scope,
}

/// Plays sounds through a [`Mixer`](super::Mixer), from any thread. Clones share that mixer.
#[derive(Clone)]
pub struct Audio(pub(super) Arc<Shared>);

impl Audio {
    pub(super) fn queue(&self) -> MutexGuard<'_, CommandQueue> {
        let mut queue = self.0.queue.lock().unwrap_or_else(PoisonError::into_inner);
        while queue.returned.pop().is_ok() {}
        queue
    }

    fn send(&self, command: impl FnOnce() -> Command) -> bool {
        let sent = self.queue().outgoing.push(command()).is_ok();
        self.0.dropped.fetch_add(usize::from(!sent), Relaxed);
        sent
    }

    /// Starts a sound, or a [`Cue`] of one, with the mixer's next block or [at its time](Cue::start_at).
    pub fn play(&self, cue: impl Into<Cue>) -> Voice {
        let cue = cue.into();
        let voice = Voice::new(&cue);
        let playing = Box::new(Playing { synth: Synth::new(cue), controls: voice.0.clone(), frame: 0 });
        self.send(|| Command::Voice(playing));
        voice
    }

    /// Starts a track with the mixer's next block, at the volume of music.
    pub(super) fn play_track(&self, track: Track) {
        self.send(|| Command::Track(Box::new(track)));
    }

    /// Sets the volume of everything but music, 1 at first.
    pub fn set_effects_volume(&self, volume: f32) {
        self.0.volumes[0].set(bounded(volume, MOST_VOLUME));
    }

    /// Sets the volume of music, 1 at first.
    pub fn set_music_volume(&self, volume: f32) {
        self.0.volumes[1].set(bounded(volume, MOST_VOLUME));
    }

    /// Sets how many voices may sound before the oldest is faded out: 256 at first, and at most
    /// [`limits::VOICES`]. Music does not count.
    pub fn set_voice_limit(&self, voices: usize) {
        self.0.voice_limit.store(voices.clamp(1, limits::VOICES), Relaxed);
    }

    /// Replaces the echoes that effects and music pass through in turn.
    pub fn set_echoes(&self, echoes: &[Echo]) -> Result<()> {
        let is_sound = |echo: &Echo| {
            echo.delay_seconds > 0.0 && echo.delay_seconds <= limits::ECHO_SECONDS && echo.gain.abs() < 1.0
        };
        if echoes.len() > limits::ECHOES || !echoes.iter().all(is_sound) {
            return Err(Error::Limit(format!(
                "the limit is {} echoes, each with a delay above 0 and up to {} s, and a gain between -1 and 1",
                limits::ECHOES,
                limits::ECHO_SECONDS
            )));
        }
        let sent = self.send(|| Command::Echoes(EchoChain::new(echoes.iter().copied(), self.rate().into())));
        sent.then_some(()).ok_or_else(|| Error::Refused("the mixer is too far behind to take new echoes".into()))
    }

    /// The mixer's clock: the time in seconds of the first frame that it has yet to make. A sound that
    /// is to start a little later than this, such as 50 ms, starts on exactly its frame.
    pub fn now(&self) -> f64 {
        self.0.now.get()
    }

    /// Frames a second. It follows the sound card, so it can change.
    pub fn rate(&self) -> u32 {
        self.0.rate.load(Relaxed)
    }

    /// How many voices were sounding in the last block, without those of music.
    pub fn voices(&self) -> usize {
        self.0.voices.load(Relaxed)
    }

    /// How many sounds were never started, because thousands were already waiting.
    pub fn dropped(&self) -> usize {
        self.0.dropped.load(Relaxed)
    }

    /// Fills `frames` with the latest output, the oldest first. It remembers 8,192 frames.
    pub fn recent(&self, frames: &mut [Frame]) {
        self.0.scope.read(frames);
    }

    /// The peak of the last 1,024 frames or so of output, from 0 to 1.
    pub fn level(&self) -> f32 {
        let mut frames = [[0.0; 2]; 1024];
        self.recent(&mut frames);
        frames.as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }
}
