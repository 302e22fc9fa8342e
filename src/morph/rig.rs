//! A shape's tree of groups, flattened into lists that are quick to walk.

use super::line::Line;
use super::node::{self, Effects, Frame, Joint, Node, Restyle, Slots, Source, Varying};
use crate::keyframes::Keyframes;
use crate::shape::{Blend, Channel, Figure, Group, Matte, Paint, Property, Shape, Transform, Tree, Trim};

/// An instance has a value in each *slot*: its parameters, then the turns that the shape and each spinning
/// group have spun by, and then the time of each group that remaps it.
pub struct Rig {
    /// The shape's own control points.
    pub own: Line,
    pub nodes: Vec<Node>,
    pub joints: Vec<Joint>,
    /// Each node's id.
    pub ids: Vec<Option<String>>,
    /// A value for each slot before the times.
    pub defaults: Vec<f32>,
    /// The slot of the whole shape's spin. Those of the `spinners` follow it.
    pub spin: usize,
    /// Each node that spins, with the channel of its speed unless its figures give that.
    pub spinners: Vec<(usize, Option<Channel>)>,
    /// Each with the slots that it reads, which are earlier ones.
    pub times: Vec<(Slots, Channel)>,
    /// Whether there is nothing but its own control points, untrimmed and with no material.
    pub is_plain: bool,
    /// Whether it may need layers or images.
    pub has_pictures: bool,
    pub has_materials: bool,
}

fn spins(group: &Group) -> bool {
    group.channel(Property::Spin).is_some() || group.figures.values().any(|figure| figure.spin != 0.0)
}

impl Rig {
    /// `nested` are the further shapes of a nest. Groups whose links make no sense are logged and left out.
    pub fn new(shape: &Shape, nested: Vec<Keyframes<Figure>>) -> Self {
        let tree = Tree::new(&shape.groups, shape.parameters.len()).unwrap_or_else(|fault| {
            log::error!("a shape's groups are left out: `{}` {}", fault.key, fault.cause);
            Tree::default()
        });
        let groups: Vec<_> = tree.order.iter().map(|group| &shape.groups[*group]).collect();
        let spinning = groups.iter().enumerate().filter(|(_, group)| spins(group));
        let spinners: Vec<_> = spinning.map(|(place, group)| (place, group.channel(Property::Spin).cloned())).collect();
        let mut defaults: Vec<_> = shape.parameters.iter().map(|parameter| parameter.default).collect();
        let spin = defaults.len().max(1);
        defaults.resize(spin + 1 + spinners.len(), 0.0);

        let styles = || {
            shape
                .figures()
                .chain(nested.iter().flat_map(Keyframes::values))
                .flat_map(|figure| &figure.parts)
                .map(|part| &part.style)
        };
        let fills = groups.iter().flat_map(|group| &group.fill).flat_map(|fill| fill.values());
        let has_images =
            styles().map(|style| &style.fill).chain(fills).any(|fill| matches!(fill, Some(Paint::Image(_))));
        let mut rig = Self {
            is_plain: groups.is_empty() && shape.material.is_none() && styles().all(|style| style.trim == Trim::WHOLE),
            has_pictures: has_images || groups.iter().any(|group| group.clip.is_some() || group.may_be_layer()),
            has_materials: shape.materials().next().is_some(),
            own: Line::new([shape.points.clone()].into_iter().chain(nested).collect(), false),
            nodes: Vec::with_capacity(groups.len()),
            joints: Vec::new(),
            ids: groups.iter().map(|group| group.id.clone()).collect(),
            defaults,
            spin,
            spinners,
            times: Vec::new(),
        };
        rig.add_nodes(&groups, &tree);
        let mut is_framed = vec![false; groups.len()];
        (0..groups.len()).for_each(|place| _ = rig.frame(place, &groups, &tree, &mut is_framed));
        rig
    }

    fn add_nodes(&mut self, groups: &[&Group], tree: &Tree) {
        let mut clips = vec![false; groups.len()];
        groups.iter().flat_map(|group| group.clip).for_each(|clip| clips[tree.places[clip.group]] = true);
        // For each ancestor that remaps time: where its descendants end, its parameter, and the new slot.
        let mut remaps: Vec<(usize, usize, u32)> = Vec::new();
        for (place, (group, index)) in groups.iter().zip(tree.order.iter().copied()).enumerate() {
            let (parent, end) = (group.parent.map(|parent| tree.places[parent]), tree.ends[index]);
            remaps.retain(|(end, ..)| place < *end);
            let slot = |parameter| remaps.iter().rfind(|own| own.1 == parameter).map_or(parameter as u32, |own| own.2);
            let outer = [group.parameter, group.second_parameter.unwrap_or(group.parameter)].map(slot);
            let mut slots = outer;
            if let Some(time) = group.channel(Property::Time) {
                slots[0] = (self.defaults.len() + self.times.len()) as u32;
                self.times.push((outer, time.clone()));
                remaps.push((end, group.parameter, slots[0]));
            }
            clips[place] |= parent.is_some_and(|parent| clips[parent]);
            let source = |matte: Matte| Source {
                node: tree.places[matte.group],
                is_ancestor: tree.holds(matte.group, index),
                inverted: matte.inverted,
            };
            let effects = (group.clip.is_some() || group.may_be_layer()).then(|| Effects {
                settings: Varying::of(group, Effects::sets),
                clip: group.clip.map(source),
                mask: group.mask.map(source),
                masks_by_luminance: group.masks_by_luminance,
                blend: group.blend,
                isolated: group.isolated || group.blend != Blend::Normal,
                material: group.material.clone().map(|material| (material, Default::default())),
            });
            let [from, to] = group.range;
            let range = [if from <= 0.0 { f32::MIN } else { from }, if to >= 1.0 { f32::MAX } else { to }];
            let parent = parent.map(|parent| &self.nodes[parent]);
            self.nodes.push(Node {
                group: index,
                end,
                slots,
                gate: (group.range != Group::ALWAYS).then_some((outer[0], range)),
                hidden: group.hidden,
                collides: group.collides && parent.is_none_or(|parent| parent.collides),
                named: if group.id.is_some() { Some(place) } else { parent.and_then(|parent| parent.named) },
                frame: Frame::default(),
                leaf: node::leaf(group, clips[place]),
                restyle: Restyle::of(group),
                rectangle: node::rectangle(group).filter(|_| end == place + 1 && effects.is_none()),
                effects: effects.map(Box::new),
            });
        }
    }

    /// Works out a node's frame, after that of whatever carries it.
    fn frame(&mut self, place: usize, groups: &[&Group], tree: &Tree, is_framed: &mut [bool]) -> Frame {
        if !std::mem::replace(&mut is_framed[place], true) {
            let carrier = groups[place].carrier().map(|carrier| tree.places[carrier]);
            let within = carrier.map_or_else(Frame::default, |carrier| self.frame(carrier, groups, tree, is_framed));
            let transform = Varying::<Transform>::of(groups[place], Property::is_transform);
            let spinner = self.spinners.binary_search_by_key(&place, |(node, _)| *node).ok();
            self.nodes[place].frame = if transform.moving.is_empty() && spinner.is_none() {
                Frame { offset: within.offset * transform.still.to_affine(), ..within }
            } else {
                let spin = spinner.map(|spinner| (self.spin + 1 + spinner) as u32);
                self.joints.push(Joint { within, slots: self.nodes[place].slots, transform, spin });
                Frame { joint: Some(self.joints.len() as u32 - 1), ..Frame::default() }
            };
        }
        self.nodes[place].frame
    }
}
