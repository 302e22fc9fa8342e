//! Keeps baked meshes, and finds or makes the one that a blend needs.
//!
//! Meshes are baked when first needed, for each power of two of scale. A segment is covered by
//! halving what is still uncovered, so its meshes are the same in whatever order they are asked for.

use std::sync::{Arc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::mesh_set::{Mesh, MeshSet, SPANS};
use crate::bake::packed::{PackedMesh, Texel};
use crate::bake::{Baker, Options};
use crate::geom::Mat2;
use crate::keyframes::Weights;
use crate::morph::{TOO_TANGLED, Track};
use crate::outline::{Blends, Polylines};
use crate::shape::{Pixels, Stroke, Units};

/// The most meshes and texels for one segment. Blends left uncovered are meshed every frame.
const MOST_MESHES: usize = 256;
const MOST_TEXELS: usize = 1 << 20;
/// Texels that one frame may bake for moving outlines, some tens of milliseconds' worth.
const FRAME_BUDGET: usize = 150_000;
/// Nothing more is baked for moving outlines once the store is this large.
const FULL_STORE: usize = 1 << 24;
const MOST_STORED: usize = 1 << 25;
/// In a large store, a mesh that was not drawn for this many frames is as good as dead.
const FRESH_FRAMES: u32 = 240;
/// Below this size the store is never emptied.
const SMALL_STORE: usize = 1 << 16;
const LARGE_STORE: usize = 1 << 21;
/// Lookups that are remembered, to spare most of them the hash map.
const RECENT: usize = 1024;
/// Marks an address in the frame's own meshes, until their place is known.
pub const TRANSIENT: u32 = 1 << 31;

pub const TOO_LARGE: &str = "the scene is past the limit of what the GPU can hold; draw fewer or simpler shapes";

/// What a draw needs of its mesh.
#[derive(Clone, Copy, PartialEq)]
pub struct Request {
    /// Pixels per shape unit, in the most stretched direction.
    pub zoom: f32,
    pub fringed: bool,
    pub outlined: bool,
    pub filled: bool,
    pub bordered: bool,
    pub rough: bool,
    pub fans: bool,
}

/// A zoom's level of detail: the biased exponent of the power of two at or above it.
#[inline(always)]
pub fn level(zoom: f32) -> u32 {
    zoom.to_bits().wrapping_add(0x7f_ffff) >> 23
}

impl Request {
    #[inline(always)]
    fn bits(self) -> u32 {
        level(self.zoom) << 6
            | u32::from(self.rough) << 5
            | u32::from(self.fans) << 4
            | u32::from(self.filled) << 3
            | u32::from(self.bordered) << 2
            | u32::from(self.fringed) << 1
            | u32::from(self.outlined)
    }

    /// Whether the border is cut or outlined on the CPU, which needs a mesh for each blend.
    fn is_traced(self, track: &Track) -> bool {
        self.bordered && track.border_units.is_some() && (self.outlined || track.first().style.is_dashed())
    }
}

/// A track, and the bits of a request and of the pixel scale.
type Key = (u64, u32);
/// A key, and the bits of the weights and the options that a mesh of one blend was made with.
type BlendKey = (Key, [u32; Weights::MOST + 6]);

/// An image among the meshes.
struct Image {
    address: u32,
    texels: usize,
    last_frame: u32,
    pixels: Weak<Pixels>,
}

pub struct Cache {
    /// Baked meshes. Those from `uploaded` on are new.
    pub store: Vec<Texel>,
    pub uploaded: usize,
    /// Meshes for this frame alone.
    pub transient: Vec<Texel>,
    pub transient_count: usize,
    /// Why some part of this frame is left out.
    pub refusal: Option<&'static str>,
    pub bakes: bool,
    pixel_scale: f32,
    /// To within an eighth, so that a window that is being resized keeps its meshes.
    rough_pixel_scale: f32,
    sets: Vec<MeshSet>,
    by_key: FxHashMap<Key, usize>,
    recent: Box<[(Key, usize); RECENT]>,
    /// Meshes of one blend: this frame's, the last frame's, and those that have lasted and so are kept.
    blends: FxHashMap<BlendKey, Mesh>,
    last_blends: FxHashMap<BlendKey, Mesh>,
    kept_blends: FxHashMap<BlendKey, usize>,
    images: FxHashMap<u64, Image>,
    /// Tracks that took too long to tessellate, and are not tried again.
    hopeless: FxHashSet<u64>,
    baker: Baker,
    /// Texels that may still be baked for moving outlines in this frame.
    pub budget: usize,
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
            rough_pixel_scale: 1.0,
            sets: Vec::new(),
            by_key: FxHashMap::default(),
            recent: Box::new([Default::default(); RECENT]),
            blends: FxHashMap::default(),
            last_blends: FxHashMap::default(),
            kept_blends: FxHashMap::default(),
            images: FxHashMap::default(),
            hopeless: FxHashSet::default(),
            baker: Baker::default(),
            budget: 0,
            frame: 0,
        }
    }

    pub fn start_frame(&mut self, pixel_scale: f32) {
        self.frame = self.frame.wrapping_add(1);
        if self.is_mostly_stale() || self.refusal == Some(TOO_LARGE) {
            self.store.clear();
            self.sets.clear();
            self.by_key.clear();
            self.kept_blends.clear();
            self.images.clear();
            self.recent.fill(Default::default());
            self.uploaded = 0;
        }
        std::mem::swap(&mut self.blends, &mut self.last_blends);
        self.blends.clear();
        self.transient.clear();
        self.images.retain(|_, image| image.address & TRANSIENT == 0 || self.frame.wrapping_sub(image.last_frame) == 1);
        self.rough_pixel_scale = f32::from_bits((pixel_scale.to_bits() + (1 << 19)) & !0 << 20);
        (self.pixel_scale, self.budget, self.transient_count, self.refusal) = (pixel_scale, FRAME_BUDGET, 0, None);
    }

    /// Emptying the store is what drops the meshes of dead shapes. Those in use are then baked again.
    fn is_mostly_stale(&self) -> bool {
        let is_fresh =
            |last_frame| self.store.len() < LARGE_STORE || self.frame.wrapping_sub(last_frame) < FRESH_FRAMES;
        let sets = self.sets.iter().filter(|set| set.track.strong_count() > 0 && is_fresh(set.last_frame));
        let images = self.images.values().filter(|image| image.pixels.strong_count() > 0 && is_fresh(image.last_frame));
        let kept = sets.map(|set| set.texels).chain(images.map(|image| image.texels));
        self.store.len() > SMALL_STORE && kept.sum::<usize>() < self.store.len() / 2
    }

    #[inline(always)]
    fn key(&self, track: &Track, request: Request) -> Key {
        (track.id, self.rough_pixel_scale.to_bits() | request.bits())
    }

    /// The baked mesh for a blend, if there is one yet.
    #[inline(always)]
    pub fn find(&mut self, track: &Track, request: Request, weight: f32) -> Option<&Mesh> {
        let key = self.key(track, request);
        let recent = &mut self.recent[(key.0 as usize * 5 + level(request.zoom) as usize) % RECENT];
        if recent.0 != key {
            *recent = (key, *self.by_key.get(&key)?);
        }
        let set = &mut self.sets[recent.1];
        set.last_frame = self.frame;
        set.find(weight)
    }

    /// The mesh for a blend, baked if possible, and the transform from its units to pixels. `matrix`
    /// takes the track to pixels.
    #[inline(never)]
    pub fn mesh(&mut self, track: &Arc<Track>, request: Request, weights: &Weights, matrix: Mat2) -> (Mesh, Mat2) {
        if self.hopeless.contains(&track.id) {
            self.refusal = Some(TOO_TANGLED);
            return (Mesh::default(), matrix);
        }
        if self.find(track, request, weights.second()).is_none() {
            self.bake(track, request, weights.second());
        }
        if let Some(mesh) = self.find(track, request, weights.second()) {
            return (*mesh, matrix * mesh.unit);
        }
        let mut options = self.options(request);
        if track.is_transient && !request.is_traced(track) {
            let (scale, distortion) = (request.zoom, matrix / request.zoom);
            let options = Options { scale, distortion, px: self.pixel_scale, is_fleeting: true, ..options };
            return (self.one_blend(track, request, weights, options), Mat2::IDENTITY);
        }
        // Dashes and outlines that are measured in pixels are right at one scale only.
        if track.border_units == Some(Units::Px) && request.is_traced(track) {
            let scale = f32::from_bits(request.zoom.to_bits() & !0 << 11);
            options = Options { scale, px: self.pixel_scale, ..options };
            if matrix.determinant().abs() < 0.999 * request.zoom * request.zoom {
                let options = Options { distortion: matrix / scale, ..options };
                return (self.one_blend(track, request, weights, options), Mat2::IDENTITY);
            }
        }
        let mesh = self.one_blend(track, request, weights, options);
        (mesh, matrix * mesh.unit)
    }

    fn options(&self, request: Request) -> Options {
        Options {
            scale: f32::from_bits(level(request.zoom) << 23),
            distortion: Mat2::IDENTITY,
            // A mesh is drawn at between half its scale and all of it.
            px: self.rough_pixel_scale * std::f32::consts::SQRT_2,
            fringed: request.fringed,
            outlined: request.outlined,
            filled: request.filled,
            bordered: request.bordered,
            is_fleeting: false,
            rough: request.rough,
            fans: request.fans,
        }
    }

    /// Bakes the mesh for a blend, if one can serve other blends or scales too.
    fn bake(&mut self, track: &Arc<Track>, request: Request, weight: f32) {
        let (key, options, is_still) = (self.key(track, request), self.options(request), track.keys.len() == 1);
        let retessellates = request.filled && track.first().style.fill.is_some() && track.mesh().is_none() && !is_still;
        if track.is_transient
            || request.is_traced(track) && (!is_still || track.border_units == Some(Units::Px))
            || retessellates && (track.keys.len() > 2 || !self.bakes)
        {
            return;
        }
        if !retessellates {
            let set = self.keep(track, if is_still { Blends::One(Weights::ONE) } else { Blends::All }, options);
            self.by_key.insert(key, set);
            return;
        }
        if self.budget == 0 || self.store.len() > FULL_STORE {
            return;
        }
        let set = *self.by_key.entry(key).or_insert_with(|| {
            self.sets.push(MeshSet::new(track, self.frame));
            self.sets.len() - 1
        });
        let set = &mut self.sets[set];
        let index = ((weight * SPANS as f32) as usize).min(SPANS - 1);
        let span = index as f32 / SPANS as f32..(index + 1) as f32 / SPANS as f32;
        if let Some(packed) = set.events[index].is_none().then(|| self.baker.bake_fans(track, options, &span)).flatten()
        {
            let mesh = store(packed, options.scale, &mut self.store, &mut self.refusal);
            self.budget = self.budget.saturating_sub(packed.texels.len());
            return set.insert(Mesh { blends: true, ..mesh }, packed.texels.len());
        }
        while self.budget > 0 && set.len() < MOST_MESHES && set.texels < MOST_TEXELS && set.find(weight).is_none() {
            let gap = set.gap(weight);
            let Some(events) = set.events[index].get_or_insert_with(|| self.baker.events(track, options, &span)) else {
                break;
            };
            let packed = self.baker.bake_within(
                track,
                options,
                (&span, events),
                gap.start.max(span.start)..gap.end.min(span.end),
            );
            let mesh = store(packed, options.scale, &mut self.store, &mut self.refusal);
            set.insert(Mesh { blends: true, ..mesh }, packed.texels.len());
            self.budget = self.budget.saturating_sub(packed.texels.len());
            if packed.is_too_tangled {
                self.hopeless.insert(track.id);
                return;
            }
        }
    }

    /// Bakes a set of one mesh, and gives its index.
    fn keep(&mut self, track: &Arc<Track>, blends: Blends, options: Options) -> usize {
        let packed = self.baker.bake(track, blends, options);
        let (mesh, mut set) =
            (store(packed, options.scale, &mut self.store, &mut self.refusal), MeshSet::new(track, self.frame));
        self.hopeless.extend(packed.is_too_tangled.then_some(track.id));
        if !packed.is_too_tangled {
            set.insert(Mesh { blends: matches!(blends, Blends::All), ..mesh }, packed.texels.len());
        }
        self.sets.push(set);
        self.sets.len() - 1
    }

    /// A mesh of just one blend, which its copies share. That of a still shape is kept if it lasts.
    fn one_blend(&mut self, track: &Arc<Track>, request: Request, weights: &Weights, options: Options) -> Mesh {
        let numbers = options.distortion.to_cols_array().into_iter().chain([options.scale, options.px]);
        let mut numbers = numbers.chain(weights.shares().iter().copied()).map(f32::to_bits);
        let key = (self.key(track, request), std::array::from_fn(|_| numbers.next().unwrap_or(0)));
        let may_last = track.keys.len() == 1 && !track.is_transient;
        if may_last && self.last_blends.remove(&key).is_some() && self.store.len() < FULL_STORE {
            let set = self.keep(track, Blends::One(*weights), options);
            self.kept_blends.insert(key, set);
        }
        if let Some(set) = self.kept_blends.get(&key).map(|set| &mut self.sets[*set]) {
            set.last_frame = self.frame;
            return set.find(0.0).copied().unwrap_or_default();
        }
        if self.hopeless.contains(&track.id) {
            return Mesh::default();
        }
        *self.blends.entry(key).or_insert_with(|| {
            let packed = self.baker.bake(track, Blends::One(*weights), options);
            self.hopeless.extend(packed.is_too_tangled.then_some(track.id));
            self.transient_count += 1;
            store(packed, options.scale, &mut self.transient, &mut self.refusal).transient()
        })
    }

    /// The address of an image. It is kept from its second frame on, so one that is new in each takes no room.
    pub fn image(&mut self, pixels: &Arc<Pixels>) -> u32 {
        let known = self.images.get_mut(&pixels.id);
        let is_new = known.is_none();
        if let Some(image) = known.filter(|image| image.address & TRANSIENT == 0 || image.last_frame == self.frame) {
            image.last_frame = self.frame;
            return image.address;
        }
        let (store, mark) = if is_new { (&mut self.transient, TRANSIENT) } else { (&mut self.store, 0) };
        let (start, texels) = (store.len(), pixels.rgba.len().div_ceil(4));
        if start + texels > MOST_STORED {
            self.refusal = Some(TOO_LARGE);
            return 0;
        }
        store.resize(start + texels, [0; 4]);
        bytemuck::cast_slice_mut(&mut store[start..])[..pixels.rgba.len()].copy_from_slice(&pixels.rgba);
        let address = start as u32 | mark;
        self.images
            .insert(pixels.id, Image { address, texels, last_frame: self.frame, pixels: Arc::downgrade(pixels) });
        address
    }

    /// Meshes lines in the target's pixels, for this frame alone.
    pub fn lines(&mut self, lines: &Polylines, stroke: &Stroke) -> Mesh {
        store(self.baker.bake_lines(lines, stroke), 1.0, &mut self.transient, &mut self.refusal).transient()
    }
}

impl Mesh {
    fn transient(mut self) -> Self {
        self.address |= TRANSIENT;
        self
    }
}

/// Adds a mesh to `texels`. One that cannot be drawn is left empty, and `refusal` says why.
fn store(packed: &PackedMesh, scale: f32, texels: &mut Vec<Texel>, refusal: &mut Option<&'static str>) -> Mesh {
    let mut mesh = Mesh::new(packed, texels.len() as u32, scale);
    if packed.is_too_tangled || !packed.is_addressable() || texels.len() > MOST_STORED {
        (mesh.chunks, *refusal) = (0, Some(if packed.is_too_tangled { TOO_TANGLED } else { TOO_LARGE }));
    } else {
        texels.extend_from_slice(&packed.texels);
    }
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::morph::Morph;

    #[test]
    fn a_large_store_stays_while_it_is_drawn_and_a_smaller_one_while_its_shapes_live() {
        let (mut cache, request) = (
            Cache::new(),
            Request {
                zoom: 1.0,
                fringed: true,
                outlined: false,
                filled: true,
                bordered: false,
                rough: false,
                fans: true,
            },
        );
        let track = Morph::silhouette("M0 0H9V9Z").unwrap().pose(&0.0.into()).plan.tracks[0].clone();
        cache.bake(&track, request, 0.0);
        cache.store.resize(2 * LARGE_STORE, [0; 4]);
        cache.sets[0].texels = cache.store.len();
        for _ in 0..2 * FRESH_FRAMES {
            cache.start_frame(1.0);
            assert!(cache.find(&track, request, 0.0).is_some());
        }
        (0..=FRESH_FRAMES).for_each(|_| cache.start_frame(1.0));
        assert!(cache.store.is_empty());

        cache.bake(&track, request, 0.0);
        cache.store.resize(2 * SMALL_STORE, [0; 4]);
        cache.sets[0].texels = cache.store.len();
        (0..=FRESH_FRAMES).for_each(|_| cache.start_frame(1.0));
        assert!(!cache.store.is_empty());
        drop(track);
        cache.start_frame(1.0);
        assert!(cache.store.is_empty());
    }
}
