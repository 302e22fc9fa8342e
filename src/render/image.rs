//! Pixels in memory.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};

use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::limits;
use crate::outline::{LANES, rounded_product};

/// Pixels in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Width and height.
    pub size: UVec2,
    /// sRGB with straight alpha, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// An image whose rows are yet to be pushed.
    pub(crate) fn with_capacity(size: UVec2) -> Self {
        Self { size, pixels: Vec::with_capacity(size.x as usize * size.y as usize + LANES) }
    }

    /// Adds pixels whose alpha is premultiplied.
    pub(crate) fn push_premultiplied(&mut self, pixels: &[[u8; 4]]) {
        let (runs, rest) = pixels.as_chunks::<LANES>();
        let mut last = [[0; 4]; LANES];
        last[..rest.len()].copy_from_slice(rest);
        let end = self.pixels.len() + pixels.len();
        dispatch!(Level::new(), simd => {
            for run in runs.iter().chain((!rest.is_empty()).then_some(&last)) {
                let run = straightened(i32x16::simd_from(simd, bytemuck::cast::<_, [i32; LANES]>(*run)));
                self.pixels.extend_from_slice(&bytemuck::cast::<_, [[u8; 4]; LANES]>(run.to_array()));
            }
        });
        self.pixels.truncate(end);
    }

    /// The pixel in column `x` of row `y`.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[y as usize * self.size.x as usize + x as usize]
    }

    /// Refuses a size that is empty or past [`limits::SIDE_PX`].
    pub fn check_size(size: UVec2) -> Result<()> {
        match (size.min_element(), size.max_element()) {
            (1.., ..=limits::SIDE_PX) => Ok(()),
            _ => Err(Error::Limit(format!(
                "a picture of {}x{} is past the limit of 1 to {} pixels a side",
                size.x,
                size.y,
                limits::SIDE_PX
            ))),
        }
    }
}

#[inline(always)]
fn straightened<S: Simd>(pixels: i32x16<S>) -> i32x16<S> {
    // Most runs are opaque or empty, and so need no division.
    if ((pixels >> 24).simd_eq(-1) | pixels.simd_eq(0)).all_true() {
        return pixels;
    }
    let (red, green, blue) = (pixels & 0xff, pixels >> 8 & 0xff, pixels >> 16 & 0xff);
    // Added light has colour without alpha, which a file cannot hold; it gets just enough.
    let alpha = (pixels >> 24 & 0xff).max(red).max(green).max(blue);
    let scale = f32x16::splat(pixels.simd, 255.0) / (f32x16::float_from(alpha) + 1e-4);
    rounded_product(f32x16::float_from(red), scale)
        | rounded_product(f32x16::float_from(green), scale) << 8
        | rounded_product(f32x16::float_from(blue), scale) << 16
        | alpha << 24
}
