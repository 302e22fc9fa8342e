//! The shape shader, compiled for one kind of target and for what each frame uses of it.

use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::layout::{self, Chunk};
use super::resources::{UNIFORM, bindings};
use crate::display::Member;

/// The attachments of the passes that a [`Renderer`](crate::render::Renderer) will draw in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// Of the colour attachment. Colours look the same in any format, but an sRGB one mixes
    /// translucent colours in linear light; draw to a view without the suffix to match SVG.
    pub format: wgpu::TextureFormat,
    /// The sample count. Shapes are anti-aliased with 1.
    pub samples: u32,
    /// Of the depth attachment, if any. Shapes neither test nor write depth.
    pub depth: Option<wgpu::TextureFormat>,
}

impl From<wgpu::TextureFormat> for Target {
    fn from(format: wgpu::TextureFormat) -> Self {
        Self { format, samples: 1, depth: None }
    }
}

/// One compilation of the shader.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub needs: u32,
    pub is_crowd: bool,
}

pub struct Pipelines {
    target: Target,
    shader: wgpu::ShaderModule,
    bindings: wgpu::BindGroupLayout,
    /// Hardware skips branches, so it gets one pipeline that does everything.
    least_needs: u32,
    compiled: FxHashMap<Variant, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, target: Target) -> Self {
        let source = wgpu::ShaderSource::Wgsl(layout::shader_source().into());
        let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("shape"), source });
        let data = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let bindings = bindings(device, &[UNIFORM, data]);
        let least_needs = if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 0 } else { u32::MAX };
        Self { target, shader, bindings, least_needs, compiled: FxHashMap::default() }
    }

    pub fn bind(&self, device: &wgpu::Device, globals: &wgpu::Buffer, data: &Atlas) -> wgpu::BindGroup {
        let data = data.view();
        let entries = &[
            wgpu::BindGroupEntry { binding: 0, resource: globals.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&data) },
        ];
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.bindings, entries })
    }

    /// A pipeline that can do at least what `variant` needs.
    pub fn get(&mut self, device: &wgpu::Device, variant: Variant) -> wgpu::RenderPipeline {
        let variant = Variant { needs: variant.needs | self.least_needs, ..variant };
        if !self.compiled.contains_key(&variant) {
            self.compiled.insert(variant, self.compile(device, variant));
        }
        self.compiled[&variant].clone()
    }

    fn compile(&self, device: &wgpu::Device, Variant { needs, is_crowd }: Variant) -> wgpu::RenderPipeline {
        let Target { format, samples, depth } = self.target;
        let constants = &[("NEEDS", needs.into()), ("ENCODES_SRGB", u8::from(format.is_srgb()).into())];
        let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.bindings)],
            ..Default::default()
        });
        let (entry_point, stride, attributes) = match is_crowd {
            true => ("place_member", size_of::<Member>(), &layout::MEMBER_ATTRIBUTES[..]),
            false => ("place_chunk", size_of::<Chunk>(), &Chunk::ATTRIBUTES[..]),
        };
        let instances = wgpu::VertexBufferLayout {
            array_stride: stride as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes,
        };
        let color =
            wgpu::ColorTargetState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..format.into() };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("vecmorph shapes"),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(entry_point),
                compilation_options: options(),
                buffers: &[Some(instances)],
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.shader,
                entry_point: None,
                compilation_options: options(),
                targets: &[Some(color)],
            }),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: format.has_depth_aspect().then_some(false),
                depth_compare: format.has_depth_aspect().then_some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
