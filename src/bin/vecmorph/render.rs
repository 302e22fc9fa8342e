//! `vecmorph render`: pictures and animations, with no window.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use vecmorph::assets::Live;
use vecmorph::error::Diagnostic;
use vecmorph::export::{Animation, Export, Kind, Progress};
use vecmorph::morph::ParameterName;
use vecmorph::output::{self, Shutdown};
use vecmorph::prelude::*;
use vecmorph::render::Backend;

use crate::args::{self, bad_usage};
use crate::names;
use crate::reporter::Reporter;
use crate::view::gallery::{self, Exhibit};
use crate::view::swarm::Swarm;

/// The sides of a picture that has no one shape in it.
const WIDE: Vec2 = vec2(16.0, 10.0);

pub fn run(args: &args::Render) -> Result<()> {
    let (backend, started) = (args.backend.map_or_else(Backend::from_env, Ok)?, Instant::now());
    save(args, backend)?;
    if args.timings {
        log::info!("export: {:.1} ms", 1000.0 * started.elapsed().as_secs_f32());
    }
    Ok(())
}

fn save(args: &args::Render, backend: Backend) -> Result<()> {
    let mut export = Export {
        parameter: args.posing.parameter.clone(),
        at: args.when.at,
        seconds: args.seconds,
        frames: args.when.frames,
        fps: args.fps,
        plays: args.plays,
        bounces: args.bounce,
        is_sheet: args.sheet,
        size: args.size,
        view: args.view,
        background: args.background.unwrap_or_default(),
        sound: None,
        backend,
    };
    let kind = export.kind(&args.output).unwrap_or_else(|error| bad_usage("render", error));
    let morph = (!args.shapes.is_empty()).then(|| checked(args)).transpose()?;
    if args.timings {
        let has_materials = morph.as_ref().is_some_and(|morph| morph.shape().materials().next().is_some());
        let is_gpu = backend == Backend::Gpu || backend == Backend::Auto && has_materials;
        log::info!("back end: {}", if is_gpu { "gpu" } else { "cpu" });
    }
    if let (Some(morph), Kind::Svg, None, None) = (&morph, kind, args.when.frames, args.when.at) {
        // Without a length it would be a still.
        let t = &morph.shape().parameters[0];
        export.seconds = export.seconds.or(t.play.filter(|_| args.joining.is_given()).map(|_| t.seconds));
    }
    if let (Some(morph), None, None) = (&morph, args.when.frames, &args.posing.parameter) {
        // Unless it is asked to move, `t` is held like any other.
        let held = args.posing.held(morph)?.into_iter().rfind(|(parameter, _)| *parameter == 0);
        export.at = export.at.or(held.map(|(_, value)| value));
    }
    output::handle_signals();
    // A graphics driver may crash if the program exits in the middle of a frame.
    let mut reporter = Reporter::new((kind != Kind::Svg).then(Shutdown::listen));
    let progress = |progress| reporter.report(progress);
    let (background, mut exhibits) = match morph {
        Some(morph) if args.swarm.is_none() => return export.save(&args.posing.apply(&morph)?, &args.output, progress),
        Some(morph) => (export.background_of(morph.shape(), kind), vec![Exhibit::new("", Live::fixed(morph))]),
        None => (export.background, gallery::builtin()),
    };
    gallery::pose_all(&mut exhibits, &args.posing)?;

    let moved = |morph: &Morph| args.posing.moved(morph).unwrap_or(0);
    save_exhibits(&Export { background, ..export }, exhibits, args.swarm, moved, &args.output, progress)
}

/// `count` instances of `morph`, as `--swarm` draws them.
pub fn save_swarm(
    export: &Export,
    morph: Morph,
    count: usize,
    path: &Path,
    progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<()> {
    let moved = export.parameter.as_deref().map_or(Ok(0), |name| name.index_in(&morph))?;
    let export = Export { background: export.background_of(morph.shape(), export.kind(path)?), ..export.clone() };
    save_exhibits(&export, vec![Exhibit::new("", Live::fixed(morph))], Some(count), |_| moved, path, progress)
}

/// Side by side, or as a swarm of that many. `moved` gives the parameter of each that moves.
fn save_exhibits(
    export: &Export,
    mut exhibits: Vec<Exhibit>,
    swarm: Option<usize>,
    moved: impl Fn(&Morph) -> usize,
    path: &Path,
    progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<()> {
    let animation = Animation { is_crowded: swarm.is_some(), ..export.animation(path, WIDE)? };
    let (timeline, page) = (&animation.timeline, Rect { min: Vec2::ZERO, max: animation.size.as_vec2() });
    let swarm = swarm.map(|count| Swarm::new(count, &mut fastrand::Rng::with_seed(0)));
    let poses = exhibits.iter().map(|exhibit| timeline.poses(exhibit.pose.morph(), moved(exhibit.pose.morph())));
    let poses = poses.collect::<Result<Vec<_>>>()?;
    let draw = |scene: &mut Scene, frame: usize| {
        scene.background = export.background;
        exhibits.iter_mut().zip(&poses).for_each(|(exhibit, poses)| exhibit.pose = poses[frame].clone());
        match &swarm {
            Some(swarm) => swarm.draw(scene, &exhibits, page, timeline.parameters[frame], timeline.time(frame)),
            None => gallery::draw(scene, &exhibits, page, None),
        }
    };
    animation.save_scenes(path, draw, progress)
}

/// The named shapes as one morph, unless `vecmorph check` would refuse to draw one of them.
fn checked(args: &args::Render) -> Result<Morph> {
    let (shapes, seconds) = (&args.shapes, args.seconds.or(args.when.frames.map(|frames| frames as f32 / args.fps)));
    let mut shape = args.joining.shape(shapes, seconds)?;
    shape.material = args.material.as_ref().map(Material::load).transpose()?.or(shape.material);
    let morph = Morph::new(shape);
    let is_at_fault = |name: &&PathBuf| names::shape(name).is_ok_and(|shape| Morph::new(shape).check().is_err());
    morph.check().map_err(|error| Diagnostic::new(shapes.iter().find(is_at_fault).unwrap_or(&shapes[0]), error))?;
    Ok(morph)
}
