//! From the bytes of a sound file to mono samples.

use std::io::{Cursor, ErrorKind};

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use crate::limits;

/// A file that states more frames was written to a pipe, before its length was known.
const MOST_STATED_FRAMES: u64 = 1 << 26;
/// Codecs work in blocks, so a whole file may come to this much less than it states.
const SLACK_SECONDS: f64 = 0.02;

pub struct Decoded {
    pub samples: Vec<f32>,
    pub rate: u32,
    /// What was wrong with a part that is left out.
    pub damage: Option<String>,
}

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

/// The audio of a file, or of one link of a chained Ogg stream.
struct Track {
    id: u32,
    decoder: Box<dyn AudioDecoder>,
    /// 0 if the file does not say.
    stated_frames: u64,
}

impl Track {
    fn open(format: &dyn FormatReader) -> Result<Self, Error> {
        let track = format.default_track(TrackType::Audio).ok_or(Error::Unsupported("no audio"))?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or(Error::Unsupported("no audio"))?;
        let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?;
        // The length of an MP3 without its encoder's tag is a guess from its first frames.
        let is_guessed = format.format_info().short_name == "mp3" && track.delay.is_none();
        let end = track.num_frames.filter(|frames| !is_guessed && *frames <= MOST_STATED_FRAMES).unwrap_or(0);
        Ok(Self { id: track.id, decoder, stated_frames: end.saturating_sub(track.start_ts.get().max(0) as u64) })
    }
}

pub fn decode(bytes: Vec<u8>) -> Result<Decoded, String> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probe =
        symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
    let mut format = probe.map_err(explain)?;
    let mut track = Track::open(&*format).map_err(explain)?;
    let mut stated_frames = track.stated_frames;

    let (mut mix, mut rate, mut interleaved, mut damage) = (Downmix::default(), None, Vec::<f32>::new(), None);
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == track.id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // A WAV file that was written to a pipe claims to go on for ever.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(Error::ResetRequired) => {
                track = Track::open(&*format).map_err(explain)?;
                stated_frames += track.stated_frames;
                continue;
            }
            Err(error) => return Err(explain(error)),
        };
        match track.decoder.decode(&packet) {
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
    let [stated, found] = [stated_frames, mix.mean.len() as u64].map(|frames| frames as f64 / f64::from(rate));
    let shortfall = (found < stated - SLACK_SECONDS)
        .then(|| format!("only {found:.2} s of the recording's {stated:.2} s can be read; it is cut short or damaged"));
    let damage = shortfall.or(damage.map(|damage| format!("{damage}; that part of it is left out")));
    Ok(Decoded { samples: mix.finish(), rate, damage })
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
