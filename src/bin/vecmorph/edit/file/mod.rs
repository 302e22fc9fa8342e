//! One TOML file that is being edited. Its text is the truth, and its model is read from that.

mod encoding;
mod geometry;
pub mod links;
mod merge;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding::Encoding;
use links::Links;
use merge::{Merger, written};
use toml_edit::{DocumentMut, Item};
use vecmorph::document::Document;
use vecmorph::error::Diagnostic;
use vecmorph::prelude::*;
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
        let model = Document::parse(&Source::new(&path, text))?.into();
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

    pub fn links(&self) -> Links {
        self.shape().map(|shape| Links::of(&self.text, shape)).unwrap_or_default()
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

    fn document(&self) -> Result<DocumentMut> {
        Ok(self.text.parse().map_err(|error| Diagnostic::new(&self.path, error))?)
    }

    /// Sets a key at the top of the file, or in a table there.
    pub fn set_key(&mut self, table: Option<&str>, key: &str, value: impl Into<toml_edit::Value>) -> Result<()> {
        // The comment that opens the file stays above whatever is added.
        let opening =
            self.text.split_inclusive('\n').take_while(|line| line.starts_with('#') || line.trim().is_empty());
        let opening = &self.text[..opening.map(str::len).sum()];
        let (heading, body) = self.text.split_at(opening.rfind("\n\n").map_or(0, |end| end + 1));
        let mut document: DocumentMut = body.parse().map_err(|error| Diagnostic::new(&self.path, error))?;
        let new_table = || {
            let mut table = toml_edit::Table::new();
            table.set_position(Some(0));
            Item::Table(table)
        };
        let owner = match table.map(|table| merge::spelling(document.as_table(), table)) {
            Some(name) => document.entry(&name).or_insert_with(new_table),
            None => document.as_item_mut(),
        };
        if let Some(owner) = owner.as_table_like_mut() {
            merge::set(owner, key, Item::Value(value.into()));
        }
        let body = document.to_string();
        let gap = if heading.is_empty() || body.starts_with('\n') { "" } else { "\n" };
        self.set_text(&format!("{heading}{gap}{body}"))
    }

    /// Its named colours. Those that only stand for another name are left out.
    pub fn colors(&self) -> Vec<(String, Color)> {
        let color = |item: &Item| {
            let channel = |value: &toml_edit::Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
            let listed = || {
                item.as_array()
                    .map(|list| [0, 1, 2, 3].map(|at| list.get(at).and_then(channel).unwrap_or(1.0) as f32).into())
            };
            item.as_str().map_or_else(listed, |text| text.parse().ok())
        };
        let Ok(document) = self.document() else { return Vec::new() };
        let table = document.get(&merge::spelling(document.as_table(), "colors")).and_then(Item::as_table_like);
        table
            .iter()
            .flat_map(|table| table.iter())
            .filter_map(|(name, item)| Some((name.to_owned(), color(item)?)))
            .collect()
    }

    /// Changes the text so that it reads as `new`. Control points that `new` leaves alone stay as
    /// they are written, even if a file that they name has changed since it was read.
    pub fn set_model(&mut self, new: &Document) -> Result<()> {
        let mut changed = self.merged(new)?;
        match (&*self.model, new) {
            (Document::Sound(old), Document::Sound(new)) if old.duration() != new.duration() => {
                changed.set_key(None, "duration", new.duration())?
            }
            (Document::Shape(old), _) => changed.keep_framing(old)?,
            _ => {}
        }
        *self = changed;
        Ok(())
    }

    fn merged(&self, new: &Document) -> Result<Self> {
        let merger =
            Merger { names: self.colors().into_iter().map(|(name, color)| (color.to_string(), name)).collect() };
        let (original, [old, new]) = (self.document()?, [&*self.model, new].map(written));
        let attempt = |is_afresh: &dyn Fn(usize) -> bool| {
            let (mut document, mut changed) = (original.clone(), self.clone());
            merger.merge(&mut document, [&old, &new], is_afresh);
            changed.set_text(&document.to_string()).map(|()| changed)
        };
        let merged = attempt(&|_| false);
        let read = merged.as_ref().map(|file| written(&file.model)).unwrap_or_default();
        let is_wrong = |index: usize| {
            !old.iter().any(|old| old.is_same(&new[index]))
                && read.get(index).is_none_or(|read| !read.is_like(&new[index]))
        };
        // An edited point that merging could not follow is written whole, unless it reads wrongly only
        // because a file that it names has changed.
        if (0..new.len()).any(is_wrong) && Self::unsaved(self.path.clone(), &self.text)?.model == self.model {
            return attempt(&is_wrong);
        }
        merged
    }

    /// The first `svg` gives a shape its view, and its units to the other drawings. When that one is
    /// no longer linked, this keeps the picture as it was in `old`, and the other links with it.
    fn keep_framing(&mut self, old: &Shape) -> Result<()> {
        let first = |shape: &Shape| shape.includes.iter().find(|path| Format::of(path) == Format::Svg).cloned();
        let Some(mut shape) = self.shape().filter(|shape| first(shape) != first(old)).cloned() else { return Ok(()) };
        let [before, after] = [old, &shape].map(|shape| Shape::load(first(shape)?).ok()?.view);
        let units = before.zip(after).map_or(Affine2::IDENTITY, |(before, after)| after.fit(before).inverse());
        let view = old.view.map(|view| Rect::around([view.min, view.max].map(|corner| units.transform_point2(corner))));
        let view = view.filter(|view| shape.view != Some(*view));
        if units != Affine2::IDENTITY {
            let links = self.links();
            for (point, figure) in shape.points.values_mut().enumerate() {
                figure.parts[links.drawn(point)..].iter_mut().for_each(|part| part.transform(units));
            }
            *self = self.merged(&Document::Shape(shape))?;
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
