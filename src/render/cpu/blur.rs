//! Gaussian blur. A wide one is of a smaller picture, which is then enlarged.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::Vec4;

use super::band::{Area, Band, TILE};
use crate::color::Color;
use crate::display::BLUR_REACH;
use crate::geom::{Rect, Vec2};
use crate::limits::SIDE_PX;

/// A picture is halved until the standard deviation is below this many of its pixels.
const WIDEST: f32 = 4.0;

/// The smaller picture that is drawn and blurred, for part of a larger one.
pub struct Reduction {
    /// A pixel p of the larger is at (p + `offset`) · `scale` in it.
    pub offset: Vec2,
    pub scale: f32,
    pub width: usize,
    /// Those that are needed.
    pub rows: Range<usize>,
    deviation: f32,
    radius: usize,
}

impl Reduction {
    /// For `area` of a layer with `bounds`. All but the rows depends on the bounds alone, and so not on the band.
    pub fn new(bounds: Rect, area: &Area, deviation: f32) -> Self {
        let least = (deviation / WIDEST).max(bounds.size().x / (SIDE_PX as f32 + 1.0));
        let scale = (least.log2().floor() + 1.0).max(0.0).exp2().recip();
        // Shrinking and enlarging blur a little by themselves.
        let deviation = ((deviation * scale).powi(2) - if scale < 1.0 { 0.25 } else { 0.0 }).max(0.0).sqrt();
        let radius = (BLUR_REACH * deviation).ceil() as usize;
        let offset = (radius + TILE + 1) as f32 / scale - bounds.min;
        let row = |y: usize| ((y as f32 + offset.y) * scale) as usize;
        let rows = row(area.rows.start).saturating_sub(radius + 1) / TILE * TILE..row(area.rows.end) + radius + 2;
        let width = (bounds.size().x * scale) as usize + 2 * (radius + TILE + 2);
        Self { offset, scale, width, rows, deviation, radius }
    }
}

/// Scratch memory.
#[derive(Default)]
pub struct Blur {
    /// From the middle outwards.
    weights: Vec<f32>,
    row: Vec<Vec4>,
    across: Vec<Vec4>,
    both_ways: Vec<Vec4>,
}

/// Sets `out` to the weighted sum of the rows that `row` gives for each distance from the middle.
#[inline(always)]
fn convolve<'a>(weights: &[f32], out: &mut [Vec4], row: impl Fn(isize) -> &'a [Vec4]) {
    let out: &mut [f32] = bytemuck::cast_slice_mut(out);
    out.fill(0.0);
    for (distance, weight) in (0..).zip(weights) {
        let [before, after]: [&[f32]; 2] = [-distance, distance].map(|distance| bytemuck::cast_slice(row(distance)));
        out.iter_mut().zip(before.iter().zip(after)).for_each(|(sum, (a, b))| *sum += weight * (a + b));
    }
}

impl Blur {
    /// Fills the area of `out` with the blur of `small`. With a `shadow`, only its alpha is kept.
    pub fn apply(&mut self, simd: Level, small: &Band, of: &Reduction, shadow: Option<Color>, out: &mut Band) {
        let Self { weights, row, across, both_ways } = self;
        let Reduction { width, radius, .. } = *of;
        weights.clear();
        weights.extend((0..=radius).map(|step| (-0.5 * (step as f32 / of.deviation.max(1e-3)).powi(2)).exp()));
        // The middle is counted from both sides.
        weights[0] *= 0.5;
        let total = 2.0 * weights.iter().sum::<f32>();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let height = of.rows.len();
        row.clear();
        row.resize(width + 2 * radius, Vec4::ZERO);
        across.resize(width * height, Vec4::ZERO);
        both_ways.resize(width * height, Vec4::ZERO);
        let (area, shadow) =
            (out.area.clone(), shadow.map(|color| Vec4::from(color.opaque().to_array()) * color.alpha()));
        dispatch!(simd, _ => {
            for (pixels, blurred) in small.pixel_rows().zip(across.chunks_exact_mut(width)) {
                let numbers: &mut [f32] = bytemuck::cast_slice_mut(&mut row[radius..]);
                numbers.iter_mut().zip(pixels.as_flattened()).for_each(|(number, byte)| *number = f32::from(*byte));
                convolve(weights, blurred, #[inline(always)] |distance| &row[radius.wrapping_add_signed(distance)..]);
            }
            for y in radius..height - radius {
                convolve(weights, &mut both_ways[y * width..][..width], #[inline(always)] |distance| &across[y.wrapping_add_signed(distance) * width..]);
            }
            out.prepare(area.columns.clone(), area.rows.clone());
            // The pixel before the centre of one of the larger picture's, and the share of the next.
            let place = |pixel: usize, offset: f32, last: usize| {
                let at = (pixel as f32 + 0.5 + offset) * of.scale - 0.5;
                let before = (at as u32 as usize).min(last - 1);
                (before, at - before as u32 as f32)
            };
            for y in area.rows.clone() {
                let (above, share) = place(y, of.offset.y, of.rows.end - 1);
                let (upper, lower) = both_ways[(above - of.rows.start) * width..].split_at(width);
                for (own, (upper, lower)) in row.iter_mut().zip(upper.iter().zip(lower)) {
                    let mixed = upper.lerp(*lower, share) * (1.0 / 255.0);
                    *own = shadow.map_or(mixed, |color| color * mixed.w);
                }
                for (x, pixel) in area.columns.clone().zip(out.pixels_from(area.columns.start, y)) {
                    let (left, share) = place(x, of.offset.x, width - 1);
                    *pixel = u32::from_le_bytes(Color::from(row[left].lerp(row[left + 1], share).to_array()).to_bytes());
                }
            }
        });
    }
}
