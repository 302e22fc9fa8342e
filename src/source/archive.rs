//! Unpacks dotLottie files, which are zip archives of animations and their images. Nothing is written to disk.

use std::io::Read;
use std::path::Path;

use rawzip::{CompressionMethod, ZipArchive};

use super::decode::Member;
use crate::error::{Diagnostic, Result};
use crate::limits;

/// The text of the animation that the archive starts with, and its other members.
pub fn unpack(path: &Path, bytes: &[u8]) -> Result<(Vec<u8>, Vec<Member>)> {
    let mut members = members(bytes).map_err(|cause| Diagnostic::new(path, cause))?;
    let manifest = members.iter().find(|(name, _)| name == "manifest.json");
    let manifest: Option<Manifest> =
        manifest.and_then(|(_, bytes)| serde_json::from_str(&super::decode::text(bytes)).ok());
    let wanted = manifest.and_then(|manifest| {
        let initial = manifest.initial.and_then(|initial| initial.animation).or(manifest.active);
        initial.or(manifest.animations.into_iter().next().map(|animation| animation.id))
    });
    let id = |name: &str| {
        let name = name.strip_prefix("animations/").or(name.strip_prefix("a/"))?;
        name.strip_suffix(".json").map(String::from)
    };
    let index = members.iter().position(|(name, _)| wanted.is_some() && id(name) == wanted);
    let index = index.or_else(|| members.iter().position(|(name, _)| id(name).is_some()));
    let index = index.ok_or_else(|| Diagnostic::new(path, "the archive has no animation in `a/` or `animations/`"))?;
    Ok((members.remove(index).1, members))
}

#[derive(serde::Deserialize)]
struct Manifest {
    #[serde(default)]
    animations: Vec<Animation>,
    initial: Option<Initial>,
    /// What the first version of the format has in place of `initial`.
    #[serde(rename = "activeAnimationId")]
    active: Option<String>,
}

#[derive(serde::Deserialize)]
struct Animation {
    id: String,
}

#[derive(serde::Deserialize)]
struct Initial {
    animation: Option<String>,
}

fn members(bytes: &[u8]) -> Result<Vec<Member>, String> {
    let damaged = |cause: &dyn std::fmt::Display| format!("the zip archive is damaged: {cause}");
    let archive = ZipArchive::from_slice(bytes).map_err(|cause| damaged(&cause))?;
    let (mut entries, mut members, mut room) = (archive.entries(), Vec::new(), limits::ARCHIVE_BYTES);
    while let Some(entry) = entries.next_entry().map_err(|cause| damaged(&cause))? {
        if members.len() == limits::ARCHIVE_MEMBERS {
            return Err(format!("the archive is past the limit of {} files", limits::ARCHIVE_MEMBERS));
        }
        let name = String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/");
        let local = archive.get_entry(entry.wayfinder()).map_err(|cause| damaged(&cause))?;
        let packed: Box<dyn Read> = match entry.compression_method() {
            CompressionMethod::STORE => Box::new(local.data()),
            CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(local.data())),
            _ => return Err(format!("{name:?} in the archive is compressed with something other than deflate")),
        };
        let (mut unpacked, most) = (Vec::new(), room.min(limits::FILE_BYTES));
        local.verifying_reader(packed).take(most + 1).read_to_end(&mut unpacked).map_err(|cause| damaged(&cause))?;
        // Members can share their packed bytes, so those count too.
        let size = unpacked.len().max(local.data().len()) as u64;
        if size > most {
            let [each, all] = [limits::FILE_BYTES, limits::ARCHIVE_BYTES].map(|bytes| bytes >> 20);
            return Err(format!("the archive unpacks to more than the limit of {each} MB a file, or {all} MB in all"));
        }
        room -= size;
        members.push((name.trim_start_matches("./").trim_start_matches('/').to_owned(), unpacked));
    }
    Ok(members)
}
