//! Walks the groups of one instance, and lists the parts of each.

use std::ops::Range;
use std::sync::Arc;

use glam::{DMat3, Mat3};

use super::paints::{Painted, add_part};
use super::resolver::{Placed, Resolver};
use super::surfaces::Laid;
use crate::camera::Frustum;
use crate::color::Color;
use crate::display::{Detail, Geometry, Origin, Warp};
use crate::geom::{Affine2, Rect, Vec2};
use crate::keyframes::Weights;
use crate::morph::{Effects, Extent, Leaf, Look, Mix, Morph, Node, Parameter, Piece, Rig, Track};
use crate::shape::Paint;

/// What is being listed.
#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub morph: &'a Morph,
    pub rig: &'a Rig,
    /// The instance.
    pub placed: Placed,
    /// Each with its node.
    pub colors: &'a [(usize, Color)],
    /// For a shape in perspective: from its plane to pixels, and what can be seen.
    pub plane: Option<&'a (DMat3, Frustum)>,
    /// Whether outlines are filled white, for a clip, instead of being painted.
    pub is_clip: bool,
}

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn of(morph: &'a Morph, placed: &Placed) -> Self {
        Self { morph, rig: morph.rig(), placed: *placed, colors: &[], plane: None, is_clip: false }
    }
}

pub fn homogeneous(transform: Affine2) -> DMat3 {
    Mat3::from(transform).as_dmat3()
}

/// Each of these gives the bounds, in pixels, of what it has listed.
impl Resolver<'_> {
    pub(super) fn add_rigged(&mut self, walk: &Walk, parameter: &Parameter, posed: Option<&[f32]>) -> Rect {
        self.skeleton.start(walk.rig, parameter.first(), posed);
        let (own, mark) = (Piece::own(walk.rig, parameter), self.mark());
        let is_empty = own.mix.plan.tracks.is_empty() && own.mix.plan.movers.is_none();
        let bounds = if is_empty { Rect::EMPTY } else { self.add_piece(walk, &own) };
        let (bounds, shape) = (bounds.union(self.add_nodes(walk, 0..walk.rig.nodes.len())), walk.morph.shape());
        if let Some(material) = self.material.or(shape.material.as_ref()) {
            let (to_pixels, parameter) = (walk.placed.to_pixels, self.skeleton.values()[0]);
            self.lay(
                mark,
                &Laid { material, to_pixels, bounds: walk.morph.bounds(), parameter, parameters: &shape.parameters },
            );
        }
        bounds
    }

    pub(super) fn add_nodes(&mut self, walk: &Walk, Range { start: mut place, end }: Range<usize>) -> Rect {
        let mut bounds = Rect::EMPTY;
        while place < end {
            let node = &walk.rig.nodes[place];
            if node.hidden || !self.skeleton.is_in_range(node) {
                place = node.end;
            } else if let Some(effects) = &node.effects {
                (bounds, place) = (bounds.union(self.add_effects(walk, place, effects)), node.end);
            } else if self.list.origins.is_some() {
                (bounds, place) = (bounds.union(self.add_effects(walk, place, &Effects::default())), node.end);
            } else {
                (bounds, place) = (bounds.union(self.add_leaf(walk, node)), place + 1);
            }
        }
        bounds
    }

    #[inline(always)]
    pub(super) fn add_leaf(&mut self, walk: &Walk, node: &Node) -> Rect {
        let Some(leaf) = &node.leaf else { return Rect::EMPTY };
        let mix = leaf.mix(self.skeleton.at(node.slots));
        let is_usual = walk.plane.is_none() && walk.colors.is_empty() && self.list.origins.is_none();
        if is_usual && node.restyle.is_none() && mix.plan.is_simple && mix.plan.movers.is_none() {
            return self.add_simple(walk, node, &mix);
        }
        let piece = self.skeleton.piece_of(walk.rig, node, mix);
        self.add_piece(walk, &piece)
    }

    /// As [`add_piece`](Self::add_piece), for the parts that most groups have: drawn once, just as they are.
    #[inline(always)]
    fn add_simple(&mut self, walk: &Walk, node: &Node, Mix { plan, weights }: &Mix) -> Rect {
        let placed = walk.placed.copy(0, walk.placed.to_pixels * self.skeleton.transform(walk.rig, &node.frame), 1.0);
        let mut bounds = Rect::EMPTY;
        if !self.is_visible(&plan.extent, &placed) || self.is_full() {
            return bounds;
        }
        for (geometry, track) in (self.first_geometry(plan)..).zip(&plan.tracks) {
            if plan.tracks.len() > 1 && !self.is_visible(&track.extent, &placed) {
                continue;
            }
            let (look, before) = (track.look(weights), self.list.draws.len());
            let (look, detail) = match walk.is_clip {
                true => (look.as_clip(), None),
                false => (look, track.has_detail().then(|| self.add_detail(track, weights, &placed, None))),
            };
            add_part(self.list, track, geometry, (weights.second(), &look), &placed, detail);
            bounds = self.list.draws.get(before).map_or(bounds, |draw| bounds.union(draw.bounds(track)));
        }
        bounds
    }

    #[inline(never)]
    fn add_piece(&mut self, walk: &Walk, piece: &Piece) -> Rect {
        if piece.mix.plan.movers.is_some() {
            return piece.split().map(|piece| self.add_piece(walk, &piece)).fold(Rect::EMPTY, Rect::union);
        }
        if !piece.has_copies() {
            return self.add_piece_once(walk, piece, (0, piece.transform, 1.0));
        }
        let copies = piece.copies().placements().enumerate();
        let each = copies.map(|(copy, (placement, opacity))| (copy, piece.transform * placement, opacity));
        each.map(|copy| self.add_piece_once(walk, piece, copy)).fold(Rect::EMPTY, Rect::union)
    }

    #[inline(always)]
    fn add_piece_once(&mut self, walk: &Walk, piece: &Piece, (copy, to_shape, opacity): (usize, Affine2, f32)) -> Rect {
        let (plan, weights) = (piece.mix.plan, &piece.mix.weights);
        let (to_pixels, warp) = match walk.plane {
            None => (walk.placed.to_pixels * to_shape, None),
            Some(plane) => match self.in_perspective(plane, to_shape, &plan.extent) {
                Some((flat, warp)) => (flat, Some(warp)),
                None => return Rect::EMPTY,
            },
        };
        let placed = walk.placed.copy(copy, to_pixels, opacity);
        if !placed.is_sane() || self.is_full() {
            return Rect::EMPTY;
        }
        let named = piece.node.and_then(|node| node.named);
        let color = walk.colors.iter().find(|(node, _)| Some(*node) == named).map(|(_, color)| *color);
        let is_restyled = piece.node.is_some_and(|node| node.restyle.is_some()) || color.is_some();
        let (first, mut bounds) = (self.first_geometry(plan), Rect::EMPTY);
        for (geometry, track) in (first..).zip(&plan.tracks) {
            if warp.is_none() && !self.is_visible(&track.extent, &placed) {
                continue;
            }
            let before = self.list.draws.len();
            if is_restyled || track.has_trim || walk.is_clip {
                self.add_restyled(piece, (track, geometry), &placed, warp, Paints { color, is_clip: walk.is_clip });
            } else {
                let detail =
                    (warp.is_some() || track.has_detail()).then(|| self.add_detail(track, weights, &placed, warp));
                add_part(self.list, track, geometry, (weights.second(), &track.look(weights)), &placed, detail);
            }
            for draw in &self.list.draws[before..] {
                bounds = bounds.union(if warp.is_some() { self.screen() } else { draw.bounds(track) });
            }
            if self.list.origins.is_some() {
                self.add_origins(before, piece, (geometry - first) as usize);
            }
        }
        bounds
    }

    /// Notes that the draws from `first` on are of one `part` of `piece`.
    #[cold]
    fn add_origins(&mut self, first: usize, piece: &Piece, part: usize) {
        let (Some(origins), Piece { mix, settings, .. }) = (&mut self.list.origins, piece) else { return };
        let track = &mix.plan.tracks[part];
        let is_trimmed = track.has_trim || settings.trim_start.or(settings.trim_end).is_some();
        let trim = is_trimmed.then(|| settings.trim(track.trim(&mix.weights)));
        origins.draws.resize(first, None);
        origins.draws.resize(
            self.list.draws.len(),
            Some(Origin { first_part: piece.first_part, part, track: track.clone(), weights: mix.weights, trim }),
        );
    }

    #[inline(never)]
    fn in_perspective(
        &self,
        (to_pixels, seen): &(DMat3, Frustum),
        to_shape: Affine2,
        extent: &Extent,
    ) -> Option<(Affine2, Warp)> {
        let frustum = Frustum { area: seen.area.grown(extent.margin_px * self.list.pixel_scale), ..*seen };
        Warp::split(
            *to_pixels * homogeneous(to_shape),
            Rect::centered(extent.center, Vec2::splat(2.0 * extent.radius)),
            frustum,
        )
    }

    /// Adds a track whose paints, width or trim are not just its own.
    #[inline(never)]
    fn add_restyled(
        &mut self,
        piece: &Piece,
        (track, mut geometry): (&Track, u32),
        placed: &Placed,
        warp: Option<Warp>,
        paints: Paints,
    ) {
        let (settings, mut weights) = (&piece.settings, piece.mix.weights);
        let mut look = track.look(&weights);
        look.width = settings.border_width.unwrap_or(look.width);
        let own = |is_border| Painted { track, weights: piece.mix.weights, is_border };
        let share = settings.trim(track.trim(&weights)).share();
        let is_see_through = track.has_translucent_border || settings.border_opacity * placed.tint.alpha() < 1.0;
        let needs_own_outline = share < 1.0
            || settings.dash_offset.is_some() && track.first().style.is_dashed()
            || track.has_free_width && (is_see_through || placed.stretches(track, look.width));
        if share == 0.0 {
            return;
        } else if needs_own_outline {
            (geometry, weights) = (self.list.geometries.len() as u32, Weights::ONE);
            self.list.geometries.push(Geometry::Track(Arc::new(Track::transient(piece.shaped(track)))));
        }
        let mut add = |fill: Option<Painted>, border: Option<Painted>| {
            let mut look = Look { fill: Color::TRANSPARENT, border: Color::TRANSPARENT, ..look };
            let mut detail = Detail { weights, fill: None, border: None, image: None, warp, surface: None };
            if paints.is_clip {
                look = look.as_clip();
            }
            if let Some(fill) = &fill {
                (look.fill, detail.fill, detail.image) =
                    (fill.color().faded(settings.fill_opacity), self.add_shading(fill), fill.sampling(placed));
            }
            if let Some(border) = &border {
                (look.border, detail.border) =
                    (border.color().faded(settings.border_opacity), self.add_shading(border));
            }
            if let Some(color) = paints.color {
                let (own, painted) =
                    if look.fill.alpha() > 0.0 { (&mut look.fill, &fill) } else { (&mut look.border, &border) };
                let is_solid = painted.as_ref().is_some_and(|painted| matches!(painted.first(), Some(Paint::Solid(_))));
                *own = if is_solid { color.faded(own.alpha()) } else { *own * color };
            }
            let is_needed = detail.fill.is_some() || detail.border.is_some() || detail.image.is_some();
            let detail = (is_needed || warp.is_some() || weights.shares().len() > 2).then(|| self.push_detail(detail));
            add_part(self.list, track, geometry, (weights.second(), &look), placed, detail);
        };
        if paints.is_clip {
            return add(None, None);
        }
        let restyle = piece.node.and_then(|node| node.restyle.as_deref());
        let mut fills = painted(restyle.and_then(|own| own.fill.as_ref()), piece.at, own(false)).peekable();
        let mut borders = painted(restyle.and_then(|own| own.border.as_ref()), piece.at, own(true));
        while let Some(fill) = fills.next() {
            add(Some(fill), if fills.peek().is_none() { borders.next() } else { None });
        }
        borders.for_each(|border| add(None, Some(border)));
    }
}

#[derive(Clone, Copy)]
struct Paints {
    color: Option<Color>,
    is_clip: bool,
}

/// A group's paint, which is several where it cross-fades; or else the part's `own`.
#[inline(always)]
fn painted<'a>(paints: Option<&'a Leaf>, at: Vec2, own: Painted<'a>) -> impl Iterator<Item = Painted<'a>> {
    let of_group = paints.map(|paints| paints.mix(at)).into_iter().flat_map(|mix| {
        mix.plan.tracks.iter().map(move |track| Painted { track, weights: mix.weights, is_border: false })
    });
    of_group.chain(paints.is_none().then_some(own))
}
