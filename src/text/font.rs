//! A font that the user chose.

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use parley::FontData;
use parley::fontique::Blob;

use super::cache::Cache;
use super::face::{BUNDLED, Face};
use super::layout::{Layout, Typesetter};
use crate::error::{Diagnostic, Result};
use crate::source::read_bytes;

/// Fonts of Chinese, Japanese and Korean are far larger than any other file that is read.
const MOST_BYTES: u64 = 256 << 20;

/// A TrueType or OpenType font. Clones share their data.
#[derive(Clone)]
pub struct Font(Arc<Shared>);

struct Shared {
    face: Face,
    layouts: Mutex<(Cache, Typesetter)>,
}

impl Font {
    /// Inter Medium, with Latin, Greek and Cyrillic letters.
    pub fn builtin() -> &'static Self {
        static FONT: LazyLock<Font> = LazyLock::new(|| Font::new(BUNDLED.clone()).expect("the bundled font is valid"));
        &FONT
    }

    /// Reads a `.ttf` or `.otf` file, or the first font of a `.ttc`, of up to 256 MB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::from_bytes(read_bytes(path, MOST_BYTES)?)
            .ok_or_else(|| Diagnostic::new(path, "not a TrueType or OpenType font with outlines"))?)
    }

    /// A font from the bytes of its file; `None` if they are not one.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        Self::new(bytes.into())
    }

    fn new(bytes: Blob<u8>) -> Option<Self> {
        let face = Face::new(FontData::new(bytes, 0));
        let layouts = Mutex::new((Cache::default(), Typesetter::new(&face)?));
        Some(Self(Arc::new(Shared { face, layouts })))
    }

    /// The bytes of its file.
    #[doc(hidden)] // For the editor, which gives egui the same font.
    pub fn bytes(&self) -> &[u8] {
        self.0.face.data.data.data()
    }

    /// Whether it has a glyph of its own for `letter`.
    pub fn has(&self, letter: char) -> bool {
        self.0.face.glyph_for(letter).is_some()
    }

    /// `text` in lines of at most `width` font sizes.
    pub(super) fn layout(&self, text: &str, width: f32) -> Arc<Layout> {
        let (cache, typesetter) = &mut *self.0.layouts.lock().unwrap_or_else(PoisonError::into_inner);
        cache.get_or_insert(text, width, || typesetter.set(text, width))
    }
}
