//! What is seen of a world.

use std::f32::consts::FRAC_PI_2;

use vecmorph::keyframes::mix;
use vecmorph::prelude::*;
use vecmorph::scene::Instance;
use vecmorph::shape::Cap;

use super::level::{Art, Level};
use super::sound::Soundtrack;
use super::world::collage::{CELL, nearest_crossing};
use super::world::shot::Shot;
use super::world::{Spot, World};

/// Within this distance of the ship, the grid shows less of the boss's colour.
const SHIP_AURA: f32 = 19.0;

/// One moment of a world, between two ticks.
pub struct View<'a> {
    pub world: &'a World,
    pub level: &'a Level,
    pub soundtrack: &'a Soundtrack,
    pub camera: Camera,
    pub window: Vec2,
    between: f32,
}

/// Half of the window's shorter side, in the world's units.
pub fn sight(world: &World, level: &Level) -> f32 {
    50.0 + 40.0 * world.ship.speeds.length() / level.ship.max_speed + 1000.0 * (1.0 - world.fade)
}

/// The colour of the grid at a crossing.
pub fn grid_color(at: Vec2, ship: Vec2, boss: Option<Vec2>, level: &Level) -> Color {
    let near_boss = boss.map_or(0.0, |boss| 1.0 - boss.distance(at) / level.field.size().x);
    let near_ship = (1.0 - ship.distance(at) / SHIP_AURA).max(0.0);
    mix(level.look.grid[0], level.look.grid[1], (near_boss - near_ship).max(0.0))
}

impl<'a> View<'a> {
    pub fn new(world: &'a World, level: &'a Level, soundtrack: &'a Soundtrack, window: Vec2, between: f32) -> Self {
        let ship = world.ship.spot.during(between);
        let zoom = window.min_element() / (2.0 * sight(world, level));
        let camera = Camera { center: ship.at, angle: ship.angle, zoom, logical_size: None };
        Self { world, level, soundtrack, camera, window, between }
    }

    pub fn to_pixels(&self, spot: Spot) -> Vec2 {
        self.camera.to_pixels(self.window).transform_point2(spot.during(self.between).at)
    }

    fn ship(&self) -> Vec2 {
        self.world.ship.spot.during(self.between).at
    }

    fn put<'s>(&self, scene: &'s mut Scene, body: Body, spot: Spot) -> &'s mut Instance {
        let now = spot.during(self.between);
        scene.body(&body).at(now.at).rotate(now.angle - spot.angle)
    }

    /// Light is added only where it will glow; on a pale ground it would vanish.
    fn light(&self) -> Blend {
        if self.level.look.glow > 0.0 { Blend::Additive } else { Blend::Normal }
    }

    fn shots(&self, scene: &mut Scene, shots: &[Shot], art: &Art) {
        for shot in shots {
            self.put(scene, shot.body(art), shot.spot).fade(shot.opacity()).blend(self.light());
        }
    }

    /// `bloom` is the backdrop's parameter.
    pub fn draw(&self, scene: &mut Scene, bloom: f32, backdrop_spin: Spin) {
        let (world, level) = (self.world, self.level);
        let [red, green, blue, _] = level.look.background.to_array();
        scene.background = Color::rgb(red, green, blue);
        scene.set_view(self.camera.to_pixels(self.window));
        if let Some(art) = &level.look.backdrop {
            scene.body(&Spot::new(Vec2::ZERO, backdrop_spin.angle()).body(art, bloom));
        }
        self.grid(scene);
        self.umbilical(scene);
        self.pieces(scene);
        self.cursor(scene);
        self.shots(scene, &world.enemy_shots, &level.enemies.gun.art);
        self.shots(scene, &world.boss_shots, &level.boss.gun.art);
        self.shots(scene, &world.ship_shots, &level.ship.gun.art);
        for enemy in &world.enemies {
            self.put(scene, enemy.body(level), enemy.spot).fade(enemy.opacity(level));
        }
        if let Some(boss) = &world.boss {
            self.put(scene, boss.body(level), boss.spot).fade(boss.opacity(level));
            self.shots(scene, &boss.sparks, &level.boss.spark);
        }
        if let Some(portal) = &world.portal {
            self.put(scene, portal.body(level), portal.spot).fade(portal.opacity).blend(self.light());
        }
        self.put(scene, world.ship.body(level), world.ship.spot);
        scene.set_view(Affine2::IDENTITY);
        scene.rect(Rect { min: Vec2::ZERO, max: self.window }, Color::BLACK.faded(1.0 - world.fade));
    }

    fn grid(&self, scene: &mut Scene) {
        let (world, level) = (self.world, self.level);
        let corners = Rect { min: Vec2::ZERO, max: self.window }.corners();
        let seen = Rect::around(corners.map(|corner| self.camera.to_world(self.window, corner))).grown(CELL);
        let [first, last] = [seen.min.max(level.field.min), seen.max.min(level.field.max)].map(|end| end / CELL);
        let steps =
            |axis: usize| (first[axis].ceil() as i32..=last[axis].floor() as i32).map(|step| step as f32 * CELL);
        let boss = world.seen_boss().map(|boss| boss.spot.at).or(world.portal.as_ref().map(|portal| portal.spot.at));
        let crossing = |x, y| (vec2(x, y), grid_color(vec2(x, y), self.ship(), boss, level));
        for x in steps(0) {
            scene.shaded_line(steps(1).map(|y| crossing(x, y))).width(level.look.grid_width_px).cap(Cap::Butt);
        }
        for y in steps(1) {
            scene.shaded_line(steps(0).map(|x| crossing(x, y))).width(level.look.grid_width_px).cap(Cap::Butt);
        }
    }

    fn umbilical(&self, scene: &mut Scene) {
        let (power, [weak, strong]) = (self.world.collage.power, self.level.look.umbilical);
        let taut = f32::from(self.world.ship.is_swinging);
        let ends =
            [(self.ship(), mix(weak, strong, power.close).faded(taut)), (Vec2::ZERO, mix(weak, strong, power.far))];
        scene.shaded_line(ends).width(10.0 * power.symmetry).cap(if self.level.look.glow > 0.0 {
            Cap::Round
        } else {
            Cap::Butt
        });
    }

    fn pieces(&self, scene: &mut Scene) {
        let (collage, look) = (&self.world.collage, &self.level.look);
        for piece in collage.members().filter(|_| look.glow > 0.0) {
            let (at, link) = (piece.spot.during(self.between).at, piece.link.unwrap_or_default());
            let opacity = if self.soundtrack.is_over(at) { 0.7 } else { 0.25 };
            scene.line(link, at).width(2.0).color(look.umbilical[1].faded(opacity)).additive();
        }
        for (index, piece) in collage.pieces.iter().enumerate() {
            let (body, at) = (collage.body(self.level, index), piece.spot.during(self.between).at);
            if piece.lift == 0.0 {
                self.put(scene, body, piece.spot);
                continue;
            }
            // By the rules it is where the ship is, which would hide it, so it is shown in tow.
            let (ship, radius) = (&self.world.ship, *body.radii().end());
            let behind = Vec2::from_angle(self.camera.angle).perp() * (ship.body(self.level).radii().end() + radius);
            let (towed, color) = (at + piece.lift * behind, look.umbilical[1].faded(0.8 * piece.lift));
            scene.line(at, towed).width(2.0).color(color);
            self.put(scene, body, piece.spot).at(towed);
            let landing = nearest_crossing(self.level, at);
            let around = (0..4u8).map(|corner| Vec2::from_angle(f32::from(corner) * FRAC_PI_2) * 0.12 * CELL);
            scene.polyline(around.map(|offset| landing + offset)).closed().width(2.0).color(color);
        }
    }

    fn cursor(&self, scene: &mut Scene) {
        let Some(x) = self.soundtrack.cursor() else { return };
        let [green, yellow, red] = [0x00ff00, 0xffff00, 0xff0000].map(|rgb| Color::hex(rgb).faded(0.75));
        let [weak, strong] = self.level.look.umbilical.map(|color| color.faded(0.6));
        let [left, middle, right] =
            if self.level.look.glow > 0.0 { [weak, strong, weak] } else { [green, yellow, red] };
        let stops = [(1.0, left.faded(0.0)), (0.5, left), (0.0, middle), (-0.5, right), (-1.0, right.faded(0.0))];
        scene.shaded_line(stops.map(|(share, color)| (vec2(x, share * self.level.field.max.y), color))).width(2.0);
    }
}
