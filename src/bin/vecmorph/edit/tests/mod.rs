//! The editor's tests: of its edits and files alone, and of its UI through egui_kittest.

mod benchmark;
mod edits;
mod files;
mod flows;
mod groups;
mod links;
mod partners;
mod session;
mod walkthrough;

use std::path::PathBuf;

use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Part};

use super::model::starters::{Brush, Starter};
use super::model::{self, Place, vertices};
use super::project::Project;

const CIRCLE: &str = "<svg viewBox='0 0 9 9' xmlns='http://www.w3.org/2000/svg'><circle r='4'/></svg>";
const SQUARE: &str = include_str!("square.toml");
const BRUSH: Brush = Brush { color: Color::hex(0xff5fa2), sides: 3, waist: 0.5, rounding: 0.0, unit: 0.1 };

fn shape(project: &mut Project) -> &mut Shape {
    project.shape.edit().unwrap()
}

fn figure(shape: &mut Shape, point: usize) -> &mut Figure {
    model::figure_mut(shape, None, point)
}

fn figures(shape: &mut Shape) -> Vec<&mut Figure> {
    model::values_mut(shape, None)
}

fn star() -> Part {
    BRUSH.starter(Starter::Star, Vec2::ZERO, Vec2::X)
}

/// Moves one vertex down, as a step.
fn nudge(project: &mut Project, point: usize, place: Place) {
    let by = Affine2::from_translation(vec2(0.0, 1.5));
    vertices::transform(&mut figure(shape(project), point).parts, &[place].into(), by, 0.01);
    project.commit().unwrap();
}

/// Adds a vertex half way along an edge, and in the partners that are not linked.
fn insert(project: &mut Project, point: usize, place: Place) {
    let (shape, links) = (project.shape.edit().unwrap(), &project.notes.links);
    vertices::insert(figures(shape), point, place, 0.5, &|(frame, part)| !links.has(None, frame, part));
}

fn swap(project: &mut Project, point: usize, parts: [usize; 2]) {
    project.rearrange(None, |shape, _| vertices::swap(figures(shape), point, parts)).unwrap();
}

fn add_sound(project: &mut Project, name: &str) {
    project.set_sound(&vecmorph::builtin::SOUNDS.get(name).unwrap().text).unwrap();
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
