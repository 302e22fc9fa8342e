//! From a file's bytes to its text, within a limit on size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::format::Format;
use super::preloaded;
use crate::error::{Diagnostic, Error, Result};
use crate::output::note_input;

/// How much of a file is searched for signs that it is not text.
const HEAD_BYTES: usize = 4096;

/// The bytes of a file of at most `most`, which becomes an input of the run.
pub fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>> {
    read_if(path, most, |_| Ok(()))
}

/// A file of an archive: its path there, and its bytes.
pub type Member = (String, Vec<u8>);

/// How a file's text is compressed.
pub enum Packing {
    None,
    #[cfg(any(feature = "svg", feature = "lottie-archives"))]
    Gzip,
    #[cfg(feature = "lottie-archives")]
    Zip,
}

/// That of a file that starts with `head`. It is refused unless it is text, or is packed as its format may be.
pub fn packing(path: &Path, head: &[u8]) -> Result<Packing> {
    match (Format::of(path), head) {
        #[cfg(feature = "svg")]
        (Format::Svg, [0x1f, 0x8b, ..]) => Ok(Packing::Gzip),
        #[cfg(feature = "lottie-archives")]
        (Format::Lottie, [0x1f, 0x8b, ..]) => Ok(Packing::Gzip),
        #[cfg(feature = "lottie-archives")]
        (Format::Lottie, [b'P', b'K', ..]) => Ok(Packing::Zip),
        #[cfg(not(feature = "lottie-archives"))]
        (Format::Lottie, [0x1f, 0x8b, ..] | [b'P', b'K', ..]) => {
            Err(Diagnostic::new(path, "reading compressed Lottie needs vecmorph's `lottie-archives` feature").into())
        }
        _ => refuse_binary(path, head).map(|()| Packing::None),
    }
}

/// Text of at most `most` bytes.
#[cfg(any(feature = "svg", feature = "lottie-archives"))]
pub fn gunzip(path: &Path, bytes: &[u8], most: u64) -> Result<Vec<u8>> {
    let mut inflated = Vec::new();
    let outcome = flate2::read::MultiGzDecoder::new(bytes).take(most + 1).read_to_end(&mut inflated);
    outcome.map_err(|cause| Diagnostic::new(path, format!("its gzip data is damaged: {cause}")))?;
    if inflated.len() as u64 > most {
        return Err(too_large(path, "unpacks to more", most));
    }
    refuse_binary(path, &inflated).map(|()| inflated)
}

/// Reads a file whose first bytes `accept` has no fault with.
pub fn read_if(path: &Path, most: u64, accept: impl FnOnce(&[u8]) -> Result<()>) -> Result<Vec<u8>> {
    // Before it is opened, so that a missing file is watched for.
    note_input(path);
    if let Some(bytes) = preloaded::get(path) {
        accept(&bytes[..bytes.len().min(HEAD_BYTES)])?;
        return if bytes.len() as u64 > most { Err(too_large(path, "larger", most)) } else { Ok(bytes) };
    }
    let (file, mut bytes) = (File::open(path).map_err(Error::reading(path))?, Vec::new());
    (&file).take(HEAD_BYTES as u64).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    accept(&bytes)?;
    // Pipes and devices have no length to check beforehand.
    let length = file.metadata().map_err(Error::reading(path))?.len();
    if length <= most {
        file.take(most + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    }
    if length.max(bytes.len() as u64) > most { Err(too_large(path, "larger", most)) } else { Ok(bytes) }
}

pub fn too_large(path: &Path, how: &str, most: u64) -> Error {
    Diagnostic::new(path, format!("{how} than the limit of {} MB a file", most >> 20)).into()
}

fn refuse_binary(path: &Path, head: &[u8]) -> Result<()> {
    match binary_kind(&head[..head.len().min(HEAD_BYTES)]) {
        Some(kind) => Err(Diagnostic::new(path, format!("this is {kind}, where a text file is needed")).into()),
        None => Ok(()),
    }
}

/// What a file that starts with `head` is, such as "a video (MP4)", unless it is text.
fn binary_kind(head: &[u8]) -> Option<String> {
    use infer::MatcherType::*;
    let text = text(head);
    let is_malformed = text.contains(char::REPLACEMENT_CHARACTER);
    // Some signatures are two letters, with which text could start too.
    let known = infer::get(head).filter(|kind| kind.matcher_type() != Text);
    match known {
        Some(kind) if is_malformed || text.contains('\0') || kind.extension() == "pdf" => {
            let noun = match kind.matcher_type() {
                Audio => "a sound recording",
                Image => "a bitmap image",
                Video => "a video",
                Font => "a font",
                App => "a program",
                _ => "a binary file",
            };
            Some(format!("{noun} ({})", kind.extension().to_uppercase()))
        }
        _ => text.contains('\0').then(|| "a binary file".into()),
    }
}

/// Bytes as UTF-8, or as their byte order mark says. Those that are neither become U+FFFD.
///
/// encoding_rs does this too, but brings 130 kB of tables into a web page.
pub fn text(bytes: &[u8]) -> String {
    let utf_16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf_16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf_16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into(),
    }
}
