//! How long the phases of an app's frames take, for `--timings`.

use web_time::Instant;

use crate::render::Gpu;

#[derive(Clone, Copy)]
pub enum Phase {
    Update,
    Scene,
    Prepare,
    /// On the CPU back end: rasterising, with any effects and overlay.
    Pixels,
    Frame,
}

const NAMES: [&str; 5] = ["update", "scene", "prepare", "pixels", "whole frame"];

pub struct Timings {
    /// The milliseconds that each phase took each time, if they are wanted.
    phases: Option<[Vec<f32>; NAMES.len()]>,
    /// That of the GPU back end.
    adapter: Option<wgpu::Adapter>,
}

impl Timings {
    pub fn new(are_wanted: bool) -> Self {
        Self { phases: are_wanted.then(Default::default), adapter: None }
    }

    /// Notes what draws the scenes: `gpu`, or else the CPU.
    pub fn set_backend(&mut self, gpu: Option<&Gpu>) {
        self.adapter = gpu.map(|gpu| gpu.adapter.clone());
    }

    /// The start of a phase.
    pub fn start(&self) -> Instant {
        Instant::now()
    }

    /// Notes that a phase has just ended.
    pub fn add(&mut self, phase: Phase, started: Instant) {
        if let Some(phases) = &mut self.phases {
            phases[phase as usize].push(1000.0 * started.elapsed().as_secs_f32());
        }
    }

    pub fn print(&mut self) {
        let Some(phases) = &mut self.phases else { return };
        match self.adapter.take().map(|adapter| adapter.get_info()) {
            Some(info) => log::info!("back end: gpu, {} on {:?}", info.name, info.backend),
            None => log::info!("back end: cpu"),
        }
        for (name, times) in NAMES.iter().zip(phases).filter(|(_, times)| !times.is_empty()) {
            // The first bakes meshes, compiles shaders and grows buffers.
            let (first, later) = times.split_first_mut().expect("it has a time");
            later.sort_by(f32::total_cmp);
            let Some(last) = later.len().checked_sub(1) else {
                log::info!("{name}: first {first:.3} ms, and no more");
                continue;
            };
            let [median, slow, worst] = [50, 99, 100].map(|percent| later[last * percent / 100]);
            let count = later.len();
            log::info!(
                "{name}: median {median:.3} ms, 99% within {slow:.3}, worst {worst:.3}, of {count}; first {first:.3}"
            );
        }
    }
}
