//! Picks a colour by its hue, saturation, brightness and alpha.

use eframe::egui::ecolor::{hsv_from_rgb, rgb_from_hsv};
use eframe::egui::{self, Color32, Ui};
use vecmorph::prelude::Color;

use super::to_egui;

/// Cells along each side of a field.
const CELLS: u32 = 12;

fn from_hsva([hue, saturation, value, alpha]: [f32; 4]) -> Color {
    let [red, green, blue] = rgb_from_hsv((hue, saturation, value));
    Color::rgba(red, green, blue, alpha).to_bytes().into()
}

pub fn show(ui: &mut Ui, color: &mut Color) {
    let [red, green, blue, alpha] = color.to_array();
    let (hue, saturation, value) = hsv_from_rgb([red, green, blue]);
    // A grey has no hue, so the one that was picked is remembered.
    let (id, own) = (ui.make_persistent_id("picked"), [hue, saturation, value, alpha]);
    let mut hsva = ui.data(|data| data.get_temp(id)).filter(|known| from_hsva(*known) == *color).unwrap_or(own);
    let [hue, saturation, value, alpha] = hsva;
    if let Some([x, y]) =
        field(ui, "Saturation and brightness", 150.0, [saturation, 1.0 - value], |x, y| [hue, x, 1.0 - y, 1.0])
    {
        hsva = [hue, x, 1.0 - y, alpha];
    }
    if let Some([x, _]) = field(ui, "Hue", 16.0, [hue, 0.5], |x, _| [x, 1.0, 1.0, 1.0]) {
        hsva[0] = x;
    }
    if let Some([x, _]) = field(ui, "Alpha", 16.0, [alpha, 0.5], |x, _| [hue, saturation, value, x]) {
        hsva[3] = x;
    }
    if hsva != [hue, saturation, value, alpha] {
        *color = from_hsva(hsva);
        ui.data_mut(|data| data.insert_temp(id, hsva));
    }
}

/// Shows the colour of each place in it, and gives the place that is pressed.
fn field(ui: &mut Ui, name: &str, height: f32, at: [f32; 2], color: impl Fn(f32, f32) -> [f32; 4]) -> Option<[f32; 2]> {
    let (rect, response) = ui.allocate_exact_size(egui::vec2(210.0, height), egui::Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
    let mut mesh = egui::Mesh::default();
    for index in 0..(CELLS + 1).pow(2) {
        let [column, row] = [index % (CELLS + 1), index / (CELLS + 1)];
        let [x, y] = [column, row].map(|step| step as f32 / CELLS as f32);
        mesh.colored_vertex(rect.lerp_inside([x, y]), to_egui(from_hsva(color(x, y))));
        if column < CELLS && row < CELLS {
            mesh.add_triangle(index, index + 1, index + CELLS + 1);
            mesh.add_triangle(index + 1, index + CELLS + 1, index + CELLS + 2);
        }
    }
    ui.painter().add(mesh);
    ui.painter().circle_stroke(rect.lerp_inside(at), 6.0, (3.0, Color32::BLACK));
    ui.painter().circle_stroke(rect.lerp_inside(at), 6.0, (1.5, Color32::WHITE));
    Some(((rect.clamp(response.interact_pointer_pos()?) - rect.min) / rect.size()).into())
}
