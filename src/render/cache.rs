//! Keeps baked meshes, and finds or makes the one that a blend needs.
//!
//! Meshes are baked when first needed, for each power of two of scale. A stretch is covered by
//! halving what is still uncovered, so its meshes are the same in whatever order they are asked for.

use rustc_hash::FxHashMap;

use crate::bake::sheet::{Sheet, Texel};
use crate::bake::{Baker, Blends, Recipe, Touches};
use crate::geom::Mat2;
use crate::morph::{Pose, Track};
use crate::shape::Units;

/// The most meshes and texels for one stretch. Blends left uncovered are meshed every frame.
const MOST_MESHES: usize = 256;
const MOST_TEXELS: usize = 1 << 20;
/// Texels that one frame may bake for moving outlines, some tens of milliseconds' worth.
const FRAME_BUDGET: usize = 150_000;
/// Below this size the store is never emptied.
const SMALL_STORE: usize = 1 << 21;
/// Marks an address in the frame's own meshes, until their place is known.
pub const TRANSIENT: u32 = 1 << 31;

/// Where a mesh is, and which blends it is for.
#[derive(Clone, Copy, Default)]
pub struct Mesh {
    pub address: u32,
    pub strip_start: u32,
    pub chunks: u32,
    /// Mesh units per shape unit, inverted.
    pub unit: f32,
    pub room: f32,
    start: f32,
    end: f32,
    /// Whether the shader blends it, or it is of one moment.
    pub blends: bool,
}

impl Mesh {
    /// The shader's weight for a blend of the track.
    #[inline]
    pub fn local_weight(&self, weight: f32) -> f32 {
        (weight - self.start) / (self.end - self.start)
    }
}

/// What a draw needs of its mesh.
#[derive(Clone, Copy)]
pub struct Request {
    /// Pixels per shape unit, in the most stretched direction.
    pub zoom: f32,
    pub fringed: bool,
    pub outlined: bool,
}

#[derive(Default)]
struct Cover {
    /// By rising life, with no overlaps.
    meshes: Vec<Mesh>,
    /// While more meshes may be baked.
    touches: Option<Touches>,
    texels: usize,
}

pub struct Cache {
    /// Baked meshes. Those from `uploaded` on are new.
    pub store: Vec<Texel>,
    pub uploaded: usize,
    /// Meshes for this frame alone.
    pub transient: Vec<Texel>,
    pub transient_count: usize,
    pub overflowed: bool,
    pub bakes: bool,
    pixel_scale: f32,
    covers: FxHashMap<(u64, u32, u32), Cover>,
    baker: Baker,
    budget: usize,
    /// The store is emptied when it grows past this, which drops the meshes of dead shapes.
    high_water: usize,
    emptied: bool,
}

impl Cache {
    pub fn new() -> Self {
        Self {
            store: Vec::new(),
            uploaded: 0,
            transient: Vec::new(),
            transient_count: 0,
            overflowed: false,
            bakes: true,
            pixel_scale: 1.0,
            covers: FxHashMap::default(),
            baker: Baker::default(),
            budget: 0,
            high_water: SMALL_STORE,
            emptied: false,
        }
    }

    pub fn start_frame(&mut self, pixel_scale: f32) {
        if std::mem::take(&mut self.emptied) {
            self.high_water = SMALL_STORE.max(2 * self.store.len());
        }
        if self.store.len() > self.high_water || pixel_scale != self.pixel_scale || self.overflowed {
            self.store.clear();
            self.covers.clear();
            (self.uploaded, self.emptied) = (0, true);
        }
        self.transient.clear();
        (self.pixel_scale, self.budget, self.transient_count, self.overflowed) = (pixel_scale, FRAME_BUDGET, 0, false);
    }

    /// A mesh that is already baked, or that can be. `None` means that it takes [`Self::moment`].
    #[inline]
    pub fn baked(&mut self, pose: &Pose, index: usize, request: Request) -> Option<Mesh> {
        // The exponent of the next power of two.
        let level = (request.zoom.to_bits() + 0x7f_ffff) >> 23;
        let key =
            (pose.plan.id, index as u32, level << 2 | u32::from(request.fringed) << 1 | u32::from(request.outlined));
        let weight = pose.weights.second();
        let find = |cover: &Cover| {
            let later = cover.meshes.partition_point(|mesh| mesh.end < weight);
            cover.meshes.get(later).filter(|mesh| mesh.start <= weight).copied()
        };
        self.covers.get(&key).and_then(find).or_else(|| {
            self.bake(key, &pose.plan.tracks[index], pose, request, f32::from_bits(level << 23));
            self.covers.get(&key).and_then(find)
        })
    }

    #[cold]
    fn bake(&mut self, key: (u64, u32, u32), track: &Track, pose: &Pose, request: Request, scale: f32) {
        let style = &track.first().style;
        // A mesh is drawn at between half its scale and all of it.
        let px = self.pixel_scale * std::f32::consts::SQRT_2;
        let recipe =
            Recipe { scale, distortion: Mat2::IDENTITY, px, fringed: request.fringed, outlined: request.outlined };
        let is_still = track.keys.len() == 1;
        let is_traced = style.border.is_some() && (request.outlined || !style.stroke.dash.is_empty());
        let retessellates = style.fill.is_some() && !track.is_mesh() && !is_still;
        if is_traced && (!is_still || style.stroke.units == Units::Px)
            || retessellates && (track.keys.len() > 2 || !self.bakes)
        {
            return;
        }
        if !retessellates {
            let sheet =
                self.baker.bake(track, if is_still { Blends::Moment(pose.weights) } else { Blends::All }, recipe);
            let mesh = Mesh { blends: !is_still, ..keep(sheet, scale, &mut self.store, &mut self.overflowed) };
            self.covers.insert(key, Cover { meshes: vec![mesh], ..Cover::default() });
            return;
        }
        if self.budget == 0 {
            return;
        }
        let cover = self
            .covers
            .entry(key)
            .or_insert_with(|| Cover { touches: self.baker.touches(track, recipe), ..Cover::default() });
        let weight = pose.weights.second();
        while let (Some(touches), 1..) = (&cover.touches, self.budget) {
            let later = cover.meshes.partition_point(|mesh| mesh.end < weight);
            let gap = later.checked_sub(1).map_or(0.0, |index| cover.meshes[index].end)
                ..cover.meshes.get(later).map_or(1.0, |mesh| mesh.start);
            let sheet = self.baker.bake_within(track, recipe, touches, gap);
            let mesh = Mesh { blends: true, ..keep(sheet, scale, &mut self.store, &mut self.overflowed) };
            cover.meshes.insert(later, mesh);
            cover.texels += sheet.texels.len();
            self.budget = self.budget.saturating_sub(sheet.texels.len());
            if cover.meshes.len() == MOST_MESHES || cover.texels > MOST_TEXELS {
                cover.touches = None;
            }
            if (mesh.start..=mesh.end).contains(&weight) {
                break;
            }
        }
    }

    /// Meshes one blend, for this frame alone.
    #[inline(never)]
    pub fn moment(&mut self, pose: &Pose, index: usize, request: Request, distortion: Mat2) -> Mesh {
        if self.overflowed {
            return Mesh::default();
        }
        let recipe = Recipe {
            scale: request.zoom,
            distortion,
            px: self.pixel_scale,
            fringed: request.fringed,
            outlined: request.outlined,
        };
        let sheet = self.baker.bake(&pose.plan.tracks[index], Blends::Moment(pose.weights), recipe);
        let mesh = keep(sheet, request.zoom, &mut self.transient, &mut self.overflowed);
        self.transient_count += 1;
        Mesh { address: mesh.address | TRANSIENT, ..mesh }
    }
}

fn keep(sheet: &Sheet, scale: f32, texels: &mut Vec<Texel>, overflowed: &mut bool) -> Mesh {
    let address = texels.len() as u32;
    *overflowed |= !sheet.is_addressable() || texels.len() > 1 << 25;
    if !*overflowed {
        texels.extend_from_slice(&sheet.texels);
    }
    let Sheet { strip_start, chunks, room, .. } = *sheet;
    Mesh {
        address,
        strip_start,
        chunks,
        unit: scale.recip(),
        room,
        start: sheet.life.start,
        end: sheet.life.end,
        blends: false,
    }
}
