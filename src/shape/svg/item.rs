//! What has been read of a drawing, as a tree, until it is laid out as a shape's list of groups.

use std::collections::HashSet;

use crate::geom::{Contour, Rect, Vec2};
use crate::keyframes::Keyed;
use crate::shape::{Blend, Figure, Group, Paint, Pairing, Part, Style, region};

/// A blur is taken to end this many standard deviations out.
const BLUR_REACH: f32 = 3.0;

pub enum Item {
    Part(Box<Part>),
    Group(Box<Branch>),
}

pub struct Branch {
    /// All but its parent and its parts.
    pub group: Group,
    pub items: Vec<Item>,
    /// The bounds of its clip, if it has one.
    pub limit: Option<Rect>,
}

impl From<Part> for Item {
    fn from(part: Part) -> Self {
        Self::Part(Box::new(part))
    }
}

impl From<Branch> for Item {
    fn from(branch: Branch) -> Self {
        Self::Group(Box::new(branch))
    }
}

impl Branch {
    pub fn new(group: Group, items: Vec<Item>) -> Self {
        Self { group, items, limit: None }
    }

    /// Itself, or just what it holds if it does nothing.
    pub fn into_items(self) -> Vec<Item> {
        if self.items.is_empty() || self.group == Group::default() { self.items } else { vec![self.into()] }
    }
}

pub fn filled(corners: [Vec2; 4], fill: Paint) -> Part {
    let style = Style { fill: Some(fill), ..Style::default() };
    Part { contours: vec![Contour::through(corners, true)], style, pairing: Some(Pairing::Auto), ..Part::default() }
}

/// Whether all that `items` draw lies within `rect`.
pub fn fit(items: &[Item], rect: Rect, tolerance: f32) -> bool {
    items.iter().all(|item| match item {
        // Outlining a border is slow, and seldom needed.
        Item::Part(part) => {
            rect.holds(part.painted_bounds())
                || rect.holds(part.bounds()) && rect.holds(region::border_as_outline(part, tolerance).bounds())
        }
        Item::Group(branch) => {
            let settings = branch.group.settings_at(Vec2::ZERO);
            let shadow = settings.shadow.map_or(0.0, |own| own.offset.abs().max_element() + BLUR_REACH * own.blur);
            settings.opacity == 0.0
                || branch.limit.is_some_and(|limit| rect.holds(limit))
                || fit(&branch.items, rect.grown(-BLUR_REACH * settings.blur - shadow), tolerance)
        }
    })
}

/// The bounds of their geometry.
pub fn bounds(items: &[Item]) -> Rect {
    let each = items.iter().map(|item| match item {
        Item::Part(part) => part.bounds(),
        Item::Group(branch) => bounds(&branch.items),
    });
    each.fold(Rect::EMPTY, Rect::union)
}

/// Their parts, if none is a group.
pub fn as_parts(items: &mut [Item]) -> Option<Vec<&mut Part>> {
    items.iter_mut().map(|item| if let Item::Part(part) = item { Some(&mut **part) } else { None }).collect()
}

/// Whether any of them is blended with what lies under them all.
pub fn any_blends(items: &[Item]) -> bool {
    items.iter().any(|item| {
        matches!(item, Item::Group(branch)
            if branch.group.blend != Blend::Normal || !branch.group.isolated && any_blends(&branch.items))
    })
}

/// A shape's groups, with ids that differ.
#[derive(Default)]
pub struct Layout {
    pub groups: Vec<Group>,
    ids: HashSet<String>,
}

impl Layout {
    /// Adds a group and all within it, and gives its index.
    pub fn add(&mut self, branch: Branch, parent: Option<usize>) -> usize {
        let (index, id) = (self.groups.len(), branch.group.id.clone().filter(|id| self.ids.insert(id.clone())));
        self.groups.push(Group { id, parent, ..branch.group });
        self.groups[index].figures = Keyed::still(self.add_children(branch.items, Some(index)));
        index
    }

    /// Gives the parts that come before any group, which are the parent's own. Later ones need groups of their
    /// own to keep their places.
    pub fn add_children(&mut self, items: Vec<Item>, parent: Option<usize>) -> Figure {
        let (mut own, mut items) = (None, items.into_iter());
        loop {
            let mut parts = Vec::new();
            let next = items.find_map(|item| match item {
                Item::Group(branch) => Some(branch),
                Item::Part(part) => {
                    parts.push(*part);
                    None
                }
            });
            if own.is_none() {
                own = Some(parts);
            } else if !parts.is_empty() {
                self.groups.push(Group { parent, ..Group::of(parts) });
            }
            let Some(branch) = next else { return Figure::new(own.unwrap_or_default()) };
            self.add(*branch, parent);
        }
    }
}
