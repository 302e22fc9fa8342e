//! A still shape with groups, as one flat figure.

use super::channel::Settings;
use super::figure::{Figure, Part};
use super::group::Group;
use super::model::Shape;
use super::paint::Paint;
#[cfg(feature = "svg")]
use super::region::Region;
use super::tree::Tree;
use crate::geom::{Affine2, Vec2, vec2};

impl Shape {
    /// Whether it looks the same at every value of its parameters.
    pub fn is_still(&self) -> bool {
        let is_still = |group: &Group| {
            group.figures.is_still()
                && group.range == Group::ALWAYS
                && [&group.fill, &group.border].into_iter().flatten().all(|paint| paint.is_still())
                && group.channels.iter().all(|channel| channel.keys.is_still())
        };
        self.points.points().len() == 1 && self.groups.iter().all(is_still)
    }

    /// A still shape as one list of parts, which is as near to its picture as such a list can be.
    ///
    /// Transforms are applied and opacity is multiplied through. With the `svg` feature, clips and plain masks
    /// are cut into the geometry. Blurs, shadows and blend modes are left out. Of a shape that is not still,
    /// this takes the first figure of each group; [`Morph::figure`](crate::morph::Morph::figure) blends them.
    pub fn flattened(&self) -> Figure {
        let mut figure = self.points.points()[0].value.clone();
        if let (false, Ok(tree)) = (self.groups.is_empty(), Tree::new(&self.groups, self.parameters.len())) {
            let flattener = Flattener { shape: self, tree: &tree };
            figure.parts.extend(flattener.children(None));
        }
        figure
    }
}

struct Flattener<'a> {
    shape: &'a Shape,
    tree: &'a Tree,
}

impl Flattener<'_> {
    fn at(&self, group: &Group) -> Vec2 {
        let default = |parameter: usize| self.shape.parameters[parameter].default;
        vec2(default(group.parameter), group.second_parameter.map_or(0.0, default))
    }

    fn transform(&self, index: usize) -> Affine2 {
        let group = &self.shape.groups[index];
        let own = group.transform_at(self.at(group)).to_affine();
        group.carrier().map_or(own, |carrier| self.transform(carrier) * own)
    }

    fn children(&self, parent: Option<usize>) -> Vec<Part> {
        let shown = self.tree.children(parent).filter(|child| !self.shape.groups[*child].hidden);
        shown.flat_map(|child| self.group(child)).collect()
    }

    fn group(&self, index: usize) -> Vec<Part> {
        let group = &self.shape.groups[index];
        let (at, [from, to]) = (self.at(group), group.range);
        if at.x < from || (at.x >= to && to < 1.0) {
            return Vec::new();
        }
        let mut parts = self.own_parts(index);
        parts.extend(self.children(Some(index)));
        #[cfg(feature = "svg")]
        self.cut(index, &mut parts);
        let opacity = group.settings_at(at).opacity;
        parts.iter_mut().for_each(|part| part.style.opacity *= opacity);
        if let [only] = &mut parts[..] {
            only.id = only.id.take().or_else(|| group.id.clone());
        }
        parts
    }

    fn own_parts(&self, index: usize) -> Vec<Part> {
        let group = &self.shape.groups[index];
        let (figure, settings) = (group.figures.first(), group.settings_at(self.at(group)));
        let (transform, mut parts) = (self.transform(index), Vec::new());
        for (placement, opacity) in settings.copies(figure.copies).placements() {
            parts.extend(figure.parts.iter().map(|part| {
                let mut part = styled(part.clone(), group, &settings);
                part.style.opacity *= opacity;
                part.transform(transform * placement);
                part
            }));
        }
        parts
    }

    #[cfg(feature = "svg")]
    fn cut(&self, index: usize, parts: &mut Vec<Part>) {
        if let Some(clip) = self.shape.groups[index].clip.filter(|clip| !clip.inverted) {
            let is_ancestor = self.tree.holds(clip.group, index);
            let outlines = if is_ancestor { self.own_parts(clip.group) } else { self.group(clip.group) };
            let size = outlines.iter().map(|part| part.bounds().size().max_element()).fold(0.0, f32::max);
            let tolerance = 5e-5 * size;
            let regions = outlines.iter().map(|part| Region::new(&part.contours, part.style.fill_rule, tolerance));
            let region = Region::union(regions.collect());
            *parts = std::mem::take(parts).into_iter().flat_map(|part| region.clip(part, tolerance)).collect();
        }
    }
}

/// With what its group says of its paints and border.
fn styled(mut part: Part, group: &Group, settings: &Settings) -> Part {
    let style = &mut part.style;
    for (paint, of_group, opacity) in [
        (&mut style.fill, &group.fill, settings.fill_opacity),
        (&mut style.border, &group.border, settings.border_opacity),
    ] {
        if let Some(of_group) = of_group {
            paint.clone_from(of_group.first());
        }
        match paint {
            Some(Paint::Solid(color)) => *color = color.faded(opacity),
            Some(Paint::Gradient(own)) => own.stops.iter_mut().for_each(|stop| stop.color = stop.color.faded(opacity)),
            Some(Paint::Image(image)) => image.opacity *= opacity,
            Some(Paint::PerVertex) | None => {}
        }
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
