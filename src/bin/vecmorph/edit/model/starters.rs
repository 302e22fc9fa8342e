//! The parts that the drawing tools make.

use std::f32::consts::TAU;

use vecmorph::geom::{Contour, Vertex};
use vecmorph::prelude::*;
use vecmorph::shape::{Paint, Part, PartKind, Stroke, Style, Units};

use super::tidy;
use super::vertices::set_handles;

/// How far along its tangents the handles of a quarter circle lie, in radii.
const KAPPA: f32 = 0.5523;

/// A vertex that the pen has put down, and the vector to the handle that leaves it.
pub type Knot = (Vec2, Vec2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Starter {
    Rectangle,
    Ellipse,
    Polygon,
    Star,
    Triangle,
}

/// What the tools are set to.
#[derive(Clone, Copy)]
pub struct Brush {
    pub color: Color,
    pub sides: usize,
    /// A star's inner radius over its outer.
    pub waist: f32,
    /// The radius of a rectangle's corners, as a share of the most that fits.
    pub rounding: f32,
    /// A length that is too small to see.
    pub unit: f32,
}

impl Brush {
    fn part(self, contour: Contour) -> Part {
        let kind = if contour.vertices.iter().all(Vertex::is_straight) { PartKind::Outline } else { PartKind::Path };
        let paint = Some(Paint::Solid(self.color));
        let stroke =
            Stroke { width: tidy(Vec2::X * 5.0 * self.unit, self.unit).x, units: Units::Shape, ..Stroke::round() };
        let style = if contour.closed {
            Style { fill: paint, ..Style::default() }
        } else {
            Style { border: paint, stroke, ..Style::default() }
        };
        Part { kind, contours: vec![contour], style, ..Part::default() }
    }

    /// A rectangle or an ellipse has those corners. The others reach from their centre to a tip.
    pub fn starter(self, kind: Starter, from: Vec2, to: Vec2) -> Part {
        let ring = |count: usize, inner: f32| {
            let point = |index: usize| {
                Vec2::from_angle(TAU * index as f32 / count as f32).rotate(to - from) * [1.0, inner][index % 2]
            };
            Contour::through((0..count).map(|index| tidy(from + point(index), self.unit)), true)
        };
        let bounds = Rect::around([from, to]);
        match kind {
            Starter::Polygon => self.part(ring(self.sides, 1.0)),
            Starter::Star => self.part(ring(2 * self.sides, self.waist)),
            Starter::Triangle => Part { kind: PartKind::Triangles, ..self.part(ring(3, 1.0)) },
            Starter::Ellipse => self.part(self.rounded(bounds, 0.5 * bounds.size())),
            Starter::Rectangle => {
                self.part(self.rounded(bounds, Vec2::splat(0.5 * self.rounding * bounds.size().min_element())))
            }
        }
    }

    /// Clockwise from the top, with a quarter of an ellipse at each corner.
    fn rounded(self, bounds: Rect, radii: Vec2) -> Contour {
        let (mut vertices, tidy): (Vec<Vertex>, _) = (Vec::new(), |point| tidy(point, 0.1 * self.unit));
        for heading in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let corner = bounds.center() + (heading - heading.perp()) * 0.5 * bounds.size();
            let [from, to] = [corner - heading * radii, corner + heading.perp() * radii].map(tidy);
            let mut start = Vertex::new(from);
            if from != to {
                set_handles(&mut start, to, [from, to].map(|end| tidy(end + KAPPA * (corner - end))));
            }
            vertices.pop_if(|last| last.at.distance(from) < 0.2 * self.unit);
            vertices.extend([start].into_iter().chain((from != to).then_some(Vertex::new(to))));
        }
        let first = vertices[0].at;
        if vertices.len() > 1 {
            vertices.pop_if(|last| last.at.distance(first) < 0.2 * self.unit);
        }
        Contour::new(vertices, true)
    }

    pub fn pen(self, knots: &[Knot], closed: bool) -> Part {
        self.part(through(knots, closed))
    }
}

/// The contour that the pen has drawn.
pub fn through(knots: &[Knot], closed: bool) -> Contour {
    let mut contour = Contour::through(knots.iter().map(|knot| knot.0), closed);
    for (index, vertex) in contour.vertices.iter_mut().enumerate().take(knots.len() - usize::from(!closed)) {
        let ((from, leaving), (to, arriving)) = (knots[index], knots[(index + 1) % knots.len()]);
        if leaving != Vec2::ZERO || arriving != Vec2::ZERO {
            set_handles(vertex, to, [from + leaving, to - arriving]);
        }
    }
    contour
}
