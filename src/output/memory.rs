//! Files that are written on a web page, which has no disk. They are kept until they are taken.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{Cause, Error, Result};

static WRITTEN: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The bytes that were last written to `path`.
pub fn take_written(path: &Path) -> Option<Vec<u8>> {
    locked(&WRITTEN).remove(path)
}

/// A file that is being written. It can be taken only after [`commit`](Self::commit).
pub struct AtomicFile {
    path: PathBuf,
    bytes: Mutex<Vec<u8>>,
}

impl Write for &AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        locked(&self.bytes).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl AtomicFile {
    /// Starts a file that is to end up at `path`.
    pub fn new(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), bytes: Mutex::default() })
    }

    pub(super) fn over_input(path: &Path) -> Result<Self> {
        Self::new(path)
    }

    /// As [`new`](Self::new). A page has nobody else's files to spare.
    pub fn unnamed(path: &Path, _kind: &str, _is_kind: impl FnOnce(File) -> bool) -> Result<Self> {
        Self::new(path)
    }

    /// Only for messages, since a page cannot start another program.
    pub(crate) fn temporary_path(&self) -> &Path {
        &self.path
    }

    /// A writer for the bytes. Flush it before committing.
    pub fn writer(&self) -> BufWriter<&Self> {
        BufWriter::new(self)
    }

    /// Adds `bytes` to it.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        locked(&self.bytes).extend_from_slice(bytes);
        Ok(())
    }

    pub(crate) fn failure(&self, cause: impl Into<Cause>) -> Error {
        Error::Write(self.path.clone(), io::Error::other(cause))
    }

    /// Makes it ready to be taken.
    pub fn commit(self) -> Result<()> {
        locked(&WRITTEN).insert(self.path.clone(), std::mem::take(&mut locked(&self.bytes)));
        Ok(())
    }

    /// Adds `bytes`, and commits.
    pub fn commit_with(self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.commit()
    }
}
