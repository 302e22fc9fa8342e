//! Finds the levels to play, in order: the built-in ones, or those at a path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use vecmorph::Error;
use vecmorph::assets::{Live, Watcher};
use vecmorph::error::Diagnostic;
use vecmorph::output::{self, Shutdown};
use vecmorph::prelude::*;
use vecmorph::source::{Format, Source};

use super::level::{Level, classic, toml};

static CAMPAIGN: Dir = include_dir!("$CARGO_MANIFEST_DIR/levels");
const BUILT_IN: &str = "<built-in>";

pub struct Entry {
    /// Tells it from every other level in the saved progress.
    pub id: String,
    pub level: Live<Arc<Level>>,
}

pub fn built_in() -> Result<Vec<Entry>> {
    let open = |path: &Path| {
        let text = path.strip_prefix(BUILT_IN).ok().and_then(|name| CAMPAIGN.get_file(name)?.contents_utf8());
        Ok(Source::new(path, text.ok_or_else(|| Diagnostic::new(path, "no such file"))?))
    };
    let entry = |name: &Path| {
        let level = toml::read(&open(&Path::new(BUILT_IN).join(name))?, open)?;
        Ok(Entry { id: level.name.clone(), level: Live::fixed(level.into()) })
    };
    CAMPAIGN.files().map(|file| entry(file.path())).collect()
}

/// Writes the built-in levels' files into a new folder.
pub fn copy_built_in(folder: &Path) -> Result<()> {
    let create = |folder: &Path| std::fs::create_dir(folder).map_err(|cause| Error::Write(folder.into(), cause));
    // It takes a moment, and half a copy would stand in the way of the next try.
    let _shutdown = Shutdown::listen();
    create(folder)?;
    let mut files = CAMPAIGN.files().chain(CAMPAIGN.dirs().flat_map(Dir::files));
    let copied = CAMPAIGN.dirs().try_for_each(|inner| create(&folder.join(inner.path())));
    let copied =
        copied.and_then(|()| files.try_for_each(|file| output::write(&folder.join(file.path()), file.contents())));
    // The folder was made just now, so it holds nothing of the user's.
    copied.inspect_err(|_| _ = std::fs::remove_dir_all(folder))
}

/// The levels at `path`, each reloaded as it is edited. Fails with the faults of them all.
pub fn at(path: &Path, watcher: &mut Watcher) -> Result<Vec<Entry>> {
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    for path in level_paths(path)? {
        match watcher.load(&path, |path, files| load(path, files).map(Arc::new)) {
            Ok(level) => entries.push(Entry { id: path.canonicalize().unwrap_or(path).display().to_string(), level }),
            Err(error) => errors.push(error.to_string()),
        }
    }
    if errors.is_empty() { Ok(entries) } else { Err(Error::Refused(errors.join("\n"))) }
}

/// A TOML file or a classic folder. `files` gains a folder's files, even those that it lacks.
pub fn load(path: &Path, files: &mut Vec<PathBuf>) -> Result<Level> {
    match path.is_dir() {
        true => classic::read(path, files),
        false => toml::read(&Source::read(path)?, |path| Source::read(path)),
    }
}

/// Transcend plays only folders that are named by a number.
pub fn is_numbered(path: &Path) -> bool {
    path.is_dir() && path.file_name().is_some_and(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit))
}

/// What `folder` holds that is not hidden, by the first number in each name and then by name.
pub fn listing(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = vecmorph::source::entries(folder)?;
    paths.sort_by_cached_key(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let number = name.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty());
        (number.and_then(|digits| digits.parse().ok()).unwrap_or(u64::MAX), name, path.clone())
    });
    Ok(paths)
}

fn level_paths(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() || classic::is_level(path) {
        return Ok(vec![path.into()]);
    }
    let mut levels = Vec::new();
    for path in listing(path)? {
        let is_toml = path.is_file() && Format::of(&path) == Format::Toml;
        if is_numbered(&path) && classic::is_level(&path) || is_toml && toml::is_level(&Source::read(&path)?)? {
            levels.push(path);
        }
    }
    if levels.is_empty() {
        let cause = "holds no level: no TOML file with `kind = \"level\"`, and no classic folder such as 001";
        return Err(Diagnostic::new(path, cause).into());
    }
    Ok(levels)
}
