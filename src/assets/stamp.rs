//! Tells whether what a path leads to has changed.
//!
//! This polls. The systems' notifications follow a file or folder and not its path, so they miss a
//! new folder of the same name and a link that is pointed elsewhere, and network drives send none.

use std::fs::{self, Metadata};
use std::hash::BuildHasher;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustc_hash::FxBuildHasher;

use crate::limits;
use crate::source::entries;

/// Two writes this close together may be given the same time. FAT's clock is the coarsest.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// What was at a path when it was last looked at.
#[derive(PartialEq)]
pub enum Stamp {
    /// Nothing that can be read twice: no file at all, or a pipe or a device.
    Missing,
    /// With the hash of the names in it.
    Folder(u64),
    /// With the hash of its bytes, if it is so new that its time proves nothing.
    File(Version, Option<u64>),
}

#[derive(PartialEq)]
pub struct Version {
    length: u64,
    modified: Option<SystemTime>,
    /// Tells apart files that were copied or unpacked with their times, and sees a change of mode.
    #[cfg(unix)]
    inode: (u64, u64, u32),
    #[cfg(not(unix))]
    created: Option<SystemTime>,
}

impl Version {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime() as u64, metadata.mode()),
            #[cfg(not(unix))]
            created: metadata.created().ok(),
        }
    }

    fn is_new(&self) -> bool {
        self.modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < CLOCK_STEP)
    }

    fn hash(&self, path: &Path) -> Option<u64> {
        let bytes = (self.length <= limits::FILE_BYTES).then(|| fs::read(path).ok())??;
        Some(FxBuildHasher.hash_one(bytes))
    }
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => {
                let version = Version::of(&metadata);
                let hash = version.is_new().then(|| version.hash(path)).flatten();
                Self::File(version, hash)
            }
            Ok(metadata) if metadata.is_dir() => {
                // In any order.
                let names = entries(path).into_iter().flatten().map(|name| FxBuildHasher.hash_one(name));
                Self::Folder(names.fold(0, u64::wrapping_add))
            }
            _ => Self::Missing,
        }
    }

    pub fn is_modified_since(&self, time: SystemTime) -> bool {
        matches!(self, Self::File(version, _) if version.modified > Some(time))
    }

    /// Looks again, and tells whether anything has changed.
    pub fn renew(&mut self, path: &Path) -> bool {
        match (std::mem::replace(self, Self::of(path)), &*self) {
            (Self::File(old, Some(hash)), Self::File(new, None)) => old != *new || new.hash(path) != Some(hash),
            (Self::File(old, None), Self::File(new, _)) => old != *new,
            (old, new) => old != *new,
        }
    }
}
