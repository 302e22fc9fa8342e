//! Measures of closed polygons, given as their points with the first not repeated.

use super::Vec2;

/// The corners of the convex hull, by Andrew's monotone chain.
pub fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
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
