//! Resolves an SVG file's CSS, of which usvg reads only the oldest part, as a browser in light mode does.
//!
//! The file is written again with no CSS: each element's style becomes plain attributes. Each `use`
//! gets a copy of its target, since variables are inherited through it.

mod budget;
mod cascade;
mod colors;
mod condition;
mod matching;
mod math;
mod property;
mod rewrite;
mod selector;
mod sheet;
mod syntax;
mod transform;
mod value;
mod variables;

use glam::{DVec2, dvec2};
use usvg::roxmltree::Node;

use super::warnings::{OTHER_SHEET, Warnings};
use super::xml::{self, Xml};
use crate::error::Diagnostic;
use budget::Budget;
use cascade::Cascade;
use property::{Extent, PROPERTIES};
pub use rewrite::Measure;
use sheet::Sheets;
use value::Context;

/// The size of a drawing that gives none.
const DEFAULT_SIZE: DVec2 = dvec2(100.0, 100.0);

/// The text of the same drawing with no CSS, or `None` if usvg reads it rightly as it is.
pub fn resolve(xml: &Xml, measure: Measure, warnings: &mut Warnings) -> Result<Option<String>, Diagnostic> {
    let root = xml.document.root_element();
    for node in xml.document.root().children().filter(|node| node.pi().is_some_and(|pi| pi.target == "xml-stylesheet"))
    {
        warnings.add(xml.line(node), OTHER_SHEET);
    }
    if !root.descendants().filter(Node::is_element).any(has_css) {
        return Ok(None);
    }
    let (window, budget) = (window(root), Budget::default());
    let mut sheets = Sheets::new(window, &budget);
    for node in root.descendants().filter(|node| node.tag_name().name() == "style") {
        let is_css = node.attribute("type").is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"));
        if let Some(first) = node.first_child().filter(|_| is_css) {
            let text: String = node.children().map(|child| sheet_text(xml, child)).collect();
            sheets.add(&text, node.attribute("media").unwrap_or_default(), xml.line(first), warnings);
        }
    }
    rewrite::document(xml, &Cascade::new(xml, &sheets.rules, &budget), Context::new(window), measure, warnings)
        .map(Some)
}

fn has_css(node: Node) -> bool {
    let tag = node.tag_name().name();
    let is_plain =
        |name, value| property::of_attribute(name, tag).is_none_or(|id| value::is_plain(&PROPERTIES[id], value));
    tag == "style" || node.attributes().any(|own| own.name() == "style" || !is_plain(own.name(), own.value()))
}

/// What a child of `<style>` adds to the sheet. A comment leaves its line breaks, so that lines keep their numbers.
fn sheet_text(xml: &Xml, child: Node) -> String {
    match child.text().filter(|_| child.is_text()) {
        Some(text) => text.into(),
        None => "\n".repeat(xml.line_at(child.range().end).saturating_sub(xml.line(child))),
    }
}

/// The size of the drawing in pixels, which media queries and units such as `vw` see.
fn window(root: Node) -> DVec2 {
    let view = xml::view_box_size(root);
    let context = Context::new(view.unwrap_or(DEFAULT_SIZE));
    let side = |name, extent| syntax::whole(root.attribute(name)?, |input| context.length(input, extent));
    match (side("width", Extent::Width), side("height", Extent::Height), view) {
        (Some(width), None, Some(view)) => view * width / view.x,
        (None, Some(height), Some(view)) => view * height / view.y,
        (width, height, _) => dvec2(width.unwrap_or(context.viewport.x), height.unwrap_or(context.viewport.y)),
    }
}
