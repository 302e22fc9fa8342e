//! Moves, turns and scales what is selected.

use glam::Vec4;
use vecmorph::geom::Mat2;
use vecmorph::prelude::*;
use vecmorph::shape::{Channel, Group, Property, Transform};

use super::keying::Aim;
use super::stance::{Stance, inverse, transformed, zoom};
use super::{Places, Selection, figure_mut, tidy, vertices};

/// A change in the shape's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub by: Affine2,
    /// The clockwise degrees of a turn, which may be more than `by` can tell.
    pub degrees: f32,
}

fn about(center: Vec2, by: Affine2) -> Affine2 {
    Affine2::from_translation(center) * by * Affine2::from_translation(-center)
}

impl Motion {
    pub fn shift(by: Vec2) -> Self {
        Self { by: Affine2::from_translation(by), degrees: 0.0 }
    }

    pub fn turn(center: Vec2, degrees: f32) -> Self {
        Self { by: about(center, Affine2::from_angle(degrees.to_radians())), degrees }
    }

    /// Along the axes of a frame, about a point in it.
    pub fn stretch(to_world: Affine2, center: Vec2, factors: Vec2) -> Self {
        Self { by: to_world * about(center, Affine2::from_scale(factors)) * inverse(to_world), degrees: 0.0 }
    }

    /// As seen from coordinates that `to_world` takes to the shape's.
    pub fn within(self, to_world: Affine2) -> Affine2 {
        let local = inverse(to_world) * self.by * to_world;
        if self.by.matrix2 == Mat2::IDENTITY {
            Affine2::from_translation(inverse(to_world).matrix2 * self.by.translation)
        } else {
            local
        }
    }

    /// What becomes of a transform inside `carrier`. Numbers that it need not change stay exactly as they are.
    fn of_transform(self, old: Transform, carrier: Affine2, unit: f32) -> Transform {
        let (local, mut new) = (self.within(carrier), old);
        if self.degrees != 0.0 {
            new.rotation =
                tidy(Vec2::X * (old.rotation + self.degrees * carrier.matrix2.determinant().signum()), 0.1).x;
        } else if self.by.matrix2 != Mat2::IDENTITY {
            new = with_matrix(old, local.matrix2 * old.to_affine().matrix2);
        }
        let (position, unit) = (local.transform_point2(old.position + old.origin) - old.origin, unit / zoom(carrier));
        new.position = Vec2::select(
            (position - old.position).abs().cmplt(Vec2::splat(0.01 * unit)),
            old.position,
            tidy(position, 0.1 * unit),
        );
        new
    }

    /// `unit` is a length that is too small to see.
    pub fn apply(self, shape: &mut Shape, stance: &Stance, selection: &Selection, unit: f32) -> Result<()> {
        match selection {
            Selection::Vertices(_, places) if places.is_empty() => Ok(()),
            Selection::Vertices(owner, places) => {
                let (frame, world) = (Aim::new(shape, stance, *owner)?.figure(shape, *owner)?, stance.world(*owner));
                vertices::transform(
                    &mut figure_mut(shape, *owner, frame).parts,
                    places,
                    self.within(world),
                    unit / zoom(world),
                );
                Ok(())
            }
            Selection::Layers(groups) => stance.roots(groups).into_iter().try_for_each(|index| {
                let group = &shape.groups[index];
                let (old, carrier) = (group.transform_at(stance.at(shape, Some(index))), stance.world(group.carrier()));
                set_transform(shape, stance, index, self.of_transform(old, carrier, unit))
            }),
        }
    }
}

/// `old` with the linear part `matrix`, and with the same rotation if that can do.
fn with_matrix(old: Transform, matrix: Mat2) -> Transform {
    let unturned = Mat2::from_angle(-old.rotation.to_radians()) * matrix;
    let mut new = Transform::from_affine(Affine2::from_mat2(matrix));
    if unturned.x_axis.y.abs() <= 1e-4 * unturned.x_axis.x.abs() {
        let skew = (unturned.y_axis.x / unturned.y_axis.y).atan().to_degrees();
        new =
            Transform { scale: unturned.diagonal(), skew: Vec2::X * if skew.is_finite() { skew } else { 0.0 }, ..old };
    }
    let kept = |old: Vec2, new: Vec2, unit: f32| {
        Vec2::select((new - old).abs().cmplt(Vec2::splat(0.1 * unit)), old, tidy(new, unit))
    };
    let scale = kept(old.scale, new.scale, 1e-3 * new.scale.abs().max_element().min(1.0));
    let rotation = kept(Vec2::X * old.rotation, Vec2::X * new.rotation, 0.01).x;
    Transform { scale, rotation, skew: kept(old.skew, new.skew, 0.01), ..old }
}

/// Keys those numbers of a group's transform that differ from what they are now.
pub fn set_transform(shape: &mut Shape, stance: &Stance, group: usize, new: Transform) -> Result<()> {
    let old = shape.groups[group].transform_at(stance.at(shape, Some(group)));
    if old == new {
        return Ok(());
    }
    let aim = Aim::new(shape, stance, Some(group))?;
    let numbers = |own: Transform| {
        [own.position, Vec2::X * own.rotation, own.scale, own.skew].map(|pair| Channel::value(&pair.to_array()))
    };
    let properties = [Property::Position, Property::Rotation, Property::Scale, Property::Skew];
    let mut changes = properties.into_iter().zip(numbers(old).into_iter().zip(numbers(new)));
    changes.try_for_each(|(property, (old, new))| aim.set(&mut shape.groups[group], property, old, new))
}

/// Adds `by` to each keyframe of a pair of numbers, and of its halves.
fn offset(group: &mut Group, [pair, halves @ ..]: [Property; 3], by: Vec2) {
    if by != Vec2::ZERO && group.channel(pair).is_none() {
        group.set(Channel::still(pair, &[]));
    }
    for channel in &mut group.channels {
        let half =
            || halves.iter().position(|half| *half == channel.property).map_or(Vec2::ZERO, |axis| Vec2::X * by[axis]);
        let by = if channel.property == pair { by } else { half() };
        channel
            .keys
            .values_mut()
            .filter(|_| by != Vec2::ZERO)
            .for_each(|own| *own = ((*own + Vec4::new(by.x, by.y, 0.0, 0.0)) * 1e4).round() / 1e4);
    }
}

/// Has a group turn about `to`, in the shape's coordinates, and leaves it where it is now.
pub fn set_pivot(shape: &mut Shape, stance: &Stance, index: usize, to: Vec2, unit: f32) {
    let (old, world) = (shape.groups[index].transform_at(stance.at(shape, Some(index))), stance.world(Some(index)));
    let by = tidy(inverse(world).transform_point2(to), unit / zoom(world)) - old.origin;
    let group = &mut shape.groups[index];
    offset(group, [Property::Origin; 3], by);
    offset(group, [Property::Position, Property::X, Property::Y], old.to_affine().matrix2 * by - by);
}

/// Leaves a group where it is as its carrier changes. One whose transform has keyframes is only shifted.
pub fn carry_over(shape: &mut Shape, stance: &Stance, index: usize, carrier: Affine2) {
    let (old, was) =
        (shape.groups[index].transform_at(stance.at(shape, Some(index))), stance.world(shape.groups[index].carrier()));
    let (change, group) = (inverse(carrier) * was, &mut shape.groups[index]);
    if change.abs_diff_eq(Affine2::IDENTITY, 1e-6) {
        return;
    }
    let position = change.transform_point2(old.position + old.origin) - old.origin;
    if group.channels.iter().all(|channel| !channel.property.is_transform() || channel.keys.is_still()) {
        group.set_transform(Transform {
            position: tidy(position, 1e-4),
            ..with_matrix(old, change.matrix2 * old.to_affine().matrix2)
        });
    } else {
        offset(group, [Property::Position, Property::X, Property::Y], position - old.position);
    }
}

/// How to line things up along an axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrangement {
    /// At this share of their common bounds.
    Align(f32),
    /// With equal gaps.
    Distribute,
}

/// Lines up the selected layers, or else the selected parts, or else the vertices of one part.
pub fn arrange(
    shape: &mut Shape,
    stance: &Stance,
    selection: &Selection,
    axis: usize,
    how: Arrangement,
    unit: f32,
) -> Result<()> {
    let mut items: Vec<_> = match selection {
        Selection::Layers(groups) => stance
            .roots(groups)
            .into_iter()
            .map(|group| (stance.bounds(shape, group, Affine2::IDENTITY), Selection::layer(group)))
            .collect(),
        Selection::Vertices(owner, places) => {
            let (figure, is_one_part) = (stance.rough_figure(shape, *owner), vertices::parts_of(places).len() == 1);
            let item = |places: &[_]| {
                let places = Places::from_iter(places.iter().copied());
                (
                    transformed(vertices::bounds(&figure, &places), stance.world(*owner)),
                    Selection::Vertices(*owner, places),
                )
            };
            Vec::from_iter(places.iter().copied()).chunk_by(|a, b| a[0] == b[0] && !is_one_part).map(item).collect()
        }
    };
    items.retain(|(bounds, _)| !bounds.is_empty());
    items.sort_by(|a, b| a.0.center()[axis].total_cmp(&b.0.center()[axis]));
    let all = items.iter().map(|(bounds, _)| *bounds).fold(Rect::EMPTY, Rect::union);
    let room = all.size()[axis] - items.iter().map(|(bounds, _)| bounds.size()[axis]).sum::<f32>();
    let (gap, mut next) = (room / (items.len().max(2) - 1) as f32, all.min[axis]);
    items.into_iter().try_for_each(|(own, item)| {
        let start = match how {
            Arrangement::Align(share) => all.min[axis] + share * (all.size() - own.size())[axis],
            Arrangement::Distribute => next,
        };
        next += own.size()[axis] + gap;
        Motion::shift(Vec2::AXES[axis] * (start - own.min[axis])).apply(shape, stance, &item, unit)
    })
}
