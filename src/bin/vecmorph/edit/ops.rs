//! Edits of a model. Nothing here knows of the UI or of files.

use std::collections::BTreeSet;
use std::f32::consts::TAU;

use vecmorph::geom::{Contour, Vertex};
use vecmorph::keyframes::{ControlPoint, Keyframes, Real};
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Paint, Part, PartKind, Style};
use vecmorph::sound::Tone;

use super::file::links::Links;
use super::partners::{self, Origins};

/// A vertex, by the indices of its part, its contour and itself.
pub type Place = [usize; 3];
pub type Selection = BTreeSet<Place>;

pub fn vertices(figure: &Figure) -> impl Iterator<Item = (Place, &Vertex)> {
    let contours = figure
        .parts
        .iter()
        .enumerate()
        .flat_map(|(part, own)| own.contours.iter().enumerate().map(move |(contour, own)| (part, contour, own)));
    contours.flat_map(|(part, contour, own)| {
        own.vertices.iter().enumerate().map(move |(vertex, own)| ([part, contour, vertex], own))
    })
}

pub fn vertex_mut(figure: &mut Figure, [part, contour, vertex]: Place) -> Option<&mut Vertex> {
    figure.parts.get_mut(part)?.contours.get_mut(contour)?.vertices.get_mut(vertex)
}

pub fn whole_part(figure: &Figure, part: usize) -> Selection {
    vertices(figure).map(|(place, _)| place).filter(|place| place[0] == part).collect()
}

/// Of the selected vertices, and of the curves between them.
pub fn bounds(figure: &Figure, selection: &Selection) -> Rect {
    let along_edge = |([part, contour, index], from): (Place, &Vertex)| {
        let (own, from) = (&figure.parts[part].contours[contour].vertices, *from);
        let next = (index + 1) % own.len();
        let (end, steps) =
            (own[next].at, if !from.is_straight() && selection.contains(&[part, contour, next]) { 16 } else { 1 });
        (0..steps).map(move |step| from.point_along(end, step as f32 / steps as f32))
    };
    Rect::around(vertices(figure).filter(|(place, _)| selection.contains(place)).flat_map(along_edge))
}

/// The selection with every vertex of a mesh that lies on a selected one of that mesh.
pub fn welded(figure: &Figure, selection: &Selection) -> Selection {
    let key = |(place, vertex): (Place, &Vertex)| (place[0], (vertex.at + 0.0).to_array().map(f32::to_bits));
    let in_meshes = || vertices(figure).filter(|(place, _)| figure.parts[place[0]].kind == PartKind::Triangles);
    let taken: BTreeSet<_> = in_meshes().filter(|(place, _)| selection.contains(place)).map(key).collect();
    in_meshes()
        .filter(|entry| taken.contains(&key(*entry)))
        .map(|(place, _)| place)
        .chain(selection.iter().copied())
        .collect()
}

/// Without the digits that a drag leaves, in a drawing where `unit` is too small to see.
pub fn tidy(point: Vec2, unit: f32) -> Vec2 {
    let scale = 10f64.powf(-f64::from(unit).log10().floor());
    point.map(|number| ((f64::from(number) * scale).round() / scale) as f32 + 0.0)
}

fn set_handles(vertex: &mut Vertex, end: Vec2, handles: [Vec2; 2]) {
    let straight = Vertex::new(vertex.at).handles(end);
    vertex.handle_offsets = [handles[0] - straight[0], handles[1] - straight[1]];
}

/// Moves the selected vertices with their handles. A whole part takes its gradients and pins along.
pub fn transform(figure: &mut Figure, selection: &Selection, by: Affine2, unit: f32) {
    for (index, part) in figure.parts.iter_mut().enumerate() {
        let selected = selection.range([index, 0, 0]..[index + 1, 0, 0]).count();
        let mut contours = part.contours.clone();
        if selected > 0 && selected == part.vertex_count() {
            let stroke = part.style.stroke.clone();
            part.transform(by);
            part.style.stroke = stroke;
            for paint in [&mut part.style.fill, &mut part.style.border] {
                if let Some(Paint::Gradient(gradient)) = paint {
                    **gradient = gradient.clone().simplified();
                    (gradient.start, gradient.end) = (tidy(gradient.start, unit), tidy(gradient.end, unit));
                }
            }
        }
        for (contour, own) in contours.iter_mut().enumerate().filter(|_| selected > 0) {
            let (old, count) = (own.vertices.clone(), own.vertices.len());
            let moved = |vertex: usize, point| {
                if selection.contains(&[index, contour, vertex]) {
                    tidy(by.transform_point2(point), unit)
                } else {
                    point
                }
            };
            for (vertex, own) in own.vertices.iter_mut().enumerate() {
                let next = (vertex + 1) % count;
                own.at = moved(vertex, own.at);
                if !own.is_straight() && [vertex, next].iter().any(|end| selection.contains(&[index, contour, *end])) {
                    let [first, second] = old[vertex].handles(old[next].at);
                    set_handles(own, moved(next, old[next].at), [moved(vertex, first), moved(next, second)]);
                }
            }
        }
        part.contours = contours;
    }
}

/// Puts one of the two handles of the edge that leaves a vertex at `to`.
pub fn move_handle(figure: &mut Figure, [part, contour, vertex]: Place, which: usize, to: Vec2) {
    let part = &mut figure.parts[part];
    let vertices = &mut part.contours[contour].vertices;
    let end = vertices[(vertex + 1) % vertices.len()].at;
    let mut handles = vertices[vertex].handles(end);
    handles[which] = to;
    set_handles(&mut vertices[vertex], end, handles);
    part.kind = PartKind::Path;
}

/// A part, and with `everywhere` those of its partners that have the same lists and are not among
/// its links: each as the indices of a control point and a part.
fn matched(shape: &Shape, point: usize, part: usize, everywhere: Option<&Links>) -> Vec<(usize, usize)> {
    let form = |(point, part): (usize, usize)| {
        let part = &shape.points.points()[point].value.parts[part];
        (part.kind == PartKind::Triangles, Vec::from_iter(part.contours.iter().map(|contour| contour.vertices.len())))
    };
    let follows = |other: &(usize, usize)| {
        other.0 != point
            && everywhere.is_some_and(|links| !links.has(other.0, other.1))
            && form(*other) == form((point, part))
    };
    // Finding partners can take as long as pairing does, so it is done only if any part could follow.
    let mut all =
        shape.points.values().enumerate().flat_map(|(at, own)| (0..own.parts.len()).map(move |part| (at, part)));
    let others = if all.any(|other| follows(&other)) { partners::of(shape, point, part) } else { Vec::new() };
    others.into_iter().filter(follows).chain([(point, part)]).collect()
}

pub fn figure(shape: &mut Shape, point: usize) -> &mut Figure {
    shape.points.values_mut().nth(point).expect("the control point is there")
}

/// Adds a vertex `along` the edge that leaves `place`; in a mesh, by cutting that triangle in two.
pub fn insert_vertex(
    shape: &mut Shape,
    point: usize,
    [part, contour, vertex]: Place,
    along: f32,
    everywhere: Option<&Links>,
) -> Place {
    let mut added = vertex + 1;
    for (point, part) in matched(shape, point, part, everywhere) {
        let part = &mut figure(shape, point).parts[part];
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

/// Deletes vertices, the triangles that they are in, and whatever is left with too few.
pub fn delete(shape: &mut Shape, point: usize, selection: &Selection, everywhere: Option<&Links>) -> Origins {
    let (before, mut emptied) = (shape.clone(), BTreeSet::new());
    for index in selection.iter().map(|place| place[0]).collect::<BTreeSet<_>>() {
        // Taking a whole part away from one point leaves it in the others, to grow from nothing.
        let is_whole = whole_part(&before.points.points()[point].value, index).is_subset(selection);
        for place in matched(&before, point, index, everywhere.filter(|_| !is_whole)) {
            let part = &mut figure(shape, place.0).parts[place.1];
            let group = if part.kind == PartKind::Triangles { 3 } else { 1 };
            for (contour, own) in part.contours.iter_mut().enumerate() {
                let is_kept = |vertex: &usize| {
                    (0..group).all(|corner| !selection.contains(&[index, contour, vertex / group * group + corner]))
                };
                own.vertices = (0..own.vertices.len()).filter(is_kept).map(|vertex| own.vertices[vertex]).collect();
                own.vertices
                    .last_mut()
                    .filter(|_| !own.closed)
                    .into_iter()
                    .for_each(|last| last.handle_offsets = [Vec2::ZERO; 2]);
            }
            part.contours.retain(|contour| contour.vertices.len() > 1);
            emptied.extend(part.contours.is_empty().then_some(place));
        }
    }
    let mut origins = partners::in_place(shape);
    for (point, part) in emptied.into_iter().rev() {
        figure(shape, point).parts.remove(part);
        origins[point].remove(part);
    }
    origins
}

/// Has two parts of a control point change places in the order of drawing.
pub fn swap(shape: &mut Shape, point: usize, [a, b]: [usize; 2]) -> Origins {
    let mut origins = partners::in_place(shape);
    figure(shape, point).parts.swap(a, b);
    origins[point].swap(a, b);
    origins
}

/// Adds a copy of each part that has a selected vertex, on top, and gives the copies' vertices.
pub fn duplicate(figure: &mut Figure, selection: &Selection) -> Selection {
    let first = figure.parts.len();
    for part in selection.iter().map(|place| place[0]).collect::<BTreeSet<_>>() {
        figure.parts.push(Part { id: None, pins: Vec::new(), ..figure.parts[part].clone() });
    }
    vertices(figure).map(|(place, _)| place).filter(|place| place[0] >= first).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Starter {
    Polygon,
    Star,
    Ellipse,
    Triangle,
}

pub fn new_part(kind: PartKind, contour: Contour) -> Part {
    let style = Style { fill: Some(Paint::Solid(Color::hex(0x5ee6f5))), ..Style::default() };
    Part { kind, contours: vec![contour], style, ..Part::default() }
}

/// A part that reaches from `center` to `tip`.
pub fn starter(kind: Starter, (sides, waist): (usize, f32), center: Vec2, tip: Vec2, unit: f32) -> Part {
    let ring = |count: usize, inner: f32| {
        let point = |index: usize| {
            Vec2::from_angle(TAU * index as f32 / count as f32).rotate(tip - center) * [1.0, inner][index % 2]
        };
        Contour::through((0..count).map(|index| tidy(center + point(index), unit)), true)
    };
    match kind {
        Starter::Polygon => new_part(PartKind::Outline, ring(sides, 1.0)),
        Starter::Star => new_part(PartKind::Outline, ring(2 * sides, waist)),
        Starter::Triangle => new_part(PartKind::Triangles, ring(3, 1.0)),
        Starter::Ellipse => {
            let radii = (tip - center).abs();
            let radii =
                if radii.min_element() < 0.1 * radii.max_element() { Vec2::splat(radii.max_element()) } else { radii };
            let axes = [Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X].map(|axis| axis * radii);
            let mut contour = Contour::through(axes.map(|axis| center + axis), true);
            for (index, vertex) in contour.vertices.iter_mut().enumerate() {
                // The usual handles of a quarter circle.
                let (from, to) = (axes[index], axes[(index + 1) % 4]);
                set_handles(
                    vertex,
                    center + to,
                    [from + to * 0.5523, to + from * 0.5523].map(|handle| tidy(center + handle, unit)),
                );
            }
            new_part(PartKind::Path, contour)
        }
    }
}

/// The contour that the pen has drawn: each vertex with the vector to the handle that leaves it.
pub fn pen_part(knots: &[(Vec2, Vec2)], closed: bool) -> Part {
    let mut contour = Contour::through(knots.iter().map(|knot| knot.0), closed);
    for (index, vertex) in contour.vertices.iter_mut().enumerate().take(knots.len() - usize::from(!closed)) {
        let ((from, leaving), (to, arriving)) = (knots[index], knots[(index + 1) % knots.len()]);
        if leaving != Vec2::ZERO || arriving != Vec2::ZERO {
            set_handles(vertex, to, [from + leaving, to - arriving]);
        }
    }
    let mut part = new_part(
        if contour.vertices.iter().all(Vertex::is_straight) { PartKind::Outline } else { PartKind::Path },
        contour,
    );
    if !closed {
        (part.style.border, part.style.stroke.width) = (part.style.fill.take(), 3.0);
    }
    part
}

/// Pins a place in one control point to a place in another.
pub fn pin(shape: &mut Shape, ends: [(usize, usize, Vec2); 2]) {
    let is_taken = |name: &String| {
        shape.points.values().flat_map(|figure| &figure.parts).flat_map(|part| &part.pins).any(|pin| pin.0 == *name)
    };
    let name = (1..).map(|number| format!("pin{number}")).find(|name| !is_taken(name)).expect("some number is free");
    for (point, part, at) in ends {
        if let Some(part) = shape.points.values_mut().nth(point).and_then(|figure| figure.parts.get_mut(part)) {
            part.pins.push((name.clone(), at));
            // Pairing by index would pay it no heed.
            part.pairing = part.pairing.map(|_| vecmorph::shape::Pairing::Auto);
        }
    }
}

/// A change to a list of control points.
#[derive(Clone, Copy, Debug)]
pub enum PointEdit {
    Move(usize, f64),
    Duplicate(usize, f64),
    /// Adds the blend that is there.
    Capture(f64),
    Delete(usize),
}

/// Does nothing if two points would share an anchor, or none would be left.
pub fn edit_points<T: Clone, N: Real>(space: &mut Keyframes<T, N>, edit: PointEdit, blend: impl FnOnce(f64) -> T) {
    let mut points = space.points().to_vec();
    match edit {
        PointEdit::Move(index, at) => points[index].at = N::nearest(at),
        PointEdit::Duplicate(index, at) => points.push(ControlPoint { at: N::nearest(at), ..points[index].clone() }),
        PointEdit::Capture(at) => points.push(ControlPoint::new(N::nearest(at), blend(at))),
        PointEdit::Delete(index) => _ = points.remove(index),
    }
    let count = points.len();
    if let Some(changed) = Keyframes::new(points).filter(|changed| changed.points().len() == count) {
        *space = changed;
    }
}

/// A sound of other points that still blends by the rule of `sound`.
pub fn with_points(sound: &Sound, duration: f64, points: Keyframes<Tone, f64>) -> Sound {
    Sound::new(duration, points).with_blending(sound.blending())
}

/// One figure alone, to draw or to query.
pub fn still(figure: Figure) -> Morph {
    Morph::new(Keyframes::still(figure).into())
}

/// A blend as a control point: without what is invisible, and with tidy numbers.
pub fn captured(morph: &Morph, at: f32) -> Figure {
    let mut figure = morph.figure(at);
    figure.parts.retain(|part| part.style.opacity > 0.0 && part.vertex_count() > 0);
    let unit = 1e-4 * morph.view(false).size().max_element();
    figure.parts.iter_mut().flat_map(Part::vertices_mut).for_each(|vertex| vertex.at = tidy(vertex.at, unit));
    for paint in figure.parts.iter_mut().flat_map(|part| [&mut part.style.fill, &mut part.style.border]) {
        if let Some(Paint::Solid(color)) = paint {
            *color = color.to_bytes().into();
        }
    }
    figure
}
