//! Reads a level that is one TOML file.

use std::path::Path;

use vecmorph::builtin::{SHAPES, SOUNDS};
use vecmorph::document::Document;
use vecmorph::prelude::*;
use vecmorph::source::Embedded;
use vecmorph::source::range::Range;
use vecmorph::source::toml::{self, Table, Value};
use vecmorph::source::{Reference, Source};

use super::Level;
use super::settings::{self, Format, MOST_ENTRIES, Rows};

/// Reads a file that a level names.
pub type Open = fn(&Path) -> Result<Source>;

fn says_level(file: Table) -> bool {
    file.get("kind").and_then(|kind| kind.text()).is_some_and(|kind| kind.trim().eq_ignore_ascii_case("level"))
}

/// May fail if it is not TOML at all.
pub fn is_level(source: &Source) -> Result<bool> {
    // Spares a large shape being parsed twice.
    Ok(source.text.to_ascii_lowercase().contains("level") && toml::read(source, |file| Some(says_level(file)))?)
}

pub fn read(source: &Source, open: Open) -> Result<Level> {
    toml::read(source, |file| {
        if !says_level(file) {
            return file.refuse("a level is needed here, and that has `kind = \"level\"` at the top of its file");
        }
        let mut reader = Reader { file, open, known: vec!["kind", "format"] };
        let level = settings::level(&mut reader, source.path.file_stem().unwrap_or_default().display().to_string());
        refuse_unknown(file, &reader.known);
        Some(level)
    })
}

/// `known` are dotted keys from `table` down.
fn refuse_unknown(table: Table, known: &[&str]) {
    let mut keys: Vec<_> = known.iter().filter_map(|key| key.split('.').next()).collect();
    keys.sort_unstable();
    keys.dedup();
    table.allow(&[&keys], &[]);
    for key in keys {
        let inner: Vec<_> = known.iter().filter_map(|path| path.strip_prefix(key)?.strip_prefix('.')).collect();
        if let Some(table) = table.get(key).filter(|_| !inner.is_empty()).and_then(|value| value.table()) {
            refuse_unknown(table, &inner);
        }
    }
}

struct Reader<'a> {
    file: Table<'a>,
    open: Open,
    /// Every key that was asked for.
    known: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    fn get(&mut self, dotted: &'static str) -> Option<Value<'a>> {
        self.known.push(dotted);
        let mut keys = dotted.split('.');
        let first = self.file.get(keys.next()?)?;
        keys.try_fold(first, |value, key| value.is_table().then(|| value.table()?.get(key))?)
    }

    /// What one name, or a list of `count`, stands for.
    fn assets<T>(
        &mut self,
        value: Value,
        count: usize,
        folder: Embedded,
        parse: fn(&Source) -> Result<T>,
    ) -> Option<Vec<T>> {
        let read = |name: Value| {
            let source = match Reference::new(&self.file.source().sibling(""), name.text()?.as_ref()) {
                Reference::BuiltIn(name) => folder.get(&name),
                Reference::File(path) => (self.open)(&path),
            };
            source.and_then(|source| parse(&source)).map_or_else(|error| name.refuse_with(error), Some)
        };
        match value.as_list().map(|names| names.len()) {
            None => read(value).map(|asset| vec![asset]),
            Some(listed) if listed == 1 || listed == count => value.list(count, "names", read),
            Some(_) if count == 1 => value.expected("one name"),
            Some(_) => value.expected(&format!("one name, or a list of {count}")),
        }
    }
}

fn some_numbers(list: Value, read: impl FnMut(Value) -> Option<f64>) -> Option<Vec<f64>> {
    let numbers = list.list(MOST_ENTRIES, "numbers", read)?;
    if numbers.is_empty() { list.refuse("needs at least one entry") } else { Some(numbers) }
}

impl Format for Reader<'_> {
    const IS_CLASSIC: bool = false;

    fn number(&mut self, name: &'static str, range: Range) -> Option<f64> {
        self.get(name)?.number(range)
    }

    fn color(&mut self, name: &'static str) -> Option<Color> {
        self.get(name)?.color()
    }

    fn numbers(&mut self, name: &'static str, range: Range) -> Option<Vec<f64>> {
        some_numbers(self.get(name)?, |entry| entry.number(range.clone()))
    }

    fn pitches(&mut self, name: &'static str) -> Option<Vec<f64>> {
        some_numbers(self.get(name)?, |entry| entry.frequency())
    }

    fn rows(&mut self, name: &'static str, rows: &Rows) -> Option<Vec<Vec<f64>>> {
        self.get(name)?.list(rows.most, "rows", |row| {
            let entries =
                row.as_list().filter(|row| row.len() == rows.columns.len()).or_else(|| row.expected(rows.form))?;
            entries.zip(rows.columns).map(|(entry, range)| entry.number(range.clone())).collect()
        })
    }

    fn shapes(&mut self, name: &'static str, count: usize, is_required: bool) -> Option<Vec<Shape>> {
        let value =
            self.get(name).or_else(|| is_required.then(|| self.file.refuse(format!("`{name}` is missing")))?)?;
        let shapes = self.assets(value, count, SHAPES, Document::parse_shape)?;
        shapes.iter().flat_map(|shape| &shape.warnings).for_each(|warning| log::warn!("{warning}"));
        Some(shapes)
    }

    fn sound(&mut self, name: &'static str) -> Option<Sound> {
        let value = self.get(name)?;
        match &self.assets(value, 2, SOUNDS, Sound::parse)?[..] {
            [close, far] => Sound::pair(close, far).map_or_else(|error| value.refuse_with(error), Some),
            alone => alone.first().cloned(),
        }
    }

    fn refuse(&mut self, name: &'static str, cause: &str) {
        self.get(name).and_then(|value| value.refuse::<()>(cause));
    }

    fn switch(&mut self, name: &'static str) -> Option<bool> {
        self.get(name)?.boolean()
    }

    fn text(&mut self, name: &'static str) -> Option<String> {
        self.get(name)?.text().map(|text| text.chars().take(60).collect())
    }
}
