//! Animated GIF files, with a palette for each frame.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use gif::{DisposalMethod, Encoder, Repeat};
use glam::IVec3;
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use rustc_hash::FxHashMap;

use super::{Animation, Frames, crop, rows};
use crate::error::Result;
use crate::geom::UVec2;
use crate::render::Image;
use crate::source::AtomicFile;

/// Frames a second. Browsers show a shorter frame for a tenth of a second instead.
pub const FASTEST: f32 = 50.0;
/// One entry of the palette is kept for clear pixels.
const COLORS: usize = 255;
/// The commonest colours are kept exactly, so that flat areas do not flicker.
const MOST_EXACT: usize = 48;

/// Bayer's matrix. Ordered dithering holds still from frame to frame, where diffused errors would crawl.
const DITHER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

type Rgb = [u8; 3];

fn visible([red, green, blue, alpha]: [u8; 4]) -> Option<Rgb> {
    (alpha >= 128).then_some([red, green, blue])
}

pub fn save(film: &Animation, path: &Path, frames: Frames) -> Result<()> {
    let (draft, timeline) = (AtomicFile::new(path)?, &film.timeline);
    let failure = |cause: gif::EncodingError| draft.failure(cause);
    let mut encoder = Encoder::new(draft.writer(), film.size.x as u16, film.size.y as u16, &[]).map_err(failure)?;
    match timeline.plays {
        0 => encoder.set_repeat(Repeat::Infinite).map_err(failure)?,
        1 => {}
        plays => encoder.set_repeat(Repeat::Finite(plays - 1)).map_err(failure)?,
    }
    // Delays are in whole hundredths, so rounding each frame's end keeps the rate true.
    let hundredths = |frames: usize| (100.0 * frames as f64 / f64::from(timeline.fps)).round();
    let (mut frames, mut shown) = (frames.enumerate().peekable(), None::<Image>);
    while let Some((index, image)) = frames.next() {
        let image = image?;
        // A frame can paint over the last, but only disposal makes a pixel clear again.
        let clears =
            |next: &Image| next.pixels.iter().zip(&image.pixels).any(|(next, own)| next[3] < 128 && own[3] >= 128);
        let is_wiped = match frames.peek() {
            Some((_, next)) => next.as_ref().is_ok_and(clears),
            None => image.pixels.iter().any(|pixel| pixel[3] < 128),
        };
        let under = shown.take().filter(|_| !is_wiped);
        let color = |at: usize| {
            visible(image.pixels[at])
                .filter(|_| under.as_ref().is_none_or(|under| under.pixels[at] != image.pixels[at]))
        };
        let area = if index == 0 { (UVec2::ZERO, film.size) } else { crop(film.size, |at| color(at).is_some()) };
        let (palette, indices) = indexed(&rows(film.size.x, area).flatten().map(color).collect::<Vec<_>>(), area);
        let frame = gif::Frame {
            delay: (hundredths(index + 1) - hundredths(index)) as u16,
            dispose: if is_wiped { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(0),
            left: area.0.x as u16,
            top: area.0.y as u16,
            width: area.1.x as u16,
            height: area.1.y as u16,
            palette: Some(palette.into_flattened()),
            buffer: Cow::Owned(indices),
            ..Default::default()
        };
        encoder.write_frame(&frame).map_err(failure)?;
        shown = (!is_wiped).then_some(image);
    }
    encoder.into_inner().map_err(failure)?.flush().map_err(|cause| draft.failure(cause))?;
    draft.commit()
}

/// A palette whose first entry is clear, and the index in it of each pixel of a box.
fn indexed(pixels: &[Option<Rgb>], (corner, size): (UVec2, UVec2)) -> (Vec<Rgb>, Vec<u8>) {
    let runs = || pixels.chunk_by(|a, b| a == b);
    let mut counts = FxHashMap::<Rgb, usize>::default();
    runs()
        .filter_map(|run| Some((run[0]?, run.len())))
        .for_each(|(color, length)| *counts.entry(color).or_default() += length);
    let mut colors: Vec<_> = counts.into_iter().collect();
    colors.sort_unstable_by_key(|(color, count)| (usize::MAX - count, *color));

    let common = colors.iter().take(MOST_EXACT).take_while(|(_, count)| 500 * count > pixels.len()).count();
    let (exact, rest) = colors.split_at(if colors.len() <= COLORS { colors.len() } else { common });
    let mut palette: Vec<Rgb> = [[0; 3]].into_iter().chain(exact.iter().map(|(color, _)| *color)).collect();
    let weighted: Vec<_> =
        rest.iter().flat_map(|(color, count)| std::iter::repeat_n(Srgb::from(*color), count.isqrt())).collect();
    if let Ok(boxes) = WuU8x3::run_slice(&weighted, BinnerU8x3::<32, 64, 32>::new()) {
        palette.extend(
            boxes.palette(PaletteSize::from_u8_clamped((COLORS - exact.len()) as u8)).into_iter().map(Rgb::from),
        );
    }

    // Laid out by channel, for a loop that vectorises.
    let channels =
        [0, 1, 2].map(|channel| palette[1..].iter().map(|color| i32::from(color[channel])).collect::<Vec<_>>());
    let level = fearless_simd::Level::new();
    let nearest = |color: IVec3| {
        let [red, green, blue] = color.to_array();
        let entries = (1..).zip(&channels[0]).zip(&channels[1]).zip(&channels[2]);
        let keys = entries.map(|(((index, r), g), b)| {
            (3 * (r - red).pow(2) + 4 * (g - green).pow(2) + 2 * (b - blue).pow(2)) << 8 | index
        });
        fearless_simd::dispatch!(level, _simd => keys.fold(i32::MAX, i32::min)) as u8
    };
    // The entries on either side of a colour, and how many pixels in sixteen take the second.
    let bracket = |color: Rgb| {
        let vector = |color: Rgb| IVec3::from(color.map(i32::from));
        let first = nearest(vector(color));
        let miss = vector(color) - vector(palette[usize::from(first)]);
        let second = if miss == IVec3::ZERO { first } else { nearest(vector(color) + 2 * miss) };
        let step = vector(palette[usize::from(second)]) - vector(palette[usize::from(first)]);
        ([first, second], (16 * miss.dot(step) / step.length_squared().max(1)).clamp(0, 16) as u8)
    };
    let brackets: FxHashMap<_, _> = colors.iter().map(|(color, _)| (*color, bracket(*color))).collect();
    let mut indices = Vec::with_capacity(pixels.len());
    for run in runs() {
        let (entries, share) = run[0].map_or(([0; 2], 0), |color| brackets[&color]);
        let dithered = |at: usize| {
            let place = corner + UVec2::new(at as u32 % size.x, at as u32 / size.x);
            entries[usize::from(DITHER[place.y as usize % 4][place.x as usize % 4] < share)]
        };
        match (share, indices.len()..indices.len() + run.len()) {
            (0, span) => indices.resize(span.end, entries[0]),
            (_, span) => indices.extend(span.map(dithered)),
        }
    }
    (palette, indices)
}
