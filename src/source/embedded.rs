//! Folders of files that are compiled into a program.

use std::path::Path;

use include_dir::Dir;

use super::Source;
use crate::error::{Diagnostic, Result, nearest_word};

/// Embedded files of one kind.
#[derive(Clone, Copy)]
pub struct Embedded {
    folder: &'static Dir<'static>,
    extension: &'static str,
}

impl Embedded {
    /// What the paths of embedded files start with.
    pub(crate) const FOLDER: &str = "<built-in>";

    /// The files with this `extension`, such as `".toml"`, in a folder that a program has embedded
    /// with the `include_dir` crate.
    pub const fn new(folder: &'static Dir<'static>, extension: &'static str) -> Self {
        Self { folder, extension }
    }

    /// The names of its files, in alphabetical order.
    pub fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.folder.entries().iter().filter_map(move |entry| entry.path().to_str()?.strip_suffix(self.extension))
    }

    /// The text, comments and all, of the file called `name`.
    pub fn get(self, name: &str) -> Result<Source> {
        Self::find(name, &[self])
    }

    /// As [`get`](Self::get), from the first of `folders` that has it.
    pub fn find(name: &str, folders: &[Self]) -> Result<Source> {
        folders.iter().find_map(|folder| folder.source(name)).ok_or_else(|| {
            let known = folders.iter().flat_map(|folder| folder.names());
            let advice = match nearest_word(name, known.clone()) {
                Some(nearest) => format!("did you mean the built-in {nearest}?"),
                None => format!("the built-in ones are {}", known.collect::<Vec<_>>().join(", ")),
            };
            Diagnostic::new(name, format!("no such file; {advice}")).into()
        })
    }

    fn source(self, name: &str) -> Option<Source> {
        let file = self.folder.get_file(format!("{}{}", name.to_ascii_lowercase(), self.extension))?;
        Some(Source::new(Path::new(Self::FOLDER).join(file.path()), file.contents_utf8()?))
    }
}
