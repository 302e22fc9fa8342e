//! Pixels in memory.

use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::limits;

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
        Self { size, pixels: Vec::with_capacity(size.x as usize * size.y as usize) }
    }

    /// Adds pixels whose alpha is premultiplied.
    pub(crate) fn push_premultiplied(&mut self, pixels: &[[u8; 4]]) {
        // Most runs are opaque or empty, and so need no division. A build for size divides one pixel at a time.
        if cfg!(target_arch = "wasm32") {
            let straight = |word: u32| if word >> 24 == 255 || word == 0 { word } else { straighten(word) };
            return self.pixels.extend(pixels.iter().map(|pixel| straight(u32::from_le_bytes(*pixel)).to_le_bytes()));
        }
        for run in pixels.chunks(32) {
            let words = run.iter().map(|pixel| u32::from_le_bytes(*pixel));
            let (all, any) = words.fold((u32::MAX, 0), |(all, any), word| (all & word, any | word));
            if all >> 24 == 255 || any == 0 {
                self.pixels.extend_from_slice(run);
            } else {
                self.pixels.extend(run.iter().map(|pixel| straighten(u32::from_le_bytes(*pixel)).to_le_bytes()));
            }
        }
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

/// Has no branches, so that several pixels are done at once.
#[inline]
fn straighten(pixel: u32) -> u32 {
    let [red, green, blue, alpha] = [0, 8, 16, 24].map(|shift| (pixel >> shift & 0xff) as i32 as f32);
    // Added light has colour without alpha, which a file cannot hold; it gets just enough.
    let alpha = [red, green, blue].into_iter().fold(alpha, |most, channel| if channel > most { channel } else { most });
    let scale = 255.0 / (alpha + 1e-4);
    // Adding 2²³ leaves the rounded value in the low bits.
    let byte = |channel: f32| (channel + 8_388_608.0).to_bits() & 0xff;
    byte(red * scale) | byte(green * scale) << 8 | byte(blue * scale) << 16 | byte(alpha) << 24
}
