//! The one way that files are written, so that no work is lost.
//!
//! - A file is written whole or not at all.
//! - An input is never replaced, by whatever path or link it is reached. Every file that this
//!   process has read through [`source`](crate::source) is one, as is any given to [`note_input`].
//!   Only [`write_back`] may replace one.
//! - A read-only file is never replaced, even by root.
//! - Symbolic and hard links are written through, and a file keeps its owner and mode.
//! - A program that has called `handle_signals` leaves no temporary file when it is interrupted.
//!
//! | To | Use |
//! |---|---|
//! | write a result: an export, a recording | [`write()`], or [`AtomicFile`] for a stream |
//! | learn that it would be refused, before long work | [`check`] |
//! | save a document that the program loaded and changed | [`write_back`] |
//! | finish something before a signal ends the program | `Shutdown` |
//!
//! ```
//! use vecmorph::{output, source::Source};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("notes.txt");
//! output::write(&path, b"first")?;
//! let notes = Source::read(&path)?;
//! assert!(output::write(&path, b"an export").is_err());
//! output::write_back(&path, notes.text.to_uppercase().as_bytes())?;
//! # Ok::<(), vecmorph::Error>(())
//! ```

#[cfg_attr(target_arch = "wasm32", path = "memory.rs")]
mod atomic;
mod inputs;
#[cfg(feature = "window")]
mod signals;
pub(crate) mod temporary;

use std::path::Path;

pub use atomic::AtomicFile;
#[cfg(target_arch = "wasm32")]
pub use atomic::take_written;
pub use inputs::{inputs_of, note_input};
#[cfg(feature = "window")]
pub use signals::{Shutdown, handle_signals};

use crate::error::Result;

/// Fails if [`write()`] would refuse `path` now. It changes nothing.
pub fn check(path: &Path) -> Result<()> {
    AtomicFile::new(path).map(drop)
}

/// Writes `bytes` to `path`, unless that is an input.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    AtomicFile::new(path)?.commit_with(bytes)
}

/// Saves a file that the program may have loaded. It is [`write()`], but may replace an input.
pub fn write_back(path: &Path, bytes: &[u8]) -> Result<()> {
    AtomicFile::over_input(path)?.commit_with(bytes)
}
