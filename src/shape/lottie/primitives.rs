//! Lottie's paths, rectangles, ellipses and stars, as contours that start and run as they do in players.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::clock::{Clock, HOLD, Tween};
use super::json::Json;
use super::numbers::{Numbers, padded, point};
use super::pace::{Dependence, Pace};
use crate::geom::{Affine2, Contour, Rect, Vec2, Vertex, vec2};
use crate::keyframes::{Keyframes, mix, partner};

/// The length of the handles of a quarter circle, as a share of its radius.
pub const QUARTER: f32 = 0.5519;
const MOST_STAR_POINTS: f32 = 10_000.0;

/// A vertex as Lottie has it, with its handles as offsets.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Knot {
    pub at: Vec2,
    pub into: Vec2,
    pub out: Vec2,
}

#[derive(Clone, PartialEq)]
pub struct Spline {
    knots: Vec<Knot>,
    closed: bool,
}

impl Spline {
    fn read(json: Json, closed: bool) -> Option<Self> {
        let json = json.item(0);
        let vertices = Some(json.get("v")).filter(|vertices| vertices.is_list())?;
        let (mut into, mut out) = (json.get("i").items(), json.get("o").items());
        let mut knots = Vec::with_capacity(vertices.size() / 3);
        for vertex in vertices.items() {
            let [into, out] = [into.next(), out.next()].map(|handle| handle.and_then(point).unwrap_or_default());
            knots.push(Knot { at: point(vertex)?, into, out });
        }
        Some(Self { knots, closed: json.get("c").number().map_or(closed, |flag| flag != 0.0) })
    }

    fn mixed(&self, next: &Self, weight: f32) -> Self {
        if self.knots.is_empty() || next.knots.is_empty() {
            return self.clone();
        }
        let count = self.knots.len().max(next.knots.len());
        let knot = |index| {
            let [from, to] = [self, next].map(|spline| spline.knots[partner(index, count, spline.knots.len())]);
            let (into, out) = (mix(from.into, to.into, weight), mix(from.out, to.out, weight));
            Knot { at: mix(from.at, to.at, weight), into, out }
        };
        Self { knots: (0..count).map(knot).collect(), closed: self.closed }
    }
}

impl Tween for Spline {
    fn split(&mut self, next: &Self, weight: f32) -> Self {
        self.mixed(next, weight)
    }
}

/// An edge with no handles is straight, unless `is_curved` says that it has them at other times. Then it
/// keeps them on its ends, so that it blends as it does in players.
pub fn contour(knots: &[Knot], closed: bool, is_curved: &[bool], transform: Affine2) -> Contour {
    let vertex = |(index, from): (usize, &Knot)| {
        let to = knots.get(index + 1).unwrap_or(&knots[0]);
        let mut vertex = Vertex::new(transform.transform_point2(from.at));
        let has_handles = from.out != Vec2::ZERO || to.into != Vec2::ZERO || is_curved.get(index) == Some(&true);
        if has_handles && (closed || index + 1 < knots.len()) {
            let third = (to.at - from.at) / 3.0;
            vertex.handle_offsets = [from.out - third, to.into + third].map(|own| transform.transform_vector2(own));
        }
        vertex
    };
    Contour::new(knots.iter().enumerate().map(vertex).collect(), closed)
}

pub enum Primitive {
    /// With the edges that are curved in any keyframe.
    Path(Keyframes<Spline>, Vec<bool>),
    Ellipse {
        center: Numbers,
        size: Numbers,
        is_reversed: bool,
    },
    Rectangle {
        center: Numbers,
        size: Numbers,
        radius: Numbers,
        is_reversed: bool,
    },
    Star(Box<Star>),
}

/// A polygon is a star with no inner corners.
pub struct Star {
    center: Numbers,
    points: Numbers,
    rotation: Numbers,
    /// The radius and roundness of the outer corners, and then of the inner ones.
    corners: Vec<[Numbers; 2]>,
    is_reversed: bool,
}

impl Primitive {
    /// Old files say whether it is `closed` beside the property.
    pub fn path<'a>(clock: &Clock<'a>, property: Json<'a>, closed: bool) -> Option<Self> {
        let mut points =
            clock.keyframes(clock.content(property), 0, |json, _| Spline::read(json, closed))?.into_points();
        let mut is_curved = Vec::new();
        for index in 0..points.len() * usize::from(points.len() > 1) {
            let kind = |spline: &Spline| (spline.closed, spline.knots.is_empty());
            if points.get(index + 1).is_some_and(|next| kind(&next.value) != kind(&points[index].value)) {
                points[index].ease = HOLD;
            }
            let knots = &points[index].value.knots;
            is_curved.resize(is_curved.len().max(knots.len()), false);
            for ((is_curved, from), to) in is_curved.iter_mut().zip(knots).zip(knots.iter().cycle().skip(1)) {
                *is_curved |= from.out != Vec2::ZERO || to.into != Vec2::ZERO;
            }
        }
        Some(Self::Path(Keyframes::new(points)?, is_curved))
    }

    pub fn still_rectangle(rect: Rect) -> Self {
        let [center, size, radius] = [rect.center(), rect.size(), Vec2::ZERO].map(|own| Numbers::Still(padded(own)));
        Self::Rectangle { center, size, radius, is_reversed: false }
    }

    pub fn read<'a>(clock: &Clock<'a>, kind: &str, json: Json<'a>) -> Option<Self> {
        if kind == "sh" {
            return Self::path(clock, json.get("ks"), json.get("closed").is_set());
        }
        let number = |key| Numbers::number(clock, json.get(key), 0.0);
        let pair = |key| Numbers::point(clock, json.get(key), Vec2::ZERO);
        let (center, is_reversed) = (pair("p"), json.get("d").integer() == Some(3));
        Some(match kind {
            "el" => Self::Ellipse { center, size: pair("s"), is_reversed },
            "rc" => Self::Rectangle { center, size: pair("s"), radius: number("r"), is_reversed },
            _ => {
                let keys = &[["or", "os"], ["ir", "is"]][..if json.get("sy").integer() == Some(2) { 1 } else { 2 }];
                let corners = keys.iter().map(|keys| keys.map(number)).collect();
                Self::Star(Box::new(Star { center, points: number("pt"), rotation: number("r"), corners, is_reversed }))
            }
        })
    }

    pub fn pace<'a>(&'a self, pace: &mut Pace<'a>, dependence: Dependence) {
        let curved = dependence.max(Dependence::Curved);
        match self {
            Self::Path(keys, _) => pace.add(keys.points(), dependence),
            Self::Ellipse { center, size, .. } => [center, size].into_iter().for_each(|own| own.pace(pace, dependence)),
            Self::Rectangle { center, size, radius, .. } => {
                center.pace(pace, dependence);
                size.pace(pace, if radius.is_always(0.0) { dependence } else { curved });
                radius.pace(pace, curved);
            }
            Self::Star(star) => {
                star.center.pace(pace, dependence);
                let others = [&star.points, &star.rotation].into_iter().chain(star.corners.as_flattened());
                others.for_each(|own| own.pace(pace, curved));
            }
        }
    }

    pub fn at(&self, at: f32, transform: Affine2) -> Contour {
        let (mut knots, center, is_reversed) = match self {
            Self::Path(keys, is_curved) => {
                let (place, points) = (keys.reach(at), keys.points());
                let from = &points[place.index].value;
                let mixed = (place.weight != 0.0).then(|| from.mixed(&points[place.index + 1].value, place.weight));
                return contour(&mixed.as_ref().unwrap_or(from).knots, from.closed, is_curved, transform);
            }
            Self::Ellipse { center, size, is_reversed } => (ellipse(size.point_at(at) / 2.0), center, is_reversed),
            Self::Rectangle { center, size, radius, is_reversed } => {
                let radius = (!radius.is_always(0.0)).then(|| radius.at(at).x);
                (rectangle(size.point_at(at).abs() / 2.0, radius), center, is_reversed)
            }
            Self::Star(star) => (star.knots(at), &star.center, &star.is_reversed),
        };
        if let (true, [_, rest @ ..]) = (is_reversed, &mut knots[..]) {
            rest.reverse();
            knots.iter_mut().for_each(|knot| std::mem::swap(&mut knot.into, &mut knot.out));
        }
        contour(&knots, true, &[], transform * Affine2::from_translation(center.point_at(at)))
    }
}

/// Clockwise from the top.
fn ellipse(radii: Vec2) -> Vec<Knot> {
    let knot = |way: Vec2| {
        let out = way.perp() * radii * QUARTER;
        Knot { at: way * radii, into: -out, out }
    };
    [Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X].map(knot).into()
}

/// Clockwise from the top of the right side.
fn rectangle(half: Vec2, radius: Option<f32>) -> Vec<Knot> {
    let corners = [vec2(1.0, -1.0), Vec2::ONE, vec2(-1.0, 1.0), Vec2::NEG_ONE].map(|corner| corner * half);
    let Some(radius) = radius else { return corners.map(|at| Knot { at, ..Knot::default() }).into() };
    let radius = radius.min(half.min_element()).max(0.0);
    let mut knots = Vec::with_capacity(8);
    for (corner, arrival) in corners.into_iter().zip([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]) {
        knots.extend(rounded(corner, -arrival * radius, arrival.perp() * radius));
    }
    knots.rotate_left(1);
    knots
}

/// The ends of a curve that replaces `corner`, and leaves its edges at the offsets `back` and `on`.
pub fn rounded(corner: Vec2, back: Vec2, on: Vec2) -> [Knot; 2] {
    [
        Knot { at: corner + back, into: Vec2::ZERO, out: -back * QUARTER },
        Knot { at: corner + on, into: -on * QUARTER, out: Vec2::ZERO },
    ]
}

impl Star {
    fn knots(&self, at: f32) -> Vec<Knot> {
        let points = self.points.at(at).x.round().clamp(0.0, MOST_STAR_POINTS);
        let (count, start) = (points as usize * self.corners.len(), self.rotation.at(at).x.to_radians() - FRAC_PI_2);
        let corners: Vec<_> = self.corners.iter().map(|corner| corner.each_ref().map(|own| own.at(at).x)).collect();
        let knot = |(index, [radius, roundness]): (usize, &[f32; 2])| {
            let at = Vec2::from_angle(start + TAU * index as f32 / count as f32) * *radius;
            let out = at.perp() * FRAC_PI_2 / points * roundness / 100.0;
            Knot { at, into: -out, out }
        };
        corners.iter().cycle().take(count).enumerate().map(knot).collect()
    }
}
