//! Changes one value in the user's spelling, from how it was and how it now is in ours.

use toml_edit::{Array, Item, Table, TableLike, Value};

use super::geometry;
use crate::edit::file::tables::{self, set, spelling};

/// Keeps the file's names for colours and images in use.
pub struct Values {
    /// Each value as we spell it, and its name.
    pub names: Vec<(String, String)>,
}

fn parsed(text: &str) -> Value {
    text.parse().expect("vecmorph writes valid TOML")
}

/// The other keys that can stand for `key`.
fn aliases(key: &str) -> &'static [&'static str] {
    match key {
        "fill" => &["image"],
        "outline" => &["polar"],
        _ => &[],
    }
}

pub fn has(table: &Table, key: &str) -> bool {
    tables::get(table, key).is_some() || tables::has_any(table, aliases(key))
}

pub fn remove(table: &mut Table, key: &str) {
    if has(table, key) {
        tables::remove(table, &[&[key], aliases(key)].concat());
    }
}

impl Values {
    /// Makes `key` say `new`. What it says now is `old`, if that is known.
    pub fn put(&self, table: &mut Table, key: &str, old: Option<&str>, new: &str) {
        if old == Some(new) && has(table, key) {
            return;
        }
        let is_polar = key == "outline" && tables::get(table, "polar").is_some();
        match (table.get_mut(&spelling(table, if is_polar { "polar" } else { key })), old) {
            (Some(Item::Value(own)), Some(old)) => match key {
                "path" => replace(own, geometry::merged_path(own, old, new)),
                _ if is_polar => self.merge_value(own, &geometry::polar(&parsed(old)), &geometry::polar(&parsed(new))),
                "outline" | "triangles" if geometry::renumber(own, old, new) => {}
                _ => self.merge_value(own, &parsed(old), &parsed(new)),
            },
            _ => {
                tables::remove(table, aliases(key));
                set(table, key, Item::Value(self.named(&parsed(new))));
            }
        }
    }

    /// As [`put`](Self::put), where `None` leaves the key out.
    pub fn update(&self, table: &mut Table, key: &str, old: Option<&str>, new: Option<&str>) {
        match new {
            _ if old == new => {}
            Some(new) => self.put(table, key, old, new),
            None => remove(table, key),
        }
    }

    pub fn merge_table(&self, own: &mut dyn TableLike, old: &dyn TableLike, new: &dyn TableLike) {
        for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
            own.remove(&spelling(own, key));
        }
        for (key, after) in new.iter() {
            match (own.get_mut(&spelling(own, key)), old.get(key), after) {
                (_, Some(before), _) if spelled(before) == spelled(after) => {}
                (Some(own), Some(Item::Table(before)), Item::Table(after)) if own.is_table_like() => {
                    own.as_table_like_mut().into_iter().for_each(|own| self.merge_table(own, before, after));
                }
                (Some(Item::Value(own)), Some(Item::Value(before)), Item::Value(after)) => {
                    self.merge_value(own, before, after)
                }
                (_, _, Item::Value(after)) => set(own, key, Item::Value(self.named(after))),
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
        let is_same = |a: &&Value, b: &&Value| a.to_string().trim() == b.to_string().trim();
        // Entries are added or taken away just before the tail that both lists share.
        let [head, tail] = common_ends(&old, &new, is_same);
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

/// How many entries two lists share at their start, and how many of the others at their end.
pub fn common_ends<T>(old: &[T], new: &[T], is_same: impl Fn(&T, &T) -> bool) -> [usize; 2] {
    let is_same = |(old, new): &(&T, &T)| is_same(old, new);
    let head = old.iter().zip(new).take_while(is_same).count();
    [head, old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count()]
}

fn replace(own: &mut Value, mut new: Value) {
    *new.decor_mut() = own.decor().clone();
    *own = new;
}

/// All of an item as text, to compare by.
fn spelled(item: &Item) -> String {
    match item.as_table() {
        Some(table) => table.iter().map(|(key, item)| format!("{key} = {}\n", spelled(item))).collect(),
        None => item.to_string().trim().into(),
    }
}
