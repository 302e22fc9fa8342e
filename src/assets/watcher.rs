//! Loads values again, on a thread of its own, when their files have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use super::live::{Live, WeakLive};
use super::stamp::Stamp;
use crate::error::Result;
use crate::output::inputs_of;

/// Between two looks at the files. Editors save in several steps, so a file that has changed is
/// read only once it has been left alone for this long.
const PAUSE: Duration = Duration::from_millis(40);
/// With very many files or a slow drive, the pause is this many times as long as a look.
const PAUSE_PER_LOOK: u32 = 30;

/// Watches files, and reloads on a thread of its own so that no frame waits. Dropping it stops that.
#[derive(Default)]
pub struct Watcher {
    #[cfg(not(on_page))]
    thread: Option<mpsc::Sender<Watch>>,
    /// A page has no threads, and says itself when its files have changed. This is the last revision seen.
    #[cfg(on_page)]
    watches: (Option<u32>, Vec<Watch>),
    assets: Vec<Arc<dyn Asset>>,
}

impl Watcher {
    /// Why some file, as it is now, does not load.
    pub fn error(&self) -> Option<Arc<str>> {
        self.assets.iter().find_map(|asset| asset.error())
    }

    /// Calls `load` now, and again whenever `path` changes, or any file that `load` reads through
    /// this crate. It adds files that it reads by other means to its list. A folder changes as files
    /// come and go. A later failure is logged and kept in [`Live::error`], and the value stays.
    pub fn load<T: Clone + Send + 'static>(
        &mut self,
        path: &Path,
        load: impl Fn(&Path, &mut Vec<PathBuf>) -> Result<T> + Send + 'static,
    ) -> Result<Live<T>> {
        let mut files = Files::new(path);
        // What `main` returns is not shown on a page.
        let live = Live::fixed(files.load(&load).inspect_err(|error| {
            if cfg!(on_page) {
                log::error!("{error}")
            }
        })?);
        self.watch(files, &live, load);
        Ok(live)
    }

    /// As [`load`](Self::load), for something that a program can do without. If it fails at first,
    /// it is `None` until its files are mended.
    pub fn load_optional<T: Clone + Send + 'static>(
        &mut self,
        path: &Path,
        load: impl Fn(&Path, &mut Vec<PathBuf>) -> Result<T> + Send + 'static,
    ) -> Live<Option<T>> {
        let load = move |path: &Path, files: &mut Vec<PathBuf>| load(path, files).map(Some);
        let (mut files, live) = (Files::new(path), Live::fixed(None));
        live.downgrade().update(files.load(&load));
        self.watch(files, &live, load);
        live
    }

    fn watch<T: Clone + Send + 'static>(
        &mut self,
        files: Files,
        live: &Live<T>,
        load: impl Fn(&Path, &mut Vec<PathBuf>) -> Result<T> + Send + 'static,
    ) {
        let value = Arc::new(live.downgrade());
        self.assets.retain(|asset| asset.is_held());
        self.assets.push(value.clone());
        let (asset, reload) = (value.clone(), move |files: &mut Files| value.update(files.load(&load)));
        self.keep(Watch { files, asset, reload: Box::new(reload) });
    }

    #[cfg(not(on_page))]
    fn keep(&mut self, watch: Watch) {
        let thread = self.thread.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel();
            std::thread::spawn(move || poll(&receiver));
            sender
        });
        // The thread is gone only if a loader panicked, which has been reported.
        let _ = thread.send(watch);
    }

    #[cfg(on_page)]
    fn keep(&mut self, watch: Watch) {
        self.watches.1.push(watch);
    }

    /// Reloads everything if the page has changed any file.
    #[cfg(on_page)]
    pub(crate) fn look(&mut self) {
        let (revision, (seen, watches)) = (crate::page::revision(), &mut self.watches);
        if seen.replace(revision) != Some(revision) {
            watches.retain(|watch| watch.asset.is_held());
            watches.iter_mut().filter(|_| revision > 0).for_each(|watch| (watch.reload)(&mut watch.files));
            let errors: Vec<_> = self.assets.iter().filter_map(|asset| asset.error()).collect();
            crate::page::reloaded(Some(&*errors.join("\n")).filter(|all| !all.is_empty()));
        }
    }
}

/// A [`Live`] of any type.
trait Asset: Send + Sync {
    fn is_held(&self) -> bool;
    fn error(&self) -> Option<Arc<str>>;
}

impl<T: Send> Asset for WeakLive<T> {
    fn is_held(&self) -> bool {
        self.is_held()
    }

    fn error(&self) -> Option<Arc<str>> {
        self.error()
    }
}

struct Watch {
    files: Files,
    asset: Arc<dyn Asset>,
    reload: Box<dyn Fn(&mut Files) + Send>,
}

/// The files that one value is made of.
struct Files {
    /// As it was given, for messages.
    main: PathBuf,
    absolute_main: PathBuf,
    /// By absolute paths, since the working folder too can be replaced.
    stamps: BTreeMap<PathBuf, Stamp>,
    /// Whether any has changed since it was read.
    are_stale: bool,
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

impl Files {
    fn new(main: &Path) -> Self {
        let stamps = [(absolute(main), Stamp::of(main))].into();
        Self { main: main.into(), absolute_main: absolute(main), stamps, are_stale: false }
    }

    fn load<T>(&mut self, load: impl Fn(&Path, &mut Vec<PathBuf>) -> Result<T>) -> Result<T> {
        let main = if absolute(&self.main) == self.absolute_main { &self.main } else { &self.absolute_main };
        let (started, mut paths) =
            (if cfg!(on_page) { SystemTime::UNIX_EPOCH } else { SystemTime::now() }, vec![main.clone()]);
        let (outcome, read) = inputs_of(|| load(main, &mut paths));
        let paths: BTreeSet<_> = paths.iter().chain(&read).map(|path| absolute(path)).collect();
        self.stamps.retain(|path, _| paths.contains(path));
        self.are_stale = false;
        for path in paths {
            self.stamps.entry(path).or_insert_with_key(|path| {
                let stamp = Stamp::of(path);
                self.are_stale |= stamp.is_modified_since(started);
                stamp
            });
        }
        outcome
    }

    /// Looks at them all, and tells whether they have changed and have since been left alone.
    fn are_due(&mut self) -> bool {
        let changes = self.stamps.iter_mut().map(|(path, stamp)| stamp.renew(path)).filter(|changed| *changed).count();
        self.are_stale |= changes > 0;
        self.are_stale && changes == 0
    }
}

fn poll(additions: &Receiver<Watch>) {
    let (mut watches, mut next_look) = (Vec::new(), Instant::now() + PAUSE);
    loop {
        match additions.recv_timeout(next_look.saturating_duration_since(Instant::now())) {
            Ok(watch) => watches.push(watch),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let started = Instant::now();
                watches.retain(|watch| watch.asset.is_held());
                let due: Vec<_> =
                    watches.iter_mut().filter_map(|watch| watch.files.are_due().then_some(watch)).collect();
                next_look = Instant::now() + (started.elapsed() * PAUSE_PER_LOOK).clamp(PAUSE, 25 * PAUSE);
                due.into_iter().for_each(|watch| (watch.reload)(&mut watch.files));
            }
        }
    }
}
