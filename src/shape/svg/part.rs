//! The parts that draw one SVG path.

use kurbo::PathEl;
use usvg::tiny_skia_path::PathSegment;

use crate::color::Color;
use crate::geom::{Affine2, Contour, stretches};
use crate::shape::{Cap, FillRule, Join, Paint, Pairing, Part, Stroke, Style, Units, current_color, region};

/// What a path is painted with, already in its place.
pub struct Paints {
    pub fill: Option<Paint>,
    pub border: Option<Paint>,
    /// Whether the border's width is in pixels, whatever the transform.
    pub is_non_scaling: bool,
}

pub fn name(id: &str) -> Option<String> {
    (!id.is_empty()).then(|| id.to_owned())
}

pub fn contours(path: &usvg::Path) -> Vec<Contour> {
    let point = |point: usvg::tiny_skia_path::Point| kurbo::Point::new(point.x.into(), point.y.into());
    Contour::from_path(path.data().segments().map(|segment| match segment {
        PathSegment::MoveTo(to) => PathEl::MoveTo(point(to)),
        PathSegment::LineTo(to) => PathEl::LineTo(point(to)),
        PathSegment::QuadTo(handle, to) => PathEl::QuadTo(point(handle), point(to)),
        PathSegment::CubicTo(first, second, to) => PathEl::CurveTo(point(first), point(second), point(to)),
        PathSegment::Close => PathEl::ClosePath,
    }))
}

fn fill_rule(path: &usvg::Path) -> FillRule {
    if path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd) {
        FillRule::EvenOdd
    } else {
        FillRule::NonZero
    }
}

fn stroke(stroke: &usvg::Stroke) -> Stroke {
    Stroke {
        width: stroke.width().get(),
        units: Units::Shape,
        join: match stroke.linejoin() {
            usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
            usvg::LineJoin::Round => Join::Round,
            usvg::LineJoin::Bevel => Join::Bevel,
        },
        cap: match stroke.linecap() {
            usvg::LineCap::Butt => Cap::Butt,
            usvg::LineCap::Round => Cap::Round,
            usvg::LineCap::Square => Cap::Square,
        },
        miter_limit: stroke.miterlimit().get(),
        dash: stroke.dasharray().unwrap_or_default().into(),
        dash_offset: stroke.dashoffset(),
    }
}

/// One part, or two where its fill and border cannot share one. Curves may be off by `tolerance`.
pub fn read(path: &usvg::Path, paints: Paints, transform: Affine2, tolerance: f32) -> Vec<Part> {
    let Paints { fill, border, is_non_scaling } = paints;
    let mut contours = contours(path);
    if border.is_none() {
        contours.iter_mut().for_each(Contour::close);
    }
    let mut pen = path.stroke().filter(|_| border.is_some()).map(stroke).unwrap_or_default();
    // A border has one width and no picture. Otherwise it becomes the outline that it covers.
    let (most, least) = stretches(transform.matrix2);
    let is_squashed = !is_non_scaling && (most - least) * pen.width > 4.0 * tolerance;
    let is_outlined = border.as_ref().is_some_and(|paint| is_squashed || paint.image().is_some());
    if is_non_scaling {
        pen.units = Units::Px;
    }
    let style = Style { fill_rule: fill_rule(path), stroke: pen, ..Style::default() };
    let bare = Part { contours, style, id: name(path.id()), pairing: Some(Pairing::Auto), ..Part::default() };
    let placed = |mut part: Part, fill: Option<Paint>, border: Option<Paint>| {
        part.transform(transform);
        if border.is_none() {
            part.style.stroke = Stroke::default();
        }
        (part.style.fill, part.style.border) = (fill, border);
        mark_current(&mut part.style);
        part
    };

    let is_under = path.paint_order() == usvg::PaintOrder::StrokeAndFill && fill.is_some();
    let is_faded = [&fill, &border].into_iter().any(|paint| current_alpha(paint).is_some_and(|alpha| alpha < 1.0));
    let mut parts = if border.is_some() && (is_outlined || is_under || is_faded) {
        let line = match is_outlined {
            true => placed(region::border_as_outline(&bare, tolerance / most), border, None),
            false => placed(bare.clone(), None, border),
        };
        let inside = placed(bare, fill, None);
        if is_under { vec![line, inside] } else { vec![inside, line] }
    } else {
        vec![placed(bare, fill, border)]
    };
    parts.retain(|part| part.style.fill.is_some() || part.style.border.is_some());
    parts
}

fn current_alpha(paint: &Option<Paint>) -> Option<f32> {
    match paint {
        Some(Paint::Solid(color)) if current_color::stands_for(*color) => Some(color.alpha()),
        _ => None,
    }
}

/// A file spells `currentColor` with no alpha, so that moves to the part.
fn mark_current(style: &mut Style) {
    for (paint, is_current) in
        [(&mut style.fill, &mut style.fill_is_current), (&mut style.border, &mut style.border_is_current)]
    {
        if let Some(alpha) = current_alpha(paint) {
            (*paint, *is_current) = (Some(Paint::Solid(Color::BLACK)), true);
            style.opacity *= alpha;
        }
    }
}
