//! Pictures with no window.

use super::device::Gpu;
use super::renderer::{Renderer, Stats};
use super::resources::{begin_pass, buffer, size_of_view, texture};
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::render::image::Image;
use crate::scene::Scene;

/// Renders scenes to a texture of its own.
///
/// ```
/// use vecmorph::prelude::*;
/// use vecmorph::render::{Gpu, Offscreen};
///
/// let square = Morph::new(Shape::from_toml("[[point]]\npath = 'M0 0H8V8H0Z'\nfill = 'red'")?);
/// let mut scene = Scene::new();
/// scene.draw(&square).at([4.0, 4.0]);
/// let image = Offscreen::new(&Gpu::new()?, [16, 16])?.render(&scene)?;
/// assert_eq!(image.pixel(8, 8), [255, 0, 0, 255]);
/// # Ok::<(), vecmorph::Error>(())
/// ```
pub struct Offscreen {
    gpu: Gpu,
    view: wgpu::TextureView,
    /// What draws the scenes.
    pub renderer: Renderer,
}

impl Offscreen {
    /// A target of `size` pixels.
    pub fn new(gpu: &Gpu, size: impl Into<UVec2>) -> Result<Self> {
        let size = size.into();
        gpu.check_size(size)?;
        let format = wgpu::TextureFormat::Rgba8Unorm;
        Ok(Self {
            gpu: gpu.clone(),
            view: texture(&gpu.device, size, format),
            renderer: Renderer::new(&gpu.device, &gpu.queue, format),
        })
    }

    /// Draws `scene` and reads it back. It fails rather than leave anything out.
    pub fn render(&mut self, scene: &Scene) -> Result<Image> {
        if let Some(cause) = self.submit(scene)?.left_out {
            return Err(Error::Limit(cause.into()));
        }
        self.gpu.read(self.view.texture())
    }

    /// Has the GPU draw `scene`, without waiting for it.
    pub fn submit(&mut self, scene: &Scene) -> Result<Stats> {
        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        let stats = self.renderer.upload(scene, size_of_view(&self.view))?;
        // In one submission, since Mesa's software driver holds up a second until it has drawn the first.
        self.renderer.draw_layers(&mut commands);
        self.renderer.draw(&mut begin_pass(&mut commands, &self.view, Some(scene.background)));
        self.gpu.queue.submit([commands.finish()]);
        self.gpu.check().map(|()| stats)
    }

    /// What it draws to: `Rgba8Unorm` with premultiplied alpha.
    pub fn texture(&self) -> &wgpu::Texture {
        self.view.texture()
    }
}

impl Gpu {
    pub(crate) fn check_size(&self, size: UVec2) -> Result<()> {
        Image::check_size(size)?;
        let most = self.device.limits().max_texture_dimension_2d;
        if size.max_element() > most {
            return Err(Error::Gpu(
                format!("this GPU draws at most {most} pixels a side; ask for a smaller picture"),
                None,
            ));
        }
        Ok(())
    }

    /// Reads back an `Rgba8Unorm` texture with premultiplied alpha.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Image> {
        let size = UVec2::new(texture.width(), texture.height());
        let row_bytes = (4 * size.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        // In bands, since the largest pictures are larger than a buffer can be.
        let band = ((64 << 20) / row_bytes).min(size.y);
        let buffer = buffer(&self.device, (row_bytes * band) as usize, wgpu::BufferUsages::MAP_READ);
        let mut image = Image::with_capacity(size);
        for y in (0..size.y).step_by(band as usize) {
            let height = band.min(size.y - y);
            let mut commands = self.device.create_command_encoder(&Default::default());
            commands.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo {
                    buffer: &buffer,
                    layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() },
                },
                wgpu::Extent3d { width: size.x, height, depth_or_array_layers: 1 },
            );
            self.queue.submit([commands.finish()]);
            buffer.map_async(wgpu::MapMode::Read, .., drop);
            self.finish()?;
            let bytes = buffer
                .get_mapped_range(..)
                .map_err(|error| Error::Gpu(format!("cannot read the picture back: {error}"), Some(error.into())))?;
            for row in bytes.chunks(row_bytes as usize).take(height as usize) {
                image.push_premultiplied(&row.as_chunks().0[..size.x as usize]);
            }
            drop(bytes);
            buffer.unmap();
        }
        Ok(image)
    }
}
