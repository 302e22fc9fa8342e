//! The shapes, sounds, materials and effects that come with the library.

use include_dir::include_dir;

use crate::error::Result;
#[cfg(feature = "gpu")]
pub use crate::render::gpu::post::effect::EFFECTS;
use crate::shape::Shape;
pub use crate::shape::shader::MATERIALS;
#[cfg(feature = "sound")]
pub use crate::sound::files::SOUNDS;
use crate::source::Embedded;

/// The built-in shapes.
pub static SHAPES: Embedded = Embedded::new(&include_dir!("$CARGO_MANIFEST_DIR/shapes"), ".toml");

/// The built-in shape called `name`.
pub fn shape(name: &str) -> Result<Shape> {
    Shape::parse(&SHAPES.get(name)?)
}

/// The built-in sound called `name`.
#[cfg(feature = "sound")]
pub fn sound(name: &str) -> Result<crate::sound::Sound> {
    crate::sound::Sound::parse(&SOUNDS.get(name)?)
}

/// The built-in effect called `name`.
#[cfg(feature = "gpu")]
pub fn effect(name: &str) -> Result<crate::render::Effect> {
    crate::render::Effect::parse(&EFFECTS.get(name)?)
}
