//! Paints an app's frames on the GPU back end.

use super::compositor::{Compositor, Layer};
use super::game::Game;
use super::pass::{Order, Pass};
use super::runner::Runner;
use super::timings::Phase;
use crate::error::Result;
use crate::geom::UVec2;
use crate::render::gpu::resources::begin_pass;
use crate::render::{Gpu, Renderer};

pub struct GpuPainter {
    renderer: Renderer,
    compositor: Compositor,
    /// Of the views that it draws to.
    format: wgpu::TextureFormat,
}

impl GpuPainter {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, format.remove_srgb_suffix());
        Self { renderer, compositor: Compositor::new(gpu, format), format: format.remove_srgb_suffix() }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.compositor.gpu
    }

    /// Draws the runner's present frame, scaled from the size that its game sees to that of `target`.
    pub fn paint(
        &mut self,
        runner: &mut Runner<dyn Game + '_>,
        frame_ms: Option<f32>,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let size = UVec2::new(target.texture().width(), target.texture().height());
        let moment = runner.draw(frame_ms, Some(self.gpu()));
        let started = runner.timings.start();
        self.renderer.set_pixel_scale(runner.pixel_scale(size));
        self.renderer.prepare(&runner.scene, size)?;
        runner.timings.add(Phase::Prepare, started);

        let (renderer, gpu, format) = (&self.renderer, self.gpu().clone(), self.format);
        let (background, mut passes) = (Some(runner.scene.background), std::mem::take(&mut runner.app.passes));
        let outcome = self.compositor.compose(runner, moment, target, |layer, commands, target| {
            match layer {
                Layer::Whole if passes.is_empty() => renderer.draw(&mut begin_pass(commands, target, background)),
                Layer::UnderHud if passes.is_empty() => {
                    renderer.draw_under_hud(&mut begin_pass(commands, target, background))
                }
                Layer::Hud => renderer.draw_hud(&mut begin_pass(commands, target, None)),
                Layer::Whole | Layer::UnderHud => {
                    begin_pass(commands, target, background);
                    let mut pass = Pass { gpu: &gpu, commands, target, format, moment };
                    let mut record = |order, pass: &mut Pass| {
                        passes.iter_mut().filter(|own| own.0 == order).for_each(|own| own.1(pass))
                    };
                    record(Order::UnderScene, &mut pass);
                    renderer.draw_under_hud(&mut pass.begin());
                    record(Order::OverScene, &mut pass);
                    if layer == Layer::Whole {
                        renderer.draw_hud(&mut pass.begin());
                    }
                }
            }
            Ok(())
        });
        runner.app.passes = passes;
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::{App, Options, Sketch, Tick};
    use crate::color::Color;
    use crate::geom::Rect;
    use crate::render::gpu::resources::texture;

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
            GpuPainter::new(gpu.clone(), format).paint(&mut runner, None, &target).unwrap();
            gpu.read(target.texture()).unwrap().pixel(4, 4)
        });
        assert!(
            plain[0] == 110 && plain.iter().zip(srgb).all(|(plain, srgb)| plain.abs_diff(srgb) <= 1),
            "{plain:?} {srgb:?}"
        );
    }
}
