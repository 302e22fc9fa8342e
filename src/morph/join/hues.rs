//! Lends [`Color::TRANSPARENT`] the hue of whatever it is mixed with, so that white fades out
//! through white and not through grey. After that, renderers can mix all four channels alike.

use crate::color::Color;
use crate::morph::plan::Plan;
use crate::morph::styles::PaintRole;
use crate::shape::{Paint, Part, PartKind, Stop};

/// Lends hues among each part's vertices. This comes before pairing, which adds vertices between them.
pub fn within_parts(plan: Plan) -> Plan {
    recolored(plan, |keys, role| keys.iter_mut().for_each(|key| among_vertices(key, role)))
}

/// Lends hues among the stops of gradients, and then among the keys of each track.
pub fn along_tracks(plan: Plan) -> Plan {
    recolored(plan, |keys, role| {
        among_stops(keys.iter_mut().filter_map(|key| stops(key, role)).collect());
        among_keys(keys.iter_mut().map(|key| colors(key, role)).collect());
    })
}

fn recolored(plan: Plan, lend: impl Fn(&mut [Part], PaintRole)) -> Plan {
    let lacks_hue = |part: &Part| {
        PaintRole::BOTH.into_iter().any(|role| match role.of(&part.style) {
            None | Some(Paint::Image(_)) => false,
            Some(Paint::Solid(color)) => !color.has_hue(),
            Some(Paint::Gradient(gradient)) => gradient.stops.iter().any(|stop| !stop.color.has_hue()),
            Some(Paint::PerVertex) => part.vertices().copied().any(|mut vertex| !role.color(&mut vertex).has_hue()),
        })
    };
    if !plan.tracks.iter().flat_map(|track| &track.keys).any(lacks_hue) {
        return plan;
    }
    let mut tracks: Vec<_> = plan.tracks.iter().map(|track| track.keys.clone()).collect();
    for keys in &mut tracks {
        PaintRole::BOTH.into_iter().for_each(|role| lend(keys, role));
    }
    Plan::new(tracks, plan.motions.clone())
}

fn stops(part: &mut Part, role: PaintRole) -> Option<&mut Vec<Stop>> {
    if let Some(Paint::Gradient(gradient)) = role.of_mut(&mut part.style) { Some(&mut gradient.stops) } else { None }
}

/// All the colours of one paint.
fn colors(part: &mut Part, role: PaintRole) -> Vec<&mut Color> {
    let vertices = part.contours.iter_mut().flat_map(|contour| &mut contour.vertices);
    match role.of_mut(&mut part.style) {
        None | Some(Paint::Image(_)) => Vec::new(),
        Some(Paint::Solid(color)) => vec![color],
        Some(Paint::Gradient(gradient)) => gradient.stops.iter_mut().map(|stop| &mut stop.color).collect(),
        Some(Paint::PerVertex) => vertices.map(|vertex| role.color(vertex)).collect(),
    }
}

/// Gives `color`, if it has no hue, the mean of the `neighbours` that can be seen.
fn borrow(color: &mut Color, neighbours: impl IntoIterator<Item = Color>) {
    let (sum, alpha) = neighbours
        .into_iter()
        .fold((Color::TRANSPARENT, 0.0), |(sum, alpha), other| (sum + other * other.alpha(), alpha + other.alpha()));
    if !color.has_hue() && alpha > 1e-6 {
        *color = (sum * alpha.recip()).faded(0.0).with_hue();
    }
}

fn among_vertices(part: &mut Part, role: PaintRole) {
    if *role.of(&part.style) != Some(Paint::PerVertex) {
        return;
    }
    let is_mesh = part.kind == PartKind::Triangles;
    for contour in &mut part.contours {
        // A mesh's neighbours are the other corners of each triangle.
        let (ring_length, is_closed) =
            if is_mesh { (3, true) } else { (contour.vertices.len().max(1), contour.closed) };
        for ring in contour.vertices.chunks_mut(ring_length) {
            let last = ring.len() - 1;
            for index in 0..=last {
                let before = index.checked_sub(1).or(is_closed.then_some(last));
                let after = if index < last { Some(index + 1) } else { is_closed.then_some(0) };
                let neighbours = [before, after].map(|other| other.map(|other| *role.color(&mut ring[other])));
                borrow(role.color(&mut ring[index]), neighbours.into_iter().flatten());
            }
        }
    }
}

/// A stop between two colours becomes two stops, each with one's hue. That is done in every key,
/// so that their stops still pair.
fn among_stops(mut keys: Vec<&mut Vec<Stop>>) {
    let count = keys.iter().map(|stops| stops.len()).min().unwrap_or(0);
    for index in (1..count.saturating_sub(1)).rev() {
        let is_seen = |stop: &Stop| stop.color.alpha() > 0.0;
        let parts_colors = |stops: &&mut Vec<Stop>| {
            !stops[index].color.has_hue() && is_seen(&stops[index - 1]) && is_seen(&stops[index + 1])
        };
        if keys.iter().any(parts_colors) {
            keys.iter_mut().for_each(|stops| stops.insert(index, stops[index]));
        }
    }
    for stops in keys {
        for index in 0..stops.len() {
            let neighbours = [index.wrapping_sub(1), index + 1].map(|other| stops.get(other).map(|stop| stop.color));
            borrow(&mut stops[index].color, neighbours.into_iter().flatten());
        }
    }
}

/// A colour that still has no hue takes that of its partner in the nearest key that has one.
fn among_keys(mut keys: Vec<Vec<&mut Color>>) {
    for slot in 0..keys.iter().map(Vec::len).min().unwrap_or(0) {
        let colors: Vec<Color> = keys.iter().map(|colors| *colors[slot]).collect();
        for key in (0..keys.len()).filter(|key| !colors[*key].has_hue()) {
            let lenders = colors.iter().enumerate().filter(|(_, color)| color.has_hue());
            if let Some((_, nearest)) = lenders.min_by_key(|(other, _)| other.abs_diff(key)) {
                *keys[key][slot] = nearest.faded(0.0).with_hue();
            }
        }
    }
}
