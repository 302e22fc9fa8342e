//! A shape at the editor's values of its parameters: where each layer is, and what lies under a point.

use std::borrow::Cow;
use std::collections::BTreeSet;

use vecmorph::geom::{Contour, polygon};
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Group, Part, PartKind, Property, Tree, Units};

use super::{Owner, Places, Selection, bounds_of, keyframes, vertices};

#[derive(Clone, Default)]
pub struct Stance {
    pub tree: Tree,
    pub values: Vec<f32>,
    /// The parameter on which edits make keyframes.
    pub recording: Option<usize>,
    /// From each group's coordinates to the shape's.
    worlds: Vec<Affine2>,
    is_shown: Vec<bool>,
}

/// A box around a selection, in coordinates of its own.
#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    pub bounds: Rect,
    pub to_world: Affine2,
}

pub fn transformed(bounds: Rect, by: Affine2) -> Rect {
    if bounds.is_empty() { bounds } else { Rect::around(bounds.corners().map(|corner| by.transform_point2(corner))) }
}

/// How much `transform` enlarges things, on average.
pub fn zoom(transform: Affine2) -> f32 {
    transform.matrix2.determinant().abs().sqrt().max(1e-12)
}

/// Gives the identity for a transform that has no inverse.
pub fn inverse(transform: Affine2) -> Affine2 {
    Some(transform.inverse()).filter(Affine2::is_finite).unwrap_or(Affine2::IDENTITY)
}

fn fills(part: &Part, point: Vec2, tolerance: f32) -> bool {
    let winding = |contour: &Contour| {
        let points: Vec<_> = contour.flattened(tolerance).map(|vertex| vertex.at).collect();
        match part.kind {
            PartKind::Triangles => points.chunks(3).any(|corners| polygon::winding(corners, point) != 0).into(),
            _ => polygon::winding(&points, point),
        }
    };
    part.style.fill_rule.covers(part.contours.iter().map(winding).sum())
}

/// Whether `point` is on a part's fill or within `reach` of its border.
fn is_hit(part: &Part, is_filled: bool, point: Vec2, pixel: f32) -> bool {
    let stroke = &part.style.stroke;
    let width = if stroke.units == Units::Px { stroke.width * pixel } else { stroke.width };
    let reach = if part.style.border.is_some() || !is_filled { (0.5 * width).max(4.0 * pixel) } else { pixel };
    let is_near = || {
        vertices::nearest_edge(std::slice::from_ref(part), point).is_some_and(|edge| edge.2.distance(point) <= reach)
    };
    part.bounds().grown(reach).contains(point) && (is_filled && fills(part, point, 0.3 * pixel) || is_near())
}

impl Stance {
    pub fn new(shape: &Shape, values: Vec<f32>, recording: Option<usize>) -> Self {
        let count = shape.groups.len();
        // Links that make no sense last only until the edit is refused.
        let tree = Tree::new(&shape.groups, shape.parameters.len());
        let (is_valid, tree) =
            (tree.is_ok(), tree.or_else(|_| Tree::new(&vec![Group::default(); count], 1)).unwrap_or_default());
        let mut stance =
            Self { tree, values, recording, worlds: vec![Affine2::IDENTITY; count], is_shown: vec![false; count] };
        let mut is_placed = vec![false; count];
        for index in stance.tree.order.clone().into_iter().filter(|_| is_valid) {
            let group = &shape.groups[index];
            stance.place(shape, index, &mut is_placed);
            let (value, [from, to]) = (stance.value(shape, group.parent, group.parameter), group.range);
            let is_in_range = value >= from && (value < to || to >= 1.0);
            stance.is_shown[index] =
                !group.hidden && is_in_range && group.parent.is_none_or(|parent| stance.is_shown[parent]);
        }
        stance
    }

    fn place(&mut self, shape: &Shape, index: usize, is_placed: &mut [bool]) -> Affine2 {
        if !std::mem::replace(&mut is_placed[index], true) {
            let group = &shape.groups[index];
            let within = group.carrier().map_or(Affine2::IDENTITY, |carrier| self.place(shape, carrier, is_placed));
            self.worlds[index] = within * group.transform_at(self.at(shape, Some(index))).to_affine();
        }
        self.worlds[index]
    }

    /// The value of a parameter as the keys of `owner` see it, after any remapping of time.
    fn value(&self, shape: &Shape, owner: Owner, parameter: usize) -> f32 {
        let Some(group) = owner.map(|group| &shape.groups[group]) else { return self.values[parameter] };
        let outer = self.value(shape, group.parent, parameter);
        let time = group.channel(Property::Time).filter(|_| group.parameter == parameter);
        time.map_or(outer, |time| {
            time.at(vec2(outer, group.second_parameter.map_or(0.0, |own| self.values[own]))).x.clamp(0.0, 1.0)
        })
    }

    /// Where `owner` is among its keyframes.
    pub fn at(&self, shape: &Shape, owner: Owner) -> Vec2 {
        let (first, second) = keyframes::axes(shape, owner);
        vec2(self.value(shape, owner, first), second.map_or(0.0, |second| self.value(shape, owner, second)))
    }

    /// From the coordinates of `owner` to the shape's.
    pub fn world(&self, owner: Owner) -> Affine2 {
        owner.and_then(|group| self.worlds.get(group)).copied().unwrap_or(Affine2::IDENTITY)
    }

    /// The point that a group turns about.
    pub fn pivot(&self, shape: &Shape, group: usize) -> Vec2 {
        self.world(Some(group)).transform_point2(shape.groups[group].transform_at(self.at(shape, Some(group))).origin)
    }

    /// A group and all that are in it, in painter's order.
    pub fn family(&self, group: usize) -> &[usize] {
        &self.tree.order[self.tree.places[group]..self.tree.ends[group]]
    }

    /// Those of `groups` that are in none of the others, in painter's order.
    pub fn roots(&self, groups: &BTreeSet<usize>) -> Vec<usize> {
        let mut roots = Vec::from_iter(groups.iter().copied());
        roots.sort_by_key(|group| self.tree.places[*group]);
        roots.dedup_by(|inner, outer| self.tree.holds(*outer, *inner));
        roots
    }

    /// The keyframe that `owner` shows, unless it is between some.
    pub fn frame(&self, shape: &Shape, owner: Owner) -> Option<usize> {
        let [(frame, _)] = keyframes::shares(shape, owner, self.at(shape, owner))[..] else { return None };
        Some(frame)
    }

    /// The keyframe that has the greatest share in what `owner` shows.
    pub fn nearest_frame(&self, shape: &Shape, owner: Owner) -> usize {
        keyframes::shares(shape, owner, self.at(shape, owner))[0].0
    }

    /// The parts that `owner` shows, unless only pairing them could tell.
    pub fn figure<'a>(&self, shape: &'a Shape, owner: Owner) -> Option<Cow<'a, Figure>> {
        keyframes::plain_blend(shape, owner, self.at(shape, owner))
    }

    /// As [`figure`](Self::figure), or else the nearest keyframe.
    pub fn rough_figure<'a>(&self, shape: &'a Shape, owner: Owner) -> Cow<'a, Figure> {
        let nearest = || super::values(shape, owner)[self.nearest_frame(shape, owner)];
        self.figure(shape, owner).unwrap_or_else(|| Cow::Borrowed(nearest()))
    }

    /// Of a group and all that shows of it, moved by `by` from the shape's coordinates.
    pub fn bounds(&self, shape: &Shape, group: usize, by: Affine2) -> Rect {
        let shown = self.family(group).iter().filter(|own| self.is_shown[**own] || !self.is_shown[group]);
        let of_parts =
            |own: &usize| transformed(bounds_of(&self.rough_figure(shape, Some(*own)).parts), by * self.worlds[*own]);
        shown.map(of_parts).fold(Rect::EMPTY, Rect::union)
    }

    /// The frame of one layer, or of vertices, turns with that layer.
    pub fn frame_of(&self, shape: &Shape, selection: &Selection) -> Option<Frame> {
        let to_world = self.world(selection.only().flatten());
        let bounds = match selection {
            Selection::Vertices(owner, places) => vertices::bounds(&*self.figure(shape, *owner)?, places),
            Selection::Layers(groups) => {
                let each = self.roots(groups).into_iter().map(|group| self.bounds(shape, group, inverse(to_world)));
                each.fold(Rect::EMPTY, Rect::union)
            }
        };
        (!bounds.is_empty()).then_some(Frame { bounds, to_world })
    }

    /// The topmost part at `point` among the layers that `may_take` allows, with its owner.
    pub fn pick(
        &self,
        shape: &Shape,
        point: Vec2,
        pixel: f32,
        may_take: impl Fn(Owner) -> bool,
    ) -> Option<(Owner, usize)> {
        let groups = self.tree.order.iter().rev().filter(|group| self.is_shown[**group]).map(|group| Some(*group));
        groups.chain([None]).find_map(|owner| {
            let (figure, world) = (self.rough_figure(shape, owner), self.world(owner));
            let group = owner.map(|group| &shape.groups[group]);
            let copies =
                group.map_or(figure.copies, |group| group.settings_at(self.at(shape, owner)).copies(figure.copies));
            let is_filled = |part: &Part| part.style.fill.is_some() || group.is_some_and(|group| group.fill.is_some());
            let part = copies.placements().find_map(|(copy, _)| {
                let (point, pixel) = (inverse(world * copy).transform_point2(point), pixel / zoom(world * copy));
                figure.parts.iter().rposition(|part| is_hit(part, is_filled(part), point, pixel))
            })?;
            (may_take(owner) && self.shows_through(shape, owner, point, pixel)).then_some((owner, part))
        })
    }

    /// Whether no clip hides `owner` at `point`, and it is not faded away.
    fn shows_through(&self, shape: &Shape, owner: Owner, point: Vec2, pixel: f32) -> bool {
        std::iter::successors(owner, |group| shape.groups[*group].parent).all(|index| {
            let covers = |own: &usize| {
                let (world, figure) = (self.worlds[*own], self.rough_figure(shape, Some(*own)));
                figure
                    .parts
                    .iter()
                    .any(|part| fills(part, inverse(world).transform_point2(point), 0.3 * pixel / zoom(world)))
            };
            let group = &shape.groups[index];
            group.settings_at(self.at(shape, Some(index))).opacity > 0.0
                && group.clip.is_none_or(|clip| {
                    let count = if self.tree.holds(clip.group, index) { 1 } else { usize::MAX };
                    self.family(clip.group).iter().take(count).any(covers) != clip.inverted
                })
        })
    }

    /// The layers that lie wholly in `area`.
    pub fn layers_in(&self, shape: &Shape, area: Rect) -> impl Iterator<Item = usize> {
        (0..shape.groups.len()).filter(move |group| {
            let is_inside = |bounds: Rect| !bounds.is_empty() && area.union(bounds) == area;
            self.is_shown[*group] && is_inside(self.bounds(shape, *group, Affine2::IDENTITY))
        })
    }

    pub fn vertices_in(&self, shape: &Shape, owner: Owner, area: Rect) -> Places {
        let Some(figure) = self.figure(shape, owner) else { return Places::new() };
        let inside =
            vertices::all(&figure.parts).filter(|(_, own)| area.contains(self.world(owner).transform_point2(own.at)));
        inside.map(|(place, _)| place).collect()
    }
}
