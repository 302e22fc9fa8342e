//! The choice between the two rasterisers.

use super::cpu::Rasterizer;
#[cfg(feature = "gpu")]
use super::gpu::device::Gpu;
#[cfg(feature = "gpu")]
use super::gpu::offscreen::Offscreen;
use super::image::Image;
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::scene::Scene;

/// Which rasteriser draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "window", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU for windows, and any for materials; otherwise the CPU
    #[default]
    Auto,
    /// wgpu, on whatever adapter there is
    #[cfg(feature = "gpu")]
    Gpu,
    /// The CPU, which needs no graphics driver
    Cpu,
}

/// Whatever draws scenes into pictures of one size.
pub trait Render {
    /// Draws `scene`, and gives its pixels.
    fn render(&mut self, scene: &Scene) -> Result<Image>;

    /// Sets how many of the picture's pixels make one of a scene's: a display's scale factor.
    fn set_pixel_scale(&mut self, scale: f32);

    /// See [`Renderer::set_baking`](super::Renderer::set_baking). The CPU has no meshes, and ignores it.
    fn set_baking(&mut self, _bakes: bool) {}
}

impl Backend {
    /// The one that `VECMORPH_BACKEND` names, or `Auto` if that is empty or not set.
    pub fn from_env() -> Result<Self> {
        let name = std::env::var_os("VECMORPH_BACKEND").unwrap_or_default();
        match name.to_string_lossy().trim().to_lowercase().as_str() {
            "" | "auto" => Ok(Self::Auto),
            #[cfg(feature = "gpu")]
            "gpu" => Ok(Self::Gpu),
            #[cfg(not(feature = "gpu"))]
            "gpu" => Err(Error::Refused("VECMORPH_BACKEND is gpu, but vecmorph was built without that feature".into())),
            "cpu" => Ok(Self::Cpu),
            _ => Err(Error::Refused(format!("VECMORPH_BACKEND is {name:?}; expected auto, gpu or cpu"))),
        }
    }

    /// A target of `size` pixels with no window. `Auto` takes the CPU, since it has finished most
    /// pictures before a GPU has started, and the GPU for scenes with materials.
    pub fn offscreen(self, size: impl Into<UVec2>) -> Result<Box<dyn Render + Send>> {
        Ok(match self {
            #[cfg(feature = "gpu")]
            Self::Gpu => Box::new(Offscreen::new(&Gpu::new()?, size)?),
            #[cfg(feature = "gpu")]
            Self::Auto => Box::new(Either::new(size.into())?),
            _ => Box::new(Rasterizer::new(size)?),
        })
    }
}

/// Draws on the CPU, and opens a GPU for the first scene that has a material.
#[cfg(feature = "gpu")]
struct Either {
    cpu: Rasterizer,
    /// `Some(None)` if that failed.
    gpu: Option<Option<Offscreen>>,
    size: UVec2,
    pixel_scale: f32,
    bakes: bool,
}

#[cfg(feature = "gpu")]
impl Either {
    fn new(size: UVec2) -> Result<Self> {
        Ok(Self { cpu: Rasterizer::new(size)?, gpu: None, size, pixel_scale: 1.0, bakes: true })
    }
}

#[cfg(feature = "gpu")]
impl Render for Either {
    fn render(&mut self, scene: &Scene) -> Result<Image> {
        let open = || {
            Gpu::new().and_then(|gpu| Offscreen::new(&gpu, self.size)).inspect_err(|error| log::warn!("{error}")).ok()
        };
        let Some(Some(gpu)) = scene.has_materials().then(|| self.gpu.get_or_insert_with(open)) else {
            return self.cpu.render(scene);
        };
        gpu.renderer.set_pixel_scale(self.pixel_scale);
        gpu.renderer.set_baking(self.bakes);
        gpu.render(scene)
    }

    fn set_pixel_scale(&mut self, scale: f32) {
        self.cpu.set_pixel_scale(scale);
        self.pixel_scale = scale;
    }

    fn set_baking(&mut self, bakes: bool) {
        self.bakes = bakes;
    }
}

#[cfg(feature = "gpu")]
impl Render for Offscreen {
    fn render(&mut self, scene: &Scene) -> Result<Image> {
        self.render(scene)
    }

    fn set_pixel_scale(&mut self, scale: f32) {
        self.renderer.set_pixel_scale(scale);
    }

    fn set_baking(&mut self, bakes: bool) {
        self.renderer.set_baking(bakes);
    }
}

impl Render for Rasterizer {
    fn render(&mut self, scene: &Scene) -> Result<Image> {
        self.render(scene)
    }

    fn set_pixel_scale(&mut self, scale: f32) {
        self.set_pixel_scale(scale);
    }
}
