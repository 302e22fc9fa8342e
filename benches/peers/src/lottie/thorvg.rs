//! ThorVG, through its C API, since its safe wrapper cannot put an animation on a canvas.

use std::ptr::{null, null_mut};
use std::sync::Once;

use thorvg_sys::*;

use super::crowd::Tile;
use super::{Lottie, Pixel, Player};

/// It stays on the thread that made it, whose pool of memory it uses.
pub struct ThorVg {
    canvas: Tvg_Canvas,
    /// Null while no file is open.
    animation: Tvg_Animation,
    side: u32,
    buffer: Vec<u32>,
}

pub fn reads(text: &str) -> bool {
    ThorVg::new(1).load(text)
}

impl ThorVg {
    fn load(&mut self, text: &str) -> bool {
        self.close();
        // SAFETY: the handles are live, and the text is copied.
        unsafe {
            self.animation = tvg_animation_new();
            let picture = tvg_animation_get_picture(self.animation);
            let (start, length) = (text.as_ptr().cast(), text.len() as u32);
            let outcome = tvg_picture_load_data(picture, start, length, c"lottie".as_ptr(), null(), true);
            let (mut width, mut height) = (0.0, 0.0);
            tvg_picture_get_size(picture, &mut width, &mut height);
            let scale = self.side as f32 / width.max(height);
            tvg_picture_set_size(picture, width * scale, height * scale);
            tvg_paint_translate(
                picture,
                (self.side as f32 - width * scale) / 2.0,
                (self.side as f32 - height * scale) / 2.0,
            );
            tvg_canvas_add(self.canvas, picture);
            outcome == Tvg_Result::TVG_RESULT_SUCCESS
        }
    }
}

impl Tile for ThorVg {
    fn new(side: u32) -> Self {
        static ENGINE: Once = Once::new();
        let mut buffer = vec![0; (side * side) as usize];
        // SAFETY: the buffer never moves, and outlives the canvas.
        unsafe {
            // With no threads of its own, it draws on the caller's.
            ENGINE.call_once(|| _ = tvg_engine_init(0));
            let canvas = tvg_swcanvas_create(Tvg_Engine_Option::TVG_ENGINE_OPTION_DEFAULT);
            tvg_swcanvas_set_target(
                canvas,
                buffer.as_mut_ptr(),
                side,
                side,
                side,
                Tvg_Colorspace::TVG_COLORSPACE_ABGR8888,
            );
            Self { canvas, animation: null_mut(), side, buffer }
        }
    }

    fn buffer(&self) -> &[u32] {
        &self.buffer
    }

    fn pixel(word: u32) -> Pixel {
        word.to_le_bytes()
    }
}

impl Player for ThorVg {
    fn open(&mut self, file: &Lottie) {
        assert!(self.load(&file.text), "it was read before");
    }

    fn close(&mut self) {
        if !self.animation.is_null() {
            // SAFETY: both are live, and the animation is not used again.
            unsafe {
                tvg_canvas_remove(self.canvas, null_mut());
                tvg_animation_del(std::mem::replace(&mut self.animation, null_mut()));
            }
        }
    }

    fn draw(&mut self, frame: u32) {
        // SAFETY: the canvas is live, and a null animation is refused.
        unsafe {
            tvg_animation_set_frame(self.animation, frame as f32);
            tvg_canvas_update(self.canvas);
            tvg_canvas_draw(self.canvas, true);
            tvg_canvas_sync(self.canvas);
        }
    }

    fn pixels(&mut self) -> Vec<Pixel> {
        self.buffer.iter().copied().map(Self::pixel).collect()
    }
}

impl Drop for ThorVg {
    fn drop(&mut self) {
        self.close();
        // SAFETY: it is live, and is not used again.
        unsafe { tvg_canvas_destroy(self.canvas) };
    }
}
