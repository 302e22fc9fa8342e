//! Shows the CPU back end's frames in a window, with no graphics driver.

use std::num::NonZeroU32;
use std::sync::Arc;

use softbuffer::{Context, SoftBufferError, Surface};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::cpu_painter::{CpuPainter, Painted};
use super::game::Game;
use super::runner::Runner;
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::limits;

pub struct Framebuffer {
    surface: Surface<OwnedDisplayHandle, Arc<Window>>,
    pub painter: CpuPainter,
}

fn cannot_draw(error: SoftBufferError) -> Error {
    Error::Window(format!("cannot draw to the window: {error}"), None)
}

impl Framebuffer {
    pub fn new(window: &Arc<Window>, display: OwnedDisplayHandle, painter: CpuPainter) -> Result<Self> {
        let surface = Context::new(display).and_then(|context| Surface::new(&context, window.clone()));
        Ok(Self { surface: surface.map_err(cannot_draw)?, painter })
    }

    /// Draws and presents a frame. False if the window cannot be shown just now.
    pub fn show(&mut self, runner: &mut Runner<dyn Game + '_>, frame_ms: Option<f32>) -> Result<bool> {
        let window = self.surface.window().clone();
        let size = UVec2::from_array(window.inner_size().into()).min(UVec2::splat(limits::SIDE_PX));
        let [Some(width), Some(height)] = size.to_array().map(NonZeroU32::new) else { return Ok(false) };
        // Painted first, so that the display has all that time to finish with the buffer.
        let Some(mut painted) = self.painter.paint(runner, frame_ms, size)? else { return Ok(false) };
        self.surface.resize(width, height).map_err(cannot_draw)?;
        let mut buffer = self.surface.buffer_mut().map_err(cannot_draw)?;
        match &mut painted {
            Painted::Rasterized(rasterizer) => {
                let rows = buffer.chunks_exact_mut(size.x as usize).zip(rasterizer.rows());
                rows.for_each(|(words, row)| convert(words, row, |pixel| pixel));
            }
            Painted::Composed(image) => convert(&mut buffer, &image.pixels, premultiplied),
        }
        window.pre_present_notify();
        buffer.present().map_err(cannot_draw)?;
        runner.add_to_video(|| Ok(painted.into_image())).map(|()| true)
    }
}

/// Packs pixels as `0x00RRGGBB`. A window is opaque, so it shows them as if over black.
fn convert(words: &mut [u32], pixels: &[[u8; 4]], premultiply: impl Fn([u8; 4]) -> [u8; 4]) {
    for (word, pixel) in words.iter_mut().zip(pixels) {
        // Shifts and masks are done for many pixels at once, even with no instruction to shuffle bytes.
        let abgr = u32::from_le_bytes(premultiply(*pixel));
        *word = (abgr & 0xff) << 16 | abgr & 0xff00 | abgr >> 16 & 0xff;
    }
}

fn premultiplied(pixel: [u8; 4]) -> [u8; 4] {
    match pixel[3] {
        255 => pixel,
        alpha => pixel.map(|channel| ((u16::from(channel) * u16::from(alpha) + 127) / 255) as u8),
    }
}
