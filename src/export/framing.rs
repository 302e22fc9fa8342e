//! One shape as a file: the choices of `vecmorph render`, and the defaults for those not made.

use std::ops::ControlFlow;
use std::path::Path;

use super::animation::{Animation, Progress};
use super::kind::{Kind, is_numbered, unknown_kind};
use super::lottie::Lottie;
use super::motion::Motion;
use super::timeline::{Timeline, check_frames};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geom::{Rect, UVec2, Vec2};
use crate::morph::Morph;
use crate::render::Backend;
use crate::scene::Scene;
use crate::shape::Shape;
use crate::sound::Sound;

const LONGER_SIDE_PX: f32 = 512.0;
const USUAL_FRAMES: usize = 60;
/// To which the usual frames may grow, for a shape that only spins to close its loop at its own speed.
const MOST_SPINNING_FRAMES: usize = 300;

/// How to save a shape as a picture or an animation. The fields are the flags of `vecmorph render`.
///
/// ```
/// use std::ops::ControlFlow;
/// use vecmorph::export::Export;
/// use vecmorph::prelude::*;
///
/// let star = Morph::new(vecmorph::builtin::shape("star")?);
/// let export = Export { frames: Some(20), bounces: true, size: Some([64, 64].into()), ..Export::default() };
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("star.gif");
/// export.save(&star, &path, |progress| {
///     println!("frame {} of {}", progress.frame, progress.frames);
///     ControlFlow::Continue(())
/// })?;
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Export {
    /// Holds the parameter here. Without it a still is at 0, and an animation goes from 0 to 1.
    pub at: Option<f32>,
    /// Without it a `.png` or `.svg` is a still, and other files have 60 frames.
    pub frames: Option<usize>,
    /// Frames a second (30).
    pub fps: f32,
    /// How many times a `.gif`, `.apng` or `.svg` plays, or 0 for ever (0).
    pub plays: u16,
    /// Goes back and forth.
    pub bounces: bool,
    /// Puts all frames in one `.png`, with their index in a `.json` beside it.
    pub is_sheet: bool,
    /// In pixels (512 on the longer side).
    pub size: Option<UVec2>,
    /// The region to frame (the shape's own).
    pub view: Option<Rect>,
    /// Behind the shape (transparent). An `.mp4` has no alpha, so behind this it has black, or the
    /// shape's [backdrop](Shape::backdrop) if the shape is dark.
    pub background: Color,
    /// What a video plays instead of the sound that the shape names.
    pub sound: Option<Sound>,
    /// What draws the pixels (`Auto`, which takes the CPU).
    pub backend: Backend,
}

impl Default for Export {
    fn default() -> Self {
        let (at, frames, size, view, sound, background, backend, bounces, is_sheet) = Default::default();
        Self { at, frames, fps: 30.0, plays: 0, bounces, is_sheet, size, view, background, sound, backend }
    }
}

impl Export {
    /// The kind of file that it makes at `path`. It fails if the name does not suit the other choices.
    pub fn kind(&self, path: &Path) -> Result<Kind> {
        let refuse = |cause: &str| Err(Error::Refused(cause.into()));
        match Kind::of(path) {
            Some(Kind::Png | Kind::Sequence) if self.is_sheet => Ok(Kind::Sheet),
            _ if self.is_sheet => refuse("a sheet must end in .png"),
            Some(Kind::Png) if self.frames.is_some() => match is_numbered(path) {
                true => Ok(Kind::Sequence),
                false => refuse("a .png of several frames needs %04d in its name, or --sheet"),
            },
            Some(kind) => Ok(kind),
            None => Err(unknown_kind(path)),
        }
    }

    /// Writes `morph` to `path`, in the format that its name says. `progress` is told before each
    /// frame, and can cancel: then the result is [`Error::Interrupted`], and what was at `path` stays.
    pub fn save(
        &self,
        morph: &Morph,
        path: impl AsRef<Path>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<()> {
        let (path, shape) = (path.as_ref(), morph.shape());
        let kind = self.kind(path)?;
        let timeline = self.timeline_of(morph, kind)?;
        let frames = timeline.parameters.len();
        let view = self.view.unwrap_or_else(|| morph.view(frames > 1));
        let size = self.size_for(view.size());
        let page = Rect { min: Vec2::ZERO, max: size.as_vec2() };
        let margin = if self.view.or(shape.view).is_some() { 0.0 } else { morph.margin_px() };
        let to_pixels = view.fit(page.grown(-margin.min(0.25 * page.size().min_element())));
        let background = self.background_of(shape, kind);
        let sound = match (&self.sound, &shape.sound) {
            (None, Some(named)) if matches!(kind, Kind::Mp4 | Kind::WebM) => Some(Sound::find(named)?),
            (given, _) => given.clone(),
        };
        let animation = Animation { kind: Some(kind), sound, backend: self.backend, ..Animation::new(size, timeline) };
        if animation.check(path)? == Kind::Lottie {
            let resting = shape.parameters.iter().map(|parameter| parameter.default).collect();
            let (timeline, has_sections) = (&animation.timeline, self.frames.is_none() && self.at.is_none());
            let lottie = Lottie { morph, timeline, swept: 0, resting, has_sections, size, to_pixels, background };
            return lottie.save(path, &mut || Progress { frame: 0, frames }.report(&mut progress));
        }
        let motion = Motion::new(morph, &animation.timeline);
        let draw = |scene: &mut Scene, frame: f32, parameter: f32| {
            scene.background = background;
            scene.set_view(to_pixels);
            scene.draw(morph).rotate(motion.angle(frame)).morph(parameter);
        };
        if animation.check(path)? == Kind::Svg && frames > 1 {
            let mut draw = |scene: &mut Scene, frame| draw(scene, frame, motion.parameter_off_anchors(frame));
            return animation.save_svg(path, Some(motion.times()), &mut draw, progress);
        }
        let parameters = &animation.timeline.parameters;
        animation.save_scenes(path, |scene, frame| draw(scene, frame as f32, parameters[frame]), progress)
    }

    /// The frames and size that it gives to scenes of your own, whose sides are as `aspect`.
    pub fn animation(&self, path: &Path, aspect: Vec2) -> Result<Animation> {
        let kind = self.kind(path)?;
        let animation = Animation::new(self.size_for(aspect), self.timeline(kind, USUAL_FRAMES)?);
        Ok(Animation { kind: Some(kind), sound: self.sound.clone(), backend: self.backend, ..animation })
    }

    /// What it puts behind `shape` in a file of this `kind`.
    pub fn background_of(&self, shape: &Shape, kind: Kind) -> Color {
        let alpha = self.background.alpha();
        if kind != Kind::Mp4 || alpha >= 1.0 {
            return self.background;
        }
        // Black meets the bars that a player puts around the picture.
        let backdrop = shape.backdrop().to_array();
        let matte = if backdrop[..3].iter().all(|channel| *channel < 0.2) { [0.0; 4] } else { backdrop };
        let [red, green, blue] =
            [0, 1, 2].map(|channel| crate::keyframes::mix(matte[channel], self.background.to_array()[channel], alpha));
        Color::rgb(red, green, blue)
    }

    fn size_for(&self, aspect: Vec2) -> UVec2 {
        let fitting = || (aspect * LONGER_SIDE_PX / aspect.max_element()).round().as_uvec2().max(UVec2::ONE);
        self.size.unwrap_or_else(fitting)
    }

    fn timeline(&self, kind: Kind, usual_frames: usize) -> Result<Timeline> {
        let is_still = matches!(kind, Kind::Png | Kind::Sequence | Kind::Svg);
        let frames = self.frames.unwrap_or(if is_still { 1 } else { usual_frames });
        check_frames(frames)?;
        let plays = if matches!(kind, Kind::Gif | Kind::Apng | Kind::Svg | Kind::Lottie) { self.plays } else { 1 };
        let mut timeline = Timeline { fps: self.fps, plays, ..Timeline::forward(frames) };
        if let Some(at) = self.at {
            timeline.parameters.fill(at);
        }
        let timeline = if self.bounces { timeline.back_and_forth() } else { timeline };
        timeline.check().map(|()| timeline)
    }

    /// A shape that only spins closes its loop by the number of frames, if that is open, and so keeps its speed.
    fn timeline_of(&self, morph: &Morph, kind: Kind) -> Result<Timeline> {
        let usual = self.timeline(kind, USUAL_FRAMES)?;
        if self.at.is_none() && morph.shape().points.points().len() > 1 {
            return Ok(usual);
        }
        let closing = (USUAL_FRAMES as f32 * usual.closing_factor(morph)).round() as usize;
        self.timeline(kind, closing.min(MOST_SPINNING_FRAMES))
    }
}
