//! How one part of one instance is to be painted: its blended colours, and the mesh that it needs.

use super::cache::{Mesh, Request};
use super::layout::style;
use crate::color::Color;
use crate::geom::{Affine2, stretches};
use crate::morph::{Look, Track};
use crate::scene::Blend;
use crate::shape::{Paint, Stroke, Units};

/// Up to this half width in pixels, a border that overlaps itself at a join does not show it.
const UNSEEN_OVERLAP: f32 = 1.25;

/// Past this many vertices, outlining a border that could do without takes too long.
const MOST_OUTLINED: usize = 4000;

/// One copy of one instance.
#[derive(Clone, Copy)]
pub struct Placed {
    pub to_pixels: Affine2,
    /// The most and least pixels per shape unit.
    pub zoom: (f32, f32),
    pub tint: Color,
    pub blend: Blend,
}

impl Placed {
    #[inline(always)]
    pub fn new(to_pixels: Affine2, tint: Color, blend: Blend) -> Self {
        Self { to_pixels, zoom: stretches(to_pixels.matrix2), tint, blend }
    }

    /// False for a transform that is degenerate or absurd.
    #[inline(always)]
    pub fn is_sane(&self) -> bool {
        (1e-20..1e20).contains(&self.zoom.0)
    }

    /// Whether it leaves an opaque paint opaque.
    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        self.tint.alpha() >= 1.0 && self.blend == Blend::Normal
    }
}

#[derive(Clone, Copy)]
pub struct Brush {
    /// The instance's tint with the part's opacity.
    pub tint: Color,
    /// Of the fill and the border, as [`Draw`](super::layout::Draw) has them.
    pub paints: [u32; 2],
    pub half_width_px: f32,
}

impl Brush {
    #[inline(always)]
    pub fn new(look: &Look, units: Units, placed: &Placed, pixel_scale: f32) -> Self {
        let tint = placed.tint.faded(look.opacity);
        let unit = if units == Units::Shape { 0.5 * (placed.zoom.0 + placed.zoom.1) } else { pixel_scale };
        let paints =
            [u32::from_le_bytes((look.fill * tint).to_bytes()), u32::from_le_bytes((look.border * tint).to_bytes())];
        Self { tint, paints, half_width_px: 0.5 * look.width * unit }
    }

    pub fn is_invisible(&self) -> bool {
        (self.paints[0] | self.paints[1]).to_le_bytes()[3] == 0
    }

    fn is_opaque(&self, look: &Look, placed: &Placed) -> bool {
        look.least_border_alpha * self.tint.alpha() > 0.99 && placed.blend == Blend::Normal
    }

    #[inline]
    pub fn request(&self, track: &Track, look: &Look, placed: &Placed) -> Request {
        let (style, (most, least)) = (&track.first().style, placed.zoom);
        let in_shape_units = style.border.is_some() && style.stroke.units == Units::Shape;
        let is_small_and_still = || track.keys.len() == 1 && track.vertices <= MOST_OUTLINED;
        let is_distorted = in_shape_units && (most - least) * look.width > 0.25;
        Request {
            zoom: most,
            fringed: !(self.is_opaque(look, placed)
                && self.half_width_px >= 0.5
                && track.border_hides_edge
                && !is_distorted),
            // As in SVG, a translucent border that scales with its shape never covers itself twice.
            // A still one is outlined just once, which also keeps its edge smooth where it doubles back.
            outlined: is_distorted
                || in_shape_units && (look.least_border_alpha * look.opacity < 0.99 || is_small_and_still()),
        }
    }

    /// Whether it would show if the border overlapped itself, and an outline could avoid that.
    #[inline]
    pub fn shows_overlap(&self, track: &Track, look: &Look, placed: &Placed) -> bool {
        let can_outline = !matches!(track.first().style.border, None | Some(Paint::PerVertex));
        can_outline && self.half_width_px > UNSEEN_OVERLAP && !self.is_opaque(look, placed)
    }

    /// Whether the border is too wide for some join of `mesh`.
    pub fn overlaps(&self, mesh: &Mesh, placed: &Placed) -> bool {
        self.half_width_px + 0.5 > mesh.room * mesh.unit * placed.zoom.0
    }
}

/// The bits of a draw's style that depend on neither gradients nor nesting.
#[inline]
pub fn style_word(stroke: &Stroke, miter_limit: f32, blend: Blend) -> u32 {
    (miter_limit.to_bits() & style::MITER_LIMIT)
        | (stroke.join as u32) << style::JOIN_SHIFT
        | (stroke.cap as u32) << style::CAP_SHIFT
        | if blend == Blend::Additive { style::ADDITIVE } else { 0 }
}
