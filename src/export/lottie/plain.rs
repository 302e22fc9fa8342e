//! Rewrites a part as parts that Lottie can hold: paths of one width, with flat colours or padded gradients.

use glam::Vec4;

use super::history::History;
use crate::color::Color;
use crate::export::shaded;
use crate::geom::{Affine2, Contour, Mat2, Vec2, Vertex};
use crate::outline::Mesh;
use crate::shape::{FillRule, Gradient, GradientKind, Paint, Part, PartKind, Spread, Stop, Stroke, Style};

/// How far a triangle's colours may be off, before it gets a second gradient.
const COLOR_TOLERANCE: f32 = 0.02;
/// Opaque triangles overlap by this much, or anti-aliasing would open seams between them.
const OVERLAP_PX: f32 = 0.75;
/// Of a gradient that repeats.
const MOST_PERIODS: f32 = 64.0;

/// The parts that stand for one, lowest first. A pixel is `px` long.
pub fn parts(history: &History<&Part>, px: f32) -> History<Vec<Part>> {
    let first = history.first();
    // A control point is at the start of a piece, or at the end of the last.
    let starts = history.0.iter().map(|piece| piece.samples[0].1).chain(history.values().last().copied());
    let mesh = (first.kind == PartKind::Triangles).then(|| Mesh::new(&starts.cloned().collect::<Vec<_>>()));
    let shaded = mesh.as_ref().filter(|_| first.style.fill == Some(Paint::PerVertex));
    let facets =
        shaded.into_iter().flat_map(|mesh| (0..mesh.sources.len() / 3).map(|own| Facet::new(history, mesh, own)));
    let facets: Vec<_> = facets.collect();
    let is_even = history.values().flat_map(|part| &part.contours).all(|contour| contour.width_scale == 1.0);
    let fills = periods(history, |style| &style.fill);
    let borders = periods(history, |style| &style.border);
    history.map(|&part| {
        let mut parts: Vec<_> = facets.iter().flat_map(|facet| facet.parts(part, px)).collect();
        let mut whole = part.clone();
        if let (Some(mesh), Some(triangles)) = (&mesh, part.contours.first()) {
            (whole.contours, whole.style.fill_rule) = (shaded::boundary(mesh, triangles), FillRule::NonZero);
        }
        whole.style.fill = part.style.fill.as_ref().filter(|_| shaded.is_none()).map(|fill| padded(fill, fills));
        whole.style.border = part.style.border.as_ref().map(|border| padded(border, borders));
        let lines = match &whole.style.border {
            Some(Paint::PerVertex) => edges(&whole),
            Some(_) if !is_even => whole.contours.iter().map(|own| line(own.clone(), whole.style.clone())).collect(),
            _ => Vec::new(),
        };
        whole.style.border.take_if(|_| !lines.is_empty());
        parts.push(whole);
        parts.extend(lines);
        parts
    })
}

/// One contour, with the border of `style` at its own width.
fn line(contour: Contour, mut style: Style) -> Part {
    style.stroke.width *= contour.width_scale;
    Part { contours: vec![contour], style: Style { fill: None, ..style }, ..Part::default() }
}

fn edges(Part { contours, style, .. }: &Part) -> Vec<Part> {
    let edge = |(edge, stroke): (Contour, Stroke)| {
        let [from, to] = [0, 1].map(|end| (edge.vertices[end].at, edge.vertices[end].border));
        line(edge, Style { border: Some(ramp(from, to)), stroke, opacity: style.opacity, ..Style::default() })
    };
    contours.iter().flat_map(|contour| shaded::edges(contour, &style.stroke, style.opacity)).map(edge).collect()
}

fn ramp((start, from): (Vec2, Color), (end, to): (Vec2, Color)) -> Paint {
    Paint::Gradient(Box::new(Gradient {
        kind: GradientKind::Linear,
        start,
        end,
        radius: 0.0,
        transform: Affine2::IDENTITY,
        spread: Spread::Pad,
        stops: vec![Stop { offset: 0.0, color: from }, Stop { offset: 1.0, color: to }],
    }))
}

/// A shaded triangle. It gets a gradient from the colour of its first corner to that of its second. If no
/// offset of that is like the third, a second gradient fades that colour in over it.
struct Facet {
    vertices: [usize; 3],
    /// Whether the edge from each corner goes on under a later triangle.
    overlaps: [bool; 3],
    has_overlay: bool,
}

/// The way from the first colour to the second, and to the third.
fn color_ways(corners: [Vertex; 3]) -> [Vec4; 2] {
    [1, 2].map(|corner| Vec4::from((corners[corner].fill - corners[0].fill).to_array()))
}

/// The offset from the first colour to the second that is most like the third, and how unlike it that is.
fn nearest_offset(corners: [Vertex; 3]) -> (f32, f32) {
    let [way, third] = color_ways(corners);
    let offset = ((third.dot(way) + 0.5e-4) / (way.length_squared() + 1e-4)).clamp(0.0, 1.0);
    (offset, (third - offset * way).abs().max_element())
}

fn corners(part: &Part, vertices: [usize; 3]) -> [Vertex; 3] {
    vertices.map(|vertex| part.contours[0].vertices[vertex])
}

impl Facet {
    fn new(history: &History<&Part>, mesh: &Mesh, triangle: usize) -> Self {
        let [a, b, c] = [0, 1, 2].map(|edge| 3 * triangle + edge);
        let vertices = |edges: [usize; 3]| edges.map(|edge| mesh.sources[edge]);
        let best = |miss: fn([Vertex; 3]) -> f32| {
            let turns = [[a, b, c], [b, c, a], [c, a, b]]
                .map(|turn| (history.most(|part| miss(corners(part, vertices(turn)))), turn));
            turns.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(turns[0])
        };
        let plain = best(|corners| nearest_offset(corners).1);
        // An overlay is off by up to an eighth of the way between the first two colours.
        let overlaid = best(|corners| color_ways(corners)[0].abs().max_element() / 8.0);
        let alphas =
            |part: &&Part| corners(part, vertices([a, b, c])).map(|corner| corner.fill.alpha() * part.style.opacity);
        let is_opaque = history.values().flat_map(alphas).all(|alpha| alpha > 0.999);
        let has_overlay = is_opaque && plain.0 > overlaid.0.max(COLOR_TOLERANCE);
        let edges = if has_overlay { overlaid.1 } else { plain.1 };
        let overlaps = edges.map(|edge| is_opaque && mesh.edges.twin(edge) > Some(edge));
        Self { vertices: vertices(edges), overlaps, has_overlay }
    }

    fn parts(&self, whole: &Part, px: f32) -> impl Iterator<Item = Part> {
        let corners @ [a, b, c] = corners(whole, self.vertices);
        // Where a gradient from the first corner ends, if the other two are to have these offsets.
        let end = |offsets: Vec2| {
            let slope = Mat2::from_cols(b.at - a.at, c.at - a.at).transpose().inverse() * offsets;
            Some(a.at + slope / slope.length_squared()).filter(|end| end.is_finite()).unwrap_or(a.at)
        };
        let third = if self.has_overlay { 0.5 } else { nearest_offset(corners).0 };
        let base = ramp((a.at, a.fill), (end(Vec2::new(1.0, third)), b.fill));
        let overlay = self.has_overlay.then(|| ramp((a.at, c.fill.faded(0.0)), (end(Vec2::Y), c.fill)));
        let points = grown(corners.map(|corner| corner.at), self.overlaps, OVERLAP_PX * px);
        [base].into_iter().chain(overlay).map(move |fill| Part {
            contours: vec![Contour::through(points, true)],
            style: Style { fill: Some(fill), opacity: whole.style.opacity, ..Style::default() },
            ..Part::default()
        })
    }
}

/// A triangle with some `sides` moved out by `margin`, but no corner by over twice that.
fn grown(points: [Vec2; 3], sides: [bool; 3], margin: f32) -> [Vec2; 3] {
    std::array::from_fn(|own| {
        let (next, last) = ((own + 1) % 3, (own + 2) % 3);
        let [one, other] = [next, last].map(|end| (points[own] - points[end]).normalize_or_zero());
        let way = one * f32::from(sides[last]) + other * f32::from(sides[own]);
        points[own] + margin * (way / one.perp_dot(other).abs().max(1e-3)).clamp_length_max(2.0)
    })
}

/// The first period of a gradient that a part ever shows, and the one after the last.
fn periods(history: &History<&Part>, paint: fn(&Style) -> &Option<Paint>) -> [f32; 2] {
    let mut ends = [0f32, 1.0];
    for part in history.values() {
        let gradient = paint(&part.style).as_ref().and_then(Paint::gradient);
        let Some(gradient) = gradient.filter(|gradient| gradient.spread != Spread::Pad) else { break };
        let ((to_unit, focus), bounds) = (gradient.unit_frame(), part.bounds().grown(part.style.stroke.width));
        for corner in bounds.corners() {
            let ray = to_unit.transform_point2(corner) - focus;
            let offset =
                if gradient.kind == GradientKind::Linear { ray.x } else { ray.length() / (1.0 - focus.length()) };
            ends = [ends[0].min(offset.floor()), ends[1].max(offset.ceil())];
        }
    }
    [ends[0].max(-MOST_PERIODS), ends[1].min(MOST_PERIODS)]
}

/// `paint`, with the `periods` of a gradient that repeats written out.
fn padded(paint: &Paint, [first, end]: [f32; 2]) -> Paint {
    let Some(own) = paint.gradient().filter(|gradient| gradient.spread != Spread::Pad) else { return paint.clone() };
    let ends = [(0.0, 0), (1.0, own.stops.len() - 1)].map(|(offset, stop)| Stop { offset, ..own.stops[stop] });
    let period = |period: i32| {
        let mut stops = [&ends[..1], &own.stops, &ends[1..]].concat();
        if own.spread == Spread::Reflect && period % 2 != 0 {
            stops = stops.into_iter().rev().map(|stop| Stop { offset: 1.0 - stop.offset, ..stop }).collect();
        }
        stops
            .into_iter()
            .map(move |stop| Stop { offset: (period as f32 + stop.offset - first) / (end - first), ..stop })
    };
    let (along, stops) =
        (|offset| own.start.lerp(own.end, offset), (first as i32..end as i32).flat_map(period).collect());
    let (start, radius) = (along(first), own.radius * end);
    Paint::Gradient(Box::new(Gradient { start, end: along(end), radius, spread: Spread::Pad, stops, ..*own }))
}
