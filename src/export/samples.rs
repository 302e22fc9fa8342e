//! What the SVG and Lottie writers both do with samples of a shape through time.

use crate::geom::Contour;

pub fn length(contour: &Contour) -> f32 {
    kurbo::Shape::perimeter(&contour.to_path().collect::<kurbo::BezPath>(), 1e-3) as f32
}

/// `number` with so many `decimals`, as it prints. One that is not finite is 0.
pub fn rounded(number: f32, decimals: i32) -> f64 {
    let unit = 10f64.powi(decimals.abs());
    let number = if number.is_finite() { f64::from(number) } else { 0.0 };
    (if decimals < 0 { (number / unit).round() * unit } else { (number * unit).round() / unit }) + 0.0
}

/// The angle like `degrees` that is the shortest turn from `last`.
pub fn nearest_turn(degrees: f32, last: f32) -> f32 {
    degrees + 360.0 * ((last - degrees) / 360.0).round()
}

/// Whether two lists are of one length, and `agree` all along.
pub fn pairwise<T>(a: &[T], b: &[T], agree: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b))
}
