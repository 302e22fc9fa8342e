//! Rewrites a part as parts that Lottie can hold: paths of one width, with flat colours or padded gradients.

use glam::{Vec3, Vec4};

use super::history::History;
use crate::color::Color;
use crate::export::shaded;
use crate::geom::{Affine2, Contour, Mat2, Vec2, Vertex};
use crate::outline::Mesh;
use crate::shape::{FillRule, Gradient, GradientKind, Paint, Part, PartKind, Spread, Stop, Stroke, Style};

/// How far a tile's colours may be from the true ones, before its triangle is cut finer.
const COLOR_TOLERANCE: f32 = 0.06;
const MOST_STEPS: usize = 3;
/// Of one part, unless it has more triangles.
const MOST_TILES: usize = 400;
/// Opaque tiles get a border this many pixels wide, or anti-aliasing would open seams between them.
const SEAM_PX: f32 = 1.0;
/// Of a gradient that repeats.
const MOST_PERIODS: f32 = 64.0;

/// The parts that stand for one, lowest first. A pixel is `px` long.
pub fn parts(history: &History<&Part>, px: f32) -> History<Vec<Part>> {
    let first = history.first();
    // A control point is at the start of a piece, or at the end of the last.
    let starts = history.0.iter().map(|piece| piece.samples[0].1).chain(history.values().last().copied());
    let mesh = (first.kind == PartKind::Triangles).then(|| Mesh::new(&starts.cloned().collect::<Vec<_>>()));
    let shaded = mesh.as_ref().filter(|_| first.style.fill == Some(Paint::PerVertex));
    let tiles = shaded.map_or_else(Vec::new, |mesh| tiles(history, mesh));
    let is_even = history.values().flat_map(|part| &part.contours).all(|contour| contour.width_scale == 1.0);
    let fills = periods(history, |style| &style.fill);
    let borders = periods(history, |style| &style.border);
    history.map(|&part| {
        let mut parts: Vec<_> = tiles.iter().map(|tile| tile.part(part, px)).collect();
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

/// A piece of a shaded triangle, with a gradient from the colour of its first corner to that of its second.
struct Tile {
    /// The triangle's vertices, and the share of each in each corner.
    vertices: [usize; 3],
    corners: [Vec3; 3],
    is_opaque: bool,
}

/// The offset in the gradient from the first colour to the second that is most like the third, and how unlike it that is.
fn nearest_offset(colors: [Color; 3]) -> (f32, f32) {
    let [way, third] = [1, 2].map(|corner| Vec4::from((colors[corner] - colors[0]).to_array()));
    let offset = ((third.dot(way) + 0.5e-4) / (way.length_squared() + 1e-4)).clamp(0.0, 1.0);
    (offset, (third - offset * way).abs().max_element())
}

fn tiles(history: &History<&Part>, mesh: &Mesh) -> Vec<Tile> {
    let most_steps = (3 * MOST_TILES / mesh.sources.len().max(1)).isqrt().clamp(1, MOST_STEPS);
    let colors = |part: &Part, vertices: [usize; 3]| vertices.map(|vertex| part.contours[0].vertices[vertex].fill);
    let miss = |vertices: &[usize; 3]| history.most(|part| nearest_offset(colors(part, *vertices)).1);
    let of_triangle = |&[a, b, c]: &[usize; 3]| {
        let turns = [[a, b, c], [b, c, a], [c, a, b]];
        let vertices = turns.into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(turns[0]);
        let alphas = |part: &Part| colors(part, vertices).map(|color| color.alpha() * part.style.opacity);
        let is_opaque = history.values().flat_map(|part| alphas(part)).all(|alpha| alpha > 0.999);
        let steps =
            ((miss(&vertices) / COLOR_TOLERANCE).ceil() as usize).clamp(1, if is_opaque { most_steps } else { 1 });
        shaded::subdivision(steps).map(move |mut corners| {
            // A tile that is upside down has its first two corners last.
            if corners[0].z != corners[1].z {
                corners.rotate_left(1);
            }
            Tile { vertices, corners, is_opaque }
        })
    };
    mesh.sources.as_chunks().0.iter().flat_map(of_triangle).collect()
}

impl Tile {
    fn part(&self, whole: &Part, px: f32) -> Part {
        let [a, b, c] = self.vertices.map(|vertex| whole.contours[0].vertices[vertex]);
        let [a, b, c]: [Vertex; 3] = self.corners.map(|shares| a * shares.x + b * shares.y + c * shares.z);
        let offsets = Vec2::new(1.0, nearest_offset([a.fill, b.fill, c.fill]).0);
        let slope = Mat2::from_cols(b.at - a.at, c.at - a.at).transpose().inverse() * offsets;
        let end = Some(a.at + slope / slope.length_squared()).filter(|end| end.is_finite()).unwrap_or(b.at);
        let fill = Some(ramp((a.at, a.fill), (end, b.fill)));
        let (border, stroke) =
            (fill.clone().filter(|_| self.is_opaque), Stroke { width: SEAM_PX * px, ..Stroke::round() });
        let style = Style { fill, border, stroke, opacity: whole.style.opacity, ..Style::default() };
        Part { contours: vec![Contour::through([a.at, b.at, c.at], true)], style, ..Part::default() }
    }
}

/// The first period of a gradient that a part ever shows, and the one after the last.
fn periods(history: &History<&Part>, paint: fn(&Style) -> &Option<Paint>) -> [f32; 2] {
    let mut ends = [0f32, 1.0];
    for part in history.values() {
        let gradient = paint(&part.style).as_ref().and_then(Paint::gradient);
        let Some(gradient) = gradient.filter(|gradient| gradient.spread != Spread::Pad) else { break };
        let ((to_unit, focus), bounds) = (gradient.unit_frame(), part.bounds().grown(part.style.stroke.width));
        for corner in [bounds.min, bounds.max, bounds.min.with_x(bounds.max.x), bounds.min.with_y(bounds.max.y)] {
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
