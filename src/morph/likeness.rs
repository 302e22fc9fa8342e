//! Matches the parts of two drawings by place, size, colour and depth.

use super::assign::{NEVER, assign};
use crate::color::Color;
use crate::geom::{Rect, Vec2};
use crate::shape::{Part, PartKind};

/// What is compared, with places and sizes as shares of the part's own drawing.
struct Looks {
    center: Vec2,
    size: Vec2,
    color: Color,
    /// From 0 for the lowest part to 1.
    depth: f32,
    is_line: bool,
    is_mesh: bool,
    is_gone: bool,
}

fn looks(parts: &[&Part]) -> Vec<Looks> {
    let bounds: Vec<_> = parts.iter().map(|part| part.bounds()).collect();
    let whole = bounds.iter().copied().fold(Rect::EMPTY, Rect::union);
    let unit = whole.size().max_element().max(1e-20).recip();
    let of = |(index, (part, bounds)): (usize, (&&Part, Rect))| {
        let (style, first) = (&part.style, part.vertices().next().copied().unwrap_or_default());
        let fill = style.fill.as_ref().map(|paint| paint.color_at(bounds.center(), first.fill));
        let border = style.border.as_ref().map(|paint| paint.color_at(bounds.center(), first.border));
        Looks {
            center: (bounds.center() - whole.center()) * unit,
            size: bounds.size() * unit,
            color: fill.or(border).unwrap_or_default().faded(style.opacity),
            depth: index as f32 / parts.len() as f32,
            is_line: fill.is_none(),
            is_mesh: part.kind == PartKind::Triangles,
            is_gone: part.contours.iter().all(|contour| contour.width_scale == 0.0),
        }
    };
    parts.iter().zip(bounds).enumerate().map(of).collect()
}

/// Partners among the parts whose indices are `free`.
pub fn partners(parts: [&[&Part]; 2], free: [Vec<usize>; 2], is_choosy: bool) -> Vec<[usize; 2]> {
    let looks = parts.map(looks);
    let cost = |a: usize, b: usize| {
        let (a, b) = (&looks[0][a], &looks[1][b]);
        if a.is_gone || b.is_gone || a.is_mesh != b.is_mesh {
            return NEVER;
        }
        let sizes = [a, b].map(|looks| 0.5 * looks.size.element_sum() + 0.02);
        let color = (a.color - b.color).to_array().iter().map(|gap| gap * gap).sum::<f32>().sqrt();
        let unlike = 2.0 * a.center.distance_squared(b.center)
            + 0.5
                * (a.size / sizes[0]).distance_squared(b.size / sizes[1])
                * if is_choosy { 0.45 } else { sizes[0].min(sizes[1]) }
            + 0.5 * color
            + if is_choosy { 0.12 } else { 0.3 } * (a.depth - b.depth).powi(2)
            + 0.5 * f32::from(a.is_line != b.is_line);
        // Whatever is left over shrinks away, so the large ones gain most from a partner.
        let cost = unlike * (sizes[0] + sizes[1]) - 3.0 * sizes[0] * sizes[1];
        // The same thing in another place is the best partner, and worth following however far.
        let is_same = color < 0.02 && a.size.abs_diff_eq(b.size, 0.15 * sizes[0]);
        match (is_choosy, is_same) {
            (false, _) => cost,
            (true, false) => cost.min(0.0),
            (true, true) => (cost - 1.5 * sizes[0] * sizes[1]).min(1e-3 * (unlike - 9.0) * sizes[0]),
        }
    };
    let [mut before, mut after] =
        [0, 1].map(|side| free[side].iter().map(|index| (*index, looks[side][*index].center)).collect::<Vec<_>>());
    let mut pairs = assign([&mut before, &mut after], &cost);
    pairs.retain(|[a, b]| !is_choosy || cost(*a, *b) < 0.0);
    pairs
}
