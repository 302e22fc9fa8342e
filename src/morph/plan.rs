//! Control points with one structure, so that a blend of them is a weighted sum.

use std::sync::{Arc, OnceLock};

use super::borders::Borders;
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
        let extent = Extent::of(tracks.iter().flatten());
        let tracks: Vec<_> = tracks.into_iter().map(Track::new).map(Arc::new).collect();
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

    /// The same correspondence with only the given keys.
    pub fn select(&self, keys: &[usize]) -> Self {
        let tracks = self.tracks.iter().map(|track| keys.iter().map(|key| track.keys[*key].clone()).collect());
        Self::new(tracks.collect(), keys.iter().map(|key| self.motions[*key]).collect())
    }
}

/// One blend of a plan.
#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub plan: &'a Plan,
    pub weights: Weights,
}

impl Pose<'_> {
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
