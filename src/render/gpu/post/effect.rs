//! An effect's WGSL, checked without a GPU.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use crate::error::Result;
use crate::shape::shader::Role;
use crate::shape::{Shader, UniformValue};
use crate::source::{Embedded, Source};

/// The built-in effects.
pub static EFFECTS: Embedded =
    Embedded::new(&include_dir::include_dir!("$CARGO_MANIFEST_DIR/shaders/effects"), ".wgsl");

const EFFECT: Role = Role {
    what: "an effect",
    function: "effect",
    signature: "fn effect(uv: vec2f) -> vec4f",
    prelude: include_str!("../../../../shaders/post/prelude.wgsl"),
    trial: "",
};

/// A WGSL function that is run on every pixel of a picture. Clones share it, and have their own uniforms.
///
/// ```
/// # use vecmorph::render::Effect;
/// let negative = Effect::from_wgsl("
///     fn effect(uv: vec2f) -> vec4f {
///         return vec4f(1.0 - picture(uv).rgb, 1.0);
///     }
/// ")?;
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Effect {
    shader: Shader,
    pub(super) uses_glow: bool,
    pub(super) uses_previous: bool,
    pub(super) strength: f32,
}

impl Effect {
    /// Makes bright things glow.
    pub fn bloom() -> Self {
        EFFECTS.get("bloom").and_then(|source| Self::parse(&source)).expect("it is built in")
    }

    /// Makes moving things leave phosphor trails.
    pub fn trails() -> Self {
        EFFECTS.get("trails").and_then(|source| Self::parse(&source)).expect("it is built in")
    }

    /// Reads a `.wgsl` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&Source::read(path)?)
    }

    /// Reads WGSL from memory.
    pub fn from_wgsl(text: &str) -> Result<Self> {
        Self::parse(&Source::new("effect.wgsl", text))
    }

    /// Reads and checks WGSL that defines `fn effect(uv: vec2f) -> vec4f`.
    pub fn parse(source: &Source) -> Result<Self> {
        let (shader, read) = EFFECT.read(source)?;
        let uses = |name: &str| read.iter().any(|read| read == name);
        Ok(Self { shader, uses_glow: uses("vecmorph_glow"), uses_previous: uses("vecmorph_previous"), strength: 1.0 })
    }

    /// Itself, with a uniform [set](Shader::set).
    pub fn with(mut self, name: &str, value: impl Into<UniformValue>) -> Self {
        self.set(name, value);
        self
    }

    /// Sets `post.strength`, 1 unless given.
    pub fn strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// Whether it depends on earlier frames.
    pub fn has_memory(&self) -> bool {
        self.uses_previous
    }
}

impl Deref for Effect {
    type Target = Shader;

    fn deref(&self) -> &Shader {
        &self.shader
    }
}

impl DerefMut for Effect {
    fn deref_mut(&mut self) -> &mut Shader {
        &mut self.shader
    }
}
