//! Lays one band over another, through a matte.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64, u16x32, u32x16};

use super::band::{Band, TILE};
use crate::display::{Blend, Layer};

/// The shares of red, green and blue in luminance, out of 256.
const LUMINANCE: [u32; 3] = [54, 183, 19];

/// How a layer's pixels are combined with those under them.
#[derive(Clone, Copy)]
pub struct Compositing {
    /// `None` if the layer was drawn on a copy of what is under it, and so replaces that.
    blend: Option<Blend>,
    opacity: u16,
    by_luminance: bool,
    /// All ones if the matte is inverted.
    inversion: u32,
}

/// Red and blue, and then green and alpha, each with room to be multiplied.
#[inline(always)]
fn split<S: Simd>(pixels: u32x16<S>) -> [u16x32<S>; 2] {
    let words: u16x32<S> = pixels.bitcast();
    [words & 0xff, words >> 8]
}

/// Each channel times a factor from 0 to 255, which stands for 1.
#[inline(always)]
fn times<S: Simd>(pixels: u32x16<S>, [even, odd]: [u16x32<S>; 2]) -> u32x16<S> {
    let [low, high] = split(pixels);
    let (low, high) = (low * even + 128, high * odd + 128);
    ((low + (low >> 8)) >> 8 | (high + (high >> 8)) & 0xff00).bitcast()
}

/// One byte for each pixel, as a factor for all its channels.
#[inline(always)]
fn evenly<S: Simd>(bytes: u32x16<S>) -> [u16x32<S>; 2] {
    [(bytes | bytes << 16).bitcast(); 2]
}

#[inline(always)]
fn sum<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    a.bitcast::<u8x64<S>>().saturating_add(b.bitcast::<u8x64<S>>()).bitcast()
}

impl Compositing {
    pub fn of(layer: &Layer, replaces: bool) -> Self {
        let matte = layer.matte.as_ref();
        Self {
            blend: (!replaces).then_some(layer.blend),
            opacity: (255.0 * layer.opacity).round() as u16,
            by_luminance: matte.is_some_and(|matte| matte.by_luminance),
            // No matte is a clear one, inverted.
            inversion: if matte.is_none_or(|matte| matte.inverted) { 0xff } else { 0 },
        }
    }

    /// Plainly over.
    pub const OVER: Self = Self { blend: Some(Blend::Normal), opacity: 255, by_luminance: false, inversion: 0xff };

    /// How much of the layer shows, from 0 to 255.
    #[inline(always)]
    fn shown<S: Simd>(&self, matte: u32x16<S>) -> u32x16<S> {
        let [red, green, blue] = LUMINANCE;
        let shown = match self.by_luminance {
            true => ((matte & 0xff) * red + (matte >> 8 & 0xff) * green + (matte >> 16 & 0xff) * blue + 128) >> 8,
            false => matte >> 24,
        } ^ self.inversion;
        if self.opacity == 255 { shown } else { times(shown, [u16x32::splat(shown.simd, self.opacity); 2]) }
    }

    #[inline(always)]
    fn over<S: Simd>(&self, pixels: u32x16<S>, shown: u32x16<S>, under: u32x16<S>) -> u32x16<S> {
        let pixels = times(pixels, evenly(shown));
        match self.blend {
            None => sum(pixels, times(under, evenly(shown ^ 0xff))),
            Some(Blend::Normal) => sum(pixels, times(under, evenly(!pixels >> 24))),
            Some(Blend::Additive) => sum(pixels & 0xff_ffff, under),
            Some(Blend::Screen) => sum(pixels, times(under, split(!pixels))),
            Some(Blend::Multiply) => {
                let apart = sum(times(pixels, evenly(!under >> 24)), times(under, evenly(!pixels >> 24)));
                sum(times(pixels, split(under)), apart)
            }
        }
    }

    /// Lays the area of `content` over `band`. All three have the same rows and width.
    pub fn apply(self, simd: Level, content: &Band, matte: Option<&Band>, band: &mut Band) {
        let (area, stride) = (&content.area, band.stride);
        dispatch!(simd, simd => {
            for strip in area.strips() {
                let rows = area.rows.start.max(strip * TILE)..area.rows.end.min((strip + 1) * TILE);
                for tile in area.tiles() {
                    let own = content.plain_color(tile, strip);
                    let limit = matte.map_or(Some(0), |matte| matte.plain_color(tile, strip));
                    let shown = self.shown(u32x16::splat(simd, limit.unwrap_or(0)));
                    if own == Some(0) && self.blend.is_some() || limit.is_some() && shown[0] == 0 {
                        continue;
                    }
                    let pixels = u32x16::splat(simd, own.unwrap_or(0));
                    if own.is_some() && limit.is_some() {
                        let hides = shown[0] == 255 && pixels[0] >> 24 == 255 && self.blend == Some(Blend::Normal);
                        band.cover(simd, tile..tile + 1, strip, hides, #[inline(always)] |under| self.over(pixels, shown, under));
                        continue;
                    }
                    let x = tile * TILE;
                    band.prepare(x..x + TILE, rows.clone());
                    let from = content.pixels_at(x, rows.start);
                    let through = matte.filter(|_| limit.is_none()).map(|matte| matte.pixels_at(x, rows.start));
                    let onto = band.pixels_from(x, rows.start);
                    for row in 0..rows.len() {
                        let at = row * stride..row * stride + TILE;
                        let pixels = if own.is_some() { pixels } else { u32x16::from_slice(simd, &from[at.clone()]) };
                        let shown = match through {
                            Some(matte) => self.shown(u32x16::from_slice(simd, &matte[at.clone()])),
                            None => shown,
                        };
                        self.over(pixels, shown, u32x16::from_slice(simd, &onto[at.clone()])).store_slice(&mut onto[at]);
                    }
                }
            }
        });
    }
}
