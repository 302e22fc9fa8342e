//! Numbers for text files.

/// `number` with so many `decimals`, as it prints. One that is not finite is 0.
pub fn rounded(number: f32, decimals: i32) -> f64 {
    let unit = 10f64.powi(decimals.abs());
    let number = if number.is_finite() { f64::from(number) } else { 0.0 };
    (if decimals < 0 { (number / unit).round() * unit } else { (number * unit).round() / unit }) + 0.0
}
