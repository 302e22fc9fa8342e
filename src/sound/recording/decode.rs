//! From the bytes of a sound file to mono samples.

use std::io::{Cursor, ErrorKind};

use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use crate::limits;

pub fn check_size(frames: usize, rate: u32) -> Result<(), String> {
    let (least, most, seconds) = (*limits::RATES.start(), 2 * limits::RATES.end(), limits::RECORDING_SECONDS);
    if !(least..=most).contains(&rate) {
        Err(format!("the recording's rate of {rate} Hz is past the limits of {least} to {most} Hz"))
    } else if frames as f64 > seconds * f64::from(rate) {
        Err(format!("the recording is past the limit of {seconds} s; cut out the part that you want"))
    } else {
        Ok(())
    }
}

fn explain(error: Error) -> String {
    match error {
        Error::Unsupported(_) => {
            "this is no recording that can be read: those are WAV, AIFF, FLAC, Ogg Vorbis and MP3".into()
        }
        Error::IoError(_) => "the recording is cut short".into(),
        error => format!("the recording is damaged: {error}"),
    }
}

/// The samples and their rate, or why there are none.
pub fn decode(bytes: Vec<u8>) -> Result<(Vec<f32>, u32), String> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probe =
        symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
    let mut format = probe.map_err(explain)?;
    let track = format
        .default_track(TrackType::Audio)
        .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)));
    let (track, codec) = track.ok_or_else(|| explain(Error::Unsupported("")))?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(explain)?;

    let (mut mix, mut rate, mut interleaved, mut damage) = (Downmix::default(), None, Vec::<f32>::new(), None);
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == track => packet,
            Ok(Some(_)) => continue,
            // A WAV file that was written to a pipe claims to go on for ever. A chained Ogg stream asks for a reset.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Ok(None) | Err(Error::ResetRequired) => break,
            Err(error) => return Err(explain(error)),
        };
        match decoder.decode(&packet) {
            Ok(frames) if *rate.get_or_insert(frames.spec().rate()) == frames.spec().rate() => {
                interleaved.resize(frames.samples_interleaved(), 0.0);
                frames.copy_to_slice_interleaved(&mut interleaved);
                mix.add(&interleaved, frames.spec().channels().count().max(1));
                check_size(mix.mean.len(), frames.spec().rate())?;
            }
            Ok(_) => return Err("the recording changes its rate part of the way through".into()),
            Err(error) => damage = Some(explain(error)),
        }
    }
    let rate = rate.filter(|_| !mix.mean.is_empty());
    let rate = rate.ok_or_else(|| damage.take().unwrap_or_else(|| "the recording has no samples".into()))?;
    damage.inspect(|damage| log::warn!("{damage}; that part of it is left out"));
    Ok((mix.finish(), rate))
}

#[derive(Default)]
struct Downmix {
    mean: Vec<f32>,
    first: Vec<f32>,
}

impl Downmix {
    fn add(&mut self, interleaved: &[f32], channels: usize) {
        self.mean.extend(interleaved.chunks_exact(channels).map(|frame| frame.iter().sum::<f32>() / channels as f32));
        self.first.extend(interleaved.iter().step_by(channels));
    }

    /// The mean of the channels, unless they cancel each other.
    fn finish(self) -> Vec<f32> {
        let power = |samples: &[f32]| samples.iter().map(|sample| f64::from(*sample).powi(2)).sum::<f64>();
        if power(&self.mean) < 0.1 * power(&self.first) { self.first } else { self.mean }
    }
}
