//! The fonts of SVG text: the bundled one, and for letters that it lacks, those that other text would use.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use usvg::{FontData, FontKey};

use super::warnings::Warnings;
use super::xml::Xml;
use crate::text::{BUNDLED_FONT, Face, Text};

const BUNDLED: FontKey = FontKey(0);

#[derive(Default)]
pub struct Fonts {
    /// Their keys count from 1.
    fallbacks: Mutex<Vec<Arc<Face>>>,
    missing: Mutex<BTreeSet<char>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Fonts {
    /// usvg asks for a fallback only until the first letter that has none, so this finds the rest.
    pub fn note_missing(&self, text: &usvg::Text) {
        let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
        lock(&self.missing).extend(glyphs.filter(|glyph| glyph.id.0 == 0).flat_map(|glyph| glyph.text.chars()));
    }

    /// Names the letters that no font had, where each is first written.
    pub fn warn(&self, xml: &Xml, warnings: &mut Warnings) {
        let mut missing = lock(&self.missing);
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

    fn select_fallback(&self, letter: char, _: &usvg::Font, used: &[FontKey]) -> Option<FontKey> {
        let layout = Text::new(letter.encode_utf8(&mut [0; 4])).layout();
        let key = layout.glyphs.first().filter(|_| layout.missing.is_empty()).map(|glyph| {
            let mut fallbacks = lock(&self.fallbacks);
            let known = fallbacks.iter().position(|face| *face == glyph.face);
            let index = known.unwrap_or(fallbacks.len());
            fallbacks.extend(known.is_none().then(|| glyph.face.clone()));
            FontKey(index as u64 + 1)
        });
        if key.is_none_or(|key| used.contains(&key)) {
            lock(&self.missing).insert(letter);
        }
        key
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        if key == BUNDLED {
            return Some(FontData::new(BUNDLED_FONT, 0));
        }
        let font = lock(&self.fallbacks).get(key.0 as usize - 1)?.data.clone();
        Some(FontData::new(font.data, font.index))
    }
}
