//! PNG files: one, numbered, as a sprite sheet, or animated.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Animation, Frames, crop, refused, rows};
use crate::error::Result;
use crate::geom::UVec2;
use crate::limits;
use crate::render::Image;
use crate::source::AtomicFile;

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
        let draft = AtomicFile::new(path.as_ref())?;
        let write = || {
            let mut writer = encoder(draft.writer(), self.size).write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        };
        write().map_err(|cause| draft.failure(cause))?;
        draft.commit()
    }
}

/// `path` with `frame` in place of the `%d` or `%04d` in its name.
pub fn numbered(path: &Path, frame: usize) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    name.match_indices('%').find_map(|(start, _)| {
        let (digits, rest) = name[start + 1..].split_once('d')?;
        let width = if digits.is_empty() { 0 } else { digits.parse().ok().filter(|width: &usize| *width < 20)? };
        Some(path.with_file_name(format!("{}{frame:0width$}{rest}", &name[..start])))
    })
}

pub fn save_each(path: &Path, frames: Frames) -> Result<()> {
    frames.enumerate().try_for_each(|(index, image)| image?.save_png(numbered(path, index).as_deref().unwrap_or(path)))
}

pub fn save_animated(film: &Animation, path: &Path, frames: Frames) -> Result<()> {
    let (draft, timeline) = (AtomicFile::new(path)?, &film.timeline);
    let failure = |cause: png::EncodingError| draft.failure(cause);
    let mut encoder = encoder(draft.writer(), film.size);
    encoder.set_animated(timeline.parameters.len() as u32, timeline.plays.into()).map_err(failure)?;
    let per_frame = if timeline.fps.fract() == 0.0 { 1.0 } else { (60_000.0 / timeline.fps).min(10_000.0).floor() };
    encoder.set_frame_delay(per_frame as u16, (per_frame * timeline.fps).round() as u16).map_err(failure)?;
    let (mut writer, mut previous) = (encoder.write_header().map_err(failure)?, None::<Image>);
    for image in frames {
        // Each frame replaces only the box in which it differs from the last.
        let image = image?;
        let changed = previous.map(|previous| crop(film.size, |index| image.pixels[index] != previous.pixels[index]));
        let (corner, size) = changed.unwrap_or((UVec2::ZERO, film.size));
        let pixels = rows(film.size.x, (corner, size)).map(|row| &image.pixels[row]).collect::<Vec<_>>().concat();
        let mut write = || {
            writer.reset_frame_position()?;
            writer.set_frame_dimension(size.x, size.y)?;
            writer.set_frame_position(corner.x, corner.y)?;
            writer.write_image_data(pixels.as_flattened())
        };
        write().map_err(failure)?;
        previous = Some(image);
    }
    writer.finish().map_err(failure)?;
    draft.commit()
}

/// The columns and rows of the most nearly square sheet.
pub fn sheet_grid(film: &Animation) -> Result<UVec2> {
    let frames = film.timeline.parameters.len() as u32;
    let grids = (1..=frames).rev().map(|columns| UVec2::new(columns, frames.div_ceil(columns)));
    let grid =
        grids.min_by_key(|grid| ((grid * film.size).max_element(), grid.element_product())).unwrap_or(UVec2::ONE);
    match grid * film.size {
        size if size.max_element() > limits::SIDE_PX => Err(refused(format!(
            "a sheet of {}x{} is past the limit of {} pixels a side; ask for fewer or smaller frames",
            size.x,
            size.y,
            limits::SIDE_PX
        ))),
        _ => Ok(grid),
    }
}

pub fn save_sheet(film: &Animation, path: &Path, frames: Frames) -> Result<()> {
    let (grid, cell, timeline) = (sheet_grid(film)?, film.size, &film.timeline);
    let (sheet, index) = (AtomicFile::new(path)?, AtomicFile::new(&path.with_extension("json"))?);
    let mut writer = encoder(sheet.writer(), grid * cell).write_header().map_err(|cause| sheet.failure(cause))?;
    let mut lines = writer.stream_writer_with_size(1 << 16).map_err(|cause| sheet.failure(cause))?;
    for _ in 0..grid.y {
        let images: Vec<_> = (&mut *frames).take(grid.x as usize).collect::<Result<_>>()?;
        for row in rows(cell.x, (UVec2::ZERO, cell)) {
            let mut line = images.iter().map(|image| &image.pixels[row.clone()]).collect::<Vec<_>>().concat();
            line.resize((grid.x * cell.x) as usize, [0; 4]);
            lines.write_all(line.as_flattened()).map_err(|cause| sheet.failure(cause))?;
        }
    }
    lines.finish().and_then(|()| writer.finish()).map_err(|cause| sheet.failure(cause))?;

    // The layout of TexturePacker's and Aseprite's lists, which game engines read.
    let entry = |(frame, at): (u32, &f32)| {
        let corner = UVec2::new(frame % grid.x, frame / grid.x) * cell;
        json!({
            "filename": frame.to_string(),
            "at": (f64::from(*at) * 1e6).round() / 1e6,
            "frame": { "x": corner.x, "y": corner.y, "w": cell.x, "h": cell.y },
            "rotated": false,
            "trimmed": false,
            "spriteSourceSize": { "x": 0, "y": 0, "w": cell.x, "h": cell.y },
            "sourceSize": { "w": cell.x, "h": cell.y },
            "duration": (1000.0 / timeline.fps).round() as u32,
        })
    };
    let (name, size) = (path.file_name().unwrap_or_default().to_string_lossy(), grid * cell);
    let text = json!({
        "frames": (0..).zip(&timeline.parameters).map(entry).collect::<Vec<_>>(),
        "meta": { "image": name, "size": { "w": size.x, "h": size.y }, "scale": "1", "fps": timeline.fps },
    });
    index.write(format!("{text:#}\n").as_bytes())?;
    sheet.commit()?;
    index.commit()
}
