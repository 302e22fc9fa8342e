//! Refuses documents that would grow past the memory as they are read. The XML parser writes out each entity
//! wherever it is used, and usvg does that with `use`, markers, gradients, and most masks and filters.

use std::collections::HashMap;

use usvg::roxmltree::{Node, NodeId};

use super::xml::{self, DEEPEST, Xml};
use crate::error::Diagnostic;
use crate::limits;
use crate::source::Source;

const MOST_BYTES: usize = 64 << 20;
/// What an element counts for besides its attributes, and what a letter of text does.
const ELEMENT_BYTES: usize = 64;
const LETTER_BYTES: usize = 512;
/// Elements within each other, counting those that they name. usvg recurses through both.
const LONGEST_CHAIN: usize = 2 * DEEPEST;
/// The parser allows this many references within one entity, however they are nested.
const MOST_NESTED_ENTITIES: usize = 256;

/// Judged from the text, before it is parsed.
pub fn check_entities(source: &Source) -> Result<(), Diagnostic> {
    let declarations = source.text.split("<!ENTITY").skip(1).filter_map(|rest| {
        let (name, value) = rest.split_at(rest.find(['"', '\''])?);
        Some((name.trim(), value[1..].split(&value[..1]).next()?))
    });
    let Some(longest) = declarations.clone().map(|(_, value)| value.len()).max() else { return Ok(()) };
    let mut sizes = HashMap::new();
    for (name, value) in declarations {
        let is_nested = value.split('&').skip(1).any(|reference| !reference.starts_with('#'));
        let size = if is_nested { longest.saturating_mul(MOST_NESTED_ENTITIES) } else { value.len() };
        sizes.entry(name).and_modify(|own| *own = size.max(*own)).or_insert(size);
    }
    let used = source.text.split('&').skip(1).filter_map(|reference| sizes.get(reference.split_once(';')?.0));
    if used.copied().fold(0, usize::saturating_add) > limits::FILE_BYTES as usize {
        let cause = format!("its entities expand past the limit of {} MB", limits::FILE_BYTES >> 20);
        return Err(Diagnostic::new(&source.path, cause));
    }
    Ok(())
}

pub fn check(xml: &Xml) -> Result<(), Diagnostic> {
    Meter { xml, known: HashMap::new() }.size(xml.document.root_element(), 0).map(drop)
}

/// That of an element once it is written out.
#[derive(Clone, Copy, Default)]
struct Size {
    bytes: usize,
    /// Each outline can have a marker at its start and its end, and each of its vertices one between.
    outlines: usize,
    vertices: usize,
    /// The longest chain of elements within it.
    height: usize,
}

struct Meter<'a> {
    xml: &'a Xml<'a>,
    /// Of the elements that others can name.
    known: HashMap<NodeId, Size>,
}

impl Meter<'_> {
    fn size(&mut self, node: Node, depth: usize) -> Result<Size, Diagnostic> {
        let size = match self.known.get(&node.id()) {
            Some(known) => *known,
            None if depth > LONGEST_CHAIN => Size::default(),
            None if node.has_attribute("id") => {
                // A loop counts for nothing here; usvg breaks it.
                self.known.insert(node.id(), Size::default());
                let size = self.measure(node, depth)?;
                self.known.insert(node.id(), size);
                size
            }
            None => self.measure(node, depth)?,
        };
        let cause = if depth + size.height > LONGEST_CHAIN {
            format!("elements nest past the limit of {DEEPEST} deep, or {LONGEST_CHAIN} with those that they name")
        } else if size.bytes > MOST_BYTES {
            format!("with its text, and what it uses written out, this is past the limit of {} MB", MOST_BYTES >> 20)
        } else {
            return Ok(size);
        };
        Err(self.xml.fault_at(node, cause))
    }

    fn measure(&mut self, node: Node, depth: usize) -> Result<Size, Diagnostic> {
        let (xml, mut size) = (self.xml, own_size(node));
        // What is inside a `use` is not drawn.
        let target = xml.target(node);
        for inner in node.children().filter(|child| child.is_element() && target.is_none()).chain(target) {
            let Size { bytes, outlines, vertices, height } = self.size(inner, depth + 1)?;
            size = Size {
                bytes: size.bytes.saturating_add(bytes),
                outlines: size.outlines.saturating_add(outlines),
                vertices: size.vertices.saturating_add(vertices),
                height: size.height.max(height + 1),
            };
        }
        // What a definition holds takes the markers of the elements around that, wherever it is used.
        let is_definition = matches!(node.tag_name().name(), "marker" | "mask" | "pattern");
        let inherited = node.ancestors().skip(1).take_while(|_| is_definition).flat_map(|outer| outer.attributes());
        let attributes = node.attributes().chain(inherited.filter(|outer| outer.name().starts_with("marker-")));
        let urls = attributes.flat_map(|own| {
            let ids = own.value().split("url(").skip(1).filter_map(|url| url.split(')').next());
            ids.map(move |id| (own.name(), id.trim_matches([' ', '"', '\''])))
        });
        for (name, link) in urls.chain(xml::link(node).filter(|_| target.is_none()).map(|link| ("href", link))) {
            let Some(named) = link.strip_prefix('#').and_then(|id| xml.named(id)) else { continue };
            if name == "href" && node.has_tag_name("a") {
                continue;
            }
            let Size { bytes, height, .. } = self.size(named, depth + 1)?;
            let copied = match name {
                "marker-mid" => bytes.saturating_mul(size.vertices),
                "marker-start" | "marker-end" => bytes.saturating_mul(size.outlines),
                // A stop takes far less than any other element.
                "fill" | "stroke" if is_gradient(named) => (bytes / 8).saturating_mul(size.outlines),
                _ if node.has_tag_name("feImage") || is_gradient(named) || is_copied(named) => bytes,
                _ => 0,
            };
            size.bytes = size.bytes.saturating_add(copied);
            size.height = size.height.max(height + 1);
        }
        Ok(size)
    }
}

fn own_size(node: Node) -> Size {
    let is_text = matches!(node.tag_name().name(), "text" | "tspan" | "textPath" | "a");
    let texts = node.children().filter(|child| is_text && child.is_text()).filter_map(|child| child.text());
    let letters = texts.flat_map(str::chars).filter(|letter| !letter.is_whitespace()).count();
    let attributes: usize = node.attributes().map(|attribute| attribute.value().len()).sum();
    let vertices = match node.tag_name().name() {
        "path" | "polyline" | "polygon" => 1 + attributes / 6,
        "line" | "rect" | "circle" | "ellipse" => 4,
        _ => 0,
    };
    let bytes = letters.saturating_mul(LETTER_BYTES).saturating_add(ELEMENT_BYTES + attributes);
    Size { bytes, outlines: vertices.min(1), vertices, height: 0 }
}

fn is_gradient(node: Node) -> bool {
    node.tag_name().name().ends_with("Gradient")
}

/// Whether usvg reads a definition anew for each element, since it depends on that element's bounds.
fn is_copied(definition: Node) -> bool {
    let is_absolute = |units| definition.attribute(units) == Some("userSpaceOnUse");
    let is_relative = |units| definition.attribute(units) == Some("objectBoundingBox");
    match definition.tag_name().name() {
        "mask" => !is_absolute("maskUnits") || is_relative("maskContentUnits"),
        "filter" => !is_absolute("filterUnits") || is_relative("primitiveUnits"),
        "clipPath" => is_relative("clipPathUnits"),
        _ => false,
    }
}
