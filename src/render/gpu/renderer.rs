//! Draws scenes inside anyone's render pass. It never creates a device, clears or submits.

use super::atlas::Atlas;
use super::encode::Encoder;
use super::pipeline::{Pipelines, Target};
use super::resources::buffer;
use super::{cache, layout};
use crate::bake::packed::CHUNK_VERTICES;
use crate::display::DisplayList;
use crate::error::{Error, Result};
use crate::geom::{UVec2, vec2};
use crate::scene::Scene;

/// What it took to prepare a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Instances that were off screen or invisible.
    pub culled: usize,
    /// Vertices that the shader runs for.
    pub vertices: usize,
    /// Parts that were tessellated for this frame alone, since no baked mesh covers their blend.
    pub tessellated: usize,
    /// Bytes sent to the GPU, newly baked meshes included.
    pub uploaded_bytes: usize,
    /// Why some part is missing from the picture, if any is.
    pub left_out: Option<&'static str>,
}

/// Draws scenes into one kind of [`Target`]: [`prepare`](Self::prepare), then [`draw`](Self::draw).
///
/// It holds one prepared frame, so two views in one submission take two renderers. Output has
/// premultiplied alpha.
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    encoder: Encoder,
    pipelines: Pipelines,
    pipeline: Option<wgpu::RenderPipeline>,
    globals: wgpu::Buffer,
    size: UVec2,
    chunks: wgpu::Buffer,
    meshes: Atlas,
    draws: Atlas,
    bind_group: wgpu::BindGroup,
    list: DisplayList,
}

impl Renderer {
    /// A renderer for passes like `target`, which may be just a texture format.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: impl Into<Target>) -> Self {
        let pipelines = Pipelines::new(device, target.into());
        let globals = buffer(device, size_of::<layout::Globals>(), wgpu::BufferUsages::UNIFORM);
        let (meshes, draws) = (Atlas::new(device, 1), Atlas::new(device, 1));
        Self {
            device: device.clone(),
            queue: queue.clone(),
            encoder: Encoder::new(),
            bind_group: pipelines.bind(device, &globals, &meshes, &draws),
            pipelines,
            pipeline: None,
            globals,
            size: UVec2::ZERO,
            chunks: buffer(device, 1024, wgpu::BufferUsages::VERTEX),
            meshes,
            draws,
            list: DisplayList::new(UVec2::ZERO),
        }
    }

    /// Sets how many of the target's pixels make one of a scene's: a display's scale factor.
    pub fn set_pixel_scale(&mut self, scale: f32) {
        self.list.pixel_scale = scale;
    }

    /// Whether moving outlines are baked for reuse, as they are at first. For a single picture it
    /// is quicker to tessellate just the blend that it shows.
    pub fn set_baking(&mut self, bakes: bool) {
        self.encoder.cache.bakes = bakes;
    }

    /// Uploads `scene` for a viewport of `size` pixels. Fails only if all of it is too large for the
    /// GPU. A single part that cannot be tessellated is left out, and that is logged.
    pub fn prepare(&mut self, scene: &Scene, size: impl Into<UVec2>) -> Result<Stats> {
        let mut list = std::mem::take(&mut self.list);
        list.size = size.into();
        scene.resolve(&mut list);
        let stats = self.prepare_list(&list);
        self.list = list;
        stats
    }

    /// As [`prepare`](Self::prepare), for a scene that is already resolved.
    pub fn prepare_list(&mut self, list: &DisplayList) -> Result<Stats> {
        let (size, last_refusal) = (list.size, self.encoder.cache.refusal);
        self.pipeline = None;
        self.encoder.encode(list);
        let Encoder { cache, draws, chunks, needs, .. } = &mut self.encoder;
        let (mesh_texels, chunk_bytes) = (cache.store.len() + cache.transient.len(), size_of_val(&chunks[..]));
        let most_bytes = self.device.limits().max_buffer_size.try_into().unwrap_or(usize::MAX);
        if mesh_texels.max(draws.len()) > Atlas::capacity(&self.device).min(most_bytes / 16) || chunk_bytes > most_bytes
        {
            cache.refusal = Some(cache::TOO_LARGE);
            return Err(Error::Limit(cache::TOO_LARGE.into()));
        }
        if let Some(refusal) = cache.refusal.filter(|_| last_refusal.is_none()) {
            log::warn!("something is left out of the picture: {refusal}");
        }

        // Whole rows go up in one copy.
        if draws.len() > layout::ATLAS_WIDTH as usize {
            draws.resize(draws.len().next_multiple_of(layout::ATLAS_WIDTH as usize), [0; 4]);
        }
        let new_meshes = self.meshes.reserve(&self.device, mesh_texels);
        if new_meshes | self.draws.reserve(&self.device, draws.len()) {
            self.bind_group = self.pipelines.bind(&self.device, &self.globals, &self.meshes, &self.draws);
        }
        if chunk_bytes as u64 > self.chunks.size() {
            self.chunks =
                buffer(&self.device, chunk_bytes.next_power_of_two().min(most_bytes), wgpu::BufferUsages::VERTEX);
        }
        if std::mem::replace(&mut self.size, size) != size {
            let globals = layout::Globals { to_clip: (vec2(2.0, -2.0) / size.as_vec2()).into(), padding: [0.0; 2] };
            self.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));
        }
        let fresh = if new_meshes { 0 } else { cache.uploaded };
        cache.uploaded = cache.store.len();
        let uploaded_bytes = self.meshes.write(&self.queue, fresh, &cache.store[fresh..])
            + self.meshes.write(&self.queue, cache.store.len(), &cache.transient)
            + self.draws.write(&self.queue, 0, draws)
            + chunk_bytes;
        if !chunks.is_empty() {
            self.queue.write_buffer(&self.chunks, 0, bytemuck::cast_slice(chunks));
            self.pipeline = Some(self.pipelines.get(&self.device, *needs));
        }
        Ok(Stats {
            culled: list.culled,
            left_out: cache.refusal,
            vertices: chunks.len() * CHUNK_VERTICES as usize,
            tessellated: cache.transient_count,
            uploaded_bytes,
        })
    }

    /// Records the prepared scene into `pass`, over whatever is there, filling its viewport.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.draw_chunks(pass, 0..self.encoder.chunks.len());
    }

    /// Records only what came before [`Scene::start_hud`], for [`Effects`](crate::render::Effects) to work on.
    pub fn draw_under_hud(&self, pass: &mut wgpu::RenderPass) {
        self.draw_chunks(pass, 0..self.encoder.hud);
    }

    /// Records only what came after [`Scene::start_hud`].
    pub fn draw_hud(&self, pass: &mut wgpu::RenderPass) {
        self.draw_chunks(pass, self.encoder.hud..self.encoder.chunks.len());
    }

    fn draw_chunks(&self, pass: &mut wgpu::RenderPass, chunks: std::ops::Range<usize>) {
        let Some(pipeline) = self.pipeline.as_ref().filter(|_| !chunks.is_empty()) else { return };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_vertex_buffer(0, self.chunks.slice((chunks.start * size_of::<layout::Chunk>()) as u64..));
        pass.draw(0..CHUNK_VERTICES, 0..chunks.len() as u32);
    }
}
