#![no_main]

use vecmorph::source::Source;

// The bytes may be JSON, gzip or zip.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(source) = Source::from_bytes("fuzzed.json", bytes.into()) {
        vecmorph_fuzz::document("fuzzed.json", &source.text);
    }
});
