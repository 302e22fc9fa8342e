//! Moves between two parts that are filled.

mod outline;
mod rows;
mod seams;
mod slash;
mod split;
mod ways;

pub use outline::outline;

use ways::{inks, ways, without};

use super::ink::Ink;
use super::piece::{Move, under, with_contours};
use super::scope::Scope;
use super::{rigid, stretches};
use crate::geom::polygon;
use crate::morph::auto::{self, Forest, Trace, Way};
use crate::shape::{FillRule, Part};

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
