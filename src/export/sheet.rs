//! Sprite sheets: all frames in one PNG, and their index in a JSON file beside it.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::deflate::Deflated;
use super::frames::{Frames, encode_in_order, rows};
use super::png::write_still;
use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::limits;
use crate::output::AtomicFile;
use crate::render::Image;

/// The columns and rows of the most nearly square sheet.
pub fn grid(frames: usize, cell: UVec2) -> Result<UVec2> {
    let grids = (1..=frames as u32).rev().map(|columns| UVec2::new(columns, (frames as u32).div_ceil(columns)));
    let grid = grids.min_by_key(|grid| ((grid * cell).max_element(), grid.element_product())).unwrap_or(UVec2::ONE);
    match grid * cell {
        size if size.max_element() > limits::SIDE_PX => Err(Error::Limit(format!(
            "a sheet of {}x{} is past the limit of {} pixels a side; ask for fewer or smaller frames",
            size.x,
            size.y,
            limits::SIDE_PX
        ))),
        _ => Ok(grid),
    }
}

pub fn save(path: &Path, Frames { size: cell, timeline, images }: Frames) -> Result<()> {
    let grid = grid(timeline.parameters.len(), cell)?;
    let sheet = AtomicFile::new(path)?;
    let index = AtomicFile::unnamed(&path.with_extension("json"), "the index of one of our sheets", is_index)?;
    let strip_size = UVec2::new(grid.x, 1) * cell;
    let strips = (0..grid.y).map(|_| (&mut *images).take(grid.x as usize).collect());
    let encode = |cells: Vec<Image>| {
        let mut strip = Image { size: strip_size, pixels: vec![[0; 4]; strip_size.element_product() as usize] };
        for (column, image) in cells.into_iter().enumerate() {
            let places = strip.pixels.chunks_mut(cell.x as usize).skip(column).step_by(grid.x as usize);
            places.zip(rows(&image)).for_each(|(place, row)| place.copy_from_slice(row));
        }
        Deflated::new(rows(&strip))
    };
    let mut pixels = Deflated::default();
    encode_in_order(strip_size, strips, encode, |strip| {
        pixels.append(strip);
        Ok(())
    })?;
    write_still(&sheet, grid * cell, pixels)?;
    index.write(index_text(path, grid, cell, timeline).as_bytes())?;
    sheet.commit()?;
    index.commit()
}

/// In the layout of TexturePacker's and Aseprite's lists, which game engines read.
fn index_text(path: &Path, grid: UVec2, cell: UVec2, timeline: &Timeline) -> String {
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
    format!("{text:#}\n")
}

/// Whether `file` has the keys of [`index_text`] and no others. Other tools' indices have more, as
/// does one of ours to which someone has added animations.
fn is_index(file: File) -> bool {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "only that they are there matters")]
    struct Index {
        frames: Vec<IgnoredAny>,
        meta: Meta,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "only that they are there matters")]
    struct Meta {
        image: IgnoredAny,
        size: IgnoredAny,
        scale: IgnoredAny,
        fps: IgnoredAny,
    }
    serde_json::from_reader::<_, Index>(BufReader::new(file.take(limits::FILE_BYTES))).is_ok()
}
