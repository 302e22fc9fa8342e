//! The waveform and spectrum of what is being heard.

use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};
use vecmorph::keyframes::{even_steps, mix};
use vecmorph::prelude::*;

use crate::{CYAN, DIM, PINK};

/// Frames that are analysed, and of those, how many are drawn as the waveform.
const WINDOW: usize = 4096;
const TRACE: usize = 960;
const BARS: usize = 180;
const LOWEST_HZ: f32 = 50.0;
const HIGHEST_HZ: f32 = 12_000.0;
const FLOOR_DB: f32 = -72.0;
const FALL_DB_A_SECOND: f32 = 120.0;

pub struct Scope {
    fft: Arc<dyn RealToComplex<f32>>,
    mono: Vec<f32>,
    windowed: Vec<f32>,
    bins: Vec<Complex<f32>>,
    decibels: [f32; BARS],
    level: f32,
}

/// Where a frequency lies across the spectrum, from 0 to 1.
fn share_of(frequency_hz: f32) -> f32 {
    (frequency_hz / LOWEST_HZ).log(HIGHEST_HZ / LOWEST_HZ)
}

impl Scope {
    pub fn new() -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(WINDOW);
        let (mono, windowed, bins) = (fft.make_input_vec(), fft.make_input_vec(), fft.make_output_vec());
        Self { fft, mono, windowed, bins, decibels: [FLOOR_DB; BARS], level: 0.0 }
    }

    pub fn listen(&mut self, audio: &Audio, seconds: f32) {
        let mut frames = [[0.0; 2]; WINDOW];
        audio.recent(&mut frames);
        for (index, ([left, right], share)) in frames.into_iter().zip(even_steps(WINDOW)).enumerate() {
            self.mono[index] = left.midpoint(right);
            // A Hann window, scaled so that a full sine reads 0 dB.
            self.windowed[index] =
                self.mono[index] * (share * std::f32::consts::PI).sin().powi(2) * 4.0 / WINDOW as f32;
        }
        self.fft.process(&mut self.windowed, &mut self.bins).expect("the plan made these buffers");
        let bin = |bar: usize| {
            let frequency_hz = LOWEST_HZ * (HIGHEST_HZ / LOWEST_HZ).powf(bar as f32 / BARS as f32);
            ((frequency_hz * WINDOW as f32 / audio.rate() as f32).round() as usize).min(WINDOW / 2)
        };
        for (bar, shown) in self.decibels.iter_mut().enumerate() {
            let peak = self.bins[bin(bar)..=bin(bar + 1)].iter().map(|bin| bin.norm()).fold(0.0, f32::max);
            *shown = (20.0 * peak.log10()).max(*shown - FALL_DB_A_SECOND * seconds).max(FLOOR_DB);
        }
        self.level = mix(self.level, audio.level(), (12.0 * seconds).min(1.0));
    }

    pub fn level(&self) -> f32 {
        self.level
    }

    #[cfg(test)]
    pub fn decibels_at(&self, frequency_hz: f32) -> f32 {
        self.decibels[(share_of(frequency_hz) * BARS as f32) as usize]
    }

    pub fn draw_waveform(&self, scene: &mut Scene, area: Rect) {
        // Starting at the highest peak of a recent stretch keeps a steady note still.
        let starts = WINDOW - 2 * TRACE..WINDOW - TRACE;
        let start = starts.max_by(|a, b| self.mono[*a].total_cmp(&self.mono[*b])).unwrap_or(0);
        let gain = 0.42 * area.size().y / self.level.max(0.15);
        let point = |(sample, share): (&f32, f32)| {
            vec2(mix(area.min.x, area.max.x, share), (area.center().y - gain * sample).clamp(area.min.y, area.max.y))
        };
        scene.rect(area, DIM.faded(0.07));
        scene.polyline(self.mono[start..].iter().zip(even_steps(TRACE)).step_by(2).map(point)).width(2.0).color(CYAN);
    }

    pub fn draw_spectrum(&self, scene: &mut Scene, area: Rect) {
        scene.rect(area, DIM.faded(0.07));
        for (frequency_hz, name) in [(100.0, "100 Hz"), (1000.0, "1 kHz"), (10_000.0, "10 kHz")] {
            let x = mix(area.min.x, area.max.x, share_of(frequency_hz));
            scene.line([x, area.min.y], [x, area.max.y]).color(DIM.faded(0.2));
            scene.text(Text::new(name).at([x, area.max.y + 14.0]).size(11.0).align(Align::Center).color(DIM));
        }
        let pitch = area.size().x / BARS as f32;
        for (bar, decibels) in self.decibels.iter().enumerate() {
            let height = area.size().y * (1.0 - decibels / FLOOR_DB);
            let color = mix(PINK, CYAN, bar as f32 / BARS as f32);
            scene.rect(Rect::new(area.min.x + bar as f32 * pitch, area.max.y - height, pitch - 1.0, height), color);
        }
    }
}
