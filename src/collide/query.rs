//! What a body can be asked: about a point, a ray or another body.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use fearless_simd::{Level, dispatch};

use super::body::{Body, come_close};
use super::contact::{self, Contact};
use super::outline::{self, Outline, Segment};
use super::overlap::Overlapper;
use super::separate::Separator;
use super::sweep::{self, Impact};
use crate::geom::{Vec2, polygon};

/// Where a ray meets a border.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// From the ray's origin.
    pub distance: f32,
    /// On the border.
    pub point: Vec2,
    /// Of unit length, and facing the ray.
    pub normal: Vec2,
}

/// Bodies that overlap by less than this share of the smaller one's radius only touch.
const TOUCHING: f32 = 0.05;

/// Memory for the queries that need more than a yes or no.
#[derive(Default)]
struct Scratch {
    near: Vec<Segment>,
    moving: sweep::Moving,
    separator: Separator,
}

thread_local! {
    /// So that queries allocate nothing once it has grown.
    static SCRATCH: RefCell<([Vec<Vec2>; 2], Scratch)> = RefCell::default();
    static OVERLAPPER: RefCell<Overlapper> = RefCell::default();
}

impl Body<'_> {
    fn with_outline<T>(&self, query: impl FnOnce(Outline) -> T) -> T {
        let mut points = SCRATCH.with_borrow_mut(|(points, _)| std::mem::take(&mut points[0]));
        points.clear();
        let borders = outline::place(self, &mut points);
        // The memory is taken out meanwhile, since a caller's closure may make queries of its own.
        let answer = query(Outline { borders, points: &points });
        SCRATCH.with_borrow_mut(|(kept, _)| kept[0] = points);
        answer
    }

    /// `None` without a look at the borders if the two never come close.
    fn with_outlines<T>(&self, other: &Body, query: impl FnOnce([Outline; 2], &mut Scratch) -> Option<T>) -> Option<T> {
        if !come_close([self.circle(), other.circle()], self.motion - other.motion) {
            return None;
        }
        SCRATCH.with_borrow_mut(|([own, theirs], scratch)| {
            own.clear();
            theirs.clear();
            let borders = [outline::place(self, own), outline::place(other, theirs)];
            query(
                [Outline { borders: borders[0], points: own }, Outline { borders: borders[1], points: theirs }],
                scratch,
            )
        })
    }

    /// Calls `each` with the ends of every edge of its borders.
    pub fn for_each_edge(&self, mut each: impl FnMut(Vec2, Vec2)) {
        self.with_outline(|outline| outline.edges().for_each(|[from, to]| each(from, to)));
    }

    /// Whether `point` is inside it, and not in a hole.
    pub fn contains(&self, point: impl Into<Vec2>) -> bool {
        let (point, (center, radius)) = (point.into(), self.circle());
        point.distance(center) <= radius && self.with_outline(|outline| outline.contains(point))
    }

    /// The first border along a ray, from inside or outside. `direction` need not be of unit length.
    pub fn cast_ray(&self, origin: impl Into<Vec2>, direction: impl Into<Vec2>) -> Option<RayHit> {
        let (origin, direction) = (origin.into(), direction.into().try_normalize()?);
        let hit = |[from, to]: [Vec2; 2]| {
            // Judging each end by its side lets no ray slip between two edges.
            let sides = [from, to].map(|end| direction.perp_dot(end - origin));
            let share = (sides[0].min(sides[1]) <= 0.0 && sides[0].max(sides[1]) >= 0.0 && sides[0] != sides[1])
                .then(|| sides[0] / (sides[0] - sides[1]))?;
            let (point, normal) = (from.lerp(to, share), (to - from).perp().normalize_or_zero());
            let distance = (point - origin).dot(direction);
            (distance >= 0.0).then_some(RayHit {
                distance,
                point,
                normal: if normal.dot(direction) > 0.0 { -normal } else { normal },
            })
        };
        self.with_outline(|outline| outline.edges().filter_map(hit).min_by(|a, b| a.distance.total_cmp(&b.distance)))
    }

    /// The point of its borders that is nearest to `point`; `None` if it has none.
    pub fn nearest_point(&self, point: impl Into<Vec2>) -> Option<Vec2> {
        self.with_outline(|outline| outline.nearest_point(point.into()))
    }

    /// The distances from its origin to the nearest and the farthest points of its borders.
    pub fn radii(&self) -> RangeInclusive<f32> {
        let origin = self.position();
        self.with_outline(|outline| {
            let nearest =
                outline.edges().map(|[from, to]| polygon::nearest_on_segment(origin, from, to).distance(origin));
            let farthest = outline.edges().flatten().map(|end| end.distance(origin)).fold(0.0, f32::max);
            nearest.fold(farthest, f32::min)..=farthest
        })
    }

    /// Whether their borders meet, or one is inside the other.
    pub fn overlaps(&self, other: &Body) -> bool {
        come_close([self.circle(), other.circle()], Vec2::ZERO)
            && OVERLAPPER
                .with_borrow_mut(|overlapper| dispatch!(Level::new(), simd => overlapper.overlap(simd, [self, other])))
    }

    /// Where it overlaps `other`, if it does, and the shortest move that frees it.
    pub fn contact(&self, other: &Body) -> Option<Contact> {
        self.overlaps(other).then_some(())?;
        self.with_outlines(other, |outlines, scratch| {
            let is_free = |by: Vec2| {
                let (normal, depth) = by.normalize_and_length();
                !self.shifted(normal * depth).overlaps(other)
            };
            let (normal, depth) =
                scratch.separator.shortest_move(outlines, self.margin(other), is_free).normalize_and_length();
            Some(Contact { point: contact::shared_point(outlines, &mut scratch.near)?, normal, depth })
        })
    }

    /// When and where it first runs into `other` as both go through their step, however fast.
    ///
    /// Leaving what it touches, or sliding along that, is no impact. Bodies touch if they overlap by
    /// up to 5% of the smaller one's radius. A deeper overlap is an impact at time 0, as is any
    /// overlap of bodies at rest.
    pub fn impact(&self, other: &Body) -> Option<Impact> {
        let (margin, motion) = (self.margin(other), self.motion - other.motion);
        // Rounding decides whether bodies that just touch overlap, so look a little ahead and behind too.
        let nearby = [0.0, margin, -margin].map(|step| self.shifted(motion.normalize_or_zero() * step));
        let Some((body, Contact { point, normal, depth })) =
            nearby.iter().find_map(|body| Some((body, body.contact(other)?)))
        else {
            return self.head_on(other);
        };
        let at_once = Impact { time: 0.0, point, normal };
        if !(self.is_moving() || other.is_moving()) {
            return Some(at_once);
        }
        let (center, radius) = body.circle();
        let freed = match depth <= TOUCHING * radius.min(other.circle().1) {
            true => body.shifted(normal * depth),
            // No short move frees a body in a gap of just its own width.
            false => body.scale(0.999).shifted((center - body.position()) * 0.001),
        };
        if freed.overlaps(other) {
            return Some(at_once);
        }
        let impact = freed.head_on(other)?;
        let swing = |body: &Body| body.turn.abs() * body.position().distance(impact.point);
        let closing = motion.dot(impact.normal).abs() + swing(self) + swing(other);
        // It may have crossed only the gap that freeing it made.
        Some(if impact.time * closing <= 4.0 * margin { Impact { time: 0.0, ..impact } } else { impact })
    }

    fn shifted(self, by: Vec2) -> Self {
        self.at(self.position() + by)
    }

    /// A gap that rounding cannot close, at the coordinates where the two lie.
    fn margin(&self, other: &Body) -> f32 {
        let [own, theirs] = [self, other].map(Body::circle).map(|(center, radius)| center.abs().max_element() + radius);
        (1.5e-6 * own.max(theirs)).max(1e-18)
    }

    /// The first touch of bodies that start apart, other than a graze: one that a path a hair's
    /// breadth to the side does not have, as at the seam of a floor's tiles.
    fn head_on(&self, other: &Body) -> Option<Impact> {
        let first = self.later_impact(other)?;
        let (margin, (heading, speed)) = (self.margin(other), (self.motion - other.motion).normalize_and_length());
        let beside = [0.5, -0.5].map(|way| self.shifted(heading.perp() * margin * way));
        beside.iter().filter(|body| speed > 0.0 && !body.overlaps(other)).try_fold(first, |first, body| {
            let own = body.later_impact(other)?;
            Some(if (own.time - first.time) * speed > 100.0 * margin { own } else { first })
        })
    }

    pub(super) fn later_impact(&self, other: &Body) -> Option<Impact> {
        let moves = self.is_moving() || other.is_moving();
        moves.then(|| {
            self.with_outlines(other, |outlines, scratch| {
                sweep::later_touch([self, other], outlines, &mut scratch.moving)
            })
        })?
    }
}
