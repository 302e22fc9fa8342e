//! Records a run as a video, for `--video`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::audio::RATE;
use crate::error::{Error, Result};
use crate::export::Kind;
use crate::export::video::{Video, add_sound};
use crate::output::AtomicFile;
use crate::output::temporary::TemporaryFile;
use crate::render::Image;

pub const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// The pictures are encoded as they come. The sound waits in a file, since it may turn out that there is none.
pub struct VideoRecorder {
    path: PathBuf,
    kind: Kind,
    /// Started by the first picture, which gives it its size.
    video: Option<Video>,
    samples: TemporaryFile,
    has_sound: bool,
}

impl VideoRecorder {
    pub fn new(path: &Path) -> Result<Self> {
        let Some(kind @ (Kind::Mp4 | Kind::WebM)) = Kind::of(path) else {
            return Err(Error::Refused(format!("{}: --video must end in .mp4 or .webm", path.display())));
        };
        let file = AtomicFile::new(path)?;
        let samples = TemporaryFile::private().map_err(|cause| file.failure(cause))?;
        Ok(Self { path: path.into(), kind, video: None, samples, has_sound: false })
    }

    /// The simulated time from its last frame to its next.
    pub fn next_step(&self) -> f64 {
        if self.video.is_some() { FRAME_SECONDS } else { 0.0 }
    }

    /// Adds a frame, and the `sound` since the last.
    pub fn add(&mut self, picture: Image, sound: &[[f32; 2]]) -> Result<()> {
        self.has_sound |= sound.iter().any(|frame| *frame != [0.0; 2]);
        let bytes: Vec<_> = sound.as_flattened().iter().flat_map(|sample| sample.to_le_bytes()).collect();
        self.samples.file.write_all(&bytes).map_err(|cause| Error::Write(self.path.clone(), cause))?;
        let fps = FRAME_SECONDS.recip() as f32;
        let mut video = match self.video.take() {
            Some(video) => video,
            None => Video::start(self.kind, AtomicFile::new(&self.path)?, picture.size, fps, None)?,
        };
        if !video.push(picture) {
            return video.finish().map(drop);
        }
        self.video = Some(video);
        Ok(())
    }

    pub fn save(self) -> Result<()> {
        let Some(silent) = self.video.map(Video::finish).transpose()? else { return Ok(()) };
        if !self.has_sound {
            return silent.commit();
        }
        add_sound(self.kind, &silent, &self.samples.path, RATE, AtomicFile::new(&self.path)?)?.commit()
    }
}
