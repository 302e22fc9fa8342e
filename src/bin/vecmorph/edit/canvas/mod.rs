//! The canvas: its view, its tools, and what the pointer does with them.

mod drag;
mod grasp;
mod marks;
pub mod picture;
mod tools;
pub mod viewport;

use drag::{Drag, Grip};
use eframe::egui::{self, PointerButton, Ui};
pub use marks::Palette;
use picture::Picture;
use vecmorph::prelude::*;
use viewport::Viewport;

use super::model::stance::Frame;
use super::model::starters::{Brush, Knot, Starter};
use super::model::vertices::Slot;
use super::model::{Selection, has_parts, layers, owners, tidy};
use super::widgets::{RECORDING, to_egui};
use super::{Editor, Tab};

/// How near the pointer must be to take hold of something, in pixels.
const GRASP: f32 = 8.0;
/// Between the selection and the handles that scale it, in pixels.
const FRAME_GAP: f32 = 12.0;
/// What an empty file shows.
const BLANK_VIEW: Rect = Rect { min: Vec2::splat(-70.0), max: Vec2::splat(70.0) };
/// Each new part takes the next, so that it shows against those before it.
const INKS: [u32; 6] = [0x3a5bd9, 0xff8f5e, 0x8b7bff, 0xf2c14e, 0x2fa37a, 0xd9487e];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Select,
    Pen,
    Starter(Starter),
    Text,
    Pivot,
    Pin,
}

/// What the tool bar's boxes and numbers set.
pub struct Options {
    pub brush: Brush,
    pub snaps: bool,
    pub welds: bool,
    pub everywhere: bool,
    pub shows_grid: bool,
    pub shows_onion: bool,
    pub shows_pairs: bool,
    pub shows_borders: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            brush: Brush { color: Color::WHITE, sides: 5, waist: 0.45, rounding: 0.0, unit: 1.0 },
            snaps: false,
            welds: true,
            everywhere: true,
            shows_grid: true,
            shows_onion: true,
            shows_pairs: false,
            shows_borders: false,
        }
    }
}

#[derive(Default)]
pub struct Canvas {
    /// `None` until it has been fitted to the shape.
    pub camera: Option<Camera>,
    /// In the window.
    pub area: egui::emath::Vec2,
    pub corner: Vec2,
    pub backdrop: Color,
    pub tool: Tool,
    pub options: Options,
    pub picture: Picture,
    pub viewport: Viewport,
    drag: Option<Drag>,
    pointer: Vec2,
    /// The selection's, as of this frame or of the start of a drag.
    pub frame: Option<Frame>,
    /// The line that the pen is drawing.
    pub knots: Vec<Knot>,
    /// The first half of a pin.
    half_pin: Option<(Slot, Vec2)>,
    /// How many parts have been drawn.
    drawn: usize,
}

fn to_vec(position: egui::Pos2) -> Vec2 {
    vec2(position.x, position.y)
}

fn fitted(view: Rect, size: Vec2) -> Camera {
    Camera { center: view.center(), zoom: 0.7 * (size / view.size()).min_element(), ..Camera::default() }
}

impl Canvas {
    pub fn size(&self) -> Vec2 {
        vec2(self.area.x, self.area.y).max(Vec2::ONE)
    }

    pub fn to_pixels(&self) -> Affine2 {
        self.camera.unwrap_or_default().to_pixels(self.size())
    }

    /// The part of the shape's plane that it shows.
    pub fn shown(&self) -> Rect {
        Rect::centered(self.camera.unwrap_or_default().center, self.size() * self.pixel())
    }

    /// A pixel in the shape's units.
    pub fn pixel(&self) -> f32 {
        self.camera.unwrap_or_default().zoom.recip()
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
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
        tidy(if self.options.snaps { (point / step).round() * step } else { free }, self.pixel())
    }

    fn is_near(&self, point: Vec2) -> bool {
        point.distance(self.pointer) <= GRASP * self.pixel()
    }

    fn brush(&self) -> Brush {
        Brush { color: Color::hex(INKS[self.drawn % INKS.len()]), unit: self.pixel(), ..self.options.brush }
    }

    /// Drops whatever a tool has half done. False if there was nothing.
    pub fn cancel(&mut self) -> bool {
        (self.knots, self.half_pin) = Default::default();
        std::mem::take(&mut self.tool) != Tool::Select
    }

    fn locate(&self, position: egui::Pos2) -> Vec2 {
        self.camera.unwrap_or_default().to_world(self.size(), to_vec(position) - self.corner)
    }

    /// Pans and zooms, and tracks the pointer.
    fn navigate(&mut self, response: &egui::Response) {
        let (size, is_panning) = (self.size(), matches!(self.drag, Some(Drag { grip: Grip::Pan, .. })));
        response.ctx.input(|input| {
            let (Some(position), Some(camera)) = (input.pointer.latest_pos(), &mut self.camera) else { return };
            let zoom = input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp();
            if response.contains_pointer() && zoom != 1.0 {
                camera.zoom_about(size, to_vec(position) - self.corner, (camera.zoom * zoom).clamp(1e-6, 1e6));
            }
            if is_panning {
                camera.pan(size, to_vec(input.pointer.delta().to_pos2()));
            }
            self.pointer = self.locate(position);
        });
    }
}

impl Editor {
    fn view(&self) -> Rect {
        let shape = self.shape();
        let is_blank = shape.view.is_none() && !owners(shape).any(|owner| has_parts(shape, owner));
        if is_blank { BLANK_VIEW } else { Morph::new(shape.clone()).view(false) }
    }

    pub(super) fn show_canvas(&mut self, ui: &mut Ui) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), egui::Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Canvas"));
        self.refresh_stance();
        if self.tab == Tab::Sound {
            return self.show_thumbnail(&painter, response.rect);
        }
        // The picture stays where it is in the window when a panel grows.
        let shift = to_vec(response.rect.center()) - self.canvas.corner - 0.5 * self.canvas.size();
        (self.canvas.area, self.canvas.corner) = (response.rect.size(), to_vec(response.rect.min));
        let is_resized =
            ui.input(|input| input.viewport_rect()) != std::mem::replace(&mut self.window, ui.ctx().viewport_rect());
        self.canvas.camera.iter_mut().filter(|_| !is_resized).for_each(|camera| camera.center += shift / camera.zoom);
        if self.canvas.camera.is_none() {
            self.canvas.camera = Some(fitted(self.view(), self.canvas.size()));
        }
        self.canvas.navigate(&response);
        self.use_pointer(&response);
        self.refresh_stance();

        let (canvas, mut scene) = (&self.canvas, Scene::new());
        scene.rect(Rect { min: Vec2::ZERO, max: canvas.size() }, canvas.backdrop);
        scene.set_view(canvas.to_pixels());
        self.draw_underlay(&mut scene);
        self.draw_picture(&mut scene, ui.ctx());
        if self.timeline.preview.is_none() {
            self.draw_marks(&mut scene);
        }
        self.canvas.viewport.show(&painter, response.rect, scene);
        if self.stance.recording.is_some() {
            painter.rect_stroke(response.rect, 0.0, (2.0, to_egui(RECORDING)), egui::StrokeKind::Inside);
        }
        let color = to_egui(Palette::on(self.canvas.backdrop).plain.faded(0.75));
        let hint = painter.layout(self.hint(), egui::FontId::proportional(13.0), color, response.rect.width() - 24.0);
        painter.galley(response.rect.left_bottom() + egui::vec2(12.0, -10.0 - hint.size().y), hint, color);
    }

    fn show_thumbnail(&mut self, painter: &egui::Painter, area: egui::Rect) {
        let (size, mut scene) = (vec2(area.width(), area.height()), Scene::new());
        scene.rect(Rect { min: Vec2::ZERO, max: size }, self.canvas.backdrop);
        scene.set_view(fitted(self.canvas.picture.view(), size).to_pixels(size));
        self.draw_picture(&mut scene, painter.ctx());
        self.canvas.viewport.show(painter, area, scene);
    }

    fn use_pointer(&mut self, response: &egui::Response) {
        let (pointer, modifiers) = response.ctx.input(|input| (input.pointer.clone(), input.modifiers));
        let is_pressed = |button| response.hovered() && pointer.button_pressed(button);
        if !self.canvas.is_dragging() {
            self.canvas.frame = self.stance.frame_of(self.shape(), &self.selection);
        }
        if is_pressed(PointerButton::Middle) || is_pressed(PointerButton::Secondary) {
            self.start_drag(Grip::Pan);
        } else if let Some(preview) = &mut self.timeline.preview {
            let at = response.contains_pointer().then_some(self.canvas.pointer);
            preview.pose.follow_pointer(at, pointer.primary_down() || is_pressed(PointerButton::Primary));
        } else if is_pressed(PointerButton::Primary) {
            // Within one frame the pointer may have gone on from where it was pressed.
            let now = self.canvas.pointer;
            self.canvas.pointer = pointer.press_origin().map_or(now, |origin| self.canvas.locate(origin));
            self.commit();
            self.press(modifiers);
            self.canvas.pointer = now;
        }
        self.follow(modifiers, !pointer.any_down());
        if response.double_clicked() && self.canvas.tool == Tool::Select && self.timeline.preview.is_none() {
            self.double_click();
        }
    }

    fn hint(&self) -> String {
        let (shape, canvas) = (self.shape(), &self.canvas);
        let hint = match (canvas.tool, &self.selection) {
            _ if canvas.picture.is_behind() && !canvas.is_dragging() => "Working…",
            _ if self.timeline.preview.is_some() => "It plays, and follows the pointer. Space goes back to editing.",
            (Tool::Pen, _) => {
                "Click for a corner, drag for a curve. Click the first vertex to close, or press Enter. Start on a line's end to go on from it."
            }
            (Tool::Starter(Starter::Rectangle | Starter::Ellipse), _) => {
                "Drag from corner to corner. Shift makes it even, and Alt starts from the centre."
            }
            (Tool::Starter(_), _) => "Drag out from the centre.",
            (Tool::Text, _) => "Click where the words are to start.",
            (Tool::Pivot, _) => "Click the place that the selected layer is to turn about.",
            (Tool::Pin, _) if canvas.half_pin.is_some() => "Now click where it should go in the neighbouring keyframe.",
            (Tool::Pin, _) => "Inside a layer with several keyframes, click a place on its outline.",
            (_, Selection::Vertices(owner, _)) if self.stance.figure(shape, *owner).is_none() => {
                "This is a blend of different outlines. Add a keyframe here to edit it."
            }
            (_, Selection::Vertices(owner, _)) => {
                let name = layers::name(shape, *owner);
                return format!(
                    "Inside {name}: drag vertices or parts. Double-click an edge to insert a vertex; Alt+drag bends it. Esc goes back."
                );
            }
            _ if shape.groups.is_empty() => "Draw with a tool from the bar above.",
            _ => match self.stance.recording.map(|parameter| &shape.parameters[parameter].name) {
                Some(name) => return format!("Recording {name}: whatever you change gets a keyframe at its playhead."),
                None => "Click a layer to select it, and double-click to edit its vertices.",
            },
        };
        hint.into()
    }
}
