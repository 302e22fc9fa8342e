//! Borders: as a strip along each ring that the shader widens, or as an outline to fill.

use kurbo::{BezPath, PathEl, StrokeCtx, StrokeOpts};

use super::rings::{FLATNESS, Ring, Rings};
use super::sheet::{Sheet, flag, role, vertex};
use crate::color::Color;
use crate::geom::{Vec2, from_kurbo, to_kurbo};
use crate::keyframes::{Weights, even_steps, mix};
use crate::shape::{Cap, Join, Stroke};

/// Up to this width in pixels, the detail of a join cannot be seen.
const NARROW: f32 = 2.5;

/// Adds strips for a border of at most `width` mesh units, of which `px` make a pixel.
pub fn emit(rings: &Rings, stroke: &Stroke, width: f32, px: f32, sheet: &mut Sheet) {
    for ring in &rings.rings {
        let closed = ring.closed && ring.points.len() > 1;
        let (first, last) = (ring.points.start, ring.points.end - 1);
        let is_dot =
            ring.points.clone().all(|point| (0..rings.keys).all(|key| rings.edge(first, point, key) == Vec2::ZERO));
        if is_dot && stroke.cap == Cap::Butt && !(ring.closed && stroke.join == Join::Round) {
            continue;
        }
        let tinted = rings.tinted || ring.girth != [1.0; Weights::MOST];
        let corner = |sheet: &mut Sheet, point: usize| {
            let corner = sheet.next_corner() | flag::BORDER_PAINT | if tinted { flag::TINTED } else { 0 };
            let before = if closed || point > first { ring.before(point) } else { point };
            let after = if closed || point < last { ring.after(point) } else { point };
            sheet.push_vectors(|key| rings.position(point, key));
            sheet.push_vectors(|key| rings.edge(before, point, key));
            sheet.push_vectors(|key| rings.edge(point, after, key));
            if tinted {
                sheet.push_tints(|key| (rings.color(point, key), ring.girth[key]));
            }
            corner
        };
        let join = |sheet: &mut Sheet, point| {
            let (steps, room) = join_steps(rings, ring, point, stroke, (0.5 * width, px), sheet);
            sheet.room = sheet.room.min(room);
            steps
        };
        let add = |sheet: &mut Sheet, corner: u32, steps: &[(u32, u32)]| {
            for (role, edge) in steps {
                sheet.push(vertex(corner, *role) | edge);
                sheet.push(vertex(corner, *role) | edge | flag::RIGHT);
            }
        };
        let start = corner(sheet, first);
        let opening = if closed {
            join(sheet, first)
        } else {
            &[(role::CAP_END, flag::LEAVING), (role::CAP_BASE, flag::LEAVING)]
        };
        let opener = vertex(start, opening[0].0) | opening[0].1;
        sheet.begin(opener, opener | flag::RIGHT);
        add(sheet, start, &opening[1..]);
        for point in first + 1..last + usize::from(closed) {
            let (corner, steps) = (corner(sheet, point), join(sheet, point));
            add(sheet, corner, steps);
        }
        if closed {
            add(sheet, start, &opening[..1]);
        } else {
            let end = corner(sheet, last);
            add(sheet, end, &[(role::CAP_BASE, 0), (role::CAP_END, 0)]);
        }
    }
}

/// The fewest pairs of strip vertices that draw the join at `point` in every blend of the sheet,
/// each as its role and edge; and the widest half border that the join has room for.
fn join_steps(
    rings: &Rings,
    ring: &Ring,
    point: usize,
    stroke: &Stroke,
    (half_width, px): (f32, f32),
    sheet: &Sheet,
) -> (&'static [(u32, u32)], f32) {
    let edges = |key| [rings.edge(ring.before(point), point, key), rings.edge(point, ring.after(point), key)];
    // The tangent of half the sharpest turn.
    let (mut sharpest, mut room) = (0f32, f32::INFINITY);
    for (from, to) in (1..rings.keys).flat_map(|to| (0..to).map(move |from| (edges(from), edges(to)))) {
        let mut earlier: Option<[Vec2; 2]> = None;
        for share in even_steps(if from == to { 1 } else { 9 }) {
            let weight = mix(sheet.life.start, sheet.life.end, share.clamp(1e-3, 1.0 - 1e-3));
            let [(incoming, a), (outgoing, b)] =
                [0, 1].map(|side| mix(from[side], to[side], weight).normalize_and_length());
            let tangent = incoming.distance(outgoing).max(1e-9) / (incoming + outgoing).length().max(1e-9);
            // An edge that swings fast may point anywhere between two looks.
            let swings =
                earlier.replace([incoming, outgoing]).is_some_and(|[a, b]| a.dot(incoming).min(b.dot(outgoing)) < 0.7);
            sharpest = sharpest.max(if swings { f32::INFINITY } else { tangent });
            room = room.min(0.5 * a.min(b) / tangent);
        }
    }
    let (miter, reach) = (sharpest.hypot(1.0), half_width.max(0.5 * px) + 0.5 * px);
    let is_unseen = half_width * (miter - 1.0) < 0.1 * px && sharpest < 0.6;
    let is_miter = stroke.join == Join::Miter && miter < 0.97 * stroke.miter_limit && reach <= 2.0 * room;
    let steps: &[_] = if is_unseen || is_miter {
        &[(role::MITER, 0)]
    } else if 2.0 * half_width <= NARROW * px {
        &[(role::BRIEF_JOIN, 0), (role::BRIEF_JOIN, flag::LEAVING)]
    } else {
        const OUT: u32 = flag::LEAVING;
        &[
            (role::RIM, 0),
            (role::HUB, 0),
            (role::TIP, 0),
            (role::APEX, 0),
            (role::TIP, OUT),
            (role::HUB, OUT),
            (role::RIM, OUT),
        ]
    };
    (steps, room)
}

/// Scratch memory for turning a border into the outline of what it covers.
#[derive(Default)]
pub struct Outliner {
    path: BezPath,
    stroker: StrokeCtx,
}

impl Outliner {
    /// The rings must be of one moment.
    pub fn outline(&mut self, rings: &Rings, stroke: &Stroke, width: f32, outline: &mut Rings) {
        outline.reset(2, false);
        for ring in &rings.rings {
            let mut points = ring.points.clone().map(|point| to_kurbo(rings.position(point, 0)));
            let Some(first) = points.next() else { continue };
            self.path.truncate(0);
            self.path.move_to(first);
            if points.clone().all(|point| point == first) {
                // Kurbo draws no caps on a line of no length.
                self.path.line_to(first + (1e-3, 0.0));
            } else {
                points.for_each(|point| self.path.line_to(point));
                self.path.extend(ring.closed.then_some(PathEl::ClosePath));
            }
            let style = stroke.to_kurbo(width * ring.girth[0]);
            kurbo::stroke_with(&self.path, &style, &StrokeOpts::default(), FLATNESS.into(), &mut self.stroker);
            kurbo::flatten(self.stroker.output(), FLATNESS.into(), |element| match element {
                PathEl::MoveTo(point) | PathEl::LineTo(point) => outline.push(|_| (from_kurbo(point), Color::WHITE)),
                _ => outline.end_ring(true, [1.0; Weights::MOST]),
            });
            // A round cap leaves its path unclosed.
            outline.end_ring(true, [1.0; Weights::MOST]);
        }
    }
}
