//! Follows each layer, each copy of a group's own parts, and each of those parts, from snapshot to snapshot.
//!
//! For as long as one lasts and keeps its form it is one element, which SMIL animates. Otherwise it
//! is hidden at the very time at which its successor is shown.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::element::Element;
use super::layer;
use super::part::Layout;
use super::recording::Snapshot;
use super::sighting::{LayerSighting, Sighting, correspond, jumps, things};
use super::smil::Writer;
use super::transform::Factors;
use crate::display::{Span, Track};
use crate::error::Result;
use crate::export::budget::Budget;
use crate::geom::Rect;

/// One part of a sighting, laid out.
struct Shown<'a> {
    snapshot: usize,
    track: Option<&'a Arc<Track>>,
    element: Element,
}

pub struct Follower<'a> {
    pub snapshots: &'a [Snapshot],
    pub layout: Layout,
    pub writer: Writer,
    pub budget: Budget,
    /// Told how many more draws have been laid out, and can cancel.
    pub proceed: &'a mut dyn FnMut(usize) -> Result<()>,
}

impl<'a> Follower<'a> {
    /// The text of all that is in `spans`, each of which comes after the index of its snapshot.
    pub fn stack(&mut self, spans: Vec<(usize, Span<'a>)>) -> Result<String> {
        let mut text = String::new();
        for thing in things(self.snapshots, spans.into_iter()) {
            text += &if thing.layer.is_empty() { self.copy(&thing.copy)? } else { self.layer(&thing.layer)? };
        }
        Ok(text)
    }

    /// A layer is always shown. It is what it holds that comes and goes.
    fn layer(&mut self, sightings: &[LayerSighting<'a>]) -> Result<String> {
        let content = self.stack(sightings.iter().map(|own| (own.snapshot, own.content.clone())).collect())?;
        let layers = || sightings.iter().map(|sighting| sighting.layer);
        let region = layers().map(|layer| layer.bounds.grown(layer.reach().ceil())).fold(Rect::EMPTY, Rect::union);
        let (first, mask) = (&sightings[0], self.mask(sightings, region)?);
        // A group with a clip and a mask has two layers.
        let is_outer = first.content.layers.first().is_some_and(|inner| inner.group == first.layer.group);
        let id = self.snapshots[first.snapshot].list.id_of(first.layer).filter(|_| !is_outer);
        let groups = layer::groups(layers(), id, region, mask.as_deref());
        self.budget.spend(groups.iter().map(Element::numbers).sum())?;
        let times = sightings.iter().map(|sighting| self.snapshots[sighting.snapshot].time);
        Ok(self.writer.element(&times.zip(&groups).collect::<Vec<_>>(), None, &content))
    }

    /// The address of the mask that stands for a layer's matte, if it ever has one. A `clipPath` cannot hold groups.
    fn mask(&mut self, sightings: &[LayerSighting<'a>], region: Rect) -> Result<Option<String>> {
        let Some(matte) = sightings.iter().find_map(|sighting| sighting.layer.matte.as_ref()) else { return Ok(None) };
        let was_anonymous = std::mem::replace(&mut self.writer.is_anonymous, true);
        let mut content = self.stack(sightings.iter().map(|own| (own.snapshot, own.matte.clone())).collect())?;
        self.writer.is_anonymous = was_anonymous;
        let sheet = |color| Element::new("rect").covering(region).text("fill", color);
        // A matte that would hide nothing is not listed.
        let runs = sightings.chunk_by(|a, b| a.layer.matte.is_some() == b.layer.matte.is_some());
        for run in runs.filter(|run| !matte.inverted && run[0].layer.matte.is_none()) {
            let span = self.span(run[0].snapshot, run[run.len() - 1].snapshot);
            content += &self.write(&[(0.0, &sheet("#fff"))], span, &(0.0..1.0), "");
        }
        let define = |writer: &mut Writer, by_luminance, content: &str| {
            format!("url(#{})", writer.define(&[(0.0, &layer::mask(region, by_luminance))], content))
        };
        let mask = define(&mut self.writer, matte.by_luminance, &content);
        if !matte.inverted {
            return Ok(Some(mask));
        }
        let sheets =
            [sheet("#fff"), sheet("#000").text("mask", mask)].map(|own| self.writer.element(&[(0.0, &own)], None, ""));
        Ok(Some(define(&mut self.writer, true, &sheets.concat())))
    }

    fn copy(&mut self, sightings: &[Sighting]) -> Result<String> {
        let (mut text, mut start) = (String::new(), 0);
        for end in 1..=sightings.len() {
            if end == sightings.len() || !sightings[end - 1].leads_to(&sightings[end]) || jumps(sightings, end) {
                text += &self.group(&sightings[start..end])?;
                start = end;
            }
        }
        Ok(text)
    }

    /// The times from one snapshot until the one after another.
    fn span(&self, first: usize, last: usize) -> Range<f32> {
        self.snapshots[first].time..self.snapshots.get(last + 1).map_or(1.0, |next| next.time)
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
        for sighting @ &Sighting { snapshot, list, draws, .. } in sightings {
            (self.proceed)(draws.len())?;
            let factors = Factors::of(sighting.transform());
            let factors = *before.insert(before.map_or(factors, |before| factors.after(before)));
            let group = factors.place(Element::new("g"), "transform", self.layout.px_decimals());
            groups.push(if parts_stretch { group } else { factors.stretch(group, "transform") });
            let mut last = None;
            for (index, draw) in draws.iter().enumerate() {
                let origin = sighting.origin(index);
                let element = self.layout.part(list, draw, origin, parts_stretch.then_some(factors));
                self.budget.spend(element.numbers())?;
                let shown = Shown { snapshot, track: sighting.track_of(index), element };
                // A part whose paints cross-fade has several draws.
                let part = origin.map_or(index, |origin| origin.part);
                let key =
                    *last.insert((part, last.filter(|(last, _)| *last == part).map_or(0, |(_, count)| count + 1)));
                parts.entry(key).or_default().push(shown);
            }
        }
        let span = self.span(sightings[0].snapshot, sightings[sightings.len() - 1].snapshot);
        let lasts = |a: &Shown, b: &Shown| {
            a.snapshot + 1 == b.snapshot && correspond(a.track, b.track) && a.element.has_form_of(&b.element)
        };
        let mut content = String::new();
        for run in parts.values().flat_map(|part| part.chunk_by(lasts)) {
            let history: Vec<_> =
                run.iter().map(|shown| (self.snapshots[shown.snapshot].time, &shown.element)).collect();
            content += &self.write(&history, self.span(run[0].snapshot, run[run.len() - 1].snapshot), &span, "");
        }
        let times = sightings.iter().map(|sighting| self.snapshots[sighting.snapshot].time);
        Ok(self.write(&times.zip(&groups).collect::<Vec<_>>(), span, &(0.0..1.0), &content))
    }
}
