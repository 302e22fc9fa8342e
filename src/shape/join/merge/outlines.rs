//! The outlines that morph through a join, and the true drawings that fade in over them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Entry, Merger};
use crate::geom::{Vec2, Vec4};
use crate::keyframes::{ControlPoint, Keyframes};
use crate::shape::flatten::Role;
use crate::shape::join::fade::Fade;
use crate::shape::join::member::{Kind, Member};
use crate::shape::{Blend, Channel, Figure, Group, Property};

impl Merger<'_> {
    fn flat(&self, stop: usize, entries: &[Entry]) -> Figure {
        if let [Entry::Parts(only)] = entries {
            return Figure::clone(only);
        }
        let parts = entries.iter().flat_map(|entry| match entry {
            Entry::Parts(figure) => figure.parts.clone(),
            Entry::Group(index) => self.flatteners[stop].group(*index),
        });
        Figure::new(parts.collect())
    }

    /// Adds outlines that morph through each stop's `contents`, and the true drawings that those need.
    pub(super) fn morph(&mut self, contents: &[&[Entry]], parent: Option<usize>) {
        if contents.iter().all(|entries| entries.is_empty()) && parent.is_some() {
            return;
        }
        let (timeline, is_rig) = (self.timeline, |member: &Member| matches!(member.kind, Kind::Rig { .. }));
        let groups_of = |stop: usize| {
            contents[stop].iter().filter_map(|entry| if let Entry::Group(index) = entry { Some(*index) } else { None })
        };
        let is_inexact =
            |stop| is_rig(self.member(stop)) || groups_of(stop).any(|own| !self.flatteners[stop].is_exact(own));
        let figures: Vec<_> = timeline.all().map(|stop| self.flat(stop, contents[stop])).collect();
        let visits = timeline.visits.iter().filter(|visit| is_inexact(visit.start));
        let fade = |visit: &Range<usize>| Fade::new(timeline, visit, &figures[visit.start]);
        let faded: Vec<_> = visits.map(|visit| (visit, fade(visit))).collect();
        let opacity = Fade::of_outlines(faded.iter().map(|(_, fade)| fade));

        // A rig moves and collides by itself, so outlines only lead to it and from it.
        let rigs: Vec<_> = timeline.visits.iter().filter(|visit| is_rig(self.member(visit.start))).collect();
        for piece in 0..=rigs.len() {
            let (last, first) =
                (piece.checked_sub(1).map(|rig| rigs[rig].end - 1), rigs.get(piece).map(|rig| rig.start));
            let stops = last.unwrap_or(0)..first.map_or(timeline.stops.len(), |first| first + 1);
            if stops.len() > 1 || rigs.is_empty() {
                let from = last.map_or(0.0, |last| timeline.stops[last].to + 1e-6);
                let range = [from, first.map_or(1.0, |first| timeline.stops[first].from - 1e-6)];
                let figures = timeline.keyframes(stops, |stop| figures[stop].clone()).into();
                let channels = Vec::from_iter(opacity.clone().map(|keys| Channel::new(Property::Opacity, keys)));
                self.add(Group { parent, range, figures, channels, ..Group::default() });
            }
        }

        for (visit, fade) in &faded {
            let (stop, is_rig) = (visit.start, is_rig(self.member(visit.start)));
            let drawing = self.add(Group { parent, range: fade.range(), collides: is_rig, ..Group::default() });
            let copies = self.copy(stop, contents[stop], drawing);
            if is_rig {
                let (start, end) = (&timeline.stops[stop], &timeline.stops[visit.end - 1]);
                let first = ControlPoint { at: start.to, ease: start.ease.clone(), value: Vec4::ZERO };
                let keys = [first, ControlPoint::new(end.from, Vec4::X)];
                let keys = Keyframes::new(keys[..visit.len()].to_vec());
                self.groups[copies[0]].set(Channel::new(Property::Time, keys.expect("a visit has a stop")));
            }
            // Faded as one picture, it would no longer blend with what is under it.
            match !is_rig && groups_of(stop).any(|index| self.blends(stop, index)) {
                true => copies.into_iter().for_each(|copy| self.fade_each(copy, fade)),
                false => self.groups[drawing].set(Channel::new(Property::Opacity, fade.of_drawing(1.0))),
            }
        }
    }

    /// Whether any of a group is blended with what is under it.
    fn blends(&self, stop: usize, index: usize) -> bool {
        let group = self.group(stop, index);
        group.blend != Blend::Normal
            || !group.may_be_layer() && self.flatteners[stop].shown(Some(index)).any(|child| self.blends(stop, child))
    }

    /// Fades all within a group that has been added, but makes a picture of nothing that was not one.
    fn fade_each(&mut self, index: usize, fade: &Fade) {
        let channel = |property, own| Channel::new(property, fade.of_drawing(own));
        let group = &mut self.groups[index];
        if group.may_be_layer() {
            return group.set(channel(Property::Opacity, group.settings_at(Vec2::ZERO).opacity));
        }
        [Property::FillOpacity, Property::BorderOpacity].into_iter().for_each(|own| group.set(channel(own, 1.0)));
        for child in index + 1..self.groups.len() {
            if self.groups[child].parent == Some(index) {
                self.fade_each(child, fade);
            }
        }
    }

    /// Copies `entries` into `parent`, with their clips and masks, and gives the copies' indices.
    fn copy(&mut self, stop: usize, entries: &[Entry], parent: usize) -> Vec<usize> {
        let (first, mut indices, member) = (self.groups.len(), BTreeMap::new(), self.member(stop));
        let is_wanted =
            |entry: &&Entry| !matches!(entry, Entry::Group(own) if self.flatteners[stop].roles[*own] == Role::Outlines);
        let entries: Vec<_> = entries.iter().filter(is_wanted).collect();
        let tops = entries.into_iter().map(|entry| match entry {
            Entry::Parts(figure) => self.add(Group::of(figure.parts.clone())),
            Entry::Group(index) => self.copy_group(stop, *index, &mut indices),
        });
        let tops: Vec<_> = tops.collect();
        tops.iter().for_each(|top| self.groups[*top].parent = None);
        for group in &mut self.groups[first..] {
            group.links_mut().for_each(|link| *link = indices[link]);
            group.parameter = member.parameters[group.parameter];
            group.second_parameter = group.second_parameter.map(|own| member.parameters[own]);
        }
        tops.iter().for_each(|top| self.groups[*top].parent = Some(parent));
        tops
    }

    /// Its links still need `indices`, which gives the copy of each group.
    fn copy_group(&mut self, stop: usize, index: usize, indices: &mut BTreeMap<usize, usize>) -> usize {
        let (tree, first) = (&self.flatteners[stop].tree, self.groups.len());
        let within = tree.order[tree.places[index]..tree.ends[index]].to_vec();
        for own in &within {
            indices.insert(*own, self.add(self.group(stop, *own).clone()));
        }
        for own in within {
            for matte in [self.group(stop, own).clip, self.group(stop, own).mask].into_iter().flatten() {
                if !indices.contains_key(&matte.group) {
                    self.copy_group(stop, matte.group, indices);
                }
            }
        }
        first
    }
}
