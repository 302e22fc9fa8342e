//! Standard MIDI files, as messages at times in seconds.

use std::path::Path;

use midly::{Format, MetaMessage, MidiMessage, Timing, TrackEventKind};

use crate::error::{Diagnostic, Result};
use crate::{limits, source};

/// The length of a beat until a file sets one, in microseconds.
const USUAL_TEMPO: f64 = 500_000.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub seconds: f64,
    pub channel: usize,
    pub message: MidiMessage,
}

/// The notes and controls of a MIDI file.
#[derive(Clone, Debug)]
pub struct Score {
    /// In order of time.
    pub(super) events: Vec<Event>,
    seconds: f64,
}

impl Score {
    /// Reads a `.mid` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::decode(path.as_ref(), &source::read_bytes(path.as_ref(), limits::FILE_BYTES)?)
    }

    /// As [`load`](Self::load), from memory. `name` is for messages.
    pub fn decode(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let fault = |cause: &str| Diagnostic::new(name.as_ref(), cause);
        if !bytes.starts_with(b"MThd") && !bytes.starts_with(b"RIFF") {
            return Err(fault("this is not a MIDI file").into());
        }
        // The parser would overflow as it negates this rate of frames.
        let is_absurd = bytes.windows(13).find(|head| head.starts_with(b"MThd")).is_some_and(|head| head[12] == 0x80);
        let damaged = |cause: &str| fault(&format!("the MIDI file is damaged: {cause}"));
        let parsed = if is_absurd {
            Err(damaged("invalid smpte fps"))
        } else {
            midly::parse(bytes).map_err(|error| damaged(error.kind().message()))
        };
        let (header, tracks) = parsed?;

        let (mut ticked, mut tick) = (Vec::new(), 0);
        // Only as many as the header counts, since files are often padded.
        let count = tracks.size_hint().0;
        for track in tracks.take(count) {
            tick = if header.format == Format::Sequential { tick } else { 0 };
            for event in track.map_err(|error| damaged(error.kind().message()))? {
                let event = event.map_err(|error| damaged(error.kind().message()))?;
                tick += u64::from(event.delta.as_int());
                ticked.push((tick, event.kind));
                if event.kind == TrackEventKind::Meta(MetaMessage::EndOfTrack) {
                    break;
                }
            }
        }
        ticked.sort_by_key(|(tick, _)| *tick);

        let tick_seconds = |tempo: f64| match header.timing {
            Timing::Metrical(ticks) => 1e-6 * tempo / f64::from(ticks.as_int()),
            Timing::Timecode(fps, ticks) => (f64::from(fps.as_f32()) * f64::from(ticks)).recip(),
        };
        if !tick_seconds(USUAL_TEMPO).is_finite() {
            return Err(damaged("a beat has no ticks").into());
        }
        // The tempo, and the tick and time at which it was set.
        let (mut tempo, mut since, mut score) = (USUAL_TEMPO, (0, 0.0), Self { events: Vec::new(), seconds: 0.0 });
        for (tick, kind) in ticked {
            let seconds = since.1 + (tick - since.0) as f64 * tick_seconds(tempo);
            score.seconds = seconds;
            match kind {
                TrackEventKind::Meta(MetaMessage::Tempo(new)) => {
                    (tempo, since) = (new.as_int().into(), (tick, seconds))
                }
                TrackEventKind::Midi { channel, message } => {
                    score.events.push(Event { seconds, channel: channel.as_int().into(), message })
                }
                _ => {}
            }
        }
        if !score.events.iter().any(|event| matches!(event.message, MidiMessage::NoteOn { vel, .. } if vel > 0)) {
            return Err(fault("the MIDI file has no notes").into());
        }
        Ok(score)
    }

    /// When its last track ends.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }
}
