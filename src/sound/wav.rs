//! Sounds as WAV files.

use std::io::{self, Write};
use std::path::Path;

use super::cue::Cue;
use super::kernel::BLOCK;
use super::mixer::Mixer;
use super::synth::frames_in;
use crate::error::{Error, Result};
use crate::limits;
use crate::output::AtomicFile;

/// The samples of a WAV file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bits {
    /// Whole numbers of 16 bits, with dither.
    Sixteen = 16,
    /// Whole numbers of 24 bits, with dither.
    TwentyFour = 24,
    /// Floats of 32 bits, which neither clip nor add noise.
    #[default]
    Float = 32,
}

impl Bits {
    fn write(self, sample: f32, random: &mut fastrand::Rng, writer: &mut impl Write) -> io::Result<()> {
        if self == Self::Float {
            return writer.write_all(&sample.to_le_bytes());
        }
        // Triangular dither, though silence stays silent.
        let (full, dither) = (f64::from(1 << (self as u32 - 1)), random.f64() - random.f64());
        let whole = (f64::from(sample) * full + if sample == 0.0 { 0.0 } else { dither }).round();
        writer.write_all(&(whole.clamp(-full, full - 1.0) as i32).to_le_bytes()[..self as usize / 8])
    }
}

/// All that comes before the samples. The format's tag is the plain one for floats, since some
/// programs refuse the extensible form, which is the only one in which the `hound` crate writes them.
fn header(rate: u32, frames: u32, bits: Bits) -> Vec<u8> {
    const PCM: u16 = 1;
    const IEEE_FLOAT: u16 = 3;
    let (is_float, frame_bytes) = (bits == Bits::Float, 2 * bits as u32 / 8);
    let chunk = |name: &[u8; 4], length: u32| [*name, length.to_le_bytes()].concat();
    let format = [
        [if is_float { IEEE_FLOAT } else { PCM }, 2].map(u16::to_le_bytes).concat(),
        [rate, rate * frame_bytes].map(u32::to_le_bytes).concat(),
        [frame_bytes as u16, bits as u16].map(u16::to_le_bytes).concat(),
        // The length of an extension.
        vec![0; if is_float { 2 } else { 0 }],
    ]
    .concat();
    let body = [
        b"WAVE".into(),
        chunk(b"fmt ", format.len() as u32),
        format,
        if is_float { [chunk(b"fact", 4), frames.to_le_bytes().into()].concat() } else { Vec::new() },
        chunk(b"data", frames * frame_bytes),
    ]
    .concat();
    [chunk(b"RIFF", body.len() as u32 + frames * frame_bytes), body].concat()
}

impl Mixer {
    /// Writes its next `seconds` of output as a stereo WAV file of floats, all or nothing.
    pub fn save_wav(&mut self, path: impl AsRef<Path>, seconds: f64) -> Result<()> {
        self.save_wav_with(path, seconds, |_| {})
    }

    /// As [`save_wav`](Self::save_wav), but `conduct` is told the time in seconds before every 256
    /// frames, and can play and steer sounds.
    pub fn save_wav_with(&mut self, path: impl AsRef<Path>, seconds: f64, conduct: impl FnMut(f64)) -> Result<()> {
        self.save_wav_as(path, seconds, Bits::Float, conduct)
    }

    /// As [`save_wav_with`](Self::save_wav_with), with samples of any kind.
    pub fn save_wav_as(
        &mut self,
        path: impl AsRef<Path>,
        seconds: f64,
        bits: Bits,
        mut conduct: impl FnMut(f64),
    ) -> Result<()> {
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
            let (mut writer, mut random) = (file.writer(), fastrand::Rng::with_seed(0));
            writer.write_all(&header(rate, total as u32, bits))?;
            for done in (0..total).step_by(buffer.len()) {
                let frames = &mut buffer[..(total - done).min(BLOCK)];
                conduct(done as f64 / f64::from(rate));
                self.fill(frames);
                frames.as_flattened().iter().try_for_each(|sample| bits.write(*sample, &mut random, &mut writer))?;
            }
            writer.flush()
        };
        write().map_err(|cause| file.failure(cause))?;
        file.commit()
    }
}

impl Cue {
    /// Writes this one voice as a stereo WAV file of floats, with no limiter or delay.
    pub fn save_wav(self, path: impl AsRef<Path>, rate: u32) -> Result<()> {
        self.save_wav_as(path, rate, Bits::Float)
    }

    /// As [`save_wav`](Self::save_wav). Whole numbers could clip, so they go through the limiter.
    pub fn save_wav_as(self, path: impl AsRef<Path>, rate: u32, bits: Bits) -> Result<()> {
        let (seconds, components) = (self.seconds(), self.sound.traits().components);
        if seconds * f64::from(rate) * components as f64 > limits::SINE_SAMPLES {
            return Err(Error::Limit(format!(
                "{components} components for {seconds} s at {rate} Hz is past the limit of {:e} samples of sine; lower the rate",
                limits::SINE_SAMPLES
            )));
        }
        let mut mixer = if bits == Bits::Float { Mixer::without_limiter(rate) } else { Mixer::new(rate) };
        mixer.audio().play(self);
        mixer.skip(if bits == Bits::Float { 0 } else { Mixer::DELAY });
        mixer.save_wav_as(path, seconds, bits, |_| {})
    }
}
