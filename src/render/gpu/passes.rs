//! Puts an encoded frame's passes on the GPU, and draws its layers into their atlases.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::cache::TOO_LARGE;
use super::device::has_one_texture;
use super::encode::Encoder;
use super::inputs::Inputs;
use super::layout::{ATLAS_WIDTH, Chunk, Globals, InputsHeader};
use super::pass::{Mode, Pass};
use super::pipeline::{LAYER_FORMAT, Pipelines, Variant};
use super::resources::{begin_pass, buffer, size_of_view, texture};
use crate::bake::packed::CHUNK_VERTICES;
use crate::color::Color;
use crate::display::{DisplayList, Moment};
use crate::error::{Error, Result};
use crate::geom::{Rect, UVec2};

/// An atlas that has been far too large for this many frames is made smaller.
const PATIENCE: u32 = 120;

/// What passes of one kind bind: the host's, or those that draw to one atlas.
struct Bindings {
    globals: wgpu::Buffer,
    /// What that buffer holds.
    written: Globals,
    group: Option<wgpu::BindGroup>,
}

struct LayerAtlas {
    view: wgpu::TextureView,
    /// For how many frames it has been far too large.
    idle: u32,
}

impl LayerAtlas {
    /// Makes it hold `size`, and says whether that took a new texture.
    fn fit(&mut self, device: &wgpu::Device, size: UVec2) -> bool {
        let (own, size) = (size_of_view(&self.view), size.max(UVec2::ONE));
        let is_far_too_large = own.element_product() / 2 > size.element_product().max(1 << 16);
        self.idle = if is_far_too_large { self.idle + 1 } else { 0 };
        let is_new = size.cmpgt(own).any() || self.idle > PATIENCE;
        if is_new {
            // With room to spare, since layers change their size as they move.
            let roomy = size.map(|side| (side + side / 16).next_multiple_of(64));
            let roomy = roomy.min(UVec2::splat(device.limits().max_texture_dimension_2d));
            *self = Self { view: texture(device, roomy, LAYER_FORMAT), idle: 0 };
        }
        is_new
    }
}

pub struct Passes {
    chunks: wgpu::Buffer,
    /// For the passes of even and of odd depth.
    atlases: [LayerAtlas; 2],
    /// Where in the data texture each is copied to, for a driver that can bind only one texture.
    copies: Option<[u32; 2]>,
    /// For those two, and then for the host's pass.
    bindings: [Bindings; 3],
    /// Of the materials, once there have been any.
    inputs: Option<Inputs>,
    /// For each depth, where its chunks start, and its pipelines.
    prepared: Vec<(usize, FxHashMap<Mode, wgpu::RenderPipeline>)>,
}

impl Passes {
    pub fn new(device: &wgpu::Device) -> Self {
        let bindings = || Bindings {
            globals: buffer(device, size_of::<Globals>(), wgpu::BufferUsages::UNIFORM),
            written: Globals::default(),
            group: None,
        };
        Self {
            chunks: buffer(device, 1024, wgpu::BufferUsages::VERTEX),
            atlases: [0; 2].map(|_| LayerAtlas { view: texture(device, UVec2::ONE, LAYER_FORMAT), idle: 0 }),
            copies: has_one_texture(device).then_some([0; 2]),
            bindings: [0; 3].map(|_| bindings()),
            inputs: None,
            prepared: Vec::new(),
        }
    }

    /// Until the next upload, nothing is drawn.
    pub fn forget(&mut self) {
        self.prepared.clear();
    }

    /// Sends the finished frame of `list`, and gives how many bytes that was.
    pub fn upload(
        &mut self,
        (device, queue, pipelines): (&wgpu::Device, &wgpu::Queue, &mut Pipelines),
        (encoder, data): (&mut Encoder, &mut Atlas),
        list: &DisplayList,
    ) -> Result<usize> {
        let chunk_bytes: usize = encoder.passes.iter().map(|pass| size_of_val(&pass.chunks[..])).sum();
        let most_bytes = device.limits().max_buffer_size.try_into().unwrap_or(usize::MAX);
        if chunk_bytes > most_bytes {
            return Err(Error::Limit(TOO_LARGE.into()));
        }
        if chunk_bytes as u64 > self.chunks.size() {
            self.chunks = buffer(device, chunk_bytes.next_power_of_two().min(most_bytes), wgpu::BufferUsages::VERTEX);
        }
        let [even, odd] = [0, 1].map(|atlas| self.atlases[atlas].fit(device, encoder.shelves[atlas].used.as_uvec2()));
        let rows =
            self.atlases.each_ref().map(|atlas| if self.copies.is_some() { Atlas::rows_for(&atlas.view) } else { 0 });
        let upload = data.upload(device, queue, &mut encoder.cache, &mut encoder.draws, rows[0] + rows[1])?;
        self.copies = self.copies.map(|_| [upload.spare, upload.spare + rows[0] as u32 * ATLAS_WIDTH]);
        if upload.is_new || even || odd {
            self.bindings.iter_mut().for_each(|bindings| bindings.group = None);
        }

        if self.inputs.is_some() || !encoder.materials.is_empty() {
            let (Moment { time, level, pointer, .. }, size) = (list.moment, list.size.as_vec2());
            let header =
                InputsHeader { size: size.into(), pointer: (pointer * size).into(), time, level, ..Default::default() };
            let each = encoder.materials.iter().map(|(material, Rect { min, max })| {
                (InputsHeader { bounds: bytemuck::cast([*min, *max]), ..header }, &**material)
            });
            self.inputs.get_or_insert_with(|| Inputs::new(device, queue)).upload(each);
        }

        let mut start = 0;
        for (depth, pass) in encoder.passes[..=encoder.deepest].iter().enumerate() {
            let runs = pass.runs(0..pass.chunks.len()).flat_map(|(_, mode)| steps(mode));
            let mut own = FxHashMap::default();
            for mode in runs {
                let variant = Variant { needs: pass.needs, mode, is_crowd: false, is_in_layer: depth > 0 };
                own.entry(mode).or_insert_with(|| match mode {
                    Mode::Material(index) => pipelines.get_with(device, variant, &encoder.materials[index as usize].0),
                    _ => pipelines.get(device, variant),
                });
            }
            self.prepared.push((start, own));
            if pass.chunks.is_empty() {
                continue;
            }
            queue.write_buffer(&self.chunks, (start * size_of::<Chunk>()) as u64, bytemuck::cast_slice(&pass.chunks));
            start += pass.chunks.len();

            let size = if depth == 0 { list.size } else { size_of_view(&self.atlases[depth % 2].view) };
            let (read, bindings) = (&self.atlases[(depth + 1) % 2].view, &mut self.bindings[kind(depth)]);
            let (atlas_size, atlas) = (size_of_view(read).into(), self.copies.unwrap_or_default()[(depth + 1) % 2]);
            let globals = Globals { draws: upload.draws, atlas_size, atlas, ..Globals::new(size) };
            if std::mem::replace(&mut bindings.written, globals) != globals {
                queue.write_buffer(&bindings.globals, 0, bytemuck::bytes_of(&globals));
            }
            bindings.group.get_or_insert_with(|| pipelines.bind(device, &bindings.globals, data, Some(read)));
        }
        Ok(upload.bytes + chunk_bytes)
    }

    /// How many were prepared, with the host's.
    pub fn count(&self) -> usize {
        self.prepared.len()
    }

    /// Records every pass but the host's.
    pub fn draw_layers(
        &self,
        device: &wgpu::Device,
        commands: &mut wgpu::CommandEncoder,
        passes: &[Pass],
        data: &Atlas,
    ) {
        for depth in (1..self.count()).rev() {
            let clear = (depth + 3 > self.count()).then_some(Color::TRANSPARENT);
            let atlas = &self.atlases[depth % 2].view;
            self.draw(&mut begin_pass(commands, atlas, clear), passes, depth, 0..passes[depth].chunks.len());
            if let Some(copies) = self.copies {
                data.copy_in(device, commands, atlas, copies[depth % 2]);
            }
        }
    }

    pub fn bind_material(&self, target: &mut wgpu::RenderPass, index: u32) {
        self.inputs.iter().for_each(|inputs| inputs.bind(target, index as usize));
    }

    /// Records some chunks of the pass at `depth`.
    pub fn draw(&self, target: &mut wgpu::RenderPass, passes: &[Pass], depth: usize, chunks: Range<usize>) {
        let Some((start, pipelines)) = self.prepared.get(depth).filter(|_| !chunks.is_empty()) else { return };
        target.set_bind_group(0, &self.bindings[kind(depth)].group, &[]);
        for (run, mode) in passes[depth].runs(chunks) {
            if let Mode::Material(index) = mode {
                self.bind_material(target, index);
            }
            // Layers that multiply may overlap, and each must have both its steps before the next.
            let (rounds, count) = if mode == Mode::Multiply { (run.len(), 1) } else { (1, run.len()) };
            let vertices = if matches!(mode, Mode::Over | Mode::Material(_)) { CHUNK_VERTICES } else { 4 };
            for first in (start + run.start..).take(rounds) {
                target.set_vertex_buffer(0, self.chunks.slice((first * size_of::<Chunk>()) as u64..));
                for step in steps(mode) {
                    target.set_pipeline(&pipelines[&step]);
                    target.draw(0..vertices, 0..count as u32);
                }
            }
        }
    }
}

/// The index of a pass's bindings.
fn kind(depth: usize) -> usize {
    if depth == 0 { 2 } else { depth % 2 }
}

/// The draws that a mode takes.
fn steps(mode: Mode) -> impl Iterator<Item = Mode> {
    [mode].into_iter().chain((mode == Mode::Multiply).then_some(Mode::Under))
}
