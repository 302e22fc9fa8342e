//! Adds, names and removes parameters and states.

use vecmorph::prelude::*;
use vecmorph::shape::{Group, NamedParameter, State};

use super::names::Names;
use super::{keyframes, owners, refused};

pub fn add(shape: &mut Shape) -> usize {
    let name = Names::new(shape.parameters.iter().map(|own| &own.name)).add("parameter");
    shape.parameters.push(NamedParameter::new(name));
    shape.parameters.len() - 1
}

/// `name` without its spaces, unless it is empty or one of `others`.
pub fn checked<'a>(name: &str, mut others: impl Iterator<Item = &'a String>) -> Result<String> {
    match name.trim() {
        name if name.is_empty() || name.contains('=') => refused("a name cannot be empty or have an = in it"),
        name if others.any(|other| other.to_lowercase() == name.to_lowercase()) => {
            refused(format!("{name:?} is taken"))
        }
        name => Ok(name.into()),
    }
}

/// Whatever follows it keeps the keyframes that are nearest to its default. `t` cannot be removed.
pub fn remove(shape: &mut Shape, parameter: usize) {
    let rest = shape.parameters[parameter].default;
    for index in owners(shape).flatten() {
        let Some(axis) = keyframes::axis_of(shape, Some(index), parameter) else { continue };
        let group = &mut shape.groups[index];
        let other = group.second_parameter.take();
        if axis == 0 {
            (group.parameter, group.range) = (other.unwrap_or(0), Group::ALWAYS);
        }
        keyframes::retime(shape, Some(index), |points| {
            let nearest =
                points.iter().map(|point| point.at[axis]).min_by(|a, b| (a - rest).abs().total_cmp(&(b - rest).abs()));
            points.retain(|point| Some(point.at[axis]) == nearest);
            points.iter_mut().for_each(|point| point.at = Vec2::X * point.at[1 - axis]);
        });
    }
    shape.parameters.remove(parameter);
    shape.states.iter_mut().for_each(|state| state.values.retain(|(own, _)| *own != parameter));
    if shape.sound_parameter == parameter {
        shape.sound_parameter = 0;
    }
    let of_groups =
        shape.groups.iter_mut().flat_map(|group| [&mut group.parameter].into_iter().chain(&mut group.second_parameter));
    let of_states = shape.states.iter_mut().flat_map(|state| &mut state.values).map(|(own, _)| own);
    of_groups
        .chain(of_states)
        .chain([&mut shape.sound_parameter])
        .filter(|own| **own > parameter)
        .for_each(|own| *own -= 1);
}

/// The present values of those parameters that neither play nor follow the pointer.
pub fn state_values(shape: &Shape, values: &[f32]) -> Vec<(usize, f32)> {
    let is_set = |(index, value): &(usize, f32)| {
        let own = &shape.parameters[*index];
        own.play.is_none() && own.follow.is_none() && (*index > 0 || *value != own.default)
    };
    values.iter().copied().enumerate().filter(is_set).collect()
}

pub fn add_state(shape: &mut Shape, values: &[f32]) {
    let name = Names::new(shape.states.iter().map(|own| &own.name)).add("state");
    shape.states.push(State { name, values: state_values(shape, values) });
}
