//! wgpu objects, made the one way that this crate needs them.

use std::task::{Context, Poll, Waker};

use crate::color::Color;
use crate::geom::UVec2;
use crate::shape::Shader;

pub const UNIFORM: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};

pub const fn texture_of(sample_type: wgpu::TextureSampleType) -> wgpu::BindingType {
    wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

pub const PICTURE: wgpu::BindingType = texture_of(wgpu::TextureSampleType::Float { filterable: true });

pub fn buffer(device: &wgpu::Device, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("vecmorph"),
        size: size as u64,
        usage,
        mapped_at_creation: false,
    })
}

/// A texture to draw to, sample and read back.
pub fn texture(device: &wgpu::Device, size: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
    texture_with_levels(device, size, format, 1).create_view(&Default::default())
}

pub fn texture_with_levels(
    device: &wgpu::Device,
    size: UVec2,
    format: wgpu::TextureFormat,
    mip_level_count: u32,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("vecmorph picture"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_SRC
            | wgpu::TextureUsages::COPY_DST
            | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

pub fn size_of_view(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

/// A layout with `types` bound in order.
pub fn bindings(device: &wgpu::Device, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries: Vec<_> = (0..)
        .zip(types)
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty: *ty, count: None })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

/// A group with `resources` bound in order.
pub fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// What `compile` makes of a user's shader, unless this driver refuses it. That is logged, and is not the end of the device.
pub fn try_shader<T>(device: &wgpu::Device, shader: &Shader, compile: impl FnOnce() -> T) -> Option<T> {
    let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal].map(|kind| device.push_error_scope(kind));
    let made = compile();
    // Only a browser takes its time to answer.
    let errors = scopes.into_iter().rev().filter_map(|scope| {
        match std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(error) => error,
            Poll::Pending => None,
        }
    });
    let errors = errors.inspect(|error| log::error!("{}: this GPU cannot run it: {error}", shader.path().display()));
    (errors.count() == 0).then_some(made)
}

/// A pass that clears `view` to `background`, or with none, draws over it.
pub fn begin_pass<'a>(
    commands: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    background: Option<Color>,
) -> wgpu::RenderPass<'a> {
    let load = background.map_or(wgpu::LoadOp::Load, |background| {
        let [red, green, blue, a] = background.to_array().map(f64::from);
        wgpu::LoadOp::Clear(wgpu::Color { r: red * a, g: green * a, b: blue * a, a })
    });
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    commands
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}
