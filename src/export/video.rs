//! MP4 and WebM files, made by `ffmpeg` from raw frames on its standard input.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Animation, Frames, Kind, Timeline, refused};
use crate::error::{Error, Result};
use crate::keyframes::mix;
use crate::sound::{Mixer, Sound};
use crate::source::AtomicFile;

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
    let draft = AtomicFile::new(path)?;
    let scratch = tempfile::tempdir().map_err(|cause| draft.failure(cause))?;
    let (wav, log) = (scratch.path().join("sound.wav"), scratch.path().join("log"));
    let mut command = Command::new("ffmpeg");
    let input = format!(
        "-v error -y -f rawvideo -pix_fmt rgba -s {}x{} -r {} -i -",
        film.size.x, film.size.y, film.timeline.fps
    );
    command.args(input.split(' '));
    if let Some(sound) = &film.sound {
        record(sound, &film.timeline, &wav)?;
        command.arg("-i").arg(literal(&wav));
    }
    command.args(COLORS.split(' ')).args(if kind == Kind::Mp4 { MP4 } else { WEBM }.split_whitespace());
    command.arg(literal(draft.temporary_path())).stdin(Stdio::piped()).stdout(Stdio::null());
    command.stderr(std::fs::File::create(&log).map_err(|cause| draft.failure(cause))?);
    let mut ffmpeg = command.spawn().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => {
            refused("video needs ffmpeg, which is not installed; install it, or write .gif or .apng")
        }
        _ => draft.failure(cause),
    })?;

    let mut input = ffmpeg.stdin.take().expect("it was piped");
    let feed = || {
        for image in frames {
            if input.write_all(image?.pixels.as_flattened()).is_err() {
                return Ok(false);
            }
        }
        Ok::<_, Error>(true)
    };
    let fed = { feed }().inspect_err(|_| _ = ffmpeg.kill());
    drop(input);
    let status = ffmpeg.wait().map_err(|cause| draft.failure(cause))?;
    if !(fed? && status.success()) {
        let said = std::fs::read_to_string(log).unwrap_or_default();
        return Err(draft.failure(format!("ffmpeg stopped ({status}) {}", said.trim())));
    }
    draft.commit()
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
