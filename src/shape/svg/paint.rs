//! SVG paints.

use super::audit::Audit;
use crate::color::Color;
use crate::geom::{Affine2, vec2};
use crate::keyframes::mix;
use crate::limits;
use crate::shape::{Gradient, GradientKind, Paint, Spread, Stop};

fn color(color: usvg::Color, opacity: f32) -> Color {
    Color::from([color.red, color.green, color.blue, u8::MAX]).faded(opacity)
}

/// The paint of an element that `transform` puts in place.
pub fn read(paint: &usvg::Paint, opacity: f32, transform: Affine2, audit: &mut Audit) -> Option<Paint> {
    let (base, kind, start, end, [inner, radius]): (&usvg::BaseGradient, _, _, _, _) = match paint {
        usvg::Paint::Color(solid) => return Some(Paint::Solid(color(*solid, opacity))),
        usvg::Paint::Pattern(pattern) => {
            audit.warn(pattern.id(), "pattern", "a pattern is not supported, so what it paints is left out");
            return None;
        }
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
    for (applies, cause) in [
        (
            inner > 0.0 && (start != end || spread != Spread::Pad || inner > radius),
            "this gradient's `fr` is only approximated",
        ),
        (
            kind == GradientKind::Radial && start.distance(end) > 1.001 * radius,
            "a gradient's focus is moved inside its circle",
        ),
        (base.color_interpolation() == usvg::ColorInterpolation::LinearRGB, "a `linearRGB` gradient is mixed in sRGB"),
        (base.stops().len() > limits::STOPS, "a gradient has more stops than the limit, so some are left out"),
    ] {
        if applies {
            audit.warn(base.id(), "stop", cause);
        }
    }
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
