//! What is said of a file whose kind is in doubt.

use vecmorph::document::Document;
use vecmorph::prelude::*;
use vecmorph::source::Source;

#[test]
fn a_sound_without_its_duration_is_told_so_in_any_format() {
    for top in ["", "format = 1", "format = 2", "FORMAT = 2\nblend = 'even'"] {
        for points in ["[[point]]\nfrequency = 440", "[point.left]\nFrequency = 'A4'", "point = [{ frequency = 9 }]"] {
            let source = Source::new("hum.toml", format!("{top}\n{points}"));
            let errors = [Sound::parse(&source).err(), Document::parse(&source).err()];
            for error in errors.map(|error| error.unwrap().to_string()) {
                assert!(error.lines().count() == 1 && error.contains("needs a `duration`"), "{top} {points}: {error}");
            }
            assert!(!Shape::parse(&source).unwrap_err().to_string().contains("update"));
        }
    }
    let newer = [Shape::from_toml("format = 3\n[[point]]\npath = 'M0 0'").err(), Sound::from_toml("format = 3").err()];
    assert!(newer.iter().all(|error| error.as_ref().unwrap().to_string().contains("update vecmorph")));
}
