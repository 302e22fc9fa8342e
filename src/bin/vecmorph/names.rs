//! Finds what a name on the command line stands for: a file, or else something built in.

use std::path::{Path, PathBuf};

use vecmorph::error::{Fault, nearest_word};
use vecmorph::shape::Shape;
use vecmorph::source::Source;
use vecmorph::{Result, builtin};

/// The file at `name`, or if there is none, the built-in one of that name.
pub fn source(
    name: &Path,
    builtin: impl Fn(&str) -> Option<Source>,
    known: impl Iterator<Item = &'static str>,
) -> Result<Source> {
    let is_bare = name.components().count() == 1 && name.extension().is_none();
    let Some(word) = name.to_str().filter(|_| is_bare && !name.exists()) else { return Source::read(name) };
    builtin(word).ok_or_else(|| {
        let known: Vec<_> = known.collect();
        let advice = match nearest_word(word, known.iter().copied()) {
            Some(nearest) => format!("did you mean the built-in {nearest}?"),
            None => format!("the built-in ones are {}", known.join(", ")),
        };
        Fault::new(name, format!("no such file; {advice}")).into()
    })
}

pub fn shape_source(name: &Path) -> Result<Source> {
    source(name, builtin::shape_source, builtin::shape_names())
}

pub fn warn(shape: &Shape) {
    shape.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
}

/// The named shapes, joined into one.
pub fn joined(names: &[PathBuf]) -> Result<Shape> {
    let shapes = names.iter().map(|name| Shape::parse(&shape_source(name)?));
    Shape::join(shapes.collect::<Result<_>>()?).inspect(warn)
}
