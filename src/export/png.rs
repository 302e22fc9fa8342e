//! PNG files.

use std::io::Write;
use std::path::Path;

use crate::error::Result;
use crate::geom::UVec2;
use crate::render::Image;
use crate::source::Draft;

fn encoder<W: Write>(out: W, size: UVec2) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder
}

impl Image {
    /// Writes it as a PNG file.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let draft = Draft::new(path.as_ref())?;
        let write = || {
            let mut writer = encoder(draft.writer(), self.size).write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        };
        write().map_err(|cause| draft.failure(cause))?;
        draft.commit()
    }
}
