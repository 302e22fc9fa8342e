//! What the shader needs to draw a shape at any parameter, with no help from the host.
//!
//! The shape is resolved and encoded like any other, at evenly spaced parameters and at a few scales.
//! So easings, copies, gradients and dashes need no second version in the shader: a member takes the
//! nearest sample.

use std::ops::RangeInclusive;

use super::atlas::Atlas;
use super::cache::level;
use super::encode::{Encoder, Purpose};
use super::layout::SAMPLED_SCALE;
use super::pass::Pass;
use crate::bake::packed::CHUNK_VERTICES;
use crate::display::{Blend, CrowdDraw, DisplayList};
use crate::error::Result;
use crate::geom::{UVec2, stretches};
use crate::keyframes::even_steps;
use crate::morph::Morph;
use crate::scene::Scene;

/// Smaller members than these levels reach share the coarsest.
const MOST_LEVELS: u32 = 4;
/// Enough that a vertex moves well under a tenth of a pixel between two, and that no colour is skipped.
const STEPS_A_PIXEL: f32 = 32.0;
const STEPS: RangeInclusive<usize> = 256..=4096;
/// A shape whose samples would take more than 16 MB gets fewer, down to this many steps.
const MOST_TEXELS: usize = 1 << 20;
const FEWEST_STEPS: usize = 16;

/// All that a table depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    morph: u64,
    pub levels: RangeInclusive<u32>,
    /// Its bits, without the last few, so that a window that is being resized keeps its tables.
    pixel_scale: u32,
    is_additive: bool,
    is_translucent: bool,
}

impl Key {
    /// `None` if nothing of the crowd can be seen.
    pub fn of(draw: &CrowdDraw, pixel_scale: f32) -> Option<Self> {
        let (state, zoom) = (draw.crowd.state(), stretches(draw.transform.matrix2).0);
        let zooms = state.scales().map(|scales| [scales.start() * zoom, scales.end() * zoom])?;
        let [lowest, highest] = zooms.map(|zoom| level(zoom.clamp(1e-15, 1e15)));
        (zoom > 0.0 && draw.transform.is_finite()).then(|| Self {
            morph: draw.crowd.morph().id(),
            levels: lowest.max(highest + 1 - MOST_LEVELS)..=highest,
            pixel_scale: (pixel_scale.to_bits() + (1 << 16)) & !0 << 17,
            is_additive: draw.blend == Blend::Additive,
            is_translucent: state.is_translucent || draw.tint.alpha() < 1.0,
        })
    }
}

pub struct Table {
    pub data: Atlas,
    /// Where the draws start, and where among them the chunks of each sample do.
    pub draws: u32,
    pub start: u32,
    /// For each level.
    pub samples: u32,
    /// For each sample, which pads a shorter list.
    pub chunks: u32,
    /// In the strip of one member.
    pub vertices: u32,
    pub needs: u32,
    /// How far a member reaches from its origin: in shape units, and then in pixels.
    pub reach: [f32; 2],
    pub uploaded_bytes: usize,
    pub left_out: Option<&'static str>,
}

/// The vertices that a chunk takes in a member's strip. Its first and last come twice, to end a run.
pub const SLOT_VERTICES: u32 = CHUNK_VERTICES + 2;

impl Table {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, morph: &Morph, key: &Key) -> Result<Self> {
        let (mut encoder, mut list) =
            (Encoder::new(Purpose::Crowd { is_translucent: key.is_translucent }), DisplayList::new(UVec2::ONE));
        (list.pixel_scale, list.keeps_unseen) = (f32::from_bits(key.pixel_scale), true);
        let radius = morph.bounds().corners().into_iter().map(|corner| corner.length()).fold(0.0, f32::max);
        let segments = morph.segments();
        // Every member takes as many vertices as the longest sample, which would be one on a control point.
        encoder.is_crowded = segments > 0;
        let wanted = (radius * f32::from_bits(key.levels.end() << 23) * STEPS_A_PIXEL) as usize;
        // A few samples show how large they are, and leave most of the meshes baked.
        let mut steps = FEWEST_STEPS * segments.min(1);
        sample(&mut encoder, &mut list, morph, key, steps);
        let texels = encoder.draws.len() + encoder.passes[0].chunks.len() + encoder.cache.transient.len();
        let most = (MOST_TEXELS * steps / texels.max(1)).max(steps);
        while steps > 0
            && 2 * steps <= most
            && steps < wanted.saturating_mul(segments).clamp(*STEPS.start(), *STEPS.end())
        {
            steps *= 2;
        }
        let ends = sample(&mut encoder, &mut list, morph, key, steps);

        let starts = || [0].into_iter().chain(ends.iter().map(|(end, _)| *end));
        let lengths = || starts().zip(&ends).map(|(start, (end, tail))| ((end - start) as u32, *tail));
        let chunks = lengths().map(|(chunks, _)| chunks).max().unwrap_or(0);
        let vertices =
            lengths().filter(|(chunks, _)| *chunks > 0).map(|(chunks, tail)| (chunks - 1) * SLOT_VERTICES + tail + 1);
        let (start, Encoder { cache, draws, passes, .. }) = (encoder.draws.len(), &mut encoder);
        let Pass { chunks: all, needs, .. } = &passes[0];
        for (first, (end, _)) in starts().zip(&ends) {
            let own = all[first..*end].iter().map(|chunk| [chunk.draw, chunk.first_vertex, 1, 0]);
            draws.extend(own.chain(std::iter::repeat([0; 4])).take(chunks as usize));
        }
        let mut data = Atlas::new(device, 1);
        let upload = data.upload(device, queue, cache, draws, 0)?;
        Ok(Self {
            data,
            draws: upload.draws,
            uploaded_bytes: upload.bytes,
            left_out: cache.refusal,
            start: start as u32,
            samples: steps as u32 + 1,
            chunks,
            vertices: vertices.max().unwrap_or(0),
            needs: *needs,
            reach: [1.1 * radius, (morph.margin_px() + 2.0) * list.pixel_scale],
        })
    }
}

/// Encodes the samples of every level. Gives where the chunks of each end, and the vertices in its last.
fn sample(encoder: &mut Encoder, list: &mut DisplayList, morph: &Morph, key: &Key, steps: usize) -> Vec<(usize, u32)> {
    let (mut scene, blend) = (Scene::new(), if key.is_additive { Blend::Additive } else { Blend::Normal });
    for scale in key.levels.clone().map(|level| SAMPLED_SCALE * f32::from_bits(level << 23)) {
        even_steps(steps + 1).for_each(|at| _ = scene.draw(morph).scale(scale).morph(at).blend(blend));
    }
    scene.resolve(list);
    encoder.start(list);
    let mut first = 0;
    let ends = (0..scene.len() as u32).map(|instance| {
        let end = first + list.draws[first..].partition_point(|draw| draw.instance <= instance);
        encoder.add_draws(list, std::mem::replace(&mut first, end)..end);
        (encoder.pass.chunks.len(), encoder.tail)
    });
    let ends = ends.collect();
    encoder.finish();
    ends
}
