//! Some rows of the picture.
//!
//! A tile that is all one colour keeps just that colour until something needs its pixels. So the
//! background, and shapes that cover whole tiles, cost almost nothing however many there are.

use std::ops::Range;

/// Pixels on a side of a tile. A row of tiles is a *strip*.
pub const TILE: usize = 16;

/// Premultiplied RGBA, with red in the low byte.
pub type Pixel = u32;

pub struct Band {
    pub width: usize,
    /// In the picture. It starts on a whole strip.
    pub rows: Range<usize>,
    /// A row has a spare tile, so that sixteen pixels can be written from any column.
    pub stride: usize,
    memory: Vec<Pixel>,
    /// Where in the memory the first row starts, which is on a cache line.
    start: usize,
    /// The colour of each tile whose pixels are out of date.
    plain: Vec<Option<Pixel>>,
    plain_count: usize,
}

impl Band {
    pub fn new(width: usize, rows: Range<usize>) -> Self {
        // An odd number of cache lines keeps the rows of a tile from evicting each other.
        let (stride, strips) = (((width.div_ceil(TILE) + 1) | 1) * TILE, rows.len().div_ceil(TILE));
        let memory = vec![0; stride * strips * TILE + TILE];
        let start = memory.as_ptr().align_offset(TILE * size_of::<Pixel>()).min(TILE);
        Self { width, rows, stride, memory, start, plain: vec![None; width.div_ceil(TILE) * strips], plain_count: 0 }
    }

    pub fn tiles_across(&self) -> usize {
        self.width.div_ceil(TILE)
    }

    pub fn strips(&self) -> Range<usize> {
        self.rows.start / TILE..self.rows.end.div_ceil(TILE)
    }

    pub fn clear(&mut self, color: Pixel) {
        self.plain.fill(Some(color));
        self.plain_count = self.plain.len();
    }

    #[inline(always)]
    fn tile(&self, tile: usize, strip: usize) -> usize {
        (strip - self.rows.start / TILE) * self.tiles_across() + tile
    }

    /// The colour of a tile, if it is known to have just one.
    #[inline(always)]
    pub fn plain(&self, tile: usize, strip: usize) -> Option<Pixel> {
        self.plain[self.tile(tile, strip)]
    }

    #[inline(always)]
    pub fn set_plain(&mut self, tile: usize, strip: usize, color: Pixel) {
        let tile = self.tile(tile, strip);
        self.plain_count += usize::from(self.plain[tile].replace(color).is_none());
    }

    /// Brings the pixels of some columns and rows up to date.
    #[inline(always)]
    pub fn prepare(&mut self, columns: Range<usize>, rows: Range<usize>) {
        if self.plain_count == 0 {
            return;
        }
        for strip in rows.start / TILE..rows.end.div_ceil(TILE) {
            for tile in columns.start / TILE..columns.end.min(self.width).div_ceil(TILE) {
                let (index, stride) = (self.tile(tile, strip), self.stride);
                if let Some(color) = self.plain[index].take() {
                    self.plain_count -= 1;
                    let pixels = self.pixels_from(tile * TILE, strip * TILE);
                    (0..TILE).for_each(|row| pixels[row * stride..][..TILE].fill(color));
                }
            }
        }
    }

    /// The pixels from one on, in rows of [`stride`](Self::stride). They must be [prepared](Self::prepare).
    #[inline(always)]
    pub fn pixels_from(&mut self, x: usize, y: usize) -> &mut [Pixel] {
        &mut self.memory[self.start + (y - self.rows.start) * self.stride + x..]
    }

    pub fn pixel_rows(&self) -> impl Iterator<Item = &[[u8; 4]]> {
        let rows = self.memory[self.start..].chunks_exact(self.stride).take(self.rows.len());
        rows.map(|row| bytemuck::cast_slice(&row[..self.width]))
    }
}
