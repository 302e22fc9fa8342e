//! Joins two plans into one that has the keys of both.
//!
//! Partners are chosen between the two keys that meet, the last of one plan and the first of the
//! other, and every other key follows its own plan's choice.

pub mod hues;

use std::collections::HashSet;

use super::auto::{self, Effort};
use super::parts::{self, Link};
use super::plan::Plan;
use super::route::Pair;
use super::{index, merge, route, styles};
use crate::shape::{Part, PartKind, Trim};

/// Joins plans in order. There must be at least one.
pub fn chain(plans: impl Iterator<Item = Plan>) -> Plan {
    let joined = plans.map(hues::within_parts).reduce(|before, after| join(&before, &after));
    hues::along_tracks(joined.expect("a blend has a control point"))
}

fn join(before: &Plan, after: &Plan) -> Plan {
    let counts = [before.motions.len(), after.motions.len()];
    let sides = [(before, after), (after, before)].map(|(plan, other)| {
        let ids: HashSet<_> =
            other.tracks.iter().flat_map(|track| &track.keys).filter_map(|key| key.id.as_ref()).collect();
        let tracks = plan.tracks.iter().map(|track| track.keys.clone()).collect();
        merge::merged(tracks, |part| part.id.as_ref().is_some_and(|id| ids.contains(id)))
    });
    let meeting =
        [(0, counts[0] - 1), (1, 0)].map(|(side, key)| sides[side].iter().map(|track| &track[key]).collect::<Vec<_>>());
    let contours = meeting.each_ref().map(|parts| parts.iter().map(|part| part.contours.len()).sum::<usize>());
    let effort = Effort::shared(meeting[0].len().min(meeting[1].len()), contours[0].min(contours[1]));
    let (mut tracks, seed) = (Vec::new(), |part: &Part| route::seed(part, part.bounds().center()));
    for link in parts::link(&meeting[0], &meeting[1], false) {
        match link {
            Link::Both(a, b, fade) => {
                for mut track in blend(sides[0][a].clone(), sides[1][b].clone(), effort) {
                    let hidden = fade.map_or(0..0, |side| [0..counts[0], counts[0]..track.len()][side].clone());
                    track[hidden].iter_mut().for_each(|key| key.style.opacity = 0.0);
                    tracks.push(track);
                }
            }
            Link::Before(a) => tracks.push([sides[0][a].clone(), vec![seed(meeting[0][a]); counts[1]]].concat()),
            Link::After(b) => tracks.push([vec![seed(meeting[1][b]); counts[0]], sides[1][b].clone()].concat()),
        }
    }
    Plan::new(tracks, [&before.motions[..], &after.motions].concat())
}

/// The tracks that take one part to its partner: one, unless something has to cross-fade.
pub fn blend(mut before: Vec<Part>, mut after: Vec<Part>, effort: Effort) -> Vec<Vec<Part>> {
    let by_index = parts::by_index(&before[before.len() - 1], &after[0]);
    // With no border, an open contour looks just like a closed one.
    let unbordered = before
        .iter_mut()
        .chain(&mut after)
        .filter(|key| !by_index && key.style.border.is_none() && key.style.trim == Trim::WHOLE);
    unbordered.flat_map(|key| &mut key.contours).for_each(|contour| contour.closed = true);
    let meeting = [&before[before.len() - 1], &after[0]];
    let is_mesh = meeting.map(|part| part.kind == PartKind::Triangles);
    if is_mesh[0] != is_mesh[1] || by_index && !index::can_pair(meeting) {
        let hidden = |part: &Part, count| {
            let mut part = part.clone();
            part.style.opacity = 0.0;
            vec![part; count]
        };
        let (fading_out, fading_in) = (hidden(meeting[0], after.len()), hidden(meeting[1], before.len()));
        return vec![[before, fading_out].concat(), [fading_in, after].concat()];
    }
    let is_trimmed = meeting.map(|part| part.style.trim != Trim::WHOLE);
    let (pairs, rule) = match is_trimmed {
        _ if by_index => (index::pair(meeting), None),
        [false, false] => auto::pair(meeting, effort),
        _ => (auto::lines::from_starts(meeting, is_trimmed, effort), None),
    };
    let is_dashed = meeting.map(|part| !by_index && is_trimmed == [false; 2] && part.style.is_dashed());
    let kind = if meeting[0].kind == meeting[1].kind { meeting[0].kind } else { PartKind::Path };
    route::apply(&pairs, [&mut before, &mut after]);
    before
        .iter_mut()
        .chain(&mut after)
        .for_each(|key| (key.kind, key.style.fill_rule) = (kind, rule.unwrap_or(key.style.fill_rule)));
    if is_dashed == [false; 2] {
        styles::reconcile(before, after)
    } else {
        with_dashes(&pairs, [before, after], is_dashed)
    }
}

/// Dashes are laid from a contour's first vertex, which automatic pairing moves. So a dashed border
/// has a track of its own that starts where it did, and fades unless its partner starts there too.
fn with_dashes(pairs: &[Pair], sides: [Vec<Part>; 2], is_dashed: [bool; 2]) -> Vec<Vec<Part>> {
    let restarted = |side: usize| {
        let mut sides = sides.clone();
        for key in sides.iter_mut().flatten().filter(|_| is_dashed[side]) {
            key.contours.iter_mut().zip(pairs).for_each(|(contour, pair)| pair.routes[side].restore_start(contour));
        }
        sides
    };
    let (lines, [before, after]) = ([restarted(0), restarted(1)], &sides);
    let mut tracks = styles::reconcile(styles::only(before, true, false), styles::only(after, true, false));
    let agree = is_dashed == [true; 2] && lines[0] == lines[1];
    for (side, [before, after]) in lines.iter().enumerate().take(if agree { 1 } else { 2 }) {
        tracks.extend(styles::reconcile(
            styles::only(before, false, side == 0),
            styles::only(after, false, agree || side == 1),
        ));
    }
    tracks.retain(|track| track[0].style.fill.is_some() || track[0].style.border.is_some());
    tracks
}
