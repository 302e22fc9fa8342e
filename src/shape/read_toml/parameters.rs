//! The `[parameters]` and `[states]` of a file.

use std::collections::HashSet;

use super::names::Names;
use crate::limits;
use crate::shape::{NamedParameter, Shape, State};
use crate::source::range;
use crate::source::toml::{Table, Value};

/// A spring with a bounce of 1 would ring for ever.
const MOST_BOUNCE: f64 = 0.95;

/// Fills in what `shape` has to do with parameters, and returns their names.
pub fn read(file: Table, shape: &mut Shape) -> Names {
    let mut names = Names::of("parameter");
    names.add("t", 0);
    for value in entries(file.get("parameters"), "parameters") {
        let parameter = parameter(value);
        if value.key.eq_ignore_ascii_case("t") {
            shape.parameters[0] = NamedParameter { name: "t".into(), ..parameter };
        } else {
            names.add(value.key, shape.parameters.len());
            shape.parameters.push(parameter);
        }
    }
    for state in entries(file.get("states"), "states") {
        let values = entries(Some(state), "parameters").into_iter();
        let values = values.filter_map(|own| Some((names.find_as(own, own.key)?, own.number(range::UNIT)? as f32)));
        shape.states.push(State { name: state.key.into(), values: values.collect() });
    }
    shape.sound_parameter = file.get("sound_parameter").and_then(|name| names.find(name)).unwrap_or(0);
    names
}

/// What a table holds, in the order written.
fn entries<'a>(table: Option<Value<'a>>, what: &str) -> Vec<Value<'a>> {
    let mut entries: Vec<_> = table.and_then(|table| table.table()).iter().flat_map(Table::values).collect();
    entries.sort_by_key(Value::offset);
    if let Some(excess) = entries.get(limits::PARAMETERS) {
        excess.refuse::<()>(format_args!("is past the limit of {} {what}", limits::PARAMETERS));
    }
    entries.truncate(limits::PARAMETERS);
    let mut seen = HashSet::new();
    for entry in entries.iter().filter(|entry| !seen.insert(entry.key.to_lowercase())) {
        entry.refuse::<()>("differs from another name only in letter case");
    }
    entries
}

fn parameter(value: Value) -> NamedParameter {
    let plain = NamedParameter::new(value.key);
    if value.key.trim().is_empty() || value.key.contains('=') {
        value.refuse::<()>("cannot be a parameter's name, which is not empty and has no \"=\"");
    }
    let Some(table) = value.as_table() else {
        return NamedParameter { default: value.number(range::UNIT).unwrap_or(0.0) as f32, ..plain };
    };
    table.allow(&[&["default", "play", "seconds", "spring", "bounce", "follow"]], &[]);
    if let (Some(_), Some(follow)) = (table.get("play"), table.get("follow")) {
        follow.refuse::<()>("cannot go with `play`; a parameter runs by itself or follows the pointer");
    }
    let seconds = table.get("seconds").and_then(|seconds| match seconds.number(range::NOT_NEGATIVE)? as f32 {
        ..1e-6 => seconds.expected("a time above 0"),
        seconds => Some(seconds),
    });
    NamedParameter {
        default: table.number_or("default", range::UNIT, plain.default),
        play: table.get("play").and_then(|play| play.keyword()),
        seconds: seconds.unwrap_or(plain.seconds),
        spring: table.number_or("spring", range::NOT_NEGATIVE, plain.spring),
        bounce: table.number_or("bounce", 0.0..=MOST_BOUNCE, plain.bounce),
        follow: table.get("follow").and_then(|follow| follow.keyword()),
        ..plain
    }
}
