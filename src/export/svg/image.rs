//! Fills that are pictures.

use super::element::Element;
use super::transform::Factors;
use crate::display::Sampling;
use crate::geom::{Affine2, Rect, Vec2};
use crate::shape::FillRule;

/// `path`, filled with a picture. `to_path` takes the geometry's coordinates to the path's.
pub fn filled(path: Element, rule: FillRule, sampling: &Sampling, to_path: Affine2, opacity: f32) -> Element {
    let (size, decimals) = (sampling.bitmap.size().as_vec2(), path.decimals);
    let factors = Factors::of(to_path * sampling.to_unit.inverse() * Affine2::from_scale(size.recip()));
    let placed = |element, name| factors.stretch(factors.place(element, name, decimals), name);
    let picture = Element { image: Some(sampling.bitmap.clone()), ..Element::new("use") };
    if sampling.repeats {
        let tile = Element::new("pattern")
            .text("patternUnits", "userSpaceOnUse")
            .covering(Rect { min: Vec2::ZERO, max: size });
        let pattern = placed(tile, "patternTransform").holding(vec![picture]);
        return path.referring("fill", pattern).opacity("fill-opacity", opacity).keyword("fill-rule", rule);
    }
    // A pattern would wrap its far edge round into its near one.
    let clip = Element::new("clipPath").holding(vec![path.keyword("clip-rule", rule)]);
    Element::new("g")
        .referring("clip-path", clip)
        .opacity("opacity", opacity)
        .holding(vec![placed(picture, "transform")])
}
