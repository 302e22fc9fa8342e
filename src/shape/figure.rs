//! A shape at one value of its parameter: its parts and copies.

use super::style::Style;
use crate::geom::{Affine2, Contour, Rect, Vec2, Vertex};
use crate::source::toml::Keyword;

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

    /// Bounds that also hold its border, with a pixel counted as a unit.
    pub(crate) fn painted_bounds(&self) -> Rect {
        let stroke = &self.style.stroke;
        self.bounds().grown(if self.style.border.is_some() { stroke.width * stroke.reach() } else { 0.0 })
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
