//! Text on its way in from a file, and bytes on their way out to one.

pub mod classic;
mod embedded;
pub(crate) mod pitch;
pub mod toml;
pub(crate) mod writer;

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

pub use embedded::Embedded;

use crate::error::{Diagnostic, Error, Result};
use crate::limits;

/// Text to parse, and the file it came from.
#[derive(Clone, Debug)]
pub struct Source {
    /// Names the text in messages, decides its format, and anchors the paths inside it.
    pub path: PathBuf,
    /// The text itself.
    pub text: String,
}

/// How one file names another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    /// By its path, which is from the working folder.
    File(PathBuf),
    /// By a word, with no folder or extension, that is the name of no file there.
    BuiltIn(String),
}

impl Reference {
    /// What `name` stands for in `folder`.
    pub fn new(folder: &Path, name: &Path) -> Self {
        let (path, is_bare) = (folder.join(name), name.components().count() == 1 && name.extension().is_none());
        match name.to_str() {
            Some(word) if is_bare && !path.exists() => Self::BuiltIn(word.to_ascii_lowercase()),
            _ => Self::File(path),
        }
    }
}

/// The syntax of a file, which its extension decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.toml`
    Toml,
    /// `.svg`
    Svg,
    /// Anything else: Transcend's lists of numbers.
    Classic,
}

impl Format {
    /// The format of the file at `path`.
    pub fn of(path: &Path) -> Self {
        match extension(path).as_str() {
            "toml" => Self::Toml,
            "svg" => Self::Svg,
            _ => Self::Classic,
        }
    }
}

/// The extension of `path` in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// What `folder` holds that is not hidden, in no order.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(Error::reading(folder))?;
    let shown = entries.into_iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    Ok(shown.map(|entry| entry.path()).collect())
}

/// The bytes of a file of at most `most`.
pub(crate) fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let too_large = || Diagnostic::new(path, format!("larger than the limit of {} MB a file", most >> 20));
    if file.metadata().map_err(Error::reading(path))?.len() > most {
        return Err(too_large().into());
    }
    // Pipes and devices have no length to check beforehand.
    let mut bytes = Vec::new();
    file.take(most + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    if bytes.len() as u64 > most { Err(too_large().into()) } else { Ok(bytes) }
}

impl Source {
    /// Text that is already in memory, to be treated as the file at `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    /// Reads a file as UTF-8, or as its byte order mark says.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_up_to(path.as_ref(), limits::FILE_BYTES)
    }

    pub(crate) fn read_up_to(path: &Path, most_bytes: u64) -> Result<Self> {
        Ok(Self::new(path, encoding_rs::UTF_8.decode(&read_bytes(path, most_bytes)?).0))
    }

    /// A fault on the line that holds the byte at `offset`.
    pub(crate) fn fault(&self, offset: usize, cause: impl std::fmt::Display) -> Diagnostic {
        let line = self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        Diagnostic { line: Some(line), ..Diagnostic::new(&self.path, cause) }
    }

    /// The file that this one calls `name`.
    pub fn sibling(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(name)
    }
}

/// A file that is being written. It replaces what is at its path only on
/// [`commit`](Self::commit); dropped before that, it leaves no trace.
pub struct AtomicFile {
    path: PathBuf,
    temporary: tempfile::NamedTempFile,
}

impl AtomicFile {
    /// Starts a file that is to end up at `path`.
    pub fn new(path: &Path) -> Result<Self> {
        // Replace what a link points to, not the link.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let existing = std::fs::metadata(&target).ok();
        let start = || {
            if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
                return Err(io::Error::other("it is not a plain file"));
            }
            let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
            let folder = target.parent().unwrap_or(Path::new(""));
            let temporary = tempfile::Builder::new().prefix(".vecmorph-").make_in(folder, create)?;
            existing.map_or(Ok(()), |existing| temporary.as_file().set_permissions(existing.permissions()))?;
            Ok(temporary)
        };
        let temporary = start().map_err(|cause| Error::Write(path.into(), cause))?;
        Ok(Self { path: target, temporary })
    }

    /// Where the bytes are until they are committed.
    pub fn temporary_path(&self) -> &Path {
        self.temporary.path()
    }

    /// A writer for the bytes. Flush it before committing.
    pub fn writer(&self) -> BufWriter<&File> {
        BufWriter::new(self.temporary.as_file())
    }

    /// Adds `bytes` to it.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.temporary.as_file().write_all(bytes).map_err(|cause| self.failure(cause))
    }

    /// Turns the failure of a write into an error that names this file.
    pub fn failure(&self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error::Write(self.path.clone(), io::Error::other(cause))
    }

    /// Moves the finished file into place.
    pub fn commit(self) -> Result<()> {
        self.temporary.as_file().sync_data().map_err(|cause| self.failure(cause))?;
        self.temporary.persist(&self.path).map(drop).map_err(|failed| Error::Write(self.path, failed.error))
    }
}

/// Writes `bytes` to `path`, all or nothing.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = AtomicFile::new(path)?;
    draft.write(bytes)?;
    draft.commit()
}

/// Checks a number read from any format, so that later stages can trust it.
pub(crate) fn check_number(number: f64, range: &std::ops::RangeInclusive<f64>) -> Result<f64, String> {
    let (least, most) = (*range.start(), *range.end());
    match number {
        _ if !number.is_finite() => Err(format!("must be a finite number, not {number}")),
        _ if range.contains(&number) => Ok(number),
        _ if number.abs() > most.max(limits::MAGNITUDE) => {
            Err(format!("is {number:e}, past the limit of {:e}", most.max(limits::MAGNITUDE)))
        }
        _ if most >= limits::MAGNITUDE => Err(format!("must be at least {least}, not {number}")),
        _ if number > most && most > 1.0 => Err(format!("is {number}, past the limit of {most}")),
        _ => Err(format!("must be from {least} to {most}, not {number}")),
    }
}

/// The ranges that numbers in files most often have to lie in.
pub mod range {
    use crate::limits::{COPIES as MOST_COPIES, MAGNITUDE, SOUND_SECONDS};
    /// The least and the most that a number may be.
    pub type Range = std::ops::RangeInclusive<f64>;

    /// Any number that is not absurdly large.
    pub const ANY: Range = -MAGNITUDE..=MAGNITUDE;
    /// Zero or more.
    pub const NOT_NEGATIVE: Range = 0.0..=MAGNITUDE;
    /// From 0 to 1.
    pub const UNIT: Range = 0.0..=1.0;
    /// In Hz.
    pub const FREQUENCY: Range = 0.0..=1e6;
    pub(crate) const LEVEL: Range = -1e3..=1e3;
    pub(crate) const SECONDS: Range = 0.0..=SOUND_SECONDS;
    pub(crate) const COPIES: Range = 0.0..=MOST_COPIES as f64;
}
