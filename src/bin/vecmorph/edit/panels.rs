//! Hands each panel the part of the project that it works on.

use eframe::egui::{self, Ui};
use vecmorph::keyframes::{Keyframes, Real};
use vecmorph::prelude::*;

use super::canvas::Tool;
use super::picture::{self, Palette, Subject};
use super::project::SHAPE;
use super::strip::Request;
use super::{Editor, Tab, inspector, ops, widgets};

fn apply<T: Clone, N: Real>(space: &mut Keyframes<T, N>, request: Request, blend: impl FnOnce(f64) -> T) {
    match request {
        Request::Edit(edit) => ops::edit_points(space, edit, blend),
        Request::Ease(point, ease) => {
            let mut points = space.points().to_vec();
            points[point].ease = ease;
            *space = Keyframes::new(points).expect("it has a point");
        }
    }
}

impl Editor {
    pub(super) fn show_strip(&mut self, ui: &mut Ui) {
        let anchors = self.anchors();
        match (&mut self.project.sound, &mut self.project.shape) {
            (Some(sound), shape) if self.tab == Tab::Sound || shape.is_none() => {
                let (mut points, eases) = (
                    sound.points().clone(),
                    Vec::from_iter(sound.points().points().iter().map(|point| point.ease.clone())),
                );
                if let Some(request) = self.strip.show(ui, &anchors, &eases) {
                    apply(&mut points, request, |at| sound.tone(at));
                    *sound = ops::with_points(sound, sound.duration(), points);
                }
            }
            (_, Some(shape)) => {
                let eases: Vec<_> = shape.points.points().iter().map(|point| point.ease.clone()).collect();
                if let Some(request) = self.strip.show(ui, &anchors, &eases) {
                    let paired = self.pairer.morph.clone().filter(|(revision, _)| *revision == self.project.revision);
                    let morph = paired.map_or_else(|| Morph::new(shape.clone()), |(_, morph)| morph);
                    apply(&mut shape.points, request, |at| ops::captured(&morph, at as f32));
                }
            }
            _ => {}
        }
    }

    pub(super) fn show_inspector(&mut self, ui: &mut Ui) {
        if self.colors.0 != self.project.revision {
            self.colors = (self.project.revision, self.project.main_file().colors());
        }
        match (self.point(), &mut self.project.shape) {
            (Some(point), Some(shape)) => {
                let figure = ops::figure(shape, point);
                if let Some([from, to]) = inspector::show(ui, figure, &mut self.canvas, &self.colors.1) {
                    let moved = ops::whole_part(figure, from).into_iter();
                    self.canvas.selection = moved.map(|[_, contour, vertex]| [to, contour, vertex]).collect();
                    self.rearrange(|shape, _| ops::swap(shape, point, [from, to]));
                }
            }
            _ => _ = ui.label("This is a blend. Add a point here to edit it."),
        }
        let mut changed = None;
        egui::CollapsingHeader::new(egui::RichText::new("Named colours").strong()).default_open(true).show(ui, |ui| {
            for (name, color) in &mut self.colors.1 {
                let is_changed = ui.horizontal(|ui| (widgets::color(ui, color, &[]), ui.label(&*name)).0).inner;
                changed = changed.take().or(is_changed.then(|| (name.clone(), *color)));
            }
            ui.horizontal(|ui| {
                ui.add(egui::TextEdit::singleline(&mut self.new_color).hint_text("name").desired_width(110.0));
                if ui.add_enabled(!self.new_color.trim().is_empty(), egui::Button::new("Add colour")).clicked() {
                    changed = Some((std::mem::take(&mut self.new_color).trim().into(), widgets::ACCENT));
                }
            });
        });
        let outcome = changed.map_or(Ok(()), |(name, color)| {
            self.project.edit_text(SHAPE, |file| file.set_key(Some("colors"), &name, color.to_string()))
        });
        self.report(outcome);
    }

    pub(super) fn show_canvas(&mut self, ui: &mut Ui) {
        let (point, revision) = (self.point().filter(|_| self.tab == Tab::Shape), self.project.revision);
        let Some(shape) = &mut self.project.shape else { return };
        let (response, painter) = ui.allocate_painter(ui.available_size(), egui::Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Canvas"));
        let canvas = &mut self.canvas;
        // The two tabs give it very different room.
        canvas.needs_fit |= (response.rect.width() / canvas.area.size().x).ln().abs() > 0.4;
        canvas.needs_fit |= std::mem::replace(&mut canvas.view, shape.view) != shape.view;
        canvas.navigate(&response, || Morph::new(shape.clone()).view(false));
        if let Some(figure) = point.map(|point| ops::figure(shape, point)) {
            canvas.selection.retain(|place| ops::vertex_mut(figure, *place).is_some());
        }
        canvas.interact(&response, shape, &self.project.links, point);
        self.pairer.update(shape, revision, ui.ctx());
        let scene =
            picture::compose(canvas, &self.pairer, Subject { shape, point, at: self.strip.at as f32, spin: self.spin });
        self.viewport.show(&painter, response.rect, scene);
        let hint = match canvas.tool {
            _ if point.is_none() && self.pairer.is_busy() => "Pairing…",
            _ if point.is_none() => "",
            Tool::Select => "Drag vertices or parts. Double-click an edge to insert a vertex; Alt+drag to bend it.",
            Tool::Pen => "Click for a corner, drag for a curve. Click the first vertex to close, or press Enter.",
            Tool::Starter(_) => "Drag out from the centre.",
            Tool::Pin if canvas.half_pin.is_some() => "Now click where it should go in the neighbouring point.",
            Tool::Pin => "Click a place on this outline.",
        };
        painter.text(
            response.rect.left_bottom() + egui::vec2(12.0, -10.0),
            egui::Align2::LEFT_BOTTOM,
            hint,
            egui::FontId::proportional(13.0),
            widgets::to_egui(Palette::on(self.pairer.backdrop).plain.faded(0.75)),
        );
    }

    pub(super) fn show_sound(&mut self, ui: &mut Ui) {
        let point = self.point();
        let Some(sound) = &mut self.project.sound else {
            ui.label("Give this shape a sound of its own, starting from:");
            let chosen = ui
                .horizontal_wrapped(|ui| {
                    vecmorph::builtin::SOUNDS.names().filter(|name| ui.button(*name).clicked()).last()
                })
                .inner;
            let outcome = chosen.map_or(Ok(()), |name| self.project.add_sound(name));
            return self.report(outcome);
        };
        let (mut points, mut duration) = (sound.points().clone(), sound.duration());
        ui.horizontal(|ui| {
            if ui.button("Listen").clicked() {
                self.ear.play(sound.cue().morph(self.strip.at));
            }
            widgets::number(ui, "Duration, s", &mut duration, 0.01..=vecmorph::limits::SOUND_SECONDS, 0.01);
        });
        match point.and_then(|point| points.values_mut().nth(point)) {
            Some(tone) => self.tones.edit(ui, tone),
            None => _ = ui.add_enabled_ui(false, |ui| self.tones.edit(ui, &mut sound.tone(self.strip.at))),
        }
        *sound = ops::with_points(sound, duration, points);
        self.tones.show(ui, sound, self.strip.at);
    }
}
