//! What a display list holds.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::crowd::Crowd;
use super::layer::{Layer, Span};
use super::origin::Origins;
use super::surface::{Moment, Surface};
use super::warp::Warp;
use crate::color::Color;
use crate::geom::{Affine2, Contour, Mat2, Rect, UVec2, Vec2, Vertex, stretches};
use crate::keyframes::Weights;
use crate::morph::{Skeleton, Track, blend_stroke};
use crate::shape::{
    Bitmap, Blend, Cap, GradientKind, Paint, Part, PartKind, Pixels, Spread, Stop, Stroke, Style, Units,
};

/// Everything in one picture. Reuse one from frame to frame, and it allocates nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DisplayList {
    /// The picture's width and height. Set it before a scene is resolved.
    pub size: UVec2,
    /// How many of the picture's pixels make one of the scene's. Set it likewise.
    pub pixel_scale: f32,
    /// Whether crowds are listed whole. Otherwise each member gives draws, as an instance does.
    pub keeps_crowds: bool,
    /// What the picture is cleared to.
    pub background: Color,
    /// In painter's order, the first lowest.
    pub draws: Vec<Draw>,
    /// The first of the draws that effects leave alone, or their number if there is none.
    pub hud: usize,
    /// Runs of draws that are clipped or make a picture of their own. [`span`](Self::span) walks them.
    pub layers: Vec<Layer>,
    /// In painter's order, among the draws, and never within a layer.
    pub crowds: Vec<CrowdDraw>,
    /// What the draws refer to.
    pub geometries: Vec<Geometry>,
    /// What only some draws need.
    pub details: Vec<Detail>,
    /// What details and crowds refer to. Only the GPU back end draws them.
    pub surfaces: Vec<Surface>,
    /// What their materials are told.
    pub moment: Moment,
    /// Those of every gradient.
    pub stops: Vec<Stop>,
    /// Those of every line. One that is not finite leaves a gap.
    pub points: Vec<Vec2>,
    /// Those of every line that has a colour at each point.
    pub colors: Vec<Color>,
    /// How many instances were off the picture or invisible.
    pub culled: usize,
    /// Whether what is off the picture is listed too.
    pub(crate) keeps_unseen: bool,
    /// The first geometry of each plan that is listed, by the plan's id.
    pub(crate) plans: FxHashMap<u64, u32>,
    /// Kept only if there are any before a scene is resolved.
    pub(crate) origins: Option<Box<Origins>>,
    /// Scratch memory for resolving.
    pub(crate) skeleton: Skeleton,
}

/// One part of one copy of one instance: its fill, and then its border.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Draw {
    /// With the translation, it takes the geometry to pixels.
    pub matrix: Mat2,
    /// Where the geometry's origin is.
    pub translation: Vec2,
    /// The most that the matrix stretches anything by.
    pub zoom: f32,
    /// The share of the second key. A blend of more keys has all its weights in its [`Detail`].
    pub weight: f32,
    /// RGBA with straight alpha. It multiplies the colours of a gradient, or of each vertex.
    pub fill: [u8; 4],
    /// Likewise. It is clear if there is no border.
    pub border: [u8; 4],
    /// Half the border's width, in pixels. Of one that is stretched, it is the mean.
    pub half_width: f32,
    /// An index into [`DisplayList::geometries`].
    pub geometry: u32,
    /// An index into [`DisplayList::details`].
    pub detail: Option<u32>,
    /// Which instance it came from, counting each member of a crowd as one.
    pub instance: u32,
    /// Which of that shape's copies it is; 0 is the shape itself.
    pub copy: u16,
    /// Normal or additive. The other modes take a [`Layer`].
    pub blend: Blend,
    /// Whether the border is in shape units and the matrix stretches unevenly, so that it must be
    /// given its width before it is transformed.
    pub is_stretched: bool,
}

/// A whole crowd, for a back end that keeps its members.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrowdDraw {
    /// Its shape and members.
    pub crowd: Crowd,
    /// From the members' coordinates to pixels.
    pub transform: Affine2,
    /// Multiplies each member's own.
    pub tint: Color,
    /// How it is combined with what is under it.
    pub blend: Blend,
    /// Its material, in [`DisplayList::surfaces`].
    pub surface: Option<u32>,
    /// How many of the list's draws come before it.
    pub draws_before: usize,
    /// Whether effects leave it alone.
    pub is_hud: bool,
}

/// What a draw draws.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Geometry {
    /// A part of a shape, to be blended.
    Track(Arc<Track>),
    /// A line that belongs to this picture alone.
    Line(Line),
}

/// A border with round joins, through some of the list's points.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line {
    /// In [`DisplayList::points`].
    pub points: Range<usize>,
    /// In [`DisplayList::colors`]: one for each point, or none.
    pub colors: Range<usize>,
    /// The shape of its ends.
    pub cap: Cap,
    /// Whether its last point is joined to its first.
    pub closed: bool,
}

/// What a draw has besides solid colours and a blend of two keys. Copies may share one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Detail {
    /// The share of each key.
    pub weights: Weights,
    /// The fill's gradient.
    pub fill: Option<Shading>,
    /// The border's gradient.
    pub border: Option<Shading>,
    /// The fill's picture.
    pub image: Option<Sampling>,
    /// Perspective, which applies after the draw's transform.
    pub warp: Option<Warp>,
    /// The draw's material, in [`DisplayList::surfaces`].
    pub surface: Option<u32>,
}

/// A gradient, blended and ready to be worked out for each pixel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shading {
    /// From the geometry's coordinates to ones whose origin is the start or focus. There a linear
    /// gradient's offset is x, and a radial one's circle has a radius of 1.
    pub to_ray: Affine2,
    /// A radial gradient's focus, from its centre, in radii.
    pub focus: Vec2,
    /// Linear or radial.
    pub kind: GradientKind,
    /// What lies beyond offsets 0 and 1.
    pub spread: Spread,
    /// In [`DisplayList::stops`].
    pub stops: Range<usize>,
}

/// A picture that fills a draw. It is sampled bilinearly, and multiplied by the draw's fill.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sampling {
    /// From the geometry's coordinates to the unit square, which the picture fills.
    pub to_unit: Affine2,
    /// The picture, at a size that suits the draw.
    pub pixels: Arc<Pixels>,
    /// Whether it is tiled. Otherwise the pixels at its edges go on.
    pub repeats: bool,
    /// The picture as it was read.
    pub bitmap: Bitmap,
}

impl Draw {
    /// The pixels that it may cover, but for anti-aliasing and perspective.
    #[inline(always)]
    pub(crate) fn bounds(&self, track: &Track) -> Rect {
        let half_width = if self.is_stretched { 2.0 * self.half_width } else { self.half_width };
        let border = if self.border[3] > 0 { 2.0 * half_width * track.border_reach } else { 0.0 };
        let (center, half) = (self.transform().transform_point2(track.bounds.center()), 0.5 * track.bounds.size());
        let reach = self.matrix.x_axis.abs() * half.x + self.matrix.y_axis.abs() * half.y + Vec2::splat(border);
        Rect { min: center - reach, max: center + reach }
    }

    /// From the geometry to pixels, before any [`Warp`].
    #[inline]
    pub fn transform(&self) -> Affine2 {
        Affine2::from_mat2_translation(self.matrix, self.translation)
    }
}

impl DisplayList {
    /// An empty list for a picture of `size` pixels.
    pub fn new(size: impl Into<UVec2>) -> Self {
        Self { size: size.into(), pixel_scale: 1.0, ..Self::default() }
    }

    pub(crate) fn clear(&mut self) {
        self.draws.clear();
        self.layers.clear();
        self.crowds.clear();
        self.geometries.clear();
        self.details.clear();
        self.surfaces.clear();
        self.stops.clear();
        self.points.clear();
        self.colors.clear();
        self.plans.clear();
        self.origins.iter_mut().for_each(|origins| **origins = Origins::default());
        (self.hud, self.culled) = (0, 0);
    }

    /// Logs, once for each material, that `what` leaves it out.
    pub(crate) fn warn_of_materials(&self, what: &str) {
        self.surfaces.iter().for_each(|surface| surface.material.warn_left_out(what));
    }

    /// Some draws that cut through no layer, to walk with the layers among them.
    pub fn span(&self, draws: Range<usize>) -> Span<'_> {
        let [first, end] =
            [draws.start, draws.end].map(|draw| self.layers.partition_point(|layer| layer.draws.start < draw));
        Span { draws, layers: &self.layers[first..end] }
    }

    /// What `draw` draws.
    #[inline]
    pub fn geometry(&self, draw: &Draw) -> &Geometry {
        &self.geometries[draw.geometry as usize]
    }

    /// The gradients, perspective and weights of `draw`, if it needs any.
    #[inline]
    pub fn detail(&self, draw: &Draw) -> Option<&Detail> {
        draw.detail.map(|detail| &self.details[detail as usize])
    }

    /// The perspective of `draw`, if it has any.
    #[inline]
    pub fn warp(&self, draw: &Draw) -> Option<&Warp> {
        self.detail(draw)?.warp.as_ref()
    }

    /// The share that each key of `track` has in `draw`.
    #[inline]
    pub fn weights(&self, draw: &Draw, track: &Track) -> Weights {
        let plain = || if track.keys.len() == 1 { Weights::ONE } else { Weights::pair(draw.weight) };
        self.detail(draw).map_or_else(plain, |detail| detail.weights)
    }

    /// The blended geometry and style of `draw`, before its transform. Its colours lack the instance's
    /// tint, which the draw's own have. This allocates.
    pub fn part(&self, draw: &Draw) -> Part {
        let line = match self.geometry(draw) {
            Geometry::Track(track) => {
                let mut part = track.blend(&self.weights(draw, track));
                part.style.stroke.width = self.stroke(draw).width;
                return part;
            }
            Geometry::Line(line) => line,
        };
        let vertex =
            |(at, color): (Vec2, Option<Color>)| Vertex { border: color.unwrap_or_default(), ..Vertex::new(at) };
        let vertices: Vec<_> = self.line_points(line).map(vertex).collect();
        let closed = line.closed && vertices.iter().all(|vertex| vertex.at.is_finite());
        let runs = vertices.split(|vertex| !vertex.at.is_finite()).filter(|run| !run.is_empty());
        let border = Some(if line.colors.is_empty() { Paint::Solid(Color::WHITE) } else { Paint::PerVertex });
        let stroke = Stroke { width: 2.0 * draw.half_width / self.pixel_scale, ..self.stroke(draw) };
        Part {
            kind: PartKind::Path,
            contours: runs.map(|run| Contour::new(run.into(), closed)).collect(),
            style: Style { border, stroke, ..Style::default() },
            ..Part::default()
        }
    }

    /// The joins, caps and miter limit of a draw's border. Nothing is allocated, so it has no dashes.
    #[inline]
    pub(crate) fn stroke(&self, draw: &Draw) -> Stroke {
        match self.geometry(draw) {
            Geometry::Track(track) => {
                let mut stroke = blend_stroke(&self.weights(draw, track), |key| &track.keys[key].style.stroke);
                if track.has_free_width {
                    let (most, least) = stretches(draw.matrix);
                    stroke.width = 2.0 * draw.half_width
                        / if stroke.units == Units::Px { self.pixel_scale } else { most.midpoint(least) };
                }
                stroke
            }
            Geometry::Line(line) => Stroke { cap: line.cap, ..Stroke::round() },
        }
    }

    pub(crate) fn line_points(&self, line: &Line) -> impl Iterator<Item = (Vec2, Option<Color>)> + '_ {
        let colors = self.colors[line.colors.clone()].iter().copied().map(Some).chain(std::iter::repeat(None));
        self.points[line.points.clone()].iter().copied().zip(colors)
    }

    /// Each stop of a gradient after the first, as the offset from which its colour takes over from
    /// those before, the rate at which it does so, and that colour.
    pub(crate) fn ramps(&self, shading: &Shading) -> impl Iterator<Item = (f32, f32, Color)> + '_ {
        let ramp = |pair: &[Stop]| (pair[0].offset, (pair[1].offset - pair[0].offset).max(1e-6).recip(), pair[1].color);
        self.stops[shading.stops.clone()].windows(2).map(ramp)
    }
}

#[cfg(feature = "export")]
impl DisplayList {
    pub(crate) fn with_origins(size: UVec2) -> Self {
        Self { origins: Some(Box::default()), ..Self::new(size) }
    }

    pub(crate) fn origin(&self, draw: usize) -> Option<&super::origin::Origin> {
        self.origins.as_ref()?.draws.get(draw)?.as_ref()
    }

    /// The id of the group that `layer` is of.
    pub(crate) fn id_of(&self, layer: &Layer) -> Option<&str> {
        self.origins.as_ref()?.ids.get(&(self.draws[layer.draws.start].instance, layer.group?)).map(String::as_str)
    }
}
