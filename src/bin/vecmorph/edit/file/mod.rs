//! One TOML file that is being edited. Its text is the truth, and its model is read from that.

mod encoding;
pub mod links;
mod merge;
mod tables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding::Encoding;
use links::{Lettering, Links};
use merge::{Change, Values};
use toml_edit::{DocumentMut, Item, Table};
use vecmorph::document::Document;
use vecmorph::error::Diagnostic;
use vecmorph::prelude::*;
use vecmorph::shape::spelling::quoted;
use vecmorph::source::{Format, Source};
use vecmorph::{Error, output};

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or("".as_ref())
}

/// The one path that a file has under all its spellings, even if it is yet to be made.
pub fn identity(path: &Path) -> PathBuf {
    let to_be = || Some(folder_of(path).join(".").canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(to_be).or_else(|| std::path::absolute(path).ok()).unwrap_or_default()
}

/// Whether two paths are of one file, which they also are through a hard link.
pub fn is_same(a: &Path, b: &Path) -> bool {
    identity(a) == identity(b) || a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

fn read(path: &Path) -> Result<(Encoding, String)> {
    // This refuses what is too large or is not text, and protects the file from exports.
    Source::read(path)?;
    Ok(Encoding::decode(&std::fs::read(path).map_err(|cause| Error::Read(path.into(), cause))?))
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.trim().is_empty()
}

/// The named colours of `file`. Those that only stand for another name are left out.
fn colors(file: &Table) -> Vec<(String, Color)> {
    let color = |item: &Item| {
        let channel = |list: &toml_edit::Array, at| list.get(at).and_then(tables::number).unwrap_or(1.0) as f32;
        let listed = || item.as_array().map(|list| [0, 1, 2, 3].map(|at| channel(list, at)).into());
        item.as_str().map_or_else(listed, |text| text.parse().ok())
    };
    let table = tables::get(file, "colors").and_then(Item::as_table_like);
    table
        .iter()
        .flat_map(|table| table.iter())
        .filter_map(|(name, item)| Some((name.to_owned(), color(item)?)))
        .collect()
}

fn values(file: &Table) -> Values {
    let images = tables::get(file, "images").and_then(Item::as_table_like);
    let images = images.into_iter().flat_map(|table| table.iter());
    let images = images.filter_map(|(name, source)| Some((source.as_str()?.to_owned(), name.to_owned())));
    Values { names: colors(file).into_iter().map(|(name, color)| (color.to_string(), name)).chain(images).collect() }
}

/// What the editor needs of a shape's text that its model does not hold.
#[derive(Default)]
pub struct Notes {
    pub links: Links,
    pub colors: Vec<(String, Color)>,
}

#[derive(Clone)]
pub struct File {
    /// Where it is, or for one that was never saved, where it might go.
    pub path: PathBuf,
    /// With plain line ends.
    text: Arc<str>,
    pub model: Arc<Document>,
    /// The text on disk that the edits began from, which is the only one that saving may replace.
    pub saved: Option<Arc<str>>,
    encoding: Encoding,
}

impl File {
    pub fn unsaved(path: PathBuf, text: &str) -> Result<Self> {
        let is_blank = text.lines().all(is_comment);
        let model =
            if is_blank { Document::Shape(Shape::default()) } else { Document::parse(&Source::new(&path, text))? };
        let model = model.into();
        Ok(Self { path, text: text.into(), model, saved: None, encoding: Encoding::default() })
    }

    pub fn open(path: &Path) -> Result<Self> {
        let (encoding, text) = read(path)?;
        let file = Self::unsaved(path.into(), &text)?;
        Ok(Self { saved: Some(file.text.clone()), encoding, ..file })
    }

    /// A file in the same encoding that is to replace whatever is at `path`.
    pub fn moved(&self, path: &Path, text: &str) -> Result<Self> {
        let mut moved = Self { encoding: self.encoding, ..Self::unsaved(path.into(), text)? };
        moved.encoding.is_damaged &= is_same(path, &self.path);
        moved.overrule_disk();
        Ok(moved)
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn shape(&self) -> Option<&Shape> {
        if let Document::Shape(shape) = &*self.model { Some(shape) } else { None }
    }

    pub fn sound(&self) -> Option<&Sound> {
        if let Document::Sound(sound) = &*self.model { Some(sound) } else { None }
    }

    pub fn notes(&self) -> Notes {
        // A large file is parsed only if it may have any.
        let lower = self.text.to_ascii_lowercase();
        let shape = self.shape().filter(|_| ["svg", "text", "colors"].iter().any(|key| lower.contains(key)));
        let notes = |shape| {
            let file = toml_edit::Document::parse(&*self.text).ok()?;
            Some(Notes { links: Links::of(file.as_table(), shape), colors: colors(file.as_table()) })
        };
        shape.and_then(notes).unwrap_or_default()
    }

    pub fn is_on_disk(&self) -> bool {
        self.saved.is_some()
    }

    pub fn is_edited(&self) -> bool {
        self.saved.as_ref() != Some(&self.text)
    }

    /// What is at its path now. Something that cannot be read has no text, but is there.
    fn on_disk(&self) -> Option<Arc<str>> {
        self.path.exists().then(|| read(&self.path).unwrap_or_default().1.into())
    }

    /// Whether someone else has saved it since, or has made it.
    pub fn has_changed_on_disk(&self) -> bool {
        self.on_disk().is_some_and(|text| self.saved != Some(text))
    }

    /// Whether either saving or reloading it would lose someone's work.
    pub fn is_in_conflict(&self) -> bool {
        self.is_edited() && self.on_disk().is_some_and(|text| text != self.text && self.saved != Some(text))
    }

    /// Takes note of what is on disk, so that saving will replace it.
    pub fn overrule_disk(&mut self) {
        self.saved = self.on_disk();
    }

    /// Nothing changes if `text` is not valid. The files that it names are read afresh.
    pub fn set_text(&mut self, text: &str) -> Result<()> {
        if text.len() as u64 > vecmorph::limits::FILE_BYTES {
            return Err(Diagnostic::new(&self.path, "that would take it past the limit of 16 MB").into());
        }
        *self = Self { saved: self.saved.clone(), encoding: self.encoding, ..Self::unsaved(self.path.clone(), text)? };
        Ok(())
    }

    /// Its text as `edit` changes it. The comment that opens the file stays above whatever is added.
    fn edited<T>(&self, edit: impl FnOnce(&mut Table) -> T) -> Result<(String, T)> {
        let opening =
            &self.text[..self.text.split_inclusive('\n').take_while(|line| is_comment(line)).map(str::len).sum()];
        let end = if opening.len() == self.text.len() {
            opening.len()
        } else {
            opening.rfind("\n\n").map_or(0, |end| end + 1)
        };
        let (heading, old) = self.text.split_at(end);
        // With a line above it, the first table stays set off from any that is put before it.
        let lead = if old.starts_with('\n') || old.is_empty() { "" } else { "\n" };
        let mut document: DocumentMut =
            format!("{lead}{old}").parse().map_err(|error| Diagnostic::new(&self.path, error))?;
        let outcome = edit(document.as_table_mut());
        let body = document.to_string();
        let body = body.strip_prefix(lead).unwrap_or(&body);
        let (is_open, is_tight) =
            (!heading.is_empty() && !heading.ends_with('\n'), !heading.is_empty() && !body.starts_with('\n'));
        Ok((format!("{heading}{}{body}", "\n".repeat(usize::from(is_open) + usize::from(is_tight))), outcome))
    }

    fn with_text(&self, text: &str) -> Result<Self> {
        let mut changed = self.clone();
        changed.set_text(text).map(|()| changed)
    }

    /// Sets a key at the top of the file, or in a table there.
    pub fn set_key(&mut self, table: Option<&str>, key: &str, value: impl Into<toml_edit::Value>) -> Result<()> {
        let (text, ()) = self.edited(|file| {
            if !tables::has_any(file, &["point", "group"]) {
                file["point"] = Item::ArrayOfTables([Table::new()].into_iter().collect());
            }
            let new_table = || {
                let mut table = Table::new();
                table.set_position(Some(0));
                Item::Table(table)
            };
            let owner = match table.map(|table| tables::spelling(file, table)) {
                Some(name) => file.entry(&name).or_insert_with(new_table).as_table_like_mut(),
                None => Some(file as _),
            };
            owner
                .into_iter()
                .zip([Item::Value(value.into())])
                .for_each(|(owner, value)| tables::set(owner, key, value));
        })?;
        self.set_text(&text)
    }

    /// Makes words the outline of a group, which is counted from the last.
    pub fn set_lettering(&mut self, from_end: usize, Lettering { words, size }: &Lettering) -> Result<()> {
        let (text, ()) = self.edited(|file| {
            let (values, mut groups) = (values(file), tables::List::take(file, "group"));
            if let Some((_, group)) = groups.tables.iter_mut().rev().nth(from_end) {
                tables::remove(group, &["outline", "polar", "path", "triangles"]);
                tables::set(group, "text", Item::Value(quoted(words).parse().expect("vecmorph writes valid TOML")));
                values.put(group, "font_size", None, &size.to_string());
            }
            groups.put(file);
        })?;
        self.set_text(&text)
    }

    /// Changes the text so that it reads as `new`. What that leaves alone stays as it is written, even if a file
    /// that it names has changed since it was read. `origins` are the indices that its groups had.
    pub fn set_shape(&mut self, new: &Shape, origins: &[usize]) -> Result<()> {
        let Some(old) = self.shape() else { return Ok(()) };
        let mut changed = self.merged(Change { old, new, origins, folder: folder_of(&self.path) })?;
        if new.view == old.view {
            changed.keep_framing(old)?;
        }
        *self = changed;
        Ok(())
    }

    fn merged(&self, change: Change) -> Result<Self> {
        let attempt = |afresh: &BTreeSet<usize>| self.edited(|file| change.merge(file, &values(file), afresh));
        let (text, merged) = attempt(&BTreeSet::new())?;
        let outcome = self.with_text(&text);
        let faults = match outcome.as_ref().ok().and_then(Self::shape) {
            Some(read) => change.faults(read, &merged),
            None => merged.iter().map(|(_, group)| *group).collect(),
        };
        // A group that merging could not follow is written whole, unless it reads wrongly only because a file
        // that it names has changed.
        if faults.is_empty() || self.with_text(&self.text)?.model != self.model {
            return outcome;
        }
        log::debug!("groups {faults:?} are written whole");
        self.with_text(&attempt(&faults)?.0)
    }

    pub fn set_sound(&mut self, new: &Sound) -> Result<()> {
        let Some(old) = self.sound() else { return Ok(()) };
        let attempt = |is_afresh| {
            let (text, ()) = self.edited(|file| merge::of_sound(file, &values(file), [old, new], is_afresh))?;
            self.with_text(&text)
        };
        let is_right = |file: &Self| file.sound() == Some(new);
        *self = attempt(false).ok().filter(is_right).map_or_else(|| attempt(true), Ok)?;
        Ok(())
    }

    /// The first `svg` gives a shape its view, and its units to the other drawings. When that one is
    /// no longer linked, this keeps the picture as it was in `old`, and the other links with it.
    fn keep_framing(&mut self, old: &Shape) -> Result<()> {
        let first = |shape: &Shape| shape.includes.iter().find(|path| Format::of(path) == Format::Svg).cloned();
        let is_reframed = |shape: &&Shape| first(shape) != first(old) && old.points != Shape::default().points;
        let Some(mut shape) = self.shape().filter(is_reframed).cloned() else { return Ok(()) };
        let [before, after] = [old, &shape].map(|shape| Shape::load(first(shape)?).ok()?.view);
        let units = before.zip(after).map_or(Affine2::IDENTITY, |(before, after)| after.fit(before).inverse());
        let view = old.view.map(|view| Rect::around([view.min, view.max].map(|corner| units.transform_point2(corner))));
        let view = view.filter(|view| shape.view != Some(*view));
        if units != Affine2::IDENTITY {
            let (links, read) = (self.notes().links, shape.clone());
            for (point, figure) in shape.points.values_mut().enumerate() {
                figure.parts[links.drawn(None, point)..].iter_mut().for_each(|part| part.transform(units));
            }
            *self = self.merged(Change { old: &read, new: &shape, origins: &[], folder: folder_of(&self.path) })?;
        }
        let Some(view) = view else { return Ok(()) };
        let numbers = [view.min, view.size()].map(|pair| pair.to_array().map(f64::from));
        self.set_key(None, "view", toml_edit::Value::from_iter(numbers.concat()))
    }

    /// Fails if saving it would lose anything that is on disk.
    pub fn check_saving(&self) -> Result<()> {
        let cause = if self.is_in_conflict() {
            "another program has written this file, so it is not replaced"
        } else if self.is_edited() && self.encoding.is_damaged {
            "has bytes that are not UTF-16, which saving would destroy; save it under another name"
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(&self.path, cause).into())
    }

    /// Writes it in the encoding and with the line ends that it had. Unedited, it is left alone.
    pub fn save(&mut self) -> Result<()> {
        if self.is_edited() || !self.path.exists() {
            self.check_saving()?;
            output::write_back(&self.path, &self.encoding.encode(&self.text))?;
            output::note_input(&self.path);
            self.saved = Some(self.text.clone());
        }
        Ok(())
    }
}
