//! Everything about a part but its geometry.

use super::paint::Paint;
use super::trim::Trim;
use crate::geom::Affine2;
use crate::source::toml::Keyword;

/// How a part is painted.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    /// The paint inside, if any.
    pub fill: Option<Paint>,
    /// What counts as inside.
    pub fill_rule: FillRule,
    /// The paint along the outline, if any; it is drawn over the fill.
    pub border: Option<Paint>,
    /// The shape of the border.
    pub stroke: Stroke,
    /// Multiplies the alpha of both paints.
    pub opacity: f32,
    /// The stretch of the outline that is drawn.
    pub trim: Trim,
    /// In which its colours are blended with those of other control points.
    pub color_space: ColorSpace,
    /// Whether the fill is SVG's `currentColor`. It is solid black until that is set.
    pub fill_is_current: bool,
    /// Likewise for the border.
    pub border_is_current: bool,
}

/// In which colours are blended between control points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorSpace {
    /// As the numbers stand.
    #[default]
    Srgb,
    /// Evenly to the eye.
    Oklab,
}

impl Keyword for ColorSpace {
    const NAMES: &[(&str, Self)] = &[("srgb", Self::Srgb), ("oklab", Self::Oklab)];
}

impl Default for Style {
    fn default() -> Self {
        Self {
            fill: None,
            fill_rule: FillRule::default(),
            border: None,
            stroke: Stroke::default(),
            opacity: 1.0,
            trim: Trim::WHOLE,
            color_space: ColorSpace::Srgb,
            fill_is_current: false,
            border_is_current: false,
        }
    }
}

impl Style {
    pub(crate) fn is_dashed(&self) -> bool {
        self.border.is_some() && !self.stroke.dash.is_empty()
    }

    pub(super) fn transform(&mut self, transform: Affine2) {
        [&mut self.fill, &mut self.border].into_iter().flatten().for_each(|paint| paint.transform(transform));
        if self.stroke.units == Units::Shape {
            let scale = transform.matrix2.determinant().abs().sqrt();
            let Stroke { width, dash, dash_offset, .. } = &mut self.stroke;
            dash.iter_mut().chain([width, dash_offset]).for_each(|length| *length *= scale);
        }
    }
}

/// The shape of a border, as in SVG.
#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    /// Its whole width, centred on the outline.
    pub width: f32,
    /// What the width and the dashes are measured in.
    pub units: Units,
    /// The shape of its corners.
    pub join: Join,
    /// The shape of its ends.
    pub cap: Cap,
    /// The longest miter, in widths, before a corner is bevelled.
    pub miter_limit: f32,
    /// Lengths of dashes and gaps in turn: an even number, or none for a solid line.
    pub dash: Vec<f32>,
    /// How far into the pattern each contour starts.
    pub dash_offset: f32,
}

impl Default for Stroke {
    fn default() -> Self {
        Self {
            width: 1.0,
            units: Units::Px,
            join: Join::Miter,
            cap: Cap::Butt,
            miter_limit: 4.0,
            dash: Vec::new(),
            dash_offset: 0.0,
        }
    }
}

impl Stroke {
    /// The default, but with round joins and caps.
    pub fn round() -> Self {
        Self { join: Join::Round, cap: Cap::Round, ..Self::default() }
    }

    /// The farthest that the border can lie from the outline, in widths.
    pub(crate) fn reach(&self) -> f32 {
        let miter = if self.join == Join::Miter { self.miter_limit } else { 1.0 };
        0.5 * miter.max(if self.cap == Cap::Square { std::f32::consts::SQRT_2 } else { 1.0 })
    }
}

/// Which regions of a self-overlapping outline are inside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FillRule {
    /// Those that the outline winds around at all.
    #[default]
    NonZero,
    /// Those that it winds around an odd number of times.
    EvenOdd,
}

impl FillRule {
    /// Whether a point that contours go round this many times is inside.
    #[inline]
    pub fn covers(self, winding: i32) -> bool {
        winding & if self == Self::EvenOdd { 1 } else { -1 } != 0
    }

    /// Its name in files and in SVG.
    #[doc(hidden)] // For `vecmorph inspect`.
    pub fn as_str(self) -> &'static str {
        self.name()
    }
}

/// What a border is measured in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Units {
    /// Pixels, whatever the zoom.
    #[default]
    Px,
    /// The shape's own coordinates.
    Shape,
}

/// The shape of a border's corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Join {
    /// Pointed, up to the miter limit.
    #[default]
    Miter,
    /// Rounded.
    Round,
    /// Cut off.
    Bevel,
}

/// The shape of an open border's ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cap {
    /// Flat, at the end point.
    #[default]
    Butt,
    /// A half circle.
    Round,
    /// Flat, half a width past the end point.
    Square,
}

impl Keyword for FillRule {
    const NAMES: &[(&str, Self)] = &[("nonzero", Self::NonZero), ("evenodd", Self::EvenOdd)];
}

impl Keyword for Units {
    const NAMES: &[(&str, Self)] = &[("px", Self::Px), ("shape", Self::Shape)];
}

impl Keyword for Join {
    const NAMES: &[(&str, Self)] = &[("miter", Self::Miter), ("round", Self::Round), ("bevel", Self::Bevel)];
}

impl Keyword for Cap {
    const NAMES: &[(&str, Self)] = &[("butt", Self::Butt), ("round", Self::Round), ("square", Self::Square)];
}
