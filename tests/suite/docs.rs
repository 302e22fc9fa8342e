//! The files that the manual shows. Its Rust is compiled with the doctests.

use vecmorph::document::Document;
use vecmorph::render::Effect;
use vecmorph::source::Source;

#[test]
fn every_file_in_the_manual_is_valid() {
    let pages = [
        include_str!("../../README.md"),
        include_str!("../../docs/shapes.md"),
        include_str!("../../docs/sounds.md"),
        include_str!("../../docs/effects.md"),
    ];
    let mut count = 0;
    for (language, text) in
        pages.iter().flat_map(|page| page.split("```").skip(1).step_by(2)).filter_map(|block| block.split_once('\n'))
    {
        match language.trim() {
            "toml" => drop(Document::parse(&Source::new("example.toml", text)).unwrap()),
            "wgsl" => drop(Effect::from_wgsl(text).unwrap()),
            _ => continue,
        }
        count += 1;
    }
    assert!(count >= 5);
}
