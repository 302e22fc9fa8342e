//! The crate's error type. Every message says what went wrong, where, and if it can, what to do.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One thing wrong with an input, shown as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The file, or the name given to text that came from no file.
    pub file: PathBuf,
    /// Counted from 1; `None` when the file as a whole is at fault.
    pub line: Option<usize>,
    /// What is wrong, in words for the file's author.
    pub cause: String,
}

impl Diagnostic {
    /// A fault of a whole file.
    pub fn new(file: impl Into<PathBuf>, cause: impl fmt::Display) -> Self {
        Self { file: file.into(), line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file.display(), self.cause),
            None => write!(f, "{}: {}", self.file.display(), self.cause),
        }
    }
}

/// Why something failed. `Debug` prints the same text as `Display`, so `main` can return it.
#[non_exhaustive]
pub enum Error {
    /// Everything found wrong with an input, in the order of its lines.
    Input(Vec<Diagnostic>),
    /// A file could not be read.
    Read(PathBuf, io::Error),
    /// A file could not be written. What was at that path before is intact.
    Write(PathBuf, io::Error),
    /// A request that is past one of the [limits](crate::limits).
    Limit(String),
    /// A request that makes no sense.
    Refused(String),
    /// The user stopped the work, and no file is left half written.
    Interrupted,
    /// No usable graphics adapter, or one that failed; and what wgpu said.
    Gpu(String, Option<Cause>),
    /// No window could be opened or drawn to; and what the desktop said.
    Window(String, Option<Cause>),
}

/// Another crate's error, which [`source`](std::error::Error::source) gives.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read(path.into(), cause)
    }
}

impl From<Diagnostic> for Error {
    fn from(fault: Diagnostic) -> Self {
        Self::Input(vec![fault])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Input(faults) => {
                let lines: Vec<_> = faults.iter().map(Diagnostic::to_string).collect();
                f.write_str(&lines.join("\n"))
            }
            Self::Read(path, cause) if cause.kind() == io::ErrorKind::NotFound => {
                write!(f, "{}: no such file; check the name and the folder", path.display())
            }
            Self::Read(path, cause) => write!(f, "{}: cannot read it: {cause}", path.display()),
            Self::Write(path, cause) => write!(f, "{}: cannot write it: {cause}", path.display()),
            Self::Interrupted => f.write_str("interrupted; no file is left half written"),
            Self::Limit(text) | Self::Refused(text) | Self::Gpu(text, _) | Self::Window(text, _) => f.write_str(text),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Read(_, cause) | Self::Write(_, cause) => Some(cause),
            Self::Gpu(_, cause) | Self::Window(_, cause) => Some(&**cause.as_ref()?),
            Self::Input(_) | Self::Limit(_) | Self::Refused(_) | Self::Interrupted => None,
        }
    }
}

/// The known word that `word` is most likely a slip for.
pub(crate) fn nearest_word<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    known
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
