//! Joins two plans into one that has the keys of both.
//!
//! Partners are chosen between the two keys that meet, the last of one plan and the first of the
//! other, and every other key follows its own plan's choice.

use super::parts::{self, Link};
use super::plan::Plan;
use super::{index, route, styles};
use crate::shape::{Part, PartKind};

/// Joins plans in order. There must be at least one.
pub fn chain(plans: impl Iterator<Item = Plan>) -> Plan {
    plans.reduce(|before, after| join(&before, &after)).expect("a blend has a control point")
}

fn join(before: &Plan, after: &Plan) -> Plan {
    let counts = [before.motions.len(), after.motions.len()];
    let meeting = [(before, counts[0] - 1), (after, 0)]
        .map(|(plan, key)| plan.tracks.iter().map(|track| &track.keys[key]).collect::<Vec<_>>());
    let mut tracks = Vec::new();
    for link in parts::link(&meeting[0], &meeting[1]) {
        let keys = |plan: &Plan, track: usize| plan.tracks[track].keys.clone();
        match link {
            Link::Both(a, b, fade) => {
                for mut track in blend(keys(before, a), keys(after, b)) {
                    let hidden = fade.map_or(0..0, |side| [0..counts[0], counts[0]..track.len()][side].clone());
                    track[hidden].iter_mut().for_each(|key| key.style.opacity = 0.0);
                    tracks.push(track);
                }
            }
            Link::Before(a) => tracks.push([keys(before, a), vec![seed(meeting[0][a]); counts[1]]].concat()),
            Link::After(b) => tracks.push([vec![seed(meeting[1][b]); counts[0]], keys(after, b)].concat()),
        }
    }
    Plan::new(tracks, [&before.motions[..], &after.motions].concat())
}

/// `part` shrunk to the point that it grows from.
fn seed(part: &Part) -> Part {
    let center = part.bounds().center();
    Part {
        contours: part.contours.iter().map(|contour| route::shrunk(contour.clone(), center)).collect(),
        ..part.clone()
    }
}

/// The tracks that take one part to its partner: one, unless something has to cross-fade.
fn blend(mut before: Vec<Part>, mut after: Vec<Part>) -> Vec<Vec<Part>> {
    let meeting = [&before[before.len() - 1], &after[0]];
    let is_mesh = meeting.map(|part| part.kind == PartKind::Triangles);
    if is_mesh[0] != is_mesh[1] || !index::can_pair(meeting) {
        let hidden = |part: &Part, count| {
            let mut part = part.clone();
            part.style.opacity = 0.0;
            vec![part; count]
        };
        let (fading_out, fading_in) = (hidden(meeting[0], after.len()), hidden(meeting[1], before.len()));
        return vec![[before, fading_out].concat(), [fading_in, after].concat()];
    }
    let pairs = index::pair(meeting);
    let kind = if meeting[0].kind == meeting[1].kind { meeting[0].kind } else { PartKind::Path };
    route::apply(&pairs, [&mut before, &mut after]);
    before.iter_mut().chain(&mut after).for_each(|key| key.kind = kind);
    styles::reconcile(before, after)
}
