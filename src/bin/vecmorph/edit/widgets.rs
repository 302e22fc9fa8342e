//! Small controls that the panels share.

use std::ops::RangeInclusive;

use eframe::egui::{self, Color32, Ui};
use vecmorph::prelude::*;

pub const ACCENT: Color = Color::hex(0xff5fa2);
pub const COOL: Color = Color::hex(0x5ee6f5);

pub fn to_egui(color: Color) -> Color32 {
    let [red, green, blue, alpha] = color.to_bytes();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn apply_theme(context: &egui::Context) {
    let (mut fonts, own) = (egui::FontDefinitions::default(), egui::FontData::from_static(Font::builtin().bytes()));
    fonts.font_data.insert("own".into(), own.into());
    fonts.families.entry(egui::FontFamily::Proportional).or_default().insert(0, "own".into());
    context.set_fonts(fonts);
    let mut visuals = egui::Visuals::dark();
    (visuals.panel_fill, visuals.window_fill) = (to_egui(Color::hex(0x161a2e)), to_egui(Color::hex(0x1c2139)));
    (visuals.extreme_bg_color, visuals.selection.bg_fill) =
        (to_egui(vecmorph::app::NIGHT), to_egui(Color::hex(0x9c2f66)));
    visuals.selection.stroke.color = Color32::WHITE;
    visuals.widgets.noninteractive.fg_stroke.color = to_egui(Color::hex(0xaab0cf));
    visuals.widgets.inactive.fg_stroke.color = to_egui(Color::hex(0xdfe3f7));
    (visuals.widgets.inactive.weak_bg_fill, visuals.widgets.inactive.bg_fill) =
        (to_egui(Color::hex(0x2a3050)), to_egui(Color::hex(0x2a3050)));
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    context.set_theme(egui::Theme::Dark);
    context.set_visuals(visuals);
    context.all_styles_mut(|style| style.spacing.item_spacing = egui::vec2(5.0, 4.0));
}

/// A number that changes only when the user changes it, whatever its range.
pub fn number<N: egui::emath::Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut N,
    range: RangeInclusive<N>,
    speed: f64,
) -> bool {
    ui.horizontal(|ui| {
        let label = ui.label(label);
        ui.add_space((76.0 - label.rect.width()).max(0.0));
        ui.add(egui::DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed))
            .labelled_by(label.id)
            .changed()
    })
    .inner
}

pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> bool {
    ui.horizontal_wrapped(|ui| {
        options.iter().filter(|(option, name)| ui.selectable_value(value, *option, *name).changed()).count() > 0
    })
    .inner
}

/// A picker, and a swatch for each of the file's named colours.
pub fn color(ui: &mut Ui, color: &mut Color, named: &[(String, Color)]) -> bool {
    let (before, mut bytes) = (*color, color.to_bytes());
    if ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed() {
        *color = bytes.into();
    }
    for (name, own) in named {
        if ui
            .add(egui::Button::new("").fill(to_egui(*own)).min_size(egui::Vec2::splat(16.0)))
            .on_hover_text(name)
            .clicked()
        {
            *color = *own;
        }
    }
    *color != before
}
