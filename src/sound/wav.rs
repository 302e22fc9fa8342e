//! Sounds as WAV files of 32-bit floats, which neither clip nor add noise.

use std::io::{self, Write};
use std::path::Path;

use super::cue::Cue;
use super::kernel::BLOCK;
use super::mixer::Mixer;
use super::synth::frames_in;
use super::tone::Frame;
use crate::error::{Error, Result};
use crate::limits;
use crate::output::AtomicFile;

/// All that comes before the samples. The format's tag is the plain one for floats, since some
/// programs refuse the extensible form, which is the only one in which the `hound` crate writes them.
fn header(rate: u32, frames: u32) -> Vec<u8> {
    const IEEE_FLOAT: u16 = 3;
    const FRAME_BYTES: u32 = size_of::<Frame>() as u32;
    let chunk = |name: &[u8; 4], length: u32| [*name, length.to_le_bytes()].concat();
    let format = [
        [IEEE_FLOAT, 2].map(u16::to_le_bytes).concat(),
        [rate, rate * FRAME_BYTES].map(u32::to_le_bytes).concat(),
        // The bytes of a frame, the bits of a sample, and the length of an extension.
        [FRAME_BYTES as u16, 32, 0].map(u16::to_le_bytes).concat(),
    ]
    .concat();
    let body = [
        b"WAVE".into(),
        chunk(b"fmt ", format.len() as u32),
        format,
        chunk(b"fact", 4),
        frames.to_le_bytes().into(),
        chunk(b"data", frames * FRAME_BYTES),
    ]
    .concat();
    [chunk(b"RIFF", body.len() as u32 + frames * FRAME_BYTES), body].concat()
}

impl Mixer {
    /// Writes its next `seconds` of output as a stereo WAV file, all or nothing.
    pub fn save_wav(&mut self, path: impl AsRef<Path>, seconds: f64) -> Result<()> {
        self.save_wav_with(path, seconds, |_| {})
    }

    /// As [`save_wav`](Self::save_wav), but `conduct` is told the time in seconds before every 256
    /// frames, and can play and steer sounds.
    pub fn save_wav_with(&mut self, path: impl AsRef<Path>, seconds: f64, mut conduct: impl FnMut(f64)) -> Result<()> {
        let rate = self.audio().rate();
        if !limits::RATES.contains(&rate) || !(0.0..=limits::SOUND_SECONDS).contains(&seconds) {
            return Err(Error::Limit(format!(
                "{seconds} s at {rate} Hz is past the limit of {} s at {} to {} Hz",
                limits::SOUND_SECONDS,
                limits::RATES.start(),
                limits::RATES.end()
            )));
        }
        let file = AtomicFile::new(path.as_ref())?;
        let mut write = || -> io::Result<()> {
            let (mut buffer, total) = ([[0.0; 2]; BLOCK], frames_in(seconds, rate.into()) as usize);
            let mut writer = file.writer();
            writer.write_all(&header(rate, total as u32))?;
            for done in (0..total).step_by(buffer.len()) {
                let frames = &mut buffer[..(total - done).min(BLOCK)];
                conduct(done as f64 / f64::from(rate));
                self.fill(frames);
                frames.as_flattened().iter().try_for_each(|sample| writer.write_all(&sample.to_le_bytes()))?;
            }
            writer.flush()
        };
        write().map_err(|cause| file.failure(cause))?;
        file.commit()
    }
}

impl Cue {
    /// Writes this one voice as a stereo WAV file, with no limiter or delay.
    pub fn save_wav(self, path: impl AsRef<Path>, rate: u32) -> Result<()> {
        let (seconds, components) = (self.duration, self.sound.most_components());
        if seconds * f64::from(rate) * components as f64 > limits::SINE_SAMPLES {
            return Err(Error::Limit(format!(
                "{components} components for {seconds} s at {rate} Hz is past the limit of {:e} samples of sine; lower the rate",
                limits::SINE_SAMPLES
            )));
        }
        let mut mixer = Mixer::without_limiter(rate);
        mixer.audio().play(self);
        mixer.save_wav(path, seconds)
    }
}
