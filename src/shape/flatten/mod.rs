//! A still shape with groups, as one flat figure.

#[cfg(feature = "svg")]
mod cut;
#[cfg(feature = "svg")]
mod stencil;

use super::channel::Settings;
use super::figure::{Figure, Part};
use super::group::{Blend, Group};
use super::model::Shape;
use super::tree::Tree;
use crate::geom::{Affine2, Vec2, polygon, stretches, vec2};
use crate::keyframes::Keyed;

impl Shape {
    /// Whether it looks the same at every value of its parameters.
    pub fn is_still(&self) -> bool {
        self.points.points().len() == 1 && self.groups.iter().all(is_still)
    }

    /// A still shape as one list of parts, which is as near to its picture as such a list can be.
    ///
    /// Transforms are applied and opacity is multiplied through. With the `svg` feature, clips and masks are cut
    /// into the geometry, but for a clip to the shape's own view. What is blurred is only paler, shadows and blend
    /// modes are left out, and the picture of an SVG effect gives way to its outlines. Of a shape that is not
    /// still, this takes the control points nearest to the start; [`Morph::figure`](crate::morph::Morph::figure)
    /// blends them.
    pub fn flattened(&self) -> Figure {
        let mut figure = self.points.points()[0].value.clone();
        if let Some(flattener) = Flattener::new(self, 0.0).filter(|_| !self.groups.is_empty()) {
            figure.parts.extend(flattener.children(None));
        }
        figure
    }

    /// Whether `group` has a clip that only cuts it off at the view.
    pub(super) fn is_cut_at_view(&self, group: &Group) -> bool {
        let (Some(clip), Some(view)) = (group.clip.filter(|clip| !clip.inverted), self.view) else { return false };
        let (matte, slack) = (&self.groups[clip.group], 1e-4 * view.size().max_element());
        let is_view = |part: &Part| {
            let at_corner =
                |corner: Vec2| part.vertices().any(|own| own.at.abs_diff_eq(corner, slack) && own.is_straight());
            part.vertex_count() == 4 && view.corners().into_iter().all(at_corner)
        };
        let is_plain = matte.carrier().is_none() && matte.clip.is_none() && matte.channels.is_empty();
        is_plain && matte.figures.is_still() && matches!(&matte.figures.first().parts[..], [only] if is_view(only))
    }
}

pub fn is_still(group: &Group) -> bool {
    group.figures.is_still()
        && group.range == Group::ALWAYS
        && [&group.fill, &group.border].into_iter().flatten().all(Keyed::is_still)
        && group.channels.iter().all(|channel| channel.keys.is_still())
}

/// An SVG effect that groups cannot hold is two siblings: its picture, and then its outlines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Picture,
    Outlines,
}

/// Flattens the groups of a shape at one value of `t`, with its other parameters at their defaults.
pub struct Flattener<'a> {
    pub shape: &'a Shape,
    pub tree: Tree,
    pub roles: Vec<Role>,
    t: f32,
    #[cfg(feature = "svg")]
    stencils: stencil::Stencils,
}

impl<'a> Flattener<'a> {
    /// `None` if the groups' links are at fault.
    pub fn new(shape: &'a Shape, t: f32) -> Option<Self> {
        let (groups, tree) = (&shape.groups, Tree::new(&shape.groups, shape.parameters.len()).ok()?);
        let is_picture = |group: &Group| {
            let image = group.figures.first().parts.first().and_then(|part| part.style.fill.as_ref()?.image());
            !group.collides && image.is_some_and(|image| image.bitmap.is_drawing())
        };
        let is_unseen = |group: &Group| is_still(group) && group.settings_at(Vec2::ZERO).opacity == 0.0;
        let mut roles = vec![Role::Plain; groups.len()];
        for [first, next] in tree.order.array_windows() {
            if groups[*first].parent == groups[*next].parent && is_picture(&groups[*first]) && is_unseen(&groups[*next])
            {
                (roles[*first], roles[*next]) = (Role::Picture, Role::Outlines);
            }
        }
        Some(Self {
            shape,
            tree,
            roles,
            t,
            #[cfg(feature = "svg")]
            stencils: Default::default(),
        })
    }

    fn at(&self, group: &Group) -> Vec2 {
        let value = |parameter: usize| if parameter == 0 { self.t } else { self.shape.parameters[parameter].default };
        vec2(value(group.parameter), group.second_parameter.map_or(0.0, value))
    }

    fn transform(&self, index: usize) -> Affine2 {
        let group = &self.shape.groups[index];
        let own = group.transform_at(self.at(group)).to_affine();
        group.carrier().map_or(own, |carrier| self.transform(carrier) * own)
    }

    /// The children of `parent` that are drawn.
    pub fn shown(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        self.tree.children(parent).filter(|child| !self.shape.groups[*child].hidden)
    }

    fn children(&self, parent: Option<usize>) -> Vec<Part> {
        self.shown(parent).flat_map(|child| self.group(child)).collect()
    }

    /// The parts of a group and of all within it.
    pub fn group(&self, index: usize) -> Vec<Part> {
        let group = &self.shape.groups[index];
        let (at, [from, to]) = (self.at(group), group.range);
        if at.x < from || (at.x >= to && to < 1.0) || self.roles[index] == Role::Picture {
            return Vec::new();
        }
        let mut parts = self.own_parts(index);
        parts.extend(self.children(Some(index)));
        let Settings { opacity, blur, .. } = group.settings_at(at);
        let opacity = if self.roles[index] == Role::Outlines { 1.0 } else { opacity };
        let blur = blur * stretches(self.transform(index).matrix2).0;
        parts.iter_mut().for_each(|part| part.style.opacity *= opacity * left_by_blur(part, blur));
        #[cfg(feature = "svg")]
        self.cut(index, &mut parts);
        if let [only] = &mut parts[..] {
            only.id = only.id.take().or_else(|| group.id.clone());
        }
        parts
    }

    fn own_parts(&self, index: usize) -> Vec<Part> {
        let group = &self.shape.groups[index];
        let (at, transform, mut parts) = (self.at(group), self.transform(index), Vec::new());
        let (figure, settings) = (nearest(&group.figures, at), group.settings_at(at));
        for (placement, opacity) in settings.copies(figure.copies).placements() {
            parts.extend(figure.parts.iter().map(|part| {
                let mut part = styled(part.clone(), group, at, &settings);
                part.style.opacity *= opacity;
                part.transform(transform * placement);
                part
            }));
        }
        parts
    }

    /// Whether [`group`](Self::group) draws just what the group does.
    pub fn is_exact(&self, index: usize) -> bool {
        let group = &self.shape.groups[index];
        let Settings { opacity, blur, shadow, .. } = group.settings_at(self.at(group));
        #[cfg(feature = "svg")]
        let is_flat = opacity == 1.0 || !self.may_overlap(index);
        #[cfg(not(feature = "svg"))]
        let is_flat = opacity == 1.0 && group.clip.is_none();
        (blur, shadow, group.mask, group.blend) == (0.0, None, None, Blend::Normal)
            && self.roles[index] == Role::Plain
            && is_flat
            && self.shown(Some(index)).all(|child| self.is_exact(child))
    }
}

fn nearest<T>(keys: &Keyed<T>, at: Vec2) -> &T {
    let nearest = keys.points().min_by(|a, b| a.0.distance(at).total_cmp(&b.0.distance(at)));
    nearest.map_or(keys.first(), |(.., value)| value)
}

/// About the share of a part's opacity that is left in its middle, once it is blurred.
fn left_by_blur(part: &Part, blur: f32) -> f32 {
    if blur == 0.0 {
        return 1.0;
    }
    let mut width = if part.style.border.is_some() { part.style.stroke.width } else { 0.0 };
    if part.style.fill.is_some() {
        let tolerance = 0.01 * part.bounds().size().max_element();
        let areas = part.contours.iter().map(|own| polygon::area(own.flattened(tolerance).map(|vertex| vertex.at)));
        width += areas.sum::<f32>().abs() / part.bounds().size().length().max(f32::MIN_POSITIVE);
    }
    width / width.hypot(blur * std::f32::consts::TAU.sqrt())
}

/// With what its group says of its paints and border.
fn styled(mut part: Part, group: &Group, at: Vec2, settings: &Settings) -> Part {
    let style = &mut part.style;
    for (paint, of_group, opacity) in [
        (&mut style.fill, &group.fill, settings.fill_opacity),
        (&mut style.border, &group.border, settings.border_opacity),
    ] {
        if let Some(of_group) = of_group {
            paint.clone_from(nearest(of_group, at));
        }
        *paint = paint.take().map(|paint| paint.faded(opacity));
    }
    style.stroke.width = settings.border_width.unwrap_or(style.stroke.width);
    style.stroke.dash_offset = settings.dash_offset.unwrap_or(style.stroke.dash_offset);
    style.trim = settings.trim(style.trim);
    for vertex in part.vertices_mut() {
        vertex.fill = vertex.fill.faded(settings.fill_opacity);
        vertex.border = vertex.border.faded(settings.border_opacity);
    }
    part
}
