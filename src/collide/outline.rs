//! A body's borders in the world's coordinates, and the tests that everything else is built on.

use super::body::Body;
use crate::geom::{Rect, Vec2, polygon};
use crate::morph::Borders;

pub type Segment = [Vec2; 2];

/// Appends the points of each copy of `body`.
#[inline]
pub fn place<'a>(body: &Body<'a>, points: &mut Vec<Vec2>) -> &'a Borders {
    let pose = body.morph.pose(&body.parameter);
    let (borders, start) = (pose.plan.borders(), points.len());
    borders.blend(&pose.weights, points);
    if pose.plan.has_copies {
        for (placement, _) in pose.copies().placements().skip(1) {
            let copy = points.len();
            points.extend_from_within(start..start + borders.count);
            points[copy..].iter_mut().for_each(|point| *point = placement.transform_point2(*point));
        }
    }
    points[start..].iter_mut().for_each(|point| *point = body.transform.transform_point2(*point));
    borders
}

#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub borders: &'a Borders,
    pub points: &'a [Vec2],
}

impl<'a> Outline<'a> {
    #[inline]
    fn copies(self) -> impl Iterator<Item = &'a [Vec2]> + Clone {
        self.points.chunks_exact(self.borders.count.max(1))
    }

    #[inline]
    pub fn edges(self) -> impl Iterator<Item = Segment> + Clone + 'a {
        self.copies().flat_map(move |points| {
            self.borders.edges.iter().map(|[from, to]| [points[*from as usize], points[*to as usize]])
        })
    }

    #[inline]
    pub fn bounds(self) -> Rect {
        self.points
            .iter()
            .fold(Rect::EMPTY, |bounds, point| Rect { min: bounds.min.min(*point), max: bounds.max.max(*point) })
    }

    /// Lists each point with two of its neighbours. It stands in for any that it lacks.
    pub fn corners(self, corners: &mut Vec<[Vec2; 3]>) {
        corners.clear();
        corners.extend(self.points.iter().map(|point| [*point; 3]));
        for copy in corners.chunks_exact_mut(self.borders.count.max(1)) {
            for [from, to] in self.borders.edges.iter().map(|edge| edge.map(|end| end as usize)) {
                (copy[from][1], copy[to][2]) = (copy[to][0], copy[from][0]);
            }
        }
    }

    /// A point of each border.
    #[inline]
    pub fn starts(self) -> impl Iterator<Item = Vec2> + 'a {
        self.copies().flat_map(move |points| {
            self.borders.starts.iter().map(|start| points[self.borders.edges[*start][0] as usize])
        })
    }

    pub fn contains(self, point: Vec2) -> bool {
        self.copies().any(|points| {
            self.borders.regions.iter().any(|(edges, rule)| {
                let crossings = edges
                    .iter()
                    .map(|[from, to]| polygon::crossing(points[*from as usize], points[*to as usize], point));
                rule.covers(crossings.sum())
            })
        })
    }

    pub fn nearest_point(self, point: Vec2) -> Option<Vec2> {
        let nearest = self.edges().map(|[from, to]| polygon::nearest_on_segment(point, from, to));
        nearest.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
    }
}
