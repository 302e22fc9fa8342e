//! Makes the groups of a joined shape from those of its members.

mod outlines;

use std::collections::HashSet;

use super::member::{Kind, Member};
use super::timeline::Timeline;
use crate::color::Color;
use crate::geom::{Contour, Rect, Vec2, Vec4};
use crate::keyframes::Keyed;
use crate::shape::flatten::{Flattener, Role};
use crate::shape::{Blend, Channel, Figure, Group, Matte, Pairing, Part, Property, Shadow, Shape};

/// One thing that a member draws.
#[derive(Clone, Copy)]
enum Entry<'a> {
    Parts(&'a Figure),
    Group(usize),
}

struct Merger<'a> {
    members: &'a [Member],
    timeline: &'a Timeline,
    /// For each stop.
    flatteners: Vec<Flattener<'a>>,
    groups: Vec<Group>,
    ids: HashSet<String>,
}

/// Gives `whole` its control points or groups.
pub fn merge(members: &[Member], timeline: &Timeline, whole: &mut Shape) {
    let flatteners = timeline.stops.iter().map(|stop| Flattener::new(&members[stop.member].shape, stop.point as f32));
    let flatteners = flatteners.collect::<Option<_>>().expect("the members' links have been checked");
    let mut merger = Merger { members, timeline, flatteners, groups: Vec::new(), ids: HashSet::new() };
    let parent = members.iter().any(|member| member.is_cut).then(|| merger.cut_at_views());
    let contents: Vec<_> = timeline.all().map(|stop| merger.entries(stop, None)).collect();
    merger.merge(&contents, parent);
    match &mut merger.groups[..] {
        [Group { figures: Keyed::Line(points), id: None, channels, blend: Blend::Normal, .. }]
            if channels.is_empty() =>
        {
            std::mem::swap(&mut whole.points, points);
        }
        _ => whole.groups = merger.groups,
    }
}

fn has_effect(group: &Group) -> bool {
    group.may_be_layer() || group.clip.is_some()
}

impl<'a> Merger<'a> {
    fn member(&self, stop: usize) -> &'a Member {
        &self.members[self.timeline.stops[stop].member]
    }

    fn group(&self, stop: usize, index: usize) -> &'a Group {
        &self.member(stop).shape.groups[index]
    }

    /// Where two groups have one name, the later gets a number after it.
    fn add(&mut self, mut group: Group) -> usize {
        group.id = group.id.and_then(|id| {
            let mut names = std::iter::once(id.clone()).chain((2..).map(|number| format!("{id}-{number}")));
            names.find(|name| self.ids.insert(name.clone()))
        });
        self.groups.push(group);
        self.groups.len() - 1
    }

    /// A group whose clip is the view of each member in turn. It is out of the way of one that has none.
    fn cut_at_views(&mut self) -> usize {
        let parts = self.members.iter().flat_map(|member| member.shape.figures()).flat_map(|figure| &figure.parts);
        let views = self.members.iter().filter_map(|member| member.shape.view);
        let all = parts.map(Part::painted_bounds).chain(views).fold(Rect::EMPTY, Rect::union);
        let figures = self.timeline.keyframes(self.timeline.all(), |stop| {
            let corners = self.member(stop).shape.view.unwrap_or(all.grown(all.size().max_element())).corners();
            let contours = vec![Contour::through(corners, true)];
            Figure::from(Part { contours, pairing: Some(Pairing::Index), ..Part::default() }.fill(Color::WHITE))
        });
        let group = self.add(Group { hidden: true, figures: figures.into(), ..Group::default() });
        self.add(Group { clip: Some(Matte { group, inverted: false }), ..Group::default() })
    }

    /// What is within `parent`, in order. A group that has no name and does nothing gives what it holds.
    fn entries(&self, stop: usize, parent: Option<usize>) -> Vec<Entry<'a>> {
        let Member { shape, kind, .. } = self.member(stop);
        let own = match parent {
            Some(parent) => shape.groups[parent].figures.first(),
            None if *kind == Kind::Flat => &shape.points.points()[self.timeline.stops[stop].point].value,
            None => &shape.points.points()[0].value,
        };
        let mut entries = Vec::from_iter((*own != Figure::default()).then_some(Entry::Parts(own)));
        for child in self.flatteners[stop].shown(parent) {
            let group = &shape.groups[child];
            match *kind == Kind::Drawing && group.id.is_none() && group.collides && !has_effect(group) {
                true => entries.extend(self.entries(stop, Some(child))),
                false => entries.push(Entry::Group(child)),
            }
        }
        entries
    }

    /// Whether `test` passes the group or any within it.
    fn any_within(&self, stop: usize, index: usize, test: fn(&Group) -> bool) -> bool {
        let tree = &self.flatteners[stop].tree;
        tree.order[tree.places[index]..tree.ends[index]].iter().any(|inner| test(self.group(stop, *inner)))
    }

    /// Whether one group can be each of these in turn.
    fn are_alike(&self, indices: &[usize]) -> bool {
        let traits = |(stop, index): (usize, &usize)| {
            let group = self.group(stop, *index);
            let mattes = [group.clip, group.mask].map(|matte| matte.map(|matte| matte.inverted));
            (self.member(stop).kind, self.flatteners[stop].roles[*index], group.blend, mattes, group.masks_by_luminance)
        };
        let first = traits((0, &indices[0]));
        matches!(first, (Kind::Drawing, Role::Plain, ..))
            && indices.iter().enumerate().all(|own| traits(own) == first)
            && self.mattes(indices).into_iter().flatten().all(|mattes| self.are_alike(&mattes))
    }

    /// Their clips and their masks, where all have one.
    fn mattes(&self, indices: &[usize]) -> [Option<Vec<usize>>; 2] {
        [|group: &Group| group.clip, |group: &Group| group.mask].map(|matte| {
            indices.iter().enumerate().map(|(stop, index)| Some(matte(self.group(stop, *index))?.group)).collect()
        })
    }

    /// The place in each of `contents` of the group that is the partner of the one at `place` in the first, and
    /// those groups. Partners have one name, or are all that there is; and some have an effect.
    fn partners(&self, contents: &[&[Entry]], place: usize) -> Option<(Vec<usize>, Vec<usize>)> {
        let Entry::Group(first) = contents[0][place] else { return None };
        let id = &self.group(0, first).id;
        let find = |(stop, entries): (usize, &&[Entry])| {
            let entries = if id.is_some() || entries.len() == 1 { *entries } else { &[] };
            entries.iter().enumerate().find_map(|(place, entry)| match entry {
                Entry::Group(index) if self.group(stop, *index).id == *id => Some((place, *index)),
                _ => None,
            })
        };
        let (places, indices): (Vec<_>, Vec<_>) = contents.iter().enumerate().map(find).collect::<Option<_>>()?;
        let is_needed = indices.iter().enumerate().any(|(stop, index)| self.any_within(stop, *index, has_effect));
        (is_needed && self.are_alike(&indices)).then_some((places, indices))
    }

    /// Adds groups that draw what each stop's `contents` do.
    fn merge(&mut self, contents: &[Vec<Entry<'a>>], parent: Option<usize>) {
        let mut rests: Vec<&[Entry]> = contents.iter().map(Vec::as_slice).collect();
        while let Some((places, indices)) = (0..rests[0].len()).find_map(|place| self.partners(&rests, place)) {
            let before: Vec<_> = rests.iter().zip(&places).map(|(rest, place)| &rest[..*place]).collect();
            self.morph(&before, parent);
            self.share(&indices, parent);
            rests.iter_mut().zip(places).for_each(|(rest, place)| *rest = &rest[place + 1..]);
        }
        self.morph(&rests, parent);
    }

    /// Adds one group that is each of `indices` in turn.
    fn share(&mut self, indices: &[usize], parent: Option<usize>) -> usize {
        let groups: Vec<_> = indices.iter().enumerate().map(|(stop, index)| self.group(stop, *index)).collect();
        let isolated = groups.iter().any(|group| group.isolated);
        let figures = Keyed::still(Figure::default());
        let mut shared = Group { parent, isolated, figures, channels: Vec::new(), ..groups[0].clone() };
        let settings: Vec<_> = groups.iter().map(|group| group.settings_at(Vec2::ZERO)).collect();
        // A shadow that only some have fades, where it is.
        let lacking =
            settings.iter().find_map(|own| own.shadow).map(|own| Shadow { color: own.color.faded(0.0), ..own });
        for property in [Property::Opacity, Property::Blur, Property::Shadow, Property::ShadowColor] {
            let keys = self.timeline.keyframes(self.timeline.all(), |stop| {
                let shadow = settings[stop].shadow.or(lacking).unwrap_or_default();
                match property {
                    Property::Opacity => Vec4::X * settings[stop].opacity,
                    Property::Blur => Vec4::X * settings[stop].blur,
                    Property::Shadow => shadow.offset.extend(shadow.blur).extend(0.0),
                    _ => shadow.color.to_array().into(),
                }
            });
            if groups.iter().any(|group| group.channel(property).is_some()) {
                shared.set(Channel::new(property, keys));
            }
        }
        for (matte, indices) in [&mut shared.clip, &mut shared.mask].into_iter().zip(self.mattes(indices)) {
            if let Some((matte, indices)) = matte.as_mut().zip(indices) {
                matte.group = self.share(&indices, None);
            }
        }
        let index = self.add(shared);
        let contents: Vec<_> = indices.iter().enumerate().map(|(stop, own)| self.entries(stop, Some(*own))).collect();
        self.merge(&contents, Some(index));
        index
    }
}
