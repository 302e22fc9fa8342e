//! MP4 and WebM files, made by `ffmpeg` from raw frames on its standard input.

use std::ffi::OsString;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::Command;

use super::frames::{Frames, rows};
use super::kind::Kind;
use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::keyframes::mix;
use crate::output::AtomicFile;
use crate::output::temporary::{Subprocess, TemporaryFile};
use crate::render::Image;
use crate::sound::{Mixer, Sound};

const FADE_SECONDS: f64 = 0.05;
/// Players assume these colours of any video that says so, whatever its size. From version 7.1,
/// ffmpeg takes the tags from the frames, and before that from the options.
const COLOR_FILTER: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const COLOR_OPTIONS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
const TO_YUV: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd";
const MP4: &str = "-c:v libx264 -preset veryfast -crf 16 -c:a aac -movflags +faststart -f mp4";
const WEBM: &str = "-c:v libvpx-vp9 -deadline realtime -cpu-used 5 -row-mt 1 -crf 20 -b:v 0 -c:a libopus -f webm";

/// A path that ffmpeg cannot take for an option or an address.
fn literal(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

pub fn save(kind: Kind, path: &Path, Frames { size, timeline, images }: Frames, sound: Option<&Sound>) -> Result<()> {
    let file = AtomicFile::new(path)?;
    let mut command = Command::new("ffmpeg");
    // H.264 has no alpha, and needs even sides.
    let (size, filters, codecs) = match kind {
        Kind::Mp4 => (size + size % 2, format!("premultiply=inplace=1,{TO_YUV},format=yuv420p"), MP4),
        _ => (size, format!("{TO_YUV},format=yuva420p"), WEBM),
    };
    let fps = timeline.fps;
    command.args(format!("-v error -y -f rawvideo -pix_fmt rgba -s {}x{} -r {fps} -i -", size.x, size.y).split(' '));
    let recorded = |sound| {
        let wav = TemporaryFile::private().map_err(|cause| file.failure(cause))?;
        record(sound, timeline, &wav.path).map(|()| wav)
    };
    let wav = sound.map(recorded).transpose()?;
    if let Some(wav) = &wav {
        command.args(["-f", "wav", "-i"]).arg(literal(&wav.path));
    }
    command.arg("-vf").arg(format!("{filters},{COLOR_FILTER}")).args(COLOR_OPTIONS.split(' ')).args(codecs.split(' '));
    command.arg(literal(file.temporary_path()));
    let (ffmpeg, mut input, mut errors) = Subprocess::spawn(&mut command).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => {
            Error::Refused("video needs ffmpeg, which is not installed; install it, or write .gif or .apng".into())
        }
        _ => file.failure(cause),
    })?;
    // Read all along, or a full pipe would stall it.
    let listener = std::thread::spawn(move || {
        let mut said = Vec::new();
        errors.read_to_end(&mut said).map(|_| said)
    });
    let mut is_fed = true;
    while is_fed && let Some(image) = images.next() {
        is_fed = input.write_all(padded(image?, size).pixels.as_flattened()).is_ok();
    }
    drop(input);
    let said = listener.join().ok().and_then(Result::ok).unwrap_or_default();
    match ffmpeg.wait().map_err(|cause| file.failure(cause))? {
        status if is_fed && status.success() => file.commit(),
        status => Err(file.failure(format!("ffmpeg stopped ({status}) {}", String::from_utf8_lossy(&said).trim()))),
    }
}

/// `image` at a `size` of up to one pixel more each way, with its last column and row repeated.
fn padded(image: Image, size: UVec2) -> Image {
    if image.size == size {
        return image;
    }
    let mut pixels = Vec::with_capacity(size.element_product() as usize);
    for row in rows(&image).chain(rows(&image).last()).take(size.y as usize) {
        pixels.extend(row);
        pixels.extend(row.last().filter(|_| size.x > image.size.x));
    }
    Image { size, pixels }
}

fn record(sound: &Sound, timeline: &Timeline, path: &Path) -> Result<()> {
    let (mut mixer, parameters, length) = (Mixer::new(48_000), &timeline.parameters, f64::from(timeline.seconds()));
    let voice = mixer.audio().play(sound.cue().morph(parameters[0]).held());
    mixer.save_wav_with(path, length, |seconds| {
        let frame = seconds as f32 * timeline.fps;
        let [from, to] = [0, 1].map(|next| parameters[(frame as usize + next).min(parameters.len() - 1)]);
        voice.morph(mix(from, to, frame.fract()));
        if length - seconds < 1.5 * FADE_SECONDS {
            voice.fade_out(FADE_SECONDS);
        }
    })
}
