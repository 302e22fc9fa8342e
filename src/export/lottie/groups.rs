//! Walks a shape's tree, and gives each group's layers its opacity, effects, mattes and blend mode.

use std::ops::Range;

use super::clock::{Node, Spans, Tick};
use super::history::{History, cut};
use super::items::percent;
use super::json::{Object, list, still};
use super::layer::{Content, Layer, MatteMode};
use super::leaf::{OwnParts, Role};
use super::motion::{MOST_SAMPLES, Motion};
use super::notes::Notes;
use super::transform::{self, PERCENT_TOLERANCE};
use crate::color::Color;
use crate::error::Result;
use crate::geom::{Affine2, Vec2};
use crate::morph::Effects;
use crate::shape::{Blend, Matte, Property, Settings, Shadow, Tree};

/// The standard deviation of a "blurriness" of 1.
const BLURRINESS: f32 = 0.3;
/// That of a shadow's "softness" of 1, which is 0.3 in Skottie and 0.25 in lottie-web.
const SOFTNESS: f32 = 0.3;

pub struct Groups<'a> {
    pub motion: &'a Motion<'a>,
    pub notes: &'a Notes,
    pub tree: Tree,
    /// The last place in painter's order that it has come to.
    pub reached: usize,
    /// Told before each group what share is done, and can cancel.
    pub proceed: &'a mut dyn FnMut(f32) -> Result<()>,
}

impl Groups<'_> {
    /// The layers of the parts of `node` and of its children, the lowest first.
    pub fn content(&mut self, node: Node, spans: &Spans, role: Role) -> Result<Vec<Layer>> {
        (self.proceed)(self.reached as f32 / (self.tree.order.len() + 1) as f32)?;
        let mut layers = OwnParts { motion: self.motion, notes: self.notes, node }.layers(spans, role)?;
        let parent = if let Node::Group(group) = node { Some(group) } else { None };
        for child in self.tree.children(parent).collect::<Vec<_>>() {
            if !self.motion.clock.shape.groups[child].hidden {
                layers.extend(self.group(child, spans, role)?);
            }
        }
        Ok(layers)
    }

    /// Those of `spans` in which the parameter of `group` is in its range.
    fn in_range(&self, group: usize, spans: &Spans) -> Vec<Range<Tick>> {
        let (clock, node) = (self.motion.clock, Node::Group(group));
        let [from, to] = clock.shape.groups[group].range;
        let passed = |tick| {
            let at = clock.given(node, tick).x;
            (from <= 0.0 || from <= at, to < 1.0 && to <= at)
        };
        if from <= 0.0 && to >= 1.0 {
            return spans.into();
        }
        cut(spans, passed).into_iter().filter(|span| passed(span.start) == (true, false)).collect()
    }

    fn group(&mut self, index: usize, spans: &Spans, role: Role) -> Result<Vec<Layer>> {
        self.reached = self.reached.max(self.tree.places[index]);
        let (motion, node, spans) = (self.motion, Node::Group(index), self.in_range(index, spans));
        let (group, is_picture) = (&motion.clock.shape.groups[index], role == Role::Picture);
        if spans.is_empty() {
            return Ok(Vec::new());
        }
        let mut anchors = motion.anchors(node, Effects::sets);
        let has_effects = is_picture
            && [Property::Blur, Property::Shadow, Property::ShadowColor]
                .iter()
                .any(|own| group.channel(*own).is_some());
        anchors.extend(if has_effects { motion.zoom_anchors(node) } else { Vec::new() });
        let moves = has_effects || anchors.iter().any(|anchors| !anchors.keys.is_still());
        let times = History::times(motion.clock, anchors, &spans, if moves { MOST_SAMPLES } else { 0 });
        let settings = times.map(|tick| (*tick, group.settings_at(motion.clock.seen(node, *tick))));
        if is_picture && settings.most(|own| own.1.opacity) == 0.0 {
            return Ok(Vec::new());
        }

        let mut layers = self.content(node, &spans, role)?;
        let name = group.id.as_deref();
        let change = |layers, is_free: fn(&Layer) -> bool, change: &mut dyn FnMut(&mut Layer)| -> Vec<_> {
            let mut one = Layer::of_all(name, layers, is_free);
            one.iter_mut().for_each(change);
            one.into_iter().collect()
        };
        let effects = if has_effects { self.effects(node, &settings) } else { Vec::new() };
        if !effects.is_empty() {
            // Players differ on whether a shape layer's effects come before its transform.
            layers = change(layers, |_| false, &mut |layer| layer.effects.clone_from(&effects));
        }
        let mask = group.mask.filter(|_| is_picture).map(|mask| (mask, Role::Picture, group.masks_by_luminance));
        for (matte, role, by_luminance) in group.clip.map(|clip| (clip, Role::Clip, false)).into_iter().chain(mask) {
            let picture = self.matte(matte, index, &spans, role)?;
            let limit = |picture: Layer| match (by_luminance, matte.inverted) {
                (false, false) => (picture, MatteMode::Alpha),
                (false, true) => (picture, MatteMode::InvertedAlpha),
                (true, false) => (picture, MatteMode::Luminance),
                // Lottie has this too, but lottie-web does not play it.
                (true, true) => {
                    let (span, matte) = (picture.span.clone(), Some(Box::new((picture, MatteMode::Luminance))));
                    let sheet = Layer { matte, ..Layer::new(None, span.clone(), Content::Solid(Color::WHITE)) };
                    (Layer::new(None, span, Content::Layers(vec![sheet])), MatteMode::InvertedAlpha)
                }
            };
            match picture.map(limit).map(Box::new) {
                None if matte.inverted => {}
                None => return Ok(Vec::new()),
                mut matte => {
                    layers = change(layers, |only| only.matte.is_none(), &mut |layer| layer.matte = matte.take())
                }
            }
        }
        if is_picture && settings.values().any(|own| own.1.opacity < 1.0) {
            let opacity = settings.number(PERCENT_TOLERANCE, |own| percent(own.1.opacity));
            layers = change(layers, |only| only.opacity.is_none(), &mut |layer| layer.opacity = Some(opacity.clone()));
        }
        let blend = match group.blend {
            _ if !is_picture => return Ok(layers),
            Blend::Normal if group.isolated && layers.iter().any(|layer| layer.blend.is_some()) => {
                self.notes.warn("Lottie cannot keep a blend mode within its group, so it sees all that is under it");
                return Ok(layers);
            }
            Blend::Normal => return Ok(layers),
            Blend::Multiply => 1,
            Blend::Screen => 2,
            Blend::Additive => {
                self.notes.warn("additive blending is written as screen, since lottie-web cannot add light");
                2
            }
        };
        Ok(change(layers, |_| true, &mut |layer| layer.blend = Some(blend)))
    }

    /// The layer that limits `group`, unless it is always empty.
    fn matte(&mut self, matte: Matte, group: usize, spans: &Spans, role: Role) -> Result<Option<Layer>> {
        let layers = match self.tree.holds(matte.group, group) {
            true => OwnParts { motion: self.motion, notes: self.notes, node: Node::Group(matte.group) }
                .layers(spans, role)?,
            false => self.group(matte.group, spans, role)?,
        };
        let name = self.motion.clock.shape.groups[matte.group].id.as_deref();
        Ok(Layer::of_all(name, layers, |only| only.matte.is_none()))
    }

    /// The blur and the shadow, in pixels.
    fn effects(&self, node: Node, settings: &History<(Tick, Settings)>) -> Vec<Object> {
        let (motion, lengths) = (self.motion, self.motion.lengths);
        let effect = |kind: u8, name, values: Vec<(u8, Object)>| {
            let values = values
                .into_iter()
                .map(|(kind, value)| Object::default().with("ty", kind).text("nm", "").with("v", value));
            Object::default().with("ty", kind).text("nm", name).with("en", 1).with("ef", list(values))
        };
        // The kinds of value.
        let [slider, angle, color, choice] = [0, 1, 2, 7];
        let blur = (settings.most(|own| own.1.blur) > 0.0).then(|| {
            let blurriness = lengths.length(settings, |(tick, own)| own.blur * motion.zoom(node, *tick) / BLURRINESS);
            effect(29, "Gaussian Blur", vec![(slider, blurriness), (choice, still(1)), (choice, still(0))])
        });
        let shadows = settings.map(|(tick, own)| {
            let Shadow { offset, blur, color } = own.shadow.unwrap_or_default();
            Shadow {
                offset: motion.matrix(node, *tick).transform_vector2(offset),
                blur: blur * motion.zoom(node, *tick),
                color,
            }
        });
        let shadow = settings.first().1.shadow.map(|_| {
            let polar =
                transform::factors(&shadows, |own| Affine2::from_cols(own.offset, own.offset.perp(), Vec2::ZERO));
            let values = vec![
                (color, shadows.vector(0.006, |own| own.color.to_array().into_iter().take(3).chain([1.0]))),
                (slider, shadows.number(1.0, |own| 255.0 * own.color.alpha())),
                // Clockwise from the top.
                (angle, polar.number(0.5, |own| own.rotation + 90.0)),
                (slider, lengths.length(&polar, |own| own.scale.x)),
                (slider, lengths.length(&shadows, |own| own.blur / SOFTNESS)),
                (choice, still(0)),
            ];
            // Without a region of its own, lottie-web cuts a shadow off at the content's bounds.
            effect(25, "Drop Shadow", values).with("fs", r#"{"x":"-100%","y":"-100%","width":"300%","height":"300%"}"#)
        });
        blur.into_iter().chain(shadow).collect()
    }
}
