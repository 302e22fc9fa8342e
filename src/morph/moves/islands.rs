//! The pieces of a drawing of many parts, and what becomes of those that have no partner.

use std::collections::HashSet;

use super::piece::{Move, is_free, with_contours};
use super::scope::Scope;
use super::strokes;
use crate::geom::{Vec2, polygon};
use crate::morph::auto::{self, Forest};
use crate::morph::parts::Link;
use crate::morph::route;
use crate::shape::{Pairing, Part};

/// A part of more islands than this is a texture, and stays whole.
const MOST_ISLANDS: usize = 24;
/// How many of the parts under a loner are tried as its host.
const MOST_HOSTS: usize = 200;

/// Makes a part of each solid with its holes, since a drawing's brows and mouth may well be one path.
pub fn separated(sides: [Vec<Part>; 2]) -> [Vec<Part>; 2] {
    let ids = sides.each_ref().map(|parts| parts.iter().filter_map(|part| part.id.clone()).collect::<HashSet<_>>());
    let islands = |part: Part| {
        let is_spoken_for = part.id.as_ref().is_some_and(|id| ids.iter().all(|ids| ids.contains(id)));
        let is_loose = part.pairing == Some(Pairing::Auto) && part.pins.is_empty() && is_free(&part) && !is_spoken_for;
        if !is_loose || part.style.border.is_some() || part.contours.len() < 2 {
            return vec![part];
        }
        let forest = Forest::new(&part, auto::to_unit([&part]), true);
        if !forest.is_plain || forest.roots.len() > MOST_ISLANDS {
            return vec![part];
        }
        let family = |root: &usize| forest.family(*root).into_iter().map(|own| part.contours[own].clone()).collect();
        forest.roots.iter().map(|root| with_contours(&part, family(root))).collect()
    };
    sides.map(|parts| parts.into_iter().flat_map(islands).collect())
}

/// Fills in the moves of the `links` that have one part. A line draws itself on. Anything else grows
/// from a point, which moves with the part that it lies on.
pub fn add_loners(links: &[Link], parts: &[Vec<&Part>; 2], arranged: &mut [Vec<Move>], scope: Scope) {
    let mut hosts: Vec<[Vec<Vec2>; 2]> = Vec::new();
    let has_loners = links.iter().any(|link| link.couple().is_none());
    for (link, moves) in links.iter().zip(arranged).filter(|_| has_loners) {
        let (side, part) = match *link {
            Link::Before(index) => (0, parts[0][index]),
            Link::After(index) => (1, parts[1][index]),
            Link::Both(..) => {
                hosts.extend(moves.first().and_then(outline));
                continue;
            }
        };
        let (empty, center) = (with_contours(part, Vec::new()), part.bounds().center());
        let is_drawing = part.pairing == Some(Pairing::Auto);
        let is_line = is_drawing && is_free(part) && part.style.fill.is_none();
        let drawn = is_line.then(|| strokes::moves(if side == 0 { [part, &empty] } else { [&empty, part] }, scope));
        *moves = drawn.flatten().unwrap_or_else(|| {
            let mut under = hosts.iter().rev().take(MOST_HOSTS).filter(|_| is_drawing);
            let host = under.clone().find(|host| polygon::winding(&host[side], center) != 0).or_else(|| {
                let gap = |host: &[Vec<Vec2>; 2]| {
                    host[side].iter().map(|at| at.distance_squared(center)).fold(f32::MAX, f32::min)
                };
                under
                    .by_ref()
                    .min_by(|a, b| gap(a).total_cmp(&gap(b)))
                    .filter(|host| gap(host) < part.bounds().size().length_squared())
            });
            let mut keys =
                vec![part.clone(), route::seed(part, host.map_or(center, |host| carried(host, side, center)))];
            keys.rotate_left(side);
            vec![Move::straight(keys)]
        });
    }
}

/// Points around the first contour of a filled move, at both ends.
fn outline(own: &Move) -> Option<[Vec<Vec2>; 2]> {
    own.keys[0].1.style.fill.as_ref()?;
    let [before, after] = [0.0, 1.0].map(|weight| {
        let contour = own.at(weight).contours.into_iter().next()?;
        let edges = contour.edges().step_by(contour.vertices.len().div_ceil(64));
        Some(edges.flat_map(|(from, to)| [0.0, 0.33, 0.67].map(|along| from.point_along(to.at, along))).collect())
    });
    Some([before?, after?])
}

/// Where `point` goes as a mean of the host's own points, of which the nearest count most.
fn carried(host: &[Vec<Vec2>; 2], side: usize, point: Vec2) -> Vec2 {
    let (own, other) = (&host[side], &host[1 - side]);
    let weight = |index: usize| {
        let span = own[(index + 1) % own.len()].distance(own[(index + own.len() - 1) % own.len()]);
        span / own[index].distance_squared(point).max(1e-12)
    };
    let moved = (0..own.len()).map(|index| (other[index] - own[index]) * weight(index)).sum::<Vec2>();
    Some(point + moved / (0..own.len()).map(weight).sum::<f32>()).filter(|at| at.is_finite()).unwrap_or(point)
}
