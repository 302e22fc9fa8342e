#![no_main]

use std::sync::LazyLock;

use vecmorph::app::{App, Options};

static FILE: LazyLock<tempfile::NamedTempFile> = LazyLock::new(|| tempfile::NamedTempFile::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::fs::write(FILE.path(), bytes).unwrap();
    let mut options = Options::default();
    (options.headless, options.seconds, options.replay) = (true, Some(0.2), Some(FILE.path().into()));
    let _ = App::with_options("", options)
        .run(|tick| assert!(tick.input.pointer.is_finite() && tick.input.size.is_finite()));
});
