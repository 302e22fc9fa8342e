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
        let (_, adapter) = best_adapter(|descriptor| {
            let instance = wgpu::Instance::new(descriptor);
            Some(((), pollster::block_on(request_adapter(&instance, None))?))
        })?;
        Self::open(adapter)
    }

    /// Whether it is a driver that draws on the CPU, such as lavapipe.
    pub fn is_software(&self) -> bool {
        is_software(&self.adapter)
    }

    pub(crate) fn open(adapter: wgpu::Adapter) -> Result<Self> {
        pollster::block_on(Self::request(adapter))
    }

    pub(crate) async fn request(adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            Error::Gpu(
                format!(
                    "cannot open {}: {error}; try another driver with WGPU_BACKEND=gl or vulkan",
                    adapter.get_info().name
                ),
                Some(error.into()),
            )
        })?;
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

pub(crate) fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

/// Whether every texture of a shader ends up bound to one unit, and every uniform buffer likewise. wgpu takes
/// compute shaders to mean that GLSL can name bindings, which it cannot before OpenGL 4.2.
pub(crate) fn has_one_texture(device: &wgpu::Device) -> bool {
    let info = device.adapter_info();
    let version = info.driver_info.get(..3).and_then(|version| version.parse::<f32>().ok());
    let can_compute = device.limits().max_compute_workgroups_per_dimension > 0;
    info.backend == wgpu::Backend::Gl && can_compute && version.is_some_and(|version| version < 4.2)
}

pub(crate) async fn request_adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Option<wgpu::Adapter> {
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
    instance.request_adapter(&options).await.ok()
}

/// The best adapter that `find` gets from any kind of instance, with whatever else it made on the way.
pub(crate) fn best_adapter<T>(
    find: impl Fn(wgpu::InstanceDescriptor) -> Option<(T, wgpu::Adapter)>,
) -> Result<(T, wgpu::Adapter)> {
    let on = |backends| {
        let (flags, usual) = (wgpu::InstanceFlags::empty(), wgpu::InstanceDescriptor::new_without_display_handle());
        find(wgpu::InstanceDescriptor { backends, flags, ..usual }.with_env())
    };
    // Starting GL takes longer than a small picture does, so it is tried only if it has to be.
    let kinds = [wgpu::Backends::PRIMARY, wgpu::Backends::SECONDARY];
    let found = kinds.into_iter().take(if wgpu::Backends::from_env().is_some() { 1 } else { 2 }).filter_map(on);
    hardware_first(found, |(_, adapter)| is_software(adapter)).ok_or_else(|| {
        let advice = "install a Vulkan or OpenGL driver (on Debian or Ubuntu, mesa-vulkan-drivers, which needs no GPU)";
        Error::Gpu(format!("no graphics adapter found; {advice}"), None)
    })
}

/// The first that is hardware, without looking further; or else the first.
fn hardware_first<T>(mut found: impl Iterator<Item = T>, is_software: impl Fn(&T) -> bool) -> Option<T> {
    let first = found.next()?;
    Some(if is_software(&first) { found.find(|later| !is_software(later)).unwrap_or(first) } else { first })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hardware_is_taken_from_any_backend_before_software() {
        let best = |found: &[&'static str]| hardware_first(found.iter().copied(), |name| name.ends_with("pipe"));
        assert_eq!(best(&["lavapipe", "radeon on GL"]), Some("radeon on GL"));
        assert_eq!(best(&["radeon", "radeon on GL"]), Some("radeon"));
        assert_eq!(best(&["lavapipe", "llvmpipe"]), Some("lavapipe"));
        assert_eq!(best(&[]), None);
    }
}
