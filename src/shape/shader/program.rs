//! What materials and effects have in common: WGSL, and a value for each of its uniforms.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::uniform::{Uniform, UniformKind, UniformValue};
use crate::error::{Error, Result, nearest_word};
use crate::source::Source;

/// The WGSL of a [`Material`](super::Material) or an effect, with a value for each uniform that it declares.
/// Clones share the WGSL, and have values of their own.
#[derive(Clone, Debug)]
pub struct Shader {
    program: Arc<Program>,
    uniforms: Arc<Vec<Uniform>>,
}

#[derive(Debug)]
struct Program {
    source: Source,
    wgsl: String,
    /// Of the WGSL, so that a file that is read again unchanged keeps its pipelines.
    hash: u64,
    declared: Arc<Vec<Uniform>>,
    /// So that neither warning comes in every frame.
    has_warned: AtomicBool,
    was_left_out: AtomicBool,
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id() && (Arc::ptr_eq(&self.uniforms, &other.uniforms) || self.uniforms == other.uniforms)
    }
}

impl Shader {
    pub(super) fn new(source: &Source, wgsl: String, uniforms: Vec<Uniform>) -> Self {
        let (hash, declared) =
            (std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one(&wgsl), Arc::new(uniforms));
        let uniforms = declared.clone();
        Self {
            program: Arc::new(Program {
                source: source.clone(),
                wgsl,
                hash,
                declared,
                has_warned: false.into(),
                was_left_out: false.into(),
            }),
            uniforms,
        }
    }

    /// The file that it was read from.
    pub fn path(&self) -> &Path {
        &self.program.source.path
    }

    /// As its author wrote it.
    pub fn text(&self) -> &str {
        &self.program.source.text
    }

    /// Its file's name without its extension.
    pub fn name(&self) -> &str {
        self.path().file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// In the order of their declarations.
    pub fn uniforms(&self) -> &[Uniform] {
        &self.uniforms
    }

    /// Those that are not as the WGSL has them.
    pub(crate) fn changed_uniforms(&self) -> impl Iterator<Item = &Uniform> {
        self.uniforms.iter().zip(&*self.program.declared).filter(|(own, declared)| own != declared).map(|(own, _)| own)
    }

    /// Sets a uniform or a texture. It fails if there is none of that name and kind.
    pub fn try_set(&mut self, name: &str, value: impl Into<UniformValue>) -> Result<()> {
        let (value, own) = (value.into(), self.name().to_owned());
        let Some(index) = self.uniforms.iter().position(|uniform| &*uniform.name == name) else {
            let names = || self.uniforms.iter().map(|uniform| &*uniform.name);
            let advice = match nearest_word(name, names()) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None if self.uniforms.is_empty() => "it declares none".into(),
                None => format!("it has {}", names().collect::<Vec<_>>().join(", ")),
            };
            return Err(Error::Refused(format!("{own} has no uniform `{name}`; {advice}")));
        };
        match (self.uniforms[index].kind, &value) {
            (UniformKind::Texture, UniformValue::Numbers(_)) => {
                Err(Error::Refused(format!("`{name}` of {own} takes an image")))
            }
            _ if !self.put(index, &value) => Err(Error::Refused(format!("`{name}` of {own} takes numbers"))),
            _ => Ok(()),
        }
    }

    /// As [`try_set`](Self::try_set), but a failure is only logged, and just once. So a uniform can be renamed
    /// while an app runs.
    pub fn set(&mut self, name: &str, value: impl Into<UniformValue>) -> &mut Self {
        if let Err(error) = self.try_set(name, value)
            && !self.program.has_warned.swap(true, Ordering::Relaxed)
        {
            log::warn!("{error}");
        }
        self
    }

    /// Logs, just once, that `what` draws plain paints instead.
    pub(crate) fn warn_left_out(&self, what: &str) {
        if !self.program.was_left_out.swap(true, Ordering::Relaxed) {
            let name = self.name();
            log::warn!(
                "{what} cannot hold the material {name}, so it has the plain paint; only the GPU back end draws materials"
            );
        }
    }

    /// Sets each uniform that `value_of` gives something of the right kind for.
    pub(crate) fn set_each(&mut self, value_of: impl Fn(&Self, &str) -> Option<UniformValue>) {
        for index in 0..self.uniforms.len() {
            if let Some(value) = value_of(self, &self.uniforms[index].name) {
                self.put(index, &value);
            }
        }
    }

    /// Takes those of `settings` that are named as one of its uniforms, alone or after its own name and a dot.
    pub(crate) fn adopt(&mut self, settings: &[(String, UniformValue)]) {
        self.set_each(|shader, name| {
            let is_named = |key: &str| key.rsplit_once('.').map_or(key == name, |parts| parts == (shader.name(), name));
            settings.iter().rfind(|(key, _)| is_named(key)).map(|(_, value)| value.clone())
        });
    }

    fn put(&mut self, index: usize, value: &UniformValue) -> bool {
        let value = match (value, self.uniforms[index].kind.numbers()) {
            (UniformValue::Texture(_), 0) => value.clone(),
            (UniformValue::Numbers(numbers), count @ 1..) => numbers.to_array()[..count].into(),
            _ => return false,
        };
        Arc::make_mut(&mut self.uniforms)[index].value = value;
        true
    }

    /// The same for any two with the same WGSL.
    pub(crate) fn id(&self) -> u64 {
        self.program.hash
    }

    /// Complete, with its uniforms and textures bound in group 1.
    pub(crate) fn wgsl(&self) -> &str {
        &self.program.wgsl
    }
}
