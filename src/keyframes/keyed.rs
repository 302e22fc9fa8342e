//! Values anchored along one parameter, or on a grid of two.

use glam::Vec2;

use super::ease::Ease;
use super::grid::Grid;
use super::line::Keyframes;

/// What one key of a group is at each value of the group's parameters.
#[derive(Clone, Debug, PartialEq)]
pub enum Keyed<T> {
    /// Along the first parameter.
    Line(Keyframes<T>),
    /// Over both parameters.
    Grid(Box<Grid<T>>),
}

impl<T> Keyed<T> {
    /// One value for every parameter.
    pub fn still(value: T) -> Self {
        Self::Line(Keyframes::still(value))
    }

    /// The values that are given, by rising anchor; on a grid, row by row.
    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.points().map(|(_, _, value)| value)
    }

    /// Each value that is given, after its anchor and its easing. On a line the anchor's y is 0.
    pub fn points(&self) -> impl Iterator<Item = (Vec2, &Ease, &T)> + Clone {
        let (line, grid): (&[_], &[_]) = match self {
            Self::Line(line) => (line.points(), &[]),
            Self::Grid(grid) => (&[], grid.points()),
        };
        let line = line.iter().map(|point| (Vec2::new(point.at, 0.0), &point.ease, &point.value));
        line.chain(grid.iter().map(|point| (point.at, &point.ease, &point.value)))
    }

    /// The values, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let (line, grid) = match self {
            Self::Line(line) => (Some(line.values_mut()), None),
            Self::Grid(grid) => (None, Some(grid.values_mut())),
        };
        line.into_iter().flatten().chain(grid.into_iter().flatten())
    }

    /// The value at the lowest anchor.
    #[inline]
    pub fn first(&self) -> &T {
        match self {
            Self::Line(line) => &line.points()[0].value,
            Self::Grid(grid) => &grid.points()[0].value,
        }
    }

    /// Whether it has just one value.
    #[inline]
    pub fn is_still(&self) -> bool {
        match self {
            Self::Line(line) => line.points().len() == 1,
            Self::Grid(grid) => grid.points().len() == 1,
        }
    }

    /// The same anchors and easings, with other values.
    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Keyed<U> {
        match self {
            Self::Line(line) => {
                Keyed::Line(Keyframes(line.points().iter().map(|point| point.map(&mut change)).collect()))
            }
            Self::Grid(grid) => Keyed::Grid(Box::new(grid.map(change))),
        }
    }
}

impl<T> From<Keyframes<T>> for Keyed<T> {
    fn from(line: Keyframes<T>) -> Self {
        Self::Line(line)
    }
}
