//! MP4 and WebM files, made by `ffmpeg` from raw frames on its standard input.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, Command};
use std::thread::JoinHandle;

use super::frames::Frames;
use super::kind::Kind;
use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::geom::{Rect, UVec2, Vec2};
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
const H264: &str = "-c:v libx264 -preset veryfast -crf 16";
const VP9: &str = "-c:v libvpx-vp9 -deadline realtime -cpu-used 5 -row-mt 1 -crf 20 -b:v 0";
const MP4: &str = "-c:a aac -movflags +faststart -f mp4";
const WEBM: &str = "-c:a libopus -f webm";

/// A path that ffmpeg cannot take for an option or an address.
fn literal(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

/// A run of `ffmpeg` that writes one file.
struct Ffmpeg {
    file: AtomicFile,
    process: Subprocess,
    input: ChildStdin,
    listener: JoinHandle<io::Result<Vec<u8>>>,
}

impl Ffmpeg {
    /// `arguments` adds all but the codec of the sound, the container and the output.
    fn start(kind: Kind, file: AtomicFile, arguments: impl FnOnce(&mut Command)) -> Result<Self> {
        let mut command = Command::new("ffmpeg");
        arguments(command.args(["-v", "error", "-y"]));
        command.args(if kind == Kind::Mp4 { MP4 } else { WEBM }.split(' ')).arg(literal(file.temporary_path()));
        let (process, input, mut errors) = Subprocess::spawn(&mut command).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::Refused(
                "video needs ffmpeg, which is not installed; install it, or `render` a .gif or .apng".into(),
            ),
            _ => file.failure(cause),
        })?;
        // Read all along, or a full pipe would stall it.
        let listener = std::thread::spawn(move || {
            let mut said = Vec::new();
            errors.read_to_end(&mut said).map(|_| said)
        });
        Ok(Self { file, process, input, listener })
    }

    /// Waits for the file, which is yet to be committed.
    fn finish(self, is_fed: bool) -> Result<AtomicFile> {
        let Self { file, process, input, listener } = self;
        drop(input);
        let said = listener.join().ok().and_then(Result::ok).unwrap_or_default();
        match process.wait().map_err(|cause| file.failure(cause))? {
            status if is_fed && status.success() => Ok(file),
            status => Err(file.failure(format!("ffmpeg stopped ({status}) {}", String::from_utf8_lossy(&said).trim()))),
        }
    }
}

/// A video that is being written, a frame at a time. Dropping it leaves what was at its path.
pub struct Video {
    ffmpeg: Ffmpeg,
    size: UVec2,
    is_fed: bool,
}

impl Video {
    /// Starts an MP4 or a WebM, with the sound of a `wav` file if there is one.
    pub fn start(kind: Kind, file: AtomicFile, size: UVec2, fps: f32, wav: Option<&Path>) -> Result<Self> {
        // H.264 has no alpha, and needs even sides.
        let (size, filters, codec) = match kind {
            Kind::Mp4 => (size + size % 2, format!("premultiply=inplace=1,{TO_YUV},format=yuv420p"), H264),
            _ => (size, format!("{TO_YUV},format=yuva420p"), VP9),
        };
        let ffmpeg = Ffmpeg::start(kind, file, |command| {
            command.args(format!("-f rawvideo -pix_fmt rgba -s {}x{} -r {fps} -i -", size.x, size.y).split(' '));
            if let Some(wav) = wav {
                command.args(["-f", "wav", "-i"]).arg(literal(wav));
            }
            command.arg("-vf").arg(format!("{filters},{COLOR_FILTER}"));
            command.args(COLOR_OPTIONS.split(' ')).args(codec.split(' '));
        })?;
        Ok(Self { ffmpeg, size, is_fed: true })
    }

    /// Adds a frame. False if `ffmpeg` has stopped, and [`finish`](Self::finish) then says why.
    pub fn push(&mut self, image: Image) -> bool {
        self.is_fed &= self.ffmpeg.input.write_all(fitted(image, self.size).pixels.as_flattened()).is_ok();
        self.is_fed
    }

    /// Waits for the file, which is yet to be committed.
    pub fn finish(self) -> Result<AtomicFile> {
        self.ffmpeg.finish(self.is_fed)
    }
}

/// Writes the pictures of `silent` to `file`, with `samples`: pairs of little-endian floats, `rate` a second.
pub fn add_sound(kind: Kind, silent: &AtomicFile, samples: &Path, rate: u32, file: AtomicFile) -> Result<AtomicFile> {
    let ffmpeg = Ffmpeg::start(kind, file, |command| {
        command.arg("-i").arg(literal(silent.temporary_path()));
        command.args(format!("-f f32le -ar {rate} -ac 2 -i").split(' ')).arg(literal(samples)).args(["-c:v", "copy"]);
    });
    ffmpeg?.finish(true)
}

pub fn save(
    kind: Kind,
    path: &Path,
    Frames { size, timeline, images }: Frames,
    sound: Option<(&Sound, &[f32])>,
) -> Result<()> {
    let file = AtomicFile::new(path)?;
    let recorded = |(sound, parameters)| {
        let wav = TemporaryFile::private().map_err(|cause| file.failure(cause))?;
        record(sound, parameters, timeline, &wav.path).map(|()| wav)
    };
    let wav = sound.map(recorded).transpose()?;
    let mut video = Video::start(kind, file, size, timeline.fps, wav.as_ref().map(|wav| &*wav.path))?;
    for image in images {
        if !video.push(image?) {
            break;
        }
    }
    video.finish()?.commit()
}

/// `image` at `size`. For one pixel more its last column or row is repeated. A window that has been
/// resized is scaled, between black bars.
fn fitted(image: Image, size: UVec2) -> Image {
    if image.size == size {
        return image;
    }
    let is_padded = size.cmpge(image.size).all() && size.cmple(image.size + 1).all();
    let [own, page] = [image.size, size].map(|size| Rect { min: Vec2::ZERO, max: size.as_vec2() });
    let to_image = own.fit(page).inverse();
    let pixel = |at: UVec2| {
        let from =
            if is_padded { at.min(image.size - 1).as_vec2() } else { to_image.transform_point2(at.as_vec2() + 0.5) };
        let UVec2 { x, y } = from.as_uvec2().min(image.size - 1);
        if own.contains(from) { image.pixel(x, y) } else { [0, 0, 0, 255] }
    };
    Image { size, pixels: (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y))).map(pixel).collect() }
}

fn record(sound: &Sound, parameters: &[f32], timeline: &Timeline, path: &Path) -> Result<()> {
    let (mut mixer, length) = (Mixer::new(48_000), f64::from(timeline.seconds()));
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
