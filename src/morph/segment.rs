//! The plan of two neighbouring control points.

use super::join::{self, hues};
use super::moves::{self, Move};
use super::plan::{Mix, Mover, Plan};
use crate::keyframes::Weights;
use crate::shape::{Copies, Figure, Trim};

/// The plan from `a` to `b`. It has movers in place of tracks, unless straight lines are all that it takes.
pub fn plan([a, b]: [&Figure; 2]) -> Plan {
    if !moves::applies(a, b) {
        return join::chain([a, b].into_iter().map(Plan::still));
    }
    let [a, b] =
        [a, b].map(|figure| Mix { plan: &hues::within_parts(Plan::still(figure)), weights: Weights::ONE }.figure());
    let (moves, motions) = (moves::between(&a, &b), vec![(a.copies, a.spin), (b.copies, b.spin)]);
    let is_straight = |own: &Move| {
        own.turn.is_none() && own.keys.len() == 2 && own.keys.iter().all(|key| key.1.style.trim == Trim::WHOLE)
    };
    if moves.iter().all(is_straight) {
        let tracks = moves.into_iter().map(|own| own.keys.into_iter().map(|key| key.1).collect());
        return hues::along_tracks(Plan::new(tracks.collect(), motions));
    }
    let weights = |own: &Move| own.keys.iter().map(|key| key.0).collect::<Vec<_>>();
    let mover = |run: &[Move]| {
        let plan = |first: usize| {
            let tracks = run.iter().map(|own| own.keys[first..first + 2].iter().map(|key| key.1.clone()).collect());
            hues::along_tracks(Plan::new(tracks.collect(), vec![(Copies::default(), 0.0); 2]))
        };
        let plans = (0..run[0].keys.len() - 1).map(plan).collect();
        Mover { weights: weights(&run[0]), plans, turn: run[0].turn, overshoots: Default::default() }
    };
    let movers = moves.chunk_by(|a, b| a.turn == b.turn && weights(a) == weights(b)).map(mover);
    Plan::new(Vec::new(), motions).with_movers(Some((movers.collect(), 0.0)))
}
