//! Turns a recording into a sound: sine waves that follow its partials, and noise for the rest.
//!
//! 1. The pitch is followed, and time is bent so that it stands still. Vibrato then no longer smears the harmonics.
//! 2. A narrow band around each harmonic becomes a component. Its curves follow the band's amplitude
//!    and phase, so the waveform is kept as well as the spectrum.
//! 3. Those are played and subtracted, and the peaks of what is left become components in turn.
//! 4. What is left then is covered by bands of noise.
//!
//! Corners go where they remove the most audible error, until a budget that keeps the file small is spent.

mod decode;
mod landmarks;
mod noise;
mod partials;
mod pitch;
mod spectrum;
mod spline;
mod warp;

use std::path::Path;

use self::decode::Decoded;
use self::partials::Tracker;
use self::pitch::Pitch;
use self::spectrum::{Signal, Spectrogram};
use super::mixer::Mixer;
use super::model::Sound;
use super::tone::{Channel, Envelope};
use crate::error::{Diagnostic, Error, Result};
use crate::keyframes::Keyframes;
use crate::{limits, source};

/// Corners for a note, which come to about 125 kB of TOML, and for each second of a long one.
const NOTE_CORNERS: f64 = 8500.0;
const CORNERS_A_SECOND: f64 = 1500.0;
/// The same for music or speech, which is anything that is still loud after some seconds and has no one pitch.
const BUSY_CORNERS_A_SECOND: f64 = 8000.0;
const LONGEST_HIT_SECONDS: f64 = 2.0;
/// Of the corners that are still unspent, the share for the harmonics and that for the other peaks.
const SHARES: [f64; 2] = [0.55, 0.75];

/// Sampled sound, in mono.
pub struct Recording(Signal);

impl Recording {
    /// Whether a file's extension is that of a recording.
    pub fn is_at(path: &Path) -> bool {
        const EXTENSIONS: [&str; 11] =
            ["wav", "wave", "aif", "aiff", "flac", "ogg", "oga", "opus", "mp3", "m4a", "aac"];
        EXTENSIONS.contains(&&*source::extension(path))
    }

    /// Reads a WAV, AIFF, FLAC, Ogg Vorbis or MP3 file, and mixes its channels. Of one that is cut short or
    /// damaged it reads what it can, and logs a warning.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(path, source::read_bytes(path, limits::RECORDING_BYTES)?)
    }

    /// As [`load`](Self::load), from memory. `name` is for messages.
    pub fn decode(name: impl AsRef<Path>, bytes: Vec<u8>) -> Result<Self> {
        let fault = |cause: String| Diagnostic::new(name.as_ref(), cause);
        let Decoded { samples, rate, damage } = decode::decode(bytes).map_err(fault)?;
        damage.into_iter().for_each(|damage| log::warn!("{}", fault(damage)));
        Self::new(samples, rate).map_err(|error| fault(error.to_string()).into())
    }

    /// From samples at `rate` a second. They must not be silent, or last past [`limits::RECORDING_SECONDS`].
    pub fn new(samples: Vec<f32>, rate: u32) -> Result<Self> {
        decode::check_size(samples.len(), rate).map_err(Error::Limit)?;
        if !samples.iter().all(|sample| sample.abs() <= 100.0) {
            return Err(Error::Refused(
                "the recording has samples that are not numbers, or far past full scale".into(),
            ));
        }
        if samples.iter().all(|sample| sample.abs() < 1e-6) {
            return Err(Error::Refused("the recording is silent".into()));
        }
        Ok(Self(Signal { samples, rate }.decimated()))
    }

    /// A sound of one control point that sounds like it, at its pitch.
    pub fn analyse(&self) -> Sound {
        let (signal, seconds) = (&self.0, self.0.seconds());
        let original = Spectrogram::long(signal, 4);
        let Pitch { frequency_hz, spacing_hz, is_one_note, curve: pitch } = pitch::follow(signal, &original);
        let mut channel = Channel {
            frequency_hz: [frequency_hz; 2],
            loudness: [1.0; 2],
            // The curves have the attack.
            envelope: Envelope { attack: 0.0, ..Envelope::default() },
            ..Channel::default()
        };
        landmarks::mark(signal, &mut channel);
        let original = original.halved();
        let tracker = Tracker::new(signal, &original, frequency_hz, &pitch);
        channel.course.pitch = pitch;

        let is_busy = !is_one_note && channel.marks.last().is_some_and(|faded| *faded > LONGEST_HIT_SECONDS);
        let corners_a_second = if is_busy { BUSY_CORNERS_A_SECOND } else { CORNERS_A_SECOND };
        let mut corners = NOTE_CORNERS.max(corners_a_second * seconds) - channel.course.pitch.corners().len() as f64;
        let mut residual = signal.clone();
        for (pass, share) in SHARES.into_iter().enumerate().skip(usize::from(spacing_hz.is_none())) {
            let budget = (share * corners) as usize;
            let (components, spent) = match spacing_hz.filter(|_| pass == 0) {
                Some(spacing_hz) => tracker.harmonics(&residual, spacing_hz, budget),
                None => tracker.peaks(&residual, budget),
            };
            corners -= spent as f64;
            let mut layer = Channel { components, ..channel.clone() };
            subtract(&mut residual, &layer);
            channel.components.append(&mut layer.components);
        }
        channel.noise = noise::bands(signal, &original, &residual, corners as usize);
        sound(channel, seconds)
    }
}

fn sound(channel: Channel, seconds: f64) -> Sound {
    Sound::new(seconds, Keyframes::still([channel.clone(), channel]))
}

fn subtract(signal: &mut Signal, channel: &Channel) {
    let (mut mixer, mut frames) = (Mixer::without_limiter(signal.rate), [[0.0; 2]; 1024]);
    mixer.audio().play(&sound(channel.clone(), signal.seconds()));
    for samples in signal.samples.chunks_mut(frames.len()) {
        mixer.fill(&mut frames);
        samples.iter_mut().zip(&frames).for_each(|(sample, [left, _])| *sample -= left);
    }
}
