//! Carries a change of the model over to the user's own TOML, touching as little as it can.
//!
//! The model before and after is spelt in one canonical way, and only what differs between the two
//! is changed in the user's text. Comments, order and spellings such as named colours so survive.

mod geometry;
mod group;
mod keys;
mod parts;
mod points;
mod values;

use std::collections::BTreeSet;
use std::path::Path;

use keys::Keys;
pub use parts::GEOMETRY;
pub use points::of_sound;
use toml_edit::visit_mut::VisitMut;
use toml_edit::{Formatted, Item, Table};
pub use values::Values;
use vecmorph::shape::spelling::{Speller, numbers, quoted};
use vecmorph::shape::{Group, Shape};
use vecmorph::source::toml::Keyword;

use super::tables::{self, List};

/// Where new tables go among those of a file.
const FIRST: Option<isize> = Some(0);
const LAST: Option<isize> = Some(isize::MAX);

/// One change of a shape.
pub struct Change<'a> {
    pub old: &'a Shape,
    pub new: &'a Shape,
    /// The index that each group had. Those past the end of the list keep theirs, or are new.
    pub origins: &'a [usize],
    pub folder: &'a Path,
}

/// A group whose table has changed: its place in the file, counted from the end, and its index in the new shape.
pub type Merged = (usize, usize);

fn keyword<T: Keyword>(file: &Table, key: &str) -> Option<T> {
    let word = tables::get(file, key)?.as_str()?.trim();
    T::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, value)| *value)
}

/// For each of the first groups of `shape`, which come from linked drawings, the group that links to it.
pub fn drawings(shape: &Shape, listed: usize) -> Vec<usize> {
    let first = shape.groups.len().saturating_sub(listed);
    let owner =
        |graft| std::iter::successors(Some(graft), |own: &usize| shape.groups[*own].parent).find(|own| *own >= first);
    (0..first).map(|graft| owner(graft).unwrap_or(first)).collect()
}

impl Change<'_> {
    fn speller<'s>(&self, shape: &'s Shape, file: &Table) -> Speller<'s> {
        Speller::new(shape, self.folder, keyword(file, "pairing"), keyword(file, "color_space").unwrap_or_default())
    }

    fn origin(&self, group: usize) -> Option<usize> {
        let origin = if self.origins.is_empty() { Some(&group) } else { self.origins.get(group) };
        origin.copied().filter(|origin| *origin < self.old.groups.len())
    }

    /// Changes `file`. Groups that are `afresh` are written whole.
    pub fn merge(&self, file: &mut Table, values: &Values, afresh: &BTreeSet<usize>) -> Vec<Merged> {
        let [mut before, mut after] = [self.old, self.new].map(|shape| self.speller(shape, file));
        self.merge_top(file, values, &before, &after);
        let is_bare = self.new.points == Shape::default().points;
        if self.old.points != self.new.points || !tables::has_any(file, &["point"]) && self.new.groups.is_empty() {
            points::of_shape(file, values, [&mut before, &mut after]);
        }
        if is_bare && !self.new.groups.is_empty() && (self.old.groups.is_empty() || self.old.points != self.new.points)
        {
            file.remove(&tables::spelling(file, "point"));
        }
        if self.old.groups == self.new.groups && self.old.parameters == self.new.parameters {
            return Vec::new();
        }
        self.merge_groups(file, values, [&mut before, &mut after], afresh)
    }

    fn merge_top(&self, file: &mut Table, values: &Values, before: &Speller, after: &Speller) {
        let format = tables::get(file, "format").and_then(Item::as_value).and_then(tables::number);
        if format == Some(1.0) && !after.fits_format_1() {
            values.put(file, "format", None, "2");
            KeepBlack.visit_table_mut(file);
        }
        let view =
            |shape: &Shape| shape.view.map(|view| numbers([view.min, view.size()].map(<[f32; 2]>::from).concat()));
        values.update(file, "view", view(self.old).as_deref(), view(self.new).as_deref());
        let heard =
            |shape: &Shape| (shape.sound_parameter != 0).then(|| quoted(&shape.parameters[shape.sound_parameter].name));
        values.update(file, "sound_parameter", heard(self.old).as_deref(), heard(self.new).as_deref());
        for ((name, old), (_, new)) in before.tables().into_iter().zip(after.tables()).filter(|(old, new)| old != new) {
            let key = tables::spelling(file, name);
            let mut table =
                file.get_mut(&key).and_then(|item| std::mem::take(item).into_table().ok()).unwrap_or_default();
            let find = |entries: &'_ [(String, String)], key: &str| {
                entries.iter().find(|own| own.0 == key).map(|own| own.1.clone())
            };
            old.iter()
                .filter(|(key, _)| find(&new, key).is_none())
                .for_each(|(key, _)| tables::remove(&mut table, &[key]));
            new.iter().for_each(|(key, text)| values.update(&mut table, key, find(&old, key).as_deref(), Some(text)));
            // Their order is that of the model's indices.
            let rank = |key: &str| new.iter().position(|own| own.0.eq_ignore_ascii_case(key));
            table.sort_values_by(|a, _, b, _| rank(a).cmp(&rank(b)));
            table.set_position(table.position().or(FIRST));
            file.remove(&key);
            (!table.is_empty()).then(|| file.insert(&key, Item::Table(table)));
        }
    }

    fn merge_groups(
        &self,
        file: &mut Table,
        values: &Values,
        [before, after]: [&mut Speller; 2],
        afresh: &BTreeSet<usize>,
    ) -> Vec<Merged> {
        let (old, new, mut list) = (&self.old.groups, &self.new.groups, List::take(file, "group"));
        let position = list.tables.first().and_then(|(_, table)| table.position()).or(LAST);
        let owners = drawings(self.old, list.tables.len());
        let mut places = vec![None; old.len()];
        (0..new.len()).for_each(|group| _ = self.origin(group).map(|origin| places[origin] = Some(group)));
        let is_kept = |origin: usize| {
            let mut moved = Group::clone(&old[origin]);
            moved.links_mut().for_each(|link| *link = places[*link].unwrap_or(usize::MAX));
            places[origin].is_some_and(|place| moved == new[place])
        };
        // A drawing stays linked for as long as none of it is changed.
        let is_intact = |owner: usize| places[owner].is_some_and(|place| new[place].figures == old[owner].figures);
        let unlinked = (0..owners.len()).filter(|graft| !is_kept(*graft) || !is_intact(owners[*graft]));
        let unlinked: BTreeSet<_> = unlinked.map(|graft| owners[graft]).collect();

        let (mut own, mut merged): (Vec<_>, _) = (std::mem::take(&mut list.tables), Vec::new());
        for index in 0..new.len() {
            let origin = self.origin(index);
            if origin.and_then(|origin| owners.get(origin)).is_some_and(|owner| !unlinked.contains(owner)) {
                continue;
            }
            let origin = origin.filter(|origin| *origin >= owners.len());
            let (from, mut table) =
                origin.map(|origin| std::mem::take(&mut own[origin - owners.len()])).unwrap_or_default();
            let is_afresh = afresh.contains(&index) || origin.is_some_and(|origin| unlinked.contains(&origin));
            let is_same = |origin| {
                let (old, new): (&Group, &Group) = (&old[origin], &new[index]);
                (&old.figures, &old.channels, &old.fill, &old.border)
                    == (&new.figures, &new.channels, &new.fill, &new.border)
                    && before.settings(origin) == after.settings(index)
            };
            if is_afresh || !origin.is_some_and(is_same) {
                if is_afresh {
                    tables::clear(&mut table);
                }
                let origin = origin.filter(|_| !is_afresh);
                let old_keys = origin.map(|origin| Keys::of(before, origin)).unwrap_or_default();
                let new_keys = match origin.is_some_and(|origin| old[origin].figures == new[index].figures) {
                    true => Keys::with_figures(after, index, old_keys.figures.clone()),
                    false => Keys::of(after, index),
                };
                table = group::merge(table, values, &old_keys, &new_keys);
                let own_position = table.position();
                tables::gather(&mut table, own_position);
                merged.push((list.tables.len(), index));
            }
            list.tables.push((from, table));
        }
        if !list.tables.iter().map(|(from, _)| *from).is_sorted_by(|a, b| a.is_some() && a < b) || own.is_empty() {
            list.tables.iter_mut().for_each(|(_, table)| tables::gather(table, position));
        }
        merged.iter_mut().for_each(|(place, _)| *place = list.tables.len() - *place);
        list.put(file);
        merged
    }

    /// Those of the `merged` groups that have come out wrongly, as the text now reads.
    pub fn faults(&self, read: &Shape, merged: &[Merged]) -> BTreeSet<usize> {
        let [mut wanted, mut found] = [self.new, read].map(|shape| self.speller(shape, &Table::new()));
        let is_wrong = |(from_end, index): &&Merged| {
            let place = read.groups.len() - from_end;
            read.groups[place] != self.new.groups[*index]
                && !Keys::of(&mut wanted, *index).is_like(&Keys::of(&mut found, place))
        };
        merged.iter().filter(is_wrong).map(|(_, index)| *index).collect()
    }
}

/// In format 1 `"#00000000"` stays black as it fades, which later formats spell another way.
struct KeepBlack;

impl VisitMut for KeepBlack {
    fn visit_string_mut(&mut self, text: &mut Formatted<String>) {
        if text.value() == "#00000000" {
            let decor = text.decor().clone();
            *text = Formatted::new("#00000100".into());
            *text.decor_mut() = decor;
        }
    }
}
