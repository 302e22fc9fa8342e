//! What morphs in one group: figures along a parameter, or over a grid of two.

use std::sync::OnceLock;

use super::join;
use super::line::Line;
use super::plan::{LazyPlan, Mix, Plan};
use crate::geom::Vec2;
use crate::keyframes::{Cell, Grid, Keyed, WeightedSum, Weights};
use crate::shape::Figure;

/// Along an axis a blend is on a node, short of it, between it and the next, or past the next.
const ZONES: usize = 4;

pub enum Leaf {
    Line(Line),
    Grid(Box<Cells>),
}

pub struct Cells {
    grid: Grid<Figure>,
    has_free_width: bool,
    /// A key for each node, all on one list of vertices.
    nodes: OnceLock<Plan>,
    /// For each cell's first node, and each zone along x and along y.
    plans: Box<[[[LazyPlan; ZONES]; ZONES]]>,
}

impl Leaf {
    pub fn new(figures: Keyed<Figure>, has_free_width: bool) -> Self {
        match figures {
            Keyed::Line(line) => Self::Line(Line::new(vec![line], has_free_width)),
            Keyed::Grid(grid) => {
                let plans = grid.nodes().iter().map(|_| Default::default()).collect();
                Self::Grid(Box::new(Cells { grid: *grid, has_free_width, nodes: OnceLock::new(), plans }))
            }
        }
    }

    /// The blend at `at`. Overshoot has plans of its own, so its weights stay within 0 to 1.
    #[inline(always)]
    pub fn mix(&self, at: Vec2) -> Mix<'_> {
        match self {
            Self::Line(line) => line.reach(at.x),
            Self::Grid(cells) => cells.mix(at),
        }
    }

    pub fn is_still(&self) -> bool {
        matches!(self, Self::Line(line) if line.shapes[0].points().len() == 1)
    }

    pub fn pair_all(&self) {
        match self {
            Self::Line(line) => line.pair_all(),
            Self::Grid(cells) => _ = cells.nodes(),
        }
    }
}

impl Cells {
    fn nodes(&self) -> &Plan {
        self.nodes.get_or_init(|| {
            let given = join::chain(self.grid.points().iter().map(|point| Plan::still(&point.value)));
            let node = |shares: &WeightedSum| {
                let (mut sum, mut total) = (given.select(&[shares[0].0]), shares[0].1);
                for (point, share) in &shares[1..] {
                    total += share;
                    sum =
                        Plan::of_keys(&[sum, given.select(&[*point])]).resampled(&[[Weights::pair(share / total); 2]]);
                }
                sum
            };
            Plan::of_keys(&self.grid.nodes().iter().map(node).collect::<Vec<_>>())
        })
    }

    #[inline(never)]
    fn mix(&self, at: Vec2) -> Mix<'_> {
        let cell = self.grid.locate(at);
        let weight = cell.weight.clamp(Vec2::NEG_ONE, Vec2::splat(2.0));
        let start = weight.map(|weight| if weight == 1.0 { 0.0 } else { weight.floor().min(1.0) });
        let (within, is_between) = (weight - start, weight.cmpne(Vec2::ZERO));
        let [across, down] = [0, 1].map(|axis| if is_between.test(axis) { (start[axis] + 2.0) as usize } else { 0 });
        let plan = self.plans[cell.nodes[0]][across][down].get_or_init(|| {
            let steps = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].into_iter();
            let corners = steps.filter(|step| (step.x == 0.0 || is_between.x) && (step.y == 0.0 || is_between.y));
            let both = |step: Vec2| [start + step, (start + step).clamp(Vec2::ZERO, Vec2::ONE)];
            let blends: Vec<_> =
                corners.map(|step| both(step).map(|weight| Weights::bilinear(&Cell { weight, ..cell }))).collect();
            Box::new(self.nodes().select(&cell.nodes).resampled(&blends).with_free_width(self.has_free_width))
        });
        let weights = match [is_between.x, is_between.y] {
            [false, false] => Weights::ONE,
            [true, false] => Weights::pair(within.x),
            [false, true] => Weights::pair(within.y),
            [true, true] => Weights::bilinear(&Cell { weight: within, ..cell }),
        };
        Mix { plan, weights }
    }
}
