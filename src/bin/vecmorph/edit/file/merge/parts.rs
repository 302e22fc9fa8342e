//! The parts of one figure: which there are, where their tables stand, and their outlines.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use toml_edit::{Item, Table};
use vecmorph::shape::Figure;
use vecmorph::shape::spelling::{Entry, Speller};

use super::values::Values;
use crate::edit::file::tables::{self, List, has_any};

pub const GEOMETRY: &[&str] = &["outline", "polar", "path", "triangles", "text"];
const LETTERING: &[&str] = &["text", "font", "font_size", "align"];
/// A part's first entries, which no other part takes over: its geometry, `id`, `opacity`, `closed` and `pins`.
pub const PERSONAL: usize = 5;
const OF_A_POINT: &[&str] = &["at", "ease", "copies", "copy_scale", "copy_spread", "spin"];

/// A figure in our spelling.
#[derive(Default)]
pub struct Spelled {
    pub own: Vec<Entry>,
    pub parts: Vec<Vec<Entry>>,
}

impl Spelled {
    pub fn of(figure: &Figure, speller: &mut Speller) -> Self {
        Self::without_ends(figure, speller, [0, 0])
    }

    /// Leaves out that many parts at the start and at the end.
    pub fn without_ends(figure: &Figure, speller: &mut Speller, [head, tail]: [usize; 2]) -> Self {
        let parts = &figure.parts[head..figure.parts.len() - tail];
        Self { own: speller.figure(figure), parts: parts.iter().map(|part| speller.part(part)).collect() }
    }
}

pub fn needed(entry: &Entry) -> Option<&str> {
    entry.needed().map(|(_, text)| text)
}

/// A point or a group, with the tables of its parts.
#[derive(Clone)]
pub struct Holder {
    pub table: Table,
    pub parts: List,
    /// Whether it says `part = []`, or else must if it has none.
    pub is_listed: bool,
}

/// How the parts of a figure stand in its holder.
pub struct Layout {
    /// How many of the first come from its `svg`.
    pub linked: usize,
    /// For each of the others, the old part that its keys are those of.
    pub sources: Vec<Option<usize>>,
}

/// Gives each entry of `new` that has no source yet the first free one of `old` with the same key.
pub fn match_up<K: Hash + Eq>(
    sources: &mut [Option<usize>],
    count: usize,
    old: impl Fn(usize) -> K,
    new: impl Fn(usize) -> K,
) {
    if sources.iter().all(Option::is_some) {
        return;
    }
    let mut is_free = vec![true; count];
    sources.iter().flatten().for_each(|taken| is_free[*taken] = false);
    let mut free: HashMap<_, VecDeque<_>> = HashMap::new();
    (0..count).filter(|index| is_free[*index]).for_each(|index| free.entry(old(index)).or_default().push_back(index));
    for (index, source) in sources.iter_mut().enumerate().filter(|(_, source)| source.is_none()) {
        *source = free.get_mut(&new(index)).and_then(VecDeque::pop_front);
    }
}

impl Holder {
    pub fn new(mut table: Table) -> Self {
        let is_listed = has_any(&table, &["part"]);
        Self { parts: List::take(&mut table, "part"), table, is_listed }
    }

    pub fn finish(mut self) -> Table {
        let is_empty = self.is_listed && self.parts.tables.is_empty() && !has_any(&self.table, &["svg"]);
        self.parts.put(&mut self.table);
        if is_empty {
            tables::set(&mut self.table, "part", Item::Value(toml_edit::Array::new().into()));
        }
        self.table
    }

    pub fn has_figure(&self) -> bool {
        self.is_listed || has_any(&self.table, GEOMETRY) || has_any(&self.table, &["svg"])
    }

    /// The table with the keys of its part `index`, not counting those of its `svg`.
    pub fn part(&mut self, index: usize) -> &mut Table {
        if self.is_listed { &mut self.parts.tables[index].1 } else { &mut self.table }
    }

    /// Takes the outlines of another, as that spells them.
    pub fn copy_figure(&mut self, mut other: Self) {
        self.remove_figure();
        tables::transfer(&mut other.table, &mut self.table, &[GEOMETRY, &["svg", "pins", "closed"]].concat());
        (self.parts, self.is_listed) = (other.parts, other.is_listed);
    }

    pub fn remove_figure(&mut self) {
        tables::remove(&mut self.table, &[GEOMETRY, &["svg", "pins", "closed"]].concat());
        (self.parts.tables, self.is_listed) = (Vec::new(), false);
    }

    /// Makes its parts, and their [`PERSONAL`] keys, those of `new`. In a group, parts inherit from their holder.
    pub fn merge(&mut self, values: &Values, old: &Spelled, new: &Spelled, is_in_group: bool) -> Layout {
        let (mut first, mut linked) = (0, 0);
        if has_any(&self.table, &["svg"]) {
            // The drawing's parts come first, and stay in its file for as long as they are unchanged.
            first = old.parts.len().saturating_sub(self.parts.tables.len());
            self.is_listed = true;
            match new.parts.starts_with(&old.parts[..first]) {
                true => linked = first,
                false => tables::remove(&mut self.table, &["svg"]),
            }
        }
        let (before, after) = (&old.parts[first..], &new.parts[linked..]);
        let mut sources = vec![None; after.len()];
        let texts = |part| -> Vec<_> { <[Entry]>::iter(part).filter(|own| own.key != "id").map(needed).collect() };
        let outline = |part: usize, of: &'_ [Vec<Entry>]| of[part][0].text.clone();
        (sources.iter_mut().zip(after).zip(before).enumerate())
            .for_each(|(index, ((source, new), old))| *source = (old == new).then_some(index));
        if before.len() != after.len() {
            sources.fill(None);
        }
        match_up(&mut sources, before.len(), |old| texts(&before[old]), |new| texts(&after[new]));
        match_up(&mut sources, before.len(), |old| outline(old, before), |new| outline(new, after));
        match_up(&mut sources, before.len(), |_| (), |_| ());

        let needs_table = |part: &Vec<Entry>| is_in_group && part[1..PERSONAL - 1].iter().any(|own| !own.is_default);
        if !self.is_listed && (after.len() != 1 || needs_table(&after[0])) {
            self.list(before.len(), is_in_group);
        }
        if self.is_listed {
            self.share_outline_out();
            let mut own: Vec<_> = std::mem::take(&mut self.parts.tables).into_iter().map(Some).collect();
            let take = |source: &Option<usize>| source.and_then(|source| own.get_mut(source)?.take());
            self.parts.tables = sources.iter().map(take).map(Option::unwrap_or_default).collect();
            self.is_listed = is_in_group || !after.is_empty();
        }
        for (index, (new, source)) in after.iter().zip(&sources).enumerate() {
            let (table, old) = (self.part(index), source.map(|source| &before[source]));
            if old.is_none_or(|old| old[0] != new[0]) || !has_any(table, GEOMETRY) {
                let same_kind = old.filter(|old| old[0].key == new[0].key).and_then(|old| needed(&old[0]));
                if same_kind.is_none() || has_any(table, &["text"]) {
                    tables::remove(table, &[GEOMETRY, LETTERING].concat());
                }
                values.put(table, new[0].key, same_kind, needed(&new[0]).unwrap_or_default());
            }
            for column in 1..PERSONAL {
                values.update(table, new[column].key, old.and_then(|old| needed(&old[column])), needed(&new[column]));
            }
        }
        Layout { linked, sources: sources.into_iter().map(|source| Some(first + source?)).collect() }
    }

    /// Moves its only part, if `count` is 1, out to a table of its own.
    fn list(&mut self, count: usize, is_in_group: bool) {
        self.is_listed = true;
        let keys: Vec<_> = match is_in_group {
            true => [GEOMETRY, LETTERING, &["closed", "pins"]].concat().into_iter().map(String::from).collect(),
            false => self
                .table
                .iter()
                .map(|(key, _)| key.to_lowercase())
                .filter(|key| !OF_A_POINT.contains(&&**key))
                .collect(),
        };
        let mut part = Table::new();
        tables::transfer(&mut self.table, &mut part, &Vec::from_iter(keys.iter().map(|key| &**key)));
        self.parts.tables.extend((count == 1).then_some((None, part)));
    }

    /// Gives the outline that its parts share to each of them.
    fn share_outline_out(&mut self) {
        let mut shared = Table::new();
        tables::transfer(&mut self.table, &mut shared, GEOMETRY);
        for (_, part) in self.parts.tables.iter_mut().filter(|(_, part)| !shared.is_empty() && !has_any(part, GEOMETRY))
        {
            tables::transfer(&mut shared.clone(), part, GEOMETRY);
        }
    }
}
