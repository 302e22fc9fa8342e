//! Gradients as elements.

use super::element::{Attribute, Element};
use super::transform::Factors;
use crate::color::Color;
use crate::display::{DisplayList, Shading};
use crate::geom::{Affine2, Vec2, Vertex};
use crate::shape::{GradientKind, Stop};

/// `shading`, on a path to whose coordinates `to_path` takes the geometry's. Its colours are multiplied by `tint`.
pub fn shading(list: &DisplayList, shading: &Shading, to_path: Affine2, tint: Color, decimals: i32) -> Element {
    let (mut from_ray, mut stops) = (to_path * shading.to_ray.inverse(), list.stops[shading.stops.clone()].to_vec());
    if !from_ray.is_finite() {
        // A gradient with no extent shows its last colour.
        let last = stops[stops.len() - 1].color;
        stops.iter_mut().for_each(|stop| stop.color = last);
        from_ray = Affine2::IDENTITY;
    }
    let element = match shading.kind {
        GradientKind::Linear => {
            // The offset's slope, which a skew turns away from the ray itself.
            let slope = from_ray.matrix2.inverse().row(0);
            linear(from_ray.translation, from_ray.translation + slope / slope.length_squared(), decimals)
        }
        GradientKind::Radial => {
            // The unit circle, so that it keeps its form as it is squashed.
            let circle =
                ["cx", "cy"].into_iter().fold(Element::new("radialGradient"), |circle, name| circle.text(name, "0"));
            let focus = |name, place| Attribute::new(name, "$", [place], 4).usually(0.0);
            let circle = circle.text("r", "1").with(focus("fx", shading.focus.x)).with(focus("fy", shading.focus.y));
            let factors = Factors::of(from_ray * Affine2::from_translation(-shading.focus));
            factors.stretch(factors.place(circle, "gradientTransform", decimals), "gradientTransform")
        }
    };
    with_stops(element.keyword("spreadMethod", shading.spread), &stops, tint)
}

/// From the border's colour at one vertex to that at the next.
pub fn along_edge(from: &Vertex, to: &Vertex, tint: Color, decimals: i32) -> Element {
    let stops = [Stop { offset: 0.0, color: from.border }, Stop { offset: 1.0, color: to.border }];
    with_stops(linear(from.at, to.at, decimals), &stops, tint)
}

fn linear(start: Vec2, end: Vec2, decimals: i32) -> Element {
    let places = [("x1", start.x), ("y1", start.y), ("x2", end.x), ("y2", end.y)];
    places.into_iter().fold(Element::new("linearGradient"), |line, (name, place)| line.number(name, place, decimals))
}

/// The tint's alpha is left to the path, so that copies which fade can share a gradient.
fn with_stops(element: Element, stops: &[Stop], tint: Color) -> Element {
    let [red, green, blue, _] = tint.to_array();
    let stop = |stop: &Stop| {
        let color = stop.color * Color::rgb(red, green, blue);
        Element::new("stop").number("offset", stop.offset, 4).color(["stop-color", "stop-opacity"], color)
    };
    element.text("gradientUnits", "userSpaceOnUse").holding(stops.iter().map(stop).collect())
}
