//! The game's rules, its mods, and whole matches.

mod matches;
mod modding;
mod rules;

use vecmorph::prelude::*;
use vecmorph::source::Source;

use crate::data::Data;

/// Each mod is its file's name and its text.
fn modded(mods: &[(&str, &str)]) -> Result<Data> {
    crate::mods::load(mods.iter().map(|(name, text)| Source::new(name, *text)).collect())
}
