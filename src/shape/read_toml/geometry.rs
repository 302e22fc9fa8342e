//! The outlines of a part.

use super::keys::{self, Keys};
use super::paint::point;
use crate::geom::{Contour, Vec2, vec2};
use crate::limits;
use crate::shape::{Part, PartKind, path};
use crate::source::range;
use crate::source::toml::{Table, Value};

/// The first key of `table` that gives geometry.
pub fn key_in(table: Table) -> Option<Value> {
    keys::GEOMETRY.iter().find_map(|key| table.get(key))
}

/// A part with only the geometry that `table` gives. `set_text` makes outlines of words.
pub fn read(table: Table, keys: Keys, set_text: impl FnOnce(Value) -> Option<Vec<Contour>>) -> Option<Part> {
    let mut given = keys::GEOMETRY.iter().filter_map(|key| Some((*key, table.get(key)?)));
    let (key, value) = given
        .next()
        .or_else(|| table.refuse("a part needs one of `outline`, `polar`, `path`, `triangles` and `text`"))?;
    if let Some((_, second)) = given.next() {
        return second.refuse(format_args!("cannot share a part with `{key}`; give each its own [[point.part]]"));
    }
    let closed = match key {
        "outline" | "polar" => keys.get("closed").and_then(|closed| closed.boolean()),
        _ => keys.own("closed").and_then(|own| own.refuse("is for `outline` and `polar`; a path is closed by Z")),
    };
    if let Some(stray) = keys::TEXT.iter().find_map(|key| keys.own(key)).filter(|_| key != "text") {
        return stray.refuse("is for `text`");
    }
    let (kind, contours) = if key == "text" {
        (PartKind::Path, set_text(value)?)
    } else if key == "path" {
        let contours =
            path::parse(value.text()?).map_or_else(|(offset, cause)| value.refuse_at(offset, cause), Some)?;
        (PartKind::Path, contours)
    } else {
        let points = value.list(limits::VERTICES, "vertices", if key == "polar" { polar_point } else { point })?;
        if key == "triangles" && !points.len().is_multiple_of(3) {
            return value.refuse(format_args!("has {} vertices, but needs them in threes", points.len()));
        }
        let kind = if key == "triangles" { PartKind::Triangles } else { PartKind::Outline };
        (kind, vec![Contour::through(points, closed.unwrap_or(true))])
    };
    Some(Part { kind, contours, ..Part::default() })
}

fn polar_point(value: Value) -> Option<Vec2> {
    let [radius, degrees] = value.numbers("[radius, degrees]", range::ANY)?.map(f64::from);
    // Quarter turns should land exactly on the axes.
    let on_grid = |unit: f64| if unit.abs() < 1e-12 { 0.0 } else { (radius * unit) as f32 };
    Some(vec2(on_grid(degrees.to_radians().cos()), on_grid(degrees.to_radians().sin())))
}
