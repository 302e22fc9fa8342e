//! Some rows of the picture.
//!
//! A tile that is all one colour keeps just that colour until something needs its pixels. So the
//! background, and shapes that cover whole tiles, cost almost nothing however many there are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::tiles::Tiles;
use crate::geom::{Rect, vec2};

/// Pixels on a side of a tile. A row of tiles is a *strip*.
pub const TILE: usize = 16;

/// Premultiplied RGBA, with red in the low byte.
pub type Pixel = u32;

/// Some pixels, whose columns start on a whole tile.
#[derive(Clone, Default)]
pub struct Area {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Area {
    #[inline(always)]
    pub fn tiles(&self) -> Range<usize> {
        self.columns.start / TILE..self.columns.end.div_ceil(TILE)
    }

    #[inline(always)]
    pub fn strips(&self) -> Range<usize> {
        self.rows.start / TILE..self.rows.end.div_ceil(TILE)
    }

    #[inline(always)]
    pub fn rect(&self) -> Rect {
        let corner = |x: usize, y: usize| vec2(x as u32 as f32, y as u32 as f32);
        Rect { min: corner(self.columns.start, self.rows.start), max: corner(self.columns.end, self.rows.end) }
    }

    /// The part of it that `bounds` holds, widened to whole tiles, unless that is nothing.
    #[inline(always)]
    pub fn within(&self, bounds: Rect) -> Option<Self> {
        let Rect { min, max } = Some(self.rect().intersection(bounds)).filter(|both| both.min.cmplt(both.max).all())?;
        let columns = min.x as usize / TILE * TILE..(max.x as usize).next_multiple_of(TILE).min(self.columns.end);
        Some(Self { columns, rows: min.y as usize..max.y as usize })
    }
}

#[derive(Default)]
pub struct Band {
    /// What is being painted. Pixels outside it may be left with anything.
    pub area: Area,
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
        let mut band = Self::default();
        band.reshape(width, rows);
        band
    }

    /// Makes it another part of any picture, with all of it as the area. It must then be cleared.
    #[inline]
    pub fn reshape(&mut self, width: usize, rows: Range<usize>) {
        // An odd number of cache lines keeps the rows of a tile from evicting each other.
        let (stride, strips) = (((width.div_ceil(TILE) + 1) | 1) * TILE, rows.len().div_ceil(TILE));
        if self.memory.len() < stride * strips * TILE + TILE {
            self.memory = vec![0; stride * strips * TILE + TILE];
            self.start = self.memory.as_ptr().align_offset(TILE * size_of::<Pixel>()).min(TILE);
        }
        self.plain.resize(strips, Tiles::default());
        self.colors.resize(stride / TILE * strips + TILE, 0);
        (self.area, self.width, self.rows, self.stride) =
            (Area { columns: 0..width, rows: rows.clone() }, width, rows, stride);
    }

    /// Makes the tiles of its area one colour.
    #[inline]
    pub fn clear(&mut self, color: Pixel) {
        let tiles = self.area.tiles();
        for own in self.area.strips().map(|strip| strip - self.rows.start / TILE) {
            self.colors[own * (self.stride / TILE)..][tiles.clone()].fill(color);
            self.plain[own].insert(tiles.clone());
        }
    }

    /// The colour of a tile that has no pixels yet.
    #[inline(always)]
    pub fn plain_color(&self, tile: usize, strip: usize) -> Option<Pixel> {
        let own = strip - self.rows.start / TILE;
        self.plain[own].contains(tile).then(|| self.colors[own * (self.stride / TILE) + tile])
    }

    /// Fills its area from a band of the same shape.
    pub fn copy_from(&mut self, other: &mut Self) {
        let Area { columns, rows } = self.area.clone();
        self.prepare(columns.clone(), rows.clone());
        other.prepare(columns.clone(), rows.clone());
        for y in rows {
            self.pixels_from(0, y)[columns.clone()].copy_from_slice(&other.pixels_at(0, y)[columns.clone()]);
        }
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

    /// The same, to read.
    #[inline(always)]
    pub fn pixels_at(&self, x: usize, y: usize) -> &[Pixel] {
        &self.memory[self.start + (y - self.rows.start) * self.stride + x..]
    }

    pub fn pixel_rows(&self) -> impl Iterator<Item = &[[u8; 4]]> {
        let rows = self.memory[self.start..].chunks_exact(self.stride).take(self.rows.len());
        rows.map(|row| bytemuck::cast_slice(&row[..self.width]))
    }
}
