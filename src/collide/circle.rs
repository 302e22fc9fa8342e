//! The circles around a body and within it, which settle most queries without a look at its edges.

use super::body::{Body, Single};
use super::patch::for_each_piece;
use crate::geom::{Vec2, polygon, stretches};
use crate::keyframes::even_steps;
use crate::shape::Copies;

pub type Circle = (Vec2, f32);

impl Body<'_> {
    /// The centre and radius of a circle that holds it however far it turns and morphs, found without a look
    /// at its borders. The radius is NaN if it has none.
    #[inline(always)]
    pub fn circle(&self) -> (Vec2, f32) {
        self.circles().0
    }

    /// That circle, and the radius about its centre of one that is all inside it. That is NaN if there is none.
    #[inline(always)]
    pub(super) fn circles(&self) -> (Circle, f32) {
        self.circles_from(self.single())
    }

    /// The same, given what [`single`](Self::single) says.
    #[inline(always)]
    pub(super) fn circles_from(&self, single: Option<Single>) -> (Circle, f32) {
        let (mut circle, mut inner) = match single.filter(|_| !self.is_morphing()) {
            Some((borders, weights)) => {
                let (center, [outer, inner]) = borders.circles(&weights);
                ((center, outer), inner)
            }
            None => (self.circle_of_patches(), 0.0),
        };
        if self.turn != 0.0 {
            (circle, inner) = ((Vec2::ZERO, circle.1 + circle.0.length()), 0.0);
        }
        let (most, least) = stretches(self.matrix);
        let inner = if inner * least > 0.0 { 0.999 * inner * least } else { f32::NAN };
        ((self.to_world().transform_point2(circle.0), 1.0001 * circle.1 * most), inner)
    }

    #[inline(never)]
    fn circle_of_patches(&self) -> Circle {
        if !self.is_morphing() {
            return of_patches(self);
        }
        let times = even_steps(4 * self.morph_steps() as usize + 1);
        let circles = times.map(|time| self.morphed(time, |body| of_patches(&body)));
        let (center, radius) = circles.fold((Vec2::ZERO, f32::NAN), around);
        // What swings between two looks strays a little further.
        (center, 1.05 * radius)
    }
}

/// Whether two circles touch at any time while the first moves by `motion`.
#[inline]
pub fn come_close([a, b]: [(Vec2, f32); 2], motion: Vec2) -> bool {
    let nearest = if motion == Vec2::ZERO { a.0 } else { polygon::nearest_on_segment(b.0, a.0, a.0 + motion) };
    nearest.distance_squared(b.0) <= (a.1 + b.1).powi(2)
}

/// The circle that holds `circle` at any angle about the origin, with its `copies`.
#[inline]
fn spun((center, radius): Circle, copies: Copies) -> Circle {
    (Vec2::ZERO, (radius + center.length()) * copies.scale.abs().max(1.0).powf(copies.count.ceil()))
}

/// In the shape's coordinates. The radius is NaN if there are no borders.
fn of_patches(body: &Body) -> Circle {
    let mut all = (Vec2::ZERO, f32::NAN);
    for_each_piece(body, |piece| {
        let borders = piece.mix.plan.borders();
        let (center, [radius, _]) = borders.circles(&piece.mix.weights);
        let own = (center, radius);
        let (center, radius) = if piece.has_copies() { spun(own, piece.copies()) } else { own };
        if borders.count > 0 {
            all =
                around(all, (piece.transform.transform_point2(center), radius * stretches(piece.transform.matrix2).0));
        }
    });
    all
}

/// The smallest circle that holds two. One whose radius is NaN does not count.
fn around(a: Circle, b: Circle) -> Circle {
    let gap = a.0.distance(b.0);
    if b.1.is_nan() || gap + b.1 <= a.1 {
        a
    } else if a.1.is_nan() || gap + a.1 <= b.1 {
        b
    } else {
        let radius = 0.5 * (gap + a.1 + b.1);
        (a.0.lerp(b.0, (radius - a.1) / gap), radius)
    }
}
