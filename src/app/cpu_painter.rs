//! Paints an app's frames on the CPU back end. Only a frame with effects or an overlay goes through wgpu.

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{CommandEncoder, TextureUsages, TextureView};

use super::compositor::{Compositor, Layer};
use super::game::Game;
use super::runner::Runner;
use super::timings::Phase;
use crate::color::Color;
use crate::display::{self, DisplayList, Draw};
use crate::error::Result;
use crate::geom::UVec2;
use crate::render::gpu::resources::texture;
use crate::render::{Gpu, Image, Rasterizer};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct CpuPainter {
    layers: Layers,
    /// Called for the first frame that needs wgpu, since most apps have none.
    open_gpu: Option<Box<dyn FnOnce() -> Result<Gpu> + Send>>,
    on_wgpu: Option<(Compositor, Uploader)>,
}

/// Where the pixels of a frame are.
pub enum Painted<'a> {
    Rasterized(&'a mut Rasterizer),
    Composed(Image),
}

impl CpuPainter {
    pub fn new(open_gpu: impl FnOnce() -> Result<Gpu> + Send + 'static) -> Result<Self> {
        let (rasterizer, list) = (Rasterizer::new(UVec2::ONE)?, DisplayList::new(UVec2::ONE));
        let layers = Layers { rasterizer, list, hud: Vec::new(), hud_layers: Vec::new() };
        Ok(Self { layers, open_gpu: Some(Box::new(open_gpu)), on_wgpu: None })
    }

    /// What runs the effects and draws the overlay, once there have been any.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.on_wgpu.as_ref().map(|(compositor, _)| &compositor.gpu)
    }

    /// Draws the runner's present frame, scaled from the size that its game sees to `size`. It draws nothing
    /// if the runner [wants a GPU](Runner::wants_gpu).
    pub fn paint(
        &mut self,
        runner: &mut Runner<dyn Game + '_>,
        frame_ms: Option<f32>,
        size: UVec2,
    ) -> Result<Option<Painted<'_>>> {
        let (moment, layers) = (runner.draw(frame_ms, None), &mut self.layers);
        if runner.wants_gpu() {
            return Ok(None);
        }
        let is_composed = Compositor::is_needed(runner);
        match self.open_gpu.take_if(|_| is_composed).map(|open| open()) {
            Some(Ok(gpu)) => self.on_wgpu = Some((Compositor::new(gpu.clone(), FORMAT), Uploader::new(gpu))),
            Some(Err(error)) => log::warn!("effects and panels are left out, since they run on wgpu: {error}"),
            None => {}
        }

        let started = runner.timings.start();
        (layers.list.size, layers.list.pixel_scale) = (size, runner.pixel_scale(size));
        runner.scene.resolve(&mut layers.list);
        runner.timings.add(Phase::Prepare, started);

        let started = runner.timings.start();
        let painted = match self.on_wgpu.as_mut().filter(|_| is_composed) {
            None => Painted::Rasterized(layers.draw(Layer::Whole)?),
            Some((compositor, uploader)) => {
                compositor.gpu.check_size(size)?;
                let page = uploader.page(size);
                compositor.compose(runner, moment, &page, |layer, commands, view| {
                    if layer != Layer::Hud || !layers.hud.is_empty() {
                        uploader.upload(layers.draw(layer)?, layer, commands, view);
                    }
                    Ok(())
                })?;
                Painted::Composed(compositor.gpu.read(page.texture())?)
            }
        };
        runner.timings.add(Phase::Pixels, started);
        Ok(Some(painted))
    }
}

impl Painted<'_> {
    pub fn into_image(self) -> Image {
        match self {
            Self::Rasterized(rasterizer) => rasterizer.image(),
            Self::Composed(image) => image,
        }
    }
}

/// Rasterises a display list, whole or cut in two at its HUD.
struct Layers {
    rasterizer: Rasterizer,
    list: DisplayList,
    /// What drawing [`Layer::UnderHud`] has cut off the list.
    hud: Vec<Draw>,
    hud_layers: Vec<display::Layer>,
}

impl Layers {
    fn draw(&mut self, layer: Layer) -> Result<&mut Rasterizer> {
        let list = &mut self.list;
        match layer {
            Layer::Whole => {}
            Layer::UnderHud => {
                let first = list.layers.partition_point(|layer| layer.draws.start < list.hud);
                self.hud.splice(.., list.draws.drain(list.hud..));
                self.hud_layers.splice(.., list.layers.drain(first..));
            }
            Layer::Hud => {
                for display::Layer { draws, matte, .. } in &mut self.hud_layers {
                    for draws in [draws].into_iter().chain(matte.as_mut().map(|matte| &mut matte.draws)) {
                        *draws = draws.start - list.hud..draws.end - list.hud;
                    }
                }
                list.layers.splice(.., self.hud_layers.drain(..));
                (list.background, list.hud) = (Color::TRANSPARENT, 0);
                list.draws.splice(.., self.hud.drain(..));
            }
        }
        self.rasterizer.draw_list(list)?;
        Ok(&mut self.rasterizer)
    }
}

/// Takes rasterised layers to textures.
struct Uploader {
    gpu: Gpu,
    pixels: Vec<[u8; 4]>,
    page: Option<TextureView>,
    /// Every write to a texture comes before the frame's commands, so the HUD needs one of its own.
    under_hud: Staging,
    hud: Staging,
}

/// A texture that pixels are written to, on their way to a target.
struct Staging {
    view: Option<TextureView>,
    blitter: TextureBlitter,
}

impl Uploader {
    fn new(gpu: Gpu) -> Self {
        let [under_hud, hud] =
            [wgpu::BlendState::REPLACE, wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING].map(|blend| Staging {
                view: None,
                blitter: TextureBlitterBuilder::new(&gpu.device, FORMAT).blend_state(blend).build(),
            });
        Self { gpu, pixels: Vec::new(), page: None, under_hud, hud }
    }

    /// The texture that a whole frame is composed in.
    fn page(&mut self, size: UVec2) -> TextureView {
        sized(&mut self.page, &self.gpu, size)
    }

    fn upload(&mut self, rasterizer: &mut Rasterizer, layer: Layer, commands: &mut CommandEncoder, to: &TextureView) {
        self.pixels.clear();
        rasterizer.rows().for_each(|row| self.pixels.extend_from_slice(row));
        let size = to.texture().size();
        let write = |view: &TextureView| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.width), ..Default::default() };
            self.gpu.queue.write_texture(view.texture().as_image_copy(), self.pixels.as_flattened(), layout, size);
        };
        let staging = match layer {
            Layer::Hud => &mut self.hud,
            // On a software adapter a pass costs far more than a copy.
            _ if to.texture().usage().contains(TextureUsages::COPY_DST) => return write(to),
            _ => &mut self.under_hud,
        };
        let staged = sized(&mut staging.view, &self.gpu, UVec2::new(size.width, size.height));
        write(&staged);
        staging.blitter.copy(&self.gpu.device, commands, &staged, to);
    }
}

/// The texture that is `kept`, made anew unless it has that size.
fn sized(kept: &mut Option<TextureView>, gpu: &Gpu, size: UVec2) -> TextureView {
    kept.take_if(|view| UVec2::new(view.texture().width(), view.texture().height()) != size);
    kept.get_or_insert_with(|| texture(&gpu.device, size, FORMAT)).clone()
}
