//! The outlines of a part's `text`.

use super::keys::Keys;
use crate::geom::Contour;
use crate::shape::Shape;
use crate::source::toml::Value;
#[cfg(feature = "text")]
use crate::{limits, text::Font, text::Text, text::missing_warning};

/// What the texts of one file share.
#[derive(Default)]
pub struct Lettering {
    /// By the name that the file gives, so that each is read once. `None` for one that could not be.
    #[cfg(feature = "text")]
    fonts: std::collections::HashMap<String, Option<Font>>,
}

impl Lettering {
    #[cfg(not(feature = "text"))]
    pub fn contours(&mut self, words: Value, _keys: Keys, _shape: &mut Shape) -> Option<Vec<Contour>> {
        words.refuse("needs vecmorph's `text` feature")
    }

    /// `shape` gathers the fonts and warnings.
    #[cfg(feature = "text")]
    pub fn contours(&mut self, words: Value, keys: Keys, shape: &mut Shape) -> Option<Vec<Contour>> {
        const MOST_WARNINGS: usize = 20;
        let font = match keys.get("font") {
            None => Font::builtin(),
            Some(name) => {
                let load = |file: &String| {
                    let path = shape.includes.push_mut(name.source().sibling(file));
                    Font::load(path).map_or_else(|error| name.refuse_with(error), Some)
                };
                self.fonts.entry(name.text()?.into()).or_insert_with_key(load).as_ref()?
            }
        };
        if words.text()?.len() > limits::TEXT_BYTES {
            return words.refuse(format_args!("is past the limit of {} bytes", limits::TEXT_BYTES));
        }
        let (size, align) = (keys.number_or("font_size", 0.0..=1e6, 16.0), keys.keyword("align").unwrap_or_default());
        let text = Text::new(words.text()?).font(font).size(size).align(align);
        if let Some(cause) = missing_warning(&text.missing()).filter(|_| shape.warnings.len() < MOST_WARNINGS) {
            let cause = format!("{cause}; name one that does with `font`");
            shape.warnings.push(words.source().fault(words.offset(), cause));
        }
        Some(text.contours())
    }
}
