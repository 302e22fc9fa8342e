//! lyon tessellating every instance every frame, into one draw call with 4× MSAA.

use bytemuck::{Pod, Zeroable};
use lyon::math::point;
use lyon::path::PathEvent;
use lyon::tessellation::*;
use vecmorph::render::Gpu;

use super::swarm::{BACKGROUND, MITER_LIMIT, Mark, SIZE, Swarm, Verb};
use super::{Contestant, Field, Target, texture};

const SAMPLES: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex([f32; 2], [u8; 4]);

struct Lyon {
    target: Target,
    samples: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
    /// Vertices, then indices.
    buffers: [wgpu::Buffer; 2],
    fill: FillTessellator,
    stroke: StrokeTessellator,
    mesh: VertexBuffers<Vertex, u32>,
    events: Vec<PathEvent>,
}

pub fn enter(Field { gpu, .. }: &Field, _: &Swarm) -> Box<dyn Contestant> {
    let source = format!(
        "struct Out {{ @builtin(position) position: vec4f, @location(0) color: vec4f }}
         @vertex fn place(@location(0) at: vec2f, @location(1) color: vec4f) -> Out {{
             return Out(vec4f(at * vec2f(2.0, -2.0) / vec2f({}, {}) + vec2f(-1.0, 1.0), 0.0, 1.0), color);
         }}
         @fragment fn shade(in: Out) -> @location(0) vec4f {{ return in.color; }}",
        SIZE[0], SIZE[1]
    );
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let attributes = &wgpu::vertex_attr_array![0 => Float32x2, 1 => Unorm8x4];
    let layout = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes,
    };
    let color = wgpu::ColorTargetState {
        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
        ..wgpu::TextureFormat::Rgba8Unorm.into()
    };
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(layout)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(color)],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
        multiview_mask: None,
        cache: None,
    });
    let buffer = |usage| {
        let (size, usage) = (64 << 20, usage | wgpu::BufferUsages::COPY_DST);
        gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    };
    Box::new(Lyon {
        target: Target::new(gpu, wgpu::TextureUsages::RENDER_ATTACHMENT),
        samples: texture(gpu, SAMPLES, wgpu::TextureUsages::RENDER_ATTACHMENT),
        pipeline,
        buffers: [wgpu::BufferUsages::VERTEX, wgpu::BufferUsages::INDEX].map(buffer),
        fill: FillTessellator::new(),
        stroke: StrokeTessellator::new(),
        mesh: VertexBuffers::new(),
        events: Vec::new(),
    })
}

fn trace(mark: &Mark, events: &mut Vec<PathEvent>) {
    let (mut first, mut last, mut is_open) = (point(0.0, 0.0), point(0.0, 0.0), false);
    events.clear();
    for (verb, points) in mark.steps() {
        let at = |index: usize| point(points[index].x, points[index].y);
        let from = std::mem::replace(&mut last, points.len().checked_sub(1).map_or(first, at));
        if verb == Verb::Move {
            events.extend(is_open.then_some(PathEvent::End { last: from, first, close: false }));
            first = last;
        }
        is_open = verb != Verb::Close;
        events.push(match verb {
            Verb::Move => PathEvent::Begin { at: last },
            Verb::Line => PathEvent::Line { from, to: last },
            Verb::Curve => PathEvent::Cubic { from, ctrl1: at(0), ctrl2: at(1), to: last },
            Verb::Close => PathEvent::End { last: from, first, close: true },
        });
    }
    events.extend(is_open.then_some(PathEvent::End { last, first, close: false }));
}

impl Contestant for Lyon {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        self.mesh.clear();
        let Self { mesh, events, fill, stroke, .. } = self;
        swarm.marks(frame, |mark| {
            let first = mesh.vertices.len() as u32;
            mesh.vertices.extend(mark.points.iter().zip(mark.shades).map(|(at, shade)| Vertex(at.to_array(), *shade)));
            mesh.indices.extend(first..mesh.vertices.len() as u32);
            trace(mark, events);
            if let Some((color, rule)) = mark.fill {
                let options =
                    if rule == Default::default() { FillOptions::non_zero() } else { FillOptions::even_odd() };
                let filled = |vertex: FillVertex| Vertex(vertex.position().into(), color);
                // What it cannot tessellate shows up in the comparison of pictures.
                let _ = fill.tessellate(events.iter().copied(), &options, &mut BuffersBuilder::new(mesh, filled));
            }
            if let Some((color, width)) = mark.border {
                let pen = StrokeOptions::default().with_line_width(width).with_miter_limit(MITER_LIMIT);
                let pen =
                    if mark.is_round { pen.with_line_join(LineJoin::Round).with_line_cap(LineCap::Round) } else { pen };
                let stroked = |vertex: StrokeVertex| Vertex(vertex.position().into(), color);
                let _ = stroke.tessellate(events.iter().copied(), &pen, &mut BuffersBuilder::new(mesh, stroked));
            }
        });
        let Gpu { device, queue, .. } = &self.target.gpu;
        queue.write_buffer(&self.buffers[0], 0, bytemuck::cast_slice(&self.mesh.vertices));
        queue.write_buffer(&self.buffers[1], 0, bytemuck::cast_slice(&self.mesh.indices));
        let [r, g, b, a] = BACKGROUND.map(|channel| f64::from(channel) / 255.0);
        let ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store: wgpu::StoreOp::Discard };
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.samples,
            depth_slice: None,
            resolve_target: Some(&self.target.view),
            ops,
        };
        let mut commands = device.create_command_encoder(&Default::default());
        let mut pass = commands.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.buffers[0].slice(..));
        pass.set_index_buffer(self.buffers[1].slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.mesh.indices.len() as u32, 0, 0..1);
        drop(pass);
        queue.submit([commands.finish()]);
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.target.pixels()
    }
}
