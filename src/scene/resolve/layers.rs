//! Makes a layer of a group's draws, or does without one where the picture comes out the same.

use super::groups::Walk;
use super::resolver::{Mark, Placed, Resolver};
use super::surfaces::Laid;
use crate::color::Color;
use crate::display::{BLUR_REACH, Blend, Draw, Geometry, Layer, Matte};
use crate::geom::{Rect, Vec2, stretches};
use crate::limits::BLUR_PX;
use crate::morph::{Effects, Source};
use crate::shape::Shadow;

/// How far outside the picture anything can lie and still be blurred into it, or cast its shadow there.
const MOST_REACH_PX: f32 = 2048.0;
/// A blur of less than this changes no pixel.
const LEAST_BLUR_PX: f32 = 0.25;
/// Among more draws than this, some are taken to overlap.
const MOST_COMPARED: usize = 12;
/// Content that passes a clip by no more than this is held by it.
const ROUNDING_PX: f32 = 0.02;

enum Limit {
    /// Nothing is left of the content.
    All,
    /// The content is left as it is.
    Nothing,
    By(Matte),
}

impl Resolver<'_> {
    /// Those that hold what can be seen of `bounds`, and its anti-aliasing.
    #[inline(always)]
    fn whole_pixels(&self, bounds: Rect) -> Rect {
        let Rect { min, max } = bounds.grown(0.5).intersection(self.screen().grown(self.slack));
        Rect { min: min.floor(), max: max.ceil() }
    }

    fn rewind(&mut self, mark: Mark) -> Rect {
        self.list.draws.truncate(mark.draws);
        self.list.layers.truncate(mark.layers);
        self.list.origins.iter_mut().for_each(|origins| origins.draws.truncate(mark.draws));
        Rect::EMPTY
    }

    /// Adds a group that has effects, with its children, and gives its bounds in pixels.
    #[inline(never)]
    pub(super) fn add_effects(&mut self, walk: &Walk, place: usize, effects: &Effects) -> Rect {
        let (node, mark) = (&walk.rig.nodes[place], self.mark());
        let mut layer = Layer { group: Some(node.group), ..Layer::new(0..0, Rect::EMPTY) };
        if let Some(origins) = &mut self.list.origins {
            origins.ids.extend(walk.rig.ids[place].clone().map(|id| ((walk.placed.instance, node.group), id)));
        }
        if !walk.is_clip {
            let settings = effects.settings.at(self.skeleton.at(node.slots));
            (layer.opacity, layer.blend) = (settings.opacity, effects.blend);
            if settings.blur > 0.0 || settings.shadow.is_some() {
                let matrix = walk.placed.to_pixels.matrix2 * self.skeleton.transform(walk.rig, &node.frame).matrix2;
                let (most, least) = stretches(matrix);
                let in_pixels = |blur: f32| {
                    Some(blur * most.midpoint(least))
                        .filter(|blur| *blur > LEAST_BLUR_PX)
                        .map_or(0.0, |blur| blur.min(BLUR_PX))
                };
                layer.blur = in_pixels(settings.blur);
                layer.shadow = settings.shadow.map(|Shadow { offset, blur, color }| Shadow {
                    offset: (matrix * offset).max(Vec2::splat(-MOST_REACH_PX)).min(Vec2::splat(MOST_REACH_PX)),
                    blur: in_pixels(blur),
                    color: color * walk.placed.tint.opaque(),
                });
                layer.shadow.take_if(|shadow| shadow.color.alpha() == 0.0);
            }
        }
        if layer.opacity < 0.5 / 255.0 {
            return Rect::EMPTY;
        }
        let slack = self.slack;
        self.slack = (slack + layer.reach()).min(MOST_REACH_PX).max(slack);
        let content = self.add_leaf(walk, node).union(self.add_nodes(walk, place + 1..node.end));
        (layer.content, self.slack) = (self.whole_pixels(content), slack);
        if let Some((material, bounds)) = effects.material.as_ref().filter(|_| !walk.is_clip) {
            let to_pixels = walk.placed.to_pixels * self.skeleton.transform(walk.rig, &node.frame);
            let (bounds, parameter) =
                (*bounds.get_or_init(|| walk.morph.group_bounds(place)), self.skeleton.at(node.slots).x);
            self.lay(
                mark,
                &Laid { material, to_pixels, bounds, parameter, parameters: &walk.morph.shape().parameters },
            );
        }
        layer.bounds = content.grown(BLUR_REACH * layer.blur);
        if let Some(Shadow { offset, blur, .. }) = layer.shadow {
            let cast = layer.bounds.grown(BLUR_REACH * blur);
            layer.bounds = layer.bounds.union(Rect { min: cast.min + offset, max: cast.max + offset });
        }
        let (clip, mask) =
            (effects.clip.map(|clip| (clip, true)), effects.mask.filter(|_| !walk.is_clip).map(|mask| (mask, false)));
        let bounds = self.close(mark, layer, effects.isolated, mask.or(clip).map(|matte| (walk, matte, effects)));
        match clip.filter(|_| mask.is_some()) {
            Some(clip) => self.close(
                mark,
                Layer { group: Some(node.group), ..Layer::new(0..0, bounds) },
                false,
                Some((walk, clip, effects)),
            ),
            None => bounds,
        }
    }

    /// Makes `layer` of all that was listed since `mark`, and gives its bounds. The flag beside the
    /// matte says whether that is a clip.
    #[inline(always)]
    pub(super) fn close(
        &mut self,
        mark: Mark,
        mut layer: Layer,
        isolates: bool,
        matte: Option<(&Walk, (Source, bool), &Effects)>,
    ) -> Rect {
        let (end, seen) = (self.mark(), self.screen().grown(self.slack));
        layer.draws = mark.draws..end.draws;
        if layer.draws.is_empty() || !layer.bounds.grown(1.0).touches(seen) {
            return self.rewind(mark);
        }
        let mut is_masked = false;
        if let Some((walk, (source, is_clip), effects)) = matte {
            match self.add_matte(walk, source, is_clip, &mut layer.bounds) {
                Limit::All => return self.rewind(mark),
                Limit::Nothing => _ = self.rewind(end),
                Limit::By(matte) => {
                    is_masked = !is_clip;
                    layer.matte = Some(Matte { by_luminance: is_masked && effects.masks_by_luminance, ..matte });
                }
            }
        }
        let (has_inner_layers, keeps_all) = (end.layers > mark.layers, self.list.origins.is_some());
        let has_blends = || {
            self.list.draws[layer.draws.clone()].iter().any(|draw| draw.blend != Blend::Normal)
                || self.list.layers[mark.layers..end.layers].iter().any(|inner| inner.blend != Blend::Normal)
        };
        let is_translucent = layer.opacity < 1.0 || is_masked || layer.blend != Blend::Normal;
        layer.is_isolated = layer.reach() > 0.0
            || layer.shadow.is_some()
            || matches!(layer.blend, Blend::Multiply | Blend::Screen)
            || layer.matte.as_ref().is_some_and(|matte| matte.by_luminance)
            || (isolates || is_translucent) && has_blends()
            || is_translucent
                && (has_inner_layers || keeps_all || self.any_overlap(&self.list.draws[layer.draws.clone()]));
        if is_translucent && !layer.is_isolated {
            for draw in &mut self.list.draws[layer.draws.clone()] {
                let fade = |alpha: u8| (f32::from(alpha) * layer.opacity + 0.5) as u8;
                (draw.fill[3], draw.border[3], draw.blend) = (fade(draw.fill[3]), fade(draw.border[3]), layer.blend);
            }
            (layer.opacity, layer.blend) = (1.0, Blend::Normal);
        }
        let bounds = layer.bounds;
        if layer.is_isolated || layer.matte.is_some() || keeps_all {
            (layer.bounds, layer.nested) = (self.whole_pixels(bounds), self.list.layers.len() - mark.layers);
            if layer.reach() == 0.0 {
                layer.content = layer.bounds;
            }
            if !layer.bounds.min.cmplt(layer.bounds.max).all() {
                return self.rewind(mark);
            }
            self.list.layers.insert(mark.layers, layer);
        }
        bounds
    }

    /// Lists what limits some content, and narrows the content's `bounds` by it.
    fn add_matte(&mut self, walk: &Walk, source: Source, is_clip: bool, bounds: &mut Rect) -> Limit {
        let (node, start) = (&walk.rig.nodes[source.node], self.list.draws.len());
        let [outside, inside] =
            if source.inverted { [Limit::Nothing, Limit::All] } else { [Limit::All, Limit::Nothing] };
        if !self.skeleton.is_in_range(node) {
            return outside;
        }
        if let Some(rectangle) = node.rectangle.filter(|_| is_clip && walk.plane.is_none()) {
            let to_own = (walk.placed.to_pixels * self.skeleton.transform(walk.rig, &node.frame)).inverse();
            let seen = bounds.intersection(self.screen().grown(self.slack)).grown(-ROUNDING_PX);
            if seen.corners().into_iter().all(|corner| rectangle.contains(to_own.transform_point2(corner))) {
                return inside;
            }
        }
        let placed = Placed { tint: Color::WHITE, blend: Blend::Normal, ..walk.placed };
        let walk = Walk { placed, colors: &[], is_clip, ..*walk };
        let own = match &node.effects {
            _ if source.is_ancestor => self.add_leaf(&walk, node),
            Some(effects) => self.add_effects(&walk, source.node, effects),
            None => self.add_leaf(&walk, node).union(self.add_nodes(&walk, source.node + 1..node.end)),
        };
        let draws = start..self.list.draws.len();
        if draws.is_empty() || !own.grown(1.0).touches(*bounds) {
            return outside;
        }
        if !source.inverted {
            *bounds = bounds.grown(0.5).intersection(own.grown(0.5)).grown(-0.5);
        }
        Limit::By(Matte { draws, by_luminance: false, inverted: source.inverted })
    }

    /// Whether any pixel may be painted twice.
    fn any_overlap(&self, draws: &[Draw]) -> bool {
        let bounds = |draw: &Draw| match self.list.geometry(draw) {
            Geometry::Track(track) if self.list.warp(draw).is_none() => draw.bounds(track).grown(0.5),
            _ => self.screen(),
        };
        let is_mesh = |draw: &Draw| matches!(self.list.geometry(draw), Geometry::Track(track) if track.is_mesh);
        draws.len() > MOST_COMPARED
            || draws.iter().any(|draw| draw.fill[3] > 0 && (draw.border[3] > 0 || is_mesh(draw)))
            || (1..draws.len()).any(|last| draws[..last].iter().any(|draw| bounds(draw).touches(bounds(&draws[last]))))
    }
}
