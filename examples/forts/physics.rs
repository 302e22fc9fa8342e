//! Point masses joined by damped springs. Joints hinge freely, so only triangles are rigid.

use slotmap::{DenseSlotMap, SecondaryMap, new_key_type};
use vecmorph::prelude::*;

use crate::data::Data;

pub const DT: f32 = 1.0 / 60.0;
const SUBSTEPS: u8 = 14;
const SUBSTEP: f32 = DT / SUBSTEPS as f32;
/// The length that prices, masses and shapes are given for.
pub const UNIT_LENGTH: f32 = 100.0;
/// A joint that has sunk this far is gone.
const BURIED: f32 = 10.0;

new_key_type! {
    /// Ids are never used twice, so one that is kept finds its own thing or nothing.
    pub struct NodeId;
    pub struct StrutId;
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub position: Vec2,
    pub velocity: Vec2,
    pub is_pinned: bool,
    pub struts: Vec<StrutId>,
    /// With half of each of its struts, and of what they bear.
    mass: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Strut {
    pub ends: [NodeId; 2],
    pub material: usize,
    pub side: usize,
    /// From end to end, as it was built.
    pub built: Vec2,
    /// From 0 to 1.
    pub health: f32,
    /// The seconds for which it has burned.
    pub fire: Option<f32>,
    /// From −1, where it is crushed, to 1, where it tears.
    pub stress: f32,
    pub held_seconds: f32,
    /// The mass of its device.
    pub load: f32,
}

#[derive(Clone, Copy)]
struct Particle {
    position: Vec2,
    velocity: Vec2,
    force: Vec2,
    per_mass: f32,
}

struct Spring {
    ends: [usize; 2],
    built: Vec2,
    length: f32,
    stiffness: f32,
    damping: f32,
    /// 0 for a rope.
    least_tension: f32,
    is_held: bool,
}

#[derive(Default)]
pub struct Truss {
    pub nodes: DenseSlotMap<NodeId, Node>,
    pub struts: DenseSlotMap<StrutId, Strut>,
    /// The substeps work on plain lists.
    places: SecondaryMap<NodeId, usize>,
    particles: Vec<Particle>,
    springs: Vec<Spring>,
}

impl Truss {
    pub fn add_node(&mut self, position: Vec2, is_pinned: bool) -> NodeId {
        self.nodes.insert(Node { position, is_pinned, ..Node::default() })
    }

    pub fn add_strut(&mut self, ends: [NodeId; 2], material: usize, side: usize, held_seconds: f32) -> StrutId {
        let built = self.nodes[ends[1]].position - self.nodes[ends[0]].position;
        let strut =
            Strut { ends, material, side, built, health: 1.0, fire: None, stress: 0.0, held_seconds, load: 0.0 };
        let id = self.struts.insert(strut);
        ends.into_iter().for_each(|end| self.nodes[end].struts.push(id));
        id
    }

    /// Its joints go too, if they hold nothing else.
    pub fn remove(&mut self, id: StrutId) {
        for end in self.struts.remove(id).into_iter().flat_map(|strut| strut.ends) {
            self.nodes[end].struts.retain(|other| *other != id);
            if self.nodes[end].struts.is_empty() {
                self.nodes.remove(end);
            }
        }
    }

    pub fn span(&self, strut: &Strut) -> [Vec2; 2] {
        strut.ends.map(|end| self.nodes[end].position)
    }

    pub fn velocity(&self, strut: &Strut) -> Vec2 {
        self.nodes[strut.ends[0]].velocity.midpoint(self.nodes[strut.ends[1]].velocity)
    }

    /// Its borders are those of its material's shape, as stress has morphed it.
    pub fn body<'a>(&self, strut: &Strut, data: &'a Data) -> Body<'a> {
        let [from, to] = self.span(strut);
        Body::new(&data.materials[strut.material].shape.0).span(from, to, UNIT_LENGTH).morph(0.5 + 0.5 * strut.stress)
    }

    pub fn neighbours(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.nodes[node].struts.iter().flat_map(|id| self.struts[*id].ends).filter(move |end| *end != node)
    }

    pub fn push(&mut self, node: NodeId, impulse: Vec2) {
        let node = &mut self.nodes[node];
        if !node.is_pinned && node.mass > 0.0 {
            node.velocity += impulse / node.mass;
        }
    }

    /// Whether it is a side of a triangle. The ground is a side too.
    fn is_braced(&self, Strut { ends: [a, b], .. }: &Strut) -> bool {
        let joins = |a: NodeId, b: NodeId| {
            self.nodes[a].is_pinned && self.nodes[b].is_pinned || self.neighbours(a).any(|other| other == b)
        };
        [(*a, *b), (*b, *a)].into_iter().any(|(a, b)| self.neighbours(a).any(|apex| apex != b && joins(apex, b)))
    }

    pub fn has_failed(&self, strut: &Strut, data: &Data) -> bool {
        let [from, to] = self.span(strut);
        let has_turned = !data.materials[strut.material].slack
            && strut.built.angle_to(to - from).abs() > data.rules.break_degrees.to_radians();
        let is_buried = |end: NodeId| {
            let Node { position, is_pinned, .. } = self.nodes[end];
            !is_pinned && position.y > data.map.ground_at(position.x) + BURIED
        };
        strut.health <= 0.0
            || strut.stress.abs() > 1.0
            || has_turned && !self.is_braced(strut)
            || strut.ends.into_iter().any(is_buried)
    }

    pub fn step(&mut self, data: &Data) {
        self.gather(data);
        let (pull, kept) = (vec2(data.rules.wind, data.rules.gravity) * SUBSTEP, 1.0 - data.rules.drag * SUBSTEP);
        for _ in 0..SUBSTEPS {
            for spring in &self.springs {
                let [a, b] = spring.ends.map(|end| self.particles[end]);
                let (apart, parting) = (b.position - a.position, b.velocity - a.velocity);
                let force = if spring.is_held {
                    (apart - spring.built) * spring.stiffness + parting * spring.damping
                } else {
                    let length = apart.length().max(1e-3);
                    let along = apart / length;
                    let tension = (length - spring.length) * spring.stiffness + parting.dot(along) * spring.damping;
                    along * tension.max(spring.least_tension)
                };
                self.particles[spring.ends[0]].force += force;
                self.particles[spring.ends[1]].force -= force;
            }
            // Semi-implicit: the new velocity moves it.
            for particle in self.particles.iter_mut().filter(|particle| particle.per_mass > 0.0) {
                let kick = std::mem::take(&mut particle.force) * particle.per_mass * SUBSTEP;
                particle.velocity = particle.velocity * kept + pull + kick;
                particle.position += particle.velocity * SUBSTEP;
            }
        }
        for (node, particle) in self.nodes.values_mut().zip(&self.particles) {
            (node.position, node.velocity) = (particle.position, particle.velocity);
        }
        for (strut, Spring { ends: [a, b], length, .. }) in self.struts.values_mut().zip(&self.springs) {
            let (material, now) =
                (&data.materials[strut.material], self.particles[*a].position.distance(self.particles[*b].position));
            strut.stress = (now / length - 1.0) / if now > *length { material.extension } else { material.compression };
            strut.held_seconds = (strut.held_seconds - DT).max(0.0);
        }
    }

    fn gather(&mut self, data: &Data) {
        self.nodes.values_mut().for_each(|node| node.mass = data.rules.joint_mass);
        for strut in self.struts.values() {
            let mass = data.materials[strut.material].mass * strut.built.length() / UNIT_LENGTH + strut.load;
            strut.ends.into_iter().for_each(|end| self.nodes[end].mass += 0.5 * mass);
        }
        self.particles.clear();
        for (id, &Node { position, velocity, is_pinned, mass, .. }) in &self.nodes {
            self.places.insert(id, self.particles.len());
            let per_mass = if is_pinned { 0.0 } else { mass.recip() };
            self.particles.push(Particle { position, velocity, force: Vec2::ZERO, per_mass });
        }
        self.springs.clear();
        self.springs.extend(self.struts.values().map(|strut| {
            let (material, length) = (&data.materials[strut.material], strut.built.length());
            // Past these bounds a substep would overshoot, so no mod or slider can make a fort fly apart.
            let [a, b] = strut.ends.map(|end| self.nodes[end].mass / self.nodes[end].struts.len() as f32);
            Spring {
                ends: strut.ends.map(|end| self.places[end]),
                built: strut.built,
                length,
                stiffness: (material.stiffness / length).min(0.9 * a.min(b) / (SUBSTEP * SUBSTEP)),
                damping: material.damping.min(0.45 * a.min(b) / SUBSTEP),
                least_tension: if material.slack { 0.0 } else { f32::MIN },
                is_held: strut.held_seconds > 0.0 && !material.slack,
            }
        }));
    }
}
