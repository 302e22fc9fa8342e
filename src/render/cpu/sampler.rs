//! A picture as a paint.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::paint::{Channels, Paint, splat, unwarped};
use crate::color::Color;
use crate::display::{DisplayList, Draw, Sampling, Warp};
use crate::geom::{Affine2, Vec2};
use crate::outline::Points;

pub struct Sampler<'a> {
    sampling: &'a Sampling,
    /// From the picture's pixels to the image's, whose centres are at whole numbers.
    to_image: Affine2,
    warp: Option<&'a Warp>,
    tint: Color,
}

impl<'a> Sampler<'a> {
    pub fn new(list: &'a DisplayList, draw: &Draw, sampling: &'a Sampling) -> Self {
        let to_image = Affine2::from_scale_angle_translation(sampling.pixels.size.as_vec2(), 0.0, Vec2::splat(-0.5));
        let to_image = to_image * sampling.to_unit * draw.transform().inverse();
        Self { sampling, to_image, warp: list.warp(draw), tint: draw.fill.into() }
    }

    /// The pixels on either side of `at` along one axis, and the share of the second.
    #[inline(always)]
    fn neighbours<S: Simd>(&self, at: f32x16<S>, size: u32) -> ([i32x16<S>; 2], f32x16<S>) {
        let (before, size) = (at.floor(), size as f32);
        let mut both = [before, before + 1.0];
        for pixel in both.iter_mut().filter(|_| self.sampling.repeats) {
            *pixel -= ((*pixel + 0.5) / size).floor() * size;
        }
        let inside = |pixel: f32x16<S>| i32x16::truncate_from(pixel.max(0.0).min(size - 1.0));
        ([inside(both[0]), inside(both[1])], at - before)
    }
}

impl Paint for Sampler<'_> {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, pixels: Points<S>) -> Channels<S> {
        let (at, image) = (unwarped(simd, pixels, self.warp).transformed(&self.to_image), &*self.sampling.pixels);
        let ((columns, across), (rows, down)) =
            (self.neighbours(at.x, image.size.x), self.neighbours(at.y, image.size.y));
        let mut color = splat(simd, Color::TRANSPARENT);
        for (row, tall) in [(rows[0], -down + 1.0), (rows[1], down)] {
            for (column, wide) in [(columns[0], -across + 1.0), (columns[1], across)] {
                let indices = row * image.size.x as i32 + column;
                let texel =
                    |lane: usize| image.rgba.get(indices[lane] as usize).map_or(0, |own| i32::from_le_bytes(*own));
                let texels = i32x16::from_fn(simd, texel);
                for (shift, channel) in [0, 8, 16, 24].into_iter().zip(&mut color) {
                    *channel = f32x16::float_from(texels >> shift & 0xff).mul_add(tall * wide, *channel);
                }
            }
        }
        let ([red, green, blue, alpha], tint) = (color, splat(simd, self.tint));
        let straight = alpha.max(1e-6).recip();
        let straight = |channel: f32x16<S>| (channel * straight).min(1.0);
        [straight(red) * tint[0], straight(green) * tint[1], straight(blue) * tint[2], alpha * tint[3] * (1.0 / 255.0)]
    }
}
