//! A level in TOML, and the same text as every kind of setting in a classic folder.
#![no_main]
#![expect(dead_code, reason = "the game itself is left out")]

#[path = "../../src/bin/vecmorph/play/level/mod.rs"]
mod level;
#[path = "../../src/bin/vecmorph/names.rs"]
mod names;

use std::sync::LazyLock;

use vecmorph::source::Source;

const SETTINGS: [&str; 7] = [
    "gridSizeX",
    "backgroundColor",
    "musicNotePitches",
    "reverbFilters",
    "sculpturePiecePowerupSpace",
    "enemy",
    "shipBulletSound",
];

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let square = |path: &std::path::Path| Ok(Source::new(path, "[[point]]\npath = 'M0 0H1V1Z'"));
    let _ = level::toml::read(&Source::new("fuzzed.toml", text), square);
    if !text.contains('=') {
        SETTINGS.iter().for_each(|name| std::fs::write(FOLDER.path().join(name), text).unwrap());
        let _ = level::classic::read(FOLDER.path(), &mut Vec::new());
    }
});
