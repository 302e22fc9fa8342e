//! Writes a morph's pairing out, as groups whose figures have one structure and pair by index.

use std::f32::consts::PI;

use super::ids::UniqueIds;
use super::leaf::Leaf;
use super::line::Line;
use super::node::{self, Restyle};
use super::plan::Plan;
use super::rig::Rig;
use super::turn::Turn;
use super::{join, parts, styles};
use crate::geom::Vec2;
use crate::keyframes::{ControlPoint, Ease, Keyed, Keyframes, mix};
use crate::shape::{Channel, Figure, Group, Pairing, Part, Property, Shape};

/// `shape` with the figures of each leaf that needs it moved into groups of their own, one or more for each segment.
pub fn shape(shape: &Shape, rig: &Rig) -> Shape {
    let (mut paired, mut added) = (shape.clone(), Vec::new());
    if !is_explicit(shape.points.values()) {
        let line = if rig.own.shapes.len() == 1 { &rig.own } else { &Line::new(vec![shape.points.clone()], false) };
        let mut ids = UniqueIds::default();
        shape.groups.iter().flat_map(|group| &group.id).for_each(|id| _ = ids.claim(id));
        added = segments(line, &Group::default(), true);
        added.iter_mut().for_each(|group| group.id = group.id.take().map(|id| ids.claim(&id)));
        paired.points.values_mut().for_each(|figure| *figure = Figure { spin: figure.spin, ..Figure::default() });
        if shape.points.values().all(|figure| figure.spin == 0.0) {
            paired.points = Keyframes::still(Figure::default());
        }
    }
    for (place, node) in rig.nodes.iter().enumerate() {
        let children = make_explicit(&mut paired.groups[node.group], node.leaf.as_ref());
        let mut parent = Some(node.group);
        // A descendant that the group clips sees only its own parts, so those are kept together.
        for inner in rig.nodes[place + 1..node.end].iter().take_while(|_| !children.is_empty()) {
            let Group { clip, mask, .. } = &mut paired.groups[inner.group];
            for matte in [clip, mask].into_iter().flatten().filter(|matte| matte.group == node.group) {
                if parent == Some(node.group) {
                    added.push(Group { parent, ..Group::default() });
                    parent = Some(shape.groups.len() + added.len() - 1);
                }
                matte.group = parent.unwrap_or(matte.group);
            }
        }
        added.extend(children.into_iter().map(|child| Group { parent, id: None, ..child }));
    }
    // The new groups are listed first, so that they are drawn before their siblings.
    let (count, total) = (added.len(), added.len() + shape.groups.len());
    paired.groups.splice(..0, added);
    paired.groups.iter_mut().flat_map(Group::links_mut).for_each(|link| *link = (*link + count) % total);
    paired
}

pub fn is_automatic(shape: &Shape) -> bool {
    let is_listed =
        |figure: &Figure| figure.parts.iter().all(|part| part.pairing == Some(Pairing::Index) || !part.pins.is_empty());
    let is_open = |(a, b): (&Figure, &Figure)| a != b && !parts::all_by_index(a, b) && !(is_listed(a) && is_listed(b));
    let of_groups = shape.groups.iter().flat_map(|group| group.figures.values().zip(group.figures.values().skip(1)));
    shape.points.values().zip(shape.points.values().skip(1)).chain(of_groups).any(is_open)
}

/// Whether the figures pair as they are listed, with nothing added to either.
fn is_explicit<'a>(figures: impl Iterator<Item = &'a Figure> + Clone) -> bool {
    figures.clone().zip(figures.skip(1)).all(|(a, b)| {
        let is_alike = |(a, b): (&Part, &Part)| {
            let form = |part: &Part| Vec::from_iter(part.contours.iter().map(|own| (own.vertices.len(), own.closed)));
            a.kind == b.kind && form(a) == form(b) && styles::are_alike(a, b)
        };
        parts::all_by_index(a, b) && a.parts.iter().zip(&b.parts).all(is_alike)
    })
}

/// Gives the children that take over the figures of `own`, if it needs any.
fn make_explicit(own: &mut Group, leaf: Option<&Leaf>) -> Vec<Group> {
    if is_explicit(own.figures.values()) {
        return Vec::new();
    }
    let group = &own.clone();
    let mut given = group.figures.clone();
    given
        .values_mut()
        .flat_map(|figure| &mut figure.parts)
        .for_each(|part| part.style.trim = node::stand_in_trim(group, part.style.trim));
    let line = match (&given, leaf) {
        (Keyed::Grid(_), _) => {
            let mut figures = figures(&[&join::chain(given.values().map(Plan::still))]).into_iter();
            own.figures.values_mut().zip(&mut figures).for_each(|(own, paired)| *own = paired);
            return Vec::new();
        }
        // The leaf's own figures may have stand-ins for paints.
        (Keyed::Line(line), Some(Leaf::Line(made))) if made.shapes[0] != *line => &made.with_figures(line.clone()),
        (_, Some(Leaf::Line(made))) => made,
        _ => return Vec::new(),
    };
    let (fill, border, channels) =
        (own.fill.take(), own.border.take(), own.channels.extract_if(.., |own| Restyle::sets(own.property)).collect());
    let template = Group {
        parameter: group.parameter,
        second_parameter: group.second_parameter,
        fill,
        border,
        channels,
        ..Group::default()
    };
    if group.channel(Property::Spin).is_none() && group.figures.values().any(|figure| figure.spin != 0.0) {
        own.set(Channel::new(Property::Spin, group.figures.map(|figure| Channel::value(&[figure.spin]))));
    }
    own.figures = Keyed::still(Figure::default());
    segments(line, &template, false)
}

/// The groups of each segment of `line`. The easings of a shape's own points are `clamped`.
fn segments(line: &Line, template: &Group, is_clamped: bool) -> Vec<Group> {
    let (points, mut groups) = (line.shapes[0].points(), Vec::new());
    for (index, ends) in points.windows(2).enumerate() {
        let range =
            [if index == 0 { 0.0 } else { ends[0].at }, if index + 2 == points.len() { 1.0 } else { ends[1].at }];
        let segment = Segment { anchors: [ends[0].at, ends[1].at], ease: &ends[0].ease, is_clamped };
        let template = Group { range, id: Some(format!("morph{}", index + 1)), ..template.clone() };
        let plan = line.between(index);
        match &plan.movers {
            Some((movers, _)) => groups.extend(movers.iter().map(|mover| {
                segment.group(&template, &mover.weights, figures(&mover.plans.iter().collect::<Vec<_>>()), mover.turn)
            })),
            None if ends[0].value == ends[1].value => {
                groups.push(Group { figures: Keyed::still(Figure { spin: 0.0, ..ends[0].value.clone() }), ..template });
            }
            None => groups.push(segment.group(&template, &[0.0, 1.0], figures(&[plan]), None)),
        }
    }
    groups.iter_mut().flat_map(|group| group.figures.values_mut()).for_each(|figure| figure.spin = 0.0);
    groups
}

struct Segment<'a> {
    anchors: [f32; 2],
    ease: &'a Ease,
    is_clamped: bool,
}

impl Segment<'_> {
    fn group(&self, template: &Group, weights: &[f32], figures: Vec<Figure>, turn: Option<Turn>) -> Group {
        // One easing spans several keys, or is clamped, by way of the group's time.
        let is_timed = *self.ease != Ease::Linear && (weights.len() > 2 || self.is_clamped && self.ease.overshoots());
        let own = if is_timed { &Segment { anchors: [0.0, 1.0], ease: &Ease::Linear, ..*self } } else { self };
        let mut group = Group { figures: own.keyed(weights, figures), ..template.clone() };
        let mut set = |segment: &Segment, property, end: Vec2| {
            let values = [Vec2::ZERO, end].map(|value| Channel::value(&value.to_array()));
            group.set(Channel::new(property, segment.keyed(&[0.0, 1.0], values.into())));
        };
        if is_timed {
            set(self, Property::Time, Vec2::X);
        }
        if let Some(turn) = turn {
            set(own, Property::Rotation, Vec2::X * (turn.angle * 180_000.0 / PI).round() / 1000.0);
            if turn.shift != Vec2::ZERO {
                set(own, Property::Position, turn.shift);
            }
            group.set(Channel::still(
                Property::Origin,
                &tidied(turn.origin, turn.origin.abs().max_element()).to_array(),
            ));
        }
        group
    }

    fn keyed<T>(&self, weights: &[f32], values: Vec<T>) -> Keyed<T> {
        let point = |(weight, value): (&f32, T)| match weight {
            1.0 => ControlPoint::new(self.anchors[1], value),
            _ => ControlPoint { at: mix(self.anchors[0], self.anchors[1], *weight), ease: self.ease.clone(), value },
        };
        Keyframes::new(weights.iter().zip(values).map(point).collect()).expect("a segment has two ends").into()
    }
}

/// A figure for each key of `plans`, each of which starts where the one before ends.
fn figures(plans: &[&Plan]) -> Vec<Figure> {
    let keys = plans
        .iter()
        .enumerate()
        .flat_map(|(index, plan)| (usize::from(index > 0)..plan.motions.len()).map(move |key| (plan, key)));
    let empty = |(plan, key): (&&Plan, usize)| Figure {
        parts: Vec::new(),
        copies: plan.motions[key].0,
        spin: plan.motions[key].1,
    };
    let (mut figures, mut ids) = (keys.clone().map(empty).collect::<Vec<_>>(), UniqueIds::default());
    for index in 0..plans[0].tracks.len() {
        for track in with_own_widths(keys.clone().map(|(plan, key)| plan.tracks[index].keys[key].clone()).collect()) {
            let id = track
                .iter()
                .find_map(|key| key.id.clone())
                .unwrap_or_else(|| format!("part{}", figures[0].parts.len() + 1));
            let id = Some(ids.claim(&id));
            for (figure, mut key) in figures.iter_mut().zip(track) {
                let size = key.bounds().min.abs().max(key.bounds().max.abs()).max_element();
                key.vertices_mut().for_each(|vertex| vertex.at = tidied(vertex.at, size));
                figure.parts.push(Part { id: id.clone(), pins: Vec::new(), pairing: Some(Pairing::Index), ..key });
            }
        }
    }
    figures
}

/// Makes round the coordinates that are so but for the noise of arithmetic on numbers of up to `size`.
fn tidied(point: Vec2, size: f32) -> Vec2 {
    let digits = 10f64.powi(3 - f64::from(size).clamp(1e-9, 1e9).log10().floor() as i32);
    let round = ((point.as_dvec2() * digits).round() / digits).as_vec2();
    Vec2::select((round - point).abs().cmple(Vec2::splat(1e-6 * size)), round, point)
}

/// A file gives a border one width, so contours that grow from nothing get borders of their own.
fn with_own_widths(mut keys: Vec<Part>) -> Vec<Vec<Part>> {
    let scales = |contour: usize| keys.iter().map(|key| key.contours[contour].width_scale).collect::<Vec<_>>();
    let scales: Vec<_> = (0..keys[0].contours.len()).map(scales).collect();
    keys.iter_mut().flat_map(|key| &mut key.contours).for_each(|contour| contour.width_scale = 1.0);
    if keys[0].style.border.is_none() || scales.iter().flatten().all(|scale| *scale == 1.0) {
        return vec![keys];
    }
    let mut tracks = Vec::from_iter(keys[0].style.fill.is_some().then(|| styles::only(&keys, true, false)));
    let mut done: Vec<&Vec<f32>> = Vec::new();
    for own in &scales {
        if done.contains(&own) {
            continue;
        }
        done.push(own);
        let mut borders = styles::only(&keys, false, true);
        for (key, scale) in borders.iter_mut().zip(own) {
            let mut is_own = scales.iter().map(|other| other == own);
            key.contours.retain(|_| is_own.next() == Some(true));
            key.style.stroke.width *= scale;
        }
        tracks.push(borders);
    }
    tracks
}
