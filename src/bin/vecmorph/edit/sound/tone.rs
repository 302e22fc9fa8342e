//! Edits one keyframe of a sound.

use eframe::egui::{self, Rect, Ui};
use vecmorph::sound::{Band, Channel, Component, Oscillation, Tone};

use super::board::{self, board, glide, height_of, hundredths, hz_of_share, share_of_hz};
use crate::edit::widgets::{ACCENT, COOL, choice, drag, named, to_egui};

/// The fields of a channel, by how to copy each from one to another.
const FIELDS: &[fn(&Channel, &mut Channel)] = &[
    |a, b| b.components.clone_from(&a.components),
    |a, b| b.noise.clone_from(&a.noise),
    |a, b| b.frequency_hz[0] = a.frequency_hz[0],
    |a, b| b.frequency_hz[1] = a.frequency_hz[1],
    |a, b| b.loudness[0] = a.loudness[0],
    |a, b| b.loudness[1] = a.loudness[1],
    |a, b| b.envelope = a.envelope,
    |a, b| b.course.ring = a.course.ring,
    |a, b| b.damping = a.damping,
    |a, b| b.vibrato = a.vibrato,
    |a, b| b.tremolo = a.tremolo,
];
/// More bands than this are a recording's, and are not listed.
const MOST_BANDS: usize = 4;

#[derive(Default)]
pub struct TonePanel {
    /// The side that is edited alone.
    side: Option<usize>,
    /// The component that is selected.
    pub bar: usize,
}

/// A box that says whether `value` is given, with its controls right after it.
fn optional<T>(ui: &mut Ui, label: &str, value: &mut Option<T>, usual: T, controls: impl FnOnce(&mut Ui, &mut T)) {
    let mut is_given = value.is_some();
    if ui.checkbox(&mut is_given, label).changed() {
        *value = is_given.then_some(usual);
    }
    if let Some(value) = value {
        controls(ui, value);
    }
}

fn ring(ui: &mut Ui, label: &str, ring: &mut Option<f64>) {
    optional(ui, label, ring, 1.0, |ui, own| {
        _ = named(ui, &format!("{label}: seconds"), drag(own, 0.001..=600.0, 0.01).suffix(" s"))
    });
}

/// Its decay, vibrato, tremolo and noise.
fn character(ui: &mut Ui, channel: &mut Channel) {
    ring(ui, "Dies away", &mut channel.course.ring);
    if channel.course.ring.is_some() {
        named(
            ui,
            "How much sooner high components die",
            drag(&mut channel.damping, 0.0..=4.0, 0.01).prefix("damping "),
        );
    }
    for (name, own, most) in [("Vibrato", &mut channel.vibrato, 12.0), ("Tremolo", &mut channel.tremolo, 1.0)] {
        optional(ui, name, own, Oscillation { rate_hz: 5.0, depth: 0.3, onset: 0.0 }, |ui, own| {
            named(ui, &format!("{name} rate"), drag(&mut own.rate_hz, 0.1..=40.0, 0.05).suffix(" Hz"));
            named(ui, &format!("{name} depth"), drag(&mut own.depth, 0.0..=most, 0.005));
        });
    }
    let is_short = channel.noise.len() <= MOST_BANDS;
    channel.noise.retain_mut(|Band { range_hz: [low, high], amplitude, .. }| {
        if is_short {
            ui.label("Noise");
            named(ui, "Noise from", drag(low, 1.0..=*high - 1.0, 5.0));
            named(ui, "Noise up to", drag(high, *low + 1.0..=20_000.0, 10.0).suffix(" Hz"));
            named(ui, "Noise amplitude", drag(amplitude, 0.0..=10.0, 0.005));
        }
        !is_short || !named(ui, "Remove this noise", egui::Button::new("×").small()).clicked()
    });
    if channel.noise.len() < MOST_BANDS && ui.button("Add noise").clicked() {
        channel.noise.push(Band::new([1000.0, 6000.0], 0.2));
    }
}

impl TonePanel {
    pub fn show_sides(&mut self, ui: &mut Ui) {
        choice(ui, "Side", &mut self.side, &[(None, "Both ears"), (Some(0), "Left"), (Some(1), "Right")]);
    }

    pub fn edit(&mut self, ui: &mut Ui, tone: &mut Tone, duration: f64) {
        let (before, mut channel) = (tone[self.side.unwrap_or(0)].clone(), tone[self.side.unwrap_or(0)].clone());
        let (width, duration) = (ui.available_width() - 12.0, tone[0].duration.unwrap_or(duration).max(1e-3));
        ui.horizontal(|ui| {
            self.bars(ui, &mut channel.components, egui::vec2(0.6 * width + 5.0, 120.0));
            if let Some(sine) = channel.components.get_mut(self.bar) {
                board::curve(
                    ui,
                    "The component over time",
                    egui::vec2(0.4 * width, 120.0),
                    &mut sine.course.loudness,
                    duration,
                );
            }
        });
        ui.horizontal_wrapped(|ui| self.component(ui, &mut channel.components));
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| board::envelope(ui, 0.44 * width, &mut channel.envelope, duration));
            ui.vertical(|ui| {
                glide(ui, "Frequency, Hz", 0.28 * width, &mut channel.frequency_hz, share_of_hz, hz_of_share)
            });
            ui.vertical(|ui| glide(ui, "Loudness", 0.28 * width, &mut channel.loudness, f64::abs, hundredths));
        });
        ui.horizontal_wrapped(|ui| character(ui, &mut channel));
        // Only what was changed goes to both sides, so that they stay apart in all else.
        for copy in FIELDS.iter().filter(|_| channel != before) {
            let mut probe = before.clone();
            copy(&channel, &mut probe);
            let sides = tone
                .iter_mut()
                .enumerate()
                .filter(|(side, _)| probe != before && self.side.is_none_or(|only| only == *side));
            sides.for_each(|(_, own)| copy(&channel, own));
        }
    }

    fn bars(&mut self, ui: &mut Ui, components: &mut [Component], size: egui::Vec2) {
        let (response, painter) = board(ui, "Components", size);
        let area =
            Rect::from_min_max(response.rect.min + egui::vec2(8.0, 24.0), response.rect.max - egui::vec2(8.0, 18.0));
        let pitch = (area.width() / components.len().max(1) as f32).min(56.0);
        let tallest = components.iter().map(|sine| sine.amplitude.abs()).fold(1.0, f64::max);
        if let Some(pointer) = response.interact_pointer_pos() {
            let index = ((pointer.x - area.left()) / pitch) as usize;
            if let Some(sine) = components.get_mut(index) {
                (self.bar, sine.amplitude) =
                    (index, ((height_of(area, pointer.y) * tallest * 100.0).round() / 100.0).copysign(sine.amplitude));
            }
        }
        for (index, sine) in components.iter().enumerate() {
            let (left, top) = (
                area.left() + pitch * index as f32,
                area.bottom() - 1.0 - area.height() * (sine.amplitude.abs() / tallest) as f32,
            );
            let bar = Rect::from_x_y_ranges(left..=left + 0.85 * pitch, top..=area.bottom());
            painter.rect_filled(bar, 2.0, to_egui(if index == self.bar { ACCENT } else { COOL }));
            if pitch > 22.0 {
                let label = format!("{}", (sine.ratio * 100.0).round() / 100.0);
                painter.text(
                    bar.center_bottom(),
                    egui::Align2::CENTER_TOP,
                    label,
                    egui::FontId::proportional(11.0),
                    ui.visuals().text_color(),
                );
            }
        }
    }

    fn component(&mut self, ui: &mut Ui, components: &mut Vec<Component>) {
        if ui.add_enabled(components.len() < vecmorph::limits::COMPONENTS, egui::Button::new("Add component")).clicked()
        {
            let ratio = components.iter().map(|sine| sine.ratio).fold(0.0, f64::max).floor() + 1.0;
            self.bar = components.len();
            components.push(Component::new(ratio, 0.25));
        }
        if self.bar < components.len() && ui.button("Remove").clicked() {
            components.remove(self.bar);
        }
        self.bar = self.bar.min(components.len().saturating_sub(1));
        if let Some(sine) = components.get_mut(self.bar) {
            named(ui, "Ratio", drag(&mut sine.ratio, 0.0..=1e3, 0.01).prefix("ratio "));
            named(ui, "Amplitude", drag(&mut sine.amplitude, -1e3..=1e3, 0.01).prefix("amplitude "));
            ring(ui, "Dies away by itself", &mut sine.course.ring);
        }
    }
}
