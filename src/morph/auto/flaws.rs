//! Judges an arrangement of motions by its in-betweens.

use std::rc::Rc;

use fastrand::Rng;

use super::mask::{Mask, PIXEL, Picture};
use super::mirror::Symmetry;
use super::motion::{Course, Motion, TWEENS, pictures, weight};
use super::nest::Forest;
use crate::geom::Vec2;
use crate::keyframes::mix;

/// A flaw of less than this share of the whole area cannot be seen.
const VISIBLE: f32 = 0.0001;
/// How far the area may stray from the blend of the ends' areas before that is a flaw.
const DRIFT: f32 = 0.18;
/// How much each kind of flaw counts, for each in-between in which it shows.
const LOOP: f32 = 6.0;
const ESCAPE: f32 = 1.0;
const OVERLAP: f32 = 0.6;
/// Between close relatives, the share of their common ink that may be missing for a while.
const FLICKER: f32 = 0.025;

#[derive(Clone)]
pub struct Node {
    pub motion: Rc<Motion>,
    /// The motions of the contours that lie in it.
    pub children: Vec<Node>,
}

/// The contours whose motion is already decided, as one picture.
pub struct Backdrop {
    masks: Vec<Mask>,
    sags: [f32; TWEENS],
}

impl Backdrop {
    /// `rings` has each point of each contour at both ends.
    pub fn new(rings: &[Vec<[Vec2; 2]>]) -> Self {
        // The way to a ring and the way back cancel.
        let path = rings.iter().flat_map(|ring| ring.iter().chain(ring.first()).chain(rings[0].first()));
        let (masks, sags) = pictures(&path.copied().collect::<Vec<_>>(), None, true);
        Self { masks, sags }
    }
}

pub struct Judge<'a> {
    forests: &'a [Forest; 2],
    backdrop: Option<&'a Backdrop>,
    symmetry: Option<&'a Symmetry>,
    /// The whole area at each end.
    areas: [f32; 2],
    is_filled: bool,
}

#[derive(Clone, Default)]
pub struct Verdict {
    pub total: f32,
    /// Whether a contour crosses itself, or the area strays far.
    pub is_glaring: bool,
    /// What judging cost, as [`Effort`](super::Effort) counts.
    pub work: f32,
    /// Each node's path from the roots, its share of the blame, and its sag half way.
    nodes: Vec<(Vec<usize>, f32, f32)>,
    sags: [f32; TWEENS],
}

impl Verdict {
    /// 0 if nothing is wrong.
    pub fn flaw(&self) -> f32 {
        self.nodes.iter().map(|node| node.1).sum()
    }

    /// How many tries in a row may fail before the search gives up.
    pub fn patience(&self) -> f32 {
        if self.is_glaring { f32::INFINITY } else { 40.0 + 25.0 * self.flaw().min(8.0) }
    }

    /// The path to a node, picked by its share of the blame; `None` if there are no flaws.
    pub fn pick_culprit(&self, random: &mut Rng) -> Option<Vec<usize>> {
        let mut left = random.f32() * self.flaw();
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

impl<'a> Judge<'a> {
    pub fn new(
        forests: &'a [Forest; 2],
        is_filled: bool,
        backdrop: Option<&'a Backdrop>,
        symmetry: Option<&'a Symmetry>,
    ) -> Self {
        let area = |forest: &Forest| {
            let closed = forest.traces.iter().filter(|trace| trace.closed || is_filled);
            closed.map(|trace| trace.area).sum::<f32>().abs().max(0.01)
        };
        Self { forests, backdrop, symmetry, areas: forests.each_ref().map(area), is_filled }
    }

    fn area(&self, tween: usize) -> f32 {
        mix(self.areas[0], self.areas[1], weight(tween))
    }

    /// Scores a measure of what is wrong in each in-between. What is wrong at the ends is meant.
    fn score(&self, wrong: impl Fn(usize) -> f32) -> f32 {
        let meant = 1.5 * wrong(0).max(wrong(TWEENS - 1));
        let shares = (1..TWEENS - 1).map(|tween| (wrong(tween) - meant - 0.5 * PIXEL) / self.area(tween));
        shares.filter(|share| *share > VISIBLE).map(|share| 0.3 + (30.0 * share).sqrt()).sum()
    }

    fn is_hole(&self, motion: &Motion) -> bool {
        motion.heads().any(|(side, head)| self.forests[side].traces[head].area < 0.0)
    }

    /// How badly the backdrop's own contours cross.
    pub fn backdrop_flaw(&self) -> f32 {
        self.backdrop.map_or(0.0, |backdrop| LOOP * self.score(|tween| backdrop.masks[tween].loops))
    }

    fn escape(&self, inner: &Motion, outer: Option<&Motion>) -> f32 {
        let outside = |masks: &[Mask]| ESCAPE * self.score(|tween| inner.masks[tween].outside(&masks[tween]));
        match (outer, self.backdrop) {
            _ if inner.masks.is_empty() => 0.0,
            (Some(outer), _) if !outer.masks.is_empty() => outside(&outer.masks),
            (None, Some(backdrop)) if self.is_hole(inner) => outside(&backdrop.masks),
            (None, Some(backdrop)) => OVERLAP * self.score(|tween| inner.masks[tween].overlap(&backdrop.masks[tween])),
            _ => 0.0,
        }
    }

    fn overlap(&self, a: &Motion, b: &Motion) -> f32 {
        // Against a backdrop, a solid may lie in a hole that lies in another.
        let are_alike = self.backdrop.is_none() || self.is_hole(a) == self.is_hole(b);
        let is_judged = self.is_filled && are_alike && !(a.masks.is_empty() || b.masks.is_empty());
        if is_judged { OVERLAP * self.score(|tween| a.masks[tween].overlap(&b.masks[tween])) } else { 0.0 }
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
        let sags = |tween: usize| verdict.sags[tween] + self.backdrop.map_or(0.0, |own| own.sags[tween]);
        let drifts = (1..TWEENS - 1).map(|tween| sags(tween).abs() / self.area(tween));
        // An outline that only fills in is expected to gain area early.
        let only_fills = self.backdrop.is_some() && self.forests.iter().any(|forest| forest.roots.is_empty());
        let drift = if only_fills { 0.0 } else { drifts.fold(0.0, f32::max) };
        let (flaw, sag) = (1000.0 * (drift - DRIFT).max(0.0).powf(1.5), sags(TWEENS / 2));
        // A hole may make up for its solid, so every motion takes some of the blame.
        let shares = |node: &(_, _, f32)| node.2.abs() * if node.2 * sag > 0.0 { 1.0 } else { 0.3 };
        let all: f32 = verdict.nodes.iter().map(shares).sum();
        verdict
            .nodes
            .iter_mut()
            .filter(|_| flaw > 0.0 && all > 0.0)
            .for_each(|node| node.1 += flaw * shares(node) / all);
        let (flicker, count) = (60.0 * (self.missing(roots) - FLICKER).max(0.0), verdict.nodes.len() as f32);
        verdict.nodes.iter_mut().for_each(|node| node.1 += flicker / count);
        (verdict.total, verdict.is_glaring) = (verdict.total + flaw + flicker, verdict.is_glaring || flaw > 8.0);
        verdict
    }

    /// The most of the ink that close relatives have in common that is missing from any in-between.
    fn missing(&self, roots: &[Node]) -> f32 {
        let Some(backdrop) = self.backdrop else { return 0.0 };
        let (mut nodes, mut next) = (Vec::from_iter(roots), 0);
        while let Some(node) = nodes.get(next) {
            nodes.extend(&node.children);
            next += 1;
        }
        let picture = |tween: usize| {
            Picture::of(nodes.iter().filter_map(|node| node.motion.masks.get(tween)).chain([&backdrop.masks[tween]]))
        };
        let Some(common) = picture(0).common(&picture(TWEENS - 1)) else { return 0.0 };
        [3, 5, 7].into_iter().map(|tween| common.share_outside(&picture(tween))).fold(0.0, f32::max)
    }

    /// `parent` is a motion and its index in the verdict's nodes.
    fn add_group(&self, group: &[Node], parent: Option<(&Motion, usize)>, verdict: &mut Verdict) {
        let first = verdict.nodes.len();
        for (index, Node { motion, .. }) in group.iter().enumerate() {
            let loops =
                if motion.masks.is_empty() { 0.0 } else { LOOP * self.score(|tween| motion.masks[tween].loops) };
            let escape = self.escape(motion, parent.map(|parent| parent.0));
            let path = parent.map_or(Vec::new(), |parent| verdict.nodes[parent.1].0.clone());
            let has_twin = self.symmetry.is_some_and(|symmetry| symmetry.has_twin(motion));
            let sags = motion.sags.map(|sag| sag * (1.0 + f32::from(has_twin)));
            verdict.sags.iter_mut().zip(sags).for_each(|(sum, sag)| *sum += sag);
            verdict.nodes.push(([path, vec![index]].concat(), loops + escape, sags[TWEENS / 2]));
            parent.inspect(|parent| verdict.nodes[parent.1].1 += 0.4 * escape);
            // Between arrangements with like flaws, the more natural one wins.
            let strain = match &motion.course {
                Course::Becomes { alignment, .. } => 0.5 * alignment.cost,
                Course::Alone { seed, .. } => 0.5 + 0.2 * f32::from(seed.matrix2 != crate::geom::Mat2::ZERO),
            };
            // A detour of something large makes the pace uneven.
            let size = |tween: usize| motion.sags[tween].abs() / self.area(tween);
            let haste = motion.detour.map_or(0.0, |_| 0.05 + 3.0 * size(TWEENS / 2).powi(2));
            (verdict.total, verdict.is_glaring) =
                (verdict.total + loops + escape + strain + haste, verdict.is_glaring || loops > 0.0);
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
