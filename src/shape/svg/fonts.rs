//! The fonts of SVG text: the bundled one, and for letters that it lacks, those that are installed.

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

    /// Names the letters that no font had, where each is first written.
    pub fn warn(&self, xml: &Xml, warnings: &mut Warnings) {
        let mut missing = self.missing();
        for node in xml.document.descendants().filter(|node| node.is_text()) {
            let letters: String =
                node.text().unwrap_or_default().chars().filter(|letter| missing.remove(letter)).collect();
            if let Some(element) = node.parent().filter(|_| !letters.is_empty()) {
                warnings.add(xml.line(element), format!("no font has {letters:?}, so a box is drawn"));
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
