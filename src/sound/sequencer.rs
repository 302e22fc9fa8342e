//! Notes that start on exact frames. A sequencer says when, and a track plays them.

use super::cue::{Cue, MOST_PITCH, bounded, bounded_pan};
use super::kernel::{BLOCK, Bus};
use super::ramp::SMOOTHING;
use super::synth::{Clock, Synth};

/// The start of a note.
pub struct NoteOn {
    /// Counted from the first of the frames that were asked for.
    pub frame: usize,
    /// Which of the track's cues plays it.
    pub instrument: usize,
    pub pitch_hz: f64,
    pub pan: f32,
    /// Whether it runs the other way from its cue.
    pub reversed: bool,
}

/// A source of notes. It runs on the audio thread, so it must not allocate, free, lock or panic.
pub trait Sequencer: Send {
    /// Calls `play` for each note that starts in the next `frames`. False once it has ended, which
    /// fades out the notes that still sound.
    fn advance(&mut self, frames: usize, rate: f64, play: &mut dyn FnMut(NoteOn)) -> bool;
}

struct Instrument {
    is_reversed: bool,
    /// Each with whether it is sounding.
    voices: Box<[(Synth, bool)]>,
}

/// A sequencer, and voices that are made beforehand for its notes.
pub struct Track {
    sequencer: Box<dyn Sequencer>,
    instruments: Vec<Instrument>,
    started: u64,
}

impl Track {
    /// Each instrument plays up to `polyphony` notes at once, and skips any more.
    pub fn new(sequencer: impl Sequencer + 'static, instruments: Vec<Cue>, polyphony: usize) -> Self {
        let instrument = |cue: Cue| Instrument {
            is_reversed: cue.reversed,
            voices: (0..polyphony).map(|_| (Synth::new(cue.clone()), false)).collect(),
        };
        Self {
            sequencer: Box::new(sequencer),
            instruments: instruments.into_iter().map(instrument).collect(),
            started: 0,
        }
    }

    fn sounding(&mut self) -> impl Iterator<Item = &mut (Synth, bool)> {
        self.instruments.iter_mut().flat_map(|instrument| &mut instrument.voices).filter(|(_, sounds)| *sounds)
    }

    /// Adds one block to `bus`. False once all is over.
    pub fn render(&mut self, clock: Clock, bus: &mut Bus) -> bool {
        for (synth, sounds) in self.sounding() {
            synth.render(clock, bus, 0);
            *sounds = !synth.is_done(clock);
        }
        let goes_on = self.sequencer.advance(BLOCK, clock.rate, &mut |note| {
            if let Some(Instrument { is_reversed, voices }) = self.instruments.get_mut(note.instrument)
                && let Some((synth, sounds)) = voices.iter_mut().find(|(_, sounds)| !sounds)
            {
                synth.cue.note_hz = Some(bounded(note.pitch_hz, MOST_PITCH));
                (synth.cue.reversed, synth.cue.pan) = (note.reversed != *is_reversed, bounded_pan(note.pan));
                synth.restart();
                self.started += 1;
                synth.seed = self.started;
                synth.render(clock, bus, note.frame);
                *sounds = true;
            }
        });
        if !goes_on {
            self.sounding().for_each(|(synth, _)| synth.fade_out(SMOOTHING));
        }
        goes_on || self.sounding().next().is_some()
    }
}
