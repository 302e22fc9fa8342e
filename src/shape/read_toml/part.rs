//! Parts, from their own keys or from an SVG file, and what reading them gathers.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::geometry;
use super::keys::{self, Inherited, Keys, Place};
use super::lettering::Lettering;
use super::material::Materials;
use super::paint::{Paints, point, vertex_colors};
use crate::color::Color;
use crate::geom::{Rect, Vec2, Vertex};
use crate::keyframes::mix;
use crate::limits;
use crate::shape::{Blend, ColorSpace, Copies, Group, Paint, Pairing, Part, PartKind, Property, Shape, Stroke};
use crate::source::toml::{Table, Value};
use crate::source::{Format, range};

pub struct Reader<'a> {
    pub paints: Paints<'a>,
    pub materials: Materials<'a>,
    /// The shape so far, with the warnings and paths of included files.
    pub shape: Shape,
    pairing: Option<Pairing>,
    color_space: Option<ColorSpace>,
    /// `None` for one that could not be read.
    drawings: HashMap<PathBuf, Option<Rc<Shape>>>,
    lettering: Lettering,
    /// Counted as parts are made, since a short file can use a large drawing many times.
    vertices: usize,
    /// Likewise, since each part has its own copy of what its group gives.
    inherited_bytes: usize,
}

impl<'a> Reader<'a> {
    pub fn new(file: Table<'a>) -> Self {
        Self {
            paints: Paints::read(file),
            materials: Materials::default(),
            shape: Shape::default(),
            pairing: file.get("pairing").and_then(|pairing| pairing.keyword()),
            color_space: file.get("color_space").and_then(|space| space.keyword()),
            drawings: HashMap::new(),
            lettering: Lettering::default(),
            vertices: 0,
            inherited_bytes: 0,
        }
    }

    /// Faults the keys that do not belong in `table`, or that are newer than the file says it is.
    pub fn check(&self, table: Table, place: Place) {
        place.check(table);
        if self.paints.is_format_1 {
            let newer = if place == Place::File { keys::FILE_2 } else { keys::STYLE_2 };
            if let Some(newer) = newer.iter().find_map(|key| table.get(key)) {
                newer.refuse::<()>("needs `format = 2` at the top of the file");
            }
        }
    }

    /// Adds the vertices of a part that `value` makes. `None` once there are too many.
    pub fn count(&mut self, value: Value, vertices: usize) -> Option<()> {
        self.vertices += vertices.max(1);
        if self.vertices > limits::SHAPE_VERTICES {
            let limit = limits::SHAPE_VERTICES;
            return value.refuse(format_args!("is past the limit of {limit} vertices in all control points"));
        }
        Some(())
    }

    /// Adds the bytes of a value that a part or a point copies. `None` once there are too many.
    pub fn count_bytes(&mut self, value: Value) -> Option<()> {
        self.inherited_bytes += value.size();
        if self.inherited_bytes > limits::INHERITED_BYTES {
            let limit = limits::INHERITED_BYTES >> 20;
            return value.refuse(format_args!("is past the limit of {limit} MB, counted once for each use"));
        }
        Some(())
    }

    /// Whether a limit is passed, which has been reported.
    fn is_full(&self) -> bool {
        self.vertices > limits::SHAPE_VERTICES || self.inherited_bytes > limits::INHERITED_BYTES
    }

    /// Warns of `value`, unless the same has been said of another.
    pub fn warn(&mut self, value: Value, cause: &str) {
        let cause = format!("`{}` {cause}", value.key);
        if !self.shape.warnings.iter().any(|earlier| earlier.cause == cause) {
            self.shape.warnings.push(value.source().fault(value.offset(), cause));
        }
    }

    /// The SVG file that `svg` names, with its groups.
    pub fn drawing(&mut self, svg: Value) -> Option<Rc<Shape>> {
        let path = svg.source().sibling(svg.text()?);
        if Format::of(&path) != Format::Svg {
            return svg.expected("a name that ends in .svg");
        }
        let drawing = self.drawings.entry(path).or_insert_with_key(|path| {
            let drawing = Shape::load(path).map_or_else(|error| svg.refuse_with(error), Some)?;
            self.shape.includes.push(path.clone());
            self.shape.warnings.extend_from_slice(&drawing.warnings);
            Some(drawing.into())
        });
        drawing.clone().filter(|_| !self.is_full())
    }

    /// The elements of an SVG file as plain parts, fitted to the `view` of the first such file.
    pub fn include(&mut self, svg: Value, keys: Keys<'a, '_>, view: &mut Option<Rect>) -> Option<Vec<Part>> {
        let drawing = self.drawing(svg)?;
        let mut figure = drawing.flattened();
        if drawing.groups.iter().any(has_effect) {
            let cause = "is drawn without its masks, blurs, shadows and blend modes; to keep them, name it alone in a [[group]]";
            self.warn(svg, cause);
        }
        self.count(svg, figure.vertex_count())?;
        *view = view.or(drawing.view);
        for part in &mut figure.parts {
            if let Some((own, first)) = drawing.view.zip(*view).filter(|(own, first)| own != first) {
                part.transform(own.fit(first));
            }
            self.style(part, keys)?;
        }
        Some(figure.parts)
    }

    /// A part with the geometry of `table`.
    pub fn part(&mut self, table: Table<'a>, keys: Keys<'a, '_>) -> Option<Part> {
        if self.is_full() || table.is_hopeless() {
            return None;
        }
        let outlines = geometry::key_in(table);
        outlines.into_iter().try_for_each(|value| self.count_bytes(value))?;
        let geometry = geometry::read(table, keys, |words| self.lettering.contours(words, keys, &mut self.shape));
        let is_read = geometry.is_some();
        let mut part = geometry.unwrap_or_default();
        // Its other keys are read all the same, to find their faults too.
        self.style(&mut part, keys)?;
        if let Some(own) = keys.own {
            part.style.opacity = own.number_or("opacity", range::UNIT, 1.0);
            part.id = own.get("id").and_then(|id| id.text()).map(String::from);
        }
        let pins = keys.get("pins").and_then(|pins| pins.table()).into_iter().flat_map(|pins| pins.values());
        part.pins = pins.filter_map(|pin| Some((pin.key.to_owned(), point(pin)?))).collect();
        self.count(outlines?, part.vertex_count())?;
        is_read.then_some(part)
    }

    /// Changes whatever `keys`, or the top of the file, say about `part`.
    fn style(&mut self, part: &mut Part, keys: Keys<'a, '_>) -> Option<()> {
        for Inherited { value, toward, .. } in keys.inherited {
            self.count_bytes(*value)?;
            toward.iter().try_for_each(|(next, _)| self.count_bytes(*next))?;
        }
        if let Some(fill) = keys.get("fill") {
            part.style.fill_is_current = self.paints.is_current(fill);
            part.style.fill = self.paint(part, keys, "fill", |vertex| &mut vertex.fill);
        }
        if let Some(border) = keys.get("border") {
            part.style.border_is_current = self.paints.is_current(border);
            part.style.border = self.paint(part, keys, "border", |vertex| &mut vertex.border);
        }
        part.pairing = keys.keyword("pairing").or(self.pairing).or(part.pairing);
        let style = &mut part.style;
        style.fill_rule = keys.keyword("fill_rule").unwrap_or(style.fill_rule);
        style.color_space = keys.keyword("color_space").or(self.color_space).unwrap_or(style.color_space);
        style.stroke = stroke(keys, std::mem::take(&mut style.stroke));
        let trim = &mut style.trim;
        let stretch = keys.blended("trim", |trim| trim.numbers("[start, end]", range::UNIT).map(Vec2::from), mix);
        (trim.start, trim.end) = stretch.map_or((trim.start, trim.end), Into::into);
        trim.offset = keys.number_or("trim_offset", range::ANY, trim.offset);
        trim.each = keys.get("trim_each").and_then(|each| each.boolean()).unwrap_or(trim.each);
        Some(())
    }

    fn paint(
        &mut self,
        part: &mut Part,
        keys: Keys<'a, '_>,
        key: &str,
        slot: fn(&mut Vertex) -> &mut Color,
    ) -> Option<Paint> {
        let first = keys.get(key)?;
        let read = |value: Value<'a>| {
            let Some(colors) = vertex_colors(value) else { return Some(self.paints.paint(value, || part.bounds())) };
            if part.contours.is_empty() {
                return None;
            } else if key == "fill" && part.kind != PartKind::Triangles {
                return value.refuse("takes a colour per vertex only with `triangles`; an outline takes a gradient");
            } else if colors.len() != part.vertex_count() {
                return value.refuse(format_args!("has {} colours for {} vertices", colors.len(), part.vertex_count()));
            }
            for (vertex, color) in part.vertices_mut().zip(colors) {
                *slot(vertex) = self.paints.color(color).unwrap_or_default();
            }
            Some(Some(Paint::PerVertex))
        };
        let blend = |from, to, share| match (from, to) {
            (Some(Paint::Solid(from)), Some(Paint::Solid(to))) => Some(Paint::Solid(mix(from, to, share))),
            (from, to) if from == to && from != Some(Paint::PerVertex) => from,
            _ => first.refuse("changes together with the group's parts here, so each point with parts needs its own"),
        };
        keys.blended(key, read, blend).flatten()
    }
}

fn has_effect(group: &Group) -> bool {
    let is_filtered = [Property::Blur, Property::Shadow].into_iter().any(|own| group.channel(own).is_some());
    is_filtered || group.mask.is_some() || group.blend != Blend::Normal
}

pub fn copies(keys: Keys) -> Copies {
    Copies {
        count: keys.number_or("copies", range::COPIES, 0.0),
        scale: keys.number_or("copy_scale", range::ANY, 1.0),
        spread: keys.number_or("copy_spread", range::ANY, 1.0),
    }
}

fn stroke(keys: Keys, old: Stroke) -> Stroke {
    let blend = |from: Vec<f32>, to: Vec<f32>, share| match from.len().min(to.len()) {
        0 => from,
        _ => (0..from.len().max(to.len())).map(|at| mix(from[at % from.len()], to[at % to.len()], share)).collect(),
    };
    Stroke {
        width: keys.number_or("border_width", range::NOT_NEGATIVE, old.width),
        units: keys.keyword("border_units").unwrap_or(old.units),
        join: keys.keyword("join").unwrap_or(old.join),
        cap: keys.keyword("cap").unwrap_or(old.cap),
        miter_limit: keys.number_or("miter_limit", 1.0..=limits::MAGNITUDE, old.miter_limit),
        dash: keys.blended("dash", dash, blend).unwrap_or(old.dash),
        dash_offset: keys.number_or("dash_offset", range::ANY, old.dash_offset),
    }
}

fn dash(value: Value) -> Option<Vec<f32>> {
    let length = |length: Value| length.number(range::NOT_NEGATIVE).map(|length| length as f32);
    let dash = if value.is_number() { vec![length(value)?] } else { value.list(limits::STOPS, "lengths", length)? };
    // As in SVG, an odd pattern is run twice and one of no length is a solid line.
    Some(if dash.iter().sum::<f32>() > 0.0 { dash.repeat(1 + dash.len() % 2) } else { Vec::new() })
}
