//! Draws scenes inside anyone's render pass. It never creates a device or clears, and submits only the
//! passes that draw its own layers.

use std::ops::Range;

use super::atlas::Atlas;
use super::crowds::Crowds;
use super::encode::{Encoder, Purpose};
use super::layout::Globals;
use super::passes::Passes;
use super::pipeline::{Pipelines, Target};
use crate::bake::packed::CHUNK_VERTICES;
use crate::display::DisplayList;
use crate::error::Result;
use crate::geom::UVec2;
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
    /// Render passes, counting the one that [`Renderer::draw`] is given. Each depth of clips or layers adds
    /// one, and a blur or shadow three, however many there are side by side.
    pub passes: usize,
    /// Pixels in the atlases that those passes draw to. See [`limits::LAYER_PX`](crate::limits::LAYER_PX).
    pub layer_pixels: usize,
    /// Pipelines that were compiled, each of which can take a noticeable time.
    pub compiled: usize,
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
    passes: Passes,
    data: Atlas,
    list: DisplayList,
    crowds: Crowds,
    /// The first chunk of the scene's HUD.
    hud: usize,
    /// Of the last frame, so that it is logged just once.
    left_out: Option<&'static str>,
}

impl Renderer {
    /// A renderer for passes like `target`, which may be just a texture format.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: impl Into<Target>) -> Self {
        let mut encoder = Encoder::new(Purpose::Frame);
        encoder.most_side = encoder.most_side.min(device.limits().max_texture_dimension_2d);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            encoder,
            pipelines: Pipelines::new(device, target.into()),
            passes: Passes::new(device),
            data: Atlas::new(device, 1),
            list: DisplayList { keeps_crowds: true, ..DisplayList::new(UVec2::ZERO) },
            crowds: Crowds::default(),
            hud: 0,
            left_out: None,
        }
    }

    /// Sets how many of the target's pixels make one of a scene's: a display's scale factor.
    pub fn set_pixel_scale(&mut self, scale: f32) {
        self.list.pixel_scale = scale;
    }

    /// Whether moving outlines are baked for reuse, as they are at first. For a single picture it
    /// is quicker to tessellate just the blend that it shows.
    ///
    /// While it bakes, a frame of thousands of parts draws its still outlines as it does moving ones: within a
    /// quarter of a pixel of their curves, rather than a tenth.
    pub fn set_baking(&mut self, bakes: bool) {
        self.encoder.cache.bakes = bakes;
    }

    /// Uploads `scene` for a viewport of `size` pixels, and submits the passes for its clips and layers, if it
    /// has any. Fails only if all of it is too large for the GPU. A part that cannot be tessellated is left
    /// out, as are all layers if they are past the limit, and that is logged.
    pub fn prepare(&mut self, scene: &Scene, size: impl Into<UVec2>) -> Result<Stats> {
        self.upload(scene, size.into()).inspect(|_| self.submit_layers())
    }

    /// As [`prepare`](Self::prepare), for a scene that is already resolved.
    pub fn prepare_list(&mut self, list: &DisplayList) -> Result<Stats> {
        self.upload_list(list).inspect(|_| self.submit_layers())
    }

    fn submit_layers(&self) {
        if self.passes.count() > 1 {
            let mut commands = self.device.create_command_encoder(&Default::default());
            self.draw_layers(&mut commands);
            self.queue.submit([commands.finish()]);
        }
    }

    pub(super) fn draw_layers(&self, commands: &mut wgpu::CommandEncoder) {
        self.passes.draw_layers(&self.device, commands, &self.encoder.passes, &self.data);
    }

    /// Prepares `scene`, but leaves its layers to be drawn.
    pub(super) fn upload(&mut self, scene: &Scene, size: UVec2) -> Result<Stats> {
        let mut list = std::mem::take(&mut self.list);
        list.size = size;
        scene.resolve(&mut list);
        let stats = self.upload_list(&list);
        self.list = list;
        stats
    }

    fn upload_list(&mut self, list: &DisplayList) -> Result<Stats> {
        self.passes.forget();
        self.encoder.has_room = true;
        self.encode(list, Globals::new(list.size))?;
        if !self.encoder.has_room {
            self.encode(list, Globals::new(list.size))?;
        }
        let gpu = (&self.device, &self.queue, &mut self.pipelines);
        let uploaded_bytes = self.passes.upload(gpu, (&mut self.encoder, &mut self.data), list)?;
        let Encoder { cache, passes, shelves, .. } = &self.encoder;
        let chunks: usize = passes.iter().map(|pass| pass.chunks.len()).sum();
        let calls = self.crowds.calls.iter();
        let left_out = cache.refusal.or(self.pipelines.refusal).or(calls.clone().find_map(|call| call.table.left_out));
        if let (None, Some(cause)) = (std::mem::replace(&mut self.left_out, left_out), left_out) {
            log::warn!("something is left out of the picture: {cause}");
        }
        let crowd_vertices = calls.clone().map(|call| call.table.vertices as usize * call.count as usize);
        Ok(Stats {
            culled: list.culled,
            left_out: self.left_out,
            vertices: chunks * CHUNK_VERTICES as usize + crowd_vertices.sum::<usize>(),
            compiled: self.pipelines.fresh,
            tessellated: cache.transient_count,
            passes: self.passes.count(),
            layer_pixels: shelves.iter().map(|shelves| shelves.used.element_product() as usize).sum(),
            uploaded_bytes: uploaded_bytes + calls.map(|call| call.uploaded_bytes).sum::<usize>(),
        })
    }

    fn encode(&mut self, list: &DisplayList, globals: Globals) -> Result<()> {
        self.encoder.start(list);
        self.crowds.start_frame();
        self.pipelines.start_frame();
        let mut done = 0;
        for (is_hud, end) in [(false, list.hud.min(list.draws.len())), (true, list.draws.len())] {
            self.hud = self.encoder.pass.chunks.len();
            for crowd in list.crowds.iter().filter(|crowd| crowd.is_hud == is_hud) {
                let before = crowd.draws_before.clamp(done, end);
                self.encoder.add_span(list, list.span(std::mem::replace(&mut done, before)..before));
                let gpu = (&self.device, &self.queue, &mut self.pipelines);
                let material = crowd.surface.map(|surface| &list.surfaces[surface as usize]).map(|surface| {
                    self.encoder.materials.push((surface.material.clone(), surface.bounds));
                    (self.encoder.materials.len() as u32 - 1, &surface.material)
                });
                self.crowds.add(gpu, (globals, list.pixel_scale), crowd, (self.encoder.pass.chunks.len(), material))?;
            }
            self.encoder.add_span(list, list.span(std::mem::replace(&mut done, end)..end));
        }
        self.encoder.finish();
        Ok(())
    }

    /// Records the prepared scene into `pass`, over whatever is there, filling its viewport.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.draw_range(pass, 0..self.encoder.passes[0].chunks.len(), None);
    }

    /// Records only what came before [`Scene::start_hud`], for [`Effects`](crate::render::Effects) to work on.
    pub fn draw_under_hud(&self, pass: &mut wgpu::RenderPass) {
        self.draw_range(pass, 0..self.hud, Some(false));
    }

    /// Records only what came after [`Scene::start_hud`].
    pub fn draw_hud(&self, pass: &mut wgpu::RenderPass) {
        self.draw_range(pass, self.hud..self.encoder.passes[0].chunks.len(), Some(true));
    }

    /// Draws some chunks, and among them the crowds that are or are not in the HUD, or all.
    fn draw_range(&self, pass: &mut wgpu::RenderPass, Range { mut start, end }: Range<usize>, is_hud: Option<bool>) {
        for call in self.crowds.calls.iter().filter(|call| is_hud.is_none_or(|is_hud| call.is_hud == is_hud)) {
            self.draw_chunks(pass, std::mem::replace(&mut start, call.chunks_before)..call.chunks_before);
            call.material.inspect(|index| self.passes.bind_material(pass, *index));
            call.draw(pass);
        }
        self.draw_chunks(pass, start..end);
    }

    fn draw_chunks(&self, pass: &mut wgpu::RenderPass, chunks: Range<usize>) {
        self.passes.draw(pass, &self.encoder.passes, 0, chunks);
    }
}
