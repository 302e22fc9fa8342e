//! A shape: figures along a parameter.

use std::path::{Path, PathBuf};

use super::channel::{Channel, Property};
use super::figure::{Figure, Part};
use super::group::Group;
use super::paint::Paint;
use super::parameters::{NamedParameter, State};
use super::path;
use super::style::Style;
use super::tree::Tree;
use crate::color::Color;
use crate::error::{Diagnostic, Error, Result};
use crate::geom::{Contour, Rect};
use crate::keyframes::{ControlPoint, Keyframes};
use crate::limits;
use crate::source::Reference;

/// Figures anchored along the parameter `t`, and over them a tree of groups on any parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// Its own control points, which are drawn first.
    pub points: Keyframes<Figure>,
    /// Siblings are drawn in this order.
    pub groups: Vec<Group>,
    /// The first is always `t`.
    pub parameters: Vec<NamedParameter>,
    /// Named values of the parameters.
    pub states: Vec<State>,
    /// The region to frame, where the file names one.
    pub view: Option<Rect>,
    /// A sound that follows a parameter. [`Sound::find`](crate::sound::Sound::find) reads it.
    pub sound: Option<Reference>,
    /// The index of that parameter.
    pub sound_parameter: usize,
    /// Other files that were read to make it: drawings, fonts and colours.
    pub includes: Vec<PathBuf>,
    /// Whatever the file asks for that is not drawn as it says.
    pub warnings: Vec<Diagnostic>,
}

impl From<Keyframes<Figure>> for Shape {
    fn from(points: Keyframes<Figure>) -> Self {
        Self {
            points,
            groups: Vec::new(),
            parameters: vec![NamedParameter::new("t")],
            states: Vec::new(),
            view: None,
            sound: None,
            sound_parameter: 0,
            includes: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl Default for Shape {
    fn default() -> Self {
        Keyframes::still(Figure::default()).into()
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

    /// Every control point, its own and those of its groups.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> + Clone {
        self.points.values().chain(self.groups.iter().flat_map(|group| group.figures.values()))
    }

    /// The parts of all its [figures](Self::figures), to change.
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        let of_groups = self.groups.iter_mut().flat_map(|group| group.figures.values_mut());
        self.points.values_mut().chain(of_groups).flat_map(|figure| &mut figure.parts)
    }

    /// Gives `color` to the paints that are SVG's `currentColor`. They are plain colours from then on.
    pub fn set_current_color(&mut self, color: Color) {
        for Part { style, .. } in self.parts_mut() {
            for (paint, is_current) in
                [(&mut style.fill, &mut style.fill_is_current), (&mut style.border, &mut style.border_is_current)]
            {
                if let (Some(Paint::Solid(own)), true) = (paint, std::mem::take(is_current)) {
                    *own = color.faded(own.alpha());
                }
            }
        }
    }

    /// With coordinates that a file can hold exactly.
    pub(super) fn settled(mut self) -> Self {
        self.parts_mut().flat_map(|part| &mut part.contours).for_each(path::settle);
        self
    }

    pub(crate) fn within_limits(self, file: &Path) -> Result<Self> {
        let tree = Tree::new(&self.groups, self.parameters.len());
        tree.map_err(|fault| Diagnostic::new(file, format!("`{}` {}", fault.key, fault.cause)))?;
        let own = Size::of(self.points.values(), &[]);
        let of_groups = self.groups.iter().map(|group| Size::of(group.figures.values(), &group.channels));
        let sizes: Vec<_> = [own].into_iter().chain(of_groups).collect();
        let each = |measure: fn(&Size) -> usize| sizes.iter().map(measure);
        let measures = [
            (self.parameters.len(), limits::PARAMETERS, "parameters"),
            (self.states.len(), limits::PARAMETERS, "states"),
            (each(|size| size.points).fold(0, usize::max), limits::CONTROL_POINTS, "control points"),
            (each(|size| size.most_vertices).sum(), limits::VERTICES, "vertices in a control point"),
            (each(|size| size.vertices).sum(), limits::SHAPE_VERTICES, "vertices in all control points"),
            (
                each(|size| size.most_vertices * (size.copies as usize + 1)).sum(),
                limits::DRAWN_VERTICES,
                "vertices times copies",
            ),
        ];
        if let Some((count, limit, what)) = measures.into_iter().find(|(count, limit, _)| count > limit) {
            return Err(Diagnostic::new(file, format!("{count} {what} is past the limit of {limit}")).into());
        }
        if sizes.iter().any(|size| f64::from(size.copy_scale).powf(size.copies.into()) > limits::MAGNITUDE) {
            let cause =
                format!("`copy_scale` makes the last copy grow past the limit of {:e} times", limits::MAGNITUDE);
            return Err(Diagnostic::new(file, cause).into());
        }
        Ok(self)
    }
}

/// What the limits measure of a group, or of a shape's own control points.
struct Size {
    points: usize,
    vertices: usize,
    most_vertices: usize,
    copies: f32,
    copy_scale: f32,
}

impl Size {
    fn of<'a>(figures: impl Iterator<Item = &'a Figure> + Clone, channels: &[Channel]) -> Self {
        let most = |property, own: fn(&Figure) -> f32| {
            let keyed =
                channels.iter().filter(|channel| channel.property == property).flat_map(|own| own.keys.values());
            figures.clone().map(own).chain(keyed.map(|value| value.x)).fold(0.0, |most: f32, own| most.max(own.abs()))
        };
        let counts = figures.clone().map(Figure::vertex_count);
        Self {
            points: figures.clone().count(),
            vertices: counts.clone().sum(),
            most_vertices: counts.max().unwrap_or(0),
            copies: most(Property::Copies, |figure| figure.copies.count).ceil(),
            copy_scale: most(Property::CopyScale, |figure| figure.copies.scale),
        }
    }
}
