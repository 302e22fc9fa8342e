//! MP4 and WebM files, made by `ffmpeg` from raw frames on its standard input.

use std::ffi::OsString;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::Command;

use super::{Animation, Frames, Kind, Timeline, refused};
use crate::error::Result;
use crate::keyframes::mix;
use crate::output::AtomicFile;
use crate::output::temporary::{Subprocess, TemporaryFile};
use crate::sound::{Mixer, Sound};

const FADE_SECONDS: f64 = 0.05;
/// Players assume these colours of any video that says so, whatever its size.
const COLORS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
/// H.264 has no alpha, and needs even sides.
const MP4: &str = "-vf premultiply=inplace=1,pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p \
                   -c:v libx264 -preset veryfast -crf 16 -c:a aac -movflags +faststart -f mp4";
const WEBM: &str = "-vf scale=out_color_matrix=bt709,format=yuva420p \
                    -c:v libvpx-vp9 -deadline realtime -cpu-used 5 -row-mt 1 -crf 20 -b:v 0 -c:a libopus -f webm";

/// A path that ffmpeg cannot take for an option or an address.
fn literal(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

pub fn save(film: &Animation, kind: Kind, path: &Path, frames: Frames) -> Result<()> {
    let file = AtomicFile::new(path)?;
    let mut command = Command::new("ffmpeg");
    let (size, fps) = (film.size, film.timeline.fps);
    command.args(format!("-v error -y -f rawvideo -pix_fmt rgba -s {}x{} -r {fps} -i -", size.x, size.y).split(' '));
    let recorded = |sound| {
        let wav = TemporaryFile::private().map_err(|cause| file.failure(cause))?;
        record(sound, &film.timeline, &wav.path).map(|()| wav)
    };
    let wav = film.sound.as_ref().map(recorded).transpose()?;
    if let Some(wav) = &wav {
        command.args(["-f", "wav", "-i"]).arg(literal(&wav.path));
    }
    command.args(COLORS.split(' ')).args(if kind == Kind::Mp4 { MP4 } else { WEBM }.split_whitespace());
    command.arg(literal(file.temporary_path()));
    let (ffmpeg, mut input, mut errors) = Subprocess::spawn(&mut command).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => {
            refused("video needs ffmpeg, which is not installed; install it, or write .gif or .apng")
        }
        _ => file.failure(cause),
    })?;
    // Read all along, or a full pipe would stall it.
    let listener = std::thread::spawn(move || {
        let mut said = Vec::new();
        errors.read_to_end(&mut said).map(|_| said)
    });
    let mut is_fed = true;
    while is_fed && let Some(image) = frames.next() {
        is_fed = input.write_all(image?.pixels.as_flattened()).is_ok();
    }
    drop(input);
    let said = listener.join().ok().and_then(Result::ok).unwrap_or_default();
    match ffmpeg.wait().map_err(|cause| file.failure(cause))? {
        status if is_fed && status.success() => file.commit(),
        status => Err(file.failure(format!("ffmpeg stopped ({status}) {}", String::from_utf8_lossy(&said).trim()))),
    }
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
