//! Paths with a fill, a stroke or both, as the parts of a group.

use super::builder::{Builder, Limit, Place, is_conformal};
use super::clock::Clock;
use super::merge::Merge;
use super::numbers::Numbers;
use super::outline::Outline;
use super::pace::{Dependence, Pace, Sample};
use super::paint::Brush;
use crate::color::Color;
use crate::error::Result;
use crate::geom::{Affine2, Contour, Rect, Vec2};
use crate::keyframes::{Keyed, Keyframes};
use crate::shape::{Figure, FillRule, Group, Matte, Paint, Pairing, Part, Property, Style};

impl Sample for Figure {
    fn numbers(&self, numbers: &mut Vec<f32>) -> usize {
        let mut hash = 0usize;
        for part in &self.parts {
            for contour in &part.contours {
                hash =
                    hash.wrapping_mul(1_000_003).wrapping_add(2 * contour.vertices.len() + usize::from(contour.closed));
            }
            let points =
                part.vertices().flat_map(|vertex| [vertex.at, vertex.handle_offsets[0], vertex.handle_offsets[1]]);
            numbers.extend(points.flat_map(|point| point.to_array()));
            numbers.extend(&part.style.stroke.dash);
        }
        hash.wrapping_mul(1_000_003).wrapping_add(numbers.len())
    }

    fn size(&self) -> usize {
        32 + self
            .parts
            .iter()
            .map(|part| part.style.fill.iter().chain(&part.style.border).map(Paint::size).sum::<usize>())
            .sum::<usize>()
    }
}

/// Draws `outlines` with a fill and, over that, a stroke. `alpha` multiplies each.
pub fn draw(
    builder: &mut Builder,
    clock: &Clock,
    mut place: Place,
    outlines: &[Outline],
    [fill, stroke]: [Option<&Brush>; 2],
    alpha: f32,
) -> Result<()> {
    if let ([outline], Some(fill), None) = (outlines, fill, stroke)
        && fill_by_clips(builder, clock, place, outline, fill, alpha)?
    {
        return Ok(());
    }
    if stroke.is_some() && !is_conformal(place.pending.matrix2) {
        place = builder.settled(place, false)?;
    }
    // A part has one trim, for all of its contours together or for each by itself.
    let runs =
        || outlines.chunk_by(|a, b| a.is_trimmed_like(b) && (a.trimmer.is_none() || !(a.is_compound || b.is_compound)));
    if runs().count() == 1 {
        return builder.draw(place, leaf(clock, place.pending, outlines, [fill, stroke], alpha)?);
    }
    if fill.is_some() {
        let whole = [Outline::merged(Merge::Append, outlines)];
        builder.draw(place, leaf(clock, place.pending, &whole, [fill, None], alpha)?)?;
    }
    for run in runs().filter(|_| stroke.is_some()) {
        builder.draw(place, leaf(clock, place.pending, run, [None, stroke], alpha)?)?;
    }
    Ok(())
}

/// Fills a merge that moves without working out its outline for each frame, and says whether it could.
fn fill_by_clips(
    builder: &mut Builder,
    clock: &Clock,
    mut place: Place,
    outline: &Outline,
    fill: &Brush,
    alpha: f32,
) -> Result<bool> {
    let Some((merge, operands)) = outline.operands() else { return Ok(false) };
    let can = match merge {
        Merge::Subtract => true,
        // Each further path is a clip within the others.
        Merge::Intersect => operands.len() <= 4,
        Merge::Union => alpha == 1.0 && fill.is_opaque(),
        Merge::Append | Merge::Exclude => return Ok(false),
    };
    let mut pace = Pace::default();
    outline.pace(&mut pace);
    if !can || pace.is_still() || fill.fill_rule != FillRule::NonZero {
        return Ok(false);
    }
    let (filled, others) = operands.split_at(if merge == Merge::Union { operands.len() } else { 1 });
    for together in others.chunks(if merge == Merge::Subtract { others.len() } else { 1 }) {
        let (cover, white) = (builder.hidden(place)?, Brush::white());
        together.chunks(1).try_for_each(|one| draw(builder, clock, cover, one, [Some(&white), None], 1.0))?;
        let matte = Matte { group: cover.parent, inverted: merge == Merge::Subtract };
        place = builder.limited(place, Limit { matte, is_solid: true }, false)?;
    }
    filled.chunks(1).try_for_each(|one| draw(builder, clock, place, one, [Some(fill), None], alpha))?;
    Ok(true)
}

/// A group of one part. Its `outlines` are trimmed alike.
fn leaf(
    clock: &Clock,
    transform: Affine2,
    outlines: &[Outline],
    brushes: [Option<&Brush>; 2],
    alpha: f32,
) -> Result<Group> {
    let (mut group, mut style) = (Group::default(), Style::default());
    let scale = transform.matrix2.determinant().abs().sqrt();
    let mut channels = Vec::new();
    let mut key = |property, numbers: &Numbers, scale: f32| {
        if numbers.still().is_none() {
            channels.push(numbers.clone().map(|own| own * scale).channel(property));
        }
    };

    let slots = [
        (&mut style.fill, &mut group.fill, Property::FillOpacity),
        (&mut style.border, &mut group.border, Property::BorderOpacity),
    ];
    for (brush, (still, keyed, opacity)) in brushes.into_iter().zip(slots) {
        let Some(brush) = brush else { continue };
        key(opacity, &brush.opacity, 1.0);
        let alpha = alpha * brush.opacity.still().map_or(1.0, |own| own.x.clamp(0.0, 1.0));
        let paints = brush.paints(clock, transform, alpha)?;
        for gradient in paints.values().filter_map(Paint::gradient) {
            let Affine2 { matrix2, translation } = gradient.transform;
            let numbers =
                [gradient.start, gradient.end, Vec2::X * gradient.radius, matrix2.x_axis, matrix2.y_axis, translation];
            clock.file.check(numbers.into_iter())?;
        }
        if paints.points().len() == 1 {
            *still = paints.into_points().pop().map(|point| point.value);
        } else {
            *keyed = Some(Keyed::from(paints).map(|paint| Some(paint.clone())));
        }
    }
    style.fill_rule = brushes[0].map(|fill| fill.fill_rule).unwrap_or_default();

    let mut pace = Pace::default();
    outlines.iter().for_each(|outline| outline.pace(&mut pace));
    let pen = brushes[1].and_then(|stroke| stroke.pen.as_ref());
    if let Some(pen) = pen {
        key(Property::BorderWidth, &pen.width, scale);
        key(Property::DashOffset, &pen.dash_offset, scale);
        pen.dash.iter().for_each(|length| length.pace(&mut pace, Dependence::Linear));
    }
    if let Some(trimmer) = &outlines[0].trimmer {
        let properties = [Property::TrimStart, Property::TrimEnd, Property::TrimOffset];
        properties.into_iter().zip(&trimmer.numbers).for_each(|(property, numbers)| key(property, numbers, 1.0));
        style.trim = trimmer.at(0.0, outlines.len() > 1);
    }
    channels.into_iter().for_each(|channel| group.set(channel));

    let figures = pace.keyframes(clock, |at| {
        let mut contours = Vec::with_capacity(outlines.len());
        outlines.iter().try_for_each(|outline| outline.trace(at, transform, &mut contours, clock.file))?;
        contours.iter().try_for_each(|contour| clock.file.check_points(contour))?;
        let mut style = style.clone();
        if let Some(pen) = pen {
            style.stroke = pen.at(at, scale);
            let lengths = style.stroke.dash.iter().chain([&style.stroke.width, &style.stroke.dash_offset]);
            clock.file.check(lengths.map(|length| Vec2::splat(*length)))?;
        }
        Ok(Figure::new(vec![Part { contours, style, pairing: Some(Pairing::Index), ..Part::default() }]))
    })?;
    Ok(Group { figures: figures.into(), ..group })
}

/// Fills `rect`, with white unless there is a `paint`.
pub fn rectangle(builder: &mut Builder, clock: &Clock, place: Place, rect: Rect, paint: Option<Paint>) -> Result<()> {
    let style = Style { fill: paint.or(Some(Paint::Solid(Color::WHITE))), ..Style::default() };
    let mut part = Part { contours: vec![Contour::through(rect.corners(), true)], style, ..Part::default() };
    part.transform(place.pending);
    clock.file.check_points(&part.contours[0])?;
    builder.draw(place, Group { figures: Keyframes::still(Figure::new(vec![part])).into(), ..Group::default() })
}
