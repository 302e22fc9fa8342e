//! Writes shapes as TOML for people to edit, leaving out whatever has its default.

use std::path::Path;

use super::{Gradient, GradientKind, Paint, Part, PartKind, Shape, Spread, Stroke, path};
use crate::color::Color;
use crate::geom::{Affine2, Vec2, Vertex};
use crate::source::Reference;
use crate::source::toml::{FORMAT, Keyword};
use crate::source::writer::{Writer, numbers, quoted};

pub fn shape(shape: &Shape, folder: &Path) -> String {
    let mut out = Writer::default();
    out.key("format", FORMAT);
    if let Some(view) = shape.view {
        out.key("view", numbers([view.min.x, view.min.y, view.size().x, view.size().y]));
    }
    if let Some(Reference::BuiltIn(name)) = &shape.sound {
        out.key("sound", quoted(name));
    } else if let Some(Reference::File(sound)) = &shape.sound {
        let absolute = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let relative = absolute(sound)
            .zip(absolute(&folder.join(".")))
            .and_then(|(sound, folder)| pathdiff::diff_paths(sound, folder));
        out.key("sound", quoted(&relative.as_ref().unwrap_or(sound).to_string_lossy().replace('\\', "/")));
    }
    let mut pairings = shape.points.values().flat_map(|figure| &figure.parts).map(|part| part.pairing);
    let shared_pairing = pairings.next().flatten().filter(|first| pairings.all(|pairing| pairing == Some(*first)));
    if let Some(pairing) = shared_pairing {
        out.key("pairing", quoted(pairing.name()));
    }
    for point in shape.points.points() {
        let figure = &point.value;
        out.control_point(point);
        out.number("copies", figure.copies.count, 0.0);
        out.number("copy_scale", figure.copies.scale, 1.0);
        out.number("copy_spread", figure.copies.spread, 1.0);
        out.number("spin", figure.spin, 0.0);
        for part in &figure.parts {
            if figure.parts.len() > 1 {
                out.line("\n[[point.part]]");
            }
            if let Some(id) = &part.id {
                out.key("id", quoted(id));
            }
            if let (Some(pairing), None) = (part.pairing, shared_pairing) {
                out.key("pairing", quoted(pairing.name()));
            }
            geometry(&mut out, part);
            style(&mut out, part);
        }
    }
    out.0
}

/// The vertices that are drawn: all but those left over from whole triangles.
fn drawn(part: &Part) -> impl Iterator<Item = &Vertex> {
    let count = part.vertex_count();
    part.vertices().take(if part.kind == PartKind::Triangles { count - count % 3 } else { count })
}

fn per_line(part: &Part) -> usize {
    if part.kind == PartKind::Triangles { 3 } else { 1 }
}

fn geometry(out: &mut Writer, part: &Part) {
    let points = drawn(part).map(|vertex| numbers(vertex.at.to_array()));
    match (part.kind, &part.contours[..]) {
        (PartKind::Triangles, _) => out.list("triangles", points, per_line(part)),
        (PartKind::Outline, [contour]) => {
            out.list("outline", points, per_line(part));
            if !contour.closed {
                out.key("closed", false);
            }
        }
        (_, contours) => match &contours.iter().map(path::write).collect::<Vec<_>>()[..] {
            [data] => out.key("path", quoted(data)),
            lines => out.key("path", format_args!("\"\"\"\n{}\"\"\"", lines.join("\n"))),
        },
    }
    if !part.pins.is_empty() {
        let place = |at: Vec2| {
            toml::Value::from(at.to_array().map(|number| number.to_string().parse().unwrap_or(0.0)).to_vec())
        };
        out.key("pins", toml::Value::Table(part.pins.iter().map(|(name, at)| (name.clone(), place(*at))).collect()));
    }
}

fn style(out: &mut Writer, part: &Part) {
    let mut paint = |key, paint: &Option<Paint>, own: fn(&Vertex) -> Color| match paint {
        Some(Paint::Solid(solid)) => out.key(key, color(*solid)),
        Some(Paint::Gradient(ramp)) => out.key(key, gradient(ramp)),
        Some(Paint::PerVertex) => out.list(key, drawn(part).map(|vertex| color(own(vertex))), per_line(part)),
        Some(Paint::Image(image)) => out.key(key, color(image.mean_color())),
        None => {}
    };
    let (style, default) = (&part.style, Stroke::default());
    paint("fill", &style.fill, |vertex| vertex.fill);
    paint("border", &style.border, |vertex| vertex.border);
    if style.fill.is_none() && style.border.is_none() {
        out.key("border", quoted("transparent"));
    }
    out.keyword("fill_rule", style.fill_rule);
    out.number("border_width", style.stroke.width, default.width);
    out.keyword("border_units", style.stroke.units);
    out.keyword("join", style.stroke.join);
    out.keyword("cap", style.stroke.cap);
    out.number("miter_limit", style.stroke.miter_limit, default.miter_limit);
    if !style.stroke.dash.is_empty() {
        out.key("dash", numbers(style.stroke.dash.iter().copied()));
    }
    out.number("dash_offset", style.stroke.dash_offset, default.dash_offset);
    out.number("opacity", style.opacity, 1.0);
}

/// In hex where that loses nothing.
fn color(color: Color) -> String {
    match color {
        _ if !color.has_hue() => quoted("transparent"),
        _ if Color::from(color.to_bytes()) == color => quoted(&color.to_string()),
        _ => numbers(color.to_array()),
    }
}

fn gradient(gradient: &Gradient) -> String {
    let Gradient { kind, start, end, radius, transform, spread, stops } = gradient;
    let stops: Vec<_> = stops.iter().map(|stop| format!("[{}, {}]", stop.offset, color(stop.color))).collect();
    let radial = *kind == GradientKind::Radial;
    let keys = [
        (!radial).then(|| format!("linear = {}", numbers([start.x, start.y, end.x, end.y]))),
        radial.then(|| format!("radial = {}", numbers([end.x, end.y, *radius]))),
        (radial && start != end).then(|| format!("focus = {}", numbers(start.to_array()))),
        (*transform != Affine2::IDENTITY).then(|| format!("transform = {}", numbers(transform.to_cols_array()))),
        (*spread != Spread::Pad).then(|| format!("spread = {}", quoted(spread.name()))),
        Some(format!("stops = [{}]", stops.join(", "))),
    ];
    format!("{{ {} }}", keys.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
