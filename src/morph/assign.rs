//! Chooses partners between two lists, at the least total cost.

use pathfinding::prelude::{Matrix, kuhn_munkres_min};

use crate::geom::{Rect, Vec2};

/// Longer lists are halved by place first, since the exact method takes cubic time.
const MOST_AT_ONCE: usize = 128;
/// A cost at which two entries are never partners.
pub const NEVER: f32 = 1e4;

/// Pairs as many entries of two lists as it can. Each entry is an index, and a place to halve by.
pub fn assign(lists: [&mut [(usize, Vec2)]; 2], cost: &impl Fn(usize, usize) -> f32) -> Vec<[usize; 2]> {
    let [before, after] = lists;
    if before.len() * after.len() <= MOST_AT_ONCE.pow(2) {
        return halving([before, after], cost);
    }
    // Halving would part neighbours along its cuts, so whatever has all but stayed put is paired first.
    let reach =
        0.2 * (Rect::around(after.iter().map(|entry| entry.1)).size().element_product() / after.len() as f32).sqrt();
    after.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
    let (mut pairs, mut is_taken, mut unpaired) = (Vec::new(), vec![false; after.len()], Vec::new());
    for &(a, place) in &*before {
        let first = after.partition_point(|entry| entry.1.x < place.x - reach);
        let near = (first..after.len()).take(512).take_while(|b| after[*b].1.x <= place.x + reach);
        let costs =
            near.filter(|b| !is_taken[*b] && after[*b].1.distance(place) <= reach).map(|b| (b, cost(a, after[b].0)));
        match costs.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((b, ..NEVER)) => {
                is_taken[b] = true;
                pairs.push([a, after[b].0]);
            }
            _ => unpaired.push((a, place)),
        }
    }
    let mut left: Vec<_> =
        after.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken).map(|(entry, _)| *entry).collect();
    [pairs, halving([&mut unpaired, &mut left], cost)].concat()
}

fn halving([before, after]: [&mut [(usize, Vec2)]; 2], cost: &impl Fn(usize, usize) -> f32) -> Vec<[usize; 2]> {
    if before.is_empty() || after.is_empty() {
        return Vec::new();
    }
    if before.len() * after.len() > MOST_AT_ONCE.pow(2) && before.len().min(after.len()) > 1 {
        let axis = Rect::around(before.iter().map(|entry| entry.1)).size().max_position();
        let [(a, b), (c, d)] = [before, after].map(|list| {
            list.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
            list.split_at_mut(list.len() / 2)
        });
        return [halving([a, c], cost), halving([b, d], cost)].concat();
    }
    let flipped = before.len() > after.len();
    let pair = |row: usize, column: usize| {
        if flipped { [before[column].0, after[row].0] } else { [before[row].0, after[column].0] }
    };
    let costs = Matrix::from_fn(before.len().min(after.len()), before.len().max(after.len()), |(row, column)| {
        let [a, b] = pair(row, column);
        (f64::from(cost(a, b).min(NEVER)) * 1e6) as i64
    });
    let pairs = kuhn_munkres_min(&costs).1.into_iter().enumerate().map(|(row, column)| pair(row, column));
    pairs.filter(|[a, b]| cost(*a, *b) < NEVER).collect()
}
