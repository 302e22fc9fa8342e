//! Values that are loaded again whenever their files are saved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use notify::Watcher as _;

use crate::error::Result;
use crate::morph::{Morph, unique_id};
use crate::scene::Drawable;
use crate::sound::{Cue, Sound};

/// Editors save in several steps, so a file is read once it has been quiet for this long.
const QUIET: Duration = Duration::from_millis(40);

/// The last good version of something loaded from files. Clones share it.
pub struct Live<T> {
    id: u64,
    state: Arc<Mutex<State<T>>>,
}

struct State<T> {
    value: T,
    error: Option<Arc<str>>,
}

fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Clone for Live<T> {
    fn clone(&self) -> Self {
        Self { id: self.id, state: self.state.clone() }
    }
}

impl<T: Clone> Live<T> {
    /// A value that never changes.
    pub fn fixed(value: T) -> Self {
        Self { id: unique_id(), state: Arc::new(Mutex::new(State { value, error: None })) }
    }

    /// The last version that loaded.
    pub fn get(&self) -> T {
        lock(&self.state).value.clone()
    }

    /// Why the files as they are now do not load, if they do not.
    pub fn error(&self) -> Option<Arc<str>> {
        lock(&self.state).error.clone()
    }
}

impl Drawable for Live<Morph> {
    #[inline]
    fn identity(&self) -> u64 {
        self.id
    }

    fn current(&self) -> Morph {
        self.get()
    }
}

impl From<&Live<Sound>> for Cue {
    fn from(sound: &Live<Sound>) -> Self {
        sound.get().cue()
    }
}

/// Loads once more and gives the files that were read, or `None` if nobody holds the value any more.
type Reload = Box<dyn FnMut() -> Option<Vec<PathBuf>> + Send>;

/// Gives a value's error, or `None` if nobody holds the value any more.
type LastError = Box<dyn Fn() -> Option<Option<Arc<str>>> + Send>;

enum Message {
    Watch(Vec<PathBuf>, Reload),
    Changed(Vec<PathBuf>),
    Stop,
}

/// Watches files, and reloads on a thread of its own so that no frame waits. Dropping it stops that.
#[derive(Default)]
pub struct Watcher {
    messages: Option<Sender<Message>>,
    errors: Vec<LastError>,
}

impl Watcher {
    /// Why some file, as it is now, does not load.
    pub fn error(&self) -> Option<Arc<str>> {
        self.errors.iter().find_map(|error| error()?)
    }

    /// Calls `load` now, and again whenever `path` changes, or any other file that `load` adds to
    /// its list. A later failure is printed and kept in [`Live::error`], and the value stays.
    pub fn load<T: Clone + Send + 'static>(
        &mut self,
        path: &Path,
        load: impl Fn(&Path, &mut Vec<PathBuf>) -> Result<T> + Send + 'static,
    ) -> Result<Live<T>> {
        let (path, mut files) = (path.to_owned(), vec![path.to_owned()]);
        let live = Live::fixed(load(&path, &mut files)?);
        let (state, mut known): (Weak<_>, _) = (Arc::downgrade(&live.state), files.clone());
        let watched = state.clone();
        self.errors.retain(|error| error().is_some());
        self.errors.push(Box::new(move || Some(lock(&*watched.upgrade()?).error.clone())));
        let reload = move || {
            let (state, mut files) = (state.upgrade()?, vec![path.clone()]);
            match load(&path, &mut files) {
                Ok(value) => (*lock(&state), known) = (State { value, error: None }, files),
                Err(error) => {
                    log::error!("{error}");
                    lock(&state).error = Some(error.to_string().into());
                }
            }
            Some(known.clone())
        };
        let messages = self.messages.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel();
            let events = sender.clone();
            std::thread::spawn(move || {
                watch(events, &receiver).inspect_err(|error| log::warn!("files will not reload: {error}"))
            });
            sender
        });
        // The thread is gone only if watching failed, which it has reported.
        let _ = messages.send(Message::Watch(files, Box::new(reload)));
        Ok(live)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.messages.take().map(|messages| messages.send(Message::Stop));
    }
}

/// The paths by which events may name a file: where it is listed, and where it is if that is a link.
fn aliases(file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listed = std::path::absolute(file)
        .ok()
        .and_then(|file| Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?)));
    listed.into_iter().chain(file.canonicalize())
}

fn watch(events: Sender<Message>, messages: &Receiver<Message>) -> notify::Result<()> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
            let _ = events.send(Message::Changed(event.paths));
        }
    })?;
    let mut folders = HashSet::new();
    // Editors save by renaming a new file over the old, so it is the folder that must be watched.
    let mut follow = |files: &[PathBuf]| -> HashSet<_> {
        let paths: HashSet<_> = files.iter().flat_map(|file| aliases(file)).collect();
        for folder in
            paths.iter().filter_map(|path| path.parent()).filter(|folder| folders.insert(folder.to_path_buf()))
        {
            if let Err(error) = watcher.watch(folder, notify::RecursiveMode::NonRecursive) {
                log::warn!("files in {} will not reload: {error}", folder.display());
            }
        }
        paths
    };
    // Each asset's paths, and when it is due to be reloaded.
    let mut assets: Vec<(HashSet<PathBuf>, Option<Instant>, Reload)> = Vec::new();
    loop {
        let due = assets.iter().filter_map(|asset| asset.1).min();
        match messages.recv_timeout(due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()))) {
            Ok(Message::Watch(files, reload)) => assets.push((follow(&files), None, reload)),
            Ok(Message::Changed(changed)) => {
                let stale = assets.iter_mut().filter(|asset| changed.iter().any(|path| asset.0.contains(path)));
                stale.for_each(|asset| asset.1 = Some(Instant::now() + QUIET));
            }
            Ok(Message::Stop) | Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        assets.retain_mut(|(paths, due, reload)| {
            due.take_if(|due| *due <= Instant::now()).is_none()
                || reload().map(|files| *paths = follow(&files)).is_some()
        });
    }
}
