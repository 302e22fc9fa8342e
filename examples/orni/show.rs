//! What is seen and heard of a game. Nothing here affects the rules.

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use crate::art::{Art, DIM, INK, PLAYERS};
use crate::rules::{DT, ENEMY_RADIUS, Event, FIELD, Pentagon, Player, World};

const WAVE_COLORS: [Color; 4] =
    [Color::hex(0xff5c8a), Color::hex(0xb28dff), Color::hex(0x7dff8a), Color::hex(0xff8a4d)];
const BORDER: Color = Color::hex(0x39d98a);
const SHRINK_SECONDS: f32 = 0.6;
const DEBRIS_SECONDS: f32 = 1.4;
const BANNER_SECONDS: f32 = 1.6;

/// A piece of an edge, which tumbles away.
struct Shard {
    center: Vec2,
    half: Vec2,
    velocity: Vec2,
    spin: f32,
    color: Color,
    age: f32,
}

#[derive(Default)]
pub struct Show {
    shards: Vec<Shard>,
    /// Points that were scored, with their place and age.
    prizes: Vec<(u32, Vec2, f32)>,
    engines: [Option<Voice>; 2],
    wave_seconds: f32,
    beat: f32,
    flash: f32,
}

fn pan(at: Vec2) -> f32 {
    1.4 * (at.x - FIELD.center().x) / FIELD.size().x
}

fn wave_color(world: &World) -> Color {
    WAVE_COLORS[world.wave.saturating_sub(1) as usize % WAVE_COLORS.len()]
}

impl Show {
    fn shatter(&mut self, body: &Body, pieces: u8, color: Color) {
        let mut random = Rng::with_seed(body.position().x.to_bits().into());
        body.for_each_edge(|from, to| {
            for piece in 0..pieces {
                let center = from.lerp(to, (f32::from(piece) + 0.5) / f32::from(pieces));
                let velocity = (center - body.position()).normalize_or_zero() * (30.0 + 70.0 * random.f32());
                let (half, spin) = ((to - from) / f32::from(2 * pieces), 14.0 * (random.f32() - 0.5));
                self.shards.push(Shard { center, half, velocity, spin, color, age: 0.0 });
            }
        });
    }

    pub fn follow(&mut self, world: &World, art: &Art, audio: &Audio) {
        self.shards.iter_mut().for_each(|shard| shard.age += DT);
        self.shards.retain(|shard| shard.age < DEBRIS_SECONDS);
        self.prizes.iter_mut().for_each(|prize| prize.2 += DT);
        self.prizes.retain(|prize| prize.2 < 1.0);
        (self.wave_seconds, self.flash) = (self.wave_seconds + DT, 0.93 * self.flash);
        for event in &world.events {
            let cue = match *event {
                Event::Fired { seat, at } => art.shot.cue().morph(0.5 * seat as f32).volume(0.6).pan(pan(at)),
                Event::Spent { at } => {
                    self.shatter(&Body::new(&art.pentagon).at(at).scale(5.0).morph(1.0), 1, BORDER);
                    art.drum.cue().morph(1.0).volume(0.2).pan(pan(at))
                }
                Event::Burst { enemy, points } => {
                    self.shatter(&enemy.body(art), 2, wave_color(world));
                    self.prizes.extend((points > 0).then_some((points, enemy.position, 0.0)));
                    art.explosion.cue().morph(0.25).duration(0.5).volume(0.7).pan(pan(enemy.position))
                }
                Event::Died { seat, ship } => {
                    self.shatter(&ship.body(art), 5, PLAYERS[seat]);
                    self.flash = 1.0;
                    art.explosion.cue().morph(1.0).duration(1.8).pan(pan(ship.position))
                }
                Event::Wave => {
                    self.wave_seconds = 0.0;
                    art.warp.cue().volume(0.6)
                }
            };
            audio.play(cue);
        }
        for (engine, player) in self.engines.iter_mut().zip(&world.players) {
            let Some(Player { ship, dead_seconds, .. }) = player else { continue };
            let engine = engine.get_or_insert_with(|| audio.play(art.engine.cue().volume(0.0).held()));
            engine.morph(ship.swell());
            engine.set_volume(if ship.thrusts && dead_seconds.is_none() { 0.7 } else { 0.0 });
            engine.set_pan(pan(ship.position));
        }
        // A pulse that quickens as the wave thins out.
        let before = self.beat;
        self.beat += DT / (0.35 + 0.04 * world.enemies.len() as f32);
        if before.floor() < self.beat.floor() && !world.enemies.is_empty() && world.lost_seconds == 0.0 {
            audio.play(art.drum.cue().pitch([1.0, 0.89][self.beat as usize % 2]).volume(0.35));
        }
    }

    pub fn draw(&self, scene: &mut Scene, world: &World, art: &Art, between: f32) {
        // The last tick's motion is drawn as it happens, so that it is smooth at any frame rate.
        let lag = 1.0 - between;
        let pentagon = |pentagon: &Pentagon| {
            pentagon.body(art).at(pentagon.position - pentagon.velocity * lag * DT).rotate(-pentagon.spin * lag * DT)
        };
        let pulse = 0.5 * (1.0 - self.beat.fract()).powi(3);
        scene.rect(FIELD, BORDER.faded(0.025) + Color::rgba(1.0, -0.5, -0.2, 0.15) * self.flash);
        for cell in (1..15u8).flat_map(|x| (1..11u8).map(move |y| vec2(x.into(), y.into()))) {
            scene.disc(FIELD.min + cell * 2.0 * ENEMY_RADIUS, 0.9, BORDER.faded(0.25 + 0.4 * pulse));
        }
        scene.polyline(FIELD.corners()).closed().width(2.0).color(BORDER);
        for enemy in &world.enemies {
            scene.body(&pentagon(enemy)).tint(wave_color(world));
        }
        for (player, color) in world.players.iter().zip(PLAYERS) {
            let Some(Player { ship, dead_seconds, bullets, .. }) = player else { continue };
            bullets.iter().for_each(|bullet| _ = scene.body(&pentagon(bullet)).tint(color));
            if let Some(seconds) = dead_seconds {
                scene.body(&ship.body(art).scale((1.0 - seconds / SHRINK_SECONDS).max(0.0))).tint(color);
                continue;
            }
            let (place, angle) = (ship.position - ship.moved * lag, ship.angle - ship.turned * lag);
            if ship.thrusts {
                let flicker = 0.15 * (self.wave_seconds * 50.0).sin();
                scene.draw(&art.flame).at(place).rotate(angle).morph(0.15 + 0.7 * ship.swell() + flicker).additive();
            }
            scene.draw(&art.ship).at(place).rotate(angle).morph(ship.swell()).tint(color);
            let shield = ship.shield_seconds.min(1.0) * (0.16 + 0.07 * (ship.shield_seconds * 14.0).sin());
            scene.disc(place, 22.0, color.faded(shield)).additive();
        }
        for shard in &self.shards {
            let left = (1.0 - (shard.age + between * DT) / DEBRIS_SECONDS).max(0.0);
            let center = shard.center + shard.velocity * 0.5 * (1.0 - left.powi(3));
            let half = Vec2::from_angle(shard.spin * (1.0 - left * left)).rotate(shard.half) * left.sqrt();
            scene.line(center - half, center + half).width(1.8).color(shard.color.faded(left));
        }
        self.write(scene, world, art);
    }

    fn write(&self, scene: &mut Scene, world: &World, art: &Art) {
        scene.start_hud();
        let text = |words, at: [f32; 2], size| Text::new(words).at(at).size(size).align(Align::Center);
        for (seat, (x, align, side)) in [(620.0, Align::Right, -1.0), (20.0, Align::Left, 1.0)].into_iter().enumerate()
        {
            let Some(player) = &world.players[seat] else {
                let invitation = ["Enter to join", "Tab to join"][seat];
                scene.text(Text::new(invitation).at([x, 10.0]).size(11.0).align(align).color(DIM));
                continue;
            };
            scene.text(Text::new(&player.score.to_string()).at([x, 10.0]).size(14.0).align(align).color(PLAYERS[seat]));
            for life in 0..player.lives.min(12) {
                scene.draw(&art.ship).at([x + side * (75.0 + 13.0 * life as f32), 11.0]).scale(0.5).tint(PLAYERS[seat]);
            }
        }
        for (points, place, age) in &self.prizes {
            let place = *place - Vec2::Y * 18.0 * *age;
            scene.text(
                Text::new(&points.to_string()).at(place).size(12.0).align(Align::Center).color(INK.faded(1.0 - age)),
            );
        }
        let wave = format!("Wave {}", world.wave);
        scene.text(text(&wave, [320.0, 10.0], 11.0).color(DIM));
        let banner = (3.0 * (BANNER_SECONDS - self.wave_seconds)).clamp(0.0, 1.0);
        scene.text(text(&wave, [320.0, 150.0], 40.0).color(INK.faded(banner)));
        scene.text(text("Game over", [320.0, 240.0], 48.0).color(INK.faded(world.lost_seconds.min(1.0))));
    }
}
