//! Which format a file has, by its name.

use std::path::Path;

/// The syntax of a file, which its extension decides.
#[doc(hidden)] // For the program, which sorts files before it reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.toml`
    Toml,
    /// `.svg`, or `.svgz` when compressed
    Svg,
    /// `.json`, or `.lottie` or `.tgs` when compressed
    Lottie,
    /// Anything else: Transcend's lists of numbers.
    Classic,
}

impl Format {
    /// The format of the file at `path`.
    pub fn of(path: &Path) -> Self {
        match extension(path).as_str() {
            "toml" => Self::Toml,
            "svg" | "svgz" => Self::Svg,
            "json" | "lottie" | "tgs" => Self::Lottie,
            _ => Self::Classic,
        }
    }
}

/// The extension of `path` in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
