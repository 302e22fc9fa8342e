//! Layers, and the compositions that hold them.
//!
//! A composition within another is as large as the picture and never moves, since players cut it off at
//! its edges. What moves is the layers in it, each parented to null layers that stand for the groups above.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::clock::{Node, Tick, in_frames};
use super::json::{Object, list, still};
use super::transform;
use crate::color::Color;
use crate::geom::UVec2;

/// Lottie's numbers for the kinds of layer.
const COMPOSITION: u8 = 0;
const SOLID: u8 = 1;
const IMAGE: u8 = 2;
const NULL: u8 = 3;
const SHAPES: u8 = 4;

pub enum Content {
    /// Items, the topmost first.
    Shapes(Vec<Object>),
    /// A `data:` address, and the size of its picture.
    Image(String, UVec2),
    /// The whole picture in one colour, whose alpha is ignored.
    Solid(Color),
    /// The lowest first.
    Layers(Vec<Layer>),
    Null,
}

/// What of a matte limits a layer, by Lottie's number.
#[derive(Clone, Copy)]
pub enum MatteMode {
    Alpha = 1,
    InvertedAlpha = 2,
    Luminance = 3,
}

pub struct Layer {
    pub name: Option<String>,
    pub span: Range<Tick>,
    pub content: Content,
    /// Whose coordinates its transform leads to, if not the picture's.
    pub carrier: Option<Node>,
    pub transform: Object,
    pub opacity: Option<Object>,
    pub effects: Vec<Object>,
    pub matte: Option<Box<(Layer, MatteMode)>>,
    /// Lottie's number for a blend mode.
    pub blend: Option<u8>,
}

impl Layer {
    pub fn new(name: Option<&str>, span: Range<Tick>, content: Content) -> Self {
        let (name, transform) = (name.map(String::from), transform::identity(Object::default()));
        Self {
            name,
            span,
            content,
            carrier: None,
            transform,
            opacity: None,
            effects: Vec::new(),
            matte: None,
            blend: None,
        }
    }

    /// `layers` as one: a composition, unless there is just one that `is_free` for what is to be done to it.
    pub fn of_all(name: Option<&str>, mut layers: Vec<Self>, is_free: impl Fn(&Self) -> bool) -> Option<Self> {
        if layers.len() <= 1 && layers.iter().all(|only| only.blend.is_none() && is_free(only)) {
            return layers.pop();
        }
        let spans = layers.iter().map(|layer| layer.span.clone());
        let span = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
        Some(Self::new(name, span, Content::Layers(layers)))
    }
}

/// Writes layers, and gathers what they refer to.
pub struct Compositions<'a> {
    size: UVec2,
    /// The null layer of a node that moves what it carries, or of the nearest carrier that does.
    null: &'a mut dyn FnMut(Node) -> (Node, Layer),
    pub assets: Vec<Object>,
    images: FxHashMap<String, usize>,
}

/// One list of layers, being written.
#[derive(Default)]
struct Stack {
    layers: Vec<Object>,
    nulls: Vec<Object>,
    indices: FxHashMap<Node, usize>,
    count: usize,
}

impl<'a> Compositions<'a> {
    pub fn new(size: UVec2, null: &'a mut dyn FnMut(Node) -> (Node, Layer)) -> Self {
        Self { size, null, assets: Vec::new(), images: FxHashMap::default() }
    }

    /// The list of `layers`, which are given the lowest first.
    pub fn list(&mut self, layers: Vec<Layer>) -> String {
        let mut stack = Stack::default();
        for mut layer in layers.into_iter().rev() {
            // Older players take the layer above for the matte, and newer ones go by its index.
            let matte = layer.matte.take().map(|matte| {
                let (matte, limit) = *matte;
                let (index, matte) = self.layer(matte, &mut stack);
                stack.layers.push(matte.with("td", 1));
                (index, limit as u8)
            });
            let (_, layer) = self.layer(layer, &mut stack);
            stack.layers.push(layer.maybe("tt", matte.map(|own| own.1)).maybe("tp", matte.map(|own| own.0)));
        }
        list(stack.layers.into_iter().chain(stack.nulls))
    }

    fn parent(&mut self, carrier: Node, stack: &mut Stack) -> usize {
        if let Some(index) = stack.indices.get(&carrier) {
            return *index;
        }
        let (node, null) = (self.null)(carrier);
        let index = stack.indices.get(&node).copied().unwrap_or_else(|| {
            let (index, null) = self.layer(null, stack);
            stack.nulls.push(null);
            index
        });
        stack.indices.extend([(carrier, index), (node, index)]);
        index
    }

    /// With its index.
    fn layer(&mut self, layer: Layer, stack: &mut Stack) -> (usize, Object) {
        let parent = layer.carrier.map(|carrier| self.parent(carrier, stack));
        stack.count += 1;
        let transform = layer.transform.with("o", layer.opacity.unwrap_or_else(|| still(100)));
        let of_kind = |kind: u8| {
            let head = Object::default().with("ty", kind).named(layer.name.as_deref()).with("ind", stack.count);
            let times = [("ip", layer.span.start), ("op", layer.span.end), ("st", 0)];
            let head = times.into_iter().fold(head, |head, (key, tick)| head.with(key, in_frames(tick)));
            head.maybe("parent", parent).with("ks", &transform).maybe("bm", layer.blend)
        };
        let (UVec2 { x: width, y: height }, named) = (self.size, |index: usize| format!("asset{index}"));
        let object = match layer.content {
            Content::Null => of_kind(NULL),
            Content::Shapes(items) => of_kind(SHAPES).with("shapes", list(items)),
            Content::Solid(color) => {
                of_kind(SOLID).text("sc", &color.to_string()[..7]).with("sw", width).with("sh", height)
            }
            Content::Image(address, size) => {
                let index = *self.images.entry(address).or_insert_with_key(|address| {
                    let asset =
                        Object::default().text("id", &named(self.assets.len())).with("w", size.x).with("h", size.y);
                    self.assets.push(asset.text("u", "").text("p", address).with("e", 1));
                    self.assets.len() - 1
                });
                of_kind(IMAGE).text("refId", &named(index))
            }
            Content::Layers(layers) => {
                let (layers, id) = (self.list(layers), named(self.assets.len()));
                self.assets.push(Object::default().text("id", &id).with("layers", layers));
                of_kind(COMPOSITION).text("refId", &id).with("w", width).with("h", height)
            }
        };
        (stack.count, object.maybe("ef", (!layer.effects.is_empty()).then(|| list(layer.effects))))
    }
}
