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
    /// A hardware GPU for windows; the CPU for files, and where there is no such GPU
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
    /// pictures before a GPU has started.
    pub fn offscreen(self, size: impl Into<UVec2>) -> Result<Box<dyn Render + Send>> {
        Ok(match self {
            #[cfg(feature = "gpu")]
            Self::Gpu => Box::new(Offscreen::new(&Gpu::new()?, size)?),
            Self::Auto | Self::Cpu => Box::new(Rasterizer::new(size)?),
        })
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
