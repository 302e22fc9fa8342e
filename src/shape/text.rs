//! Text as a shape, from code and from the `text` key of a shape file.

use super::Shape;
use crate::error::Diagnostic;
use crate::geom::Contour;
use crate::limits;
use crate::source::toml::{Table, Value};
use crate::text::{Font, Text, missing_warning};

impl Text<'_> {
    /// The text as a still shape. [`Shape::join`] two of them, and one word morphs into the other.
    /// Letters that no font has are named in its warnings.
    pub fn to_shape(&self) -> Shape {
        let warnings = missing_warning(&self.missing()).map(|cause| Diagnostic::new("text", cause));
        Shape { warnings: warnings.into_iter().collect(), ..Shape::filled(self.contours(), self.color) }
    }
}

/// The outlines of a part's `text`. Its font's path and any warning are added to `shape`.
pub fn read(part: Table, words: Value, shape: &mut Shape) -> Option<Vec<Contour>> {
    let load = |name: Value| {
        let path = shape.includes.push_mut(part.source().sibling(name.text()?));
        Font::load(path).map_or_else(|error| name.refuse_with(error), Some)
    };
    let font = part.get("font").map_or_else(|| Some(Font::builtin().clone()), load)?;
    if words.text()?.len() > limits::TEXT_BYTES {
        return words.refuse(format_args!("is past the limit of {} bytes", limits::TEXT_BYTES));
    }
    let align = part.get("align").and_then(|align| align.keyword()).unwrap_or_default();
    let text = Text::new(words.text()?).font(&font).size(part.number_or("font_size", 0.0..=1e6, 16.0)).align(align);
    if let Some(cause) = missing_warning(&text.missing()) {
        // The key is a slice of the source, unless it is spelt with escapes.
        let source = part.source();
        let offset = words.key.as_bytes().first().and_then(|first| source.text.as_bytes().element_offset(first));
        shape.warnings.push(source.fault(offset.unwrap_or(0), format_args!("{cause}; name one that does with `font`")));
    }
    Some(text.contours())
}
