//! The music of a collage: each piece has a part, which plays as a cursor sweeps across it.
//!
//! A piece's part lies from its x to [`PART_WIDTH`] further on, and its y places it in stereo.
//!
//! ```
//! use vecmorph::sound::Mixer;
//! use vecmorph::sound::music::{Collage, Score};
//!
//! let score = Score::new(vec![220.0, 330.0, 440.0], vec![0.5, 0.25], 2.0);
//! let mut random = fastrand::Rng::with_seed(7);
//! let parts = vec![score.compose(0.0, &mut random), score.compose(1.0, &mut random)];
//!
//! let mut mixer = Mixer::new(48_000);
//! let music = mixer.audio().play_music(Collage { parts, part_seconds: 2.0, pan_reach: 20.0 });
//! music.place(0, [0.0, -20.0]);
//! music.place(1, [5.0, 20.0]);
//! mixer.skip(48_000);
//! assert_eq!(music.cursor().map(f32::round), Some(5.0));
//! ```

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::controls::{Latest, SMOOTHING};
use super::cue::{MOST_PITCH, bounded, bounded_pan};
use super::kernel::{BLOCK, Bus};
use super::read_toml::PURE;
use super::synth::{Clock, Synth};
use super::{Channel, Cue, Sound};
use crate::geom::Vec2;
use crate::keyframes::Keyframes;

/// How far the cursor travels during one part.
pub const PART_WIDTH: f64 = 10.0;
/// Shorter notes are lengthened to this many seconds.
const SHORTEST_NOTE: f64 = 0.005;
const MOST_NOTES: f64 = 65_536.0;
/// Notes of one part that can overlap, as they do when the cursor or the piece jumps.
const VOICES_A_PART: usize = 4;
/// Keeps rounding from delaying what falls exactly on a frame.
const NEARLY: f64 = 1e-3;

/// What parts are composed from.
#[derive(Clone, Debug)]
pub struct Score {
    /// Each note is one of these, at random.
    pub pitches_hz: Vec<f64>,
    /// All notes of a part last one of these, in seconds.
    pub note_lengths: Vec<f64>,
    /// A part has as many notes as fit whole in this.
    pub part_seconds: f64,
    /// The chance that a note is played backwards.
    pub reversed_chance: f64,
    /// Plays every note, retuned to its pitch and stretched to its length.
    pub instrument: Cue,
}

impl Score {
    /// A score of forward notes on the classic instrument: a sine that decays evenly to silence.
    pub fn new(pitches_hz: Vec<f64>, note_lengths: Vec<f64>, part_seconds: f64) -> Self {
        let sine = Channel { components: vec![PURE], frequency_hz: [440.0; 2], loudness: [1.0, 0.0] };
        let instrument = Sound::new(1.0, Keyframes::still([sine.clone(), sine])).cue();
        Self { pitches_hz, note_lengths, part_seconds, reversed_chance: 0.0, instrument }
    }

    /// Composes a part. `parameter`, from 0 to 1, picks its notes' length along the list.
    pub fn compose(&self, parameter: f32, random: &mut fastrand::Rng) -> Part {
        let last = self.note_lengths.len().saturating_sub(1) as f64;
        let length = self.note_lengths.get((bounded(parameter, 1.0) * last).round_ties_even() as usize);
        let note_seconds = length.unwrap_or(&self.part_seconds).max(SHORTEST_NOTE);
        let count = (self.part_seconds / note_seconds + 1e-9).min(MOST_NOTES) as usize;
        let note = |_| {
            Some(Note { pitch_hz: *random.choice(&self.pitches_hz)?, reversed: random.f64() < self.reversed_chance })
        };
        Part { notes: (0..count).filter_map(note).collect(), note_seconds, instrument: self.instrument.clone() }
    }
}

/// Notes of one length, back to back.
#[derive(Clone, Debug)]
pub struct Part {
    /// In order of play.
    pub notes: Vec<Note>,
    /// How long each lasts.
    pub note_seconds: f64,
    /// What plays them.
    pub instrument: Cue,
}

/// One note of a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    /// Its frequency.
    pub pitch_hz: f64,
    /// Whether it swells where it would decay.
    pub reversed: bool,
}

/// What [`Audio::play_music`](super::Audio::play_music) plays.
#[derive(Clone, Debug)]
pub struct Collage {
    /// One for each piece.
    pub parts: Vec<Part>,
    /// How long the cursor takes to cross one part.
    pub part_seconds: f64,
    /// The y at which a piece is fully to the right; at minus this, it is fully to the left.
    pub pan_reach: f32,
}

struct Board {
    /// The bits of each piece's position, which is not finite if it is out of the collage.
    places: Box<[AtomicU64]>,
    cursor: Latest,
    ended: AtomicBool,
}

/// A collage that is playing. Dropping it fades the music out.
pub struct Music(Arc<Board>);

impl Music {
    /// Puts a piece in the collage, or moves it. Notes that are sounding ring on where they began.
    ///
    /// # Panics
    /// If the collage has no such part.
    pub fn place(&self, piece: usize, position: impl Into<Vec2>) {
        self.0.places[piece].store(bytemuck::cast(position.into()), Relaxed);
    }

    /// Takes a piece out of the collage.
    pub fn remove(&self, piece: usize) {
        self.place(piece, Vec2::NAN);
    }

    /// The cursor's x, unless the collage is empty. It follows the sound card's clock.
    pub fn cursor(&self) -> Option<f32> {
        Some(self.0.cursor.get() as f32).filter(|x| !x.is_nan())
    }
}

impl Drop for Music {
    fn drop(&mut self) {
        self.0.ended.store(true, Relaxed);
    }
}

struct Player {
    part: Part,
    place: Option<Vec2>,
    /// Each with the note that it is playing, if any.
    voices: [(Synth, Option<usize>); VOICES_A_PART],
}

impl Player {
    /// Starts a note at frame `start` of the block.
    fn strike(&mut self, note: usize, pan: f32, clock: Clock, bus: &mut Bus, start: usize) {
        // A piece that is dragged along with the cursor would stutter on one note.
        let repeats =
            |(synth, playing): &(Synth, _)| *playing == Some(note) && synth.age() < 0.5 * self.part.note_seconds;
        if !self.voices.iter().any(repeats)
            && let Some((synth, playing)) = self.voices.iter_mut().find(|(_, playing)| playing.is_none())
        {
            let Note { pitch_hz, reversed } = self.part.notes[note];
            synth.cue.note_hz = Some(bounded(pitch_hz, MOST_PITCH));
            (synth.cue.reversed, synth.cue.pan) = (reversed != self.part.instrument.reversed, bounded_pan(pan));
            synth.restart();
            synth.render(clock, bus, start);
            *playing = Some(note);
        }
    }
}

/// The audio thread's side of a collage.
pub(super) struct Sequencer {
    board: Arc<Board>,
    players: Vec<Player>,
    per_second: f64,
    pan_reach: f32,
    /// At the next frame.
    cursor: f64,
}

impl Sequencer {
    pub fn new(Collage { parts, part_seconds, pan_reach }: Collage) -> (Self, Music) {
        let places = parts.iter().map(|_| AtomicU64::new(bytemuck::cast(Vec2::NAN))).collect();
        let board = Arc::new(Board { places, cursor: Latest::new(f64::NAN), ended: AtomicBool::new(false) });
        let player = |mut part: Part| {
            part.note_seconds = part.note_seconds.max(SHORTEST_NOTE);
            let cue = part.instrument.clone().duration(part.note_seconds);
            // A voice has unit gain at the centre, and a note at either side.
            let cue = Cue { volume: cue.volume * FRAC_1_SQRT_2, hold: None, ..cue };
            Player { part, place: None, voices: std::array::from_fn(|_| (Synth::new(cue.clone()), None)) }
        };
        let (players, per_second) =
            (parts.into_iter().map(player).collect(), PART_WIDTH / part_seconds.max(SHORTEST_NOTE));
        (Self { board: board.clone(), players, per_second, pan_reach, cursor: f64::NEG_INFINITY }, Music(board))
    }

    /// Adds one block to `bus`. False once the music has ended.
    pub fn render(&mut self, clock: Clock, bus: &mut Bus) -> bool {
        let (ended, mut sounds) = (self.board.ended.load(Relaxed), false);
        for (player, place) in self.players.iter_mut().zip(&self.board.places) {
            player.place = Some(bytemuck::cast(place.load(Relaxed))).filter(|place: &Vec2| place.is_finite() && !ended);
            for (synth, playing) in player.voices.iter_mut().filter(|(_, playing)| playing.is_some()) {
                if ended {
                    synth.fade_out(SMOOTHING);
                }
                synth.render(clock, bus, 0);
                playing.take_if(|_| synth.is_done(clock));
                sounds = true;
            }
        }
        let xs = self.players.iter().filter_map(|player| Some(f64::from(player.place?.x)));
        match xs.clone().reduce(f64::min).zip(xs.reduce(f64::max)) {
            Some((least, most)) => self.sweep(least, most + PART_WIDTH, clock, bus),
            None => self.board.cursor.set(f64::NAN),
        }
        sounds || !ended
    }

    fn sweep(&mut self, least: f64, end: f64, clock: Clock, bus: &mut Bus) {
        let (step, mut start) = (self.per_second / clock.rate, 0);
        while start < BLOCK {
            let frames_to = |x: f64, cursor: f64| ((x - cursor) / step - NEARLY).ceil();
            match frames_to(end, self.cursor) {
                // Keeping the fraction of a frame keeps the loop's length exact.
                0.0 => self.cursor += least - end,
                left if left < 0.0 || self.cursor < least - step => self.cursor = least,
                _ => {}
            }
            let frames = frames_to(end, self.cursor).min((BLOCK - start) as f64).max(1.0);
            for player in &mut self.players {
                let Some(place) = player.place else { continue };
                let spacing = player.part.note_seconds * self.per_second;
                for note in ((self.cursor - step - f64::from(place.x)) / spacing) as usize..player.part.notes.len() {
                    match frames_to(f64::from(place.x) + note as f64 * spacing, self.cursor) {
                        onset if onset >= frames => break,
                        onset @ 0.0.. => {
                            player.strike(note, place.y / self.pan_reach, clock, bus, start + onset as usize)
                        }
                        _ => {}
                    }
                }
            }
            (self.cursor, start) = (self.cursor + frames * step, start + frames as usize);
        }
        self.board.cursor.set(self.cursor);
    }
}
