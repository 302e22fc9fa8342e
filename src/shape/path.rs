//! SVG path data, in and out.

use std::fmt::Write;

use kurbo::{PathEl, Point};
use svgtypes::{SimplePathSegment as Segment, SimplifyingPathParser};

use crate::geom::{Contour, Vec2, from_kurbo};
use crate::limits;
use crate::source::{check_number, range};

/// Parses path data. A failure gives the byte at which it lies, where known, and its cause.
pub fn parse(data: &str) -> Result<Vec<Contour>, (usize, String)> {
    let mut elements = Vec::new();
    for segment in SimplifyingPathParser::from(data) {
        let point = |x, y| {
            let checked = |number| {
                check_number(number, &range::ANY).map_err(|cause| (0, format!("has a coordinate that {cause}")))
            };
            Ok::<_, (usize, String)>(Point::new(checked(x)?, checked(y)?))
        };
        elements.push(match segment.map_err(|error| explain(data, &error))? {
            Segment::MoveTo { x, y } => PathEl::MoveTo(point(x, y)?),
            Segment::LineTo { x, y } => PathEl::LineTo(point(x, y)?),
            Segment::Quadratic { x1, y1, x, y } => PathEl::QuadTo(point(x1, y1)?, point(x, y)?),
            Segment::CurveTo { x1, y1, x2, y2, x, y } => PathEl::CurveTo(point(x1, y1)?, point(x2, y2)?, point(x, y)?),
            Segment::ClosePath => PathEl::ClosePath,
        });
        // A closed contour takes up to two more elements than it has vertices.
        if elements.len() > 3 * limits::VERTICES {
            return Err((0, format!("is past the limit of {} vertices", limits::VERTICES)));
        }
    }
    Ok(Contour::from_path(elements))
}

fn explain(data: &str, error: &svgtypes::Error) -> (usize, String) {
    use svgtypes::Error::{InvalidChar, InvalidNumber, UnexpectedData};
    let (InvalidChar(_, column) | InvalidNumber(column) | UnexpectedData(column)) = error else {
        return (data.len(), "is not SVG path data: it ends in the middle of a command".into());
    };
    let offset = data.char_indices().nth(column.saturating_sub(1)).map_or(data.len(), |(offset, _)| offset);
    let near: String = data[offset..].chars().take(12).collect();
    (offset, format!("is not SVG path data at {near:?}; a path starts with M, and its numbers are finite"))
}

/// Writes one contour as path data, rounded to a millionth of `size` or so.
pub fn write(contour: &Contour, size: f32) -> String {
    let mut data = String::new();
    let mut command = |letter: char, points: &[Point]| {
        data.push_str(if data.is_empty() { "" } else { " " });
        data.push(letter);
        for (index, point) in points.iter().enumerate() {
            let Vec2 { x, y } = from_kurbo(*point);
            let _ = write!(data, "{}{} {}", if index > 0 { " " } else { "" }, rounded(x, size), rounded(y, size));
        }
    };
    for element in contour.to_path() {
        match element {
            PathEl::MoveTo(to) => command('M', &[to]),
            PathEl::LineTo(to) => command('L', &[to]),
            PathEl::QuadTo(handle, to) => command('Q', &[handle, to]),
            PathEl::CurveTo(first, second, to) => command('C', &[first, second, to]),
            PathEl::ClosePath => command('Z', &[]),
        }
    }
    data
}

/// `number` without the digits that are noise in a drawing `size` across.
pub fn rounded(number: f32, size: f32) -> f32 {
    let unit = 10f64.powi(5 - size.max(1e-20).log10().floor() as i32);
    ((f64::from(number) * unit).round() / unit) as f32 + 0.0
}
