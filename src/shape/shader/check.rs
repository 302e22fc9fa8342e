//! Checks a user's WGSL, finds its uniforms and textures, and completes it.
//!
//! `var<uniform> speed = 2.0;` is not quite WGSL, which has no initial values for uniforms. It is read as a
//! private variable, which has, and a generated function loads it before the user's own runs. All that is added
//! goes after the user's text or within its lines, so faults keep their line numbers.

use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, GlobalVariable, Handle, Literal, Module, Scalar, TypeInner};

use super::program::Shader;
use super::size;
use super::uniform::{Uniform, UniformKind, UniformValue};
use crate::error::{Diagnostic, Result};
use crate::limits;
use crate::shape::bitmap::Bitmap;
use crate::source::Source;

const INPUTS: &str = include_str!("../../../shaders/user/inputs.wgsl");
/// Each function here is added only to a shader that calls it and has nothing of its own by that name.
const HELPERS: &str = include_str!("../../../shaders/user/helpers.wgsl");
/// The bindings before the first texture's.
const FIRST_TEXTURE: usize = 2;

/// What a shader is for.
pub struct Role {
    /// For messages, as are the next two.
    pub what: &'static str,
    pub function: &'static str,
    pub signature: &'static str,
    /// What it is given.
    pub prelude: &'static str,
    /// An entry point that calls it, if the prelude has none. It is left out of the result.
    pub trial: &'static str,
}

impl Role {
    /// The shader, and the names of the variables that running it reads.
    pub fn read(&self, source: &Source) -> Result<(Shader, Vec<String>)> {
        size::check_text(source)?;
        let mut own = Source::new(&source.path, source.text.replace("var<uniform>", "var<private>"));
        let mut given = format!("\n{}{INPUTS}const VECMORPH_UNIFORMS = {};\n", self.prelude, limits::UNIFORMS);
        let module = loop {
            let wgsl = format!("{}{given}fn vecmorph_load() {{}}\n{}", own.text, self.trial);
            match naga::front::wgsl::parse_str(&wgsl) {
                Ok(module) => break module,
                Err(error) => match helper(error.message()).filter(|helper| !given.contains(helper)) {
                    Some(helper) => given += helper,
                    None => return Err(self.fault(&own, error.labels().map(|(span, _)| span), error.message()).into()),
                },
            }
        };
        self.check_names(&own, &module)?;
        size::check_arrays(source, &module)?;

        let (mut uniforms, mut textures, mut loads) = (Vec::new(), Vec::new(), String::new());
        for (handle, global) in module.global_variables.iter() {
            let Some(span) = own_range(&own, module.global_variables.get_span(handle)) else { continue };
            let fault = |cause: String| own.fault(span.end, cause);
            let Some(uniform) = declared(source, &module, global, span.clone()).map_err(fault)? else { continue };
            let number = format!("vecmorph_inputs.numbers[{}]", uniforms.len() - textures.len());
            let name = &uniform.name;
            let _ = match uniform.kind {
                UniformKind::Floats(count) => writeln!(loads, "{name} = {number}.{};", &"xyzw"[..count]),
                UniformKind::Integer => writeln!(loads, "{name} = i32(round({number}.x));"),
                UniformKind::Switch => writeln!(loads, "{name} = {number}.x >= 0.5;"),
                UniformKind::Texture => {
                    textures.push(span.start);
                    Ok(())
                }
            };
            uniforms.push(uniform);
            for (count, most, what) in [
                (uniforms.len() - textures.len(), limits::UNIFORMS, "uniforms"),
                (textures.len(), limits::TEXTURES, "textures"),
            ] {
                if count > most {
                    return Err(fault(format!("this is past the limit of {most} {what}")).into());
                }
            }
        }
        let mut bindings: Vec<_> = textures.into_iter().zip(FIRST_TEXTURE..).collect();
        bindings.sort_unstable();
        for (start, binding) in bindings.into_iter().rev() {
            own.text.insert_str(start, &format!("@group(1) @binding({binding}) "));
        }
        let wgsl = format!("{}{given}fn vecmorph_load() {{\n{loads}}}\n", own.text);
        let read = self.validate(&own, &(wgsl.clone() + self.trial))?;
        Ok((Shader::new(source, wgsl, uniforms), read))
    }

    /// Refuses what would clash with the rest of a pipeline.
    fn check_names(&self, own: &Source, module: &Module) -> Result<(), Diagnostic> {
        let functions =
            module.functions.iter().map(|(handle, own)| (own.name.as_deref(), module.functions.get_span(handle)));
        let constants =
            module.constants.iter().map(|(handle, own)| (own.name.as_deref(), module.constants.get_span(handle)));
        let globals = module
            .global_variables
            .iter()
            .map(|(handle, own)| (own.name.as_deref(), module.global_variables.get_span(handle)));
        for (name, span) in functions.chain(constants).chain(globals) {
            // A material shares a module with the shader that draws shapes, which calls WGSL's own.
            if let (Some(name), Some(range), false) = (name, own_range(own, span), self.trial.is_empty())
                && naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(&name)
            {
                return Err(own.fault(range.start, format!("`{name}` is built into WGSL; give yours another name")));
            }
        }
        if module.entry_points.iter().any(|entry| !entry.name.starts_with("vecmorph_")) || !module.overrides.is_empty()
        {
            let words = ["@vertex", "@fragment", "@compute", "override "];
            let offset = words.iter().filter_map(|word| own.text.find(word)).min();
            return Err(
                own.fault(offset.unwrap_or(0), format!("{} has no overrides or entry points of its own", self.what))
            );
        }
        Ok(())
    }

    fn validate(&self, own: &Source, wgsl: &str) -> Result<Vec<String>, Diagnostic> {
        let module = naga::front::wgsl::parse_str(wgsl)
            .map_err(|error| self.fault(own, error.labels().map(|(span, _)| span), error.message()))?;
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(|error| {
                let causes =
                    std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
                let cause = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
                self.fault(own, error.spans().map(|(span, _)| *span), &cause)
            })?;
        let is_read = |handle: Handle<GlobalVariable>| {
            (0..module.entry_points.len()).any(|entry| !info.get_entry_point(entry)[handle].is_empty())
        };
        let read = module.global_variables.iter().filter(|(handle, _)| is_read(*handle));
        Ok(read.filter_map(|(_, global)| global.name.clone()).collect())
    }

    fn fault(&self, own: &Source, spans: impl Iterator<Item = naga::Span>, cause: &str) -> Diagnostic {
        let wanted = format!("{} must define `{}`", self.what, self.signature);
        match spans.filter_map(|span| own_range(own, span)).min_by_key(|range| range.len()) {
            Some(range) => own.fault(range.start, cause),
            // This is all that naga says when it reaches its own limit.
            None if cause.starts_with("internal") => Diagnostic::new(&own.path, "brackets are nested too deep to read"),
            None if cause.starts_with("expected") && !cause.contains("argument") => {
                own.fault(own.text.trim_end().len(), format!("is something left unfinished? {cause}"))
            }
            None => match own.text.find(&format!("fn {}(", self.function)) {
                Some(start) => own.fault(start, wanted),
                None => Diagnostic::new(&own.path, wanted),
            },
        }
    }
}

fn own_range(own: &Source, span: naga::Span) -> Option<Range<usize>> {
    span.to_range().filter(|range| range.start < own.text.len())
}

/// The helper that an error says is missing.
fn helper(error: &str) -> Option<&'static str> {
    let name = error.strip_prefix("no definition in scope for identifier: `")?.strip_suffix('`')?;
    HELPERS.split_inclusive("\n}\n").find(|helper| helper.contains(&format!("\nfn {name}(")))
}

/// The uniform that a variable of the user's is, if it is one.
fn declared(
    source: &Source,
    module: &Module,
    global: &GlobalVariable,
    span: Range<usize>,
) -> Result<Option<Uniform>, String> {
    let name = global.name.as_deref().unwrap_or_default();
    let comment = source
        .text
        .get(span.end..)
        .and_then(|rest| rest.lines().next()?.split_once("//"))
        .map_or("", |(_, comment)| comment);
    let is_uniform = source.text.get(span).is_some_and(|text| text.contains("var<uniform>"));
    let kind = match (global.space, &module.types[global.ty].inner) {
        _ if global.binding.is_some() => {
            return Err(format!("`{name}` is bound for you; leave out @group and @binding"));
        }
        (AddressSpace::Private, _) if !is_uniform => return Ok(None),
        (AddressSpace::Private, TypeInner::Scalar(Scalar::F32)) => UniformKind::Floats(1),
        (AddressSpace::Private, TypeInner::Vector { size, scalar: Scalar::F32 }) => UniformKind::Floats(*size as usize),
        (AddressSpace::Private, TypeInner::Scalar(Scalar::I32)) => UniformKind::Integer,
        (AddressSpace::Private, TypeInner::Scalar(Scalar::BOOL)) => UniformKind::Switch,
        (AddressSpace::Private, _) => {
            return Err(format!("`{name}` must be an f32, a vector of them, an i32 or a bool"));
        }
        (
            AddressSpace::Handle,
            TypeInner::Image {
                dim: naga::ImageDimension::D2,
                arrayed: false,
                class: naga::ImageClass::Sampled { kind: naga::ScalarKind::Float, multi: false },
            },
        ) => UniformKind::Texture,
        (_, TypeInner::Sampler { .. }) => {
            return Err(format!("`{name}` is not needed; read a texture with `sample(texture, uv)`"));
        }
        _ => return Err(format!("`{name}` must be a `var<uniform>` or a `texture_2d<f32>`")),
    };
    let mut numbers = Vec::new();
    global.init.into_iter().for_each(|init| flatten(module, init, &mut numbers));
    let value = match (kind, comment.split('"').nth(1)) {
        (UniformKind::Texture, Some(file)) => {
            (&Bitmap::load(source.sibling(file)).map_err(|error| error.to_string())?).into()
        }
        (UniformKind::Texture, None) => UniformValue::Texture(None),
        _ => numbers[..].into(),
    };
    Ok(Some(Uniform { name: name.into(), kind, range: range(comment, kind, &numbers), value }))
}

/// Appends the numbers of a constant.
fn flatten(module: &Module, constant: Handle<Expression>, numbers: &mut Vec<f32>) {
    match &module.global_expressions[constant] {
        Expression::Literal(Literal::F32(number)) => numbers.push(*number),
        Expression::Literal(Literal::I32(number)) => numbers.push(*number as f32),
        Expression::Literal(Literal::Bool(is_on)) => numbers.push((*is_on).into()),
        Expression::Constant(other) => flatten(module, module.constants[*other].init, numbers),
        Expression::Compose { components, .. } => components.iter().for_each(|part| flatten(module, *part, numbers)),
        Expression::Splat { size, value } => (0..*size as usize).for_each(|_| flatten(module, *value, numbers)),
        Expression::ZeroValue(zero) => {
            let count = module.types[*zero].inner.vector_size_and_scalar().and_then(|(size, _)| size);
            numbers.resize(numbers.len() + count.map_or(1, |size| size as usize), 0.0);
        }
        _ => {}
    }
}

/// The "A to B" in a comment, or else a range that has room around the initial `numbers`.
fn range(comment: &str, kind: UniformKind, numbers: &[f32]) -> RangeInclusive<f32> {
    let words: Vec<_> = comment
        .split_whitespace()
        .map(|word| word.trim_matches(['(', ')', ',', ';', ':']).trim_end_matches('.'))
        .collect();
    let stated = words.windows(3).filter(|words| words[1] == "to").find_map(|words| {
        let (least, most): (f32, f32) = (words[0].parse().ok()?, words[2].parse().ok()?);
        (least < most && (most - least).is_finite()).then_some(least..=most)
    });
    let largest = numbers.iter().fold(0f32, |largest, number| largest.max(number.abs()));
    let most = match kind {
        UniformKind::Integer => (2.0 * largest).max(8.0),
        _ if largest <= 1.0 => 1.0,
        _ => 2.0 * largest,
    };
    stated.unwrap_or(if numbers.iter().any(|number| *number < 0.0) { -most..=most } else { 0.0..=most })
}
