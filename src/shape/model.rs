//! A shape: figures along a parameter.

use std::path::{Path, PathBuf};

use super::channel::{Channel, Property};
use super::figure::{Figure, Part};
use super::group::Group;
use super::parameters::{NamedParameter, State};
use super::path;
use super::shader::Material;
use super::tree::Tree;
use crate::color::Color;
use crate::error::{Diagnostic, Result};
use crate::geom::{Contour, Rect};
use crate::keyframes::Keyframes;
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
    /// Fills its parts, but for those in groups with materials of their own.
    pub material: Option<Material>,
    /// The region to frame, where the file names one.
    pub view: Option<Rect>,
    /// A sound that follows a parameter. [`Sound::find`](crate::sound::Sound::find) reads it.
    pub sound: Option<Reference>,
    /// The index of that parameter.
    pub sound_parameter: usize,
    /// Other files that were read to make it: drawings, images, materials, fonts and colours.
    pub includes: Vec<PathBuf>,
    /// Whatever the file asks for that is not drawn as it says.
    pub warnings: Vec<Diagnostic>,
    /// Whether it was read from an SVG file. Such shapes blend their colours in OKLab when they are joined.
    pub is_svg: bool,
}

impl From<Keyframes<Figure>> for Shape {
    fn from(points: Keyframes<Figure>) -> Self {
        Self {
            points,
            groups: Vec::new(),
            parameters: vec![NamedParameter::new("t")],
            states: Vec::new(),
            material: None,
            view: None,
            sound: None,
            sound_parameter: 0,
            includes: Vec::new(),
            warnings: Vec::new(),
            is_svg: false,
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
        Self::still(Part { contours, ..Part::default() }.fill(color))
    }

    /// As [`filled`](Self::filled), from SVG path data such as `"M0 0 H10 V10 Z"`.
    pub fn filled_path(data: &str, color: Color) -> Result<Self> {
        Self::still(Part::path(data)?.fill(color)).settled().within_limits(Path::new("path"))
    }

    /// Every control point, its own and those of its groups.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> + Clone {
        self.points.values().chain(self.groups.iter().flat_map(|group| group.figures.values()))
    }

    /// Its own material, and those of its groups.
    pub fn materials(&self) -> impl Iterator<Item = &Material> {
        self.material.iter().chain(self.groups.iter().flat_map(|group| &group.material))
    }

    /// The parts of all its [figures](Self::figures), to change.
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        let of_groups = self.groups.iter_mut().flat_map(|group| group.figures.values_mut());
        self.points.values_mut().chain(of_groups).flat_map(|figure| &mut figure.parts)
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
            return Err(Diagnostic::new(file, format!("it has {count} {what}, past the limit of {limit}")).into());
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
