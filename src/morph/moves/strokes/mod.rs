//! Moves between two parts that are only lines. A line keeps its width throughout.

mod couples;
mod growth;
mod strand;
mod weld;

use strand::{Pen, Strand};

use super::ink::{self, Ink};
use super::piece::{Move, under, with_contours};
use super::rigid;
use super::scope::Scope;
use super::stretches::{self, Stretch};
use crate::geom::{Contour, Vec2};
use crate::morph::auto::{self, Trace};
use crate::morph::styles::is_opaque;
use crate::morph::turn::Turn;
use crate::shape::{Cap, Join, Part, Units};

/// With more lines than this on a side, each is simply paired with the nearest.
const MOST_LINES: usize = 160;
/// A line that turns by less loses too little length on a straight way for that to show.
const LEAST_TURN: f32 = 0.55;

/// `None` if there are too many lines. One part may have none.
pub fn moves(parts: [&Part; 2], scope: Scope) -> Option<Vec<Move>> {
    parts.iter().all(|part| part.contours.len() <= MOST_LINES).then_some(())?;
    let (to_unit, strokes) = (auto::to_unit(parts), parts.map(|part| &part.style.stroke));
    let widths = strokes.map(|own| if own.units == Units::Shape { own.width * to_unit.matrix2.x_axis.x } else { 0.01 });
    let pen = Pen {
        width: widths[0].min(widths[1]),
        is_round: strokes.iter().all(|own| own.cap == Cap::Round && own.join == Join::Round),
        has_caps: strokes.iter().any(|own| own.cap != Cap::Butt),
        is_opaque: parts.iter().all(|part| is_opaque(part)),
    };
    let traces = parts.map(|part| {
        let lines = if pen.is_round { weld::touching(&part.contours, to_unit) } else { part.contours.clone() };
        ink::traces(&[with_contours(part, lines)], to_unit)
    });
    let inks = traces.each_ref().map(Ink::new);
    let shared = stretches::shared(&inks, false);
    if let Some(moves) = scope.may_turn.then(|| turning(parts, &inks, &shared, scope)).flatten() {
        return Some(moves);
    }
    let mut pairs: Vec<_> = shared.iter().map(|stretch| stretch.paired(&inks)).collect();
    let rest = [0, 1].map(|side| leftovers(&traces[side], &shared, side));
    let rest_inks = rest.each_ref().map(|strands| Ink::new(strands.iter().map(|strand| &strand.line)));
    let mirrors = Some(ink::mirrors(&inks)).filter(|own| !own.is_empty()).unwrap_or_else(|| ink::mirrors(&rest_inks));
    let matching = couples::best(&rest, &mirrors, &inks, stretches::share(&shared, &inks) as f32, pen);
    let mut moves = Vec::new();
    for couple in &matching.couples {
        let own = couples::paired(couple, pen, scope.effort);
        match couple.iter().position(|strand| strand.has_chords != [false; 2]) {
            Some(side) => moves.extend(growth::chords(own, &couple[side], side, parts)),
            None => pairs.extend(own),
        }
    }
    let pairs = weld::paired(pairs, &traces, pen.is_round);
    let (mut straight, drawn) = growth::grow(&matching, &pairs, &inks, pen, parts);

    for (index, pair) in pairs.iter().enumerate() {
        let may_turn = scope.may_turn && pen.is_opaque && !weld::is_held(&pairs, index, to_unit);
        match may_turn.then(|| turn_of(pair)).flatten() {
            Some(turn) => {
                let mut pair = pair.clone();
                pair[1].transform(turn.at(1.0).inverse());
                let [before, mut after] = parts.map(|part| with_contours(part, Vec::new()));
                after.transform(turn.at(1.0).inverse());
                let painted = Move::painted([&before, &after], vec![pair], None);
                moves.extend(painted.into_iter().map(|own| Move { turn: Some(turn), ..own }));
            }
            None => straight.push(pair.clone()),
        }
    }
    Some([Move::painted(parts, straight, None), moves, drawn].concat())
}

/// The moves, if all but the lines that stay whole can turn or flip as one.
fn turning(parts: [&Part; 2], inks: &[Ink; 2], shared: &[Stretch], scope: Scope) -> Option<Vec<Move>> {
    let whole = || shared.iter().filter(|stretch| stretch.is_whole);
    let rest = [0, 1].map(|side| {
        let is_left = |index: &usize| whole().all(|stretch| stretch.traces[side] != *index);
        Ink::new((0..inks[side].traces.len()).filter(is_left).map(|index| inks[side].traces[index]))
    });
    let partial: Vec<_> = shared.iter().copied().filter(|stretch| !stretch.is_whole).collect();
    (stretches::share(&partial, &rest) < 0.4).then_some(())?;
    let rigid = rigid::of_piece(&rest, &Ink::new(whole().map(|stretch| inks[0].traces[stretch.traces[0]])))?;
    let curves = |side: usize| rest[side].traces.iter().map(|trace| trace.curve().clone()).collect();
    let sides = [0, 1].map(|side| vec![with_contours(parts[side], curves(side))]);
    let turning = under(rigid, sides, |[a, b]| moves([&a[0], &b[0]], scope.without_turns()).unwrap_or_default());
    Some([Move::painted(parts, whole().map(|stretch| stretch.paired(inks)).collect(), None), turning].concat())
}

/// What `shared` leaves of the traces of one side.
fn leftovers(traces: &[Trace], shared: &[Stretch], side: usize) -> Vec<Strand> {
    let mut strands = Vec::new();
    for (index, trace) in traces.iter().enumerate() {
        let mut spans: Vec<_> =
            shared.iter().filter(|own| own.traces[side] == index).map(|own| own.spans[side]).collect();
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else {
            strands.push(Strand::new(trace.clone(), [false; 2]));
            continue;
        };
        let outer = match trace.closed {
            true => vec![(last[1], first[0] + trace.length(), [true; 2])],
            false => vec![(0.0, first[0], [false, true]), (last[1], trace.length(), [true, false])],
        };
        let gaps = spans.windows(2).map(|pair| (pair[0][1], pair[1][0], [true; 2])).chain(outer);
        let gaps = gaps.filter(|(from, to, _)| to - from > 1e-5);
        strands.extend(gaps.map(|(from, to, is_anchored)| Strand::new(trace.of(&trace.slice(from, to)), is_anchored)));
    }
    strands
}

/// The turn that best takes one line to its partner (Procrustes' fit), if little else changes.
fn turn_of(pair: &[Contour; 2]) -> Option<Turn> {
    let points = pair.each_ref().map(|line| {
        let middles = line.edges().map(|(from, to)| from.point_along(to.at, 0.5));
        line.vertices.iter().map(|vertex| vertex.at).chain(middles).collect::<Vec<_>>()
    });
    let centers = points.each_ref().map(|points| points.iter().sum::<Vec2>() / points.len() as f32);
    let (mut product, mut squares) = (Vec2::ZERO, Vec2::ZERO);
    for (a, b) in points[0].iter().zip(&points[1]).map(|(a, b)| (*a - centers[0], *b - centers[1])) {
        product += Vec2::new(a.dot(b), a.perp_dot(b));
        squares += Vec2::new(a.length_squared(), b.length_squared());
    }
    let is_rigid = product.length_squared() > 0.9 * squares.element_product();
    let is_plain =
        (LEAST_TURN..1.75).contains(&product.to_angle().abs()) && squares.min_element() > 0.05 * squares.max_element();
    (is_rigid && is_plain).then(|| Turn {
        origin: centers[0],
        angle: product.to_angle(),
        shift: centers[1] - centers[0],
    })
}
