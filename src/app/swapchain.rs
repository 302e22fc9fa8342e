//! Shows the GPU back end's frames in a window, and copes with a surface that is resized or lost.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture as Acquired;
use wgpu::util::TextureBlitter;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::game::Game;
use super::gpu_painter::GpuPainter;
use super::runner::Runner;
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::render::Gpu;
use crate::render::gpu::device::request_adapter;
use crate::render::gpu::resources::texture;

const READABLE: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Swapchain {
    window: Arc<Window>,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    /// Its size is zero while it is yet to be applied.
    config: wgpu::SurfaceConfiguration,
    pub painter: GpuPainter,
    /// For a video: to the window, and to a texture that can be read.
    blitters: Option<[TextureBlitter; 2]>,
}

/// The best adapter for a window, not yet opened.
pub struct Candidate {
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    pub adapter: wgpu::Adapter,
}

fn create_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance
        .create_surface(window.clone())
        .map_err(|error| Error::Window(format!("cannot draw to the window: {error}"), Some(error.into())))
}

impl Candidate {
    async fn request(
        descriptor: wgpu::InstanceDescriptor,
        window: &Arc<Window>,
        display: &OwnedDisplayHandle,
    ) -> Option<Self> {
        let instance = wgpu::Instance::new(descriptor.with_display_handle(Box::new(display.clone())));
        let surface = create_surface(&instance, window).ok()?;
        let adapter = request_adapter(&instance, Some(&surface)).await?;
        Some(Self { instance, surface, adapter })
    }

    #[cfg(not(on_page))]
    pub fn find(window: &Arc<Window>, display: &OwnedDisplayHandle) -> Result<Self> {
        let request = |descriptor| pollster::block_on(Self::request(descriptor, window, display));
        let with_adapter = |Self { instance, surface, adapter }| ((instance, surface), adapter);
        let ((instance, surface), adapter) =
            crate::render::gpu::device::best_adapter(|descriptor| request(descriptor).map(with_adapter))?;
        Ok(Self { instance, surface, adapter })
    }

    #[cfg(on_page)]
    pub async fn among(backends: wgpu::Backends, window: &Arc<Window>, display: &OwnedDisplayHandle) -> Result<Self> {
        let descriptor =
            wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let found = Self::request(descriptor, window, display).await;
        found.ok_or_else(|| Error::Gpu("this browser has neither WebGPU nor WebGL2".into(), None))
    }

    /// Lets go of the window, for something else to draw to it.
    #[cfg(not(on_page))]
    pub fn into_adapter(self) -> wgpu::Adapter {
        self.adapter
    }
}

impl Swapchain {
    pub async fn new(window: Arc<Window>, Candidate { instance, surface, adapter }: Candidate) -> Result<Self> {
        let gpu = Gpu::request(adapter).await?;
        let mut config = surface
            .get_default_config(&gpu.adapter, 0, 0)
            .ok_or_else(|| Error::Window("the GPU cannot draw to this window".into(), None))?;
        // Colours are composited as they are, without linearising, so the view must not be sRGB.
        let plain = config.format.remove_srgb_suffix();
        let can_view =
            gpu.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::SURFACE_VIEW_FORMATS);
        if surface.get_capabilities(&gpu.adapter).formats.contains(&plain) {
            config.format = plain;
        } else if can_view {
            config.view_formats = vec![plain];
        }
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let painter = GpuPainter::new(gpu, *config.view_formats.first().unwrap_or(&config.format));
        Ok(Self { window, instance, surface, config, painter, blitters: None })
    }

    /// Draws and presents a frame. False if the window cannot be shown just now.
    pub fn show(&mut self, runner: &mut Runner<dyn Game + '_>, frame_ms: Option<f32>) -> Result<bool> {
        let gpu = self.painter.gpu().clone();
        let most = gpu.device.limits().max_texture_dimension_2d;
        let size = self.window.inner_size();
        let size = (size.width.min(most), size.height.min(most));
        if size.0 == 0 || size.1 == 0 {
            return Ok(false);
        }
        if size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&gpu.device, &self.config);
        }
        let acquired = self.surface.get_current_texture();
        if !matches!(acquired, Acquired::Success(_) | Acquired::Timeout | Acquired::Occluded) {
            self.config.width = 0;
            // If the device is what was lost, only this makes it say so.
            let _ = gpu.device.poll(wgpu::PollType::Poll);
        }
        let texture = match acquired {
            Acquired::Success(texture) | Acquired::Suboptimal(texture) => texture,
            Acquired::Lost => {
                return create_surface(&self.instance, &self.window)
                    .map(|surface| self.surface = surface)
                    .map(|()| false);
            }
            Acquired::Timeout | Acquired::Occluded | Acquired::Outdated | Acquired::Validation => return Ok(false),
        };
        let view = texture.texture.create_view(&wgpu::TextureViewDescriptor {
            format: self.config.view_formats.first().copied(),
            ..Default::default()
        });
        match runner.video {
            Some(_) => self.paint_for_video(runner, frame_ms, &view)?,
            None => self.painter.paint(runner, frame_ms, &view)?,
        }
        self.window.pre_present_notify();
        gpu.queue.present(texture);
        Ok(true)
    }

    /// Paints a texture of its own first, since not every surface can be read back.
    fn paint_for_video(
        &mut self,
        runner: &mut Runner<dyn Game + '_>,
        frame_ms: Option<f32>,
        to: &wgpu::TextureView,
    ) -> Result<()> {
        let (gpu, format) =
            (self.painter.gpu().clone(), *self.config.view_formats.first().unwrap_or(&self.config.format));
        let size = UVec2::new(self.config.width, self.config.height);
        // Pixels are read in this order whatever the window's own, and encoded just as they are there.
        let readable = if format.is_srgb() { READABLE.add_srgb_suffix() } else { READABLE };
        let [painted, read] = [format, readable].map(|format| texture(&gpu.device, size, format));
        self.painter.paint(runner, frame_ms, &painted)?;
        let blitters = self
            .blitters
            .get_or_insert_with(|| [format, readable].map(|format| TextureBlitter::new(&gpu.device, format)));
        let mut commands = gpu.device.create_command_encoder(&Default::default());
        for (blitter, target) in blitters.iter().zip([to, &read]) {
            blitter.copy(&gpu.device, &mut commands, &painted, target);
        }
        gpu.queue.submit([commands.finish()]);
        runner.add_to_video(|| gpu.read(read.texture()))
    }
}
