//! How long the phases of an app's frames take, for `--timings`.

use std::time::Instant;

#[derive(Clone, Copy)]
pub enum Phase {
    Update,
    Scene,
    Prepare,
    Frame,
}

const NAMES: [&str; 4] = ["update", "scene", "prepare", "whole frame"];

/// The milliseconds that each phase took each time, if they are wanted.
pub struct Timings(Option<[Vec<f32>; NAMES.len()]>);

impl Timings {
    pub fn new(are_wanted: bool) -> Self {
        Self(are_wanted.then(Default::default))
    }

    /// The start of a phase.
    pub fn start(&self) -> Instant {
        Instant::now()
    }

    /// Notes that a phase has just ended.
    pub fn add(&mut self, phase: Phase, started: Instant) {
        if let Some(phases) = &mut self.0 {
            phases[phase as usize].push(1000.0 * started.elapsed().as_secs_f32());
        }
    }

    pub fn print(&mut self) {
        for (name, times) in NAMES.iter().zip(self.0.iter_mut().flatten()).filter(|(_, times)| !times.is_empty()) {
            times.sort_by(f32::total_cmp);
            let [median, slow, worst] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
            log::info!("{name}: median {median:.3} ms, 99% within {slow:.3}, worst {worst:.3}, of {}", times.len());
        }
    }
}
