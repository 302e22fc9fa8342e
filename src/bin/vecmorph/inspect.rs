//! `vecmorph inspect`: blended geometry as JSON.

use serde::Serialize;
use vecmorph::Error;
use vecmorph::geom::Vertex;
use vecmorph::prelude::*;
use vecmorph::shape::{Paint, Part, PartKind};

use crate::{args, names, stdout};

/// Chords stay this close to their curves, as a share of the part's size.
const FLATNESS: f32 = 5e-5;
/// Vertices times frames.
const MOST_VERTICES: usize = 50_000_000;

type Point = [f32; 6];

#[derive(Serialize)]
struct FrameJson {
    at: f32,
    copies: f32,
    copy_scale: f32,
    copy_spread: f32,
    spin: f32,
    parts: Vec<PartJson>,
}

#[derive(Serialize)]
struct PartJson {
    triangles: Vec<Point>,
    contours: Vec<Vec<Point>>,
    fill_rule: &'static str,
    border_width: f32,
}

fn part_json(part: &Part) -> PartJson {
    let style = &part.style;
    let point = |paint: &Option<Paint>, vertex: &Vertex, own| {
        let color = paint.as_ref().map_or(Color::TRANSPARENT, |paint| paint.color_at(vertex.at, own));
        let [red, green, blue, alpha] = color.faded(style.opacity).to_array();
        [vertex.at.x, vertex.at.y, red, green, blue, alpha]
    };
    let mut json = PartJson {
        triangles: Vec::new(),
        contours: Vec::new(),
        fill_rule: style.fill_rule.as_str(),
        border_width: style.stroke.width,
    };
    if part.kind == PartKind::Triangles {
        json.triangles = part.vertices().map(|vertex| point(&style.fill, vertex, vertex.fill)).collect();
    } else {
        let tolerance = FLATNESS * part.bounds().size().max_element();
        let flattened = part.contours.iter().map(|contour| contour.flattened(tolerance));
        json.contours = flattened
            .map(|vertices| vertices.map(|vertex| point(&style.border, &vertex, vertex.border)).collect())
            .collect();
    }
    json
}

pub fn run(args: &args::Inspect) -> Result<()> {
    let parameters = args.when.parameters()?;
    let morph = Morph::new(names::joined(&args.shapes)?);
    let vertices =
        morph.shape().points.values().map(|figure| figure.vertex_count()).max().unwrap_or(0) * parameters.len();
    if vertices > MOST_VERTICES {
        return Err(Error::Limit(format!(
            "{vertices} vertices in all frames is past the limit of {MOST_VERTICES}; ask for fewer frames"
        )));
    }
    stdout::print(|out| {
        out.write_all(b"{\"frames\":[")?;
        for (index, at) in parameters.iter().copied().enumerate() {
            let figure = morph.figure(at);
            let (copies, parts) = (figure.copies, figure.parts.iter().map(part_json).collect());
            let frame = FrameJson {
                at,
                copies: copies.count,
                copy_scale: copies.scale,
                copy_spread: copies.spread,
                spin: figure.spin,
                parts,
            };
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            out.write_all(&serde_json::to_vec(&frame)?)?;
        }
        out.write_all(b"\n]}\n")
    })
}
