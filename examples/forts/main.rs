//! Forts: build a fort from struts, power it, arm it, and destroy the other side's reactor.
//!
//! `cargo run --release --example forts [-- --mods FOLDER]`

mod art;
mod building;
mod combat;
mod data;
mod hand;
mod hud;
mod mods;
mod opponent;
mod physics;
mod show;
mod sounds;
#[cfg(test)]
mod tests;
mod world;

use std::path::PathBuf;
use std::sync::Arc;

use art::Art;
use clap::Parser;
use data::Data;
use hand::Hand;
use opponent::Opponent;
use show::Show;
use sounds::Sounds;
use vecmorph::app::Options;
use vecmorph::assets::Live;
use vecmorph::egui;
use vecmorph::prelude::*;
use vecmorph::source::Source;
use world::World;

/// An artillery game of structures that bend, burn and fall
#[derive(Parser)]
struct Args {
    /// Run the .lua files in this folder, and start again whenever one is saved
    #[arg(long, value_name = "FOLDER")]
    mods: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

struct Forts {
    files: Live<Arc<Data>>,
    /// What the files gave when they were last looked at. The world's own data may have been tuned since.
    loaded: Arc<Data>,
    world: World,
    opponent: Opponent,
    hand: Hand,
    art: Art,
    show: Show,
    sounds: Sounds,
    is_tuning: bool,
}

impl Forts {
    fn new(files: Live<Arc<Data>>) -> Result<Self> {
        let loaded = files.get();
        Ok(Self {
            world: World::new(Data::clone(&loaded)),
            opponent: Opponent::default(),
            hand: Hand::new(&loaded),
            art: Art::new()?,
            show: Show::new(&loaded)?,
            sounds: Sounds::new()?,
            is_tuning: false,
            files,
            loaded,
        })
    }

    fn restart(&mut self, data: Data) {
        self.show = Show::new(&data).expect("its art has loaded before");
        (self.hand, self.opponent, self.world) = (Hand::new(&data), Opponent::default(), World::new(data));
    }
}

fn tune(ui: &mut egui::Ui, data: &mut Data) {
    egui::Window::new("Constants").default_pos([260.0, 90.0]).vscroll(true).default_height(400.0).show(
        ui.ctx(),
        |ui| {
            for (path, knobs) in data.knobs() {
                egui::CollapsingHeader::new(&path).default_open(path == "rules").show(ui, |ui| {
                    for (name, number, range) in knobs {
                        let is_wide = *range.start() >= 0.0;
                        ui.add(
                            egui::Slider::new(number, range).logarithmic(is_wide).smallest_positive(0.01).text(name),
                        );
                    }
                });
            }
        },
    );
}

impl Game for Forts {
    fn update(&mut self, tick: &mut Tick) {
        let saved = self.files.get();
        if !Arc::ptr_eq(&saved, &self.loaded) {
            self.restart(Data::clone(&saved));
            self.loaded = saved;
        } else if tick.input.pressed(Key::R) {
            self.restart(self.world.data.clone());
        }
        if tick.input.pressed(Key::Q) {
            tick.quit();
        }
        self.is_tuning ^= tick.input.pressed(Key::T);
        if self.is_tuning {
            tick.overlay(|ui| tune(ui, &mut self.world.data));
        }
        self.world.events.clear();
        self.hand.act(tick.input, &mut self.world);
        if self.world.loser.is_none() {
            self.opponent.play(&mut self.world, tick.random);
        }
        self.world.step();
        self.show.follow(&self.world);
        self.sounds.follow(&self.world, &self.hand.camera, tick.audio);
    }

    fn draw(&mut self, frame: &mut Frame) {
        frame.scene.set_view(self.hand.camera.shaken(self.show.shake.min(25.0), frame.seconds).to_pixels(frame.size));
        frame.scene.background = Color::hex(0x12102b);
        self.show.draw(frame.scene, &self.world, &self.art, frame.seconds);
        let truce_seconds =
            if self.opponent.is_provoked { 0.0 } else { self.world.data.rules.truce_seconds - self.world.seconds };
        hud::draw(frame.scene, &self.world, &self.hand, &self.art, frame.layout, frame.size, truce_seconds);
    }
}

fn main() -> Result<()> {
    let Args { mods, options } = Args::parse();
    let mut app = App::with_options("Forts", options);
    let files = match mods {
        Some(folder) => app.watcher.load(&folder, |folder, _| {
            mods::load(mods::in_folder(folder)?.iter().map(Source::read).collect::<Result<_>>()?).map(Arc::new)
        })?,
        None => Live::fixed(Arc::new(mods::load(Vec::new())?)),
    };
    app.play(&mut Forts::new(files)?)
}
