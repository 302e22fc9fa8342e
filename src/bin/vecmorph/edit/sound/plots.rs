//! The partials and the waveform of any blend of a sound.

use eframe::egui::{self, Rect, Ui};
use vecmorph::prelude::Sound;
use vecmorph::sound::{Mixer, Partial};

use super::board::{board, place, share_of_hz};
use crate::edit::widgets::{ACCENT, COOL, to_egui};

const RATE: u32 = 24_000;
/// Only this much of a longer sound's waveform is worked out.
const LONGEST_SHOWN: f64 = 4.0;
const COLUMNS: usize = 160;
const MOST_PARTIALS: usize = 96;
/// A partial this many decibels under the loudest has faded from sight.
const RANGE_DB: f64 = 66.0;

pub struct Plots {
    of: (Sound, f64),
    /// The least and most of each column, on each side.
    peaks: Vec<[[f32; 2]; 2]>,
    /// For each column.
    partials: Vec<Vec<Partial>>,
    loudest: f64,
    /// The indices of those that are ever loudest.
    shown: Vec<usize>,
}

impl Plots {
    pub fn is_of(&self, sound: &Sound, at: f64) -> bool {
        self.of.0 == *sound && self.of.1 == at
    }

    pub fn new(sound: &Sound, at: f64) -> Self {
        let (mut mixer, seconds) = (Mixer::without_limiter(RATE), sound.cue().morph(at).seconds());
        let mut frames = vec![[0.0; 2]; ((seconds.min(LONGEST_SHOWN) * f64::from(RATE)) as usize).max(COLUMNS)];
        mixer.audio().play(sound.cue().morph(at));
        mixer.fill(&mut frames);
        let extremes = |own: &[[f32; 2]], side: usize| {
            own.iter().fold([0f32; 2], |[least, most], frame| [least.min(frame[side]), most.max(frame[side])])
        };
        let peaks = frames
            .chunks(frames.len() / COLUMNS)
            .take(COLUMNS)
            .map(|own| [0, 1].map(|side| extremes(own, side)))
            .collect();
        let partials: Vec<_> =
            sound.partials(at, (0..=COLUMNS).map(|column| seconds * column as f64 / COLUMNS as f64)).collect();
        let peak = |index: usize| partials.iter().map(|column| column[index].amplitude).fold(1e-9, f64::max);
        let mut ranked: Vec<_> = (0..partials[0].len()).map(|index| (peak(index), index)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (loudest, shown) =
            (ranked.first().map_or(1.0, |first| first.0), ranked.iter().take(MOST_PARTIALS).map(|own| own.1).collect());
        Self { of: (sound.clone(), at), peaks, partials, loudest, shown }
    }

    /// The component that is `chosen` stands out.
    pub fn show(&self, ui: &mut Ui, height: f32, chosen: usize) {
        let width = ui.available_width() - 12.0;
        ui.horizontal(|ui| {
            let (response, painter) = board(ui, "Partials over time", egui::vec2(0.6 * width + 5.0, height));
            let (area, mut mesh) = (response.rect.shrink(4.0), egui::Mesh::default());
            for (index, (column, partials)) in self
                .shown
                .iter()
                .flat_map(|index| self.partials[..COLUMNS].iter().enumerate().map(move |own| (*index, own)))
            {
                let Partial { range_hz: [low, high], amplitude } = partials[index];
                let level = (1.0 + 20.0 * (amplitude / self.loudest).max(1e-9).log10() / RANGE_DB).max(0.0) as f32;
                let [from, to] = [(column, low), (column + 1, high)]
                    .map(|(column, hz)| place(area, column as f64 / COLUMNS as f64, share_of_hz(hz.max(1.0))));
                let color = if index == chosen { ACCENT } else { COOL }
                    .faded(level * level * if low < high { 0.4 } else { 1.0 });
                mesh.add_colored_rect(
                    Rect::from_two_pos(from, to).expand2(egui::vec2(0.0, if low < high { 0.0 } else { 0.9 })),
                    to_egui(color),
                );
            }
            painter.add(mesh);

            let (response, painter) = board(ui, "Waveform", egui::vec2(0.4 * width, height));
            let area = response.rect.shrink(3.0);
            for (column, peaks) in self.peaks.iter().enumerate() {
                for ([least, most], color) in peaks.iter().zip([COOL, ACCENT]) {
                    let [from, to] = [(column, least), (column + 1, most)].map(|(column, sample)| {
                        place(area, column as f64 / COLUMNS as f64, 0.5 + 0.5 * f64::from(*sample))
                    });
                    painter.rect_filled(
                        Rect::from_two_pos(from, to).expand2(egui::vec2(0.0, 0.25)),
                        0.0,
                        to_egui(color.faded(0.6)),
                    );
                }
            }
        });
    }
}
