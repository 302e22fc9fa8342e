//! What one contour does during a morph: it turns into a partner, or it shrinks away or grows.

use std::rc::Rc;

use super::align::Alignment;
use super::mask::Mask;
use super::nest::Forest;
use super::trace::{SAME, Trace};
use crate::geom::{Affine2, Vec2, polygon};
use crate::keyframes::mix;
use crate::morph::route::{Pair, Route, Station};

/// The weights at which a motion is judged, with both ends.
pub const MOMENTS: usize = 11;

pub fn weight(moment: usize) -> f32 {
    moment as f32 / (MOMENTS - 1) as f32
}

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
    /// At each moment. Empty for an open line, and where there is no effort to spare.
    pub masks: Vec<Mask>,
    /// The area at weight t is less than the blend of the ends' areas by t(1 − t) times this.
    pub sag: f32,
}

impl Motion {
    pub fn new(course: Course, forests: &[Forest; 2], is_judged: bool) -> Self {
        let (path, sag, trace): (Vec<_>, _, _) = match &course {
            Course::Becomes { from, to, alignment } => {
                let traces = [&forests[0].traces[*from], &**to];
                let stops = merged(traces, &alignment.knots, |trace| {
                    &trace.distances[..trace.distances.len() - usize::from(trace.closed)]
                });
                let path: Vec<_> = stops.into_iter().map(|[a, b]| [traces[0].at(a), traces[1].at(b)]).collect();
                let sag = polygon::area(path.iter().map(|[a, b]| *b - *a));
                (path, sag, if traces[0].closed { traces[1] } else { traces[0] })
            }
            Course::Alone { side, head, seed } => {
                let (forest, trace) = (&forests[*side], &forests[*side].traces[*head]);
                let ends =
                    |point: &Vec2| [0, 1].map(|end| if end == *side { *point } else { seed.transform_point2(*point) });
                let area: f32 = forest.family(*head).iter().map(|member| forest.traces[*member].area).sum();
                (
                    trace.points.iter().map(ends).collect(),
                    area * (1.0 - seed.matrix2.x_axis.x - seed.matrix2.y_axis.y),
                    trace,
                )
            }
        };
        let mask = |moment| Mask::new(path.iter().map(move |[a, b]| mix(*a, *b, weight(moment))), trace.area >= 0.0);
        let masks = (0..MOMENTS).filter(|_| is_judged && trace.closed).map(mask).collect();
        Self { course, path, masks, sag }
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

    pub fn pairs(&self, forests: &[Forest; 2], to_unit: Affine2) -> Vec<Pair> {
        let along =
            |trace: &Trace, stations| Route::Along { contour: trace.contour, reversed: trace.reversed, stations };
        match &self.course {
            Course::Becomes { from, to, alignment } => {
                let traces = [&forests[0].traces[*from], &**to];
                let closed = traces.iter().all(|trace| trace.closed);
                let mut stops = merged(traces, &alignment.knots, |trace| &trace.vertices);
                stops.truncate(stops.len() - usize::from(closed));
                let stations = |side: usize| stops.iter().map(|stop| traces[side].station(stop[side])).collect();
                vec![Pair { routes: [0, 1].map(|side| along(traces[side], stations(side))), closed }]
            }
            Course::Alone { side, head, seed } => {
                let pair = |member: usize| {
                    let trace = &forests[*side].traces[member];
                    let count = trace.station(trace.vertices[trace.vertices.len() - 1]).vertex + 1;
                    let mut routes = [
                        along(trace, (0..count).map(|vertex| Station { vertex, along: 0.0 }).collect()),
                        Route::Seed(to_unit.inverse() * *seed * to_unit),
                    ];
                    routes.rotate_left(*side);
                    Pair { routes, closed: trace.closed }
                };
                forests[*side].family(*head).into_iter().map(pair).collect()
            }
        }
    }
}

/// The knots, and between them each of either trace's `marks` with its place on the other.
fn merged(traces: [&Trace; 2], knots: &[[f64; 2]], marks: impl Fn(&Trace) -> &[f64]) -> Vec<[f64; 2]> {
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
                Some((mark, own)) if own - share < 1e-4 => mark,
                _ => mix(start[side], end[side], share).max(last[side]),
            }));
        }
        stops.push(end);
    }
    stops
}
