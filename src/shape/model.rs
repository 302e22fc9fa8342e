//! A shape: figures along a parameter.

use std::path::{Path, PathBuf};

use super::figure::{Copies, Figure, Part};
use super::paint::Paint;
use super::path;
use super::style::Style;
use crate::color::Color;
use crate::error::{Diagnostic, Error, Result};
use crate::geom::{Contour, Rect};
use crate::keyframes::{ControlPoint, Keyframes};
use crate::limits;
use crate::source::Reference;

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

    pub(super) fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        self.points.values_mut().flat_map(|figure| &mut figure.parts)
    }

    /// With coordinates that a file can hold exactly.
    pub(super) fn settled(mut self) -> Self {
        self.parts_mut().flat_map(|part| &mut part.contours).for_each(path::settle);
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
