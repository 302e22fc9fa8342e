//! Pictures and animations as files. Every file is written whole or not at all.
//!
//! A [`Animation`] takes its frames one at a time, so a long one needs no more memory than a short one.
//!
//! ```
//! use vecmorph::export::{Animation, Timeline};
//! use vecmorph::prelude::*;
//! use vecmorph::render::{Gpu, Offscreen};
//!
//! let star = Morph::new(vecmorph::builtin::shape("star")?);
//! let (mut target, mut scene) = (Offscreen::new(&Gpu::new()?, [64, 64])?, Scene::new());
//! let film = Animation::new([64, 64], Timeline::forward(20).back_and_forth());
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("star.gif");
//! film.save(&path, |frame| {
//!     scene.clear();
//!     scene.draw(&star).at([32.0, 32.0]).scale(2.5).morph(film.timeline.parameters[frame]);
//!     target.render(&scene)
//! })?;
//! # Ok::<(), vecmorph::Error>(())
//! ```

mod gif;
mod png;
mod svg;
mod video;

use std::path::Path;
use std::sync::mpsc;

pub use svg::Drawing;

use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::keyframes::even_steps;
use crate::limits;
use crate::render::Image;
use crate::sound::Sound;
use crate::source::extension;

/// The parameter of each frame, and how they are played.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    /// One for each frame.
    pub parameters: Vec<f32>,
    /// Frames a second.
    pub fps: f32,
    /// How many times it plays, or 0 for ever. A video always plays once.
    pub plays: u16,
}

impl Timeline {
    /// From 0 to 1 inclusive, at 30 frames a second, for ever.
    pub fn forward(frames: usize) -> Self {
        Self { parameters: even_steps(frames).collect(), fps: 30.0, plays: 0 }
    }

    /// One frame.
    pub fn still(parameter: f32) -> Self {
        Self { parameters: vec![parameter], ..Self::forward(0) }
    }

    /// Adds the way back, without showing either end twice.
    pub fn back_and_forth(mut self) -> Self {
        let inner = self.parameters.get(1..self.parameters.len().saturating_sub(1)).unwrap_or_default().to_vec();
        self.parameters.extend(inner.into_iter().rev());
        self
    }

    /// Its length.
    pub fn seconds(&self) -> f32 {
        self.parameters.len() as f32 / self.fps
    }

    fn check(&self) -> Result<()> {
        match self.parameters.len() {
            _ if !(0.01..=1000.0).contains(&self.fps) => Err(refused("a frame rate must be from 0.01 to 1000")),
            1..=limits::FRAMES => Ok(()),
            frames => Err(refused(format!("{frames} frames is past the limit of 1 to {}", limits::FRAMES))),
        }
    }
}

fn refused(cause: impl Into<String>) -> Error {
    Error::Refused(cause.into())
}

/// The kinds of file that a [`Animation`] can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `.png` of one frame, or one for each frame if its name holds a number such as `%04d`.
    Png,
    /// A `.png` with all frames in a grid, and their index in a `.json` file beside it.
    Sheet,
    /// `.gif`, in which a pixel is either opaque or clear.
    Gif,
    /// `.apng`
    Apng,
    /// `.mp4`, with H.264 and no transparency. It needs `ffmpeg`.
    Mp4,
    /// `.webm`, with VP9. It needs `ffmpeg`.
    WebM,
}

impl Kind {
    /// The kind that the extension of `path` stands for.
    pub fn of(path: &Path) -> Option<Self> {
        let kinds =
            [("png", Self::Png), ("gif", Self::Gif), ("apng", Self::Apng), ("mp4", Self::Mp4), ("webm", Self::WebM)];
        kinds.into_iter().find(|(name, _)| *name == extension(path)).map(|(_, kind)| kind)
    }
}

/// Whether the name of `path` holds a frame's number, such as `%04d` or `%d`.
pub fn is_numbered(path: &Path) -> bool {
    png::numbered(path, 0).is_some()
}

/// Frames on their way to an encoder. An error ends them.
type Frames<'a> = &'a mut dyn Iterator<Item = Result<Image>>;

/// Pictures of one size, in time.
#[derive(Clone, Debug)]
pub struct Animation {
    /// In pixels.
    pub size: UVec2,
    /// When each is shown.
    pub timeline: Timeline,
    /// `None` leaves it to the file's extension.
    pub kind: Option<Kind>,
    /// In a video, it is held and follows the parameter.
    pub sound: Option<Sound>,
}

impl Animation {
    /// A silent film.
    pub fn new(size: impl Into<UVec2>, timeline: Timeline) -> Self {
        Self { size: size.into(), timeline, kind: None, sound: None }
    }

    /// Refuses what could never be saved at `path`, before any frame is drawn.
    pub fn check(&self, path: &Path) -> Result<Kind> {
        Image::check_size(self.size)?;
        self.timeline.check()?;
        let frames = self.timeline.parameters.len();
        if frames as u64 * u64::from(self.size.element_product()) > limits::ANIMATION_PX {
            return Err(refused(format!("all frames together are past the limit of {} pixels", limits::ANIMATION_PX)));
        }
        let unknown = || refused(format!("{} must end in .png, .gif, .apng, .mp4 or .webm", path.display()));
        match self.kind.or(Kind::of(path)).ok_or_else(unknown)? {
            Kind::Png if frames > 1 && !is_numbered(path) => Err(refused("several frames need %04d in a PNG's name")),
            Kind::Gif if self.timeline.fps > gif::FASTEST => Err(refused(format!(
                "browsers slow down a GIF that is past the limit of {} frames a second; use .apng or .webm",
                gif::FASTEST
            ))),
            Kind::Sheet => png::sheet_grid(self).map(|_| Kind::Sheet),
            kind => Ok(kind),
        }
    }

    /// Writes it, calling `frame` with each index in turn while another thread encodes. If `frame`
    /// fails, as it may to cancel, what was at `path` stays.
    pub fn save(&self, path: impl AsRef<Path>, mut frame: impl FnMut(usize) -> Result<Image>) -> Result<()> {
        let (path, count) = (path.as_ref(), self.timeline.parameters.len());
        let kind = self.check(path)?;
        let (sender, receiver) = mpsc::sync_channel(1);
        let encode = move || {
            let next = |_| receiver.recv().unwrap_or_else(|_| Err(refused("the frames stopped early")));
            let frames: Frames = &mut (0..count).map(next);
            match kind {
                Kind::Png => png::save_each(path, frames),
                Kind::Sheet => png::save_sheet(self, path, frames),
                Kind::Apng => png::save_animated(self, path, frames),
                Kind::Gif => gif::save(self, path, frames),
                Kind::Mp4 | Kind::WebM => video::save(self, kind, path, frames),
            }
        };
        std::thread::scope(|scope| {
            let (encoder, sender) = (scope.spawn(encode), sender);
            for index in 0..count {
                let image = frame(index).and_then(|image| match image.size == self.size {
                    true => Ok(image),
                    false => Err(refused(format!("frame {index} is not of the film's size"))),
                });
                let has_failed = image.is_err();
                if sender.send(image).is_err() || has_failed {
                    break;
                }
            }
            encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

/// The corner and size of the smallest box, of at least one pixel, that holds all that `matters`.
fn crop(size: UVec2, matters: impl Fn(usize) -> bool) -> (UVec2, UVec2) {
    let (mut least, mut most) = (size, UVec2::ZERO);
    for y in 0..size.y {
        let mut xs = (0..size.x).filter(|x| matters((y * size.x + x) as usize));
        if let Some(first) = xs.next() {
            (least, most) = (least.min(UVec2::new(first, y)), most.max(UVec2::new(xs.next_back().unwrap_or(first), y)));
        }
    }
    (least.min(most), most - least.min(most) + 1)
}

/// The indices of the pixels in a box, row by row.
fn rows(width: u32, (corner, size): (UVec2, UVec2)) -> impl Iterator<Item = std::ops::Range<usize>> + Clone {
    (corner.y..corner.y + size.y)
        .map(move |y| (y * width + corner.x) as usize..(y * width + corner.x + size.x) as usize)
}
