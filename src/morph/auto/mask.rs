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

fn area(rows: impl Iterator<Item = u128>) -> f32 {
    rows.filter(|row| *row != 0).map(u128::count_ones).sum::<u32>() as f32 * PIXEL
}
