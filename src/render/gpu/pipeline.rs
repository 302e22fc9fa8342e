//! The shape shader, compiled for one kind of target and for what each frame uses of it.

use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::device::has_one_texture;
use super::inputs;
use super::layout::{self, Chunk};
use super::pass::Mode;
use super::resources::{PICTURE, UNIFORM, bind, bindings, texture, texture_of, try_shader};
use crate::bake::packed::need;
use crate::display::Member;
use crate::geom::UVec2;
use crate::shape::Material;

pub const LAYER_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A material that is not drawn for this many frames is dropped, as the old versions of a file are.
const MOST_IDLE_FRAMES: u32 = 3600;
const NO_MATERIAL: &str = "this graphics driver cannot run a material; a newer one may";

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
    pub mode: Mode,
    pub is_crowd: bool,
    pub is_in_layer: bool,
}

pub struct Pipelines {
    target: Target,
    shader: wgpu::ShaderModule,
    bindings: wgpu::BindGroupLayout,
    /// Stands in for a texture that is not read.
    blank: wgpu::TextureView,
    /// Hardware skips branches, so it gets one pipeline for draws with windows and one for those without.
    least_needs: u32,
    compiled: FxHashMap<Variant, wgpu::RenderPipeline>,
    /// By the material's id, each with the frames since it was used. One that the driver refused is `None`.
    materials: FxHashMap<(u64, Variant), (Option<wgpu::RenderPipeline>, u32)>,
    /// How many were compiled for this frame.
    pub fresh: usize,
    /// Why a material of this frame is left out.
    pub refusal: Option<&'static str>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, target: Target) -> Self {
        let source = wgpu::ShaderSource::Wgsl(layout::shader_source().into());
        let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("shape"), source });
        let bindings = bindings(device, &[UNIFORM, texture_of(wgpu::TextureSampleType::Uint), PICTURE]);
        let blank = texture(device, UVec2::ONE, LAYER_FORMAT);
        let least_needs = if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 0 } else { !need::WINDOWS };
        Self {
            target,
            shader,
            bindings,
            blank,
            least_needs,
            compiled: FxHashMap::default(),
            materials: FxHashMap::default(),
            fresh: 0,
            refusal: None,
        }
    }

    /// `atlas` is `None` for a crowd.
    pub fn bind(
        &self,
        device: &wgpu::Device,
        globals: &wgpu::Buffer,
        data: &Atlas,
        atlas: Option<&wgpu::TextureView>,
    ) -> wgpu::BindGroup {
        let data = data.view();
        let [data, atlas] = [&data, atlas.unwrap_or(&self.blank)].map(wgpu::BindingResource::TextureView);
        bind(device, &self.bindings, [globals.as_entire_binding(), data, atlas])
    }

    /// A pipeline that can do at least what `variant` needs.
    pub fn get(&mut self, device: &wgpu::Device, variant: Variant) -> wgpu::RenderPipeline {
        let needs = match variant.mode {
            Mode::Over | Mode::Material(_) => variant.needs,
            Mode::Screen | Mode::Multiply | Mode::Under => variant.needs & !(need::WINDOWS - 1),
            Mode::Blur => 0,
        };
        let variant = Variant { needs: needs | self.least_needs, ..variant };
        if !self.compiled.contains_key(&variant) {
            self.compiled.insert(variant, self.compile(device, variant, None));
            self.fresh += 1;
        }
        self.compiled[&variant].clone()
    }

    /// The same with a material, or without if this driver cannot run that.
    pub fn get_with(&mut self, device: &wgpu::Device, variant: Variant, material: &Material) -> wgpu::RenderPipeline {
        let needs = (variant.needs | self.least_needs) & !(need::PICTURES | need::STRETCHES);
        let (plain, variant) =
            (Variant { mode: Mode::Over, ..variant }, Variant { needs, mode: Mode::Over, ..variant });
        if !self.materials.contains_key(&(material.id(), variant)) {
            let compile = || {
                let source = wgpu::ShaderSource::Wgsl((material.wgsl().to_owned() + &layout::material_source()).into());
                let module =
                    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("material"), source });
                self.compile(device, variant, Some(&module))
            };
            // Such a driver has only one uniform buffer, too.
            let pipeline = if has_one_texture(device) { None } else { try_shader(device, material, compile) };
            self.materials.insert((material.id(), variant), (pipeline, 0));
            self.fresh += 1;
        }
        let own = self.materials.get_mut(&(material.id(), variant)).and_then(|(pipeline, idle)| {
            *idle = 0;
            pipeline.clone()
        });
        self.refusal = self.refusal.or(own.is_none().then_some(NO_MATERIAL));
        own.unwrap_or_else(|| self.get(device, plain))
    }

    pub fn start_frame(&mut self) {
        self.materials.retain(|_, (_, idle)| std::mem::replace(idle, *idle + 1) < MOST_IDLE_FRAMES);
        (self.fresh, self.refusal) = (0, None);
    }

    fn compile(
        &self,
        device: &wgpu::Device,
        variant: Variant,
        material: Option<&wgpu::ShaderModule>,
    ) -> wgpu::RenderPipeline {
        let Variant { needs, mode, is_crowd, is_in_layer } = variant;
        let Target { format, samples, depth } = if is_in_layer { LAYER_FORMAT.into() } else { self.target };
        let prefix = if material.is_some() { layout::OWN_PREFIX } else { "" };
        let names = ["NEEDS", "ENCODES_SRGB", "HAS_ONE_TEXTURE"].map(|name| format!("{prefix}{name}"));
        let values = [needs, format.is_srgb().into(), has_one_texture(device).into()];
        let constants: &Vec<_> = &names.iter().map(String::as_str).zip(values.map(f64::from)).collect();
        let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let inputs = material.map(|_| inputs::layout(device));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.bindings), inputs.as_ref()][..1 + inputs.iter().len()],
            ..Default::default()
        });
        let entry_points = match mode {
            _ if material.is_some() => {
                [if is_crowd { "place_member_surface" } else { "place_surface" }, "shade_surface"]
            }
            _ if is_crowd => ["place_member", "shade"],
            Mode::Blur => ["place_blur", "blur"],
            _ if needs & need::WINDOWS != 0 => ["place_windowed", "shade_windowed"],
            _ => ["place_chunk", "shade"],
        };
        let ([place, shade], module) =
            (entry_points.map(|name| format!("{prefix}{name}")), material.unwrap_or(&self.shader));
        let (stride, attributes) = match is_crowd {
            true => (size_of::<Member>(), &layout::MEMBER_ATTRIBUTES[..]),
            false => (size_of::<Chunk>(), &Chunk::ATTRIBUTES[..]),
        };
        let instances = wgpu::VertexBufferLayout {
            array_stride: stride as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes,
        };
        let color = wgpu::ColorTargetState { blend: blend_state(mode), ..format.into() };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("vecmorph shapes"),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&place),
                compilation_options: options(),
                buffers: &[Some(instances)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(&shade),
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

fn blend_state(mode: Mode) -> Option<wgpu::BlendState> {
    use wgpu::BlendFactor::*;
    let sum =
        |src_factor, dst_factor| wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
    let over = sum(One, OneMinusSrcAlpha);
    let (color, alpha) = match mode {
        Mode::Over | Mode::Material(_) => (over, over),
        Mode::Screen => (sum(One, OneMinusSrc), over),
        // The next step needs the backdrop's own alpha.
        Mode::Multiply => (sum(Dst, OneMinusSrcAlpha), sum(Zero, One)),
        Mode::Under => (sum(OneMinusDstAlpha, One), over),
        Mode::Blur => return None,
    };
    Some(wgpu::BlendState { color, alpha })
}
