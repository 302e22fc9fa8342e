//! What a shape file says, whatever its format.
//!
//! A [`Shape`] is plain data: a [`Figure`] at each anchor, each a list of [`Part`]s. Nothing here
//! knows how control points correspond; to blend or draw a shape, make a
//! [`Morph`](crate::morph::Morph) of it.

mod backdrop;
pub(crate) mod classic;
mod figure;
mod files;
mod model;
mod paint;
pub(crate) mod path;
pub(crate) mod read_toml;
mod style;
#[cfg(feature = "svg")]
mod svg;
#[cfg(feature = "text")]
mod text;
mod write_toml;

pub use figure::{Copies, Figure, Pairing, Part, PartKind};
pub use model::Shape;
pub use paint::{Gradient, GradientKind, Paint, Spread, Stop};
pub use style::{Cap, FillRule, Join, Stroke, Style, Units};
