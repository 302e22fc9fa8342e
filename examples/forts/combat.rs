//! Shells, beams and fire.

use vecmorph::prelude::*;

use crate::building::{Refusal, distance_to};
use crate::data::{Data, Weapon};
use crate::physics::{DT, StrutId};
use crate::world::{Device, DeviceId, Event, FACING, World};

const BEAM_LENGTH: f32 = 6000.0;
/// The ground is looked for in steps of this length.
const GROUND_STEP: f32 = 6.0;
/// No strut is thicker than twice this.
const STRUT_REACH: f32 = 40.0;
/// A shell that is still up by then is lost.
const SHELL_SECONDS: f32 = 30.0;

#[derive(Clone, Copy, Debug)]
pub struct Shell {
    pub position: Vec2,
    pub velocity: Vec2,
    pub gun: DeviceId,
    /// Of its gun, which may be gone before it lands.
    pub kind: usize,
    pub age: f32,
}

impl Shell {
    /// Moves it on by a tick, along its exact parabola.
    pub fn fly(&mut self, gravity: f32) {
        self.position += (self.velocity + Vec2::Y * 0.5 * gravity * DT) * DT;
        (self.velocity.y, self.age) = (self.velocity.y + gravity * DT, self.age + DT);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Strut(StrutId),
    Device(DeviceId),
    Ground,
}

impl Weapon {
    pub fn within_arc(&self, degrees: f32) -> f32 {
        degrees.max(self.lowest).min(self.highest)
    }
}

impl Device {
    /// The way that it shoots at an `aim`.
    pub fn direction(&self, aim: f32) -> Vec2 {
        Vec2::from_angle(self.angle).rotate(Vec2::from_angle(-aim.to_radians()) * vec2(FACING[self.side], 1.0))
    }

    /// The aim at which it shoots along `direction`, whatever its arc.
    pub fn aim_along(&self, direction: Vec2) -> f32 {
        -(Vec2::from_angle(-self.angle).rotate(direction) * vec2(FACING[self.side], 1.0)).to_angle().to_degrees()
    }

    pub fn shell(&self, gun: DeviceId, weapon: &Weapon, data: &Data) -> Shell {
        let direction = self.direction(self.aim);
        Shell {
            position: self.pivot(data) + direction * weapon.barrel,
            velocity: direction * weapon.speed,
            gun,
            kind: self.kind,
            age: 0.0,
        }
    }
}

impl World {
    /// All whose borders lie on the way from `from` to `to`, with the place of each, the nearest first.
    fn crossings(&self, from: Vec2, to: Vec2, gun: DeviceId) -> Vec<(Target, Vec2)> {
        let ((direction, length), swept) =
            ((to - from).normalize_and_length(), Rect::around([from, to]).grown(STRUT_REACH));
        let struts = self.truss.struts.iter().filter(|(_, strut)| Rect::around(self.truss.span(strut)).touches(swept));
        let struts = struts.map(|(id, strut)| (Target::Strut(id), self.truss.body(strut, &self.data)));
        let devices = self
            .devices
            .iter()
            .filter(|(id, _)| *id != gun)
            .map(|(id, device)| (Target::Device(id), device.body(&self.data)));
        let hits = struts.chain(devices).filter_map(|(target, body)| Some((target, body.cast_ray(from, direction)?)));
        let mut hits: Vec<_> =
            hits.filter(|(_, hit)| hit.distance <= length).map(|(target, hit)| (target, hit.point)).collect();
        let steps = (length / GROUND_STEP).ceil();
        let mut way = (1..=steps as u32).map(|step| from.lerp(to, step as f32 / steps));
        hits.extend(way.find(|point| point.y > self.data.map.ground_at(point.x)).map(|point| (Target::Ground, point)));
        hits.sort_by(|a, b| from.distance(a.1).total_cmp(&from.distance(b.1)));
        hits
    }

    fn is_solid(&self, target: Target) -> bool {
        match target {
            Target::Strut(id) => self.data.materials[self.truss.struts[id].material].solid,
            Target::Device(_) => false,
            Target::Ground => true,
        }
    }

    /// Moves a shell on by a tick, and gives the place at which it bursts, if it does.
    fn advance(&self, shell: &mut Shell) -> Option<Vec2> {
        let from = shell.position;
        shell.fly(self.data.rules.gravity);
        let mut crossings = self.crossings(from, shell.position, shell.gun).into_iter();
        let burst = crossings.find(|(target, _)| matches!(target, Target::Device(_)) || self.is_solid(*target));
        burst.map(|(_, point)| point).or((shell.age > SHELL_SECONDS).then_some(shell.position))
    }

    /// What a beam touches, and where it ends.
    fn beam(&self, Shell { position, gun, .. }: Shell, direction: Vec2) -> (Vec<Target>, Vec2) {
        let mut crossings = self.crossings(position, position + direction * BEAM_LENGTH, gun);
        let stop = crossings.iter().position(|(target, _)| self.is_solid(*target));
        let end = stop.map_or(position + direction * BEAM_LENGTH, |stop| crossings[stop].1);
        crossings.truncate(stop.map_or(usize::MAX, |stop| stop + 1));
        (crossings.into_iter().map(|(target, _)| target).collect(), end)
    }

    /// Where a shot at this `aim` would end, if nothing moved.
    pub fn foresee(&self, gun: DeviceId, aim: f32) -> Option<Vec2> {
        let (device, weapon) = (Device { aim, ..self.devices[gun] }, self.data.weapon(self.devices[gun].kind)?);
        let mut shell = device.shell(gun, weapon, &self.data);
        if weapon.beam {
            return Some(self.beam(shell, device.direction(aim)).1);
        }
        std::iter::repeat_with(|| self.advance(&mut shell)).flatten().next()
    }

    pub fn aim(&mut self, gun: DeviceId, degrees: f32) {
        if let Some(weapon) = self.data.weapon(self.devices[gun].kind) {
            self.devices[gun].aim = weapon.within_arc(degrees);
        }
    }

    pub fn fire(&mut self, gun: DeviceId) -> Result<(), Refusal> {
        let device = self.devices[gun];
        let weapon = self.data.weapon(device.kind).ok_or("That is no weapon")?.clone();
        let floor = *self.truss.struts.get(device.floor).ok_or("It is falling")?;
        if device.reload_seconds > 0.0 {
            return Err("Reloading");
        } else if self.stocks[device.side].energy < weapon.energy {
            return Err("Not enough energy");
        }
        self.stocks[device.side].energy -= weapon.energy;
        self.devices[gun].reload_seconds = weapon.reload;
        let (shell, direction) = (device.shell(gun, &weapon, &self.data), device.direction(device.aim));
        floor.ends.into_iter().for_each(|end| self.truss.push(end, -0.5 * weapon.recoil * direction));
        if weapon.beam {
            let (targets, to) = self.beam(shell, direction);
            for target in targets {
                self.harm(target, weapon.damage);
                self.ignite(target);
            }
            self.events.push(Event::Beam { from: shell.position, to, side: device.side });
        } else {
            self.shells.push(shell);
            self.events.push(Event::Fired { from: shell.position, side: device.side });
        }
        Ok(())
    }

    fn harm(&mut self, target: Target, damage: f32) {
        match target {
            Target::Strut(id) => {
                self.truss.struts[id].health -= damage / self.data.materials[self.truss.struts[id].material].health
            }
            Target::Device(id) => self.devices[id].health -= damage / self.data.devices[self.devices[id].kind].health,
            Target::Ground => {}
        }
    }

    pub fn ignite(&mut self, target: Target) {
        let fire = match target {
            Target::Strut(id) => self
                .truss
                .struts
                .get_mut(id)
                .filter(|strut| self.data.materials[strut.material].burn_speed > 0.0)
                .map(|strut| &mut strut.fire),
            Target::Device(id) => Some(&mut self.devices[id].fire),
            Target::Ground => None,
        };
        fire.map(|fire| fire.get_or_insert(0.0));
    }

    pub fn fly_shells(&mut self) {
        for mut shell in std::mem::take(&mut self.shells) {
            match (self.advance(&mut shell), self.data.weapon(shell.kind).cloned()) {
                (Some(point), Some(weapon)) => self.explode(point, &weapon),
                _ => self.shells.push(shell),
            }
        }
    }

    /// Nothing shields from a splash: only distance counts.
    pub fn explode(&mut self, at: Vec2, weapon: &Weapon) {
        let share = |distance: f32| (1.0 - distance / weapon.splash.max(1.0)).max(0.0);
        let struts =
            self.truss.struts.iter().map(|(id, strut)| (Target::Strut(id), distance_to(self.truss.span(strut), at)));
        let devices = self.devices.iter().filter_map(|(id, device)| {
            let body = device.body(&self.data);
            Some((Target::Device(id), if body.contains(at) { 0.0 } else { body.nearest_point(at)?.distance(at) }))
        });
        for (target, distance) in struts.chain(devices).collect::<Vec<_>>() {
            self.harm(target, weapon.damage * share(distance));
        }
        for (id, away) in self.truss.nodes.iter().map(|(id, node)| (id, node.position - at)).collect::<Vec<_>>() {
            self.truss.push(id, away.normalize_or_zero() * weapon.blast * share(away.length()));
        }
        self.events.push(Event::Exploded { at, radius: weapon.splash });
    }

    pub fn burn(&mut self) {
        let (Self { data, truss, devices, .. }, mut caught) = (&mut *self, Vec::new());
        // Burns for a tick, and tells whether the fire is now large enough to spread.
        let smoulder = |fire: &mut Option<f32>, health: &mut f32, full: f32, speed: f32| {
            fire.as_mut().is_some_and(|seconds| {
                (*seconds, *health) = (*seconds + DT, *health - data.rules.fire_damage * speed * DT / full);
                *seconds * speed >= data.rules.spread_seconds
            })
        };
        for (id, strut) in &mut truss.struts {
            let material = &data.materials[strut.material];
            if smoulder(&mut strut.fire, &mut strut.health, material.health, material.burn_speed) {
                caught.extend(
                    strut.ends.iter().flat_map(|end| &truss.nodes[*end].struts).map(|other| Target::Strut(*other)),
                );
                caught
                    .extend(devices.iter().filter(|(_, device)| device.floor == id).map(|(id, _)| Target::Device(id)));
            }
        }
        for device in devices.values_mut() {
            if smoulder(&mut device.fire, &mut device.health, data.devices[device.kind].health, 1.0) {
                caught.push(Target::Strut(device.floor));
            }
        }
        caught.into_iter().for_each(|target| self.ignite(target));
    }
}
