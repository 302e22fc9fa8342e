//! vecmorph inside someone else's window, device and render pass, which here is multisampled and has
//! a depth buffer. `host.rs` has the part that matters.
//!
//! `cargo run --release --example embed`

mod host;

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use host::Host;
use vecmorph::render::Target;
use vecmorph::wgpu;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    host: Host,
    start: Instant,
}

impl Screen {
    fn open(events: &ActiveEventLoop) -> Result<Self, Box<dyn Error>> {
        let attributes = Window::default_attributes()
            .with_title("Embedded")
            .with_inner_size(winit::dpi::LogicalSize::new(1000, 500));
        let window = Arc::new(events.create_window(attributes)?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
            events.owned_display_handle(),
        )));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let config = surface.get_default_config(&adapter, 0, 0).ok_or("the GPU cannot draw to this window")?;
        let target = Target { format: config.format, samples: 4, depth: Some(wgpu::TextureFormat::Depth32Float) };
        Ok(Self {
            host: Host::new(&device, &queue, target)?,
            window,
            surface,
            config,
            device,
            queue,
            start: Instant::now(),
        })
    }

    fn redraw(&mut self) -> Result<(), Box<dyn Error>> {
        let size = self.window.inner_size();
        let size = (size.width.max(1), size.height.max(1));
        if size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.device, &self.config);
        }
        match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => {
                self.host.draw(&frame.texture.create_view(&Default::default()), self.start.elapsed().as_secs_f32())?;
                self.queue.present(frame);
            }
            _ => self.config.width = 0,
        }
        self.window.request_redraw();
        Ok(())
    }
}

struct Program(Result<Option<Screen>, Box<dyn Error>>);

impl ApplicationHandler for Program {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Screen::open(events).map(Some).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = match (&mut self.0, event) {
            (Ok(Some(screen)), WindowEvent::RedrawRequested) => screen.redraw().err().map(Err),
            (_, WindowEvent::CloseRequested) => Some(Ok(None)),
            _ => None,
        };
        if let Some(outcome) = outcome {
            self.0 = outcome;
            events.exit();
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut program = Program(Ok(None));
    EventLoop::new()?.run_app(&mut program)?;
    program.0.map(drop)
}
