//! What is written and pointed out over a world.

use std::sync::LazyLock;

use vecmorph::prelude::*;

use super::draw::View;
use super::world::Spot;

/// Text is laid out for a window of at least this size, and scaled to the real one.
const LEAST_SIZE: Vec2 = vec2(900.0, 720.0);
const POINTER_MARGIN: f32 = 30.0;

static ARROW: LazyLock<Morph> =
    LazyLock::new(|| Morph::silhouette("M1 0L-1 0.8Q-0.4 0 -1 -0.8Z").expect("the path is valid"));

/// Writes on a screen whose coordinates do not depend on the window's size.
pub struct Pen<'a> {
    pub scene: &'a mut Scene,
    pub size: Vec2,
    pub ink: Color,
    pub paper: Color,
}

pub fn clock(seconds: f32) -> String {
    let tenths = (seconds * 10.0) as u32;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

impl<'a> Pen<'a> {
    pub fn scale(window: Vec2) -> f32 {
        (window / LEAST_SIZE).min_element().max(1e-3)
    }

    pub fn new(scene: &'a mut Scene, window: Vec2) -> Self {
        let scale = Self::scale(window);
        let [red, green, blue, _] = scene.background.to_array();
        let (pale, dark) = (Color::hex(0xf4f6ff), Color::hex(0x090b16));
        let (ink, paper) = if 0.3 * red + 0.6 * green + 0.1 * blue > 0.6 { (dark, pale) } else { (pale, dark) };
        scene.start_hud();
        scene.set_view(Affine2::from_scale(Vec2::splat(scale)));
        Self { scene, size: window / scale, ink, paper }
    }

    pub fn write(&mut self, text: &str, at: impl Into<Vec2>, size: f32, align: Align, opacity: f32) -> Rect {
        self.scene.text(Text::new(text).at(at).size(size).align(align).color(self.ink.faded(opacity)))
    }

    /// A line of text on a plate, low on the screen.
    pub fn caption(&mut self, text: &str, opacity: f32) {
        let text =
            Text::new(text).size(19.0).align(Align::Center).wrap(self.size.x - 160.0).color(self.ink.faded(opacity));
        let text = text.at([self.size.x / 2.0, self.size.y - 95.0 - text.bounds().size().y]);
        let plate = text.bounds().grown(10.0);
        self.scene
            .rect(Rect::centered(plate.center(), plate.size() + vec2(24.0, 0.0)), self.paper.faded(0.7 * opacity));
        self.scene.text(text);
    }

    /// An arrow at the screen's edge, if `spot` is beyond it.
    fn point(&mut self, view: &View, spot: Spot, size: f32, color: Color) {
        let (offset, room) = ((view.to_pixels(spot) / view.window - 0.5) * self.size, self.size / 2.0 - POINTER_MARGIN);
        let beyond = (offset / room).abs().max_element();
        let opacity = ((beyond - 1.05) * 6.0).clamp(0.0, 1.0) * (1.2 - 0.1 * beyond).clamp(0.5, 1.0);
        let at = self.size / 2.0 + offset / beyond.max(1.0);
        self.scene.draw(&*ARROW).at(at).scale(size).rotate(offset.to_angle()).tint(color.faded(opacity));
    }

    pub fn status(&mut self, view: &View) {
        let (world, level, fade) = (view.world, view.level, view.world.fade.powi(4));
        let (power, collage) = (world.collage.power, &world.collage);
        let (good, bad) = (level.look.umbilical[1].faded(fade), Color::hex(0xff4d6d).faded(fade));
        let (left, right, bottom) = (56.0, self.size.x - 56.0, self.size.y - 56.0);

        self.write(&level.name, [left, 56.0], 22.0, Align::Left, fade);
        let count = format!("{} of {} pieces", collage.members().count(), collage.pieces.len());
        self.write(&count, [left, 82.0], 14.0, Align::Left, 0.7 * fade);
        let meters = [("Symmetry", power.symmetry), ("Far", power.far), ("Close", power.close)];
        for (row, (name, share)) in meters.into_iter().enumerate() {
            let y = bottom - 20.0 * row as f32;
            self.write(name, [left, y], 13.0, Align::Left, 0.7 * fade);
            self.scene.meter(vec2(left + 78.0, y), 110.0, share, good);
        }
        for piece in collage.pieces.iter().filter(|piece| !piece.is_member()) {
            self.point(view, piece.spot, 7.0, self.ink.faded(0.8 * fade));
        }
        if let Some(boss) = world.seen_boss() {
            self.point(view, boss.spot, 14.0, bad);
            self.write("Boss", [right - 200.0, bottom], 13.0, Align::Left, 0.7 * fade);
            self.scene.meter(vec2(right - 160.0, bottom), 160.0, boss.health, bad);
        }
        if let Some(portal) = &world.portal {
            self.point(view, portal.spot, 16.0, good);
        }
        if world.boss.is_some() || world.portal.is_some() {
            self.write(&clock(world.seconds()), [right, 56.0], 18.0, Align::Right, 0.7 * fade);
        }
    }
}
