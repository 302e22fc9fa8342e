//! Paints the triangles of a `triangles` part, one at a time, as the shader does.
//!
//! An edge on the mesh's boundary fades each pixel by its distance. One that two triangles share is
//! hard: both work out the same distance with opposite signs, so just one of them takes each pixel.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::band::{Band, TILE};
use super::cells::{ONE, lane_numbers};
use super::paint::{Brush, Channels, Paint, saturate, splat};
use crate::color::Color;
use crate::display::trace::Facet;
use crate::geom::{Rect, Vec2, vec2};
use crate::outline::Points;

/// Makes a hard edge of a soft one.
const STEEP: f32 = 1e9;

/// The line of an edge, as the distance inside it.
#[derive(Clone, Copy)]
struct Side {
    normal: Vec2,
    offset: f32,
    length: f32,
    /// Coverage is the distance times the gain, plus the bias.
    gain: f32,
    bias: f32,
}

impl Side {
    /// `winding` is 1 if the triangle is clockwise, or else -1.
    #[inline(always)]
    fn new(from: Vec2, to: Vec2, winding: f32, is_outer: bool) -> Self {
        // In double precision, since the corners may be far outside the picture.
        let (from, to) = (from.as_dvec2(), to.as_dvec2());
        let length = from.distance(to);
        let normal = (to - from).perp() * (f64::from(winding) / length);
        let (offset, normal) = ((-0.5 * normal.dot(from + to)) as f32, normal.as_vec2());
        let takes_ties = normal.x > 0.0 || normal.x == 0.0 && normal.y > 0.0;
        let (gain, bias) = if is_outer { (1.0, 0.5) } else { (STEEP, f32::from(takes_ties)) };
        Self { normal, offset, length: length as f32, gain, bias }
    }

    #[inline(always)]
    fn coverage<S: Simd>(&self, pixels: Points<S>) -> f32x16<S> {
        self.distances(pixels).mul_add(self.gain, self.bias).min(1.0)
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, pixels: Points<S>) -> f32x16<S> {
        pixels.x.mul_add(self.normal.x, pixels.y.mul_add(self.normal.y, self.offset))
    }
}

/// A triangle, ready to paint.
#[derive(Clone, Copy)]
pub struct Triangle {
    /// The one that leaves each corner.
    sides: [Side; 3],
    bounds: Rect,
    most_coverage: f32,
}

impl Triangle {
    /// `None` if it has no area, or is outside `band`.
    #[inline(always)]
    pub fn new(Facet { corners, thickness }: &Facet, band: &Band) -> Option<Self> {
        let [a, b, c] = [corners[0].at, corners[1].at, corners[2].at];
        let (first, last) = (vec2(0.0, band.rows.start as f32), vec2(band.width as f32, band.rows.end as f32));
        let bounds = Rect { min: a.min(b).min(c).floor().max(first), max: a.max(b).max(c).ceil().min(last) };
        let area = (b - a).perp_dot(c - a);
        if !(bounds.min.cmplt(bounds.max).all() && area.is_normal()) {
            return None;
        }
        let side = |from, to, is_outer| Side::new(from, to, area.signum(), is_outer);
        let sides = [side(a, b, corners[0].is_outer), side(b, c, corners[1].is_outer), side(c, a, corners[2].is_outer)];
        Some(Self { sides, bounds, most_coverage: thickness.min(1.0) * ONE })
    }

    #[inline(always)]
    pub fn paint<S: Simd>(&self, simd: S, brush: &mut Brush<impl Paint>, band: &mut Band) {
        let [a, b, c] = self.sides;
        // The other two sides meet the longest at sharp corners, so what they cut off adds to what it does.
        let [base, second, third] = match () {
            _ if a.length >= b.length.max(c.length) => [a, b, c],
            _ if b.length >= c.length => [b, c, a],
            _ => [c, a, b],
        };
        let Rect { min, max } = self.bounds;
        let (columns, rows) = (min.x as usize..max.x as usize, min.y as usize..max.y as usize);
        let is_large = columns.len() > 2 * TILE;
        for top in (rows.start / TILE * TILE..rows.end).step_by(TILE) {
            let rows = top.max(rows.start)..(top + TILE).min(rows.end);
            for x in columns.clone().step_by(TILE) {
                let middle = vec2(x as f32, top as f32) + 0.5 * TILE as f32;
                let is_outside = |side: &Side| side.normal.dot(middle) + side.offset < -0.75 * TILE as f32;
                if is_large && self.sides.iter().any(is_outside) {
                    continue;
                }
                band.prepare(x..(x + TILE).min(columns.end), rows.clone());
                let x_centers = lane_numbers(simd) + (x as f32 + 0.5);
                let most =
                    x_centers.simd_lt(max.x).select(f32x16::splat(simd, self.most_coverage), f32x16::splat(simd, 0.0));
                brush.paint_rows(
                    simd,
                    band,
                    x,
                    rows.clone(),
                    #[inline(always)]
                    |y| {
                        let pixels = Points { x: x_centers, y: f32x16::splat(simd, y as f32 + 0.5) };
                        let coverage = base.coverage(pixels) + second.coverage(pixels).min(third.coverage(pixels));
                        let coverage = coverage.mul_add(ONE, 0.5 - ONE);
                        i32x16::truncate_from(coverage.max(0.0).min(most))
                    },
                );
            }
        }
    }
}

/// Colours that shade between a triangle's corners.
pub struct Gouraud {
    /// For each corner, the side that faces it, scaled to give the corner's weight.
    sides: [Side; 3],
    colors: [Color; 3],
}

impl Gouraud {
    #[inline(always)]
    pub fn new(triangle: &Triangle, Facet { corners, .. }: &Facet, tint: Color) -> Self {
        let facing = |corner: usize| {
            let side = triangle.sides[(corner + 1) % 3];
            let scale = side.length / corners[corner].depth;
            Side { normal: side.normal * scale, offset: side.offset * scale, ..side }
        };
        let colors = [corners[0].color * tint, corners[1].color * tint, corners[2].color * tint];
        Self { sides: [facing(0), facing(1), facing(2)], colors }
    }
}

impl Paint for Gouraud {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, pixels: Points<S>) -> Channels<S> {
        let [a, b, c] = &self.sides;
        let (a, b, c) = (a.distances(pixels).max(0.0), b.distances(pixels).max(0.0), c.distances(pixels).max(0.0));
        let whole = (a + b + c).recip();
        let (b, c, mut color) = (saturate(simd, b * whole), saturate(simd, c * whole), splat(simd, self.colors[0]));
        let [second, third] = [self.colors[1] - self.colors[0], self.colors[2] - self.colors[0]];
        for ((channel, second), third) in color.iter_mut().zip(second.to_array()).zip(third.to_array()) {
            *channel = b.mul_add(second, c.mul_add(third, *channel));
        }
        color
    }
}
