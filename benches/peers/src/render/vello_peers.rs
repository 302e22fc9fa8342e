//! The three vellos: compute shaders, sparse strips on the GPU, and sparse strips on the CPU.

use vecmorph::geom::{Affine2, Vec2};
use vecmorph::render::Gpu;
use vecmorph::shape::{self, FillRule, GradientKind};
use vello::kurbo::{Affine, BezPath, Join, Rect, Stroke};
use vello::peniko::{Color, Fill, Gradient};

use super::swarm::{BACKGROUND, Clip, MITER_LIMIT, Mark, SIZE, Swarm, Verb};
use super::{Contestant, Field, Target};

const WIDTH: u16 = SIZE[0] as u16;
const HEIGHT: u16 = SIZE[1] as u16;

fn color([red, green, blue, alpha]: [u8; 4]) -> Color {
    Color::from_rgba8(red, green, blue, alpha)
}

fn gradient((own, to_pixels): (&shape::Gradient, Affine2)) -> (Gradient, Affine) {
    let point = |at: Vec2| (f64::from(at.x), f64::from(at.y));
    let mut gradient = match own.kind {
        GradientKind::Linear => Gradient::new_linear(point(own.start), point(own.end)),
        GradientKind::Radial => Gradient::new_radial(point(own.end), own.radius),
    };
    gradient.stops.extend(own.stops.iter().map(|stop| (stop.offset, color(stop.color.to_bytes())).into()));
    (gradient, Affine::new((to_pixels * own.transform).to_cols_array().map(f64::from)))
}

/// Calls `draw` with each mark, its path, its fill and its border.
fn each_path(
    swarm: &Swarm,
    frame: u32,
    mut draw: impl FnMut(&Mark, &BezPath, Option<(Color, Fill)>, Option<(Color, Stroke)>),
) {
    let mut path = BezPath::new();
    swarm.paths(frame, |mark| {
        path.truncate(0);
        for (verb, points) in mark.steps() {
            let at = |index: usize| (f64::from(points[index].x), f64::from(points[index].y));
            match verb {
                Verb::Move => path.move_to(at(0)),
                Verb::Line => path.line_to(at(0)),
                Verb::Curve => path.curve_to(at(0), at(1), at(2)),
                Verb::Close => path.close_path(),
            }
        }
        let rule = |rule| if rule == FillRule::NonZero { Fill::NonZero } else { Fill::EvenOdd };
        let pen = |width: f32| {
            Stroke::new(width.into())
                .with_join(if mark.is_round { Join::Round } else { Join::Miter })
                .with_miter_limit(MITER_LIMIT.into())
        };
        let fill = mark.fill.map(|(paint, own)| (color(paint), rule(own)));
        draw(mark, &path, fill, mark.border.map(|(paint, width)| (color(paint), pen(width))));
    });
}

/// The sparse-strip renderers have the same methods and no trait in common.
macro_rules! paint_strips {
    ($scene:expr, $swarm:expr, $frame:expr $(, $prepare:expr)?) => {{
        let scene = &mut $scene;
        scene.reset();
        scene.set_paint(color(BACKGROUND));
        scene.fill_rect(&Rect::new(0.0, 0.0, WIDTH.into(), HEIGHT.into()));
        each_path($swarm, $frame, |mark, path, fill, border| {
            $(let path = &$prepare(path);)?
            match mark.clip {
                Clip::Start => scene.push_clip_path(path),
                Clip::End => scene.pop_clip(),
                Clip::None => {}
            }
            if let Some((paint, rule)) = fill {
                match mark.gradient.map(gradient) {
                    Some((gradient, transform)) => {
                        scene.set_paint(gradient);
                        scene.set_paint_transform(transform);
                    }
                    None => scene.set_paint(paint),
                }
                scene.set_fill_rule(rule);
                scene.fill_path(path);
            }
            if let Some((paint, pen)) = border {
                scene.set_paint(paint);
                scene.set_stroke(pen);
                scene.stroke_path(path);
            }
        });
    }};
}

struct Compute(Target, vello::Renderer, vello::Scene);

pub fn enter_compute(Field { gpu, .. }: &Field, _: &Swarm) -> Box<dyn Contestant> {
    let options = vello::RendererOptions { antialiasing_support: vello::AaSupport::area_only(), ..Default::default() };
    let renderer = vello::Renderer::new(&gpu.device, options).expect("vello starts");
    Box::new(Compute(Target::new(gpu, wgpu::TextureUsages::STORAGE_BINDING), renderer, vello::Scene::new()))
}

impl Contestant for Compute {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        let Self(target, renderer, scene) = self;
        scene.reset();
        each_path(swarm, frame, |mark, path, fill, border| {
            match (mark.clip, mark.gradient.map(gradient), fill) {
                (Clip::Start, ..) => scene.push_clip_layer(Fill::NonZero, Affine::IDENTITY, path),
                (Clip::End, ..) => scene.pop_layer(),
                (_, Some((gradient, transform)), Some((_, rule))) => {
                    scene.fill(rule, Affine::IDENTITY, &gradient, Some(transform), path)
                }
                (_, _, fill) => {
                    _ = fill.inspect(|(paint, rule)| scene.fill(*rule, Affine::IDENTITY, *paint, None, path))
                }
            }
            border.inspect(|(paint, pen)| scene.stroke(pen, Affine::IDENTITY, *paint, None, path));
        });
        let params = vello::RenderParams {
            base_color: color(BACKGROUND),
            width: SIZE[0],
            height: SIZE[1],
            antialiasing_method: vello::AaConfig::Area,
        };
        renderer
            .render_to_texture(&target.gpu.device, &target.gpu.queue, scene, &target.view, &params)
            .expect("vello renders");
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.0.pixels()
    }
}

struct GpuStrips {
    target: Target,
    depth: wgpu::TextureView,
    renderer: (vello_gpu::Renderer, vello_gpu::Resources),
    scene: vello_gpu::Scene,
}

const RENDER_SIZE: vello_gpu::RenderSize = vello_gpu::RenderSize { width: WIDTH, height: HEIGHT };

pub fn enter_gpu(Field { gpu, .. }: &Field, _: &Swarm) -> Box<dyn Contestant> {
    let config =
        vello_gpu::RenderTargetConfig { format: wgpu::TextureFormat::Rgba8Unorm, width: WIDTH, height: HEIGHT };
    Box::new(GpuStrips {
        target: Target::new(gpu, wgpu::TextureUsages::RENDER_ATTACHMENT),
        depth: vello_gpu::Renderer::create_depth_texture_view(&gpu.device, &RENDER_SIZE),
        renderer: vello_gpu::Renderer::new(&gpu.device, &config),
        scene: vello_gpu::Scene::new(WIDTH, HEIGHT),
    })
}

impl Contestant for GpuStrips {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        paint_strips!(self.scene, swarm, frame);
        let (Gpu { device, queue, .. }, (renderer, resources)) = (&self.target.gpu, &mut self.renderer);
        let mut commands = device.create_command_encoder(&Default::default());
        let (bindings, clear) = (vello_gpu::TextureBindings::new(), vello_gpu::TargetInit::Clear(Default::default()));
        renderer
            .render(
                &self.scene,
                resources,
                device,
                queue,
                &mut commands,
                &RENDER_SIZE,
                &self.target.view,
                Some(&self.depth),
                &bindings,
                clear,
            )
            .expect("vello_gpu renders");
        queue.submit([commands.finish()]);
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.target.pixels()
    }
}

/// vello_cpu's picture when it is given curves that are already flattened finely. By itself it cuts
/// their corners by up to a quarter of a pixel.
pub fn true_picture(swarm: &Swarm, frame: u32) -> Vec<[u8; 4]> {
    let mut cpu = CpuStrips(
        vello_cpu::RenderContext::new(WIDTH, HEIGHT),
        Default::default(),
        vello_cpu::Pixmap::new(WIDTH, HEIGHT),
    );
    paint_strips!(cpu.0, swarm, frame, |path: &BezPath| {
        let mut flat = BezPath::new();
        vello::kurbo::flatten(path, 0.005, |element| flat.push(element));
        flat
    });
    cpu.0.flush();
    cpu.0.render(&mut cpu.2, &mut cpu.1);
    cpu.pixels()
}

struct CpuStrips(vello_cpu::RenderContext, vello_cpu::Resources, vello_cpu::Pixmap);

pub fn enter_cpu(field: &Field, _: &Swarm) -> Box<dyn Contestant> {
    // With 0 it draws on the calling thread.
    let num_threads = if field.threads > 1 { field.threads as u16 } else { 0 };
    let mut settings = vello_cpu::RenderSettings { num_threads, ..Default::default() };
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = settings.level.as_avx2().filter(|_| field.holds_to_avx2) {
        settings.level = vello_cpu::Level::Avx2(avx2);
    }
    let context = vello_cpu::RenderContext::new_with(WIDTH, HEIGHT, settings);
    Box::new(CpuStrips(context, vello_cpu::Resources::new(), vello_cpu::Pixmap::new(WIDTH, HEIGHT)))
}

impl Contestant for CpuStrips {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        paint_strips!(self.0, swarm, frame);
        self.0.flush();
        self.0.render(&mut self.2, &mut self.1);
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.2.data_as_u8_slice().as_chunks().0.to_vec()
    }
}
