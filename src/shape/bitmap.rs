//! Pictures that fill a part.

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::geom::{UVec2, Vec2};
use crate::limits;

/// Each copy of an image has half the width and height of the one before.
const HALVINGS: usize = limits::IMAGE_SIDE_PX.ilog2() as usize;
/// Each copy of a drawing has half the pixels of the one before. Under 16 a side they would be no quicker to draw.
const LEVELS: usize = 2 * (limits::DRAWING_SIDE_PX / 16).ilog2() as usize + 1;
/// A drawing also has a copy for each whole zoom up to this.
const WHOLE_ZOOMS: usize = 64;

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
    pub(super) fn new(size: UVec2, rgba: Vec<[u8; 4]>) -> Arc<Self> {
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

/// Draws a picture at the size that is asked for, or at a smaller one if that would take too much memory.
pub(super) type Artist = Box<dyn Fn(UVec2) -> Arc<Pixels> + Send + Sync>;

/// A picture as a file holds it.
#[derive(PartialEq)]
pub(super) struct Encoded {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// A picture, with copies at other sizes that are made as they are needed. Clones share their data.
#[derive(Clone)]
pub struct Bitmap {
    levels: Arc<Levels>,
    pub(super) file: Option<Arc<Path>>,
}

struct Levels {
    size: UVec2,
    original: Original,
    encoded: Option<Encoded>,
    copies: [OnceLock<Arc<Pixels>>; LEVELS + WHOLE_ZOOMS],
}

enum Original {
    Pixels(Arc<Pixels>),
    Drawing(Artist),
}

impl fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Bitmap({})", self.size())
    }
}

impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.levels, &other.levels)
            || match (&self.levels.original, &other.levels.original) {
                (Original::Pixels(own), Original::Pixels(other)) => own.size == other.size && own.rgba == other.rgba,
                _ => self.levels.encoded == other.levels.encoded,
            }
    }
}

impl Bitmap {
    /// From rows of sRGB pixels with straight alpha, starting at the top.
    pub fn from_rgba(size: impl Into<UVec2>, rgba: Vec<[u8; 4]>) -> Result<Self> {
        Self::decoded(size.into(), rgba, None)
    }

    pub(super) fn decoded(size: UVec2, mut rgba: Vec<[u8; 4]>, encoded: Option<Encoded>) -> Result<Self> {
        check_size(size)?;
        if rgba.is_empty() || rgba.len() != size.element_product() as usize {
            return Err(Error::Refused(format!("{} pixels do not make an image of {size}", rgba.len())));
        }
        for [color @ .., alpha] in &mut rgba {
            *color = color.map(|channel| ((u16::from(channel) * u16::from(*alpha) + 127) / 255) as u8);
        }
        Ok(Self::new(size, Original::Pixels(Pixels::new(size, rgba)), encoded))
    }

    pub(super) fn drawn(size: UVec2, artist: Artist, encoded: Encoded) -> Self {
        Self::new(size.max(UVec2::ONE), Original::Drawing(artist), Some(encoded))
    }

    fn new(size: UVec2, original: Original, encoded: Option<Encoded>) -> Self {
        let copies = std::array::from_fn(|_| OnceLock::new());
        Self { levels: Arc::new(Levels { size, original, encoded, copies }), file: None }
    }

    /// Its own width and height.
    pub fn size(&self) -> UVec2 {
        self.levels.size
    }

    /// The file that it was loaded from, if any.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Whether it is an SVG drawing, which is drawn again for each zoom.
    pub fn is_drawing(&self) -> bool {
        matches!(self.levels.original, Original::Drawing(_))
    }

    pub(super) fn encoded(&self) -> Option<&Encoded> {
        self.levels.encoded.as_ref()
    }

    /// The copy to sample bilinearly where all of it is shown at `shown_px`.
    pub fn level(&self, shown_px: Vec2) -> &Arc<Pixels> {
        let (size, copies) = (self.size().as_vec2(), &self.levels.copies);
        match &self.levels.original {
            Original::Pixels(full) => {
                let halvings = ((size / shown_px).min_element().log2() as usize).min(HALVINGS);
                copies[..halvings].iter().fold(full, |larger, level| level.get_or_init(|| larger.halved()))
            }
            Original::Drawing(artist) => {
                let (index, scale) = drawing_level(size, shown_px);
                copies[index].get_or_init(|| artist((size * scale).round().max(Vec2::ONE).as_uvec2()))
            }
        }
    }
}

/// The index and the scale of the copy of a drawing of `size` that suits `shown_px`.
fn drawing_level(size: Vec2, shown_px: Vec2) -> (usize, f32) {
    let (zoom, most) = ((shown_px / size).max_element(), limits::DRAWING_SIDE_PX as f32 / size.max_element());
    // At a whole zoom its pixels can be the screen's own, which is what filters are defined on.
    let whole = zoom.round();
    if (1.0..=most.min(WHOLE_ZOOMS as f32)).contains(&whole) && shown_px.abs_diff_eq(size * whole, 0.02) {
        return (LEVELS + whole as usize - 1, whole);
    }
    // Otherwise up to two texels to a pixel keep edges sharp, and bilinear sampling still averages them.
    let finest = (2.0 * most.log2()).floor();
    let below = ((finest - (2.0 * (2.0 * zoom).log2() + 0.01).floor()) as usize).min(LEVELS - 1);
    (below, ((finest - below as f32) / 2.0).exp2())
}

pub(super) fn is_data_url(text: &str) -> bool {
    text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

pub(super) fn check_size(size: UVec2) -> Result<()> {
    let most = limits::IMAGE_SIDE_PX;
    match size.max_element() > most {
        true => {
            Err(Error::Limit(format!("an image of {}x{} is past the limit of {most} pixels a side", size.x, size.y)))
        }
        false => Ok(()),
    }
}
