//! When a shape's true drawing is shown in place of the outlines that morph.
//!
//! The drawing comes in over the outlines, and they go from under it. If both were half there at once, an opaque
//! shape would dim; if both were whole, a translucent one would darken. So how much of each there is half way
//! depends on the shape's alpha.

use std::ops::Range;

use super::timeline::{Stop, Timeline};
use crate::geom::{Vec2, Vec4};
use crate::keyframes::{ControlPoint, Keyframes, mix};
use crate::shape::{Figure, Paint, Part};

/// A true drawing is gone once the morph has got this far from it. It stands still, so it must go soon.
const REACH: f32 = 0.12;
/// The steps in which a morph's easing is searched for that.
const STEPS: u16 = 1024;
/// A part is among the large ones if its bounds have this share of the area of the largest.
const LARGE: f32 = 0.25;

/// The opacity of a true drawing as x, and of the outlines as y, at each `t`.
pub struct Fade(Keyframes<Vec2>);

impl Fade {
    /// That of the member whose stops are `visit`, and whose outlines are `figure`.
    pub fn new(timeline: &Timeline, visit: &Range<usize>, figure: &Figure) -> Self {
        // Two layers of an alpha, each at this opacity, cover as much as one does.
        let half_way = 1.0 / (1.0 + (1.0 - main_alpha(figure)).max(0.0).sqrt());
        let (stops, mut keys) = (&timeline.stops, Vec::new());
        if let Some(before) = visit.start.checked_sub(1) {
            keys.extend(ramp(&stops[before], &stops[visit.start], 1.0, half_way));
        }
        if let Some(after) = stops.get(visit.end) {
            keys.extend(ramp(&stops[visit.end - 1], after, 0.0, half_way));
        }
        Self(Keyframes::new(keys).unwrap_or(Keyframes::still(Vec2::X)))
    }

    /// The values of `t` between which there is any of the drawing.
    pub fn range(&self) -> [f32; 2] {
        let points = self.0.points();
        let end = |point: &ControlPoint<Vec2>, farthest| if point.value.x == 0.0 { point.at } else { farthest };
        [end(&points[0], 0.0), end(&points[points.len() - 1], 1.0)]
    }

    /// The opacity of the drawing, or of a piece of it that has `own`.
    pub fn of_drawing(&self, own: f32) -> Keyframes<Vec4> {
        let keys = self.0.points().iter().map(|point| ControlPoint::new(point.at, Vec4::X * point.value.x * own));
        Keyframes::new(keys.collect()).expect("a fade has keys")
    }

    /// The opacity of the outlines that lie under all of `fades`, if there are any.
    pub fn of_outlines<'a>(fades: impl Iterator<Item = &'a Self> + Clone) -> Option<Keyframes<Vec4>> {
        let keys = fades.clone().flat_map(|fade| fade.0.points()).map(|point| {
            let each = fades.clone().map(|fade| fade.0.neighbours(point.at));
            let least = each.map(|(from, to, weight)| mix(from.y, to.y, weight)).fold(1.0, f32::min);
            ControlPoint::new(point.at, Vec4::X * least)
        });
        Keyframes::new(keys.collect())
    }
}

/// The keys of a fade beside the `end`, 0 or 1, of the morph from `first` to `second`.
fn ramp(first: &Stop, second: &Stop, end: f32, half_way: f32) -> [ControlPoint<Vec2>; 3] {
    let progress = |step: u16| mix(end, 1.0 - end, f32::from(step) / f32::from(STEPS));
    let step_past =
        |far: f32| (1..STEPS).find(|step| (first.ease.reach(progress(*step)) - end).abs() > far).unwrap_or(STEPS);
    let anchor = |step| if progress(step) == 1.0 { second.from } else { mix(first.to, second.from, progress(step)) };
    let (whole, gone) = (anchor(step_past(0.0) - 1), anchor(step_past(REACH)));
    [(whole, Vec2::X), (whole.midpoint(gone), Vec2::splat(half_way)), (gone, Vec2::Y)]
        .map(|(at, value)| ControlPoint::new(at, value))
}

/// The most alpha among the large parts.
fn main_alpha(figure: &Figure) -> f32 {
    let area = |part: &Part| part.painted_bounds().size().element_product();
    let least = LARGE * figure.parts.iter().map(area).fold(0.0, f32::max);
    let alpha = |paint: &Paint| match paint {
        Paint::Gradient(gradient) => gradient.stops.iter().map(|stop| stop.color.alpha()).fold(0.0, f32::max),
        _ => paint.base_color().alpha(),
    };
    let styles = figure.parts.iter().filter(|part| area(part) >= least).map(|part| &part.style);
    styles
        .flat_map(|own| [&own.fill, &own.border].into_iter().flatten().map(|paint| own.opacity * alpha(paint)))
        .fold(0.0, f32::max)
}
