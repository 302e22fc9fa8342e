//! Writes shapes as TOML for people to edit, leaving out whatever has its default.

mod group;
mod paint;
mod part;
mod parts;
pub mod spelling;

use std::path::Path;

use paint::{Images, relative};
use part::{Entry, File};

use super::{ColorSpace, Figure, NamedParameter, Part, Shape, Trim};
use crate::keyframes::ControlPoint;
use crate::source::Reference;
use crate::source::toml::{Keyword, SHAPE_FORMAT};
use crate::source::writer::{Writer, inline_table, key, numbers, quoted};

pub fn shape(shape: &Shape, folder: &Path) -> String {
    let mut out = Writer::default();
    out.key("format", if fits_format_1(shape) { 1 } else { SHAPE_FORMAT });
    if let Some(view) = shape.view {
        out.key("view", numbers([view.min.x, view.min.y, view.size().x, view.size().y]));
    }
    if let Some(Reference::BuiltIn(name)) = &shape.sound {
        out.key("sound", quoted(name));
    } else if let Some(Reference::File(sound)) = &shape.sound {
        out.key("sound", relative(sound, folder));
    }
    if shape.sound_parameter != 0 {
        out.key("sound_parameter", quoted(&shape.parameters[shape.sound_parameter].name));
    }
    let mut file = File {
        pairing: shared(shape, |part| part.pairing).flatten(),
        color_space: shared(shape, |part| part.style.color_space).unwrap_or_default(),
        images: Images { folder: folder.into(), named: Some(Vec::new()) },
    };
    if let Some(pairing) = file.pairing {
        out.key("pairing", quoted(pairing.name()));
    }
    out.keyword("color_space", file.color_space);
    for (key, text) in file.images.material(shape.material.as_ref()) {
        text.into_iter().for_each(|text| out.key(key, text));
    }
    table(&mut out, "parameters", parameters(shape));
    table(&mut out, "states", states(shape));
    if shape.groups.is_empty() || shape.points != Shape::default().points {
        shape.points.points().iter().for_each(|point| own_point(&mut out, point, &mut file));
    }
    group::write_all(&mut out, shape, &mut file);
    table(&mut out, "images", file.images.entries());
    out.0
}

fn fits_format_1(shape: &Shape) -> bool {
    let is_plain = |Part { style, .. }: &Part| {
        let has_image = style.fill.as_ref().is_some_and(|fill| fill.image().is_some());
        let is_current = style.fill_is_current || style.border_is_current;
        style.trim == Trim::WHOLE && style.color_space == ColorSpace::Srgb && !has_image && !is_current
    };
    shape.groups.is_empty()
        && shape.material.is_none()
        && shape.states.is_empty()
        && shape.parameters == Shape::default().parameters
        && shape.figures().flat_map(|figure| &figure.parts).all(is_plain)
}

/// What `get` gives for every part, if that is the same.
fn shared<T: PartialEq>(shape: &Shape, get: impl Fn(&Part) -> T) -> Option<T> {
    let mut all = shape.figures().flat_map(|figure| &figure.parts).map(get);
    all.next().filter(|first| all.all(|other| other == *first))
}

/// Left out if it has no entries.
fn table(out: &mut Writer, name: &str, entries: impl Iterator<Item = (String, String)>) {
    for (index, (own, value)) in entries.enumerate() {
        if index == 0 {
            out.line(format_args!("\n[{name}]"));
        }
        out.key(&key(&own), value);
    }
}

fn parameters(shape: &Shape) -> impl Iterator<Item = (String, String)> {
    let listed = shape.parameters.iter().filter(|own| **own != NamedParameter::new("t"));
    listed.map(|own| (own.name.clone(), parameter(own)))
}

fn states(shape: &Shape) -> impl Iterator<Item = (String, String)> {
    let value = |(index, value): &(usize, f32)| (key(&shape.parameters[*index].name), value.to_string());
    shape.states.iter().map(move |state| (state.name.clone(), inline_table(state.values.iter().map(value))))
}

fn parameter(own: &NamedParameter) -> String {
    let plain = NamedParameter::new(&own.name);
    if *own == (NamedParameter { default: own.default, ..plain.clone() }) {
        return own.default.to_string();
    }
    let number = |key, value: f32, default| (value != default).then(|| (key, value.to_string()));
    let keys = [
        number("default", own.default, plain.default),
        own.play.map(|play| ("play", quoted(play.name()))),
        number("seconds", own.seconds, plain.seconds),
        own.follow.map(|follow| ("follow", quoted(follow.name()))),
        number("spring", own.spring, plain.spring),
        number("bounce", own.bounce, plain.bounce),
    ];
    inline_table(keys.into_iter().flatten())
}

fn own_point(out: &mut Writer, point: &ControlPoint<Figure>, file: &mut File) {
    let write = |out: &mut Writer, entries: &[Entry]| {
        entries.iter().filter_map(Entry::needed).for_each(|(key, value)| out.key(key, value));
    };
    let figure = &point.value;
    out.control_point(point);
    write(out, &part::figure(figure));
    for part in &figure.parts {
        if figure.parts.len() > 1 {
            out.line("\n[[point.part]]");
        }
        let [id, opacity] = part::personal(part);
        write(out, &[id, part::geometry(part)]);
        write(out, &part::style(part, file));
        if part.style.fill.is_none() && part.style.border.is_none() {
            out.key("border", quoted("transparent"));
        }
        write(out, &[opacity]);
    }
}
