//! Judges an arrangement of motions by its in-betweens.

use std::rc::Rc;

use fastrand::Rng;

use super::mask::PIXEL;
use super::motion::{Course, MOMENTS, Motion, weight};
use super::nest::Forest;
use crate::keyframes::mix;

/// A flaw of less than this share of the whole area cannot be seen.
const VISIBLE: f32 = 0.0005;
/// How far the area may stray from the blend of the ends' areas before that is a flaw.
const DRIFT: f32 = 0.16;
/// How much each kind of flaw counts, for each moment at which it shows.
const LOOP: f32 = 6.0;
const ESCAPE: f32 = 1.0;
const OVERLAP: f32 = 0.6;

#[derive(Clone)]
pub struct Node {
    pub motion: Rc<Motion>,
    /// The motions of the contours that lie in it.
    pub children: Vec<Node>,
}

pub struct Judge {
    /// The whole area at each end.
    areas: [f32; 2],
    is_filled: bool,
}

#[derive(Default)]
pub struct Verdict {
    pub total: f32,
    /// Whether a contour crosses itself, or the area strays far.
    is_glaring: bool,
    /// What judging cost, as [`Effort`](super::Effort) counts.
    pub work: f32,
    /// Each node's path from the roots, its share of the blame, and its sag.
    nodes: Vec<(Vec<usize>, f32, f32)>,
}

impl Verdict {
    /// How many tries in a row may fail before the search gives up.
    pub fn patience(&self) -> f32 {
        if self.is_glaring {
            f32::INFINITY
        } else {
            40.0 + 25.0 * self.nodes.iter().map(|node| node.1).sum::<f32>().min(8.0)
        }
    }

    /// The path to a node, picked by its share of the blame; `None` if there are no flaws.
    pub fn pick_culprit(&self, random: &mut Rng) -> Option<Vec<usize>> {
        let mut left = random.f32() * self.nodes.iter().map(|node| node.1).sum::<f32>();
        let mut blamed = self.nodes.iter().filter(|node| node.1 > 0.0);
        let culprit = blamed.clone().next_back();
        blamed
            .find(|node| {
                left -= node.1;
                left <= 0.0
            })
            .or(culprit)
            .map(|node| node.0.clone())
    }
}

impl Judge {
    pub fn new(forests: &[Forest; 2], is_filled: bool) -> Self {
        let area = |forest: &Forest| {
            let closed = forest.traces.iter().filter(|trace| trace.closed || is_filled);
            closed.map(|trace| trace.area).sum::<f32>().abs().max(0.01)
        };
        Self { areas: forests.each_ref().map(area), is_filled }
    }

    fn area(&self, moment: usize) -> f32 {
        mix(self.areas[0], self.areas[1], weight(moment))
    }

    /// Scores a measure of what is wrong at each moment. What is wrong at the ends is meant.
    fn score(&self, wrong: impl Fn(usize) -> f32) -> f32 {
        let meant = 1.5 * wrong(0).max(wrong(MOMENTS - 1));
        let shares = (1..MOMENTS - 1).map(|moment| (wrong(moment) - meant - 0.5 * PIXEL) / self.area(moment));
        shares.filter(|share| *share > VISIBLE).map(|share| 0.3 + (30.0 * share).sqrt()).sum()
    }

    fn escape(&self, inner: &Motion, outer: Option<&Motion>) -> f32 {
        let outer = outer.filter(|outer| !(outer.masks.is_empty() || inner.masks.is_empty()));
        outer.map_or(0.0, |outer| ESCAPE * self.score(|moment| inner.masks[moment].outside(&outer.masks[moment])))
    }

    fn overlap(&self, a: &Motion, b: &Motion) -> f32 {
        let is_judged = self.is_filled && !(a.masks.is_empty() || b.masks.is_empty());
        if is_judged { OVERLAP * self.score(|moment| a.masks[moment].overlap(&b.masks[moment])) } else { 0.0 }
    }

    /// How badly a motion would get on with its solid and its siblings.
    pub fn clashes(&self, motion: &Motion, parent: Option<&Motion>, siblings: &[Node]) -> f32 {
        self.escape(motion, parent) + siblings.iter().map(|sibling| self.overlap(motion, &sibling.motion)).sum::<f32>()
    }

    pub fn verdict(&self, roots: &[Node]) -> Verdict {
        let mut verdict = Verdict::default();
        if roots.iter().any(|root| !root.motion.masks.is_empty()) {
            self.add_group(roots, None, &mut verdict);
        }
        let sag: f32 = verdict.nodes.iter().map(|node| node.2).sum();
        let drifts =
            (1..MOMENTS - 1).map(|moment| sag.abs() * weight(moment) * (1.0 - weight(moment)) / self.area(moment));
        let flaw = 500.0 * (drifts.fold(0.0, f32::max) - DRIFT).max(0.0).powf(1.5);
        // A hole may make up for its solid, so every motion takes some of the blame.
        let shares = |node: &(_, _, f32)| node.2.abs() * if node.2 * sag > 0.0 { 1.0 } else { 0.3 };
        let all: f32 = verdict.nodes.iter().map(shares).sum();
        verdict.nodes.iter_mut().filter(|_| flaw > 0.0).for_each(|node| node.1 += flaw * shares(node) / all);
        (verdict.total, verdict.is_glaring) = (verdict.total + flaw, verdict.is_glaring || flaw > 8.0);
        verdict
    }

    /// `parent` is a motion and its index in the verdict's nodes.
    fn add_group(&self, group: &[Node], parent: Option<(&Motion, usize)>, verdict: &mut Verdict) {
        let first = verdict.nodes.len();
        for (index, Node { motion, .. }) in group.iter().enumerate() {
            let loops =
                if motion.masks.is_empty() { 0.0 } else { LOOP * self.score(|moment| motion.masks[moment].loops) };
            let escape = self.escape(motion, parent.map(|parent| parent.0));
            let path = parent.map_or(Vec::new(), |parent| verdict.nodes[parent.1].0.clone());
            let sag = if motion.masks.is_empty() { 0.0 } else { motion.sag };
            verdict.nodes.push(([path, vec![index]].concat(), loops + escape, sag));
            parent.inspect(|parent| verdict.nodes[parent.1].1 += 0.4 * escape);
            // Between arrangements with like flaws, the more natural one wins.
            let strain = match &motion.course {
                Course::Becomes { alignment, .. } => 0.5 * alignment.cost,
                Course::Alone { seed, .. } => 0.5 + 0.2 * f32::from(seed.matrix2 != crate::geom::Mat2::ZERO),
            };
            (verdict.total, verdict.is_glaring) =
                (verdict.total + loops + escape + strain, verdict.is_glaring || loops > 0.0);
            for (earlier, sibling) in group[..index].iter().enumerate() {
                let overlap = self.overlap(motion, &sibling.motion);
                [earlier, index].into_iter().for_each(|node| verdict.nodes[first + node].1 += 0.5 * overlap);
                verdict.total += overlap;
            }
            verdict.work += 2.0 + 0.4 * index as f32;
        }
        for (index, node) in group.iter().enumerate() {
            self.add_group(&node.children, Some((&node.motion, first + index)), verdict);
        }
    }
}
