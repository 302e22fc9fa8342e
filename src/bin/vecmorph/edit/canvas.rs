//! The canvas: its view, its tools, and what the pointer does with them.

use eframe::egui::{self, PointerButton};
use vecmorph::geom::Vertex;
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, PartKind};

use super::file::links::Links;
use super::ops::{self, Place, Selection, Starter, figure};

/// How near the pointer must be to take hold of something, in pixels.
pub const GRASP: f32 = 9.0;
/// Between the selection and the handles that scale it, in pixels.
pub const FRAME_GAP: f32 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Select,
    Pen,
    Starter(Starter),
    Pin,
}

#[derive(Clone, Copy)]
pub enum Drag {
    /// From the vertex that snaps.
    Move(Vec2),
    /// About the opposite corner.
    Scale(Vec2),
    Rotate(Vec2),
    Handle(Place, usize),
    Box,
    Draw,
    Pan,
}

pub struct Canvas {
    pub camera: Camera,
    /// In the window.
    pub area: Rect,
    pub needs_fit: bool,
    /// The shape's own view when it was last shown.
    pub view: Option<Rect>,
    pub tool: Tool,
    pub selection: Selection,
    /// What is dragged, from where, and the figure as it was then.
    pub drag: Option<(Drag, Vec2, Figure)>,
    pub pointer: Vec2,
    pub knots: Vec<(Vec2, Vec2)>,
    /// The first half of a pin: a part and a place.
    pub half_pin: Option<(usize, Vec2)>,
    pub sides: usize,
    /// A star's inner radius over its outer.
    pub waist: f32,
    pub snaps: bool,
    pub welds: bool,
    pub everywhere: bool,
    pub shows_grid: bool,
    pub shows_onion: bool,
    pub shows_pairs: bool,
    pub shows_borders: bool,
}

pub fn to_vec(position: egui::Pos2) -> Vec2 {
    vec2(position.x, position.y)
}

/// The nearest edge to `point`: the vertex that it leaves, how far along it is, and where.
pub fn nearest_edge(figure: &Figure, point: Vec2) -> Option<(Place, f32, Vec2)> {
    let on_edge = |([part, contour, index], from): (Place, &Vertex)| {
        let (own, is_mesh) = (&figure.parts[part].contours[contour], figure.parts[part].kind == PartKind::Triangles);
        let next = if is_mesh { index / 3 * 3 + (index + 1) % 3 } else { (index + 1) % own.vertices.len() };
        let to = own.vertices.get(next).filter(|_| own.closed || next > 0)?.at;
        let straight = ((point - from.at).dot(to - from.at) / from.at.distance_squared(to).max(1e-20)).clamp(0.0, 1.0);
        let shares = (0..=if from.is_straight() { 0 } else { 48 })
            .map(|step| if from.is_straight() { straight } else { step as f32 / 48.0 });
        let places = shares.map(|along| ([part, contour, index], along, from.point_along(to, along)));
        places.min_by(|a, b| a.2.distance(point).total_cmp(&b.2.distance(point)))
    };
    ops::vertices(figure).filter_map(on_edge).min_by(|a, b| a.2.distance(point).total_cmp(&b.2.distance(point)))
}

impl Canvas {
    pub fn new() -> Self {
        Self {
            camera: Camera::default(),
            area: Rect::new(0.0, 0.0, 1.0, 1.0),
            needs_fit: true,
            view: None,
            tool: Tool::Select,
            selection: Selection::new(),
            drag: None,
            pointer: Vec2::ZERO,
            knots: Vec::new(),
            half_pin: None,
            sides: 5,
            waist: 0.45,
            snaps: false,
            welds: true,
            everywhere: true,
            shows_grid: true,
            shows_onion: true,
            shows_pairs: false,
            shows_borders: false,
        }
    }

    /// A pixel in the shape's units.
    pub fn pixel(&self) -> f32 {
        self.camera.zoom.recip()
    }

    pub fn grid_step(&self) -> f32 {
        let least = 14.0 * self.pixel();
        let decade = 10f32.powf(least.log10().floor());
        [1.0, 2.0, 5.0].map(|step| step * decade).into_iter().find(|step| *step >= least).unwrap_or(10.0 * decade)
    }

    fn snapped(&self, point: Vec2) -> Vec2 {
        let step = self.grid_step();
        // The axes always draw it in a little, since copies turn about the origin.
        let free = point.map(|along| if along.abs() < 4.0 * self.pixel() { 0.0 } else { along });
        ops::tidy(if self.snaps { (point / step).round() * step } else { free }, self.pixel())
    }

    /// The selection, with what is welded to it.
    pub fn moving(&self, figure: &Figure) -> Selection {
        if self.welds { ops::welded(figure, &self.selection) } else { self.selection.clone() }
    }

    /// The box whose corners scale the selection, and the knob that turns it.
    pub fn frame(&self, figure: &Figure) -> Option<(Rect, Vec2)> {
        let bounds = ops::bounds(figure, &self.selection);
        let frame = bounds.grown(FRAME_GAP * self.pixel());
        (bounds.size().max_element() > 0.0).then(|| (frame, vec2(frame.center().x, frame.min.y - 22.0 * self.pixel())))
    }

    /// The handles of the curves at selected vertices: each with its edge, its vertex and its place.
    pub fn handles<'a>(&'a self, figure: &'a Figure) -> impl Iterator<Item = (Place, usize, Vec2, Vec2)> + 'a {
        ops::vertices(figure).filter(|(_, vertex)| !vertex.is_straight()).flat_map(
            move |([part, contour, index], from)| {
                let all = &figure.parts[part].contours[contour].vertices;
                let ends = [index, (index + 1) % all.len()];
                let handles = from.handles(all[ends[1]].at);
                let shown = (0..2).filter(move |end| {
                    self.selection.contains(&[part, contour, ends[*end]]) && self.selection.len() <= 8
                });
                shown.map(move |end| ([part, contour, index], end, all[ends[end]].at, handles[end]))
            },
        )
    }

    fn is_near(&self, point: Vec2) -> bool {
        point.distance(self.pointer) <= GRASP * self.pixel()
    }

    fn vertex_under(&self, figure: &Figure) -> Option<(Place, Vec2)> {
        let near = ops::vertices(figure)
            .filter(|(_, vertex)| self.is_near(vertex.at))
            .map(|(place, vertex)| (place, vertex.at));
        let rank = |(place, at): &(Place, Vec2)| {
            at.distance(self.pointer) - f32::from(self.selection.contains(place)) * self.pixel()
        };
        near.min_by(|a, b| rank(a).total_cmp(&rank(b)))
    }

    fn part_under(&self, figure: &Figure) -> Option<usize> {
        let holds = |index: &usize| {
            let alone = ops::still(Figure::new(vec![figure.parts[*index].clone()]));
            figure.parts[*index].style.fill.is_some() && Body::new(&alone).contains(self.pointer)
        };
        let by_edge = nearest_edge(figure, self.pointer).filter(|edge| self.is_near(edge.2)).map(|edge| edge.0[0]);
        by_edge.or_else(|| {
            (0..figure.parts.len())
                .rev()
                .filter(|index| figure.parts[*index].bounds().contains(self.pointer))
                .find(holds)
        })
    }

    fn grasp(&mut self, figure: &Figure, modifiers: egui::Modifiers) -> Drag {
        if let Some((place, end, ..)) =
            self.handles(figure).find(|handle| self.is_near(handle.3) && !self.is_near(handle.2))
        {
            return Drag::Handle(place, end);
        }
        let vertex = self.vertex_under(figure);
        if let Some((frame, knob)) = self.frame(figure).filter(|_| vertex.is_none()) {
            if self.is_near(knob) {
                return Drag::Rotate(frame.center());
            }
            if let Some(corner) = frame.corners().into_iter().find(|corner| self.is_near(*corner)) {
                let inward = (frame.center() - corner).signum() * FRAME_GAP * self.pixel();
                return Drag::Scale(if modifiers.alt {
                    frame.center()
                } else {
                    2.0 * frame.center() - corner - inward
                });
            }
        }
        let edge =
            nearest_edge(figure, self.pointer).filter(|edge| self.is_near(edge.2) && modifiers.alt && vertex.is_none());
        if let Some((place, along, _)) = edge.filter(|edge| figure.parts[edge.0[0]].kind != PartKind::Triangles) {
            return Drag::Handle(place, usize::from(along > 0.5));
        }
        let taken = vertex
            .map(|(place, _)| Selection::from([place]))
            .or_else(|| Some(ops::whole_part(figure, self.part_under(figure)?)));
        match taken {
            Some(taken) if modifiers.shift && taken.is_subset(&self.selection) => {
                self.selection.retain(|place| !taken.contains(place))
            }
            Some(taken) if modifiers.shift => self.selection.extend(taken),
            Some(taken) if taken.is_subset(&self.selection) => {}
            Some(taken) => self.selection = taken,
            None => {
                self.selection.retain(|_| modifiers.shift);
                return Drag::Box;
            }
        }
        let nearest =
            ops::vertices(figure).filter(|(place, _)| self.selection.contains(place)).map(|(_, vertex)| vertex.at);
        Drag::Move(
            nearest
                .min_by(|a, b| a.distance(self.pointer).total_cmp(&b.distance(self.pointer)))
                .unwrap_or(self.pointer),
        )
    }

    /// Pans and zooms, and tracks the pointer.
    pub fn navigate(&mut self, response: &egui::Response, view: impl FnOnce() -> Rect) {
        self.area = Rect { min: to_vec(response.rect.min), max: to_vec(response.rect.max) };
        let size = self.area.size().max(Vec2::ONE);
        if std::mem::take(&mut self.needs_fit) {
            let view = view();
            self.camera =
                Camera { center: view.center(), zoom: 0.7 * (size / view.size()).min_element(), ..Camera::default() };
        }
        response.ctx.input(|input| {
            let Some(pixel) = input.pointer.latest_pos().map(|position| to_vec(position) - self.area.min) else {
                return;
            };
            let zoom = input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp();
            if response.contains_pointer() && zoom != 1.0 {
                self.camera.zoom_about(size, pixel, (self.camera.zoom * zoom).clamp(1e-6, 1e6));
            }
            if matches!(self.drag, Some((Drag::Pan, ..))) {
                self.camera.pan(size, to_vec(input.pointer.delta().to_pos2()));
            }
            self.pointer = self.camera.to_world(size, pixel);
        });
    }

    /// Lets the pointer work on control point `point`, if the parameter is on one. True if that changed it.
    pub fn interact(
        &mut self,
        response: &egui::Response,
        shape: &mut Shape,
        links: &Links,
        point: Option<usize>,
    ) -> bool {
        let (pointer, modifiers) = response.ctx.input(|input| (input.pointer.clone(), input.modifiers));
        let is_pressed = |button| response.hovered() && pointer.button_pressed(button);
        let is_primary = is_pressed(PointerButton::Primary);
        if is_pressed(PointerButton::Middle) || is_pressed(PointerButton::Secondary) || is_primary && point.is_none() {
            self.drag = Some((Drag::Pan, self.pointer, Figure::default()));
        }
        let Some(point) = point else {
            self.drag.take_if(|_| !pointer.any_down());
            return false;
        };
        if response.double_clicked()
            && self.tool == Tool::Select
            && self.vertex_under(figure(shape, point)).is_none()
            && let Some((place, along, _)) =
                nearest_edge(figure(shape, point), self.pointer).filter(|edge| self.is_near(edge.2))
        {
            (self.selection, self.drag) = (
                [ops::insert_vertex(
                    shape,
                    point,
                    place,
                    (along * 100.0).round() / 100.0,
                    self.everywhere.then_some(links),
                )]
                .into(),
                None,
            );
            return true;
        }
        if is_primary {
            // Within one frame the pointer may have gone on from where it was pressed.
            let (now, origin) = (self.pointer, pointer.press_origin().map(|origin| to_vec(origin) - self.area.min));
            self.pointer = origin.map_or(now, |origin| self.camera.to_world(self.area.size(), origin));
            let changed = self.press(shape, point, modifiers);
            self.pointer = now;
            if changed {
                return true;
            }
        }
        let changed = self.follow(figure(shape, point), modifiers);
        if self.drag.take_if(|_| !pointer.any_down()).is_some() && changed && matches!(self.tool, Tool::Starter(_)) {
            self.tool = Tool::Select;
        }
        changed
    }

    fn press(&mut self, shape: &mut Shape, point: usize, modifiers: egui::Modifiers) -> bool {
        let drag = match self.tool {
            Tool::Select => self.grasp(figure(shape, point), modifiers),
            Tool::Starter(_) => Drag::Draw,
            Tool::Pen if self.knots.len() > 1 && self.is_near(self.knots[0].0) => {
                return self.finish_pen(figure(shape, point), true);
            }
            Tool::Pen => {
                self.knots.push((self.snapped(self.pointer), Vec2::ZERO));
                Drag::Draw
            }
            Tool::Pin => {
                let other = neighbour(shape, point);
                let side = if self.half_pin.is_some() { other } else { point };
                let on_vertex = self.vertex_under(figure(shape, side)).map(|(place, at)| (place[0], at));
                let on_edge = nearest_edge(figure(shape, side), self.pointer)
                    .map(|(place, _, at)| (place[0], ops::tidy(at, 0.1 * self.pixel())));
                let (Some(first), Some(second)) = (self.half_pin, on_vertex.or(on_edge)) else {
                    self.half_pin = on_vertex.or(on_edge).filter(|_| other != point);
                    return false;
                };
                ops::pin(shape, [(point, first.0, first.1), (other, second.0, second.1)]);
                (self.half_pin, self.shows_pairs) = (None, true);
                return true;
            }
        };
        self.drag = Some((drag, self.pointer, figure(shape, point).clone()));
        false
    }

    pub fn finish_pen(&mut self, figure: &mut Figure, closed: bool) -> bool {
        let knots = std::mem::take(&mut self.knots);
        if knots.len() > 1 {
            figure.parts.push(ops::pen_part(&knots, closed));
            (self.selection, self.tool) = (ops::whole_part(figure, figure.parts.len() - 1), Tool::Select);
        }
        knots.len() > 1
    }

    /// Makes `figure` what the drag so far makes of the one that it started with.
    fn follow(&mut self, figure: &mut Figure, modifiers: egui::Modifiers) -> bool {
        let Some((drag, start, before)) = &self.drag else { return false };
        let (travel, unit) = (self.pointer - *start, self.pixel());
        if matches!(drag, Drag::Pan) || travel.length() < 3.0 * unit && figure == before {
            return false;
        }
        let about =
            |center: Vec2, by: Affine2| Affine2::from_translation(center) * by * Affine2::from_translation(-center);
        let mut changed = before.clone();
        let by = match (*drag, self.tool) {
            (Drag::Move(anchor), _) => {
                let travel = if modifiers.shift { travel * Vec2::AXES[travel.abs().max_position()] } else { travel };
                Some(Affine2::from_translation(self.snapped(anchor + travel) - anchor))
            }
            (Drag::Scale(center), _) => {
                let corner = *start - (*start - center).signum() * FRAME_GAP * unit;
                let factors = ((self.snapped(corner + travel) - center) / (corner - center))
                    .map(|factor| if factor.abs() < 1e3 { factor } else { 1.0 });
                Some(about(
                    center,
                    Affine2::from_scale(if modifiers.shift { Vec2::splat(factors.max_element()) } else { factors }),
                ))
            }
            (Drag::Rotate(center), _) => {
                let (angle, notch) = ((*start - center).angle_to(self.pointer - center), 15f32.to_radians());
                Some(about(
                    center,
                    Affine2::from_angle(if modifiers.shift || self.snaps {
                        (angle / notch).round() * notch
                    } else {
                        angle
                    }),
                ))
            }
            (Drag::Handle(place, end), _) => {
                ops::move_handle(&mut changed, place, end, self.snapped(self.pointer));
                None
            }
            (Drag::Box, _) => {
                let area = Rect::around([*start, self.pointer]);
                self.selection.retain(|_| modifiers.shift);
                self.selection.extend(
                    ops::vertices(before).filter(|(_, vertex)| area.contains(vertex.at)).map(|(place, _)| place),
                );
                None
            }
            (_, Tool::Starter(kind)) => {
                changed.parts.push(ops::starter(
                    kind,
                    (self.sides, self.waist),
                    self.snapped(*start),
                    self.snapped(self.pointer),
                    unit,
                ));
                self.selection = ops::whole_part(&changed, before.parts.len());
                None
            }
            _ => {
                let handle = self.snapped(self.pointer);
                self.knots.last_mut().into_iter().for_each(|(at, leaving)| *leaving = handle - *at);
                None
            }
        };
        by.inspect(|by| ops::transform(&mut changed, &self.moving(before), *by, unit));
        *figure = changed;
        figure != before
    }
}

/// The control point that `point` is paired with: the next, or for the last, the one before.
pub fn neighbour(shape: &Shape, point: usize) -> usize {
    if point + 1 < shape.points.points().len() { point + 1 } else { point.saturating_sub(1) }
}
