//! Paints an app's frame: the scene, its effects, and then what lies over them.

use super::game::Game;
use super::runner::Runner;
use super::timings::Phase;
use crate::error::Result;
use crate::geom::UVec2;
use crate::render::gpu::resources::{begin_pass, texture};
use crate::render::{Effect, Effects, Gpu, Image, Moment, Renderer};

pub struct Painter {
    gpu: Gpu,
    renderer: Renderer,
    effects: Effects,
    /// For a target that is only offered as sRGB, in which colours would mix differently.
    to_linear: Option<Effects>,
    #[cfg(feature = "egui")]
    overlay: super::overlay::OverlayPainter,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (Gpu { device, queue, .. }, plain) = (gpu, format.remove_srgb_suffix());
        let to_linear = || {
            let mut effects = Effects::new(device, queue, format);
            effects.set([Effect::from_wgsl(include_str!("../../shaders/post/to_linear.wgsl")).expect("it is valid")]);
            effects
        };
        Self {
            gpu: gpu.clone(),
            renderer: Renderer::new(device, queue, plain),
            effects: Effects::new(device, queue, plain),
            to_linear: format.is_srgb().then(to_linear),
            #[cfg(feature = "egui")]
            overlay: super::overlay::OverlayPainter::new(plain),
        }
    }

    /// Draws the runner's present frame, scaled from the size that its game sees to that of `target`.
    pub fn paint(
        &mut self,
        runner: &mut Runner<dyn Game + '_>,
        frame_ms: Option<f32>,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let size = UVec2::new(target.texture().width(), target.texture().height());
        let scale = (size.as_vec2() / runner.seen_size()).min_element();
        let moment = runner.draw(frame_ms);
        let started = std::time::Instant::now();
        self.effects.set(runner.effects.iter().cloned());
        self.renderer.set_pixel_scale(scale);
        self.renderer.prepare(&runner.scene, size)?;
        runner.timings.add(Phase::Prepare, started);

        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        let page = self.to_linear.as_mut().map_or_else(|| target.clone(), |to_linear| to_linear.canvas(size));
        let background = Some(runner.scene.background);
        if self.effects.is_empty() {
            self.renderer.draw(&mut begin_pass(&mut commands, &page, background));
        } else {
            self.renderer.draw_under_hud(&mut begin_pass(&mut commands, &self.effects.canvas(size), background));
            self.effects.apply(&mut commands, &page, moment);
            self.renderer.draw_hud(&mut begin_pass(&mut commands, &page, None));
        }
        #[cfg(feature = "egui")]
        self.overlay.paint(&mut runner.overlay, &self.gpu, &mut commands, &page, scale, runner.banner_px);
        if let Some(to_linear) = &mut self.to_linear {
            to_linear.apply(&mut commands, target, Moment::default());
        }
        self.gpu.queue.submit([commands.finish()]);
        Ok(())
    }
}

/// Paints frames that no window shows.
pub struct Easel {
    painter: Painter,
    target: wgpu::TextureView,
}

impl Easel {
    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new() -> Result<Self> {
        let gpu = Gpu::new()?;
        Ok(Self { painter: Painter::new(&gpu, Self::FORMAT), target: texture(&gpu.device, UVec2::ONE, Self::FORMAT) })
    }

    pub fn paint(&mut self, runner: &mut Runner<dyn Game + '_>) -> Result<&Self> {
        let size = runner.seen_size().round().as_uvec2();
        self.painter.gpu.check_size(size)?;
        self.target = texture(&self.painter.gpu.device, size, Self::FORMAT);
        self.painter.paint(runner, None, &self.target)?;
        Ok(self)
    }

    pub fn read(&self) -> Result<Image> {
        self.painter.gpu.read(self.target.texture())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::{App, Options, Sketch, Tick};
    use crate::color::Color;
    use crate::geom::Rect;

    #[test]
    fn a_target_that_is_only_srgb_shows_the_same_picture() {
        let gpu = Gpu::new().unwrap();
        let [plain, srgb] = [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba8UnormSrgb].map(|format| {
            let mut game = Sketch(|tick: &mut Tick| {
                _ = tick.scene.rect(Rect::new(0.0, 0.0, 8.0, 8.0), Color::rgba(1.0, 0.5, 0.2, 0.4))
            });
            let mut runner = Runner::new(App::with_options("", Options::default()).size(8, 8), &mut game).unwrap();
            let target = texture(&gpu.device, UVec2::splat(8), format);
            runner.advance(0.0);
            Painter::new(&gpu, format).paint(&mut runner, None, &target).unwrap();
            gpu.read(target.texture()).unwrap().pixel(4, 4)
        });
        assert!(
            plain[0] == 110 && plain.iter().zip(srgb).all(|(plain, srgb)| plain.abs_diff(srgb) <= 1),
            "{plain:?} {srgb:?}"
        );
    }
}
