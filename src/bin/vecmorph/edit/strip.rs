//! The parameter strip: it scrubs and plays, and holds the control points of a shape or a sound.

use eframe::egui::{self, Color32, Sense, Ui};
use vecmorph::keyframes::Ease;

use super::ops::PointEdit;
use super::widgets::{ACCENT, COOL, to_egui};

const EASES: [&str; 7] = ["linear", "ease", "ease-in", "ease-out", "ease-in-out", "step-end", "steps(4)"];
/// How near an anchor the pointer must be to take it, in pixels.
const GRASP: f32 = 8.0;

#[derive(Default)]
pub struct Strip {
    pub at: f64,
    pub is_playing: bool,
    is_returning: bool,
    /// The control point that is being dragged.
    held: Option<usize>,
}

pub enum Request {
    Edit(PointEdit),
    Ease(usize, Ease),
}

impl Strip {
    /// The control point that the parameter rests on.
    pub fn point(&self, anchors: &[f64]) -> Option<usize> {
        anchors
            .iter()
            .position(|anchor| (anchor - self.at).abs() < 1e-6)
            .or((anchors.len() == 1).then_some(0))
            .filter(|_| !self.is_playing)
    }

    pub fn advance(&mut self, seconds: f64) {
        self.at = (self.at + seconds * if self.is_returning { -0.5 } else { 0.5 }).clamp(0.0, 1.0);
        self.is_returning = self.at == 1.0 || self.is_returning && self.at > 0.0;
    }

    /// Goes to the next anchor, or the one before.
    pub fn step(&mut self, anchors: &[f64], forward: bool) {
        let beyond = |anchor: &&f64| (**anchor - self.at) * if forward { 1.0 } else { -1.0 } > 1e-6;
        let next = if forward { anchors.iter().find(beyond) } else { anchors.iter().rfind(beyond) };
        (self.at, self.is_playing) = (next.copied().unwrap_or(self.at), false);
    }

    pub fn show(&mut self, ui: &mut Ui, anchors: &[f64], eases: &[Ease]) -> Option<Request> {
        let (point, mut request) = (self.point(anchors), None);
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            self.is_playing ^=
                ui.add_sized([56.0, 20.0], egui::Button::new(if self.is_playing { "Pause" } else { "Play" })).clicked();
            ui.add(egui::DragValue::new(&mut self.at).range(0.0..=1.0).speed(0.004).max_decimals(3));
            let (at, is_free) =
                ((self.at * 1000.0).round() / 1000.0, anchors.iter().all(|anchor| (anchor - self.at).abs() > 1e-3));
            if ui
                .add_enabled(is_free, egui::Button::new("Add point"))
                .on_hover_text("Keeps the blend that is here")
                .clicked()
            {
                (request, self.at, self.is_playing) = (Some(Request::Edit(PointEdit::Capture(at))), at, false);
            }
            let Some(point) = point else {
                ui.weak("Click a point on the strip to edit it.");
                return;
            };
            if ui.button("Duplicate point").clicked() {
                // Half way to the next, or else at the free end, or else half way back.
                let (here, before) = (anchors[point], point.checked_sub(1).map(|before| anchors[before]));
                let beyond = if here < 1.0 { 1.0 } else { before.map_or(0.0, |before| before.midpoint(here)) };
                self.at = (anchors.get(point + 1).map_or(beyond, |next| next.midpoint(here)) * 1e4).round() / 1e4;
                request = Some(Request::Edit(PointEdit::Duplicate(point, self.at)));
            }
            if ui.add_enabled(anchors.len() > 1, egui::Button::new("Delete point")).clicked() {
                (request, self.at) =
                    (Some(Request::Edit(PointEdit::Delete(point))), anchors[point.checked_sub(1).unwrap_or(1)]);
            }
            if point + 1 < anchors.len() {
                egui::ComboBox::from_label("to the next").selected_text(eases[point].to_string()).show_ui(ui, |ui| {
                    for ease in EASES.iter().filter_map(|name| name.parse::<Ease>().ok()) {
                        if ui.selectable_label(ease == eases[point], ease.to_string()).clicked() {
                            request = Some(Request::Ease(point, ease));
                        }
                    }
                });
            }
        });
        self.track(ui, anchors).map(Request::Edit).or(request)
    }

    fn track(&mut self, ui: &mut Ui, anchors: &[f64]) -> Option<PointEdit> {
        let (response, painter) = ui.allocate_painter(egui::vec2(ui.available_width(), 38.0), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Parameter strip"));
        let (line, mut edit) = (response.rect.shrink2(egui::vec2(14.0, 0.0)), None);
        let place = |at: f64| egui::pos2(egui::lerp(line.x_range(), at as f32), line.center().y);
        if let Some(pointer) = response.interact_pointer_pos() {
            let near =
                |pointer: egui::Pos2| anchors.iter().position(|anchor| (place(*anchor).x - pointer.x).abs() < GRASP);
            let at = (f64::from((pointer.x - line.left()) / line.width()).clamp(0.0, 1.0) * 100.0).round() / 100.0;
            if ui.input(|input| input.pointer.any_pressed()) {
                self.held = near(ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer));
            }
            self.at = match self.held.filter(|held| *held < anchors.len()) {
                // It stays between its neighbours.
                Some(held)
                    if response.dragged()
                        && anchors.get(held + 1).is_none_or(|next| at < *next - 1e-6)
                        && anchors[..held].last().is_none_or(|before| at > *before + 1e-6) =>
                {
                    edit = Some(PointEdit::Move(held, at));
                    at
                }
                Some(held) => anchors[held],
                None => near(pointer).map_or(at, |near| anchors[near]),
            };
            self.is_playing = false;
        }
        painter.line_segment([place(0.0), place(1.0)], (3.0, ui.visuals().widgets.inactive.bg_fill));
        painter.vline(place(self.at).x, line.y_range().shrink(4.0), (2.0, Color32::WHITE));
        for (index, anchor) in anchors.iter().enumerate() {
            let color = if self.point(anchors) == Some(index) { ACCENT } else { COOL };
            painter.circle(place(*anchor), 7.0, to_egui(color), (2.0, ui.visuals().panel_fill));
        }
        edit
    }
}
