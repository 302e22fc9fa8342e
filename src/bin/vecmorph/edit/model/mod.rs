//! Edits of a shape. Nothing here knows of the UI or of files.
//!
//! A *layer* is a group, and a *keyframe* a control point.

pub mod keyframes;
pub mod keying;
pub mod layers;
pub mod look;
pub mod motion;
mod names;
pub mod parameters;
pub mod partners;
pub mod stance;
pub mod starters;
pub mod vertices;

use std::collections::BTreeSet;

use vecmorph::keyframes::{Keyed, Keyframes};
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Part};

/// A group, or with `None`, the shape's own control points.
pub type Owner = Option<usize>;
/// A vertex, by the indices of its part, its contour and itself.
pub type Place = [usize; 3];
pub type Places = BTreeSet<Place>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Layers(BTreeSet<usize>),
    /// The user is inside that layer, even if none of its vertices are chosen.
    Vertices(Owner, Places),
}

impl Default for Selection {
    fn default() -> Self {
        Self::Layers(BTreeSet::new())
    }
}

impl Selection {
    pub fn layer(group: usize) -> Self {
        Self::Layers([group].into())
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Layers(groups) => groups.is_empty(),
            Self::Vertices(_, places) => places.is_empty(),
        }
    }

    pub fn owners(&self) -> Vec<Owner> {
        match self {
            Self::Layers(groups) => groups.iter().copied().map(Some).collect(),
            Self::Vertices(owner, _) => vec![*owner],
        }
    }

    /// The one layer that is chosen, or that the user is inside.
    pub fn only(&self) -> Option<Owner> {
        match self {
            Self::Layers(groups) => groups.first().filter(|_| groups.len() == 1).map(|group| Some(*group)),
            Self::Vertices(owner, _) => Some(*owner),
        }
    }
}

pub fn owners(shape: &Shape) -> impl Iterator<Item = Owner> + use<> {
    [None].into_iter().chain((0..shape.groups.len()).map(Some))
}

/// Each keyframe of `owner` that has parts, after its anchor.
pub fn figures(shape: &Shape, owner: Owner) -> Vec<(Vec2, &Figure)> {
    match owner {
        Some(group) => shape.groups[group].figures.points().map(|(at, _, figure)| (at, figure)).collect(),
        None => shape.points.points().iter().map(|point| (Vec2::X * point.at, &point.value)).collect(),
    }
}

pub fn values(shape: &Shape, owner: Owner) -> Vec<&Figure> {
    figures(shape, owner).into_iter().map(|(_, figure)| figure).collect()
}

pub fn values_mut(shape: &mut Shape, owner: Owner) -> Vec<&mut Figure> {
    match owner {
        Some(group) => shape.groups[group].figures.values_mut().collect(),
        None => shape.points.values_mut().collect(),
    }
}

pub fn figure_mut(shape: &mut Shape, owner: Owner, frame: usize) -> &mut Figure {
    values_mut(shape, owner).swap_remove(frame)
}

pub fn has_parts(shape: &Shape, owner: Owner) -> bool {
    let is_drawn = |figure: &Figure| !figure.parts.is_empty();
    owner
        .map_or_else(|| shape.points.values().any(is_drawn), |group| shape.groups[group].figures.values().any(is_drawn))
}

pub fn bounds_of<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Rect {
    parts.into_iter().map(Part::bounds).fold(Rect::EMPTY, Rect::union)
}

/// Whether it has parts of its own and no layers.
pub fn is_only_morph(shape: &Shape) -> bool {
    shape.groups.is_empty() && has_parts(shape, None)
}

/// Lets `edit` change the keyframes of either kind of owner. The shape's own stay on a line.
fn with_figures<T>(shape: &mut Shape, owner: Owner, edit: impl FnOnce(&mut Keyed<Figure>) -> T) -> T {
    if let Some(group) = owner {
        return edit(&mut shape.groups[group].figures);
    }
    let mut own = Keyed::Line(std::mem::replace(&mut shape.points, Keyframes::still(Figure::default())));
    let outcome = edit(&mut own);
    if let Keyed::Line(line) = own {
        shape.points = line;
    }
    outcome
}

/// Adds a keyframe to an owner that follows one parameter.
pub fn add_figure(shape: &mut Shape, owner: Owner, at: f32, figure: Figure) {
    with_figures(shape, owner, |figures| {
        let points = keyframes::listed(figures).into_iter().chain([keyframes::Point::new(Vec2::X * at, figure)]);
        *figures = keyframes::keyed(points.collect(), false).expect("it has points");
    })
}

/// Rounds away the digits that a drag leaves, in a drawing where `unit` is too small to see.
pub fn tidier(unit: f32) -> impl Fn(Vec2) -> Vec2 + Copy {
    let scale = 10f64.powf(-f64::from(unit.clamp(1e-20, 1e20)).log10().floor());
    move |point| point.map(|number| ((f64::from(number) * scale).round() / scale) as f32 + 0.0)
}

pub fn tidy(point: Vec2, unit: f32) -> Vec2 {
    tidier(unit)(point)
}

/// One figure alone, to draw.
pub fn still(figure: Figure) -> Morph {
    Morph::new(Keyframes::still(figure).into())
}

fn refused<T>(cause: impl Into<String>) -> Result<T> {
    Err(vecmorph::Error::Refused(cause.into()))
}
