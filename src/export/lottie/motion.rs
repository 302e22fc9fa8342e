//! Where each node of a shape is through time.

use std::cell::OnceCell;

use super::clock::{Clock, Node, Spans, TICKS_A_FRAME, Tick, in_frames};
use super::history::{Anchors, History};
use super::json::Object;
use super::layer::{Content, Layer};
use super::transform::{self, Lengths};
use crate::geom::{Affine2, Vec2, stretches};
use crate::keyframes::{Keyed, mix};
use crate::morph::Leaf;
use crate::shape::{Group, Property, Transform};

/// In one piece of the history of a few numbers.
pub const MOST_SAMPLES: u32 = 240;

pub struct Motion<'a> {
    pub clock: &'a Clock<'a>,
    /// Those of the whole picture.
    pub lengths: Lengths,
    /// Where the shape's origin is, in its own units from the picture's corner.
    origin: Vec2,
    /// The speed of the shape's own spin, and the turns that it has spun by at each frame.
    speeds: Keyed<f32>,
    turns: Vec<f32>,
    /// Those of each group, if it spins.
    group_turns: Vec<OnceCell<Option<Vec<f32>>>>,
}

impl<'a> Motion<'a> {
    /// `turns` are those of the whole shape at each frame of the timeline.
    pub fn new(clock: &'a Clock<'a>, to_pixels: Affine2, tolerance_px: f32, turns: Vec<f32>) -> Self {
        let lengths = Lengths { unit: to_pixels.matrix2.x_axis.x, tolerance: tolerance_px };
        let speeds = Keyed::from(clock.shape.points.clone()).map(|figure| figure.spin);
        let (origin, group_turns) =
            (to_pixels.translation / lengths.unit, vec![OnceCell::new(); clock.shape.groups.len()]);
        let turns = spun(clock, turns, |tick| {
            let Keyed::Line(line) = &speeds else { return 0.0 };
            let (from, to, weight) = line.neighbours(clock.seen(Node::Root, tick).x);
            mix(*from, *to, weight)
        });
        Self { clock, lengths, origin, speeds, turns, group_turns }
    }

    pub fn group(&self, node: Node) -> Option<&'a Group> {
        if let Node::Group(group) = node { Some(&self.clock.shape.groups[group]) } else { None }
    }

    pub fn carrier(&self, node: Node) -> Option<Node> {
        Some(self.group(node)?.carrier().map_or(Node::Root, Node::Group))
    }

    /// `node` and all that carry it.
    fn chain(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |node| self.carrier(*node))
    }

    /// The anchors of those of its channels that are `wanted`.
    pub fn anchors(&self, node: Node, wanted: impl Fn(Property) -> bool) -> Vec<Anchors> {
        let channels = self.group(node).into_iter().flat_map(|group| &group.channels);
        channels.filter(|own| wanted(own.property)).map(|own| Anchors::of(node, &own.keys)).collect()
    }

    /// Those of all that changes its size in the picture.
    pub fn zoom_anchors(&self, node: Node) -> Vec<Anchors> {
        let is_scale = |property| (Property::Scale..=Property::ScaleY).contains(&property);
        self.chain(node).flat_map(|node| self.anchors(node, is_scale)).collect()
    }

    fn turns(&self, node: Node) -> Option<&[f32]> {
        let Node::Group(index) = node else { return Some(&self.turns) };
        let group = &self.clock.shape.groups[index];
        let turns = self.group_turns[index].get_or_init(|| {
            let at = |tick| self.clock.seen(node, tick);
            if let Some(speeds) = group.channel(Property::Spin) {
                return Some(spun(self.clock, vec![0.0], |tick| speeds.at(at(tick)).x));
            }
            group.figures.values().find(|figure| figure.spin != 0.0)?;
            let leaf = Leaf::new(group.figures.clone(), false);
            Some(spun(self.clock, vec![0.0], |tick| leaf.mix(at(tick)).spin()))
        });
        turns.as_deref()
    }

    fn transform(&self, node: Node, tick: Tick) -> Transform {
        let own = match self.group(node) {
            Some(group) => group.transform_at(self.clock.seen(node, tick)),
            None => Transform { position: self.origin, ..Transform::default() },
        };
        let (frame, share) = ((tick / TICKS_A_FRAME) as usize, in_frames(tick).fract() as f32);
        let turns = self.turns(node).map_or(0.0, |turns| mix(turns[frame], turns[frame + 1], share));
        Transform { rotation: own.rotation + 360.0 * turns, ..own }
    }

    /// From the coordinates of `node` to the picture's, both in the shape's units.
    pub fn matrix(&self, node: Node, tick: Tick) -> Affine2 {
        self.chain(node).fold(Affine2::IDENTITY, |inner, node| self.transform(node, tick).to_affine() * inner)
    }

    /// The mean of what it magnifies by.
    pub fn zoom(&self, node: Node, tick: Tick) -> f32 {
        let (most, least) = stretches(self.matrix(node, tick).matrix2);
        most.midpoint(least)
    }

    /// How to write the lengths of what is in `node` during `spans`.
    pub fn lengths_in(&self, node: Node, spans: &Spans) -> Lengths {
        let times = History::times(self.clock, self.zoom_anchors(node), spans, 4);
        self.lengths.within(times.most(|tick| stretches(self.matrix(node, *tick).matrix2).0))
    }

    /// The keys of its transform during `spans`.
    pub fn keys(&self, node: Node, spans: &Spans) -> Object {
        let mut anchors = self.anchors(node, |property| property.is_transform() || property == Property::Spin);
        let spins = self.turns(node).is_some_and(|turns| turns.iter().any(|turns| *turns != 0.0));
        if spins {
            anchors.push(
                self.group(node).map_or_else(|| Anchors::of(node, &self.speeds), |own| Anchors::of(node, &own.figures)),
            );
        }
        let moves = spins || anchors.iter().any(|anchors| !anchors.keys.is_still());
        let times = History::times(self.clock, anchors, spans, if moves { MOST_SAMPLES } else { 0 });
        let lengths = self.carrier(node).map_or(self.lengths, |carrier| self.lengths_in(carrier, spans));
        transform::keys(Object::default(), &times.map(|tick| self.transform(node, *tick)), lengths)
    }

    /// The null layer of `node`, or of the nearest carrier that has a transform.
    pub fn null(&self, node: Node) -> (Node, Layer) {
        let has_transform =
            |node: &Node| !self.anchors(*node, Property::is_transform).is_empty() || self.turns(*node).is_some();
        let (node, always) = (self.chain(node).find(has_transform).unwrap_or(Node::Root), self.clock.always());
        let null = Layer::new(self.group(node).and_then(|group| group.id.as_deref()), always[0].clone(), Content::Null);
        (node, Layer { carrier: self.carrier(node), transform: self.keys(node, &always), ..null })
    }
}

/// Adds to `turns` those of the remaining frames, and of the end, at a `speed` in turns a second.
fn spun(clock: &Clock, mut turns: Vec<f32>, speed: impl Fn(Tick) -> f32) -> Vec<f32> {
    for frame in turns.len() - 1..clock.frames() as usize {
        let [from, to] = [frame, frame + 1].map(|frame| frame as Tick * TICKS_A_FRAME);
        let seconds = clock.seconds(to - 1) - clock.seconds(from);
        // The way back undoes each frame of the way out.
        let speed = speed(if seconds < 0.0 { to } else { from });
        turns.push(turns[frame] + speed * seconds.signum() / clock.timeline.fps);
    }
    turns
}
