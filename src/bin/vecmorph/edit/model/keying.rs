//! Decides which keyframe an edit goes to, and makes that keyframe if it has to.
//!
//! A key that is still stays still, unless a parameter is being recorded away from its default. A key that
//! has keyframes gets one where the layer now is.

use glam::Vec4;
use vecmorph::keyframes::Keyed;
use vecmorph::prelude::*;
use vecmorph::shape::{Channel, Figure, Group, Paint, Pairing, Play, Property, Settings};

use super::keyframes::{self, NEAR, Point};
use super::stance::Stance;
use super::{Owner, layers, refused, values_mut, with_figures};

/// Where the edits of one layer land.
pub struct Aim {
    pub at: Vec2,
    /// The defaults of its parameters.
    rest: Vec2,
    /// The axis that is being recorded, and whether that loops.
    recorded: Option<(usize, bool)>,
    is_grid: bool,
}

/// Whether anything about a group depends on its parameter.
pub fn is_bound(shape: &Shape, group: usize) -> bool {
    let own = &shape.groups[group];
    own.range != Group::ALWAYS
        || own.channel(Property::Time).is_some()
        || !keyframes::all_stops(shape, Some(group)).is_empty()
}

/// Has `owner` follow `parameter` as well as whatever moves it already.
fn bind(shape: &mut Shape, owner: Owner, parameter: usize) -> Result<()> {
    let Some(index) = owner else {
        return refused("the file's own parts follow only t; make them a layer with Ctrl+G first");
    };
    let (is_bound, rest) = (is_bound(shape, index), shape.parameters[parameter].default);
    let (name, group) = (layers::name(shape, owner), &mut shape.groups[index]);
    if !is_bound {
        (group.parameter, group.second_parameter) = (parameter, None);
    } else if group.second_parameter.is_none() && group.channels.iter().all(|channel| channel.curves.is_empty()) {
        group.second_parameter = Some(parameter);
        keyframes::retime(shape, owner, |points| points.iter_mut().for_each(|point| point.at.y = rest));
    } else {
        return refused(format!("{name} can follow no more parameters; put it in a group with Ctrl+G, and move that"));
    }
    Ok(())
}

impl Aim {
    pub fn new(shape: &mut Shape, stance: &Stance, owner: Owner) -> Result<Self> {
        let is_away =
            |parameter: &usize| (stance.values[*parameter] - shape.parameters[*parameter].default).abs() > NEAR;
        if let Some(parameter) =
            stance.recording.filter(is_away).filter(|own| keyframes::axis_of(shape, owner, *own).is_none())
        {
            bind(shape, owner, parameter)?;
        }
        Ok(Self::along(shape, stance, owner, stance.recording))
    }

    fn along(shape: &Shape, stance: &Stance, owner: Owner, parameter: Option<usize>) -> Self {
        let ((first, second), parameters) = (keyframes::axes(shape, owner), &shape.parameters);
        let recorded = |own| Some((keyframes::axis_of(shape, owner, own)?, parameters[own].play == Some(Play::Loop)));
        Self {
            at: stance.at(shape, owner),
            rest: vec2(parameters[first].default, second.map_or(0.0, |second| parameters[second].default)),
            recorded: parameter.and_then(recorded),
            is_grid: second.is_some(),
        }
    }

    /// Whether an edit of a still key gives it keyframes.
    pub fn starts_keys(&self) -> bool {
        self.recorded.is_some_and(|(axis, _)| (self.at[axis] - self.rest[axis]).abs() > NEAR)
    }

    /// The index of the keyframe to change. If it is new, it holds what `present` gives.
    fn reach<T: Clone>(&self, keyed: &mut Keyed<T>, present: impl FnOnce(&Keyed<T>) -> T) -> Result<usize> {
        if keyed.is_still() && !self.starts_keys() {
            return Ok(0);
        }
        let anchors: Vec<_> =
            if keyed.is_still() { vec![self.rest] } else { keyed.points().map(|(at, ..)| at).collect() };
        // Past its last keyframe a key shows that one, so that is the one to change.
        let span = Rect::around(anchors.iter().copied());
        let mut at = self.at.clamp(span.min, span.max);
        self.recorded.inspect(|(axis, _)| at[*axis] = self.at[*axis]);
        for axis in 0..2 {
            at[axis] =
                anchors.iter().map(|own| own[axis]).find(|own| (own - at[axis]).abs() < NEAR).unwrap_or(at[axis]);
        }
        let find = |keyed: &Keyed<T>| keyed.points().position(|(own, ..)| own == at);
        if let Some(index) = find(keyed).filter(|_| !keyed.is_still()) {
            return Ok(index);
        }
        let (value, mut points) = (present(keyed), keyframes::listed(keyed));
        if let ([still], Some((axis, loops))) = (&mut points[..], self.recorded) {
            still.at = self.rest;
            // A loop comes back to where it began.
            let ends = [0.0, 1.0].into_iter().filter(|end| loops && (end - at[axis]).abs() > NEAR);
            let at_end = |end| Point {
                at: if axis == 0 { self.rest.with_x(end) } else { self.rest.with_y(end) },
                ..still.clone()
            };
            let ends: Vec<_> = ends.map(at_end).collect();
            points.extend(ends);
        }
        let ease = points.iter().rfind(|own| own.at.cmple(at).all()).map(|own| own.ease.clone()).unwrap_or_default();
        points.push(Point { at, ease, value });
        *keyed = keyframes::keyed(points, self.is_grid)
            .map_or_else(|| refused("that is too many keyframes for a grid"), Ok)?;
        Ok(find(keyed).unwrap_or_default())
    }

    /// The index of the figure to change.
    pub fn figure(&self, shape: &mut Shape, owner: Owner) -> Result<usize> {
        let is_still = super::values(shape, owner).len() == 1;
        if is_still && self.starts_keys() {
            // Its keyframes will be copies of this one, so each vertex is to go to its own copy.
            let paths = values_mut(shape, owner).swap_remove(0).parts.iter_mut();
            paths
                .filter(|part| part.pairing.is_some() || part.kind == Default::default())
                .for_each(|part| part.pairing = Some(Pairing::Index));
        }
        let is_on_one = keyframes::shares(shape, owner, self.at).len() == 1;
        let blend = (!is_on_one).then(|| keyframes::captured(shape, owner, self.at));
        let present = |own: &Keyed<Figure>| blend.unwrap_or_else(|| nearest(own, self.at).clone());
        with_figures(shape, owner, |figures| self.reach(figures, present))
    }

    fn channel(&self, channel: &mut Channel, value: Vec4) -> Result<()> {
        let (count, index) = (channel.keys.values().count(), self.reach(&mut channel.keys, |_| value)?);
        if count < channel.keys.values().count() && index < channel.curves.len() {
            channel.curves.insert(index, Default::default());
        }
        channel.keys.values_mut().nth(index).into_iter().for_each(|own| *own = value);
        Ok(())
    }

    /// Changes a property of a group from `old`, which it is now, to `new`.
    pub fn set(&self, group: &mut Group, property: Property, old: Vec4, mut new: Vec4) -> Result<()> {
        let halves = match property {
            Property::Position => vec![Property::X, Property::Y],
            Property::Scale => vec![Property::ScaleX, Property::ScaleY],
            Property::Trim => vec![Property::TrimStart, Property::TrimEnd],
            _ => Vec::new(),
        };
        for (axis, half) in
            halves.into_iter().enumerate().filter(|(axis, _)| old[*axis] != new[*axis]).collect::<Vec<_>>()
        {
            if let Some(channel) = group.channels.iter_mut().find(|channel| channel.property == half) {
                self.channel(channel, Vec4::X * std::mem::replace(&mut new[axis], old[axis]))?;
            }
        }
        if old == new {
            return Ok(());
        }
        let mut channel = group.channel(property).cloned().unwrap_or_else(|| Channel::new(property, Keyed::still(old)));
        self.channel(&mut channel, new)?;
        let is_needless = channel.keys.is_still() && usual(property) == Some(new);
        group.set(channel);
        group.channels.retain(|own| own.property != property || !is_needless);
        Ok(())
    }

    /// As [`set`](Self::set), for a group's fill or border.
    pub fn set_paint(
        &self,
        paints: &mut Option<Keyed<Option<Paint>>>,
        old: Option<Paint>,
        new: Option<Paint>,
    ) -> Result<()> {
        let paints = paints.get_or_insert_with(|| Keyed::still(old));
        let index = self.reach(paints, |_| None)?;
        paints.values_mut().nth(index).into_iter().for_each(|own| own.clone_from(&new));
        Ok(())
    }
}

fn nearest<T>(keyed: &Keyed<T>, at: Vec2) -> &T {
    keyed.values().nth(keyframes::shares_of(keyed, at)[0].0).unwrap_or(keyed.first())
}

pub fn paint_at(paints: &Keyed<Option<Paint>>, at: Vec2) -> Option<Paint> {
    let next =
        keyframes::shares_of(paints, at).get(1).and_then(|(index, share)| Some((paints.values().nth(*index)?, *share)));
    next.map_or_else(
        || nearest(paints, at).clone(),
        |(next, share)| keyframes::mixed_paint(nearest(paints, at), next, share),
    )
}

/// What a property is when a group does not give it, unless its parts have their own.
pub fn usual(property: Property) -> Option<Vec4> {
    match property {
        Property::Scale => Some(Channel::value(&[1.0, 1.0])),
        Property::Opacity => Some(Vec4::X * Settings::PLAIN.opacity),
        Property::Blur | Property::Shadow | Property::Spin => Some(Vec4::ZERO),
        _ => property.is_transform().then_some(Vec4::ZERO),
    }
}

/// Gives each key of `owner` that changes along `parameter` a keyframe with what it is now.
pub fn add_keyframe(shape: &mut Shape, stance: &Stance, owner: Owner, parameter: usize) -> Result<()> {
    let aim = Aim::along(shape, stance, owner, Some(parameter));
    let Some((axis, _)) = aim.recorded else { return Ok(()) };
    let varies = |anchors: &mut dyn Iterator<Item = Vec2>| Rect::around(anchors).size()[axis] > 0.0;
    if owner.is_none() || varies(&mut super::figures(shape, owner).into_iter().map(|(at, _)| at)) {
        aim.figure(shape, owner)?;
    }
    let Some(group) = owner.map(|group| &mut shape.groups[group]) else { return Ok(()) };
    for paints in [&mut group.fill, &mut group.border].into_iter().flatten() {
        if varies(&mut paints.points().map(|(at, ..)| at)) {
            aim.reach(paints, |own| paint_at(own, aim.at))?;
        }
    }
    let mut moving = group.channels.iter_mut().filter(|channel| varies(&mut channel.keys.points().map(|(at, ..)| at)));
    moving.try_for_each(|channel| aim.channel(channel, (channel.at(aim.at) * 1e3).round() / 1e3))
}
