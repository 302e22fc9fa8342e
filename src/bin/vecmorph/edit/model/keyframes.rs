//! The keyframes of a layer or of a sound: finding them, blending them and moving them.

use std::borrow::Cow;

use smallvec::SmallVec;
use vecmorph::keyframes::{ControlPoint, Ease, Grid, Keyed, Keyframes, mix};
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Group, NamedParameter, Paint, Pairing, Part, PartKind, Trim};

use super::{Owner, bounds_of, tidier, values, with_figures};

/// Anchors that are nearer than this are one.
pub const NEAR: f32 = 1e-4;

/// A keyframe on a line or on a grid.
pub type Point<T> = ControlPoint<T, Vec2>;

/// A change to whatever keyframes are at one anchor.
#[derive(Clone, Debug)]
pub enum KeyEdit {
    Move { from: f64, to: f64 },
    Duplicate { from: f64, to: f64 },
    Delete(f64),
    Ease(f64, Ease),
}

impl KeyEdit {
    /// `get` and `set` are for an anchor's place along the strip. The last keyframe is never deleted.
    pub fn apply<T: Clone, N: Clone>(
        &self,
        points: &mut Vec<ControlPoint<T, N>>,
        get: impl Fn(&N) -> f64,
        set: impl Fn(&mut N, f64),
    ) {
        let (Self::Move { from: at, .. } | Self::Duplicate { from: at, .. } | Self::Delete(at) | Self::Ease(at, _)) =
            self;
        let is_there = |point: &ControlPoint<T, N>| (get(&point.at) - at).abs() < NEAR.into();
        match self {
            Self::Move { to, .. } => {
                points.iter_mut().filter(|own| is_there(own)).for_each(|own| set(&mut own.at, *to))
            }
            Self::Duplicate { to, .. } => {
                let mut copies: Vec<_> = points.iter().filter(|own| is_there(own)).cloned().collect();
                copies.iter_mut().for_each(|own| set(&mut own.at, *to));
                points.extend(copies);
            }
            Self::Delete(_) if points.iter().all(is_there) => {}
            Self::Delete(_) => points.retain(|own| !is_there(own)),
            Self::Ease(_, ease) => {
                points.iter_mut().filter(|own| is_there(own)).for_each(|own| own.ease = ease.clone())
            }
        }
    }
}

/// The parameters that `owner` follows.
pub fn axes(shape: &Shape, owner: Owner) -> (usize, Option<usize>) {
    owner.map_or((0, None), |group| (shape.groups[group].parameter, shape.groups[group].second_parameter))
}

/// Which of those `parameter` is.
pub fn axis_of(shape: &Shape, owner: Owner, parameter: usize) -> Option<usize> {
    let (first, second) = axes(shape, owner);
    [Some(first), second].iter().position(|own| *own == Some(parameter))
}

pub fn listed<T: Clone>(keyed: &Keyed<T>) -> Vec<Point<T>> {
    keyed.points().map(|(at, ease, value)| Point { at, ease: ease.clone(), value: value.clone() }).collect()
}

/// `None` if there are no points, or too many.
pub fn keyed<T>(points: Vec<Point<T>>, is_grid: bool) -> Option<Keyed<T>> {
    if is_grid && points.len() > 1 {
        return Grid::new(points).map(|grid| Keyed::Grid(grid.into()));
    }
    let line = points.into_iter().map(|Point { at, ease, value }| ControlPoint { at: at.x, ease, value });
    Keyframes::new(line.collect()).map(Keyed::Line)
}

fn stops<T>(keyed: &Keyed<T>) -> impl Iterator<Item = (Vec2, &Ease)> {
    keyed.points().map(|(at, ease, _)| (at, ease)).filter(|_| !keyed.is_still())
}

/// The anchors and easings of every key of `owner` that changes.
pub fn all_stops(shape: &Shape, owner: Owner) -> Vec<(Vec2, &Ease)> {
    let Some(group) = owner.map(|group| &shape.groups[group]) else {
        let points = shape.points.points().iter().filter(|_| shape.points != Shape::default().points);
        return points.map(|point| (Vec2::X * point.at, &point.ease)).collect();
    };
    let paints = [&group.fill, &group.border].into_iter().flatten().flat_map(stops);
    stops(&group.figures).chain(paints).chain(group.channels.iter().flat_map(|channel| stops(&channel.keys))).collect()
}

/// Those of all `owners` along a parameter, in order and each once.
pub fn anchors(shape: &Shape, owners: &[Owner], parameter: usize) -> Vec<(f64, Ease)> {
    let mut anchors = Vec::new();
    for (owner, axis) in owners.iter().filter_map(|owner| Some((*owner, axis_of(shape, *owner, parameter)?))) {
        anchors.extend(all_stops(shape, owner).into_iter().map(|(at, ease)| (f64::from(at[axis]), ease)));
    }
    anchors.sort_by(|a, b| a.0.total_cmp(&b.0));
    anchors.dedup_by(|next, first| next.0 - first.0 < NEAR.into());
    anchors.into_iter().map(|(at, ease)| (at, ease.clone())).collect()
}

/// Has `edit` change the keyframes of each key of `owner` that has several. It sees each value as its index.
pub fn retime(shape: &mut Shape, owner: Owner, edit: impl Fn(&mut Vec<Point<usize>>)) {
    fn one<T: Clone>(own: &mut Keyed<T>, is_grid: bool, edit: impl Fn(&mut Vec<Point<usize>>)) -> Option<Keyed<usize>> {
        let mut indices = 0..;
        let mut points = listed(&own.map(|_| indices.next().unwrap_or_default()));
        edit(&mut points);
        let (new, old): (_, Vec<_>) = (keyed(points, is_grid)?, own.values().collect());
        *own = new.map(|index| old[*index].clone());
        Some(new)
    }
    let is_grid = axes(shape, owner).1.is_some();
    with_figures(shape, owner, |own| (owner.is_none() || !own.is_still()).then(|| one(own, is_grid, &edit)));
    let Some(Group { fill, border, channels, .. }) = owner.map(|group| &mut shape.groups[group]) else { return };
    [fill, border].into_iter().flatten().filter(|own| !own.is_still()).for_each(|own| _ = one(own, is_grid, &edit));
    for channel in channels.iter_mut().filter(|channel| !channel.keys.is_still()) {
        if let Some(order) = one(&mut channel.keys, is_grid, &edit).filter(|_| !channel.curves.is_empty()) {
            channel.curves = order.values().map(|old| channel.curves.get(*old).copied().unwrap_or_default()).collect();
        }
    }
}

pub fn edit(shape: &mut Shape, owners: &[Owner], parameter: usize, edit: &KeyEdit) {
    for owner in owners {
        if let Some(axis) = axis_of(shape, *owner, parameter).filter(|_| !all_stops(shape, *owner).is_empty()) {
            retime(shape, *owner, |points| edit.apply(points, |at| at[axis].into(), |at, to| at[axis] = to as f32));
        }
    }
}

/// The keyframes that `keyed` blends at `at`, each with its share, the greatest first.
pub fn shares_of<T>(keyed: &Keyed<T>, at: Vec2) -> Vec<(usize, f32)> {
    match keyed {
        Keyed::Line(line) => ranked(on_line(line.reach(at.x))),
        Keyed::Grid(grid) => {
            let (cell, mut shares) = (grid.locate(at), vec![0.0; grid.points().len()]);
            for (node, share) in cell.nodes.into_iter().zip(cell.shares()) {
                grid.nodes()[node].iter().for_each(|(point, own)| shares[*point] += own * share);
            }
            ranked(shares.into_iter().enumerate())
        }
    }
}

fn on_line(place: vecmorph::keyframes::Place) -> [(usize, f32); 2] {
    [(place.index, 1.0 - place.weight), (place.index + 1, place.weight)]
}

fn ranked(shares: impl IntoIterator<Item = (usize, f32)>) -> Vec<(usize, f32)> {
    let mut shares: Vec<_> = shares.into_iter().filter(|(_, share)| share.abs() > 1e-5).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}

pub fn shares(shape: &Shape, owner: Owner, at: Vec2) -> Vec<(usize, f32)> {
    match owner {
        Some(group) => shares_of(&shape.groups[group].figures, at),
        None => ranked(on_line(shape.points.locate(at.x))),
    }
}

/// Whether a part is a mesh, and how many vertices each of its contours has. Only parts that agree in this can
/// pair by index.
pub fn structure(part: &Part) -> (bool, SmallVec<[usize; 4]>) {
    (part.kind == PartKind::Triangles, part.contours.iter().map(|contour| contour.vertices.len()).collect())
}

/// Whether each vertex of one simply goes to the same vertex of the other.
pub fn pairs_plainly(a: &Figure, b: &Figure) -> bool {
    let by_index = |part: &Part| {
        part.pairing.map_or(part.kind != PartKind::Path && part.pins.is_empty(), |own| own == Pairing::Index)
    };
    a.parts.len() == b.parts.len()
        && a.parts
            .iter()
            .zip(&b.parts)
            .all(|(a, b)| a.id == b.id && by_index(a) && by_index(b) && structure(a) == structure(b))
}

/// `from` with `share` of the way to `to`, as near as a paint can hold that.
pub fn mixed_paint(from: &Option<Paint>, to: &Option<Paint>, share: f32) -> Option<Paint> {
    let color = |from, to| Color::from(mix::<Color, f32>(from, to, share.clamp(0.0, 1.0)).to_bytes());
    match (from, to) {
        (Some(Paint::Solid(own)), Some(Paint::Solid(other))) if own != other => Some(Paint::Solid(color(*own, *other))),
        (Some(Paint::Gradient(own)), Some(Paint::Gradient(other)))
            if own.stops.len() == other.stops.len() && own != other =>
        {
            let mut own = own.clone();
            (own.start, own.end) = (mix(own.start, other.start, share), mix(own.end, other.end, share));
            own.radius = mix(own.radius, other.radius, share).max(0.0);
            own.stops.iter_mut().zip(&other.stops).for_each(|(own, other)| own.color = color(own.color, other.color));
            Some(Paint::Gradient(own))
        }
        _ => from.clone(),
    }
}

/// What `owner` shows at `at`, if that is a keyframe or a blend of some that pair plainly.
pub fn plain_blend(shape: &Shape, owner: Owner, at: Vec2) -> Option<Cow<'_, Figure>> {
    if let Some(figures) = owner.map(|group| &shape.groups[group].figures).filter(|figures| figures.is_still()) {
        return Some(Cow::Borrowed(figures.first()));
    }
    let (figures, shares) = (values(shape, owner), shares(shape, owner, at));
    let (mut blend, mut total) = (Cow::Borrowed(figures[shares[0].0]), shares[0].1);
    for (other, share) in shares[1..].iter().map(|(frame, share)| (figures[*frame], share)) {
        pairs_plainly(&blend, other).then_some(())?;
        total += share;
        let (blend, share) = (blend.to_mut(), share / total);
        let number = |own: &mut f32, other: f32| *own = (mix(*own, other, share.clamp(0.0, 1.0)) * 1e4).round() / 1e4;
        number(&mut blend.copies.count, other.copies.count);
        number(&mut blend.copies.scale, other.copies.scale);
        number(&mut blend.copies.spread, other.copies.spread);
        number(&mut blend.spin, other.spin);
        for (own, other) in blend.parts.iter_mut().zip(&other.parts) {
            own.vertices_mut().zip(other.vertices()).for_each(|(own, other)| *own = mix(*own, *other, share));
            let (own, other) = (&mut own.style, &other.style);
            (own.fill, own.border) =
                (mixed_paint(&own.fill, &other.fill, share), mixed_paint(&own.border, &other.border, share));
            number(&mut own.stroke.width, other.stroke.width);
            number(&mut own.opacity, other.opacity);
            number(&mut own.trim.start, other.trim.start);
            number(&mut own.trim.end, other.trim.end);
            number(&mut own.trim.offset, other.trim.offset);
        }
    }
    Some(blend)
}

/// The blend at `at` as a keyframe: without what is invisible, and with tidy numbers.
pub fn captured(shape: &Shape, owner: Owner, at: Vec2) -> Figure {
    let mut figure = match plain_blend(shape, owner, at) {
        Some(Cow::Borrowed(same)) => return same.clone(),
        Some(Cow::Owned(blend)) => blend,
        None => paired_blend(shape, owner, at),
    };
    let size = bounds_of(&figure.parts).size().max_element();
    let tidy = tidier(1e-4 * size.max(1e-6));
    figure.parts.iter_mut().flat_map(Part::vertices_mut).for_each(|vertex| vertex.at = tidy(vertex.at));
    figure
}

fn paired_blend(shape: &Shape, owner: Owner, at: Vec2) -> Figure {
    let nearest = values(shape, owner)[shares(shape, owner, at)[0].0];
    let mut alone = match owner.map(|group| shape.groups[group].figures.clone()) {
        None => Shape::from(shape.points.clone()),
        Some(Keyed::Line(line)) => Shape::from(line),
        Some(mut figures) => {
            figures.values_mut().for_each(|figure| figure.copies = Default::default());
            let second = NamedParameter { default: at.y, ..NamedParameter::new("y") };
            let groups = vec![Group { figures, second_parameter: Some(1), ..Group::default() }];
            Shape { groups, parameters: vec![NamedParameter::new("t"), second], ..Shape::default() }
        }
    };
    // A blend's outlines would be cut by their trims for good.
    alone.parts_mut().for_each(|part| part.style.trim = Trim::WHOLE);
    let (is_grid, mut figure) = (!alone.groups.is_empty(), Morph::new(alone).figure(at.x));
    figure.parts.retain(|part| part.style.opacity > 0.0 && part.vertex_count() > 0);
    figure.parts.iter_mut().zip(&nearest.parts).for_each(|(own, nearest)| own.style.trim = nearest.style.trim);
    for paint in figure.parts.iter_mut().flat_map(|part| [&mut part.style.fill, &mut part.style.border]) {
        if let Some(Paint::Solid(color)) = paint {
            *color = color.to_bytes().into();
        }
    }
    Figure { copies: if is_grid { nearest.copies } else { figure.copies }, ..figure }
}
