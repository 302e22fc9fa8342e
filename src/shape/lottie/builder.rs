//! The groups that a file becomes: as few as will do.
//!
//! A transform that never changes gets no group, but is carried down and folded into the vertices.
//! Parts that follow each other and change at the same times share a group.

use std::collections::HashMap;

use super::file::File;
use super::motion::{Motion, Step};
use super::numbers::{Numbers, padded, pair};
use crate::error::Result;
use crate::geom::{Affine2, Mat2, Vec2, Vec4, stretches};
use crate::limits;
use crate::shape::{Channel, Figure, Group, Matte, Paint, Property, Transform};

/// Where something is drawn.
#[derive(Clone, Copy)]
pub struct Place {
    /// The group that it is drawn within.
    pub parent: usize,
    /// The group whose transform it takes.
    pub carrier: usize,
    /// From its own coordinates to the carrier's.
    pub pending: Affine2,
}

/// A group that clips or masks.
#[derive(Clone, Copy)]
pub struct Limit {
    pub matte: Matte,
    /// Whether it is made of opaque fills, so that a clip will do.
    pub is_solid: bool,
}

#[derive(Clone, Copy)]
struct Links {
    /// The nearest group with a transform, among it and its carriers.
    frame: usize,
    /// The last of its children that is not hidden.
    top: Option<usize>,
    /// Whether it was made for its parts alone.
    is_leaf: bool,
}

pub struct Builder<'a> {
    file: &'a File<'a>,
    /// The first holds all the others. Each comes after its parent, and after the siblings below it.
    pub groups: Vec<Group>,
    links: Vec<Links>,
    /// How often each id has been asked for.
    ids: HashMap<String, usize>,
}

/// Whether it keeps angles, and so keeps borders of an even width.
pub fn is_conformal(matrix: Mat2) -> bool {
    let (most, least) = stretches(matrix);
    least >= 0.999 * most
}

fn is_diagonal(matrix: Mat2) -> bool {
    matrix.x_axis.y == 0.0 && matrix.y_axis.x == 0.0
}

/// The order in which a group's transform takes its properties, from the outside in.
fn rank(property: Property) -> u8 {
    match property {
        Property::Position | Property::X | Property::Y => 0,
        Property::Rotation => 1,
        Property::Skew => 2,
        _ => 3,
    }
}

impl<'a> Builder<'a> {
    pub const ROOT: Place = Place { parent: 0, carrier: 0, pending: Affine2::IDENTITY };

    pub fn new(file: &'a File<'a>) -> Self {
        let links = vec![Links { frame: 0, top: None, is_leaf: false }];
        Self { file, groups: vec![Group::default()], links, ids: HashMap::new() }
    }

    /// Adds `group` at `place`, and gives the place within it.
    pub fn add(&mut self, place: Place, group: Group) -> Result<Place> {
        let index = self.groups.len();
        if index >= limits::GROUPS {
            return Err(self.file.past(limits::GROUPS, "groups"));
        }
        if !group.hidden {
            self.links[place.parent].top = Some(index);
        }
        self.groups.push(Group { parent: Some(place.parent), ..group });
        self.links.push(Links { frame: 0, top: None, is_leaf: false });
        self.carry(index, place.carrier);
        Ok(Place { parent: index, carrier: index, ..place })
    }

    pub fn child(&mut self, place: Place) -> Result<Place> {
        self.add(place, Group::default())
    }

    /// A group that is only there to clip or mask.
    pub fn hidden(&mut self, place: Place) -> Result<Place> {
        self.add(place, Group { hidden: true, ..Group::default() })
    }

    /// Gives `group`, which is still empty, the transform of `carrier`.
    pub fn carry(&mut self, group: usize, carrier: usize) {
        let frame = self.links[carrier].frame;
        let inherited = self.groups[group].parent.map(|parent| self.links[parent].frame);
        (self.groups[group].attach, self.links[group].frame) = ((inherited != Some(frame)).then_some(frame), frame);
    }

    /// Names that are taken get a number.
    pub fn name(&mut self, group: usize, name: &str) {
        let letters = name.trim().chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter });
        let mut id: String = letters.filter(|letter| !letter.is_control()).take(100).collect();
        while let Some(count) = self.ids.get_mut(&id) {
            *count += 1;
            id = format!("{id} {count}");
        }
        if !id.is_empty() {
            self.ids.insert(id.clone(), 1);
            self.groups[group].id = Some(id);
        }
    }

    pub fn set(&mut self, group: usize, property: Property, numbers: Numbers) {
        self.groups[group].set(numbers.channel(property));
    }

    /// The place inside `motion`. With `is_fresh`, the parent is empty and may take the transform itself.
    pub fn moved(&mut self, mut place: Place, motion: &Motion, mut is_fresh: bool) -> Result<Place> {
        // The last property that the parent was given here.
        let mut last: Option<Property> = None;
        for step in &motion.0 {
            let (property, mut numbers) = match step {
                Step::Still(own) => {
                    place.pending *= *own;
                    continue;
                }
                Step::Moving(property, numbers) => (*property, numbers.clone()),
            };
            let matrix = place.pending.matrix2;
            let is_even = matches!(&numbers, Numbers::Keyed(own) if own.keys.values().all(|scale| scale.x == scale.y));
            let commutes = match property {
                Property::Position => is_conformal(matrix),
                Property::Rotation => is_conformal(matrix) && matrix.determinant() > 0.0,
                Property::Skew => is_diagonal(matrix) && matrix.x_axis.x == matrix.y_axis.y,
                _ => is_diagonal(matrix) || (property == Property::Scale && is_even),
            };
            if !commutes {
                place = self.settled(place, is_fresh)?;
                (last, is_fresh) = (None, false);
            }
            let is_other_half = |last| {
                matches!((last, property), (Property::X, Property::Y) | (Property::ScaleX, Property::ScaleY))
                    && (property == Property::Y || place.pending.translation == Vec2::ZERO)
            };
            let follows = last.is_some_and(|last| {
                is_other_half(last)
                    || rank(last) < rank(property) && (rank(last) == 0 || place.pending.translation == Vec2::ZERO)
            });
            let shift = place.pending.translation;
            let is_blocked = last == Some(Property::Position) && shift != Vec2::ZERO
                || matches!(last, Some(Property::X | Property::Y)) && self.overrides(place.parent, shift);
            if !(follows && !is_blocked || std::mem::take(&mut is_fresh)) {
                place = self.child(place)?;
            }
            let Affine2 { matrix2, translation } = &mut place.pending;
            match property {
                Property::Position => {
                    let shift = std::mem::take(translation);
                    numbers = numbers.map(|own| padded(*matrix2 * pair(own) + shift));
                }
                Property::X | Property::Y => {
                    let axis = usize::from(property == Property::Y);
                    let (scale, shift) = (matrix2.col(axis)[axis], std::mem::take(&mut translation[axis]));
                    numbers = numbers.map(|own| Vec4::X * (scale * own.x + shift));
                }
                _ if *translation == Vec2::ZERO => {}
                _ => self.set(place.parent, Property::Position, Numbers::Still(padded(std::mem::take(translation)))),
            }
            self.set(place.parent, property, numbers);
            (self.links[place.parent].frame, last) = (place.parent, Some(property));
        }
        Ok(place)
    }

    /// Whether a channel of `group` would override a part of a position of `shift`.
    fn overrides(&self, group: usize, shift: Vec2) -> bool {
        let has = |property| self.groups[group].channel(property).is_some();
        has(Property::X) && shift.x != 0.0 || has(Property::Y) && shift.y != 0.0
    }

    /// The same place, with its pending transform given to a group.
    pub fn settled(&mut self, place: Place, is_fresh: bool) -> Result<Place> {
        let inner = if is_fresh { place } else { self.child(place)? };
        self.groups[inner.parent].set_transform(Transform::from_affine(place.pending));
        self.links[inner.parent].frame = inner.parent;
        Ok(Place { pending: Affine2::IDENTITY, ..inner })
    }

    /// A place whose drawings are limited. With `is_fresh`, the parent is empty and may take the limit itself.
    pub fn limited(&mut self, place: Place, limit: Limit, is_fresh: bool) -> Result<Place> {
        let parent = &self.groups[place.parent];
        let is_free = is_fresh && if limit.is_solid { parent.clip.is_none() } else { parent.mask.is_none() };
        let place = if is_free { place } else { self.child(place)? };
        let group = &mut self.groups[place.parent];
        *(if limit.is_solid { &mut group.clip } else { &mut group.mask }) = Some(limit.matte);
        Ok(place)
    }

    /// Draws `leaf`, whose parts already have the pending transform.
    pub fn draw(&mut self, place: Place, mut leaf: Group) -> Result<()> {
        let is_plain = |group: &Group| {
            group.fill.is_none()
                && group.border.is_none()
                && group.channels.iter().all(|own| !(Property::FillOpacity..Property::Spin).contains(&own.property))
        };
        let below =
            self.links[place.parent].top.map_or(Some(place.parent), |top| self.links[top].is_leaf.then_some(top));
        if let Some(below) = below.filter(|below| self.links[*below].frame == self.links[place.carrier].frame) {
            let group = &mut self.groups[below];
            if group.figures.values().all(|figure| figure.parts.is_empty()) && is_plain(group) {
                (group.figures, group.fill, group.border) = (leaf.figures, leaf.fill, leaf.border);
                leaf.channels.into_iter().for_each(|channel| group.set(channel));
                return Ok(());
            }
            let anchors = |(at, ease, _)| (at, ease);
            if is_plain(group)
                && is_plain(&leaf)
                && group.figures.points().map(anchors).eq(leaf.figures.points().map(anchors))
            {
                let figures = group.figures.values_mut().zip(leaf.figures.values_mut());
                figures.for_each(|(figure, more)| figure.parts.append(&mut more.parts));
                return Ok(());
            }
        }
        let leaf = self.add(place, leaf)?.parent;
        self.links[leaf].is_leaf = true;
        Ok(())
    }

    /// Whether all that `groups` draw is opaque fills.
    pub fn is_solid(&self, mut groups: impl Iterator<Item = usize>) -> bool {
        let is_opaque = |paint: &Option<Paint>| paint.as_ref().is_some_and(Paint::is_opaque);
        groups.all(|index| {
            let group = &self.groups[index];
            let mut styles = group.figures.values().flat_map(|figure| &figure.parts).map(|part| &part.style);
            !group.may_be_layer()
                && group.border.is_none()
                && group.channel(Property::FillOpacity).is_none()
                && group.fill.iter().all(|fill| fill.values().all(is_opaque))
                && styles.all(|style| style.border.is_none() && (group.fill.is_some() || is_opaque(&style.fill)))
        })
    }

    /// The groups that draw, limit or carry something, in painter's order.
    pub fn finish(self) -> Result<Vec<Group>> {
        let Self { mut groups, file, .. } = self;
        let mut is_needed = vec![false; groups.len()];
        let draws = |group: &Group| group.figures.values().any(|figure: &Figure| !figure.parts.is_empty());
        let mut waiting: Vec<_> = (0..groups.len()).filter(|index| draws(&groups[*index])).collect();
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut is_needed[index], true) {
                waiting.extend(groups[index].links_mut().map(|link| *link));
            }
        }
        let mut sizes = vec![1; groups.len()];
        for index in (0..groups.len()).rev().filter(|index| is_needed[*index]) {
            groups[index].parent.inspect(|parent| sizes[*parent] += sizes[index]);
        }
        // For each group, its new index and that of its next child.
        let mut places = vec![[0, 1]; groups.len()];
        for index in (0..groups.len()).filter(|index| is_needed[*index]) {
            if let Some(parent) = groups[index].parent {
                let next = places[parent][1];
                (places[index], places[parent][1]) = ([next, next + 1], next + sizes[index]);
            }
        }
        let mut ordered: Vec<Option<Group>> = (0..if is_needed[0] { sizes[0] } else { 0 }).map(|_| None).collect();
        for (index, mut group) in groups.into_iter().enumerate().filter(|(index, _)| is_needed[*index]) {
            let numbers =
                |own: &Channel| file.check(own.keys.values().map(|own| pair(*own)).chain(own.curves.concat()));
            group.channels.iter().try_for_each(numbers)?;
            group.links_mut().for_each(|link| *link = places[*link][0]);
            ordered[places[index][0]] = Some(group);
        }
        Ok(ordered.into_iter().flatten().collect())
    }
}
