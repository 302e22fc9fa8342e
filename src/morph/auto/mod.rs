//! Pairs two parts' contours and vertices by their geometry.
//!
//! Contours are nested by containment ([`nest`]) and partnered level by level. Each pair is aligned
//! by dynamic programming ([`align`]). The in-betweens are then rasterised and judged, and whatever
//! crosses itself, escapes its solid or swells is tried other ways ([`search`]). Every vertex of both
//! parts is kept, so the ends are exact.

mod align;
mod effort;
mod flaws;
pub mod lines;
mod mask;
mod mirror;
mod motion;
mod nest;
mod search;
mod trace;

pub use effort::Effort;
pub use flaws::{Backdrop, Verdict};
pub use mirror::{Mirror, lapped, overlay};
pub use nest::{Forest, wound_clockwise, wound_plainly};
pub use trace::Trace;

use super::route::{self, Pair};
use crate::geom::{Affine2, Contour, Rect};
use crate::shape::{FillRule, Part};

/// Fits `parts` into the unit square, in which all of pairing's lengths are measured.
pub fn to_unit<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Affine2 {
    let bounds = parts.into_iter().map(Part::bounds).fold(Rect::EMPTY, Rect::union);
    let bounds = if bounds.size().max_element() > 0.0 { bounds } else { bounds.grown(1.0) };
    bounds.fit(Rect::new(0.0, 0.0, 1.0, 1.0))
}

/// The pairs, and a fill rule that then gives both parts' pictures, if there is one.
pub fn pair(parts: [&Part; 2], effort: Effort) -> (Vec<Pair>, Option<FillRule>) {
    let (to_unit, is_filled) = (to_unit(parts), parts.iter().any(|part| part.style.fill.is_some()));
    let forests = parts.map(|part| Forest::new(part, to_unit, is_filled));
    let (motions, _) = search::arrange(&forests, is_filled, effort, None, None);
    (motions.iter().flat_map(|motion| motion.pairs(&forests)).collect(), shared_rule(parts, &forests))
}

/// A fill rule that gives both parts' pictures once they are wound as their forests say.
pub fn shared_rule(parts: [&Part; 2], forests: &[Forest; 2]) -> Option<FillRule> {
    let serves = |rule: &FillRule| (0..2).all(|side| forests[side].is_plain || parts[side].style.fill_rule == *rule);
    [FillRule::NonZero, FillRule::EvenOdd].into_iter().find(serves)
}

/// Contours that pair by index, and what moves them off their straight way half way, if anything does.
pub type Way = ([Contour; 2], Option<Affine2>);

/// Pairs the filled contours that are left in `forests`, clear of `backdrop` and true to `mirror`.
pub fn pair_rest(
    forests: &[Forest; 2],
    effort: Effort,
    backdrop: Option<&Backdrop>,
    mirror: Option<Mirror>,
) -> (Vec<Way>, Verdict) {
    let symmetry = mirror.and_then(|mirror| mirror::Symmetry::new(forests, mirror));
    let (motions, verdict) = search::arrange(forests, true, effort, backdrop, symmetry.as_ref());
    let ways = motions.iter().flat_map(|motion| {
        let trace = motion.heads().map(|(side, head)| &forests[side].traces[head]).next();
        let detour = motion.detour.zip(trace).map(|(detour, trace)| trace.in_shape(detour));
        let pairs = route::contours(&motion.pairs(forests), forests.each_ref().map(|forest| &forest.contours[..]));
        pairs.into_iter().map(move |pair| (pair, detour))
    });
    (ways.collect(), verdict)
}

/// Whether the two fills cover much the same.
pub fn are_relatives(forests: &[Forest; 2]) -> bool {
    let [before, after] = forests.each_ref().map(|forest| {
        let masks = forest.traces.iter().map(|trace| mask::Mask::new(trace.points.iter().copied(), true));
        mask::Picture::of(masks.collect::<Vec<_>>().iter())
    });
    before.common(&after).is_some()
}

/// How badly the contours of `backdrop` cross; 0 if they do not.
pub fn flaw(forests: &[Forest; 2], backdrop: &Backdrop) -> f32 {
    flaws::Judge::new(forests, true, Some(backdrop), None).backdrop_flaw()
}
