//! Lists one part, with its colours, gradients and picture blended.

use super::resolver::{Placed, Resolver};
use crate::color::Color;
use crate::display::{Detail, DisplayList, Draw, Sampling, Shading, Warp};
use crate::geom::vec2;
use crate::keyframes::Weights;
use crate::morph::{Look, Track, blend_gradient, blend_image, blend_stops};
use crate::shape::{Paint, Units};

/// The fill or the border of a track, at one blend.
pub struct Painted<'a> {
    pub track: &'a Track,
    pub weights: Weights,
    pub is_border: bool,
}

impl<'a> Painted<'a> {
    #[inline(always)]
    fn in_key(&self, key: usize) -> Option<&'a Paint> {
        let style = &self.track.keys[key].style;
        if self.is_border { style.border.as_ref() } else { style.fill.as_ref() }
    }

    /// For the kind of paint, which all keys share.
    #[inline(always)]
    pub fn first(&self) -> Option<&'a Paint> {
        self.in_key(0)
    }

    #[inline(always)]
    pub fn color(&self) -> Color {
        let look = self.track.look(&self.weights);
        if self.is_border { look.border } else { look.fill }
    }

    #[inline(always)]
    pub fn sampling(&self, placed: &Placed) -> Option<Sampling> {
        let first = self.first()?.image()?;
        let image = blend_image(&self.weights, |key| self.in_key(key).and_then(Paint::image).unwrap_or(first));
        let shown = placed.to_pixels.matrix2 * image.transform.matrix2;
        let pixels = image.bitmap.level(vec2(shown.x_axis.length(), shown.y_axis.length())).clone();
        Some(Sampling { to_unit: image.transform.inverse(), pixels, repeats: image.repeats, bitmap: image.bitmap })
    }
}

impl Resolver<'_> {
    /// Adds all that a track has besides solid colours, and gives its index.
    pub(super) fn add_detail(&mut self, track: &Track, weights: &Weights, placed: &Placed, warp: Option<Warp>) -> u32 {
        let [fill, border] = [false, true].map(|is_border| Painted { track, weights: *weights, is_border });
        let image = fill.sampling(placed);
        let (fill, border) = (self.add_shading(&fill), self.add_shading(&border));
        self.push_detail(Detail { weights: *weights, fill, border, image, warp, surface: None })
    }

    #[inline(always)]
    pub(super) fn push_detail(&mut self, detail: Detail) -> u32 {
        self.list.details.push(detail);
        self.list.details.len() as u32 - 1
    }

    #[inline(always)]
    pub(super) fn add_shading(&mut self, painted: &Painted) -> Option<Shading> {
        let (first, weights) = (painted.first()?.gradient()?, &painted.weights);
        let in_key = |key| painted.in_key(key).and_then(Paint::gradient).unwrap_or(first);
        let ((mut to_ray, focus), start) = (blend_gradient(weights, in_key).unit_frame(), self.list.stops.len());
        to_ray.translation -= focus;
        self.list.stops.extend(blend_stops(weights, painted.track.first().style.color_space, in_key));
        Some(Shading { to_ray, focus, kind: first.kind, spread: first.spread, stops: start..self.list.stops.len() })
    }
}

#[inline(always)]
pub fn add_part(
    list: &mut DisplayList,
    track: &Track,
    geometry: u32,
    (weight, look): (f32, &Look),
    placed: &Placed,
    detail: Option<u32>,
) {
    let (fill, border) =
        ((look.fill * placed.tint).faded(look.opacity), (look.border * placed.tint).faded(look.opacity));
    let (fill, border) = (fill.to_bytes(), border.to_bytes());
    let scales = track.border_units == Some(Units::Shape);
    let unit = if scales { placed.most_zoom.midpoint(placed.least_zoom) } else { list.pixel_scale };
    if fill[3] | border[3] != 0 {
        list.draws.push(Draw {
            matrix: placed.to_pixels.matrix2,
            translation: placed.to_pixels.translation,
            zoom: placed.most_zoom,
            weight,
            fill,
            border,
            half_width: 0.5 * look.width * unit,
            geometry,
            detail,
            instance: placed.instance,
            copy: placed.copy,
            blend: placed.blend,
            is_stretched: placed.stretches(track, look.width),
        });
    }
}
