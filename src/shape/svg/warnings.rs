//! What a file has that is not drawn, by line.

use std::collections::BTreeSet;
use std::path::Path;

use crate::error::Diagnostic;

const MOST_WARNINGS: usize = 20;

pub const ANIMATION: &str = "animation is not supported, so the drawing is read at rest";
pub const OTHER_SHEET: &str = "a style sheet in another file is never opened";

/// The first few, each once.
#[derive(Default)]
pub struct Warnings(BTreeSet<(usize, String)>);

impl Warnings {
    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_WARNINGS
    }

    pub fn add(&mut self, line: usize, cause: impl Into<String>) {
        if !self.is_full() {
            self.0.insert((line, cause.into()));
        }
    }

    pub fn into_diagnostics(self, file: &Path) -> Vec<Diagnostic> {
        self.0
            .into_iter()
            .map(|(line, cause)| Diagnostic { line: Some(line), ..Diagnostic::new(file, cause) })
            .collect()
    }
}
