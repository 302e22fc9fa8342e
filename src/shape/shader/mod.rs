//! Users' WGSL, read and checked with no GPU.

#[cfg(feature = "gpu")]
mod check;
mod material;
mod program;
#[cfg(feature = "gpu")]
mod size;
mod uniform;

#[cfg(feature = "gpu")]
pub(crate) use check::Role;
pub use material::{MATERIALS, Material};
pub use program::Shader;
pub use uniform::{Uniform, UniformKind, UniformValue};
