//! Recognises the filters that are a blur or a shadow, however their primitives spell it.
//!
//! The chain is run on descriptions of pictures instead of pixels. It is given up as soon as a primitive makes
//! something that has no description.

use usvg::filtra_types as fe;
use usvg::filtra_types::{Input, Primitive, TransferFunction};
use usvg::{Group, Node};

use super::paint::rect;
use crate::color::Color;
use crate::geom::{Affine2, Rect, Vec2, stretches, vec2};
use crate::limits;
use crate::shape::Shadow;

/// A filter's region may cut a blur off at this many standard deviations, as Figma's do, and not be seen.
const UNSEEN_CUT: f32 = 1.9;

/// What a group's filter does, in the drawing's own coordinates.
#[derive(Clone, Copy, Default)]
pub struct Effect {
    pub blur: f32,
    pub shadow: Option<Shadow>,
    /// The filter's region, in the group's coordinates, if that cuts the effect off.
    pub region: Option<Rect>,
}

#[derive(Clone, Copy, PartialEq)]
enum Picture {
    Clear,
    Flood(Color),
    /// The content, blurred by this much.
    Source(f32),
    /// The content's outline in one colour.
    Silhouette(Shadow),
    /// The content over such a silhouette.
    Shadowed(Shadow),
}

const SOURCE_ALPHA: Shadow = Shadow { offset: Vec2::ZERO, blur: 0.0, color: Color::BLACK };

/// What the content must be like for the descriptions to be true.
#[derive(Default)]
struct Chain {
    needs_opaque: bool,
    needs_one_color: bool,
}

/// The effect of the filters of `group`, whose content `transform` puts in place. `None` if no group can have it.
pub fn effect(group: &Group, transform: Affine2) -> Option<Effect> {
    let filter = match group.filters() {
        [] => return Some(Effect::default()),
        [only] => only,
        _ => return None,
    };
    let (mut chain, mut results) = (Chain::default(), Vec::new());
    for node in filter.nodes() {
        let input = |input: &Input| match input {
            Input::SourceGraphic => Picture::Source(0.0),
            Input::SourceAlpha => Picture::Silhouette(SOURCE_ALPHA),
            Input::Result(index) => results[*index],
        };
        let inputs: Vec<_> = node.inputs.iter().map(input).collect();
        results.push(chain.apply(node, &inputs)?);
    }
    let (blur, shadow) = match *results.last()? {
        Picture::Source(blur) => (blur, None),
        Picture::Shadowed(shadow) => (0.0, Some(shadow)),
        _ => return None,
    };

    let (content, region) = (rect(group.stroke_bounding_box()?), rect(filter.rect().to_rect()));
    let holds = |inner: Rect| region.grown(1e-3 * region.size().max_element()).holds(inner);
    let (most, least) = stretches(transform.matrix2);
    let widest = most * shadow.map_or(blur, |shadow| shadow.blur);
    let is_true = holds(content)
        && least > 0.99 * most
        && f64::from(widest) <= limits::BLUR
        && filter.subregions().iter().all(|own| *own == filter.region)
        && (!chain.needs_opaque || every_paint(group, &mut is_opaque))
        && (!chain.needs_one_color || has_one_color(group));
    let cast = shadow.map_or(content.grown(UNSEEN_CUT * blur), |Shadow { offset, blur, .. }| {
        Rect { min: content.min + offset, max: content.max + offset }.grown(UNSEEN_CUT * blur)
    });
    is_true.then(|| Effect {
        blur: blur * most,
        shadow: shadow.map(|own| Shadow { offset: transform.transform_vector2(own.offset), blur: widest, ..own }),
        region: (!holds(cast)).then_some(region),
    })
}

fn color(color: fe::Color, opacity: f32) -> Color {
    Color::rgba(color.r, color.g, color.b, color.a * opacity)
}

impl Chain {
    fn apply(&mut self, node: &fe::Node<Group>, inputs: &[Picture]) -> Option<Picture> {
        use Picture::*;
        use fe::CompositeOperator::{In, Out, Over};
        let is_linear = node.color_interpolation == fe::ColorInterpolation::LinearRgb;
        Some(match (&node.primitive, inputs) {
            (Primitive::Flood(flood), _) if flood.color.a * flood.opacity == 0.0 => Clear,
            (Primitive::Flood(flood), _) => Flood(color(flood.color, flood.opacity)),
            (Primitive::Offset(by), [same]) if by.dx == 0.0 && by.dy == 0.0 => *same,
            (Primitive::Offset(by), [Silhouette(own)]) => {
                Silhouette(Shadow { offset: own.offset + vec2(by.dx, by.dy), ..*own })
            }
            (Primitive::GaussianBlur(by), [input])
                if by.std_dev_x == by.std_dev_y && by.std_dev_x >= 0.0 && by.edge_mode == fe::EdgeMode::None =>
            {
                match *input {
                    Silhouette(own) => Silhouette(Shadow { blur: own.blur.hypot(by.std_dev_x), ..own }),
                    Source(blur) => {
                        self.needs_one_color |= is_linear;
                        Source(blur.hypot(by.std_dev_x))
                    }
                    _ => return None,
                }
            }
            (Primitive::DropShadow(own), [input]) if own.std_dev_x == own.std_dev_y && own.std_dev_x >= 0.0 => {
                let color = color(own.color, own.opacity);
                let shadow = Shadow { offset: vec2(own.dx, own.dy), blur: own.std_dev_x, color };
                self.over(*input, Silhouette(shadow), is_linear)?
            }
            (Primitive::ColorMatrix(fe::ColorMatrix::Matrix(matrix)), [input]) => {
                self.tint(*input, matrix, is_linear)?
            }
            (Primitive::ComponentTransfer(by), [Silhouette(own)]) => match by.alpha {
                TransferFunction::Linear { slope: slope @ 0.0..=1.0, intercept: 0.0 }
                    if [&by.red, &by.green, &by.blue] == [&TransferFunction::Identity; 3] =>
                {
                    Silhouette(Shadow { color: own.color.faded(slope), ..*own })
                }
                _ => return None,
            },
            (Primitive::Composite(by), [top, bottom]) => match (by.operator, *top, *bottom) {
                (Over, ..) => self.over(*top, *bottom, is_linear)?,
                (In, Flood(color), Silhouette(own)) => {
                    Silhouette(Shadow { color: color.faded(own.color.alpha()), ..own })
                }
                (In, Flood(color), Source(blur)) => Silhouette(Shadow { color, blur, ..SOURCE_ALPHA }),
                // What this takes out of a shadow would be hidden by opaque content anyway.
                (Out, Silhouette(own), _) if [Silhouette(SOURCE_ALPHA), Source(0.0)].contains(bottom) => {
                    self.needs_opaque = true;
                    Silhouette(own)
                }
                _ => return None,
            },
            (Primitive::Blend(by), [top, bottom]) if by.mode == fe::BlendMode::Normal && !by.no_composite => {
                self.over(*top, *bottom, is_linear)?
            }
            (Primitive::Merge(_), _) => {
                inputs.iter().try_fold(Clear, |under, top| self.over(*top, under, is_linear))?
            }
            _ => return None,
        })
    }

    fn over(&mut self, top: Picture, bottom: Picture, is_linear: bool) -> Option<Picture> {
        match (top, bottom) {
            (only, Picture::Clear) | (Picture::Clear, only) => Some(only),
            (Picture::Source(0.0), Picture::Silhouette(shadow)) => {
                self.needs_opaque |= is_linear;
                Some(Picture::Shadowed(shadow))
            }
            _ => None,
        }
    }

    /// A matrix that gives one colour, and scales the alpha.
    fn tint(&mut self, input: Picture, matrix: &[f32; 20], is_linear: bool) -> Option<Picture> {
        let &[
            [0.0, 0.0, 0.0, 0.0, red],
            [0.0, 0.0, 0.0, 0.0, green],
            [0.0, 0.0, 0.0, 0.0, blue],
            [0.0, 0.0, 0.0, gain, 0.0],
        ] = matrix.as_chunks::<5>().0
        else {
            return None;
        };
        let own = match input {
            Picture::Silhouette(own) => own,
            Picture::Source(blur) => Shadow { blur, ..SOURCE_ALPHA },
            _ => return None,
        };
        let alpha = gain * own.color.alpha();
        // Figma hardens the alpha first, which changes nothing if it is hard already.
        self.needs_opaque |= alpha > 1.0;
        let channels = [red, green, blue, alpha].map(|channel| channel.clamp(0.0, 1.0));
        let color = match is_linear {
            true => ::color::AlphaColor::<::color::LinearSrgb>::new(channels).convert::<::color::Srgb>().components,
            false => channels,
        };
        (alpha <= 1.0 || own.blur == 0.0).then_some(Picture::Silhouette(Shadow { color: color.into(), ..own }))
    }
}

/// Whether `test` passes each paint within `group`, with its opacity, and nothing there changes those paints.
fn every_paint(group: &Group, test: &mut impl FnMut(&usvg::Paint, f32) -> bool) -> bool {
    group.children().iter().all(|node| match node {
        Node::Group(inner) => {
            let is_plain = inner.opacity().get() == 1.0 && inner.filters().is_empty() && inner.mask().is_none();
            is_plain && inner.blend_mode() == usvg::BlendMode::Normal && every_paint(inner, test)
        }
        Node::Text(text) => every_paint(text.flattened(), test),
        Node::Path(path) => {
            path.fill().is_none_or(|fill| test(fill.paint(), fill.opacity().get()))
                && path.stroke().is_none_or(|stroke| test(stroke.paint(), stroke.opacity().get()))
        }
        Node::Image(_) => false,
    })
}

fn is_opaque(paint: &usvg::Paint, opacity: f32) -> bool {
    let stops = match paint {
        usvg::Paint::Color(_) => &[],
        usvg::Paint::LinearGradient(line) => line.stops(),
        usvg::Paint::RadialGradient(disc) => disc.stops(),
        usvg::Paint::Pattern(_) => return false,
    };
    opacity == 1.0 && stops.iter().all(|stop| stop.opacity().get() == 1.0)
}

fn has_one_color(group: &Group) -> bool {
    let mut first = None;
    every_paint(group, &mut |paint, _| matches!(paint, usvg::Paint::Color(own) if first.get_or_insert(*own) == own))
}
