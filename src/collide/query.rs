//! What a body can be asked: about a point, a ray or another body.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use fearless_simd::{Level, dispatch};

use super::body::Body;
use super::circle::come_close;
use super::contact::{self, Contact};
use super::outline::{Outline, Segment};
use super::overlap::Overlapper;
use super::separate::{Separator, Trial};
use super::sweep::{self, Impact, Touch};
use crate::geom::{Vec2, polygon};

/// Where a ray meets a border.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<'a> {
    /// From the ray's origin.
    pub distance: f32,
    /// On the border.
    pub point: Vec2,
    /// Of unit length, and facing the ray.
    pub normal: Vec2,
    /// The group whose border it is.
    pub group: Option<&'a str>,
}

/// Bodies that overlap by less than this share of the smaller one's radius only touch.
const TOUCHING: f32 = 0.05;

/// The shares of a step between which a border's speed is measured. At 0 it may be on an anchor, with other vertices.
const INSTANT: [f32; 2] = [1.0 / 256.0, 5.0 / 256.0];

// So that queries allocate nothing once these have grown.
thread_local! {
    static OVERLAPPER: RefCell<Overlapper> = RefCell::default();
    static SEPARATOR: RefCell<(Separator, Vec<Segment>)> = RefCell::default();
    static MOVING: RefCell<sweep::Moving> = RefCell::default();
}

impl<'a> Body<'a> {
    fn with_outlines<T>(&self, other: &Body, query: impl FnOnce([Outline; 2]) -> T) -> T {
        self.with_outline(|own| other.with_outline(|theirs| query([own, theirs])))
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

    /// The id of the topmost group that `point` is inside.
    pub fn group_at(&self, point: impl Into<Vec2>) -> Option<&'a str> {
        let point = point.into();
        self.id(self.with_outline(|outline| outline.groups().rfind(|(_, own)| own.contains(point))?.0))
    }

    /// The first border along a ray, from inside or outside. `direction` need not be of unit length.
    pub fn cast_ray(&self, origin: impl Into<Vec2>, direction: impl Into<Vec2>) -> Option<RayHit<'a>> {
        let (origin, direction) = (origin.into(), direction.into().try_normalize()?);
        let hit = |[from, to]: Segment, group| {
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
                group,
            })
        };
        self.with_outline(|outline| {
            let of_groups = outline.groups().rev().map(|(named, own)| (self.id(named), own));
            let hits = of_groups.flat_map(|(group, own)| own.edges().filter_map(move |edge| hit(edge, group)));
            hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
        })
    }

    /// The point of its borders that is nearest to `point`; `None` if it has none.
    pub fn nearest_point(&self, point: impl Into<Vec2>) -> Option<Vec2> {
        self.with_outline(|outline| outline.nearest_point(point.into()))
    }

    /// The id of the group that has that point.
    pub fn nearest_group(&self, point: impl Into<Vec2>) -> Option<&'a str> {
        self.id(self.with_outline(|outline| outline.nearest_group(point.into())))
    }

    /// How far its border near `point` goes in a step, at the pace at which it starts [`moving`](Self::moving),
    /// turning and morphing.
    pub fn velocity_at(&self, point: impl Into<Vec2>) -> Vec2 {
        let point = point.into();
        let of_morph = |[start, end]: [Outline; 2]| {
            let ways = start.edges().zip(end.edges());
            start.corresponds(end).then_some(())?;
            let ways = ways.map(|([a, b], [c, d])| {
                let on = polygon::nearest_on_segment(point, a, b);
                (on.distance(point), c.lerp(d, on.distance(a) / b.distance(a).max(f32::MIN_POSITIVE)) - on)
            });
            Some(ways.min_by(|a, b| a.0.total_cmp(&b.0))?.1 / (INSTANT[1] - INSTANT[0]))
        };
        let of_morph = self.is_morphing().then(|| sweep::with_ends(self, INSTANT, of_morph)).flatten();
        self.motion + self.turn * (point - self.position()).perp() + of_morph.unwrap_or_default()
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
        let [(own, own_inner), (theirs, their_inner)] = [self, other].map(Body::circles);
        let edges_say = |overlapper: &mut Overlapper| {
            let singles = [self, other].map(Body::single);
            dispatch!(Level::new(), simd => overlapper.overlap(simd, [self, other], &singles))
        };
        come_close([own, theirs], Vec2::ZERO)
            && (come_close([(own.0, own_inner), (theirs.0, their_inner)], Vec2::ZERO)
                || OVERLAPPER.with_borrow_mut(edges_say))
    }

    /// Each of its groups that overlaps one of `other`, and that one, the topmost first.
    pub fn overlapping_groups(&self, other: &Body<'a>) -> Vec<(Option<&'a str>, Option<&'a str>)> {
        let mut pairs = Vec::new();
        if self.overlaps(other) {
            self.with_outlines(other, |[own, theirs]| {
                for (own, theirs) in
                    own.groups().rev().flat_map(|own| theirs.groups().rev().map(move |theirs| (own, theirs)))
                {
                    let pair = (self.id(own.0), other.id(theirs.0));
                    if !pairs.contains(&pair) && contact::overlap([own.1, theirs.1]) {
                        pairs.push(pair);
                    }
                }
            });
        }
        pairs
    }

    /// Where it overlaps `other`, if it does, and the shortest move that frees it.
    pub fn contact(&self, other: &Body<'a>) -> Option<Contact<'a>> {
        let (touch, depth) = self.overlap_with(other)?;
        let Impact { point, normal, velocity, group, other_group, .. } = self.described(other, touch);
        Some(Contact { point, normal, depth, velocity, group, other_group })
    }

    /// With its depth.
    pub(super) fn overlap_with(&self, other: &Body) -> Option<(Touch, f32)> {
        self.overlaps(other).then_some(())?;
        let try_move = |by: Vec2| {
            let (normal, depth) = by.normalize_and_length();
            OVERLAPPER.with_borrow_mut(|overlapper| overlapper.work = 0);
            let is_free = !self.shifted(normal * depth).overlaps(other);
            Trial { is_free, work: OVERLAPPER.with_borrow(|overlapper| overlapper.work) }
        };
        self.with_outlines(other, |outlines| {
            SEPARATOR.with_borrow_mut(|(separator, near)| {
                let (normal, depth) =
                    separator.shortest_move(outlines, self.margin(other), try_move).normalize_and_length();
                let point = contact::shared_point(outlines, near)?;
                let named = outlines.map(|own| if let [only] = own.patches { only.named } else { own.group_at(point) });
                Some((Touch { time: 0.0, point, normal, named }, depth))
            })
        })
    }

    fn described(&self, other: &Body<'a>, Touch { time, point, normal, named }: Touch) -> Impact<'a> {
        let [own, theirs] = [self, other].map(|body| body.morphed(time, |body| body.moved(time).velocity_at(point)));
        Impact {
            time,
            point,
            normal,
            velocity: own - theirs,
            group: self.id(named[0]),
            other_group: other.id(named[1]),
        }
    }

    /// When and where it first runs into `other` as both go through their step, however fast.
    ///
    /// Leaving what it touches, or sliding along that, is no impact. Bodies touch if they overlap by
    /// up to 5% of the smaller one's radius. A deeper overlap is an impact at time 0, as is any
    /// overlap of bodies at rest.
    pub fn impact(&self, other: &Body<'a>) -> Option<Impact<'a>> {
        Some(self.described(other, self.first_touch(other)?))
    }

    fn first_touch(&self, other: &Body<'a>) -> Option<Touch> {
        let (margin, motion) = (self.margin(other), self.motion - other.motion);
        // Rounding decides whether bodies that just touch overlap, so look a little ahead and behind too.
        let nearby = [0.0, margin, -margin].map(|step| self.shifted(motion.normalize_or_zero() * step));
        let Some((body, (at_once, depth))) = nearby.iter().find_map(|body| Some((body, body.overlap_with(other)?)))
        else {
            return self.head_on(other);
        };
        if !(self.is_moving() || other.is_moving()) {
            return Some(at_once);
        }
        let (center, radius) = body.circle();
        let freed = match depth <= TOUCHING * radius.min(other.circle().1) {
            true => body.shifted(at_once.normal * depth),
            // No short move frees a body in a gap of just its own width.
            false => body.scale(0.999).shifted((center - body.position()) * 0.001),
        };
        if freed.overlaps(other) {
            return Some(at_once);
        }
        let impact = freed.head_on(other)?;
        let swing = |body: &Body| body.turn.abs() * body.position().distance(impact.point);
        let closing = self.described(other, impact).velocity.dot(impact.normal).abs() + swing(self) + swing(other);
        // It may have crossed only the gap that freeing it made.
        Some(if impact.time * closing <= 4.0 * margin { Touch { time: 0.0, ..impact } } else { impact })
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
    fn head_on(&self, other: &Body) -> Option<Touch> {
        let first = self.later_impact(other)?;
        let (margin, (heading, speed)) = (self.margin(other), (self.motion - other.motion).normalize_and_length());
        let beside = [0.5, -0.5].map(|way| self.shifted(heading.perp() * margin * way));
        beside.iter().filter(|body| speed > 0.0 && !body.overlaps(other)).try_fold(first, |first, body| {
            let own = body.later_impact(other)?;
            Some(if (own.time - first.time) * speed > 100.0 * margin { own } else { first })
        })
    }

    pub(super) fn later_impact(&self, other: &Body) -> Option<Touch> {
        let may_touch = (self.is_moving() || other.is_moving())
            && come_close([self.circle(), other.circle()], self.motion - other.motion);
        may_touch.then(|| MOVING.with_borrow_mut(|moving| sweep::later_touch([self, other], moving)))?
    }
}
