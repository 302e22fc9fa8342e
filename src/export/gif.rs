//! Animated GIF files, with a palette for each frame.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use gif::{DisposalMethod, Encoder, Repeat};

use super::frames::{Area, Frames, Pixel, encode_in_order, rows};
use super::lzw;
use super::palette::{CLEAR, Indexed};
use crate::error::Result;
use crate::output::AtomicFile;
use crate::render::Image;

/// Frames a second. Browsers show a shorter frame for a tenth of a second instead.
pub const FASTEST: f32 = 50.0;

/// A frame, and the neighbours on which its encoding depends.
struct Job {
    index: usize,
    previous: Option<Arc<Image>>,
    image: Arc<Image>,
    next: Option<Arc<Image>>,
}

pub fn save(path: &Path, Frames { size, timeline, images }: Frames) -> Result<()> {
    let file = AtomicFile::new(path)?;
    let failure = |cause: gif::EncodingError| file.failure(cause);
    let mut encoder = Encoder::new(file.writer(), size.x as u16, size.y as u16, &[]).map_err(failure)?;
    match timeline.plays {
        0 => encoder.set_repeat(Repeat::Infinite).map_err(failure)?,
        1 => {}
        plays => encoder.set_repeat(Repeat::Finite(plays - 1)).map_err(failure)?,
    }
    let mut draw = || images.next().transpose().map(|image| image.map(Arc::new));
    let (mut previous, mut upcoming) = (None, draw()?);
    let jobs = (0..).map_while(|index| {
        let image = upcoming.take()?;
        Some(draw().map(|next| {
            upcoming.clone_from(&next);
            Job { index, previous: previous.replace(image.clone()), image, next }
        }))
    });
    let write = |frame| encoder.write_lzw_pre_encoded_frame(&frame).map_err(failure);
    encode_in_order(size, jobs, |job| job.encode(timeline.fps), write)?;
    encoder.into_inner().map_err(failure)?.flush().map_err(|cause| file.failure(cause))?;
    file.commit()
}

impl Job {
    fn encode(self, fps: f32) -> gif::Frame<'static> {
        let Self { index, previous, image, next } = self;
        let is_wiped = match next {
            Some(next) => uncovers(&image, &next),
            None => !image.pixels.iter().copied().all(is_visible),
        };
        // Disposal clears only the frame's own box, so a frame that is wiped must hold all that shows.
        let under = previous.filter(|previous| !is_wiped && !uncovers(previous, &image));
        let painted = |pixel: Pixel, is_new: bool| {
            if is_new & is_visible(pixel) { (u32::from_le_bytes(pixel) | 0xff00_0000).to_le_bytes() } else { CLEAR }
        };
        let pixels = match under {
            Some(under) => image.pixels.iter().zip(&under.pixels).map(|(new, old)| painted(*new, new != old)).collect(),
            None => image.pixels.iter().map(|new| painted(*new, true)).collect(),
        };
        let (changes, clear_row) = (Image { size: image.size, pixels }, vec![CLEAR; image.size.x as usize]);
        let area = match index {
            0 => Area::whole(image.size),
            _ => Area::of_differences(rows(&changes), std::iter::repeat(&clear_row[..])),
        };
        let Indexed { palette, indices } = Indexed::new(area.rows(&changes), area.corner);
        // Delays are in whole hundredths, so rounding each frame's end keeps the rate true.
        let hundredths = |frames: usize| (100.0 * frames as f64 / f64::from(fps)).round();
        gif::Frame {
            delay: (hundredths(index + 1) - hundredths(index)) as u16,
            dispose: if is_wiped { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(0),
            left: area.corner.x as u16,
            top: area.corner.y as u16,
            width: area.size.x as u16,
            height: area.size.y as u16,
            palette: Some(palette.as_flattened().into()),
            buffer: lzw::compress(&indices, palette.len()).into(),
            ..Default::default()
        }
    }
}

/// Whether its alpha is at least a half.
fn is_visible(pixel: Pixel) -> bool {
    u32::from_le_bytes(pixel) >> 31 == 1
}

/// Whether a pixel of `image` is clear in `next`. A frame can paint over the last, but only
/// disposal makes a pixel clear again.
fn uncovers(image: &Image, next: &Image) -> bool {
    // A row is not left early, so that its loop vectorises.
    rows(image).zip(rows(next)).any(|(row, next)| {
        row.iter().zip(next).fold(false, |any, (own, next)| any | is_visible(*own) & !is_visible(*next))
    })
}
