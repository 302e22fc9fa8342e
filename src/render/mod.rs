//! Turns a [`Scene`](crate::scene::Scene) into pixels, on the GPU or without one.
//!
//! | To draw | Use | Feature |
//! |---|---|---|
//! | a picture, with whichever back end suits | [`Backend::offscreen`] | `cpu` |
//! | on the CPU, with no graphics driver | [`Rasterizer`] | `cpu` |
//! | on the GPU, with no window | [`Offscreen`] | `gpu` |
//! | inside a wgpu render pass of your own | [`Renderer`] | `gpu` |
//!
//! All of them read the same [display list](crate::display).

#[cfg(feature = "cpu")]
mod backend;
#[cfg(feature = "cpu")]
mod cpu;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod image;

#[cfg(feature = "gpu")]
pub use gpu::{
    device::Gpu,
    offscreen::Offscreen,
    pipeline::Target,
    post::{Effect, Effects},
    renderer::{Renderer, Stats},
};
pub use image::Image;
#[cfg(feature = "cpu")]
pub use {
    backend::{Backend, Render},
    cpu::{Rasterizer, Simd},
};

pub use crate::display::Moment;
