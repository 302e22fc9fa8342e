//! Mixes voices and music, in blocks of its own so that the output is the same for any buffer size.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::audio::{Audio, Command, CommandQueue, Playing, Shared};
use super::controls::Latest;
use super::effects::{EchoChain, LOOKAHEAD, Limiter};
use super::kernel::{BLOCK, Bus};
use super::ramp::{Ramp, SMOOTHING};
use super::scope::Scope;
use super::sequencer::Track;
use super::synth::Clock;
use super::tone::{CLASSIC_RATE, Frame};
use crate::keyframes::mix;
use crate::limits;

const USUAL_VOICE_LIMIT: usize = 256;
/// Over which a voice gives way to a newer one.
const STEAL_SECONDS: f64 = 1024.0 / CLASSIC_RATE;
/// Voices that may be giving way at once. Past this, they are cut short.
const MOST_FADING: usize = 128;
const MOST_TRACKS: usize = 16;
/// Commands that can wait for the next block.
const QUEUE: usize = 4096;
/// Voices that can wait for their time.
pub const MOST_WAITING: usize = 4096;

/// Turns what its [`Audio`] plays into samples.
#[expect(clippy::vec_box, reason = "unboxing would free memory on the audio thread")]
pub struct Mixer {
    audio: Audio,
    incoming: rtrb::Consumer<Command>,
    returns: Returns,
    clock: Clock,
    /// The time at which the rate was last set, and the frames since.
    epoch: (f64, u64),
    waiting: Vec<Box<Playing>>,
    started: u64,
    /// The oldest first.
    voices: Vec<Box<Playing>>,
    tracks: Vec<Box<Track>>,
    /// Of effects, and of music.
    buses: Box<[Bus; 2]>,
    volumes: Option<[Ramp; 2]>,
    echoes: EchoChain,
    /// Heard for one more block, as it fades out.
    old_echoes: Option<EchoChain>,
    limiter: Option<Limiter>,
    block: Box<[Frame; BLOCK]>,
    /// How much of the block has been handed out.
    served: usize,
}

struct Returns(rtrb::Producer<Command>);

impl Returns {
    fn give(&mut self, command: Command) {
        if let Command::Voice(playing) = &command {
            playing.controls.finished.store(true, Relaxed);
        }
        // It has room for all that the mixer can hold, and is emptied before each command is sent.
        let _ = self.0.push(command);
    }
}

impl Mixer {
    /// The frames by which the limiter delays the output.
    pub const DELAY: usize = LOOKAHEAD;

    /// A mixer of `rate` frames a second, whose limiter keeps it from ever clipping.
    pub fn new(rate: u32) -> Self {
        Self { limiter: Some(Limiter::new()), ..Self::without_limiter(rate) }
    }

    /// A mixer whose output is the plain sum, with no delay.
    pub fn without_limiter(rate: u32) -> Self {
        let (outgoing, incoming) = rtrb::RingBuffer::new(QUEUE);
        let (returns, returned) =
            rtrb::RingBuffer::new(QUEUE + MOST_WAITING + limits::VOICES + MOST_FADING + MOST_TRACKS + 4);
        let shared = Shared {
            queue: Mutex::new(CommandQueue { outgoing, returned }),
            rate: rate.max(1).into(),
            now: Latest::new(0.0),
            volumes: [1.0; 2].map(Latest::new),
            voice_limit: USUAL_VOICE_LIMIT.into(),
            voices: 0.into(),
            dropped: 0.into(),
            scope: Scope::new(),
        };
        Self {
            audio: Audio(Arc::new(shared)),
            incoming,
            returns: Returns(returns),
            clock: Clock { rate: rate.max(1).into(), level: fearless_simd::Level::new(), now: 0.0 },
            epoch: (0.0, 0),
            started: 0,
            waiting: Vec::with_capacity(MOST_WAITING),
            voices: Vec::with_capacity(limits::VOICES + MOST_FADING),
            tracks: Vec::with_capacity(MOST_TRACKS),
            buses: Box::new([[[0.0; 2 * BLOCK]; 2]; 2]),
            volumes: None,
            echoes: EchoChain::default(),
            old_echoes: None,
            limiter: None,
            block: Box::new([[0.0; 2]; BLOCK]),
            served: BLOCK,
        }
    }

    /// The handle to play sounds with. Clone it to keep it.
    pub fn audio(&self) -> &Audio {
        &self.audio
    }

    /// Whether a sound or music is playing, or about to.
    pub fn is_busy(&self) -> bool {
        !(self.voices.is_empty() && self.waiting.is_empty() && self.tracks.is_empty() && self.incoming.is_empty())
    }

    /// Changes the rate, keeping every voice. It allocates, so call it between streams.
    pub fn set_rate(&mut self, rate: u32) {
        let audio = self.audio.clone();
        // Holding the queue keeps out echoes that were made for the old rate.
        let _queue = audio.queue();
        if audio.0.rate.swap(rate.max(1), Relaxed) != rate.max(1) {
            self.receive();
            (self.clock.rate, self.epoch) = (rate.max(1).into(), (self.clock.now, 0));
            self.echoes = self.echoes.at_rate(self.clock.rate);
        }
    }

    /// Writes the next frames. It never allocates, frees, locks or panics.
    pub fn fill(&mut self, mut frames: &mut [Frame]) {
        while !frames.is_empty() {
            if self.served == BLOCK {
                self.mix_block();
            }
            let (head, rest) = frames.split_at_mut(frames.len().min(BLOCK - self.served));
            head.copy_from_slice(&self.block[self.served..][..head.len()]);
            self.audio.0.scope.write(head);
            (self.served, frames) = (self.served + head.len(), rest);
        }
    }

    /// Lets `frames` pass unheard.
    pub fn skip(&mut self, frames: usize) {
        let mut unheard = [[0.0; 2]; BLOCK];
        (0..frames).step_by(BLOCK).for_each(|done| self.fill(&mut unheard[..BLOCK.min(frames - done)]));
    }

    fn receive(&mut self) {
        // Only what is there now, so that a busy sender cannot hold up the block.
        for _ in 0..self.incoming.slots() {
            match self.incoming.pop() {
                Ok(Command::Voice(playing)) if playing.synth.first_frame(self.clock).is_some() => self.admit(playing),
                Ok(Command::Voice(playing)) if self.waiting.len() < MOST_WAITING => self.waiting.push(playing),
                Ok(Command::Track(track)) if self.tracks.len() < MOST_TRACKS => self.tracks.push(track),
                Ok(Command::Echoes(echoes)) => match (std::mem::replace(&mut self.echoes, echoes), &self.old_echoes) {
                    (heard, None) => self.old_echoes = Some(heard),
                    (unheard, Some(_)) => self.returns.give(Command::Echoes(unheard)),
                },
                Ok(refused) => {
                    self.audio.0.dropped.fetch_add(1, Relaxed);
                    self.returns.give(refused);
                }
                Err(_) => return,
            }
        }
    }

    /// Starts the voices whose time falls in this block, and drops those that were stopped before it came.
    fn wake(&mut self) {
        let (mut waiting, clock) = (std::mem::take(&mut self.waiting), self.clock);
        let is_stopped = |playing: &Playing| !playing.controls.fade_seconds.get().is_nan();
        for playing in
            waiting.extract_if(.., |playing| playing.synth.first_frame(clock).is_some() || is_stopped(playing))
        {
            if is_stopped(&playing) { self.returns.give(Command::Voice(playing)) } else { self.admit(playing) }
        }
        self.waiting = waiting;
    }

    fn admit(&mut self, mut new: Box<Playing>) {
        new.frame = new.synth.first_frame(self.clock).unwrap_or(0);
        (new.synth.seed, self.started) = (self.started, self.started + 1);
        let limit = self.audio.0.voice_limit.load(Relaxed);
        let sounding = self.voices.iter().filter(|voice| !voice.synth.is_fading()).count();
        for _ in limit..=sounding {
            let oldest = |priority| {
                self.voices.iter().position(|voice| !voice.synth.is_fading() && voice.synth.cue.priority == priority)
            };
            match oldest(false).or_else(|| oldest(true).filter(|_| new.synth.cue.priority)) {
                Some(unheard) if self.voices[unheard].synth.age() == 0.0 => self.retire(unheard),
                Some(oldest) => self.voices[oldest].synth.fade_out(STEAL_SECONDS),
                None => return self.returns.give(Command::Voice(new)),
            }
        }
        while self.voices.len() >= limit + MOST_FADING {
            let oldest = self.voices.iter().position(|voice| voice.synth.is_fading()).unwrap_or(0);
            self.voices[oldest].synth.cut(self.clock, &mut self.buses[0]);
            self.retire(oldest);
        }
        self.voices.push(new);
    }

    fn retire(&mut self, voice: usize) {
        self.returns.give(Command::Voice(self.voices.remove(voice)));
    }

    fn mix_block(&mut self) {
        self.wake();
        self.receive();
        let (clock, [effects, music]) = (self.clock, &mut *self.buses);
        let has_ended = |playing: &mut Box<Playing>| {
            let start = std::mem::take(&mut playing.frame);
            playing.synth.follow(&playing.controls, clock.now + start as f64 / clock.rate);
            playing.synth.render(clock, effects, start);
            playing.synth.is_done(clock)
        };
        self.voices.extract_if(.., has_ended).for_each(|playing| self.returns.give(Command::Voice(playing)));
        let ended = self.tracks.extract_if(.., |track| !track.render(clock, music));
        ended.for_each(|track| self.returns.give(Command::Track(track)));
        self.audio.0.voices.store(self.voices.len(), Relaxed);

        self.sum_buses();
        let old = self.old_echoes.take().map(|mut echoes| {
            let mut block = *self.block;
            echoes.apply(&mut block);
            self.returns.give(Command::Echoes(echoes));
            block
        });
        self.echoes.apply(&mut self.block);
        for (index, (new, old)) in self.block.iter_mut().zip(old.iter().flatten()).enumerate() {
            *new = [0, 1].map(|side| mix(old[side], new[side], index as f32 / BLOCK as f32));
        }
        if let Some(limiter) = &mut self.limiter {
            limiter.apply(&mut self.block, clock.rate);
        }
        self.served = 0;
        self.epoch.1 += BLOCK as u64;
        self.clock.now = self.epoch.0 + self.epoch.1 as f64 / clock.rate;
        self.audio.0.now.set(self.clock.now);
    }

    fn sum_buses(&mut self) {
        let targets = self.audio.0.volumes.each_ref().map(Latest::get);
        let volumes = self.volumes.get_or_insert(targets.map(Ramp::still));
        self.block.fill([0.0; 2]);
        for ((bus, volume), target) in self.buses.iter_mut().zip(volumes).zip(targets) {
            volume.aim(target, SMOOTHING);
            let first = volume.after(0.0) as f32;
            volume.advance(BLOCK as f64 / self.clock.rate);
            let last = volume.after(0.0) as f32;
            for (index, frame) in self.block.iter_mut().enumerate() {
                let gain = mix(first, last, index as f32 / BLOCK as f32);
                *frame = [frame[0] + bus[0][index] * gain, frame[1] + bus[1][index] * gain];
            }
            for side in bus {
                side.copy_within(BLOCK.., 0);
                side[BLOCK..].fill(0.0);
            }
        }
    }
}
