//! Text as a shape.

use super::Shape;
use crate::error::Diagnostic;
use crate::text::{Text, missing_warning};

impl Text<'_> {
    /// The text as a still shape. [`Shape::join`] two of them, and one word morphs into the other.
    /// Letters that no font has are named in its warnings.
    pub fn to_shape(&self) -> Shape {
        let warnings = missing_warning(&self.missing()).map(|cause| Diagnostic::new("text", cause));
        Shape { warnings: warnings.into_iter().collect(), ..Shape::filled(self.contours(), self.color) }
    }
}
