//! Moves between two parts that are filled.

mod outline;
mod rows;
mod seams;
mod slash;
mod split;

pub use outline::outline;

use std::collections::BTreeSet;

use super::ink::{self, Ink};
use super::stretches::{self, Stretch};
use super::{Move, Scope, Trace, rigid, under, with_contours};
use crate::geom::{Affine2, Contour, Vec2, polygon};
use crate::morph::auto::{self, Backdrop, Effort, Forest, Mirror, Verdict, Way};
use crate::shape::{FillRule, Part};

/// Ways of aligning what changes between shared stretches that are tried.
const VARIANTS: usize = 4;
/// Alignment takes the cube of this in time, and the search does many.
const MOST_SAMPLES: usize = 68;
/// A flaw of a pixel or two, as along a cut.
const SLIGHT: f32 = 0.6;

pub fn moves(parts: [&Part; 2], scope: Scope) -> Vec<Move> {
    let parts = parts.map(|part| {
        let closed = part.contours.iter().cloned().map(|mut contour| {
            contour.close();
            if contour.vertices.len() == 1 {
                contour.split_edge(0, 0.5);
            }
            contour
        });
        with_contours(part, closed.collect())
    });
    let (parts, to_unit) = (parts.each_ref(), auto::to_unit(&parts));
    let forests = parts.map(|part| Forest::new(part, to_unit, true));
    let rule = auto::shared_rule(parts, &forests);
    if let Some(ways) = rows::ways(parts, &forests, scope) {
        return painted(parts, ways, rule);
    }
    let turning = (scope.may_turn && rule.is_some()).then(|| turning(parts, &forests, scope)).flatten();
    turning.unwrap_or_else(|| painted(parts, ways(parts, &forests, scope), rule))
}

fn painted(parts: [&Part; 2], ways: Vec<Way>, rule: Option<FillRule>) -> Vec<Move> {
    let (pairs, detours): (Vec<_>, Vec<_>) = ways.into_iter().unzip();
    let mut moves = Move::painted(parts, pairs, rule);
    for own in moves.iter_mut().filter(|_| detours.iter().any(Option::is_some)) {
        for (contour, detour) in own.key(0.5).contours.iter_mut().zip(&detours) {
            detour.inspect(|detour| contour.transform(*detour));
        }
    }
    moves
}

/// The forests without the contours that have one of the `shared` stretches.
fn without(forests: &[Forest; 2], shared: &[Stretch]) -> [Forest; 2] {
    [0, 1].map(|side| {
        let mut is_settled = vec![false; forests[side].traces.len()];
        shared.iter().for_each(|stretch| is_settled[stretch.traces[side]] = true);
        forests[side].without(|contour| is_settled[contour])
    })
}

fn inks(forests: &[Forest; 2]) -> [Ink<'_>; 2] {
    forests.each_ref().map(|forest| Ink::new(forest.members()))
}

/// The moves, if some contours stay and all the others can turn or flip as one.
fn turning(parts: [&Part; 2], forests: &[Forest; 2], scope: Scope) -> Option<Vec<Move>> {
    let is_alike = forests[0].traces.len() == forests[1].traces.len() && forests.iter().all(|forest| forest.is_plain);
    (is_alike && forests[0].traces.len() > 1).then_some(())?;
    let all = forests.each_ref().map(|forest| Ink::new(&forest.traces));
    let shared: Vec<_> = stretches::shared(&all, true).into_iter().filter(|stretch| stretch.is_whole).collect();
    let (still, rest) = (Ink::new(shared.iter().map(|own| all[0].traces[own.traces[0]])), without(forests, &shared));
    let rigid = rigid::of_piece(&inks(&rest), &still).filter(|_| !shared.is_empty())?;
    let sides = [0, 1].map(|side| {
        let mut part = with_contours(parts[side], rest[side].members().map(|trace| trace.curve().clone()).collect());
        part.style.fill_rule = FillRule::EvenOdd;
        vec![part]
    });
    let turning = under(rigid, sides, |[a, b]| moves([&a[0], &b[0]], scope.without_turns()));
    let mut settled =
        Move::painted(parts, shared.iter().map(|own| own.paired(&all)).collect(), Some(FillRule::NonZero));
    let has_hole = |forest: &Forest| forest.roots.iter().any(|root| forest.traces[*root].area < 0.0);
    let holds_still =
        |trace: &Trace| still.traces.iter().any(|own| polygon::winding(&trace.points, own.points[0]) != 0);
    if !rest.iter().any(has_hole) && !rest[0].members().any(holds_still) {
        return Some([settled, turning].concat());
    }
    let holes = turning.first()?;
    settled.iter_mut().for_each(|own| own.punch(holes));
    Some(settled)
}

/// Sets aside what two parts share, and searches for the best way to move the rest.
fn ways(parts: [&Part; 2], forests: &[Forest; 2], scope: Scope) -> Vec<Way> {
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
