//! What is kept while a scene is resolved, and what every kind of instance needs of it.

use std::ops::Range;

use crate::color::Color;
use crate::display::{Blend, DisplayList, Geometry};
use crate::geom::{Affine2, Rect, Vec2, stretches};
use crate::morph::{Extent, Look, Plan, Skeleton, Track};
use crate::scene::instances::{Instance, Scene};
use crate::shape::{Material, Units};

/// A frame is cut short at this many draws, which take 2 GB.
pub const MOST_DRAWS: usize = 1 << 25;
/// Spares most instances a lookup of their plan.
pub const RECENT_PLANS: usize = 64;
pub const SHORTCUTS: usize = 32;

/// One copy of one instance.
#[derive(Clone, Copy, Default)]
pub struct Placed {
    pub to_pixels: Affine2,
    /// The most and the least pixels to a shape unit.
    pub most_zoom: f32,
    pub least_zoom: f32,
    pub tint: Color,
    pub blend: Blend,
    pub instance: u32,
    pub copy: u16,
}

impl Placed {
    #[inline(always)]
    pub fn new(to_pixels: Affine2, instance: &Instance) -> Self {
        let (most_zoom, least_zoom) = stretches(to_pixels.matrix2);
        Self { to_pixels, most_zoom, least_zoom, tint: instance.tint, blend: instance.blend, instance: 0, copy: 0 }
    }

    #[inline(always)]
    pub fn copy(&self, copy: usize, to_pixels: Affine2, opacity: f32) -> Self {
        let (most_zoom, least_zoom) = stretches(to_pixels.matrix2);
        Self { to_pixels, most_zoom, least_zoom, tint: self.tint.faded(opacity), copy: copy as u16, ..*self }
    }

    /// Whether a border of `width` along `track` is stretched unevenly enough to show.
    #[inline(always)]
    pub fn stretches(&self, track: &Track, width: f32) -> bool {
        track.border_units == Some(Units::Shape) && (self.most_zoom - self.least_zoom) * width > 0.25
    }

    /// False for a transform that is degenerate or absurd.
    #[inline(always)]
    pub fn is_sane(&self) -> bool {
        (1e-20..1e20).contains(&self.most_zoom)
    }
}

/// A segment of a shape with one part in plain colours, over which its weight rises evenly. Swarms are
/// mostly of such shapes, and their instances then need no search for a plan.
#[derive(Clone)]
pub struct Shortcut<'a> {
    pub parameters: Range<f32>,
    /// Where the weight is 0, and how fast it rises.
    pub start: f32,
    pub rate: f32,
    pub track: &'a Track,
    pub looks: [Look; 2],
    pub geometry: u32,
}

pub struct Resolver<'a> {
    /// Each with the id of the morph that it was looked for in.
    pub shortcuts: [(u64, Option<Shortcut<'a>>); SHORTCUTS],
    pub scene: &'a Scene,
    pub list: &'a mut DisplayList,
    pub half_size: Vec2,
    /// How far outside the picture something still counts as seen.
    pub slack: f32,
    /// How many members of crowds have been counted as instances.
    pub members: usize,
    pub recent: [(u64, u32); RECENT_PLANS],
    pub skeleton: Skeleton,
    /// What the scene has set for the instances that are being listed.
    pub material: Option<&'a Material>,
    /// Which member of a crowd is being listed, or 0.
    pub member: u32,
}

/// Where the lists of draws and of layers ended.
#[derive(Clone, Copy)]
pub struct Mark {
    pub draws: usize,
    pub layers: usize,
}

impl Resolver<'_> {
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { draws: self.list.draws.len(), layers: self.list.layers.len() }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.list.draws.len() > MOST_DRAWS
    }

    #[inline(always)]
    pub fn is_visible(&self, extent: &Extent, placed: &Placed) -> bool {
        let reach = extent.radius * placed.most_zoom + extent.margin_px * self.list.pixel_scale;
        let Vec2 { x, y } = (placed.to_pixels.transform_point2(extent.center) - self.half_size).abs() - self.half_size;
        x.max(y) - self.slack <= reach && (x + y).is_finite() && reach < 1e12 && placed.is_sane()
    }

    pub fn screen(&self) -> Rect {
        Rect { min: Vec2::ZERO, max: 2.0 * self.half_size }
    }

    /// The index of the geometry of the first track of `plan`. The others follow it.
    #[inline(always)]
    pub fn first_geometry(&mut self, plan: &Plan) -> u32 {
        let slot = plan.id as usize % RECENT_PLANS;
        if self.recent[slot].0 != plan.id {
            self.recent[slot] = (plan.id, self.list_plan(plan));
        }
        self.recent[slot].1
    }

    #[inline(never)]
    pub fn list_plan(&mut self, plan: &Plan) -> u32 {
        let DisplayList { plans, geometries, .. } = &mut *self.list;
        *plans.entry(plan.id).or_insert_with(|| {
            geometries.extend(plan.tracks.iter().cloned().map(Geometry::Track));
            (geometries.len() - plan.tracks.len()) as u32
        })
    }
}
