//! What the editor keeps in the user's data folder, and what it asks of the desktop.

use std::path::{Path, PathBuf};

use vecmorph::output;
use vecmorph::prelude::*;

use super::file::identity;

const MOST_RECENT: usize = 10;

/// The default keeps nothing.
#[derive(Default)]
pub struct Desktop {
    pub data: Option<PathBuf>,
    /// The SVG that was last put on the clipboard, and what it was made of.
    pub copied: Option<(String, Shape)>,
}

impl Desktop {
    pub fn of_user() -> Self {
        Self { data: dirs::data_local_dir().map(|folder| folder.join("vecmorph")), ..Self::default() }
    }

    /// The folder for unsaved work.
    pub fn rescues(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("unsaved"))
    }

    /// The files that were last opened or saved and are still there, the latest first.
    pub fn recent(&self) -> Vec<PathBuf> {
        let read = |folder: &PathBuf| serde_json::from_slice(&std::fs::read(folder.join("recent.json")).ok()?).ok();
        let paths: Vec<PathBuf> = self.data.as_ref().and_then(read).unwrap_or_default();
        paths.into_iter().filter(|path| path.is_file()).collect()
    }

    pub fn remember(&self, path: &Path) {
        let Some(folder) = self.data.as_ref().filter(|_| path.is_file()) else { return };
        let path = identity(path);
        let paths: Vec<_> = [path.clone()]
            .into_iter()
            .chain(self.recent().into_iter().filter(|own| *own != path))
            .take(MOST_RECENT)
            .collect();
        // The list is only a convenience, so a failure to keep it is no error.
        let _ = std::fs::create_dir_all(folder);
        let _ = serde_json::to_vec(&paths).map(|list| output::write_back(&folder.join("recent.json"), &list));
    }
}
