//! Keeps crowds on the GPU: their members, their shapes' tables, and where each is drawn.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::crowd_table::{Key, Table};
use super::layout::Globals;
use super::pass::Mode;
use super::pipeline::{Pipelines, Variant};
use super::resources::buffer;
use crate::display::{Crowd, CrowdDraw, CrowdState, Member};
use crate::error::{Error, Result};
use crate::shape::Material;

/// A table that is not drawn for this many frames is dropped.
const FRESH_FRAMES: u32 = 240;

/// A crowd's members on one device.
struct Copy {
    device: wgpu::Device,
    buffer: wgpu::Buffer,
}

impl Crowd {
    /// The buffer that holds its members on `device`, as an array of [`Member::WGSL`], for a compute shader
    /// to change. Only the GPU back end shows such changes.
    ///
    /// Meshes are kept for the scales that the host has given, so keep a member's scale among those.
    /// It fails if the device has no buffer that large.
    pub fn buffer(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<wgpu::Buffer> {
        let mut state = self.state();
        state.is_lent = true;
        upload(&mut state, device, queue).map(|(buffer, _)| buffer)
    }
}

/// Brings the device's copy up to date. Gives it, and the bytes that were sent.
fn upload(state: &mut CrowdState, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(wgpu::Buffer, usize)> {
    let known = state.copy.as_ref().and_then(|copy| copy.downcast_ref::<Copy>()).filter(|copy| copy.device == *device);
    let members = match known {
        Some(copy) => copy.buffer.clone(),
        None => {
            let (bytes, most) = (size_of_val(&state.members[..]), device.limits().max_buffer_size);
            if bytes as u64 > most {
                let most = most / size_of::<Member>() as u64;
                return Err(Error::Limit(format!("a crowd is past this GPU's limit of {most} members")));
            }
            // GLES 3.0 has no compute shaders.
            let can_compute = device.limits().max_storage_buffers_per_shader_stage > 0;
            let storage = if can_compute { wgpu::BufferUsages::STORAGE } else { wgpu::BufferUsages::empty() };
            let usage = storage | wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_SRC;
            let members = buffer(device, bytes.max(size_of::<Member>()), usage);
            state.copy = Some(Box::new(Copy { device: device.clone(), buffer: members.clone() }));
            state.changes.clear();
            state.changes.push(0..state.members.len());
            members
        }
    };
    let mut sent = 0;
    for changed in state.changes.drain(..).filter(|changed| !changed.is_empty()) {
        let (start, bytes) = (changed.start * size_of::<Member>(), bytemuck::cast_slice(&state.members[changed]));
        queue.write_buffer(&members, start as u64, bytes);
        sent += bytes.len();
    }
    Ok((members, sent))
}

/// One drawing of a crowd in the prepared frame. Its buffers serve the next frame's too.
pub struct Call {
    /// How many of the frame's own chunks are drawn before it.
    pub chunks_before: usize,
    pub is_hud: bool,
    /// Among those of the frame.
    pub material: Option<u32>,
    pub table: Arc<Table>,
    pub count: u32,
    pub uploaded_bytes: usize,
    globals: Globals,
    uniforms: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    pipeline: wgpu::RenderPipeline,
    members: wgpu::Buffer,
}

impl Call {
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_vertex_buffer(0, self.members.slice(..));
        pass.draw(0..self.table.vertices, 0..self.count);
    }
}

#[derive(Default)]
pub struct Crowds {
    pub calls: Vec<Call>,
    /// The last frame's, from its last to its first.
    spare: Vec<Call>,
    /// Each with the frame that it was last drawn in.
    tables: FxHashMap<Key, (Arc<Table>, u32)>,
    frame: u32,
}

impl Crowds {
    pub fn start_frame(&mut self) {
        self.frame = self.frame.wrapping_add(1);
        self.tables.retain(|_, (_, last_frame)| self.frame.wrapping_sub(*last_frame) < FRESH_FRAMES);
        self.spare.clear();
        self.spare.extend(self.calls.drain(..).rev());
    }

    /// `frame` has the picture's own globals.
    pub fn add(
        &mut self,
        (device, queue, pipelines): (&wgpu::Device, &wgpu::Queue, &mut Pipelines),
        (frame, pixel_scale): (Globals, f32),
        draw: &CrowdDraw,
        (chunks_before, material): (usize, Option<(u32, &Material)>),
    ) -> Result<()> {
        let Some(key) = Key::of(draw, pixel_scale) else { return Ok(()) };
        let (members, mut uploaded_bytes) = upload(&mut draw.crowd.state(), device, queue)?;
        let (lowest_level, highest_level) = (*key.levels.start(), *key.levels.end());
        let (table, last_frame) = match self.tables.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let table = Table::new(device, queue, draw.crowd.morph(), new.key())?;
                uploaded_bytes += table.uploaded_bytes;
                new.insert((Arc::new(table), 0))
            }
        };
        *last_frame = self.frame;
        let globals = Globals {
            translation: draw.transform.translation.into(),
            matrix: draw.transform.matrix2.to_cols_array(),
            tint: draw.tint.to_array(),
            reach: table.reach,
            lowest_level,
            highest_level,
            table: table.start,
            samples: table.samples,
            chunks: table.chunks,
            draws: table.draws,
            ..frame
        };
        let spare = self.spare.pop().filter(|spare| Arc::ptr_eq(&spare.table, table));
        let is_written = spare.as_ref().is_some_and(|spare| spare.globals == globals);
        let (uniforms, bind_group) = spare.map(|spare| (spare.uniforms, spare.bind_group)).unwrap_or_else(|| {
            let uniforms = buffer(device, size_of::<Globals>(), wgpu::BufferUsages::UNIFORM);
            let bind_group = pipelines.bind(device, &uniforms, &table.data, None);
            (uniforms, bind_group)
        });
        if !is_written {
            queue.write_buffer(&uniforms, 0, bytemuck::bytes_of(&globals));
        }
        let variant = Variant { needs: table.needs, mode: Mode::Over, is_crowd: true, is_in_layer: false };
        self.calls.push(Call {
            chunks_before,
            is_hud: draw.is_hud,
            material: material.map(|(index, _)| index),
            table: table.clone(),
            count: draw.crowd.len() as u32,
            uploaded_bytes,
            globals,
            uniforms,
            bind_group,
            pipeline: match material {
                Some((_, material)) => pipelines.get_with(device, variant, material),
                None => pipelines.get(device, variant),
            },
            members,
        });
        Ok(())
    }
}
