//! Reads TOML shape files.

use std::collections::{HashMap, HashSet};

#[cfg(feature = "text")]
use super::text::read as read_text;
use super::{Copies, Figure, Gradient, GradientKind, Paint, Pairing, Part, PartKind, Shape, Stop, Stroke, Style, path};
use crate::color::Color;
use crate::geom::{Affine2, Contour, Rect, Vec2, Vertex, vec2};
use crate::keyframes::Keyframes;
use crate::limits;
use crate::source::toml::{Keyword, Table, Value};
use crate::source::{Format, Reference, range};

const FILE_KEYS: &[&str] = &["format", "colors", "view", "pairing", "sound", "point"];
const POINT_KEYS: &[&str] = &["at", "ease", "copies", "copy_scale", "copy_spread", "spin", "svg", "part"];
const GEOMETRY_KEYS: &[&str] = &["outline", "polar", "path", "triangles", "text"];
const TEXT_KEYS: &[&str] = &["font", "font_size", "align"];
const PART_KEYS: &[&str] = &[
    "outline",
    "polar",
    "path",
    "triangles",
    "text",
    "font",
    "font_size",
    "align",
    "closed",
    "fill",
    "fill_rule",
    "border",
    "border_width",
    "border_units",
    "join",
    "cap",
    "miter_limit",
    "dash",
    "dash_offset",
    "opacity",
    "id",
    "pins",
    "pairing",
];
const AT_THE_TOP: (&[&str], &str) = (FILE_KEYS, "at the top of the file, before any table");
const IN_A_POINT: (&[&str], &str) = (POINT_KEYS, "right under a [[point]], before its parts");
const IN_A_PART: (&[&str], &str) = (PART_KEYS, "under a [[point.part]], or in a [[point]] that has no other parts");
const IN_A_SOUND: (&[&str], &str) =
    (&["components", "frequency", "loudness"], "in a sound, which needs a `duration` at the top of its file");

pub fn shape(file: Table) -> Option<Shape> {
    if let Some(duration) = file.get("duration") {
        return duration.refuse("makes this file a sound, but a shape is needed here");
    }
    if let Some(kind) = file.get("kind") {
        return kind.refuse(format_args!("says that this file is a {:?}, but a shape is needed here", kind.text()?));
    }
    file.allow(&[FILE_KEYS], &[IN_A_POINT, IN_A_PART]);
    let mut reader = Reader {
        colors: HashMap::new(),
        pairing: file.get("pairing").and_then(|pairing| pairing.keyword()),
        shape: Keyframes::still(Figure::default()).into(),
        vertices: 0,
        is_format_1: file.get("format").and_then(|format| format.number(range::ANY)) == Some(1.0),
    };
    reader.read_colors(file);
    let view = file.get("view").and_then(view);
    let sound = file
        .get("sound")
        .and_then(|sound| sound.text())
        .map(|name| Reference::new(&file.source().sibling(""), name.as_ref()));
    let points = file.keyframes(|point| reader.figure(point))?;
    Some(Shape { points, view: view.or(reader.shape.view), sound, ..reader.shape }.settled())
}

fn view(value: Value) -> Option<Rect> {
    let [x, y, width, height] = value.numbers("[x, y, width, height]", range::ANY)?;
    let view = Rect::new(x, y, width, height);
    if view.size().min_element() > 0.0 { Some(view) } else { value.expected("a width and height above 0") }
}

fn point(value: Value) -> Option<Vec2> {
    value.numbers("[x, y]", range::ANY).map(Vec2::from)
}

fn polar_point(value: Value) -> Option<Vec2> {
    let [radius, degrees] = value.numbers("[radius, degrees]", range::ANY)?.map(f64::from);
    // Quarter turns should land exactly on the axes.
    let on_grid = |unit: f64| if unit.abs() < 1e-12 { 0.0 } else { (radius * unit) as f32 };
    Some(vec2(on_grid(degrees.to_radians().cos()), on_grid(degrees.to_radians().sin())))
}

fn keyword<T: Keyword + Default>(table: Table, key: &str) -> T {
    table.get(key).and_then(|value| value.keyword()).unwrap_or_default()
}

struct Reader {
    /// By name in lower case.
    colors: HashMap<String, Color>,
    pairing: Option<Pairing>,
    /// Gathers the view, warnings and paths of included SVG files.
    shape: Shape,
    /// Counted as files are included, since a short file can include a large one many times.
    vertices: usize,
    /// Whether the file says `format = 1`, as those do that `convert` wrote.
    is_format_1: bool,
}

impl Reader {
    fn read_colors(&mut self, file: Table) {
        let Some(table) = file.get("colors").and_then(|colors| colors.table()) else { return };
        // Names that stand for other names go last, so that their order in the file is free.
        let names: HashSet<_> = table.values().map(|value| value.key.to_lowercase()).collect();
        let is_alias =
            |value: &Value| value.is_text() && value.text().is_some_and(|text| names.contains(&text.to_lowercase()));
        let (aliases, plain): (Vec<_>, Vec<_>) = table.values().partition(is_alias);
        for value in plain.into_iter().chain(aliases) {
            let color = self.color(value).unwrap_or_default();
            if self.colors.insert(value.key.to_lowercase(), color).is_some() {
                value.refuse::<()>("differs from another colour's name only in letter case");
            }
        }
    }

    fn figure(&mut self, point: Table) -> Option<Figure> {
        let (svg, listed) = (point.get("svg"), point.get("part"));
        let parts = if svg.is_some() || listed.is_some() {
            point.allow(&[POINT_KEYS], &[IN_A_PART, AT_THE_TOP]);
            let included = svg.map_or(Some(Vec::new()), |svg| self.include(point, svg));
            let tables = listed.map_or(Some(Vec::new()), |listed| listed.tables())?;
            let parts: Vec<_> = tables
                .into_iter()
                .map(|table| {
                    table.allow(&[PART_KEYS], &[IN_A_POINT, AT_THE_TOP]);
                    self.part(table)
                })
                .collect();
            included?.into_iter().map(Some).chain(parts).collect()
        } else {
            point.allow(&[POINT_KEYS, PART_KEYS], &[AT_THE_TOP, IN_A_SOUND]);
            let has_part = PART_KEYS.iter().any(|key| point.get(key).is_some());
            if has_part { self.part(point).map(|part| vec![part]) } else { Some(Vec::new()) }
        };
        let copies = Copies {
            count: point.number_or("copies", range::COPIES, 0.0),
            scale: point.number_or("copy_scale", range::ANY, 1.0),
            spread: point.number_or("copy_spread", range::ANY, 1.0),
        };
        let spin = point.number_or("spin", range::ANY, 0.0);
        Some(Figure { parts: parts?, copies, spin })
    }

    fn include(&mut self, point: Table, svg: Value) -> Option<Vec<Part>> {
        let path = point.source().sibling(svg.text()?);
        if Format::of(&path) != Format::Svg {
            return svg.expected("a name that ends in .svg");
        }
        if self.vertices > limits::SHAPE_VERTICES {
            return svg.refuse(format_args!(
                "is past the limit of {} vertices in all control points",
                limits::SHAPE_VERTICES
            ));
        }
        let included = Shape::load(&path).map_or_else(|error| svg.refuse_with(error), Some)?;
        let mut figure = included.points.into_points().swap_remove(0).value;
        self.shape.view = self.shape.view.or(included.view);
        for part in &mut figure.parts {
            part.pairing = self.pairing.or(part.pairing);
            if let Some((own, first)) = included.view.zip(self.shape.view).filter(|(own, first)| own != first) {
                part.transform(own.fit(first));
            }
        }
        self.vertices += figure.vertex_count();
        self.shape.includes.push(path);
        self.shape.warnings.extend(included.warnings);
        Some(figure.parts)
    }

    fn part(&mut self, table: Table) -> Option<Part> {
        let mut geometry = geometry(table, &mut self.shape);
        let mut paint = |key, slot: fn(&mut Vertex) -> &mut Color| {
            let value = table.get(key)?;
            let entries =
                value.as_list().filter(|entries| entries.clone().next().is_none_or(|first| !first.is_number()));
            let Some(entries) = entries else { return self.paint(value) };
            let part = geometry.as_mut()?;
            if key == "fill" && part.kind != PartKind::Triangles {
                return value.refuse("takes a colour per vertex only with `triangles`; an outline takes a gradient");
            }
            if entries.len() != part.vertex_count() {
                return value.refuse(format_args!(
                    "has {} colours for {} vertices",
                    entries.len(),
                    part.vertex_count()
                ));
            }
            for (vertex, color) in part.vertices_mut().zip(entries) {
                *slot(vertex) = self.color(color).unwrap_or_default();
            }
            Some(Paint::PerVertex)
        };
        let (fill, border) = (paint("fill", |vertex| &mut vertex.fill), paint("border", |vertex| &mut vertex.border));
        let style = Style {
            border: border.or_else(|| fill.is_none().then_some(Paint::Solid(Color::WHITE))),
            fill,
            fill_rule: keyword(table, "fill_rule"),
            stroke: stroke(table),
            opacity: table.number_or("opacity", range::UNIT, 1.0),
            ..Style::default()
        };
        let id = table.get("id").and_then(|id| id.text()).map(String::from);
        let pins = table.get("pins").and_then(|pins| pins.table()).into_iter().flat_map(|pins| pins.values());
        let pins = pins.filter_map(|pin| Some((pin.key.to_owned(), point(pin)?))).collect();
        let pairing = table.get("pairing").and_then(|pairing| pairing.keyword()).or(self.pairing);
        Some(Part { style, id, pins, pairing, ..geometry? })
    }

    fn paint(&self, value: Value) -> Option<Paint> {
        if value.is_table() {
            self.gradient(value.table()?).map(|gradient| Paint::Gradient(gradient.into()))
        } else if value.is_text() && value.text()?.eq_ignore_ascii_case("none") {
            None
        } else {
            self.color(value).map(Paint::Solid)
        }
    }

    fn color(&self, value: Value) -> Option<Color> {
        // This is how converted classic and SVG files spell a black with no alpha, which stays black.
        let is_black = self.is_format_1 && value.is_text() && value.text()? == "#00000000";
        value.color_among(&self.colors).map(|color| if is_black { color.with_hue() } else { color })
    }

    fn gradient(&self, table: Table) -> Option<Gradient> {
        table.allow(&[&["linear", "radial", "stops", "transform", "focus", "spread"]], &[]);
        let (kind, start, end, radius) = match (table.get("linear"), table.get("radial"), table.get("focus")) {
            (Some(_), None, Some(focus)) => return focus.refuse("is for radial gradients only"),
            (Some(line), None, None) => {
                let [x1, y1, x2, y2] = line.numbers("[x1, y1, x2, y2]", range::ANY)?;
                (GradientKind::Linear, vec2(x1, y1), vec2(x2, y2), 0.0)
            }
            (None, Some(circle), focus) => {
                let [x, y, radius] = circle.numbers("[x, y, radius]", range::ANY)?;
                if radius < 0.0 {
                    return circle.expected("a radius of at least 0");
                }
                (GradientKind::Radial, focus.map_or(Some(vec2(x, y)), point)?, vec2(x, y), radius)
            }
            _ => {
                return table
                    .refuse("a gradient needs one of `linear = [x1, y1, x2, y2]` and `radial = [x, y, radius]`");
            }
        };
        let listed = table.require("stops")?;
        let stops = listed.list(limits::STOPS, "stops", |stop| {
            let [offset, color] = stop.tuple("[offset, colour]")?;
            Some(Stop { offset: offset.number(range::UNIT)? as f32, color: self.color(color)? })
        })?;
        if stops.is_empty() || !stops.is_sorted_by_key(|stop| stop.offset) {
            return listed.refuse("needs at least one stop, in order of rising offset");
        }
        let transform = table.get("transform").map_or(Some(Affine2::IDENTITY), transform)?;
        Some(Gradient { kind, start, end, radius, transform, spread: keyword(table, "spread"), stops })
    }
}

#[cfg(not(feature = "text"))]
fn read_text(_part: Table, words: Value, _shape: &mut Shape) -> Option<Vec<Contour>> {
    words.refuse("needs vecmorph's `text` feature")
}

/// A part with only its geometry filled in. `shape` gathers the fonts and warnings of text.
fn geometry(table: Table, shape: &mut Shape) -> Option<Part> {
    let mut given = GEOMETRY_KEYS.iter().filter_map(|key| Some((*key, table.get(key)?)));
    let (key, value) = given
        .next()
        .or_else(|| table.refuse("a part needs one of `outline`, `polar`, `path`, `triangles` and `text`"))?;
    if let Some((_, second)) = given.next() {
        return second.refuse(format_args!("cannot share a part with `{key}`; give each its own [[point.part]]"));
    }
    let closed = table.get("closed").and_then(|closed| match key {
        "outline" | "polar" => closed.boolean(),
        _ => closed.refuse("is for `outline` and `polar`; a path is closed by Z"),
    });
    if let Some(stray) = TEXT_KEYS.iter().find_map(|key| table.get(key)).filter(|_| key != "text") {
        return stray.refuse("is for `text`");
    }
    let (kind, contours) = if key == "text" {
        (PartKind::Path, read_text(table, value, shape)?)
    } else if key == "path" {
        let contours =
            path::parse(value.text()?).map_or_else(|(offset, cause)| value.refuse_at(offset, cause), Some)?;
        (PartKind::Path, contours)
    } else {
        let points = value.list(limits::VERTICES, "vertices", if key == "polar" { polar_point } else { point })?;
        if key == "triangles" && !points.len().is_multiple_of(3) {
            return value.refuse(format_args!("has {} vertices, but needs them in threes", points.len()));
        }
        let kind = if key == "triangles" { PartKind::Triangles } else { PartKind::Outline };
        (kind, vec![Contour::through(points, closed.unwrap_or(true))])
    };
    Some(Part { kind, contours, ..Part::default() })
}

fn stroke(table: Table) -> Stroke {
    let length = |length: Value| length.number(range::NOT_NEGATIVE).map(|length| length as f32);
    let dash = table.get("dash").and_then(|dash| {
        if dash.is_number() {
            length(dash).map(|length| vec![length])
        } else {
            dash.list(limits::STOPS, "lengths", length)
        }
    });
    // As in SVG, an odd pattern is run twice and one of no length is a solid line.
    let dash = dash.filter(|dash| dash.iter().sum::<f32>() > 0.0).map(|dash| dash.repeat(1 + dash.len() % 2));
    let default = Stroke::default();
    Stroke {
        width: table.number_or("border_width", range::NOT_NEGATIVE, default.width),
        units: keyword(table, "border_units"),
        join: keyword(table, "join"),
        cap: keyword(table, "cap"),
        miter_limit: table.number_or("miter_limit", 1.0..=limits::MAGNITUDE, default.miter_limit),
        dash: dash.unwrap_or_default(),
        dash_offset: table.number_or("dash_offset", range::ANY, default.dash_offset),
    }
}

fn transform(value: Value) -> Option<Affine2> {
    const FORM: &str = "an SVG transform such as \"rotate(30)\", or its matrix [a, b, c, d, e, f]";
    let matrix = if value.is_text() {
        let svgtypes::Transform { a, b, c, d, e, f } = value.text()?.parse().ok().or_else(|| value.expected(FORM))?;
        Some([a, b, c, d, e, f])
            .filter(|matrix| matrix.iter().all(|number| range::ANY.contains(number)))
            .or_else(|| value.expected(FORM))?
            .map(|number| number as f32)
    } else {
        value.numbers(FORM, range::ANY)?
    };
    Some(Affine2::from_cols_array(&matrix))
}
