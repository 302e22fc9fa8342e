//! Draws scenes inside anyone's render pass. It never creates a device, clears or submits.

use std::ops::Range;

use super::atlas::Atlas;
use super::crowds::Crowds;
use super::encode::{Encoder, Purpose};
use super::pipeline::{Pipelines, Target, Variant};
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
    /// What that buffer holds.
    written: layout::Globals,
    chunks: wgpu::Buffer,
    data: Atlas,
    bind_group: wgpu::BindGroup,
    list: DisplayList,
    crowds: Crowds,
    /// The first chunk of the scene's HUD.
    hud: usize,
}

impl Renderer {
    /// A renderer for passes like `target`, which may be just a texture format.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: impl Into<Target>) -> Self {
        let pipelines = Pipelines::new(device, target.into());
        let globals = buffer(device, size_of::<layout::Globals>(), wgpu::BufferUsages::UNIFORM);
        let data = Atlas::new(device, 1);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            encoder: Encoder::new(Purpose::Frame),
            bind_group: pipelines.bind(device, &globals, &data),
            pipelines,
            pipeline: None,
            globals,
            written: Default::default(),
            chunks: buffer(device, 1024, wgpu::BufferUsages::VERTEX),
            data,
            list: DisplayList { keeps_crowds: true, ..DisplayList::new(UVec2::ZERO) },
            crowds: Crowds::default(),
            hud: 0,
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
        let globals = layout::Globals { to_clip: (vec2(2.0, -2.0) / size.as_vec2()).into(), ..Default::default() };
        self.encode(list, globals)?;
        let Encoder { cache, draws, chunks, needs, .. } = &mut self.encoder;
        let (chunk_bytes, most_bytes) =
            (size_of_val(&chunks[..]), self.device.limits().max_buffer_size.try_into().unwrap_or(usize::MAX));
        if chunk_bytes > most_bytes {
            return Err(Error::Limit(cache::TOO_LARGE.into()));
        }
        if let Some(refusal) = cache.refusal.filter(|_| last_refusal.is_none()) {
            log::warn!("something is left out of the picture: {refusal}");
        }

        let upload = self.data.upload(&self.device, &self.queue, cache, draws)?;
        if upload.is_new {
            self.bind_group = self.pipelines.bind(&self.device, &self.globals, &self.data);
        }
        if chunk_bytes as u64 > self.chunks.size() {
            self.chunks =
                buffer(&self.device, chunk_bytes.next_power_of_two().min(most_bytes), wgpu::BufferUsages::VERTEX);
        }
        let globals = layout::Globals { draws: upload.draws, ..globals };
        if std::mem::replace(&mut self.written, globals) != globals {
            self.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));
        }
        if !chunks.is_empty() {
            self.queue.write_buffer(&self.chunks, 0, bytemuck::cast_slice(chunks));
            self.pipeline = Some(self.pipelines.get(&self.device, Variant { needs: *needs, is_crowd: false }));
        }
        let calls = self.crowds.calls.iter();
        let crowd_vertices = calls.clone().map(|call| call.table.vertices as usize * call.count as usize);
        Ok(Stats {
            culled: list.culled,
            left_out: cache.refusal.or(calls.clone().find_map(|call| call.table.left_out)),
            vertices: chunks.len() * CHUNK_VERTICES as usize + crowd_vertices.sum::<usize>(),
            tessellated: cache.transient_count,
            uploaded_bytes: upload.bytes + chunk_bytes + calls.map(|call| call.uploaded_bytes).sum::<usize>(),
        })
    }

    fn encode(&mut self, list: &DisplayList, globals: layout::Globals) -> Result<()> {
        self.encoder.start(list);
        self.crowds.start_frame();
        let mut done = 0;
        for (is_hud, end) in [(false, list.hud.min(list.draws.len())), (true, list.draws.len())] {
            self.hud = self.encoder.chunks.len();
            for crowd in list.crowds.iter().filter(|crowd| crowd.is_hud == is_hud) {
                let before = crowd.draws_before.clamp(done, end);
                self.encoder.add_draws(list, std::mem::replace(&mut done, before)..before);
                let gpu = (&self.device, &self.queue, &mut self.pipelines);
                self.crowds.add(gpu, (globals, list.pixel_scale), crowd, self.encoder.chunks.len())?;
            }
            self.encoder.add_draws(list, std::mem::replace(&mut done, end)..end);
        }
        self.encoder.finish();
        Ok(())
    }

    /// Records the prepared scene into `pass`, over whatever is there, filling its viewport.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.draw_range(pass, 0..self.encoder.chunks.len(), None);
    }

    /// Records only what came before [`Scene::start_hud`], for [`Effects`](crate::render::Effects) to work on.
    pub fn draw_under_hud(&self, pass: &mut wgpu::RenderPass) {
        self.draw_range(pass, 0..self.hud, Some(false));
    }

    /// Records only what came after [`Scene::start_hud`].
    pub fn draw_hud(&self, pass: &mut wgpu::RenderPass) {
        self.draw_range(pass, self.hud..self.encoder.chunks.len(), Some(true));
    }

    /// Draws some chunks, and among them the crowds that are or are not in the HUD, or all.
    fn draw_range(&self, pass: &mut wgpu::RenderPass, Range { mut start, end }: Range<usize>, is_hud: Option<bool>) {
        for call in self.crowds.calls.iter().filter(|call| is_hud.is_none_or(|is_hud| call.is_hud == is_hud)) {
            self.draw_chunks(pass, std::mem::replace(&mut start, call.chunks_before)..call.chunks_before);
            call.draw(pass);
        }
        self.draw_chunks(pass, start..end);
    }

    fn draw_chunks(&self, pass: &mut wgpu::RenderPass, chunks: Range<usize>) {
        let Some(pipeline) = self.pipeline.as_ref().filter(|_| !chunks.is_empty()) else { return };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_vertex_buffer(0, self.chunks.slice((chunks.start * size_of::<layout::Chunk>()) as u64..));
        pass.draw(0..CHUNK_VERTICES, 0..chunks.len() as u32);
    }
}
