//! vecmorph, through its public API.

use std::time::Instant;

use vecmorph::prelude::*;
use vecmorph::render::{Gpu, Offscreen, Rasterizer, Simd, Stats};

use super::swarm::{BACKGROUND, PERIOD, SIZE, Swarm};
use super::{Contestant, Field};

struct Ours {
    gpu: Gpu,
    target: Offscreen,
    scene: Scene,
    stats: Stats,
    baking_ms: f64,
}

pub fn enter(Field { gpu, .. }: &Field, swarm: &Swarm) -> Box<dyn Contestant> {
    let target = Offscreen::new(gpu, SIZE).expect("the size is within limits");
    let mut ours = Ours { gpu: gpu.clone(), target, scene: Scene::new(), stats: Stats::default(), baking_ms: 0.0 };
    // Baking is load time. It is kept out of the frames, and reported.
    let start = Instant::now();
    for frame in 0..PERIOD {
        build(&mut ours.scene, swarm, frame);
        ours.target.renderer.prepare(&ours.scene, SIZE).expect("the scene fits");
        gpu.queue.submit([]);
        gpu.finish().expect("the GPU works");
    }
    ours.baking_ms = crate::milliseconds(start);
    Box::new(ours)
}

fn build(scene: &mut Scene, swarm: &Swarm, frame: u32) {
    scene.clear();
    scene.background = BACKGROUND.into();
    if swarm.name.starts_with("sketch") {
        return sketch(scene, swarm, frame);
    }
    for (index, member) in swarm.members.iter().enumerate() {
        if let Some(cast) = &swarm.cast {
            scene.draw(cast.pose(index, frame)).transform(member.transform);
            continue;
        }
        let kind = &swarm.kinds[member.kind];
        scene.draw(&kind.morph).transform(member.transform).morph(kind.parameter(member.at(frame)));
    }
}

/// Gives each outline as points that are new in this frame.
fn sketch(scene: &mut Scene, swarm: &Swarm, frame: u32) {
    swarm.marks(frame, |mark| {
        let mut part = Part::polygon(mark.points.iter().copied());
        part.style.fill = mark.fill.map(|(color, _)| Color::from(color).into());
        scene.part(mark.border.into_iter().fold(part, |part, (color, width)| part.border(Color::from(color), width)));
    });
}

impl Contestant for Ours {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        build(&mut self.scene, swarm, frame);
        self.stats = self.target.submit(&self.scene).expect("the scene fits");
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.gpu.read(self.target.texture()).expect("the picture can be read").pixels
    }

    fn note(&self) -> String {
        let each = |total: usize| total / self.scene.len();
        format!(
            "{} bytes and {} vertices an instance; {} parts unbaked; the first cycle prepared in {:.0} ms",
            each(self.stats.uploaded_bytes),
            each(self.stats.vertices),
            self.stats.tessellated,
            self.baking_ms
        )
    }
}

struct OursOnCpu(Rasterizer, Scene);

pub fn enter_cpu(field: &Field, _: &Swarm) -> Box<dyn Contestant> {
    let mut rasterizer = Rasterizer::new(SIZE).expect("the size is within limits");
    rasterizer.set_threads(field.threads);
    if field.holds_to_avx2 {
        #[cfg(target_arch = "x86_64")]
        rasterizer.set_simd(Simd::Avx2(Simd::new().as_avx2().expect("--avx2 needs a CPU that has it")));
    }
    Box::new(OursOnCpu(rasterizer, Scene::new()))
}

impl Contestant for OursOnCpu {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        build(&mut self.1, swarm, frame);
        self.0.draw(&self.1);
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.0.image().pixels
    }
}
