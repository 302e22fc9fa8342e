//! The viewer's bar, buttons and sliders, drawn as shapes like everything else.

use std::sync::LazyLock;

use vecmorph::prelude::*;

pub const INK: Color = Color::hex(0xeef1ff);
pub const DIM: Color = Color::hex(0x8b92b3);
pub const ACCENT: Color = Color::hex(0xff5fa2);
pub const PLATE: Color = Color::hex(0x161a2e);
/// The height of the strip at the bottom.
pub const BAR: f32 = 64.0;

static PLAY: LazyLock<Morph> = LazyLock::new(|| Morph::silhouette("M-5 -7L7 0L-5 7Z").expect("the path is valid"));
static PAUSE: LazyLock<Morph> =
    LazyLock::new(|| Morph::silhouette("M-6 -7h4v14h-4ZM2 -7h4v14h-4Z").expect("the path is valid"));

/// The colours of what the viewer draws straight onto a backdrop.
pub struct Palette {
    pub ink: Color,
    pub dim: Color,
    pub borders: Color,
}

impl Palette {
    pub fn on(backdrop: Color) -> Self {
        let (black, dark_green) = (Color::hex(0x07080f), Color::hex(0x00451f));
        match backdrop.to_array()[1] {
            ..0.3 => Self { ink: INK, dim: DIM, borders: Color::hex(0x5eff9e) },
            0.3..0.7 => Self { ink: black, dim: black, borders: dark_green },
            _ => Self { ink: black, dim: Color::hex(0x565c78), borders: Color::hex(0x008a3e) },
        }
    }
}

/// Writes in the top left corner, on a plate, since a shape may be panned under it.
pub fn caption(scene: &mut Scene, text: &str) {
    if !text.is_empty() {
        let text = Text::new(text).at([24.0, 28.0]).color(Palette::on(scene.background).ink);
        scene.rect(text.bounds().grown(8.0), scene.background.faded(0.85));
        scene.text(text);
    }
}

/// Shows what a press would do.
pub fn play_button(scene: &mut Scene, place: Rect, is_playing: bool, color: Color) {
    scene.draw(if is_playing { &*PAUSE } else { &*PLAY }).at(place.center()).scale(place.size().y / 32.0).tint(color);
}

/// A value from 0 to 1 along this track.
#[derive(Clone, Copy)]
pub struct Slider(pub Rect);

impl Slider {
    pub fn value_at(self, pointer: Vec2) -> f32 {
        ((pointer.x - self.0.min.x) / self.0.size().x.max(1.0)).clamp(0.0, 1.0)
    }

    pub fn draw(self, scene: &mut Scene, value: f32, anchors: impl IntoIterator<Item = f32>) {
        let Self(track) = self;
        let place = |at: f32| vec2(track.min.x + at * track.size().x, track.center().y);
        scene.rect(track, DIM.faded(0.4));
        scene.rect(Rect { max: vec2(place(value).x, track.max.y), ..track }, ACCENT);
        for anchor in anchors {
            scene.disc(place(anchor), 3.5, DIM);
        }
        scene.disc(place(value), 7.0, INK);
    }

    /// Writes `value` to two places, ending `at`.
    pub fn write(scene: &mut Scene, value: f32, at: Vec2, size: f32, color: Color) {
        let hundredths = (value * 100.0).round() as u8;
        let digits = [b'0' + hundredths / 100, b'.', b'0' + hundredths / 10 % 10, b'0' + hundredths % 10];
        scene.text(
            Text::new(str::from_utf8(&digits).unwrap_or_default()).at(at).size(size).align(Align::Right).color(color),
        );
    }
}

/// The strip along the bottom of a window of the given size. It is dark on every backdrop.
pub struct Bar(pub Vec2);

impl Bar {
    pub fn area(&self) -> Rect {
        Rect::new(0.0, self.0.y - BAR, self.0.x, BAR)
    }

    pub fn button(&self) -> Rect {
        Rect::centered(vec2(32.0, self.0.y - BAR + 22.0), Vec2::splat(32.0))
    }

    pub fn slider(&self) -> Slider {
        Slider(Rect::new(64.0, self.0.y - BAR + 21.0, (self.0.x - 144.0).max(1.0), 2.0))
    }

    pub fn draw(&self, scene: &mut Scene, at: f32, anchors: impl Iterator<Item = f32>, playing: bool, hint: &str) {
        scene.rect(self.area(), PLATE);
        play_button(scene, self.button(), playing, INK);
        self.slider().draw(scene, at, anchors);
        Slider::write(scene, at, vec2(self.0.x - 24.0, self.slider().0.center().y), 15.0, INK);
        scene.text(Text::new(hint).at([self.0.x / 2.0, self.0.y - 17.0]).size(12.5).align(Align::Center).color(DIM));
    }
}
