//! A match: two forts, their devices and their stocks.

use std::collections::HashMap;

use slotmap::{DenseSlotMap, new_key_type};
use vecmorph::prelude::*;

use crate::combat::Shell;
use crate::data::{Data, Home};
use crate::physics::{DT, Strut, StrutId, Truss};

pub const PLAYER: usize = 0;
pub const ENEMY: usize = 1;
/// The way that each side faces.
pub const FACING: [f32; 2] = [1.0, -1.0];

new_key_type! { pub struct DeviceId; }

#[derive(Clone, Copy, Debug, Default)]
pub struct Device {
    pub kind: usize,
    pub side: usize,
    /// Once that is gone, it falls.
    pub floor: StrutId,
    /// Of the middle of its base.
    pub position: Vec2,
    pub velocity: Vec2,
    pub angle: f32,
    /// From 0 to 1.
    pub health: f32,
    pub fire: Option<f32>,
    /// In degrees above its floor, the way that it faces.
    pub aim: f32,
    pub reload_seconds: f32,
    pub spin: Spin,
}

impl Device {
    pub fn body<'a>(&self, data: &'a Data) -> Body<'a> {
        let body = Body::new(&data.devices[self.kind].shape.0).at(self.position).morph(self.health);
        body.stretch(FACING[self.side], 1.0).rotate(self.angle)
    }

    pub fn pivot(&self, data: &Data) -> Vec2 {
        self.position - Vec2::from_angle(self.angle).perp() * data.devices[self.kind].pivot
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stock {
    pub metal: f32,
    pub energy: f32,
}

/// What happened in a tick, to be heard and seen.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Built(Vec2),
    Broke { strut: Strut, span: [Vec2; 2], velocity: Vec2 },
    Wrecked(Device),
    Fired { from: Vec2, side: usize },
    Beam { from: Vec2, to: Vec2, side: usize },
    Exploded { at: Vec2, radius: f32 },
}

pub struct World {
    pub data: Data,
    pub truss: Truss,
    pub devices: DenseSlotMap<DeviceId, Device>,
    pub shells: Vec<Shell>,
    pub stocks: [Stock; 2],
    pub loser: Option<usize>,
    pub seconds: f32,
    pub events: Vec<Event>,
}

impl World {
    pub fn new(data: Data) -> Self {
        let stocks = [Stock { metal: data.rules.start_metal, energy: data.rules.start_energy }; 2];
        let (truss, devices, shells, events) = Default::default();
        let mut world = Self { data, truss, devices, shells, stocks, loser: None, seconds: 0.0, events };
        [PLAYER, ENEMY].into_iter().for_each(|side| world.raise(side));
        world
    }

    pub fn home(&self, side: usize) -> &Home {
        [&self.data.map.player, &self.data.map.enemy][side]
    }

    fn raise(&mut self, side: usize) {
        const CHECKED: &str = "names were checked on loading";
        let (origin, mut joints) = (self.data.map.on_ground(self.home(side).x), HashMap::new());
        for piece in self.data.structures[self.data.structures.find(&self.home(side).structure).expect(CHECKED)].clone()
        {
            let ends = [piece.from, piece.to].map(|[x, y]| {
                let position = origin + vec2(x * FACING[side], -y);
                let is_pinned = position.y > self.data.map.ground_at(position.x) - 1.0;
                *joints
                    .entry([x, y].map(|part| part.round() as i32))
                    .or_insert_with(|| self.truss.add_node(position, is_pinned))
            });
            let floor =
                self.truss.add_strut(ends, self.data.materials.find(&piece.material).expect(CHECKED), side, 0.0);
            if let Some(kind) = piece.device {
                self.mount(self.data.devices.find(&kind).expect(CHECKED), floor);
            }
        }
    }

    /// A device as it would stand on `floor`.
    pub fn device_on(&self, kind: usize, floor: StrutId) -> Device {
        let (side, aim) =
            (self.truss.struts[floor].side, self.data.weapon(kind).map_or(0.0, |weapon| weapon.within_arc(20.0)));
        let mut device = Device { kind, side, floor, health: 1.0, aim, ..Device::default() };
        follow_floor(&mut device, &self.truss);
        device
    }

    pub fn mount(&mut self, kind: usize, floor: StrutId) -> DeviceId {
        self.devices.insert(self.device_on(kind, floor))
    }

    /// What one device makes in a second.
    pub fn output(&self, device: &Device) -> Stock {
        let (kind, height) =
            (&self.data.devices[device.kind], self.data.map.ground_at(device.position.x) - device.position.y);
        Stock {
            metal: kind.mines,
            energy: kind.power + kind.wind_power * (height / self.data.rules.turbine_height).clamp(0.0, 1.0),
        }
    }

    /// A side's income for each second, and the most that it can store.
    pub fn economy(&self, side: usize) -> [Stock; 2] {
        let (mut income, mut cap) =
            (Stock::default(), Stock { metal: self.data.rules.metal_cap, energy: self.data.rules.energy_cap });
        for device in self.devices.values().filter(|device| device.side == side) {
            let (kind, output) = (&self.data.devices[device.kind], self.output(device));
            income = Stock { metal: income.metal + output.metal, energy: income.energy + output.energy };
            cap = Stock { metal: cap.metal + kind.metal_cap, energy: cap.energy + kind.energy_cap };
        }
        [income, cap]
    }

    pub fn step(&mut self) {
        self.seconds += DT;
        self.truss.struts.values_mut().for_each(|strut| strut.load = 0.0);
        for device in self.devices.values() {
            if let Some(floor) = self.truss.struts.get_mut(device.floor) {
                floor.load += self.data.devices[device.kind].mass;
            }
        }
        self.truss.step(&self.data);
        self.move_devices();
        self.fly_shells();
        self.burn();
        self.clear_wreckage();
        for side in [PLAYER, ENEMY] {
            let ([income, cap], stock) = (self.economy(side), &mut self.stocks[side]);
            stock.metal = (stock.metal + income.metal * DT).min(cap.metal);
            stock.energy = (stock.energy + income.energy * DT).min(cap.energy);
        }
        self.loser =
            self.loser.or_else(|| [PLAYER, ENEMY].into_iter().find(|side| self.vitals(*side).next().is_none()));
    }

    pub fn vitals(&self, side: usize) -> impl Iterator<Item = &Device> {
        self.devices.values().filter(move |device| device.side == side && self.data.devices[device.kind].vital)
    }

    fn move_devices(&mut self) {
        for device in self.devices.values_mut() {
            if self.truss.struts.contains_key(device.floor) {
                follow_floor(device, &self.truss);
            } else {
                device.velocity.y += self.data.rules.gravity * DT;
                device.position += device.velocity * DT;
                device.angle += 0.8 * FACING[device.side] * DT;
                if device.position.y > self.data.map.ground_at(device.position.x) {
                    device.health = 0.0;
                }
            }
            device.reload_seconds = (device.reload_seconds - DT).max(0.0);
            if let Some(top) = &self.data.devices[device.kind].top {
                device.spin.advance(&top.0, device.health, DT);
            }
        }
    }

    fn clear_wreckage(&mut self) {
        let failed = self.truss.struts.iter().filter(|(_, strut)| self.truss.has_failed(strut, &self.data));
        for id in failed.map(|(id, _)| id).collect::<Vec<_>>() {
            self.break_strut(id);
        }
        self.devices.retain(|_, device| {
            self.events.extend((device.health <= 0.0).then_some(Event::Wrecked(*device)));
            device.health > 0.0
        });
    }

    pub fn break_strut(&mut self, id: StrutId) {
        let strut = self.truss.struts[id];
        self.events.push(Event::Broke { strut, span: self.truss.span(&strut), velocity: self.truss.velocity(&strut) });
        self.truss.remove(id);
    }
}

fn follow_floor(device: &mut Device, truss: &Truss) {
    let floor = &truss.struts[device.floor];
    let [from, to] = truss.span(floor);
    (device.position, device.velocity) = (from.midpoint(to), truss.velocity(floor));
    device.angle = ((to - from) * floor.built.x.signum()).to_angle();
}
