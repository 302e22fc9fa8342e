//! Colours sixteen pixels at a time, and lays them over the picture.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64, u16x32, u32x16};

use super::band::Band;
use super::cells::lane_numbers;
use crate::color::Color;
use crate::display::{DisplayList, Draw, Shading, Warp};
use crate::geom::{Affine2, Rect, Vec2, vec2};
use crate::outline::{LANES, Points, Polylines, rounded_product};
use crate::shape::{GradientKind, Spread};

/// Red, green, blue and straight alpha, each from 0 to 1.
pub type Channels<S> = [f32x16<S>; 4];

pub trait Paint {
    /// Its colour, if it has just one.
    #[inline(always)]
    fn solid(&self) -> Option<[u8; 4]> {
        None
    }

    /// Is told which pixels will be asked for next.
    #[inline(always)]
    fn focus(&mut self, _area: Rect) {}

    /// The colours at the centres of some pixels.
    fn at<S: Simd>(&self, simd: S, pixels: Points<S>) -> Channels<S>;
}

/// A paint, and how it is laid over the picture.
pub struct Brush<P> {
    pub paint: P,
    pub is_additive: bool,
}

impl<P: Paint> Brush<P> {
    /// Paints sixteen columns from `x`. `coverage` gives that of each row in turn, from 0 to 256.
    #[inline(always)]
    pub fn paint_rows<S: Simd>(
        &mut self,
        simd: S,
        band: &mut Band,
        x: usize,
        rows: Range<usize>,
        mut coverage: impl FnMut() -> i32x16<S>,
    ) {
        self.paint.focus(Rect::new(x as f32, rows.start as f32, LANES as f32, rows.len() as f32));
        // A copy of its own stays in registers.
        let (stride, solid) =
            (band.stride, self.paint.solid().map(|paint| Brush { paint, is_additive: self.is_additive }));
        let pixels = band.pixels_from(x, rows.start);
        let (mut start, mut centers) = (0, Points::splat(simd, vec2(x as i32 as f32, rows.start as i32 as f32) + 0.5));
        centers.x += lane_numbers(simd);
        for _ in rows {
            let (coverage, pixels) = (coverage(), &mut pixels[start..start + LANES]);
            match &solid {
                // With wide vectors, one colour is laid sooner than a branch is mispredicted.
                _ if (solid.is_none() || S::i32s::LEN <= 4) && !coverage.simd_gt(0).any_true() => {}
                Some(solid) => {
                    solid.over(simd, u32x16::from_slice(simd, pixels), coverage, centers).store_slice(pixels)
                }
                None => self.over(simd, u32x16::from_slice(simd, pixels), coverage, centers).store_slice(pixels),
            }
            (start, centers.y) = (start + stride, centers.y + 1.0);
        }
    }

    /// Lays the paint over sixteen pixels, whose centres are at `pixels`.
    #[inline(always)]
    pub fn over<S: Simd>(&self, simd: S, under: u32x16<S>, coverage: i32x16<S>, pixels: Points<S>) -> u32x16<S> {
        // Two channels share a word, so that each has room to be multiplied by 256.
        let (red_blue, green, alpha) = match self.paint.solid() {
            Some(color) => {
                let [red, green, blue, alpha] = color.map(i32::from);
                let alpha = (coverage * (alpha + (alpha >> 7)) + 128) >> 8;
                (i32x16::splat(simd, red | blue << 16), i32x16::splat(simd, green), alpha)
            }
            None => {
                let [red, green, blue, alpha] = self.paint.at(simd, pixels);
                let alpha = rounded_product(alpha, f32x16::float_from(coverage));
                (byte(red) | byte(blue) << 16, byte(green), alpha)
            }
        };
        let (red_blue, alpha): (u16x32<S>, u16x32<S>) = (red_blue.bitcast(), (alpha | alpha << 16).bitcast());
        if self.is_additive {
            let light = (red_blue * alpha + 128) >> 8 | (green.bitcast::<u16x32<S>>() * alpha + 128) & 0xff00;
            return under.bitcast::<u8x64<S>>().saturating_add(light.bitcast::<u8x64<S>>()).bitcast();
        }
        let (under, green_alpha): (u16x32<S>, u16x32<S>) = (under.bitcast(), (green | 0xff_0000).bitcast());
        let red_blue = (red_blue - (under & 0xff)) * alpha + (under << 8 | 128);
        let green_alpha = (green_alpha - (under >> 8)) * alpha + (under & 0xff00 | 128);
        (red_blue >> 8 | green_alpha & 0xff00).bitcast()
    }
}

#[inline(always)]
fn byte<S: Simd>(channel: f32x16<S>) -> i32x16<S> {
    rounded_product(channel, f32x16::splat(channel.simd, 255.0))
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, color: Color) -> Channels<S> {
    let [red, green, blue, alpha] = color.to_array();
    [f32x16::splat(simd, red), f32x16::splat(simd, green), f32x16::splat(simd, blue), f32x16::splat(simd, alpha)]
}

/// Where `pixels` were before any perspective.
#[inline(always)]
pub fn unwarped<S: Simd>(simd: S, pixels: Points<S>, warp: Option<&Warp>) -> Points<S> {
    let Some(Warp { pivot, slope, .. }) = warp else { return pixels };
    let (pivot, slope) = (Points::splat(simd, *pivot), Points::splat(simd, *slope));
    let away = pixels.minus(pivot);
    pivot.plus(away, (-away.dot(slope) + 1.0).max(1e-9).recip())
}

/// Limits to 0 to 1, and makes NaN 0.
#[inline(always)]
pub fn saturate<S: Simd>(simd: S, numbers: f32x16<S>) -> f32x16<S> {
    let positive = numbers.simd_gt(0.0).select(numbers, f32x16::splat(simd, 0.0));
    positive.simd_lt(1.0).select(positive, f32x16::splat(simd, 1.0))
}

impl Paint for [u8; 4] {
    #[inline(always)]
    fn solid(&self) -> Option<[u8; 4]> {
        Some(*self)
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, _: Points<S>) -> Channels<S> {
        splat(simd, Color::from(*self))
    }
}

/// Where a stop's colour starts to take over from the one before, at what rate, and the change.
pub type Ramp = (f32, f32, Color);

pub struct Gradient<'a> {
    shading: &'a Shading,
    to_ray: Affine2,
    warp: Option<&'a Warp>,
    first: Color,
    ramps: &'a [Ramp],
}

impl<'a> Gradient<'a> {
    /// `ramps` is scratch memory.
    pub fn new(
        list: &'a DisplayList,
        draw: &Draw,
        shading: &'a Shading,
        tint: Color,
        ramps: &'a mut Vec<Ramp>,
    ) -> Self {
        let first = list.stops[shading.stops.start].color * tint;
        let mut last = first;
        ramps.clear();
        ramps.extend(
            list.ramps(shading)
                .map(|(start, rate, color)| (start, rate, color * tint - std::mem::replace(&mut last, color * tint))),
        );
        Self { shading, to_ray: shading.to_ray * draw.transform().inverse(), warp: list.warp(draw), first, ramps }
    }
}

impl Paint for Gradient<'_> {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, pixels: Points<S>) -> Channels<S> {
        let (ray, focus) = (unwarped(simd, pixels, self.warp).transformed(&self.to_ray), self.shading.focus);
        let offset = match self.shading.kind {
            GradientKind::Linear => ray.x,
            GradientKind::Radial => {
                let (along, rest) = (ray.dot(Points::splat(simd, focus)), 1.0 - focus.length_squared());
                (along + along.mul_add(along, ray.dot(ray) * rest).sqrt()) * rest.recip()
            }
        };
        let offset = match self.shading.spread {
            Spread::Pad => offset,
            Spread::Repeat => offset - offset.floor(),
            Spread::Reflect => (offset - (offset * 0.5).round_ties_even() * 2.0).abs(),
        };
        let mut color = splat(simd, self.first);
        for (start, rate, change) in self.ramps {
            let share = saturate(simd, (offset - *start) * *rate);
            for (channel, change) in color.iter_mut().zip(change.to_array()) {
                *channel = share.mul_add(change, *channel);
            }
        }
        color
    }
}

/// An edge of a border that has a colour at each point.
#[derive(Clone, Copy)]
pub struct ShadedEdge {
    from: Vec2,
    along: Vec2,
    per_length_squared: f32,
    color: Color,
    change: Color,
    /// All that it could colour.
    bounds: Rect,
}

/// Colours a pixel by the most opaque edge that covers it, or else by the nearest.
#[derive(Default)]
pub struct ShadedBorder {
    reach: f32,
    edges: Vec<ShadedEdge>,
    /// Those near the rows and then near the pixels that are being painted.
    rows: Range<f32>,
    in_rows: Vec<ShadedEdge>,
    near: Vec<ShadedEdge>,
}

impl ShadedBorder {
    /// `overhang` is how far a miter may reach from its corner.
    pub fn set(&mut self, lines: &Polylines, tint: Color, half_width: f32, overhang: f32) {
        (self.reach, self.rows) = (half_width + 0.5, 0.0..0.0);
        self.edges.clear();
        // A lone point has no edge but its closing one.
        let edges =
            |ring| Some(Polylines::border_edges(ring)).filter(|edges| !edges.is_empty()).unwrap_or(ring.points.clone());
        self.edges.extend(lines.rings.iter().flat_map(edges).map(|point| {
            let (from, to, color) = (lines.points[point], lines.points[point + 1], lines.colors[point] * tint);
            ShadedEdge {
                from,
                along: to - from,
                per_length_squared: from.distance_squared(to).max(1e-12).recip(),
                color,
                change: lines.colors[point + 1] * tint - color,
                bounds: Rect { min: from.min(to), max: from.max(to) }.grown(overhang + 1.0),
            }
        }));
    }
}

impl Paint for &mut ShadedBorder {
    #[inline(always)]
    fn focus(&mut self, area: Rect) {
        if self.rows != (area.min.y..area.max.y) {
            let rows = Rect { min: vec2(f32::MIN, area.min.y), max: vec2(f32::MAX, area.max.y) };
            self.rows = area.min.y..area.max.y;
            self.in_rows.clear();
            self.in_rows.extend(self.edges.iter().filter(|edge| edge.bounds.touches(rows)));
        }
        self.near.clear();
        self.near.extend(self.in_rows.iter().filter(|edge| edge.bounds.touches(area)));
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, pixels: Points<S>) -> Channels<S> {
        let (mut best, mut color) = (f32x16::splat(simd, f32::MIN), splat(simd, Color::TRANSPARENT));
        let (y, per_reach) = (pixels.y[0], 0.5 / self.reach);
        for edge in self.near.iter().filter(|edge| (edge.bounds.min.y..=edge.bounds.max.y).contains(&y)) {
            let (away, along) = (pixels.minus(Points::splat(simd, edge.from)), Points::splat(simd, edge.along));
            let share = saturate(simd, away.dot(along) * edge.per_length_squared);
            let (away, mut own) = (away.plus(along, -share), splat(simd, edge.color));
            for (channel, change) in own.iter_mut().zip(edge.change.to_array()) {
                *channel = share.mul_add(change, *channel);
            }
            let inside = away.dot(away).mul_add(-per_reach, 0.5 * self.reach);
            let score = saturate(simd, inside).mul_add(own[3], inside * (1e-2 * per_reach));
            let wins = score.simd_gt(best);
            best = best.max(score);
            for (channel, own) in color.iter_mut().zip(own) {
                *channel = wins.select(own, *channel);
            }
        }
        color
    }
}
