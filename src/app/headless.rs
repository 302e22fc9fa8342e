//! Runs a game with no window, as fast as it can go.

use super::cpu_painter::CpuPainter;
use super::game::Game;
use super::gpu_painter::GpuPainter;
use super::runner::Runner;
use super::timings::Phase;
use crate::error::Result;
use crate::render::gpu::resources::texture;
use crate::render::{Backend, Gpu, Image};

/// How long before a screenshot effects with memory start to be drawn.
const MEMORY_SECONDS: f64 = 0.6;
/// `--timings` paints about this many frames of a long run, spread over it.
const TIMED_FRAMES: f64 = 300.0;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub fn run(runner: &mut Runner<dyn Game + '_>, backend: Backend) -> Result<()> {
    let (mut painter, screenshot) = (HeadlessPainter::new(backend)?, runner.app.options.screenshot.clone());
    let (gpu, has_memory) = (painter.gpu().cloned(), runner.app.effects.iter().any(|effect| effect.get().has_memory()));
    runner.timings.set_backend(gpu.as_ref());
    let (has_video, is_timed) = (runner.video.is_some(), runner.app.options.timings);
    let mut timed_at = f64::INFINITY;
    let timing_gap = runner.seconds_left().unwrap_or(0.0) / TIMED_FRAMES;
    while !runner.finished {
        let started = runner.timings.start();
        if has_video {
            runner.advance(0.0)
        } else {
            runner.tick()
        }
        let left = runner.seconds_left().unwrap_or(0.0);
        let is_remembered = has_memory && screenshot.is_some() && left <= MEMORY_SECONDS;
        let screenshot = screenshot.as_ref().filter(|_| runner.finished);
        if has_video || screenshot.is_some() || is_remembered || is_timed && timed_at - left >= timing_gap {
            let picture = painter.picture(runner)?;
            runner.timings.add(Phase::Frame, started);
            screenshot.map_or(Ok(()), |path| picture.save_png(path))?;
            runner.add_to_video(|| Ok(picture))?;
            timed_at = left;
        } else if runner.app.needs_gpu {
            // What an app computes on the GPU moves on only with its frames.
            runner.draw(None, gpu.as_ref());
            gpu.as_ref().map_or(Ok(()), Gpu::finish)?;
        }
    }
    runner.finish()
}

/// Paints frames that no window shows.
pub enum HeadlessPainter {
    Gpu(Box<GpuPainter>),
    Cpu(Box<CpuPainter>),
}

impl HeadlessPainter {
    pub fn new(backend: Backend) -> Result<Self> {
        Ok(match backend {
            Backend::Gpu => Self::Gpu(GpuPainter::new(Gpu::new()?, FORMAT).into()),
            Backend::Auto | Backend::Cpu => Self::Cpu(CpuPainter::new(Gpu::new)?.into()),
        })
    }

    /// That of the GPU back end.
    fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Gpu(painter) => Some(painter.gpu()),
            Self::Cpu(_) => None,
        }
    }

    /// The runner's present frame, at the size that its game sees.
    pub fn picture(&mut self, runner: &mut Runner<dyn Game + '_>) -> Result<Image> {
        let size = runner.seen_size().round().as_uvec2();
        match self {
            Self::Gpu(painter) => {
                painter.gpu().check_size(size)?;
                let target = texture(&painter.gpu().device, size, FORMAT);
                painter.paint(runner, None, &target)?;
                painter.gpu().read(target.texture())
            }
            Self::Cpu(painter) => {
                if let Some(painted) = painter.paint(runner, None, size)? {
                    return Ok(painted.into_image());
                }
                runner.may_take_gpu = false;
                Self::new(Backend::Gpu).map_or_else(|error| log::warn!("{error}"), |on_gpu| *self = on_gpu);
                runner.timings.set_backend(self.gpu());
                self.picture(runner)
            }
        }
    }
}
