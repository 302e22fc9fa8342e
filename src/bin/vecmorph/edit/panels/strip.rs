//! The strip of one parameter and the pad of two: they scrub, and hold the keyframes.

use eframe::egui::{self, Color32, Key, Sense, Ui};
use vecmorph::prelude::*;

use crate::edit::model::keyframes::{KeyEdit, NEAR};
use crate::edit::widgets::{ACCENT, COOL, to_egui};

/// How near a keyframe the pointer must be to take it, in pixels.
const GRASP: f32 = 8.0;

pub struct Strip<'a> {
    pub name: &'a str,
    pub value: f64,
    pub default: f64,
    /// Those that can be dragged, in order.
    pub anchors: &'a [f64],
    /// Those of the layers that are not selected.
    pub others: &'a [f64],
    pub color: Color32,
}

fn stepped(share: f32) -> f64 {
    (f64::from(share).clamp(0.0, 1.0) * 100.0).round() / 100.0
}

fn diamond(painter: &egui::Painter, center: egui::Pos2, radius: f32, color: Color32, rim: Color32) {
    let corners =
        [[0.0, -1.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]].map(|corner| center + radius * egui::Vec2::from(corner));
    painter.add(egui::Shape::convex_polygon(corners.into(), color, (1.0, rim)));
}

impl Strip<'_> {
    /// Gives the value that the user goes to, and the keyframe that is dragged along.
    pub fn show(&self, ui: &mut Ui) -> Option<(f64, Option<KeyEdit>)> {
        let (response, painter) = ui.allocate_painter(egui::vec2(ui.available_width(), 20.0), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::slider(true, self.value, format!("Strip of {}", self.name)));
        let line = response.rect.shrink2(egui::vec2(10.0, 0.0));
        let place = |at: f64| egui::pos2(egui::lerp(line.x_range(), at as f32), line.center().y);
        let (rail, rim) = (ui.visuals().widgets.inactive.bg_fill, ui.visuals().panel_fill);
        painter.line_segment([place(0.0), place(1.0)], (3.0, rail));
        painter.vline(place(self.default).x, line.y_range().shrink(5.0), (2.0, ui.visuals().weak_text_color()));
        self.others
            .iter()
            .take(400)
            .for_each(|at| diamond(&painter, place(*at), 3.5, ui.visuals().weak_text_color(), rim));
        painter.vline(place(self.value.clamp(-0.01, 1.01)).x, line.y_range(), (2.0, self.color));
        for anchor in self.anchors {
            diamond(
                &painter,
                place(*anchor),
                7.0,
                to_egui(if (anchor - self.value).abs() < NEAR.into() { ACCENT } else { COOL }),
                rim,
            );
        }
        if response.has_focus() {
            let keep = egui::EventFilter { horizontal_arrows: true, ..Default::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, keep));
            let steps =
                ui.input(|input| input.num_presses(Key::ArrowRight) as f32 - input.num_presses(Key::ArrowLeft) as f32);
            if steps != 0.0 {
                return Some((stepped(self.value as f32 + 0.01 * steps), None));
            }
        }
        let pointer = response.interact_pointer_pos()?;
        let near = |among: &[f64], pointer: egui::Pos2| {
            let distance = |anchor: &f64| (place(*anchor).x - pointer.x).abs();
            among
                .iter()
                .copied()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .filter(|anchor| distance(anchor) < GRASP)
        };
        if ui.input(|input| input.pointer.any_pressed()) {
            let held = near(self.anchors, ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer));
            ui.data_mut(|data| data.insert_temp(response.id, held));
        }
        let to = stepped((pointer.x - line.left()) / line.width());
        let Some(from) = ui.data(|data| data.get_temp::<Option<f64>>(response.id)).flatten() else {
            let marks = [self.anchors, self.others, &[self.default]];
            return Some((marks.into_iter().find_map(|among| near(among, pointer)).unwrap_or(to), None));
        };
        // It stays between its neighbours.
        let (low, high) = (from.min(to) - f64::from(NEAR), from.max(to) + f64::from(NEAR));
        let is_dragged = response.dragged() && ui.input(|input| input.pointer.is_decidedly_dragging());
        if !is_dragged || self.anchors.iter().filter(|anchor| (low..high).contains(anchor)).count() > 1 {
            return Some((from, None));
        }
        ui.data_mut(|data| data.insert_temp(response.id, Some(to)));
        Some((to, Some(KeyEdit::Move { from, to })))
    }
}

/// A square for two parameters at once. Gives the values that the user goes to.
pub fn pad(ui: &mut Ui, names: [&str; 2], value: Vec2, anchors: &[Vec2], side: f32) -> Option<[f64; 2]> {
    let (response, painter) = ui.allocate_painter(egui::Vec2::splat(side), Sense::click_and_drag());
    let label = format!("Pad of {} and {}", names[0], names[1]);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, &label));
    let (area, rim) = (response.rect.shrink(9.0), ui.visuals().extreme_bg_color);
    let place = |at: Vec2| area.lerp_inside(at.clamp(Vec2::ZERO, Vec2::ONE).to_array());
    painter.rect_filled(response.rect, 4.0, rim);
    painter.vline(place(value).x, area.y_range(), (1.0, ui.visuals().weak_text_color()));
    painter.hline(area.x_range(), place(value).y, (1.0, ui.visuals().weak_text_color()));
    for anchor in anchors {
        diamond(&painter, place(*anchor), 5.0, to_egui(if anchor.distance(value) < NEAR { ACCENT } else { COOL }), rim);
    }
    painter.circle_stroke(place(value), 6.0, (1.5, Color32::WHITE));
    let pointer = response.on_hover_text(label).interact_pointer_pos()?;
    let near = anchors.iter().find(|anchor| place(**anchor).distance(pointer) < GRASP);
    Some(near.map_or([0, 1].map(|axis| stepped((pointer - area.min)[axis] / area.size()[axis])), |at| {
        at.to_array().map(f64::from)
    }))
}
