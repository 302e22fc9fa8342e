//! vecmorph, through its public API.

use std::path::Path;

use vecmorph::prelude::*;
use vecmorph::render::{Gpu, Image, Offscreen, Rasterizer, Simd};
use vecmorph::source::Source;

use super::{Field, Lottie, Pixel, Player};

/// Either back end.
pub enum Target {
    Gpu(Gpu, Box<Offscreen>),
    Cpu(Box<Rasterizer>),
}

impl Target {
    pub fn gpu(field: &Field, size: [u32; 2]) -> Self {
        let gpu = field.gpu.clone().expect("there is a GPU when it is entered");
        let target = Offscreen::new(&gpu, size).expect("the size is within limits");
        Self::Gpu(gpu, Box::new(target))
    }

    pub fn cpu(field: &Field, size: [u32; 2], threads: usize) -> Self {
        let mut rasterizer = Rasterizer::new(size).expect("the size is within limits");
        rasterizer.set_threads(threads);
        if field.holds_to_avx2 {
            #[cfg(target_arch = "x86_64")]
            rasterizer.set_simd(Simd::Avx2(Simd::new().as_avx2().expect("--avx2 needs a CPU that has it")));
        }
        Self::Cpu(Box::new(rasterizer))
    }

    pub fn draw(&mut self, scene: &Scene) {
        match self {
            Self::Gpu(_, target) => _ = target.submit(scene).expect("the scene fits"),
            Self::Cpu(rasterizer) => rasterizer.draw(scene),
        }
    }

    pub fn pixels(&mut self) -> Vec<Pixel> {
        let Image { pixels, .. } = match self {
            Self::Gpu(gpu, target) => gpu.read(target.texture()).expect("the picture can be read"),
            Self::Cpu(rasterizer) => rasterizer.image(),
        };
        let premultiplied = |[red, green, blue, alpha]: Pixel| {
            let [red, green, blue] =
                [red, green, blue].map(|own| ((u16::from(own) * u16::from(alpha) + 127) / 255) as u8);
            [red, green, blue, alpha]
        };
        pixels.into_iter().map(premultiplied).collect()
    }
}

pub fn reads(path: &Path, text: &str) -> bool {
    Shape::parse(&Source::new(path, text)).is_ok()
}

pub fn morph(file: &Lottie) -> Morph {
    Morph::new(Shape::parse(&Source::new(&file.path, &file.text)).expect("it was read before"))
}

pub fn clear_scene() -> Scene {
    let mut scene = Scene::new();
    scene.background = Color::TRANSPARENT;
    scene
}

struct Ours {
    target: Target,
    scene: Scene,
    side: f32,
    /// With its count of frames.
    file: Option<(Morph, f32)>,
}

pub fn enter(field: &Field, side: u32) -> Box<dyn Player> {
    Box::new(Ours { target: Target::gpu(field, [side; 2]), scene: clear_scene(), side: side as f32, file: None })
}

pub fn enter_cpu(field: &Field, side: u32) -> Box<dyn Player> {
    Box::new(Ours { target: Target::cpu(field, [side; 2], 1), scene: clear_scene(), side: side as f32, file: None })
}

impl Player for Ours {
    fn open(&mut self, file: &Lottie) {
        self.file = Some((morph(file), file.frames as f32));
    }

    fn close(&mut self) {
        self.file = None;
        // The last frame's list holds on to its tracks.
        self.scene.clear();
        self.target.draw(&self.scene);
    }

    fn draw(&mut self, frame: u32) {
        let (morph, frames) = self.file.as_ref().expect("a file is open");
        self.scene.clear();
        let fit = morph.view(false).fit(Rect::new(0.0, 0.0, self.side, self.side));
        self.scene.draw(morph).transform(fit).morph(frame as f32 / frames);
        self.target.draw(&self.scene);
    }

    fn pixels(&mut self) -> Vec<Pixel> {
        self.target.pixels()
    }
}
