//! Text on its way in from a file. Each file that is read becomes an input of the run, which
//! [`output`](crate::output) will not replace.

#[cfg(feature = "lottie-archives")]
mod archive;
pub mod classic;
mod decode;
mod embedded;
mod format;
pub(crate) mod pitch;
mod preloaded;
pub mod toml;
mod toml_size;
pub(crate) mod writer;

use std::io;
use std::path::{Path, PathBuf};

use decode::{Member, Packing};
pub(crate) use decode::{read_bytes, text as decode_text};
pub use embedded::Embedded;
pub use format::{Format, extension};
pub use preloaded::{forget_preloaded, preload};

use crate::error::{Diagnostic, Error, Result};
use crate::limits;
use crate::output::note_input;
pub use crate::output::write_back as write_atomically;

/// Text to parse, and the file it came from.
#[derive(Clone, Debug)]
pub struct Source {
    /// Names the text in messages, decides its format, and anchors the paths inside it.
    pub path: PathBuf,
    /// The text itself.
    pub text: String,
    /// The other files of the archive that it came out of.
    pub(crate) members: Option<Vec<Member>>,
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
    /// What `name` stands for in `folder`. A file that is named is an input, even if it is never read.
    pub fn new(folder: &Path, name: &Path) -> Self {
        let (path, is_bare) = (folder.join(name), name.components().count() == 1 && name.extension().is_none());
        match name.to_str() {
            Some(word) if is_bare && !path.exists() => Self::BuiltIn(word.to_ascii_lowercase()),
            _ => {
                note_input(&path);
                Self::File(path)
            }
        }
    }
}

/// What `folder` holds that is not hidden, in no order.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(Error::reading(folder))?;
    let shown = entries.into_iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    Ok(shown.map(|entry| entry.path()).collect())
}

impl Source {
    /// Text that is already in memory, to be treated as the file at `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into(), members: None }
    }

    /// Reads a file as UTF-8, or as its byte order mark says. Bytes that are neither, as in an old
    /// comment, become U+FFFD. A binary file is refused by its kind, and compressed SVG and Lottie are unpacked.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_up_to(path.as_ref(), limits::FILE_BYTES)
    }

    pub(crate) fn read_up_to(path: &Path, most_bytes: u64) -> Result<Self> {
        let bytes = decode::read_if(path, most_bytes, |head| decode::packing(path, head).map(drop))?;
        Self::unpacked(path, bytes, most_bytes)
    }

    /// As [`read`](Self::read), for a file whose bytes are already in memory.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: Vec<u8>) -> Result<Self> {
        match bytes.len() as u64 {
            ..=limits::FILE_BYTES => Self::unpacked(path.as_ref(), bytes, limits::FILE_BYTES),
            _ => Err(decode::too_large(path.as_ref(), "larger", limits::FILE_BYTES)),
        }
    }

    #[allow(unused_variables)] // Without the features that unpack.
    fn unpacked(path: &Path, bytes: Vec<u8>, most_bytes: u64) -> Result<Self> {
        let (bytes, members) = match decode::packing(path, &bytes)? {
            Packing::None => (bytes, None),
            #[cfg(any(feature = "svg", feature = "lottie-archives"))]
            Packing::Gzip => (decode::gunzip(path, &bytes, most_bytes)?, None),
            #[cfg(feature = "lottie-archives")]
            Packing::Zip => archive::unpack(path, &bytes).map(|(bytes, members)| (bytes, Some(members)))?,
        };
        Ok(Self { members, ..Self::new(path, decode::text(&bytes)) })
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
