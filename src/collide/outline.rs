//! A body's borders in the world's coordinates, and the tests that everything else is built on.

use std::cell::RefCell;

use super::body::Body;
use super::patch::{self, Patch, PatchBorders, Patches};
use crate::geom::{Rect, Vec2, polygon};
use crate::morph::Borders;

pub type Segment = [Vec2; 2];

thread_local! {
    /// Lists that are not in use, so that queries allocate nothing once they have grown.
    static SPARE: RefCell<Vec<Vec<Vec2>>> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub patches: &'a [Patch<'a>],
    pub points: &'a [Vec2],
}

impl Body<'_> {
    pub(super) fn with_outline<T>(&self, query: impl FnOnce(Outline) -> T) -> T {
        let (mut points, mut patches) = (SPARE.with_borrow_mut(Vec::pop).unwrap_or_default(), Patches::new());
        points.clear();
        patch::list(self, &mut patches);
        for patch in &mut patches {
            let (start, count) = (points.len(), patch.borders.count);
            patch.borders.blend(&patch.weights, &mut points);
            for (placement, _) in patch.copies.placements().skip(1) {
                let copy = points.len();
                points.extend_from_within(start..start + count);
                points[copy..].iter_mut().for_each(|point| *point = placement.transform_point2(*point));
            }
            points[start..].iter_mut().for_each(|point| *point = patch.transform.transform_point2(*point));
            patch.points = start..points.len();
        }
        let answer = query(Outline { patches: &patches, points: &points });
        SPARE.with_borrow_mut(|spare| spare.push(points));
        answer
    }
}

impl<'a> Outline<'a> {
    #[inline]
    fn copies(self) -> impl Iterator<Item = (&'a Borders, &'a [Vec2])> + Clone {
        self.patches.iter().flat_map(move |Patch { borders, points, .. }| {
            self.points[points.clone()].chunks_exact(borders.count).map(move |points| (&**borders, points))
        })
    }

    /// Each patch as an outline of its own, with the group that names it. Only its edges count, not its `points`.
    pub fn groups(self) -> impl DoubleEndedIterator<Item = (Option<usize>, Self)> + Clone {
        self.patches.chunks(1).map(move |patches| (patches[0].named, Self { patches, ..self }))
    }

    #[inline]
    pub fn edges(self) -> impl Iterator<Item = Segment> + Clone + 'a {
        self.copies().flat_map(|(borders, points)| {
            borders.edges.iter().map(|[from, to]| [points[*from as usize], points[*to as usize]])
        })
    }

    #[inline]
    pub fn bounds(self) -> Rect {
        let points = self.patches.iter().flat_map(|patch| &self.points[patch.points.clone()]);
        points.fold(Rect::EMPTY, |bounds, point| Rect { min: bounds.min.min(*point), max: bounds.max.max(*point) })
    }

    /// Whether the two have the same points and edges, so that one can move into the other.
    pub fn corresponds(self, other: Outline) -> bool {
        let is_same = |(own, theirs): (&Patch, &Patch)| {
            own.points == theirs.points
                && match (&own.borders, &theirs.borders) {
                    (PatchBorders::Whole(own), PatchBorders::Whole(theirs)) => std::ptr::eq(*own, *theirs),
                    (PatchBorders::Trimmed(own), PatchBorders::Trimmed(theirs)) => own.edges == theirs.edges,
                    _ => false,
                }
        };
        self.patches.len() == other.patches.len() && self.patches.iter().zip(other.patches).all(is_same)
    }

    /// Lists each point with two of its neighbours. It stands in for any that it lacks.
    pub fn corners(self, corners: &mut Vec<[Vec2; 3]>) {
        corners.clear();
        for (borders, points) in self.copies() {
            let start = corners.len();
            corners.extend(points.iter().map(|point| [*point; 3]));
            for [from, to] in borders.edges.iter().map(|edge| edge.map(|end| start + end as usize)) {
                (corners[from][1], corners[to][2]) = (corners[to][0], corners[from][0]);
            }
        }
    }

    /// A point of each border.
    #[inline]
    pub fn starts(self) -> impl Iterator<Item = Vec2> + 'a {
        self.copies()
            .flat_map(|(borders, points)| borders.starts.iter().map(|start| points[borders.edges[*start][0] as usize]))
    }

    pub fn contains(self, point: Vec2) -> bool {
        self.copies().any(|(borders, points)| {
            borders.regions.iter().any(|(edges, rule)| {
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

    /// The group whose border is nearest to `point`, and of equals the topmost.
    pub fn nearest_group(self, point: Vec2) -> Option<usize> {
        let gaps =
            self.groups().rev().filter_map(|(named, own)| Some((named, own.nearest_point(point)?.distance(point))));
        gaps.min_by(|a, b| a.1.total_cmp(&b.1))?.0
    }

    /// The topmost group that has `point` inside, or else the nearest.
    pub fn group_at(self, point: Vec2) -> Option<usize> {
        self.groups()
            .rfind(|(_, own)| own.contains(point))
            .map_or_else(|| self.nearest_group(point), |(named, _)| named)
    }
}
