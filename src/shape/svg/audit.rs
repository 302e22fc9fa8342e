//! The XML of an SVG file: what usvg would misread or drop without a word, and the lines for messages.

use std::collections::{HashMap, HashSet};

use usvg::roxmltree::{self, Document, Node, NodeId};

use crate::error::Diagnostic;
use crate::shape::path;
use crate::source::Source;

/// Elements within elements. Parsers recurse, so this bounds the stack.
pub const DEEPEST: usize = 200;
/// Bytes of attributes once every `use` is expanded.
const MOST_EXPANDED: usize = 64 << 20;
const MOST_WARNINGS: usize = 20;
const SVG: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";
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
/// Text in a style or attribute that usvg passes over, though it changes the picture.
const UNSUPPORTED: &[(&str, &str)] = &[
    ("non-scaling-stroke", "`vector-effect` is not supported, so strokes scale with their shapes"),
    ("var(", "CSS variables are not supported"),
    ("@import", "a style sheet in another file is never opened"),
    ("@media", "`@media` rules are not supported"),
    ("@keyframes", "animation is not supported, so the drawing is read at rest"),
];

pub struct Audit<'a> {
    pub xml: Document<'a>,
    source: &'a Source,
    /// The white space before the XML, which a parser would refuse.
    skipped: usize,
    by_id: HashMap<String, NodeId>,
    warned: HashSet<(String, &'static str)>,
    warnings: Vec<Diagnostic>,
}

fn link<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute("href").or_else(|| node.attribute((XLINK, "href"))).map(str::trim)
}

fn is_svg(node: &Node) -> bool {
    node.is_element() && node.tag_name().namespace().is_none_or(|namespace| namespace == SVG)
}

/// How deeply tags nest, judged without parsing them.
fn depth(text: &str) -> usize {
    let tags = text.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?']));
    let levels = tags.scan(0usize, |level, tag| {
        *level = if tag.starts_with('/') {
            level.saturating_sub(1)
        } else {
            *level + usize::from(!tag.trim_end().ends_with("/>"))
        };
        Some(*level)
    });
    levels.max().unwrap_or(0)
}

impl<'a> Audit<'a> {
    pub fn new(source: &'a Source) -> Result<Self, Diagnostic> {
        let text = source.text.trim_start();
        let skipped = source.text.len() - text.len();
        if depth(text) > 2 * DEEPEST {
            return Err(Diagnostic::new(&source.path, format!("elements nest past the limit of {DEEPEST} deep")));
        }
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let xml = Document::parse_with_options(text, options).map_err(|error| {
            let line = source.text[..skipped].matches('\n').count() + error.pos().row as usize;
            let is_cut = matches!(error, roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream);
            let fault = source.fault(source.text.trim_end().len(), format!("not valid SVG: {error}"));
            if is_cut { fault } else { Diagnostic { line: Some(line), ..fault } }
        })?;
        let by_id = xml.descendants().filter_map(|node| Some((node.attribute("id")?.to_owned(), node.id()))).collect();
        let mut audit = Self { xml, source, skipped, by_id, warned: HashSet::new(), warnings: Vec::new() };
        let root = audit.xml.root_element();
        if root.tag_name().name() != "svg" {
            return Err(
                audit.fault_at(root, format!("not SVG: it starts with <{}>, not <svg>", root.tag_name().name()))
            );
        }
        if audit.expanded_size(root, &mut HashMap::new(), 0) > MOST_EXPANDED {
            return Err(audit.fault(format!("its `use` elements expand past the limit of {} MB", MOST_EXPANDED >> 20)));
        }
        let mut warnings = Vec::new();
        for node in root.descendants().filter(is_svg) {
            let causes = audit.examine(node)?;
            let room = MOST_WARNINGS - warnings.len();
            warnings.extend(causes.into_iter().take(room).map(|cause| audit.fault_at(node, cause)));
        }
        if audit.xml.root().children().any(|node| node.pi().is_some_and(|pi| pi.target == "xml-stylesheet")) {
            warnings.push(audit.fault(UNSUPPORTED[2].1));
        }
        audit.warnings = warnings;
        Ok(audit)
    }

    fn named(&self, id: &str) -> Option<Node<'_, 'a>> {
        self.xml.get_node(*self.by_id.get(id)?)
    }

    fn expanded_size(&self, node: Node, known: &mut HashMap<NodeId, usize>, depth: usize) -> usize {
        // A loop counts for nothing here; usvg breaks it.
        if depth > DEEPEST || *known.entry(node.id()).or_insert(usize::MAX) != usize::MAX {
            return known.get(&node.id()).copied().unwrap_or(0);
        }
        known.insert(node.id(), 0);
        let used = link(node).filter(|_| node.has_tag_name("use")).and_then(|link| self.named(link.strip_prefix('#')?));
        let own = node.attributes().map(|attribute| attribute.value().len()).sum::<usize>() + 32;
        let inner = node.children().filter(Node::is_element).chain(used);
        let size =
            inner.fold(own, |size, inner| (size + self.expanded_size(inner, known, depth + 1)).min(2 * MOST_EXPANDED));
        known.insert(node.id(), size);
        size
    }

    /// What to warn of in one element.
    fn examine(&self, node: Node) -> Result<Vec<String>, Diagnostic> {
        let (tag, mut causes) = (node.tag_name().name(), Vec::new());
        match (tag, link(node)) {
            ("foreignObject", _) if !node.parent().is_some_and(|parent| parent.has_tag_name("switch")) => {
                causes.push("a <foreignObject> is not supported, and is left out".into());
            }
            ("script" | "meshgradient" | "hatch" | "flowRoot", _) => {
                causes.push(format!("<{tag}> is not supported, and is left out"))
            }
            ("animate" | "animateTransform" | "animateMotion" | "set", _) => causes.push(UNSUPPORTED[4].1.into()),
            ("use", Some(link)) if !link.starts_with('#') => {
                causes.push(format!("another file is never opened, so the <use> of {link:?} is left out"));
            }
            ("use", Some(link)) if self.named(&link[1..]).is_none() => {
                causes.push(format!("a <use> names {link:?}, which is missing"))
            }
            _ => {}
        }
        let sheet = node.children().filter(|_| tag == "style").filter_map(|child| child.text());
        for text in node
            .attributes()
            .filter(|attribute| attribute.name() != "d")
            .map(|attribute| attribute.value())
            .chain(sheet)
        {
            causes
                .extend(UNSUPPORTED.iter().filter(|(word, _)| text.contains(word)).map(|(_, cause)| cause.to_string()));
        }
        let styled = node.attribute("style").unwrap_or_default().split(';').filter_map(|entry| entry.split_once(':'));
        let plain = node.attributes().filter(|attribute| attribute.namespace().is_none());
        for (name, value) in plain.map(|attribute| (attribute.name(), attribute.value())).chain(styled) {
            let (name, value) = (name.trim(), value.trim().trim_end_matches("!important").trim_end());
            let is_infinite = |word: &&str| {
                let mut numbers = word.split(|letter: char| letter.is_alphabetic() && letter != 'e');
                numbers.any(|number| number.parse().is_ok_and(f64::is_infinite))
                    || ["nan", "inf"].iter().any(|bad| word.to_ascii_lowercase().contains(bad))
            };
            if let Some(word) =
                NUMERIC.contains(&name).then(|| value.split([' ', ',', '\n']).find(is_infinite)).flatten()
            {
                return Err(self.fault_at(node, format!("`{name}` must hold finite numbers, not {word:?}")));
            }
            let is_understood = match name {
                _ if value.is_empty() || value.contains("var(") || ["none", "inherit"].contains(&value) => true,
                "d" if tag == "path" => match path::parse(value) {
                    Err((0, cause)) if cause.contains("limit") || cause.contains("finite number") => {
                        return Err(self.fault_at(node, format!("`d` {cause}")));
                    }
                    parsed => parsed.is_ok(),
                },
                "fill" | "stroke" | "stop-color" if !tag.starts_with("animate") && tag != "set" => {
                    svgtypes::Paint::from_str(value).is_ok() && !value.starts_with("url(") || self.finds(value)
                }
                "clip-path" | "mask" => self.finds(value),
                "transform" | "gradientTransform" => value.parse::<svgtypes::Transform>().is_ok(),
                _ => true,
            };
            if !is_understood {
                let shown: String = value.chars().take(40).collect();
                causes.push(format!("`{name}` is not fully understood, or names nothing in this file: {shown:?}"));
            }
        }
        Ok(causes)
    }

    /// Whether `value` is a `url(#id)` of something in the file.
    fn finds(&self, value: &str) -> bool {
        matches!(svgtypes::Paint::from_str(value), Ok(svgtypes::Paint::FuncIRI(id, _)) if self.named(id).is_some())
    }

    fn fault_at(&self, node: Node, cause: impl std::fmt::Display) -> Diagnostic {
        self.source.fault(self.skipped + node.range().start, cause)
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(&self.source.path, cause)
    }

    pub fn explain(&self, error: &usvg::Error) -> Diagnostic {
        match error {
            usvg::Error::InvalidSize => {
                self.fault_at(self.xml.root_element(), "the <svg> needs a `viewBox`, or a size above 0")
            }
            _ => self.fault(format!("not usable as SVG, or nested past the limit of {DEEPEST} deep: {error}")),
        }
    }

    /// Warns once, at the first element within `id` whose tag or attributes mention `word`.
    pub fn warn(&mut self, id: &str, word: &str, cause: &'static str) {
        if self.warnings.len() < MOST_WARNINGS && self.warned.insert((id.into(), cause)) {
            let scope = self.named(id).unwrap_or_else(|| self.xml.root_element());
            let mentions = |node: &Node| {
                node.has_tag_name(word)
                    || node.attributes().any(|attribute| attribute.name() == word || attribute.value().contains(word))
            };
            self.warnings.push(self.fault_at(scope.descendants().find(mentions).unwrap_or(scope), cause));
        }
    }

    pub fn into_warnings(mut self) -> Vec<Diagnostic> {
        self.warnings.sort_by_key(|warning| warning.line);
        self.warnings.dedup();
        self.warnings
    }
}
