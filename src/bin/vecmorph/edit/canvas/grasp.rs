//! What the Select tool takes hold of.

use eframe::egui::Modifiers;
use vecmorph::prelude::*;
use vecmorph::shape::{Gradient, Paint, Part, PartKind};

use super::drag::Grip;
use super::{Canvas, FRAME_GAP};
use crate::edit::Editor;
use crate::edit::model::look::Look;
use crate::edit::model::stance::{Frame, inverse};
use crate::edit::model::{Owner, Place, Places, Selection, has_parts, values_mut, vertices};

/// The handles of curves are shown for up to this many selected vertices.
const MOST_HANDLED: usize = 8;

/// A handle of a curve, in the shape's coordinates.
pub struct Handle {
    /// The vertex that its edge leaves, and which of the edge's two it is.
    pub edge: (Place, usize),
    pub vertex: Vec2,
    pub at: Vec2,
}

pub fn handles(parts: &[Part], places: &Places, world: Affine2) -> Vec<Handle> {
    let mut handles = Vec::new();
    for &[part, contour, index] in places.iter().filter(|_| places.len() <= MOST_HANDLED) {
        let Some(own) = parts.get(part).and_then(|part| part.contours.get(contour)) else { continue };
        let count = own.vertices.len();
        for (edge, end) in [(index, 0), ((index + count - 1) % count, 1)] {
            let (from, to) = (own.vertices[edge], own.vertices[(edge + 1) % count].at);
            let [vertex, at] = [own.vertices[index].at, from.handles(to)[end]].map(|at| world.transform_point2(at));
            handles.extend((!from.is_straight()).then_some(Handle { edge: ([part, contour, edge], end), vertex, at }));
        }
    }
    handles
}

impl Canvas {
    /// The frame's corners, a little outside the selection, and the knob that turns it.
    pub fn frame_handles(&self, Frame { bounds, to_world }: Frame) -> Option<([Vec2; 4], [Vec2; 2])> {
        let per_pixel = self.pixel() / vec2(to_world.x_axis.length(), to_world.y_axis.length()).max(Vec2::splat(1e-9));
        let outer = Rect { min: bounds.min - FRAME_GAP * per_pixel, max: bounds.max + FRAME_GAP * per_pixel };
        let stalk = [0.0, 20.0].map(|height| vec2(outer.center().x, outer.min.y - height * per_pixel.y));
        let place = |at| to_world.transform_point2(at);
        (bounds.size().max_element() > 0.0).then(|| (outer.corners().map(place), stalk.map(place)))
    }

    pub(super) fn vertex_under(&self, parts: &[Part], world: Affine2, preferred: &Places) -> Option<(Place, Vec2)> {
        let placed = vertices::all(parts).map(|(place, vertex)| (place, world.transform_point2(vertex.at)));
        let rank = |(place, at): &(Place, Vec2)| {
            at.distance(self.pointer) - f32::from(preferred.contains(place)) * self.pixel()
        };
        placed.filter(|(_, at)| self.is_near(*at)).min_by(|a, b| rank(a).total_cmp(&rank(b)))
    }

    /// The edge under the pointer: the vertex that it leaves, and how far along it the pointer is.
    fn edge_under(&self, parts: &[Part], world: Affine2) -> Option<(Place, f32)> {
        let (place, along, at) = vertices::nearest_edge(parts, inverse(world).transform_point2(self.pointer))?;
        self.is_near(world.transform_point2(at)).then_some((place, along))
    }
}

impl Editor {
    /// The gradients of the selected layer, each with whether it is a border's and its way to the shape's coordinates.
    pub(super) fn gradients(&self) -> Vec<(bool, Box<Gradient>, Affine2)> {
        let Some(owner) =
            self.selection.only().filter(|owner| !self.selection.is_empty() && has_parts(self.shape(), *owner))
        else {
            return Vec::new();
        };
        let Some((_, Look { style, .. }, _)) = Look::of_selection(self.shape(), &self.stance, &self.selection) else {
            return Vec::new();
        };
        let placed = |(is_border, paint)| {
            let Some(Paint::Gradient(gradient)) = paint else { return None };
            let world = self.stance.world(owner) * gradient.transform;
            Some((is_border, gradient, world))
        };
        [(false, style.fill), (true, style.border)].into_iter().filter_map(placed).collect()
    }

    fn pick(&self) -> Option<(Owner, usize)> {
        let may_take = |owner| !self.layers.is_locked(self.shape(), owner);
        self.stance.pick(self.shape(), self.canvas.pointer, self.canvas.pixel(), may_take)
    }

    /// A handle under the pointer, which leaves the selection as it is.
    fn handle_under(&mut self, modifiers: Modifiers) -> Option<Grip> {
        if let Some(&(slot, from, _)) =
            self.pair_lines().iter().find(|line| self.canvas.is_near(line.2) && !self.canvas.is_near(line.1))
        {
            return Some(Grip::Pair(slot, from));
        }
        let canvas = &self.canvas;
        if let Selection::Vertices(owner, places) = &self.selection {
            let (figure, world) = (self.stance.figure(self.shape(), *owner)?, self.stance.world(*owner));
            let is_free = |handle: &Handle| handle.at.distance(canvas.pointer) < handle.vertex.distance(canvas.pointer);
            if let Some(handle) =
                handles(&figure.parts, places, world).into_iter().find(|own| canvas.is_near(own.at) && is_free(own))
            {
                return Some(Grip::Handle(*owner, handle.edge));
            }
            canvas.vertex_under(&figure.parts, world, places).is_none().then_some(())?;
            let edge = modifiers.alt.then(|| canvas.edge_under(&figure.parts, world)).flatten();
            if let Some((place, along)) = edge.filter(|(place, _)| figure.parts[place[0]].kind != PartKind::Triangles) {
                return Some(Grip::Handle(*owner, (place, usize::from(along > 0.5))));
            }
        }
        for (is_border, gradient, world) in self.gradients() {
            if let Some(end) =
                super::drag::gradient_ends(&gradient).iter().position(|at| canvas.is_near(world.transform_point2(*at)))
            {
                return Some(Grip::Gradient { is_border, end });
            }
        }
        let frame = canvas.frame?;
        let (corners, [_, knob]) = canvas.frame_handles(frame)?;
        let pivot = match self.selection {
            Selection::Layers(_) => self.selection.only().flatten().map(|group| self.stance.pivot(self.shape(), group)),
            Selection::Vertices(..) => None,
        };
        let middle = pivot.unwrap_or(frame.to_world.transform_point2(frame.bounds.center()));
        if canvas.is_near(knob) {
            return Some(Grip::Turn { center: middle, last: canvas.pointer, degrees: 0.0 });
        }
        let corner = frame.bounds.corners()[corners.iter().position(|corner| canvas.is_near(*corner))?];
        // About the pivot, a recorded change of size leaves the position alone.
        let is_centered = modifiers.alt || pivot.is_some() && self.stance.recording.is_some();
        let center = if is_centered {
            inverse(frame.to_world).transform_point2(middle)
        } else {
            2.0 * frame.bounds.center() - corner
        };
        Some(Grip::Scale { center, corner })
    }

    /// What a click would select: a vertex of the layer that the user is inside, or else the topmost thing.
    fn thing_under(&self) -> Option<Selection> {
        let inside =
            if let Selection::Vertices(owner, places) = &self.selection { Some((*owner, places)) } else { None };
        let vertex = inside.and_then(|(owner, places)| {
            let figure = self.stance.figure(self.shape(), owner)?;
            Some(Selection::Vertices(
                owner,
                [self.canvas.vertex_under(&figure.parts, self.stance.world(owner), places)?.0].into(),
            ))
        });
        vertex.or_else(|| match self.pick()? {
            (Some(group), _) if inside.is_none_or(|(owner, _)| owner != Some(group)) => Some(Selection::layer(group)),
            (owner, part) => {
                let figure = self.stance.figure(self.shape(), owner);
                Some(Selection::Vertices(
                    owner,
                    figure.map(|own| vertices::whole_part(&own.parts, part)).unwrap_or_default(),
                ))
            }
        })
    }

    pub(super) fn grasp(&mut self, modifiers: Modifiers) -> Grip {
        if let Some(grip) = self.handle_under(modifiers) {
            return grip;
        }
        let (Some(taken), mut clicked) = (self.thing_under(), None) else {
            match &mut self.selection {
                Selection::Layers(groups) => groups.retain(|_| modifiers.shift),
                Selection::Vertices(_, places) => places.retain(|_| modifiers.shift),
            }
            return Grip::Box(self.selection.clone());
        };
        let tree = &self.stance.tree;
        match (&mut self.selection, &taken) {
            (Selection::Layers(own), Selection::Layers(new)) if modifiers.shift => *own = &*own ^ new,
            (Selection::Vertices(owner, own), Selection::Vertices(same, new)) if owner == same && modifiers.shift => {
                *own = if new.is_subset(own) { &*own - new } else { &*own | new }
            }
            // A drag takes all that is selected, and a mere click just what is under it.
            (Selection::Layers(own), Selection::Layers(new))
                if own.iter().any(|outer| new.iter().all(|inner| tree.holds(*outer, *inner))) =>
            {
                clicked = Some(taken)
            }
            (Selection::Vertices(owner, own), Selection::Vertices(same, new))
                if owner == same && new.is_subset(own) =>
            {
                clicked = Some(taken)
            }
            _ => self.selection = taken,
        }
        self.canvas.frame = self.stance.frame_of(self.shape(), &self.selection);
        Grip::Move { anchor: self.anchor().unwrap_or(self.canvas.pointer), clicked }
    }

    /// The place in the selection that snaps as it moves.
    fn anchor(&self) -> Option<Vec2> {
        let Selection::Vertices(owner, places) = &self.selection else {
            return self.canvas.frame.map(|frame| frame.to_world.transform_point2(frame.bounds.center()));
        };
        let (figure, world) = (self.stance.figure(self.shape(), *owner)?, self.stance.world(*owner));
        let placed =
            places.iter().filter_map(|place| Some(world.transform_point2(vertices::get(&figure.parts, *place)?.at)));
        placed
            .min_by(|a, b| a.distance_squared(self.canvas.pointer).total_cmp(&b.distance_squared(self.canvas.pointer)))
    }

    /// Goes inside a layer. There it inserts a vertex in an edge, or on nothing comes out again.
    pub(super) fn double_click(&mut self) {
        let Selection::Vertices(owner, places) = &self.selection else {
            self.selection =
                self.pick().map_or(Selection::default(), |(owner, _)| Selection::Vertices(owner, Places::new()));
            return;
        };
        let (owner, world) = (*owner, self.stance.world(*owner));
        let Some(figure) = self.stance.figure(self.shape(), owner) else { return };
        let is_on_vertex = self.canvas.vertex_under(&figure.parts, world, places).is_some();
        let Some((place, along)) = self.canvas.edge_under(&figure.parts, world).filter(|_| !is_on_vertex) else {
            if !is_on_vertex && self.pick().is_none() {
                self.selection = Selection::default();
            }
            return;
        };
        self.edit_outline(owner, |shape, frame, reach| {
            [vertices::insert(values_mut(shape, owner), frame, place, (along * 100.0).round() / 100.0, reach)].into()
        });
    }
}
