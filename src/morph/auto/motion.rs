//! What one contour does during a morph: it turns into a partner, or it shrinks away or grows.

use std::rc::Rc;

use super::align::Alignment;
use super::mask::Mask;
use super::nest::Forest;
use super::trace::{SAME, Trace};
use crate::geom::{Affine2, Rect, Vec2, polygon};
use crate::keyframes::mix;
use crate::morph::route::{Pair, Route, Station};

/// How many in-betweens a motion is judged by, counting both ends.
pub const TWEENS: usize = 11;

pub fn weight(tween: usize) -> f32 {
    tween as f32 / (TWEENS - 1) as f32
}

#[derive(Clone)]
pub enum Course {
    /// The second trace is its own, since an unfilled line may be run either way.
    Becomes { from: usize, to: Rc<Trace>, alignment: Alignment },
    /// A contour of one side, with all that lie in it, is flattened by `seed` on the other.
    Alone { side: usize, head: usize, seed: Affine2 },
}

pub struct Motion {
    pub course: Course,
    /// Each point at both ends.
    pub path: Vec<[Vec2; 2]>,
    /// At each in-between. Empty for an open line, and where there is no effort to spare.
    pub masks: Vec<Mask>,
    /// Moves it off its straight way: by this much half way, and by less towards the ends.
    pub detour: Option<Affine2>,
    /// By how much its area is less than the blend of its ends' areas, at each in-between.
    pub sags: [f32; TWEENS],
}

impl Motion {
    pub fn new(course: Course, detour: Option<Affine2>, forests: &[Forest; 2], is_judged: bool) -> Self {
        // `solidity` is the share of its area that what lies in it leaves.
        let (path, solidity, trace): (Vec<_>, _, _) = match &course {
            Course::Becomes { from, to, alignment } => {
                let traces = [&forests[0].traces[*from], &**to];
                let stops = merged(traces, &alignment.knots, 0.0, |trace| {
                    &trace.distances[..trace.distances.len() - usize::from(trace.closed)]
                });
                let path: Vec<_> = stops.into_iter().map(|[a, b]| [traces[0].at(a), traces[1].at(b)]).collect();
                (path, 1.0, if traces[0].closed { traces[1] } else { traces[0] })
            }
            Course::Alone { side, head, seed } => {
                let (forest, trace) = (&forests[*side], &forests[*side].traces[*head]);
                let ends =
                    |point: &Vec2| [0, 1].map(|end| if end == *side { *point } else { seed.transform_point2(*point) });
                let area: f32 = forest.family(*head).iter().map(|member| forest.traces[*member].area).sum();
                (
                    trace.points.iter().map(ends).collect(),
                    if trace.area == 0.0 { 0.0 } else { area / trace.area },
                    trace,
                )
            }
        };
        let (masks, sags) = match is_judged && trace.closed {
            true => pictures(&path, detour, trace.area >= 0.0),
            false => Default::default(),
        };
        Self { course, path, masks, detour, sags: sags.map(|sag| sag * solidity) }
    }

    /// Its middle, half way.
    pub fn center(&self) -> Vec2 {
        Rect::around(self.path.iter().map(|[a, b]| a.midpoint(*b))).center()
    }

    /// Where a point near it on one side would be carried on the other.
    pub fn carry(&self, side: usize, point: Vec2) -> Vec2 {
        let (mut sum, mut weights) = (Vec2::ZERO, 0.0);
        let stride = self.path.len().div_ceil(64);
        for (start, end) in self.path.iter().step_by(stride).zip(self.path.iter().step_by(stride).cycle().skip(1)) {
            // Weighted by length over distance cubed, much as mean value coordinates are.
            let nearest = polygon::nearest_on_segment(point, start[side], end[side]);
            let (length, gap) = (start[side].distance(end[side]).max(1e-9), nearest.distance(point).max(1e-4));
            let moved = mix(start[1 - side], end[1 - side], nearest.distance(start[side]) / length) - nearest;
            let weight = length.min(2.0 * gap) / (gap * gap);
            (sum, weights) = (sum + moved * weight, weights + weight);
        }
        point + sum / weights
    }

    /// The contours that it moves, each with its side.
    pub fn heads(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        match &self.course {
            Course::Becomes { from, to, .. } => [Some((0, *from)), Some((1, to.contour))],
            Course::Alone { side, head, .. } => [Some((*side, *head)), None],
        }
        .into_iter()
        .flatten()
    }

    pub fn pairs(&self, forests: &[Forest; 2]) -> Vec<Pair> {
        match &self.course {
            Course::Becomes { from, to, alignment } => {
                vec![pair_along([&forests[0].traces[*from], &**to], &alignment.knots)]
            }
            Course::Alone { side, head, seed } => {
                let pair = |member: usize| {
                    let trace = &forests[*side].traces[member];
                    let count = trace.station(trace.vertices[trace.vertices.len() - 1]).vertex + 1;
                    let stations = (0..count).map(|vertex| Station { vertex, along: 0.0 }).collect();
                    let mut routes = [
                        Route::Along { contour: trace.contour, reversed: trace.reversed, stations },
                        Route::Seed(trace.in_shape(*seed)),
                    ];
                    routes.rotate_left(*side);
                    Pair { routes, closed: trace.closed }
                };
                forests[*side].family(*head).into_iter().map(pair).collect()
            }
        }
    }
}

/// Pairs the vertices of two traces that advance in proportion between `knots`.
pub fn pair_along(traces: [&Trace; 2], knots: &[[f64; 2]]) -> Pair {
    let (stops, closed) = vertex_stops(traces, knots, 0.0);
    Pair { routes: [0, 1].map(|side| traces[side].route(stops.iter().map(|stop| stop[side]))), closed }
}

/// The distances at which both traces need a vertex, and whether the last of those leads back to the first.
pub fn vertex_stops(traces: [&Trace; 2], knots: &[[f64; 2]], slack: f64) -> (Vec<[f64; 2]>, bool) {
    let closed = traces.iter().all(|trace| trace.closed);
    let mut stops = merged(traces, knots, slack, |trace| &trace.vertices);
    stops.truncate(stops.len() - usize::from(closed));
    (stops, closed)
}

/// The knots, and between them each of either trace's `marks` with its place on the other.
/// Marks within `slack` of each other are made partners.
fn merged(traces: [&Trace; 2], knots: &[[f64; 2]], slack: f64, marks: impl Fn(&Trace) -> &[f64]) -> Vec<[f64; 2]> {
    let mut pending = traces.map(|trace| {
        let (marks, laps) = (marks(trace), if trace.closed { 3 } else { 1 });
        (0..laps).flat_map(move |lap| marks.iter().map(move |mark| mark + f64::from(lap) * trace.length())).peekable()
    });
    let mut stops = vec![knots[0]];
    for pair in knots.windows(2) {
        let (start, end) = (pair[0], pair[1]);
        loop {
            let last = stops[stops.len() - 1];
            let next = [0, 1].map(|side| {
                while pending[side].next_if(|mark| *mark <= last[side] + SAME).is_some() {}
                let mark = pending[side].peek().copied().filter(|mark| *mark < end[side] - SAME);
                mark.map(|mark| (mark, (mark - start[side]) / (end[side] - start[side])))
            });
            let Some(share) = next.iter().flatten().map(|(_, share)| *share).reduce(f64::min) else { break };
            // Marks that all but meet are made partners, which spares a sliver of an edge.
            stops.push([0, 1].map(|side| match next[side] {
                Some((mark, own)) if own - share < 1e-4 + slack / (end[side] - start[side]) => mark,
                _ => mix(start[side], end[side], share).max(last[side]),
            }));
        }
        stops.push(end);
    }
    stops
}

/// A mask of `path` at each in-between, and by how much its area sags there.
pub fn pictures(path: &[[Vec2; 2]], detour: Option<Affine2>, is_clockwise: bool) -> (Vec<Mask>, [f32; TWEENS]) {
    let (mut masks, mut points) = (Vec::with_capacity(TWEENS), Vec::with_capacity(path.len()));
    let areas: [f32; TWEENS] = std::array::from_fn(|tween| {
        let pull = 1.0 - (2.0 * weight(tween) - 1.0).abs();
        let aside = |middle: Vec2| detour.map_or(Vec2::ZERO, |map| (map.transform_point2(middle) - middle) * pull);
        points.clear();
        points.extend(path.iter().map(|[a, b]| mix(*a, *b, weight(tween)) + aside(a.midpoint(*b))));
        masks.push(Mask::new(points.iter().copied(), is_clockwise));
        polygon::area(points.iter().copied())
    });
    (masks, std::array::from_fn(|tween| mix(areas[0], areas[TWEENS - 1], weight(tween)) - areas[tween]))
}
