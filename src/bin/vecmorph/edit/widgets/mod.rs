//! Small controls that the panels share.

mod picker;

use std::ops::RangeInclusive;

use eframe::egui::{self, Color32, Response, Ui};
use vecmorph::prelude::*;

pub const ACCENT: Color = Color::hex(0xff5fa2);
pub const COOL: Color = Color::hex(0x5ee6f5);
pub const RECORDING: Color = Color::hex(0xff4d4d);
/// The room for the name at the start of a row.
const LABEL_WIDTH: f32 = 76.0;

/// The file's named colours.
pub type Swatches<'a> = &'a [(String, Color)];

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
    // What is typed then goes to the old selection, before a press on the canvas changes that.
    context.options_mut(|options| options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses);
    context.set_theme(egui::Theme::Dark);
    context.set_visuals(visuals);
    context.all_styles_mut(|style| style.spacing.item_spacing = egui::vec2(5.0, 4.0));
}

pub fn section<T>(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    egui::CollapsingHeader::new(egui::RichText::new(title).strong())
        .default_open(is_open)
        .show_unindented(ui, contents)
        .body_returned
}

pub fn row<T>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let row = |ui: &mut Ui| {
        let width = ui.label(label).rect.width();
        ui.add_space((LABEL_WIDTH - width).max(0.0));
        contents(ui)
    };
    ui.horizontal(row).inner
}

/// A number that changes only when the user changes it, whatever its range.
pub fn drag<'a, N: egui::emath::Numeric>(
    value: &'a mut N,
    range: RangeInclusive<N>,
    speed: f64,
) -> egui::DragValue<'a> {
    egui::DragValue::new(value).range(range).clamp_existing_to_range(false).update_while_editing(false).speed(speed)
}

/// `name` is its tip, and what a screen reader says.
pub fn named(ui: &mut Ui, name: &str, widget: impl egui::Widget) -> Response {
    ui.add(widget).accessible_name(name).on_hover_text(name)
}

pub fn number<N: egui::emath::Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut N,
    range: RangeInclusive<N>,
    speed: f64,
) -> bool {
    row(ui, label, |ui| ui.add(drag(value, range, speed)).accessible_name(label).changed())
}

/// Two numbers in a row, each with its own name.
pub fn pair(ui: &mut Ui, label: &str, names: [&str; 2], value: &mut Vec2, speed: f32) -> bool {
    row(ui, label, |ui| {
        let mut one = |axis: usize| {
            named(ui, names[axis], drag(&mut value[axis], -1e9..=1e9, speed.into()).min_size([62.0, 0.0].into()))
                .changed()
        };
        one(0) | one(1)
    })
}

/// A share, shown as a percentage.
pub fn percent(ui: &mut Ui, name: &str, share: &mut f32, range: RangeInclusive<f32>) -> bool {
    let mut shown = (f64::from(*share) * 1e4).round() / 100.0;
    let range = f64::from(*range.start()) * 100.0..=f64::from(*range.end()) * 100.0;
    let is_changed = named(ui, name, drag(&mut shown, range, 0.5).suffix("%")).changed();
    if is_changed {
        *share = (shown / 100.0) as f32;
    }
    is_changed
}

/// A box that says whether `value` is given, and its controls if it is.
pub fn optional<T>(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<T>,
    usual: impl FnOnce() -> T,
    controls: impl FnOnce(&mut Ui, &mut T),
) {
    ui.horizontal(|ui| {
        let mut is_given = value.is_some();
        let response = ui.checkbox(&mut is_given, label);
        if response.changed() {
            *value = is_given.then(usual);
        }
        ui.add_space((LABEL_WIDTH + 22.0 - response.rect.width()).max(0.0));
        if let Some(value) = value {
            controls(ui, value);
        }
    });
}

/// A few options side by side. A screen reader says `name` before each.
pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, &str)]) -> bool {
    let offer = |ui: &mut Ui| {
        (ui.spacing_mut().button_padding.x, ui.spacing_mut().item_spacing.x) = (5.0, 3.0);
        let mut button = |(option, label): &&(T, &str)| {
            ui.selectable_value(value, *option, *label).accessible_name(format!("{name}: {label}")).changed()
        };
        options.iter().filter(&mut button).count() > 0
    };
    ui.horizontal_wrapped(offer).inner
}

/// A list that drops down. Only the rows that show are made, by `option`.
pub fn list<T>(ui: &mut Ui, name: &str, shown: &str, count: usize, option: impl Fn(usize) -> (T, String)) -> Option<T> {
    let rows = |ui: &mut Ui| {
        let height = ui.spacing().interact_size.y;
        let row = |ui: &mut Ui, index| {
            let (value, label) = option(index);
            ui.selectable_label(label == shown, &label)
                .accessible_name(format!("{name}: {label}"))
                .clicked()
                .then_some(value)
        };
        let area = egui::ScrollArea::vertical().max_height(300.0);
        area.show_rows(ui, height, count, |ui, rows| rows.filter_map(|index| row(ui, index)).last()).inner
    };
    let combo =
        egui::ComboBox::from_id_salt(name).selected_text(shown).width(132.0).height(400.0).truncate().show_ui(ui, rows);
    combo.response.accessible_name(name);
    combo.inner.flatten()
}

pub fn dropdown<T: PartialEq + Clone>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, &str)]) -> bool {
    let shown = options.iter().find(|(option, _)| option == value).map_or("", |(_, label)| label);
    let chosen = list(ui, name, shown, options.len(), |index| (options[index].0.clone(), options[index].1.into()));
    chosen.map(|chosen| *value = chosen).is_some()
}

/// A line of text, all of which is selected when it takes the focus. Gives the new text once that is left.
pub fn text_field(ui: &mut Ui, name: &str, text: &str, width: f32, takes_focus: bool) -> Option<String> {
    let id = ui.make_persistent_id(name);
    let typed: Option<String> = ui.data(|data| data.get_temp(id));
    let mut own = typed.clone().unwrap_or_else(|| text.into());
    let mut output = egui::TextEdit::singleline(&mut own).id(id).desired_width(width).show(ui);
    let response = Response::clone(&output.response).accessible_name(name);
    if takes_focus {
        response.request_focus();
    }
    if response.has_focus() {
        if typed.is_none()
            || response.clicked() && own == text && output.cursor_range.is_some_and(|range| range.is_empty())
        {
            output.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
            output.state.store(ui.ctx(), id);
        }
        ui.data_mut(|data| data.insert_temp(id, own));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    Some(own).filter(|own| own != text && !ui.input(|input| input.key_pressed(egui::Key::Escape)))
}

/// A picker, and a field that takes any CSS colour or one of the file's names.
pub fn color(ui: &mut Ui, name: &str, color: &mut Color, swatches: Swatches) -> bool {
    let before = *color;
    let button = ui.add(egui::Button::new("").min_size([36.0, 18.0].into())).accessible_name(format!("{name} picker"));
    egui::color_picker::show_color_at(ui.painter(), to_egui(*color), button.rect.shrink(2.0));
    popup(&button, |ui| picker::show(ui, color));
    let shown =
        swatches.iter().find(|(_, own)| own == color).map_or_else(|| color.to_string(), |(name, _)| name.clone());
    if let Some(text) = text_field(ui, name, &shown, 76.0, false) {
        let own = swatches.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())).map(|(_, own)| *own);
        *color = own.or_else(|| text.parse().ok()).unwrap_or(*color);
    }
    *color != before
}

/// A button for each of the file's named colours.
pub fn swatches(ui: &mut Ui, color: &mut Color, swatches: Swatches) {
    if !swatches.is_empty() {
        ui.horizontal_wrapped(|ui| {
            let button = |own: Color| egui::Button::new("").fill(to_egui(own)).min_size(egui::Vec2::splat(16.0));
            *color = swatches
                .iter()
                .filter(|(name, own)| named(ui, name, button(*own)).clicked())
                .last()
                .map_or(*color, |own| own.1);
        });
    }
}

/// A button whose picture `paint` draws in the colour that it is given.
pub fn icon(ui: &mut Ui, name: &str, is_on: bool, paint: impl FnOnce(&egui::Painter, egui::Pos2, Color32)) -> bool {
    let (rect, response) = ui.allocate_exact_size(egui::Vec2::splat(18.0), egui::Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_on, name));
    let visuals = ui.style().interact(&response);
    if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 3.0, visuals.weak_bg_fill);
    }
    paint(ui.painter(), rect.center(), visuals.fg_stroke.color);
    response.on_hover_text(name).clicked()
}

/// A button that opens a panel, which stays until the user clicks elsewhere.
pub fn popup(button: &Response, contents: impl FnOnce(&mut Ui)) {
    let popup =
        egui::Popup::from_toggle_button_response(button).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    popup.accessible_name("Settings").show(contents);
}
