//! One part of a shape, with its vertices paired across control points.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use super::flattened::{Flattened, Levels};
use super::styles;
use crate::color::Color;
use crate::geom::{Contour, Rect, Vec2, Vec4};
use crate::keyframes::Weights;
use crate::outline::Mesh;
use crate::shape::{ColorSpace, Paint, Part, PartKind, Trim, Units};

/// A number that no other call returns, and never 0.
pub fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// One part of a shape in each of the control points that are being blended, its *keys*.
pub struct Track {
    /// All have the same contours, numbers of vertices and kinds of paint.
    pub keys: Vec<Part>,
    pub(crate) id: u64,
    /// The numbers of each key's style, packed to be blended for every instance.
    looks: SmallVec<[Look; 2]>,
    /// The fill and the border of each key in Oklab, if they are blended there and change.
    pub(crate) oklab: Option<Box<[[Vec4; 2]]>>,
    pub(crate) extent: Extent,
    /// In each key.
    pub(crate) vertices: usize,
    /// Of the geometry in all keys.
    pub(crate) bounds: Rect,
    /// The farthest that its border lies from the outline, in widths.
    pub(crate) border_reach: f32,
    /// Whether it has a gradient or a picture, or more than two keys.
    has_detail: bool,
    pub(crate) is_mesh: bool,
    pub(crate) has_trim: bool,
    /// Whether it is made for one frame, so that nothing about it is worth keeping.
    pub(crate) is_transient: bool,
    /// Whether its border's width is a draw's alone. That of its keys is then the most that it can be.
    pub(crate) has_free_width: bool,
    /// `None` if it has no border.
    pub(crate) border_units: Option<Units>,
    /// The least alpha, in any key, of the colours of a gradient or of the vertices of its border.
    pub(crate) least_border_alpha: f32,
    /// Whether its border is translucent in any key.
    pub(crate) has_translucent_border: bool,
    /// Whether the border runs along all of the fill's edge, at its full width.
    pub(crate) border_hides_edge: bool,
    /// Whether its miter limit differs between keys.
    pub(crate) has_moving_miters: bool,
    mesh: OnceLock<Box<Mesh>>,
    flattened: Levels,
}

impl std::fmt::Debug for Track {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Track").field("keys", &self.keys).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy)]
pub struct Look {
    /// Transparent for no paint, and white for one that has colours of its own.
    pub fill: Color,
    pub border: Color,
    pub width: f32,
    pub opacity: f32,
}

impl Look {
    /// White all over, unless it has faded out altogether.
    #[inline(always)]
    pub fn as_clip(&self) -> Self {
        Self {
            fill: Color::WHITE,
            border: Color::TRANSPARENT,
            width: self.width,
            opacity: f32::from(self.opacity > 0.0),
        }
    }

    fn of(part: &Part) -> Self {
        let style = &part.style;
        let [fill, border] =
            [&style.fill, &style.border].map(|paint| paint.as_ref().map_or(Color::TRANSPARENT, Paint::base_color));
        Self { fill, border, width: style.stroke.width, opacity: style.opacity }
    }

    #[inline(always)]
    fn combine(self, other: Self, colors: impl Fn(Color, Color) -> Color, numbers: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            fill: colors(self.fill, other.fill),
            border: colors(self.border, other.border),
            width: numbers(self.width, other.width),
            opacity: numbers(self.opacity, other.opacity),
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
    pub fn of<'a>(parts: impl Iterator<Item = &'a Part> + Clone) -> Self {
        Self::within(parts.clone().map(Part::bounds).fold(Rect::EMPTY, Rect::union), parts)
    }

    /// For parts whose geometry has `bounds`.
    pub fn within<'a>(bounds: Rect, parts: impl Iterator<Item = &'a Part> + Clone) -> Self {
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
        let mut farthest = 0f32;
        let mut reach = |point: Vec2| {
            let distance = point.distance_squared(bounds.center());
            if distance > farthest {
                farthest = distance;
            }
        };
        for contour in parts.clone().flat_map(|part| &part.contours) {
            contour.vertices.iter().for_each(|vertex| reach(vertex.at));
            contour.curves().flat_map(|(from, to)| from.handles(to.at)).for_each(&mut reach);
        }
        // Anti-aliasing reaches a little past the geometry.
        Self {
            center: bounds.center(),
            radius: farthest.sqrt().min(0.5 * bounds.size().length()) + border(Units::Shape),
            margin_px: border(Units::Px) + 2.0,
        }
    }
}

impl Track {
    pub(crate) fn transient(part: Part) -> Self {
        Self { is_transient: true, ..Self::new(vec![part]) }
    }

    pub(super) fn new(keys: Vec<Part>) -> Self {
        let style = &keys[0].style;
        let has_shader = [&style.fill, &style.border]
            .into_iter()
            .flatten()
            .any(|paint| matches!(paint, Paint::Gradient(_) | Paint::Image(_)));
        let bounds = keys.iter().map(Part::bounds).fold(Rect::EMPTY, Rect::union);
        let is_whole =
            keys.iter().flat_map(|key| &key.contours).all(|contour| contour.closed && contour.width_scale == 1.0);
        let alpha = |key: &Part| match &key.style.border {
            Some(Paint::Gradient(gradient)) => gradient.stops.iter().map(|stop| stop.color.alpha()).fold(1.0, f32::min),
            Some(Paint::PerVertex) => key.vertices().map(|vertex| vertex.border.alpha()).fold(1.0, f32::min),
            _ => 1.0,
        };
        let looks: SmallVec<[_; 2]> = keys.iter().map(Look::of).collect();
        let hues = |look: &Look| [look.fill, look.border].map(Color::opaque);
        let least_border_alpha = keys.iter().map(alpha).fold(1.0, f32::min);
        Self {
            id: unique_id(),
            extent: Extent::within(bounds, keys.iter()),
            vertices: keys[0].vertex_count(),
            bounds: if bounds.is_empty() { Rect::new(0.0, 0.0, 0.0, 0.0) } else { bounds },
            border_reach: keys.iter().map(|key| key.style.stroke.reach()).fold(0.0, f32::max),
            has_detail: has_shader || keys.len() > 2,
            is_mesh: keys[0].kind == PartKind::Triangles,
            has_trim: keys.iter().any(|key| key.style.trim.share() < 1.0)
                || keys.iter().any(|key| key.style.trim.start != style.trim.start),
            is_transient: false,
            has_free_width: false,
            border_units: style.border.as_ref().map(|_| style.stroke.units),
            least_border_alpha,
            has_translucent_border: looks
                .iter()
                .any(|look| look.border.alpha() * look.opacity * least_border_alpha < 0.99),
            border_hides_edge: style.stroke.dash.is_empty() && is_whole,
            has_moving_miters: keys.iter().any(|key| key.style.stroke.miter_limit != style.stroke.miter_limit),
            oklab: (style.color_space == ColorSpace::Oklab && looks.iter().any(|look| hues(look) != hues(&looks[0])))
                .then(|| looks.iter().map(|look| [look.fill, look.border].map(Color::to_oklab)).collect()),
            looks,
            keys,
            mesh: OnceLock::new(),
            flattened: Levels::default(),
        }
    }

    /// For whatever all keys share.
    #[inline]
    pub(crate) fn first(&self) -> &Part {
        &self.keys[0]
    }

    #[inline]
    pub(crate) fn has_detail(&self) -> bool {
        self.has_detail
    }

    #[inline]
    pub(crate) fn trim(&self, weights: &Weights) -> Trim {
        if self.has_trim {
            styles::blend_trim(weights, |key| self.keys[key].style.trim)
        } else {
            self.first().style.trim
        }
    }

    #[inline(always)]
    pub(crate) fn look(&self, weights: &Weights) -> Look {
        let look = weights.blend(|key| self.looks[key]);
        let Some(colors) = &self.oklab else { return look };
        let [fill, border] = [0, 1].map(|paint| Color::from_oklab(weights.blend(|key| colors[key][paint])));
        Look { fill, border, ..look }
    }

    /// Its looks in the first key and in the last.
    pub(crate) fn end_looks(&self) -> [Look; 2] {
        [self.looks[0], self.looks[self.looks.len() - 1]]
    }

    /// How its triangles are joined, if it is a `triangles` part.
    #[inline]
    pub(crate) fn mesh(&self) -> Option<&Mesh> {
        self.is_mesh.then(|| &**self.mesh.get_or_init(|| Box::new(Mesh::new(&self.keys))))
    }

    /// Its outline, finely enough for `zoom` pixels to the unit.
    #[inline]
    pub(crate) fn flattened(&self, zoom: f32) -> &Flattened {
        let flatten = |scale| Flattened::new(&self.keys, self.mesh(), self.is_transient, scale);
        self.flattened.get(self.extent.radius, zoom, flatten)
    }

    /// The part at one blend of its keys.
    ///
    /// # Panics
    /// If there are more weights than keys.
    pub fn blend(&self, weights: &Weights) -> Part {
        blend_parts(|key| &self.keys[key], weights)
    }
}

/// Blends parts that have the same contours, numbers of vertices and kinds of paint.
pub fn blend_parts<'a>(part: impl Fn(usize) -> &'a Part, weights: &Weights) -> Part {
    let (first, count) = (part(0), weights.shares().len());
    let contours = first.contours.iter().enumerate().map(|(index, contour)| Contour {
        vertices: (0..contour.vertices.len())
            .map(|vertex| weights.blend(|key| part(key).contours[index].vertices[vertex]))
            .collect(),
        closed: contour.closed,
        width_scale: weights.blend(|key| part(key).contours[index].width_scale),
    });
    Part {
        kind: first.kind,
        contours: contours.collect(),
        style: styles::blend(weights, |key| &part(key).style),
        id: (0..count).find_map(|key| part(key).id.clone()),
        pins: if count == 1 { first.pins.clone() } else { Vec::new() },
        pairing: first.pairing,
    }
}
