//! Finds the way that each contour of two fills takes, around what stays still.

use std::collections::BTreeSet;

use super::{seams, split};
use crate::geom::{Affine2, Contour, Vec2};
use crate::morph::auto::{self, Backdrop, Effort, Forest, Mirror, Verdict, Way};
use crate::morph::moves::ink::{self, Ink};
use crate::morph::moves::scope::Scope;
use crate::morph::moves::stretches::{self, Stretch};
use crate::shape::Part;

/// Ways of aligning what changes between shared stretches that are tried.
const VARIANTS: usize = 4;
/// Alignment takes the cube of this in time, and the search does many.
const MOST_SAMPLES: usize = 68;
/// A flaw of a pixel or two, as along a cut.
const SLIGHT: f32 = 0.6;

/// The forests without the contours that have one of the `shared` stretches.
pub fn without(forests: &[Forest; 2], shared: &[Stretch]) -> [Forest; 2] {
    [0, 1].map(|side| {
        let mut is_settled = vec![false; forests[side].traces.len()];
        shared.iter().for_each(|stretch| is_settled[stretch.traces[side]] = true);
        forests[side].without(|contour| is_settled[contour])
    })
}

pub fn inks(forests: &[Forest; 2]) -> [Ink<'_>; 2] {
    forests.each_ref().map(|forest| Ink::new(forest.members()))
}

/// Sets aside what two parts share, and searches for the best way to move the rest.
pub fn ways(parts: [&Part; 2], forests: &[Forest; 2], scope: Scope) -> Vec<Way> {
    let (to_unit, all) = (auto::to_unit(parts), forests.each_ref().map(|forest| Ink::new(&forest.traces)));
    let (mirrors, shared) = (ink::mirrors(&all), stretches::shared(&all, true));
    // A border would run along any cut.
    let may_cut = parts.iter().all(|part| part.style.border.is_none());
    let effort =
        Effort { may_detour: true, search: 1.5 * scope.effort.search, samples: scope.effort.samples.min(MOST_SAMPLES) };
    let around = |settled: Vec<[Contour; 2]>, shared: &[Stretch]| {
        let rest = without(forests, shared);
        let is_done = rest.iter().all(|forest| forest.roots.is_empty());
        let backdrop = (!settled.is_empty() && !is_done).then(|| backdrop(&settled, to_unit));
        let mirrors =
            if mirrors.is_empty() && backdrop.is_some() { ink::mirrors(&inks(&rest)) } else { mirrors.clone() };
        let (moving, verdict) = search(&rest, backdrop.as_ref(), &mirrors, may_cut, effort);
        (Vec::from_iter(settled.into_iter().map(|pair| (pair, None)).chain(moving)), verdict)
    };
    let whole: Vec<_> = shared.iter().copied().filter(|stretch| stretch.is_whole).collect();
    let around_whole = || around(whole.iter().map(|stretch| stretch.paired(&all)).collect(), &whole);

    let mut best: Option<(f32, seams::Sewn)> = None;
    for variant in (0..VARIANTS).filter(|_| whole.len() < shared.len()) {
        let Some(sewn) = seams::sewn(&shared, &all, mirrors.first().copied(), may_cut, variant, effort) else { break };
        let flaw = auto::flaw(forests, &backdrop(&sewn.pairs, to_unit));
        best = best.filter(|best| best.0 <= flaw).or(Some((flaw, sewn)));
        if flaw == 0.0 {
            break;
        }
    }
    let Some((flaw, sewn)) = best else { return around_whole().0 };
    // Close relatives stay still even at the cost of a small flaw. Others do only if that comes out clean.
    let is_close = sewn.has_slash && stretches::share(&shared, &all) > 0.45
        || auto::are_relatives(forests) && is_mostly_shared(&shared, &all);
    if flaw > 0.0 && !is_close {
        return around_whole().0;
    }
    let (still, verdict) = around(sewn.pairs, &shared);
    let free = (!is_close && verdict.flaw() > 0.0).then(around_whole).filter(|free| free.1.flaw() < verdict.flaw());
    free.map_or(still, |free| free.0)
}

/// Whether the contours that share only some stretches share most of their length.
fn is_mostly_shared(shared: &[Stretch], inks: &[Ink; 2]) -> bool {
    let partial = || shared.iter().filter(|stretch| !stretch.is_whole);
    let touched = [0, 1].map(|side| {
        let traces: BTreeSet<_> = partial().map(|stretch| stretch.traces[side]).collect();
        traces.into_iter().map(|trace| inks[side].traces[trace].length()).sum::<f64>()
    });
    partial().map(Stretch::length).sum::<f64>() > 0.6 * touched[0].min(touched[1])
}

/// The best ways for what is left in `forests`: true to a mirror and with solids split, if that can be done well.
fn search(
    forests: &[Forest; 2],
    backdrop: Option<&Backdrop>,
    mirrors: &[Mirror],
    may_cut: bool,
    effort: Effort,
) -> (Vec<Way>, Verdict) {
    let best = |forests: &[Forest; 2]| {
        let search = |mirror| auto::pair_rest(forests, effort, backdrop, mirror);
        let mirrored = mirrors.iter().map(|mirror| search(Some(*mirror)));
        match mirrored.min_by(|a, b| a.1.total.total_cmp(&b.1.total)) {
            Some(own) if own.1.is_glaring => Some(search(None)).filter(|free| !free.1.is_glaring).unwrap_or(own),
            Some(own) => own,
            None => search(None),
        }
    };
    match may_cut.then(|| split::solids(forests, mirrors)).flatten().map(|forests| best(&forests)) {
        Some(split) if split.1.flaw() < SLIGHT => split,
        Some(split) => Some(best(forests)).filter(|whole| whole.1.flaw() < split.1.flaw()).unwrap_or(split),
        None => best(forests),
    }
}

fn backdrop(pairs: &[[Contour; 2]], to_unit: Affine2) -> Backdrop {
    let tolerance = 2e-3 / to_unit.matrix2.x_axis.x;
    let ring = |[a, b]: &[Contour; 2]| -> Vec<[Vec2; 2]> {
        let points = a.edges().zip(b.edges()).flat_map(|(a, b)| {
            let steps = a.0.steps(tolerance).max(b.0.steps(tolerance));
            (0..steps).map(move |step| [a, b].map(|(from, to)| from.point_along(to.at, step as f32 / steps as f32)))
        });
        points.map(|ends| ends.map(|point| to_unit.transform_point2(point))).collect()
    };
    Backdrop::new(&pairs.iter().map(ring).collect::<Vec<_>>())
}
