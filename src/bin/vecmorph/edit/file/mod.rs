//! One TOML file that is being edited. Its text is the truth, and its model is read from that.

mod geometry;
mod merge;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use merge::{Merger, written};
use toml_edit::{DocumentMut, Item};
use vecmorph::color::Color;
use vecmorph::document::Document;
use vecmorph::error::Diagnostic;
use vecmorph::source::{Source, write_atomically};
use vecmorph::{Error, Result};

#[derive(Clone)]
pub struct File {
    /// Where it is, or for one that was never saved, where it might go.
    pub path: PathBuf,
    /// With plain line ends.
    text: Arc<str>,
    pub model: Arc<Document>,
    /// Its bytes when last read or written, and the text that they are.
    on_disk: Option<(Arc<[u8]>, Arc<str>)>,
}

impl File {
    pub fn unsaved(path: PathBuf, text: &str) -> Result<Self> {
        Ok(Self { model: Document::parse(&Source::new(&path, text))?.into(), path, text: text.into(), on_disk: None })
    }

    pub fn open(path: &Path) -> Result<Self> {
        let file = Self::unsaved(path.into(), &Source::read(path)?.text.replace("\r\n", "\n"))?;
        let bytes = std::fs::read(path).map_err(|cause| Error::Read(path.into(), cause))?;
        Ok(Self { on_disk: Some((bytes.into(), file.text.clone())), ..file })
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn is_on_disk(&self) -> bool {
        self.on_disk.is_some()
    }

    pub fn is_edited(&self) -> bool {
        self.on_disk.as_ref().is_none_or(|(_, saved)| *saved != self.text)
    }

    /// Whether someone else has saved it since.
    pub fn has_changed_on_disk(&self) -> bool {
        self.on_disk.as_ref().is_some_and(|(known, _)| std::fs::read(&self.path).is_ok_and(|bytes| *bytes != **known))
    }

    /// Takes note of what is on disk, so that saving will replace it.
    pub fn overrule_disk(&mut self) {
        self.on_disk = std::fs::read(&self.path).ok().map(|bytes| (bytes.into(), "".into()));
    }

    /// Nothing changes if `text` is not valid.
    pub fn set_text(&mut self, text: &str) -> Result<()> {
        if text.len() as u64 > vecmorph::limits::FILE_BYTES {
            return Err(Diagnostic::new(&self.path, "that would take it past the limit of 16 MB").into());
        }
        *self = Self { on_disk: self.on_disk.clone(), ..Self::unsaved(self.path.clone(), text)? };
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

    /// Changes the text so that it reads as `new`.
    pub fn set_model(&mut self, new: &Document) -> Result<()> {
        let mut changed = self.clone();
        match (&*self.model, new) {
            (Document::Sound(old), Document::Sound(new)) if old.duration() != new.duration() => {
                changed.set_key(None, "duration", new.duration())?
            }
            _ => {}
        }
        let merger =
            Merger { names: self.colors().into_iter().map(|(name, color)| (color.to_string(), name)).collect() };
        let (original, [old, new]) = (changed.document()?, [&*self.model, new].map(written));
        let mut attempt = |is_afresh: &dyn Fn(usize) -> bool| {
            let mut document = original.clone();
            merger.merge(&mut document, [&old, &new], is_afresh);
            changed.set_text(&document.to_string()).map(|()| written(&changed.model))
        };
        // A point that is spelled in some way that merging cannot follow, such as `svg`, is written whole.
        let merged = attempt(&|_| false).unwrap_or_default();
        let is_wrong = |index: usize| merged.len() != new.len() || !merged[index].is_like(&new[index]);
        if (0..new.len()).any(is_wrong) {
            attempt(&is_wrong)?;
        }
        if let (Document::Shape(old), Document::Shape(new)) = (&*self.model, &*changed.model)
            && let Some(view) = old.view.filter(|_| new.view.is_none())
        {
            changed.set_key(
                None,
                "view",
                toml_edit::Value::from_iter(
                    [view.min, view.size()].iter().flat_map(|pair| pair.to_array().map(f64::from)),
                ),
            )?;
        }
        *self = changed;
        Ok(())
    }

    /// Writes it with the line ends and byte order mark that it had. Unedited, it stays byte for byte.
    pub fn save(&mut self) -> Result<()> {
        let bytes: Arc<[u8]> = match &self.on_disk {
            Some((bytes, _)) if !self.is_edited() => bytes.clone(),
            Some((old, _)) => {
                let mark = if old.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
                let end = if old.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
                (mark.to_owned() + &self.text.replace('\n', end)).as_bytes().into()
            }
            None => self.text.as_bytes().into(),
        };
        write_atomically(&self.path, &bytes)?;
        self.on_disk = Some((bytes, self.text.clone()));
        Ok(())
    }
}
