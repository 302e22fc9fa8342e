//! The font of SVG text, and the letters that it lacks.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use usvg::{FontData, FontKey};

use super::warnings::Warnings;
use super::xml::Xml;

const BUNDLED: FontKey = FontKey(0);

#[derive(Default)]
pub struct Fonts(Mutex<BTreeSet<char>>);

impl Fonts {
    fn missing(&self) -> MutexGuard<'_, BTreeSet<char>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// usvg asks for a fallback only until the first letter that has none, so this finds the rest.
    pub fn note_missing(&self, text: &usvg::Text) {
        let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
        self.missing().extend(glyphs.filter(|glyph| glyph.id.0 == 0).flat_map(|glyph| glyph.text.chars()));
    }

    /// Names the letters that no font had, where each is first written.
    pub fn warn(&self, xml: &Xml, warnings: &mut Warnings) {
        let mut missing = self.missing();
        if missing.is_empty() {
            return;
        }
        let texts = xml.document.descendants().filter(|node| node.has_tag_name("text"));
        for node in texts.flat_map(|text| text.descendants()).filter(|node| node.is_text()) {
            let letters: String =
                node.text().unwrap_or_default().chars().filter(|letter| missing.remove(letter)).collect();
            if let Some(element) = node.parent().filter(|_| !letters.is_empty()) {
                warnings.add(xml.line(element), format!("no font has {letters:?}, so it is left out"));
            }
        }
    }
}

impl usvg::FontResolver for Fonts {
    fn select_font(&self, _: &usvg::Font) -> Option<FontKey> {
        Some(BUNDLED)
    }

    fn select_fallback(&self, letter: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        self.missing().insert(letter);
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(crate::text::BUNDLED_FONT, 0))
    }
}
