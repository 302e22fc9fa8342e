//! One instance of a rig: where its groups are, and which of them are drawn.

use std::f32::consts::TAU;

use super::node::{Frame, Node, Slots};
use super::parameter::Parameter;
use super::plan::Mix;
use super::rig::Rig;
use super::track::Track;
use crate::geom::{Affine2, Vec2, vec2};
use crate::shape::{Copies, Figure, Part, Settings};

/// Scratch memory. Give it an instance with [`start`](Self::start). A joint is worked out when it is
/// first asked for, so groups that are not drawn cost nothing.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    values: Vec<f32>,
    joints: Vec<Option<Affine2>>,
    /// The whole shape's spin.
    pub root: Affine2,
}

/// The shape's own parts, or those of one group, in one pose.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// `None` for the shape's own.
    pub node: Option<&'a Node>,
    pub mix: Mix<'a>,
    /// To the shape's coordinates.
    pub transform: Affine2,
    /// Where the group's parameters are.
    pub at: Vec2,
    /// What the group changes about its parts. The opacity is that of the group and all its ancestors.
    pub settings: Settings,
    /// How many of the group's parts come before these.
    pub first_part: usize,
}

impl Skeleton {
    /// `posed` has a value for each slot before the times. Without it, `t` stays within 0 to 1.
    #[inline]
    pub fn start(&mut self, rig: &Rig, t: f32, posed: Option<&[f32]>) {
        self.values.clear();
        self.values.extend_from_slice(posed.unwrap_or(&rig.defaults));
        self.values[0] = if posed.is_some() { t } else { t.clamp(0.0, 1.0) };
        for (slots, time) in &rig.times {
            self.values.push(time.at(self.at(*slots)).x.clamp(0.0, 1.0));
        }
        self.joints.clear();
        self.joints.resize(rig.joints.len(), None);
        let turns = self.values[rig.spin];
        self.root = if turns == 0.0 { Affine2::IDENTITY } else { Affine2::from_angle(turns * TAU) };
    }

    /// One for each slot, starting with the parameters.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    #[inline(always)]
    pub fn at(&self, [first, second]: Slots) -> Vec2 {
        vec2(self.values[first as usize], self.values[second as usize])
    }

    #[inline(always)]
    pub fn is_in_range(&self, node: &Node) -> bool {
        node.gate.is_none_or(|(slot, [from, to])| (from..to).contains(&self.values[slot as usize]))
    }

    /// From `frame` to the shape's coordinates, before the whole shape's spin.
    #[inline(always)]
    pub fn transform(&mut self, rig: &Rig, frame: &Frame) -> Affine2 {
        let Some(joint) = frame.joint else { return frame.offset };
        self.joints[joint as usize].unwrap_or_else(|| self.work_out(rig, joint as usize)) * frame.offset
    }

    #[inline(never)]
    fn work_out(&mut self, rig: &Rig, index: usize) -> Affine2 {
        let joint = &rig.joints[index];
        let mut own = joint.transform.at(self.at(joint.slots));
        if let Some(spin) = joint.spin {
            own.rotation += 360.0 * self.values[spin as usize];
        }
        let transform = self.transform(rig, &joint.within) * own.to_affine();
        *self.joints[index].insert(transform)
    }

    /// The parts of `node`, if it has any. Their opacity is left at 1.
    #[inline(always)]
    pub fn piece<'a>(&mut self, rig: &Rig, node: &'a Node) -> Option<Piece<'a>> {
        let mix = node.leaf.as_ref()?.mix(self.at(node.slots));
        Some(self.piece_of(rig, node, mix))
    }

    /// The same, from the blend of its leaf.
    #[inline(never)]
    pub fn piece_of<'a>(&mut self, rig: &Rig, node: &'a Node, mix: Mix<'a>) -> Piece<'a> {
        let at = self.at(node.slots);
        let settings = node.restyle.as_ref().map_or(Settings::PLAIN, |restyle| restyle.settings.at(at));
        Piece { node: Some(node), mix, transform: self.transform(rig, &node.frame), at, settings, first_part: 0 }
    }

    /// Calls `each` with every piece that is neither hidden nor out of its range, in painter's order.
    pub fn visit<'a>(&mut self, rig: &'a Rig, parameter: &Parameter, mut each: impl FnMut(Piece<'a>)) {
        Piece { transform: self.root, ..Piece::own(rig, parameter) }.split().for_each(&mut each);
        // Where the descendants of each translucent ancestor end, and their opacity.
        let (mut fades, mut place) = (smallvec::SmallVec::<[(usize, f32); 8]>::new(), 0);
        while let Some(node) = rig.nodes.get(place) {
            if node.hidden || !self.is_in_range(node) {
                place = node.end;
                continue;
            }
            fades.retain(|(end, _)| place < *end);
            fades.extend(
                node.effects.as_ref().map(|effects| (node.end, effects.settings.at(self.at(node.slots)).opacity)),
            );
            if let Some(mut piece) = self.piece(rig, node) {
                piece.settings.opacity = fades.iter().map(|(_, opacity)| opacity).product();
                Piece { transform: self.root * piece.transform, ..piece }.split().for_each(&mut each);
            }
            place += 1;
        }
    }

    /// The parts that can be seen, in the shape's coordinates. Clips, masks and effects are not applied.
    pub fn figure(&mut self, rig: &Rig, parameter: &Parameter) -> Figure {
        let own = rig.own.mix(parameter);
        let mut figure = Figure { parts: Vec::new(), copies: Copies::default(), spin: own.spin() };
        if rig.nodes.is_empty() && own.plan.movers.is_none() {
            figure = Figure { parts: Piece::own(rig, parameter).parts(), copies: own.copies(), ..figure };
            if self.root != Affine2::IDENTITY {
                figure.parts.iter_mut().for_each(|part| part.transform(self.root));
            }
            return figure;
        }
        self.visit(rig, parameter, |piece| figure.parts.extend(piece.placed_parts()));
        figure.parts.retain(|part| part.style.opacity > 0.0 && !part.contours.is_empty());
        figure
    }
}

impl<'a> Piece<'a> {
    #[inline]
    pub fn own(rig: &'a Rig, parameter: &Parameter) -> Self {
        Self {
            node: None,
            mix: rig.own.mix(parameter),
            transform: Affine2::IDENTITY,
            at: Vec2::ZERO,
            settings: Settings::PLAIN,
            first_part: 0,
        }
    }

    /// Itself, or a piece for each of its plan's movers. Only those have tracks.
    #[inline(always)]
    pub fn split(self) -> impl Iterator<Item = Self> {
        let placed = move |turn: Option<Affine2>| turn.map_or(self.transform, |turn| self.transform * turn);
        self.mix.pieces().scan(0, move |parts, (mix, turn)| {
            let first_part = std::mem::replace(parts, *parts + mix.plan.tracks.len());
            Some(Self { mix, transform: placed(turn), first_part, ..self })
        })
    }

    #[inline]
    pub fn has_copies(&self) -> bool {
        self.mix.plan.has_copies || self.settings.copies.is_some()
    }

    pub fn copies(&self) -> Copies {
        self.settings.copies(self.mix.copies())
    }

    /// The blend of one track, with the group's width, dashes and trim, but the track's own paints.
    pub fn shaped(&self, track: &Track) -> Part {
        let mut part = track.blend(&self.mix.weights);
        let (stroke, settings) = (&mut part.style.stroke, &self.settings);
        stroke.width = settings.border_width.unwrap_or(stroke.width);
        stroke.dash_offset = settings.dash_offset.unwrap_or(stroke.dash_offset);
        let trim = settings.trim(std::mem::take(&mut part.style.trim));
        if trim.share() < 1.0 {
            part.contours = trim.apply(&part.contours);
        }
        part
    }

    /// Its parts in the group's own coordinates, without copies.
    pub fn parts(&self) -> Vec<Part> {
        let restyle = self.node.and_then(|node| node.restyle.as_ref());
        // Of paints that cross-fade, the one that shows most.
        let paint = |paints: &super::leaf::Leaf| {
            let Mix { plan, weights } = paints.mix(self.at);
            let alpha = |track: &&Track| track.look(&weights).fill.alpha();
            plan.tracks
                .iter()
                .map(|track| &**track)
                .max_by(|a, b| alpha(a).total_cmp(&alpha(b)))?
                .blend(&weights)
                .style
                .fill
        };
        let [fill, border] =
            restyle.map_or([None, None], |own| [&own.fill, &own.border].map(|paints| paints.as_ref().map(paint)));
        let restyled = |track: &std::sync::Arc<Track>| {
            let mut part = self.shaped(track);
            let style = &mut part.style;
            for (own, paint, opacity) in [
                (&mut style.fill, &fill, self.settings.fill_opacity),
                (&mut style.border, &border, self.settings.border_opacity),
            ] {
                *own = paint.clone().unwrap_or(own.take()).map(|paint| paint.faded(opacity));
            }
            style.opacity *= self.settings.opacity;
            part
        };
        self.mix.plan.tracks.iter().map(restyled).collect()
    }

    /// The parts of each copy, in the shape's coordinates.
    pub fn placed_parts(&self) -> Vec<Part> {
        if self.mix.plan.movers.is_some() {
            return self.split().flat_map(|piece| piece.placed_parts()).collect();
        }
        let (parts, mut placed) = (self.parts(), Vec::new());
        for (placement, opacity) in self.copies().placements() {
            placed.extend(parts.iter().cloned().map(|mut part| {
                part.transform(self.transform * placement);
                part.style.opacity *= opacity;
                part
            }));
        }
        placed
    }
}
