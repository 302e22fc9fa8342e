//! Some rows of the picture.
//!
//! A tile that is all one colour keeps just that colour until something needs its pixels. So the
//! background, and shapes that cover whole tiles, cost almost nothing however many there are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::tiles::Tiles;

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
    /// For each strip, the tiles that are one colour, and so have no pixels yet.
    plain: Vec<Tiles>,
    /// The colour of each such tile, in rows of `stride / TILE`, with sixteen to spare.
    colors: Vec<Pixel>,
}

impl Band {
    pub fn new(width: usize, rows: Range<usize>) -> Self {
        // An odd number of cache lines keeps the rows of a tile from evicting each other.
        let (stride, strips) = (((width.div_ceil(TILE) + 1) | 1) * TILE, rows.len().div_ceil(TILE));
        let memory = vec![0; stride * strips * TILE + TILE];
        let start = memory.as_ptr().align_offset(TILE * size_of::<Pixel>()).min(TILE);
        Self {
            width,
            rows,
            stride,
            memory,
            start,
            plain: vec![Tiles::default(); strips],
            colors: vec![0; stride / TILE * strips + TILE],
        }
    }

    pub fn strips(&self) -> Range<usize> {
        self.rows.start / TILE..self.rows.end.div_ceil(TILE)
    }

    pub fn clear(&mut self, color: Pixel) {
        self.colors.fill(color);
        self.plain.iter_mut().for_each(|plain| plain.insert(0..self.width.div_ceil(TILE)));
    }

    /// Replaces each pixel of some whole tiles by what `paint` makes of it. If that `hides` what was
    /// there, they become plain.
    #[inline(always)]
    pub fn cover<S: Simd>(
        &mut self,
        simd: S,
        tiles: Range<usize>,
        strip: usize,
        hides: bool,
        paint: impl Fn(u32x16<S>) -> u32x16<S>,
    ) {
        let (own, stride) = (strip - self.rows.start / TILE, self.stride);
        for first in tiles.clone().step_by(TILE) {
            let colors = &mut self.colors[own * (stride / TILE) + first..][..TILE];
            let (under, lanes) = (u32x16::from_slice(simd, colors), u32x16::from_fn(simd, |lane| lane as u32));
            lanes.simd_lt((tiles.end - first) as u32).select(paint(under), under).store_slice(colors);
        }
        if hides {
            return self.plain[own].insert(tiles);
        }
        let pixels = &mut self.memory[self.start + own * TILE * stride..];
        self.plain[own].each_missing(
            tiles,
            #[inline(always)]
            |tile| {
                for row in 0..TILE {
                    let pixels = &mut pixels[row * stride + tile * TILE..][..TILE];
                    paint(u32x16::from_slice(simd, pixels)).store_slice(pixels);
                }
            },
        );
    }

    /// Brings the pixels of some columns and rows up to date.
    #[inline(always)]
    pub fn prepare(&mut self, columns: Range<usize>, rows: Range<usize>) {
        let (tiles, stride) = (columns.start / TILE..columns.end.div_ceil(TILE), self.stride);
        for own in (rows.start - self.rows.start) / TILE..(rows.end - self.rows.start).div_ceil(TILE) {
            self.plain[own].take(
                tiles.clone(),
                #[inline(always)]
                |tile| {
                    let pixels =
                        &mut self.memory[self.start + (own * stride + tile) * TILE..][..(TILE - 1) * stride + TILE];
                    let color = [self.colors[own * (stride / TILE) + tile]; TILE];
                    (0..TILE).for_each(|row| pixels[row * stride..][..TILE].copy_from_slice(&color));
                },
            );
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
