//! What a shape file says, whatever its format.
//!
//! A [`Shape`] is plain data: a [`Figure`] at each anchor, each a list of [`Part`]s, and a tree of
//! [`Group`]s with figures of their own. Nothing here knows how control points correspond; to blend or draw a shape, make a
//! [`Morph`](crate::morph::Morph) of it.

mod backdrop;
mod bitmap;
mod build;
mod channel;
pub(crate) mod classic;
mod current_color;
mod figure;
mod files;
mod flatten;
mod group;
mod images;
mod join;
#[cfg(feature = "lottie")]
mod lottie;
mod model;
mod paint;
mod parameters;
pub(crate) mod path;
#[cfg(feature = "images")]
mod raster;
pub(crate) mod read_toml;
#[cfg(feature = "svg")]
mod region;
pub(crate) mod shader;
mod style;
#[cfg(feature = "svg")]
mod svg;
#[cfg(feature = "text")]
mod text;
mod tree;
mod trim;
mod write_toml;

pub use bitmap::{Bitmap, Pixels};
pub use channel::{Channel, Property, Settings, Shadow, Transform};
pub use figure::{Copies, Figure, Pairing, Part, PartKind};
pub use group::{Blend, Group, Matte};
pub use join::Joining;
pub use model::Shape;
pub use paint::{Gradient, GradientKind, ImagePaint, Paint, Spread, Stop};
pub use parameters::{Follow, NamedParameter, Play, State};
pub use shader::{Material, Shader, Uniform, UniformKind, UniformValue};
pub use style::{Cap, ColorSpace, FillRule, Join, Stroke, Style, Units};
pub use tree::{LinkFault, Tree};
pub use trim::Trim;
#[doc(hidden)] // For the editor, which changes files key by key.
pub use write_toml::spelling;
