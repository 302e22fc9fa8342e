//! The tools that draw and pin.

use eframe::egui::Modifiers;
use vecmorph::prelude::*;
use vecmorph::shape::{Group, Part, Transform};

use super::drag::Grip;
use super::{GRASP, Tool};
use crate::edit::Editor;
use crate::edit::file::links::Lettering;
use crate::edit::model::layers::{self, Spot};
use crate::edit::model::stance::{inverse, zoom};
use crate::edit::model::starters::{self, Starter};
use crate::edit::model::vertices::{self, Reach, Slot};
use crate::edit::model::{Owner, Place, Places, Selection, keying, tidy, values, values_mut};

/// The height of new words, in pixels.
const TEXT_PX: f32 = 48.0;

/// The keyframe that one of `count` is paired with: the next, or for the last, the one before.
pub fn neighbour(frame: usize, count: usize) -> usize {
    if frame + 1 < count { frame + 1 } else { frame.saturating_sub(1) }
}

/// `part`, which is in the shape's coordinates, in those of a layer.
fn localised(mut part: Part, world: Affine2, pixel: f32) -> Part {
    if world != Affine2::IDENTITY {
        let parts = std::slice::from_mut(&mut part);
        vertices::transform(parts, &vertices::whole_part(parts, 0), inverse(world), 0.1 * pixel / zoom(world));
    }
    part
}

impl Editor {
    pub(super) fn press(&mut self, modifiers: Modifiers) {
        let grip = match self.canvas.tool {
            Tool::Select => Some(self.grasp(modifiers)),
            Tool::Starter(kind) => Some(Grip::Draw(kind)),
            Tool::Pen => self.put_knot(),
            Tool::Pivot => self.selection.only().flatten().map(Grip::Pivot),
            Tool::Text => return self.add_words(),
            Tool::Pin => return self.put_pin(),
        };
        grip.into_iter().for_each(|grip| self.start_drag(grip));
    }

    /// Where a new layer goes: over the selection, or else over everything.
    pub fn spot(&self) -> Spot {
        let top = self.selection.owners().into_iter().flatten().max_by_key(|group| self.stance.tree.places[*group]);
        top.map_or(Spot::Inside(None), Spot::Above)
    }

    /// Adds parts that are in the shape's coordinates: to the layer that the user is inside, or else as a new one.
    pub fn add_parts(&mut self, parts: Vec<Part>, name: &str) {
        let (pixel, spot) = (self.canvas.pixel(), self.spot());
        let Selection::Vertices(owner, _) = self.selection else {
            let world = self.stance.world(spot.parent(self.shape()));
            let group = layers::of(name, parts.into_iter().map(|part| localised(part, world, pixel)).collect());
            return self.regroup(|shape, stance, _| Ok(layers::add(shape, stance, vec![group], spot)));
        };
        let parts: Vec<_> = parts.into_iter().map(|part| localised(part, self.stance.world(owner), pixel)).collect();
        self.edit(|shape, stance, selection| {
            // A layer has the same parts throughout, but each of the file's own points stands by itself.
            let frame =
                if owner.is_some() { 0 } else { keying::Aim::new(shape, stance, owner)?.figure(shape, owner)? };
            let mut figures = values_mut(shape, owner);
            let first = figures[frame].parts.len();
            let chosen = figures.iter_mut().enumerate().filter(|(index, _)| owner.is_some() || *index == frame);
            chosen.for_each(|(_, figure)| figure.parts.extend_from_slice(&parts));
            let added =
                (first..figures[frame].parts.len()).flat_map(|part| vertices::whole_part(&figures[frame].parts, part));
            *selection = Selection::Vertices(owner, added.collect());
            Ok(())
        });
    }

    fn add_drawn(&mut self, part: Part, name: &str) {
        self.add_parts(vec![part], name);
        self.canvas.drawn += 1;
        self.canvas.cancel();
    }

    pub(super) fn add_starter(&mut self, kind: Starter, [from, to]: [Vec2; 2]) {
        self.add_drawn(self.canvas.brush().starter(kind, from, to), &format!("{kind:?}").to_lowercase());
    }

    fn add_words(&mut self) {
        let (brush, spot) = (self.canvas.brush(), self.spot());
        let world = self.stance.world(spot.parent(self.shape()));
        let unit = brush.unit / zoom(world);
        // The words take the place of this outline.
        let mut group = Group {
            id: Some("text".into()),
            ..Group::of(vec![brush.starter(Starter::Rectangle, Vec2::ZERO, Vec2::ONE)])
        };
        let position = tidy(inverse(world).transform_point2(self.canvas.snapped(self.canvas.pointer)), unit);
        group.set_transform(Transform { position, ..Transform::default() });
        self.regroup(|shape, stance, _| Ok(layers::add(shape, stance, vec![group], spot)));
        self.set_lettering(&Lettering { words: "Text".into(), size: tidy(Vec2::X * TEXT_PX * unit, 10.0 * unit).x });
        (self.canvas.drawn, self.inspector.wants_words) = (self.canvas.drawn + 1, true);
        self.canvas.cancel();
    }

    /// Adds or takes away vertices by `edit`, which gets the keyframe and the other parts that may follow, and
    /// returns what to select.
    pub(super) fn edit_outline(&mut self, owner: Owner, edit: impl FnOnce(&mut Shape, usize, Reach) -> Places) {
        let (links, everywhere) = (&self.project.notes.links, self.canvas.options.everywhere);
        let Some(shape) = self.project.shape.edit() else { return };
        let frame = self.stance.nearest_frame(shape, owner);
        let places = edit(shape, frame, &|(frame, part)| everywhere && !links.has(owner, frame, part));
        self.selection = Selection::Vertices(owner, places);
    }

    /// The ends of the selected layer's open contours, each with its place in the shape.
    fn loose_ends(&self) -> Vec<(Owner, Place, Vec2)> {
        let Some((owner, figure)) =
            self.selection.only().and_then(|owner| Some((owner, self.stance.figure(self.shape(), owner)?)))
        else {
            return Vec::new();
        };
        let is_end = |[part, contour, index]: Place| {
            let own = &figure.parts[part].contours[contour];
            !own.closed && (index == 0 || index + 1 == own.vertices.len())
        };
        let ends = vertices::all(&figure.parts).filter(|(place, _)| is_end(*place));
        ends.map(|(place, vertex)| (owner, place, self.stance.world(owner).transform_point2(vertex.at))).collect()
    }

    /// The end that the pen's line goes on from. It is looked up afresh, since the path may have changed or gone.
    fn continued(&self) -> Option<(Owner, Place)> {
        let (start, _) = self.canvas.knots.first()?;
        self.loose_ends().into_iter().find(|(.., at)| at == start).map(|(owner, place, _)| (owner, place))
    }

    fn put_knot(&mut self) -> Option<Grip> {
        let end = self.loose_ends().into_iter().find(|(.., at)| self.canvas.is_near(*at));
        let (continued, canvas) = (self.continued(), &mut self.canvas);
        match (continued, end) {
            (_, Some((.., at))) if canvas.knots.is_empty() => canvas.knots.push((at, Vec2::ZERO)),
            (Some((_, from)), Some((_, to, at))) if from[..2] == to[..2] && from != to => {
                canvas.knots.push((at, Vec2::ZERO));
                self.finish_pen(true);
                return None;
            }
            (None, _) if canvas.knots.len() > 1 && canvas.is_near(canvas.knots[0].0) => {
                self.finish_pen(true);
                return None;
            }
            // The second click of a double one ends an open line.
            _ if canvas.knots.len() > 1
                && canvas
                    .knots
                    .last()
                    .is_some_and(|last| last.0.distance(canvas.pointer) < 0.3 * GRASP * canvas.pixel()) =>
            {
                self.finish_pen(false);
                return None;
            }
            _ => canvas.knots.push((canvas.snapped(canvas.pointer), Vec2::ZERO)),
        }
        Some(Grip::Knot)
    }

    pub fn finish_pen(&mut self, closed: bool) {
        let (continued, knots) = (self.continued(), std::mem::take(&mut self.canvas.knots));
        match continued {
            _ if knots.len() < 2 => {}
            None => self.add_drawn(self.canvas.brush().pen(&knots, closed), "path"),
            Some((owner, end)) => {
                let open = Part { contours: vec![starters::through(&knots, false)], ..Part::default() };
                let mut tail = localised(open, self.stance.world(owner), self.canvas.pixel()).contours.swap_remove(0);
                tail.closed = closed;
                self.edit_outline(owner, |shape, frame, reach| {
                    vertices::extend(values_mut(shape, owner), frame, end, &tail, reach);
                    Places::new()
                });
                self.canvas.cancel();
            }
        }
    }

    /// The layer that the user is inside, its keyframe, and the neighbour of that.
    pub(super) fn pairing(&self) -> Option<(Owner, usize, usize)> {
        let Selection::Vertices(owner, _) = self.selection else { return None };
        let frame = self.stance.frame(self.shape(), owner)?;
        Some((owner, frame, neighbour(frame, values(self.shape(), owner).len()))).filter(|(_, own, other)| own != other)
    }

    /// The vertex under the pointer in a keyframe, or else the nearest place on its outline, in the shape's coordinates.
    fn place_on(&self, owner: Owner, frame: usize) -> Option<(Slot, Vec2)> {
        let (parts, world) = (&values(self.shape(), owner)[frame].parts, self.stance.world(owner));
        let on_edge = || {
            let (place, _, at) = vertices::nearest_edge(parts, inverse(world).transform_point2(self.canvas.pointer))?;
            Some((place, world.transform_point2(at)))
        };
        self.canvas
            .vertex_under(parts, world, &Places::new())
            .or_else(on_edge)
            .map(|(place, at)| ((frame, place[0]), at))
    }

    fn put_pin(&mut self) {
        match self.canvas.half_pin.take() {
            Some((slot, from)) => self.pin_to_neighbour(slot, from),
            None => self.canvas.half_pin = self.pairing().and_then(|(owner, frame, _)| self.place_on(owner, frame)),
        }
    }

    /// Pins a place on a part to the one under the pointer in the neighbouring keyframe.
    pub(super) fn pin_to_neighbour(&mut self, slot: Slot, from: Vec2) {
        let Some((owner, to)) =
            self.pairing().and_then(|(owner, _, other)| Some((owner, self.place_on(owner, other)?)))
        else {
            return;
        };
        let world = self.stance.world(owner);
        let unit = self.canvas.pixel() / zoom(world);
        let ends = [(slot, from), to].map(|(slot, at)| (slot, tidy(inverse(world).transform_point2(at), 0.1 * unit)));
        self.edit(|shape, _, _| {
            vertices::pin(values_mut(shape, owner), ends, GRASP * unit);
            Ok(())
        });
        self.canvas.options.shows_pairs = true;
    }
}
