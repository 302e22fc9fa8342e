//! Writes a document again, with each element's computed style as its attributes.

use glam::{DMat4, DVec2, dvec2};
use usvg::roxmltree::{NS_XML_URI, Node, NodeId};

use super::budget::MOST_STEPS;
use super::cascade::{Cascade, Style, Value};
use super::property::{self, Extent, Kind, NON_SCALING, PROPERTIES, Written};
use super::syntax::whole;
use super::transform::{Transforms, flattened};
use super::value::Context;
use crate::error::Diagnostic;
use crate::shape::svg::warnings::Warnings;
use crate::shape::svg::xml::{self, DEEPEST, LINE, SVG, Xml};

/// What it costs to start usvg on one element.
const MEASURE_STEPS: usize = 500;

const SHAPES: [&str; 7] = ["path", "rect", "circle", "ellipse", "line", "polyline", "polygon"];

/// Reads the text of an SVG file, for the bounds of what is in it.
pub type Measure<'a> = &'a dyn Fn(&str) -> Option<usvg::Tree>;

/// `context` is that of the window around the drawing.
pub fn document<'a>(
    xml: &'a Xml<'a>,
    cascade: &Cascade<'a>,
    context: Context,
    measure: Measure,
    warnings: &mut Warnings,
) -> Result<String, Diagnostic> {
    let mut writer = Writer { xml, cascade, measure, warnings, text: String::new(), open: Vec::new(), copies: 0 };
    writer.element(xml.document.root_element(), &Style::new(context), None)?;
    Ok(writer.text)
}

fn push_escaped(text: &mut String, raw: &str) {
    let is_special = |letter| matches!(letter, '&' | '<' | '>' | '"' | ..' ' | '\u{fffe}' | '\u{ffff}');
    for piece in raw.split_inclusive(is_special) {
        text.push_str(piece.trim_end_matches(is_special));
        text.push_str(match piece.chars().next_back() {
            Some('&') => "&amp;",
            Some('<') => "&lt;",
            Some('>') => "&gt;",
            Some('"') => "&quot;",
            // A CSS escape can name a character that XML does not allow.
            Some(last) if is_special(last) => " ",
            _ => "",
        });
    }
}

fn push_attribute(text: &mut String, name: &str, value: &str) {
    text.extend([" ", name, "=\""]);
    push_escaped(text, value);
    text.push('"');
}

fn push_values<'a>(text: &mut String, tag: &str, values: impl Iterator<Item = &'a Value>) {
    let mut style = String::new();
    for Value { property, computed, .. } in values {
        match (property.kind, computed.as_str()) {
            (Kind::Movement(_) | Kind::Origin | Kind::ColorScheme | Kind::Unsupported(_), _) => {}
            (Kind::VectorEffect, "non-scaling-stroke") if SHAPES.contains(&tag) => {
                push_attribute(text, NON_SCALING.0, NON_SCALING.1)
            }
            (Kind::VectorEffect, _) | (Kind::Size(_), "auto") | (Kind::Path, "none") => {}
            (Kind::Color, "transparent" | "#00000000") if property.name == "background-color" => {}
            _ if property.written == Written::InCss => style.extend([property.name, ":", computed, ";"]),
            _ => push_attribute(text, property.attribute(tag), computed),
        }
    }
    if !style.is_empty() {
        push_attribute(text, "style", &style);
    }
}

/// A length across and a length down, where `style` gives them.
fn lengths(style: &Style, across: &str, down: &str) -> [Option<f64>; 2] {
    [(across, Extent::Width), (down, Extent::Height)]
        .map(|(name, extent)| whole(style.get(name)?, |input| style.context.length(input, extent)))
}

/// The element that a `use` has copied, and the size that the `use` asks for.
#[derive(Clone, Copy)]
struct Instance {
    top: NodeId,
    sides: [Option<f64>; 2],
}

struct Writer<'a, 'w> {
    xml: &'a Xml<'a>,
    cascade: &'w Cascade<'a>,
    measure: Measure<'w>,
    warnings: &'w mut Warnings,
    text: String,
    /// The elements around the one that is being written.
    open: Vec<NodeId>,
    copies: usize,
}

impl<'a> Writer<'a, '_> {
    fn element(&mut self, node: Node<'a, 'a>, parent: &Style, instance: Option<Instance>) -> Result<(), Diagnostic> {
        let (tag, start, is_root) = (node.tag_name().name(), self.text.len(), self.open.is_empty());
        let mut style = self.cascade.style(node, parent, instance.map(|instance| instance.top), self.warnings);
        if is_root {
            style.context.metrics.rem = style.context.metrics.em;
        }
        let is_viewport = matches!(tag, "svg" | "symbol");
        if is_viewport && (!is_root || node.has_attribute("viewBox")) {
            place_as_written(node, &mut style);
        }
        let target = self.xml.target(node).filter(|target| *target != node && !self.open.contains(&target.id()));
        let end_of_attributes = self.start_tag(node, &style, instance, target.is_some());
        if !self.cascade.budget.spend(self.text.len() - start) {
            return Err(self.xml.fault_at(node, format!("applying its CSS is past the limit of {MOST_STEPS} steps")));
        } else if self.open.len() > DEEPEST {
            return Err(self.xml.fault_at(node, format!("elements nest past the limit of {DEEPEST} deep")));
        }

        if is_viewport {
            let asked =
                instance.filter(|instance| instance.top == node.id()).map_or([None; 2], |instance| instance.sides);
            let (own, outer) = (lengths(&style, "width", "height"), style.context.viewport);
            let [width, height] = [0, 1].map(|axis| asked[axis].or(own[axis]).unwrap_or(outer[axis]));
            style.context.viewport = xml::view_box_size(node).unwrap_or(dvec2(width, height));
        }
        self.open.push(node.id());
        // usvg passes over what is inside a `use`, so the copy can stand there.
        if let Some(target) = target {
            self.element(
                target,
                &style,
                Some(Instance { top: target.id(), sides: lengths(&style, "width", "height") }),
            )?;
        }
        for child in node.children() {
            if xml::is_svg(&child) && child.tag_name().name() != "style" {
                self.element(child, &style, instance)?;
            } else if child.is_text() && matches!(tag, "text" | "tspan" | "textPath" | "a") {
                let text = child.text().unwrap_or_default();
                self.cascade.budget.spend(text.len());
                push_escaped(&mut self.text, text);
            }
        }
        self.open.pop();
        self.text.extend(["</", tag, ">"]);

        if style.values.iter().any(|value| matches!(value.property.kind, Kind::Movement(_))) {
            let attributes = self.transform(tag, &style, parent, start);
            self.text.insert_str(end_of_attributes, &attributes);
        }
        Ok(())
    }

    /// Writes all but the transform, and gives the place for that.
    fn start_tag(&mut self, node: Node, style: &Style, instance: Option<Instance>, has_copy: bool) -> usize {
        let (tag, text) = (node.tag_name().name(), &mut self.text);
        text.extend(["<", tag]);
        if self.open.is_empty() {
            push_attribute(text, "xmlns", SVG);
        }
        push_attribute(text, LINE, &self.xml.line(node).to_string());
        // No id of the file's own is expected to hold this character.
        let copy_id = |number: usize| format!("\u{f8ff}{number}");
        match instance {
            None => node.attribute("id").into_iter().for_each(|id| push_attribute(text, "id", id)),
            Some(instance) if instance.top == node.id() => push_attribute(text, "id", &copy_id(self.copies)),
            Some(_) => {}
        }
        if has_copy {
            self.copies += 1;
            push_attribute(text, "href", &format!("#{}", copy_id(self.copies)));
        } else if let Some(link) = xml::link(node).filter(|_| self.xml.target(node).is_none()) {
            push_attribute(text, "href", link);
        }
        for attribute in node.attributes() {
            match (attribute.namespace(), attribute.name()) {
                (Some(NS_XML_URI), "space") => push_attribute(text, "xml:space", attribute.value()),
                (Some(_), _) | (_, "id" | "href" | "class" | "style" | LINE) => {}
                (_, name) if property::of_attribute(name, tag).is_some() => {}
                (_, name) if name == NON_SCALING.0 => {}
                (_, name) => push_attribute(text, name, attribute.value()),
            }
        }
        push_values(text, tag, style.values.iter());
        text.push('>');
        text.len() - 1
    }

    /// The attributes that move the element whose text begins at `start`.
    fn transform(&self, tag: &str, style: &Style, parent: &Style, start: usize) -> String {
        let (is_root, viewport) = (self.open.is_empty(), parent.context.viewport);

        let (corner, size) = match style.get("transform-box").filter(|name| *name != "view-box" && !is_root) {
            Some(name) => {
                let (corner, size) =
                    self.bounds(start, parent, matches!(name, "stroke-box" | "border-box")).unwrap_or_default();
                // The `x` and `y` of a `use` count as part of its transform, and not of its box.
                let shift = lengths(style, "x", "y").map(|length| length.filter(|_| tag == "use").unwrap_or(0.0));
                (corner - DVec2::from(shift), size)
            }
            None => (DVec2::ZERO, viewport),
        };
        let transforms = Transforms { metrics: &style.context.metrics, size };
        let origin = style.get("transform-origin").unwrap_or(if is_root { "center" } else { "0 0" });
        let origin = corner.extend(0.0) + whole(origin, |input| transforms.origin(input)).unwrap_or_default();
        let movements = style.values.iter().filter_map(|value| match value.property.kind {
            Kind::Movement(movement) => whole(&value.computed, |input| transforms.matrix(movement, input)),
            _ => None,
        });
        let matrix = DMat4::from_translation(origin) * movements.product::<DMat4>() * DMat4::from_translation(-origin);
        let name = property::named("transform").map_or("transform", |id| PROPERTIES[id].attribute(tag));
        format!(" {name}=\"{}\"{}", flattened(matrix), if is_root { " transform-origin=\"0 0\"" } else { "" })
    }

    /// The corner and size of the element whose text begins at `start`, found by reading it alone.
    fn bounds(&self, start: usize, parent: &Style, with_stroke: bool) -> Option<(DVec2, DVec2)> {
        let DVec2 { x: width, y: height } = parent.context.viewport;
        let mut alone = format!("<svg xmlns='{SVG}' width='{width}' height='{height}'");
        push_values(&mut alone, "svg", parent.inheritance());
        // These name elements that are not here, and take no part in the bounds.
        alone.extend([
            "><style>*{filter:none;marker:none;mask:none;clip-path:none}</style>",
            &self.text[start..],
            "</svg>",
        ]);
        let tree = self.cascade.budget.spend(alone.len() + MEASURE_STEPS).then(|| (self.measure)(&alone))??;
        let bounds = if with_stroke { tree.root().stroke_bounding_box() } else { tree.root().bounding_box() }?;
        let pair = |x: f32, y: f32| dvec2(x.into(), y.into());
        Some((pair(bounds.x(), bounds.y()), pair(bounds.width(), bounds.height())))
    }
}

/// Places a viewport by its attributes alone. Browsers ignore CSS for an inner one; for the outermost, CSS
/// says how large a page shows the drawing, which must not change the units of one that has a `viewBox`.
fn place_as_written(viewport: Node, style: &mut Style) {
    let context = style.context;
    style.values.retain_mut(|Value { property, computed, .. }| {
        if !matches!(property.name, "x" | "y" | "width" | "height") {
            return true;
        }
        let written = viewport.attribute(property.name).and_then(|text| context.compute(property, text));
        written.map(|written| *computed = written).is_some()
    });
}
