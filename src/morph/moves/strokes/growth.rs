//! Lines with no partner, which draw themselves on at full width, out of a neighbour if they touch one.

use super::couples::Matching;
use super::strand::{Pen, Strand};
use crate::geom::{Affine2, Contour, Mat2, Vec2, nearest_on_segment};
use crate::morph::auto::{Mirror, Trace, overlay};
use crate::morph::moves::ink::Ink;
use crate::morph::moves::piece::Move;
use crate::shape::{Part, Trim};

/// A ring of a smaller radius than this swells from its centre.
const SMALL_RING: f32 = 0.17;
/// The share of a morph in which a ring that splits closes into two.
const CHORD_SHARE: f32 = 0.3;

/// How some lines appear. Those that do so alike share a part.
#[derive(Clone, Copy, PartialEq)]
struct Entrance {
    /// The end of the morph that has them.
    side: usize,
    /// The share of their length that they are drawn from; `None` if they swell.
    from: Option<f32>,
    /// The share of the morph in which their first dot swells to full width; 0 if something hides that.
    swelling: f32,
}

/// The lines that have partners, as they are at one end.
struct Hosts<'a> {
    ink: Ink<'a>,
    pairs: &'a [[Contour; 2]],
    side: usize,
    reach: f32,
}

impl Hosts<'_> {
    /// If `point` is on one of them, where that place is at the other end.
    fn carry(&self, point: Vec2) -> Option<Vec2> {
        let spot = self.ink.nearest(point, self.reach)?;
        let (trace, other) = (self.ink.traces[spot.trace], &self.pairs[spot.trace][1 - self.side].vertices);
        let station = trace.station(spot.distance);
        let there = other[station.vertex].point_along(other[(station.vertex + 1) % other.len()].at, station.along);
        Some(trace.to_unit().transform_point2(there))
    }
}

/// The loners that need only their vertices moved, and the moves of the others.
pub fn grow(
    matching: &Matching,
    pairs: &[[Contour; 2]],
    inks: &[Ink; 2],
    pen: Pen,
    parts: [&Part; 2],
) -> (Vec<[Contour; 2]>, Vec<Move>) {
    let mut entrances: Vec<(Entrance, Vec<[Contour; 2]>)> = Vec::new();
    for (side, loners) in matching.loners.iter().enumerate() {
        let Some(any) = loners.first() else { continue };
        let traces: Vec<_> = pairs.iter().map(|pair| any.line.of(&pair[side])).collect();
        let hosts = Hosts { ink: Ink::new(&traces), pairs, side, reach: (0.6 * pen.width).clamp(0.005, 0.08) };
        // A stretch that goes from a line opens as a gap, from its middle.
        let halves = |own: &Strand| match own.is_anchored {
            [true, true] => vec![own.cut([0.0, 0.5]), own.cut([0.5, 1.0])],
            _ => vec![own.clone()],
        };
        for strand in loners.iter().flat_map(halves) {
            let from = start(&strand, &hosts, pen);
            let at = |line: &Trace| from.map_or(line.center, |share| line.at(share * line.length()));
            let mut seed = hosts.carry(at(&strand.line)).unwrap_or(at(&strand.line));
            let mirror = matching.mirror.filter(|_| strand.twin.is_some());
            if let Some(mirror) = mirror.filter(|mirror| mirror.offset(side, at(&strand.line)).abs() < 0.01) {
                seed[mirror.axis] = mirror.at[1 - side];
            }
            let image = mirror.map(|mirror| mirror.reflection(1 - side).transform_point2(seed));
            let is_hidden = [seed]
                .into_iter()
                .chain(image)
                .all(|seed| inks[1 - side].nearest(seed, (0.1 * pen.width).clamp(2e-3, 0.02)).is_some());
            let swelling = match strand.line.length() as f32 / pen.width {
                _ if is_hidden || !pen.has_caps && from.is_some() => 0.0,
                ..1.0 => 1.0,
                ..3.0 => 0.4,
                _ if from.is_none() => 0.4,
                _ => 0.15,
            };
            let is_trimmed = pen.is_opaque && !strand.is_straight();
            let entrance = Entrance { side, from: from.filter(|_| is_trimmed).map(|share| share as f32), swelling };
            let twin = strand.twin.as_ref().filter(|_| !strand.is_axial).zip(image);
            let grown = [(&strand.line, seed)].into_iter().chain(twin).map(|(line, seed)| {
                let matrix = if entrance.from.is_some() { Mat2::IDENTITY } else { Mat2::ZERO };
                let map = Affine2::from_mat2_translation(matrix, seed - matrix * at(line));
                let mut pair = [line.curve().clone(), line.curve().clone()];
                pair[1 - side].transform(line.in_shape(map));
                pair
            });
            match entrances.iter_mut().find(|own| own.0 == entrance) {
                Some(own) => own.1.extend(grown),
                None => entrances.push((entrance, grown.collect())),
            }
        }
    }
    let (plain, others): (Vec<_>, Vec<_>) =
        entrances.into_iter().partition(|(own, _)| own.from.is_none() && own.swelling == 0.0);
    let moves = others.into_iter().flat_map(|(entrance, pairs)| {
        Move::painted(parts, pairs, None).into_iter().map(move |own| entrance.applied(own))
    });
    (plain.into_iter().flat_map(|(_, pairs)| pairs).collect(), moves.collect())
}

/// The moves of `pairs`, which are `strand` and its twin on one `side`. Its chords are quickly drawn from
/// where the ring was cut.
pub fn chords(pairs: Vec<[Contour; 2]>, strand: &Strand, side: usize, parts: [&Part; 2]) -> Vec<Move> {
    let lines = [&strand.line].into_iter().chain(&strand.twin).map(|line| &line.curve().vertices);
    let chords = lines.map(|own| [(own[0].at, own[1].at), (own[own.len() - 1].at, own[own.len() - 2].at)]);
    let mut moves = Move::painted(parts, pairs, None);
    let undraw = |key: &mut Part| {
        for (contour, chords) in key.contours.iter_mut().zip(chords.clone()) {
            for ((middle, cut), _) in chords.into_iter().zip(strand.has_chords).filter(|(_, has_chord)| *has_chord) {
                let is_on = |at: Vec2| nearest_on_segment(at, middle, cut).distance(at) < 1e-3 * middle.distance(cut);
                // Two chords may share their middle, so an end is this one's only if it leads to this cut.
                for _end in 0..2 {
                    let mut run = contour.vertices.iter().take_while(|vertex| is_on(vertex.at));
                    let reached = run.position(|vertex| vertex.at.distance(cut) < 1e-3 * middle.distance(cut));
                    contour.vertices[..reached.unwrap_or(0)].iter_mut().for_each(|vertex| vertex.at = cut);
                    contour.reverse();
                }
            }
        }
    };
    moves.iter_mut().for_each(|own| own.change_end(side, CHORD_SHARE, undraw));
    moves
}

impl Entrance {
    fn applied(self, mut own: Move) -> Move {
        if let Some(from) = self.from {
            for (weight, key) in &mut own.keys {
                let gone = (*weight - self.side as f32).abs();
                key.style.trim = Trim { start: from * gone, end: 1.0 - (1.0 - from) * gone, offset: 0.0, each: true };
            }
        }
        if self.swelling > 0.0 {
            own.change_end(1 - self.side, self.swelling, |key| key.style.stroke.width = 0.0);
        }
        own
    }
}

/// The share of its length that a strand is drawn from, or `None` if it is to swell from its centre.
fn start(strand: &Strand, hosts: &Hosts, pen: Pen) -> Option<f64> {
    let (line, ends) = (&strand.line, strand.line.ends());
    if line.closed {
        return (pen.is_round && pen.is_opaque && line.radius > SMALL_RING).then_some(0.0);
    }
    let only = |marks: [bool; 2]| (marks[0] != marks[1]).then_some(f64::from(marks[1]));
    let touches = ends.map(|end| hosts.carry(end).is_some());
    let is_symmetric = |axis: usize| {
        let mirror = Mirror { axis, at: [line.bounds.center()[axis]; 2] };
        overlay(line, line, mirror.reflection(0)).is_some_and(|(_, way)| way < 0.0)
    };
    // Otherwise it is drawn as it would be written.
    let [first, last] = ends.map(|end| end.x + 0.3 * end.y);
    let unattached = if touches == [false; 2] && (0..2).any(is_symmetric) { 0.5 } else { f64::from(last < first) };
    let mirrored = only(strand.is_mirrored).filter(|_| !strand.is_axial);
    Some(only(strand.is_anchored).or(only(touches)).or(mirrored).unwrap_or(unattached))
}
