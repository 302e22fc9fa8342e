//! Turns one track of a morph into a triangle strip that the vertex shader can blend.
//!
//! Between two anchors every vertex moves in a straight line, so one triangulation stays right for
//! a whole interval of the blend, its *life*. A few meshes cover a stretch, and a frame then only
//! has to pick one. All work here is in pixels, at the scale that the [`Recipe`] names.

mod border;
mod dash;
mod fill;
mod fringe;
mod life;
mod mesh;
mod rings;
pub mod sheet;
mod surface;

use std::ops::Range;

pub use life::Touches;
use rings::{Leeway, Rings};
use sheet::{Sheet, flag};

use crate::color::Color;
use crate::geom::{Mat2, Vec2};
use crate::keyframes::Weights;
use crate::morph::{Track, blend_dashes, blend_stroke};
use crate::shape::{FillRule, Paint, Stroke, Units};

/// Which blends of a track a mesh is for.
#[derive(Clone, Copy)]
pub enum Blends {
    /// Just this one.
    Moment(Weights),
    /// Any of them. Not for a filled outline with several keys, whose mesh depends on the blend.
    All,
}

/// How to mesh a track.
#[derive(Clone, Copy, PartialEq)]
pub struct Recipe {
    /// Mesh units per shape unit. A mesh unit is drawn as at most one pixel.
    pub scale: f32,
    /// Applied along with the scale, and stretching nothing by more than 1.
    pub distortion: Mat2,
    /// Mesh units per pixel of border width.
    pub px: f32,
    /// Whether the fill gets an anti-aliased edge. One under an opaque border needs none.
    pub fringed: bool,
    /// Whether the border is filled as one outline, which is slower but never overlaps itself.
    /// Only for a [`Blends::Moment`].
    pub outlined: bool,
}

impl Recipe {
    /// The edge of a fill with no fringe can stray as far as its border hides it.
    fn fill_leeway(&self, track: &Track) -> Leeway {
        let unit = if track.first().style.stroke.units == Units::Px { self.px } else { self.scale };
        let narrowest = track.keys.iter().map(|key| key.style.stroke.width).fold(f32::MAX, f32::min);
        let hidden = (0.5 * narrowest * unit - 0.5 * self.px).clamp(0.0, 1.0);
        if self.fringed {
            Leeway::MOVING
        } else {
            Leeway { distance: Leeway::USUAL.distance + hidden, ..Leeway::USUAL }
        }
    }
}

/// Scratch memory for meshing. Once it has grown, meshing allocates nothing of its own.
#[derive(Default)]
pub struct Baker {
    sheet: Sheet,
    rings: Rings,
    spare: Rings,
    fill: fill::Filler,
    mesh: mesh::Mesher,
    outliner: border::Outliner,
}

impl Baker {
    /// A mesh that is right for all of `blends`.
    pub fn bake(&mut self, track: &Track, blends: Blends, recipe: Recipe) -> &Sheet {
        self.rings.flatten(track, blends, recipe, Leeway::USUAL);
        self.sheet.start(self.rings.keys, 0.0..1.0);
        let style = &track.first().style;
        if track.is_mesh() {
            self.mesh.connect(&self.rings);
            if style.fill.is_some() {
                self.mesh.emit(&self.rings, track, blends, &mut self.sheet);
            }
            self.mesh.boundary(&self.rings, &mut self.spare);
            std::mem::swap(&mut self.rings, &mut self.spare);
        } else if style.fill.is_some() {
            self.fill.emit_still(&self.rings, style.fill_rule, recipe.fringed, 0, &mut self.sheet);
            self.sheet.is_too_tangled = self.fill.gave_up;
        }
        self.add_border(track, blends, recipe)
    }

    /// The times at which a filled outline of two keys touches itself; `None` if they are too many.
    pub fn touches(&mut self, track: &Track, recipe: Recipe) -> Option<Touches> {
        self.rings.flatten(track, Blends::All, recipe, recipe.fill_leeway(track));
        Touches::find(&self.rings)
    }

    /// A mesh of a filled outline of two keys, for as much of `gap` around its middle as one lasts.
    pub fn bake_within(&mut self, track: &Track, recipe: Recipe, touches: &Touches, gap: Range<f32>) -> &Sheet {
        self.rings.flatten(track, Blends::All, recipe, recipe.fill_leeway(track));
        // Off centre, since symmetric morphs are at their most degenerate exactly half way.
        let birth = gap.start + (gap.end - gap.start) * 0.4873;
        self.fill.tessellate(&self.rings, track.first().style.fill_rule, birth, true);
        let life = touches.life(&mut self.fill, &self.rings, birth, gap, recipe.fringed);
        self.sheet.start(2, life);
        self.sheet.is_too_tangled = self.fill.gave_up;
        self.fill.emit(&self.rings, recipe.fringed, 0, touches.slack, &mut self.sheet);
        if !recipe.fringed {
            // The border has its own vertices, and needs only those that count during this life.
            self.rings.flatten(
                track,
                Blends::All,
                recipe,
                Leeway { distance: 0.2, weights: self.sheet.life.clone(), is_centered: true },
            );
        }
        self.add_border(track, Blends::All, recipe)
    }

    /// A mesh of a line, whose points and width are in the target's pixels.
    pub fn bake_line(&mut self, points: impl Iterator<Item = (Vec2, Color)>, closed: bool, stroke: &Stroke) -> &Sheet {
        self.rings.reset(2, false);
        let mut last = Vec2::NAN;
        for (point, color) in points.filter(|(point, _)| std::mem::replace(&mut last, *point) != *point) {
            if point.is_finite() {
                self.rings.tinted |= color != Color::WHITE;
                self.rings.push(|_| (point, color));
            } else {
                self.rings.end_ring(false, [1.0; Weights::MOST]);
            }
        }
        self.rings.end_ring(closed && self.rings.rings.is_empty(), [1.0; Weights::MOST]);
        self.sheet.start(2, 0.0..1.0);
        border::emit(&self.rings, stroke, stroke.width, 1.0, &mut self.sheet);
        self.sheet.finish()
    }

    fn add_border(&mut self, track: &Track, blends: Blends, recipe: Recipe) -> &Sheet {
        let Some(paint) = &track.first().style.border else { return self.sheet.finish() };
        let strokes = || track.keys.iter().map(|key| &key.style.stroke);
        let unit = if track.first().style.stroke.units == Units::Px { recipe.px } else { recipe.scale };
        let stroke = match blends {
            Blends::Moment(weights) => blend_stroke(&weights, |key| &track.keys[key].style.stroke),
            Blends::All => Stroke {
                width: strokes().map(|stroke| stroke.width).fold(0.0, f32::max),
                miter_limit: strokes().map(|stroke| stroke.miter_limit).fold(f32::MAX, f32::min),
                dash: Vec::new(),
                ..track.first().style.stroke
            },
        };
        if let (Blends::Moment(weights), false) = (blends, track.first().style.stroke.dash.is_empty()) {
            let pattern = blend_dashes(&weights, |key| &track.keys[key].style.stroke).map(|length| length * unit);
            dash::cut(&self.rings, pattern, unit * stroke.dash_offset, &mut self.spare);
            std::mem::swap(&mut self.rings, &mut self.spare);
        }
        let is_outlined = recipe.outlined && *paint != Paint::PerVertex && !self.rings.tinted;
        if is_outlined {
            self.outliner.outline(&self.rings, &stroke, stroke.width * unit, &mut self.spare);
            self.fill.emit_still(&self.spare, FillRule::NonZero, true, flag::BORDER_PAINT, &mut self.sheet);
        }
        if !is_outlined || self.fill.gave_up {
            border::emit(&self.rings, &stroke, stroke.width * unit, recipe.px, &mut self.sheet);
        }
        self.sheet.finish()
    }
}
