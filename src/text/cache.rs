//! Keeps the layouts of text that was set lately, since scenes set the same text every frame.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::layout::Layout;

/// Roughly the most glyphs in each generation: ten screens of small print, in about 2 MB.
const GENERATION_GLYPHS: usize = 1 << 16;
/// What an entry takes besides its glyphs, counted in glyphs.
const ENTRY_GLYPHS: usize = 8;

/// When the recent generation is full it becomes the older one, and whatever was not used for a
/// whole generation is dropped. Keys are hashes, so that a look-up needs no copy of the text.
#[derive(Default)]
pub struct Cache {
    recent: FxHashMap<u64, Entry>,
    older: FxHashMap<u64, Entry>,
    recent_glyphs: usize,
}

struct Entry {
    text: Box<str>,
    width_bits: u32,
    layout: Arc<Layout>,
}

impl Cache {
    pub fn get_or_insert(&mut self, text: &str, width: f32, set: impl FnOnce() -> Layout) -> Arc<Layout> {
        let width_bits = width.to_bits();
        let key = FxBuildHasher.hash_one((text, width_bits));
        let is_wanted = |entry: &Entry| *entry.text == *text && entry.width_bits == width_bits;
        if let Some(entry) = self.recent.get(&key).filter(|entry| is_wanted(entry)) {
            return entry.layout.clone();
        }
        let kept = self.older.remove(&key).filter(is_wanted);
        let entry = kept.unwrap_or_else(|| Entry { text: text.into(), width_bits, layout: set().into() });
        if self.recent_glyphs >= GENERATION_GLYPHS {
            std::mem::swap(&mut self.recent, &mut self.older);
            self.recent.clear();
            self.recent_glyphs = 0;
        }
        self.recent_glyphs += text.len() + ENTRY_GLYPHS;
        self.recent.entry(key).insert_entry(entry).get().layout.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_in_use_is_set_once_while_a_counter_runs_through() {
        let (mut cache, mut titles_set) = (Cache::default(), 0);
        for count in 0..30_000 {
            cache.get_or_insert(&count.to_string(), 1.0, Layout::default);
            cache.get_or_insert("title", 1.0, || {
                titles_set += 1;
                Layout::default()
            });
        }
        assert_eq!(titles_set, 1);
        assert!(cache.recent.len() + cache.older.len() <= 2 * GENERATION_GLYPHS / ENTRY_GLYPHS);
    }
}
