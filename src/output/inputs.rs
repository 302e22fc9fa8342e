//! The files that this process has read.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Paths, not inodes: an editor saves by renaming a new file over the old, which is then the input.
struct Inputs {
    paths: BTreeSet<PathBuf>,
    /// The count at which those that are gone are next forgotten.
    prune_at: usize,
}

const FEWEST_TO_PRUNE: usize = 256;

static INPUTS: Mutex<Inputs> = Mutex::new(Inputs::new());

thread_local! {
    /// What has been noted during [`inputs_of`].
    static NOTED: RefCell<Option<Vec<PathBuf>>> = const { RefCell::new(None) };
}

fn inputs() -> MutexGuard<'static, Inputs> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Inputs {
    const fn new() -> Self {
        Self { paths: BTreeSet::new(), prune_at: FEWEST_TO_PRUNE }
    }

    fn add(&mut self, path: PathBuf) {
        if self.paths.len() >= self.prune_at {
            self.paths.retain(|path| path.exists());
            self.prune_at = FEWEST_TO_PRUNE.max(2 * self.paths.len());
        }
        self.paths.insert(path);
    }
}

/// Protects the file at `path` from being replaced by this process, except by
/// [`write_back`](super::write_back). Only a file that is read by other means than
/// [`source`](crate::source) needs this.
pub fn note_input(path: &Path) {
    NOTED.with_borrow_mut(|noted| noted.iter_mut().for_each(|noted| noted.push(path.into())));
    if let (true, Ok(path)) = (path.is_file(), std::path::absolute(path)) {
        inputs().add(path);
    }
}

/// What `load` gives, and every file that it read or looked for on this thread.
pub fn inputs_of<T>(load: impl FnOnce() -> T) -> (T, Vec<PathBuf>) {
    let outer = NOTED.replace(Some(Vec::new()));
    let value = load();
    let noted = NOTED.take().unwrap_or_default();
    NOTED.set(outer.map(|outer| [&outer[..], &noted].concat()));
    (value, noted)
}

/// Whether the file at `path`, of which `metadata` tells, is one of the inputs.
pub fn is_input(path: &Path, metadata: &Metadata) -> bool {
    // Comparing identities opens both files, which the lengths mostly spare.
    let is_alike = |other: Metadata| other.is_file() && other.len() == metadata.len();
    let is_same =
        |input: &PathBuf| input.metadata().is_ok_and(is_alike) && same_file::is_same_file(input, path).unwrap_or(false);
    inputs().paths.iter().any(is_same)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_an_inner_load_reads_is_read_by_the_outer_one_too() {
        let ((_, inner), outer) = inputs_of(|| {
            note_input("outer".as_ref());
            inputs_of(|| note_input("inner".as_ref()))
        });
        assert_eq!(inner, [Path::new("inner")]);
        assert_eq!(outer, ["outer", "inner"].map(Path::new));
    }

    #[test]
    fn files_that_come_and_go_are_forgotten_and_others_are_not() {
        let (file, mut inputs) = (tempfile::NamedTempFile::new().unwrap(), Inputs::new());
        inputs.add(file.path().into());
        (0..5000).for_each(|index| inputs.add(file.path().with_extension(index.to_string())));
        assert!(inputs.paths.len() <= FEWEST_TO_PRUNE && inputs.paths.contains(file.path()));
    }
}
