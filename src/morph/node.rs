//! One group, made ready to be posed for many instances in every frame.

use std::sync::OnceLock;

use super::leaf::Leaf;
use crate::color::Color;
use crate::geom::{Affine2, Contour, Rect, Vec2};
use crate::keyframes::Keyed;
use crate::shape::{
    Blend, Channel, Figure, Group, Material, Paint, Pairing, Part, Property, Settings, Style, Transform, Trim,
};

/// Where among an instance's values a group's two parameters are.
pub type Slots = [u32; 2];

/// Nodes are listed in painter's order, and name each other by their places in that list.
pub struct Node {
    /// Its index in the shape.
    pub group: usize,
    /// The place after its last descendant.
    pub end: usize,
    pub slots: Slots,
    /// The slot that its range is of, and that range, unless it is always drawn.
    pub gate: Option<(u32, [f32; 2])>,
    pub hidden: bool,
    /// False also if an ancestor does not collide.
    pub collides: bool,
    /// The nearest node with an id, among itself and its ancestors.
    pub named: Option<usize>,
    pub frame: Frame,
    /// `None` if it has no parts of its own.
    pub leaf: Option<Leaf>,
    pub restyle: Option<Box<Restyle>>,
    pub effects: Option<Box<Effects>>,
    /// Its outline, if all that it and its children ever hold is one upright rectangle.
    pub rectangle: Option<Rect>,
}

/// A group's transform: one that never changes, within the nearest one that does.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub joint: Option<u32>,
    pub offset: Affine2,
}

/// A transform that changes.
pub struct Joint {
    pub within: Frame,
    pub slots: Slots,
    pub transform: Varying<Transform>,
    /// The slot of the turns that it has spun by.
    pub spin: Option<u32>,
}

/// A value with its still channels already set, and those that move.
#[derive(Default)]
pub struct Varying<T> {
    pub still: T,
    pub moving: Vec<Channel>,
}

/// What a group changes about each of its own parts.
pub struct Restyle {
    pub settings: Varying<Settings>,
    /// Each track's fill is a paint. There are several where two kinds cross-fade.
    pub fill: Option<Leaf>,
    pub border: Option<Leaf>,
}

/// What a group does to its whole picture.
#[derive(Default)]
pub struct Effects {
    pub settings: Varying<Settings>,
    pub clip: Option<Source>,
    pub mask: Option<Source>,
    pub masks_by_luminance: bool,
    pub blend: Blend,
    pub isolated: bool,
    /// With the bounds that it is laid over, once those are known.
    pub material: Option<(Material, OnceLock<Rect>)>,
}

/// A node that clips or masks.
#[derive(Clone, Copy)]
pub struct Source {
    pub node: usize,
    /// Whether it is an ancestor, so that only its own parts count.
    pub is_ancestor: bool,
    pub inverted: bool,
}

pub trait Settable: Copy + Default {
    fn set(&mut self, property: Property, value: glam::Vec4);
}

impl Settable for Transform {
    #[inline(always)]
    fn set(&mut self, property: Property, value: glam::Vec4) {
        Self::set(self, property, value);
    }
}

impl Settable for Settings {
    #[inline(always)]
    fn set(&mut self, property: Property, value: glam::Vec4) {
        Self::set(self, property, value);
    }
}

impl<T: Settable> Varying<T> {
    /// From those of a group's channels that are `wanted`.
    pub fn of(group: &Group, wanted: impl Fn(Property) -> bool) -> Self {
        let mut own = Self { still: T::default(), moving: Vec::new() };
        for channel in group.channels.iter().filter(|channel| wanted(channel.property)) {
            let is_half = matches!(
                channel.property,
                Property::X
                    | Property::Y
                    | Property::ScaleX
                    | Property::ScaleY
                    | Property::TrimStart
                    | Property::TrimEnd
            );
            // A half must still win over a whole that moves.
            if channel.keys.is_still() && (own.moving.is_empty() || !is_half) {
                own.still.set(channel.property, *channel.keys.first());
            } else {
                own.moving.push(channel.clone());
            }
        }
        own
    }

    #[inline(always)]
    pub fn at(&self, at: Vec2) -> T {
        let mut value = self.still;
        for channel in &self.moving {
            value.set(channel.property, channel.at(at));
        }
        value
    }
}

impl Effects {
    /// Whether it is one that acts on a group's whole picture.
    pub fn sets(property: Property) -> bool {
        (Property::Opacity..=Property::ShadowColor).contains(&property)
    }
}

impl Restyle {
    /// Whether it is one that a group sets on each of its own parts.
    pub fn sets(property: Property) -> bool {
        (Property::FillOpacity..=Property::CopySpread).contains(&property)
    }

    fn is_needed(group: &Group) -> bool {
        group.fill.is_some()
            || group.border.is_some()
            || group.channels.iter().any(|channel| Self::sets(channel.property))
    }

    pub fn of(group: &Group) -> Option<Box<Self>> {
        let color_space = group.figures.values().flat_map(|figure| &figure.parts).next()?.style.color_space;
        let swatch = |paint: &Option<Paint>| {
            let style = Style { fill: paint.clone(), color_space, ..Style::default() };
            let contours = vec![Contour::through([Vec2::ZERO], true)];
            Figure::new(vec![Part { contours, style, pairing: Some(Pairing::Index), ..Part::default() }])
        };
        let [fill, border] =
            [&group.fill, &group.border].map(|paints| Some(Leaf::new(paints.as_ref()?.map(swatch), false)));
        Self::is_needed(group).then(|| Box::new(Self { settings: Varying::of(group, Self::sets), fill, border }))
    }
}

/// A group's figures, with a stand-in for each paint and width that will be set from outside. Each stand-in
/// needs as much from a back end as anything that may replace it.
pub fn leaf(group: &Group, clips: bool) -> Option<Leaf> {
    group.figures.values().find(|figure| !figure.parts.is_empty())?;
    let stand_in = |paints: &Keyed<Option<Paint>>, opacity| {
        let is_opaque = |paint: &Option<Paint>| paint.as_ref().is_some_and(Paint::is_opaque);
        let is_opaque = paints.values().all(is_opaque) && group.channel(opacity).is_none();
        Paint::Solid(Color::WHITE.faded(if is_opaque { 1.0 } else { 0.5 }))
    };
    let fill = group.fill.as_ref().map(|paints| stand_in(paints, Property::FillOpacity));
    let border = group.border.as_ref().map(|paints| stand_in(paints, Property::BorderOpacity));
    let widths = group.channel(Property::BorderWidth).map(|widths| widths.keys.values().map(|width| width.x));
    // Twice the range leaves room for overshoot.
    let widest =
        widths.map(|widths| 2.0 * widths.clone().fold(0.0, f32::max) - widths.fold(f32::MAX, f32::min).max(0.0));
    let mut figures = group.figures.clone();
    for Part { style, .. } in figures.values_mut().flat_map(|figure| &mut figure.parts) {
        style.fill = fill.clone().or(style.fill.take()).or(clips.then_some(Paint::Solid(Color::TRANSPARENT)));
        style.border = border.clone().or(style.border.take());
        style.stroke.width = widest.unwrap_or(style.stroke.width);
        style.trim = stand_in_trim(group, style.trim);
    }
    let mut leaf = Leaf::new(figures, widest.is_some());
    if let Leaf::Line(line) = &mut leaf {
        line.keeps_parts = Restyle::is_needed(group);
    }
    Some(leaf)
}

/// A whole lap of offset draws the same, and tells pairing that the group's trim needs the outline's start kept.
pub fn stand_in_trim(group: &Group, own: Trim) -> Trim {
    let is_trimmed =
        group.channels.iter().any(|channel| (Property::Trim..=Property::TrimOffset).contains(&channel.property));
    if is_trimmed && own == Trim::WHOLE { Trim { offset: 1.0, ..own } } else { own }
}

/// The outline of a group's own parts, if that is always one upright rectangle.
pub fn rectangle(group: &Group) -> Option<Rect> {
    let figure = Some(group.figures.first()).filter(|figure| group.figures.is_still() && figure.copies.count == 0.0)?;
    let [part] = &figure.parts[..] else { return None };
    let [contour] = &part.contours[..] else { return None };
    let [a, b, c, d] = &contour.vertices[..] else { return None };
    let is_upright = [[a, b], [b, c], [c, d], [d, a]]
        .iter()
        .all(|[from, to]| from.is_straight() && (from.at.x == to.at.x) != (from.at.y == to.at.y));
    let is_whole =
        part.style.trim == Trim::WHOLE && group.channels.iter().all(|channel| channel.property.is_transform());
    (is_upright && is_whole && a.at.cmpne(c.at).all() && b.at.cmpne(d.at).all() && part.style.opacity > 0.0)
        .then(|| contour.bounds())
}
