//! The passes on wgpu that make a frame of a scene's layers: effects, the HUD, and then the overlay.

use wgpu::{CommandEncoder, TextureFormat, TextureView};

use super::game::Game;
use super::runner::Runner;
use crate::error::Result;
use crate::geom::UVec2;
use crate::render::{Effect, Effects, Gpu, Moment};

/// A part of a scene. Only the HUD is drawn over what its target holds; the others replace that.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Whole,
    UnderHud,
    Hud,
}

pub struct Compositor {
    pub gpu: Gpu,
    effects: Effects,
    /// For a target that is only offered as sRGB, in which colours would mix differently.
    to_linear: Option<Effects>,
    #[cfg(feature = "egui")]
    overlay: super::overlay::OverlayPainter,
}

impl Compositor {
    /// For targets of `format`. Layers are drawn to that format without its sRGB suffix.
    pub fn new(gpu: Gpu, format: TextureFormat) -> Self {
        let (Gpu { device, queue, .. }, plain) = (&gpu, format.remove_srgb_suffix());
        let to_linear = || {
            let mut effects = Effects::new(device, queue, format);
            effects.set([Effect::from_wgsl(include_str!("../../shaders/post/to_linear.wgsl")).expect("it is valid")]);
            effects
        };
        Self {
            effects: Effects::new(device, queue, plain),
            to_linear: format.is_srgb().then(to_linear),
            #[cfg(feature = "egui")]
            overlay: super::overlay::OverlayPainter::new(plain),
            gpu,
        }
    }

    /// Whether the runner's present frame has more to it than its scene.
    pub fn is_needed(runner: &Runner<dyn Game + '_>) -> bool {
        #[cfg(feature = "egui")]
        if runner.overlay.was_shown {
            return true;
        }
        !runner.effects.is_empty()
    }

    /// Submits the runner's present frame to `target`. `draw` records a layer of its scene.
    pub fn compose(
        &mut self,
        runner: &mut Runner<dyn Game + '_>,
        moment: Moment,
        target: &TextureView,
        mut draw: impl FnMut(Layer, &mut CommandEncoder, &TextureView) -> Result<()>,
    ) -> Result<()> {
        let size = UVec2::new(target.texture().width(), target.texture().height());
        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        let page = self.to_linear.as_mut().map_or_else(|| target.clone(), |to_linear| to_linear.canvas(size));
        self.effects.set(runner.effects.iter().cloned());
        if self.effects.is_empty() {
            draw(Layer::Whole, &mut commands, &page)?;
        } else {
            draw(Layer::UnderHud, &mut commands, &self.effects.canvas(size))?;
            self.effects.apply(&mut commands, &page, moment);
            draw(Layer::Hud, &mut commands, &page)?;
        }
        #[cfg(feature = "egui")]
        {
            let scale = runner.pixel_scale(size);
            self.overlay.paint(&mut runner.overlay, &self.gpu, &mut commands, &page, scale, runner.banner_px);
        }
        if let Some(to_linear) = &mut self.to_linear {
            to_linear.apply(&mut commands, target, Moment::default());
        }
        self.gpu.queue.submit([commands.finish()]);
        Ok(())
    }
}
