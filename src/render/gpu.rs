//! Finds a graphics adapter, for programs that do not have one of their own.

use crate::error::{Error, Result};

/// An open graphics device. `WGPU_BACKEND` and `WGPU_POWER_PREF` steer the choice.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// What it runs on.
    pub adapter: wgpu::Adapter,
    /// The device, with the adapter's full limits.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the best adapter, with no window.
    pub fn new() -> Result<Self> {
        Self::on_any_backend(|descriptor| Self::open(&wgpu::Instance::new(descriptor), None))
    }

    /// Starting GL takes longer than a small picture does, so it is tried only if it has to be.
    pub(crate) fn on_any_backend<T>(open: impl Fn(wgpu::InstanceDescriptor) -> Result<T>) -> Result<T> {
        let on = |backends| {
            let flags = wgpu::InstanceFlags::empty();
            open(
                wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }
                    .with_env(),
            )
        };
        on(wgpu::Backends::PRIMARY).or_else(|_| on(wgpu::Backends::SECONDARY))
    }

    pub(crate) fn no_adapter() -> Error {
        let advice = "install a Vulkan or OpenGL driver (on Debian or Ubuntu, mesa-vulkan-drivers, which needs no GPU)";
        Error::Gpu(format!("no graphics adapter found; {advice}"))
    }

    pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Self::no_adapter())?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
            Error::Gpu(format!(
                "cannot open {}: {error}; try another driver with WGPU_BACKEND=gl or vulkan",
                adapter.get_info().name
            ))
        })?;
        Ok(Self { adapter, device, queue })
    }

    /// Waits until all submitted work is done.
    pub fn finish(&self) -> Result<()> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map(drop)
            .map_err(|error| Error::Gpu(format!("the GPU stopped: {error}")))
    }
}
