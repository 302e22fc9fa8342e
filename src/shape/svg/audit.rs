//! Warns of what usvg would misread or drop without a word, in a document whose CSS is resolved.

use std::collections::HashSet;

use usvg::roxmltree::Node;

use super::warnings::{ANIMATION, Warnings};
use super::xml::{self, Xml};
use crate::error::Diagnostic;
use crate::shape::bitmap::is_data_url;
use crate::shape::path;

pub struct Audit<'a> {
    pub xml: &'a Xml<'a>,
    pub warnings: Warnings,
    warned: HashSet<(String, &'static str)>,
}

impl<'a> Audit<'a> {
    pub fn new(xml: &'a Xml<'a>, warnings: Warnings) -> Result<Self, Diagnostic> {
        let mut audit = Self { xml, warnings, warned: HashSet::new() };
        for node in xml.document.descendants().filter(xml::is_svg) {
            audit.examine(node)?;
        }
        Ok(audit)
    }

    fn examine(&mut self, node: Node) -> Result<(), Diagnostic> {
        let (tag, xml) = (node.tag_name().name(), self.xml);
        let mut warn = |cause: String| self.warnings.add(xml.line(node), cause);
        match (tag, xml::link(node)) {
            ("foreignObject", _) if !node.parent().is_some_and(|parent| parent.has_tag_name("switch")) => {
                warn("a <foreignObject> is not supported, and is left out".into());
            }
            ("script" | "meshgradient" | "hatch" | "flowRoot", _) => {
                warn(format!("<{tag}> is not supported, and is left out"))
            }
            ("animate" | "animateTransform" | "animateMotion" | "set", _) => {
                warn(ANIMATION.into());
                return Ok(());
            }
            ("use", Some(link)) if !link.starts_with('#') => {
                warn(format!("another file is never opened, so the <use> of {link:?} is left out"));
            }
            ("use", Some(link)) if xml.target(node).is_none() => {
                warn(format!("a <use> names {link:?}, which is missing"))
            }
            ("image" | "feImage", Some(link)) if !link.starts_with('#') && !is_data_url(link) => {
                let shown: String = link.chars().take(80).collect();
                warn(format!("another file is never opened, so an image is left out: {shown:?}"));
            }
            _ => {}
        }
        for attribute in node.attributes().filter(|attribute| attribute.namespace().is_none()) {
            let (name, value) = (attribute.name(), attribute.value().trim());
            let is_understood = match name {
                _ if value.is_empty() || value == "none" || name.starts_with("data-") => true,
                "d" if tag == "path" => match path::parse(value) {
                    Err((0, cause)) if cause.contains("limit") || cause.contains("finite number") => {
                        return Err(xml.fault_at(node, format!("`d` {cause}")));
                    }
                    parsed => parsed.is_ok(),
                },
                _ if value.starts_with("url(") => match svgtypes::Paint::from_str(value) {
                    Ok(svgtypes::Paint::FuncIRI(id, _)) => xml.named(id).is_some(),
                    _ => name == "filter",
                },
                _ => !value.starts_with("var(") && !value.starts_with("calc("),
            };
            if !is_understood {
                let shown: String = value.chars().take(40).collect();
                warn(format!("`{name}` is not fully understood, or names nothing in this file: {shown:?}"));
            }
        }
        Ok(())
    }

    /// Warns once, at the first element within `id` whose tag or attributes mention `word`.
    pub fn warn(&mut self, id: &str, word: &str, cause: &'static str) {
        if !self.warnings.is_full() && self.warned.insert((id.into(), cause)) {
            let scope = self.xml.named(id).unwrap_or_else(|| self.xml.document.root_element());
            let mentions = |node: &Node| {
                node.has_tag_name(word)
                    || node.attributes().any(|attribute| attribute.name() == word || attribute.value().contains(word))
            };
            self.warnings.add(self.xml.line(scope.descendants().find(mentions).unwrap_or(scope)), cause);
        }
    }
}
