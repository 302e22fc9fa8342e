//! PNG files: one, numbered, or animated.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use png::chunk::{IDAT, acTL, fcTL, fdAT};

use super::deflate::Deflated;
use super::frames::{Area, Frames, encode_in_order, rows};
use super::kind::Numbering;
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::output::AtomicFile;
use crate::render::Image;

/// Frames a second. Browsers show a frame of under 11 ms for a tenth of a second instead.
pub const FASTEST: f32 = 90.0;
/// Some readers refuse a chunk of many megabytes.
const CHUNK_BYTES: usize = 1 << 20;

/// Writes a PNG file whose chunks, after the header, come from `body`.
fn write_file(file: &AtomicFile, size: UVec2, body: impl FnOnce(&mut ChunkWriter) -> Result<()>) -> Result<()> {
    let (failure, mut out) = (|cause| file.failure(cause), file.writer());
    let mut encoder = png::Encoder::new(&mut out, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header().map_err(failure)?;
    body(&mut |kind, data| writer.write_chunk(kind, data).map_err(failure))?;
    writer.finish().map_err(failure)?;
    out.flush().map_err(|cause| file.failure(cause))
}

type ChunkWriter<'a> = dyn FnMut(png::chunk::ChunkType, &[u8]) -> Result<()> + 'a;

/// Fills `file` with a picture, without committing it.
pub fn write_still(file: &AtomicFile, size: UVec2, pixels: Deflated) -> Result<()> {
    write_file(file, size, |write| pixels.into_zlib().chunks(CHUNK_BYTES).try_for_each(|data| write(IDAT, data)))
}

impl Image {
    /// Writes it as a PNG file.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_size(self.size)?;
        if self.pixels.len() != self.size.element_product() as usize {
            return Err(Error::Refused("the image does not have as many pixels as its size says".into()));
        }
        let file = AtomicFile::new(path.as_ref())?;
        write_still(&file, self.size, Deflated::new(rows(self)))?;
        file.commit()
    }
}

pub fn save_still(path: &Path, frames: Frames) -> Result<()> {
    let file = AtomicFile::new(path)?;
    for image in frames.images {
        write_still(&file, frames.size, Deflated::new(rows(&image?)))?;
    }
    file.commit()
}

pub fn save_sequence(names: &Numbering, Frames { size, timeline, images }: Frames) -> Result<()> {
    let is_png = |mut file: File| {
        let mut head = [0; 8];
        file.read_exact(&mut head).is_ok() && infer::image::is_png(&head)
    };
    let start = |frame| AtomicFile::unnamed(&names.path(frame), "a PNG", is_png);
    // If any would be refused, none is replaced.
    (0..timeline.parameters.len()).try_for_each(|frame| start(frame).map(drop))?;
    let save = |(frame, image): (usize, Image)| {
        let file = start(frame)?;
        write_still(&file, size, Deflated::new(rows(&image)))?;
        file.commit()
    };
    let jobs = images.enumerate().map(|(frame, image)| Ok((frame, image?)));
    encode_in_order(size, jobs, save, |outcome| outcome)
}

pub fn save_animated(path: &Path, Frames { size, timeline, images }: Frames) -> Result<()> {
    let (file, mut previous) = (AtomicFile::new(path)?, None);
    let jobs = images.map(|image| image.map(Arc::new).map(|image| (previous.replace(image.clone()), image)));
    // Each frame replaces only the box in which it differs from the last.
    let encode = |(previous, image): (Option<Arc<Image>>, Arc<Image>)| {
        let area = previous.map_or(Area::whole(size), |previous| Area::of_differences(rows(&image), rows(&previous)));
        (area, Deflated::new(area.rows(&image)).into_zlib())
    };
    let delay = delay(timeline.fps).map(u16::to_be_bytes);
    write_file(&file, size, |write| {
        write(acTL, [timeline.parameters.len() as u32, timeline.plays.into()].map(u32::to_be_bytes).as_flattened())?;
        let mut sequence = 0_u32..;
        let mut next_number = || sequence.next().unwrap_or_default();
        encode_in_order(size, jobs, encode, |(Area { corner, size }, zlib)| {
            let number = next_number();
            let place = [number, size.x, size.y, corner.x, corner.y].map(u32::to_be_bytes);
            let (dispose, blend) = (png::DisposeOp::None as u8, png::BlendOp::Source as u8);
            write(fcTL, &[place.as_flattened(), delay.as_flattened(), &[dispose, blend]].concat())?;
            zlib.chunks(CHUNK_BYTES).try_for_each(|data| match number {
                0 => write(IDAT, data),
                _ => write(fdAT, &[&next_number().to_be_bytes(), data].concat()),
            })
        })
    })?;
    file.commit()
}

/// A frame's seconds, as a numerator and a denominator.
fn delay(fps: f32) -> [u16; 2] {
    let numerator = if fps.fract() == 0.0 { 1.0 } else { (60_000.0 / fps).min(10_000.0).floor() };
    [numerator as u16, (numerator * fps).round() as u16]
}
