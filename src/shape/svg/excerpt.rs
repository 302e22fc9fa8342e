//! Small SVG documents that each draw a piece of a larger one.
//!
//! usvg writes the whole drawing with no CSS, inheritance, `use` or text, and with one element for each node.
//! A piece is then the text of its elements, and of the definitions that those name.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use usvg::roxmltree::{self, Document};
use usvg::{ColorInterpolation, Group, Node, Tree};

use super::xml::{self, SVG, XLINK};
use crate::geom::{Affine2, Rect, UVec2};

const UNNAMED: &str = "_";

#[derive(Default)]
pub struct Excerpts {
    text: String,
    /// Where in the text each node is.
    places: HashMap<*const Node, Range<usize>>,
    /// Where each reference is, and the index of the definition that it names, in the order of the text.
    links: Vec<(usize, usize)>,
    definitions: Vec<Definition>,
}

struct Definition {
    place: Range<usize>,
    /// Attributes that usvg's writer leaves out.
    extra: String,
}

impl Excerpts {
    pub fn new(tree: &Tree) -> Result<Self, roxmltree::Error> {
        let text =
            well_formed(&tree.to_string(&usvg::WriteOptions { indent: usvg::Indent::None, ..Default::default() }));
        // usvg gives no id to what an `feImage` takes from a `use`.
        let text = text.replace("href=\"#\"", &format!("href=\"#{UNNAMED}\""));
        let document = Document::parse(&text)?;
        let (root, mut excerpts) = (document.root_element(), Self::default());
        let defs = root.first_child().filter(|first| first.has_tag_name("defs"));
        let mut by_id = HashMap::new();
        for element in defs.iter().flat_map(roxmltree::Node::children) {
            let id = element.attribute("id");
            by_id.insert(id.unwrap_or(UNNAMED), (excerpts.definitions.len(), element));
            let extra = if id.is_none() { format!(" id=\"{UNNAMED}\"") } else { String::new() };
            excerpts.definitions.push(Definition { place: element.range(), extra });
        }
        let named = |id: &str| by_id.get(&*id.replace(UNESCAPED, "_")).copied();

        excerpts.place(tree.root(), &mut root.children().skip(usize::from(defs.is_some())));
        let masks = tree.masks().iter().map(|mask| (mask.id(), mask.root()));
        for (id, group) in masks.chain(tree.patterns().iter().map(|pattern| (pattern.id(), pattern.root()))) {
            named(id).into_iter().for_each(|(_, element)| excerpts.place(group, &mut element.children()));
        }
        let lines = tree.linear_gradients().iter().map(|line| (&***line, None));
        for (base, inner) in lines.chain(tree.radial_gradients().iter().map(|disc| (&***disc, Some(disc.fr())))) {
            let Some((index, element)) = named(base.id()) else { continue };
            let is_linear = base.color_interpolation() == ColorInterpolation::LinearRGB;
            let wanted = [
                ("fr", inner.map(|inner| inner.get().to_string())),
                ("color-interpolation", is_linear.then(|| "linearRGB".into())),
            ];
            let lacking = wanted.into_iter().filter(|(name, _)| !element.has_attribute(*name));
            excerpts.definitions[index].extra =
                lacking.filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", value?))).collect();
        }
        for element in root.descendants() {
            let urls = element.attributes().flat_map(|attribute| attribute.value().split("url(#").skip(1));
            let ids = urls.map(|url| url.trim_end().trim_end_matches(')'));
            let ids = ids.chain(xml::link(element).and_then(|link| link.strip_prefix('#')));
            excerpts.links.extend(ids.filter_map(|id| Some((element.range().start, by_id.get(id)?.0))));
        }
        Ok(Self { text, ..excerpts })
    }

    fn place<'a>(&mut self, group: &Group, elements: &mut dyn Iterator<Item = roxmltree::Node<'a, 'a>>) {
        for (node, element) in group.children().iter().zip(elements) {
            self.places.insert(node, element.range());
            match node {
                Node::Group(inner) => self.place(inner, &mut element.children()),
                Node::Text(text) => self.place(text.flattened(), &mut element.children()),
                Node::Path(_) | Node::Image(_) => {}
            }
        }
    }

    /// A document of `size` that shows `window`, with `nodes` moved by `transform`.
    pub fn document(&self, nodes: &[Node], transform: Affine2, window: Rect, size: UVec2) -> String {
        let places = nodes.iter().filter_map(|node| self.places.get(&std::ptr::from_ref(node)));
        let (mut needed, mut waiting) = (BTreeSet::new(), places.clone().collect::<Vec<_>>());
        while let Some(place) = waiting.pop() {
            let links = &self.links[self.links.partition_point(|(at, _)| *at < place.start)..];
            let named = links.iter().take_while(|(at, _)| *at < place.end).map(|(_, index)| *index);
            waiting.extend(named.filter(|index| needed.insert(*index)).map(|index| &self.definitions[index].place));
        }
        let scale = Affine2::from_scale(size.as_vec2() / window.size());
        let [a, b, c, d, e, f] = (scale * Affine2::from_translation(-window.min) * transform).to_cols_array();
        let mut text =
            format!(r#"<svg xmlns="{SVG}" xmlns:xlink="{XLINK}" width="{}" height="{}"><defs>"#, size.x, size.y);
        for Definition { place, extra } in needed.into_iter().map(|index| &self.definitions[index]) {
            let element = &self.text[place.clone()];
            let (tag, rest) = element.split_at(element.find([' ', '/', '>']).unwrap_or(0));
            text.extend([tag, extra, rest]);
        }
        text += &format!(r#"</defs><g transform="matrix({a} {b} {c} {d} {e} {f})">"#);
        text.extend(places.map(|place| &self.text[place.clone()]));
        text + "</g></svg>"
    }
}

/// What usvg's writer does not escape in an id.
const UNESCAPED: [char; 2] = ['&', '<'];

fn well_formed(text: &str) -> String {
    let mut fixed = String::with_capacity(text.len());
    for (piece, is_value) in text.split_inclusive('"').zip([false, true].into_iter().cycle()) {
        match is_value && piece.contains(UNESCAPED) {
            true => fixed += &piece.replace(UNESCAPED, "_"),
            false => fixed += piece,
        }
    }
    fixed
}
