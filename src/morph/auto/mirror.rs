//! A mirror line that both ends of a morph have, and which contour is whose image in it.

use super::align::Alignment;
use super::motion::{Course, Motion};
use super::nest::Forest;
use super::trace::Trace;
use crate::geom::{Affine2, Vec2};

/// How far a contour may be from another's image and still count as that.
const SLACK: f32 = 0.015;
/// A mirrored place that is this near to a vertex is on it.
const SNAP: f64 = 0.004;
/// With more contours than this, no twins are looked for.
const MOST_CONTOURS: usize = 200;

/// An upright or a level mirror line. It may move during the morph.
#[derive(Clone, Copy, Debug)]
pub struct Mirror {
    /// The coordinate that it reverses.
    pub axis: usize,
    /// That coordinate of the line, at each end.
    pub at: [f32; 2],
}

impl Mirror {
    pub fn reflection(self, side: usize) -> Affine2 {
        let across = Vec2::AXES[self.axis];
        Affine2::from_scale_angle_translation(Vec2::ONE - 2.0 * across, 0.0, 2.0 * self.at[side] * across)
    }

    /// How far `point` is past the line.
    pub fn offset(self, side: usize, point: Vec2) -> f32 {
        point[self.axis] - self.at[side]
    }
}

/// If `map` lays `a` on `b`: the distance along `b` at which `a` starts, and 1 or −1 for the way that it runs.
pub fn overlay(a: &Trace, b: &Trace, map: Affine2) -> Option<(f64, f64)> {
    let is_near = |from: Vec2, to: Vec2| map.transform_point2(from).distance(to) < SLACK;
    let is_as_long = (a.length() - b.length()).abs() < 0.03 * a.length() + 0.01;
    if a.closed != b.closed || !is_as_long || !is_near(a.center, b.center) {
        return None;
    }
    let start = a.closed.then(|| b.nearest(map.transform_point2(a.points[0])).0);
    let fits = |(start, way): &(f64, f64)| {
        let mut shares = (0..=16).map(|step| f64::from(step) / 16.0);
        shares.all(|share| is_near(a.at(share * a.length()), b.at(start + way * share * b.length())))
    };
    [(start.unwrap_or(b.length()), -1.0), (start.unwrap_or(0.0), 1.0)].into_iter().find(fits)
}

/// What a mirror makes of one contour.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It has no image.
    Free,
    /// It is its own image, and first meets the mirror at this distance along it.
    Centered(f64),
    /// Its image is another contour, which starts at the image of this distance along it.
    Leader(usize, f64),
    /// The image of a leader.
    Follower,
}

pub struct Symmetry {
    pub mirror: Mirror,
    pub kinds: [Vec<Kind>; 2],
}

impl Symmetry {
    /// `None` if too much of either forest has no image.
    pub fn new(forests: &[Forest; 2], mirror: Mirror) -> Option<Self> {
        let kinds = forests.each_ref().map(|forest| vec![Kind::Free; forest.traces.len()]);
        let mut symmetry = Self { mirror, kinds };
        for (side, forest) in forests.iter().enumerate() {
            (forest.traces.len() <= MOST_CONTOURS).then_some(())?;
            symmetry.classify(side, forest, &forest.roots);
            let is_free = |trace: &&Trace| symmetry.kinds[side][trace.contour] == Kind::Free;
            let free: f64 = forest.members().filter(is_free).map(Trace::length).sum();
            (free <= 0.2 * forest.traces.iter().map(Trace::length).sum::<f64>()).then_some(())?;
        }
        Some(symmetry)
    }

    fn classify(&mut self, side: usize, forest: &Forest, siblings: &[usize]) {
        let (mirror, reflection) = (self.mirror, self.mirror.reflection(side));
        for &own in siblings {
            let trace = &forest.traces[own];
            if overlay(trace, trace, reflection).is_some() {
                let height = |distance: &f64| trace.at(*distance)[1 - mirror.axis];
                let crossings = trace.crossings(mirror.axis, mirror.at[side]);
                if let Some(top) = crossings.into_iter().min_by(|a, b| height(a).total_cmp(&height(b))) {
                    self.kinds[side][own] = Kind::Centered(trace.snapped(top, SNAP));
                    self.classify(side, forest, &forest.children[own]);
                }
            } else if mirror.offset(side, trace.center) > 0.0 {
                let mut free = siblings.iter().filter(|other| self.kinds[side][**other] == Kind::Free);
                for (leader, twin, start) in
                    free.find_map(|other| twins(forest, own, *other, reflection)).unwrap_or_default()
                {
                    (self.kinds[side][leader], self.kinds[side][twin]) = (Kind::Leader(twin, start), Kind::Follower);
                }
            }
        }
    }

    pub fn has_twin(&self, motion: &Motion) -> bool {
        motion.heads().all(|(side, head)| matches!(self.kinds[side][head], Kind::Leader(..)))
    }

    /// The nearest place to `point` that a contour of `side` can shrink to.
    pub fn seed(&self, side: usize, head: usize, mut point: Vec2) -> Vec2 {
        let (own, line) = (&mut point[self.mirror.axis], self.mirror.at[1 - side]);
        match self.kinds[side][head] {
            Kind::Centered(_) => *own = line,
            Kind::Leader(..) => *own = own.max(line),
            Kind::Free | Kind::Follower => {}
        }
        point
    }

    pub fn twin_detour(&self, detour: Affine2) -> Affine2 {
        let halfway = Mirror { at: [self.mirror.at[0].midpoint(self.mirror.at[1]); 2], ..self.mirror }.reflection(0);
        halfway * detour * halfway
    }

    /// The mirror image of a motion of leaders.
    pub fn twin_course(&self, motion: &Motion, forests: &[Forest; 2]) -> Option<Course> {
        let twin = |side: usize, head: usize| match self.kinds[side][head] {
            Kind::Leader(twin, start) => Some((&forests[side].traces[head], &forests[side].traces[twin], start)),
            _ => None,
        };
        Some(match &motion.course {
            Course::Alone { side, head, seed } => Course::Alone {
                side: *side,
                head: twin(*side, *head)?.1.contour,
                seed: self.mirror.reflection(1 - side) * *seed * self.mirror.reflection(*side),
            },
            Course::Becomes { from, to, alignment } => {
                let twins = [twin(0, *from)?, twin(1, to.contour)?];
                let knots = alignment.knots.iter().rev().map(|knot| {
                    [0, 1].map(|side| {
                        let (own, twin, start) = twins[side];
                        (start - knot[side]) * twin.length() / own.length()
                    })
                });
                let knots = lapped(twins.map(|own| own.1), knots.collect());
                let alignment = Alignment { knots, cost: alignment.cost };
                Course::Becomes { from: twins[0].1.contour, to: twins[1].1.clone().into(), alignment }
            }
        })
    }
}

/// Each contour of the family of `own`, its image in the family of `other`, and where that starts on it.
fn twins(forest: &Forest, own: usize, other: usize, reflection: Affine2) -> Option<Vec<(usize, usize, f64)>> {
    let (start, way) = overlay(&forest.traces[other], &forest.traces[own], reflection)?;
    (own != other && way < 0.0 && forest.children[own].len() == forest.children[other].len()).then_some(())?;
    let mut found = vec![(own, other, start)];
    for child in &forest.children[own] {
        let mut free = forest.children[other].iter().filter(|twin| found.iter().all(|taken| taken.1 != **twin));
        let family = free.find_map(|twin| twins(forest, *child, *twin, reflection))?;
        found.extend(family);
    }
    Some(found)
}

/// Knots that go once along `traces`, moved onto any vertices that they all but meet.
pub fn lapped(traces: [&Trace; 2], mut knots: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    for (side, trace) in traces.into_iter().enumerate() {
        let first = trace.snapped(knots[0][side], SNAP);
        let laps = if trace.closed { (first / trace.length()).floor() * trace.length() } else { 0.0 };
        let (mut last, end) = (first - laps, first - laps + trace.length());
        for knot in &mut knots {
            last = (trace.snapped(knot[side], SNAP) - laps).clamp(last, end);
            knot[side] = last;
        }
        knots.last_mut().into_iter().for_each(|knot| knot[side] = end);
    }
    knots
}

/// The first half of a contour that is its own mirror image.
pub struct Half<'a> {
    whole: &'a Trace,
    start: f64,
    pub line: Trace,
}

impl<'a> Half<'a> {
    pub fn new(whole: &'a Trace, start: f64) -> Self {
        let end = whole.snapped(start + 0.5 * whole.length(), SNAP);
        Self { whole, start, line: whole.of(&whole.slice(start, end)) }
    }

    /// The `knots` of two halves, followed by their images.
    pub fn whole_knots(halves: &[Self; 2], knots: &[[f64; 2]]) -> Vec<[f64; 2]> {
        let shares = knots.iter().map(|knot| [0, 1].map(|side| 0.5 * knot[side] / halves[side].line.length()));
        let both = shares.clone().chain(shares.rev().skip(1).map(|knot| knot.map(|share| 1.0 - share)));
        let knots = both.map(|knot| [0, 1].map(|side| halves[side].start + knot[side] * halves[side].whole.length()));
        lapped(halves.each_ref().map(|half| half.whole), knots.collect())
    }
}
