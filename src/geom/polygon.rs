//! Measures of closed polygons, given as their points with the first not repeated.

use super::Vec2;

/// The corners of the convex hull, by Andrew's monotone chain.
pub(crate) fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<Vec2> = Vec::new();
    for _side in 0..2 {
        let kept = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[kept..]
                && (b - a).perp_dot(point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        points.reverse();
    }
    hull
}

/// The point of the segment from `start` to `end` that is nearest to `point`.
#[inline]
pub fn nearest_on_segment(point: Vec2, start: Vec2, end: Vec2) -> Vec2 {
    let edge = end - start;
    let along = (point - start).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
    start + edge * along.clamp(0.0, 1.0)
}

/// The signed area: positive if the points run clockwise.
pub fn area(mut points: impl Iterator<Item = Vec2>) -> f32 {
    let first = points.next().unwrap_or_default();
    let fan = points
        .fold((0.0, Vec2::ZERO), |(sum, last), point| (sum + f64::from(last.perp_dot(point - first)), point - first));
    0.5 * fan.0 as f32
}

/// Each point with the next, and the last with the first.
pub(crate) fn edges(points: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    points.iter().copied().zip(points.iter().copied().skip(1).chain(points.first().copied()))
}

/// What an edge adds to the number of times that its polygon goes clockwise round `point`.
#[inline]
pub fn crossing(from: Vec2, to: Vec2, point: Vec2) -> i32 {
    let (is_above, side) = ([from.y <= point.y, to.y <= point.y], (to - from).perp_dot(point - from));
    i32::from(is_above[0] & !is_above[1] & (side > 0.0)) - i32::from(!is_above[0] & is_above[1] & (side < 0.0))
}

/// How many times the polygon goes clockwise round `point`.
pub fn winding(points: &[Vec2], point: Vec2) -> i32 {
    edges(points).map(|(from, to)| crossing(from, to, point)).sum()
}

/// Whether any two edges of some polygons in the unit square cross, and do not merely touch. It
/// also says so if there are too many to tell quickly.
pub(crate) fn any_cross<'a>(polygons: impl Iterator<Item = &'a [Vec2]>) -> bool {
    let mut edges: Vec<_> = polygons.flat_map(edges).map(|(a, b)| if a.x <= b.x { (a, b) } else { (b, a) }).collect();
    edges.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let straddles = |(a, b): (Vec2, Vec2), (c, d): (Vec2, Vec2)| {
        let (sides, margin) = ([c, d].map(|end| (b - a).perp_dot(end - a)), 2e-5 * a.distance(b));
        sides[0].min(sides[1]) < -margin && sides[0].max(sides[1]) > margin
    };
    let mut pairs = edges.iter().enumerate().flat_map(|(index, &edge)| {
        edges[index + 1..].iter().take_while(move |other| other.0.x < edge.1.x).map(move |&other| (edge, other))
    });
    let is_level =
        |(a, b): (Vec2, Vec2), (c, d): (Vec2, Vec2)| a.y.min(b.y) < c.y.max(d.y) && c.y.min(d.y) < a.y.max(b.y);
    pairs.by_ref().take(20_000_000).any(|(a, b)| is_level(a, b) && straddles(a, b) && straddles(b, a))
        || pairs.next().is_some()
}
