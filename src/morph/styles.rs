//! Makes partners' styles blendable, and blends them.

use glam::Vec3;

use crate::color::Color;
use crate::geom::{Affine2, Vertex};
use crate::keyframes::{Weights, partner};
use crate::shape::{ColorSpace, Gradient, ImagePaint, Paint, Pairing, Part, Stop, Stroke, Style, Trim};

/// The fill or the border of a part.
#[derive(Clone, Copy, PartialEq)]
pub enum PaintRole {
    Fill,
    Border,
}

impl PaintRole {
    pub const BOTH: [Self; 2] = [Self::Fill, Self::Border];

    pub fn of(self, style: &Style) -> &Option<Paint> {
        if self == Self::Fill { &style.fill } else { &style.border }
    }

    pub fn of_mut(self, style: &mut Style) -> &mut Option<Paint> {
        if self == Self::Fill { &mut style.fill } else { &mut style.border }
    }

    pub fn color(self, vertex: &mut Vertex) -> &mut Color {
        if self == Self::Fill { &mut vertex.fill } else { &mut vertex.border }
    }

    /// Whether one part's paint can turn into the other's without a cross-fade.
    fn blends(self, a: &Part, b: &Part) -> bool {
        let (Some(from), Some(to)) = (self.of(&a.style), self.of(&b.style)) else { return true };
        let paints = match (from, to) {
            (Paint::Gradient(from), Paint::Gradient(to)) => (from.kind, from.spread) == (to.kind, to.spread),
            (Paint::Gradient(_), Paint::PerVertex) | (Paint::PerVertex, Paint::Gradient(_)) => false,
            (Paint::Image(from), Paint::Image(to)) => from.bitmap == to.bitmap && from.repeats == to.repeats,
            (Paint::Image(_), _) | (_, Paint::Image(_)) => false,
            _ => true,
        };
        let discrete = |part: &Part| {
            let Stroke { units, join, cap, dash, .. } = &part.style.stroke;
            let has_ends = !dash.is_empty() || part.contours.iter().any(|contour| !contour.closed);
            (*units, *join, has_ends.then_some(*cap), dash.len())
        };
        paints && if self == Self::Fill { a.style.fill_rule == b.style.fill_rule } else { discrete(a) == discrete(b) }
    }
}

/// Whether two parts have the same kinds of paint, which blend as they stand.
pub fn are_alike(a: &Part, b: &Part) -> bool {
    PaintRole::BOTH.into_iter().all(|role| {
        let form = |part: &Part| {
            let paint = role.of(&part.style).as_ref();
            paint.map(|paint| (std::mem::discriminant(paint), paint.gradient().map(|own| own.stops.len())))
        };
        form(a) == form(b) && role.blends(a, b)
    })
}

/// Whether everything that a part paints hides what is under it.
pub fn is_opaque(part: &Part) -> bool {
    part.style.opacity == 1.0 && [&part.style.fill, &part.style.border].into_iter().flatten().all(Paint::is_opaque)
}

/// Whether it makes no difference which of `parts` is on top.
pub fn is_one_color<'a>(parts: impl IntoIterator<Item = &'a Part>) -> bool {
    let mut paints = parts.into_iter().flat_map(|part| [&part.style.fill, &part.style.border]).flatten();
    paints.next().is_none_or(|first| matches!(first, Paint::Solid(_)) && paints.all(|paint| paint == first))
}

/// Joins the keys of two parts whose vertices are already paired. A paint that cannot blend with
/// its partner cross-fades on a track of its own, which moves with the rest.
pub fn reconcile(before: Vec<Part>, after: Vec<Part>) -> Vec<Vec<Part>> {
    let (last, first) = (&before[before.len() - 1], &after[0]);
    let [fills, borders] = PaintRole::BOTH.map(|role| role.blends(last, first));
    if fills && borders {
        return vec![unify(before, after)];
    }
    let mut tracks = Vec::new();
    if !fills {
        let mut under = only(&after, false, false);
        // Holding the old fill under an opaque new one keeps the background from showing through.
        if last.style.fill_rule == first.style.fill_rule && after.iter().all(is_opaque) {
            under.iter_mut().for_each(|key| key.style.fill.clone_from(&last.style.fill));
        }
        tracks.push(unify(only(&before, true, false), under));
    }
    tracks.push(unify(only(&before, fills, true), only(&after, true, borders)));
    if !borders {
        tracks.push(unify(only(&before, false, false), only(&after, false, true)));
    }
    tracks
}

/// Copies of `keys` with only the paints that are asked for.
pub fn only(keys: &[Part], fill: bool, border: bool) -> Vec<Part> {
    let mut keys = keys.to_vec();
    for Part { style, .. } in &mut keys {
        (style.fill, style.border) = (style.fill.take().filter(|_| fill), style.border.take().filter(|_| border));
    }
    keys
}

fn unify(mut before: Vec<Part>, mut after: Vec<Part>) -> Vec<Part> {
    for role in PaintRole::BOTH {
        let (last, first) = (before[before.len() - 1].clone(), after[0].clone());
        before.iter_mut().for_each(|key| adapt(key, &first, role));
        after.iter_mut().for_each(|key| adapt(key, &last, role));
    }
    before.append(&mut after);
    before
}

/// Rewrites one paint of `part`, looking the same, in a form that blends with that of `other`.
fn adapt(part: &mut Part, other: &Part, role: PaintRole) {
    let Some(theirs) = role.of(&other.style) else { return };
    let recolored = |gradient: &Gradient, color: &dyn Fn(Color) -> Color| {
        let stops = gradient.stops.iter().map(|stop| Stop { color: color(stop.color), ..*stop }).collect();
        Paint::Gradient(Box::new(Gradient { stops, ..gradient.clone() }))
    };
    let own = role.of_mut(&mut part.style).take();
    if own.is_none() {
        let (style, stroke) = (&mut part.style, &other.style.stroke);
        match role {
            PaintRole::Fill => style.fill_rule = other.style.fill_rule,
            PaintRole::Border if style.stroke.units == stroke.units => {
                style.stroke = Stroke { width: style.stroke.width, ..stroke.clone() }
            }
            PaintRole::Border => style.stroke = stroke.clone(),
        }
    }
    let adapted = match (own, theirs) {
        (None, Paint::Solid(color)) => Paint::Solid(color.faded(0.0)),
        (None, Paint::Gradient(gradient)) => recolored(gradient, &|color| color.faded(0.0)),
        (Some(Paint::Solid(color)), Paint::Gradient(gradient)) => recolored(gradient, &|_| color),
        (None, Paint::Image(image)) => Paint::Image(Box::new(ImagePaint { opacity: 0.0, ..(**image).clone() })),
        (None, Paint::PerVertex) => {
            for (vertex, mut theirs) in part.vertices_mut().zip(other.vertices().copied()) {
                *role.color(vertex) = role.color(&mut theirs).faded(0.0);
            }
            Paint::PerVertex
        }
        (Some(Paint::Solid(color)), Paint::PerVertex) => {
            part.vertices_mut().for_each(|vertex| *role.color(vertex) = color);
            Paint::PerVertex
        }
        (Some(Paint::Gradient(mut own)), Paint::Gradient(theirs)) => {
            let count = own.stops.len().max(theirs.stops.len());
            own.stops = (0..count).map(|index| own.stops[partner(index, count, own.stops.len())]).collect();
            // Blending a transform apart from the circle that it moves would send that far astray.
            let is_moved = own.transform != theirs.transform;
            if is_moved && (own.radius != theirs.radius || part.pairing == Some(Pairing::Auto)) {
                own.make_unit();
            }
            Paint::Gradient(own)
        }
        (Some(own), _) => own,
    };
    *role.of_mut(&mut part.style) = Some(adapted);
}

/// Blends styles that have been reconciled.
pub fn blend<'a>(weights: &Weights, style: impl Fn(usize) -> &'a Style) -> Style {
    let space = style(0).color_space;
    let paint = |role: PaintRole| {
        let paint = |key| role.of(style(key)).as_ref();
        Some(match paint(0)? {
            Paint::Solid(_) => Paint::Solid(blend_color(weights, space, |key| {
                paint(key).map_or(Color::TRANSPARENT, Paint::base_color)
            })),
            Paint::Gradient(first) => {
                let gradient = |key| paint(key).and_then(Paint::gradient).unwrap_or(first);
                let stops = blend_stops(weights, space, gradient).collect();
                Paint::Gradient(Box::new(Gradient { stops, ..blend_gradient(weights, gradient) }))
            }
            Paint::PerVertex => Paint::PerVertex,
            Paint::Image(first) => {
                Paint::Image(Box::new(blend_image(weights, |key| paint(key).and_then(Paint::image).unwrap_or(first))))
            }
        })
    };
    let stroke = |key| &style(key).stroke;
    Style {
        fill: paint(PaintRole::Fill),
        fill_rule: style(0).fill_rule,
        border: paint(PaintRole::Border),
        stroke: Stroke { dash: blend_dashes(weights, stroke).collect(), ..blend_stroke(weights, stroke) },
        opacity: weights.blend(|key| style(key).opacity),
        trim: blend_trim(weights, |key| style(key).trim),
        color_space: space,
        fill_is_current: (0..weights.shares().len()).all(|key| style(key).fill_is_current),
        border_is_current: (0..weights.shares().len()).all(|key| style(key).border_is_current),
    }
}

#[inline]
fn blend_color(weights: &Weights, space: ColorSpace, color: impl Fn(usize) -> Color) -> Color {
    // The way there and back would round a colour that should be exact.
    let differs = |key| color(key).opaque() != color(0).opaque();
    match space == ColorSpace::Oklab && !weights.shares().contains(&1.0) && (1..weights.shares().len()).any(differs) {
        true => Color::from_oklab(weights.blend(|key| color(key).to_oklab())),
        false => weights.blend(color),
    }
}

pub fn blend_trim(weights: &Weights, trim: impl Fn(usize) -> Trim) -> Trim {
    let [start, end, offset] =
        weights.blend(|key| Vec3::new(trim(key).start, trim(key).end, trim(key).offset)).to_array();
    Trim { start, end, offset, ..trim(0) }
}

pub fn blend_image<'a>(weights: &Weights, image: impl Fn(usize) -> &'a ImagePaint) -> ImagePaint {
    let transform = blend_affine(weights, |key| image(key).transform);
    ImagePaint { transform, opacity: weights.blend(|key| image(key).opacity), ..image(0).clone() }
}

fn blend_affine(weights: &Weights, affine: impl Fn(usize) -> Affine2) -> Affine2 {
    Affine2::from_mat2_translation(
        weights.blend(|key| affine(key).matrix2),
        weights.blend(|key| affine(key).translation),
    )
}

/// The blended shape of a border, with no dashes, so that nothing is allocated.
pub fn blend_stroke<'a>(weights: &Weights, stroke: impl Fn(usize) -> &'a Stroke) -> Stroke {
    Stroke {
        width: weights.blend(|key| stroke(key).width),
        miter_limit: weights.blend(|key| stroke(key).miter_limit),
        dash: Vec::new(),
        dash_offset: weights.blend(|key| stroke(key).dash_offset),
        ..*stroke(0)
    }
}

pub fn blend_dashes<'a>(
    weights: &Weights,
    stroke: impl Fn(usize) -> &'a Stroke + Clone,
) -> impl ExactSizeIterator<Item = f32> + Clone {
    (0..stroke(0).dash.len()).map(move |index| weights.blend(|key| stroke(key).dash.get(index).copied().unwrap_or(0.0)))
}

/// The blended geometry of a gradient, with no stops, so that nothing is allocated.
pub fn blend_gradient<'a>(weights: &Weights, gradient: impl Fn(usize) -> &'a Gradient) -> Gradient {
    Gradient {
        start: weights.blend(|key| gradient(key).start),
        end: weights.blend(|key| gradient(key).end),
        radius: weights.blend(|key| gradient(key).radius),
        transform: blend_affine(weights, |key| gradient(key).transform),
        stops: Vec::new(),
        ..*gradient(0)
    }
}

pub fn blend_stops<'a>(
    weights: &Weights,
    space: ColorSpace,
    gradient: impl Fn(usize) -> &'a Gradient,
) -> impl ExactSizeIterator<Item = Stop> {
    (0..gradient(0).stops.len()).map(move |index| Stop {
        offset: weights.blend(|key| gradient(key).stops[index].offset),
        color: blend_color(weights, space, |key| gradient(key).stops[index].color),
    })
}
