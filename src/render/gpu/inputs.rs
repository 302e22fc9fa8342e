//! Puts the uniforms and textures of materials and effects on the GPU, as their bind group 1.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wgpu::BindingResource;
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

use super::layout::InputsHeader;
use super::resources::{PICTURE, bind, bindings, buffer};
use crate::geom::Vec4;
use crate::limits::{TEXTURES, UNIFORMS};
use crate::shape::{Bitmap, Pixels, Shader, UniformValue};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const BOUND_BYTES: usize = size_of::<InputsHeader>() + UNIFORMS * size_of::<Vec4>();
/// A texture that is not used for this many frames is dropped.
const FRESH_FRAMES: u32 = 240;

pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let numbers = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: None,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    bindings(device, &[&[numbers, sampler][..], &[PICTURE; TEXTURES]].concat())
}

/// The ids of a shader's pictures, with 0 for none.
type Pictures = [u64; TEXTURES];

struct Texture {
    view: wgpu::TextureView,
    pixels: std::sync::Weak<Pixels>,
    last_frame: u32,
}

pub struct Inputs {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    white: Bitmap,
    blitter: Option<TextureBlitter>,
    buffer: wgpu::Buffer,
    bytes: Vec<u8>,
    /// For each shader of this frame, where its bytes start.
    slots: Vec<(u32, Pictures)>,
    textures: FxHashMap<u64, Texture>,
    groups: FxHashMap<Pictures, wgpu::BindGroup>,
    frame: u32,
}

impl Inputs {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout(device),
            sampler,
            white: Bitmap::from_rgba([1, 1], vec![[u8::MAX; 4]]).expect("it has one pixel"),
            blitter: None,
            buffer: buffer(device, BOUND_BYTES, wgpu::BufferUsages::UNIFORM),
            bytes: Vec::new(),
            slots: Vec::new(),
            textures: FxHashMap::default(),
            groups: FxHashMap::default(),
            frame: 0,
        }
    }

    /// Replaces what it holds. [`bind`](Self::bind) then takes an index into `shaders`.
    pub fn upload<'a>(&mut self, shaders: impl Iterator<Item = (InputsHeader, &'a Shader)>) {
        let (alignment, known) =
            (self.device.limits().min_uniform_buffer_offset_alignment as usize, self.textures.len());
        self.frame = self.frame.wrapping_add(1);
        self.textures
            .retain(|_, own| own.pixels.strong_count() > 0 && self.frame.wrapping_sub(own.last_frame) < FRESH_FRAMES);
        if self.textures.len() < known {
            self.groups.clear();
        }
        self.bytes.clear();
        self.slots.clear();
        let white = self.texture(&self.white.clone());
        for (header, shader) in shaders {
            let (start, mut pictures, mut count) = (self.bytes.len().next_multiple_of(alignment), [white; TEXTURES], 0);
            self.bytes.resize(start, 0);
            self.bytes.extend(bytemuck::bytes_of(&header));
            for uniform in shader.uniforms() {
                match &uniform.value {
                    UniformValue::Numbers(numbers) => self.bytes.extend(bytemuck::bytes_of(numbers)),
                    UniformValue::Texture(bitmap) => {
                        pictures[count] = bitmap.as_ref().map_or(white, |bitmap| self.texture(bitmap));
                        count += 1;
                    }
                }
            }
            self.slots.push((start as u32, pictures));
        }
        if (self.bytes.len() + BOUND_BYTES) as u64 > self.buffer.size() {
            self.buffer =
                buffer(&self.device, (self.bytes.len() + BOUND_BYTES).next_power_of_two(), wgpu::BufferUsages::UNIFORM);
            self.groups.clear();
        }
        if !self.bytes.is_empty() {
            self.queue.write_buffer(&self.buffer, 0, &self.bytes);
        }
        for (_, pictures) in &self.slots {
            self.groups.entry(*pictures).or_insert_with(|| {
                let numbers = wgpu::BufferBinding {
                    buffer: &self.buffer,
                    offset: 0,
                    size: wgpu::BufferSize::new(BOUND_BYTES as u64),
                };
                let textures = pictures.iter().map(|id| BindingResource::TextureView(&self.textures[id].view));
                let first = [BindingResource::Buffer(numbers), BindingResource::Sampler(&self.sampler)];
                bind(&self.device, &self.layout, first.into_iter().chain(textures))
            });
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, shader: usize) {
        let (start, pictures) = &self.slots[shader];
        pass.set_bind_group(1, &self.groups[pictures], &[*start]);
    }

    /// Makes sure that there is a texture of `bitmap`, and gives its id.
    fn texture(&mut self, bitmap: &Bitmap) -> u64 {
        let (most, mut shown) = (self.device.limits().max_texture_dimension_2d, bitmap.size().as_vec2());
        while bitmap.level(shown).size.max_element() > most {
            shown /= 2.0;
        }
        let pixels = bitmap.level(shown);
        match self.textures.get_mut(&pixels.id) {
            Some(known) => known.last_frame = self.frame,
            None => {
                let texture =
                    Texture { view: self.send(pixels), pixels: Arc::downgrade(pixels), last_frame: self.frame };
                self.textures.insert(pixels.id, texture);
            }
        }
        pixels.id
    }

    /// A new texture of `pixels`, with all its smaller levels.
    fn send(&mut self, pixels: &Pixels) -> wgpu::TextureView {
        let size = wgpu::Extent3d { width: pixels.size.x, height: pixels.size.y, depth_or_array_layers: 1 };
        let levels = size.max_mips(wgpu::TextureDimension::D2);
        let texture = super::resources::texture_with_levels(&self.device, pixels.size, FORMAT, levels);
        let rows = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.width), ..Default::default() };
        self.queue.write_texture(texture.as_image_copy(), pixels.rgba.as_flattened(), rows, size);
        if levels > 1 {
            let builder = || TextureBlitterBuilder::new(&self.device, FORMAT).sample_type(wgpu::FilterMode::Linear);
            let blitter = self.blitter.get_or_insert_with(|| builder().build());
            let level = |base_mip_level| {
                texture.create_view(&wgpu::TextureViewDescriptor {
                    base_mip_level,
                    mip_level_count: Some(1),
                    ..Default::default()
                })
            };
            let mut commands = self.device.create_command_encoder(&Default::default());
            (1..levels)
                .for_each(|smaller| blitter.copy(&self.device, &mut commands, &level(smaller - 1), &level(smaller)));
            self.queue.submit([commands.finish()]);
        }
        texture.create_view(&Default::default())
    }
}
