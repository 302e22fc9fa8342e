//! Shares a frame out among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::Level;

use super::band::{Band, TILE};
use super::layers::{Binned, Compositor};
use super::workers::Workers;
use crate::display::DisplayList;
use crate::error::Result;
use crate::geom::UVec2;
use crate::render::image::Image;
use crate::scene::Scene;

/// A band of this many pixels stays in a core's own cache.
const BAND_PIXELS: usize = 160_000;
/// Spare bands even out the threads' work, but a shape is traced again in each band that it touches.
const BANDS_A_THREAD: usize = 2;
/// Waking another thread takes about as long as this many pixels or draws do.
const FEW_PIXELS: u32 = 100_000;
const FEW_DRAWS: usize = 100;

/// Draws scenes on the CPU, on every core, with the widest vector instructions that it has.
///
/// It needs no graphics driver. Once its memory has grown to fit, a frame allocates nothing
/// but for outlines that are trimmed.
///
/// ```
/// use vecmorph::prelude::*;
/// use vecmorph::render::Rasterizer;
///
/// let mut scene = Scene::new();
/// scene.disc([8.0, 8.0], 6.0, Color::hex(0xff0000));
/// let image = Rasterizer::new([16, 16])?.render(&scene)?;
/// assert_eq!(image.pixel(8, 8), [255, 0, 0, 255]);
/// # Ok::<(), vecmorph::Error>(())
/// ```
pub struct Rasterizer {
    /// Shared with the workers only while they draw.
    frame: Arc<Frame>,
    compositor: Compositor,
    workers: Workers<Frame>,
    threads: usize,
    /// The size and the threads that the bands were cut for.
    cut_for: (UVec2, usize),
}

struct Frame {
    binned: Binned,
    simd: Level,
    bands: Vec<Mutex<Band>>,
    next_band: AtomicUsize,
}

impl Frame {
    fn paint(&self, compositor: &mut Compositor) {
        while let Some(band) = self.bands.get(self.next_band.fetch_add(1, Ordering::Relaxed)) {
            compositor.paint(self.simd, &self.binned, &mut band.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }
}

impl Rasterizer {
    /// For pictures of `size` pixels.
    pub fn new(size: impl Into<UVec2>) -> Result<Self> {
        let (list, simd) = (DisplayList::new(size), Level::new());
        Image::check_size(list.size)?;
        let frame = Frame { binned: Binned::new(list), simd, bands: Vec::new(), next_band: AtomicUsize::new(0) };
        Ok(Self {
            frame: Arc::new(frame),
            compositor: Compositor::new(),
            workers: Workers::default(),
            threads: Workers::<Frame>::cores(),
            cut_for: (UVec2::ZERO, 0),
        })
    }

    /// Sets how many threads draw, the caller's included. The pixels stay the same.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads.max(1);
    }

    /// Sets which vector instructions are used, to compare them.
    pub fn set_simd(&mut self, simd: Level) {
        self.frame().simd = simd;
    }

    /// Sets how many of the picture's pixels make one of a scene's: a display's scale factor.
    pub fn set_pixel_scale(&mut self, scale: f32) {
        self.frame().binned.list.pixel_scale = scale;
    }

    fn frame(&mut self) -> &mut Frame {
        Arc::get_mut(&mut self.frame).expect("workers hold a frame only while they draw it")
    }

    /// Draws `scene`, and gives a copy of its pixels.
    pub fn render(&mut self, scene: &Scene) -> Result<Image> {
        self.draw(scene);
        Ok(self.image())
    }

    /// Draws `scene`. [`rows`](Self::rows) and [`image`](Self::image) then have its pixels.
    pub fn draw(&mut self, scene: &Scene) {
        scene.resolve(&mut self.frame().binned.list);
        self.paint();
    }

    /// Draws a display list, at that list's own size. It is lent to the threads, and comes back as it was.
    pub fn draw_list(&mut self, list: &mut DisplayList) -> Result<()> {
        Image::check_size(list.size)?;
        std::mem::swap(list, &mut self.frame().binned.list);
        self.paint();
        std::mem::swap(list, &mut self.frame().binned.list);
        Ok(())
    }

    fn paint(&mut self) {
        self.frame.binned.list.warn_of_materials("the CPU back end");
        let wanted = (self.frame.binned.list.size, self.threads);
        if std::mem::replace(&mut self.cut_for, wanted) != wanted {
            self.frame().bands = cut(wanted.0, wanted.1).map(Mutex::new).collect();
        }
        let Frame { binned, next_band, bands, .. } = self.frame();
        binned.bin();
        let list = &binned.list;
        *next_band.get_mut() = 0;
        let is_small = list.size.element_product() < FEW_PIXELS && list.draws.len() < FEW_DRAWS;
        let helpers = if is_small { 0 } else { bands.len().min(wanted.1) - 1 };
        let worker = || {
            let mut compositor = Compositor::new();
            move |frame: &Frame| frame.paint(&mut compositor)
        };
        self.workers.run(&self.frame, helpers, worker, |frame| frame.paint(&mut self.compositor));
    }

    /// The rows of the last picture, from the top: sRGB with premultiplied alpha.
    pub fn rows(&mut self) -> impl Iterator<Item = &[[u8; 4]]> {
        let bands = self.frame().bands.iter_mut();
        bands.flat_map(|band| band.get_mut().unwrap_or_else(PoisonError::into_inner).pixel_rows())
    }

    /// A copy of the last picture.
    pub fn image(&mut self) -> Image {
        let mut image = Image::with_capacity(self.cut_for.0);
        self.copy_to(&mut image);
        image
    }

    /// As [`image`](Self::image), reusing the memory of another.
    pub fn copy_to(&mut self, image: &mut Image) {
        image.size = self.cut_for.0;
        image.pixels.clear();
        self.rows().for_each(|row| image.push_premultiplied(row));
    }
}

fn cut(size: UVec2, threads: usize) -> impl Iterator<Item = Band> {
    let (width, height) = (size.x as usize, size.y as usize);
    let (strips, spare) = (height.div_ceil(TILE), if threads > 1 { BANDS_A_THREAD * threads } else { 1 });
    let count = (width * height).div_ceil(BAND_PIXELS).max(spare).next_multiple_of(threads).min(strips.div_ceil(2));
    let row = move |band: usize| (strips * band / count * TILE).min(height);
    (0..count).map(move |band| Band::new(width, row(band)..row(band + 1)))
}
