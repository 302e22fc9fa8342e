//! Packs rectangles into rows as they come, in constant time each.

use glam::IVec2;

/// Heights are rounded up to one of this many steps in each doubling. Each step has a shelf.
const STEPS: u32 = 4;

#[derive(Default)]
pub struct Shelves {
    width: i32,
    /// For each step of height, where the next rectangle goes on its newest shelf.
    open: Vec<IVec2>,
    /// Holds all that is packed.
    pub used: IVec2,
}

impl Shelves {
    pub fn start(&mut self, width: i32) {
        self.open.clear();
        (self.width, self.used) = (width, IVec2::ZERO);
    }

    /// The top left corner for a rectangle of `size`, if all that is used would still `fit`. One that is too
    /// wide sticks out.
    #[inline]
    pub fn place(&mut self, size: IVec2, fits: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        let last_row = (size.y as u32).max(2 * STEPS) - 1;
        let shift = last_row.ilog2() - STEPS.ilog2();
        let (step, height) = ((STEPS * shift + (last_row >> shift)) as usize, ((last_row >> shift) + 1) << shift);
        let steps = step..=step + STEPS as usize;
        if self.open.len() <= *steps.end() {
            self.open.resize(steps.end() + 1, IVec2::new(self.width, 0));
        }
        // A shelf up to twice as tall will do, or a few unlike layers would each have one.
        let open = steps.into_iter().find(|step| self.open[*step].x + size.x <= self.width);
        let corner = open.map_or(IVec2::new(0, self.used.y), |step| self.open[step]);
        let used = self.used.max(corner + IVec2::new(size.x, height as i32));
        fits(used).then(|| {
            (self.open[open.unwrap_or(step)], self.used) = (corner + IVec2::X * size.x, used);
            corner
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectangles_never_overlap_and_fill_most_of_the_space() {
        let (mut random, mut shelves) = (fastrand::Rng::with_seed(1), Shelves::default());
        shelves.start(1024);
        let sizes: Vec<_> = (0..600).map(|_| IVec2::new(random.i32(1..90), random.i32(1..90))).collect();
        let placed: Vec<_> = sizes.iter().map(|size| (shelves.place(*size, |_| true).unwrap(), *size)).collect();
        for (index, (corner, size)) in placed.iter().enumerate() {
            assert!((corner + size).cmple(shelves.used).all() && shelves.used.x <= 1024);
            let is_apart =
                |(other, its): &(IVec2, IVec2)| (corner + size).cmple(*other).any() || corner.cmpge(other + its).any();
            assert!(placed[..index].iter().all(is_apart));
        }
        let area: i32 = sizes.iter().map(|size| size.element_product()).sum();
        assert!(5 * area > 3 * shelves.used.element_product(), "{area} in {}", shelves.used);
    }
}
