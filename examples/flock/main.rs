//! Up to a million birds that never leave the GPU. A compute shader steers and morphs them.
//!
//! `cargo run --release --example flock [-- --count N]`, and then edit `steer.wgsl` or `swift.toml`.

mod steering;

use std::path::{Path, PathBuf};

use clap::Parser;
use steering::{Steering, World};
use vecmorph::app::Options;
use vecmorph::assets::Live;
use vecmorph::prelude::*;
use vecmorph::render::Gpu;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/flock");
/// The sky grows with the flock, to give each bird this much of it.
const AREA_A_BIRD: f32 = 300.0;
const NODE_SPACING: f32 = 44.0;

/// A flock that a compute shader steers
#[derive(Parser)]
struct Args {
    /// How many birds [default: 200,000, or 3,000 on a software GPU]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Steer them with this file instead of the example's own
    #[arg(long, value_name = "FILE.wgsl")]
    shader: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

struct Flock {
    count: Option<u32>,
    bird: Live<Morph>,
    shader: Live<String>,
    /// Made in the first frame, when it is known what the GPU can do.
    sky: Option<(Crowd, Steering)>,
    world: World,
    /// From the sky, as it fills the window, to pixels.
    zoom: Affine2,
    pointer: Vec2,
    seed: u64,
    outcome: Result<()>,
}

impl Flock {
    fn hatch(&mut self, gpu: &Gpu) -> Result<(Crowd, Steering)> {
        let count = self.count.unwrap_or(if gpu.is_software() { 3_000 } else { 200_000 });
        let size = vec2(16.0, 9.0) * (count.max(3_000) as f32 * AREA_A_BIRD / 144.0).sqrt();
        self.world = World { size, nodes: (size / NODE_SPACING).as_uvec2(), ..self.world };
        let mut random = vecmorph::fastrand::Rng::with_seed(self.seed);
        let birds = (0..count).map(|_| {
            let bird = Member::at(size * vec2(random.f32(), random.f32()));
            bird.scale(0.6 + 0.35 * random.f32()).rotate(std::f32::consts::TAU * random.f32())
        });
        Ok((Crowd::new(&self.bird.get(), birds), Steering::new(gpu, self.world.nodes)?))
    }

    fn fly(&mut self, frame: &mut Frame, gpu: &Gpu) -> Result<()> {
        let sky = self.sky.take().filter(|(_, steering)| steering.gpu.check().is_ok());
        let sky = sky.map_or_else(|| self.hatch(gpu), Ok)?;
        let ((birds, steering), world) = (self.sky.insert(sky), &mut self.world);
        // A little larger than the window, so that birds wrap round out of sight.
        let filling = (1.02 * frame.size / world.size).max_element();
        let view = self.zoom
            * Affine2::from_scale_angle_translation(
                Vec2::splat(filling),
                0.0,
                0.5 * (frame.size - filling * world.size),
            );
        (world.dt, world.seconds) = ((frame.seconds - world.seconds).min(0.1), frame.seconds);
        (world.pointer, world.fright) = (view.inverse().transform_point2(self.pointer), 110.0 / view.x_axis.x);
        steering.set_shader(&self.shader.get());
        steering.step(birds, world)?;
        frame.scene.crowd(&birds.with_morph(&self.bird.get())).transform(view);

        frame.scene.start_hud();
        let hints =
            format!("{} birds     Point to scare them     Scroll to zoom     Drag to pan     Esc quit", birds.len());
        let text = Text::new(&hints).size(14.0).at([0.5 * frame.size.x, frame.size.y - 22.0]).align(Align::Center);
        frame.scene.rect(text.bounds().grown(7.0), frame.scene.background.faded(0.85));
        frame.scene.text(text.color(Color::hex(0xc8d2e6)));
        Ok(())
    }
}

impl Game for Flock {
    fn update(&mut self, tick: &mut Tick) {
        let input = tick.input;
        if tick.index == 0 {
            self.seed = tick.random.u64(..);
        }
        if input.held(Key::MouseLeft) && !input.pressed(Key::MouseLeft) {
            self.zoom.translation += input.pointer - self.pointer;
        }
        let scale = self.zoom.x_axis.x;
        let factor = (scale * 1.2f32.powf(input.scroll)).clamp(1.0, 200.0) / scale;
        self.zoom =
            Affine2::from_scale_angle_translation(Vec2::splat(factor), 0.0, input.pointer * (1.0 - factor)) * self.zoom;
        // The sky always covers the window.
        self.zoom.translation = self.zoom.translation.max(input.size * (1.0 - self.zoom.x_axis.x)).min(Vec2::ZERO);
        self.pointer = input.pointer;
        if input.pressed(Key::Escape) || self.outcome.is_err() {
            tick.quit();
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        if let Some(gpu) = frame.gpu {
            self.outcome = self.fly(frame, gpu);
        }
    }
}

fn main() -> Result<()> {
    let Args { count, shader, options } = Args::parse();
    let mut app = App::with_options("Flock", options).needs_gpu();
    let mut flock = Flock {
        count,
        bird: app.load_shape(Path::new(FOLDER).join("swift.toml"))?,
        shader: app
            .watcher
            .load(&shader.unwrap_or(Path::new(FOLDER).join("steer.wgsl")), |path, _| steering::read(path))?,
        sky: None,
        world: World::default(),
        zoom: Affine2::IDENTITY,
        pointer: Vec2::ZERO,
        seed: 0,
        outcome: Ok(()),
    };
    app.play(&mut flock).and(flock.outcome)
}

#[cfg(test)]
mod tests {
    use vecmorph::render::Offscreen;

    use super::*;

    #[test]
    fn the_shader_moves_the_birds_and_a_bad_one_leaves_it_running() {
        let (gpu, good) = (Gpu::new().unwrap(), steering::read(&Path::new(FOLDER).join("steer.wgsl")).unwrap());
        let world = World { size: Vec2::splat(200.0), nodes: [4, 4].into(), fright: 1.0, dt: 0.1, ..World::default() };
        let birds =
            Crowd::new(&Morph::load(Path::new(FOLDER).join("swift.toml")).unwrap(), [Member::at([50.0, 100.0])]);
        let (mut steering, mut target) =
            (Steering::new(&gpu, world.nodes).unwrap(), Offscreen::new(&gpu, [200, 200]).unwrap());
        let mut scene = Scene::new();
        scene.crowd(&birds);
        let mut left_edges = Vec::new();
        for wgsl in [&good, &good.replace("fn steer", "fn stir"), &good.replace("@binding(2)", "@binding(7)")] {
            steering.set_shader(wgsl);
            steering.step(&birds, &world).unwrap();
            let image = target.render(&scene).unwrap();
            left_edges.extend((0..200).find(|x| (0..200).any(|y| image.pixel(*x, y)[3] > 0)));
        }
        assert!(
            left_edges.len() == 3 && left_edges[0] > 46 && left_edges.is_sorted_by(|a, b| a + 4 < *b),
            "{left_edges:?}"
        );
    }

    #[test]
    fn a_mistake_in_the_shader_has_its_line() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("bad.wgsl"), "\nfn gather() {\n let a = b;\n}").unwrap();
        let message = steering::read(&folder.path().join("bad.wgsl")).unwrap_err().to_string();
        assert!(message.contains("bad.wgsl:3: "), "{message}");
    }
}
