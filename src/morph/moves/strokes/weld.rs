//! Joins lines whose ends meet.

use crate::geom::{Affine2, Contour, Vec2};
use crate::morph::auto::Trace;
use crate::morph::moves::piece::chained;

/// Ends this near meet.
const NEAR: f32 = 2e-3;

/// Where one end of an open pair is at both ends of the morph, in the unit square.
fn end(pair: &[Contour; 2], end: usize, to_unit: Affine2) -> Option<[Vec2; 2]> {
    let at = |line: &Contour| to_unit.transform_point2(line.vertices[end * (line.vertices.len() - 1)].at);
    (!pair[0].closed).then(|| pair.each_ref().map(at))
}

fn meet(a: [Vec2; 2], b: [Vec2; 2]) -> bool {
    (0..2).all(|side| a[side].distance(b[side]) < NEAR)
}

/// Joins the ends that meet throughout, at the places that `may_join` allows.
fn joined(pairs: Vec<[Contour; 2]>, to_unit: Affine2, may_join: impl Fn([Vec2; 2]) -> bool) -> Vec<[Contour; 2]> {
    let (mut waiting, mut done) = (pairs, Vec::new());
    waiting.reverse();
    while let Some(mut pair) = waiting.pop() {
        for _end in 0..2 {
            while let Some(tail) = end(&pair, 1, to_unit).filter(|tail| may_join(*tail)) {
                let meets = |other: &[Contour; 2], which| end(other, which, to_unit).is_some_and(|own| meet(own, tail));
                let extent = |line: &Contour| to_unit.transform_vector2(line.bounds().size()).max_element();
                if meets(&pair, 0) && pair[0].vertices.len() > 2 && pair.iter().any(|line| extent(line) > 10.0 * NEAR) {
                    pair = chained([pair], true);
                    break;
                }
                let Some(next) = waiting.iter().position(|other| meets(other, 0) || meets(other, 1)) else { break };
                let mut next = waiting.remove(next);
                if !meets(&next, 0) {
                    next.iter_mut().for_each(Contour::reverse);
                }
                pair = chained([pair, next], false);
            }
            pair.iter_mut().filter(|line| !line.closed).for_each(Contour::reverse);
        }
        done.push(pair);
    }
    done
}

/// `lines`, with those joined that meet end to end where no third one ends.
pub fn touching(lines: &[Contour], to_unit: Affine2) -> Vec<Contour> {
    let pairs: Vec<_> = lines.iter().map(|line| [line.clone(), line.clone()]).collect();
    let ends: Vec<_> = pairs.iter().flat_map(|pair| [0, 1].map(|which| end(pair, which, to_unit))).flatten().collect();
    let is_plain = |place| ends.iter().filter(|own| meet(**own, place)).count() == 2;
    joined(pairs, to_unit, is_plain).into_iter().map(|[line, _]| line).collect()
}

/// Joins again what was cut from `traces`. Unless the pen `is_round`, a join would show, and is made only
/// where both ends of the morph have one.
pub fn paired(pairs: Vec<[Contour; 2]>, traces: &[Vec<Trace>; 2], is_round: bool) -> Vec<[Contour; 2]> {
    let Some(any) = traces.iter().flatten().next() else { return pairs };
    joined(pairs, any.to_unit(), |place| {
        let was_cut = |side: usize| {
            let open = traces[side].iter().filter(|trace| !trace.closed);
            open.flat_map(Trace::ends).all(|end| end.distance(place[side]) >= NEAR)
        };
        if is_round { was_cut(0) || was_cut(1) } else { was_cut(0) && was_cut(1) }
    })
}

/// Whether an end of one pair stays on a vertex of another, from which turning would pull it.
pub fn is_held(pairs: &[[Contour; 2]], index: usize, to_unit: Affine2) -> bool {
    let holds = |holder: usize, held: usize| {
        let vertices = pairs[holder][0].vertices.iter().zip(&pairs[holder][1].vertices);
        let mut places = vertices.map(|(a, b)| [a, b].map(|vertex| to_unit.transform_point2(vertex.at)));
        let ends = [0, 1].map(|which| end(&pairs[held], which, to_unit));
        places.any(|place| ends.iter().flatten().any(|own| meet(*own, place)))
    };
    (0..pairs.len()).any(|other| other != index && (holds(other, index) || holds(index, other)))
}
