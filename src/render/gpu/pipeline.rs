//! The shape shader, compiled for one kind of target and for what each frame uses of it.

use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::layout::{self, Chunk};
use super::resources::{UNIFORM, bindings};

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

pub struct Pipelines {
    target: Target,
    shader: wgpu::ShaderModule,
    bindings: wgpu::BindGroupLayout,
    /// Hardware skips branches, so it gets one pipeline that does everything.
    least_needs: u32,
    compiled: FxHashMap<u32, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, target: Target) -> Self {
        let source = wgpu::ShaderSource::Wgsl(layout::shader_source().into());
        let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("shape.wgsl"), source });
        let data = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let bindings = bindings(device, &[UNIFORM, data, data]);
        let least_needs = if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 0 } else { u32::MAX };
        Self { target, shader, bindings, least_needs, compiled: FxHashMap::default() }
    }

    pub fn bind(
        &self,
        device: &wgpu::Device,
        globals: &wgpu::Buffer,
        meshes: &Atlas,
        draws: &Atlas,
    ) -> wgpu::BindGroup {
        let (meshes, draws) = (meshes.view(), draws.view());
        let entries = &[
            wgpu::BindGroupEntry { binding: 0, resource: globals.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&meshes) },
            wgpu::BindGroupEntry { binding: 2, resource: wgpu::BindingResource::TextureView(&draws) },
        ];
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.bindings, entries })
    }

    /// A pipeline that can do at least what `needs` says.
    pub fn get(&mut self, device: &wgpu::Device, needs: u32) -> wgpu::RenderPipeline {
        let needs = needs | self.least_needs;
        if !self.compiled.contains_key(&needs) {
            self.compiled.insert(needs, self.compile(device, needs));
        }
        self.compiled[&needs].clone()
    }

    fn compile(&self, device: &wgpu::Device, needs: u32) -> wgpu::RenderPipeline {
        let Target { format, samples, depth } = self.target;
        let constants = &[("NEEDS", needs.into()), ("ENCODES_SRGB", u8::from(format.is_srgb()).into())];
        let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.bindings)],
            ..Default::default()
        });
        let chunks = wgpu::VertexBufferLayout {
            array_stride: size_of::<Chunk>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &Chunk::ATTRIBUTES,
        };
        let color =
            wgpu::ColorTargetState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..format.into() };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("vecmorph shapes"),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: None,
                compilation_options: options(),
                buffers: &[Some(chunks)],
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
