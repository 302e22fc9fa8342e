//! Files whose kind is not known beforehand.

use std::path::Path;

use crate::error::{Diagnostic, Result};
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
    /// A TOML file with a `duration`, or with mostly the keys of a sound, is a sound.
    /// A classic file is of the kind whose grammar takes
    /// all of it; if none does, the fault is that of the one that got furthest.
    pub fn parse(source: &Source) -> Result<Self> {
        let document = match Format::of(&source.path) {
            Format::Svg | Format::Lottie => return Shape::parse(source).map(Self::Shape),
            Format::Toml => source::toml::read(source, |file| match file.is_sound() {
                true => sound::read_toml::sound(file).map(Self::Sound),
                false => shape::read_toml::shape(file).map(Self::Shape),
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

    /// As [`Shape::parse`], but a classic sound is refused as what it is, rather than as a shape
    /// with a mistake in it.
    pub fn parse_shape(source: &Source) -> Result<Shape> {
        Shape::parse(source).map_err(|error| {
            if Format::of(&source.path) == Format::Classic && sound::classic::sound(source).is_ok() {
                Diagnostic::new(&source.path, "is a sound, but a shape is needed here").into()
            } else {
                error
            }
        })
    }

    /// Reads a file, and goes on as [`parse_shape`](Self::parse_shape).
    pub fn load_shape(path: impl AsRef<Path>) -> Result<Shape> {
        Self::parse_shape(&Source::read(path)?)
    }
}
