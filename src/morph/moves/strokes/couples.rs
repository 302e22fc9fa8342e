//! Chooses which line becomes which, and splits one where it becomes two.

use super::strand::{self, Pen, Strand};
use crate::geom::{Contour, Vec2};
use crate::keyframes::mix;
use crate::morph::assign::assign;
use crate::morph::auto::{Effort, Mirror, lapped, lines};
use crate::morph::moves::ink::Ink;

/// Steps along a line, by which two are compared.
const STEPS: usize = 12;
/// The cost of tearing a line from one that stays, and from its twin. Travel costs its square times the length.
const TEAR: f32 = 0.12;
const PARTING: f32 = 0.02;
/// What a split may cost, for each length of the line that it gives a partner.
const SPLIT_WORTH: f32 = 0.15;
/// Splits are only looked for among this many lines.
const MOST_SPLIT: usize = 24;

/// A strand, or a piece of one, as a few points.
#[derive(Clone, Copy)]
struct CoarseLine {
    points: [Vec2; STEPS + 1],
    length: f32,
    closed: bool,
    is_anchored: [bool; 2],
    is_mirrored: [bool; 2],
}

impl CoarseLine {
    fn of(strand: &Strand) -> Self {
        Self { closed: strand.line.closed, ..Self::piece(strand, [0.0, 1.0]) }
    }

    fn piece(strand: &Strand, shares: [f64; 2]) -> Self {
        let [from, to] = shares.map(|share| share * strand.line.length());
        let [is_anchored, is_mirrored] = strand.joins_within(shares);
        Self {
            points: std::array::from_fn(|step| strand.line.at(mix(from, to, step as f64 / STEPS as f64))),
            length: (to - from) as f32,
            closed: false,
            is_anchored,
            is_mirrored,
        }
    }

    fn reversed(mut self) -> Self {
        self.points.reverse();
        self.is_anchored.reverse();
        self.is_mirrored.reverse();
        self
    }

    /// Even a dot has some weight.
    fn weight(&self) -> f32 {
        self.length + 0.1
    }

    /// The cost of moving into `other`, and whether an open one of the two is best run the other way.
    fn cost(&self, other: &Self) -> (f32, bool) {
        if self.closed && !other.closed {
            return other.cost(self);
        }
        let roots = |own: &Self| -> [Vec2; STEPS] {
            std::array::from_fn(|step| {
                let edge = own.points[step + 1] - own.points[step];
                edge / (edge.length() + 1e-9).sqrt()
            })
        };
        let theirs = roots(other);
        let cost = |own: &Self| {
            let ours = roots(own);
            let from = |start: usize| {
                let at = |step: usize| if other.closed { (start + step) % STEPS } else { step };
                let travel: f32 =
                    (0..=STEPS).map(|step| own.points[step].distance_squared(other.points[at(step)])).sum();
                let strain: f32 = (0..STEPS).map(|step| ours[step].distance_squared(theirs[at(step)])).sum();
                own.weight().midpoint(other.weight()) * travel / (STEPS + 1) as f32 + 0.08 * strain
            };
            let torn = |end: usize| {
                let gap = if other.closed { 1.0 } else { own.points[end * STEPS].distance(other.points[end * STEPS]) };
                TEAR * f32::from(own.is_anchored[end] || other.is_anchored[end]) * (gap / 0.05).min(1.0)
                    + PARTING * f32::from(own.is_mirrored[end] != other.is_mirrored[end])
            };
            let opening = 0.03 * other.length * f32::from(own.closed != other.closed);
            (0..if other.closed { STEPS } else { 1 }).map(from).fold(f32::MAX, f32::min) + torn(0) + torn(1) + opening
        };
        let (forward, back) = (cost(self), if self.closed { f32::MAX } else { cost(&self.reversed()) });
        (forward.min(back), back < forward - 1e-5)
    }
}

pub struct Matching {
    pub mirror: Option<Mirror>,
    pub couples: Vec<[Strand; 2]>,
    /// Those of each side that have no partner.
    pub loners: [Vec<Strand>; 2],
}

/// The matching that keeps whichever of `mirrors` suits the lines best. `shared` is the share that stays still.
pub fn best(strands: &[Vec<Strand>; 2], mirrors: &[Mirror], inks: &[Ink; 2], shared: f32, pen: Pen) -> Matching {
    // Between relatives, a line that would have far to go had better come and go on the spot.
    let unpaired_cost = (0.38 - 0.4 * shared).clamp(0.1, 0.3);
    let mirrored = mirrors.iter().map(|&mirror| {
        let halves =
            [0, 1].map(|side| strand::halved(&strands[side], mirror, side, inks[side].symmetry(mirror, side) == 1.0));
        Matching::new(halves, Some(mirror), unpaired_cost, pen)
    });
    let best = mirrored.map(|matching| (matching.cost(), matching)).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or_else(|| Matching::new(strands.clone(), None, unpaired_cost, pen), |best| best.1)
}

/// How much line a strand stands for, against one that has a twin.
fn bulk(strand: &Strand) -> f32 {
    if strand.is_axial || strand.twin.is_none() { 0.5 } else { 1.0 }
}

impl Matching {
    fn new(strands: [Vec<Strand>; 2], mirror: Option<Mirror>, unpaired_cost: f32, pen: Pen) -> Self {
        let mut matching = Self { mirror, couples: Vec::new(), loners: strands };
        // A line on the mirror opens into two only if no two are to be had.
        matching.couple(unpaired_cost, |a, b| a.is_axial == b.is_axial);
        (0..2).for_each(|side| matching.split(side, pen));
        matching.couple(0.7 * unpaired_cost, |a, b| a.is_axial != b.is_axial);
        matching
    }

    fn cost(&self) -> f32 {
        let moving =
            self.couples.iter().map(|[a, b]| bulk(a).max(bulk(b)) * CoarseLine::of(a).cost(&CoarseLine::of(b)).0);
        moving.chain(self.loners.iter().flatten().map(|own| 0.7 * bulk(own) * CoarseLine::of(own).weight())).sum()
    }

    /// Pairs the loners that `may` be partners, where that costs less than `unpaired_cost` for each unit of length.
    fn couple(&mut self, unpaired_cost: f32, may: impl Fn(&Strand, &Strand) -> bool) {
        let lines = self.loners.each_ref().map(|strands| strands.iter().map(CoarseLine::of).collect::<Vec<_>>());
        let gain = |a: usize, b: usize| {
            let (from, to) = (&self.loners[0][a], &self.loners[1][b]);
            let [a, b] = [&lines[0][a], &lines[1][b]];
            let is_allowed = may(from, to) && from.twin.is_some() == to.twin.is_some();
            if is_allowed { (a.cost(b).0 - unpaired_cost * (a.weight() + b.weight())).min(0.0) } else { 0.0 }
        };
        let [mut before, mut after] = self
            .loners
            .each_ref()
            .map(|strands| strands.iter().map(|own| own.line.center).enumerate().collect::<Vec<_>>());
        let mut pairs = assign([&mut before, &mut after], &gain);
        pairs.retain(|[a, b]| gain(*a, *b) < 0.0);
        pairs.sort_unstable();
        let mut left =
            std::mem::take(&mut self.loners).map(|strands| strands.into_iter().map(Some).collect::<Vec<_>>());
        self.couples.extend(pairs.into_iter().filter_map(|[a, b]| Some([left[0][a].take()?, left[1][b].take()?])));
        self.loners = left.map(|strands| strands.into_iter().flatten().collect());
    }

    /// Gives loners of `side` a piece of a line that has a partner already.
    fn split(&mut self, side: usize, pen: Pen) {
        let mut loners = std::mem::take(&mut self.loners[side]);
        loners.sort_by(|a, b| b.line.length().total_cmp(&a.line.length()));
        for loner in loners {
            let wanting = CoarseLine::of(&loner);
            let offers = self.couples.iter().enumerate().take(MOST_SPLIT).filter_map(|(index, couple)| {
                let (giver, taker) = (&couple[1 - side], CoarseLine::of(&couple[side]));
                let is_alike = giver.twin.is_some() == loner.twin.is_some() && giver.is_axial == loner.is_axial;
                let is_enough = giver.line.length() as f32 > 0.45 * (taker.length + wanting.length);
                let is_worth = wanting.length > 0.06f32.max(0.25 * taker.length);
                (is_alike
                    && is_enough
                    && is_worth
                    && !giver.is_straight()
                    && couple.iter().all(|own| own.has_chords == [false; 2]))
                .then_some(())?;
                let cost = |[kept, given]: &[[f64; 2]; 2]| {
                    CoarseLine::piece(giver, *kept).cost(&taker).0 + CoarseLine::piece(giver, *given).cost(&wanting).0
                };
                let cuts = cuts(giver, &couple[side], &loner).into_iter().map(|cut| (cost(&cut), cut));
                let (cost, cut) = cuts.min_by(|a, b| a.0.total_cmp(&b.0))?;
                Some((cost + PARTING * taker.length.min(1.0) - CoarseLine::of(giver).cost(&taker).0, index, cut))
            });
            match offers.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|offer| offer.0 < SPLIT_WORTH * wanting.weight()) {
                Some((_, index, cut)) => {
                    let (giver, taker) = (&self.couples[index][1 - side], &self.couples[index][side]);
                    let are_rings =
                        pen.is_round && pen.is_opaque && [giver, taker, &loner].into_iter().all(Strand::is_ring);
                    let [kept, given] =
                        cut.map(|shares| if are_rings { giver.segment(shares) } else { giver.cut(shares) });
                    self.couples[index][1 - side] = kept;
                    self.couples.push(if side == 0 { [loner, given] } else { [given, loner] });
                }
                None => self.loners[side].push(loner),
            }
        }
    }
}

/// A couple, and its twins if it has any, with vertices that pair by index.
pub fn paired(couple: &[Strand; 2], pen: Pen, effort: Effort) -> Vec<[Contour; 2]> {
    let mut couple = couple.clone();
    if CoarseLine::of(&couple[0]).cost(&CoarseLine::of(&couple[1])).1 {
        let free = usize::from(couple[0].line.closed);
        couple[free] = couple[free].reversed();
    }
    let [a, b] = &couple;
    let knots = lines::align([&a.line, &b.line], effort.samples, !pen.is_round, 0);
    let twins = a.twin.as_ref().zip(b.twin.as_ref()).filter(|_| !(a.is_axial && b.is_axial)).map(|(from, to)| {
        let scales = [from.length() / a.line.length(), to.length() / b.line.length()];
        let knots = knots.iter().map(|knot| [0, 1].map(|side| knot[side] * scales[side]));
        lines::paired([from, to], &lapped([from, to], knots.collect()))
    });
    [lines::paired([&a.line, &b.line], &knots)].into_iter().chain(twins).collect()
}

/// Ways to cut `giver`, as the shares of it that go to `taker` and to `loner`.
fn cuts(giver: &Strand, taker: &Strand, loner: &Strand) -> Vec<[[f64; 2]; 2]> {
    let (line, share) = (&giver.line, loner.line.length() / (loner.line.length() + taker.line.length()));
    if line.closed {
        let toward = loner.line.center - taker.line.center;
        let around = |start: f64| [[start + share, start + 1.0], [start, start + share]];
        let lean = |start: &f64| {
            (1..6).map(|step| line.at((start + share * f64::from(step) / 6.0) * line.length()).dot(toward)).sum::<f32>()
        };
        let starts = (0..48).map(|step| (f64::from(step) + 0.5) / 48.0);
        return starts.max_by(|a, b| lean(a).total_cmp(&lean(b))).map(around).into_iter().collect();
    }
    let places: Vec<_> = match [giver, taker, loner].map(Strand::is_ring) {
        // Half a ring is cut half way along the mirror.
        [true, true, true] => {
            let axis = (giver.line.ends()[1] - giver.line.ends()[0]).abs().max_position();
            line.crossings(axis, line.bounds.center()[axis]).into_iter().map(|cut| cut / line.length()).collect()
        }
        _ if line.corners().next().is_some() => line.corners().take(6).map(|corner| corner / line.length()).collect(),
        _ => (3..14).map(|step| f64::from(step) / 16.0).collect(),
    };
    let places = places.into_iter().filter(|place| (0.12..0.88).contains(place));
    places.flat_map(|place| [[[0.0, place], [place, 1.0]], [[place, 1.0], [0.0, place]]]).collect()
}
