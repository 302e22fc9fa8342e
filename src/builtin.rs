//! The files that are embedded in the library.

use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::shape::Shape;
use crate::source::Source;

static SHAPES: Dir = include_dir!("$CARGO_MANIFEST_DIR/shapes");

fn names(folder: &'static Dir) -> impl Iterator<Item = &'static str> {
    folder.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml"))
}

fn source(folder: &Dir, folder_name: &str, name: &str) -> Option<Source> {
    let file = folder.get_file(format!("{}.toml", name.to_ascii_lowercase()))?;
    Some(Source::new(Path::new("<built-in>").join(folder_name).join(file.path()), file.contents_utf8()?))
}

/// The names of the built-in shapes, in alphabetical order.
pub fn shape_names() -> impl Iterator<Item = &'static str> {
    names(&SHAPES)
}

/// The text of a built-in shape, comments and all.
pub fn shape_source(name: &str) -> Option<Source> {
    source(&SHAPES, "shapes", name)
}

/// The built-in shape called `name`.
pub fn shape(name: &str) -> Option<Shape> {
    Shape::parse(&shape_source(name)?).ok()
}
