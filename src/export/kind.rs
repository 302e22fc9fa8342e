//! What the name of an exported file says.

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::source::extension;

/// The kinds of file that can be exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A `.png` of one frame.
    Png,
    /// A `.png` for each frame, whose name holds a number such as `%04d`.
    Sequence,
    /// A `.png` with all frames in a grid, and their index in a `.json` file beside it.
    Sheet,
    /// `.gif`, in which a pixel is either opaque or clear.
    Gif,
    /// `.apng`
    Apng,
    /// `.svg`, still or animated.
    Svg,
    /// `.json`, or the same zipped as `.lottie`. It is of one shape.
    Lottie,
    /// `.mp4`, with H.264 and no transparency. It needs `ffmpeg`.
    Mp4,
    /// `.webm`, with VP9. It needs `ffmpeg`.
    WebM,
}

impl Kind {
    /// The kind that `path` stands for. Only a padded number such as `%04d` makes it a sequence,
    /// since `%d` is as likely to be part of a name.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "png" if Numbering::of(path).is_some_and(|numbering| numbering.is_padded()) => Self::Sequence,
            "png" => Self::Png,
            "gif" => Self::Gif,
            "apng" => Self::Apng,
            "svg" => Self::Svg,
            "json" | "lottie" => Self::Lottie,
            "mp4" => Self::Mp4,
            "webm" => Self::WebM,
            _ => return None,
        })
    }
}

pub fn unknown_kind(path: &Path) -> Error {
    Error::Refused(format!("{} must end in .png, .gif, .apng, .svg, .json, .lottie, .mp4 or .webm", path.display()))
}

/// Whether the name of `path` has a place for a frame's number: `%04d`, or a `%d` that starts no word.
pub fn is_numbered(path: &Path) -> bool {
    Numbering::of(path).is_some()
}

/// A file name, split at the `%d` or `%04d` in it.
pub struct Numbering<'a> {
    path: &'a Path,
    before: &'a str,
    digits: &'a str,
    after: &'a str,
}

impl<'a> Numbering<'a> {
    pub fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let split = |(start, _)| {
            let (digits, after) = name[start + 1..].split_once('d')?;
            let numbering = Self { path, before: &name[..start], digits, after };
            let is_width = digits.len() <= 3 && digits.bytes().all(|byte| byte.is_ascii_digit());
            let is_word = !numbering.is_padded() && after.starts_with(char::is_alphabetic);
            (is_width && numbering.width() < 20 && !is_word).then_some(numbering)
        };
        name.match_indices('%').filter_map(split).min_by_key(|numbering| !numbering.is_padded())
    }

    fn is_padded(&self) -> bool {
        self.digits.starts_with('0') && self.width() > 0
    }

    fn width(&self) -> usize {
        self.digits.parse().unwrap_or(0)
    }

    pub fn path(&self, frame: usize) -> PathBuf {
        self.path.with_file_name(format!("{}{frame:0width$}{}", self.before, self.after, width = self.width()))
    }
}
