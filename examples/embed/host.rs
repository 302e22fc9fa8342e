//! A host with a render pass of its own, in which vecmorph draws two views over a cube.

use vecmorph::prelude::*;
use vecmorph::render::{Renderer, Target};
use vecmorph::{builtin, wgpu};

pub struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    target: Target,
    cube: wgpu::RenderPipeline,
    /// A renderer holds one prepared frame, so each view has its own.
    views: [Renderer; 2],
    scene: Scene,
    bloom: Morph,
}

fn attachment(
    device: &wgpu::Device,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
    samples: u32,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_SRC
            | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

impl Host {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: Target) -> Result<Self> {
        let module = &device.create_shader_module(wgpu::include_wgsl!("cube.wgsl"));
        let cube = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("cube"),
            layout: None,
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
                targets: &[Some(target.format.into())],
            }),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: target.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: target.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        });
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            target,
            cube,
            views: [0; 2].map(|_| Renderer::new(device, queue, target)),
            scene: Scene::new(),
            bloom: builtin::shape("bloom")?.into(),
        })
    }

    pub fn draw(&mut self, output: &wgpu::TextureView, seconds: f32) -> Result<()> {
        let size = output.texture().size();
        let half = [(size.width / 2).max(1), size.height];
        let (window, parameter) = (vec2(half[0] as f32, half[1] as f32), 0.5 + 0.5 * seconds.cos());
        // First, outside the pass: prepare each view.
        for (renderer, (name, zoom)) in self.views.iter_mut().zip([("Whole", 0.6), ("Close", 1.6)]) {
            self.scene.clear();
            self.scene
                .set_view(Camera { zoom, angle: 0.1 * seconds, ..Camera::letterboxed([30.0, 30.0]) }.to_pixels(window));
            self.scene.draw(&self.bloom).morph(parameter);
            self.scene.set_view(Affine2::IDENTITY);
            self.scene.text(Text::new(name).at([20.0, 24.0]));
            renderer.prepare(&self.scene, half)?;
        }

        let Target { format, samples, depth } = self.target;
        let multisampled = (samples > 1).then(|| attachment(&self.device, size, format, samples));
        let depth = depth.map(|format| attachment(&self.device, size, format, samples));
        let mut commands = self.device.create_command_encoder(&Default::default());
        let mut pass = commands.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(output),
                depth_slice: None,
                resolve_target: multisampled.is_some().then_some(output),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let milliradians = (400.0 * seconds) as u32;
        pass.set_pipeline(&self.cube);
        pass.draw(0..14, milliradians..milliradians + 1);
        // Then, inside it: each fills whatever viewport is set.
        for (left, renderer) in [0, size.width - half[0]].into_iter().zip(&self.views) {
            pass.set_viewport(left as f32, 0.0, window.x, window.y, 0.0, 1.0);
            renderer.draw(&mut pass);
        }
        drop(pass);
        self.queue.submit([commands.finish()]);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use vecmorph::render::Gpu;
    use wgpu::TextureFormat::*;

    use super::*;

    #[test]
    fn both_views_and_the_hosts_cube_show_in_every_kind_of_pass() {
        let (gpu, size) = (Gpu::new().unwrap(), wgpu::Extent3d { width: 400, height: 200, depth_or_array_layers: 1 });
        let draw = |format, samples, depth| {
            let output = attachment(&gpu.device, size, format, 1);
            Host::new(&gpu.device, &gpu.queue, Target { format, samples, depth }).unwrap().draw(&output, 0.0).unwrap();
            // Read back as plain RGBA, whatever it was.
            let plain = attachment(&gpu.device, size, if format.is_srgb() { Rgba8UnormSrgb } else { Rgba8Unorm }, 1);
            let mut commands = gpu.device.create_command_encoder(&Default::default());
            wgpu::util::TextureBlitter::new(&gpu.device, plain.texture().format()).copy(
                &gpu.device,
                &mut commands,
                &output,
                &plain,
            );
            gpu.queue.submit([commands.finish()]);
            gpu.read(plain.texture()).unwrap()
        };
        let wanted = draw(Rgba8Unorm, 1, None);
        for (format, samples, depth) in [
            (Bgra8UnormSrgb, 4, Some(Depth32Float)),
            (Rgba16Float, 1, Some(Depth24PlusStencil8)),
            (Rgb10a2Unorm, 4, None),
        ] {
            let got = draw(format, samples, depth);
            for (x, y) in [(100, 88), (300, 68)] {
                let (got, wanted) = (got.pixel(x, y), wanted.pixel(x, y));
                assert!(
                    wanted[0] > 200 && (0..4).all(|channel| got[channel].abs_diff(wanted[channel]) < 6),
                    "{format:?}: {got:?} for {wanted:?}"
                );
            }
            assert_ne!(got.pixel(190, 100), [0, 0, 0, 255]);
        }
    }
}
