//! An effect's WGSL, checked without a GPU.

use std::path::Path;
use std::sync::Arc;

use wgpu::naga;

use crate::error::{Diagnostic, Result};
use crate::source::{Embedded, Source};

/// The built-in effects.
pub static EFFECTS: Embedded =
    Embedded::new(&include_dir::include_dir!("$CARGO_MANIFEST_DIR/shaders/effects"), ".wgsl");

pub(super) const PRELUDE: &str = include_str!("../../../../shaders/post/prelude.wgsl");
const PRELUDE_BINDINGS: usize = 5;

/// A WGSL function that is run on every pixel of a picture. Clones share it.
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
    /// With the prelude.
    pub(super) wgsl: Arc<str>,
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
        // The prelude goes last, so that lines keep their numbers.
        let wgsl = format!("{}\n{PRELUDE}", source.text);
        let fault = |spans: &mut dyn Iterator<Item = naga::Span>, cause: String| {
            let own = spans.filter_map(|span| span.to_range()).filter(|range| range.start < source.text.len());
            match own.min_by_key(|range| range.len()) {
                Some(range) => source.fault(range.start, cause),
                None if cause.contains("effect") || cause.contains("vecmorph_shade") => {
                    Diagnostic::new(&source.path, "an effect must define `fn effect(uv: vec2f) -> vec4f`")
                }
                None => source.fault(source.text.trim_end().len(), format!("is something left unfinished? {cause}")),
            }
        };
        let module = naga::front::wgsl::parse_str(&wgsl)
            .map_err(|error| fault(&mut error.labels().map(|(span, _)| span), error.message().into()))?;
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::empty());
        let info = validator.validate(&module).map_err(|error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
            fault(
                &mut error.spans().map(|(span, _)| *span),
                causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
            )
        })?;
        let bindings = module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
        if bindings.count() != PRELUDE_BINDINGS || module.entry_points.len() != 2 || !module.overrides.is_empty() {
            let offset = ["@group", "@vertex", "@fragment", "@compute", "override "]
                .iter()
                .filter_map(|word| source.text.find(word))
                .min();
            return Err(source
                .fault(offset.unwrap_or(0), "an effect has no bindings, overrides or entry points of its own")
                .into());
        }
        let uses = |name: &str| {
            let mut named = module.global_variables.iter().filter(|(_, global)| global.name.as_deref() == Some(name));
            named.any(|(handle, _)| (0..2).any(|entry| !info.get_entry_point(entry)[handle].is_empty()))
        };
        Ok(Self {
            uses_glow: uses("vecmorph_glow"),
            uses_previous: uses("vecmorph_previous"),
            wgsl: wgsl.into(),
            strength: 1.0,
        })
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
