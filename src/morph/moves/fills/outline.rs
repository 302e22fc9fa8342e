//! Turns a border into the fill that covers the same, so that it can morph into a solid.

use fearless_simd::Level;

use crate::geom::{Affine2, Contour, Vec2};
use crate::morph::moves::piece::with_contours;
use crate::outline::{Polylines, Stroker, Union};
use crate::shape::{FillRule, Pairing, Part, Stroke, Units};

/// It is outlined as if it were drawn this large.
const SIZE_PX: f32 = 600.0;
const MOST_VERTICES: usize = 2000;

/// `None` for a border that has no one outline, and for a part that is written by hand, whose paints fade.
pub fn outline(part: &Part) -> Option<Part> {
    let (stroke, bounds) = (&part.style.stroke, part.bounds());
    let is_plain = stroke.units == Units::Shape && stroke.width > 0.0 && part.vertex_count() <= MOST_VERTICES;
    (is_plain && part.pairing == Some(Pairing::Auto)).then_some(())?;
    let scale = SIZE_PX / (bounds.size().max_element() + stroke.width);
    let to_pixels = Affine2::from_scale_angle_translation(Vec2::splat(scale), 0.0, -scale * bounds.min);
    let mut lines = Polylines::default();
    for contour in &part.contours {
        let mut points: Vec<_> =
            contour.flattened(0.15 / scale).map(|vertex| to_pixels.transform_point2(vertex.at)).collect();
        points.dedup();
        points.into_iter().for_each(|point| lines.push(point, None));
        lines.end_ring(contour.closed, 1.0);
    }
    let (mut stroker, mut union) = (Stroker::default(), Union::default());
    let covered =
        union.of(stroker.stroke(Level::new(), lines.finish(), stroke, 0.5 * stroke.width * scale), FillRule::NonZero);
    let rings = covered.rings.iter().map(|ring| {
        Contour::through(
            covered.points[ring.points.clone()].iter().map(|point| to_pixels.inverse().transform_point2(*point)),
            true,
        )
    });
    let mut filled =
        with_contours(part, rings.filter(|ring| ring.bounds().size().min_element() * scale > 0.5).collect());
    let style = &mut filled.style;
    (style.fill, style.fill_rule, style.stroke) = (style.border.take(), FillRule::NonZero, Stroke::default());
    style.fill_is_current = std::mem::take(&mut style.border_is_current);
    (!filled.contours.is_empty()).then_some(filled)
}
