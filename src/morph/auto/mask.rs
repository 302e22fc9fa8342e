//! Coarse pictures of polygons, one bit to a pixel, in which crossings are cheap to measure.

use std::ops::Range;

use crate::geom::Vec2;

const SIDE: usize = u128::BITS as usize;
/// The area of a pixel in the unit square.
pub const PIXEL: f32 = 1.0 / (SIDE * SIDE) as f32;

pub struct Mask {
    rows: [u128; SIDE],
    used: Range<usize>,
    /// The area that is wound twice or backwards.
    pub loops: f32,
}

impl Mask {
    /// The inside of a closed polygon in the unit square, which should wind as `is_clockwise` says.
    pub fn new(points: impl Iterator<Item = Vec2> + Clone, is_clockwise: bool) -> Self {
        // Winding numbers are counted modulo 4, with one array for each bit.
        let (mut ones, mut twos, mut used) = ([0u128; SIDE], [0u128; SIDE], (SIDE, 0));
        // Off the grid that icons are drawn on, so that edges miss the pixels' centres.
        let mut points = points.clone().chain(points.take(1)).map(|point| point * (SIDE - 1) as f32 + 0.731);
        let mut from = points.next().unwrap_or_default();
        for to in points {
            let (top, bottom) = if from.y < to.y { (from, to) } else { (to, from) };
            let rows = usize::from(top.y as u8).min(SIDE)..usize::from(bottom.y as u8).min(SIDE);
            if !rows.is_empty() {
                let (slope, borrows) = ((bottom.x - top.x) / (bottom.y - top.y), (from.y < to.y) == is_clockwise);
                used = (used.0.min(rows.start), used.1.max(rows.end));
                for row in rows {
                    let right =
                        u128::MAX.wrapping_shl((top.x + slope * (f32::from(row as u8 + 1) - top.y)) as u8 as u32);
                    twos[row] ^= right & if borrows { !ones[row] } else { ones[row] };
                    ones[row] ^= right;
                }
            }
            from = to;
        }
        let used = used.0.min(used.1)..used.1;
        Self { loops: area(used.clone().map(|row| twos[row])), rows: ones, used }
    }

    pub fn overlap(&self, other: &Self) -> f32 {
        area(
            (self.used.start.max(other.used.start)..self.used.end.min(other.used.end))
                .map(|row| self.rows[row] & other.rows[row]),
        )
    }

    pub fn outside(&self, other: &Self) -> f32 {
        area(self.used.clone().map(|row| self.rows[row] & !other.rows[row]))
    }
}

/// What several masks cover together, where a mask within another is a hole in it.
#[derive(Clone)]
pub struct Picture([u128; SIDE]);

impl Picture {
    pub fn of<'a>(masks: impl Iterator<Item = &'a Mask>) -> Self {
        let mut rows = [0; SIDE];
        masks.for_each(|mask| mask.used.clone().for_each(|row| rows[row] ^= mask.rows[row]));
        Self(rows)
    }

    /// What both cover, less a pixel all round, if that is most of what either does.
    pub fn common(&self, other: &Self) -> Option<Self> {
        let both = |row: usize| self.0.get(row).map_or(0, |own| own & other.0[row]);
        let either = area((0..SIDE).map(|row| self.0[row] | other.0[row]));
        (area((0..SIDE).map(both)) > 0.6 * either).then(|| {
            Self(std::array::from_fn(|row| both(row.wrapping_sub(1)) & both(row + 1) & both(row) << 1 & both(row) >> 1))
        })
    }

    /// The share of it that `other` does not cover.
    pub fn share_outside(&self, other: &Self) -> f32 {
        area((0..SIDE).map(|row| self.0[row] & !other.0[row])) / area(self.0.into_iter()).max(PIXEL)
    }
}

fn area(rows: impl Iterator<Item = u128>) -> f32 {
    rows.filter(|row| *row != 0).map(u128::count_ones).sum::<u32>() as f32 * PIXEL
}
