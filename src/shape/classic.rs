//! Reads Transcend's shape files, and the one-point files of its editor.

use std::f64::consts::TAU;

use super::{Copies, Figure, Join, Paint, Pairing, Part, PartKind, Shape, Stroke, Style};
use crate::color::Color;
use crate::geom::{Contour, Vertex, vec2};
use crate::keyframes::Keyframes;
use crate::limits;
use crate::source::classic::{Parsed, Tokens};
use crate::source::{Source, range};

pub fn shape(source: &Source) -> Parsed<Shape> {
    let mut tokens = Tokens::new(source);
    let points = tokens.keyframes(figure).or_else(|as_anchored| {
        tokens = Tokens::new(source);
        // Its first number counts triangle vertices; 1 can only be the anchor of a file cut short.
        if tokens.peek().is_some_and(|word| word.parse() == Ok(1.0)) {
            return Err(as_anchored);
        }
        let lone = figure(&mut tokens).and_then(|figure| tokens.finish().map(|()| figure));
        lone.map(Keyframes::still).map_err(|as_lone| as_anchored.further(as_lone))
    })?;
    Ok(Shape { includes: tokens.includes().collect(), ..points.into() })
}

fn figure(tokens: &mut Tokens) -> Parsed<Figure> {
    let triangles = tokens.list("a count of triangle vertices", limits::VERTICES, |tokens| {
        vertex(tokens).map(|(vertex, fill)| Vertex { fill, ..vertex })
    })?;
    let border = tokens.list("a count of border vertices", limits::VERTICES, |tokens| {
        vertex(tokens).map(|(vertex, border)| Vertex { border, ..vertex })
    })?;
    let width = tokens.number("a border width", range::NOT_NEGATIVE)? as f32;
    let copies = Copies {
        count: tokens.number("a count of copies", range::COPIES)? as f32,
        scale: tokens.number("a copy scale", range::ANY)? as f32,
        spread: tokens.number("a copy angle", range::ANY)? as f32,
    };
    let spin = (tokens.number("a spin", range::ANY)? / TAU) as f32;
    let part = |kind, vertices, style| Part {
        kind,
        contours: vec![Contour::new(vertices, true)],
        style,
        pairing: Some(Pairing::Index),
        ..Part::default()
    };
    // Transcend draws each edge as a line of its own, so its corners never come to a point.
    let stroke = Stroke { width, join: Join::Round, ..Stroke::default() };
    let parts = vec![
        part(PartKind::Triangles, triangles, Style { fill: Some(Paint::PerVertex), ..Style::default() }),
        part(PartKind::Outline, border, Style { border: Some(Paint::PerVertex), stroke, ..Style::default() }),
    ];
    Ok(Figure { parts, copies, spin })
}

fn vertex(tokens: &mut Tokens) -> Parsed<(Vertex, Color)> {
    let (x, y) = (tokens.number("a vertex's x", range::ANY)?, tokens.number("a vertex's y", range::ANY)?);
    // Transcend shows +x to the left and +y up.
    Ok((Vertex::new(vec2(0.0 - x as f32, 0.0 - y as f32)), tokens.color()?.with_hue()))
}
