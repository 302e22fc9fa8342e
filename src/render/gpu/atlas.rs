//! A long list of texels, wrapped into the rows of a texture that grows as needed.

use super::layout::ATLAS_WIDTH;
use crate::bake::packed::Texel;

const WIDTH: usize = ATLAS_WIDTH as usize;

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
    pub fn capacity(device: &wgpu::Device) -> usize {
        WIDTH * device.limits().max_texture_dimension_2d as usize
    }

    /// Makes room for `texels`. True if that took a new texture, which is empty.
    pub fn reserve(&mut self, device: &wgpu::Device, texels: usize) -> bool {
        let rows = texels.div_ceil(WIDTH);
        let grows = rows > self.texture.height() as usize;
        if grows {
            *self = Self::new(device, rows.next_power_of_two().min(Self::capacity(device) / WIDTH) as u32);
        }
        grows
    }

    /// Writes `texels` from `start` on, and gives their size in bytes.
    pub fn write(&self, queue: &wgpu::Queue, mut start: usize, mut texels: &[Texel]) -> usize {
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
