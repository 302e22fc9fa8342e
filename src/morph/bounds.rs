//! The bounds of a shape over all values of its parameter.

use fearless_simd::Level;

use crate::geom::{Mat2, Rect, Vec2, polygon};
use crate::keyframes::{even_steps, mix};
use crate::outline::{Blends, KeyedPolylines, Mesh, Polylines, Stroker};
use crate::shape::{Copies, Figure, Part, PartKind, Shape, Units};

/// Copies swing between anchors, so each segment is looked at this many times, if time allows.
const SAMPLES: usize = 33;
const MOST_PLACEMENTS: usize = 20_000_000;
/// Borders are measured as if their part were drawn at least this large.
const SIZE_PX: f32 = 1024.0;

/// The bounds of `shape`, or with `spinning` the square that holds it at any angle.
///
/// Vertices move in straight lines, so a blend lies within the same blend of the control points'
/// hulls, whichever vertices are partners.
pub fn swept(shape: &Shape, spinning: bool) -> Rect {
    let figures: Vec<_> = shape.points.values().collect();
    if !spinning && figures.iter().all(|figure| figure.copies.count == 0.0) {
        let parts = figures.iter().flat_map(|figure| &figure.parts);
        return parts.map(|part| part.bounds().union(Rect::around(border(part)))).fold(Rect::EMPTY, Rect::union);
    }
    let hulls: Vec<_> = figures.iter().map(|figure| hull(figure)).collect();
    let most_copies = figures.iter().map(|figure| figure.copies.count as usize + 1).max().unwrap_or(1);
    let samples =
        (MOST_PLACEMENTS / (hulls.iter().map(Vec::len).sum::<usize>() * most_copies).max(1)).clamp(2, SAMPLES);
    let mut bounds = Rect::EMPTY;
    for from in 0..figures.len() {
        let to = (from + 1).min(figures.len() - 1);
        for weight in even_steps(if from == to { 1 } else { samples }) {
            let blend =
                |value: fn(&Copies) -> f32| mix(value(&figures[from].copies), value(&figures[to].copies), weight);
            let copies = Copies {
                count: blend(|copies| copies.count),
                scale: blend(|copies| copies.scale),
                spread: blend(|copies| copies.spread),
            };
            for (placement, _) in copies.placements() {
                let [a, b] = [from, to].map(|key| {
                    let points = hulls[key].iter().map(|point| placement.transform_point2(*point));
                    if spinning {
                        Rect::around(
                            points.flat_map(|point| [-1.0, 1.0].map(|side| Vec2::splat(side * point.length()))),
                        )
                    } else {
                        Rect::around(points)
                    }
                });
                let either = a.is_empty() || b.is_empty() || figures[from].parts.len() != figures[to].parts.len();
                bounds = bounds.union(if either {
                    a.union(b)
                } else {
                    Rect { min: mix(a.min, b.min, weight), max: mix(a.max, b.max, weight) }
                });
            }
        }
    }
    bounds
}

/// How far the widest border in pixels reaches from its outline.
pub fn margin_px(shape: &Shape) -> f32 {
    let parts = shape.points.values().flat_map(|figure| &figure.parts);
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
