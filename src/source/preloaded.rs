//! Files that are held in memory, for a web page, which has no others.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static FILES: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());

fn files() -> MutexGuard<'static, BTreeMap<PathBuf, Vec<u8>>> {
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Without `.`, and without any `..` that can be undone.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}

/// Makes `bytes` the file at `path` for everything that vecmorph reads, in place of any on the disk.
pub fn preload(path: impl AsRef<Path>, bytes: Vec<u8>) {
    files().insert(plain(path.as_ref()), bytes);
}

/// Forgets every file that was [preloaded](preload).
pub fn forget_preloaded() {
    files().clear();
}

pub(super) fn get(path: &Path) -> Option<Vec<u8>> {
    let (path, files) = (plain(path), files());
    #[cfg(on_page)]
    if !files.contains_key(&path) {
        return crate::page::file(path.to_str()?);
    }
    files.get(&path).cloned()
}
