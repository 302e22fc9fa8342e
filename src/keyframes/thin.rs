//! Drops the samples that their neighbours can stand in for, by Douglas and Peucker's method.

/// A run of more samples is split near its middle if it can be. Motion that repeats would otherwise lose
/// one cycle at a time, which takes quadratic time.
const LONG_RUN: usize = 512;

/// The indices of the samples to keep, in order. Those that are `fixed` rise, and include the first and the last.
/// `miss` tells how far one sample is from the straight way between two others.
pub fn thinned(fixed: Vec<usize>, tolerance: f32, miss: impl Fn(usize, [usize; 2]) -> f32) -> Vec<usize> {
    let mut pending = fixed;
    pending.reverse();
    let mut kept = Vec::from_iter(pending.pop());
    while let (Some(&start), Some(&end)) = (kept.last(), pending.last()) {
        let worst = |among: std::ops::Range<usize>| {
            let misses = among.map(|index| (index, miss(index, [start, end])));
            misses.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|worst| worst.1 > tolerance).map(|worst| worst.0)
        };
        let (from, to) = (start + (end - start) / 4, end - (end - start) / 4);
        // At either edge of the middle half, the worst sample need not be a corner.
        let middle = (end - start > LONG_RUN).then(|| worst(from..to + 1)).flatten();
        match middle.filter(|index| from < *index && *index < to).or_else(|| worst(start + 1..end)) {
            Some(index) => pending.push(index),
            None => kept.extend(pending.pop()),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use crate::keyframes::mix;

    #[test]
    fn a_long_zigzag_keeps_just_its_corners_and_takes_no_quadratic_time() {
        let (last, looks) = (40_000, Cell::new(0));
        let value = |index: usize| (index % 20).abs_diff(10) as f32;
        let kept = super::thinned(vec![0, last], 0.01, |index, [start, end]| {
            looks.set(looks.get() + 1);
            (mix(value(start), value(end), (index - start) as f32 / (end - start) as f32) - value(index)).abs()
        });
        assert!(kept.into_iter().eq((0..=last).step_by(10)));
        assert!(looks.get() < 100 * last, "{}", looks.get());
    }
}
