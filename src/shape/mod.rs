//! What a shape file says, whatever its format.
//!
//! A [`Shape`] is plain data: a [`Figure`] at each anchor, each a list of [`Part`]s. Nothing here
//! knows how control points correspond; to blend or draw a shape, make a
//! [`Morph`](crate::morph::Morph) of it.

mod backdrop;
pub(crate) mod classic;
mod paint;
pub(crate) mod path;
pub(crate) mod read_toml;
mod style;
#[cfg(feature = "svg")]
mod svg;
mod text;
mod write_toml;

use std::path::{Path, PathBuf};

pub use paint::{Gradient, GradientKind, Paint, Spread, Stop};
pub use style::{Cap, FillRule, Join, Stroke, Style, Units};

use crate::color::Color;
use crate::error::{Diagnostic, Error, Result};
use crate::geom::{Affine2, Contour, Rect, Vec2, Vertex};
use crate::keyframes::{ControlPoint, Keyframes};
use crate::limits;
use crate::source::{self, Format, Reference, Source, toml::Keyword};

/// Figures anchored along a parameter from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// The control points.
    pub points: Keyframes<Figure>,
    /// The region to frame, where the file names one.
    pub view: Option<Rect>,
    /// A sound that follows the same parameter. [`Sound::find`](crate::sound::Sound::find) reads it.
    pub sound: Option<Reference>,
    /// Other files that were read to make it: drawings, fonts and colours.
    pub includes: Vec<PathBuf>,
    /// Whatever the file asks for that is not drawn as it says.
    pub warnings: Vec<Diagnostic>,
}

/// A shape at one value of its parameter.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    /// Drawn in order, the first lowest.
    pub parts: Vec<Part>,
    /// Rotated copies, drawn above the parts themselves.
    pub copies: Copies,
    /// Clockwise turns per second.
    pub spin: f32,
}

/// Copies of a figure, turned about its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Copies {
    /// How many, besides the figure itself. A fractional part is the last one's opacity.
    pub count: f32,
    /// Each copy's size against the one before.
    pub scale: f32,
    /// The share of a full turn that they spread over.
    pub spread: f32,
}

impl Default for Copies {
    fn default() -> Self {
        Self { count: 0.0, scale: 1.0, spread: 1.0 }
    }
}

impl Copies {
    /// The transform and opacity of the figure itself and then of each copy.
    pub fn placements(self) -> impl Iterator<Item = (Affine2, f32)> + Clone {
        let turn = self.spread * std::f32::consts::TAU / (self.count + 1.0);
        (0..=self.count.ceil() as i32).map(move |copy| {
            let scale = Vec2::splat(self.scale.powi(copy));
            let opacity = (self.count + 1.0 - copy as f32).min(1.0);
            (Affine2::from_scale_angle_translation(scale, copy as f32 * turn, Vec2::ZERO), opacity)
        })
    }
}

/// One piece of geometry and how it is painted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    /// What the contours mean.
    pub kind: PartKind,
    /// The geometry.
    pub contours: Vec<Contour>,
    /// Its paints and border.
    pub style: Style,
    /// Parts with one id are partners.
    pub id: Option<String>,
    /// Places on the outline; those with one name in neighbouring control points are paired.
    pub pins: Vec<(String, Vec2)>,
    /// How its vertices find their partners; `None` lets the geometry decide.
    pub pairing: Option<Pairing>,
}

/// The three ways to give geometry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PartKind {
    /// One contour of straight edges.
    Outline,
    /// Any number of contours, straight or curved.
    #[default]
    Path,
    /// One contour whose vertices, in threes, are triangles. Leftovers are not drawn.
    Triangles,
}

/// How the vertices of two parts are paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// In the order listed, by [the index rule](crate::keyframes::partner).
    Index,
    /// By the geometry.
    Auto,
}

impl Keyword for Pairing {
    const NAMES: &[(&str, Self)] = &[("index", Self::Index), ("auto", Self::Auto)];
}

impl Part {
    /// The vertices of all its contours.
    pub fn vertices(&self) -> impl Iterator<Item = &Vertex> + Clone {
        self.contours.iter().flat_map(|contour| &contour.vertices)
    }

    /// The vertices of all its contours, to change.
    pub fn vertices_mut(&mut self) -> impl Iterator<Item = &mut Vertex> {
        self.contours.iter_mut().flat_map(|contour| &mut contour.vertices)
    }

    /// How many vertices it has.
    pub fn vertex_count(&self) -> usize {
        self.contours.iter().map(|contour| contour.vertices.len()).sum()
    }

    /// The bounds of its geometry, without the border.
    pub fn bounds(&self) -> Rect {
        self.contours.iter().map(Contour::bounds).fold(Rect::EMPTY, Rect::union)
    }

    /// Moves its geometry, gradients and pins. A border in shape units takes the mean scale.
    pub fn transform(&mut self, transform: Affine2) {
        self.contours.iter_mut().for_each(|contour| contour.transform(transform));
        self.pins.iter_mut().for_each(|(_, at)| *at = transform.transform_point2(*at));
        self.style.transform(transform);
    }
}

impl Figure {
    /// A figure of `parts`, with no copies or spin.
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts, ..Self::default() }
    }

    /// How many vertices its parts have.
    pub fn vertex_count(&self) -> usize {
        self.parts.iter().map(Part::vertex_count).sum()
    }
}

impl From<Keyframes<Figure>> for Shape {
    fn from(points: Keyframes<Figure>) -> Self {
        Self { points, view: None, sound: None, includes: Vec::new(), warnings: Vec::new() }
    }
}

impl Shape {
    /// A still shape of one part: `contours`, filled with `color` by the non-zero rule.
    pub fn filled(contours: Vec<Contour>, color: Color) -> Self {
        let style = Style { fill: Some(Paint::Solid(color)), ..Style::default() };
        Keyframes::still(Figure::new(vec![Part { contours, style, ..Part::default() }])).into()
    }

    /// As [`filled`](Self::filled), from SVG path data such as `"M0 0 H10 V10 Z"`.
    pub fn filled_path(data: &str, color: Color) -> Result<Self> {
        let source = Path::new("path");
        let contours = path::parse(data).map_err(|(_, cause)| Diagnostic::new(source, cause))?;
        Self::filled(contours, color).settled().within_limits(source)
    }

    /// Reads a TOML, SVG or classic shape file.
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
            Format::Svg => svg::shape(source)?.with_hued_stops().settled(),
            #[cfg(not(feature = "svg"))]
            Format::Svg => {
                return Err(Diagnostic::new(&source.path, "reading SVG needs vecmorph's `svg` feature").into());
            }
            Format::Classic => {
                classic::shape(source).map_err(|mismatch| match crate::sound::classic::sound(source) {
                    Ok(_) => Diagnostic::new(&source.path, "is a sound, but a shape is needed here"),
                    Err(_) => mismatch.locate(source),
                })?
            }
        };
        shape.within_limits(&source.path)
    }

    /// Joins shapes into one that passes through each in turn, on evenly spaced anchors. A shape
    /// with several control points keeps them all. Shapes that name a view are fitted to the first's.
    pub fn join(shapes: Vec<Self>) -> Result<Self> {
        let mut shapes = shapes.into_iter();
        let mut joined = shapes.next().ok_or_else(|| Error::Refused("there are no shapes to join".into()))?;
        if shapes.len() == 0 {
            return Ok(joined);
        }
        let mut points = joined.points.into_points();
        for mut shape in shapes {
            match (shape.view, joined.view) {
                (Some(own), Some(first)) if own != first => {
                    shape.parts_mut().for_each(|part| part.transform(own.fit(first)));
                }
                (None, _) => joined.view = None,
                _ => {}
            }
            points.extend(shape.points.into_points());
            joined.sound = joined.sound.or(shape.sound);
            joined.includes.extend(shape.includes);
            joined.warnings.extend(shape.warnings);
        }
        let last = (points.len() - 1) as f32;
        let spaced =
            points.into_iter().enumerate().map(|(index, point)| ControlPoint { at: index as f32 / last, ..point });
        joined.points = Keyframes::new(spaced.collect()).expect("each shape has a control point");
        joined.settled().within_limits(Path::new("the joined shapes"))
    }

    /// The shape as a TOML file that is to be saved in `folder`. One that was read or joined reads
    /// back with the very same numbers, and so morphs the same.
    pub fn to_toml(&self, folder: &Path) -> String {
        write_toml::shape(self, folder)
    }

    fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        self.points.values_mut().flat_map(|figure| &mut figure.parts)
    }

    /// With coordinates that a file can hold exactly.
    fn settled(mut self) -> Self {
        self.parts_mut().flat_map(|part| &mut part.contours).for_each(path::settle);
        self
    }

    /// SVG mixes a gradient's colours apart from their opacity, so its `transparent` is black.
    #[cfg(feature = "svg")]
    fn with_hued_stops(mut self) -> Self {
        for paint in self.parts_mut().flat_map(|part| [&mut part.style.fill, &mut part.style.border]) {
            if let Some(Paint::Gradient(gradient)) = paint {
                gradient.stops.iter_mut().for_each(|stop| stop.color = stop.color.with_hue());
            }
        }
        self
    }

    pub(crate) fn within_limits(self, file: &Path) -> Result<Self> {
        let counts = self.points.values().map(Figure::vertex_count);
        let most_vertices = counts.clone().max().unwrap_or(0);
        let most =
            |value: fn(&Copies) -> f32| self.points.values().map(|figure| value(&figure.copies)).fold(0.0, f32::max);
        let copies = most(|copies| copies.count).ceil();
        let measures = [
            (counts.len(), limits::CONTROL_POINTS, "control points"),
            (most_vertices, limits::VERTICES, "vertices in a control point"),
            (counts.sum(), limits::SHAPE_VERTICES, "vertices in all control points"),
            (most_vertices * (copies as usize + 1), limits::DRAWN_VERTICES, "vertices times copies"),
        ];
        if let Some((count, limit, what)) = measures.into_iter().find(|(count, limit, _)| count > limit) {
            return Err(Diagnostic::new(file, format!("{count} {what} is past the limit of {limit}")).into());
        }
        if f64::from(most(|copies| copies.scale.abs())).powf(copies.into()) > limits::MAGNITUDE {
            let cause =
                format!("`copy_scale` makes the last copy grow past the limit of {:e} times", limits::MAGNITUDE);
            return Err(Diagnostic::new(file, cause).into());
        }
        Ok(self)
    }
}
