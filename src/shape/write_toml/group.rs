//! Groups. A key that is still goes on the group, and keys that share an anchor and an easing share a point.

use std::collections::{BTreeMap, HashSet};

use glam::Vec4;

use super::paint::{Images, color};
use super::part::File;
use super::parts::{self, FigureLines, Lines};
use crate::geom::Vec2;
use crate::keyframes::{Ease, Keyed};
use crate::shape::{Channel, Group, Property, Shape};
use crate::source::toml::Keyword;
use crate::source::writer::{self, Writer, numbers, quoted};

pub fn write_all(out: &mut Writer, shape: &Shape, file: &mut File) {
    let ids = ids(&shape.groups);
    for (group, id) in shape.groups.iter().zip(&ids) {
        out.line("\n[[group]]");
        if let Some(id) = id {
            out.key("id", quoted(id));
        }
        let given = settings(shape, group, &ids)
            .into_iter()
            .chain(file.images.material(group.material.as_ref()))
            .filter_map(|(key, text)| Some((key, text?)));
        given.for_each(|(key, text)| out.key(key, text));
        Tables::of(group, file).write(out);
    }
}

/// A name of its own for each group that has one, or that another links to.
pub fn ids(groups: &[Group]) -> Vec<Option<String>> {
    let links =
        |group: &Group| [group.parent, group.attach, group.clip.map(|to| to.group), group.mask.map(|to| to.group)];
    let linked: HashSet<_> = groups.iter().flat_map(links).flatten().collect();
    let mut taken = HashSet::new();
    let mut ids: Vec<_> = groups.iter().map(|group| group.id.clone().filter(|id| taken.insert(id.clone()))).collect();
    for (index, (id, group)) in ids.iter_mut().zip(groups).enumerate() {
        if id.is_none() && (group.id.is_some() || linked.contains(&index)) {
            let mut name = format!("{}-{}", group.id.as_deref().unwrap_or("group"), index + 1);
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            *id = Some(name);
        }
    }
    ids
}

/// The keys that only a group can have, but for its `id`. Each is `None` where it has its default.
pub fn settings(shape: &Shape, group: &Group, ids: &[Option<String>]) -> [(&'static str, Option<String>); 13] {
    let name = |index: usize| quoted(ids[index].as_deref().unwrap_or_default());
    let parameter = |index: usize| quoted(&shape.parameters[index].name);
    let yes = |is_so: bool| is_so.then(|| true.to_string());
    let parameters = match group.second_parameter {
        Some(second) => Some(format!("[{}, {}]", parameter(group.parameter), parameter(second))),
        None => (group.parameter != 0).then(|| parameter(group.parameter)),
    };
    [
        ("parent", group.parent.map(name)),
        ("attach", group.attach.map(name)),
        ("parameter", parameters),
        ("range", (group.range != Group::ALWAYS).then(|| numbers(group.range.map(|end| end.clamp(0.0, 1.0))))),
        ("clip", group.clip.map(|clip| name(clip.group))),
        ("clip_inverted", yes(group.clip.is_some_and(|clip| clip.inverted))),
        ("mask", group.mask.map(|mask| name(mask.group))),
        ("mask_inverted", yes(group.mask.is_some_and(|mask| mask.inverted))),
        ("mask_type", (group.mask.is_some() && group.masks_by_luminance).then(|| quoted("luminance"))),
        ("hidden", yes(group.hidden)),
        ("collides", (!group.collides).then(|| false.to_string())),
        ("blend", (group.blend != Default::default()).then(|| quoted(group.blend.name()))),
        ("isolated", yes(group.isolated)),
    ]
}

/// Each channel and animated paint, by its key. The curves of a position are a key that some points lack.
pub fn channels(group: &Group, images: &mut Images) -> Vec<(&'static str, Keyed<Option<String>>)> {
    let mut all = Vec::new();
    for (key, paints) in [("fill", &group.fill), ("border", &group.border)] {
        all.extend(paints.as_ref().map(|paints| (key, paints.map(|paint| Some(images.paint(paint.as_ref()))))));
    }
    for Channel { property, keys, curves } in &group.channels {
        all.push((property.name(), keys.map(|numbers| Some(value(*property, *numbers)))));
        if !curves.is_empty() {
            let mut ways = curves.iter().take(keys.values().count() - 1);
            let curve = |[out, into]: &[Vec2; 2]| numbers([out.x, out.y, into.x, into.y]);
            all.push(("curve", keys.map(|_| ways.next().filter(|way| **way != [Vec2::ZERO; 2]).map(curve))));
        }
    }
    all
}

/// The keys of a group and of its points.
#[derive(Default)]
struct Tables {
    is_grid: bool,
    group: FigureLines,
    /// By the bits of the anchor's y and x, which rise as those do, and by the easing.
    points: BTreeMap<([u32; 2], String), FigureLines>,
}

impl Tables {
    fn of(group: &Group, file: &mut File) -> Self {
        let mut tables = Self { is_grid: group.second_parameter.is_some(), ..Self::default() };
        let (shared, figures) = parts::lines(group, file);
        for (index, lines) in figures.into_iter().enumerate() {
            *tables.table(&group.figures, index) = lines;
        }
        tables.group.own.extend(shared);
        for (key, texts) in channels(group, &mut file.images) {
            for (index, text) in texts.values().enumerate() {
                tables.table(&texts, index).own.extend(text.clone().map(|text| (key, text)));
            }
        }
        tables
    }

    /// Where the value of `keyed` with that index goes.
    fn table<T>(&mut self, keyed: &Keyed<T>, index: usize) -> &mut FigureLines {
        let (at, ease) = match keyed {
            _ if keyed.is_still() => return &mut self.group,
            Keyed::Line(line) => (Vec2::X * line.points()[index].at, &line.points()[index].ease),
            Keyed::Grid(grid) => (grid.points()[index].at, &grid.points()[index].ease),
        };
        self.points.entry(([at.y, at.x].map(|at| (at + 0.0).to_bits()), ease.to_string())).or_default()
    }

    fn write(self, out: &mut Writer) {
        let write = |out: &mut Writer, lines: &Lines| lines.iter().for_each(|(key, text)| out.key(key, text));
        let table = |out: &mut Writer, name, lines: &FigureLines| {
            write(out, &lines.own);
            for part in &lines.parts {
                out.line(format_args!("\n[[{name}.part]]"));
                write(out, part);
            }
        };
        // The group gives the easing that most points have, where that saves lines.
        let linear = Ease::Linear.to_string();
        let mut counts = BTreeMap::from([(&linear, 1)]);
        self.points.keys().for_each(|(_, ease)| *counts.entry(ease).or_default() += 1);
        let usual = counts.iter().filter(|(_, count)| **count > counts[&linear]).max_by_key(|(_, count)| **count);
        let usual = usual.map_or(&linear, |(ease, _)| ease);
        if *usual != linear {
            out.key("ease", quoted(usual));
        }
        table(out, "group", &self.group);
        for ((at, ease), lines) in &self.points {
            let [y, x] = at.map(f32::from_bits);
            out.line("\n[[group.point]]");
            out.key("at", if self.is_grid { numbers([x, y]) } else { x.to_string() });
            if ease != usual {
                out.key("ease", quoted(ease));
            }
            table(out, "group.point", lines);
        }
    }
}

/// A number out of range is drawn as the nearest in range, and so written as that.
fn value(property: Property, numbers: Vec4) -> String {
    let within = |property: Property, number: f32| {
        f64::from(number).clamp(*property.range().start(), *property.range().end()) as f32 + 0.0
    };
    let [x, y, z, w] = numbers.to_array().map(|number| within(property, number));
    match property {
        Property::ShadowColor => color([x, y, z, w].into()),
        Property::Shadow => writer::numbers([x, y, within(Property::Blur, z)]),
        Property::Scale if x == y => x.to_string(),
        Property::Skew if y == 0.0 => x.to_string(),
        _ if property.width() == 2 => writer::numbers([x, y]),
        _ => x.to_string(),
    }
}
