//! A chain of effects, each a pass over the whole picture.

pub(crate) mod effect;

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
pub use effect::Effect;
use wgpu::{CommandEncoder, TextureFormat, TextureView};

use super::inputs::{self, Inputs};
use super::resources::{PICTURE, UNIFORM, begin_pass, bind, bindings, buffer, size_of_view, texture, try_shader};
use crate::display::Moment;
use crate::geom::UVec2;

/// The glow is blurred at a quarter of the picture's size, and at this many halvings of that.
const GLOW_LEVELS: u32 = 5;
const GLOW_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// Stands in for an empty chain, which must still take the canvas to the target.
static COPY: LazyLock<Effect> =
    LazyLock::new(|| Effect::from_wgsl("fn effect(uv: vec2f) -> vec4f { return picture(uv); }").expect("it is valid"));

/// As in `shaders/post/prelude.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Post {
    pub size: [f32; 2],
    pub pointer: [f32; 2],
    pub time: f32,
    pub dt: f32,
    pub parameter: f32,
    pub level: f32,
    pub strength: f32,
    pub padding: [f32; 3],
}

/// Runs effects on a picture, inside anyone's command encoder.
///
/// Each frame, draw into [`canvas`](Self::canvas), and then [`apply`](Self::apply) it to your target.
pub struct Effects {
    passes: Passes,
    format: TextureFormat,
    links: Vec<Link>,
    is_empty: bool,
    canvas: Option<TextureView>,
    glow: Option<Glow>,
}

struct Link {
    effect: Effect,
    pipeline: wgpu::RenderPipeline,
    uniforms: wgpu::Buffer,
    /// What it draws to, and for an effect with memory, what it drew last.
    outputs: Vec<TextureView>,
}

struct Glow {
    pipelines: [wgpu::RenderPipeline; 2],
    /// At each size: shrunk, and spread again.
    levels: Vec<[TextureView; 2]>,
}

struct Passes {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// Of each effect of the chain.
    inputs: Inputs,
}

impl Passes {
    fn pipeline(&self, effect: &Effect, format: TextureFormat) -> wgpu::RenderPipeline {
        let source = wgpu::ShaderSource::Wgsl(effect.wgsl().into());
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("effect"), source });
        let inputs = inputs::layout(&self.device);
        let layout = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.layout), Some(&inputs)],
            ..Default::default()
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("effect"),
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// `inputs` are the picture, the previous frame and the glow.
    fn run(
        &self,
        commands: &mut CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        (uniforms, link): (&wgpu::Buffer, usize),
        inputs: [&TextureView; 3],
        target: &TextureView,
    ) {
        let [picture, previous, glow] = inputs.map(wgpu::BindingResource::TextureView);
        let sampler = wgpu::BindingResource::Sampler(&self.sampler);
        let group = bind(&self.device, &self.layout, [uniforms.as_entire_binding(), sampler, picture, previous, glow]);
        let mut pass = begin_pass(commands, target, Some(crate::color::Color::TRANSPARENT));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        self.inputs.bind(&mut pass, link);
        pass.draw(0..3, 0..1);
    }
}

impl Glow {
    fn new(passes: &Passes, size: UVec2) -> Self {
        let sources = [
            include_str!("../../../../shaders/post/shrink.wgsl"),
            include_str!("../../../../shaders/post/spread.wgsl"),
        ];
        let level =
            |level: u32| [0; 2].map(|_| texture(&passes.device, (size >> (2 + level)).max(UVec2::ONE), GLOW_FORMAT));
        Self {
            pipelines: sources
                .map(|source| passes.pipeline(&Effect::from_wgsl(source).expect("it is valid"), GLOW_FORMAT)),
            levels: (0..GLOW_LEVELS).map(level).collect(),
        }
    }

    fn blur<'a>(
        &'a self,
        passes: &Passes,
        commands: &mut CommandEncoder,
        uniforms: (&wgpu::Buffer, usize),
        mut source: &'a TextureView,
    ) -> &'a TextureView {
        for [shrunk, _] in &self.levels {
            passes.run(commands, &self.pipelines[0], uniforms, [source; 3], shrunk);
            source = shrunk;
        }
        for [shrunk, spread] in self.levels.iter().rev().skip(1) {
            passes.run(commands, &self.pipelines[1], uniforms, [source, shrunk, source], spread);
            source = spread;
        }
        source
    }
}

impl Effects {
    /// An empty chain for targets of `format`, which its canvas has too.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: TextureFormat) -> Self {
        let types =
            [UNIFORM, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering), PICTURE, PICTURE, PICTURE];
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() });
        let passes = Passes {
            device: device.clone(),
            queue: queue.clone(),
            layout: bindings(device, &types),
            sampler,
            inputs: Inputs::new(device, queue),
        };
        Self { passes, format, links: Vec::new(), is_empty: true, canvas: None, glow: None }
    }

    /// Sets the effects, in order. It is cheap to do every frame, since only new ones are compiled.
    pub fn set(&mut self, effects: impl IntoIterator<Item = Effect>) {
        let mut effects = effects.into_iter().peekable();
        self.is_empty = effects.peek().is_none();
        if !self.is_empty {
            self.compile(effects);
        }
    }

    fn compile(&mut self, effects: impl IntoIterator<Item = Effect>) {
        let mut count = 0;
        for effect in effects {
            match self.links[count..].iter().position(|link| link.effect.id() == effect.id()) {
                Some(known) => {
                    self.links.swap(count, count + known);
                    self.links[count].effect = effect;
                }
                None => {
                    let uniforms = buffer(&self.passes.device, size_of::<Post>(), wgpu::BufferUsages::UNIFORM);
                    let own = try_shader(&self.passes.device, &effect, || self.passes.pipeline(&effect, self.format));
                    let pipeline = own.unwrap_or_else(|| self.passes.pipeline(&COPY, self.format));
                    self.links.insert(count, Link { effect, pipeline, uniforms, outputs: Vec::new() });
                }
            }
            count += 1;
        }
        self.links.truncate(count);
    }

    /// Whether it has no effects, so that you might as well draw straight to your target.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// The texture to draw the picture into. It is never an sRGB one, so colours mix as in SVG.
    pub fn canvas(&mut self, size: impl Into<UVec2>) -> TextureView {
        let size = size.into();
        if self.canvas.take_if(|canvas| size_of_view(canvas) != size).is_some() {
            self.glow = None;
            self.links.iter_mut().for_each(|link| link.outputs.clear());
        }
        self.canvas.get_or_insert_with(|| texture(&self.passes.device, size, self.format.remove_srgb_suffix())).clone()
    }

    /// Records the passes that take the canvas through every effect to `target`.
    pub fn apply(&mut self, commands: &mut CommandEncoder, target: &TextureView, moment: Moment) {
        if self.is_empty {
            self.compile([COPY.clone()]);
        }
        let (mut picture, size, count) = (self.canvas(size_of_view(target)), size_of_view(target), self.links.len());
        self.passes.inputs.upload(self.links.iter().map(|link| (Default::default(), &*link.effect)));
        let (passes, Moment { time, dt, parameter, pointer, level }) = (&self.passes, moment);
        for (index, Link { effect, pipeline, uniforms, outputs }) in self.links.iter_mut().enumerate() {
            let (size_px, pointer, strength) = (size.as_vec2().into(), pointer.into(), effect.strength);
            let post = Post { size: size_px, pointer, time, dt, parameter, level, strength, padding: [0.0; 3] };
            passes.queue.write_buffer(uniforms, 0, bytemuck::bytes_of(&post));
            let (uniforms, is_last) = ((&*uniforms, index), index + 1 == count);
            outputs.resize_with(if effect.uses_previous { 2 } else { usize::from(!is_last) }, || {
                texture(&passes.device, size, self.format)
            });
            outputs.reverse();
            let glow = match effect.uses_glow {
                true => {
                    self.glow.get_or_insert_with(|| Glow::new(passes, size)).blur(passes, commands, uniforms, &picture)
                }
                false => &picture,
            };
            // A target may be one that cannot be read, so the last effect keeps its memory in a copy.
            for output in outputs.first().into_iter().chain(is_last.then_some(target)) {
                passes.run(commands, pipeline, uniforms, [&picture, outputs.get(1).unwrap_or(&picture), glow], output);
            }
            picture = outputs.first().unwrap_or(target).clone();
        }
    }
}
