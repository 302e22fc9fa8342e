//! Turns one track of a morph into a triangle strip that the vertex shader can blend.
//!
//! Between two anchors every vertex moves in a straight line, so one triangulation stays valid for
//! a whole interval of the blend. A few meshes cover a segment, and a frame then only has to pick
//! one. All work here is in pixels, at the scale that the [`Options`] name.

mod border;
mod fan;
mod fill;
mod fleeting;
mod fringe;
mod monotone;
pub mod packed;
mod strip;
mod triangles;
mod validity;

use std::ops::Range;

use fearless_simd::Level;
use packed::{PackedMesh, flag};
pub use validity::Events;

use crate::geom::Mat2;
use crate::keyframes::mix;
use crate::morph::{Track, blend_dashes, blend_stroke};
use crate::outline::{Blends, KeyedPolylines, Polylines, Stroker, Tolerance, dash, trace_polygon};
use crate::shape::{FillRule, Paint, Stroke, Units};

/// Where in an uncovered interval a mesh is made. It is off centre, since symmetric morphs are at
/// their most degenerate exactly half way.
const NEAR_HALF: f32 = 0.4873;

/// How well the edges of a fan must agree, if its outline is fine and if it is rough.
const FINE_LIKENESS: f32 = 0.9;
const ROUGH_LIKENESS: f32 = 0.68;

/// How to tessellate a track.
#[derive(Clone, Copy, PartialEq)]
pub struct Options {
    /// Mesh units per shape unit. A mesh unit is drawn as at most one pixel.
    pub scale: f32,
    /// Applied along with the scale, and stretching nothing by more than 1.
    pub distortion: Mat2,
    /// Mesh units per pixel of border width.
    pub px: f32,
    /// Whether the fill gets an anti-aliased edge. One under an opaque border needs none.
    pub fringed: bool,
    /// Whether the border is filled as one outline, which is slower but never overlaps itself.
    /// Only for a single blend.
    pub outlined: bool,
    /// Whether the fill and the border are wanted, if the track has them. A clip shows no border.
    pub filled: bool,
    pub bordered: bool,
    /// Whether it is drawn once, with each mesh unit as just one pixel.
    pub is_fleeting: bool,
    /// Whether a still outline may be as rough as a moving one.
    pub rough: bool,
    /// Whether it is drawn flat and not much squashed, as a fan must be.
    pub fans: bool,
}

impl Options {
    /// Mesh units per unit of a border's width.
    fn border_unit(&self, track: &Track) -> f32 {
        if track.first().style.stroke.units == Units::Px { self.px } else { self.scale }
    }

    /// A border magnifies the corners that dropped vertices leave, by about 4 × width × share². This keeps
    /// that to a tenth of a pixel.
    fn border_tolerance(&self, track: &Track, tolerance: Tolerance) -> Tolerance {
        let styles = track.keys.iter().map(|key| &key.style).filter(|style| style.border.is_some());
        let widest = styles.map(|style| style.stroke.width).fold(0.0, f32::max) * self.border_unit(track);
        Tolerance { share: tolerance.share.min((0.025 / widest).sqrt()), ..tolerance }
    }

    /// For a mesh that serves all its blends, with one outline for its fill and its border.
    fn tolerance(&self, track: &Track) -> Tolerance {
        match track.first().style.border.as_ref().filter(|_| self.bordered) {
            None if self.rough && track.mesh().is_none() => Tolerance::MOVING,
            Some(_) if self.rough && track.mesh().is_none() && track.keys.len() == 1 => {
                self.border_tolerance(track, Tolerance::MOVING_BORDER)
            }
            _ => self.border_tolerance(track, Tolerance::USUAL),
        }
    }

    /// The edge of a fill with no fringe can stray as far as its border hides it.
    fn fill_tolerance(&self, track: &Track) -> Tolerance {
        let narrowest = track.keys.iter().map(|key| key.style.stroke.width).fold(f32::MAX, f32::min);
        let narrowest = if track.has_free_width { 0.0 } else { narrowest };
        let hidden = (0.5 * narrowest * self.border_unit(track) - 0.5 * self.px).clamp(0.0, 1.0);
        if self.fringed {
            Tolerance::MOVING
        } else {
            Tolerance { distance: Tolerance::USUAL.distance + hidden, ..Tolerance::USUAL }
        }
    }
}

/// Scratch memory for meshing. Once it has grown, meshing allocates nothing of its own.
#[derive(Default)]
pub struct Baker {
    mesh: PackedMesh,
    rings: KeyedPolylines,
    outline: KeyedPolylines,
    lines: Polylines,
    dashes: Polylines,
    stroker: Stroker,
    fill: fill::Filler,
    quick_fill: fleeting::QuickFiller,
}

impl Baker {
    fn flatten(&mut self, track: &Track, blends: Blends, options: Options, tolerance: &Tolerance) {
        self.rings.flatten(&track.keys, track.mesh(), blends, options.scale, options.distortion);
        self.rings.simplify(tolerance);
    }

    /// A mesh that is right for all of `blends`. A filled outline that moves has none for all blends.
    pub fn bake(&mut self, track: &Track, blends: Blends, options: Options) -> &PackedMesh {
        let (part, style) = (track.first(), &track.first().style);
        if !options.is_fleeting || trace_polygon(part, options.distortion * options.scale, &mut self.rings).is_none() {
            self.flatten(track, blends, options, &options.tolerance(track));
        }
        self.mesh.start(self.rings.keys, 0.0..1.0);
        let likeness = if options.rough { ROUGH_LIKENESS } else { FINE_LIKENESS };
        match track.mesh() {
            _ if style.fill.is_none() || !options.filled => {}
            Some(mesh) => triangles::emit(mesh, &track.keys, blends, options.scale, options.distortion, &mut self.mesh),
            None if options.is_fleeting
                && self.quick_fill.emit(&self.rings, options.fringed, &mut self.mesh).is_some() => {}
            None if options.fringed && options.fans && fan::emit(&self.rings, likeness, &mut self.mesh) => {}
            None => {
                self.fill.emit_still(&self.rings, style.fill_rule, options.fringed, 0, &mut self.mesh);
                self.mesh.is_too_tangled = self.fill.gave_up;
            }
        }
        self.add_border(track, blends, options)
    }

    /// The outline of a filled track of two keys, as if `span` of its blend were all of it.
    fn flatten_span(&mut self, track: &Track, options: Options, span: &Range<f32>, tolerance: &Tolerance) {
        self.rings.flatten(&track.keys, None, Blends::All, options.scale, options.distortion);
        self.rings.narrow(span);
        self.rings.simplify(tolerance);
    }

    /// The topology events of a filled outline of two keys within `span` of its blend; `None` if they are
    /// too many. A span needs fewer vertices than the whole, since what is far from it is faint there.
    pub fn events(&mut self, track: &Track, options: Options, span: &Range<f32>) -> Option<Events> {
        self.flatten_span(track, options, span, &options.fill_tolerance(track));
        Events::find(&self.rings)
    }

    /// A mesh of that outline for all of `span`, if fans can fill it.
    pub fn bake_fans(&mut self, track: &Track, options: Options, span: &Range<f32>) -> Option<&PackedMesh> {
        (options.fringed && options.fans).then_some(())?;
        self.flatten_span(track, options, span, &options.fill_tolerance(track));
        self.mesh.start(2, 0.0..1.0);
        fan::emit(&self.rings, ROUGH_LIKENESS, &mut self.mesh).then_some(())?;
        self.add_border(track, Blends::All, options);
        self.mesh.interval = span.clone();
        Some(&self.mesh)
    }

    /// A mesh of that outline, for as much of `gap` around its middle as one lasts. `gap` is in `span`.
    pub fn bake_within(
        &mut self,
        track: &Track,
        options: Options,
        (span, events): (&Range<f32>, &Events),
        gap: Range<f32>,
    ) -> &PackedMesh {
        self.flatten_span(track, options, span, &options.fill_tolerance(track));
        let [start, end] = [gap.start, gap.end].map(|weight| (weight - span.start) / (span.end - span.start));
        let sample = mix(start, end, NEAR_HALF);
        self.fill.tessellate(&self.rings, track.first().style.fill_rule, sample, true);
        let interval = events.valid_interval(&mut self.fill, &self.rings, sample, start..end, options.fringed);
        self.mesh.start(2, interval.clone());
        self.mesh.is_too_tangled = self.fill.gave_up;
        self.fill.emit(&self.rings, options.fringed, 0, events.slack, &mut self.mesh);
        if !options.fringed {
            // The border has its own vertices, and needs only those that count during this interval.
            let tolerance = Tolerance { weights: interval.clone(), ..Tolerance::MOVING_BORDER };
            self.flatten_span(track, options, span, &options.border_tolerance(track, tolerance));
        }
        self.add_border(track, Blends::All, options);
        // An end that reaches the gap's must be just that, or a sliver of the gap would be left.
        let in_whole = |weight, own, whole| if weight == own { whole } else { mix(span.start, span.end, weight) };
        self.mesh.interval = in_whole(interval.start, start, gap.start)..in_whole(interval.end, end, gap.end);
        &self.mesh
    }

    /// A mesh of lines whose points and width are in the target's pixels.
    pub fn bake_lines(&mut self, lines: &Polylines, stroke: &Stroke) -> &PackedMesh {
        self.rings.set_still(lines, 1.0);
        self.mesh.start(2, 0.0..1.0);
        border::emit(&self.rings, stroke, stroke.width, 1.0, &mut self.mesh);
        self.mesh.finish()
    }

    fn add_border(&mut self, track: &Track, blends: Blends, options: Options) -> &PackedMesh {
        let Some(paint) = track.first().style.border.as_ref().filter(|_| options.bordered) else {
            return self.mesh.finish();
        };
        let (unit, in_key) = (options.border_unit(track), |key: usize| &track.keys[key].style.stroke);
        let strokes = || (0..track.keys.len()).map(in_key);
        let stroke = match blends {
            Blends::One(weights) => blend_stroke(&weights, in_key),
            Blends::All => Stroke {
                width: strokes().map(|stroke| stroke.width).fold(0.0, f32::max),
                miter_limit: strokes().map(|stroke| stroke.miter_limit).fold(f32::MAX, f32::min),
                dash: Vec::new(),
                ..*in_key(0)
            },
        };
        let colored = *paint == Paint::PerVertex;
        if let (Blends::One(weights), false) = (blends, in_key(0).dash.is_empty()) {
            let pattern = blend_dashes(&weights, in_key).map(|length| length * unit);
            self.rings.copy_key(0, colored, &mut self.lines);
            let opacity = dash(&self.lines, pattern, unit * stroke.dash_offset, &mut self.dashes);
            self.rings.set_still(&self.dashes, opacity);
        }
        let is_outlined = options.outlined && !colored && !self.rings.tinted;
        if is_outlined {
            self.rings.copy_key(0, false, &mut self.lines);
            let outline = self.stroker.stroke(Level::new(), &self.lines, &stroke, 0.5 * stroke.width * unit);
            self.outline.set_still(outline, 1.0);
            self.fill.emit_still(&self.outline, FillRule::NonZero, true, flag::BORDER_PAINT, &mut self.mesh);
        }
        if !is_outlined || self.fill.gave_up {
            border::emit(&self.rings, &stroke, stroke.width * unit, options.px, &mut self.mesh);
        }
        self.mesh.finish()
    }
}
