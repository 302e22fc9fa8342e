//! Control points with one structure, so that a blend of them is a weighted sum.

use std::sync::{Arc, OnceLock};

use super::borders::Borders;
use super::styles;
use super::track::{Extent, Track, unique_id};
use super::turn::Turn;
use crate::geom::Affine2;
use crate::keyframes::Weights;
use crate::shape::{Copies, Figure, Part};

/// One that is made when it is first needed.
pub type LazyPlan = OnceLock<Box<Plan>>;

/// Some control points, its *keys*, whose parts correspond one to one.
pub struct Plan {
    pub id: u64,
    /// In painter's order.
    pub tracks: Vec<Arc<Track>>,
    /// Each key's copies and spin.
    pub motions: Vec<(Copies, f32)>,
    pub has_copies: bool,
    /// Whether it has at most two keys, and no copies or trims.
    pub is_simple: bool,
    /// Of the figure itself, without copies.
    pub extent: Extent,
    /// What it has in place of tracks, if anything turns or is drawn on, and their weight where its own is 0.
    pub movers: Option<(Arc<[Mover]>, f32)>,
    borders: OnceLock<Borders>,
}

impl Plan {
    pub fn new(tracks: Vec<Vec<Part>>, motions: Vec<(Copies, f32)>) -> Self {
        let tracks: Vec<_> = tracks.into_iter().map(Track::new).map(Arc::new).collect();
        let extent = if let [track] = &tracks[..] {
            track.extent
        } else {
            Extent::of(tracks.iter().flat_map(|track| &track.keys))
        };
        let has_copies = motions.iter().any(|(copies, _)| copies.count > 0.0);
        let is_simple = !has_copies && motions.len() <= 2 && !tracks.iter().any(|track| track.has_trim);
        Self { id: unique_id(), extent, tracks, has_copies, is_simple, motions, movers: None, borders: OnceLock::new() }
    }

    #[inline]
    pub fn borders(&self) -> &Borders {
        self.borders.get_or_init(|| Borders::new(&self.tracks, self.motions.len(), self.extent.radius))
    }

    pub fn still(figure: &Figure) -> Self {
        let drawn = |part: &Part| {
            let mut part = part.clone();
            part.contours.retain(|contour| !contour.vertices.is_empty());
            vec![part]
        };
        Self::new(figure.parts.iter().map(drawn).collect(), vec![(figure.copies, figure.spin)])
    }

    /// The keys of plans whose tracks already correspond, one after another.
    pub fn of_keys(plans: &[Self]) -> Self {
        let track = |index: usize| plans.iter().flat_map(|plan| plan.tracks[index].keys.iter().cloned()).collect();
        Self::new(
            (0..plans[0].tracks.len()).map(track).collect(),
            plans.iter().flat_map(|plan| plan.motions.clone()).collect(),
        )
    }

    /// A plan with a key for each pair of blends: its geometry is the first blend, and its style the second.
    pub fn resampled(&self, blends: &[[Weights; 2]]) -> Self {
        let key = |track: &Track, [geometry, style]: &[Weights; 2]| Part {
            style: styles::blend(style, |key| &track.keys[key].style),
            ..track.blend(geometry)
        };
        let tracks = self.tracks.iter().map(|track| blends.iter().map(|blend| key(track, blend)).collect());
        let motions = blends.iter().map(|[_, weights]| Mix { plan: self, weights: *weights });
        Self::new(tracks.collect(), motions.map(|mix| (mix.copies(), mix.spin())).collect())
    }

    /// The plan that carries on from one `end` of this one's two keys, for as far again.
    pub fn overshot(&self, end: usize) -> Self {
        let start = 2.0 * end as f32 - 1.0;
        let blends = [start, start + 1.0].map(|weight| [weight, end as f32].map(Weights::pair));
        self.resampled(&blends).with_movers(self.movers.clone().map(|(movers, _)| (movers, start)))
    }

    pub fn with_movers(self, movers: Option<(Arc<[Mover]>, f32)>) -> Self {
        Self { movers, ..self }
    }

    /// Says whether the widths of its borders are set from outside. It must be newly made.
    pub fn with_free_width(mut self, is_free: bool) -> Self {
        self.tracks
            .iter_mut()
            .filter_map(Arc::get_mut)
            .for_each(|track| track.has_free_width = is_free && track.border_units.is_some());
        self
    }

    /// The same correspondence with only the given keys.
    pub fn select(&self, keys: &[usize]) -> Self {
        let tracks = self.tracks.iter().map(|track| keys.iter().map(|key| track.keys[*key].clone()).collect());
        Self::new(tracks.collect(), keys.iter().map(|key| self.motions[*key]).collect())
    }
}

/// One blend of a plan.
#[derive(Clone, Copy)]
pub struct Mix<'a> {
    pub plan: &'a Plan,
    pub weights: Weights,
}

impl<'a> Mix<'a> {
    /// The blends that have its tracks, each with its transform: itself, or else those of its movers.
    #[inline(always)]
    pub fn pieces(self) -> impl Iterator<Item = (Self, Option<Affine2>)> {
        let (movers, start) = self.plan.movers.as_ref().map_or((&[][..], 0.0), |(movers, start)| (movers, *start));
        let moved = movers.iter().map(move |mover| mover.at(start + self.weights.second()));
        movers.is_empty().then_some((self, None)).into_iter().chain(moved)
    }

    pub fn copies(&self) -> Copies {
        blend_copies(&self.weights, |key| self.plan.motions[key].0)
    }

    pub fn spin(&self) -> f32 {
        self.weights.blend(|key| self.plan.motions[key].1)
    }

    pub fn figure(&self) -> Figure {
        let mut parts = Vec::new();
        for (Mix { plan, weights }, turn) in self.pieces() {
            parts.extend(plan.tracks.iter().map(|track| {
                let mut part = track.blend(&weights);
                turn.inspect(|turn| part.transform(*turn));
                part
            }));
        }
        Figure { parts, copies: self.copies(), spin: self.spin() }
    }
}

pub fn blend_copies(weights: &Weights, copies: impl Fn(usize) -> Copies) -> Copies {
    let blend = |value: fn(Copies) -> f32| weights.blend(|key| value(copies(key)));
    let count = blend(|copies| copies.count);
    // Rounding must not lift a whole count and so add an invisible copy.
    let count = if (count - count.round()).abs() < 2e-6 * count.max(1.0) { count.round() } else { count };
    Copies { count, scale: blend(|copies| copies.scale), spread: blend(|copies| copies.spread) }
}

/// Tracks of a morph that turn alike and have keys at the same weights. It is what one group would hold.
pub struct Mover {
    /// From 0 to 1.
    pub weights: Vec<f32>,
    /// From each of those to the next.
    pub plans: Vec<Plan>,
    pub turn: Option<Turn>,
    /// The plans that carry on from its start and from its end, if it has just those two keys.
    pub overshoots: [OnceLock<Plan>; 2],
}

impl Mover {
    /// Its blend at `weight`, which may overshoot by up to 1, and its transform there.
    pub fn at(&self, weight: f32) -> (Mix<'_>, Option<Affine2>) {
        let weight = if self.plans.len() > 1 { weight.clamp(0.0, 1.0) } else { weight };
        let first = self.weights.partition_point(|own| *own <= weight).clamp(1, self.plans.len()) - 1;
        let (plan, within) = match weight {
            ..0.0 => (self.overshoots[0].get_or_init(|| self.plans[0].overshot(0)), weight + 1.0),
            0.0..=1.0 => {
                (&self.plans[first], (weight - self.weights[first]) / (self.weights[first + 1] - self.weights[first]))
            }
            _ => (self.overshoots[1].get_or_init(|| self.plans[0].overshot(1)), weight - 1.0),
        };
        (Mix { plan, weights: Weights::pair(within) }, self.turn.map(|turn| turn.at(weight)))
    }
}
