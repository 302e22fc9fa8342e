//! One of the shapes that are joined, fitted to the whole.

use std::mem::take;

use crate::geom::{Affine2, Rect, Vec4};
use crate::shape::flatten::is_still;
use crate::shape::{Copies, Figure, Group, Property, Shape, State, Transform};

/// What kind of shape it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It has no groups.
    Flat,
    /// Its groups are still and have no transforms, as those of an SVG file, so each can be taken by itself.
    Drawing,
    /// Anything else. It has been put within one group, which is its last.
    Rig { moves_with_t: bool },
}

pub struct Member {
    pub shape: Shape,
    pub kind: Kind,
    /// Whether it is cut off at its view, which its groups then no longer say.
    pub is_cut: bool,
    /// The index that each of its parameters has in the whole.
    pub parameters: Vec<usize>,
}

impl Member {
    /// Adds all but its geometry to `whole`.
    pub fn new(mut shape: Shape, whole: &mut Shape) -> Self {
        let (kind, parameters) = (kind(&shape), share_parameters(&mut shape, whole));
        let fit = shape.view.zip(whole.view).filter(|(own, first)| own != first).map(|(own, first)| own.fit(first));
        whole.view = whole.view.filter(|_| shape.view.is_some());
        if whole.sound.is_none() && shape.sound.is_some() {
            (whole.sound, whole.sound_parameter) = (shape.sound.take(), parameters[shape.sound_parameter]);
        }
        whole.includes.append(&mut shape.includes);
        whole.warnings.append(&mut shape.warnings);

        let mut is_cut = false;
        for index in 0..shape.groups.len() {
            if kind == Kind::Drawing && shape.is_cut_at_view(&shape.groups[index]) {
                (shape.groups[index].clip, is_cut) = (None, true);
            }
        }
        match (kind, fit) {
            (Kind::Rig { .. }, _) => wrap(&mut shape, fit.unwrap_or_default()),
            (_, Some(fit)) => move_in_place(&mut shape, fit),
            (_, None) => {}
        }
        let fit = fit.unwrap_or_default();
        shape.view = shape.view.map(|view| Rect::around(view.corners().map(|corner| fit.transform_point2(corner))));
        Self { shape, kind, is_cut, parameters }
    }
}

fn kind(shape: &Shape) -> Kind {
    let is_in_place = |group: &Group| {
        let mut mattes = [group.clip, group.mask].into_iter().flatten().map(|matte| &shape.groups[matte.group]);
        (group.attach, &group.fill, &group.border) == (None, &None, &None)
            && group.channels.iter().all(|own| (Property::Opacity..=Property::ShadowColor).contains(&own.property))
            && mattes.all(|matte| matte.hidden && matte.parent.is_none())
    };
    let is_single = |figure: &Figure| figure.copies == Copies::default() && figure.spin == 0.0;
    if shape.groups.is_empty() {
        Kind::Flat
    } else if shape.is_still() && shape.groups.iter().all(is_in_place) && shape.figures().all(is_single) {
        Kind::Drawing
    } else {
        let moves = |group: &Group| (group.parameter == 0 || group.second_parameter == Some(0)) && !is_still(group);
        Kind::Rig { moves_with_t: shape.points.points().len() > 1 || shape.groups.iter().any(moves) }
    }
}

/// The first shape to name a parameter says how it runs, but `t` is the whole's own.
fn share_parameters(shape: &mut Shape, whole: &mut Shape) -> Vec<usize> {
    let mut indices = Vec::new();
    for parameter in &shape.parameters {
        let known = whole.parameters.iter().position(|other| other.name == parameter.name);
        indices.push(known.unwrap_or(whole.parameters.len()));
        whole.parameters.extend(known.is_none().then(|| parameter.clone()));
    }
    for State { name, values } in take(&mut shape.states) {
        let known = whole.states.iter().position(|other| other.name == name);
        let index = known.unwrap_or(whole.states.len());
        whole.states.extend(known.is_none().then(|| State { name, values: Vec::new() }));
        let shared = &mut whole.states[index].values;
        for (parameter, value) in values {
            if parameter != 0 && shared.iter().all(|(other, _)| *other != indices[parameter]) {
                shared.push((indices[parameter], value));
            }
        }
    }
    indices
}

fn move_in_place(shape: &mut Shape, fit: Affine2) {
    shape.parts_mut().for_each(|part| part.transform(fit));
    let channels = shape.groups.iter_mut().flat_map(|group| &mut group.channels);
    for channel in channels.filter(|channel| matches!(channel.property, Property::Blur | Property::Shadow)) {
        channel.keys.values_mut().for_each(|lengths| *lengths *= Vec4::splat(fit.matrix2.x_axis.x));
    }
}

fn wrap(shape: &mut Shape, fit: Affine2) {
    let (index, points) = (shape.groups.len(), std::mem::replace(&mut shape.points, Shape::default().points));
    shape.groups.iter_mut().for_each(|group| group.parent = group.parent.or(Some(index)));
    let mut whole = Group { figures: points.into(), ..Group::default() };
    whole.set_transform(Transform::from_affine(fit));
    shape.groups.push(whole);
}
