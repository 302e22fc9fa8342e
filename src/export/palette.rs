//! Reduces a picture to 255 colours, with a dither that holds still from frame to frame.
//!
//! Each pixel is looked at twice, and a run of equal pixels once. All other work is done for each
//! distinct colour, or for each cell of a coarse grid of colours.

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
/// The low bits of each channel in which the colours of one cell differ.
const CELL_BITS: u8 = 2;

/// Bayer's matrix. Ordered dithering holds still, where diffused errors would crawl.
const DITHER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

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
struct Mix {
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

        let (palette, mixes) = choose(&colors, pixels);
        let (mut indices, mut x, mut y) = (Vec::with_capacity(pixels), corner.x, corner.y);
        for Run { color, length } in runs {
            let (Mix { entries, share }, thresholds) = (mixes[color as usize], DITHER[y as usize % 4]);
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

/// A palette for `colors`, which are counted over so many `pixels`, and the mix that shows each.
fn choose(colors: &[(Rgb, u32)], pixels: usize) -> (Vec<Rgb>, Vec<Mix>) {
    let all_fit = colors.len() - 1 <= COLORS;
    let mut exact: Vec<_> =
        (1..colors.len()).filter(|at| all_fit || COMMON * colors[*at].1 as usize > pixels).collect();
    exact.sort_by_key(|at| std::cmp::Reverse(colors[*at].1));
    exact.truncate(if all_fit { COLORS } else { MOST_EXACT });
    let (mut palette, mut mixes) = (vec![Rgb::default()], vec![None; colors.len()]);
    mixes[0] = Some(Mix::default());
    for at in exact {
        mixes[at] = Some(Mix { entries: [palette.len() as u8; 2], share: 0 });
        palette.push(colors[at].0);
    }

    // The square root gives rare colours, such as those of edges and small parts, their say.
    let mut weighted = Vec::with_capacity(2 * colors.len());
    for ((color, count), _) in colors.iter().zip(&mixes).filter(|(_, mix)| mix.is_none()) {
        weighted.extend(std::iter::repeat_n(Srgb::from(*color), count.isqrt() as usize));
    }
    if !all_fit && let Ok(boxes) = WuU8x3::run_slice(&weighted, BinnerU8x3::<32, 32, 32>::new()) {
        let size = PaletteSize::from_u8_clamped((COLORS + 1 - palette.len()) as u8);
        palette.extend(boxes.palette(size).into_iter().map(Rgb::from));
    }
    let mut mixer = Mixer::new(&palette);
    let mixes = colors.iter().zip(mixes).map(|((color, _), mix)| mix.unwrap_or_else(|| mixer.mix(*color))).collect();
    (palette, mixes)
}

fn vector(color: Rgb) -> IVec3 {
    IVec3::from(color.map(i32::from))
}

/// Finds the entries of a palette between which a colour lies.
struct Mixer<'a> {
    palette: &'a [Rgb],
    /// The opaque entries by channel, for a loop that vectorises.
    channels: [Vec<i32>; 3],
    level: fearless_simd::Level,
    /// The entries for each cell, as found for the first colour in it; zeros until then.
    cells: Vec<[u8; 2]>,
}

impl<'a> Mixer<'a> {
    fn new(palette: &'a [Rgb]) -> Self {
        let channels = [0, 1, 2].map(|channel| palette[1..].iter().map(|color| color[channel].into()).collect());
        Self { palette, channels, level: fearless_simd::Level::new(), cells: vec![[0; 2]; 1 << (3 * (8 - CELL_BITS))] }
    }

    fn nearest(&self, color: IVec3) -> u8 {
        let ([red, green, blue], [reds, greens, blues]) = (color.to_array(), &self.channels);
        let keys = (1..).zip(reds).zip(greens).zip(blues).map(|(((index, r), g), b)| {
            (3 * (r - red).pow(2) + 4 * (g - green).pow(2) + 2 * (b - blue).pow(2)) << 8 | index
        });
        fearless_simd::dispatch!(self.level, _simd => keys.fold(i32::MAX, i32::min)) as u8
    }

    fn mix(&mut self, color: Rgb) -> Mix {
        let cell = color.iter().fold(0, |cell, channel| cell << (8 - CELL_BITS) | usize::from(channel >> CELL_BITS));
        let (color, entry) = (vector(color), |index: u8| vector(self.palette[usize::from(index)]));
        if self.cells[cell] == [0; 2] {
            let first = self.nearest(color);
            self.cells[cell] = [first, self.nearest(color + 2 * (color - entry(first)))];
        }
        let entries @ [first, second] = self.cells[cell];
        let (miss, step) = (color - entry(first), entry(second) - entry(first));
        Mix { entries, share: (16 * miss.dot(step) / step.length_squared().max(1)).clamp(0, 16) as u8 }
    }
}
