//! Paints the triangles of a `triangles` part, one at a time, as the shader does.
//!
//! An edge on the mesh's boundary fades each pixel by its distance. One that two triangles share is
//! hard: both work out the same distance with opposite signs, so just one of them takes each pixel.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x8};
use glam::{BVec3A, Vec3A, Vec3Swizzles};

use super::band::Band;
use super::cells::ONE;
use super::paint::{Brush, Channels, Paint, splat};
use crate::color::Color;
use crate::display::trace::Facet;
use crate::geom::{Rect, vec2};
use crate::outline::Points;

/// Makes a hard edge of a soft one.
const STEEP: f32 = 1e9;

/// Triangles are often narrow, so sixteen pixels are two rows of this many.
const WIDTH: usize = 8;
/// A wide triangle is painted in blocks of this many rows, to skip those that are outside it.
const BLOCK_ROWS: usize = 16;

/// Three linear functions of a pixel's place.
#[derive(Clone, Copy)]
struct Planes {
    across: Vec3A,
    down: Vec3A,
    offset: Vec3A,
}

impl Planes {
    #[inline(always)]
    fn at<S: Simd>(&self, plane: usize, pixels: Points<S>) -> f32x16<S> {
        pixels.y.mul_add(self.down[plane], pixels.x.mul_add(self.across[plane], self.offset[plane]))
    }
}

/// A triangle, ready to paint.
#[derive(Clone, Copy)]
pub struct Triangle {
    /// The distance inside each side. The longest is the first.
    sides: Planes,
    /// Coverage is the distance times the gain, plus the bias.
    gain: Vec3A,
    bias: Vec3A,
    bounds: Rect,
    most_coverage: f32,
    pub colors: Gouraud,
}

impl Triangle {
    /// `None` if it has no area, or is outside `area`.
    #[inline(always)]
    pub fn new(Facet { corners, thickness }: &Facet, tint: Color, area: Rect) -> Option<Self> {
        let squared = |from: usize| corners[from].at.distance_squared(corners[(from + 1) % 3].at);
        let first = usize::from(squared(1) > squared(0));
        let first = if squared(2) > squared(0).max(squared(1)) { 2 } else { first };
        let [a, b, c] = [&corners[first], &corners[(first + 1) % 3], &corners[(first + 2) % 3]];
        let (min, max) = (a.at.min(b.at).min(c.at).floor(), a.at.max(b.at).max(c.at).ceil());
        let (bounds, winding) =
            (Rect { min: min.max(area.min), max: max.min(area.max) }, (b.at - a.at).perp_dot(c.at - a.at));
        if !(bounds.min.cmplt(bounds.max).all() && winding.is_normal()) {
            return None;
        }
        let (x, y) = (Vec3A::new(a.at.x, b.at.x, c.at.x), Vec3A::new(a.at.y, b.at.y, c.at.y));
        let (next_x, next_y) = (x.yzx(), y.yzx());
        let lengths = ((next_x - x) * (next_x - x) + (next_y - y) * (next_y - y)).map(f32::sqrt);
        let scale = winding.signum() / lengths;
        let (across, down) = ((y - next_y) * scale, (next_x - x) * scale);
        // Either end is on the line, but the one that is nearer to the picture is known more exactly.
        let (size, next_size) = (x.abs() + y.abs(), next_x.abs() + next_y.abs());
        let is_nearer = size.cmplt(next_size) | size.cmpeq(next_size) & x.cmplt(next_x);
        let offset = -(across * Vec3A::select(is_nearer, x, next_x) + down * Vec3A::select(is_nearer, y, next_y));
        let takes_ties = across.cmpgt(Vec3A::ZERO) | across.cmpeq(Vec3A::ZERO) & down.cmpgt(Vec3A::ZERO);
        let is_outer = BVec3A::new(a.is_outer, b.is_outer, c.is_outer);
        // Each side faces the corner before its start.
        let weights = lengths / Vec3A::new(c.depth, a.depth, b.depth);
        Some(Self {
            sides: Planes { across, down, offset },
            gain: Vec3A::select(is_outer, Vec3A::ONE, Vec3A::splat(STEEP)),
            bias: Vec3A::select(is_outer, Vec3A::splat(0.5), Vec3A::select(takes_ties, Vec3A::ONE, Vec3A::ZERO)),
            bounds,
            most_coverage: thickness.min(1.0) * ONE,
            colors: Gouraud {
                weights: Planes { across: across * weights, down: down * weights, offset: offset * weights },
                first: c.color * tint,
                changes: [(a.color - c.color) * tint, (b.color - c.color) * tint],
            },
        })
    }

    #[inline(always)]
    fn inside<S: Simd>(&self, side: usize, pixels: Points<S>) -> f32x16<S> {
        self.sides.at(side, pixels).mul_add(self.gain[side], self.bias[side])
    }

    #[inline(always)]
    pub fn paint<S: Simd>(&self, simd: S, brush: &Brush<impl Paint>, band: &mut Band) {
        let Rect { min, max } = self.bounds;
        let (columns, rows) =
            (min.x as u32 as usize..max.x as u32 as usize, min.y as u32 as usize..max.y as u32 as usize);
        band.prepare(columns.clone(), rows.clone());
        let (step, stride) = (if columns.len() > 4 * WIDTH { BLOCK_ROWS } else { rows.len() + 1 }, band.stride);
        let lanes = Points {
            x: f32x16::from_fn(simd, |lane| (lane % WIDTH) as f32 + 0.5),
            y: f32x16::from_fn(simd, |lane| (lane / WIDTH) as f32 + 0.5),
        };
        // Pairs of rows start on even ones, as bands do.
        let (mut x, mut top) = (columns.start, rows.start & !1);
        while top < rows.end {
            let corner = vec2(x as i32 as f32, top as i32 as f32);
            if step != BLOCK_ROWS
                || self.may_touch(Rect { min: corner, max: corner + vec2(WIDTH as f32, BLOCK_ROWS as f32) })
            {
                let mut centers = Points { x: lanes.x + corner.x, y: lanes.y + corner.y };
                let most =
                    centers.x.simd_lt(max.x).select(f32x16::splat(simd, self.most_coverage), f32x16::splat(simd, 0.0));
                let pixels = band.pixels_from(x, top);
                for row in (0..step.min(rows.end - top)).step_by(2) {
                    // The other sides meet the longest at sharp corners, so what they cut off adds to what it does.
                    let sum = self.inside(0, centers).min(1.0)
                        + self.inside(1, centers).min(self.inside(2, centers)).min(1.0);
                    let coverage = i32x16::truncate_from(sum.mul_add(ONE, 0.5 - ONE).max(0.0).min(most));
                    let (upper, lower) = pixels[row * stride..][..stride + WIDTH].split_at_mut(stride);
                    let under = u32x8::from_slice(simd, &upper[..WIDTH]).combine(u32x8::from_slice(simd, lower));
                    let (first, second) = brush.over(simd, under, coverage, centers).split();
                    first.store_slice(&mut upper[..WIDTH]);
                    second.store_slice(lower);
                    centers.y += 2.0;
                }
            }
            (x, top) = if x + WIDTH < columns.end { (x + WIDTH, top) } else { (columns.start, top + step) };
        }
    }

    #[inline(always)]
    fn may_touch(&self, block: Rect) -> bool {
        let (Planes { across, down, offset }, middle, reach) = (self.sides, block.center(), 0.5 * block.size());
        (across * middle.x + down * middle.y + offset + across.abs() * reach.x + down.abs() * reach.y).min_element()
            > -1.0
    }
}

/// Colours that shade between a triangle's corners.
#[derive(Clone, Copy)]
pub struct Gouraud {
    weights: Planes,
    first: Color,
    changes: [Color; 2],
}

impl Paint for Gouraud {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, pixels: Points<S>) -> Channels<S> {
        let weights = &self.weights;
        let (a, b, c) =
            (weights.at(0, pixels).max(1e-20), weights.at(1, pixels).max(0.0), weights.at(2, pixels).max(0.0));
        let whole = (a + b + c).recip();
        let (b, c, mut color) = (b * whole, c * whole, splat(simd, self.first));
        for ((channel, second), third) in
            color.iter_mut().zip(self.changes[0].to_array()).zip(self.changes[1].to_array())
        {
            *channel = b.mul_add(second, c.mul_add(third, *channel));
        }
        color
    }
}
