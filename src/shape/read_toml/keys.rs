//! Which keys each table takes, and where a part finds those that it does not give itself.

use crate::keyframes::mix;
use crate::shape::Property;
use crate::source::range::Range;
use crate::source::toml::{Keyword, Table, Value};

pub const FILE: &[&str] = &["format", "colors", "view", "pairing", "sound", "point"];
pub const POINT: &[&str] = &["at", "ease", "copies", "copy_scale", "copy_spread", "spin", "svg", "part"];
pub const GEOMETRY: &[&str] = &["outline", "polar", "path", "triangles", "text"];
pub const TEXT: &[&str] = &["font", "font_size", "align"];
pub const STYLE: &[&str] = &[
    "closed",
    "fill",
    "fill_rule",
    "border",
    "border_width",
    "border_units",
    "join",
    "cap",
    "miter_limit",
    "dash",
    "dash_offset",
    "pairing",
];
/// Those that a part never takes from the points around its own.
pub const PERSONAL: &[&str] = &["opacity", "id", "pins"];

// The rest came with format 2.
pub const FILE_2: &[&str] =
    &["parameters", "states", "sound_parameter", "color_space", "images", "material", "uniforms", "group"];
pub const STYLE_2: &[&str] = &["image", "trim", "trim_offset", "trim_each", "color_space"];
pub const GROUP: &[&str] = &[
    "parent",
    "attach",
    "parameter",
    "range",
    "clip",
    "clip_inverted",
    "mask",
    "mask_inverted",
    "mask_type",
    "hidden",
    "collides",
    "blend",
    "isolated",
    "material",
    "uniforms",
    "point",
];
/// The channels of a group, and the way that its position takes.
pub const CHANNELS: &[&str] = &{
    let mut keys = ["curve"; Property::ALL.len() + 1];
    let mut index = 0;
    while index < Property::ALL.len() {
        keys[index] = Property::ALL[index].1;
        index += 1;
    }
    keys
};

pub const PART: [&[&str]; 5] = [GEOMETRY, TEXT, STYLE, STYLE_2, PERSONAL];

/// A kind of table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    File,
    /// One of the file's own points that has no `part` or `svg`.
    PointWithOnePart,
    PointWithParts,
    Part,
    Group,
    GroupPoint,
    GroupPart,
}

impl Place {
    /// Faults the keys of `table` that do not belong here, and says where they do.
    pub fn check(self, table: Table) {
        let top = [FILE, FILE_2].map(|keys| (keys, "at the top of the file, before any table"));
        let point = [(POINT, "right under a [[point]], before its parts")];
        let part = PART.map(|keys| (keys, "under a [[point.part]], or in a [[point]] that has no other parts"));
        let group = [(GROUP, "right under a [[group]], before its points and parts")];
        let keyed = [POINT, CHANNELS].map(|keys| (keys, "right under a [[group]] or a [[group.point]]"));
        let sound: &[&str] = &["components", "frequency", "loudness"];
        let sound = [(sound, "in a sound, which needs a `duration` at the top of its file")];
        let (known, elsewhere): (&[&[&[&str]]], &[&[_]]) = match self {
            Self::File => (&[&[FILE, FILE_2]], &[&point, &part, &group, &keyed]),
            Self::PointWithOnePart => (&[&[POINT], &PART], &[&top, &sound, &group, &keyed]),
            Self::PointWithParts => (&[&[POINT]], &[&part, &top, &group, &keyed]),
            Self::Part => (&[&PART], &[&point, &top, &group, &keyed]),
            Self::Group => (&[&[GROUP, POINT, CHANNELS], &PART], &[&top]),
            Self::GroupPoint => (&[&[POINT, CHANNELS], &PART], &[&group, &top]),
            Self::GroupPart => (&[&PART], &[&keyed, &group, &top]),
        };
        if !table.has_only(known.iter().copied().flatten().copied()) {
            table.allow(&known.concat(), &elsewhere.concat());
        }
    }
}

/// The value that `table` has for `key`. An `image` is a `fill`.
pub fn given<'a>(table: Table<'a>, key: &str) -> Option<Value<'a>> {
    match (table.get(key), (key == "fill").then(|| table.get("image")).flatten()) {
        (Some(_), Some(image)) => image.refuse("cannot go with `fill`, since it is a fill itself"),
        (own, image) => own.or(image),
    }
}

/// What a group's key is at one of the anchors of its parts.
#[derive(Clone, Copy)]
pub struct Inherited<'a> {
    pub key: &'static str,
    pub value: Value<'a>,
    /// If no point there gives it: the next value that is given, and its share.
    pub toward: Option<(Value<'a>, f32)>,
}

/// The keys of one part, or of one figure.
#[derive(Clone, Copy)]
pub struct Keys<'a, 'b> {
    /// Its own table, unless it is written right into a group or a group's point.
    pub own: Option<Table<'a>>,
    pub inherited: &'b [Inherited<'a>],
}

impl<'a> Keys<'a, '_> {
    pub fn own(&self, key: &str) -> Option<Value<'a>> {
        given(self.own?, key)
    }

    /// The value of a key that cannot be blended.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.own(key).or_else(|| Some(self.inherited.iter().find(|other| other.key == key)?.value))
    }

    /// What `read` makes of a key. Between two points that give it, `blend` mixes theirs.
    pub fn blended<T>(
        &self,
        key: &str,
        mut read: impl FnMut(Value<'a>) -> Option<T>,
        blend: impl FnOnce(T, T, f32) -> T,
    ) -> Option<T> {
        if let Some(own) = self.own(key) {
            return read(own);
        }
        let Inherited { value, toward, .. } = *self.inherited.iter().find(|other| other.key == key)?;
        let from = read(value)?;
        let Some((to, share)) = toward else { return Some(from) };
        Some(blend(from, read(to)?, share))
    }

    pub fn number_or(&self, key: &str, range: Range, default: f32) -> f32 {
        self.blended(key, |value| value.number(range.clone()).map(|number| number as f32), mix).unwrap_or(default)
    }

    pub fn keyword<T: Keyword>(&self, key: &str) -> Option<T> {
        self.get(key)?.keyword()
    }
}
