//! What a side may build, mend and take down, and at what price.

use vecmorph::geom::nearest_on_segment;
use vecmorph::prelude::*;

use crate::physics::{DT, NodeId, StrutId, UNIT_LENGTH};
use crate::world::{DeviceId, Event, World};

const SHORTEST: f32 = 35.0;
const STEEPEST_FLOOR_DEGREES: f32 = 25.0;
/// The least room between two devices.
const DEVICE_ROOM: f32 = 60.0;
const DEPOSIT_REACH: f32 = 55.0;
pub const REPAIR_REACH: f32 = 70.0;
const REFUND: f32 = 0.5;

/// Why not.
pub type Refusal = &'static str;

/// Where one end of a new strut would go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Site {
    Joint(NodeId),
    Ground(f32),
    Air(Vec2),
}

impl World {
    /// The joint or the ground that is within `reach` of `point`, or else the air there.
    pub fn site(&self, side: usize, point: Vec2, reach: f32) -> Site {
        let own = self.truss.nodes.iter().filter(|(_, node)| self.truss.struts[node.struts[0]].side == side);
        match nearest(own.map(|(id, node)| (id, node.position.distance(point))), reach) {
            Some(joint) => Site::Joint(joint),
            None if point.y > self.data.map.ground_at(point.x) - reach => Site::Ground(point.x),
            None => Site::Air(point),
        }
    }

    /// `None` for a joint that is gone.
    pub fn place(&self, site: Site) -> Option<Vec2> {
        match site {
            Site::Joint(id) => self.truss.nodes.get(id).map(|node| node.position),
            Site::Ground(x) => Some(self.data.map.on_ground(x)),
            Site::Air(point) => Some(point),
        }
    }

    pub fn strut_near(&self, side: usize, point: Vec2, reach: f32, suits: impl Fn(StrutId) -> bool) -> Option<StrutId> {
        let own = self.truss.struts.iter().filter(|(id, strut)| strut.side == side && suits(*id));
        nearest(own.map(|(id, strut)| (id, distance_to(self.truss.span(strut), point))), reach)
    }

    pub fn device_at(&self, side: usize, point: Vec2) -> Option<DeviceId> {
        let own = self.devices.iter().filter(|(_, device)| device.side == side);
        nearest(own.map(|(id, device)| (id, device.body(&self.data).circle().0.distance(point))), 0.6 * DEVICE_ROOM)
    }

    fn afford(&self, side: usize, price: f32) -> Result<f32, Refusal> {
        if self.stocks[side].metal >= price { Ok(price) } else { Err("Not enough metal") }
    }

    pub fn strut_price(&self, side: usize, material: usize, sites: [Site; 2]) -> Result<f32, Refusal> {
        let [Some(from), Some(to)] = sites.map(|site| self.place(site)) else { return Err("That joint is gone") };
        let (material, length, [left, right]) =
            (&self.data.materials[material], from.distance(to), self.home(side).territory);
        match sites {
            [Site::Air(_), _] => Err("Start from the ground or a joint"),
            [Site::Joint(a), Site::Joint(b)] if self.truss.neighbours(a).any(|other| other == b) => {
                Err("They are joined already")
            }
            _ if [from.x, to.x].iter().any(|x| !(left..=right).contains(x)) => Err("That is not your land"),
            _ if length < SHORTEST => Err("Too short"),
            _ if length > material.longest + 0.01 => Err("Too long"),
            _ => self.afford(side, material.metal * length / UNIT_LENGTH),
        }
    }

    pub fn build_strut(&mut self, side: usize, material: usize, sites: [Site; 2]) -> Result<StrutId, Refusal> {
        self.stocks[side].metal -= self.strut_price(side, material, sites)?;
        let ends = sites.map(|site| match site {
            Site::Joint(id) => id,
            Site::Ground(x) => self.truss.add_node(self.data.map.on_ground(x), true),
            Site::Air(point) => self.truss.add_node(point, false),
        });
        self.events.push(Event::Built(self.truss.nodes[ends[1]].position));
        Ok(self.truss.add_strut(ends, material, side, self.data.rules.hold_seconds))
    }

    pub fn is_floor(&self, id: StrutId) -> bool {
        let strut = &self.truss.struts[id];
        let [from, to] = self.truss.span(strut);
        self.data.materials[strut.material].solid && (to - from).abs().to_angle() <= STEEPEST_FLOOR_DEGREES.to_radians()
    }

    pub fn device_price(&self, kind: usize, floor: StrutId) -> Result<f32, Refusal> {
        let (device, kind, map) = (self.device_on(kind, floor), &self.data.devices[kind], &self.data.map);
        let has_deposit = map.deposits.iter().any(|x| {
            let is_near = |position: Vec2| map.on_ground(*x).distance(position) < DEPOSIT_REACH;
            let mut mines = self.devices.values().filter(|other| self.data.devices[other.kind].mines > 0.0);
            is_near(device.position) && !mines.any(|other| is_near(other.position))
        });
        if self.devices.values().any(|other| other.position.distance(device.position) < DEVICE_ROOM) {
            Err("There is no room")
        } else if kind.mines > 0.0 && !has_deposit {
            Err("A mine needs a floor on a free deposit")
        } else {
            self.afford(device.side, kind.metal)
        }
    }

    pub fn build_device(&mut self, kind: usize, floor: StrutId) -> Result<DeviceId, Refusal> {
        self.stocks[self.truss.struts[floor].side].metal -= self.device_price(kind, floor)?;
        let id = self.mount(kind, floor);
        self.events.push(Event::Built(self.devices[id].position));
        Ok(id)
    }

    /// One tick of putting out fires and mending, around `point`.
    pub fn repair(&mut self, side: usize, point: Vec2) {
        let Self { data, truss, devices, stocks, .. } = self;
        let mut mend = |health: &mut f32, fire: &mut Option<f32>, full: f32| {
            let points = (data.rules.repair_rate * DT).min((1.0 - *health) * full);
            if stocks[side].metal >= points * data.rules.repair_price {
                stocks[side].metal -= points * data.rules.repair_price;
                *health += points / full;
            }
            *fire = None;
        };
        for strut in truss.struts.values_mut().filter(|strut| strut.side == side) {
            if distance_to(strut.ends.map(|end| truss.nodes[end].position), point) < REPAIR_REACH {
                mend(&mut strut.health, &mut strut.fire, data.materials[strut.material].health);
            }
        }
        for device in devices.values_mut().filter(|device| device.side == side) {
            if device.pivot(data).distance(point) < REPAIR_REACH {
                mend(&mut device.health, &mut device.fire, data.devices[device.kind].health);
            }
        }
    }

    /// Takes down the device at `point`, or else the strut, for half its price.
    pub fn scrap(&mut self, side: usize, point: Vec2, reach: f32) -> Result<(), Refusal> {
        let worth = if let Some(id) = self.device_at(side, point) {
            let (device, kind) = (self.devices[id], &self.data.devices[self.devices[id].kind]);
            if kind.vital {
                return Err("You cannot do without that");
            }
            self.devices.remove(id);
            self.events.push(Event::Built(device.position));
            kind.metal * device.health
        } else {
            let id = self.strut_near(side, point, reach, |_| true).ok_or("Click a strut or a device of yours")?;
            let strut = self.truss.struts[id];
            self.break_strut(id);
            self.data.materials[strut.material].metal * strut.built.length() / UNIT_LENGTH * strut.health
        };
        self.stocks[side].metal += REFUND * worth;
        Ok(())
    }
}

pub fn distance_to([from, to]: [Vec2; 2], point: Vec2) -> f32 {
    nearest_on_segment(point, from, to).distance(point)
}

fn nearest<T>(distances: impl Iterator<Item = (T, f32)>, reach: f32) -> Option<T> {
    distances.filter(|(_, distance)| *distance < reach).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(found, _)| found)
}
