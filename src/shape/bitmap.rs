//! Pictures that fill a part.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::geom::{UVec2, Vec2};
use crate::limits;

/// Each level has half the width and height of the one before.
const LEVELS: usize = limits::IMAGE_SIDE_PX.ilog2() as usize + 1;

/// A picture at one size.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pixels {
    /// No other has the same, so a back end can keep its own copy by it.
    pub id: u64,
    /// Width and height, at least 1.
    pub size: UVec2,
    /// Rows from the top: sRGB with premultiplied alpha.
    pub rgba: Vec<[u8; 4]>,
}

impl Pixels {
    fn new(size: UVec2, rgba: Vec<[u8; 4]>) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Arc::new(Self { id: NEXT.fetch_add(1, Ordering::Relaxed), size, rgba })
    }

    fn halved(&self) -> Arc<Self> {
        let size = (self.size + 1) / 2;
        let pixel = |index: u32| {
            let corner = 2 * UVec2::new(index % size.x, index / size.x);
            let four = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| (corner + step).min(self.size - 1));
            let four = four.map(|at| self.rgba[(at.y * self.size.x + at.x) as usize]);
            std::array::from_fn(|channel| {
                ((four.iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>() + 2) / 4) as u8
            })
        };
        Self::new(size, (0..size.element_product()).map(pixel).collect())
    }
}

/// A picture, with smaller copies that are made as they are needed. Clones share their data.
#[derive(Clone, Debug)]
pub struct Bitmap(Arc<Levels>);

#[derive(Debug)]
struct Levels {
    full: Arc<Pixels>,
    smaller: [OnceLock<Arc<Pixels>>; LEVELS],
}

impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.size() == other.size() && self.0.full.rgba == other.0.full.rgba)
    }
}

impl Bitmap {
    /// From rows of sRGB pixels with straight alpha, starting at the top.
    pub fn from_rgba(size: impl Into<UVec2>, mut rgba: Vec<[u8; 4]>) -> Result<Self> {
        let size = size.into();
        if size.max_element() > limits::IMAGE_SIDE_PX {
            return Err(Error::Limit(format!("an image is past the limit of {} pixels a side", limits::IMAGE_SIDE_PX)));
        }
        if rgba.is_empty() || rgba.len() != size.element_product() as usize {
            return Err(Error::Refused(format!("{} pixels do not make an image of {size}", rgba.len())));
        }
        for [color @ .., alpha] in &mut rgba {
            *color = color.map(|channel| ((u16::from(channel) * u16::from(*alpha) + 127) / 255) as u8);
        }
        Ok(Self(Arc::new(Levels { full: Pixels::new(size, rgba), smaller: Default::default() })))
    }

    /// Its own width and height.
    pub fn size(&self) -> UVec2 {
        self.0.full.size
    }

    /// The copy to sample bilinearly where all of it is shown at `shown_px`.
    pub fn level(&self, shown_px: Vec2) -> &Arc<Pixels> {
        let halvings = (self.size().as_vec2() / shown_px).min_element().log2() as usize;
        let levels = self.0.smaller.iter().take(halvings);
        levels.fold(&self.0.full, |larger, level| level.get_or_init(|| larger.halved()))
    }
}
