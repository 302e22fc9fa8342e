//! Decides which part of one control point becomes which of the next, and in what order they are drawn.

use std::collections::{HashMap, VecDeque};

use super::{likeness, styles};
use crate::shape::{Figure, Pairing, Part, PartKind};

/// Bounds the cost of finding whether a part can be drawn early.
const DEEPEST_SINK: usize = 2048;

/// One track of a joined plan, by the indices of the parts that it comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    /// Partners, and the side on which this track is invisible, if any.
    Both(usize, usize, Option<usize>),
    /// A part that shrinks to a point.
    Before(usize),
    /// A part that grows from a point.
    After(usize),
}

impl Link {
    pub fn couple(&self) -> Option<[usize; 2]> {
        if let Self::Both(a, b, _) = *self { Some([a, b]) } else { None }
    }
}

/// Whether two partners' vertices are paired in the order listed.
pub fn by_index(a: &Part, b: &Part) -> bool {
    let asks = |pairing| a.pairing == Some(pairing) || b.pairing == Some(pairing);
    match (a.kind, b.kind) {
        (PartKind::Triangles, _) | (_, PartKind::Triangles) => true,
        _ if asks(Pairing::Auto) => false,
        _ if asks(Pairing::Index) => true,
        (PartKind::Outline, PartKind::Outline) => a.vertex_count() == b.vertex_count() && !share_a_pin(a, b),
        _ => false,
    }
}

pub fn share_a_pin(a: &Part, b: &Part) -> bool {
    a.pins.iter().any(|(name, _)| b.pins.iter().any(|(other, _)| name == other))
}

/// Whether the order of its vertices has a meaning, which pairing must keep.
pub fn is_listed(part: &Part) -> bool {
    part.pairing == Some(Pairing::Index) || part.kind == PartKind::Triangles
}

/// Whether nothing about the blend of two figures depends on their geometry.
pub fn all_by_index(a: &Figure, b: &Figure) -> bool {
    a.parts.len() == b.parts.len() && a.parts.iter().zip(&b.parts).all(|(a, b)| a.id == b.id && by_index(a, b))
}

/// The tracks between two lists of parts, in painter's order. If `is_choosy`, parts that go by
/// their looks would rather have no partner than an unlike one.
pub fn link(before: &[&Part], after: &[&Part], is_choosy: bool) -> Vec<Link> {
    order([before, after], &partners(before, after, is_choosy))
}

/// For each part of `before`, its partner in `after`: by id, and the rest by their looks if they
/// pair automatically, or else in the order listed.
fn partners(before: &[&Part], after: &[&Part], is_choosy: bool) -> Vec<Option<usize>> {
    let mut by_id: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (index, part) in after.iter().enumerate() {
        if let Some(id) = &part.id {
            by_id.entry(id).or_default().push_back(index);
        }
    }
    let mut partners: Vec<_> = before.iter().map(|part| by_id.get_mut(part.id.as_deref()?)?.pop_front()).collect();
    let mut is_taken = [partners.iter().map(Option::is_some).collect(), vec![false; after.len()]];
    partners.iter().flatten().for_each(|b| is_taken[1][*b] = true);
    let sides = [before, after];
    let by_looks = sides.into_iter().flatten().any(|part| part.pairing == Some(Pairing::Auto));
    // In a file that is written by hand, an id that the other side lacks marks a part that comes or goes.
    let ids_count = !by_looks && sides.iter().all(|parts| parts.iter().any(|part| part.id.is_some()));
    let free = [0, 1].map(|side| {
        let is_free = |index: &usize| !(is_taken[side][*index] || ids_count && sides[side][*index].id.is_some());
        (0..sides[side].len()).filter(is_free).collect::<Vec<_>>()
    });
    let pairs = if by_looks {
        likeness::partners(sides, free, is_choosy)
    } else {
        free[0].iter().zip(&free[1]).map(|(a, b)| [*a, *b]).collect()
    };
    pairs.into_iter().for_each(|[a, b]| partners[a] = Some(b));
    partners
}

/// Merges the two painter's orders into one that looks right at both ends. Where they truly
/// conflict, a part is drawn in both places and fades from one to the other.
fn order(parts: [&[&Part]; 2], forward: &[Option<usize>]) -> Vec<Link> {
    let mut partner = [forward.to_vec(), vec![None; parts[1].len()]];
    for (a, b) in forward.iter().enumerate() {
        b.inspect(|b| partner[1][*b] = Some(a));
    }
    let bounds = parts.map(|parts| parts.iter().map(|part| part.painted_bounds()).collect::<Vec<_>>());
    let mut done = parts.map(|parts| vec![false; parts.len()]);
    let mut next = [0, 0];
    let mut links = Vec::new();
    loop {
        for side in 0..2 {
            while let Some(&is_done) = done[side].get(next[side])
                && (is_done || partner[side][next[side]].is_none())
            {
                links.extend((!is_done).then(|| [Link::Before, Link::After][side](next[side])));
                next[side] += 1;
            }
        }
        // The partners of the lowest part that is left on each side.
        let [of_before, of_after] = [0, 1].map(|side| partner[side].get(next[side]).copied().flatten());
        // A part can be drawn early if that puts it under nothing that it should cover.
        let can_sink = |side: usize, part: usize| {
            let hides = |below: usize| {
                bounds[side][below].touches(bounds[side][part])
                    && !styles::is_one_color([parts[side][below], parts[side][part]])
            };
            part - next[side].min(part) <= DEEPEST_SINK
                && (next[side]..part).all(|below| done[side][below] || !hides(below))
        };
        let opaque = |a: usize, b: usize| styles::is_opaque(parts[0][a]) && styles::is_opaque(parts[1][b]);
        let (a, b, covers) = match (of_before, of_after) {
            (None, None) => return links,
            (_, Some(a)) if done[0][a] => (a, next[1], [false, true]),
            (Some(b), _) if can_sink(1, b) => (next[0], b, [true, true]),
            (_, Some(a)) if can_sink(0, a) => (a, next[1], [true, true]),
            (Some(b), _) => (next[0], b, [true, false]),
            (None, Some(a)) => (a, next[1], [true, true]),
        };
        links.push(match covers {
            [false, _] => Link::Both(a, b, Some(0)),
            // An opaque lower copy can stay, hidden in the end by the upper one, so nothing dims.
            [_, false] if !opaque(a, b) => Link::Both(a, b, Some(1)),
            _ => Link::Both(a, b, None),
        });
        done[0][a] |= covers[0];
        done[1][b] |= covers[1];
    }
}
