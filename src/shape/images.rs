//! Bitmaps from and to files and `data:` addresses.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::bitmap::Bitmap;
#[cfg(feature = "images")]
use super::raster;
use crate::color::Color;
use crate::error::{Diagnostic, Error, Result};
use crate::{limits, source};

impl Bitmap {
    /// Reads the bytes of a PNG or a JPEG, which needs the `images` feature; or of an SVG file, which needs `svg`.
    pub fn decode(bytes: Vec<u8>) -> Result<Self> {
        #[cfg(feature = "svg")]
        if bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).trim_ascii_start().starts_with(b"<") {
            return super::svg::bitmap(bytes).map_err(|fault| Error::Refused(fault.to_string()));
        }
        #[cfg(feature = "images")]
        return raster::decode(bytes);
        #[cfg(not(feature = "images"))]
        Err(Error::Refused(format!("reading an image of {} bytes needs vecmorph's `images` feature", bytes.len())))
    }

    /// Reads such a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let decoded = Self::decode(source::read_bytes(path, limits::FILE_BYTES)?);
        let mut bitmap = decoded.map_err(|cause| Diagnostic::new(path, cause))?;
        bitmap.file = Some(path.into());
        Ok(bitmap)
    }

    /// Reads a `data:` address.
    pub fn from_address(address: &str) -> Result<Self> {
        let bytes = data_url::DataUrl::process(address).ok().and_then(|address| address.decode_to_vec().ok());
        Self::decode(bytes.ok_or_else(|| Error::Refused("the image is not a valid `data:` address".into()))?.0)
    }

    /// A `data:` address of the bytes that it was read from, or else of a PNG. Only that needs the `images`
    /// feature, and is `None` without it.
    pub fn to_address(&self) -> Option<String> {
        match self.encoded() {
            Some(encoded) => Some(address(encoded.media_type, &encoded.bytes)),
            #[cfg(feature = "images")]
            None => self.to_raster_address(self.size().as_vec2()),
            #[cfg(not(feature = "images"))]
            None => None,
        }
    }

    /// A drawing with one colour in place of another. Any other bitmap stays as it is.
    pub(super) fn recolored(&self, from: Color, to: Color) -> Self {
        let text = self.encoded().filter(|_| self.is_drawing()).and_then(|own| str::from_utf8(&own.bytes).ok());
        let (from, to) = (format!("\"{from}\""), format!("\"{to}\""));
        let changed = text.filter(|text| text.contains(&from)).map(|text| text.replace(&from, &to));
        changed.and_then(|text| Self::decode(text.into_bytes()).ok()).unwrap_or_else(|| self.clone())
    }

    /// As [`to_address`](Self::to_address), but a drawing becomes a PNG that is fit to show at `shown_px`.
    #[cfg(feature = "images")]
    pub fn to_raster_address(&self, shown_px: crate::geom::Vec2) -> Option<String> {
        if self.encoded().is_some() && !self.is_drawing() {
            return self.to_address();
        }
        Some(address(raster::PNG, &raster::encode_png(self.level(shown_px))?))
    }
}

fn address(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
