//! The straight edges of one blend, laid out so that they can be read sixteen at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::lanes::{LANES, Points};
use crate::color::Color;
use crate::geom::{Affine2, Rect, Vec2, vec2};
use crate::keyframes::Weights;

/// One chain of edges.
#[derive(Clone, Debug)]
pub struct Ring {
    pub points: Range<usize>,
    /// Whether its border goes all the way round. Its fill always does.
    pub closed: bool,
    /// Its share of the border's width.
    pub width_scale: f32,
}

/// Each ring's points are followed by its first point again, and then by a NaN. So every two
/// neighbours in the list that are numbers make an edge of a fill.
#[derive(Clone, Debug, Default)]
pub struct Polylines {
    /// Once [finished](Self::finish), they end in enough NaNs to read a whole group past any point.
    pub points: Vec<Vec2>,
    /// The border's colour at each point, or none at all.
    pub colors: Vec<Color>,
    pub rings: Vec<Ring>,
}

impl Polylines {
    pub fn clear(&mut self) {
        self.points.clear();
        self.colors.clear();
        self.rings.clear();
    }

    /// Gives a colour with every point or with none.
    #[inline]
    pub fn push(&mut self, point: Vec2, color: Option<Color>) {
        self.points.push(point);
        self.colors.extend(color);
    }

    #[inline]
    pub fn color(&self, point: usize) -> Option<Color> {
        self.colors.get(point).copied()
    }

    /// Where the last ring's entries end.
    #[inline]
    pub fn end(&self) -> usize {
        self.rings.last().map_or(0, |ring| ring.points.end + 2)
    }

    /// Makes a ring of the points that were pushed since the last one, if there are any.
    #[inline]
    pub fn end_ring(&mut self, closed: bool, width_scale: f32) {
        let points = self.end()..self.points.len();
        if let Some(&first) = self.points.get(points.start) {
            self.points.extend_from_slice(&[first, Vec2::NAN]);
            if let Some(color) = self.color(points.start) {
                self.colors.extend([color; 2]);
            }
            self.rings.push(Ring { points, closed, width_scale });
        }
    }

    #[inline]
    pub fn finish(&mut self) -> &Self {
        let padded = self.end().next_multiple_of(LANES) + LANES;
        self.points.extend_from_slice(&[Vec2::NAN; 2 * LANES]);
        self.points.truncate(padded);
        self
    }

    /// Replaces it with a line through `points`, which breaks wherever one is not finite.
    pub fn set_line(&mut self, points: impl Iterator<Item = (Vec2, Option<Color>)>, closed: bool) {
        self.clear();
        let mut last = Vec2::NAN;
        for (point, color) in points.filter(|(point, _)| std::mem::replace(&mut last, *point) != *point) {
            if point.is_finite() { self.push(point, color) } else { self.end_ring(false, 1.0) }
        }
        self.end_ring(closed && self.rings.is_empty(), 1.0);
        self.finish();
    }

    /// The first point of each edge of a ring's border. The edge ends at the next point in the list.
    #[inline]
    pub fn border_edges(ring: &Ring) -> Range<usize> {
        ring.points.start..ring.points.end - usize::from(!ring.closed)
    }

    /// The edges that start at some points.
    pub fn edges(&self, starts: Range<usize>) -> impl Iterator<Item = [Vec2; 2]> + Clone + '_ {
        starts.map(|start| [self.points[start], self.points[start + 1]])
    }

    /// Replaces it with a blend of `keys`, which have the same rings, moved by `transform`.
    pub fn set_blend(&mut self, simd: Level, keys: &[Self], weights: &Weights, transform: &Affine2) {
        self.clear();
        dispatch!(simd, simd => blend_points(simd, keys, weights.shares(), transform, &mut self.points));
        self.colors.extend((0..keys[0].colors.len()).map(|point| weights.blend(|key| keys[key].colors[point])));
        self.rings.extend(keys[0].rings.iter().enumerate().map(|(index, ring)| Ring {
            width_scale: weights.blend(|key| keys[key].rings[index].width_scale),
            ..ring.clone()
        }));
        self.finish();
    }

    pub fn bounds(&self, simd: Level) -> Rect {
        dispatch!(simd, simd => bounds(simd, &self.points[..self.end().next_multiple_of(LANES)]))
    }
}

#[inline(always)]
fn blend_points<S: Simd>(simd: S, keys: &[Polylines], shares: &[f32], transform: &Affine2, out: &mut Vec<Vec2>) {
    for start in (0..keys[0].end()).step_by(LANES) {
        let first = Points::load(simd, &keys[0].points[start..]);
        let mut blend = first;
        for (key, share) in keys.iter().zip(shares).skip(1) {
            blend = blend.plus(Points::load(simd, &key.points[start..]).minus(first), f32x16::splat(simd, *share));
        }
        out.extend_from_slice(&blend.transformed(transform).to_array());
    }
}

#[inline(always)]
fn bounds<S: Simd>(simd: S, points: &[Vec2]) -> Rect {
    let (mut least, mut most) = (f32x16::splat(simd, f32::INFINITY), f32x16::splat(simd, f32::NEG_INFINITY));
    // x and y take turns in the lanes. A NaN fails both comparisons.
    for numbers in bytemuck::cast_slice::<_, f32>(points).as_chunks().0 {
        let numbers = f32x16::load_array_ref(simd, numbers);
        least = numbers.simd_lt(least).select(numbers, least);
        most = numbers.simd_gt(most).select(numbers, most);
    }
    let (xs, ys) = least.deinterleave(-most);
    let ((left, right), (top, bottom)) = (xs.split(), ys.split());
    Rect { min: vec2(left.reduce_min(), top.reduce_min()), max: -vec2(right.reduce_min(), bottom.reduce_min()) }
}
