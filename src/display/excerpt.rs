//! Copies part of a display list into one of its own, moved and scaled.

use super::layer::{Layer, Matte, Span};
use super::list::{Detail, DisplayList, Draw, Shading};
use super::warp::Warp;
use crate::geom::{Rect, Vec2};
use crate::shape::Shadow;

impl DisplayList {
    /// Replaces what `out` holds with `span`, in which each pixel p is moved to (p + `offset`) · `scale`.
    /// The span must hold no lines.
    pub(crate) fn excerpt(&self, span: &Span, offset: Vec2, scale: f32, out: &mut Self) {
        let place = |point: Vec2| (point + offset) * scale;
        out.clear();
        out.pixel_scale = self.pixel_scale * scale;
        for draw in &self.draws[span.draws.clone()] {
            let mut shading = |own: &Shading| {
                out.stops.extend_from_slice(&self.stops[own.stops.clone()]);
                Shading { stops: out.stops.len() - own.stops.len()..out.stops.len(), ..*own }
            };
            let detail = self.detail(draw).map(|own| Detail {
                fill: own.fill.as_ref().map(&mut shading),
                border: own.border.as_ref().map(&mut shading),
                warp: own.warp.map(|warp| Warp { pivot: place(warp.pivot), slope: warp.slope / scale, ..warp }),
                ..own.clone()
            });
            out.draws.push(Draw {
                matrix: draw.matrix * scale,
                translation: place(draw.translation),
                zoom: draw.zoom * scale,
                half_width: draw.half_width * scale,
                geometry: out.geometries.len() as u32,
                detail: detail.is_some().then_some(out.details.len() as u32),
                ..*draw
            });
            out.geometries.push(self.geometry(draw).clone());
            out.details.extend(detail);
        }
        let draws = |own: &std::ops::Range<usize>| own.start - span.draws.start..own.end - span.draws.start;
        let pixels = |own: Rect| Rect { min: place(own.min).floor(), max: place(own.max).ceil() };
        out.layers.extend(span.layers.iter().map(|layer| Layer {
            draws: draws(&layer.draws),
            matte: layer.matte.as_ref().map(|matte| Matte { draws: draws(&matte.draws), ..*matte }),
            bounds: pixels(layer.bounds),
            content: pixels(layer.content),
            blur: layer.blur * scale,
            shadow: layer.shadow.map(|own| Shadow { offset: own.offset * scale, blur: own.blur * scale, ..own }),
            ..*layer
        }));
    }
}
