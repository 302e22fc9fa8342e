//! Areas as polygons, to clip parts to and to find where they overlap.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule as Rule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;

use crate::geom::{Contour, Rect, polygon};
use crate::shape::{Cap, FillRule, Join, Part, Stroke, Style};

type Polygon = Vec<[f64; 2]>;

/// Curves that are cut are flattened to within this share of the drawing's size.
pub const FLATNESS: f32 = 5e-5;
/// Parts with more vertices than this in all are taken to overlap, since finding out would be slow.
const MOST_COMPARED: usize = 4_000;
const RUN: usize = 64;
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

    /// What the fills and borders of `parts` cover.
    pub fn painted<'a>(parts: impl Iterator<Item = &'a Part>, tolerance: f32) -> Self {
        Self::union(parts.flat_map(|part| layers(part, tolerance)).map(|(_, region)| region).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        self.overlay(other, OverlayRule::Difference)
    }

    fn overlay(&self, other: &Self, rule: OverlayRule) -> Self {
        Self(self.0.overlay(&other.0, rule, Rule::NonZero).concat())
    }

    fn contours(&self) -> impl Iterator<Item = Contour> {
        self.0.iter().map(|points| Contour::through(points.iter().map(|point| DVec2::from(*point).as_vec2()), true))
    }

    fn area(&self) -> f32 {
        self.contours().map(|contour| polygon::area(contour.vertices.iter().map(|vertex| vertex.at))).sum::<f32>().abs()
    }
}

/// A region that cuts many parts, each at the cost of only the edges that are near it.
pub struct Cutter {
    region: Region,
    /// For each polygon, the bounds of its edges in runs of [`RUN`].
    runs: Vec<Vec<Rect>>,
    tolerance: f32,
}

impl Cutter {
    pub fn new(region: Region, tolerance: f32) -> Self {
        let runs = region.0.iter().map(|points| {
            let at = |index: usize| DVec2::from(points[index % points.len()]).as_vec2();
            let starts = (0..points.len()).step_by(RUN);
            starts.map(|start| Rect::around((start..=points.len().min(start + RUN)).map(at))).collect()
        });
        Self { runs: runs.collect(), region, tolerance }
    }

    /// Polygons that are the same as the region within `rect`. Edges whose bounds miss it become one chord.
    fn near(&self, rect: Rect) -> Region {
        let polygons = self.region.0.iter().zip(&self.runs).map(|(points, runs)| {
            let (mut kept, mut chord) = (Vec::new(), None);
            for (points, bounds) in points.chunks(RUN).zip(runs) {
                let longer = chord.map(|chord: Rect| chord.union(*bounds)).filter(|both| !both.touches(rect));
                chord = longer.or((!bounds.touches(rect)).then_some(*bounds));
                if longer.is_none() {
                    kept.extend_from_slice(if chord.is_some() { &points[..1] } else { points });
                }
            }
            kept
        });
        Region(polygons.filter(|points| points.len() > 2).collect())
    }

    /// What is left of `part` inside it, or else outside it. A part that is not cut keeps its curves and border.
    pub fn cut(&self, part: Part, keeps_outside: bool) -> Vec<Part> {
        let (tolerance, rule) =
            (self.tolerance, if keeps_outside { OverlayRule::Difference } else { OverlayRule::Intersect });
        let near = self.near(part.painted_bounds().grown(tolerance));
        let layers: Vec<_> =
            layers(&part, tolerance).map(|(layer, whole)| (layer, whole.overlay(&near, rule), whole)).collect();
        let slack = tolerance * part.bounds().size().max_element();
        let is_whole = |kept: &Region, whole: &Region| whole.area() - kept.area() <= slack.min(0.01 * whole.area());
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
    let Style { border_is_current: fill_is_current, color_space, .. } = part.style;
    let style = Style { fill: border.clone(), opacity: *opacity, fill_is_current, color_space, ..Style::default() };
    Part { contours, style, ..part.clone() }
}

/// A part's fill and border, each as a part with a fill alone, and the region that it covers.
fn layers(part: &Part, tolerance: f32) -> impl Iterator<Item = (Part, Region)> {
    let unbordered = || Part {
        style: Style { border: None, border_is_current: false, stroke: Stroke::default(), ..part.style.clone() },
        ..part.clone()
    };
    let (fill, border) = (part.style.fill.is_some(), part.style.border.is_some());
    [fill.then(unbordered), border.then(|| border_as_outline(part, tolerance))].into_iter().flatten().map(
        move |layer| {
            let region = Region::new(&layer.contours, layer.style.fill_rule, tolerance);
            (layer, region)
        },
    )
}

/// False only if no fill or border of `parts` lies over another.
pub fn may_overlap<'a>(parts: impl Iterator<Item = &'a Part> + Clone, tolerance: f32) -> bool {
    if parts.clone().flat_map(|part| [&part.style.fill, &part.style.border]).flatten().count() < 2 {
        return false;
    } else if parts.clone().map(Part::vertex_count).sum::<usize>() > MOST_COMPARED {
        return true;
    }
    let regions: Vec<_> = parts.clone().flat_map(|part| layers(part, tolerance)).map(|(_, region)| region).collect();
    let size = parts.map(Part::bounds).fold(Rect::EMPTY, Rect::union).size().max_element();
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
