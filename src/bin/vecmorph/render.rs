//! `vecmorph render`: pictures with no window.

use vecmorph::geom::UVec2;
use vecmorph::prelude::*;
use vecmorph::render::{Gpu, Image, Offscreen};
use vecmorph::source::extension;

use crate::view::gallery::{self, Exhibit};
use crate::view::swarm::Swarm;
use crate::{args, names};

const LONGER_SIDE: f32 = 512.0;

pub fn run(args: &args::Render) -> Result<()> {
    if extension(&args.output) != "png" || args.when.frames.is_some() {
        args::bad_usage("render", "the output must be one .png");
    }
    args.size.map_or(Ok(()), Image::check_size)?;
    let at = args.when.at.unwrap_or(0.0);
    let exhibits = if args.shapes.is_empty() {
        gallery::builtin()
    } else {
        vec![Exhibit::fixed("", names::joined(&args.shapes)?)]
    };
    let morph = exhibits[0].morph.get();
    let is_single = !args.shapes.is_empty() && args.swarm.is_none();
    let view = if is_single { args.view.unwrap_or_else(|| morph.view(false)) } else { Rect::new(0.0, 0.0, 16.0, 10.0) };
    let size = args
        .size
        .unwrap_or_else(|| (view.size() * LONGER_SIDE / view.size().max_element()).round().as_uvec2().max(UVec2::ONE));
    let frame = Rect { min: Vec2::ZERO, max: size.as_vec2() };

    let mut scene = Scene::new();
    scene.background = args.background.unwrap_or_default();
    if let Some(count) = args.swarm {
        Swarm::new(count, &mut fastrand::Rng::with_seed(0)).draw(&mut scene, &exhibits, frame, at, 0.0);
    } else if is_single {
        let margin = if args.view.or(morph.shape().view).is_some() { 0.0 } else { morph.margin_px() };
        scene.draw(&morph).transform(view.fit(frame.grown(-margin.min(0.25 * frame.size().min_element())))).morph(at);
    } else {
        gallery::draw(&mut scene, &exhibits, frame, at, None);
    }
    let mut target = Offscreen::new(&Gpu::new()?, size)?;
    target.renderer.set_baking(args.swarm.is_some());
    target.render(&scene)?.save_png(&args.output)
}
