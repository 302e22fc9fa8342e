//! Where draws and layers came from, for a writer that keeps a shape's structure.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::keyframes::Weights;
use crate::morph::Track;
use crate::shape::Trim;

/// A list that has these has a layer for every group, even one that does nothing.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "export"), allow(dead_code))]
pub struct Origins {
    /// By the index of the draw. A line has none.
    pub draws: Vec<Option<Origin>>,
    /// By the instance and the group.
    pub ids: FxHashMap<(u32, usize), String>,
}

/// The part that a draw is of.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "export"), allow(dead_code))]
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

#[cfg(feature = "export")]
impl super::DisplayList {
    pub(crate) fn with_origins(size: crate::geom::UVec2) -> Self {
        Self { origins: Some(Box::default()), ..Self::new(size) }
    }

    pub(crate) fn origin(&self, draw: usize) -> Option<&Origin> {
        self.origins.as_ref()?.draws.get(draw)?.as_ref()
    }

    /// The id of the group that `layer` is of.
    pub(crate) fn id_of(&self, layer: &super::Layer) -> Option<&str> {
        self.origins.as_ref()?.ids.get(&(self.draws[layer.draws.start].instance, layer.group?)).map(String::as_str)
    }
}
