//! Keeps baked meshes, and finds or makes the one that a blend needs.
//!
//! Meshes are baked when first needed, for each power of two of scale. A stretch is covered by
//! halving what is still uncovered, so its meshes are the same in whatever order they are asked for.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use crate::bake::sheet::{Sheet, Texel};
use crate::bake::{Baker, Blends, Recipe, Touches};
use crate::color::Color;
use crate::geom::{Mat2, Vec2};
use crate::morph::{Plan, Pose, TOO_TANGLED};
use crate::shape::{Stroke, Units};

/// The most meshes and texels for one stretch. Blends left uncovered are meshed every frame.
const MOST_MESHES: usize = 256;
const MOST_TEXELS: usize = 1 << 20;
/// Texels that one frame may bake for moving outlines, some tens of milliseconds' worth.
const FRAME_BUDGET: usize = 150_000;
/// Nothing more is baked for moving outlines once the store is this large.
const FULL_STORE: usize = 1 << 24;
/// In a large store, a mesh that was not drawn for this many frames is as good as dead.
const FRESH_FRAMES: u32 = 240;
/// Below this size the store is never emptied.
const SMALL_STORE: usize = 1 << 16;
const LARGE_STORE: usize = 1 << 21;
/// Marks an address in the frame's own meshes, until their place is known.
pub const TRANSIENT: u32 = 1 << 31;

pub const TOO_LARGE: &str = "the scene is past the limit of what the GPU can hold; draw fewer or simpler shapes";

/// Where a mesh is, and which blends it is for.
#[derive(Clone, Copy, Default)]
pub struct Mesh {
    pub address: u32,
    pub strip_start: u32,
    pub chunks: u32,
    pub needs: u32,
    /// Mesh units per shape unit, inverted.
    pub unit: f32,
    pub room: f32,
    start: f32,
    end: f32,
    per_life: f32,
    /// Whether the shader blends it, or it is of one moment.
    pub blends: bool,
}

impl Mesh {
    /// The shader's weight for a blend of the track.
    #[inline]
    pub fn local_weight(&self, weight: f32) -> f32 {
        (weight - self.start) * self.per_life
    }
}

/// What a draw needs of its mesh.
#[derive(Clone, Copy, PartialEq)]
pub struct Request {
    /// Pixels per shape unit, in the most stretched direction.
    pub zoom: f32,
    pub fringed: bool,
    pub outlined: bool,
}

/// A zoom's level of detail: the biased exponent of the next power of two.
#[inline(always)]
pub fn level(zoom: f32) -> u32 {
    zoom.to_bits().wrapping_add(0x7f_ffff) >> 23
}

impl Request {
    #[inline]
    fn key(self, plan: &Plan, index: usize) -> Key {
        (
            plan.id,
            (index as u64) << 32
                | u64::from(level(self.zoom) << 2 | u32::from(self.fringed) << 1 | u32::from(self.outlined)),
        )
    }
}

/// Names the meshes of one track at one level of detail, until the frame ends.
#[derive(Clone, Copy)]
pub struct CoverId(usize);

/// A plan, and a track and request of it.
type Key = (u64, u64);
const RECENT: usize = 1024;
const BUCKETS: usize = 128;

struct Cover {
    /// By rising life, with no overlaps.
    meshes: Vec<Mesh>,
    /// For each equal share of the stretch, the first mesh that lives into it.
    first_in_bucket: [u8; BUCKETS],
    /// While more meshes may be baked.
    touches: Option<Touches>,
    texels: usize,
    last_frame: u32,
    plan: Weak<()>,
}

impl Cover {
    fn new(plan: &Plan, meshes: Vec<Mesh>, touches: Option<Touches>, texels: usize, last_frame: u32) -> Self {
        Self { meshes, first_in_bucket: [0; BUCKETS], touches, texels, last_frame, plan: Arc::downgrade(&plan.life) }
    }

    #[inline(always)]
    fn find(&self, weight: f32) -> Option<&Mesh> {
        let first = usize::from(self.first_in_bucket[(weight * BUCKETS as f32) as u8 as usize % BUCKETS]);
        // A first step with no branch, since that one would be unpredictable.
        let first = first + usize::from(self.meshes.get(first)?.end < weight);
        self.meshes[first..].iter().find(|mesh| mesh.end >= weight).filter(|mesh| mesh.start <= weight)
    }

    fn insert(&mut self, index: usize, mesh: Mesh) {
        self.meshes.insert(index, mesh);
        self.first_in_bucket = std::array::from_fn(|bucket| {
            self.meshes.partition_point(|mesh| mesh.end < bucket as f32 / BUCKETS as f32).min(u8::MAX.into()) as u8
        });
    }
}

pub struct Cache {
    /// Baked meshes. Those from `uploaded` on are new.
    pub store: Vec<Texel>,
    pub uploaded: usize,
    /// Meshes for this frame alone.
    pub transient: Vec<Texel>,
    pub transient_count: usize,
    /// Why this frame cannot be drawn.
    pub refusal: Option<&'static str>,
    pub bakes: bool,
    pixel_scale: f32,
    covers: Vec<Cover>,
    by_key: FxHashMap<Key, usize>,
    /// Spares most lookups the hash map.
    recent: Box<[(Key, usize); RECENT]>,
    baker: Baker,
    budget: usize,
    frame: u32,
}

impl Cache {
    pub fn new() -> Self {
        Self {
            store: Vec::new(),
            uploaded: 0,
            transient: Vec::new(),
            transient_count: 0,
            refusal: None,
            bakes: true,
            pixel_scale: 1.0,
            covers: Vec::new(),
            by_key: FxHashMap::default(),
            recent: Box::new([Default::default(); RECENT]),
            baker: Baker::default(),
            budget: 0,
            frame: 0,
        }
    }

    pub fn start_frame(&mut self, pixel_scale: f32) {
        self.frame = self.frame.wrapping_add(1);
        if self.is_mostly_stale() || pixel_scale != self.pixel_scale || self.refusal.is_some() {
            self.store.clear();
            self.covers.clear();
            self.by_key.clear();
            self.recent.fill(Default::default());
            self.uploaded = 0;
        }
        self.transient.clear();
        (self.pixel_scale, self.budget, self.transient_count, self.refusal) = (pixel_scale, FRAME_BUDGET, 0, None);
    }

    /// Emptying the store is what drops the meshes of dead shapes. Those in use are then baked again.
    fn is_mostly_stale(&self) -> bool {
        let is_fresh =
            |cover: &Cover| self.store.len() < LARGE_STORE || self.frame.wrapping_sub(cover.last_frame) < FRESH_FRAMES;
        let kept = self.covers.iter().filter(|cover| cover.plan.strong_count() > 0 && is_fresh(cover));
        self.store.len() > SMALL_STORE && kept.map(|cover| cover.texels).sum::<usize>() < self.store.len() / 2
    }

    #[inline]
    pub fn cover(&mut self, plan: &Plan, index: usize, request: Request) -> Option<CoverId> {
        let key = request.key(plan, index);
        let recent = &mut self.recent[(key.0 as usize * 37 + index * 5 + level(request.zoom) as usize) % RECENT];
        if recent.0 != key {
            *recent = (key, *self.by_key.get(&key)?);
        }
        self.covers[recent.1].last_frame = self.frame;
        Some(CoverId(recent.1))
    }

    #[inline(always)]
    pub fn mesh(&self, cover: CoverId, weight: f32) -> Option<&Mesh> {
        self.covers[cover.0].find(weight)
    }

    /// The baked mesh for a blend, if there is one yet.
    #[inline]
    pub fn find(&mut self, pose: &Pose, index: usize, request: Request) -> Option<&Mesh> {
        self.cover(pose.plan, index, request).and_then(|cover| self.mesh(cover, pose.weights.second()))
    }

    /// Bakes the mesh for a blend if it can. Otherwise it takes [`Self::moment`].
    #[cold]
    pub fn bake(&mut self, pose: &Pose, index: usize, request: Request) {
        let (key, track, scale) =
            (request.key(pose.plan, index), &pose.plan.tracks[index], f32::from_bits(level(request.zoom) << 23));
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
            let mesh = Mesh { blends: !is_still, ..keep(sheet, scale, &mut self.store, &mut self.refusal) };
            self.by_key.insert(key, self.covers.len());
            self.covers.push(Cover::new(pose.plan, vec![mesh], None, sheet.texels.len(), self.frame));
            return;
        }
        if self.budget == 0 || self.store.len() > FULL_STORE {
            return;
        }
        let cover = *self.by_key.entry(key).or_insert_with(|| {
            self.covers.push(Cover::new(pose.plan, Vec::new(), self.baker.touches(track, recipe), 0, self.frame));
            self.covers.len() - 1
        });
        let cover = &mut self.covers[cover];
        let weight = pose.weights.second();
        while let (Some(touches), 1..) = (&cover.touches, self.budget) {
            let later = cover.meshes.partition_point(|mesh| mesh.end < weight);
            let gap = later.checked_sub(1).map_or(0.0, |index| cover.meshes[index].end)
                ..cover.meshes.get(later).map_or(1.0, |mesh| mesh.start);
            let sheet = self.baker.bake_within(track, recipe, touches, gap);
            let mesh = Mesh { blends: true, ..keep(sheet, scale, &mut self.store, &mut self.refusal) };
            cover.insert(later, mesh);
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
        if self.refusal.is_some() {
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
        let mesh = keep(sheet, request.zoom, &mut self.transient, &mut self.refusal);
        self.transient_count += 1;
        Mesh { address: mesh.address | TRANSIENT, ..mesh }
    }

    /// Meshes a line in the target's pixels, for this frame alone.
    pub fn line(&mut self, points: impl Iterator<Item = (Vec2, Color)>, closed: bool, stroke: &Stroke) -> Mesh {
        let mesh = keep(self.baker.bake_line(points, closed, stroke), 1.0, &mut self.transient, &mut self.refusal);
        Mesh { address: mesh.address | TRANSIENT, ..mesh }
    }
}

fn keep(sheet: &Sheet, scale: f32, texels: &mut Vec<Texel>, refusal: &mut Option<&'static str>) -> Mesh {
    let address = texels.len() as u32;
    if sheet.is_too_tangled {
        *refusal = Some(TOO_TANGLED);
    } else if !sheet.is_addressable() || texels.len() > 1 << 25 {
        *refusal = Some(TOO_LARGE);
    } else if refusal.is_none() {
        texels.extend_from_slice(&sheet.texels);
    }
    let Sheet { strip_start, chunks, needs, room, .. } = *sheet;
    Mesh {
        address,
        strip_start,
        chunks,
        needs,
        unit: scale.recip(),
        room,
        start: sheet.life.start,
        end: sheet.life.end,
        per_life: (sheet.life.end - sheet.life.start).recip(),
        blends: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_store_stays_while_it_is_drawn_and_a_smaller_one_while_its_shapes_live() {
        let mut cache = Cache::new();
        let (star, request) = (
            crate::morph::Morph::new(crate::builtin::shape("star").unwrap()),
            Request { zoom: 1.0, fringed: true, outlined: false },
        );
        let pose = star.pose(&0.0.into());
        cache.bake(&pose, 0, request);
        cache.store.resize(2 * LARGE_STORE, [0; 4]);
        cache.covers[0].texels = cache.store.len();
        for _ in 0..2 * FRESH_FRAMES {
            cache.start_frame(1.0);
            assert!(cache.find(&pose, 0, request).is_some());
        }
        (0..=FRESH_FRAMES).for_each(|_| cache.start_frame(1.0));
        assert!(cache.store.is_empty());

        cache.bake(&pose, 0, request);
        cache.store.resize(2 * SMALL_STORE, [0; 4]);
        cache.covers[0].texels = cache.store.len();
        (0..=FRESH_FRAMES).for_each(|_| cache.start_frame(1.0));
        assert!(!cache.store.is_empty());
        drop(star);
        cache.start_frame(1.0);
        assert!(cache.store.is_empty());
    }
}
