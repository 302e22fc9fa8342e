//! Where draws and layers came from, for a writer that keeps a shape's structure.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::keyframes::Weights;
use crate::morph::Track;
use crate::shape::Trim;

/// A list that has these has a layer for every group, even one that does nothing.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    /// By the index of the draw. A line has none.
    pub draws: Vec<Option<Origin>>,
    /// By the instance and the group.
    pub ids: FxHashMap<(u32, usize), String>,
}

/// The part that a draw is of.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Where those that move with it start among its group's parts, and its index among those.
    pub first_part: usize,
    pub part: usize,
    /// Before any trim.
    pub track: Arc<Track>,
    pub weights: Weights,
    /// `None` if it is never trimmed.
    pub trim: Option<Trim>,
}
