//! What is seen and heard of the world. Nothing here affects the rules.

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use crate::art::Art;
use crate::rules::{EDGE, Event, Kind, Thing, World, images};

const BURST_TICKS: f32 = 16.0;
const SPARK_TICKS: f32 = 26.0;
const SHIP_RADIUS: f32 = 14.0;
const INK: Color = Color::hex(0xeef1ff);
const DIM: Color = Color::hex(0x8b92b3);

#[derive(Default)]
pub struct Show {
    /// What was destroyed, with its age counted from then.
    wrecks: Vec<Thing>,
    engine: Option<Voice>,
    hum: Option<Voice>,
    shake: f32,
}

fn radius(thing: &Thing) -> f32 {
    if thing.kind == Kind::Ship { SHIP_RADIUS } else { thing.kind.scale() }
}

impl Show {
    pub fn follow(&mut self, world: &World, art: &Art, audio: &Audio) {
        self.shake *= 0.8;
        self.wrecks.retain_mut(|wreck| {
            (wreck.position, wreck.age) = (wreck.position + wreck.velocity, wreck.age + 1);
            (wreck.age as f32) < SPARK_TICKS
        });
        for event in &world.events {
            let cue = match *event {
                Event::Wave => art.fanfare.cue().morph(1.0).duration(0.5),
                Event::Fired(bullet) => art.shot.cue().morph(bullet.look).volume(0.6).pan(bullet.position.x / EDGE),
                Event::Destroyed(Thing { kind: Kind::Bullet | Kind::SaucerBullet, .. }) => continue,
                Event::Destroyed(thing) => {
                    let weight = radius(&thing) / 16.0;
                    self.wrecks.push(Thing { age: 0, velocity: 0.3 * thing.velocity, turn: 0.0, ..thing });
                    self.shake += if thing.kind == Kind::Ship { 6.0 } else { 1.6 * weight };
                    art.explosion
                        .cue()
                        .morph(weight)
                        .duration((0.3 + weight).into())
                        .volume(0.7)
                        .pan(0.7 * thing.position.x / EDGE)
                }
            };
            audio.play(cue);
        }
        // Each hums for as long as its owner is there, and morphs with it.
        for (voice, sound, kind) in
            [(&mut self.engine, &art.engine, Kind::Ship), (&mut self.hum, &art.hum, Kind::Saucer)]
        {
            let Some(owner) = world.things.iter().find(|thing| thing.kind == kind) else {
                voice.take().inspect(|voice| voice.fade_out(0.1));
                continue;
            };
            let voice = voice.get_or_insert_with(|| audio.play(sound.cue().volume(0.0).held()));
            voice.morph(owner.look);
            voice.set_volume(if kind == Kind::Ship { 0.8 * owner.look } else { 0.3 });
            voice.set_pan(0.7 * owner.position.x / EDGE);
        }
    }

    pub fn draw(&self, world: &World, art: &Art, best: u32, frame: &mut Frame) {
        let (scene, still) = (&mut *frame.scene, Camera::letterboxed(Vec2::splat(2.0 * EDGE)));
        scene.set_view(still.shaken(self.shake, frame.seconds).to_pixels(frame.size));
        let mut stars = Rng::with_seed(1);
        for _ in 0..90 {
            let (place, depth) = ((vec2(stars.f32(), stars.f32()) * 2.0 - 1.0) * EDGE, stars.f32());
            scene.disc(
                place,
                0.3 + 0.35 * depth,
                DIM.faded(0.15 + 0.4 * depth + 0.1 * (frame.seconds * 3.0 * depth).sin()),
            );
        }
        // The last tick's motion is drawn as it happens, so that it is smooth at any frame rate.
        let lag = 1.0 - frame.between;
        for thing in &world.things {
            for image in images(thing.position - thing.velocity * lag, Vec2::splat(24.0)) {
                let body = thing.body(art).at(image).rotate(-thing.turn * lag);
                if thing.kind == Kind::Ship {
                    let flicker = 0.85 + 0.15 * (frame.seconds * 70.0).sin();
                    scene
                        .draw(&art.flame)
                        .at(image)
                        .rotate(thing.angle - thing.turn * lag)
                        .morph(thing.look * flicker)
                        .additive();
                }
                scene.body(&body);
            }
        }
        for wreck in &self.wrecks {
            let age = wreck.age as f32 + frame.between;
            for image in images(wreck.position + wreck.velocity * frame.between, Vec2::splat(70.0)) {
                draw_wreck(scene, wreck, art, image, age);
            }
        }

        scene.start_hud();
        scene.letterbox(&still, frame.size, Color::hex(0x06070e));
        scene.set_view(still.to_pixels(frame.size));
        scene.polyline(Rect::centered(Vec2::ZERO, Vec2::splat(2.0 * EDGE)).corners()).closed().color(DIM.faded(0.3));
        let mut label = |text: &str, at: [f32; 2], size, align, color| {
            _ = scene.text(Text::new(text).at(at).size(size).align(align).color(color))
        };
        label(&world.score.to_string(), [-188.0, -184.0], 15.0, Align::Left, INK);
        label(&format!("Wave {}     Best {best}", world.wave), [188.0, -184.0], 8.0, Align::Right, DIM);
        if world.ship().is_none() {
            label("Game over", [0.0, -14.0], 30.0, Align::Center, INK);
            label("Enter to play again", [0.0, 18.0], 10.0, Align::Center, DIM);
        } else if world.score == 0 {
            label("← → turn     ↑ thrust     Space fire     Esc quit", [0.0, 186.0], 8.0, Align::Center, DIM);
        }
    }
}

fn draw_wreck(scene: &mut Scene, wreck: &Thing, art: &Art, center: Vec2, age: f32) {
    let progress = age / BURST_TICKS;
    match wreck.kind {
        Kind::Ship => scene.draw(&art.burst).at(center).scale(SHIP_RADIUS).morph(progress),
        _ => scene.body(&wreck.body(art).at(center).morph(Parameter::at(wreck.look).toward(progress, 4.0 * progress))),
    }
    .additive();
    let (mut random, left) = (Rng::with_seed(wreck.angle.to_bits().into()), (1.0 - age / SPARK_TICKS).max(0.0));
    for _ in 0..6 + radius(wreck) as usize {
        let flight = Vec2::from_angle(random.f32() * std::f32::consts::TAU)
            * (0.3 + random.f32())
            * (14.0 + 2.0 * radius(wreck));
        let head = center + flight * (1.0 - left * left);
        scene.line(head - flight * 0.12 * left, head).width(1.5).color(Color::hex(0xffc480).faded(left)).additive();
    }
}
