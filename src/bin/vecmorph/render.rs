//! `vecmorph render`: pictures and animations, with no window.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use vecmorph::export::{Animation, Export, Kind, Progress};
use vecmorph::output::{self, Shutdown};
use vecmorph::prelude::*;

use crate::args::{self, bad_usage};
use crate::names;
use crate::view::gallery::{self, Exhibit};
use crate::view::swarm::Swarm;

/// The sides of a picture that has no one shape in it.
const WIDE: Vec2 = vec2(16.0, 10.0);
/// An export that is done within this needs no report in a log.
const QUIET: Duration = Duration::from_secs(2);

pub fn run(args: &args::Render) -> Result<()> {
    let export = Export {
        at: args.when.at,
        frames: args.when.frames,
        fps: args.fps,
        plays: args.plays,
        bounces: args.bounce,
        is_sheet: args.sheet,
        size: args.size,
        view: args.view,
        background: args.background.unwrap_or_default(),
        sound: None,
    };
    let kind = export.kind(&args.output).unwrap_or_else(|error| bad_usage("render", error));
    if kind == Kind::Svg && (args.shapes.is_empty() || args.swarm.is_some()) {
        bad_usage("render", "an .svg holds one shape, not the gallery or a swarm");
    }
    let shape = (!args.shapes.is_empty()).then(|| names::joined(&args.shapes)).transpose()?;
    output::handle_signals();
    // A graphics driver may crash if the program exits in the middle of a frame.
    let mut reporter = Reporter::new((kind != Kind::Svg).then(Shutdown::listen));
    let progress = |progress| reporter.report(progress);
    let (background, mut exhibits) = match shape {
        Some(shape) if args.swarm.is_none() => return export.save(&Morph::new(shape), &args.output, progress),
        Some(shape) => (export.background_of(&shape, kind), vec![Exhibit::fixed("", shape)]),
        None => (export.background, gallery::builtin()),
    };

    let animation = Animation { is_crowded: args.swarm.is_some(), ..export.animation(&args.output, WIDE)? };
    let (timeline, page) = (&animation.timeline, Rect { min: Vec2::ZERO, max: animation.size.as_vec2() });
    let swarm = args.swarm.map(|count| Swarm::new(count, &mut fastrand::Rng::with_seed(0)));
    let spins: Vec<_> = exhibits.iter().map(|exhibit| timeline.spins(&exhibit.morph.get())).collect();
    let draw = |scene: &mut Scene, frame: usize| {
        scene.background = background;
        exhibits.iter_mut().zip(&spins).for_each(|(exhibit, spins)| exhibit.spin = spins[frame]);
        match &swarm {
            Some(swarm) => swarm.draw(scene, &exhibits, page, timeline.parameters[frame], timeline.time(frame)),
            None => gallery::draw(scene, &exhibits, page, timeline.parameters[frame], None),
        }
    };
    animation.save_scenes(&args.output, draw, progress)
}

/// Shows how far the export is, and cancels it on a signal.
struct Reporter {
    bar: ProgressBar,
    shutdown: Option<Shutdown>,
    started: Instant,
    logged_tenths: usize,
}

impl Reporter {
    fn new(shutdown: Option<Shutdown>) -> Self {
        let style =
            ProgressStyle::with_template("{bar:32} frame {pos} of {len}, {eta} left").expect("the template is valid");
        Self { bar: ProgressBar::no_length().with_style(style), shutdown, started: Instant::now(), logged_tenths: 0 }
    }

    fn report(&mut self, Progress { frame, frames }: Progress) -> ControlFlow<()> {
        if frames > 1 {
            self.bar.update(|state| {
                state.set_len(frames as u64);
                state.set_pos(frame as u64);
            });
        }
        // A log has no bar, so it gets a line now and then.
        if self.bar.is_hidden() && 10 * frame / frames > self.logged_tenths && self.started.elapsed() >= QUIET {
            self.logged_tenths = 10 * frame / frames;
            log::info!("frame {frame} of {frames}");
        }
        match &self.shutdown {
            Some(shutdown) if shutdown.is_requested() => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
