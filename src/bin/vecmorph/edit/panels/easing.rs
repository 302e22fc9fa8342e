//! An easing, as a curve with two handles.

use eframe::egui::{self, Color32, Sense, Ui};
use vecmorph::keyframes::{Ease, even_steps};

use crate::edit::widgets::{ACCENT, COOL, text_field, to_egui};

const PRESETS: [(&str, &str); 8] = [
    ("Linear", "linear"),
    ("Ease in", "ease-in"),
    ("Ease out", "ease-out"),
    ("Ease both", "ease-in-out"),
    ("Overshoot", "cubic-bezier(0.3, 1.6, 0.6, 1)"),
    ("Wind up", "cubic-bezier(0.4, 0, 0.7, -0.6)"),
    ("Hold", "step-end"),
    ("4 steps", "steps(4)"),
];
/// How far the plot reaches below 0 and above 1.
const HEADROOM: f32 = 0.6;

/// True if the user has changed it.
pub fn show(ui: &mut Ui, ease: &mut Ease) -> bool {
    let before = ease.clone();
    ui.horizontal(|ui| {
        curve(ui, ease);
        ui.vertical(|ui| {
            for (name, own) in PRESETS.into_iter().filter_map(|(name, css)| Some((name, css.parse().ok()?))) {
                ui.selectable_value(ease, own, name);
            }
        });
    });
    *ease = text_field(ui, "Easing as CSS", &ease.to_string(), 230.0, false)
        .and_then(|css| css.parse().ok())
        .unwrap_or(ease.clone());
    *ease != before
}

fn curve(ui: &mut Ui, ease: &mut Ease) {
    let (response, painter) = ui.allocate_painter(egui::vec2(150.0, 190.0), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Easing curve"));
    let area = response.rect.shrink(10.0);
    let plot = egui::Rect::from_x_y_ranges(0.0..=1.0, 1.0 + HEADROOM..=-HEADROOM);
    let to_screen = egui::emath::RectTransform::from_to(plot, area);
    let place = |x: f32, y: f32| to_screen * egui::pos2(x, y);
    let mut handles =
        if let Ease::Bezier([x1, y1, x2, y2]) = *ease { [[x1, y1], [x2, y2]] } else { [[0.33; 2], [0.67; 2]] };
    let on_screen = |handles: [[f64; 2]; 2]| handles.map(|[x, y]| place(x as f32, y as f32));
    if let Some(pointer) = response.interact_pointer_pos() {
        if ui.input(|input| input.pointer.any_pressed()) {
            let [first, second] = on_screen(handles).map(|handle| handle.distance(pointer));
            ui.data_mut(|data| data.insert_temp(response.id, usize::from(second < first)));
        }
        let at = to_screen.inverse() * area.clamp(pointer);
        handles[ui.data(|data| data.get_temp(response.id)).unwrap_or(0)] =
            [at.x, at.y].map(|own| (f64::from(own) * 100.0).round() / 100.0);
        *ease = Ease::Bezier([handles[0][0], handles[0][1], handles[1][0], handles[1][1]]);
    }
    painter.rect_filled(response.rect, 4.0, ui.visuals().extreme_bg_color);
    let faint = (1.0, ui.visuals().widgets.inactive.bg_fill);
    painter.rect_stroke(
        egui::Rect::from_two_pos(place(0.0, 0.0), place(1.0, 1.0)),
        0.0,
        faint,
        egui::StrokeKind::Middle,
    );
    painter.line(even_steps(129).map(|x| place(x, ease.reach(x))).collect(), egui::Stroke::new(2.0, to_egui(COOL)));
    if matches!(ease, Ease::Linear | Ease::Bezier(_)) {
        for (end, handle) in [place(0.0, 0.0), place(1.0, 1.0)].into_iter().zip(on_screen(handles)) {
            painter.line_segment([end, handle], (1.0, Color32::GRAY));
            painter.circle_filled(handle, 5.0, to_egui(ACCENT));
        }
    }
}
