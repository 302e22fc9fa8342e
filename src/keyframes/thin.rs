//! Drops the samples that their neighbours can stand in for, by Douglas and Peucker's method.

/// The indices of the samples to keep, in order. Those that are `fixed` rise, and include the first and the last.
/// `miss` tells how far one sample is from the straight way between two others.
pub fn thinned(fixed: Vec<usize>, tolerance: f32, miss: impl Fn(usize, [usize; 2]) -> f32) -> Vec<usize> {
    let mut pending = fixed;
    pending.reverse();
    let mut kept = Vec::from_iter(pending.pop());
    while let (Some(&start), Some(&end)) = (kept.last(), pending.last()) {
        match (start + 1..end).map(|index| (index, miss(index, [start, end]))).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((worst, miss)) if miss > tolerance => pending.push(worst),
            _ => kept.extend(pending.pop()),
        }
    }
    kept
}
