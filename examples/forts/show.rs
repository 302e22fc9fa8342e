//! What is seen of a match. Nothing here affects the rules.

use vecmorph::fastrand::Rng;
use vecmorph::geom::Contour;
use vecmorph::keyframes::mix;
use vecmorph::prelude::*;

use crate::art::{self, Art, SIDES};
use crate::data::Data;
use crate::physics::{DT, UNIT_LENGTH};
use crate::world::{Device, Event, FACING, PLAYER, World};

const CHARRED: Color = Color::hex(0x4a3f45);
/// How far the ground is drawn past the map, for windows of any shape.
const BEYOND: f32 = 3.0;

/// Something that is only seen, and soon gone.
struct Wisp {
    look: WispLook,
    position: Vec2,
    velocity: Vec2,
    /// From 0 to 1.
    age: f32,
    seconds: f32,
}

#[derive(Clone, Copy)]
enum WispLook {
    Splinter { material: usize, half: Vec2, spin: f32 },
    Spark,
    Smoke { radius: f32 },
    Blast { radius: f32 },
    Beam { to: Vec2, side: usize },
}

pub struct Show {
    ground: Morph,
    wisps: Vec<Wisp>,
    random: Rng,
    pub shake: f32,
}

/// The ground's shape file gives the paint, and the map the outline.
fn ground(data: &Data) -> Result<Morph> {
    let ([left, right], mut figure) = (data.map.span(), art::shape("ground")?.figure(0.0));
    let (far, surface) = (BEYOND * (right - left), data.map.ground.iter().map(|[x, _]| *x));
    let surface = [left - far].into_iter().chain(surface).chain([right + far]).map(|x| data.map.on_ground(x));
    figure.parts[0].contours =
        vec![Contour::through(surface.chain([vec2(right + far, far), vec2(left - far, far)]), true)];
    Ok(Morph::new(vecmorph::keyframes::Keyframes::still(figure).into()))
}

pub fn draw_device(scene: &mut Scene, data: &Data, device: &Device, tint: Color) {
    if let Some(top) = &data.devices[device.kind].top {
        let (angle, kick) =
            data.weapon(device.kind).map_or((device.angle + device.spin.angle(), Vec2::ZERO), |weapon| {
                let direction = device.direction(device.aim);
                (direction.to_angle(), -direction * 14.0 * (device.reload_seconds / weapon.reload).powi(6))
            });
        let flip = if data.weapon(device.kind).is_some() { FACING[device.side] } else { 1.0 };
        let glow = if data.devices[device.kind].vital { SIDES[device.side] } else { Color::WHITE };
        scene.body(&device.body(data)).tint(tint);
        scene
            .draw(&top.0)
            .at(device.pivot(data) + kick)
            .stretch(1.0, flip)
            .rotate(angle)
            .morph(device.health)
            .tint(tint * glow);
    } else {
        scene.body(&device.body(data)).tint(tint);
    }
}

impl Show {
    pub fn new(data: &Data) -> Result<Self> {
        Ok(Self { ground: ground(data)?, wisps: Vec::new(), random: Rng::with_seed(1), shake: 0.0 })
    }

    fn add(&mut self, look: WispLook, position: Vec2, velocity: Vec2, seconds: f32) {
        self.wisps.push(Wisp { look, position, velocity, age: 0.0, seconds });
    }

    fn scatter(&mut self, speed: f32) -> Vec2 {
        Vec2::from_angle(self.random.f32() * std::f32::consts::TAU) * speed * (0.3 + self.random.f32())
    }

    fn burst(&mut self, at: Vec2, radius: f32) {
        for index in 0..radius.min(300.0) as u32 / 4 {
            let (look, speed) =
                if index % 4 == 0 { (WispLook::Smoke { radius: 0.35 * radius }, 0.6) } else { (WispLook::Spark, 3.5) };
            let (velocity, seconds) = (self.scatter(speed * radius), 0.5 + self.random.f32());
            self.add(look, at, velocity, seconds);
        }
        self.add(WispLook::Blast { radius }, at, Vec2::ZERO, 0.3 + radius / 400.0);
        self.shake += radius / 25.0;
    }

    pub fn follow(&mut self, world: &World) {
        self.shake *= 0.88;
        self.wisps.retain_mut(|wisp| {
            let falls = matches!(wisp.look, WispLook::Splinter { .. } | WispLook::Spark);
            wisp.velocity.y += if falls { world.data.rules.gravity * DT } else { 0.0 };
            (wisp.position, wisp.age) = (wisp.position + wisp.velocity * DT, wisp.age + DT / wisp.seconds);
            wisp.age < 1.0 && wisp.position.y < world.data.map.ground_at(wisp.position.x) + 40.0
        });
        for event in &world.events {
            match *event {
                Event::Built(_) => {}
                Event::Broke { strut, span: [from, to], velocity } => {
                    for share in [0.25, 0.75] {
                        let spin = 12.0 * (self.random.f32() - 0.5);
                        let look = WispLook::Splinter { material: strut.material, half: 0.22 * (to - from), spin };
                        let velocity = velocity + self.scatter(60.0);
                        self.add(look, from.lerp(to, share), velocity, 2.0);
                    }
                }
                Event::Wrecked(device) => self
                    .burst(device.pivot(&world.data), if world.data.devices[device.kind].vital { 420.0 } else { 80.0 }),
                Event::Fired { from, .. } => self.burst(from, 36.0),
                Event::Beam { from, to, side } => {
                    self.add(WispLook::Beam { to, side }, from, Vec2::ZERO, 0.7);
                    self.burst(to, 45.0);
                }
                Event::Exploded { at, radius } => self.burst(at, radius),
            }
        }
        for shell in &world.shells {
            self.add(WispLook::Smoke { radius: 9.0 }, shell.position, Vec2::ZERO, 0.7);
        }
        for strut in world.truss.struts.values().filter(|strut| strut.fire.is_some()) {
            if self.random.f32() < 4.0 * DT {
                let ([from, to], rise) = (world.truss.span(strut), vec2(25.0, -90.0) + self.scatter(15.0));
                let place = from.lerp(to, self.random.f32());
                self.add(WispLook::Smoke { radius: 36.0 }, place, rise, 2.5);
            }
        }
    }

    pub fn draw(&self, scene: &mut Scene, world: &World, art: &Art, seconds: f32) {
        let World { data, truss, devices, .. } = world;
        let [left, right] = data.map.span();
        scene.draw(&art.sky).at([left.midpoint(right), 0.0]).scale((right - left) / 2600.0);
        for is_solid in [false, true] {
            for strut in truss.struts.values().filter(|strut| data.materials[strut.material].solid == is_solid) {
                let ([from, to], body) = (truss.span(strut), truss.body(strut, data));
                // A slack rope hangs down, whichever way it was strung.
                let body = if from.x > to.x { body.stretch(1.0, -1.0) } else { body };
                scene.body(&body).tint(mix(CHARRED, Color::WHITE, strut.health.max(0.0).sqrt()));
                if strut.held_seconds > 0.0 {
                    let left = strut.held_seconds / data.rules.hold_seconds.max(strut.held_seconds);
                    scene.line(from, from.lerp(to, left)).width(2.0).color(SIDES[PLAYER]);
                }
            }
            if !is_solid {
                devices.values().for_each(|device| draw_device(scene, data, device, Color::WHITE));
            }
        }
        self.draw_wisps(scene, data, art, true);
        scene.draw(&self.ground);
        for x in &data.map.deposits {
            scene.draw(&art.deposit).at(data.map.on_ground(*x)).morph(0.5 + 0.5 * (1.5 * seconds + x).sin());
        }
        for node in truss.nodes.values() {
            scene.draw(&art.joint).at(node.position).morph(f32::from(node.is_pinned));
        }

        let mut flame = |at: Vec2, burned: f32, size: f32| {
            let (heat, phase) = ((burned / data.rules.spread_seconds).min(1.0), 0.37 * at.x.round() + 0.21 * size);
            let flicker = 0.13 * (11.0 * seconds + phase).sin() + 0.07 * (23.0 * seconds + 2.0 * phase).sin();
            scene.draw(&art.fire).at(at).scale(size).morph(0.2 + 0.6 * heat + flicker).additive();
        };
        for (strut, burned) in truss.struts.values().filter_map(|strut| Some((strut, strut.fire?))) {
            let [from, to] = truss.span(strut);
            for (share, size) in [(0.18, 0.8), (0.5, 1.0), (0.82, 0.7)] {
                flame(from.lerp(to, share), burned * data.materials[strut.material].burn_speed, size);
            }
        }
        devices
            .values()
            .filter_map(|device| Some((device, device.fire?)))
            .for_each(|(device, burned)| flame(device.pivot(data), burned, 1.3));
        for shell in &world.shells {
            scene.draw(&art.shell).at(shell.position).rotate(shell.velocity.to_angle());
        }
        self.draw_wisps(scene, data, art, false);
    }

    /// Splinters go behind the ground, and the rest before it.
    fn draw_wisps(&self, scene: &mut Scene, data: &Data, art: &Art, splinters: bool) {
        let wisps = self.wisps.iter().filter(|wisp| matches!(wisp.look, WispLook::Splinter { .. }) == splinters);
        for &Wisp { look, position, velocity, age, .. } in wisps {
            let left = 1.0 - age;
            match look {
                WispLook::Splinter { material, half, spin } => {
                    let (half, shape) = (Vec2::from_angle(spin * age).rotate(half), &data.materials[material].shape.0);
                    let instance = scene.draw(shape).span(position - half, position + half, UNIT_LENGTH);
                    instance.morph(0.5).tint(mix(CHARRED, Color::WHITE, 0.5).faded((4.0 * left).min(1.0)));
                }
                WispLook::Spark => {
                    _ = scene
                        .line(position - 0.04 * velocity, position)
                        .width(1.5)
                        .color(Color::hex(0xffc46b).faded(left))
                        .additive()
                }
                WispLook::Smoke { radius } => {
                    _ = scene.disc(position, radius * (0.4 + age), Color::hex(0x9a8fa8).faded(0.22 * left))
                }
                WispLook::Blast { radius } => {
                    _ = scene.draw(&art.blast).at(position).scale(radius).morph(age).additive()
                }
                WispLook::Beam { to, side } => {
                    scene.line(position, to).width(12.0 * left).color(SIDES[side].faded(0.6)).additive();
                    scene.line(position, to).width(3.5 * left).additive();
                }
            }
        }
    }
}
