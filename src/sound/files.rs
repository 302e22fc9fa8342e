//! Sounds from and to text, in whichever format.

use std::path::Path;

use super::model::Sound;
#[cfg(feature = "recordings")]
use super::recording::Recording;
use super::{classic, read_toml, write_toml};
use crate::error::{Diagnostic, Result};
use crate::source::{self, Embedded, Format, Reference, Source};

/// The built-in sounds. None has the name of a shape.
pub static SOUNDS: Embedded = Embedded::new(&include_dir::include_dir!("$CARGO_MANIFEST_DIR/sounds"), ".toml");

impl Sound {
    /// Reads a TOML or classic sound file, or a classic file that names a pair. With the feature
    /// `recordings`, it also analyses a WAV, AIFF, FLAC, Ogg or MP3 file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        #[cfg(feature = "recordings")]
        if Recording::is_at(path.as_ref()) {
            return Ok(Recording::load(path)?.analyse());
        }
        Self::parse(&Source::read(path)?)
    }

    /// Reads the sound that another file names, such as a shape's.
    pub fn find(reference: &Reference) -> Result<Self> {
        match reference {
            Reference::File(path) => Self::load(path),
            Reference::BuiltIn(name) => Self::parse(&SOUNDS.get(name)?),
        }
    }

    /// Reads TOML from memory.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::parse(&Source::new("sound.toml", text))
    }

    /// Reads text in the format that its path implies.
    pub fn parse(source: &Source) -> Result<Self> {
        match Format::of(&source.path) {
            Format::Toml => source::toml::read(source, read_toml::sound),
            Format::Svg | Format::Lottie => {
                Err(Diagnostic::new(&source.path, "is a drawing, but a sound is needed here").into())
            }
            Format::Classic => Ok(classic::sound_or_pair(source).map_err(|mismatch| mismatch.locate(source))?),
        }
    }

    /// The sound as a TOML file. A pair has none, since each of its sounds is a file.
    pub fn to_toml(&self) -> Option<String> {
        (!self.is_pair()).then(|| write_toml::sound(self))
    }
}
