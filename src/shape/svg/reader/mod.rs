//! Walks usvg's tree, and decides for each node whether it is parts, a group or a picture.

mod mattes;
mod pictures;

use std::collections::HashMap;
use std::sync::Arc;

use usvg::{BlendMode, Node};

use super::audit::Audit;
use super::excerpt::Excerpts;
use super::filter::{self, Effect};
use super::fonts::Fonts;
use super::item::{self, Branch, Item, Layout};
use super::paint::{self, affine};
use super::parse::Parsed;
use super::part::{self, Paints, name};
use crate::error::Diagnostic;
use crate::geom::{Affine2, Rect, Vec2};
use crate::keyframes::Keyframes;
use crate::limits;
use crate::shape::region::{self, FLATNESS};
use crate::shape::{Bitmap, Blend, Channel, Group, Part, Property, Shape};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The layers that one element can add: its own, its clip, and the cuts of its filter and its mask.
const LAYERS_OF_ONE: usize = 5;

pub fn shape(Parsed { tree, audit, fonts, is_rewritten }: Parsed) -> Result<Shape> {
    let view = Rect::new(0.0, 0.0, tree.size().width(), tree.size().height());
    let mut reader = Reader { tree: &tree, audit, fonts, is_rewritten, view, made: Made::default() };
    let scope = Scope { transform: Affine2::IDENTITY, window: view, layers: LAYERS_OF_ONE, is_outlines_only: false };
    let mut items = reader.isolated(tree.root().children(), scope)?;
    if reader.is_crowded() {
        reader.made = Made { excerpts: reader.made.excerpts.take(), ..Made::default() };
        items = reader.picture(tree.root().children(), scope)?;
    }
    let items = reader.cut(items, view, Affine2::IDENTITY)?;
    let figure = reader.made.layout.add_children(items, None);
    let Reader { audit: Audit { mut warnings, xml, .. }, made, .. } = reader;
    fonts.warn(xml, &mut warnings);
    let warnings = warnings.into_diagnostics(xml.path());
    Ok(Shape {
        view: Some(view),
        groups: made.layout.groups,
        warnings,
        is_svg: true,
        ..Keyframes::still(figure).into()
    })
}

/// What a node takes from those around it.
#[derive(Clone, Copy)]
struct Scope {
    transform: Affine2,
    /// Nothing outside it can be seen.
    window: Rect,
    /// How many layers it is within.
    layers: usize,
    /// Whether a picture shows it, so that only its outlines are wanted.
    is_outlines_only: bool,
}

struct Reader<'a> {
    tree: &'a usvg::Tree,
    audit: Audit<'a>,
    fonts: &'a Fonts,
    is_rewritten: bool,
    view: Rect,
    made: Made,
}

/// What is made once and used again, and what the limits count as it is made, since `use` multiplies it.
#[derive(Default)]
struct Made {
    layout: Layout,
    /// The group and bounds of each clip and mask, by its content and transform.
    mattes: HashMap<(*const usvg::Group, [u32; 6]), (usize, Rect)>,
    tiles: HashMap<*const usvg::Pattern, Bitmap>,
    images: HashMap<Arc<Vec<u8>>, Option<Bitmap>>,
    excerpts: Option<Excerpts>,
    named_groups: usize,
    vertices: usize,
    image_bytes: usize,
    pictured_area: f32,
}

fn blend(mode: BlendMode) -> Option<Blend> {
    match mode {
        BlendMode::Normal => Some(Blend::Normal),
        BlendMode::Multiply => Some(Blend::Multiply),
        BlendMode::Screen => Some(Blend::Screen),
        BlendMode::PlusLighter => Some(Blend::Additive),
        _ => None,
    }
}

/// Whether it is blended with what is under it in a way that no group can be.
fn blends_rarely(node: &Node) -> bool {
    let Node::Group(group) = node else { return false };
    blend(group.blend_mode()).is_none() || !group.should_isolate() && group.children().iter().any(blends_rarely)
}

fn placed(rect: Rect, transform: Affine2) -> [Vec2; 4] {
    rect.corners().map(|corner| transform.transform_point2(corner))
}

impl Reader<'_> {
    fn share(&self, share: f32) -> f32 {
        share * self.view.size().max_element()
    }

    fn counted(&mut self, part: Part) -> Result<Item> {
        let is_sane = |at: Vec2| f64::from(at.abs().max_element()) <= limits::MAGNITUDE && at.is_finite();
        self.made.vertices += part.vertex_count();
        let cause =
            if !part.vertices().all(|vertex| is_sane(vertex.at) && vertex.handle_offsets.into_iter().all(is_sane)) {
                format!("a coordinate is past the limit of {:e}", limits::MAGNITUDE)
            } else if self.made.vertices > limits::VERTICES {
                format!("the drawing is past the limit of {} vertices", limits::VERTICES)
            } else if part.style.stroke.dash.len() > limits::STOPS {
                format!("a dash pattern is past the limit of {} lengths", limits::STOPS)
            } else {
                return Ok(part.into());
            };
        Err(self.audit.xml.fault(cause))
    }

    fn nodes(&mut self, nodes: &[Node], scope: Scope) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for node in nodes {
            items.extend(match node {
                Node::Group(group) => self.group(node, group, scope)?,
                Node::Path(path) if path.is_visible() => self.path(node, path, scope)?,
                Node::Image(image) if image.is_visible() => self.image(node, image, scope)?,
                Node::Text(text) => {
                    let cause = "text is set in the bundled font; turn it into paths to keep its own";
                    self.audit.warn(text.id(), "text", cause);
                    self.fonts.note_missing(text);
                    self.group(node, text.flattened(), scope)?
                }
                Node::Path(_) | Node::Image(_) => Vec::new(),
            });
        }
        Ok(items)
    }

    /// All the nodes of one layer. A rare blend mode makes one picture of all that it blends with.
    fn isolated(&mut self, nodes: &[Node], scope: Scope) -> Result<Vec<Item>> {
        let last = nodes.iter().rposition(blends_rarely).filter(|_| !scope.is_outlines_only);
        let (blended, rest) = nodes.split_at(last.map_or(0, |last| last + 1));
        let mut items = self.picture(blended, scope)?;
        items.extend(self.nodes(rest, scope)?);
        Ok(items)
    }

    fn group(&mut self, node: &Node, group: &usvg::Group, outer: Scope) -> Result<Vec<Item>> {
        let transform = outer.transform * affine(group.transform());
        let layers = outer.layers + usize::from(group.should_isolate()) * LAYERS_OF_ONE;
        let is_too_deep = layers + LAYERS_OF_ONE > limits::LAYER_DEPTH;
        let is_linear = |mask: &usvg::Mask| {
            mask.kind() == usvg::MaskType::Luminance
                && mask.color_interpolation() == usvg::ColorInterpolation::LinearRGB
        };
        let has_linear_mask = std::iter::successors(group.mask(), |mask| mask.mask()).any(is_linear);
        let effect = filter::effect(group, transform).filter(|_| !is_too_deep && !has_linear_mask);
        let mut own = Group::default();
        if !outer.is_outlines_only {
            own.blend = blend(group.blend_mode()).unwrap_or_default();
            if effect.is_none() {
                return Ok(Branch::new(own, self.picture(std::slice::from_ref(node), outer)?).into_items());
            }
        }

        let Effect { blur, shadow, region } = effect.unwrap_or_default();
        let reach = 3.0 * blur + shadow.map_or(0.0, |own| own.offset.length() + 3.0 * own.blur);
        let scope = Scope { transform, window: outer.window.grown(reach), layers, ..outer };
        let mut items = match group.should_isolate() {
            true => self.isolated(group.children(), scope)?,
            false => self.nodes(group.children(), scope)?,
        };
        if items.is_empty() {
            return Ok(items);
        }
        own.isolated = group.should_isolate() && item::any_blends(&items);
        if blur > 0.0 {
            own.set(Channel::still(Property::Blur, &[blur]));
        }
        if let Some(shadow) = shadow {
            own.set(Channel::still(Property::Shadow, &[shadow.offset.x, shadow.offset.y, shadow.blur]));
            own.set(Channel::still(Property::ShadowColor, &shadow.color.to_array()));
        }
        // Past this many, names give way, so that a large map still opens.
        self.made.named_groups += usize::from(!group.id().is_empty());
        let is_element = matches!(node, Node::Group(_)) && self.made.named_groups < limits::GROUPS / 4;
        own.id = name(group.id()).filter(|_| is_element);
        if let [Item::Part(only)] = &mut items[..] {
            only.id = only.id.take().or_else(|| name(group.id()));
        }
        self.fade(&mut own, &mut items, group.opacity().get(), is_too_deep);

        let mut branch = Branch::new(own, items);
        if !is_too_deep {
            if let Some(mask) = group.mask() {
                self.mask(&mut branch, mask, scope)?;
            }
            if let Some(clip) = group.clip_path() {
                self.clip(&mut branch, clip, scope)?;
            }
        }
        let Some(region) = region else { return Ok(branch.into_items()) };
        self.cut(branch.into_items(), region, transform)
    }

    /// Parts that do not overlap need no group to fade as one.
    fn fade(&self, group: &mut Group, items: &mut [Item], opacity: f32, is_forced: bool) {
        if opacity == 1.0 {
            return;
        }
        let is_plain = group.id.is_none() && group.channels.is_empty();
        let is_apart =
            |parts: &Vec<&mut Part>| !region::may_overlap(parts.iter().map(|own| &**own), self.share(FLATNESS));
        match item::as_parts(items).filter(|parts| is_forced || is_plain && (opacity == 0.0 || is_apart(parts))) {
            Some(parts) => parts.into_iter().for_each(|part| part.style.opacity *= opacity),
            None if is_forced => {}
            None => group.set(Channel::still(Property::Opacity, &[opacity])),
        }
    }

    fn path(&mut self, node: &Node, path: &usvg::Path, scope: Scope) -> Result<Vec<Item>> {
        let fill = path.fill().map(|fill| (fill.paint(), fill.opacity().get()));
        let border = path.stroke().map(|stroke| (stroke.paint(), stroke.opacity().get()));
        let is_exact = [fill, border].into_iter().flatten().all(|(paint, _)| paint::is_exact(paint))
            && path.stroke().is_none_or(|stroke| stroke.linejoin() != usvg::LineJoin::MiterClip);
        if !is_exact && !scope.is_outlines_only {
            return self.picture(std::slice::from_ref(node), scope);
        }
        let mut read = |paint: Option<(&usvg::Paint, f32)>| match paint {
            Some((usvg::Paint::Pattern(pattern), opacity)) => self.pattern(pattern, opacity, scope.transform).map(Some),
            other => Ok(other.and_then(|(paint, opacity)| paint::read(paint, opacity, scope.transform))),
        };
        let (fill, border) = (read(fill)?, read(border)?);
        let is_non_scaling = self.is_rewritten && path.rendering_mode() == usvg::ShapeRendering::OptimizeSpeed;
        if is_non_scaling && scope.is_outlines_only && border.is_some() {
            self.audit.warn(
                path.id(),
                "optimizeSpeed",
                "under this effect, a non-scaling stroke scales with its shape",
            );
        }
        let parts = part::read(path, Paints { fill, border, is_non_scaling }, scope.transform, self.share(FLATNESS));
        parts.into_iter().map(|part| self.counted(part)).collect()
    }
}
