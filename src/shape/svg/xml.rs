//! The XML of an SVG file, with its ids, and the lines for messages.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use glam::{DVec2, dvec2};
use usvg::roxmltree::{self, Document, Node, NodeId};

use crate::error::Diagnostic;
use crate::source::Source;

/// Elements within elements. Parsers recurse, so this bounds the stack.
pub const DEEPEST: usize = 200;
pub const SVG: &str = "http://www.w3.org/2000/svg";
pub const XLINK: &str = "http://www.w3.org/1999/xlink";
/// In a document that has been written again, the attribute that holds an element's line in the file.
pub const LINE: &str = "source-line";
const NUMERIC: &[&str] = &[
    "x",
    "y",
    "x1",
    "y1",
    "x2",
    "y2",
    "cx",
    "cy",
    "r",
    "rx",
    "ry",
    "width",
    "height",
    "points",
    "d",
    "transform",
    "viewBox",
    "stroke-width",
];

pub struct Xml<'a> {
    pub document: Document<'a>,
    source: &'a Source,
    /// The white space before the XML, which a parser would refuse.
    skipped: usize,
    by_id: HashMap<String, NodeId>,
    /// Where the file's lines end.
    line_ends: OnceCell<Vec<usize>>,
}

pub fn link<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let within = |namespace| node.attributes().find(|own| own.name() == "href" && own.namespace() == namespace);
    within(None).or_else(|| within(Some(XLINK))).map(|link| link.value().trim())
}

pub fn is_svg(node: &Node) -> bool {
    node.is_element() && node.tag_name().namespace().is_none_or(|namespace| namespace == SVG)
}

pub fn view_box_size(node: Node) -> Option<DVec2> {
    node.attribute("viewBox")?.parse().ok().map(|view: svgtypes::ViewBox| dvec2(view.w, view.h))
}

fn is_infinite(word: &str) -> bool {
    let mut numbers = word.split(|letter: char| letter.is_alphabetic() && letter != 'e');
    let is_named = |three: &[u8]| three.eq_ignore_ascii_case(b"nan") || three.eq_ignore_ascii_case(b"inf");
    numbers.any(|number| number.parse().is_ok_and(f64::is_infinite))
        || word.as_bytes().windows(3).any(is_named) && !word.contains("--")
}

impl<'a> Xml<'a> {
    pub fn read(source: &'a Source) -> Result<Self, Diagnostic> {
        let xml = Self::parse(source, source.text.trim_start())?;
        let root = xml.document.root_element();
        if root.tag_name().name() != "svg" {
            return Err(xml.fault_at(root, format!("not SVG: it starts with <{}>, not <svg>", root.tag_name().name())));
        }
        root.descendants().filter(is_svg).try_for_each(|node| xml.check_numbers(node))?;
        Ok(xml)
    }

    /// `text` is that of `source` from its first tag on, or the same drawing written again.
    pub fn parse(source: &'a Source, text: &'a str) -> Result<Self, Diagnostic> {
        let skipped = source.text.len() - source.text.trim_start().len();
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = Document::parse_with_options(text, options).map_err(|error| {
            let line = source.text[..skipped].matches('\n').count() + error.pos().row as usize;
            let is_cut = matches!(error, roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream);
            let fault = source.fault(source.text.trim_end().len(), format!("not valid SVG: {error}"));
            if is_cut { fault } else { Diagnostic { line: Some(line), ..fault } }
        })?;
        // The first element with an id is the one that counts.
        let by_id = document.descendants().rev().filter_map(|node| Some((node.attribute("id")?.to_owned(), node.id())));
        Ok(Self { by_id: by_id.collect(), document, source, skipped, line_ends: OnceCell::new() })
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn named(&self, id: &str) -> Option<Node<'_, 'a>> {
        self.document.get_node(*self.by_id.get(id)?)
    }

    /// What `node` draws, if it is a `use`.
    pub fn target(&self, node: Node) -> Option<Node<'_, 'a>> {
        self.named(node.has_tag_name("use").then(|| link(node))??.strip_prefix('#')?).filter(is_svg)
    }

    fn check_numbers(&self, node: Node) -> Result<(), Diagnostic> {
        for attribute in node.attributes().filter(|own| own.namespace().is_none() && NUMERIC.contains(&own.name())) {
            if let Some(word) = attribute.value().split([' ', ',', '\n']).find(|word| is_infinite(word)) {
                return Err(
                    self.fault_at(node, format!("`{}` must hold finite numbers, not {word:?}", attribute.name()))
                );
            }
        }
        Ok(())
    }

    /// The line of an offset in the XML as the file has it.
    pub fn line_at(&self, offset: usize) -> usize {
        let ends = self.line_ends.get_or_init(|| self.source.text.match_indices('\n').map(|(at, _)| at).collect());
        1 + ends.partition_point(|end| *end < self.skipped + offset)
    }

    pub fn line(&self, node: Node) -> usize {
        node.attribute(LINE).and_then(|line| line.parse().ok()).unwrap_or_else(|| self.line_at(node.range().start))
    }

    pub fn fault_at(&self, node: Node, cause: impl Display) -> Diagnostic {
        Diagnostic { line: Some(self.line(node)), ..self.fault(cause) }
    }

    pub fn fault(&self, cause: impl Display) -> Diagnostic {
        Diagnostic::new(&self.source.path, cause)
    }
}
