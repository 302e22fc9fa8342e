//! A file that takes the place of another only when it is complete.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::inputs::is_input;
use super::temporary::{self, TemporaryFile};
use crate::error::{Cause, Error, Result};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A file that is being written. It replaces what is at its path only on
/// [`commit`](Self::commit); dropped before that, it leaves no trace.
pub struct AtomicFile {
    destination: Destination,
    temporary: TemporaryFile,
}

struct Destination {
    /// As the user spelled it.
    path: PathBuf,
    /// Where its symbolic links lead.
    target: PathBuf,
    may_be_input: bool,
}

impl Destination {
    fn new(path: &Path, may_be_input: bool) -> Self {
        // Link by link, since `canonicalize` fails on one whose target is yet to be made.
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let target = std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default();
        Self { path: path.into(), target, may_be_input }
    }

    /// The file that would be replaced, or why it may not be.
    fn existing(&self) -> io::Result<Option<Metadata>> {
        let metadata = match fs::metadata(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            metadata => metadata?,
        };
        if !metadata.is_file() {
            Err(io::Error::other("it is not a plain file"))
        } else if !self.may_be_input && is_input(&self.path, &metadata) {
            Err(io::Error::other("it is an input of this run; write to another file"))
        } else if metadata.permissions().readonly() {
            Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
        } else {
            // Renaming asks only the folder's permission, so ask for the file's.
            File::options().write(true).open(&self.path).map(|_| Some(metadata))
        }
    }

    fn start(self) -> Result<AtomicFile> {
        let create = |existing: Option<Metadata>| {
            match (TemporaryFile::in_folder(self.target.parent().unwrap_or(Path::new(""))), existing) {
                // What is private stays so while it is written.
                (Ok(temporary), Some(old)) => {
                    let _ = temporary.file.set_permissions(old.permissions());
                    Ok(temporary)
                }
                (Err(cause), Some(_)) if cause.kind() == ErrorKind::PermissionDenied => TemporaryFile::private(),
                (temporary, _) => temporary,
            }
        };
        match self.existing().and_then(create) {
            Ok(temporary) => Ok(AtomicFile { destination: self, temporary }),
            Err(cause) => Err(Error::Write(self.path, cause)),
        }
    }
}

impl AtomicFile {
    /// Starts a file that is to end up at `path`. It fails if that is an input, is read-only, or is
    /// in no folder that can be written.
    pub fn new(path: &Path) -> Result<Self> {
        Destination::new(path, false).start()
    }

    pub(super) fn over_input(path: &Path) -> Result<Self> {
        Destination::new(path, true).start()
    }

    /// As [`new`](Self::new), for a path that the program made up, such as that of an index beside
    /// a picture. A file that is there is replaced only if `is_kind` finds it to be a `kind`.
    pub fn unnamed(path: &Path, kind: &str, is_kind: impl FnOnce(File) -> bool) -> Result<Self> {
        let file = Self::new(path)?;
        match path.exists() && !File::open(path).is_ok_and(is_kind) {
            true => {
                Err(file.failure(format!("a file that is not {kind} has that name; move it, or choose another name")))
            }
            false => Ok(file),
        }
    }

    /// Where the bytes are until they are committed, for another program to write them.
    pub(crate) fn temporary_path(&self) -> &Path {
        &self.temporary.path
    }

    /// A writer for the bytes. Flush it before committing.
    pub fn writer(&self) -> BufWriter<&File> {
        BufWriter::with_capacity(1 << 16, &self.temporary.file)
    }

    /// Adds `bytes` to it.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        (&self.temporary.file).write_all(bytes).map_err(|cause| self.failed(cause))
    }

    /// Turns the failure of a write into an error that names this file.
    pub(crate) fn failure(&self, cause: impl Into<Cause>) -> Error {
        self.failed(io::Error::other(cause))
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::Write(self.destination.path.clone(), cause)
    }

    /// Moves the finished file into place. The checks are made again, as more may have been read since.
    pub fn commit(self) -> Result<()> {
        self.move_into_place().map_err(|cause| self.failed(cause))
    }

    /// Adds `bytes`, and commits.
    pub fn commit_with(self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.commit()
    }

    fn move_into_place(&self) -> io::Result<()> {
        let (TemporaryFile { file, path }, target) = (&self.temporary, &self.destination.target);
        let Some(old) = self.destination.existing()? else { return fs::rename(path, target) };
        // Or a power cut could leave neither the old bytes nor the new.
        file.sync_data()?;
        let _no_exit = temporary::registry();
        // Renaming also fails from another file system, and onto a file that is a mount point.
        if impersonate(file, &old) && fs::rename(path, target).is_ok() { Ok(()) } else { overwrite(target, file) }
    }
}

/// Gives `file` the owner and mode of `old`. False if it still could not stand in for it.
fn impersonate(file: &File, old: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let has_owner = file.metadata().is_ok_and(|new| (new.uid(), new.gid()) == (old.uid(), old.gid()));
        if old.nlink() > 1 || !has_owner && fchown(file, Some(old.uid()), Some(old.gid())).is_err() {
            return false;
        }
    }
    file.set_permissions(old.permissions()).is_ok()
}

/// Copies `new` into the file at `target`, which so keeps its other names and its owner.
fn overwrite(target: &Path, mut new: &File) -> io::Result<()> {
    let mut old = File::options().write(true).open(target)?;
    let (old_length, new_length) = (old.metadata()?.len(), new.metadata()?.len());
    let mut copy = |start, most| {
        new.seek(SeekFrom::Start(start))?;
        old.seek(SeekFrom::Start(start))?;
        io::copy(&mut new.take(most), &mut old)
    };
    // It grows first, so that a full disk is met while the old bytes are whole.
    if let Err(cause) = copy(old_length, u64::MAX) {
        return old.set_len(old_length).and(Err(cause));
    }
    copy(0, old_length)?;
    old.set_len(new_length)?;
    old.sync_data()
}
