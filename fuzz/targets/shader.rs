#![no_main]

use vecmorph::render::Effect;
use vecmorph::shape::Material;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = if text.contains("fn effect") {
        Effect::from_wgsl(text).map(drop)
    } else {
        Material::from_wgsl(text).map(drop)
    };
});
