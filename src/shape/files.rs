//! Shapes from and to text, in whichever format.

use std::path::Path;

use super::model::Shape;
use super::{classic, read_toml, write_toml};
use crate::error::Result;
use crate::source::{self, Format, Source};

impl Shape {
    /// Reads a TOML, SVG, Lottie or classic shape file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&Source::read(path)?)
    }

    /// Reads TOML from memory. Files that it names are relative to the working folder.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::parse(&Source::new("shape.toml", text))
    }

    /// Reads text in the format that its path implies.
    pub fn parse(source: &Source) -> Result<Self> {
        let shape = match Format::of(&source.path) {
            Format::Toml => source::toml::read(source, read_toml::shape)?,
            #[cfg(feature = "svg")]
            Format::Svg => super::svg::shape(source)?.with_hued_stops().settled(),
            #[cfg(not(feature = "svg"))]
            Format::Svg => {
                return Err(
                    crate::error::Diagnostic::new(&source.path, "reading SVG needs vecmorph's `svg` feature").into()
                );
            }
            #[cfg(feature = "lottie")]
            Format::Lottie => super::lottie::shape(source)?,
            #[cfg(not(feature = "lottie"))]
            Format::Lottie => {
                let cause = "reading Lottie needs vecmorph's `lottie` feature";
                return Err(crate::error::Diagnostic::new(&source.path, cause).into());
            }
            Format::Classic => classic::shape(source).map_err(|mismatch| mismatch.locate(source))?,
        };
        shape.within_limits(&source.path)
    }

    /// The shape as a TOML file that is to be saved in `folder`. One that was read or joined reads
    /// back with the very same numbers, and so morphs the same.
    pub fn to_toml(&self, folder: &Path) -> String {
        write_toml::shape(self, folder)
    }

    /// SVG mixes a gradient's colours apart from their opacity, so its `transparent` is black.
    #[cfg(feature = "svg")]
    fn with_hued_stops(mut self) -> Self {
        for paint in self.parts_mut().flat_map(|part| [&mut part.style.fill, &mut part.style.border]) {
            if let Some(super::Paint::Gradient(gradient)) = paint {
                gradient.stops.iter_mut().for_each(|stop| stop.color = stop.color.with_hue());
            }
        }
        self
    }
}
