//! A piano to try a sound on, played with the pointer or with a row of letters.

use std::collections::BTreeSet;

use eframe::egui::{self, Color32, Key, Rect, Ui};

use crate::edit::widgets::{ACCENT, to_egui};

pub const HEIGHT: f32 = 58.0;
/// As MIDI numbers them: C2 to C7.
const NOTES: std::ops::RangeInclusive<u8> = 36..=96;
const MIDDLE_C: u8 = 60;
const LETTERS: [Key; 13] =
    [Key::A, Key::W, Key::S, Key::E, Key::D, Key::F, Key::T, Key::G, Key::Y, Key::H, Key::U, Key::J, Key::K];

fn is_black(note: u8) -> bool {
    [1, 3, 6, 8, 10].contains(&(note % 12))
}

/// Gives the notes that are held down.
pub fn show(ui: &mut Ui) -> BTreeSet<u8> {
    let (area, response) =
        ui.allocate_exact_size(egui::vec2(ui.available_width(), HEIGHT), egui::Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Keyboard"));
    let whites = |below: u8| (*NOTES.start()..below).filter(|note| !is_black(*note)).count() as f32;
    let width = area.width() / whites(NOTES.end() + 1);
    let key = |note: u8| match (area.left_top() + egui::vec2(width * whites(note), 0.0), is_black(note)) {
        (corner, true) => {
            Rect::from_min_size(corner - egui::vec2(0.3 * width, 0.0), egui::vec2(0.6 * width, 0.6 * HEIGHT))
        }
        (corner, false) => Rect::from_min_size(corner, egui::vec2(width - 1.0, HEIGHT)),
    };
    let mut notes = Vec::from_iter(NOTES);
    notes.sort_by_key(|note| is_black(*note));
    let pointer = response.interact_pointer_pos().filter(|_| response.is_pointer_button_down_on());
    let mut held = BTreeSet::from_iter(
        pointer.and_then(|at| notes.iter().copied().rfind(|note| key(*note).expand(0.5).contains(at))),
    );
    if !ui.ctx().egui_wants_keyboard_input() {
        let is_down = |letter: Key| ui.input(|input| input.key_down(letter) && !input.modifiers.command);
        held.extend((MIDDLE_C..).zip(LETTERS).filter(|(_, letter)| is_down(*letter)).map(|(note, _)| note));
    }
    for note in notes {
        let [own, ink] = if is_black(note) { [24, 190] } else { [220, 70] }.map(Color32::from_gray);
        ui.painter().rect_filled(key(note), 2.0, if held.contains(&note) { to_egui(ACCENT) } else { own });
        if let Some(letter) = note.checked_sub(MIDDLE_C).and_then(|step| LETTERS.get(usize::from(step))) {
            ui.painter().text(
                key(note).center_bottom(),
                egui::Align2::CENTER_BOTTOM,
                letter.name(),
                egui::FontId::proportional(10.0),
                ink,
            );
        }
    }
    held
}
