//! `vecmorph render`: pictures and animations, with no window.

use indicatif::{ProgressBar, ProgressStyle};
use vecmorph::Error;
use vecmorph::export::{Animation, Drawing, Kind, Timeline, is_numbered};
use vecmorph::geom::UVec2;
use vecmorph::prelude::*;
use vecmorph::render::{Gpu, Offscreen};
use vecmorph::source::Format;

use crate::args::{self, bad_usage};
use crate::names;
use crate::view::gallery::{self, Exhibit};
use crate::view::swarm::Swarm;

const LONGER_SIDE: f32 = 512.0;
const USUAL_FRAMES: usize = 60;
/// The shape of a picture that has no one shape in it.
const WIDE: Rect = Rect { min: Vec2::ZERO, max: vec2(16.0, 10.0) };

/// The kind of film, or `None` for SVG.
fn kind(args: &args::Render) -> Option<Kind> {
    let (output, is_svg) = (&args.output, Format::of(&args.output) == Format::Svg);
    match Kind::of(output) {
        Some(Kind::Png) if args.sheet => Some(Kind::Sheet),
        _ if args.sheet => bad_usage("render", "a --sheet must end in .png"),
        Some(Kind::Png) if args.when.frames.is_some() && !is_numbered(output) => {
            bad_usage("render", "--frames with .png needs %04d in its name, or --sheet")
        }
        None if is_svg && (args.shapes.is_empty() || args.swarm.is_some()) => {
            bad_usage("render", "an .svg holds one shape, not the gallery or a swarm")
        }
        None if !is_svg => {
            bad_usage("render", format!("{} must end in .png, .gif, .apng, .svg, .mp4 or .webm", output.display()))
        }
        kind => kind,
    }
}

fn timeline(args: &args::Render, kind: Option<Kind>) -> Result<Timeline> {
    let is_usual = !matches!(kind, None | Some(Kind::Png)) && args.when.frames.is_none();
    let parameters = match (is_usual, args.when.at) {
        (true, None) => Timeline::forward(USUAL_FRAMES).parameters,
        // The shape may still spin.
        (true, Some(at)) => vec![at; USUAL_FRAMES],
        (false, _) => args.when.parameters()?,
    };
    let timeline = Timeline { parameters, fps: args.fps, plays: args.plays };
    Ok(if args.bounce { timeline.back_and_forth() } else { timeline })
}

pub fn run(args: &args::Render) -> Result<()> {
    let kind = kind(args);
    let timeline = timeline(args, kind)?;
    let mut exhibits = match &args.shapes[..] {
        [] => gallery::builtin(),
        names => vec![Exhibit::fixed("", names::joined(names)?)],
    };
    let (morph, frames) = (exhibits[0].morph.get(), timeline.parameters.len());
    let is_single = !args.shapes.is_empty() && args.swarm.is_none();
    let view = if is_single { args.view.unwrap_or_else(|| morph.view(frames > 1)) } else { WIDE };
    let fitting = || (view.size() * LONGER_SIDE / view.size().max_element()).round().as_uvec2().max(UVec2::ONE);
    let size = args.size.unwrap_or_else(fitting);
    let page = Rect { min: Vec2::ZERO, max: size.as_vec2() };
    let margin = if args.view.or(morph.shape().view).is_some() { 0.0 } else { morph.margin_px() };
    let to_pixels = view.fit(page.grown(-margin.min(0.25 * page.size().min_element())));
    let background = args.background.unwrap_or_default();
    if kind.is_none() {
        let view = Rect::around([page.min, page.max].map(|corner| to_pixels.inverse().transform_point2(corner)));
        return Drawing { morph, view, size, background, timeline }.save(&args.output);
    }

    let is_heard = is_single && matches!(kind, Some(Kind::Mp4 | Kind::WebM));
    let sound = morph.shape().sound.as_ref().filter(|_| is_heard).map(Sound::find).transpose()?;
    let film = Animation { size, timeline, kind, sound };
    film.check(&args.output)?;
    let (mut target, mut scene) = (Offscreen::new(&Gpu::new()?, size)?, Scene::new());
    // No blend is drawn twice, unless a swarm draws it.
    target.renderer.set_baking(args.swarm.is_some());
    scene.background = background;
    let swarm = args.swarm.map(|count| Swarm::new(count, &mut fastrand::Rng::with_seed(0)));

    let shutdown = vecmorph::output::Shutdown::listen();
    let style =
        ProgressStyle::with_template("{bar:32} frame {pos} of {len}, {eta} left").expect("the template is valid");
    let progress = if frames > 1 { ProgressBar::new(frames as u64).with_style(style) } else { ProgressBar::hidden() };
    let (mut tenths, started) = (0, std::time::Instant::now());
    let saved = film.save(&args.output, |frame| {
        progress.set_position(frame as u64);
        // A log has no bar, so it gets a line now and then.
        if progress.is_hidden() && 10 * frame / frames > tenths && started.elapsed().as_secs() >= 2 {
            tenths = 10 * frame / frames;
            log::info!("frame {frame} of {frames}");
        }
        let (at, seconds) = (film.timeline.parameters[frame], film.timeline.fps.recip());
        scene.clear();
        match &swarm {
            Some(swarm) => swarm.draw(&mut scene, &exhibits, page, at, frame as f32 * seconds),
            None if is_single => {
                scene.set_view(to_pixels);
                scene.draw(&morph).rotate(exhibits[0].spin.angle()).morph(at);
            }
            None => gallery::draw(&mut scene, &exhibits, page, at, None),
        }
        exhibits.iter_mut().for_each(|exhibit| exhibit.spin.advance(&exhibit.morph.get(), at, seconds));
        let image = target.render(&scene);
        if shutdown.is_requested() {
            return Err(Error::Refused(format!("interrupted at frame {frame}; no file is left half written")));
        }
        image
    });
    progress.finish_and_clear();
    saved
}
