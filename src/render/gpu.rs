//! Finds a graphics adapter, for programs that do not have one of their own.

use std::sync::{Arc, OnceLock};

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
    /// Why the device can no longer be used.
    failure: Arc<OnceLock<String>>,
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
        Error::Gpu(format!("no graphics adapter found; {advice}"), None)
    }

    pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Self::no_adapter())?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
            Error::Gpu(
                format!(
                    "cannot open {}: {error}; try another driver with WGPU_BACKEND=gl or vulkan",
                    adapter.get_info().name
                ),
                Some(error.into()),
            )
        })?;
        if adapter.get_info().device_type == wgpu::DeviceType::Cpu {
            // A software driver allocates tens of megabytes a frame. Once glibc has freed one block this
            // large, it keeps such memory, and spares each frame the faults of getting it back.
            drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
        }
        let failure = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, cause| _ = on_loss.set(format!("the device was lost. {cause}")));
        // Calls on a lost device can fail before the loss is reported, so no error may panic.
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        Ok(Self { adapter, device, queue, failure })
    }

    /// Fails once the device has been lost, has run out of memory, or has refused a call.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Gpu(format!("the GPU stopped: {}", cause.trim()), None)))
    }

    /// Waits until all submitted work is done.
    pub fn finish(&self) -> Result<()> {
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        polled.map(drop).map_err(|error| Error::Gpu(format!("the GPU stopped: {error}"), Some(error.into())))
    }
}
