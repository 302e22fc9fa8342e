//! The paints, border, trim and copies of what is selected, wherever in the model each is kept.

use glam::Vec4;
use vecmorph::prelude::*;
use vecmorph::shape::{Channel, Copies, Figure, Paint, Pairing, Part, Property, Style};

use super::keying::{self, Aim};
use super::stance::Stance;
use super::{Owner, Selection, has_parts, values, values_mut, vertices};

#[derive(Clone, Default, PartialEq)]
pub struct Look {
    pub style: Style,
    pub pairing: Option<Pairing>,
    pub copies: Copies,
    pub spin: f32,
}

/// Where a group stores a field that has keyframes of its own.
#[derive(Clone, Copy)]
enum Storage {
    Fill,
    Border,
    Channel(Property, fn(&Look) -> [f32; 2]),
    /// It can change only with the outline.
    Figures,
}

/// A field, by how to copy it from one look to another.
type Field = (fn(&Look, &mut Look), Storage);

const FIELDS: &[Field] = &[
    (|a, b| (b.style.fill, b.style.fill_is_current) = (a.style.fill.clone(), a.style.fill_is_current), Storage::Fill),
    (
        |a, b| (b.style.border, b.style.border_is_current) = (a.style.border.clone(), a.style.border_is_current),
        Storage::Border,
    ),
    (
        |a, b| b.style.stroke.width = a.style.stroke.width,
        Storage::Channel(Property::BorderWidth, |a| [a.style.stroke.width, 0.0]),
    ),
    (
        |a, b| b.style.stroke.dash_offset = a.style.stroke.dash_offset,
        Storage::Channel(Property::DashOffset, |a| [a.style.stroke.dash_offset, 0.0]),
    ),
    (
        |a, b| (b.style.trim.start, b.style.trim.end) = (a.style.trim.start, a.style.trim.end),
        Storage::Channel(Property::Trim, |a| [a.style.trim.start, a.style.trim.end]),
    ),
    (
        |a, b| b.style.trim.offset = a.style.trim.offset,
        Storage::Channel(Property::TrimOffset, |a| [a.style.trim.offset, 0.0]),
    ),
    (|a, b| b.copies.count = a.copies.count, Storage::Channel(Property::Copies, |a| [a.copies.count, 0.0])),
    (|a, b| b.copies.scale = a.copies.scale, Storage::Channel(Property::CopyScale, |a| [a.copies.scale, 0.0])),
    (|a, b| b.copies.spread = a.copies.spread, Storage::Channel(Property::CopySpread, |a| [a.copies.spread, 0.0])),
    (|a, b| b.spin = a.spin, Storage::Channel(Property::Spin, |a| [a.spin, 0.0])),
    (|a, b| b.style.stroke.dash.clone_from(&a.style.stroke.dash), Storage::Figures),
    (|a, b| b.style.opacity = a.style.opacity, Storage::Figures),
];
/// These cannot be blended, so they are never recorded.
const SETTINGS: &[fn(&Look, &mut Look)] = &[
    |a, b| b.style.fill_rule = a.style.fill_rule,
    |a, b| b.style.stroke.units = a.style.stroke.units,
    |a, b| b.style.stroke.join = a.style.stroke.join,
    |a, b| b.style.stroke.cap = a.style.stroke.cap,
    |a, b| b.style.trim.each = a.style.trim.each,
    |a, b| b.pairing = a.pairing,
];

/// Some parts of one layer, or with `None`, all of them.
pub type Target = (Owner, Option<Vec<usize>>);

/// A group with no parts stands for those in it.
fn targets<'a>(
    shape: &'a Shape,
    stance: &'a Stance,
    selection: &'a Selection,
) -> Box<dyn Iterator<Item = Target> + 'a> {
    let is_painted = move |group: &usize| has_parts(shape, Some(*group));
    match selection {
        Selection::Vertices(owner, places) => {
            Box::new(std::iter::once((*owner, (!places.is_empty()).then(|| vertices::parts_of(places)))))
        }
        Selection::Layers(groups) => {
            let members =
                move |group: &usize| stance.family(*group).iter().take(if is_painted(group) { 1 } else { usize::MAX });
            Box::new(groups.iter().flat_map(members).copied().filter(is_painted).map(|own| (Some(own), None)))
        }
    }
}

impl Look {
    fn of(figure: &Figure, part: &Part) -> Self {
        let mut style = part.style.clone();
        // This is how a file's own part with no paint is spelt.
        style.border.take_if(|border| style.fill.is_none() && *border == Paint::Solid(Color::TRANSPARENT));
        Self { style, pairing: part.pairing, copies: figure.copies, spin: figure.spin }
    }

    /// The first target of a selection, with its look and the part that has it.
    pub fn of_selection(shape: &Shape, stance: &Stance, selection: &Selection) -> Option<(Target, Self, Part)> {
        let target = targets(shape, stance, selection).next()?;
        Self::shown(shape, stance, &target).map(|(look, part)| (target, look, part))
    }

    /// That of a target's first part, as it shows now.
    pub fn shown(shape: &Shape, stance: &Stance, (owner, parts): &Target) -> Option<(Self, Part)> {
        let figure = stance.rough_figure(shape, *owner);
        let part = figure.parts.get(parts.as_ref().map_or(0, |parts| parts[0]))?;
        let (mut look, at) = (Self::of(&figure, part), stance.at(shape, *owner));
        if let Some(group) = owner.map(|group| &shape.groups[group]) {
            let (settings, style) = (group.settings_at(at), &mut look.style);
            group.fill.iter().for_each(|paints| style.fill = keying::paint_at(paints, at));
            group.border.iter().for_each(|paints| style.border = keying::paint_at(paints, at));
            style.stroke.width = settings.border_width.unwrap_or(style.stroke.width);
            style.stroke.dash_offset = settings.dash_offset.unwrap_or(style.stroke.dash_offset);
            (style.trim, look.copies) = (settings.trim(style.trim), settings.copies(look.copies));
            look.spin = group.channel(Property::Spin).map_or(look.spin, |spin| spin.at(at).x);
        }
        Some((look, part.clone()))
    }

    fn agrees(&self, other: &Self, copy: fn(&Self, &mut Self)) -> bool {
        let mut probe = self.clone();
        copy(other, &mut probe);
        probe == *self
    }

    /// Copies one field to the chosen parts of a figure.
    fn paint(&self, figure: &mut Figure, parts: &Option<Vec<usize>>, copy: fn(&Self, &mut Self)) {
        for index in parts.clone().unwrap_or_else(|| (0..figure.parts.len()).collect()) {
            let Some(mut own) = figure.parts.get(index).map(|part| Self::of(figure, part)) else { continue };
            let (part, before) = (&mut figure.parts[index], own.style.clone());
            copy(self, &mut own);
            for vertex in part.vertices_mut() {
                let slots = [
                    (&mut vertex.fill, &before.fill, &own.style.fill),
                    (&mut vertex.border, &before.border, &own.style.border),
                ];
                for (slot, old, _) in
                    slots.into_iter().filter(|(_, old, new)| old != new && **new == Some(Paint::PerVertex))
                {
                    *slot = old.as_ref().map_or(Color::WHITE, |old| old.color_at(vertex.at, *slot).to_bytes().into());
                }
            }
            (part.style, part.pairing, figure.copies, figure.spin) = (own.style, own.pairing, own.copies, own.spin);
        }
    }

    /// As [`apply`](Self::apply), for each target of a selection.
    pub fn apply_to_all(&self, before: &Self, shape: &mut Shape, stance: &Stance, selection: &Selection) -> Result<()> {
        let targets: Vec<_> = targets(shape, stance, selection).collect();
        targets.iter().try_for_each(|target| self.apply(before, shape, stance, target))
    }

    /// Gives `target` each field in which this differs from `before`.
    pub fn apply(&self, before: &Self, shape: &mut Shape, stance: &Stance, target: &Target) -> Result<()> {
        let ((owner, parts), Some((present, _))) = (target, Self::shown(shape, stance, target)) else { return Ok(()) };
        for copy in SETTINGS.iter().filter(|copy| !before.agrees(self, **copy)) {
            let (frame, figures) = (stance.frame(shape, *owner), values_mut(shape, *owner).into_iter().enumerate());
            // Each of the file's own points stands by itself.
            let chosen = figures.filter(|(index, _)| owner.is_some() || frame.is_none_or(|frame| frame == *index));
            chosen.for_each(|(_, figure)| self.paint(figure, parts, *copy));
        }
        for (copy, storage) in FIELDS.iter().filter(|(copy, _)| !before.agrees(self, *copy)) {
            let aim = Aim::new(shape, stance, *owner)?;
            let is_level = |chosen: &Option<Vec<usize>>| {
                let looks = values(shape, *owner).into_iter().flat_map(|figure| {
                    let parts = figure
                        .parts
                        .iter()
                        .enumerate()
                        .filter(|(index, _)| chosen.as_ref().is_none_or(|own| own.binary_search(index).is_ok()));
                    parts.map(|(index, part)| (index, Self::of(figure, part)))
                });
                let mut firsts = std::collections::HashMap::new();
                { looks }.all(|(index, look)| firsts.entry(index).or_insert_with(|| look.clone()).agrees(&look, *copy))
            };
            let is_level = owner.is_some() && is_level(parts);
            let count = stance.rough_figure(shape, *owner).parts.len();
            let is_whole = parts.as_ref().is_none_or(|parts| parts.len() == count);
            let is_alike = || {
                values(shape, *owner)
                    .iter()
                    .all(|own| own.parts.iter().all(|part| Self::of(own, part).agrees(&present, *copy)))
            };
            let starts_channel = aim.starts_keys() && is_whole && is_alike();
            let is_free = |paint: &Option<Paint>, is_current: bool| *paint != Some(Paint::PerVertex) && !is_current;
            let [old, new] = [&present.style, &self.style];
            match (owner.map(|group| &mut shape.groups[group]), *storage) {
                (Some(group), Storage::Fill)
                    if is_free(&new.fill, new.fill_is_current)
                        && (group.fill.is_some() || starts_channel && is_free(&old.fill, old.fill_is_current)) =>
                {
                    aim.set_paint(&mut group.fill, old.fill.clone(), new.fill.clone())?
                }
                (Some(group), Storage::Border)
                    if is_free(&new.border, new.border_is_current)
                        && (group.border.is_some()
                            || starts_channel && is_free(&old.border, old.border_is_current)) =>
                {
                    aim.set_paint(&mut group.border, old.border.clone(), new.border.clone())?
                }
                (Some(group), Storage::Channel(property, get))
                    if starts_channel || property == Property::Spin || has_channel(group, property) =>
                {
                    let [old, new]: [Vec4; 2] = [&present, self].map(|look| Channel::value(&get(look)));
                    aim.set(group, property, old, new)?
                }
                _ if is_level && !aim.starts_keys() => {
                    values_mut(shape, *owner).into_iter().for_each(|own| self.paint(own, parts, *copy))
                }
                _ => {
                    let frame = aim.figure(shape, *owner)?;
                    self.paint(super::figure_mut(shape, *owner, frame), parts, *copy);
                }
            }
        }
        Ok(())
    }
}

fn has_channel(group: &vecmorph::shape::Group, property: Property) -> bool {
    let halves = [Property::TrimStart, Property::TrimEnd].into_iter().filter(|_| property == Property::Trim);
    halves.chain([property]).any(|own| group.channel(own).is_some())
}
