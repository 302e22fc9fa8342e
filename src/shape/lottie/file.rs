//! What all parts of the reader share: the file, its warnings, and the work that it may still cause.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use super::json::Json;
use crate::error::{Diagnostic, Error, Result};
use crate::geom::{Contour, Vec2, Vertex};
use crate::limits;
use crate::source::Source;

const MOST_WARNINGS: usize = 20;

pub struct File<'a> {
    pub source: &'a Source,
    pub root: Json<'a>,
    slots: Json<'a>,
    /// Of the composition.
    pub size: Vec2,
    pub frames_a_second: f32,
    warnings: RefCell<Vec<Diagnostic>>,
    work: Cell<usize>,
}

impl<'a> File<'a> {
    pub fn new(source: &'a Source, root: Json<'a>) -> Self {
        let [frames_a_second, width, height] = ["fr", "w", "h"].map(|key| root.get(key).number().unwrap_or(0.0));
        let (slots, size) = (root.get("slots"), Vec2::new(width, height));
        Self { source, root, slots, size, frames_a_second, warnings: RefCell::default(), work: Cell::new(0) }
    }

    pub fn fault(&self, at: Json, cause: impl Display) -> Error {
        self.source.fault(at.offset(), cause).into()
    }

    /// Each cause is given once, on the line where it is first met.
    #[cold]
    pub fn warn(&self, at: Json, cause: &str) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < MOST_WARNINGS && warnings.iter().all(|warning| warning.cause != cause) {
            warnings.push(self.source.fault(at.offset(), cause));
        }
    }

    pub fn warn_of_kind(&self, value: Json) {
        self.warn(value, "a property has a value of the wrong kind, so it takes its default");
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        if let Some(json) = self.root.first_misplaced_text() {
            self.warn_of_kind(json);
        }
        let mut warnings = self.warnings.take();
        warnings.sort_by_key(|warning| warning.line);
        warnings
    }

    /// Counts values that are read or made. Precompositions and repeaters multiply those of the file.
    #[inline]
    pub fn spend(&self, values: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(values));
        if self.work.get() > limits::LOTTIE_VALUES { Err(self.past(limits::LOTTIE_VALUES, "values")) } else { Ok(()) }
    }

    #[cold]
    pub fn past(&self, limit: usize, what: &str) -> Error {
        let cause = format!("with its precompositions and repeaters it is past the limit of {limit} {what}");
        Diagnostic::new(&self.source.path, cause).into()
    }

    /// Transforms within each other can take numbers that are within the limit far past it.
    pub fn check(&self, mut numbers: impl Iterator<Item = Vec2>) -> Result<()> {
        let most = limits::MAGNITUDE as f32;
        if numbers.all(|pair| pair.abs().cmple(Vec2::splat(most)).all()) {
            return Ok(());
        }
        Err(Diagnostic::new(&self.source.path, format!("its transforms make a number past the limit of {most:e}"))
            .into())
    }

    pub fn check_points(&self, contour: &Contour) -> Result<()> {
        let reach =
            |vertex: &Vertex| 2.0 * vertex.at.abs() + vertex.handle_offsets[0].abs() + vertex.handle_offsets[1].abs();
        self.check(contour.vertices.iter().map(reach))
    }

    /// What a slot of the file puts in place of `own`, or else that itself.
    #[inline]
    pub fn slotted(&self, own: Json<'a>) -> Json<'a> {
        let Some(name) = own.get("sid").text() else { return own };
        self.work.set(self.work.get() + self.slots.size() / 8);
        Some(self.slots.get(name).get("p")).filter(|slot| slot.exists()).unwrap_or(own)
    }
}
