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

use glam::Vec2;

use super::audio::Audio;
use super::controls::Latest;
use super::cue::{Cue, bounded};
use super::model::Sound;
use super::sequencer::{NoteOn, Sequencer, Track};
use super::tone::Channel;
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
        let sine = Channel { loudness: [1.0, 0.0], ..Channel::sine(440.0) };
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

/// What [`Audio::play_music`] plays.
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

impl Audio {
    /// Starts a collage's music, which is silent until a piece is [placed](Music::place).
    pub fn play_music(&self, Collage { parts, part_seconds, pan_reach }: Collage) -> Music {
        let places = parts.iter().map(|_| AtomicU64::new(bytemuck::cast(Vec2::NAN))).collect();
        let board = Arc::new(Board { places, cursor: Latest::new(f64::NAN), ended: AtomicBool::new(false) });
        let piece = |Part { notes, note_seconds, instrument }| {
            let note_seconds = f64::max(note_seconds, SHORTEST_NOTE);
            let cue = instrument.duration(note_seconds);
            let notes = notes.into_iter().map(|note| (note, f64::NEG_INFINITY)).collect();
            // A voice has unit gain at the centre, and a note at either side.
            (Piece { notes, note_seconds, place: None }, Cue { volume: cue.volume * FRAC_1_SQRT_2, hold: None, ..cue })
        };
        let (pieces, instruments) = parts.into_iter().map(piece).unzip();
        let per_second = PART_WIDTH / part_seconds.max(SHORTEST_NOTE);
        let cursor = Cursor { board: board.clone(), pieces, per_second, pan_reach, x: f64::NEG_INFINITY, seconds: 0.0 };
        self.play_track(Track::new(cursor, instruments, VOICES_A_PART));
        Music(board)
    }
}

struct Piece {
    /// Each with the time at which it was last played.
    notes: Vec<(Note, f64)>,
    note_seconds: f64,
    place: Option<Vec2>,
}

/// The audio thread's side of a collage.
struct Cursor {
    board: Arc<Board>,
    pieces: Vec<Piece>,
    per_second: f64,
    pan_reach: f32,
    /// Where it is at the next frame, and the time then.
    x: f64,
    seconds: f64,
}

impl Sequencer for Cursor {
    fn advance(&mut self, frames: usize, rate: f64, play: &mut dyn FnMut(NoteOn)) -> bool {
        if self.board.ended.load(Relaxed) {
            return false;
        }
        for (piece, place) in self.pieces.iter_mut().zip(&self.board.places) {
            piece.place = Some(bytemuck::cast(place.load(Relaxed))).filter(|place: &Vec2| place.is_finite());
        }
        let xs = self.pieces.iter().filter_map(|piece| Some(f64::from(piece.place?.x)));
        match xs.clone().reduce(f64::min).zip(xs.reduce(f64::max)) {
            Some((least, most)) => self.sweep([least, most + PART_WIDTH], frames, rate, play),
            None => self.board.cursor.set(f64::NAN),
        }
        self.seconds += frames as f64 / rate;
        true
    }
}

impl Cursor {
    fn sweep(&mut self, [least, end]: [f64; 2], total: usize, rate: f64, play: &mut dyn FnMut(NoteOn)) {
        let (step, mut start) = (self.per_second / rate, 0);
        while start < total {
            let frames_to = |x: f64, cursor: f64| ((x - cursor) / step - NEARLY).ceil();
            match frames_to(end, self.x) {
                // Keeping the fraction of a frame keeps the loop's length exact.
                0.0 => self.x += least - end,
                left if left < 0.0 || self.x < least - step => self.x = least,
                _ => {}
            }
            let frames = frames_to(end, self.x).min((total - start) as f64).max(1.0);
            for (instrument, piece) in self.pieces.iter_mut().enumerate() {
                let Some(place) = piece.place else { continue };
                let (spacing, pan) = (piece.note_seconds * self.per_second, place.y / self.pan_reach);
                let passed = ((self.x - step - f64::from(place.x)) / spacing) as usize;
                for (index, (note, played)) in piece.notes.iter_mut().enumerate().skip(passed) {
                    let onset = frames_to(f64::from(place.x) + index as f64 * spacing, self.x);
                    if onset >= frames {
                        break;
                    }
                    let frame = start + onset as usize;
                    let now = self.seconds + frame as f64 / rate;
                    // A piece that is dragged along with the cursor would stutter on one note.
                    if onset >= 0.0 && now - *played >= 0.5 * piece.note_seconds {
                        *played = now;
                        play(NoteOn { frame, instrument, pitch_hz: note.pitch_hz, pan, reversed: note.reversed });
                    }
                }
            }
            (self.x, start) = (self.x + frames * step, start + frames as usize);
        }
        self.board.cursor.set(self.x);
    }
}
