//! Decides how one figure moves into another, as the eye expects.
//!
//! In order: a drawing that is the other turned or flipped does just that ([`rigid`]). Otherwise its
//! parts are partnered, and between two partners what they share stays still ([`stretches`]), what
//! is left turns if it can, and a mirror line that both have lasts. [`strokes`] and [`fills`] do the rest.

mod fills;
mod ink;
mod islands;
mod piece;
mod rigid;
mod scope;
mod stretches;
mod strokes;

use std::collections::HashSet;

use ink::{Ink, traces};
pub use piece::Move;
use piece::{Rigid, is_free, under};
use scope::Scope;

use super::auto::{self, Effort};
use super::parts::{self, Link};
use super::{join, merge};
use crate::shape::{Figure, Pairing, Part, PartKind};

/// The share of a morph over which the hidden lower copy of a part fades, so that its edge does not show.
const LOWER_FADE: f32 = 0.15;

/// Whether [`between`] has any choice to make. Copies are of a whole figure, which must then stay in one piece.
pub fn applies(a: &Figure, b: &Figure) -> bool {
    let is_single = |figure: &Figure| figure.copies.count == 0.0;
    let has_choice = a
        .parts
        .iter()
        .chain(&b.parts)
        .any(|part| !parts::is_listed(part) && (part.kind == PartKind::Path || part.pairing.is_some()));
    is_single(a) && is_single(b) && has_choice && !parts::all_by_index(a, b) && a.parts != b.parts
}

/// The moves from `a` to `b`, in painter's order.
pub fn between(a: &Figure, b: &Figure) -> Vec<Move> {
    let sides = [(a, b), (b, a)].map(|(own, other)| {
        let ids: HashSet<_> = other.parts.iter().filter_map(|part| part.id.as_ref()).collect();
        let is_spoken_for = |part: &Part| part.id.as_ref().is_some_and(|id| ids.contains(id));
        merge::drawing(&own.parts, is_spoken_for)
    });
    let scope = Scope {
        effort: Effort::shared(1, sides.iter().map(|parts| contours(parts)).min().unwrap_or(0)),
        may_turn: true,
    };
    match whole_motion(&sides) {
        Some(rigid) => under(rigid, sides, |mut sides| {
            // Any pins have had their way.
            sides.iter_mut().flatten().for_each(|part| part.pins.clear());
            arrange(sides, scope.without_turns())
        }),
        None => arrange(sides, scope),
    }
}

fn contours(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.contours.len()).sum()
}

/// One rigid motion of everything, unless ids or pins say otherwise.
fn whole_motion(sides: &[Vec<Part>; 2]) -> Option<Rigid> {
    let is_listed = sides[0].iter().zip(&sides[1]).any(|(a, b)| parts::by_index(a, b));
    let can_turn = |parts: &Vec<Part>| contours(parts) > 0 && parts.iter().all(|part| part.kind != PartKind::Triangles);
    (!is_listed && sides.iter().all(can_turn)).then_some(())?;
    let is_single = |parts: &Vec<Part>| matches!(&parts[..], [only] if only.pins.is_empty());
    let to_unit = auto::to_unit(sides.iter().flatten());
    let traces = sides.each_ref().map(|parts| traces(parts, to_unit));
    let inks = traces.each_ref().map(Ink::new);
    let rigid = rigid::of_whole(&inks).or_else(|| rigid::shift(&inks).filter(|_| sides.iter().all(is_single)))?;
    let map = match rigid {
        Rigid::Turn(turn) => turn.at(1.0),
        Rigid::Straight(map) => map,
    };
    let agree = |a, b| to_unit.transform_vector2(map.transform_point2(a) - b).length() < 0.12;
    let pins = |side: usize| sides[side].iter().flat_map(|part| &part.pins);
    let pins_agree = pins(0).all(|a| pins(1).all(|b| a.0 != b.0 || agree(a.1, b.1)));
    let ids_agree = sides[0].iter().filter(|a| a.id.is_some()).take(256).all(|a| {
        let mut moved = a.clone();
        moved.transform(map);
        let is_there =
            |b: &Part| to_unit.transform_vector2(moved.bounds().center() - b.bounds().center()).length() < 0.12;
        sides[1].iter().filter(|b| b.id == a.id).all(is_there)
    });
    (pins_agree && ids_agree).then_some(rigid)
}

fn arrange(sides: [Vec<Part>; 2], scope: Scope) -> Vec<Move> {
    let goes_by_looks = sides.iter().flatten().any(|part| part.pairing == Some(Pairing::Auto));
    if let [[a], [b]] = sides.each_ref().map(|parts| &parts[..])
        && (goes_by_looks || a.id == b.id)
    {
        return partners([a, b], scope);
    }
    let sides = islands::separated(sides);
    let lists = sides.each_ref().map(|parts| parts.iter().collect::<Vec<_>>());
    let links = parts::link(&lists[0], &lists[1], true);
    let couples = links.iter().filter_map(Link::couple).count();
    let effort = Effort::shared(1, contours(&sides[0]).min(contours(&sides[1]))).divided(couples * couples.isqrt());
    let mut arranged: Vec<Vec<Move>> = Vec::new();
    let upper: HashSet<_> =
        links.iter().filter(|link| matches!(link, Link::Both(_, _, Some(0)))).filter_map(Link::couple).collect();
    for link in &links {
        let Link::Both(a, b, hidden) = *link else {
            arranged.push(Vec::new());
            continue;
        };
        let (pair, scope) = ([lists[0][a], lists[1][b]], Scope { effort, ..scope });
        let mut moves = match piece_motion(pair, scope) {
            Some(rigid) => under(rigid, pair.map(|part| vec![part.clone()]), |[a, b]| {
                partners([&a[0], &b[0]], scope.without_turns())
            }),
            None => partners(pair, scope),
        };
        let fade = hidden.map(|side| (side, 1.0)).or(upper.contains(&[a, b]).then_some((1, LOWER_FADE)));
        for (own, (side, share)) in moves.iter_mut().zip(fade.into_iter().cycle()) {
            own.fade(side, share);
        }
        arranged.push(moves);
    }
    islands::add_loners(&links, &lists, &mut arranged, Scope { effort, ..scope });
    arranged.concat()
}

/// The turn of one part among others.
fn piece_motion(parts: [&Part; 2], scope: Scope) -> Option<Rigid> {
    (scope.may_turn && are_free(parts) && parts.iter().all(|part| part.style.fill.is_some())).then_some(())?;
    let to_unit = auto::to_unit(parts);
    let traces = parts.map(|part| traces(std::slice::from_ref(part), to_unit));
    rigid::of_piece(&traces.each_ref().map(Ink::new), &Ink::new([])).filter(|rigid| matches!(rigid, Rigid::Turn(_)))
}

fn are_free([a, b]: [&Part; 2]) -> bool {
    is_free(a) && is_free(b) && !parts::share_a_pin(a, b) && !parts::by_index(a, b)
}

/// The moves from one part to its partner.
fn partners(parts: [&Part; 2], scope: Scope) -> Vec<Move> {
    let paints = parts.map(|part| (part.style.fill.is_some(), part.style.border.is_some()));
    let is_closed = |part: &&Part| part.style.border.is_none() || part.contours.iter().all(|contour| contour.closed);
    let moves = match paints {
        _ if !are_free(parts) => None,
        [(false, true), (false, true)] => strokes::moves(parts, scope),
        [(false, true), (true, false)] => fills::outline(parts[0]).map(|line| fills::moves([&line, parts[1]], scope)),
        [(true, false), (false, true)] => fills::outline(parts[1]).map(|line| fills::moves([parts[0], &line], scope)),
        _ => parts.iter().all(is_closed).then(|| fills::moves(parts, scope)),
    };
    moves.unwrap_or_else(|| {
        let [before, after] = parts.map(|part| vec![part.clone()]);
        join::blend(before, after, scope.effort).into_iter().map(Move::straight).collect()
    })
}
