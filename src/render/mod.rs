//! Turns a [`Scene`](crate::scene::Scene) into pixels, on the GPU or without one.
//!
//! | To draw | Use |
//! |---|---|
//! | a picture, with whichever back end suits | [`Backend::offscreen`] |
//! | on the CPU, with no graphics driver | [`Rasterizer`] |
//! | on the GPU, with no window | [`Offscreen`] |
//! | inside a wgpu render pass of your own | [`Renderer`] |
//!
//! All of them read the same [display list](crate::display).

mod backend;
mod cpu;
pub(crate) mod gpu;
mod image;

pub use backend::{Backend, Render};
pub use cpu::{Rasterizer, Simd};
pub use gpu::device::Gpu;
pub use gpu::offscreen::Offscreen;
pub use gpu::pipeline::Target;
pub use gpu::post::{Effect, Effects, Moment};
pub use gpu::renderer::{Renderer, Stats};
pub use image::Image;
