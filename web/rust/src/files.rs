//! The files that a page has fetched.

use std::cell::RefCell;
use std::path::PathBuf;

use vecmorph::{output, source};
use wasm_bindgen::prelude::*;

thread_local! {
    static WANTED: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) };
}

/// Gives the next read one file.
#[wasm_bindgen]
pub fn preload(path: &str, bytes: Vec<u8>) {
    source::preload(path, bytes);
}

/// The files that the last read looked for, one on each line.
#[wasm_bindgen]
pub fn wanted() -> String {
    WANTED.with_borrow(|paths| paths.iter().map(|path| path.to_string_lossy() + "\n").collect())
}

/// Runs `load` on the preloaded files, and then forgets them.
pub fn read<T>(load: impl FnOnce() -> vecmorph::Result<T>) -> Result<T, JsError> {
    let (outcome, wanted) = output::inputs_of(load);
    WANTED.set(wanted);
    source::forget_preloaded();
    Ok(outcome?)
}
