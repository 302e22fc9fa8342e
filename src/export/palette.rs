//! Reduces a picture to 255 colours, with a dither that holds still from frame to frame.
//!
//! Pixels are read once, into runs. All other work is done for each run or each distinct colour.

use glam::{IVec3, UVec2};
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use rustc_hash::FxHashMap;

/// The one pixel that is not opaque.
pub const CLEAR: [u8; 4] = [0; 4];
/// One entry of the palette is kept for clear pixels.
const COLORS: usize = 255;
/// The commonest colours are kept exactly, so that flat areas do not flicker.
const MOST_EXACT: usize = 48;
/// A colour is common if it has more than one in this many pixels.
const COMMON: usize = 500;
/// How much a difference in red, green and blue shows.
const CHANNEL_WEIGHTS: IVec3 = IVec3::new(3, 4, 2);

/// Bayer's matrix. Ordered dithering holds still, where diffused errors would crawl.
const THRESHOLDS: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

type Rgb = [u8; 3];

pub struct Indexed {
    /// Its first entry stands for clear.
    pub palette: Vec<Rgb>,
    /// Of each pixel, row by row.
    pub indices: Vec<u8>,
}

/// Equal pixels side by side.
struct Run {
    /// Its place in the list of distinct colours.
    color: u32,
    length: u32,
}

/// The two entries that stand for a colour, and how many pixels in sixteen take the second.
#[derive(Clone, Copy, Default)]
struct Dither {
    entries: [u8; 2],
    share: u8,
}

impl Indexed {
    /// `corner` is where `rows` start in the whole picture, to which the dither is fixed.
    pub fn new<'a>(rows: impl Iterator<Item = &'a [[u8; 4]]>, corner: UVec2) -> Self {
        // Each distinct colour and its count. The first is clear.
        let mut colors: Vec<(Rgb, u32)> = vec![Default::default()];
        let mut places = FxHashMap::with_capacity_and_hasher(1 << 14, Default::default());
        places.insert(u32::from_le_bytes(CLEAR), 0);
        let (mut runs, mut width, mut pixels) = (Vec::new(), 0, 0);
        for row in rows {
            (width, pixels) = (row.len() as u32, pixels + row.len());
            for run in row.chunk_by(|a, b| a == b) {
                let (pixel @ [red, green, blue, _], length) = (run[0], run.len() as u32);
                let color = *places.entry(u32::from_le_bytes(pixel)).or_insert_with(|| {
                    colors.push(([red, green, blue], 0));
                    colors.len() as u32 - 1
                });
                colors[color as usize].1 += length;
                runs.push(Run { color, length });
            }
        }

        let (palette, dithers) = choose(&colors, pixels);
        let (mut indices, mut x, mut y) = (Vec::with_capacity(pixels), corner.x, corner.y);
        for Run { color, length } in runs {
            let (Dither { entries, share }, thresholds) = (dithers[color as usize], THRESHOLDS[y as usize % 4]);
            let dithered = |x: u32| entries[usize::from(thresholds[x as usize % 4] < share)];
            match (length, share) {
                (1, _) => indices.push(dithered(x)),
                (_, 0) => indices.resize(indices.len() + length as usize, entries[0]),
                _ => indices.extend((x..x + length).map(dithered)),
            }
            (x, y) = if x + length == corner.x + width { (corner.x, y + 1) } else { (x + length, y) };
        }
        Self { palette, indices }
    }
}

/// A palette for `colors`, which are counted over so many `pixels`, and the dither that shows each.
fn choose(colors: &[(Rgb, u32)], pixels: usize) -> (Vec<Rgb>, Vec<Dither>) {
    let all_fit = colors.len() - 1 <= COLORS;
    let mut exact: Vec<_> =
        (1..colors.len()).filter(|at| all_fit || COMMON * colors[*at].1 as usize > pixels).collect();
    exact.sort_by_key(|at| std::cmp::Reverse(colors[*at].1));
    exact.truncate(if all_fit { COLORS } else { MOST_EXACT });
    let (mut palette, mut dithers) = (vec![Rgb::default()], vec![None; colors.len()]);
    dithers[0] = Some(Dither::default());
    for at in exact {
        dithers[at] = Some(Dither { entries: [palette.len() as u8; 2], share: 0 });
        palette.push(colors[at].0);
    }

    // The square root gives rare colours, such as those of edges and small parts, their say.
    let mut weighted = Vec::with_capacity(2 * colors.len());
    for ((color, count), _) in colors.iter().zip(&dithers).filter(|(_, dither)| dither.is_none()) {
        weighted.extend(std::iter::repeat_n(Srgb::from(*color), count.isqrt() as usize));
    }
    if !all_fit && let Ok(boxes) = WuU8x3::run_slice(&weighted, BinnerU8x3::<32, 64, 32>::new()) {
        let size = PaletteSize::from_u8_clamped((COLORS + 1 - palette.len()) as u8);
        palette.extend(boxes.palette(size).into_iter().map(Rgb::from));
    }
    let (ditherer, mut chosen) = (Ditherer::new(&palette), Vec::with_capacity(colors.len()));
    fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => {
        for ((color, _), exact) in colors.iter().zip(dithers) {
            chosen.push(if let Some(exact) = exact { exact } else { ditherer.dither(*color) });
        }
    });
    (palette, chosen)
}

fn vector(color: Rgb) -> IVec3 {
    IVec3::from(color.map(i32::from))
}

/// Finds the entries of a palette between which a colour lies.
struct Ditherer<'a> {
    palette: &'a [Rgb],
    /// An entry's weighted squared distance from a colour is, but for a term that all entries share,
    /// its offset plus its slopes times the colour. The lowest byte of the sum is its index.
    offsets: [i32; 256],
    slopes: [[i32; 256]; 3],
}

impl<'a> Ditherer<'a> {
    fn new(palette: &'a [Rgb]) -> Self {
        let (mut offsets, mut slopes) = ([i32::MAX; 256], [[0; 256]; 3]);
        for (index, entry) in palette.iter().copied().map(vector).enumerate().skip(1) {
            offsets[index] = CHANNEL_WEIGHTS.dot(entry * entry) << 8 | index as i32;
            (0..3).for_each(|channel| slopes[channel][index] = (-2 * CHANNEL_WEIGHTS * entry)[channel] << 8);
        }
        Self { palette, offsets, slopes }
    }

    #[inline(always)]
    fn nearest(&self, color: IVec3) -> u8 {
        let [reds, greens, blues] = &self.slopes;
        // A plain loop is sure to be inlined where SIMD is enabled, and overflow checks would keep it scalar.
        let mut least = i32::MAX;
        for at in 0..self.offsets.len() {
            let (red, green) = (reds[at].wrapping_mul(color.x), greens[at].wrapping_mul(color.y));
            let sum = red.wrapping_add(green).wrapping_add(blues[at].wrapping_mul(color.z));
            least = least.min(self.offsets[at].wrapping_add(sum));
        }
        least as u8
    }

    #[inline(always)]
    fn dither(&self, color: Rgb) -> Dither {
        let (color, entry) = (vector(color), |index: u8| vector(self.palette[usize::from(index)]));
        let first = self.nearest(color);
        let miss = color - entry(first);
        let second = self.nearest(color + 2 * miss);
        let step = entry(second) - entry(first);
        Dither {
            entries: [first, second],
            share: (16 * miss.dot(step) / step.length_squared().max(1)).clamp(0, 16) as u8,
        }
    }
}
