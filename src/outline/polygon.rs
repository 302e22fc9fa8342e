//! The outline of a polygon that is drawn once. Flattening and simplifying it would cost more than they save.

use super::flatten::KeyedPolylines;
use crate::color::Color;
use crate::geom::{Mat2, Vec2, Vertex};
use crate::keyframes::Weights;
use crate::shape::{Paint, Part, PartKind};

/// A vertex this near the line between its neighbours is dropped, if they are within a pixel or two.
const UNSEEN: f32 = 0.03;

/// Replaces `rings` with the outline of `part`, unless that has curves, triangles or a border of many colours.
pub fn trace_polygon(part: &Part, to_pixels: Mat2, rings: &mut KeyedPolylines) -> Option<()> {
    let is_plain = part.kind != PartKind::Triangles && part.style.border != Some(Paint::PerVertex);
    (is_plain && part.vertices().all(Vertex::is_straight)).then_some(())?;
    rings.reset(2, false);
    rings.reserve(part.vertex_count());
    for contour in &part.contours {
        let mut points = contour.vertices.iter().map(|vertex| to_pixels * vertex.at).peekable();
        let Some(first) = points.next() else { continue };
        let mut kept = first;
        rings.push(|_| (first, Color::WHITE));
        while let Some(point) = points.next() {
            let (step, chord) = (point - kept, points.peek().map(|next| *next - kept));
            let is_on_the_way = |chord: Vec2| {
                (0.0..chord.length_squared()).contains(&step.dot(chord))
                    && chord.length_squared() < 4.0
                    && step.perp_dot(chord).powi(2) < UNSEEN * UNSEEN * chord.length_squared()
            };
            let is_repeat = |other: Vec2| point.distance_squared(other) < 1e-6;
            if !(is_repeat(kept) || chord.map_or(contour.closed && is_repeat(first), is_on_the_way)) {
                kept = point;
                rings.push(|_| (point, Color::WHITE));
            }
        }
        rings.end_ring(contour.closed, [contour.width_scale; Weights::MOST]);
    }
    Some(())
}
