//! Control points over two parameters, blended bilinearly.

use glam::Vec2;

use super::ease::Ease;
use super::line::{ControlPoint, progress};
use crate::limits;

/// A sum of control points, each by its index and its share. The shares add up to 1.
pub type WeightedSum = Vec<(usize, f32)>;

/// At least one control point, anchored at pairs of values.
///
/// Every x that is used crosses every y at a *node*. A node with no control point is the sum of the
/// changes along each axis, or else lies between its neighbours.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    points: Vec<ControlPoint<T, Vec2>>,
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// Row by row.
    nodes: Vec<WeightedSum>,
}

/// Where a pair of parameters falls in a [`Grid`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The nodes at its top left, top right, bottom left and bottom right.
    pub nodes: [usize; 4],
    /// The eased way across it. Overshoot takes that outside 0 to 1.
    pub weight: Vec2,
}

impl Cell {
    /// The share of each of its nodes.
    #[inline]
    pub fn shares(&self) -> [f32; 4] {
        let Vec2 { x, y } = self.weight;
        [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y]
    }
}

impl<T> Grid<T> {
    /// Among equal anchors the first wins. `None` if there are no points, or if the grid has more nodes
    /// than the limit on control points.
    pub fn new(mut points: Vec<ControlPoint<T, Vec2>>) -> Option<Self> {
        points.iter_mut().for_each(|point| point.at += Vec2::ZERO);
        points.sort_by(|a, b| a.at.y.total_cmp(&b.at.y).then(a.at.x.total_cmp(&b.at.x)));
        points.dedup_by_key(|point| point.at);
        let [xs, ys] = [0, 1].map(|axis| {
            let mut anchors: Vec<_> = points.iter().map(|point| point.at[axis]).collect();
            anchors.sort_by(f32::total_cmp);
            anchors.dedup();
            anchors
        });
        if !(1..=limits::CONTROL_POINTS).contains(&(xs.len() * ys.len())) {
            return None;
        }
        let mut nodes = vec![WeightedSum::new(); xs.len() * ys.len()];
        for (index, point) in points.iter().enumerate() {
            let place = |anchors: &[f32], at: f32| anchors.partition_point(|anchor| *anchor < at);
            nodes[place(&ys, point.at.y) * xs.len() + place(&xs, point.at.x)].push((index, 1.0));
        }
        let mut grid = Self { points, xs, ys, nodes };
        while [Self::sum_of_changes, Self::between_neighbours, Self::beside_neighbours]
            .iter()
            .any(|rule| grid.fill(*rule))
        {}
        Some(grid)
    }

    /// The control points, row by row.
    pub fn points(&self) -> &[ControlPoint<T, Vec2>] {
        &self.points
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.points.iter_mut().map(|point| &mut point.value)
    }

    pub(super) fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Grid<U> {
        let points = self.points.iter().map(|point| point.map(&mut change)).collect();
        Grid { points, xs: self.xs.clone(), ys: self.ys.clone(), nodes: self.nodes.clone() }
    }

    /// What each node is made of, with the positive shares first.
    #[inline]
    pub fn nodes(&self) -> &[WeightedSum] {
        &self.nodes
    }

    /// Finds `at`, as [`Keyframes::reach`](super::Keyframes::reach) does along each axis. A cell has the
    /// easing of the control point at its top left.
    #[inline]
    pub fn locate(&self, at: Vec2) -> Cell {
        let [(left, x), (top, y)] =
            [(&self.xs, at.x), (&self.ys, at.y)].map(|(anchors, at)| progress(anchors, |at| *at, at));
        let (first, width) = (top * self.xs.len() + left, self.xs.len());
        let (right, down) = (usize::from(width > 1), if self.ys.len() > 1 { width } else { 0 });
        let ease = if let [(point, _)] = self.nodes[first][..] { &self.points[point].ease } else { &Ease::Linear };
        Cell {
            nodes: [first, first + right, first + down, first + down + right],
            weight: Vec2::new(ease.reach(x), ease.reach(y)),
        }
    }

    /// Fills every empty node for which `rule` gives a sum of other nodes, and says whether there was one.
    fn fill(&mut self, rule: fn(&Self, usize, usize) -> Option<WeightedSum>) -> bool {
        let empty = (0..self.nodes.len()).filter(|node| self.nodes[*node].is_empty());
        let found: Vec<_> =
            empty.filter_map(|node| Some((node, rule(self, node % self.xs.len(), node / self.xs.len())?))).collect();
        for (node, sum) in &found {
            let mut shares = vec![0.0; self.points.len()];
            for (other, factor) in sum {
                self.nodes[*other].iter().for_each(|(point, share)| shares[*point] += factor * share);
            }
            self.nodes[*node] = shares.into_iter().enumerate().filter(|(_, share)| *share != 0.0).collect();
            self.nodes[*node].sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        !found.is_empty()
    }

    fn known(&self, x: usize, y: usize) -> Option<usize> {
        Some(y * self.xs.len() + x).filter(|node| !self.nodes[*node].is_empty())
    }

    /// From the smallest rectangle whose other three corners are known.
    fn sum_of_changes(&self, x: usize, y: usize) -> Option<WeightedSum> {
        let columns = (0..self.xs.len()).filter(|other| self.known(*other, y).is_some());
        let corners = columns.flat_map(|other_x| (0..self.ys.len()).map(move |other_y| (other_x, other_y)));
        let whole = corners.filter_map(|(far_x, far_y)| {
            let nodes = [self.known(far_x, y)?, self.known(x, far_y)?, self.known(far_x, far_y)?];
            Some((far_x.abs_diff(x) + far_y.abs_diff(y), nodes))
        });
        whole.min().map(|(_, [beside, above, across])| vec![(beside, 1.0), (above, 1.0), (across, -1.0)])
    }

    /// The nearest known nodes before and after one, in its row and in its column, each with its distance.
    fn neighbours(&self, x: usize, y: usize) -> [[Option<(usize, f32)>; 2]; 2] {
        let in_row = |other| Some((self.known(other, y)?, (self.xs[other] - self.xs[x]).abs()));
        let in_column = |other| Some((self.known(x, other)?, (self.ys[other] - self.ys[y]).abs()));
        [
            [(0..x).rev().find_map(in_row), (x..self.xs.len()).find_map(in_row)],
            [(0..y).rev().find_map(in_column), (y..self.ys.len()).find_map(in_column)],
        ]
    }

    fn between_neighbours(&self, x: usize, y: usize) -> Option<WeightedSum> {
        self.neighbours(x, y).into_iter().find_map(|[before, after]| Some(by_nearness(vec![before?, after?])))
    }

    fn beside_neighbours(&self, x: usize, y: usize) -> Option<WeightedSum> {
        Some(by_nearness(self.neighbours(x, y).into_iter().flatten().flatten().collect())).filter(|sum| !sum.is_empty())
    }
}

fn by_nearness(distances: Vec<(usize, f32)>) -> WeightedSum {
    let nearness = |distance: f32| distance.max(1e-9).recip();
    let total: f32 = distances.iter().map(|(_, distance)| nearness(*distance)).sum();
    distances.into_iter().map(|(node, distance)| (node, nearness(distance) / total)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_at(points: &[([f32; 2], f32)], at: [f32; 2]) -> f32 {
        let grid =
            Grid::new(points.iter().map(|(at, value)| ControlPoint::new(Vec2::from(*at), *value)).collect()).unwrap();
        let cell = grid.locate(at.into());
        let node =
            |node: usize| grid.nodes[node].iter().map(|(point, share)| grid.points[*point].value * share).sum::<f32>();
        cell.nodes.into_iter().zip(cell.shares()).map(|(own, share)| node(own) * share).sum()
    }

    #[test]
    fn a_missing_corner_is_the_sum_of_the_changes_along_each_axis() {
        assert_eq!(value_at(&[([0.0, 0.0], 1.0), ([1.0, 0.0], 3.0), ([0.0, 1.0], 11.0)], [1.0, 1.0]), 13.0);
        let cross = [([0.5, 0.5], 0.0), ([0.0, 0.5], -1.0), ([1.0, 0.5], 2.0), ([0.5, 0.0], -10.0), ([0.5, 1.0], 20.0)];
        assert_eq!([[0.0, 0.0], [1.0, 0.0], [0.75, 0.75]].map(|at| value_at(&cross, at)), [-11.0, -8.0, 11.0]);
    }

    #[test]
    fn other_missing_nodes_lie_between_their_neighbours() {
        let dome = [([0.0, 0.0], 0.0), ([1.0, 0.0], 2.0), ([0.0, 1.0], 0.0), ([1.0, 1.0], 2.0), ([0.5, 0.5], 9.0)];
        assert_eq!([[0.5, 0.0], [0.5, 0.5]].map(|at| value_at(&dome, at)), [1.0, 9.0]);
        assert_eq!(value_at(&[([0.0, 0.0], 0.0), ([1.0, 1.0], 4.0)], [1.0, 0.0]), 2.0);
        assert_eq!(value_at(&[([0.3, 0.3], 7.0)], [1.0, 0.0]), 7.0);
    }
}
