//! An app's own work on wgpu, under or over its scene.

use crate::render::gpu::resources::begin_pass;
use crate::render::{Gpu, Moment};

/// When an app's own pass is recorded. Effects and the HUD come after either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// On the scene's background, before its shapes.
    UnderScene,
    /// After its shapes.
    OverScene,
}

/// What [`App::add_pass`](super::App::add_pass) is given in each frame.
#[non_exhaustive]
pub struct Pass<'a> {
    /// A GPU that is lost is replaced, so keep a clone with whatever you make on it, and make that again once
    /// the clone's [`check`](Gpu::check) fails.
    pub gpu: &'a Gpu,
    /// For any render or compute passes. It is submitted with the frame.
    pub commands: &'a mut wgpu::CommandEncoder,
    /// The picture so far, with premultiplied alpha.
    pub target: &'a wgpu::TextureView,
    /// The target's, for your pipelines. It has one sample and no depth.
    pub format: wgpu::TextureFormat,
    /// The time, the pointer and the sound's level.
    pub moment: Moment,
}

impl Pass<'_> {
    /// Starts a render pass that draws over the picture so far.
    pub fn begin(&mut self) -> wgpu::RenderPass<'_> {
        begin_pass(self.commands, self.target, None)
    }
}

/// Records an app's own pass.
pub type PassFn = Box<dyn FnMut(&mut Pass)>;
