//! Picks a background that a shape can be seen against.

use std::iter::successors;

use super::{Figure, Group, Paint, Part, PartKind, Shape, Units};
use crate::color::Color;
use crate::geom::{Affine2, Rect, Vec2, Vertex, polygon};
use crate::limits;

/// In order of preference: night, paper, and a grey for morphs that have both a dark and a pale end.
const BACKDROPS: [Color; 3] = [Color::hex(0x0d0f1c), Color::hex(0xf5f3ee), Color::hex(0x7c808c)];
/// The least [`difference`] at which one colour stands out from another.
const LEAST_DIFFERENCE: f32 = 0.2;
/// The share of a figure's ink that may vanish into the backdrop, as pupils and shadows do.
const MOST_LOST: f32 = 0.4;
/// The size at which a figure is taken to be shown, to weigh borders in pixels against fills.
const SHOWN_PX: f32 = 256.0;

impl Shape {
    /// An opaque colour that the shape shows well against. It is a dark blue, unless much of what
    /// some control point paints would be lost on that; then it is off-white, or grey if another
    /// control point would be lost on off-white.
    pub fn backdrop(&self) -> Color {
        let inks: Vec<_> = self.points.values().map(ink).chain([ink(&self.groups_roughly())]).collect();
        let is_clear = |backdrop: &Color| inks.iter().all(|ink| lost_share(ink, *backdrop) <= MOST_LOST);
        BACKDROPS.into_iter().find(is_clear).unwrap_or(BACKDROPS[0])
    }

    /// One control point of each group that is shown, at about its size and in its paints.
    fn groups_roughly(&self) -> Figure {
        let (middle, mut parts) = (Vec2::splat(0.5), Vec::new());
        let is_hidden = |group: &Group| group.hidden || group.settings_at(middle).opacity == 0.0;
        for group in &self.groups {
            let chain = |next: fn(&Group) -> Option<usize>| {
                successors(Some(group), move |own| self.groups.get(next(own)?)).take(limits::GROUP_DEPTH)
            };
            let Some(figure) = group.figures.values().find(|figure| !figure.parts.is_empty()) else { continue };
            if chain(|own| own.parent).any(is_hidden) {
                continue;
            }
            let transforms = chain(Group::carrier).map(|own| own.transform_at(middle).to_affine());
            let to_shape = transforms.fold(Affine2::IDENTITY, |inner, outer| outer * inner);
            parts.extend(figure.parts.iter().cloned().map(|mut part| {
                for (own, paints) in [(&mut part.style.fill, &group.fill), (&mut part.style.border, &group.border)] {
                    *own = paints.as_ref().map_or(own.take(), |paints| paints.values().flatten().next().cloned());
                }
                part.transform(to_shape);
                part
            }));
        }
        Figure::new(parts)
    }
}

/// The colours that a figure paints, each with roughly how much of it there is. Overlaps are ignored.
fn ink(figure: &Figure) -> Vec<(Color, f32)> {
    let size = figure.parts.iter().map(Part::bounds).fold(Rect::EMPTY, Rect::union).size().max_element();
    let px = size.max(f32::MIN_POSITIVE) / SHOWN_PX;
    let mut ink = Vec::new();
    for part in &figure.parts {
        let mut add = |paint: &Option<Paint>, own: fn(&Vertex) -> Color, area: f32| {
            let colors = match paint {
                None => Vec::new(),
                Some(Paint::Solid(color)) => vec![*color],
                Some(Paint::Gradient(gradient)) => gradient.stops.iter().map(|stop| stop.color).collect(),
                Some(Paint::Image(image)) => vec![image.mean_color()],
                Some(Paint::PerVertex) => part.vertices().map(own).collect(),
            };
            let share = area * part.style.opacity / colors.len() as f32;
            ink.extend(colors.into_iter().map(|color| (color, share * color.alpha())));
        };
        let (area, length) = area_and_length(part, px);
        let width = part.style.stroke.width * if part.style.stroke.units == Units::Px { px } else { 1.0 };
        add(&part.style.fill, |vertex| vertex.fill, area);
        add(&part.style.border, |vertex| vertex.border, (length + width) * width);
    }
    ink
}

fn area_and_length(part: &Part, tolerance: f32) -> (f32, f32) {
    let (mut area, mut length) = (0.0, 0.0);
    for contour in &part.contours {
        let points: Vec<Vec2> = contour.flattened(tolerance).map(|vertex| vertex.at).collect();
        let ends = points.iter().skip(1).chain(points.first().filter(|_| contour.closed));
        length += points.iter().zip(ends).map(|(from, to)| from.distance(*to)).sum::<f32>();
        area += match part.kind {
            PartKind::Triangles => points.chunks(3).map(|corners| polygon::area(corners.iter().copied()).abs()).sum(),
            _ => polygon::area(points.into_iter()),
        };
    }
    (area.abs(), length)
}

fn lost_share(ink: &[(Color, f32)], backdrop: Color) -> f32 {
    let lost = ink.iter().filter(|(color, _)| difference(*color, backdrop) < LEAST_DIFFERENCE);
    let all: f32 = ink.iter().map(|(_, amount)| amount).sum();
    lost.map(|(_, amount)| amount).sum::<f32>() / all.max(f32::MIN_POSITIVE)
}

/// From 0 for equal colours to 1 for black and white. Channels count as they do for luma.
fn difference(a: Color, b: Color) -> f32 {
    let [red, green, blue, _] = (a - b).to_array();
    (0.299 * red * red + 0.587 * green * green + 0.114 * blue * blue).sqrt()
}
