//! Finds each layer, and each copy of a group's own parts, in the snapshots that have it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::part::{has_px_border, track_of};
use super::recording::Snapshot;
use crate::display::{DisplayList, Draw, Layer, Origin, Span, Step, Track};
use crate::geom::{Affine2, stretches};

/// A step that is this many times as long as those before and after it is a jump, and is not smoothed.
const JUMP: f32 = 8.0;

/// One copy of the own parts of a shape or a group, at one snapshot.
pub struct Sighting<'a> {
    pub snapshot: usize,
    pub list: &'a DisplayList,
    pub draws: &'a [Draw],
    /// The index of the first of them.
    first: usize,
}

/// One layer at one snapshot.
pub struct LayerSighting<'a> {
    pub snapshot: usize,
    pub layer: &'a Layer,
    pub content: Span<'a>,
    pub matte: Span<'a>,
}

/// All sightings of one thing. It is either a copy or a layer.
#[derive(Default)]
pub struct Thing<'a> {
    pub copy: Vec<Sighting<'a>>,
    pub layer: Vec<LayerSighting<'a>>,
}

/// What is directly in `spans`, in painter's order. Each span comes after the index of its snapshot.
pub fn things<'a>(
    snapshots: &'a [Snapshot],
    spans: impl Iterator<Item = (usize, Span<'a>)>,
) -> impl Iterator<Item = Thing<'a>> {
    let mut things = BTreeMap::<_, Thing>::new();
    for (snapshot, span) in spans {
        let (list, mut last) = (&snapshots[snapshot].list, None);
        // An instance's own copies come before its groups. What is out of that order is known by its place.
        let mut key = |draw: usize, place: (bool, usize, u16)| {
            let own = (list.draws[draw].instance, place, 0);
            *last.insert(
                last.filter(|last| *last >= own).map_or(own, |(instance, place, count)| (instance, place, count + 1)),
            )
        };
        for step in span {
            match step {
                Step::Layer { layer, content, matte } => {
                    let key = key(layer.draws.start, (true, layer.group.unwrap_or(0), 0));
                    things.entry(key).or_default().layer.push(LayerSighting { snapshot, layer, content, matte });
                }
                Step::Draws(range) => {
                    let first_part = |draw| list.origin(draw).map_or(0, |origin| origin.first_part);
                    let place = |index: usize| {
                        let draw = &list.draws[index];
                        (draw.instance, first_part(index), draw.copy, draw.transform())
                    };
                    for indices in Vec::from_iter(range).chunk_by(|a, b| place(*a) == place(*b)) {
                        let (first, draws) = (indices[0], &list.draws[indices[0]..][..indices.len()]);
                        let key = key(first, (false, first_part(first), draws[0].copy));
                        things.entry(key).or_default().copy.push(Sighting { snapshot, list, draws, first });
                    }
                }
            }
        }
    }
    things.into_values()
}

impl<'a> Sighting<'a> {
    /// Where one of its draws came from.
    pub fn origin(&self, draw: usize) -> Option<&'a Origin> {
        self.list.origin(self.first + draw)
    }

    /// The track that one of its draws was made of. A line has none.
    pub fn track_of(&self, draw: usize) -> Option<&'a Arc<Track>> {
        self.origin(draw).map(|origin| &origin.track).or(track_of(self.list, &self.draws[draw]))
    }

    fn is_warped(&self) -> bool {
        self.list.warp(&self.draws[0]).is_some()
    }

    /// Where its group is. What is in perspective is drawn in pixels.
    pub fn transform(&self) -> Affine2 {
        if self.is_warped() { Affine2::IDENTITY } else { self.draws[0].transform() }
    }

    fn track(&self) -> Option<&Arc<Track>> {
        self.track_of(0)
    }

    /// Whether `next` is the same thing in the next snapshot, and not another that has taken its place.
    pub fn leads_to(&self, next: &Self) -> bool {
        let is_same = match (self.track(), next.track()) {
            // A shape that morphs changes tracks at each anchor.
            (Some(own), Some(other)) if own.keys.len() > 1 || other.keys.len() > 1 => true,
            _ => self.starts_with_part_of(next) || next.starts_with_part_of(self),
        };
        is_same && self.snapshot + 1 == next.snapshot && self.is_warped() == next.is_warped()
    }

    fn starts_with_part_of(&self, other: &Self) -> bool {
        (0..other.draws.len()).any(|draw| correspond(self.track(), other.track_of(draw)))
    }

    /// Whether a transform would give one of its borders an uneven width that it should not have.
    pub fn distorts_border(&self) -> bool {
        let (most, least) = stretches(self.transform().matrix2);
        least < 0.999 * most && self.draws.iter().any(|draw| has_px_border(self.list, draw))
    }
}

/// Whether each vertex of one is the same vertex of the other. A line has no track.
pub fn correspond(a: Option<&Arc<Track>>, b: Option<&Arc<Track>>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
    let shares_key = || a.keys.iter().any(|a| b.keys.iter().any(|b| a.contours == b.contours));
    Arc::ptr_eq(a, b) || shares_key() && a.mesh().map(|mesh| &mesh.sources) == b.mesh().map(|mesh| &mesh.sources)
}

/// Whether it jumps to the sighting at `index`, as when it wraps round the screen.
pub fn jumps(sightings: &[Sighting], index: usize) -> bool {
    let step = |to: usize| {
        let (from, to) = (sightings.get(to.checked_sub(1)?)?, sightings.get(to)?);
        Some(from.transform().translation.distance(to.transform().translation))
    };
    let usual = [index - 1, index + 1].into_iter().filter_map(step).reduce(f32::max);
    step(index).zip(usual).is_some_and(|(step, usual)| step > JUMP * usual + 1.0)
}
