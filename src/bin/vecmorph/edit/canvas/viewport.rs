//! Puts the canvas's scene in the window, by either back end.

use std::sync::{Arc, OnceLock};

use eframe::{egui, egui_wgpu};
use vecmorph::display::DisplayList;
use vecmorph::geom::UVec2;
use vecmorph::prelude::*;
use vecmorph::render::{Backend, Rasterizer, Renderer};
use vecmorph::{limits, wgpu};

#[derive(Default)]
pub struct Viewport {
    /// `None` on the GPU back end.
    cpu: Option<CpuCanvas>,
    /// Why the last scene could not be drawn.
    failure: Arc<OnceLock<String>>,
}

struct CpuCanvas {
    rasterizer: Rasterizer,
    list: DisplayList,
    texture: egui::TextureHandle,
}

impl Viewport {
    /// `Auto` takes the GPU that egui has, unless that is a software one.
    pub fn new(backend: Backend, context: &egui::Context, state: &egui_wgpu::RenderState) -> Result<Self> {
        let is_software = state.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        if backend == Backend::Cpu || backend == Backend::Auto && is_software {
            return Self::on_cpu(context);
        }
        let mut renderer = Renderer::new(&state.device, &state.queue, state.target_format);
        // No blend is drawn twice, and baking would hold up a frame.
        renderer.set_baking(false);
        state.renderer.write().callback_resources.insert(renderer);
        Ok(Self::default())
    }

    pub fn on_cpu(context: &egui::Context) -> Result<Self> {
        let blank = egui::ColorImage::filled([1, 1], egui::Color32::TRANSPARENT);
        let texture = context.load_texture("canvas", blank, egui::TextureOptions::NEAREST);
        let cpu = CpuCanvas { rasterizer: Rasterizer::new(UVec2::ONE)?, list: DisplayList::default(), texture };
        Ok(Self { cpu: Some(cpu), ..Self::default() })
    }

    pub fn is_on_cpu(&self) -> bool {
        self.cpu.is_some()
    }

    /// Fills `area`, whose corner is the scene's origin.
    pub fn show(&mut self, painter: &egui::Painter, area: egui::Rect, scene: Scene) {
        // On whole pixels, so that nothing is resampled.
        let scale = painter.pixels_per_point();
        let area = egui::emath::GuiRounding::round_to_pixels(area, scale);
        let size = (vec2(area.width(), area.height()) * scale).round().as_uvec2().max(UVec2::ONE);
        let Some(cpu) = &mut self.cpu else {
            let picture = Picture { scene, size, failure: self.failure.clone() };
            painter.add(egui_wgpu::Callback::new_paint_callback(area, picture));
            return;
        };
        // Past the largest texture, a coarser picture is stretched.
        let most = painter.ctx().input(|input| input.max_texture_side as u32).min(limits::SIDE_PX);
        let shrink = size.max_element().div_ceil(most);
        match cpu.draw(&scene, (size / shrink).max(UVec2::ONE), scale / shrink as f32) {
            Ok(()) => {
                let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
                painter.image(cpu.texture.id(), area, whole, egui::Color32::WHITE);
            }
            Err(error) => _ = self.failure.set(error.to_string()),
        }
    }

    /// Why a scene could not be drawn since this was last asked.
    pub fn take_failure(&mut self) -> Option<String> {
        std::mem::take(&mut self.failure).get().cloned()
    }
}

impl CpuCanvas {
    fn draw(&mut self, scene: &Scene, size: UVec2, scale: f32) -> Result<()> {
        (self.list.size, self.list.pixel_scale) = (size, scale);
        scene.resolve(&mut self.list);
        self.rasterizer.draw_list(&mut self.list)?;
        let mut pixels = Vec::with_capacity(size.element_product() as usize);
        for row in self.rasterizer.rows() {
            pixels.extend(row.iter().map(|&[r, g, b, a]| egui::Color32::from_rgba_premultiplied(r, g, b, a)));
        }
        let image = egui::ColorImage::new([size.x as usize, size.y as usize], pixels);
        self.texture.set(image, egui::TextureOptions::NEAREST);
        Ok(())
    }
}

/// Draws a scene inside egui's own pass, with the [`Renderer`] among egui's resources.
struct Picture {
    scene: Scene,
    size: UVec2,
    failure: Arc<OnceLock<String>>,
}

impl egui_wgpu::CallbackTrait for Picture {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        screen: &egui_wgpu::ScreenDescriptor,
        _: &mut wgpu::CommandEncoder,
        resources: &mut egui_wgpu::CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let Some(renderer) = resources.get_mut::<Renderer>() {
            renderer.set_pixel_scale(screen.pixels_per_point);
            let _ = renderer.prepare(&self.scene, self.size).map_err(|error| self.failure.set(error.to_string()));
        }
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &egui_wgpu::CallbackResources,
    ) {
        resources.get::<Renderer>().inspect(|renderer| renderer.draw(pass));
    }
}
