//! Areas as polygons, to clip parts to and to find where they overlap.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule as Rule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;

use crate::geom::{Contour, Rect, polygon};
use crate::shape::{Cap, FillRule, Join, Part, Stroke, Style};

type Polygon = Vec<[f64; 2]>;

/// A border of more dashes than this is outlined as if it had none, since they are too fine to see.
const MOST_DASHES: f32 = 20_000.0;

/// Polygons that do not cross, with holes wound against their solids.
pub struct Region(Vec<Polygon>);

impl Region {
    pub fn new(contours: &[Contour], rule: FillRule, tolerance: f32) -> Self {
        let polygon =
            |contour: &Contour| contour.flattened(tolerance).map(|vertex| vertex.at.as_dvec2().into()).collect();
        let polygons: Vec<Polygon> = contours.iter().map(polygon).collect();
        Self(polygons.simplify_shape(if rule == FillRule::EvenOdd { Rule::EvenOdd } else { Rule::NonZero }).concat())
    }

    pub fn union(regions: Vec<Self>) -> Self {
        let polygons: Vec<_> = regions.into_iter().flat_map(|region| region.0).collect();
        Self(polygons.simplify_shape(Rule::NonZero).concat())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.0.overlay(&other.0, OverlayRule::Intersect, Rule::NonZero).concat())
    }

    fn contours(&self) -> impl Iterator<Item = Contour> {
        self.0.iter().map(|points| Contour::through(points.iter().map(|point| DVec2::from(*point).as_vec2()), true))
    }

    fn area(&self) -> f32 {
        self.contours().map(|contour| polygon::area(contour.vertices.iter().map(|vertex| vertex.at))).sum::<f32>().abs()
    }

    /// What is left of `part` inside it. A part that is wholly inside keeps its curves and border.
    pub fn clip(&self, part: Part, tolerance: f32) -> Vec<Part> {
        let layers: Vec<_> =
            layers(&part, tolerance).map(|(layer, whole)| (layer, self.intersection(&whole), whole)).collect();
        let slack = tolerance * part.bounds().size().max_element();
        let is_whole = |kept: &Self, whole: &Self| whole.area() - kept.area() <= slack.min(0.01 * whole.area());
        if layers.iter().all(|(_, kept, whole)| is_whole(kept, whole)) {
            return vec![part];
        }
        let cut = layers.into_iter().filter(|(_, kept, _)| !kept.0.is_empty()).map(|(layer, kept, whole)| {
            if is_whole(&kept, &whole) { layer } else { Part { contours: kept.contours().collect(), ..layer } }
        });
        cut.collect()
    }
}

/// A part whose fill covers what the border of `part` does.
pub fn border_as_outline(part: &Part, tolerance: f32) -> Part {
    let Style { stroke, border, opacity, .. } = &part.style;
    let mut pen = kurbo_stroke(stroke);
    let reach = part.bounds().size().length() * part.vertex_count() as f32;
    if stroke.dash.iter().sum::<f32>() * MOST_DASHES > reach * stroke.dash.len() as f32 / 8.0 {
        pen = pen.with_dashes(stroke.dash_offset.into(), stroke.dash.iter().map(|length| f64::from(*length)));
    }
    let outline =
        kurbo::stroke(part.contours.iter().flat_map(Contour::to_path), &pen, &Default::default(), tolerance.into());
    let mut contours = Contour::from_path(outline);
    contours.iter_mut().for_each(Contour::close);
    Part { contours, style: Style { fill: border.clone(), opacity: *opacity, ..Style::default() }, ..part.clone() }
}

/// A part's fill and border, each as a part with a fill alone, and the region that it covers.
fn layers(part: &Part, tolerance: f32) -> impl Iterator<Item = (Part, Region)> {
    let unbordered =
        || Part { style: Style { border: None, stroke: Stroke::default(), ..part.style.clone() }, ..part.clone() };
    let (fill, border) = (part.style.fill.is_some(), part.style.border.is_some());
    [fill.then(unbordered), border.then(|| border_as_outline(part, tolerance))].into_iter().flatten().map(
        move |layer| {
            let region = Region::new(&layer.contours, layer.style.fill_rule, tolerance);
            (layer, region)
        },
    )
}

/// Whether any fill or border of `parts` lies over another.
pub fn any_overlap(parts: &[Part], tolerance: f32) -> bool {
    if matches!(parts, [only] if only.style.fill.is_none() || only.style.border.is_none()) {
        return false;
    }
    let regions: Vec<_> = parts.iter().flat_map(|part| layers(part, tolerance)).map(|(_, region)| region).collect();
    let size = parts.iter().map(Part::bounds).fold(Rect::EMPTY, Rect::union).size().max_element();
    regions.iter().map(Region::area).sum::<f32>() - Region::union(regions).area() > 4.0 * tolerance * size.max(0.0)
}

/// A stroke in kurbo's terms, without its dashes.
fn kurbo_stroke(stroke: &Stroke) -> kurbo::Stroke {
    let join = match stroke.join {
        Join::Miter => kurbo::Join::Miter,
        Join::Round => kurbo::Join::Round,
        Join::Bevel => kurbo::Join::Bevel,
    };
    let cap = match stroke.cap {
        Cap::Butt => kurbo::Cap::Butt,
        Cap::Round => kurbo::Cap::Round,
        Cap::Square => kurbo::Cap::Square,
    };
    kurbo::Stroke::new(stroke.width.into()).with_join(join).with_caps(cap).with_miter_limit(stroke.miter_limit.into())
}
