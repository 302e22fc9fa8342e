//! `vecmorph inspect`: blended geometry as JSON.

use serde::Serialize;
use vecmorph::Error;
use vecmorph::geom::Vertex;
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Group, PartKind, Property};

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
    let morph = args.posing.apply(&Morph::new(names::joined(&args.shapes)?))?;
    let (mut pose, moved) = (Pose::new(&morph), args.posing.moved(&morph)?);
    let parameters = args.when.parameters(pose.get(moved)?)?;
    let most = |figures: &mut dyn Iterator<Item = &Figure>| figures.map(Figure::vertex_count).max().unwrap_or(0);
    // A group's copies are listed, since they are of its parts alone.
    let of_group = |group: &Group| {
        let keyed =
            group.channel(Property::Copies).into_iter().flat_map(|copies| copies.keys.values()).map(|copies| copies.x);
        let copies = group.figures.values().map(|figure| figure.copies.count).chain(keyed).fold(0.0, f32::max);
        most(&mut group.figures.values()) * (copies.ceil() as usize + 1)
    };
    let shape = morph.shape();
    let vertices =
        (most(&mut shape.points.values()) + shape.groups.iter().map(of_group).sum::<usize>()) * parameters.len();
    if vertices > MOST_VERTICES {
        return Err(Error::Limit(format!(
            "{vertices} vertices in all frames is past the limit of {MOST_VERTICES}; ask for fewer frames"
        )));
    }
    stdout::print(|out| {
        out.write_all(b"{\"frames\":[")?;
        for (index, at) in parameters.iter().copied().enumerate() {
            _ = pose.jump(moved, at);
            let figure = pose.figure();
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
