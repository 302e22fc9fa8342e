//! vecmorph, through its public API.

use std::time::Instant;

use vecmorph::prelude::*;
use vecmorph::render::{Gpu, Offscreen, Stats};

use super::Contestant;
use super::swarm::{BACKGROUND, PERIOD, SIZE, Swarm};

struct Ours {
    gpu: Gpu,
    target: Offscreen,
    scene: Scene,
    stats: Stats,
    baking_ms: f64,
}

pub fn enter(gpu: &Gpu, swarm: &Swarm) -> Box<dyn Contestant> {
    let mut scene = Scene::new();
    scene.background = BACKGROUND.into();
    let target = Offscreen::new(gpu, SIZE).expect("the size is within limits");
    let mut ours = Ours { gpu: gpu.clone(), target, scene, stats: Stats::default(), baking_ms: 0.0 };
    // Baking is load time. It is kept out of the frames, and reported.
    let start = Instant::now();
    for frame in 0..PERIOD {
        ours.build(swarm, frame);
        ours.target.renderer.prepare(&ours.scene, SIZE).expect("the scene fits");
        gpu.queue.submit([]);
        gpu.finish().expect("the GPU works");
    }
    ours.baking_ms = crate::milliseconds(start);
    Box::new(ours)
}

impl Ours {
    fn build(&mut self, swarm: &Swarm, frame: u32) {
        self.scene.clear();
        for member in &swarm.members {
            let kind = &swarm.kinds[member.kind];
            self.scene.draw(&kind.morph).transform(member.transform).morph(kind.parameter(member.at(frame)));
        }
    }
}

impl Contestant for Ours {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        self.build(swarm, frame);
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
