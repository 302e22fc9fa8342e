//! Runs of draws that are clipped, masked, faded or blurred as one.

use std::ops::Range;

use crate::geom::Rect;
use crate::shape::{Blend, Shadow};

/// A blur reaches this many standard deviations.
pub const BLUR_REACH: f32 = 3.0;

/// Some draws, as one picture. That is blurred, given its shadow, limited by the matte, faded, and then
/// blended with what is under it, in this order.
///
/// Layers nest. Each is listed before those inside it: first those of its content, then those of its matte.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// Its content, in [`DisplayList::draws`](super::DisplayList::draws). Never empty.
    pub draws: Range<usize>,
    /// What limits it.
    pub matte: Option<Matte>,
    /// How many of the layers that follow it are inside it.
    pub nested: usize,
    /// Whole pixels that hold all that it shows. It lies within the picture, unless it is inside a blur.
    pub bounds: Rect,
    /// Whole pixels that hold its content, before any blur or shadow.
    pub content: Rect,
    /// False for a mere clip. Then its draws and layers go straight onto what is under it, each limited by
    /// the matte, and it has no opacity, blur, shadow or blend mode.
    pub is_isolated: bool,
    /// Multiplies its alpha.
    pub opacity: f32,
    /// The standard deviation of a Gaussian blur, in pixels.
    pub blur: f32,
    /// In pixels.
    pub shadow: Option<Shadow>,
    /// How it is combined with what is under it.
    pub blend: Blend,
    /// Which group of the instance's shape it comes from, if any.
    pub group: Option<usize>,
}

/// A picture that is not shown, but says how much of a layer is. That of a clip is white.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Matte {
    /// They follow the layer's own, and are drawn on a clear picture. Never empty.
    pub draws: Range<usize>,
    /// Whether its luminance counts as well as its alpha.
    pub by_luminance: bool,
    /// Whether what it covers is hidden, and the rest shown.
    pub inverted: bool,
}

impl Layer {
    pub(crate) fn new(draws: Range<usize>, bounds: Rect) -> Self {
        Self {
            draws,
            matte: None,
            nested: 0,
            bounds,
            content: bounds,
            is_isolated: true,
            opacity: 1.0,
            blur: 0.0,
            shadow: None,
            blend: Blend::Normal,
            group: None,
        }
    }

    /// The draw after its last, and after those of its matte.
    pub fn end(&self) -> usize {
        self.matte.as_ref().map_or(self.draws.end, |matte| matte.draws.end)
    }

    /// How far outside its bounds content can lie and still show, in pixels.
    pub fn reach(&self) -> f32 {
        let shadow = self.shadow.map_or(0.0, |shadow| shadow.offset.abs().max_element() + BLUR_REACH * shadow.blur);
        BLUR_REACH * self.blur + shadow
    }
}

/// Some draws, with the layers among them.
#[derive(Clone, Debug)]
pub struct Span<'a> {
    /// In [`DisplayList::draws`](super::DisplayList::draws).
    pub draws: Range<usize>,
    /// All layers within those.
    pub layers: &'a [Layer],
}

/// What a [`Span`] is made of, in painter's order.
#[derive(Clone, Debug)]
pub enum Step<'a> {
    /// Draws in no further layer.
    Draws(Range<usize>),
    /// A layer, with its content and its matte. The matte is empty if it has none.
    #[allow(missing_docs)]
    Layer { layer: &'a Layer, content: Span<'a>, matte: Span<'a> },
}

impl<'a> Iterator for Span<'a> {
    type Item = Step<'a>;

    fn next(&mut self) -> Option<Step<'a>> {
        let start = self.draws.start;
        let Some((layer, rest)) = self.layers.split_first().filter(|(layer, _)| layer.draws.start == start) else {
            self.draws.start = self.layers.first().map_or(self.draws.end, |layer| layer.draws.start);
            return (start < self.draws.start).then_some(Step::Draws(start..self.draws.start));
        };
        let (inside, after) = rest.split_at(layer.nested);
        let (of_content, of_matte) =
            inside.split_at(inside.partition_point(|inner| inner.draws.start < layer.draws.end));
        (self.draws.start, self.layers) = (layer.end(), after);
        let content = Span { draws: layer.draws.clone(), layers: of_content };
        Some(Step::Layer { layer, content, matte: Span { draws: layer.draws.end..layer.end(), layers: of_matte } })
    }
}
