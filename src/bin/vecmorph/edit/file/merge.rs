//! Carries a change of the model over to the user's own TOML, touching as little as it can.
//!
//! The model before and after is written in one canonical way, and only what differs between the two
//! is changed in the user's text. Comments, order and spellings such as named colours so survive.

use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, Value};
use vecmorph::document::Document;
use vecmorph::keyframes::{ControlPoint, Keyframes};
use vecmorph::shape::{Figure, Shape};
use vecmorph::sound::Sound;

use super::geometry;

const POINT_KEYS: [&str; 7] = ["at", "ease", "copies", "copy_scale", "copy_spread", "spin", "part"];
const GEOMETRY_KEYS: [&str; 3] = ["outline", "path", "triangles"];
const TEXT_KEYS: [&str; 4] = ["text", "font", "font_size", "align"];

/// A control point as it is written canonically.
pub struct Written {
    at: f64,
    own: Table,
    parts: Vec<Table>,
    /// All of it as text, and without its anchor, to compare by.
    text: [String; 2],
}

fn only_point(text: &str) -> Table {
    let mut document: DocumentMut = text.parse().expect("vecmorph writes valid TOML");
    let mut point = tables(document.remove("point")).swap_remove(0);
    document.remove("pairing").map(|pairing| point.insert("pairing", pairing));
    point
}

fn spelled(table: &Table) -> String {
    spelled_if(table, |key| !["pairing", "at"].contains(&key))
}

fn spelled_if(table: &Table, is_wanted: fn(&str) -> bool) -> String {
    let own = table.iter().filter(|(key, _)| is_wanted(key));
    own.map(|(key, item)| format!("{key} = {}\n", item.as_table().map_or_else(|| item.to_string(), spelled))).collect()
}

pub fn written(document: &Document) -> Vec<Written> {
    let new = |at: f64, own: Table, parts: Vec<Table>| {
        let text = [&own].into_iter().chain(&parts).map(spelled).collect::<Vec<_>>().join("\n");
        Written { at, own, parts, text: [format!("{at} {text}"), text] }
    };
    let lone =
        |point| only_point(&Shape::from(Keyframes::new(vec![point]).expect("it has a point")).to_toml(Path::new("")));
    match document {
        Document::Shape(shape) => {
            Vec::from_iter(shape.points.points().iter().map(|ControlPoint { at, ease, value }| {
                let own =
                    lone(ControlPoint { at: *at, ease: ease.clone(), value: Figure { parts: Vec::new(), ..*value } });
                let parts =
                    value.parts.iter().map(|part| lone(ControlPoint::new(0.0, Figure::new(vec![part.clone()]))));
                new((*at).into(), own, parts.map(|mut part| (part.remove("at"), part).1).collect())
            }))
        }
        Document::Sound(sound) => Vec::from_iter(sound.points().points().iter().map(|point| {
            let text = Keyframes::new(vec![point.clone()]).and_then(|points| Sound::new(1.0, points).to_toml());
            new(point.at, only_point(&text.expect("one point is no pair")), Vec::new())
        })),
    }
}

impl Written {
    pub fn is_same(&self, other: &Self) -> bool {
        self.text == other.text
    }

    /// Whether the two differ by no more than rounding.
    pub fn is_like(&self, other: &Self) -> bool {
        geometry::is_like(&self.text[0], &other.text[0])
    }
}

/// A key as the user has spelled it.
pub fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(own, _)| own).find(|own| own.eq_ignore_ascii_case(key)).unwrap_or(key).into()
}

fn tables(item: Option<Item>) -> Vec<Table> {
    let listed = item.unwrap_or_default().into_array_of_tables();
    listed.map_or_else(|other| other.into_table().into_iter().collect(), |tables| tables.into_iter().collect())
}

/// Tables, each with the index of the one of `old` that it comes from, in the form that `old` has.
fn relisted(old: Option<&Item>, new: Vec<(Option<usize>, Table)>) -> Item {
    let Some(old) = old.and_then(Item::as_array) else {
        return Item::ArrayOfTables(new.into_iter().map(|(_, table)| table).collect());
    };
    let mut list = old.clone();
    list.clear();
    for (from, table) in new {
        let (own, mut entry) = (from.and_then(|from| old.get(from)), table.into_inline_table());
        let tidied = own.and_then(Value::as_inline_table).map(|own| own.clone().into_table().into_inline_table());
        let is_same = tidied.is_some_and(|own| own.to_string() == entry.to_string());
        *entry.decor_mut() = own.map(|own| own.decor().clone()).unwrap_or_default();
        list.push_formatted(own.filter(|_| is_same).cloned().unwrap_or(entry.into()));
    }
    list.into()
}

pub fn anchor(point: &dyn TableLike) -> Option<f64> {
    point.get(&spelling(point, "at")).and_then(|at| at.as_float().or(at.as_integer().map(|at| at as f64)))
}

/// Removes keys whose parts are about to be written out. Their comments move above the table.
fn unlink(table: &mut Table, keys: &[&str]) {
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
    let mut comments = String::new();
    for key in keys {
        let Some((key, item)) = table.remove_entry(&spelling(table, key)) else { continue };
        let around = text(key.leaf_decor().prefix()) + &text(item.as_value().and_then(|value| value.decor().suffix()));
        comments.extend(around.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]));
    }
    if !comments.is_empty() {
        let above = text(table.decor().prefix());
        table.decor_mut().set_prefix(above + &comments);
    }
}

/// Sets a value, keeping the spaces and comments around the old one.
pub fn set(table: &mut dyn TableLike, key: &str, mut item: Item) {
    let key = spelling(table, key);
    let old = table.get(&key).and_then(Item::as_value).map(|old| old.decor().clone());
    if let Some(value) = item.as_value_mut() {
        *value.decor_mut() = old.unwrap_or_default();
    }
    match table.get_mut(&key) {
        Some(slot) => *slot = item,
        None => _ = table.insert(&key, item),
    }
}

/// For each new entry, the old one that it comes from: the first free one that each test in turn finds.
fn sources(counts: [usize; 2], tests: &[&dyn Fn(usize, usize) -> bool]) -> Vec<Option<usize>> {
    let (mut sources, mut is_free) = (vec![None; counts[1]], vec![true; counts[0]]);
    for (test, new) in tests.iter().flat_map(|test| (0..counts[1]).map(move |new| (test, new))) {
        let candidates = || (new.min(counts[0])..counts[0]).chain(0..new.min(counts[0]));
        sources[new] = sources[new].or_else(|| candidates().find(|old| is_free[*old] && test(*old, new)));
        sources[new].inspect(|old| is_free[*old] = false);
    }
    sources
}

pub struct Merger {
    /// The file's named colours: each as canonical TOML writes it, and its name.
    pub names: Vec<(String, String)>,
}

impl Merger {
    /// Changes `file`, which reads as `old`, to read as `new`. Points for which `is_afresh` is true
    /// are written whole.
    pub fn merge(&self, file: &mut DocumentMut, [old, new]: [&[Written]; 2], is_afresh: impl Fn(usize) -> bool) {
        let key = spelling(file.as_table(), "point");
        let own = tables(file.get(&key).cloned());
        let mut by_anchor: Vec<_> = (0..own.len()).collect();
        by_anchor.sort_by(|a, b| anchor(&own[*a]).unwrap_or(0.0).total_cmp(&anchor(&own[*b]).unwrap_or(0.0)));
        let same = |text: usize| move |a: usize, b: usize| old[a].text[text] == new[b].text[text];
        let from = sources([old.len(), new.len()], &[&same(0), &|a, b| old[a].at == new[b].at, &same(1), &|_, _| true]);

        let (mut points, mut place, count) = (Vec::new(), 0, new.len());
        for (index, (new, from)) in new.iter().zip(from).enumerate() {
            let mut table = from.map(|from| own[by_anchor[from]].clone()).unwrap_or_default();
            if from.is_none() || is_afresh(index) {
                table.clear();
            }
            let before = from.filter(|_| !is_afresh(index)).map(|from| &old[from]);
            if before.is_none_or(|before| before.text != new.text) {
                self.merge_point(&mut table, before, new);
            }
            if anchor(&table).is_none() && count > 1 {
                set(&mut table, "at", new.own["at"].clone());
            }
            // The user's order stands, and a new point follows the one below it.
            place = from.map_or(place, |from| by_anchor[from] + 1);
            points.push((place, (from.map(|from| by_anchor[from]), table)));
        }
        points.sort_by_key(|point| point.0);
        let mut points: Vec<_> = points.into_iter().map(|(_, point)| point).collect();
        if points.iter().map(|(_, table)| shape_of(table)).ne(own.iter().map(shape_of)) {
            points.iter_mut().for_each(|(_, table)| gather(table, own[0].position()));
        }
        file[&key] = relisted(file.get(&key), points);
    }

    fn merge_point(&self, own: &mut Table, old: Option<&Written>, new: &Written) {
        let (empty, key) = (Table::new(), spelling(own, "part"));
        self.merge_table(own, old.map_or(&empty, |old| &old.own), &new.own);
        let texts = |parts: &[Table], keys| Vec::from_iter(parts.iter().map(|part| spelled_if(part, keys)));
        let whole = |parts: &[Table]| texts(parts, |_| true);
        let (mut before, mut after) = (old.map_or(&[][..], |old| &old.parts), &new.parts[..]);
        let mut listed = tables(own.get(&key).cloned());
        let mut is_linked = own.contains_key(&spelling(own, "svg"));
        if is_linked {
            // The drawing's parts come first, and stay in its file for as long as they are unchanged.
            let drawn;
            (drawn, before) = before.split_at(before.len() - listed.len());
            is_linked = after.get(..drawn.len()).is_some_and(|first| whole(first) == whole(drawn));
            if is_linked { after = &after[drawn.len()..] } else { unlink(own, &["svg"]) }
        }
        if whole(before) == whole(after) {
            return;
        }
        if !own.contains_key(&key) && !is_linked && after.len() == 1 {
            return self.merge_part(own, before.first().unwrap_or(&empty), &after[0]);
        }
        if listed.len() < before.len() {
            // Its only part moves out to a table of its own.
            let keys: Vec<_> = own
                .iter()
                .map(|(key, _)| key.to_owned())
                .filter(|key| !POINT_KEYS.contains(&&*key.to_lowercase()))
                .collect();
            let part = listed.push_mut(Table::new());
            keys.iter()
                .filter_map(|key| own.remove_entry(key))
                .for_each(|(key, item)| _ = part.insert_formatted(&key, item));
        }
        let same = |keys| {
            let (before, after) = (texts(before, keys), texts(after, keys));
            move |a: usize, b: usize| before[a] == after[b]
        };
        let from = sources(
            [before.len(), after.len()],
            &[&same(|_| true), &same(|key| key != "id"), &same(|key| GEOMETRY_KEYS.contains(&key)), &|_, _| true],
        );
        let merged = after.iter().zip(from).map(|(new, from)| {
            let mut table = from.map(|from| listed[from].clone()).unwrap_or_default();
            self.merge_part(&mut table, from.map_or(&empty, |from| &before[from]), new);
            (from, table)
        });
        own[&key] = relisted(own.get(&key), merged.collect());
    }

    fn merge_part(&self, own: &mut Table, old: &Table, new: &Table) {
        let geometry = |part| spelled_if(part, |key| GEOMETRY_KEYS.contains(&key));
        if geometry(old) != geometry(new) {
            unlink(own, &TEXT_KEYS);
        }
        self.merge_table(own, old, new);
    }

    fn merge_table(&self, own: &mut dyn TableLike, old: &dyn TableLike, new: &dyn TableLike) {
        for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
            own.remove(&spelling(own, key));
            (key == "outline").then(|| own.remove(&spelling(own, "polar")));
        }
        for (key, after) in new.iter() {
            let before = old.get(key);
            if before.is_some_and(|before| before.is_value() && before.to_string() == after.to_string()) {
                continue;
            }
            let is_polar = key == "outline" && own.contains_key(&spelling(own, "polar"));
            let name = spelling(own, if is_polar { "polar" } else { key });
            match (own.get_mut(&name), before, after) {
                (Some(own), Some(Item::Table(before)), Item::Table(after)) if own.is_table_like() => {
                    own.as_table_like_mut().into_iter().for_each(|own| self.merge_table(own, before, after));
                }
                (Some(Item::Value(own)), Some(Item::Value(before)), Item::Value(after)) => match (key, is_polar) {
                    ("path", _) => replace(own, geometry::merged_path(own, before, after)),
                    (_, true) => self.merge_value(own, &geometry::polar(before), &geometry::polar(after)),
                    _ => self.merge_value(own, before, after),
                },
                (_, _, Item::Value(after)) => set(own, key, Item::Value(self.named(after))),
                (_, Some(Item::Table(before)), Item::Table(after)) if spelled(before) == spelled(after) => {}
                _ => set(own, key, after.clone()),
            }
        }
    }

    fn merge_value(&self, own: &mut Value, old: &Value, new: &Value) {
        match (own, old, new) {
            _ if old.to_string().trim() == new.to_string().trim() => {}
            (Value::Array(own), Value::Array(old), Value::Array(new)) if own.len() == old.len() && !own.is_empty() => {
                self.merge_list(own, old, new)
            }
            (Value::InlineTable(own), Value::InlineTable(old), Value::InlineTable(new)) => {
                self.merge_table(own, old, new)
            }
            (own, ..) => replace(own, self.named(new)),
        }
    }

    fn merge_list(&self, own: &mut Array, old: &Array, new: &Array) {
        let [old, new] = [old, new].map(|list| list.iter().collect::<Vec<_>>());
        let is_same = |(a, b): &(&&Value, &&Value)| a.to_string().trim() == b.to_string().trim();
        // Entries are added or taken away just before the tail that both lists share.
        let head = old.iter().zip(&new).take_while(is_same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
        let (shared, spacing) =
            (old.len().min(new.len()) - tail, own.get(own.len().min(2) - 1).map(|entry| entry.decor().clone()));
        own.iter_mut()
            .zip(old.iter().zip(&new))
            .take(shared)
            .skip(head)
            .for_each(|(own, (old, new))| self.merge_value(own, old, new));
        // A comment after an entry is held as the gap before the next, so that gap must stay in its place.
        let prefix = |entry: &Value| entry.decor().prefix().cloned().unwrap_or_default();
        let gap = own.get(shared).map(prefix);
        (shared..old.len() - tail).rev().for_each(|index| _ = own.remove(index));
        let lead = spacing.as_ref().and_then(|decor| decor.prefix()?.as_str()).unwrap_or(" ");
        let lead = lead.rfind('\n').map_or(" ", |line| &lead[line..]);
        for (index, entry) in new.iter().enumerate().take(new.len() - tail).skip(shared) {
            own.insert_formatted(index, self.named(entry).decorated(lead, ""));
        }
        if let (Some(gap), true) = (gap, old.len() != new.len()) {
            own.get_mut(new.len() - tail).into_iter().for_each(|entry| entry.decor_mut().set_prefix(lead));
            own.get_mut(shared).into_iter().for_each(|entry| entry.decor_mut().set_prefix(gap.clone()));
        }
    }

    /// `value` with each colour that the file has a name for called by it.
    fn named(&self, value: &Value) -> Value {
        let mut value = value.clone();
        match &mut value {
            Value::Array(entries) => entries.iter_mut().for_each(|entry| *entry = self.named(entry)),
            Value::InlineTable(table) => table.iter_mut().for_each(|(_, entry)| *entry = self.named(entry)),
            text => {
                _ = self
                    .names
                    .iter()
                    .find(|(color, _)| Some(&**color) == text.as_str())
                    .map(|(_, name)| replace(text, name.into()))
            }
        }
        value
    }
}

fn replace(own: &mut Value, mut new: Value) {
    *new.decor_mut() = own.decor().clone();
    *own = new;
}

fn inner(table: &Table) -> impl Iterator<Item = &Table> {
    table.iter().flat_map(|(_, item)| item.as_array_of_tables().into_iter().flatten().chain(item.as_table()))
}

/// Where a table and those in it stand in the file.
fn shape_of(table: &Table) -> Vec<Option<isize>> {
    [table.position()].into_iter().chain(inner(table).flat_map(shape_of)).collect()
}

/// Gives tables one position, so that they are written in the order in which they are held.
fn gather(table: &mut Table, position: Option<isize>) {
    table.set_position(position);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => gather(inner, position),
            Item::ArrayOfTables(inner) => inner.iter_mut().for_each(|inner| gather(inner, position)),
            _ => {}
        }
    }
}
