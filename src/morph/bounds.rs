//! The bounds of a shape over all values of its parameter.

use std::ops::Range;

use fearless_simd::Level;

use super::leaf::Leaf;
use super::moves;
use super::node::Node;
use super::plan::blend_copies;
use super::rig::Rig;
use super::skeleton::{Piece, Skeleton};
use crate::geom::{Mat2, Rect, Vec2, polygon, stretches};
use crate::keyframes::{Keyframes, Weights, even_steps, mix};
use crate::outline::{Blends, KeyedPolylines, Mesh, Polylines, Stroker};
use crate::shape::{Figure, Part, PartKind, Shape, Units};

/// Copies swing between anchors, so each segment is looked at this many times, if time allows.
const SAMPLES: usize = 33;
const MOST_PLACEMENTS: usize = 20_000_000;
const MOST_POSED_VERTICES: usize = 500_000;
/// Past this many standard deviations, a blur can hardly be seen.
const SEEN_BLUR: f32 = 2.5;
/// Borders are measured as if their part were drawn at least this large.
const SIZE_PX: f32 = 1024.0;

/// The bounds of a shape over all its parameters, or with `spinning` the square that holds it at any angle.
///
/// Groups are looked at along each parameter in turn, and then with all of them at their ends in some ways.
pub fn of_rig(rig: &Rig, spinning: bool) -> Rect {
    let mut bounds = rig.own.shapes.iter().map(|points| swept(points, spinning)).fold(Rect::EMPTY, Rect::union);
    bounds = bounds.union(turned(rig, spinning));
    let (mut skeleton, mut random, mut work) = (Skeleton::default(), fastrand::Rng::with_seed(0), 0);
    let is_still =
        |node: &Node| node.gate.is_none() && node.leaf.as_ref().is_none_or(Leaf::is_still) && node.restyle.is_none();
    let moves = !(rig.joints.is_empty() && rig.nodes.iter().all(is_still));
    let slots = (0..rig.defaults.len()).filter(|slot| moves && *slot != rig.spin);
    // Reversing the bits puts coarse steps first, which matters since the work is bounded.
    let steps =
        [0.0, 1.0].into_iter().chain((1..SAMPLES as u8 * 2 - 2).map(|step| f32::from(step.reverse_bits()) / 256.0));
    let along = steps.flat_map(|step| slots.clone().map(move |slot| vec![(slot, step)]));
    let corners = (0..if slots.clone().count() > 1 { SAMPLES } else { 0 }).map(|_| {
        slots.clone().map(|slot| (slot, if slot > rig.spin { random.f32() } else { random.f32().round() })).collect()
    });
    for changes in [Vec::new()].into_iter().chain(corners).chain(along) {
        let mut values = rig.defaults.clone();
        changes.into_iter().for_each(|(slot, value)| values[slot] = value);
        skeleton.start(rig, values[0], Some(&values));
        let own = of_nodes(rig, &mut skeleton, 0..rig.nodes.len(), &mut work);
        bounds = bounds.union(if own.is_empty() { own } else { around(own.corners().into_iter(), spinning) });
        // Starting the skeleton takes time even if nothing is drawn.
        work += values.len();
        if work > MOST_POSED_VERTICES {
            break;
        }
    }
    bounds
}

pub fn of_group(rig: &Rig, place: usize) -> Rect {
    let (mut skeleton, mut bounds, group) = (Skeleton::default(), Rect::EMPTY, &rig.nodes[place]);
    for at in even_steps(SAMPLES) {
        let mut values = rig.defaults.clone();
        values.get_mut(group.slots[0] as usize).into_iter().for_each(|value| *value = at);
        skeleton.start(rig, values[0], Some(&values));
        let to_own = skeleton.transform(rig, &group.frame).inverse();
        for node in rig.nodes[place..group.end].iter().filter(|node| !node.hidden && to_own.is_finite()) {
            for mut part in skeleton.piece(rig, node).map(|piece| piece.placed_parts()).unwrap_or_default() {
                part.transform(to_own);
                bounds = bounds.union(painted(&part));
            }
        }
    }
    bounds
}

/// The bounds of whatever turns between the shape's own control points, and so leaves their hulls.
fn turned(rig: &Rig, spinning: bool) -> Rect {
    let [points] = &rig.own.shapes[..] else { return Rect::EMPTY };
    let segments =
        points.points().windows(2).enumerate().filter(|(_, ends)| moves::applies(&ends[0].value, &ends[1].value));
    let movers = segments.filter_map(|(first, _)| rig.own.between(first).movers.as_ref()).flat_map(|own| own.0.iter());
    let mut bounds = Rect::EMPTY;
    for mover in movers.filter(|mover| mover.turn.is_some()) {
        let hulls = [0.0, 1.0].map(|weight| hull(&mover.at(weight).0.figure()));
        for (weight, turn) in even_steps(SAMPLES).filter_map(|weight| Some((weight, mover.turn?.at(weight)))) {
            let [a, b] =
                hulls.each_ref().map(|hull| around(hull.iter().map(|point| turn.transform_point2(*point)), spinning));
            bounds = bounds.union(between(a, b, weight));
        }
    }
    bounds
}

/// What holds a blend of something in `a` with something in `b`.
fn between(a: Rect, b: Rect, weight: f32) -> Rect {
    match a.is_empty() || b.is_empty() {
        true => a.union(b),
        false => Rect { min: mix(a.min, b.min, weight), max: mix(a.max, b.max, weight) },
    }
}

/// With `spinning`, a square that holds `points` at any angle.
fn around(points: impl Iterator<Item = Vec2>, spinning: bool) -> Rect {
    match spinning {
        true => Rect::around(points.flat_map(|point| [-1.0, 1.0].map(|side| Vec2::splat(side * point.length())))),
        false => Rect::around(points),
    }
}

fn of_nodes(rig: &Rig, skeleton: &mut Skeleton, places: Range<usize>, work: &mut usize) -> Rect {
    let children = std::iter::successors(Some(places.start), |place| rig.nodes.get(*place).map(|node| node.end));
    let shown = children.take_while(|place| *place < places.end).filter(|place| !rig.nodes[*place].hidden);
    shown.map(|place| of_node(rig, skeleton, place, work)).fold(Rect::EMPTY, Rect::union)
}

fn of_node(rig: &Rig, skeleton: &mut Skeleton, place: usize, work: &mut usize) -> Rect {
    let node = &rig.nodes[place];
    if !skeleton.is_in_range(node) {
        return Rect::EMPTY;
    }
    let parts = skeleton.piece(rig, node).map(|piece| piece.placed_parts()).unwrap_or_default();
    *work += 1 + parts.iter().map(Part::vertex_count).sum::<usize>();
    let mut bounds = parts.iter().map(painted).fold(of_nodes(rig, skeleton, place + 1..node.end, work), Rect::union);
    let Some(effects) = node.effects.as_ref().filter(|_| !bounds.is_empty()) else { return bounds };
    let (settings, matrix) =
        (effects.settings.at(skeleton.at(node.slots)), skeleton.transform(rig, &node.frame).matrix2);
    let reach = SEEN_BLUR * stretches(matrix).0;
    bounds = bounds.grown(reach * settings.blur);
    if let Some(shadow) = settings.shadow {
        let (cast, offset) = (bounds.grown(reach * shadow.blur), matrix * shadow.offset);
        bounds = bounds.union(Rect { min: cast.min + offset, max: cast.max + offset });
    }
    for matte in [effects.clip, effects.mask].into_iter().flatten().filter(|matte| !matte.inverted) {
        bounds = match matte.is_ancestor {
            true => skeleton
                .piece(rig, &rig.nodes[matte.node])
                .iter()
                .flat_map(Piece::placed_parts)
                .map(|part| painted(&part))
                .fold(Rect::EMPTY, Rect::union),
            false => of_node(rig, skeleton, matte.node, work),
        }
        .intersection(bounds);
    }
    if bounds.is_empty() { Rect::EMPTY } else { bounds }
}

fn painted(part: &Part) -> Rect {
    part.bounds().union(Rect::around(border(part)))
}

/// The bounds of some control points, or with `spinning` the square that holds it at any angle.
///
/// Vertices move in straight lines, so a blend lies within the same blend of the control points'
/// hulls, whichever vertices are partners.
fn swept(points: &Keyframes<Figure>, spinning: bool) -> Rect {
    let figures: Vec<_> = points.values().collect();
    if !spinning && figures.iter().all(|figure| figure.copies.count == 0.0) {
        let parts = figures.iter().flat_map(|figure| &figure.parts);
        return parts.map(painted).fold(Rect::EMPTY, Rect::union);
    }
    let hulls: Vec<_> = figures.iter().map(|figure| hull(figure)).collect();
    let most_copies = figures.iter().map(|figure| figure.copies.count as usize + 1).max().unwrap_or(1);
    let samples =
        (MOST_PLACEMENTS / (hulls.iter().map(Vec::len).sum::<usize>() * most_copies).max(1)).clamp(2, SAMPLES);
    let mut bounds = Rect::EMPTY;
    for from in 0..figures.len() {
        let to = (from + 1).min(figures.len() - 1);
        for weight in even_steps(if from == to { 1 } else { samples }) {
            let copies = blend_copies(&Weights::pair(weight), |key| figures[[from, to][key]].copies);
            for (placement, _) in copies.placements() {
                let [a, b] = [from, to]
                    .map(|key| around(hulls[key].iter().map(|point| placement.transform_point2(*point)), spinning));
                let has_same_parts = figures[from].parts.len() == figures[to].parts.len();
                bounds = bounds.union(if has_same_parts { between(a, b, weight) } else { a.union(b) });
            }
        }
    }
    bounds
}

/// How far the widest border in pixels reaches from its outline.
pub fn margin_px(shape: &Shape) -> f32 {
    let parts = shape.figures().flat_map(|figure| &figure.parts);
    let bordered = parts.filter(|part| part.style.border.is_some() && part.style.stroke.units == Units::Px);
    let overhang = |part: &Part| {
        // A hairline's outline shows how far the joins and caps stick out, at any width.
        let (bounds, probe) = (part.bounds(), 1e-2 * part.bounds().size().max_element().max(1e-9));
        let stroked = bounds.union(Rect::around(stroked(part, probe)));
        let overhang = (bounds.min - stroked.min).max(stroked.max - bounds.max).max_element() / probe;
        part.style.stroke.width * overhang.max(0.5)
    };
    bordered.map(overhang).fold(0.0, f32::max)
}

fn hull(figure: &Figure) -> Vec<Vec2> {
    let mut points = Vec::new();
    for part in &figure.parts {
        let flattened =
            part.contours.iter().map(|contour| contour.flattened(1e-4 * contour.bounds().size().max_element()));
        points.extend(flattened.flatten().map(|vertex| vertex.at).chain(border(part)));
    }
    polygon::hull(points)
}

/// The points around a part's border, unless that is in pixels.
fn border(part: &Part) -> Vec<Vec2> {
    let stroke = &part.style.stroke;
    if part.style.border.is_some() && stroke.units == Units::Shape { stroked(part, stroke.width) } else { Vec::new() }
}

/// The points around a border of `width` along a part, as it is drawn but for its dashes.
fn stroked(part: &Part, width: f32) -> Vec<Vec2> {
    let mut keys = [part.clone()];
    keys[0].contours.retain(|contour| !contour.vertices.is_empty());
    let mesh = (part.kind == PartKind::Triangles).then(|| Mesh::new(&keys));
    // A power of two changes no digits.
    let scale = (SIZE_PX / part.bounds().size().max_element().max(width).max(1e-20)).log2().ceil().exp2();
    let (mut flattened, mut lines) = (KeyedPolylines::default(), Polylines::default());
    flattened.flatten(&keys, mesh.as_ref(), Blends::All, scale, Mat2::IDENTITY);
    flattened.copy_key(0, false, &mut lines);
    let mut stroker = Stroker::default();
    let outline = stroker.stroke(Level::new(), &lines, &part.style.stroke, 0.5 * width * scale);
    outline.points.iter().filter(|point| point.is_finite()).map(|point| point / scale).collect()
}
