//! A WGSL function that fills shapes.

use std::ops::{Deref, DerefMut};
use std::path::Path;

#[cfg(feature = "gpu")]
use super::check::Role;
use super::program::Shader;
use super::uniform::UniformValue;
use crate::error::Result;
use crate::source::{Embedded, Reference, Source};

/// The built-in materials.
pub static MATERIALS: Embedded =
    Embedded::new(&include_dir::include_dir!("$CARGO_MANIFEST_DIR/shaders/materials"), ".wgsl");

#[cfg(feature = "gpu")]
const MATERIAL: Role = Role {
    what: "a material",
    function: "material",
    signature: "fn material(surface: Surface) -> vec4f",
    prelude: include_str!("../../../shaders/user/surface.wgsl"),
    trial: "@fragment fn vecmorph_try() -> @location(0) vec4f { return material(Surface()); }",
};

/// A WGSL function that gives the colour of each pixel of a fill. Only the GPU back end draws one.
///
/// ```
/// # use vecmorph::prelude::*;
/// let stripes = Material::from_wgsl("
///     var<uniform> count = 4.0;
///
///     fn material(surface: Surface) -> vec4f {
///         return vec4f(surface.color * fract(count * surface.uv.x + surface.time), 1.0);
///     }
/// ")?;
/// let mut scene = Scene::new();
/// scene.set_material(&stripes).set("count", 9.0);
/// scene.disc([50.0, 50.0], 40.0, Color::WHITE);
/// scene.clear_material();
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Material(Shader);

impl Material {
    /// Reads a `.wgsl` file, or takes the built-in material of that name.
    pub fn load(name: impl AsRef<Path>) -> Result<Self> {
        Self::find(&Reference::new(Path::new(""), name.as_ref()))
    }

    /// The one that a file names.
    pub fn find(reference: &Reference) -> Result<Self> {
        Self::parse(&match reference {
            Reference::File(path) => Source::read(path)?,
            Reference::BuiltIn(name) => MATERIALS.get(name)?,
        })
    }

    /// Reads WGSL from memory.
    pub fn from_wgsl(text: &str) -> Result<Self> {
        Self::parse(&Source::new("material.wgsl", text))
    }

    /// Reads and checks WGSL that defines `fn material(surface: Surface) -> vec4f`. Without the `gpu` feature
    /// nothing can draw it, so it is not checked and has no uniforms.
    pub fn parse(source: &Source) -> Result<Self> {
        #[cfg(feature = "gpu")]
        return MATERIAL.read(source).map(|(shader, _)| Self(shader));
        #[cfg(not(feature = "gpu"))]
        Ok(Self(Shader::new(source, source.text.clone(), Vec::new())))
    }

    /// Itself, with a uniform [set](Shader::set).
    pub fn with(mut self, name: &str, value: impl Into<UniformValue>) -> Self {
        self.set(name, value);
        self
    }
}

impl From<&Self> for Material {
    fn from(material: &Self) -> Self {
        material.clone()
    }
}

impl Deref for Material {
    type Target = Shader;

    fn deref(&self) -> &Shader {
        &self.0
    }
}

impl DerefMut for Material {
    fn deref_mut(&mut self) -> &mut Shader {
        &mut self.0
    }
}
