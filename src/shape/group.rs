//! A small shape within a shape, with a transform and a place in a tree.

use super::channel::{Channel, Property, Settings, Transform};
use super::figure::{Figure, Part};
use super::paint::Paint;
use super::shader::Material;
use crate::geom::Vec2;
use crate::keyframes::Keyed;
use crate::source::toml::Keyword;

/// Parts that move, fade or are clipped together, with those of its children.
///
/// Groups name each other, and parameters, by their indices in the [`Shape`](super::Shape).
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// Its name.
    pub id: Option<String>,
    /// The group that it is drawn within, and so takes its transform, opacity and clip from.
    pub parent: Option<usize>,
    /// The group whose transform it takes instead of its parent's.
    pub attach: Option<usize>,
    /// What its control points are anchored along.
    pub parameter: usize,
    /// The second axis, if its control points form a grid.
    pub second_parameter: Option<usize>,
    /// It and its children are drawn from the first value of its parameter up to the second, which is
    /// itself left out unless it is 1.
    pub range: [f32; 2],
    /// Limits it to the outlines of another group, as if those were filled.
    pub clip: Option<Matte>,
    /// Limits it by the picture of another group.
    pub mask: Option<Matte>,
    /// Whether the mask's luminance counts as well as its alpha.
    pub masks_by_luminance: bool,
    /// Whether it and its children are left out, though they can clip and mask.
    pub hidden: bool,
    /// Whether it and its children have collision borders.
    pub collides: bool,
    /// How its picture is combined with what is under it.
    pub blend: Blend,
    /// Whether its children's blend modes see only the group's own picture.
    pub isolated: bool,
    /// Fills its parts and those of its children, but for those with materials of their own.
    pub material: Option<Material>,
    /// Its own parts, which are drawn before its children. Their copies do not include the children.
    pub figures: Keyed<Figure>,
    /// Replaces the fill of each of its own parts. A fill that changes just as they do belongs in them.
    pub fill: Option<Keyed<Option<Paint>>>,
    /// Likewise for their borders.
    pub border: Option<Keyed<Option<Paint>>>,
    /// At most one for each property. Where two set one number, the later wins.
    pub channels: Vec<Channel>,
}

/// The group that clips or masks another. Its children count too, unless the other is among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matte {
    /// Its index.
    pub group: usize,
    /// Whether what it covers is hidden, and the rest shown.
    pub inverted: bool,
}

/// How a picture is combined with what is under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blend {
    /// Covers it, by its alpha.
    #[default]
    Normal,
    /// Adds light to it.
    Additive,
    /// Darkens it, as ink does.
    Multiply,
    /// Lightens it, but never past white.
    Screen,
}

impl Keyword for Blend {
    const NAMES: &[(&str, Self)] = &[
        ("normal", Self::Normal),
        ("additive", Self::Additive),
        ("multiply", Self::Multiply),
        ("screen", Self::Screen),
    ];
}

impl Default for Group {
    fn default() -> Self {
        Self {
            id: None,
            parent: None,
            attach: None,
            parameter: 0,
            second_parameter: None,
            range: Self::ALWAYS,
            clip: None,
            mask: None,
            masks_by_luminance: false,
            hidden: false,
            collides: true,
            blend: Blend::Normal,
            isolated: false,
            material: None,
            figures: Keyed::still(Figure::default()),
            fill: None,
            border: None,
            channels: Vec::new(),
        }
    }
}

impl Group {
    /// The range of a group that is always drawn.
    pub const ALWAYS: [f32; 2] = [0.0, 1.0];

    /// A group of still `parts`.
    pub fn of(parts: Vec<Part>) -> Self {
        Self { figures: Keyed::still(Figure::new(parts)), ..Self::default() }
    }

    /// Its channel for `property`, if it has one.
    pub fn channel(&self, property: Property) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.property == property)
    }

    /// Adds `channel`, in place of any other for that property.
    pub fn set(&mut self, channel: Channel) {
        self.channels.retain(|own| own.property != channel.property);
        self.channels.insert(self.channels.partition_point(|own| own.property < channel.property), channel);
    }

    /// Gives it one transform for every parameter.
    pub fn set_transform(&mut self, transform: Transform) {
        self.channels.retain(|channel| !channel.property.is_transform());
        let numbers =
            |Transform { position, rotation, scale, skew, origin }| [position, Vec2::X * rotation, scale, skew, origin];
        let properties = [Property::Position, Property::Rotation, Property::Scale, Property::Skew, Property::Origin];
        for ((property, own), usual) in
            properties.into_iter().zip(numbers(transform)).zip(numbers(Transform::default()))
        {
            if own != usual {
                self.set(Channel::still(property, &own.to_array()));
            }
        }
    }

    /// Its transform where its parameters are `at`, without spin.
    pub fn transform_at(&self, at: Vec2) -> Transform {
        let mut transform = Transform::default();
        self.channels.iter().for_each(|channel| transform.set(channel.property, channel.at(at)));
        transform
    }

    /// Its other properties there.
    pub fn settings_at(&self, at: Vec2) -> Settings {
        let mut settings = Settings::PLAIN;
        self.channels.iter().for_each(|channel| settings.set(channel.property, channel.at(at)));
        settings
    }

    /// Whether it may have to be drawn as a picture of its own, or has a material.
    pub fn may_be_layer(&self) -> bool {
        let is_effect = |channel: &Channel| (Property::Opacity..=Property::ShadowColor).contains(&channel.property);
        self.mask.is_some()
            || self.blend != Blend::Normal
            || self.isolated
            || self.material.is_some()
            || self.channels.iter().any(is_effect)
    }

    /// The group whose transform it takes.
    pub fn carrier(&self) -> Option<usize> {
        self.attach.or(self.parent)
    }

    /// The indices of other groups that it holds, to change when groups are moved.
    pub fn links_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let mattes = [&mut self.clip, &mut self.mask].into_iter().flatten().map(|matte| &mut matte.group);
        [&mut self.parent, &mut self.attach].into_iter().flatten().chain(mattes)
    }
}
