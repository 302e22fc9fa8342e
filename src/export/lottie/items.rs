//! Plain parts as Lottie's shape items. Lists of items are in Lottie's order, the topmost first.

use super::history::History;
use super::json::{Object, list, still};
use super::transform::{self, Lengths, PERCENT_TOLERANCE};
use crate::color::Color;
use crate::geom::{Affine2, Contour, Vec2, stretches};
use crate::shape::{Cap, FillRule, Gradient, GradientKind, Join, Paint, Part, Style, Transform, Trim};

const COLOR_TOLERANCE: f32 = 0.006;
/// Of a trim, in percent.
const TRIM_TOLERANCE: f32 = 0.05;
/// A gradient's place shows far less than an edge's, and a border's width far more.
const GRADIENT_SLACK: f32 = 3.0;
const WIDTH_SLACK: f32 = 0.2;

/// A group of `items`. Its transform and its opacity are `placement`'s.
pub fn group(name: Option<&str>, mut items: Vec<Object>, placement: Option<Object>) -> Object {
    items.push(placement.unwrap_or_else(|| transform::identity(Object::item("tr")).with("o", still(100))));
    Object::item("gr").named(name).with("it", list(items))
}

/// The items of each layer of paint of a part. Mostly there is one, and none if it never shows.
pub fn part(part: &History<&Part>, lengths: Lengths) -> Vec<Vec<Object>> {
    let styles = part.map(|part| &part.style);
    let shown = |paint: fn(&Style) -> Option<&Paint>| {
        let paints = styles.map(|style| (paint(style).unwrap_or(&Paint::PerVertex), style.opacity));
        (paint(styles.first()).is_some() && paints.most(|(paint, opacity)| alpha(paint) * opacity) > 0.0)
            .then_some(paints)
    };
    let fill = shown(|style| style.fill.as_ref());
    let border = shown(|style| style.border.as_ref()).filter(|_| styles.most(|style| style.stroke.width) > 0.0);
    if part.first().contours.is_empty() || fill.is_none() && border.is_none() {
        return Vec::new();
    }
    let contours = (0..part.first().contours.len()).map(|index| path(&part.map(|part| &part.contours[index]), lengths));
    let outline: Vec<_> = contours.chain(trim(&styles.map(|style| style.trim))).collect();
    let border = border.map(|paints| stroke(paint(["st", "gs"], &paints, lengths), &styles, lengths));
    let rule = if styles.first().fill_rule == FillRule::EvenOdd { 2 } else { 1 };
    let squashed = fill.as_ref().and_then(|paints| squashed_fill(&outline, paints, rule, lengths));
    let fill = fill.filter(|_| squashed.is_none()).map(|paints| paint(["fl", "gf"], &paints, lengths).with("r", rule));
    let paints: Vec<_> = border.into_iter().chain(fill).collect();
    let plain = (!paints.is_empty()).then(|| [outline, paints].concat());
    plain.into_iter().chain(squashed).collect()
}

fn alpha(paint: &Paint) -> f32 {
    paint
        .gradient()
        .map_or(flat(paint).alpha(), |own| own.stops.iter().map(|stop| stop.color.alpha()).fold(0.0, f32::max))
}

fn flat(paint: &Paint) -> Color {
    paint.color_at(Vec2::ZERO, Color::WHITE)
}

pub fn path(contour: &History<&Contour>, lengths: Lengths) -> Object {
    let Contour { vertices, closed, .. } = contour.first();
    // Lottie's straight edge has its handles at its ends and ours at its thirds, so one that ever bends keeps ours.
    let bends = |edge: usize| {
        let bulge = contour.most(|own| own.vertices[edge].handle_offsets.map(Vec2::length).iter().sum());
        bulge * lengths.unit > 0.25 * lengths.tolerance
    };
    let bends: Vec<_> = (0..contour.first().edges().len()).map(bends).collect();
    // A lone point has caps only as a line.
    let count = vertices.len().max(2);
    let numbers = |contour: &&Contour| {
        let mut points = vec![Vec2::ZERO; 3 * count];
        points.iter_mut().zip(contour.vertices.iter().cycle().take(count)).for_each(|(own, vertex)| *own = vertex.at);
        for (edge, (from, to)) in contour.edges().enumerate().filter(|(edge, _)| bends[*edge]) {
            let [leaving, arriving] = from.handles(to.at);
            (points[count + (edge + 1) % count], points[2 * count + edge]) = (arriving - to.at, leaving - from.at);
        }
        points.into_iter().flat_map(|point| (lengths.unit * point).to_array()).collect()
    };
    let write = |numbers: &[f64]| {
        let lists = ["v", "i", "o"].into_iter().zip(numbers.chunks(2 * count));
        let with = |path: Object, (key, points): (&str, &[f64])| path.with(key, list(points.chunks(2).map(list)));
        lists.fold(Object::default().with("c", closed), with).to_string()
    };
    Object::item("sh").with("ks", contour.property(lengths.tolerance, numbers, write))
}

fn trim(trim: &History<Trim>) -> Option<Object> {
    let percent = |share: fn(&Trim) -> f32| trim.number(TRIM_TOLERANCE, |own| 100.0 * share(own).clamp(0.0, 1.0));
    trim.values().any(|own| own.share() < 1.0).then(|| {
        let item = Object::item("tm").with("s", percent(|own| own.start)).with("e", percent(|own| own.end));
        let offset = trim.number(3.6 * TRIM_TOLERANCE, |own| 360.0 * own.offset);
        item.with("o", offset).with("m", if trim.first().each { 1 } else { 2 })
    })
}

/// A fill or a stroke, of the first of `kinds` if it is flat. Each paint comes with its opacity.
fn paint(kinds: [&str; 2], paints: &History<(&Paint, f32)>, lengths: Lengths) -> Object {
    let Some(first) = paints.first().0.gradient() else {
        let opaque = |(paint, _): &(&Paint, f32)| units(flat(paint)).into_iter().take(3).chain([1.0]);
        let opacity = paints.number(PERCENT_TOLERANCE, |(paint, opacity)| percent(flat(paint).alpha() * opacity));
        return Object::item(kinds[0]).with("c", paints.vector(COLOR_TOLERANCE, opaque)).with("o", opacity);
    };
    let gradients = paints.map(|(paint, _)| rounded_out(paint.gradient().unwrap_or(first)));
    let item = Object::item(kinds[1]).with("o", paints.number(PERCENT_TOLERANCE, |(_, opacity)| percent(*opacity)));
    gradient(item, &gradients, Lengths { tolerance: GRADIENT_SLACK * lengths.tolerance, ..lengths })
}

pub fn percent(share: f32) -> f32 {
    100.0 * share.clamp(0.0, 1.0)
}

fn units(color: Color) -> [f32; 4] {
    color.to_array().map(|channel| channel.clamp(0.0, 1.0))
}

pub fn is_squashed(gradient: &Gradient) -> bool {
    let (most, least) = stretches(gradient.transform.matrix2);
    gradient.kind == GradientKind::Radial && least < 0.995 * most
}

/// `gradient` with no transform. A squashed circle is made round.
fn rounded_out(gradient: &Gradient) -> Gradient {
    let Gradient { kind: GradientKind::Radial, start, end, radius, transform, .. } = *gradient else {
        return gradient.clone().simplified();
    };
    let [start, end] = [start, end].map(|point| transform.transform_point2(point));
    let radius = radius * transform.matrix2.determinant().abs().sqrt();
    Gradient { start, end, radius, transform: Affine2::IDENTITY, ..gradient.clone() }
}

fn gradient(item: Object, gradient: &History<Gradient>, lengths: Lengths) -> Object {
    let is_translucent = gradient.values().flat_map(|own| &own.stops).any(|stop| stop.color.alpha() < 1.0);
    let numbers = |Gradient { stops, .. }: &Gradient| {
        let stops = stops.iter().map(|stop| (stop.offset.clamp(0.0, 1.0), units(stop.color)));
        let alphas = stops.clone().filter(|_| is_translucent).flat_map(|(offset, color)| [offset, color[3]]);
        stops.flat_map(|(offset, [red, green, blue, _])| [offset, red, green, blue]).chain(alphas).collect::<Vec<_>>()
    };
    let stops = Object::default().with("p", gradient.first().stops.len());
    let item = item.with("g", stops.with("k", gradient.vector(COLOR_TOLERANCE, numbers)));
    if gradient.first().kind == GradientKind::Linear {
        let (start, end) = (lengths.point(gradient, |own| own.start), lengths.point(gradient, |own| own.end));
        return item.with("t", 1).with("s", start).with("e", end);
    }
    // The focus is the "highlight": a share of the radius from the centre, at an angle.
    let focus = transform::factors(gradient, |own| {
        let focus = ((own.start - own.end) / own.radius).clamp_length_max(0.99);
        if focus.is_finite() { Affine2::from_cols(focus, focus.perp(), Vec2::ZERO) } else { Affine2::ZERO }
    });
    item.with("t", 2)
        .with("s", lengths.point(gradient, |own| own.end))
        .with("e", lengths.point(gradient, |own| own.end + Vec2::X * own.radius))
        .with("h", focus.number(PERCENT_TOLERANCE, |own| 100.0 * own.scale.x))
        .with("a", focus.number(0.5, |own| own.rotation))
}

/// Lottie's radial gradients are round. So a group squashes the paint, and one inside it undoes that for the outline.
fn squashed_fill(
    outline: &[Object],
    paints: &History<(&Paint, f32)>,
    rule: u8,
    lengths: Lengths,
) -> Option<Vec<Object>> {
    let first = paints.first().0.gradient()?;
    let gradients = paints.map(|(paint, opacity)| (paint.gradient().unwrap_or(first), *opacity));
    if !gradients.values().any(|own| is_squashed(own.0)) {
        return None;
    }
    let squash = |gradient: &Gradient| {
        let matrix = gradient.transform.matrix2;
        let even = Some(matrix / matrix.determinant().abs().sqrt()).filter(|even| even.is_finite());
        Affine2::from_mat2(even.unwrap_or_default())
    };
    let placed =
        |history: History<Transform>| transform::keys(Object::item("tr"), &history, lengths).with("o", still(100));
    let round = gradients.map(|(own, opacity)| {
        let transform = squash(own).inverse() * own.transform;
        (Paint::Gradient(Box::new(Gradient { transform, ..(*own).clone() })), *opacity)
    });
    let unsquashed =
        group(None, outline.into(), Some(placed(transform::factors(&gradients, |own| squash(own.0).inverse()))));
    let fill = paint(["fl", "gf"], &round.map(|(paint, opacity)| (paint, *opacity)), lengths).with("r", rule);
    Some(vec![group(None, vec![unsquashed, fill], Some(placed(transform::factors(&gradients, |own| squash(own.0)))))])
}

fn stroke(item: Object, styles: &History<&Style>, lengths: Lengths) -> Object {
    let (first, fine) = (&styles.first().stroke, Lengths { tolerance: WIDTH_SLACK * lengths.tolerance, ..lengths });
    let cap = [Cap::Butt, Cap::Round, Cap::Square].iter().zip(1..).find(|(cap, _)| **cap == first.cap);
    let join = [Join::Miter, Join::Round, Join::Bevel].iter().zip(1..).find(|(join, _)| **join == first.join);
    let item = item
        .with("w", fine.length(styles, |style| style.stroke.width.max(0.0)))
        .maybe("lc", cap.map(|(_, number)| number))
        .maybe("lj", join.map(|(_, number)| number))
        .with("ml", styles.most(|style| style.stroke.miter_limit));
    let entry = |kind, name: &str, length| Object::default().text("n", kind).text("nm", name).with("v", length);
    let dashes = (0..first.dash.len()).map(|index| {
        let length = fine.within(10.0).length(styles, |style| style.stroke.dash[index].max(0.0));
        entry(["d", "g"][index % 2], &format!("{}{}", ["dash", "gap"][index % 2], index / 2 + 1), length)
    });
    let offset = || entry("o", "offset", lengths.length(styles, |style| style.stroke.dash_offset));
    item.maybe("d", (!first.dash.is_empty()).then(|| list(dashes.chain([offset()]))))
}
