//! Edits a sound's control point, and shows the waveform and spectrogram of any blend.

use eframe::egui::{self, Color32, Rect, Sense, Ui, pos2};
use vecmorph::keyframes::mix;
use vecmorph::prelude::{Color, Sound};
use vecmorph::sound::{Channel, Component, Mixer, Tone};

use super::widgets::{ACCENT, COOL, choice, number, to_egui};

const RATE: u32 = 24_000;
/// A longer sound is shown squeezed into this many seconds.
const LONGEST_SHOWN: f64 = 2.0;
const WINDOW: usize = 1024;
const IMAGE: [usize; 2] = [256, 128];
const FREQUENCIES: [f64; 2] = [20.0, 10_000.0];

#[derive(Default)]
pub struct TonePanel {
    /// The side that is edited alone.
    side: Option<usize>,
    bar: usize,
    analysis: Option<Analysis>,
}

struct Analysis {
    of: (Sound, f64),
    /// The least and most of each column, on each side.
    peaks: Vec<[[f32; 2]; 2]>,
    spectrogram: egui::TextureHandle,
}

fn board(ui: &mut Ui, name: &str, size: egui::Vec2) -> (egui::Response, egui::Painter) {
    let (response, painter) = ui.allocate_painter(size, Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
    painter.rect_filled(response.rect, 4.0, ui.visuals().extreme_bg_color);
    painter.text(
        response.rect.min + egui::vec2(8.0, 5.0),
        egui::Align2::LEFT_TOP,
        name,
        egui::FontId::proportional(12.0),
        ui.visuals().text_color(),
    );
    (response, painter)
}

fn height_of(area: Rect, y: f32) -> f64 {
    f64::from((area.bottom() - y) / area.height()).clamp(0.0, 1.0)
}

/// A line from a start to an end, each of which can be dragged up and down.
fn glide(
    ui: &mut Ui,
    name: &str,
    width: f32,
    ends: &mut [f64; 2],
    to_share: fn(f64) -> f64,
    from_share: fn(f64) -> f64,
) {
    ui.vertical(|ui| {
        let (response, painter) = board(ui, name, egui::vec2(width, 110.0));
        let area = response.rect.shrink(16.0);
        if let Some(pointer) = response.interact_pointer_pos() {
            let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            ends[usize::from(origin.x > area.center().x)] = from_share(height_of(area, pointer.y));
        }
        let places = [0, 1].map(|end| {
            pos2(
                [area.left(), area.right()][end],
                area.bottom() - area.height() * to_share(ends[end]).clamp(0.0, 1.0) as f32,
            )
        });
        painter.line_segment(places, (2.0, to_egui(COOL)));
        places.into_iter().for_each(|place| _ = painter.circle_filled(place, 6.0, to_egui(ACCENT)));
        ui.horizontal(|ui| {
            for (end, label) in ends.iter_mut().zip(["from ", "to "]) {
                let speed = 0.003 * end.abs().max(1.0);
                ui.add(
                    egui::DragValue::new(end)
                        .prefix(label)
                        .range(0.0..=1e6)
                        .clamp_existing_to_range(false)
                        .speed(speed),
                );
            }
        });
    });
}

impl TonePanel {
    pub fn edit(&mut self, ui: &mut Ui, tone: &mut Tone) {
        choice(ui, &mut self.side, &[(None, "Both ears"), (Some(0), "Left"), (Some(1), "Right")]);
        let (before, mut channel) = (tone[self.side.unwrap_or(0)].clone(), tone[self.side.unwrap_or(0)].clone());
        self.bars(ui, &mut channel);
        let width = (ui.available_width() - 10.0) / 2.0;
        ui.horizontal(|ui| {
            const RANGE: f64 = FREQUENCIES[1] / FREQUENCIES[0];
            let from_share = |share| (FREQUENCIES[0] * RANGE.powf(share)).round();
            glide(
                ui,
                "Frequency, Hz",
                width,
                &mut channel.frequency_hz,
                |hz| (hz / FREQUENCIES[0]).log(RANGE),
                from_share,
            );
            glide(ui, "Loudness", width, &mut channel.loudness, f64::abs, |share| (share * 100.0).round() / 100.0);
        });
        // Only what was changed goes to both sides, so that they stay apart in all else.
        for (_, own) in tone.iter_mut().enumerate().filter(|(side, _)| self.side.is_none_or(|only| only == *side)) {
            if channel.components != before.components {
                own.components.clone_from(&channel.components);
            }
            for (own, new, old) in [
                (&mut own.frequency_hz, channel.frequency_hz, before.frequency_hz),
                (&mut own.loudness, channel.loudness, before.loudness),
            ] {
                (0..2).filter(|end| new[*end] != old[*end]).for_each(|end| own[end] = new[end]);
            }
        }
    }

    fn bars(&mut self, ui: &mut Ui, Channel { components, .. }: &mut Channel) {
        let (response, painter) = board(ui, "Components", egui::vec2(ui.available_width(), 150.0));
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
        ui.horizontal(|ui| {
            if ui
                .add_enabled(components.len() < vecmorph::limits::COMPONENTS, egui::Button::new("Add component"))
                .clicked()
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
                number(ui, "Ratio", &mut sine.ratio, 0.0..=1e3, 0.01);
                number(ui, "Amplitude", &mut sine.amplitude, -1e3..=1e3, 0.01);
            }
        });
    }

    pub fn show(&mut self, ui: &mut Ui, sound: &Sound, at: f64) {
        self.analysis.take_if(|known| known.of.0 != *sound || known.of.1 != at);
        let analysis = self.analysis.get_or_insert_with(|| analyse(ui.ctx(), sound, at));
        let size = egui::vec2(ui.available_width(), (ui.available_height() / 2.0 - 6.0).clamp(40.0, 220.0));
        let (response, painter) = board(ui, "Waveform", size);
        let area = response.rect.shrink(3.0);
        for (column, peaks) in analysis.peaks.iter().enumerate() {
            for ([least, most], color) in peaks.iter().zip([COOL, ACCENT]) {
                let (x, y) = (egui::lerp(area.x_range(), column as f32 / IMAGE[0] as f32), |sample: &f32| {
                    area.center().y - 0.5 * area.height() * sample.clamp(-1.0, 1.0)
                });
                painter.rect_filled(
                    Rect::from_x_y_ranges(x..=x + area.width() / IMAGE[0] as f32, y(most) - 0.5..=y(least)),
                    0.0,
                    to_egui(color.faded(0.6)),
                );
            }
        }
        ui.add(egui::Image::new((analysis.spectrogram.id(), size)).corner_radius(4.0))
            .on_hover_text("Spectrogram, from 20 Hz to 10 kHz");
    }
}

fn analyse(context: &egui::Context, sound: &Sound, at: f64) -> Analysis {
    let (mut mixer, seconds) = (Mixer::without_limiter(RATE), sound.duration_at(at).min(LONGEST_SHOWN));
    let count = ((seconds * f64::from(RATE)) as usize).max(IMAGE[0]);
    let mut frames = vec![[0.0; 2]; count + WINDOW];
    mixer.audio().play(sound.cue().morph(at).duration(seconds));
    mixer.fill(&mut frames[WINDOW / 2..]);
    let fft = realfft::RealFftPlanner::<f32>::new().plan_fft_forward(WINDOW);
    let hann: Vec<_> = vecmorph::keyframes::even_steps(WINDOW)
        .map(|share| (share * std::f32::consts::PI).sin().powi(2) * 2.0 / WINDOW as f32)
        .collect();
    let bin = |row: usize| {
        (FREQUENCIES[0] * (FREQUENCIES[1] / FREQUENCIES[0]).powf(row as f64 / IMAGE[1] as f64) * WINDOW as f64
            / f64::from(RATE))
        .round() as usize
    };
    let rows: Vec<_> = (0..IMAGE[1]).rev().map(|row| bin(row)..=bin(row + 1)).collect();
    let (mut image, mut peaks, mut bins) =
        (egui::ColorImage::filled(IMAGE, Color32::BLACK), Vec::new(), fft.make_output_vec());
    for column in 0..IMAGE[0] {
        let [start, end] = [column, column + 1].map(|column| column * count / IMAGE[0]);
        let own = &frames[WINDOW / 2..][start..end];
        peaks.push([0, 1].map(|side| {
            own.iter().fold([0f32; 2], |[least, most], frame| [least.min(frame[side]), most.max(frame[side])])
        }));
        let mut windowed: Vec<_> =
            frames[start..].iter().zip(&hann).map(|([left, right], weight)| (left + right) * weight).collect();
        fft.process(&mut windowed, &mut bins).expect("the buffers have the plan's lengths");
        for (row, range) in rows.iter().enumerate() {
            let level = (1.0
                + bins[range.clone()].iter().map(|bin| bin.norm_sqr()).fold(1e-12, f32::max).log10() / 7.0)
                .clamp(0.0, 1.0);
            image[(column, row)] = to_egui(mix(
                mix(vecmorph::app::NIGHT, ACCENT, (1.4 * level * level).min(1.0)),
                Color::hex(0xfff3b0),
                (3.0 * level - 2.0).max(0.0),
            ));
        }
    }
    Analysis {
        of: (sound.clone(), at),
        peaks,
        spectrogram: context.load_texture("spectrogram", image, egui::TextureOptions::LINEAR),
    }
}
