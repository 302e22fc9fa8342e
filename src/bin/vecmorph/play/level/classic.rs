//! Reads one of Transcend's level folders, which has a file for each setting.

use std::path::{Path, PathBuf};

use vecmorph::Error;
use vecmorph::document::Document;
use vecmorph::error::Diagnostic;
use vecmorph::prelude::*;
use vecmorph::source::classic::{Parsed, Tokens};
use vecmorph::source::range::{self, Range};
use vecmorph::source::{self, Source};

use super::Level;
use super::settings::{self, Format, MOST_ENTRIES, Rows};

/// No file names the two shapes of a piece, as one does for every other pair.
pub const PIECES: &str = "firstSculpturePiece";
const SECOND_PIECE: &str = "secondSculpturePiece";

/// Whether `folder` is meant as a level, however much is missing from it.
pub fn is_level(folder: &Path) -> bool {
    [PIECES, SECOND_PIECE, "shipBullet", "sculpturePiecePowerupSpace"].iter().any(|name| folder.join(name).exists())
}

/// `files` gains all that it looked for, found or not.
pub fn read(folder: &Path, files: &mut Vec<PathBuf>) -> Result<Level> {
    let mut reader = Reader { folder, files, faults: Vec::new() };
    let whole_path = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let name = format!("Level {}", whole_path.file_name().unwrap_or_default().display());
    let level = settings::level(&mut reader, name);
    if reader.faults.is_empty() { Ok(level) } else { Err(Error::Input(reader.faults)) }
}

struct Reader<'a> {
    folder: &'a Path,
    files: &'a mut Vec<PathBuf>,
    faults: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn keep<T>(&mut self, name: &str, outcome: Result<T>) -> Option<T> {
        let faults = match outcome {
            Ok(value) => return Some(value),
            Err(Error::Input(faults)) => faults,
            Err(Error::Read(path, cause)) => vec![Diagnostic::new(path, format!("cannot read it: {cause}"))],
            Err(error) => vec![Diagnostic::new(self.folder.join(name), error)],
        };
        self.faults.extend(faults);
        None
    }

    fn source(&mut self, name: &str, is_required: bool) -> Option<Source> {
        let path = (!name.is_empty()).then(|| self.folder.join(name))?;
        self.files.push(path.clone());
        if path.symlink_metadata().is_err() {
            self.faults.extend(is_required.then(|| Diagnostic::new(path, "is missing, and the level needs it")));
            return None;
        }
        self.keep(name, Source::read(path))
    }

    fn parse<T>(&mut self, name: &str, is_required: bool, read: impl FnOnce(&mut Tokens) -> Parsed<T>) -> Option<T> {
        let source = self.source(name, is_required)?;
        let mut tokens = Tokens::new(&source);
        let value = read(&mut tokens).map_err(|mismatch| mismatch.locate(&source).into());
        self.files.extend(tokens.includes());
        self.keep(name, value)
    }

    /// The files that a pair or a triple names.
    fn names(&mut self, name: &str, count: usize) -> Option<Vec<String>> {
        let sibling = |tokens: &mut Tokens| match tokens.file_name("a file of the level")? {
            // Those formats can name files anywhere.
            name if source::Format::of(name.as_ref()) != source::Format::Classic => {
                Err(tokens.mismatch(format!("{name:?} is not a classic file; name it from a TOML level instead")))
            }
            name => Ok(name.to_owned()),
        };
        self.parse(name, true, |tokens| (0..count).map(|_| sibling(tokens)).collect())
    }

    /// Reads all of `names`, so that each bad one is reported.
    fn assets<T>(&mut self, names: &[String], parse: fn(&Source) -> Result<T>) -> Option<Vec<T>> {
        let read = |name: &String| self.source(name, true).and_then(|source| self.keep(name, parse(&source)));
        Some(names.iter().filter_map(read).collect::<Vec<_>>()).filter(|assets| assets.len() == names.len())
    }
}

fn until_the_end<T>(tokens: &mut Tokens, most: usize, item: impl Fn(&mut Tokens) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = Vec::new();
    while tokens.peek().is_some() {
        items.push(item(tokens)?);
        if items.len() > most {
            return Err(tokens.mismatch(format!("past the limit of {most} entries")));
        }
    }
    Ok(items)
}

impl Format for Reader<'_> {
    const IS_CLASSIC: bool = true;

    fn number(&mut self, name: &str, range: Range) -> Option<f64> {
        self.parse(name, false, |tokens| tokens.number("its number", range))
    }

    fn color(&mut self, name: &str) -> Option<Color> {
        self.parse(name, false, |tokens| tokens.color())
    }

    fn numbers(&mut self, name: &str, range: Range) -> Option<Vec<f64>> {
        let number = |tokens: &mut Tokens| tokens.number("an entry", range.clone());
        self.parse(name, false, |tokens| {
            Ok([vec![number(tokens)?], until_the_end(tokens, MOST_ENTRIES, number)?].concat())
        })
    }

    fn pitches(&mut self, name: &'static str) -> Option<Vec<f64>> {
        self.numbers(name, range::FREQUENCY)
    }

    fn rows(&mut self, name: &str, rows: &Rows) -> Option<Vec<Vec<f64>>> {
        let what = format!("a number of {}", rows.form);
        let row = |tokens: &mut Tokens| rows.columns.iter().map(|range| tokens.number(&what, range.clone())).collect();
        self.parse(name, true, |tokens| match rows.is_counted {
            true => tokens.list("a count of rows", rows.most, row),
            false => until_the_end(tokens, rows.most, row),
        })
    }

    fn shapes(&mut self, name: &str, count: usize, is_required: bool) -> Option<Vec<Shape>> {
        let names = match (name, count) {
            _ if !is_required => return None,
            (PIECES, _) => vec![PIECES.into(), SECOND_PIECE.into()],
            (_, 1) => vec![name.into()],
            _ => self.names(name, count)?,
        };
        let shapes = self.assets(&names, Document::parse_shape)?;
        self.files.extend(shapes.iter().flat_map(|shape| shape.includes.clone()));
        Some(shapes)
    }

    fn sound(&mut self, name: &str) -> Option<Sound> {
        let names = self.names(name, 2)?;
        let pair = self.assets(&names, Sound::parse)?;
        self.keep(name, Sound::pair(&pair[0], &pair[1]))
    }

    fn refuse(&mut self, name: &str, cause: &str) {
        self.faults.push(Diagnostic::new(self.folder.join(name), cause));
    }
}
