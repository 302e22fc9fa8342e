//! One shape as a file: the choices of `vecmorph render`, and the defaults for those not made.

use std::ops::ControlFlow;
use std::path::Path;

use super::animation::{Animation, Progress};
use super::kind::{Kind, is_numbered, unknown_kind};
use super::length;
use super::lottie::Lottie;
use super::playback::Playback;
use super::timeline::{Timeline, check_frames};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geom::{Rect, UVec2, Vec2};
use crate::keyframes::{even_steps, mix};
use crate::morph::{Morph, ParameterName, Pose};
use crate::render::Backend;
use crate::scene::Scene;
use crate::shape::{NamedParameter, Play, Shape};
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
    /// The name of the parameter that moves (`t`). In an animation, those that play by themselves do so too.
    pub parameter: Option<String>,
    /// Holds that parameter here. Without it a still is at the default, and an animation goes from 0 to 1.
    pub at: Option<f32>,
    /// Without it or `seconds`, a `.png` or `.svg` is a still. Other files last as long as the parameters that
    /// play by themselves take to come round, or else have 60 frames.
    pub frames: Option<usize>,
    /// How long it lasts, before any bounce. With `frames` too, it sets the rate.
    pub seconds: Option<f32>,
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
        Self {
            parameter: None,
            at: None,
            frames: None,
            seconds: None,
            fps: 30.0,
            plays: 0,
            bounces: false,
            is_sheet: false,
            size: None,
            view: None,
            background: Color::default(),
            sound: None,
            backend: Backend::default(),
        }
    }
}

impl Export {
    /// The kind of file that it makes at `path`. It fails if the name does not suit the other choices.
    pub fn kind(&self, path: &Path) -> Result<Kind> {
        let refuse = |cause: &str| Err(Error::Refused(cause.into()));
        match Kind::of(path) {
            Some(Kind::Png | Kind::Sequence) if self.is_sheet => Ok(Kind::Sheet),
            _ if self.is_sheet => refuse("a sheet must end in .png"),
            Some(Kind::Png) if self.frames.is_some() || self.seconds.is_some() => match is_numbered(path) {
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
        let parameter =
            self.parameter.as_deref().map_or_else(|| 0_usize.index_in(morph), |name| name.index_in(morph))?;
        let timeline = self.timeline_of(morph, parameter, kind)?;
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
        let playback = Playback::new(morph, &timeline, parameter)?;
        let sound_parameters = Some(playback.poses[..frames].iter().map(|pose| pose.heard().0).collect());
        let animation = Animation {
            kind: Some(kind),
            sound,
            sound_parameters,
            backend: self.backend,
            ..Animation::new(size, timeline.clone())
        };
        let kind = animation.check(path)?;
        if kind == Kind::Lottie {
            let resting = shape.parameters.iter().map(|parameter| parameter.default).collect();
            let (timeline, has_sections) = (&timeline, self.frames.is_none() && self.at.or(self.seconds).is_none());
            let turns = (0..=frames).map(|frame| playback.turns(frame)).collect();
            let lottie =
                Lottie { morph, timeline, swept: parameter, resting, turns, has_sections, size, to_pixels, background };
            return lottie.save(path, &mut |share| Progress::of_share(share, frames).report(&mut progress));
        }
        let draw = |scene: &mut Scene, pose: &Pose| {
            scene.background = background;
            scene.set_view(to_pixels);
            scene.draw(pose);
        };
        if kind == Kind::Svg && frames > 1 {
            let mut draw = |scene: &mut Scene, frame| draw(scene, &playback.pose(frame));
            return animation.save_svg(path, Some(playback.times()), &mut draw, progress);
        }
        animation.save_scenes(path, |scene, frame| draw(scene, &playback.poses[frame]), progress)
    }

    /// The frames and size that it gives to scenes of your own, whose sides are as `aspect`.
    pub fn animation(&self, path: &Path, aspect: Vec2) -> Result<Animation> {
        let kind = self.kind(path)?;
        let animation = Animation::new(self.size_for(aspect), self.timeline(kind, USUAL_FRAMES, None)?);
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
            [0, 1, 2].map(|channel| mix(matte[channel], self.background.to_array()[channel], alpha));
        Color::rgb(red, green, blue)
    }

    fn size_for(&self, aspect: Vec2) -> UVec2 {
        let fitting = || (aspect * LONGER_SIDE_PX / aspect.max_element()).round().as_uvec2().max(UVec2::ONE);
        self.size.unwrap_or_else(fitting)
    }

    /// The frames that it asks for, before any bounce.
    fn asked_frames(&self, kind: Kind) -> Option<usize> {
        let is_still = matches!(kind, Kind::Png | Kind::Sequence | Kind::Svg);
        self.frames.or(self.seconds.map(|seconds| self.frames_in(seconds))).or(is_still.then_some(1))
    }

    fn frames_in(&self, seconds: f32) -> usize {
        ((seconds * self.fps).round() as usize).max(1)
    }

    /// `own` is the parameter that it moves, if it is of one shape.
    fn timeline(&self, kind: Kind, usual_frames: usize, own: Option<&NamedParameter>) -> Result<Timeline> {
        let frames = self.asked_frames(kind).unwrap_or(usual_frames);
        check_frames(frames)?;
        let plays = if matches!(kind, Kind::Gif | Kind::Apng | Kind::Svg | Kind::Lottie) { self.plays } else { 1 };
        let fps = self.frames.zip(self.seconds).map_or(self.fps, |(frames, seconds)| frames as f32 / seconds);
        let mut timeline = Timeline { fps, plays, ..Timeline::forward(frames) };
        let (play, default) =
            own.filter(|_| self.frames.is_none()).map_or((None, None), |own| (own.play, Some(own.default)));
        match (self.at.or(default.filter(|_| frames == 1)), play) {
            (Some(at), _) => timeline.parameters.fill(at),
            // The end of a loop is its start again.
            (None, Some(Play::Loop)) if !self.bounces && kind != Kind::Lottie => {
                timeline.parameters = even_steps(frames + 1).take(frames).collect()
            }
            _ => {}
        }
        let bounces = self.bounces || self.at.is_none() && play == Some(Play::Bounce);
        let timeline = if bounces { timeline.back_and_forth() } else { timeline };
        timeline.check().map(|()| timeline)
    }

    fn timeline_of(&self, morph: &Morph, parameter: usize, kind: Kind) -> Result<Timeline> {
        let (shape, own) = (morph.shape(), &morph.shape().parameters[parameter]);
        let timeline = |frames| self.timeline(kind, frames, Some(own));
        if let (None, Some(play)) = (self.at, own.play) {
            return timeline(self.frames_in(own.seconds).saturating_add(usize::from(play == Play::Bounce)));
        }
        if let Some(seconds) = length::of_the_rest(shape, parameter) {
            return timeline(self.frames_in(seconds));
        }
        // A shape that only spins closes its loop by the number of frames, if that is open, and so keeps its speed.
        let usual = timeline(USUAL_FRAMES)?;
        if parameter != 0 || self.at.is_none() && (shape.points.points().len() > 1 || !shape.groups.is_empty()) {
            return Ok(usual);
        }
        timeline(((USUAL_FRAMES as f32 * usual.closing_factor(morph)).round() as usize).min(MOST_SPINNING_FRAMES))
    }
}
