//! Layers as elements.

use super::element::Element;
use crate::display::{Blend, Layer};
use crate::geom::Rect;
use crate::source::toml::Keyword;

const PX_DECIMALS: i32 = 2;

/// The group of one layer at each of its snapshots. It never shows more than `region`.
pub fn groups<'a>(
    layers: impl Iterator<Item = &'a Layer> + Clone,
    id: Option<&str>,
    region: Rect,
    mask: Option<&str>,
) -> Vec<Element> {
    let (blurs, casts) = (layers.clone().any(|own| own.blur > 0.0), layers.clone().find_map(|own| own.shadow));
    let only_isolates =
        |own: &Layer| own.is_isolated && own.opacity == 1.0 && own.matte.is_none() && own.reach() == 0.0;
    let style = match layers.clone().map(|layer| layer.blend).max().unwrap_or_default() {
        Blend::Normal => layers.clone().any(only_isolates).then_some("isolation:isolate".into()),
        Blend::Additive => Some("mix-blend-mode:plus-lighter".into()),
        other => Some(format!("mix-blend-mode:{}", other.name())),
    };
    let group = |layer: &Layer| {
        let mut group = Element { id: id.map(String::from), ..Element::new("g") }.opacity("opacity", layer.opacity);
        for (name, text) in [("style", style.clone()), ("mask", mask.map(String::from))] {
            group = text.into_iter().fold(group, |group, text| group.text(name, text));
        }
        let blur = blurs.then(|| Element::new("feGaussianBlur").number("stdDeviation", layer.blur, PX_DECIMALS));
        let shadow = casts.map(|usual| {
            let own = layer.shadow.unwrap_or(crate::shape::Shadow { color: usual.color.faded(0.0), ..usual });
            let numbers = [("dx", own.offset.x), ("dy", own.offset.y), ("stdDeviation", own.blur)];
            let shadow = Element::new("feDropShadow").color(["flood-color", "flood-opacity"], own.color);
            numbers.into_iter().fold(shadow, |shadow, (name, number)| shadow.number(name, number, PX_DECIMALS))
        });
        let steps: Vec<_> = blur.into_iter().chain(shadow).collect();
        if steps.is_empty() {
            return group;
        }
        let filter = Element::new("filter").text("filterUnits", "userSpaceOnUse").covering(region);
        group.referring("filter", filter.text("color-interpolation-filters", "sRGB").holding(steps))
    };
    layers.clone().map(group).collect()
}

pub fn mask(region: Rect, by_luminance: bool) -> Element {
    let mask = Element::new("mask").text("maskUnits", "userSpaceOnUse").covering(region);
    if by_luminance { mask } else { mask.text("style", "mask-type:alpha") }
}
