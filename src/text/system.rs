//! The fonts that are installed on this machine. Listing them is slow, and happens on first use.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use parley::fontique::{Collection, GenericFamily, SourceCache};
use parley::{FontContext, FontData};
use rustc_hash::FxHashMap;

use super::face::Face;

struct System {
    fonts: FontContext,
    /// The answers of [`family_with`] so far.
    families: FxHashMap<char, Option<String>>,
}

fn system() -> MutexGuard<'static, System> {
    static SYSTEM: LazyLock<Mutex<System>> = LazyLock::new(|| {
        // A shared cache gives a file the same identity for as long as any of its glyphs is held.
        let fonts = FontContext { collection: Collection::default(), source_cache: SourceCache::new_shared() };
        Mutex::new(System { fonts, families: FxHashMap::default() })
    });
    SYSTEM.lock().unwrap_or_else(PoisonError::into_inner)
}

/// All installed fonts, in a context that others can be added to.
pub fn fonts() -> FontContext {
    system().fonts.clone()
}

/// The name of a family that has an outline for `letter`. The system suggests fonts only by script,
/// which finds none for many symbols and only colour pictures for emoji, so this tries every one.
pub fn family_with(letter: char) -> Option<String> {
    let System { fonts: FontContext { collection, source_cache }, families } = &mut *system();
    let search = || {
        let mut names: Vec<_> = collection.family_names().map(String::from).collect();
        names.sort_unstable();
        let mut candidates: Vec<_> = collection.generic_families(GenericFamily::SansSerif).collect();
        candidates.extend(names.iter().filter_map(|name| collection.family_id(name)));
        candidates.into_iter().find_map(|id| {
            let family = collection.family(id)?;
            let font = family.default_font()?;
            let face = Face::new(FontData::new(font.load(Some(source_cache))?, font.index()));
            (!face.outline(face.glyph_for(letter)?).is_empty()).then(|| family.name().into())
        })
    };
    families.entry(letter).or_insert_with(search).clone()
}
