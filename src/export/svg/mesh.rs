//! Rewrites what SVG lacks, such as a colour for each vertex, as parts that it has.

use std::collections::BTreeMap;

use crate::geom::{Affine2, Contour, Vertex};
use crate::shape::{Cap, FillRule, Gradient, GradientKind, Join, Paint, Part, PartKind, Spread, Stop, Stroke, Style};

/// Parts with solid or gradient paints and one border width, each with whether it is a tile of a
/// shaded triangle. Each side of such a triangle is cut into `steps`.
pub fn plain_parts(part: &Part, steps: usize) -> Vec<(Part, bool)> {
    let (style, is_mesh) = (&part.style, part.kind == PartKind::Triangles);
    let is_plain = |paint: &Option<Paint>| *paint != Some(Paint::PerVertex);
    if !is_mesh
        && is_plain(&style.border)
        && (style.border.is_none() || part.contours.iter().all(|contour| contour.girth == 1.0))
    {
        return vec![(part.clone(), false)];
    }
    let filled =
        |contours, fill| Part { contours, style: Style { fill, border: None, ..style.clone() }, ..Part::default() };
    let triangles = part.contours.iter().filter(|_| is_mesh).flat_map(|mesh| mesh.vertices.as_chunks::<3>().0);
    let mut parts = match &style.fill {
        None => Vec::new(),
        Some(Paint::PerVertex) => {
            let tiles = triangles.clone().flat_map(|corners| tiles(corners, steps));
            let tile = |corners: [Vertex; 3]| {
                let color = (corners[0].fill + corners[1].fill + corners[2].fill) * (1.0 / 3.0);
                (filled(vec![Contour::new(corners.into(), true)], Some(Paint::Solid(color))), true)
            };
            tiles.map(tile).collect()
        }
        fill if is_mesh => {
            let mut whole = filled(
                triangles.clone().map(|corners| Contour::new(clockwise(*corners).into(), true)).collect(),
                fill.clone(),
            );
            whole.style.fill_rule = FillRule::NonZero;
            vec![(whole, false)]
        }
        fill => vec![(filled(part.contours.clone(), fill.clone()), false)],
    };
    let Some(border) = &style.border else { return parts };
    let line = |contours: Vec<Contour>, border, stroke: &Stroke| {
        let stroke =
            Stroke { width: stroke.width * contours.first().map_or(1.0, |contour| contour.girth), ..stroke.clone() };
        (
            Part {
                contours,
                style: Style { fill: None, border: Some(border), stroke, ..style.clone() },
                ..Part::default()
            },
            false,
        )
    };
    let contours = if is_mesh { boundary(triangles) } else { part.contours.clone() };
    let by_edge = Stroke { cap: Cap::Round, join: Join::Miter, ..style.stroke.clone() };
    match border {
        Paint::PerVertex => parts.extend(contours.iter().flat_map(|contour| {
            contour.edges().map(|(from, to)| {
                line(
                    vec![Contour { vertices: vec![*from, *to], closed: false, girth: contour.girth }],
                    shaded(from, to),
                    &by_edge,
                )
            })
        })),
        _ if is_mesh => parts.push(line(contours, border.clone(), &by_edge)),
        _ => parts.extend(contours.into_iter().map(|contour| line(vec![contour], border.clone(), &style.stroke))),
    }
    parts
}

fn clockwise([a, b, c]: [Vertex; 3]) -> [Vertex; 3] {
    if (b.at - a.at).perp_dot(c.at - a.at) < 0.0 { [a, c, b] } else { [a, b, c] }
}

fn tiles(&[a, b, c]: &[Vertex; 3], steps: usize) -> impl Iterator<Item = [Vertex; 3]> {
    let at =
        move |(u, v): (usize, usize)| a + (b - a) * (u as f32 / steps as f32) + (c - a) * (v as f32 / steps as f32);
    let cells = (0..steps).flat_map(move |u| (0..steps - u).map(move |v| (u, v)));
    cells.flat_map(move |(u, v)| {
        let upside_down = (u + v + 1 < steps).then_some([(u + 1, v), (u + 1, v + 1), (u, v + 1)]);
        [[(u, v), (u + 1, v), (u, v + 1)]].into_iter().chain(upside_down).map(move |corners| corners.map(at))
    })
}

/// The edges that only one triangle has, each as an open contour.
fn boundary<'a>(triangles: impl Iterator<Item = &'a [Vertex; 3]> + Clone) -> Vec<Contour> {
    let edges = triangles.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let key = |ends: &[Vertex; 2]| {
        let [a, b] = ends.map(|end| (end.at + 0.0).to_array().map(f32::to_bits));
        (a.min(b), a.max(b))
    };
    let mut uses = BTreeMap::<_, usize>::new();
    edges.clone().for_each(|ends| *uses.entry(key(&ends)).or_default() += 1);
    edges.filter(|ends| uses[&key(ends)] == 1).map(|ends| Contour::new(ends.into(), false)).collect()
}

fn shaded(from: &Vertex, to: &Vertex) -> Paint {
    let stops = vec![Stop { offset: 0.0, color: from.border }, Stop { offset: 1.0, color: to.border }];
    let (kind, transform) = (GradientKind::Linear, Affine2::IDENTITY);
    Paint::Gradient(Box::new(Gradient {
        kind,
        start: from.at,
        end: to.at,
        radius: 0.0,
        transform,
        spread: Spread::Pad,
        stops,
    }))
}
