//! Reads TOML shape files.

mod figures;
mod geometry;
mod group;
mod keys;
mod lettering;
mod material;
mod names;
mod paint;
mod parameters;
mod part;
mod track;

use keys::{Keys, Place};
use part::Reader;

use super::{Figure, Paint, Part, Shape};
use crate::color::Color;
use crate::geom::Rect;
use crate::source::toml::Table;
use crate::source::{Reference, range};

pub fn shape(file: Table) -> Option<Shape> {
    if let Some(duration) = file.get("duration") {
        return duration.refuse("makes this file a sound, but a shape is needed here");
    }
    if let Some(kind) = file.get("kind") {
        return kind.refuse(format_args!("says that this file is a {:?}, but a shape is needed here", kind.text()?));
    }
    let mut reader = Reader::new(file);
    reader.check(file, Place::File);
    let parameters = parameters::read(file, &mut reader.shape);
    let view = file.get("view").and_then(paint::rect);
    let sound = file.get("sound").and_then(|sound| sound.text());
    let sound = sound.map(|name| Reference::new(&file.source().sibling(""), name.as_ref()));
    reader.shape.material = reader.materials.read(file, &mut reader.paints);
    let mut first_view = None;
    let points = match (file.get("point"), file.get("group")) {
        (None, Some(_)) => Some(Shape::default().points),
        _ => file.keyframes(|point| figure(&mut reader, point, &mut first_view)),
    };
    let groups = file.get("group").map_or(Some(Vec::new()), |listed| group::read_all(&mut reader, listed, &parameters));
    reader.shape.includes.append(&mut reader.paints.files);
    Some(Shape { points: points?, groups: groups?, view: view.or(first_view), sound, ..reader.shape }.settled())
}

/// One of the file's own points, which stands by itself. `view` is that of the first SVG file.
fn figure<'a>(reader: &mut Reader<'a>, point: Table<'a>, view: &mut Option<Rect>) -> Option<Figure> {
    let keys = Keys { own: Some(point), inherited: &[] };
    let parts = if point.get("svg").is_some() || point.get("part").is_some() {
        reader.check(point, Place::PointWithParts);
        let unchanged = Keys { own: None, inherited: &[] };
        let included = point.get("svg").map_or(Some(Vec::new()), |svg| reader.include(svg, unchanged, view));
        let tables = point.get("part").map_or(Some(Vec::new()), |listed| listed.tables())?;
        tables.iter().for_each(|table| reader.check(*table, Place::Part));
        let parts: Vec<_> = tables.into_iter().map(|table| own_part(reader, table)).collect();
        included?.into_iter().map(Some).chain(parts).collect()
    } else {
        reader.check(point, Place::PointWithOnePart);
        let has_part = keys::PART.iter().copied().flatten().any(|key| point.get(key).is_some());
        if has_part { own_part(reader, point).map(|part| vec![part]) } else { Some(Vec::new()) }
    };
    let (copies, spin) = (part::copies(keys), point.number_or("spin", range::ANY, 0.0));
    Some(Figure { parts: parts?, copies, spin })
}

fn own_part<'a>(reader: &mut Reader<'a>, table: Table<'a>) -> Option<Part> {
    let mut part = reader.part(table, Keys { own: Some(table), inherited: &[] })?;
    if part.style.fill.is_none() {
        part.style.border.get_or_insert(Paint::Solid(Color::WHITE));
    }
    Some(part)
}
