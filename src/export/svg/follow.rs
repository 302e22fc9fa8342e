//! Follows each copy of each instance, and each of its parts, from moment to moment.
//!
//! For as long as one lasts and keeps its form it is one element, which SMIL animates. Otherwise it
//! is hidden at the very time at which its successor is shown.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::element::Element;
use super::part::{Layout, has_px_border, track_of};
use super::recording::{Budget, Moment};
use super::smil::Writer;
use super::transform::Factors;
use crate::display::{DisplayList, Draw, Track};
use crate::error::Result;
use crate::geom::{Affine2, stretches};

/// A step that is this many times as long as those before and after it is a jump, and is not smoothed.
const JUMP: f32 = 8.0;

/// One copy of one instance at one moment.
pub struct Sighting<'a> {
    moment: usize,
    list: &'a DisplayList,
    draws: &'a [Draw],
    /// The geometry of the shape's first part, which may itself be invisible.
    first_geometry: u32,
}

impl Sighting<'_> {
    fn is_warped(&self) -> bool {
        self.list.warp(&self.draws[0]).is_some()
    }

    /// Where its group is. What is in perspective is drawn in pixels.
    fn transform(&self) -> Affine2 {
        if self.is_warped() { Affine2::IDENTITY } else { self.draws[0].transform() }
    }

    fn track(&self) -> Option<&Arc<Track>> {
        track_of(self.list, &self.draws[0])
    }

    /// Whether `next` is the same thing a moment later, and not another that has taken its place.
    fn leads_to(&self, next: &Self) -> bool {
        let is_same = match (self.track(), next.track()) {
            // A shape that morphs changes tracks at each anchor.
            (Some(own), Some(other)) if own.keys.len() > 1 || other.keys.len() > 1 => true,
            _ => self.starts_with_part_of(next) || next.starts_with_part_of(self),
        };
        is_same && self.moment + 1 == next.moment && self.is_warped() == next.is_warped()
    }

    fn starts_with_part_of(&self, other: &Self) -> bool {
        other.draws.iter().any(|draw| correspond(self.track(), track_of(other.list, draw)))
    }

    /// Whether a transform would give one of its borders an uneven width that it should not have.
    fn distorts_border(&self) -> bool {
        let (most, least) = stretches(self.transform().matrix2);
        least < 0.999 * most && self.draws.iter().any(|draw| has_px_border(self.list, draw))
    }
}

/// Whether each vertex of one is the same vertex of the other. A line has no track.
fn correspond(a: Option<&Arc<Track>>, b: Option<&Arc<Track>>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
    let shares_key = || a.keys.iter().any(|a| b.keys.iter().any(|b| a.contours == b.contours));
    Arc::ptr_eq(a, b) || shares_key() && a.mesh().map(|mesh| &mesh.sources) == b.mesh().map(|mesh| &mesh.sources)
}

/// The sightings of each copy of each instance, in painter's order.
pub fn sightings(moments: &[Moment]) -> impl Iterator<Item = Vec<Sighting<'_>>> {
    let mut copies = BTreeMap::<_, Vec<_>>::new();
    for (moment, Moment { list, .. }) in moments.iter().enumerate() {
        let mut firsts: Vec<_> = list.plans.values().copied().collect();
        firsts.sort_unstable();
        for draws in list.draws.chunk_by(|a, b| (a.instance, a.copy) == (b.instance, b.copy)) {
            let Draw { instance, copy, geometry, .. } = draws[0];
            let first_geometry = match track_of(list, &draws[0]) {
                Some(_) => firsts[firsts.partition_point(|first| *first <= geometry) - 1],
                None => geometry,
            };
            copies.entry((instance, copy)).or_default().push(Sighting { moment, list, draws, first_geometry });
        }
    }
    copies.into_values()
}

/// One part of a sighting, laid out.
struct Shown<'a> {
    moment: usize,
    track: Option<&'a Arc<Track>>,
    element: Element,
}

pub struct Follower<'a> {
    pub moments: &'a [Moment],
    pub layout: Layout,
    pub writer: Writer,
    pub budget: Budget,
}

impl Follower<'_> {
    /// The text of one copy of one instance.
    pub fn copy(&mut self, sightings: &[Sighting]) -> Result<String> {
        let (mut text, mut start) = (String::new(), 0);
        for end in 1..=sightings.len() {
            if end == sightings.len() || !sightings[end - 1].leads_to(&sightings[end]) || jumps(sightings, end) {
                text += &self.group(&sightings[start..end])?;
                start = end;
            }
        }
        Ok(text)
    }

    /// The times from one moment until the one after another.
    fn span(&self, first: usize, last: usize) -> Range<f32> {
        self.moments[first].time..self.moments.get(last + 1).map_or(1.0, |next| next.time)
    }

    /// Writes an element with a [`Writer`], to be shown during `span` in a parent that is shown during `outer`.
    fn write(&mut self, history: &[(f32, &Element)], span: Range<f32>, outer: &Range<f32>, content: &str) -> String {
        match span.is_empty() {
            true => String::new(),
            false => self.writer.element(history, (span != *outer).then_some(span), content),
        }
    }

    fn group(&mut self, sightings: &[Sighting]) -> Result<String> {
        let parts_stretch = sightings.iter().any(Sighting::distorts_border);
        let (mut groups, mut parts, mut before) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), None);
        for sighting @ &Sighting { moment, list, draws, first_geometry } in sightings {
            let factors = Factors::of(sighting.transform());
            let factors = *before.insert(before.map_or(factors, |before| factors.after(before)));
            let group = factors.place(Element::new("g"), "transform", self.layout.px_decimals());
            groups.push(if parts_stretch { group } else { factors.stretch(group, "transform") });
            for draw in draws {
                let element = self.layout.part(list, draw, parts_stretch.then_some(factors));
                self.budget.spend(element.numbers())?;
                let shown = Shown { moment, track: track_of(list, draw), element };
                parts.entry(draw.geometry - first_geometry).or_default().push(shown);
            }
        }
        let span = self.span(sightings[0].moment, sightings[sightings.len() - 1].moment);
        let lasts = |a: &Shown, b: &Shown| {
            a.moment + 1 == b.moment && correspond(a.track, b.track) && a.element.has_form_of(&b.element)
        };
        let mut content = String::new();
        for run in parts.values().flat_map(|part| part.chunk_by(lasts)) {
            let history: Vec<_> = run.iter().map(|shown| (self.moments[shown.moment].time, &shown.element)).collect();
            content += &self.write(&history, self.span(run[0].moment, run[run.len() - 1].moment), &span, "");
        }
        let times = sightings.iter().map(|sighting| self.moments[sighting.moment].time);
        Ok(self.write(&times.zip(&groups).collect::<Vec<_>>(), span, &(0.0..1.0), &content))
    }
}

/// Whether it jumps to the sighting at `index`, as when it wraps round the screen.
fn jumps(sightings: &[Sighting], index: usize) -> bool {
    let step = |to: usize| {
        let (from, to) = (sightings.get(to.checked_sub(1)?)?, sightings.get(to)?);
        Some(from.transform().translation.distance(to.transform().translation))
    };
    let usual = [index - 1, index + 1].into_iter().filter_map(step).reduce(f32::max);
    step(index).zip(usual).is_some_and(|(step, usual)| step > JUMP * usual + 1.0)
}
