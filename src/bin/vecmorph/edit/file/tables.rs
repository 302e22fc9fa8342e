//! The user's own TOML tables, changed so that their comments and their form stay.

use toml_edit::{Item, RawString, Table, TableLike, Value};

/// A key as the user has spelled it.
pub fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(own, _)| own).find(|own| own.eq_ignore_ascii_case(key)).unwrap_or(key).into()
}

pub fn get<'a>(table: &'a dyn TableLike, key: &str) -> Option<&'a Item> {
    table.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, item)| item)
}

pub fn has_any(table: &dyn TableLike, keys: &[&str]) -> bool {
    keys.iter().any(|key| get(table, key).is_some())
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// The tables under `key`, however they are written.
pub fn listed<'a>(table: &'a dyn TableLike, key: &str) -> Vec<&'a dyn TableLike> {
    match get(table, key) {
        Some(Item::ArrayOfTables(list)) => list.iter().map(|table| table as _).collect(),
        Some(Item::Value(Value::Array(list))) => {
            list.iter().filter_map(|value| Some(value.as_inline_table()? as _)).collect()
        }
        lone => lone.and_then(Item::as_table_like).into_iter().collect(),
    }
}

/// A point's `at`. On a line the second number is 0.
pub fn anchor(point: &dyn TableLike) -> [f64; 2] {
    match get(point, "at").and_then(Item::as_value) {
        Some(Value::Array(pair)) => [0, 1].map(|axis| pair.get(axis).and_then(number).unwrap_or(0.0)),
        lone => [lone.and_then(number).unwrap_or(0.0), 0.0],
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

/// Removes keys. Their comments move above the table.
pub fn remove(table: &mut Table, keys: &[&str]) {
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
    let mut comments = String::new();
    for key in keys {
        let Some((key, item)) = table.remove_entry(&spelling(table, key)) else {
            continue;
        };
        let around = text(key.leaf_decor().prefix()) + &text(item.as_value().and_then(|value| value.decor().suffix()));
        comments.extend(around.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]));
    }
    comment(table, &comments);
}

fn comment(table: &mut Table, lines: &str) {
    if !lines.is_empty() {
        let above = table.decor().prefix().and_then(RawString::as_str).unwrap_or("\n").to_owned();
        table.decor_mut().set_prefix(above + lines);
    }
}

/// Empties a table. All the comments in it move above it.
pub fn clear(table: &mut Table) {
    let mut inner = Table::new();
    inner.extend(table.iter().map(|(key, item)| (table.key(key).expect("it is listed").clone(), item.clone())));
    let text = toml_edit::DocumentMut::from(inner).to_string();
    let tokens = toml_parser::Source::new(&text).lex();
    let comments = tokens.filter(|token| token.kind() == toml_parser::lexer::TokenKind::Comment);
    let lines: String = comments.flat_map(|token| [&text[token.span().start()..token.span().end()], "\n"]).collect();
    table.clear();
    comment(table, &lines);
}

/// Moves keys from one table to another, as they are written.
pub fn transfer(from: &mut Table, to: &mut Table, keys: &[&str]) {
    let own = from.iter().map(|(key, _)| key).filter(|own| keys.iter().any(|key| own.eq_ignore_ascii_case(key)));
    for key in own.map(String::from).collect::<Vec<_>>() {
        from.remove_entry(&key).map(|(key, item)| to.insert_formatted(&key, item));
    }
}

/// Gives a table and those in it one position, so that they are written in the order in which they are held.
pub fn gather(table: &mut Table, position: Option<isize>) {
    table.set_position(position);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => gather(inner, position),
            Item::ArrayOfTables(inner) => inner.iter_mut().for_each(|inner| gather(inner, position)),
            _ => {}
        }
    }
}

/// The tables under one key, taken out to be changed.
#[derive(Clone)]
pub struct List {
    key: String,
    /// What was there, if it was written inline.
    inline: Option<toml_edit::Array>,
    /// Each with the index that it had.
    pub tables: Vec<(Option<usize>, Table)>,
}

impl List {
    pub fn take(owner: &mut Table, key: &str) -> Self {
        let key = spelling(owner, key);
        let item = owner.get_mut(&key).map(std::mem::take).unwrap_or_default();
        let inline = item.as_array().filter(|list| !list.is_empty()).cloned();
        let tables: Vec<_> = match item.into_array_of_tables() {
            Ok(tables) => tables.into_iter().collect(),
            Err(other) => other.into_table().into_iter().collect(),
        };
        let undotted = |(index, mut table): (usize, Table)| {
            table.set_dotted(false);
            (Some(index), table)
        };
        Self { key, inline, tables: tables.into_iter().enumerate().map(undotted).collect() }
    }

    /// Puts them back in the form that they had. With none, the key goes.
    pub fn put(self, owner: &mut Table) {
        match self.inline {
            _ if self.tables.is_empty() => _ = owner.remove(&self.key),
            Some(old) => owner[&self.key] = inlined(&old, self.tables).into(),
            None => {
                owner[&self.key] = Item::ArrayOfTables(self.tables.into_iter().map(|(_, table)| table).collect());
                owner.key_mut(&self.key).into_iter().for_each(|mut key| key.leaf_decor_mut().clear());
            }
        }
    }
}

fn inlined(old: &toml_edit::Array, tables: Vec<(Option<usize>, Table)>) -> Value {
    let mut list = old.clone();
    list.clear();
    let lead = old.iter().last().and_then(|last| last.decor().prefix()?.as_str()).unwrap_or(" ");
    let lead = lead.rfind('\n').map_or(" ", |line| &lead[line..]);
    for (from, table) in tables {
        let (own, mut entry) = (from.and_then(|from| old.get(from)), table.into_inline_table());
        let tidied = own.and_then(Value::as_inline_table).map(|own| own.clone().into_table().into_inline_table());
        let is_same = tidied.is_some_and(|own| own.to_string() == entry.to_string());
        *entry.decor_mut() = own.map_or_else(|| toml_edit::Decor::new(lead, ""), |own| own.decor().clone());
        list.push_formatted(own.filter(|_| is_same).cloned().unwrap_or(entry.into()));
    }
    list.into()
}
