//! The files that are embedded in the library.

use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::error::{Fault, Result, nearest_word};
use crate::render::Effect;
use crate::shape::Shape;
use crate::sound::Sound;
use crate::source::Source;

/// Built-in files of one kind.
#[derive(Clone, Copy)]
pub struct Shelf(&'static Dir<'static>, &'static str);

/// The built-in shapes.
pub static SHAPES: Shelf = Shelf(&include_dir!("$CARGO_MANIFEST_DIR/shapes"), ".toml");
/// The built-in sounds. None has the name of a shape.
pub static SOUNDS: Shelf = Shelf(&include_dir!("$CARGO_MANIFEST_DIR/sounds"), ".toml");
/// The built-in effects.
pub static EFFECTS: Shelf = Shelf(&include_dir!("$CARGO_MANIFEST_DIR/shaders/effects"), ".wgsl");

impl Shelf {
    /// The files with this `extension`, such as `".toml"`, in a folder that a program has embedded
    /// with the `include_dir` crate.
    pub const fn new(folder: &'static Dir<'static>, extension: &'static str) -> Self {
        Self(folder, extension)
    }

    /// The names of its files, in alphabetical order.
    pub fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.entries().iter().filter_map(move |entry| entry.path().to_str()?.strip_suffix(self.1))
    }

    fn source(self, name: &str) -> Option<Source> {
        let file = self.0.get_file(format!("{}{}", name.to_ascii_lowercase(), self.1))?;
        Some(Source::new(Path::new("<built-in>").join(file.path()), file.contents_utf8()?))
    }
}

/// The text, comments and all, of the file called `name` on one of `shelves`.
pub fn find(name: &str, shelves: &[Shelf]) -> Result<Source> {
    shelves.iter().find_map(|shelf| shelf.source(name)).ok_or_else(|| {
        let known = shelves.iter().flat_map(|shelf| shelf.names());
        let advice = match nearest_word(name, known.clone()) {
            Some(nearest) => format!("did you mean the built-in {nearest}?"),
            None => format!("the built-in ones are {}", known.collect::<Vec<_>>().join(", ")),
        };
        Fault::new(name, format!("no such file; {advice}")).into()
    })
}

/// The built-in shape called `name`.
pub fn shape(name: &str) -> Result<Shape> {
    Shape::parse(&find(name, &[SHAPES])?)
}

/// The built-in sound called `name`.
pub fn sound(name: &str) -> Result<Sound> {
    Sound::parse(&find(name, &[SOUNDS])?)
}

/// The built-in effect called `name`.
pub fn effect(name: &str) -> Result<Effect> {
    Effect::parse(&find(name, &[EFFECTS])?)
}
