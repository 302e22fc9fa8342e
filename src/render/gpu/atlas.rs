//! A long list of texels, wrapped into the rows of a texture that grows as needed.

use super::cache::{Cache, TOO_LARGE};
use super::layout::ATLAS_WIDTH;
use super::resources::{buffer, size_of_view};
use crate::bake::packed::Texel;
use crate::error::{Error, Result};

const WIDTH: usize = ATLAS_WIDTH as usize;

/// What [`Atlas::upload`] did.
pub struct Upload {
    /// Where the draws start.
    pub draws: u32,
    /// Where the spare rows after them start.
    pub spare: u32,
    pub bytes: usize,
    /// Whether that took a new texture.
    pub is_new: bool,
}

pub struct Atlas {
    texture: wgpu::Texture,
}

impl Atlas {
    pub fn new(device: &wgpu::Device, rows: u32) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("vecmorph data"),
            size: wgpu::Extent3d { width: ATLAS_WIDTH, height: rows, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Self { texture }
    }

    pub fn view(&self) -> wgpu::TextureView {
        self.texture.create_view(&Default::default())
    }

    /// The most texels that an atlas on `device` can hold.
    fn capacity(device: &wgpu::Device) -> usize {
        let limits = device.limits();
        (WIDTH * limits.max_texture_dimension_2d as usize)
            .min((limits.max_buffer_size / 16).try_into().unwrap_or(usize::MAX))
    }

    /// Sends the meshes that are new, and `draws` after them. It grows as needed, and to leave some `spare_rows`.
    pub fn upload(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        cache: &mut Cache,
        draws: &mut Vec<Texel>,
        spare_rows: usize,
    ) -> Result<Upload> {
        // Whole rows go up in one copy.
        if draws.len() > WIDTH {
            draws.resize(draws.len().next_multiple_of(WIDTH), [0; 4]);
        }
        let start = (cache.store.len() + cache.transient.len()).next_multiple_of(WIDTH);
        let spare = (start + draws.len()).next_multiple_of(WIDTH);
        let (rows, most_rows) = (spare / WIDTH + spare_rows, Self::capacity(device) / WIDTH);
        if rows > most_rows {
            cache.refusal = Some(TOO_LARGE);
            return Err(Error::Limit(TOO_LARGE.into()));
        }
        let is_new = rows > self.texture.height() as usize;
        if is_new {
            (*self, cache.uploaded) = (Self::new(device, rows.next_power_of_two().min(most_rows) as u32), 0);
        }
        let fresh = std::mem::replace(&mut cache.uploaded, cache.store.len());
        let bytes = self.write(queue, fresh, &cache.store[fresh..])
            + self.write(queue, cache.store.len(), &cache.transient)
            + self.write(queue, start, draws);
        Ok(Upload { draws: start as u32, spare: spare as u32, bytes, is_new })
    }

    /// The rows that the pixels of `picture` fill.
    pub fn rows_for(picture: &wgpu::TextureView) -> usize {
        (size_of_view(picture).element_product() as usize).div_ceil(4 * WIDTH)
    }

    /// Records a copy of `picture`, whose width is a multiple of 64, to the rows from `start` on.
    pub fn copy_in(
        &self,
        device: &wgpu::Device,
        commands: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        start: u32,
    ) {
        let (rows, row_bytes, size) = (Self::rows_for(picture), WIDTH * size_of::<Texel>(), picture.texture().size());
        let buffer = &buffer(device, rows * row_bytes, wgpu::BufferUsages::COPY_SRC);
        let in_rows = |bytes| wgpu::TexelCopyBufferInfo {
            buffer,
            layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes), ..Default::default() },
        };
        commands.copy_texture_to_buffer(picture.texture().as_image_copy(), in_rows(4 * size.width), size);
        commands.copy_buffer_to_texture(
            in_rows(row_bytes as u32),
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: start / ATLAS_WIDTH, z: 0 },
                ..self.texture.as_image_copy()
            },
            wgpu::Extent3d { width: ATLAS_WIDTH, height: rows as u32, depth_or_array_layers: 1 },
        );
    }

    /// Writes `texels` from `start` on, and gives their size in bytes.
    fn write(&self, queue: &wgpu::Queue, mut start: usize, mut texels: &[Texel]) -> usize {
        let bytes = size_of_val(texels);
        // The end of a row, whole rows, and the start of a row.
        while !texels.is_empty() {
            let (x, y) = (start % WIDTH, start / WIDTH);
            let width = texels.len().min(WIDTH - x);
            let height = if width == WIDTH { texels.len() / WIDTH } else { 1 };
            let (block, rest) = texels.split_at(width * height);
            queue.write_texture(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x: x as u32, y: y as u32, z: 0 },
                    ..self.texture.as_image_copy()
                },
                bytemuck::cast_slice(block),
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some((width * size_of::<Texel>()) as u32),
                    ..Default::default()
                },
                wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 },
            );
            (start, texels) = (start + block.len(), rest);
        }
        bytes
    }
}
