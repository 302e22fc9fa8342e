//! Chains of straight and curved edges, in a form in which blending is plain arithmetic.

use kurbo::{CubicBez, ParamCurveExtrema, PathEl, QuadBez};

use super::{Affine2, Rect, Vec2, from_kurbo, to_kurbo};
use crate::color::Color;
use crate::keyframes::mix;

/// A point of a contour, and the shape of the edge that leaves it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    /// Where it is.
    pub at: Vec2,
    /// How far the edge's two cubic handles lie from the thirds of its chord: zero for a straight
    /// edge, so lines stay exactly straight in any blend and blend smoothly with curves.
    pub handle_offsets: [Vec2; 2],
    /// Its colour when the fill is [`Paint::PerVertex`](crate::shape::Paint::PerVertex).
    pub fill: Color,
    /// Its colour when the border is [`Paint::PerVertex`](crate::shape::Paint::PerVertex).
    pub border: Color,
}

impl Vertex {
    /// The start of a straight edge.
    pub fn new(at: Vec2) -> Self {
        Self { at, ..Self::default() }
    }

    /// Whether the edge that leaves it is straight.
    #[inline]
    pub fn is_straight(&self) -> bool {
        self.handle_offsets == [Vec2::ZERO; 2]
    }

    /// The point at `along` of the way along the edge to `end`. `rest` is `1 - along`; a caller
    /// that computes both alike gets the very same points from an edge and from its reverse.
    #[inline]
    pub(crate) fn point_on_edge(&self, end: Vec2, along: f32, rest: f32) -> Vec2 {
        let bulge = (self.handle_offsets[0] * rest + self.handle_offsets[1] * along) * (3.0 * (along * rest));
        self.at * rest + end * along + bulge
    }

    /// The point at `along`, from 0 to 1, of the way along its edge to `end`.
    pub fn point_along(&self, end: Vec2, along: f32) -> Vec2 {
        self.point_on_edge(end, along, 1.0 - along)
    }

    /// The number of equal steps that keep chords within `tolerance` of the edge.
    pub(crate) fn steps(&self, tolerance: f32) -> usize {
        let [first, second] = self.handle_offsets;
        let curvature = (first * 2.0 - second).length().max((second * 2.0 - first).length());
        ((0.75 * curvature / tolerance).sqrt().ceil() as usize).clamp(1, 4096)
    }

    /// The edge's two cubic handles, given where it ends.
    pub fn handles(&self, end: Vec2) -> [Vec2; 2] {
        let third = (end - self.at) / 3.0;
        [self.at + third + self.handle_offsets[0], end - third + self.handle_offsets[1]]
    }

    /// The vertex at `from` along the edge to `next`, whose edge is the piece up to `to`.
    pub(crate) fn piece(&self, next: &Self, from: f32, to: f32) -> Self {
        // A cubic's handle offsets are a linear function of its second derivative at the two ends.
        let [first, second] = self.handle_offsets;
        let curvature = |along| mix(second - first * 2.0, first - second * 2.0, along);
        let (start, end, shrink) = (curvature(from), curvature(to), (to - from).powi(2) / -3.0);
        Self {
            at: if from == 0.0 { self.at } else { self.point_on_edge(next.at, from, 1.0 - from) },
            handle_offsets: [(start * 2.0 + end) * shrink, (start + end * 2.0) * shrink],
            ..mix(*self, *next, from)
        }
    }

    #[inline(always)]
    fn combine(self, other: Self, colors: impl Fn(Color, Color) -> Color, points: impl Fn(Vec2, Vec2) -> Vec2) -> Self {
        Self {
            at: points(self.at, other.at),
            handle_offsets: [
                points(self.handle_offsets[0], other.handle_offsets[0]),
                points(self.handle_offsets[1], other.handle_offsets[1]),
            ],
            fill: colors(self.fill, other.fill),
            border: colors(self.border, other.border),
        }
    }
}

crate::keyframes::blendable!(Vertex);

/// A chain of edges.
#[derive(Clone, Debug, PartialEq)]
pub struct Contour {
    /// Its vertices. A closed contour does not repeat the first.
    pub vertices: Vec<Vertex>,
    /// Whether an edge leads from the last vertex back to the first.
    pub closed: bool,
    /// The share of its part's border width that it has: 1, unless it is growing from a point.
    pub width_scale: f32,
}

impl Contour {
    /// A contour of `vertices`.
    pub fn new(vertices: Vec<Vertex>, closed: bool) -> Self {
        Self { vertices, closed, width_scale: 1.0 }
    }

    /// Straight edges through `points`.
    pub fn through(points: impl IntoIterator<Item = Vec2>, closed: bool) -> Self {
        Self::new(points.into_iter().map(Vertex::new).collect(), closed)
    }

    /// One contour for each subpath that draws something.
    pub(crate) fn from_path(path: impl IntoIterator<Item = PathEl>) -> Vec<Self> {
        let mut contours: Vec<Self> = Vec::new();
        let (mut start, mut pen, mut drawing) = (kurbo::Point::ZERO, kurbo::Point::ZERO, false);
        for element in path {
            if let PathEl::MoveTo(to) = element {
                (start, pen, drawing) = (to, to, false);
                continue;
            }
            if !std::mem::replace(&mut drawing, true) {
                contours.push(Self::through([from_kurbo(pen)], false));
            }
            let Some(contour) = contours.last_mut() else { continue };
            let curve = match element {
                PathEl::QuadTo(handle, to) => Some(QuadBez::new(pen, handle, to).raise()),
                PathEl::CurveTo(first, second, to) => Some(CubicBez::new(pen, first, second, to)),
                _ => None,
            };
            if let (Some(CubicBez { p0, p1, p2, p3 }), Some(last)) = (curve, contour.vertices.last_mut()) {
                let third = (p3 - p0) / 3.0;
                last.handle_offsets = [p1 - p0 - third, p2 - p3 + third].map(|offset| from_kurbo(offset.to_point()));
            }
            pen = element.end_point().unwrap_or(start);
            match element {
                PathEl::ClosePath => {
                    contour.close();
                    drawing = false;
                }
                _ => contour.vertices.push(Vertex::new(from_kurbo(pen))),
            }
        }
        contours
    }

    /// Closes it, dropping a last vertex that repeats the first.
    pub fn close(&mut self) {
        if let (false, [first, .., last]) = (self.closed, &self.vertices[..]) {
            // Relative path commands come home only to within rounding.
            if first.at.abs_diff_eq(last.at, 4.0 * f32::EPSILON * first.at.abs().max_element()) {
                self.vertices.pop();
            }
        }
        self.closed = true;
    }

    /// Its edges, as each one's first and last vertex.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (&Vertex, &Vertex)> + Clone {
        let count = self.vertices.len();
        (0..count.saturating_sub(usize::from(!self.closed)))
            .map(move |index| (&self.vertices[index], &self.vertices[if index + 1 == count { 0 } else { index + 1 }]))
    }

    /// Those of its edges that are not straight.
    pub(crate) fn curves(&self) -> impl Iterator<Item = (&Vertex, &Vertex)> {
        let starts = self.vertices[..self.edges().len()].iter().enumerate().filter(|(_, from)| !from.is_straight());
        starts.map(|(index, from)| (from, &self.vertices[(index + 1) % self.vertices.len()]))
    }

    pub(crate) fn to_path(&self) -> impl Iterator<Item = PathEl> + '_ {
        let start = self.vertices.first().map(|first| PathEl::MoveTo(to_kurbo(first.at)));
        let implied = self.closed && self.vertices.last().is_some_and(Vertex::is_straight);
        let edges = self.edges().take(self.edges().len() - usize::from(implied)).map(|(from, to)| {
            let [first, second] = from.handles(to.at).map(to_kurbo);
            if from.is_straight() {
                PathEl::LineTo(to_kurbo(to.at))
            } else {
                PathEl::CurveTo(first, second, to_kurbo(to.at))
            }
        });
        start.into_iter().chain(edges).chain((self.closed && start.is_some()).then_some(PathEl::ClosePath))
    }

    /// Vertices joined by straight edges that stay within `tolerance` of it.
    pub fn flattened(&self, tolerance: f32) -> impl Iterator<Item = Vertex> + '_ {
        let along_edges = self.edges().flat_map(move |(from, to)| {
            let steps = from.steps(tolerance);
            (0..steps).map(move |step| {
                let along = step as f32 / steps as f32;
                from.piece(to, along, along)
            })
        });
        along_edges.chain(self.vertices.last().copied().filter(|_| !self.closed))
    }

    /// The smallest upright rectangle that holds it.
    pub fn bounds(&self) -> Rect {
        let curves = self.curves().flat_map(|(from, to)| {
            let [first, second] = from.handles(to.at).map(to_kurbo);
            let bounds = CubicBez::new(to_kurbo(from.at), first, second, to_kurbo(to.at)).bounding_box();
            [bounds.origin(), bounds.origin() + bounds.size().to_vec2()].map(from_kurbo)
        });
        Rect::around(self.vertices.iter().map(|vertex| vertex.at).chain(curves))
    }

    /// Moves it by `transform`.
    pub fn transform(&mut self, transform: Affine2) {
        for vertex in &mut self.vertices {
            vertex.at = transform.transform_point2(vertex.at);
            vertex.handle_offsets = vertex.handle_offsets.map(|offset| transform.transform_vector2(offset));
        }
    }

    /// Adds a vertex `along` the edge that leaves `vertex`, without changing the curve.
    pub fn split_edge(&mut self, vertex: usize, along: f32) {
        let (from, to) = (self.vertices[vertex], self.vertices[(vertex + 1) % self.vertices.len()]);
        self.vertices.splice(vertex..=vertex, [from.piece(&to, 0.0, along), from.piece(&to, along, 1.0)]);
    }

    /// Runs the same edges the other way.
    pub fn reverse(&mut self) {
        self.vertices.reverse();
        let offsets: Vec<_> = self.vertices.iter().map(|vertex| vertex.handle_offsets).collect();
        for (vertex, [first, second]) in self.vertices.iter_mut().zip(offsets.iter().cycle().skip(1)) {
            vertex.handle_offsets = [*second, *first];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::vec2;

    #[test]
    fn a_piece_of_an_edge_lies_on_the_edge() {
        let from = Vertex { handle_offsets: [vec2(3.0, -7.0), vec2(-2.0, 5.0)], ..Vertex::new(vec2(1.0, 2.0)) };
        let to = Vertex::new(vec2(11.0, 4.0));
        let (piece, end) = (from.piece(&to, 0.2, 0.7), from.piece(&to, 0.7, 1.0).at);
        for along in [0.0, 0.3, 0.8] {
            let whole = mix(0.2, 0.7, along);
            let expected = from.point_on_edge(to.at, whole, 1.0 - whole);
            assert!(piece.point_on_edge(end, along, 1.0 - along).abs_diff_eq(expected, 1e-5));
        }
    }
}
