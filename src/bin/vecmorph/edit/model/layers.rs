//! Adds, removes, names and reorders groups.
//!
//! An edit that moves groups in their list returns the index that each had, or [`NEW`].

use std::collections::{BTreeSet, HashMap, HashSet};

use vecmorph::keyframes::Keyed;
use vecmorph::prelude::*;
use vecmorph::shape::{Channel, Figure, Group, Part, Property, Transform};

use super::names::Names;
use super::stance::{Stance, inverse, transformed};
use super::{Owner, bounds_of, has_parts, motion, partners, refused, tidy, values, values_mut};

pub const NEW: usize = usize::MAX;

/// Where groups are put in the tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    Above(usize),
    Below(usize),
    /// On top of that group's children, or of everything.
    Inside(Option<usize>),
}

impl Spot {
    pub fn parent(self, shape: &Shape) -> Option<usize> {
        match self {
            Self::Above(sibling) | Self::Below(sibling) => shape.groups[sibling].parent,
            Self::Inside(parent) => parent,
        }
    }
}

pub fn name(shape: &Shape, owner: Owner) -> String {
    owner.map_or("Own parts".into(), |group| {
        shape.groups[group].id.clone().unwrap_or_else(|| format!("Layer {}", group + 1))
    })
}

fn ids(shape: &Shape) -> Names {
    Names::new(shape.groups.iter().flat_map(|group| &group.id))
}

pub fn rename(shape: &mut Shape, group: usize, name: &str) -> Result<()> {
    let name = name.trim();
    if shape.groups.iter().enumerate().any(|(index, other)| index != group && other.id.as_deref() == Some(name)) {
        return refused(format!("another layer is called {name:?}"));
    }
    shape.groups[group].id = (!name.is_empty()).then(|| name.into());
    name_linked(shape);
    Ok(())
}

/// Names each group that a group with a name links to, since a file can link only by name.
pub fn name_linked(shape: &mut Shape) {
    let (mut taken, mut named) = (ids(shape), shape.groups.iter_mut().filter(|group| group.id.is_some()));
    let linked: BTreeSet<_> = named.by_ref().flat_map(Group::links_mut).map(|link| *link).collect();
    for index in linked {
        if shape.groups[index].id.is_none() {
            shape.groups[index].id = Some(taken.add(&format!("layer-{}", index + 1)));
        }
    }
}

/// Keeps just the groups in `order`, of which the first `count` were there before. Links to others are dropped.
fn reorder(shape: &mut Shape, order: Vec<usize>, count: usize) -> Vec<usize> {
    let places: HashMap<_, _> = order.iter().copied().zip(0..).collect();
    let mut old = std::mem::take(&mut shape.groups);
    for mut group in order.iter().map(|index| std::mem::take(&mut old[*index])) {
        [&mut group.parent, &mut group.attach]
            .into_iter()
            .for_each(|link| _ = link.take_if(|other| !places.contains_key(other)));
        [&mut group.clip, &mut group.mask]
            .into_iter()
            .for_each(|link| _ = link.take_if(|matte| !places.contains_key(&matte.group)));
        group.links_mut().for_each(|link| *link = places[link]);
        shape.groups.push(group);
    }
    order.into_iter().map(|index| if index < count { index } else { NEW }).collect()
}

/// Lists `groups` so that they are drawn at `spot`. A family stays together in the file.
fn put(shape: &mut Shape, stance: &Stance, groups: &[usize], spot: Spot) -> Vec<usize> {
    let (moving, count) = (HashSet::<_>::from_iter(groups), stance.tree.order.len());
    let end =
        |group| stance.family(group).iter().filter(|own| !moving.contains(own)).max().map_or(group, |last| last + 1);
    let is_tidy = |group| {
        stance.family(group).iter().all(|own| *own >= group) && end(group) - group <= stance.family(group).len()
    };
    let at = match spot {
        Spot::Below(sibling) => sibling,
        Spot::Above(sibling) if !is_tidy(sibling) => sibling + 1,
        Spot::Above(group) | Spot::Inside(Some(group)) => end(group),
        Spot::Inside(None) => count,
    };
    let others = |range: std::ops::Range<usize>| range.filter(|index| !moving.contains(index));
    reorder(shape, others(0..at).chain(groups.iter().copied()).chain(others(at..count)).collect(), count)
}

fn families(stance: &Stance, roots: &[usize]) -> Vec<usize> {
    roots.iter().flat_map(|root| stance.family(*root)).copied().collect()
}

pub fn delete(shape: &mut Shape, stance: &Stance, groups: &BTreeSet<usize>) -> Vec<usize> {
    let (gone, count) = (HashSet::<_>::from_iter(families(stance, &stance.roots(groups))), shape.groups.len());
    reorder(shape, (0..count).filter(|index| !gone.contains(index)).collect(), count)
}

fn adopt(shape: &mut Shape, stance: &Stance, group: usize, parent: Option<usize>) {
    if shape.groups[group].attach.is_none() {
        motion::carry_over(shape, stance, group, stance.world(parent));
    }
    shape.groups[group].parent = parent;
}

/// They stay where they are in the picture.
pub fn move_to(shape: &mut Shape, stance: &Stance, groups: &BTreeSet<usize>, spot: Spot) -> Result<Vec<usize>> {
    let (roots, parent) = (stance.roots(groups), spot.parent(shape));
    if parent.is_some_and(|parent| roots.iter().any(|root| stance.tree.holds(*root, parent))) {
        return refused("a layer cannot go inside itself");
    }
    roots.iter().for_each(|root| adopt(shape, stance, *root, parent));
    name_linked(shape);
    Ok(put(shape, stance, &families(stance, &roots), spot))
}

/// A group of `parts` that turns about their middle.
pub fn of(name: &str, parts: Vec<Part>) -> Group {
    let bounds = bounds_of(&parts);
    pivoted(Group { id: Some(name.into()), ..Group::of(parts) }, bounds)
}

fn pivoted(mut group: Group, bounds: Rect) -> Group {
    let origin = if bounds.is_empty() {
        Vec2::ZERO
    } else {
        tidy(bounds.center(), 1e-3 * bounds.size().max_element().max(1e-3))
    };
    if origin != Vec2::ZERO {
        group.set(Channel::still(Property::Origin, &origin.to_array()));
    }
    group
}

/// Appends `groups`, whose links are among themselves, under names that are free.
fn append(shape: &mut Shape, groups: Vec<Group>, parent: Option<usize>) -> Vec<usize> {
    let (first, mut taken) = (shape.groups.len(), ids(shape));
    for mut group in groups {
        group.links_mut().for_each(|link| *link += first);
        group.parent = group.parent.or(parent);
        group.id = group.id.map(|id| taken.add(&id));
        shape.groups.push(group);
    }
    name_linked(shape);
    (first..shape.groups.len()).collect()
}

pub fn add(shape: &mut Shape, stance: &Stance, groups: Vec<Group>, spot: Spot) -> Vec<usize> {
    let added = append(shape, groups, spot.parent(shape));
    put(shape, stance, &added, spot)
}

/// The copies go above the topmost. They link to each other where the groups did, and else to the same others.
pub fn duplicate(shape: &mut Shape, stance: &Stance, groups: &BTreeSet<usize>) -> Vec<usize> {
    let (roots, first) = (stance.roots(groups), shape.groups.len());
    let originals = families(stance, &roots);
    let (places, mut taken): (HashMap<_, _>, _) = (originals.iter().copied().zip(first..).collect(), ids(shape));
    for original in originals {
        let mut copy = shape.groups[original].clone();
        copy.links_mut().for_each(|link| *link = places.get(link).copied().unwrap_or(*link));
        copy.id = copy.id.map(|id| taken.add(&id));
        shape.groups.push(copy);
    }
    let spot = roots.last().map_or(Spot::Inside(None), |top| Spot::Above(*top));
    put(shape, stance, &Vec::from_iter(first..shape.groups.len()), spot)
}

/// Puts them in a new group, where the topmost was.
pub fn wrap(shape: &mut Shape, stance: &Stance, groups: &BTreeSet<usize>) -> Result<Vec<usize>> {
    let roots = stance.roots(groups);
    let Some(top) = roots.last().copied() else { return refused("select some layers to group") };
    let parent = shape.groups[top].parent;
    let bounds = roots
        .iter()
        .map(|root| stance.bounds(shape, *root, inverse(stance.world(parent))))
        .fold(Rect::EMPTY, Rect::union);
    let added = append(shape, vec![pivoted(of("group", Vec::new()), bounds)], parent);
    for root in &roots {
        adopt(shape, stance, *root, parent);
        shape.groups[*root].parent = Some(added[0]);
    }
    Ok(put(shape, stance, &[added, families(stance, &roots)].concat(), Spot::Below(top)))
}

/// Takes a group's children out of it. It goes, unless it has parts.
pub fn unwrap(shape: &mut Shape, stance: &Stance, group: usize) -> Vec<usize> {
    let parent = shape.groups[group].parent;
    stance.tree.children(Some(group)).for_each(|child| adopt(shape, stance, child, parent));
    let mut order = put(shape, stance, &stance.family(group)[1..], Spot::Above(group));
    if let Some(place) = order.iter().position(|own| *own == group).filter(|place| !has_parts(shape, Some(*place))) {
        reorder(shape, (0..order.len()).filter(|index| *index != place).collect(), NEW);
        order.remove(place);
    }
    order
}

/// Moves parts of a keyframe, and their partners in the others, to a layer just over their owner's own parts.
pub fn lift(shape: &mut Shape, stance: &Stance, owner: Owner, frame: usize, parts: &[usize]) -> Vec<usize> {
    let mut chosen = vec![BTreeSet::new(); values(shape, owner).len()];
    partners::of(&values(shape, owner), frame, parts)
        .into_iter()
        .flatten()
        .for_each(|(frame, part)| _ = chosen[frame].insert(part));
    let mut group = match owner.map(|group| shape.groups[group].clone()) {
        Some(Group { figures, parameter, second_parameter, fill, border, mut channels, .. }) => {
            channels.retain(|channel| (Property::FillOpacity..=Property::CopySpread).contains(&channel.property));
            Group { figures, parameter, second_parameter, fill, border, channels, ..Group::default() }
        }
        None => Group { figures: Keyed::Line(shape.points.clone()), ..Group::default() },
    };
    for ((new, old), chosen) in group.figures.values_mut().zip(values_mut(shape, owner)).zip(&chosen) {
        let (taken, left): (Vec<_>, Vec<_>) =
            old.parts.drain(..).zip(0..).partition(|(_, index)| chosen.contains(index));
        [new.parts, old.parts] = [taken, left].map(|parts| parts.into_iter().map(|(part, _)| part).collect());
        new.spin = 0.0;
    }
    if !has_parts(shape, owner) && values(shape, owner).iter().all(|figure| figure.spin == 0.0) {
        super::with_figures(shape, owner, |figures| *figures = Keyed::still(Figure::default()));
    }
    let lifted = &group.figures.values().nth(frame).unwrap_or(group.figures.first()).parts;
    let bounds = bounds_of(lifted);
    group.id = Some(lifted.first().and_then(|part| part.id.clone()).unwrap_or("layer".into()));
    let spot = stance.tree.children(owner).next().map_or(Spot::Inside(owner), Spot::Below);
    add(shape, stance, vec![pivoted(group, bounds)], spot)
}

/// Some layers as a shape of their own, where they are now, with the layers that clip or mask them hidden.
pub fn extract(shape: &Shape, stance: &Stance, groups: &BTreeSet<usize>) -> Shape {
    let mut copy = Shape { groups: shape.groups.clone(), parameters: shape.parameters.clone(), ..Shape::default() };
    let (shown, roots) = (families(stance, &stance.roots(groups)), BTreeSet::from_iter(stance.roots(groups)));
    let mattes = shown.iter().flat_map(|own| [shape.groups[*own].clip, shape.groups[*own].mask]).flatten();
    let mut kept: BTreeSet<_> = shown.iter().copied().collect();
    for matte in mattes {
        copy.groups[matte.group].hidden |= !kept.contains(&matte.group);
        let is_ancestor = shown.iter().any(|own| stance.tree.holds(matte.group, *own));
        kept.extend(stance.family(matte.group).iter().take(if is_ancestor { 1 } else { usize::MAX }));
    }
    for index in kept.iter().copied() {
        let is_root = roots.contains(&index);
        if is_root || copy.groups[index].carrier().is_some_and(|carrier| !kept.contains(&carrier)) {
            motion::carry_over(&mut copy, stance, index, Affine2::IDENTITY);
            copy.groups[index].attach = None;
        }
        copy.groups[index].parent.take_if(|_| is_root);
    }
    reorder(&mut copy, stance.tree.order.iter().copied().filter(|own| kept.contains(own)).collect(), 0);
    copy
}

/// The groups that hold all of `other`, with its parameters added to `shape`. With a `frame`, or if it has parts
/// of its own, they are in one group of that `name`.
pub fn take_in(shape: &mut Shape, mut other: Shape, name: &str, frame: Option<Rect>) -> Vec<Group> {
    if frame.is_some() || has_parts(&other, None) {
        let view = Morph::new(other.clone()).view(false);
        let fit = frame.map_or(Affine2::IDENTITY, |frame| view.fit(frame));
        let mut holder = Group { id: Some(name.into()), figures: other.points.clone().into(), ..Group::default() };
        let (origin, unit) = (view.center(), 1e-3 * transformed(view, fit).size().max_element());
        let (position, scale) = (
            tidy(fit.transform_point2(origin) - origin, unit),
            tidy(fit.matrix2.diagonal(), 1e-3 * fit.matrix2.x_axis.x),
        );
        holder.set_transform(Transform { position, scale, origin, ..Transform::default() });
        other.groups.iter_mut().flat_map(Group::links_mut).for_each(|link| *link += 1);
        other.groups.iter_mut().for_each(|group| _ = group.parent.get_or_insert(0));
        other.groups.insert(0, holder);
    }
    for group in &mut other.groups {
        for parameter in [&mut group.parameter].into_iter().chain(&mut group.second_parameter) {
            let wanted = &other.parameters[*parameter];
            *parameter =
                shape.parameters.iter().position(|own| own.name.eq_ignore_ascii_case(&wanted.name)).unwrap_or_else(
                    || {
                        shape.parameters.push(wanted.clone());
                        shape.parameters.len() - 1
                    },
                );
        }
    }
    other.groups
}
