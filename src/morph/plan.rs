//! Control points with one structure, so that a blend of them is a weighted sum.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Borders, styles};
use crate::color::Color;
use crate::geom::{Contour, Rect, Vec2, Vertex};
use crate::keyframes::Weights;
use crate::shape::{Copies, Figure, Paint, Part, PartKind, Units};

/// A number that no other call returns, and never 0.
pub fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Some control points, its *keys*, whose parts correspond one to one.
pub struct Plan {
    pub id: u64,
    /// Tells whoever keeps its meshes whether it still exists.
    pub life: std::sync::Arc<()>,
    /// In painter's order.
    pub tracks: Vec<Track>,
    /// Each key's copies and spin.
    pub motions: Vec<(Copies, f32)>,
    pub has_copies: bool,
    /// Of the figure itself, without copies.
    pub extent: Extent,
    borders: OnceLock<Borders>,
}

/// One part in every key of a plan. All have the same contours, vertex counts and kinds of paint.
pub struct Track {
    pub keys: Vec<Part>,
    /// The numbers of each key's style, packed for the renderer to blend for every instance.
    pub looks: Vec<Look>,
    pub extent: Extent,
    /// In each key.
    pub vertices: usize,
    pub has_gradient: bool,
    /// Whether the border runs along all of the fill's edge, at its full width.
    pub border_hides_edge: bool,
}

#[derive(Clone, Copy)]
pub struct Look {
    /// Transparent for no paint, and white for one that has colours of its own.
    pub fill: Color,
    pub border: Color,
    pub width: f32,
    pub opacity: f32,
    pub miter_limit: f32,
    pub least_border_alpha: f32,
}

impl Look {
    fn of(part: &Part) -> Self {
        let style = &part.style;
        let [fill, border] =
            [&style.fill, &style.border].map(|paint| paint.as_ref().map_or(Color::TRANSPARENT, Paint::base_color));
        let least_border_alpha = match &style.border {
            Some(Paint::Gradient(gradient)) => gradient.stops.iter().map(|stop| stop.color.alpha()).fold(1.0, f32::min),
            Some(Paint::PerVertex) => part.vertices().map(|vertex| vertex.border.alpha()).fold(1.0, f32::min),
            _ => border.alpha(),
        };
        Self {
            fill,
            border,
            width: style.stroke.width,
            opacity: style.opacity,
            miter_limit: style.stroke.miter_limit,
            least_border_alpha,
        }
    }

    #[inline(always)]
    fn combine(self, other: Self, colors: impl Fn(Color, Color) -> Color, numbers: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            fill: colors(self.fill, other.fill),
            border: colors(self.border, other.border),
            width: numbers(self.width, other.width),
            opacity: numbers(self.opacity, other.opacity),
            miter_limit: numbers(self.miter_limit, other.miter_limit),
            least_border_alpha: numbers(self.least_border_alpha, other.least_border_alpha),
        }
    }
}

crate::keyframes::blendable!(Look);

/// A circle that holds everything drawn, in any blend.
#[derive(Clone, Copy)]
pub struct Extent {
    pub center: Vec2,
    pub radius: f32,
    /// To add once the circle is in pixels.
    pub margin_px: f32,
}

impl Extent {
    fn of<'a>(parts: impl Iterator<Item = &'a Part> + Clone) -> Self {
        let bounds = parts.clone().map(Part::bounds).fold(Rect::EMPTY, Rect::union);
        let bounds = if bounds.is_empty() { Rect::new(0.0, 0.0, 0.0, 0.0) } else { bounds };
        let border = |units| {
            let strokes = parts
                .clone()
                .filter(|part| part.style.border.is_some())
                .map(|part| &part.style.stroke)
                .filter(|stroke| stroke.units == units);
            let (width, reach) =
                strokes.fold((0f32, 0f32), |most, stroke| (most.0.max(stroke.width), most.1.max(stroke.reach())));
            width * reach
        };
        // Anti-aliasing reaches a little past the geometry.
        Self {
            center: bounds.center(),
            radius: 0.5 * bounds.size().length() + border(Units::Shape),
            margin_px: border(Units::Px) + 2.0,
        }
    }
}

impl Plan {
    pub fn new(tracks: Vec<Vec<Part>>, motions: Vec<(Copies, f32)>) -> Self {
        Self {
            id: unique_id(),
            life: Default::default(),
            extent: Extent::of(tracks.iter().flatten()),
            tracks: tracks.into_iter().map(Track::new).collect(),
            has_copies: motions.iter().any(|(copies, _)| copies.count > 0.0),
            motions,
            borders: OnceLock::new(),
        }
    }

    #[inline]
    pub fn borders(&self) -> &Borders {
        self.borders.get_or_init(|| Borders::new(self))
    }

    pub fn still(figure: &Figure) -> Self {
        let drawn = |part: &Part| {
            let mut part = part.clone();
            part.contours.retain(|contour| !contour.vertices.is_empty());
            vec![part]
        };
        Self::new(figure.parts.iter().map(drawn).collect(), vec![(figure.copies, figure.spin)])
    }

    /// The same correspondence with only the given keys.
    pub fn select(&self, keys: &[usize]) -> Self {
        let tracks = self.tracks.iter().map(|track| keys.iter().map(|key| track.keys[*key].clone()).collect());
        Self::new(tracks.collect(), keys.iter().map(|key| self.motions[*key]).collect())
    }
}

impl Track {
    fn new(keys: Vec<Part>) -> Self {
        let style = &keys[0].style;
        let has_gradient = [&style.fill, &style.border].into_iter().flatten().any(|paint| paint.gradient().is_some());
        let is_whole = keys.iter().flat_map(|key| &key.contours).all(|contour| contour.closed && contour.girth == 1.0);
        Self {
            looks: keys.iter().map(Look::of).collect(),
            extent: Extent::of(keys.iter()),
            vertices: keys[0].vertex_count(),
            has_gradient,
            border_hides_edge: style.stroke.dash.is_empty() && is_whole,
            keys,
        }
    }

    /// For whatever all keys share.
    #[inline]
    pub fn first(&self) -> &Part {
        &self.keys[0]
    }

    pub fn is_mesh(&self) -> bool {
        self.first().kind == PartKind::Triangles
    }

    pub fn vertex(&self, weights: &Weights, contour: usize, vertex: usize) -> Vertex {
        weights.blend(|key| self.keys[key].contours[contour].vertices[vertex])
    }

    pub fn girth(&self, weights: &Weights, contour: usize) -> f32 {
        weights.blend(|key| self.keys[key].contours[contour].girth)
    }

    pub fn blend(&self, weights: &Weights) -> Part {
        let contours = self.first().contours.iter().enumerate().map(|(index, contour)| Contour {
            vertices: (0..contour.vertices.len()).map(|vertex| self.vertex(weights, index, vertex)).collect(),
            closed: contour.closed,
            girth: self.girth(weights, index),
        });
        Part {
            kind: self.first().kind,
            contours: contours.collect(),
            style: styles::blend(weights, |key| &self.keys[key].style),
            id: self.keys.iter().find_map(|key| key.id.clone()),
            pins: if self.keys.len() == 1 { self.first().pins.clone() } else { Vec::new() },
            pairing: self.first().pairing,
        }
    }
}

/// One blend of a plan.
#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub plan: &'a Plan,
    pub weights: Weights,
}

impl Pose<'_> {
    pub fn copies(&self) -> Copies {
        let blend = |value: fn(&Copies) -> f32| self.weights.blend(|key| value(&self.plan.motions[key].0));
        let count = blend(|copies| copies.count);
        // Rounding must not lift a whole count and so add an invisible copy.
        let count = if (count - count.round()).abs() < 2e-6 * count.max(1.0) { count.round() } else { count };
        Copies { count, scale: blend(|copies| copies.scale), spread: blend(|copies| copies.spread) }
    }

    pub fn spin(&self) -> f32 {
        self.weights.blend(|key| self.plan.motions[key].1)
    }

    pub fn figure(&self) -> Figure {
        let parts = self.plan.tracks.iter().map(|track| track.blend(&self.weights)).collect();
        Figure { parts, copies: self.copies(), spin: self.spin() }
    }
}
