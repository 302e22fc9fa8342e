//! Merges neighbouring parts that are painted alike, so that it makes no difference to a morph
//! whether a drawing has one path of three contours or three paths of one.

use super::auto::{wound_clockwise, wound_plainly};
use super::styles::{is_one_color, is_opaque};
use crate::shape::{Join, Pairing, Part, PartKind, Stroke, Style, Trim};

/// Longer runs gain nothing, and are slower to pair and to bake.
const MOST_CONTOURS: usize = 64;

/// Merges runs of `tracks` where that changes no key's picture. `is_spoken_for` picks out the parts
/// that must stay apart to meet their partners.
pub fn merged(tracks: Vec<Vec<Part>>, is_spoken_for: impl Fn(&Part) -> bool) -> Vec<Vec<Part>> {
    let may_merge = |part: &Part| may_merge(part) && !is_spoken_for(part);
    let mut done: Vec<Vec<Part>> = Vec::new();
    for track in tracks {
        // Reversing contours in one key alone would break its pairing with the others.
        let may_rewind = track.len() == 1;
        let both = |(run, next): (&Part, &Part)| {
            (may_merge(run) && may_merge(next)).then(|| together(run, next, may_rewind))?
        };
        match done.last().and_then(|run| run.iter().zip(&track).map(both).collect()) {
            Some(run) => *done.last_mut().expect("there is a run") = run,
            None => done.push(track),
        }
    }
    done
}

/// The parts of one figure, merged. Among neighbours of one opaque colour, neither order nor overlaps can be seen.
pub fn drawing(parts: &[Part], is_spoken_for: impl Fn(&Part) -> bool) -> Vec<Part> {
    let is_loose = |part: &Part| is_opaque(part) && may_merge(part) && !is_spoken_for(part);
    let mut tracks = Vec::new();
    for run in parts.chunk_by(|a, b| is_loose(a) && is_loose(b) && is_one_color([a, b])) {
        let mut run = run.to_vec();
        for Part { contours, style: Style { stroke, .. }, .. } in &mut run {
            contours.retain(|contour| !contour.vertices.is_empty());
            // What cannot be seen should not keep lines apart.
            if stroke.join == Join::Round {
                stroke.miter_limit = Stroke::default().miter_limit;
            }
        }
        run.sort_by_key(|Part { style, .. }| {
            (style.border.is_some(), style.fill.is_some(), style.stroke.cap as u8, style.stroke.join as u8)
        });
        let fills = run.partition_point(|part| part.style.border.is_none());
        if fills > 1
            && run[..fills].iter().map(|part| part.contours.len()).sum::<usize>() <= MOST_CONTOURS
            && is_one_color(parts)
            && let Some(wound) = run[..fills].iter().map(wound_clockwise).collect::<Option<Vec<_>>>()
        {
            run.splice(..fills, wound.into_iter().reduce(|run, next| joined(&run, &next)));
        }
        tracks.extend(run.into_iter().map(|part| vec![part]));
    }
    merged(tracks, is_spoken_for).concat()
}

fn may_merge(part: &Part) -> bool {
    part.pairing == Some(Pairing::Auto) && part.kind != PartKind::Triangles && part.style.trim == Trim::WHOLE
}

fn joined(run: &Part, next: &Part) -> Part {
    Part {
        kind: PartKind::Path,
        contours: [&run.contours[..], &next.contours].concat(),
        pins: [&run.pins[..], &next.pins].concat(),
        ..run.clone()
    }
}

fn together(run: &Part, next: &Part, may_rewind: bool) -> Option<Part> {
    let style = &run.style;
    let is_alike = Style { fill_rule: style.fill_rule, ..next.style.clone() } == *style;
    if !is_alike || run.contours.len() + next.contours.len() > MOST_CONTOURS {
        return None;
    }
    let is_apart = !run.painted_bounds().touches(next.painted_bounds());
    if style.fill.is_none() || is_apart && style.fill_rule == next.style.fill_rule {
        return (is_apart || is_opaque(run)).then(|| joined(run, next));
    }
    // Wound alike, they fill their union; and if that is plain too, they do not even overlap.
    let union =
        (may_rewind && style.border.is_none()).then(|| Some(joined(&wound_plainly(run)?, &wound_plainly(next)?)))??;
    wound_plainly(&union)
}
