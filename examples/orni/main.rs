//! Orni: an arcade game for one or two, with a title in perspective.
//!
//! `cargo run --release --example orni`

mod art;
mod rules;
mod show;
#[cfg(test)]
mod tests;
mod title;

use art::Art;
use rules::{Controls, World};
use show::Show;
use title::Title;
use vecmorph::prelude::*;

/// The logical screen, which is fitted to any window.
pub const SCREEN: Rect = Rect { min: Vec2::ZERO, max: vec2(640.0, 480.0) };
const SMALLEST_WINDOW: Vec2 = vec2(320.0, 240.0);
const WINDOW_STEP: f32 = 100.0;

struct Keys {
    left: Key,
    right: Key,
    thrust: Key,
    fire: Key,
    start: Key,
}

/// By position, so that they lie under one hand on any layout.
const KEYS: [Keys; 2] = [
    Keys { left: Key::Left, right: Key::Right, thrust: Key::Up, fire: Key::Space, start: Key::Enter },
    Keys { left: Key::A, right: Key::D, thrust: Key::W, fire: Key::ShiftLeft, start: Key::Tab },
];

enum Screen {
    Title(Title),
    Play(Box<World>),
}

struct Orni {
    art: Art,
    screen: Screen,
    show: Show,
    best: u32,
}

impl Orni {
    fn new() -> Result<Self> {
        Ok(Self { art: Art::new()?, screen: Screen::Title(Title::default()), show: Show::default(), best: 0 })
    }
}

fn handle_window(tick: &mut Tick) {
    for (key, step) in [(Key::F1, -WINDOW_STEP), (Key::F2, WINDOW_STEP)] {
        if tick.input.pressed(key) {
            tick.resize_window((tick.input.size + step).max(SMALLEST_WINDOW));
        }
    }
    if tick.input.pressed(Key::F3) {
        tick.toggle_fullscreen();
    }
    if tick.input.pressed(Key::Escape) {
        tick.quit();
    }
}

impl Game for Orni {
    fn update(&mut self, tick: &mut Tick) {
        handle_window(tick);
        let input = tick.input.by_position();
        let controls = KEYS.map(|keys| Controls {
            turn: input.axis(keys.left, keys.right),
            thrusts: input.held(keys.thrust),
            fires: input.pressed(keys.fire),
            starts: input.pressed(keys.start),
        });
        match &mut self.screen {
            Screen::Title(title) => {
                let before = *title;
                title.step(controls.map(|controls| controls.starts || controls.fires));
                title.sound(&before, &self.art, tick.audio);
                if title.is_over() {
                    self.screen = Screen::Play(Box::new(World::new(title.joined)));
                }
            }
            Screen::Play(world) => {
                world.step(controls, &self.art, tick.random);
                self.show.follow(world, &self.art, tick.audio);
                self.best = world.players.iter().flatten().map(|player| player.score).fold(self.best, u32::max);
                if world.is_over() {
                    (self.screen, self.show) = (Screen::Title(Title::again()), Show::default());
                }
            }
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        let camera = Camera::showing(SCREEN);
        frame.scene.background = Color::BLACK;
        frame.scene.set_view(camera.to_pixels(frame.size));
        match &self.screen {
            Screen::Title(title) => title.draw(frame.scene, &self.art, self.best, frame.layout, frame.between),
            Screen::Play(world) => self.show.draw(frame.scene, world, &self.art, frame.between),
        }
        frame.scene.start_hud();
        frame.scene.letterbox(&camera, frame.size, Color::BLACK);
    }
}

fn set_up(mut app: App) -> App {
    app.add_effect(Effect::bloom().strength(2.2));
    app.size(640, 480)
}

fn main() -> Result<()> {
    set_up(App::new("Orni")).play(&mut Orni::new()?)
}
