//! What the editor keeps in the user's data folder, and what it asks of the desktop.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use eframe::egui;
use vecmorph::output;
use vecmorph::prelude::*;

use super::file::identity;

const MOST_RECENT: usize = 10;
/// A dialog that ends sooner than this was never shown. rfd tells that from a cancelled one in no other way.
const QUICKEST_ANSWER: Duration = Duration::from_secs(1);

/// How one of the system's file dialogs has ended.
pub enum Answer {
    Chosen(PathBuf),
    Cancelled,
    NoDialog,
}

/// The default keeps nothing, and has no dialogs.
#[derive(Default)]
pub struct Desktop {
    pub data: Option<PathBuf>,
    /// Whether the system may have file dialogs.
    pub has_dialogs: bool,
    /// The SVG that was last put on the clipboard, and what it was made of.
    pub copied: Option<(String, Shape)>,
}

impl Desktop {
    pub fn of_user() -> Self {
        Self {
            data: dirs::data_local_dir().map(|folder| folder.join("vecmorph")),
            has_dialogs: true,
            ..Self::default()
        }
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

/// Opens a system dialog beside `near`, and waits for it on a thread. One that `saves` offers that name.
pub fn choose(title: &str, near: &Path, saves: bool, context: &egui::Context) -> Receiver<Answer> {
    let (near, started) = (identity(near), Instant::now());
    let dialog = rfd::AsyncFileDialog::new().set_title(title).set_directory(super::file::folder_of(&near));
    let choice: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match saves {
        true => Box::pin(dialog.set_file_name(near.file_name().unwrap_or_default().to_string_lossy()).save_file()),
        false => Box::pin(dialog.pick_file()),
    };
    let ((sender, receiver), context) = (mpsc::channel(), context.clone());
    std::thread::spawn(move || {
        let answer = match pollster::block_on(choice) {
            Some(file) => Answer::Chosen(rfd::FileHandle::path(&file).into()),
            None if started.elapsed() < QUICKEST_ANSWER => Answer::NoDialog,
            None => Answer::Cancelled,
        };
        sender.send(answer).map(|()| context.request_repaint()).is_ok()
    });
    receiver
}
