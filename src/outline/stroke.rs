//! Turns a border into the outline of what it covers, to be filled by the non-zero rule.
//!
//! Each side is the line moved by half the width. Most joins are a plain miter on both sides, and
//! those are worked out sixteen at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::lanes::{LANES, Points};
use super::polylines::{Polylines, Ring};
use crate::geom::Vec2;
use crate::shape::{Cap, Join, Stroke};

/// How far a round join or cap may be off, in pixels.
const TOLERANCE: f32 = 0.08;
/// An edge whose square length is less than this has no direction.
const SHORTEST: f32 = 1e-12;

/// 1 + cos(turn) within 8 degrees of turning right round, and the pixels that both edges must be long.
const HAIRPIN: f32 = 0.01;
const SHORTEST_HAIRPIN: f32 = 4.0;

/// Scratch memory for stroking.
#[derive(Default)]
pub struct Stroker {
    outline: Polylines,
    /// The right side of the present ring, in the ring's own direction.
    right: Vec<Vec2>,
    /// Whether the last border turned so sharply that it runs back along itself.
    pub doubles_back: bool,
}

#[derive(Clone, Copy)]
struct Pen {
    half_width: f32,
    join: Join,
    /// The least 1 + cos(turn) at which the outer side of a join is a miter.
    least_rise: f32,
}

impl Stroker {
    /// The outline of a border along `lines`, which are in pixels. Of `stroke`, only the join, the
    /// miter limit and the cap count.
    pub fn stroke(&mut self, simd: Level, lines: &Polylines, stroke: &Stroke, half_width: f32) -> &Polylines {
        dispatch!(simd, simd => self.add_rings(simd, lines, stroke, half_width));
        &self.outline
    }

    #[inline(always)]
    fn add_rings<S: Simd>(&mut self, simd: S, lines: &Polylines, stroke: &Stroke, half_width: f32) {
        self.outline.clear();
        self.doubles_back = false;
        for ring in &lines.rings {
            let half_width = half_width * ring.width_scale;
            // Any other join is a miter too, wherever that cannot be told from it.
            let limit = if stroke.join == Join::Miter { stroke.miter_limit } else { 1.0 + TOLERANCE / half_width };
            let pen = Pen { half_width, join: stroke.join, least_rise: 2.0 / (limit * limit) };
            if half_width > 0.0 {
                self.add_ring(simd, &lines.points, ring, pen, stroke.cap);
            }
        }
        self.outline.finish();
    }

    #[inline(always)]
    fn add_ring<S: Simd>(&mut self, simd: S, all: &[Vec2], ring: &Ring, pen: Pen, cap: Cap) {
        let points = &all[ring.points.clone()];
        let (first, last) = (points[0], points[points.len() - 1]);
        self.right.clear();
        let Some(second) = distinct(first, points.iter()) else {
            let cap = if ring.closed && pen.join == Join::Round { Cap::Round } else { cap };
            for outward in [Vec2::X, -Vec2::X].into_iter().filter(|_| cap != Cap::Butt) {
                add_cap(&mut self.outline.points, first, outward * pen.half_width, cap);
            }
            return self.outline.end_ring(true, 1.0);
        };
        if ring.closed {
            self.add_join(points, 0, true, pen);
        } else {
            add_cap(&mut self.outline.points, first, (first - second).normalize() * pen.half_width, cap);
        }
        let joins = Polylines::border_edges(ring).len();
        for start in (1..joins).step_by(LANES) {
            let count = (joins - start).min(LANES);
            let (left, right, is_plain) = miters(simd, &all[ring.points.start + start - 1..], pen);
            let mut lane = 0;
            while lane < count {
                let run = ((is_plain >> lane).trailing_ones() as usize).min(count - lane);
                push_run(&mut self.outline.points, &left[lane..], run);
                push_run(&mut self.right, &right[lane..], run);
                lane += run;
                if lane < count {
                    self.add_join(points, start + lane, ring.closed, pen);
                    lane += 1;
                }
            }
        }
        if ring.closed {
            self.outline.end_ring(true, 1.0);
        } else {
            let before = distinct(last, points.iter().rev()).unwrap_or(first);
            add_cap(&mut self.outline.points, last, (last - before).normalize_or_zero() * pen.half_width, cap);
        }
        self.outline.points.extend(self.right.iter().rev());
        self.outline.end_ring(true, 1.0);
    }

    /// What the last call to [`stroke`](Self::stroke) gave.
    pub fn outline(&self) -> &Polylines {
        &self.outline
    }

    /// Any join, on both sides.
    fn add_join(&mut self, points: &[Vec2], index: usize, closed: bool, pen: Pen) {
        let (at, wrapped) = (points[index], if closed { points } else { &[] });
        // Of several points in one place, the last has the join.
        let (next, mut before) = (
            points[if index + 1 == points.len() { 0 } else { index + 1 }],
            points[index.checked_sub(1).unwrap_or(points.len() - 1)],
        );
        if at.distance_squared(next) <= SHORTEST {
            return;
        }
        if at.distance_squared(before) <= SHORTEST {
            let Some(earlier) = distinct(at, points[..index].iter().rev().chain(wrapped.iter().rev())) else { return };
            before = earlier;
        }
        let (a, b) = (at.distance(before), at.distance(next));
        let (incoming, outgoing) = ((at - before) / a, (next - at) / b);
        let (rise, sine) = (1.0 + incoming.dot(outgoing), incoming.perp_dot(outgoing));
        self.doubles_back |= rise < HAIRPIN && a.min(b) > SHORTEST_HAIRPIN;
        let (left, right) = (&mut self.outline.points, &mut self.right);
        let (outer, inner, offset) =
            if sine >= 0.0 { (left, right, -pen.half_width) } else { (right, left, pen.half_width) };
        let (from, to) = (incoming.perp() * offset, outgoing.perp() * offset);
        if pen.half_width * sine.abs() < 0.5 * a.min(b) * rise {
            inner.push(at - (from + to) / rise);
        } else {
            // A miter would cut into more than the two edges' overlap. Going through the corner never does.
            inner.extend_from_slice(&[at - from, at, at - to]);
        }
        if rise >= pen.least_rise && rise > 1e-6 {
            return outer.push(at + (from + to) / rise);
        }
        outer.push(at + from);
        if pen.join == Join::Round {
            add_arc(outer, at, pen.half_width, [from, (incoming - outgoing).normalize_or_zero() * pen.half_width, to]);
        }
        outer.push(at + to);
    }
}

/// The first of `others` that is not at `point`.
#[inline]
fn distinct<'a>(point: Vec2, mut others: impl Iterator<Item = &'a Vec2>) -> Option<Vec2> {
    others.find(|other| other.distance_squared(point) > SHORTEST).copied()
}

/// For the sixteen points after the first: the miters on the left and on the right, and a bit for
/// each where those are the whole join. The second halves are spare, for [`push_run`].
#[inline(always)]
fn miters<S: Simd>(simd: S, points: &[Vec2], pen: Pen) -> ([Vec2; 2 * LANES], [Vec2; 2 * LANES], u64) {
    let at = Points::load(simd, &points[1..]);
    let (incoming, outgoing) = (at.minus(Points::load(simd, points)), Points::load(simd, &points[2..]).minus(at));
    let (a, b) = (incoming.dot(incoming).sqrt(), outgoing.dot(outgoing).sqrt());
    // All of these are multiplied by both lengths.
    let rise = a.mul_add(b, incoming.dot(outgoing));
    let sine = incoming.x.mul_sub(outgoing.y, incoming.y * outgoing.x);
    let sum = Points { x: incoming.y.mul_add(b, outgoing.y * a), y: -incoming.x.mul_add(b, outgoing.x * a) };
    let shorter = a.min(b);
    let fits = (sine.abs() * (2.0 * pen.half_width)).simd_lt(shorter * rise);
    let is_plain = fits & rise.simd_ge(a * b * pen.least_rise) & (shorter * shorter).simd_gt(SHORTEST);
    let reach = f32x16::splat(simd, pen.half_width) / rise;
    let (mut left, mut right) = ([Vec2::ZERO; 2 * LANES], [Vec2::ZERO; 2 * LANES]);
    left[..LANES].copy_from_slice(&at.plus(sum, reach).to_array());
    right[..LANES].copy_from_slice(&at.plus(sum, -reach).to_array());
    (left, right, is_plain.to_bitmask())
}

/// Adds the first `count` of `points`. Copying a fixed number is quicker than copying just those.
#[inline(always)]
fn push_run(side: &mut Vec<Vec2>, points: &[Vec2], count: usize) {
    let end = side.len() + count;
    side.extend_from_slice(&points[..LANES]);
    side.truncate(end);
}

/// Goes clockwise round the end of a line. `outward` is half a width long.
fn add_cap(outline: &mut Vec<Vec2>, at: Vec2, outward: Vec2, cap: Cap) {
    let (end, side) = (if cap == Cap::Square { at + outward } else { at }, outward.perp());
    outline.push(end - side);
    if cap == Cap::Round {
        add_arc(outline, at, outward.length(), [-side, outward, side]);
    }
    outline.push(end + side);
}

/// The points strictly between the ends of an arc, which is given by three radii.
fn add_arc(outline: &mut Vec<Vec2>, center: Vec2, radius: f32, [from, middle, to]: [Vec2; 3]) {
    let (chord, least) = (from + middle, 2.0 * (radius - TOLERANCE.max(1e-5 * radius)));
    if least > 0.0 && chord.length_squared() < least * least {
        let scale = radius / chord.length();
        add_arc(outline, center, radius, [from, chord * scale, middle]);
        outline.push(center + middle);
        add_arc(outline, center, radius, [middle, (middle + to) * scale, to]);
    } else {
        outline.push(center + middle);
    }
}
