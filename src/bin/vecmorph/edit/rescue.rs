//! Unsaved work, kept in the user's data folder in case the editor is killed.
//!
//! Each editor has a rescue file of its own, and holds a lock beside it for as long as it runs. One
//! whose lock is free was left behind, and is offered to whoever next opens the file that it names.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use vecmorph::{Error, Result, output, source};

use super::file::{File, identity, is_same};
use super::history::Step;

/// One file's part in the work.
#[derive(Clone, Serialize, Deserialize)]
pub struct Work {
    pub text: String,
    /// What was on disk when the edits began, if anything.
    pub saved: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Record {
    Current {
        origin: String,
        files: [Option<Work>; 2],
    },
    /// As 0.2.0 wrote it, under a [`hashed_name`].
    Texts([Option<String>; 2]),
}

/// A rescue file that no other editor will offer or remove. Dropping it leaves the file.
pub struct Rescue {
    path: PathBuf,
    _lock: fs::File,
}

/// The work in a rescue file that was left behind.
pub struct Offer {
    pub rescue: Rescue,
    /// The shape and the sound.
    pub files: [Option<Work>; 2],
    pub written: SystemTime,
}

impl Work {
    pub fn is_edited(&self) -> bool {
        self.saved.as_ref() != Some(&self.text)
    }
}

impl Offer {
    /// The texts that it would restore. A file that it had not edited stays as it is `now`.
    pub fn texts(&self, now: &Step) -> Step {
        [0, 1].map(|which| match (&self.files[which], &now[which]) {
            (Some(work), now) if work.is_edited() || now.is_none() => Some(work.text.as_str().into()),
            (_, now) => now.clone(),
        })
    }

    /// One of `files` that has been changed on disk since the work on it began.
    pub fn outdated<'a>(&self, files: &'a [Option<File>; 2]) -> Option<&'a Path> {
        let mut pairs = self.files.iter().zip(files).filter_map(|(work, file)| work.as_ref().zip(file.as_ref()));
        let outdated = pairs.find(|(work, file)| work.is_edited() && work.saved.as_deref() != file.saved.as_deref());
        outdated.map(|(_, file)| &*file.path)
    }
}

impl Rescue {
    pub fn new(folder: &Path) -> Result<Self> {
        let path = folder.join(format!("{:032x}.json", fastrand::u128(..)));
        fs::create_dir_all(folder).and_then(|()| Self::claim(&path)).map_err(|cause| Error::Write(path, cause))
    }

    fn claim(path: &Path) -> std::io::Result<Self> {
        // The file itself is replaced at each step, and a lock on it would go too.
        let lock = fs::File::create(path.with_extension("lock"))?;
        match lock.try_lock() {
            Err(held @ fs::TryLockError::WouldBlock) => Err(held.into()),
            // Where the file system has no locks, the work is still worth keeping.
            _ => Ok(Self { path: path.into(), _lock: lock }),
        }
    }

    /// `origin` is the file that is to be opened to get the work back.
    pub fn write(&self, origin: &Path, files: &[Option<File>; 2]) -> Result<()> {
        let work = |file: &File| Work { text: file.text().to_string(), saved: file.saved.as_deref().map(Into::into) };
        let (origin, files) =
            (identity(origin).to_string_lossy().into(), files.each_ref().map(|file| file.as_ref().map(work)));
        let record = serde_json::to_vec(&Record::Current { origin, files }).expect("it is only text");
        output::write_back(&self.path, &record)
    }

    pub fn remove(self) {
        // One that stays is only offered once more.
        let _ = fs::remove_file(&self.path);
    }
}

impl Drop for Rescue {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

/// What 0.2.0 called the rescue file of the file that it was given as `absolute`.
pub fn hashed_name(absolute: &Path) -> String {
    let mut hasher = rustc_hash::FxHasher::default();
    absolute.hash(&mut hasher);
    format!("{:016x}.json", hasher.finish())
}

/// A hash cannot be undone, so the likely spellings are tried: as it is given, as it really is, and
/// with `..` from each folder beside it.
fn hashed_names(origin: &Path) -> Vec<String> {
    let real = identity(origin);
    let beside = real.parent().and_then(|folder| source::entries(folder).ok()).unwrap_or_default();
    let from_below = beside.iter().filter_map(|folder| Some(folder.join("..").join(real.file_name()?)));
    from_below.chain(std::path::absolute(origin)).chain([real.clone()]).map(|path| hashed_name(&path)).collect()
}

/// The work on `origin` that was left behind in `folder`, the newest last. `files` are what is there now.
pub fn offers(folder: &Path, origin: &Path, files: &[Option<File>; 2]) -> Vec<Offer> {
    let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    let hashed = std::cell::LazyCell::new(|| hashed_names(origin));
    let offer = |path: PathBuf| {
        let written = modified(&path)?;
        let files = match serde_json::from_slice(&fs::read(&path).ok()?).ok()? {
            Record::Current { origin: own, files } => {
                (own == identity(origin).to_string_lossy() || is_same(own.as_ref(), origin)).then_some(files)?
            }
            Record::Texts(mut texts) if hashed.iter().any(|name| path.ends_with(name)) => [0, 1].map(|which| {
                // It does not say what the edits began from, so a file that is newer counts as changed.
                let saved = |file: &File| {
                    let is_newer = modified(&file.path) > Some(written);
                    file.saved.as_deref().map(|saved| if is_newer { String::new() } else { saved.into() })
                };
                let saved = files[which].as_ref().and_then(saved);
                Some(Work { text: texts[which].take()?, saved })
            }),
            Record::Texts(_) => return None,
        };
        Some(Offer { rescue: Rescue::claim(&path).ok()?, files, written })
    };
    let paths = source::entries(folder).unwrap_or_default();
    let mut offers: Vec<_> =
        paths.into_iter().filter(|path| source::extension(path) == "json").filter_map(offer).collect();
    offers.sort_by_key(|offer| offer.written);
    offers
}
