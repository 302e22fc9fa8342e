//! Sounds as WAV files of 32-bit floats, which neither clip nor add noise.

use std::path::Path;

use super::kernel::BLOCK;
use super::synth::frames_in;
use super::{Cue, Mixer};
use crate::error::{Error, Result};
use crate::limits;
use crate::source::AtomicFile;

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
        let draft = AtomicFile::new(path.as_ref())?;
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: rate,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut write = || {
            let mut writer = hound::WavWriter::new(draft.writer(), spec)?;
            let (mut buffer, total) = ([[0.0; 2]; BLOCK], frames_in(seconds, rate.into()) as usize);
            for done in (0..total).step_by(buffer.len()) {
                let frames = &mut buffer[..(total - done).min(BLOCK)];
                conduct(done as f64 / f64::from(rate));
                self.fill(frames);
                frames.as_flattened().iter().try_for_each(|sample| writer.write_sample(*sample))?;
            }
            writer.finalize()
        };
        write().map_err(|cause| draft.failure(cause))?;
        draft.commit()
    }
}

impl Cue {
    /// Writes this one voice as a stereo WAV file, with no limiter or delay.
    pub fn save_wav(self, path: impl AsRef<Path>, rate: u32) -> Result<()> {
        let (seconds, components) = (self.duration, self.sound.most_components);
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
