#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| vecmorph_fuzz::document("fuzzed.svg", text));
