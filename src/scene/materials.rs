//! Which of a scene's instances are filled by materials, and what their uniforms are set to.

use super::instances::Scene;
use crate::morph::Morph;
use crate::shape::{Material, Shader, UniformValue};

impl Scene {
    /// Fills all that is drawn from now on with `material`, and returns the scene's own copy to
    /// [set](Shader::set) uniforms on. It replaces a shape's own material, but not those of its groups.
    pub fn set_material(&mut self, material: impl Into<Material>) -> &mut Shader {
        self.materials.push_mut((self.instances.len(), None)).1.insert(material.into())
    }

    /// Goes back to each shape's own paints and materials.
    pub fn clear_material(&mut self) {
        self.materials.push((self.instances.len(), None));
    }

    /// Sets the uniform called `name` in every material that has one, and in an app's effects too. A name such
    /// as `"fire.speed"` is for one file alone. This outlasts [`clear`](Self::clear), and wins over other values.
    pub fn set_uniform(&mut self, name: &str, value: impl Into<UniformValue>) {
        match self.uniforms.iter_mut().find(|(own, _)| own == name) {
            Some((_, own)) => *own = value.into(),
            None => self.uniforms.push((name.into(), value.into())),
        }
    }

    /// Undoes every [`set_uniform`](Self::set_uniform).
    pub fn clear_uniforms(&mut self) {
        self.uniforms.clear();
    }

    /// Whether it may have a material, and so needs the GPU back end.
    pub fn has_materials(&self) -> bool {
        let morphs = self.morphs.iter().chain(self.crowds.iter().map(|crowd| crowd.morph()));
        self.materials.iter().any(|(_, material)| material.is_some()) || morphs.into_iter().any(Morph::has_materials)
    }
}
