//! The shapes, sounds and effects that come with the library.

use include_dir::include_dir;

use crate::error::Result;
use crate::render::Effect;
pub use crate::render::gpu::post::effect::EFFECTS;
use crate::shape::Shape;
pub use crate::sound::SOUNDS;
use crate::sound::Sound;
use crate::source::Embedded;

/// The built-in shapes.
pub static SHAPES: Embedded = Embedded::new(&include_dir!("$CARGO_MANIFEST_DIR/shapes"), ".toml");

/// The built-in shape called `name`.
pub fn shape(name: &str) -> Result<Shape> {
    Shape::parse(&SHAPES.get(name)?)
}

/// The built-in sound called `name`.
pub fn sound(name: &str) -> Result<Sound> {
    Sound::parse(&SOUNDS.get(name)?)
}

/// The built-in effect called `name`.
pub fn effect(name: &str) -> Result<Effect> {
    Effect::parse(&EFFECTS.get(name)?)
}
