//! Pairs two parts' contours and vertices by their geometry.
//!
//! Contours are nested by containment ([`nest`]) and partnered level by level. Each pair is aligned
//! by dynamic programming ([`align`]). The in-betweens are then rasterised and judged, and whatever
//! crosses itself, escapes its solid or swells is tried other ways ([`search`]). Every vertex of both
//! parts is kept, so the ends are exact.

mod align;
mod effort;
mod flaws;
mod mask;
mod motion;
mod nest;
mod search;
mod trace;

pub use effort::Effort;
use nest::Forest;
pub use nest::wound_plainly;

use super::route::Pair;
use crate::geom::Rect;
use crate::shape::{FillRule, Part};

/// The pairs, and a fill rule that then gives both parts' pictures, if there is one.
pub fn pair(parts: [&Part; 2], effort: Effort) -> (Vec<Pair>, Option<FillRule>) {
    let bounds = parts[0].bounds().union(parts[1].bounds());
    let bounds = if bounds.size().max_element() > 0.0 { bounds } else { bounds.grown(1.0) };
    let to_unit = bounds.fit(Rect::new(0.0, 0.0, 1.0, 1.0));
    let is_filled = parts.iter().any(|part| part.style.fill.is_some());
    let forests = parts.map(|part| Forest::new(part, to_unit, is_filled));
    let pairs = search::arrange(&forests, is_filled, effort)
        .iter()
        .flat_map(|motion| motion.pairs(&forests, to_unit))
        .collect();
    let serves = |rule: &FillRule| (0..2).all(|side| forests[side].is_plain || parts[side].style.fill_rule == *rule);
    (pairs, [FillRule::NonZero, FillRule::EvenOdd].into_iter().find(serves))
}
