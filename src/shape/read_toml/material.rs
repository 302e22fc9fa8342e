//! The `material` of a file or a group, and its `uniforms`.

use std::collections::HashMap;

use super::paint::Paints;
use crate::error::Error;
use crate::limits;
use crate::shape::{Material, UniformKind, UniformValue};
use crate::source::toml::{Table, Value};
use crate::source::{Reference, Source, range};

/// By what the key says, so that each is read and checked once.
#[derive(Default)]
pub struct Materials<'a>(HashMap<&'a str, Option<Material>>);

impl<'a> Materials<'a> {
    pub fn read(&mut self, table: Table<'a>, paints: &mut Paints<'a>) -> Option<Material> {
        let Some(named) = table.get("material") else { return table.get("uniforms")?.refuse("needs a `material`") };
        let text = named.text()?;
        if self.0.len() == limits::MATERIALS && !self.0.contains_key(text) {
            return named.refuse(format_args!("is past the limit of {} different materials", limits::MATERIALS));
        }
        let mut material = self.0.entry(text).or_insert_with(|| load(table.source(), named, text, paints)).clone()?;
        for given in table.get("uniforms").and_then(|uniforms| uniforms.table()).iter().flat_map(Table::values) {
            let kind = material.uniforms().iter().find(|own| *own.name == *given.key).map(|own| own.kind);
            let Some(value) = kind.map_or(Some(0.0.into()), |kind| uniform(given, kind, paints)) else { continue };
            material
                .try_set(given.key, value)
                .unwrap_or_else(|error| _ = given.refuse::<()>(format_args!("is unknown: {error}")));
        }
        Some(material)
    }
}

/// `text` is WGSL itself, or else the name of a file or of a built-in material.
fn load(file: &Source, named: Value, text: &str, paints: &mut Paints) -> Option<Material> {
    if text.contains(['{', '\n']) {
        return match Material::parse(&Source::new(&file.path, text)) {
            Err(Error::Input(faults)) => faults.iter().find_map(|fault| {
                let lines = text.split_inclusive('\n').take(fault.line.unwrap_or(1) - 1);
                named.refuse_at(lines.map(str::len).sum(), format_args!("has a fault: {}", fault.cause))
            }),
            outcome => outcome.map_or_else(|error| named.refuse_with(error), Some),
        };
    }
    let reference = Reference::new(&file.sibling(""), text.as_ref());
    if let Reference::File(path) = &reference {
        paints.files.push(path.clone());
    }
    Material::find(&reference).map_or_else(|error| named.refuse_with(error), Some)
}

fn uniform<'a>(given: Value<'a>, kind: UniformKind, paints: &mut Paints<'a>) -> Option<UniformValue> {
    Some(match kind {
        UniformKind::Texture => (&paints.bitmap(given)?).into(),
        UniformKind::Switch => given.boolean()?.into(),
        UniformKind::Floats(3 | 4) if given.is_text() => paints.color(given)?.into(),
        UniformKind::Floats(count @ 2..) if !given.is_number() => {
            let numbers = given.list(count, "numbers", |number| Some(number.number(range::ANY)? as f32))?;
            if numbers.len() < count {
                given.expected(&format!("a list of {count} numbers"))?
            } else {
                numbers[..].into()
            }
        }
        _ => (given.number(range::ANY)? as f32).into(),
    })
}
