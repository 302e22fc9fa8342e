//! The baked meshes of one track at one level of detail, by the blends that each is valid for.

use std::ops::Range;
use std::sync::{Arc, Weak};

use crate::bake::Events;
use crate::bake::packed::PackedMesh;
use crate::morph::Track;

/// A segment is simplified in this many spans. More would save few vertices, and take longer to bake.
pub const SPANS: usize = 4;
const BUCKETS: usize = 256;

/// Where a mesh is, and which blends it is for.
#[derive(Clone, Copy, Default)]
pub struct Mesh {
    pub address: u32,
    pub strip_start: u32,
    pub chunks: u32,
    /// Vertices in the last chunk.
    pub tail: u32,
    pub needs: u32,
    /// Shape units for one of its own.
    pub unit: f32,
    pub clearance: f32,
    /// The weights between which it is valid, and the reciprocal of their difference.
    pub start: f32,
    pub end: f32,
    pub per_interval: f32,
    /// Whether the shader blends it, or it is of one blend.
    pub blends: bool,
}

impl Mesh {
    pub fn new(packed: &PackedMesh, address: u32, scale: f32) -> Self {
        let PackedMesh { strip_start, chunks, tail, needs, clearance, interval: Range { start, end }, .. } = *packed;
        let (unit, per_interval) = (scale.recip(), (end - start).recip());
        Self { address, strip_start, chunks, tail, needs, unit, clearance, start, end, per_interval, blends: false }
    }

    /// The shader's weight for a blend of the track.
    #[inline]
    pub fn local_weight(&self, weight: f32) -> f32 {
        (weight - self.start) * self.per_interval
    }
}

pub struct MeshSet {
    /// By rising interval, with no overlaps.
    meshes: Vec<Mesh>,
    /// For each equal share of the segment, the first mesh that reaches into it.
    first_in_bucket: [u8; BUCKETS],
    /// For each equal span of the segment that has been looked at: its events, unless they are too many.
    pub events: [Option<Option<Events>>; SPANS],
    pub texels: usize,
    pub last_frame: u32,
    pub track: Weak<Track>,
}

impl MeshSet {
    pub fn new(track: &Arc<Track>, last_frame: u32) -> Self {
        let track = Arc::downgrade(track);
        Self {
            meshes: Vec::new(),
            first_in_bucket: [0; BUCKETS],
            events: Default::default(),
            texels: 0,
            last_frame,
            track,
        }
    }

    pub fn len(&self) -> usize {
        self.meshes.len()
    }

    #[inline(always)]
    pub fn find(&self, weight: f32) -> Option<&Mesh> {
        let first = usize::from(self.first_in_bucket[(weight * BUCKETS as f32) as u8 as usize % BUCKETS]);
        // A first step with no branch, since that one would be unpredictable.
        let first = first + usize::from(self.meshes.get(first)?.end < weight);
        self.meshes[first..].iter().find(|mesh| mesh.end >= weight).filter(|mesh| mesh.start <= weight)
    }

    /// The uncovered interval around `weight`.
    pub fn gap(&self, weight: f32) -> Range<f32> {
        let later = self.meshes.partition_point(|mesh| mesh.end < weight);
        let start = later.checked_sub(1).map_or(0.0, |index| self.meshes[index].end);
        start..self.meshes.get(later).map_or(1.0, |mesh| mesh.start)
    }

    pub fn insert(&mut self, mesh: Mesh, texels: usize) {
        self.meshes.insert(self.meshes.partition_point(|other| other.end < mesh.end), mesh);
        self.texels += texels;
        if self.meshes.len() > 1 {
            self.first_in_bucket = std::array::from_fn(|bucket| {
                self.meshes.partition_point(|mesh| mesh.end < bucket as f32 / BUCKETS as f32).min(u8::MAX.into()) as u8
            });
        }
    }
}
