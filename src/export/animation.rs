//! Any pictures, saved as a still, a sequence or an animation.

use std::ops::ControlFlow;
use std::path::Path;

use super::frames::Frames;
use super::kind::{Kind, Numbering, is_numbered, unknown_kind};
use super::svg::{self, Draws, Recording};
use super::timeline::Timeline;
use super::{gif, png, sheet, video};
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::limits;
use crate::output::AtomicFile;
use crate::render::{Backend, Image, Render};
use crate::scene::Scene;
use crate::sound::Sound;

/// How far an export has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The frames that have been drawn. A format that is not written frame by frame gives its share of them.
    pub frame: usize,
    /// The frames in all.
    pub frames: usize,
}

impl Progress {
    pub(super) fn of_share(share: f32, frames: usize) -> Self {
        Self { frame: (share * frames as f32) as usize, frames }
    }

    /// Tells `listener`, which may cancel.
    pub(super) fn report(self, listener: &mut impl FnMut(Self) -> ControlFlow<()>) -> Result<()> {
        listener(self).continue_value().ok_or(Error::Interrupted)
    }
}

/// Pictures of one size, in time.
///
/// ```
/// use std::ops::ControlFlow;
/// use vecmorph::export::{Animation, Timeline};
/// use vecmorph::prelude::*;
///
/// let star = Morph::new(vecmorph::builtin::shape("star")?);
/// let animation = Animation::new([64, 64], Timeline::forward(20).back_and_forth());
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("star.gif");
/// let draw = |scene: &mut Scene, frame: usize| {
///     scene.draw(&star).at([32.0, 32.0]).scale(2.5).morph(animation.timeline.parameters[frame]);
/// };
/// animation.save_scenes(&path, draw, |_| ControlFlow::Continue(()))?;
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Animation {
    /// In pixels.
    pub size: UVec2,
    /// When each is shown.
    pub timeline: Timeline,
    /// `None` leaves it to the file's name.
    pub kind: Option<Kind>,
    /// In a video, it is held and follows the parameter.
    pub sound: Option<Sound>,
    /// Each frame's parameter for the sound, if not the timeline's.
    pub sound_parameters: Option<Vec<f32>>,
    /// What draws its scenes. `Auto` takes the CPU, but for materials.
    pub backend: Backend,
    /// Whether its scenes draw a shape many times over, so that baking the shape's meshes pays on a GPU.
    pub is_crowded: bool,
}

impl Animation {
    /// A silent one.
    pub fn new(size: impl Into<UVec2>, timeline: Timeline) -> Self {
        Self {
            size: size.into(),
            timeline,
            kind: None,
            sound: None,
            sound_parameters: None,
            backend: Backend::Auto,
            is_crowded: false,
        }
    }

    /// The kind of file that it would be at `path`, unless that kind cannot hold it.
    pub fn check(&self, path: &Path) -> Result<Kind> {
        Image::check_size(self.size)?;
        self.timeline.check()?;
        let (frames, kind) = (self.timeline.parameters.len(), self.kind.or(Kind::of(path)));
        if !matches!(kind, Some(Kind::Svg | Kind::Lottie))
            && frames as u64 * u64::from(self.size.element_product()) > limits::ANIMATION_PX
        {
            let most = limits::ANIMATION_PX;
            return Err(Error::Limit(format!("all frames together are past the limit of {most} pixels")));
        }
        let too_fast = |what, most| {
            Err(Error::Limit(format!(
                "browsers slow down {what} that is past the limit of {most} frames a second; use .webm or .mp4"
            )))
        };
        match kind {
            None => Err(unknown_kind(path)),
            Some(Kind::Png) if frames == 1 => Ok(Kind::Png),
            Some(Kind::Png | Kind::Sequence) => match is_numbered(path) {
                true => Ok(Kind::Sequence),
                false => Err(Error::Refused("several frames need %04d in a PNG's name".into())),
            },
            Some(Kind::Gif) if self.timeline.fps > gif::FASTEST => too_fast("a GIF", gif::FASTEST),
            Some(Kind::Apng) if self.timeline.fps > png::FASTEST => too_fast("an APNG", png::FASTEST),
            Some(Kind::Sheet) => sheet::grid(frames, self.size).map(|_| Kind::Sheet),
            Some(kind) => Ok(kind),
        }
    }

    /// Writes it, with what `draw` puts in an empty scene for each frame. `progress` is told before
    /// each, and can cancel: then the result is [`Error::Interrupted`], and what was at `path` stays.
    ///
    /// An SVG file also moves between its frames. It knows an instance by its place in the scene's
    /// order, so it is smallest and smoothest if each thing keeps its place from frame to frame.
    pub fn save_scenes(
        &self,
        path: impl AsRef<Path>,
        mut draw: impl FnMut(&mut Scene, usize),
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<()> {
        let (path, frames) = (path.as_ref(), self.timeline.parameters.len());
        if self.check(path)? == Kind::Svg {
            return self.save_svg(path, None, &mut |scene, frame| draw(scene, frame as usize), progress);
        }
        let (mut target, mut scene) = (None, Scene::new());
        self.save(path, |frame| {
            Progress { frame, frames }.report(&mut progress)?;
            // Made late, so that a file that is refused is refused at once.
            let target = match &mut target {
                Some(target) => target,
                None => target.insert(self.target()?),
            };
            scene.clear();
            (scene.moment.time, scene.moment.pointer) = (self.timeline.time(frame), [0.5; 2].into());
            draw(&mut scene, frame);
            target.render(&scene)
        })
    }

    /// With `times`, `draw` can draw any time up to the end, and those are the ones to start from.
    /// Without, it can only draw whole frames.
    pub(super) fn save_svg(
        &self,
        path: &Path,
        times: Option<Vec<f32>>,
        draw: Draws,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<()> {
        let (frames, is_continuous) = (self.timeline.parameters.len(), times.is_some());
        let (file, mut recording) = (AtomicFile::new(path)?, Recording::new(self.size, frames, draw));
        // Recording the frames counts as the first half of the work, and writing them as the second.
        for time in times.unwrap_or_else(|| (0..frames).map(|frame| frame as f32).collect()) {
            Progress { frame: time as usize / 2, frames }.report(&mut progress)?;
            recording.add(time, is_continuous)?;
        }
        if self.timeline.bounces && frames > 1 {
            recording.close()?;
        }
        let proceed = |share: f32| Progress::of_share(share.midpoint(1.0), frames).report(&mut progress);
        file.commit_with(svg::document(&recording.snapshots, &self.timeline, proceed)?.as_bytes())
    }

    fn target(&self) -> Result<Box<dyn Render + Send>> {
        let mut target = self.backend.offscreen(self.size)?;
        target.set_baking(self.is_crowded);
        Ok(target)
    }

    /// Writes it, calling `frame` with each index in turn while other threads encode. If `frame`
    /// fails, as it may to cancel, what was at `path` stays. An SVG file needs
    /// [scenes](Self::save_scenes).
    pub fn save(&self, path: impl AsRef<Path>, mut frame: impl FnMut(usize) -> Result<Image>) -> Result<()> {
        let (path, size, timeline) = (path.as_ref(), self.size, &self.timeline);
        let kind = self.check(path)?;
        let images = &mut (0..timeline.parameters.len()).map(|index| match frame(index)? {
            image if image.size == size && image.pixels.len() == size.element_product() as usize => Ok(image),
            _ => Err(Error::Refused(format!("frame {index} is not of the animation's size"))),
        });
        let frames = Frames { size, timeline, images };
        match (kind, Numbering::of(path)) {
            (Kind::Sequence, Some(names)) => png::save_sequence(&names, frames),
            (Kind::Svg, _) => Err(Error::Refused("an .svg is made of scenes, not of images".into())),
            (Kind::Lottie, _) => Err(Error::Refused("a Lottie is made of one shape, not of scenes or images".into())),
            (Kind::Sheet, _) => sheet::save(path, frames),
            (Kind::Apng, _) => png::save_animated(path, frames),
            (Kind::Gif, _) => gif::save(path, frames),
            (Kind::Mp4 | Kind::WebM, _) => {
                let heard = self.sound_parameters.as_ref().filter(|heard| !heard.is_empty());
                video::save(
                    kind,
                    path,
                    frames,
                    self.sound.as_ref().map(|sound| (sound, &heard.unwrap_or(&timeline.parameters)[..])),
                )
            }
            _ => png::save_still(path, frames),
        }
    }
}
