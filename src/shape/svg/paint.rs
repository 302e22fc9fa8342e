//! SVG paints, and usvg's geometry in our own types.

use crate::color::Color;
use crate::geom::{Affine2, Rect, vec2};
use crate::keyframes::mix;
use crate::limits;
use crate::shape::{Gradient, GradientKind, Paint, Spread, Stop};

fn color(color: usvg::Color, opacity: f32) -> Color {
    Color::from([color.red, color.green, color.blue, u8::MAX]).faded(opacity)
}

/// Whether [`read`] gives exactly this paint.
pub fn is_exact(paint: &usvg::Paint) -> bool {
    let is_plain = |base: &usvg::BaseGradient| {
        base.color_interpolation() != usvg::ColorInterpolation::LinearRGB && base.stops().len() <= limits::STOPS
    };
    match paint {
        usvg::Paint::Color(_) | usvg::Paint::Pattern(_) => true,
        usvg::Paint::LinearGradient(line) => is_plain(line),
        usvg::Paint::RadialGradient(disc) => {
            let (inner, radius) = (disc.fr().get(), disc.r().get());
            let off_center = vec2(disc.fx(), disc.fy()).distance(vec2(disc.cx(), disc.cy()));
            let is_ring = off_center == 0.0 && disc.spread_method() == usvg::SpreadMethod::Pad && inner <= radius;
            is_plain(disc) && off_center <= 1.001 * radius && (inner == 0.0 || is_ring)
        }
    }
}

/// The colour or gradient of an element that `transform` puts in place. A pattern is neither.
pub fn read(paint: &usvg::Paint, opacity: f32, transform: Affine2) -> Option<Paint> {
    let (base, kind, start, end, [inner, radius]): (&usvg::BaseGradient, _, _, _, _) = match paint {
        usvg::Paint::Color(solid) => return Some(Paint::Solid(color(*solid, opacity))),
        usvg::Paint::Pattern(_) => return None,
        usvg::Paint::LinearGradient(line) => {
            (line, GradientKind::Linear, vec2(line.x1(), line.y1()), vec2(line.x2(), line.y2()), [0.0; 2])
        }
        usvg::Paint::RadialGradient(disc) => {
            let radii = [disc.fr().get(), disc.r().get()];
            (disc, GradientKind::Radial, vec2(disc.fx(), disc.fy()), vec2(disc.cx(), disc.cy()), radii)
        }
    };
    let spread = match base.spread_method() {
        usvg::SpreadMethod::Pad => Spread::Pad,
        usvg::SpreadMethod::Reflect => Spread::Reflect,
        usvg::SpreadMethod::Repeat => Spread::Repeat,
    };
    let hollow = if inner > 0.0 { (inner / radius).min(1.0) } else { 0.0 };
    let stops = base.stops().iter().step_by(base.stops().len().div_ceil(limits::STOPS).max(1)).map(|stop| Stop {
        offset: mix(hollow, 1.0, stop.offset().get()),
        color: color(stop.color(), opacity * stop.opacity().get()),
    });
    let transform = transform * affine(base.transform());
    let gradient = Gradient { kind, start, end, radius, transform, spread, stops: stops.collect() };
    Some(Paint::Gradient(Box::new(gradient.simplified())))
}

pub fn affine(transform: usvg::Transform) -> Affine2 {
    let usvg::Transform { sx, ky, kx, sy, tx, ty } = transform;
    Affine2::from_cols(vec2(sx, ky), vec2(kx, sy), vec2(tx, ty))
}

pub fn rect(rect: usvg::Rect) -> Rect {
    Rect::new(rect.x(), rect.y(), rect.width(), rect.height())
}
