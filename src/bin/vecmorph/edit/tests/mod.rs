//! The editor's tests: of its edits and files alone, and of its UI through egui_kittest.

mod edits;
mod files;
mod flows;
mod links;
mod partners;

use std::path::PathBuf;

use vecmorph::prelude::*;

use super::ops;
use super::project::Project;

const CIRCLE: &str = "<svg viewBox='0 0 9 9' xmlns='http://www.w3.org/2000/svg'><circle r='4'/></svg>";

fn shape(project: &mut Project) -> &mut Shape {
    project.shape.as_mut().unwrap()
}

/// Moves one vertex down, as a step.
fn nudge(project: &mut Project, point: usize, place: ops::Place) {
    let by = Affine2::from_translation(vec2(0.0, 1.5));
    ops::transform(ops::figure(shape(project), point), &[place].into(), by, 0.01);
    project.commit().unwrap();
}

struct Desk(tempfile::TempDir);

impl Desk {
    fn with(text: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("art.toml", text);
        desk
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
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
