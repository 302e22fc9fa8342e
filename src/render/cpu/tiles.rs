//! A set of the tiles of one strip.

use std::ops::Range;

/// One bit for each tile of the widest picture, and a few to spare.
#[derive(Clone, Copy, Default)]
pub struct Tiles([u64; crate::limits::SIDE_PX as usize / 16 / 64 + 1]);

/// The words that hold some tiles, each with their bits in it.
#[inline(always)]
fn words(Range { start, end }: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let below =
        move |tile: usize, word: usize| 1u64.unbounded_shl(tile.saturating_sub(64 * word) as u32).wrapping_sub(1);
    (start / 64..end.div_ceil(64)).map(move |word| (word, below(end, word) & !below(start, word)))
}

impl Tiles {
    #[inline(always)]
    pub fn insert(&mut self, tiles: Range<usize>) {
        words(tiles).for_each(|(word, bits)| self.0[word] |= bits);
    }

    #[inline(always)]
    pub fn contains(&self, tile: usize) -> bool {
        self.0[tile / 64] >> (tile % 64) & 1 == 1
    }

    /// Takes out those among `tiles`, and calls `each` with them in order.
    #[inline(always)]
    pub fn take(&mut self, tiles: Range<usize>, mut each: impl FnMut(usize)) {
        for (word, bits) in words(tiles) {
            let taken = self.0[word] & bits;
            self.0[word] &= !bits;
            each_bit(word, taken, &mut each);
        }
    }

    /// Calls `each` with those among `tiles` that it lacks.
    #[inline(always)]
    pub fn each_missing(&self, tiles: Range<usize>, mut each: impl FnMut(usize)) {
        for (word, bits) in words(tiles) {
            each_bit(word, !self.0[word] & bits, &mut each);
        }
    }
}

#[inline(always)]
fn each_bit(word: usize, mut bits: u64, each: &mut impl FnMut(usize)) {
    while bits != 0 {
        each(64 * word + bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}
