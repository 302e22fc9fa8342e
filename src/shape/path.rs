//! SVG path data, in and out.
//!
//! Automatic pairing can turn on the last bit of a coordinate, so what is written has to read back
//! exactly. It does for any contour that has been [settled](settle), as those of loaded shapes are.

use std::fmt::Write;

use kurbo::{PathEl, Point};
use svgtypes::{SimplePathSegment as Segment, SimplifyingPathParser};

use crate::geom::{Contour, Vec2, Vertex, from_kurbo, to_kurbo};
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
            Ok::<_, (usize, String)>(to_kurbo(from_kurbo(Point::new(checked(x)?, checked(y)?))))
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

/// Writes one contour as path data.
pub fn write(contour: &Contour) -> String {
    let mut data = String::new();
    let mut command = |letter: char, points: &[Vec2]| {
        data.push_str(if data.is_empty() { "" } else { " " });
        data.push(letter);
        for (index, point) in points.iter().enumerate() {
            let _ = write!(data, "{}{} {}", if index > 0 { " " } else { "" }, point.x + 0.0, point.y + 0.0);
        }
    };
    let Some(first) = contour.vertices.first() else { return String::new() };
    command('M', &[first.at]);
    for (from, to) in contour.edges() {
        let [first_handle, second_handle] = handles(from, to.at);
        if !from.is_straight() {
            command('C', &[first_handle, second_handle, to.at]);
        } else if !std::ptr::eq(to, first) || would_be_dropped(contour) {
            command('L', &[to.at]);
        }
    }
    if contour.closed {
        command('Z', &[]);
    }
    data
}

/// Whether a `Z` right after its last vertex would take that for a repeat of the first.
fn would_be_dropped(contour: &Contour) -> bool {
    let [first, .., last] = &contour.vertices[..] else { return false };
    let mut ends = Contour::through([first.at, last.at], false);
    ends.close();
    ends.vertices.len() == 1
}

/// Moves the handles of its curves to the places that [`write`] gives for them, which are at most a
/// few roundings away, and clears the sign of zeros.
pub fn settle(contour: &mut Contour) {
    contour.vertices.iter_mut().for_each(|vertex| vertex.at += Vec2::ZERO);
    let edges = contour.edges().len();
    for index in 0..edges {
        let end = contour.vertices[(index + 1) % contour.vertices.len()].at;
        let vertex = &mut contour.vertices[index];
        // The first round can bring a handle within reach of a round number.
        for _round in 0..2 {
            if !vertex.is_straight() {
                let [first, second] = handles(vertex, end).map(to_kurbo);
                let curve = [PathEl::MoveTo(to_kurbo(vertex.at)), PathEl::CurveTo(first, second, to_kurbo(end))];
                *vertex =
                    Vertex { fill: vertex.fill, border: vertex.border, ..Contour::from_path(curve)[0].vertices[0] };
            }
        }
    }
}

/// The handles of the edge to `end`. Numbers that are round but for the noise of arithmetic are made round.
fn handles(from: &Vertex, end: Vec2) -> [Vec2; 2] {
    let size = f64::from(from.at.abs().max(end.abs()).max_element());
    let digits = 10f64.powi(5 - size.max(1e-20).log10().floor() as i32);
    let tidy = |number: f64| {
        let round = (number * digits).round() / digits;
        (if (round - number).abs() <= 2.0 * f64::from(f32::EPSILON) * size { round } else { number }) as f32
    };
    let (start, end) = (from.at.as_dvec2(), end.as_dvec2());
    let (third, [first, second]) = ((end - start) / 3.0, from.handle_offsets.map(|offset| offset.as_dvec2()));
    [start + third + first, end - third + second].map(|handle| Vec2::new(tidy(handle.x), tidy(handle.y)))
}
