//! The editor's tests: of its edits and files alone, and of its UI through egui_kittest.

mod edits;
mod flows;

use std::path::PathBuf;

use super::project::Project;

struct Desk(tempfile::TempDir);

impl Desk {
    fn with(text: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::fs::write(desk.path("art.toml"), text).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn open(&self, name: &str) -> Project {
        Project::open(Some(&self.path(name)), Some(&self.path("rescues"))).unwrap()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}
