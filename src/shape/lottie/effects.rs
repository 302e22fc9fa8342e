//! A layer's effects. Groups have a blur and a shadow of their own, and a fill is a colour seen through the layer.

use super::builder::{Builder, Place};
use super::clock::Clock;
use super::drawing::draw;
use super::json::Json;
use super::masks::{blur, everywhere};
use super::numbers::{Numbers, padded};
use super::pace::Dependence::{Curved, Linear};
use super::paint::Brush;
use super::primitives::Primitive;
use crate::error::Result;
use crate::geom::{Mat2, Vec2, Vec4};
use crate::shape::{Matte, Property};

/// The standard deviation of a blur, for each unit of "blurriness" or "softness".
const SOFTNESS: f32 = 0.3;
const FILL: i32 = 21;
const DROP_SHADOW: i32 = 25;
const GAUSSIAN_BLUR: i32 = 29;

/// The effects of a layer that can be drawn, with a warning for each of the others.
pub fn supported<'a>(clock: &Clock, layer: Json<'a>) -> Vec<Json<'a>> {
    if layer.get("sy").items().next().is_some() {
        clock.file.warn(layer.get("sy"), "layer styles are not supported, and are left out");
    }
    let is_supported = |effect: &Json| {
        let is_supported = matches!(effect.get("ty").integer(), Some(FILL | DROP_SHADOW | GAUSSIAN_BLUR));
        // Controls draw nothing, and are only there for expressions to read.
        let is_control = match effect.get("mn").text() {
            Some(name) => name.ends_with("Control") || name.starts_with("Pseudo"),
            None => effect.get("ty").integer() == Some(5),
        };
        if !is_supported && !is_control {
            let name: String = effect.get("nm").text().unwrap_or_default().chars().take(40).collect();
            clock.file.warn(*effect, &format!("the effect {name:?} is not supported, and is left out"));
        }
        is_supported
    };
    layer.get("ef").items().filter(|effect| effect.get("en").number() != Some(0.0)).filter(is_supported).collect()
}

/// The place where what is drawn gets `effect`, whose lengths are in the coordinates of `place`.
pub fn apply<'a>(builder: &mut Builder, clock: &Clock<'a>, place: Place, effect: Json<'a>) -> Result<Place> {
    let value = |index| effect.get("ef").items().nth(index).unwrap_or(effect).get("v");
    let number = |index, default| Numbers::number(clock, value(index), default);
    let matrix: Mat2 = place.pending.matrix2;
    let softness = SOFTNESS * matrix.determinant().abs().sqrt();
    let inner = builder.child(place)?;
    match effect.get("ty").integer() {
        Some(FILL) => {
            let source = builder.hidden(inner)?;
            builder.groups[inner.parent].mask = Some(Matte { group: source.parent, inverted: false });
            let brush = Brush::fill(Numbers::color(clock, value(2)), number(6, 1.0));
            let whole = [Primitive::still_rectangle(everywhere(clock)).into()];
            draw(builder, clock, Place { parent: inner.parent, ..Builder::ROOT }, &whole, [Some(&brush), None], 1.0)?;
            return Ok(source);
        }
        Some(DROP_SHADOW) => {
            let (color, alpha) = (Numbers::color(clock, value(0)), number(1, 255.0));
            let [angle, distance, soft] = [2, 3, 4].map(|index| number(index, 0.0));
            let shadow = Numbers::derived(clock, &[(&angle, Curved), (&distance, Linear), (&soft, Linear)], |at| {
                let offset = Vec2::from_angle((angle.at(at).x - 90.0).to_radians()) * distance.at(at).x;
                padded(matrix * offset) + Vec4::Z * blur(soft.at(at) * softness).x
            })?;
            let color = Numbers::derived(clock, &[(&color, Linear), (&alpha, Linear)], |at| {
                color.color_at(at, alpha.at(at).x / 255.0).to_array().into()
            })?;
            builder.set(inner.parent, Property::Shadow, shadow);
            builder.set(inner.parent, Property::ShadowColor, color);
        }
        _ => builder.set(inner.parent, Property::Blur, number(0, 0.0).map(|own| blur(own * softness))),
    }
    Ok(inner)
}
