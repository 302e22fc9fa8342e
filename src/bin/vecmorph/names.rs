//! Finds what a name on the command line stands for: a file, or else something built in.

use std::path::{Path, PathBuf};

use vecmorph::Result;
use vecmorph::builtin::SHAPES;
use vecmorph::document::Document;
use vecmorph::shape::Shape;
use vecmorph::source::Embedded;
use vecmorph::source::{Reference, Source};

/// The file at `name`, or if there is none, the built-in one of that name.
pub fn source(name: &Path, folders: &[Embedded]) -> Result<Source> {
    match Reference::new(Path::new(""), name) {
        Reference::File(path) => Source::read(path),
        Reference::BuiltIn(name) => Embedded::find(&name, folders),
    }
}

pub fn shape(name: &Path) -> Result<Shape> {
    Document::parse_shape(&source(name, &[SHAPES])?)
}

pub fn warn(shape: &Shape) {
    shape.warnings.iter().for_each(|warning| log::warn!("{warning}"));
}

/// The named shapes, joined into one.
pub fn joined(names: &[PathBuf]) -> Result<Shape> {
    let shapes = names.iter().map(|name| shape(name));
    Shape::join(shapes.collect::<Result<_>>()?).inspect(warn)
}
