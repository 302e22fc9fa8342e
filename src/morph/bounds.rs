//! The room that a shape takes up over all values of its parameter.

use kurbo::StrokeOpts;

use crate::geom::{Contour, Rect, Vec2, polygon};
use crate::keyframes::{even_steps, mix};
use crate::shape::{Copies, Figure, Part, PartKind, Shape, Units};

/// Copies swing between anchors, so each stretch is looked at this many times, if time allows.
const SAMPLES: usize = 33;
const MOST_PLACEMENTS: usize = 20_000_000;

/// The bounds of `shape`, or with `spinning` the square that holds it at any angle.
///
/// Vertices move in straight lines, so a blend lies within the same blend of the control points'
/// hulls, whichever vertices are partners.
pub fn swept(shape: &Shape, spinning: bool) -> Rect {
    let figures: Vec<_> = shape.points.values().collect();
    if !spinning && figures.iter().all(|figure| figure.copies.count == 0.0) {
        let contours = figures.iter().flat_map(|figure| &figure.parts).flat_map(painted);
        return contours.map(|contour| contour.bounds()).fold(Rect::EMPTY, Rect::union);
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
        let stroked = stroked(part, probe).iter().map(Contour::bounds).fold(bounds, Rect::union);
        let overhang = (bounds.min - stroked.min).max(stroked.max - bounds.max).max_element() / probe;
        part.style.stroke.width * overhang.max(0.5)
    };
    bordered.map(overhang).fold(0.0, f32::max)
}

fn hull(figure: &Figure) -> Vec<Vec2> {
    let mut points = Vec::new();
    for contour in figure.parts.iter().flat_map(painted) {
        points.extend(contour.flattened(1e-4 * contour.bounds().size().max_element()).map(|vertex| vertex.at));
    }
    polygon::hull(points)
}

/// The outline of all that a part paints, leaving out a border in pixels.
fn painted(part: &Part) -> Vec<Contour> {
    let stroke = &part.style.stroke;
    let border = (part.style.border.is_some() && stroke.units == Units::Shape).then(|| stroked(part, stroke.width));
    [part.contours.clone(), border.unwrap_or_default()].concat()
}

fn stroked(part: &Part, width: f32) -> Vec<Contour> {
    let triangles = |contour: &Contour| {
        contour.vertices.chunks_exact(3).map(|corners| Contour::new(corners.to_vec(), true)).collect()
    };
    let outlines: Vec<Contour> = if part.kind == PartKind::Triangles {
        part.contours.iter().flat_map::<Vec<_>, _>(triangles).collect()
    } else {
        part.contours.clone()
    };
    let tolerance = f64::from(1e-3 * width.max(part.bounds().size().max_element())).max(1e-12);
    let path = outlines.iter().flat_map(Contour::to_path);
    Contour::from_path(kurbo::stroke(path, &part.style.stroke.to_kurbo(width), &StrokeOpts::default(), tolerance))
}
