//! Control points with one structure, so that a blend of them is a weighted sum.

use std::sync::{Arc, OnceLock};

use super::borders::Borders;
use super::styles;
use super::track::{Extent, Track, unique_id};
use crate::keyframes::Weights;
use crate::shape::{Copies, Figure, Part};

/// Some control points, its *keys*, whose parts correspond one to one.
pub struct Plan {
    pub id: u64,
    /// In painter's order.
    pub tracks: Vec<Arc<Track>>,
    /// Each key's copies and spin.
    pub motions: Vec<(Copies, f32)>,
    pub has_copies: bool,
    /// Of the figure itself, without copies.
    pub extent: Extent,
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
        Self { id: unique_id(), extent, tracks, has_copies, motions, borders: OnceLock::new() }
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

impl Mix<'_> {
    pub fn copies(&self) -> Copies {
        let blend = |value: fn(&Copies) -> f32| self.weights.blend(|key| value(&self.plan.motions[key].0));
        let count = blend(|copies| copies.count);
        // Rounding must not lift a whole count and so add an invisible copy.
        let count = if (count - count.round()).abs() < 2e-6 * count.max(1.0) { count.round() } else { count };
        Copies { count, scale: blend(|copies| copies.scale), spread: blend(|copies| copies.spread) }
    }

    pub fn spin(&self) -> f32 {
        self.weights.blend(|key| self.plan.motions[key].1)
    }

    pub fn figure(&self) -> Figure {
        let parts = self.plan.tracks.iter().map(|track| track.blend(&self.weights)).collect();
        Figure { parts, copies: self.copies(), spin: self.spin() }
    }
}
