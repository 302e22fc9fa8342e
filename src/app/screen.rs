//! Chooses the back end for a window, and replaces it if its GPU is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::cpu_painter::CpuPainter;
use super::framebuffer::Framebuffer;
use super::game::Game;
use super::runner::Runner;
use super::swapchain::{Candidate, Swapchain};
use crate::error::{Error, Result};
use crate::render::gpu::device::is_software;
use crate::render::{Backend, Gpu};

/// A GPU that fails again sooner than this is given up.
const LEAST_LIFE: Duration = Duration::from_secs(5);

pub struct Screen {
    /// `None` only while it is replaced, since a window has room for one surface.
    presenter: Option<Presenter>,
    pub window: Arc<Window>,
    display: OwnedDisplayHandle,
    backend: Backend,
    /// Whether a material has been drawn, for which even a software GPU is better than none.
    takes_any_gpu: bool,
    /// When the GPU was last opened again.
    recovered: Option<Instant>,
}

enum Presenter {
    Gpu(Box<Swapchain>),
    Cpu(Box<Framebuffer>),
}

impl Screen {
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle, backend: Backend) -> Result<Self> {
        let screen = Self { presenter: None, window, display, backend, takes_any_gpu: false, recovered: None };
        Ok(Self { presenter: Some(screen.choose()?), ..screen })
    }

    fn choose(&self) -> Result<Presenter> {
        if self.backend == Backend::Cpu {
            return self.on_cpu(Gpu::new);
        }
        match Candidate::find(&self.window, &self.display) {
            Ok(found) if self.backend == Backend::Auto && !self.takes_any_gpu && is_software(&found.adapter) => {
                let adapter = found.into_adapter();
                self.on_cpu(|| Gpu::open(adapter))
            }
            Ok(found) => match pollster::block_on(Swapchain::new(self.window.clone(), found)) {
                Ok(swapchain) => Ok(Presenter::Gpu(swapchain.into())),
                Err(error) => self.give_up_gpu(error),
            },
            Err(error) if self.backend == Backend::Auto => self.on_cpu(|| Err(error)),
            Err(error) => Err(error),
        }
    }

    fn on_cpu(&self, open_gpu: impl FnOnce() -> Result<Gpu> + Send + 'static) -> Result<Presenter> {
        Ok(Presenter::Cpu(Framebuffer::new(&self.window, self.display.clone(), CpuPainter::new(open_gpu)?)?.into()))
    }

    /// Goes on without a GPU that does not work, unless it was asked for.
    fn give_up_gpu(&self, error: Error) -> Result<Presenter> {
        if self.backend == Backend::Gpu {
            return Err(error);
        }
        log::warn!("drawing on the CPU alone: {error}");
        self.on_cpu(|| Err(error))
    }

    /// Draws and presents a frame. False if the window cannot be shown just now.
    pub fn show(&mut self, runner: &mut Runner<dyn Game + '_>, frame_ms: Option<f32>) -> Result<bool> {
        let (shown, gpu) = match &mut self.presenter {
            Some(Presenter::Gpu(swapchain)) => {
                runner.timings.set_backend(Some(swapchain.painter.gpu()));
                (swapchain.show(runner, frame_ms), Some(swapchain.painter.gpu()))
            }
            Some(Presenter::Cpu(framebuffer)) => {
                runner.timings.set_backend(None);
                (framebuffer.show(runner, frame_ms), framebuffer.painter.gpu())
            }
            None => return Ok(false),
        };
        let loss = gpu.map(Gpu::check).and_then(Result::err);
        if loss.is_none() && !(matches!(self.presenter, Some(Presenter::Cpu(_))) && runner.wants_gpu()) {
            return shown;
        }
        #[cfg(feature = "egui")]
        {
            // egui sends each texture only once.
            runner.overlay = Default::default();
        }
        if let Some(loss) = loss {
            return self.recover(loss).map(|()| false);
        }
        (self.presenter, self.takes_any_gpu, runner.may_take_gpu) = (None, true, false);
        self.presenter = Some(self.choose()?);
        self.show(runner, frame_ms)
    }

    /// Opens the GPU afresh, as after its driver restarts.
    fn recover(&mut self, loss: Error) -> Result<()> {
        self.presenter = None;
        let is_hopeless = self.recovered.replace(Instant::now()).is_some_and(|last| last.elapsed() < LEAST_LIFE);
        self.presenter = Some(if is_hopeless { self.give_up_gpu(loss) } else { self.choose() }?);
        Ok(())
    }
}
