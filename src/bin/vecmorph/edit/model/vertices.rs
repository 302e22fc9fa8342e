//! Edits of the vertices and parts of one layer.

use std::collections::{BTreeSet, HashSet};

use vecmorph::geom::{Contour, Vertex};
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Paint, Pairing, Part, PartKind};

use super::keyframes::structure;
use super::partners::{self, Origins};
use super::{Place, Places, tidier};

/// A part, by the indices of its keyframe and itself.
pub type Slot = (usize, usize);
/// Whether an edit may spread to a part in another keyframe.
pub type Reach<'a> = &'a dyn Fn(Slot) -> bool;

pub fn all(parts: &[Part]) -> impl Iterator<Item = (Place, &Vertex)> {
    parts.iter().enumerate().flat_map(|(index, part)| of_part(index, part))
}

fn of_part(index: usize, part: &Part) -> impl Iterator<Item = (Place, &Vertex)> {
    let contours = part.contours.iter().enumerate();
    contours.flat_map(move |(contour, own)| {
        own.vertices.iter().enumerate().map(move |(vertex, own)| ([index, contour, vertex], own))
    })
}

pub fn get(parts: &[Part], [part, contour, vertex]: Place) -> Option<&Vertex> {
    parts.get(part)?.contours.get(contour)?.vertices.get(vertex)
}

pub fn get_mut(parts: &mut [Part], [part, contour, vertex]: Place) -> Option<&mut Vertex> {
    parts.get_mut(part)?.contours.get_mut(contour)?.vertices.get_mut(vertex)
}

pub fn whole_part(parts: &[Part], part: usize) -> Places {
    of_part(part, &parts[part]).map(|(place, _)| place).collect()
}

/// The parts that have any of `places`, in order.
pub fn parts_of(places: &Places) -> Vec<usize> {
    let mut parts: Vec<_> = places.iter().map(|place| place[0]).collect();
    parts.dedup();
    parts
}

pub fn is_whole(part: &Part, index: usize, places: &Places) -> bool {
    places.range([index, 0, 0]..[index + 1, 0, 0]).count() == part.vertex_count()
}

/// Of those vertices, and of the curves between them.
pub fn bounds(figure: &Figure, places: &Places) -> Rect {
    let along_edge = |&[part, contour, index]: &Place| {
        let own = &figure.parts.get(part)?.contours.get(contour)?.vertices;
        let (from, next) = (*own.get(index)?, (index + 1) % own.len());
        let steps = if !from.is_straight() && places.contains(&[part, contour, next]) { 16 } else { 1 };
        Some((0..steps).map(move |step| from.point_along(own[next].at, step as f32 / steps as f32)))
    };
    Rect::around(places.iter().filter_map(along_edge).flatten())
}

/// The nearest edge to `point`: the vertex that it leaves, how far along it is, and where.
pub fn nearest_edge(parts: &[Part], point: Vec2) -> Option<(Place, f32, Vec2)> {
    let on_edge = |([part, contour, index], from): (Place, &Vertex)| {
        let (own, is_mesh) = (&parts[part].contours[contour], parts[part].kind == PartKind::Triangles);
        let next = if is_mesh { index / 3 * 3 + (index + 1) % 3 } else { (index + 1) % own.vertices.len() };
        let to = own.vertices.get(next).filter(|_| own.closed || next > 0)?.at;
        let straight = ((point - from.at).dot(to - from.at) / from.at.distance_squared(to).max(1e-20)).clamp(0.0, 1.0);
        let shares = (0..=if from.is_straight() { 0 } else { 48 })
            .map(|step| if from.is_straight() { straight } else { step as f32 / 48.0 });
        let places = shares.map(|along| ([part, contour, index], along, from.point_along(to, along)));
        places.min_by(|a, b| a.2.distance(point).total_cmp(&b.2.distance(point)))
    };
    all(parts).filter_map(on_edge).min_by(|a, b| a.2.distance(point).total_cmp(&b.2.distance(point)))
}

/// `places` with every vertex of a mesh that lies on one of them in that mesh.
pub fn welded(parts: &[Part], places: &Places) -> Places {
    let key = |(place, vertex): (Place, &Vertex)| (place[0], (vertex.at + 0.0).to_array().map(f32::to_bits));
    let meshes = parts.iter().enumerate().filter(|(_, part)| part.kind == PartKind::Triangles);
    let in_meshes = || meshes.clone().flat_map(|(index, part)| of_part(index, part));
    let taken: BTreeSet<_> = in_meshes().filter(|(place, _)| places.contains(place)).map(key).collect();
    let mut welded = places.clone();
    welded.extend(in_meshes().filter(|entry| taken.contains(&key(*entry))).map(|(place, _)| place));
    welded
}

pub fn set_handles(vertex: &mut Vertex, end: Vec2, handles: [Vec2; 2]) {
    let straight = Vertex::new(vertex.at).handles(end);
    vertex.handle_offsets = [handles[0] - straight[0], handles[1] - straight[1]];
}

/// Moves vertices with their handles. A whole part takes its paints and pins along, and the width of a border
/// that is in the shape's units.
pub fn transform(parts: &mut [Part], places: &Places, by: Affine2, unit: f32) {
    let tidy = tidier(unit);
    for index in parts_of(places) {
        let Some(part) = parts.get_mut(index) else { break };
        let (is_whole, mut contours) = (is_whole(part, index, places), std::mem::take(&mut part.contours));
        if is_whole {
            let width = part.style.stroke.width;
            part.transform(by);
            let new = &mut part.style.stroke.width;
            *new = if (*new / width - 1.0).abs() < 1e-4 { width } else { tidier(0.1 * unit)(Vec2::X * *new).x };
            part.pins.iter_mut().for_each(|(_, at)| *at = tidy(*at));
            for paint in [&mut part.style.fill, &mut part.style.border] {
                if let Some(Paint::Gradient(gradient)) = paint {
                    **gradient = gradient.clone().simplified();
                    (gradient.start, gradient.end) = (tidy(gradient.start), tidy(gradient.end));
                }
            }
        }
        for (contour, own) in contours.iter_mut().enumerate() {
            let (old, count) = (own.vertices.clone(), own.vertices.len());
            let is_taken = |vertex: usize| is_whole || places.contains(&[index, contour, vertex]);
            let moved = |vertex, point| if is_taken(vertex) { tidy(by.transform_point2(point)) } else { point };
            for (vertex, own) in own.vertices.iter_mut().enumerate() {
                let next = (vertex + 1) % count;
                own.at = moved(vertex, own.at);
                if !own.is_straight() && (is_taken(vertex) || is_taken(next)) {
                    let [first, second] = old[vertex].handles(old[next].at);
                    set_handles(own, moved(next, old[next].at), [moved(vertex, first), moved(next, second)]);
                }
            }
        }
        part.contours = contours;
    }
}

/// Puts one of the two handles of the edge that leaves a vertex at `to`.
pub fn move_handle(parts: &mut [Part], [part, contour, vertex]: Place, which: usize, to: Vec2) {
    let part = &mut parts[part];
    let vertices = &mut part.contours[contour].vertices;
    let end = vertices[(vertex + 1) % vertices.len()].at;
    let mut handles = vertices[vertex].handles(end);
    handles[which] = to;
    set_handles(&mut vertices[vertex], end, handles);
    part.kind = PartKind::Path;
}

/// For each of some parts of a keyframe: itself, and those of its partners within `reach` that have the same structure.
fn matched(figures: &[&mut Figure], frame: usize, parts: &[usize], reach: Reach) -> Vec<Vec<Slot>> {
    let figures: Vec<&Figure> = figures.iter().map(|figure| &**figure).collect();
    let structure_of = |(frame, part): Slot| structure(&figures[frame].parts[part]);
    let is_reached = |other: &Slot| other.0 != frame && reach(*other);
    let follows = |part: usize, other: Slot| is_reached(&other) && structure_of(other) == structure_of((frame, part));
    // Finding partners can take as long as pairing does, so it is done only if any part could follow.
    let all = figures.iter().enumerate().flat_map(|(frame, own)| (0..own.parts.len()).map(move |part| (frame, part)));
    let others: HashSet<_> = all.filter(is_reached).map(structure_of).collect();
    let is_needed = parts.iter().any(|part| others.contains(&structure_of((frame, *part))));
    let chains = if is_needed { partners::of(&figures, frame, parts) } else { vec![Vec::new(); parts.len()] };
    let followers = |(chain, part): (Vec<Slot>, &usize)| {
        chain.into_iter().filter(|other| follows(*part, *other)).chain([(frame, *part)]).collect()
    };
    chains.into_iter().zip(parts).map(followers).collect()
}

/// Adds a vertex `along` the edge that leaves `place`; in a mesh, by cutting that triangle in two.
pub fn insert(
    mut figures: Vec<&mut Figure>,
    frame: usize,
    [part, contour, vertex]: Place,
    along: f32,
    reach: Reach,
) -> Place {
    let mut added = vertex + 1;
    for (frame, part) in matched(&figures, frame, &[part], reach).concat() {
        let part = &mut figures[frame].parts[part];
        let contour = &mut part.contours[contour];
        if part.kind == PartKind::Triangles {
            let [a, b, c] = [0, 1, 2].map(|corner| vertex / 3 * 3 + (vertex + corner) % 3);
            let middle = vecmorph::keyframes::mix(contour.vertices[a], contour.vertices[b], along);
            let far = std::mem::replace(&mut contour.vertices[b], middle);
            contour.vertices.extend([middle, far, contour.vertices[c]]);
            added = b;
        } else {
            contour.split_edge(vertex, along);
        }
    }
    [part, contour, added]
}

/// Goes on from one end of an open contour along `tail`, whose first vertex is that end. A closed `tail` ends at
/// the other end. Partners get as many vertices, all at their own end.
pub fn extend(mut figures: Vec<&mut Figure>, frame: usize, [part, contour, end]: Place, tail: &Contour, reach: Reach) {
    for slot in matched(&figures, frame, &[part], reach).concat() {
        let part = &mut figures[slot.0].parts[slot.1];
        let own = &mut part.contours[contour];
        (end == 0).then(|| own.reverse());
        let Some(last) = own.vertices.pop() else { continue };
        let kept = &tail.vertices[..tail.vertices.len() - usize::from(tail.closed)];
        let vertex = |new: &Vertex| {
            if slot.0 == frame { Vertex { at: new.at, handle_offsets: new.handle_offsets, ..last } } else { last }
        };
        own.vertices.extend(kept.iter().map(vertex));
        own.closed = tail.closed;
        (end == 0).then(|| own.reverse());
        if !own.vertices.iter().all(Vertex::is_straight) {
            part.kind = PartKind::Path;
        }
    }
}

/// Deletes vertices, the triangles that they are in, and whatever is left with too few. A whole part goes from
/// its partners' keyframes too only if `takes_partners`; otherwise they grow from nothing.
pub fn delete(
    mut figures: Vec<&mut Figure>,
    frame: usize,
    places: &Places,
    reach: Reach,
    takes_partners: bool,
) -> Origins {
    let (parts, mut origins) =
        (parts_of(places), partners::in_place(&Vec::from_iter(figures.iter().map(|own| &**own))));
    let mut emptied = BTreeSet::new();
    for (slots, index) in matched(&figures, frame, &parts, reach).into_iter().zip(parts) {
        let stays_here = !takes_partners && is_whole(&figures[frame].parts[index], index, places);
        for slot in slots.into_iter().filter(|slot| slot.0 == frame || !stays_here) {
            let part = &mut figures[slot.0].parts[slot.1];
            let group = if part.kind == PartKind::Triangles { 3 } else { 1 };
            for (contour, own) in part.contours.iter_mut().enumerate() {
                let is_kept = |vertex: &usize| {
                    (0..group).all(|corner| !places.contains(&[index, contour, vertex / group * group + corner]))
                };
                own.vertices = (0..own.vertices.len()).filter(is_kept).map(|vertex| own.vertices[vertex]).collect();
                own.vertices
                    .last_mut()
                    .filter(|_| !own.closed)
                    .into_iter()
                    .for_each(|last| last.handle_offsets = [Vec2::ZERO; 2]);
            }
            part.contours.retain(|contour| contour.vertices.len() > 1);
            emptied.extend(part.contours.is_empty().then_some(slot));
        }
    }
    for (frame, (figure, origins)) in figures.iter_mut().zip(&mut origins).enumerate() {
        let mut indices = 0..;
        figure.parts.retain(|_| !emptied.contains(&(frame, indices.next().unwrap_or_default())));
        origins.retain(|part| !emptied.contains(&(frame, *part)));
    }
    origins
}

/// Has two parts of a keyframe change places in the order of drawing.
pub fn swap(mut figures: Vec<&mut Figure>, frame: usize, [a, b]: [usize; 2]) -> Origins {
    let mut origins = partners::in_place(&Vec::from_iter(figures.iter().map(|own| &**own)));
    figures[frame].parts.swap(a, b);
    origins[frame].swap(a, b);
    origins
}

/// Pins a place in one keyframe to a place in another, in place of any pin between them that is within `reach`
/// of the first place.
pub fn pin(mut figures: Vec<&mut Figure>, ends: [(Slot, Vec2); 2], reach: f32) {
    let pins = |(frame, part): Slot| {
        figures.get(frame).and_then(|own| own.parts.get(part)).into_iter().flat_map(|part| &part.pins)
    };
    let is_shared = |name: &String| pins(ends[1].0).any(|other| other.0 == *name);
    let known =
        pins(ends[0].0).find(|(name, at)| at.distance(ends[0].1) <= reach && is_shared(name)).map(|pin| pin.0.clone());
    let is_taken =
        |name: &String| figures.iter().flat_map(|own| &own.parts).flat_map(|part| &part.pins).any(|pin| pin.0 == *name);
    let name = known
        .or_else(|| (1..).map(|number| format!("pin{number}")).find(|name| !is_taken(name)))
        .expect("some number is free");
    for ((frame, part), at) in ends {
        if let Some(part) = figures.get_mut(frame).and_then(|figure| figure.parts.get_mut(part)) {
            part.pins.retain(|pin| pin.0 != name);
            part.pins.push((name.clone(), at));
            // Pairing by index would pay it no heed.
            part.pairing = part.pairing.map(|_| Pairing::Auto);
        }
    }
}
