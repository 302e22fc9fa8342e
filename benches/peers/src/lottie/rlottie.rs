//! The system's rlottie, through its C API. Debian's build spreads a frame over threads of its own, which
//! cannot be turned off.

use std::ffi::{CString, c_char, c_void};
use std::ptr::null_mut;

use super::crowd::Tile;
use super::{Lottie, Pixel, Player};

#[link(name = "rlottie")]
unsafe extern "C" {
    fn lottie_animation_from_data(text: *const c_char, key: *const c_char, folder: *const c_char) -> *mut c_void;
    fn lottie_animation_destroy(animation: *mut c_void);
    fn lottie_animation_render(
        animation: *mut c_void,
        frame: usize,
        buffer: *mut u32,
        width: usize,
        height: usize,
        row_bytes: usize,
    );
    /// `rlottie::configureModelCacheSize`, which older versions of the C API lack.
    #[link_name = "_ZN7rlottie23configureModelCacheSizeEm"]
    fn set_cache_size(models: usize);
}

pub struct Rlottie {
    /// Null while no file is open.
    animation: *mut c_void,
    side: usize,
    buffer: Vec<u32>,
}

pub fn reads(text: &str) -> bool {
    Rlottie::new(1).load(text)
}

impl Rlottie {
    fn load(&mut self, text: &str) -> bool {
        self.close();
        let text = CString::new(text).unwrap_or_default();
        // SAFETY: the strings end in zeros, and are copied.
        self.animation = unsafe { lottie_animation_from_data(text.as_ptr(), c"".as_ptr(), c"".as_ptr()) };
        !self.animation.is_null()
    }
}

impl Tile for Rlottie {
    fn new(side: u32) -> Self {
        // SAFETY: it only sets a number, under a lock. A cache would hide the time and the memory of a load.
        unsafe { set_cache_size(0) };
        Self { animation: null_mut(), side: side as usize, buffer: vec![0; (side * side) as usize] }
    }

    fn buffer(&self) -> &[u32] {
        &self.buffer
    }

    fn pixel(word: u32) -> Pixel {
        let [blue, green, red, alpha] = word.to_le_bytes();
        [red, green, blue, alpha]
    }
}

impl Player for Rlottie {
    fn open(&mut self, file: &Lottie) {
        assert!(self.load(&file.text), "it was read before");
    }

    fn close(&mut self) {
        if !self.animation.is_null() {
            // SAFETY: it is live, and is not used again.
            unsafe { lottie_animation_destroy(std::mem::replace(&mut self.animation, null_mut())) };
        }
    }

    fn draw(&mut self, frame: u32) {
        let Self { animation, side, buffer } = self;
        // SAFETY: the buffer has that size, and a null animation is refused.
        unsafe { lottie_animation_render(*animation, frame as usize, buffer.as_mut_ptr(), *side, *side, 4 * *side) };
    }

    fn pixels(&mut self) -> Vec<Pixel> {
        self.buffer.iter().copied().map(Self::pixel).collect()
    }
}

impl Drop for Rlottie {
    fn drop(&mut self) {
        self.close();
    }
}
