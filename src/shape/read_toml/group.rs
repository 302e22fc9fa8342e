//! Groups: their settings, their channels and their links to each other.

use glam::Vec4;

use super::figures::Figures;
use super::keys::{Place, given};
use super::names::Names;
use super::part::Reader;
use super::track::{Points, Track};
use crate::geom::{Rect, Vec2, vec2};
use crate::keyframes::Keyed;
use crate::limits;
use crate::shape::{Channel, Group, Matte, Property, Tree};
use crate::source::range::{self, Range};
use crate::source::toml::{Keyword, Table, Value};

#[derive(Clone, Copy, PartialEq)]
enum MaskType {
    Alpha,
    Luminance,
}

impl Keyword for MaskType {
    const NAMES: &[(&str, Self)] = &[("alpha", Self::Alpha), ("luminance", Self::Luminance)];
}

/// The groups of included SVG files, each file's with the index of the table that names it, and then those
/// that are `listed`. So a drawing lies under the children that the file gives it.
pub fn read_all<'a>(reader: &mut Reader<'a>, listed: Value<'a>, parameters: &Names) -> Option<Vec<Group>> {
    let tables = listed.tables()?;
    let too_many =
        |table: &Table| table.refuse(format_args!("this group is past the limit of {} groups", limits::GROUPS));
    if let Some(excess) = tables.get(limits::GROUPS) {
        return too_many(excess);
    }
    let (mut groups, mut owners, mut own) = (Vec::new(), Vec::new(), Vec::new());
    for (index, table) in tables.iter().enumerate() {
        let (group, mut grafts) = read(reader, *table, parameters).unzip();
        grafts.iter_mut().flatten().flat_map(Group::links_mut).for_each(|link| *link += groups.len());
        groups.extend(grafts.unwrap_or_default());
        owners.resize(groups.len(), index);
        own.push(group);
        if groups.len() + tables.len() > limits::GROUPS {
            return too_many(table);
        }
    }
    let (first, is_whole) = (groups.len(), own.iter().all(Option::is_some));
    let mut names = Names::of("group");
    for (index, (group, table)) in own.into_iter().zip(&tables).enumerate() {
        let id = id(*table);
        if let Some(repeat) = id.filter(|id| id.text().is_some_and(|name| !names.add(name, first + index))) {
            repeat.refuse::<()>("is that of an earlier group; each needs its own");
        }
        groups.push(Group { id: id.and_then(|id| id.text()).map(String::from), ..group.unwrap_or_default() });
    }
    for (index, (graft, owner)) in groups.iter_mut().zip(&owners).enumerate() {
        graft.parent.get_or_insert(first + owner);
        graft.id.take_if(|id| !names.add(id, index));
    }
    groups[first..].iter_mut().zip(&tables).for_each(|(group, table)| link(group, *table, &names));
    match Tree::new(&groups, reader.shape.parameters.len()) {
        Ok(_) => is_whole.then_some(groups),
        Err(fault) => {
            let table = tables[owners.get(fault.group).copied().unwrap_or_else(|| fault.group - first)];
            match table.get(fault.key) {
                Some(link) => link.refuse(fault.cause),
                None => table.refuse(format_args!("`{}` {}", fault.key, fault.cause)),
            }
        }
    }
}

/// The group's name, which its points may give as well.
fn id(group: Table) -> Option<Value> {
    let points = group.get("point").and_then(|listed| listed.tables()).unwrap_or_default();
    let mut ids = [group].into_iter().chain(points).filter_map(|table| table.get("id"));
    let first = ids.next()?;
    ids.find(|other| other.text() != first.text()).map_or(Some(first), |other| {
        other.refuse("names the whole group here, so it cannot change; a part's goes under [[group.point.part]]")
    })
}

fn flag(table: Table, key: &str) -> Option<bool> {
    table.get(key)?.boolean()
}

fn link(group: &mut Group, table: Table, names: &Names) {
    let find = |key| names.find(table.get(key)?);
    let matte = |key, inverted| Some(Matte { group: find(key)?, inverted: flag(table, inverted).unwrap_or(false) });
    (group.parent, group.attach) = (find("parent"), find("attach"));
    (group.clip, group.mask) = (matte("clip", "clip_inverted"), matte("mask", "mask_inverted"));
    group.masks_by_luminance = table.get("mask_type").and_then(|kind| kind.keyword()) == Some(MaskType::Luminance);
    for (key, needed) in [("clip_inverted", "clip"), ("mask_inverted", "mask"), ("mask_type", "mask")] {
        if let (Some(stray), None) = (table.get(key), table.get(needed)) {
            stray.refuse::<()>(format_args!("needs a `{needed}`"));
        }
    }
}

/// A group without its name and links, and the groups of its SVG file.
fn read<'a>(reader: &mut Reader<'a>, table: Table<'a>, parameters: &Names) -> Option<(Group, Vec<Group>)> {
    reader.check(table, Place::Group);
    if table.is_hopeless() {
        return None;
    }
    let (parameter, second_parameter) = match table.get("parameter") {
        None => (Some(0), None),
        Some(one) if one.as_list().is_none() => (parameters.find(one), None),
        Some(list) if list.as_list()?.len() == 1 => (parameters.find(list.as_list()?.next()?), None),
        Some(pair) => match pair.tuple("a name, or a list of two")?.map(|name| parameters.find(name)) {
            [Some(first), Some(second)] if first == second => return pair.expected("two different names"),
            [first, second] => (first, Some(second)),
        },
    };
    if let (Some(ease), Some(mut points)) = (table.get("ease"), table.get("point").and_then(|own| own.as_list())) {
        points.try_for_each(|_| reader.count_bytes(ease))?;
    }
    let points = Points::read(table, second_parameter.is_some())?;
    for point in &points.all {
        reader.check(point.value, Place::GroupPoint);
    }
    let mut group = Group {
        parameter: parameter.unwrap_or(0),
        second_parameter: second_parameter.flatten(),
        range: table.get("range").and_then(stretch).unwrap_or(Group::ALWAYS),
        hidden: flag(table, "hidden").unwrap_or(false),
        collides: flag(table, "collides").unwrap_or(true),
        blend: table.get("blend").and_then(|blend| blend.keyword()).unwrap_or_default(),
        isolated: flag(table, "isolated").unwrap_or(false),
        material: reader.materials.read(table, &mut reader.paints),
        ..Group::default()
    };
    let figures = Figures::plan(&points)?;
    let unfolded = |key| points.track(key).filter(|_| !figures.holds(key));
    let channels = Property::ALL.into_iter().filter_map(|(property, key, _)| Some((property, unfolded(key)?)));
    group.channels = channels.filter_map(|(property, track)| channel(reader, &points, property, &track)).collect();
    [group.fill, group.border] = ["fill", "border"].map(|key| {
        points.keyed(&unfolded(key)?, |point| Some(reader.paints.paint(given(point.value, key)?, || Rect::EMPTY)))
    });
    for table in points.all.iter().map(|point| point.value).chain([table]) {
        match table.get("curve") {
            Some(curve) if points.is_grid => curve.refuse("is for groups with one parameter")?,
            Some(curve) if table.get("position").is_none() => curve.refuse("needs a `position` beside it")?,
            _ => {}
        }
    }
    if let Some(idle) = figures.idle_key() {
        reader.warn(idle, "does nothing, since this group has no parts; its children keep their own");
    }
    if let Some(svg) = figures.lone_svg() {
        let drawing = reader.drawing(svg)?;
        reader.count(svg, drawing.figures().map(|figure| figure.vertex_count()).sum())?;
        group.figures = drawing.points.clone().into();
        return Some((group, drawing.groups.clone()));
    }
    Some((Group { figures: figures.read(reader)?, ..group }, Vec::new()))
}

fn stretch(value: Value) -> Option<[f32; 2]> {
    let [from, to] = value.numbers("[from, to]", range::UNIT)?;
    if from <= to { Some([from, to]) } else { value.expected("[from, to], with the lower number first") }
}

fn channel<'a>(reader: &Reader, points: &Points<'a>, property: Property, track: &Track<'a>) -> Option<Channel> {
    let keys: Keyed<Vec4> = points.keyed(track, |point| {
        let value = point.value.get(property.name())?;
        match property {
            Property::ShadowColor => reader.paints.color(value).map(|color| color.to_array().into()),
            _ => numbers(value, property),
        }
    })?;
    let curve = |table: Table| {
        let [x1, y1, x2, y2] = table.get("curve")?.numbers("[x1, y1, x2, y2]", range::ANY)?;
        Some([vec2(x1, y1), vec2(x2, y2)])
    };
    let ways = track.0[..track.0.len() - 1].iter().filter(|_| property == Property::Position);
    let curves: Vec<_> = ways.map(|point| curve(point.value).unwrap_or_default()).collect();
    let is_curved = curves.iter().any(|curve| *curve != [Vec2::ZERO; 2]);
    Some(Channel { property, keys, curves: if is_curved { curves } else { Vec::new() } })
}

fn numbers(value: Value, property: Property) -> Option<Vec4> {
    let range: Range = property.range();
    let one = || Some(value.number(range.clone())? as f32);
    let pair = |form| value.numbers::<2>(form, range.clone()).map(|numbers| Channel::value(&numbers));
    match property {
        Property::Scale if value.is_number() => Some(Channel::value(&[one()?; 2])),
        Property::Skew if value.is_number() => Some(Vec4::X * one()?),
        Property::Scale | Property::Skew => pair("a number, or [x, y]"),
        Property::Position | Property::Origin => pair("[x, y]"),
        Property::Trim => pair("[start, end]"),
        Property::Shadow if value.as_list().is_some_and(|list| list.len() == 2) => pair("[x, y]"),
        Property::Shadow => {
            let [x, y, blur] = value.tuple("[x, y, blur]")?;
            let numbers = [x.number(range.clone())?, y.number(range)?, blur.number(Property::Blur.range())?];
            Some(Channel::value(&numbers.map(|number| number as f32)))
        }
        _ => Some(Vec4::X * one()?),
    }
}
