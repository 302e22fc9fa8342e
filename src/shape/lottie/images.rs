//! The pictures of image layers: from `data:` addresses, the archive, or the animation's own folder.

use std::path::{Component, Path, PathBuf};

use super::file::File;
use super::json::Json;
use crate::error::{Error, Result};
use crate::limits;
use crate::output::note_input;
use crate::shape::Bitmap;
use crate::shape::bitmap::is_data_url;

#[derive(Default)]
pub struct Images {
    /// By the offsets of their assets.
    known: rustc_hash::FxHashMap<usize, Option<Bitmap>>,
    pixels: u64,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

impl Images {
    /// Warns of one that cannot be had.
    pub fn get<'a>(&mut self, file: &File<'a>, asset: Json<'a>) -> Result<Option<Bitmap>> {
        if let Some(known) = self.known.get(&asset.offset()) {
            return Ok(known.clone());
        }
        let bitmap = self.read(file, file.slotted(asset));
        let bitmap = bitmap.inspect_err(|cause| file.warn(asset, &format!("an image is left out: {cause}"))).ok();
        self.pixels += bitmap.as_ref().map_or(0, |bitmap| u64::from(bitmap.size().x) * u64::from(bitmap.size().y));
        if self.pixels > limits::IMAGE_PX {
            return Err(file.fault(asset, format!("its images are past the limit of {} pixels", limits::IMAGE_PX)));
        }
        self.known.insert(asset.offset(), bitmap.clone());
        Ok(bitmap)
    }

    fn read(&mut self, file: &File, asset: Json) -> Result<Bitmap> {
        let [folder, name] = ["u", "p"].map(|key| asset.get(key).text().unwrap_or_default());
        if is_data_url(name) {
            return Bitmap::from_address(name);
        }
        let whole =
            format!("{folder}{}{name}", if folder.is_empty() || folder.ends_with(['/', '\\']) { "" } else { "/" })
                .replace('\\', "/");
        let refused = |cause: &str| Error::Refused(format!("{:?} {cause}", whole.chars().take(80).collect::<String>()));
        if whole.contains(':') || whole.starts_with("//") {
            return Err(refused("is an address, and none is ever opened"));
        }
        if let Some(members) = &file.source.members {
            let is_it = |(own, _): &&(String, _)| own.rsplit('/').next() == whole.rsplit('/').next();
            return Bitmap::decode(
                members.iter().find(is_it).ok_or_else(|| refused("is not in the archive"))?.1.clone(),
            );
        }
        // Exporters write a folder beside the file as "/images/".
        let relative = Path::new(if folder.is_empty() { whole.as_str() } else { whole.trim_start_matches('/') });
        let outside = || refused("is outside the animation's folder");
        if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(outside());
        }
        let path = file.source.sibling(relative);
        note_input(&path);
        // A preloaded file is on no disk, and has no links to follow.
        if let Ok(real) = path.canonicalize() {
            if !real.starts_with(file.source.sibling(".").canonicalize().map_err(Error::reading(&path))?) {
                return Err(outside());
            }
            if !real.is_file() {
                return Err(refused("is not a plain file"));
            }
        }
        Bitmap::load(&path).inspect(|_| self.files.push(path))
    }
}
