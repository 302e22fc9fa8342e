//! vecmorph, through its public API.

use std::time::Instant;

use vecmorph::prelude::*;
use vecmorph::render::{Gpu, Offscreen, Stats};

use super::Contestant;
use super::swarm::{BACKGROUND, BORDER_PX, Kind, MITER_LIMIT, SIZE, Swarm};

struct Ours {
    gpu: Gpu,
    target: Offscreen,
    scene: Scene,
    morphs: Vec<Morph>,
    stats: Stats,
    baking_ms: f64,
}

fn morph(kind: &Kind) -> Morph {
    let point = |anchor: usize| {
        let contour = |contour: &Vec<[Vec2; 2]>| {
            format!("M{}Z", contour.iter().map(|at| format!("{} {} ", at[anchor].x, at[anchor].y)).collect::<String>())
        };
        let path: String = kind.contours.iter().map(contour).collect();
        let [fill, border] = [kind.fill, kind.border].map(Color::from);
        format!(
            "[[point]]\nat = {anchor}\npath = '{path}'\nfill = '{fill}'\nborder = '{border}'\nborder_width = {BORDER_PX}\nmiter_limit = {MITER_LIMIT}\n"
        )
    };
    Morph::new(Shape::from_toml(&format!("pairing = 'index'\n{}{}", point(0), point(1))).expect("the shape is valid"))
}

pub fn enter(gpu: &Gpu, swarm: &Swarm) -> Box<dyn Contestant> {
    let mut scene = Scene::new();
    scene.background = BACKGROUND.into();
    let target = Offscreen::new(gpu, SIZE).expect("the size is within limits");
    let mut ours = Ours {
        gpu: gpu.clone(),
        target,
        scene,
        morphs: swarm.kinds.iter().map(morph).collect(),
        stats: Stats::default(),
        baking_ms: 0.0,
    };
    // Baking is load time. It is kept out of the frames, and reported.
    ours.build(swarm, 0);
    let start = Instant::now();
    while ours.target.renderer.prepare(&ours.scene, SIZE).expect("the scene fits").tessellated > 0
        && start.elapsed().as_secs() < 2
    {}
    ours.baking_ms = crate::milliseconds(start);
    Box::new(ours)
}

impl Ours {
    fn build(&mut self, swarm: &Swarm, frame: u32) {
        self.scene.clear();
        for member in &swarm.members {
            self.scene.draw(&self.morphs[member.kind]).transform(member.transform).morph(member.parameter(frame));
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
            "{} bytes and {} vertices an instance; first prepared in {:.0} ms",
            each(self.stats.uploaded_bytes),
            each(self.stats.vertices),
            self.baking_ms
        )
    }
}
