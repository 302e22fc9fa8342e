//! The compute shader, and the wgpu objects that run it on a crowd's own buffer.

use std::path::Path;

use bytemuck::{Pod, Zeroable};
use vecmorph::Error;
use vecmorph::error::Diagnostic;
use vecmorph::geom::UVec2;
use vecmorph::prelude::*;
use vecmorph::render::Gpu;
use vecmorph::source::Source;
use vecmorph::wgpu::{self, naga};

const ENTRY_POINTS: [&str; 2] = ["gather", "steer"];
/// As in the shader.
const WORKGROUP: u32 = 64;
const NODE_BYTES: u32 = 12;

/// As in the shader.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct World {
    pub size: Vec2,
    pub pointer: Vec2,
    pub nodes: UVec2,
    pub fright: f32,
    pub seconds: f32,
    pub dt: f32,
    pub padding: f32,
}

/// Reads the shader and checks it, so that a mistake is shown with its line.
pub fn read(path: &Path) -> Result<String> {
    // The declaration goes last, so that lines keep their numbers.
    let wgsl = format!("{}\n{}", Source::read(path)?.text, Member::WGSL);
    let fault = |place: Option<naga::SourceLocation>, cause: &str| Diagnostic {
        line: place.map(|place| place.line_number as usize),
        ..Diagnostic::new(path, cause)
    };
    let module = naga::front::wgsl::parse_str(&wgsl).map_err(|error| fault(error.location(&wgsl), error.message()))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    validator.validate(&module).map_err(|error| fault(error.location(&wgsl), &error.to_string()))?;
    Ok(wgsl)
}

pub struct Steering {
    pub gpu: Gpu,
    uniforms: wgpu::Buffer,
    grid: wgpu::Buffer,
    bindings: wgpu::BindGroupLayout,
    /// The text that was last tried, and the last pipelines that worked.
    wgsl: String,
    pipelines: Option<[wgpu::ComputePipeline; 2]>,
}

impl Steering {
    pub fn new(gpu: &Gpu, nodes: UVec2) -> Result<Self> {
        if !gpu.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS) {
            return Err(Error::Refused("this GPU's driver has no compute shaders, which steer the flock".into()));
        }
        let buffer = |size: u32, usage| {
            let (size, usage) = (size.into(), usage | wgpu::BufferUsages::COPY_DST);
            gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        };
        let storage = wgpu::BufferBindingType::Storage { read_only: false };
        let entries = [(0, wgpu::BufferBindingType::Uniform), (1, storage), (2, storage)].map(|(binding, ty)| {
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        });
        Ok(Self {
            gpu: gpu.clone(),
            uniforms: buffer(size_of::<World>() as u32, wgpu::BufferUsages::UNIFORM),
            grid: buffer(nodes.element_product() * NODE_BYTES, wgpu::BufferUsages::STORAGE),
            bindings: gpu
                .device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries }),
            wgsl: String::new(),
            pipelines: None,
        })
    }

    /// Compiles `wgsl` if it is new. One that does not fit the bindings leaves the last in use.
    pub fn set_shader(&mut self, wgsl: &str) {
        if self.wgsl == wgsl {
            return;
        }
        self.wgsl = wgsl.into();
        let (device, source) = (&self.gpu.device, wgpu::ShaderSource::Wgsl(wgsl.into()));
        let errors = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("steer.wgsl"), source });
        let layout =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&self.bindings)], ..Default::default() };
        let pipelines = ENTRY_POINTS.map(|entry_point| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: Some(&device.create_pipeline_layout(&layout)),
                module: &module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        match pollster::block_on(errors.pop()) {
            None => self.pipelines = Some(pipelines),
            Some(error) => eprintln!("{error}"),
        }
    }

    /// Moves every bird on by `world.dt`. None of them passes through the host.
    pub fn step(&self, birds: &Crowd, world: &World) -> Result<()> {
        let (Gpu { device, queue, .. }, Some(pipelines)) = (&self.gpu, &self.pipelines) else { return Ok(()) };
        queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(world));
        let members = birds.buffer(device, queue)?;
        let entries = [(0, &self.uniforms), (1, &members), (2, &self.grid)]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.bindings,
            entries: &entries,
        });
        let mut commands = device.create_command_encoder(&Default::default());
        commands.clear_buffer(&self.grid, 0, None);
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &group, &[]);
        for pipeline in pipelines {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups((birds.len() as u32).div_ceil(WORKGROUP), 1, 1);
        }
        drop(pass);
        queue.submit([commands.finish()]);
        Ok(())
    }
}
