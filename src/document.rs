//! Files whose kind is not known beforehand.

use crate::error::Result;
use crate::shape::{self, Shape};
use crate::sound::{self, Sound};
use crate::source::{self, Format, Source};

/// What a file holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Document {
    /// A shape.
    Shape(Shape),
    /// A sound, or a pair of them.
    Sound(Sound),
}

impl Document {
    /// A TOML file with a `duration` is a sound. A classic file is of the kind whose grammar takes
    /// all of it; if none does, the fault is that of the one that got furthest.
    pub fn parse(source: &Source) -> Result<Self> {
        let document = match Format::of(&source.path) {
            Format::Svg => return Shape::parse(source).map(Self::Shape),
            Format::Toml => source::toml::read(source, |file| match file.get("duration") {
                Some(_) => sound::read_toml::sound(file).map(Self::Sound),
                None => shape::read_toml::shape(file).map(Self::Shape),
            })?,
            Format::Classic => match (shape::classic::shape(source), sound::classic::sound_or_pair(source)) {
                (Ok(shape), _) => Self::Shape(shape),
                (_, Ok(sound)) => Self::Sound(sound),
                (Err(as_shape), Err(as_sound)) => return Err(as_shape.further(as_sound).locate(source).into()),
            },
        };
        match document {
            Self::Shape(shape) => shape.within_limits(&source.path).map(Self::Shape),
            sound => Ok(sound),
        }
    }
}
