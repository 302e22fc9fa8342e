//! `vecmorph play`: the collage game.

mod args;
mod autopilot;
pub mod campaign;
mod controls;
mod draw;
mod hints;
mod hud;
pub mod level;
mod menu;
mod progress;
mod round;
mod sound;
#[cfg(test)]
mod tests;
mod world;

pub use args::Args;
use campaign::Entry;
use hints::Hints;
use hud::{Pen, clock};
use menu::{Item, Menu};
use progress::{FULL_VOLUME, Progress};
use round::{Mode, Round};
use vecmorph::prelude::*;
use world::{DT, Event, TICKS_PER_SECOND};

const TITLE: &str = "Collage";
const KEYS: &str = "↑ ↓ fly     ← → turn     S F slide     Space fire     D pick up, drop\nP pause     Q quit     After Jason Rohrer's Transcend";
const NOTICE_SECONDS: f32 = 5.0;
/// The autopilot behind the title is heard this loud.
const ATTRACT_VOLUME: f32 = 0.5;

/// Gives the number of levels won, after a headless run.
pub fn run(args: Args) -> Result<Option<u32>> {
    if let Some(folder) = &args.copy_levels {
        return campaign::copy_built_in(folder).map(|()| None);
    }
    let (is_headless, is_replay) = (args.options.headless, args.options.replay.is_some());
    let is_repeatable = is_replay || args.options.record.is_some();
    let mut app = App::with_options("vecmorph: Collage", args.options).ticks_per_second(TICKS_PER_SECOND);
    let levels = args.levels.as_ref().map_or_else(campaign::built_in, |path| campaign::at(path, &mut app.watcher))?;
    if args.level.is_some_and(|level| level > levels.len()) {
        clap::Error::raw(clap::error::ErrorKind::InvalidValue, format!("--level must be from 1 to {}\n", levels.len()))
            .exit();
    }
    let progress = Progress::open(Progress::usual_file().filter(|_| !is_headless && !is_replay));
    let first_mode = match args.levels.is_some() || args.level.is_some() {
        _ if args.autopilot => Mode::Autopilot,
        _ if args.calm => Mode::Calm,
        true => Mode::Player,
        false => Mode::Attract,
    };
    // A recording must not depend on what was saved where it was made.
    let resumes = first_mode == Mode::Attract && !is_repeatable;
    let first_unwon = levels.iter().position(|entry| !progress.saved.best_seconds.contains_key(&entry.id));
    let selected = args.level.map(|level| level - 1).or(first_unwon.filter(|_| resumes)).unwrap_or(0);

    let mut game = Play::new(levels, progress, first_mode, selected);
    app.play(&mut game)?;
    Ok(is_headless.then_some(game.levels_won))
}

struct Play {
    levels: Vec<Entry>,
    progress: Progress,
    first_mode: Mode,
    /// Made in the first tick, from the app's random numbers.
    round: Option<Round>,
    menu: Option<Menu>,
    selected: usize,
    levels_won: u32,
    hints: Hints,
    /// With the seconds that it has left.
    notice: (String, f32),
    is_on_pad: bool,
    bloom: Effect,
}

impl Play {
    fn new(levels: Vec<Entry>, progress: Progress, first_mode: Mode, selected: usize) -> Self {
        Self {
            round: None,
            menu: (first_mode == Mode::Attract).then(|| Menu::new(false)),
            levels_won: 0,
            hints: Hints::default(),
            notice: Default::default(),
            is_on_pad: false,
            bloom: Effect::bloom(),
            levels,
            progress,
            first_mode,
            selected,
        }
    }

    fn start(&mut self, mode: Mode, index: usize, tick: &mut Tick) -> Round {
        self.selected = if mode == Mode::Attract { self.selected } else { index };
        Round::new(mode, index, &self.levels[index].level, tick.audio, tick.random)
    }

    fn tell(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(news) if news.is_empty() => {}
            Ok(news) => self.notice = (news, NOTICE_SECONDS),
            Err(error) => self.notice = (error.to_string(), 2.0 * NOTICE_SECONDS),
        }
    }

    fn change_settings(&mut self, change: impl Fn(&mut progress::Saved)) {
        let outcome = self.progress.change(change);
        self.tell(outcome.map(|()| String::new()));
    }

    fn note_fullscreen(&mut self) {
        let is_wanted = !self.progress.saved.fullscreen;
        self.change_settings(|saved| saved.fullscreen = is_wanted);
    }

    fn obey(&mut self, item: Item, side: i8, round: &mut Round, tick: &mut Tick) {
        match item {
            Item::Resume => self.menu = None,
            Item::Play | Item::Compose => {
                *round = self.start(if item == Item::Play { Mode::Player } else { Mode::Calm }, self.selected, tick);
                self.menu = None;
            }
            Item::Level => {
                self.selected = (self.selected + if side < 0 { self.levels.len() - 1 } else { 1 }) % self.levels.len();
                if round.mode == Mode::Attract {
                    *round = self.start(Mode::Attract, self.selected, tick);
                    round.world.fade = 0.9;
                }
            }
            Item::Volume => {
                let now = self.progress.saved.volume;
                let volume = if side == 0 { (now + 1) % (FULL_VOLUME + 1) } else { now.saturating_add_signed(side) };
                self.change_settings(|saved| saved.volume = volume.min(FULL_VOLUME));
            }
            Item::Fullscreen => {
                tick.toggle_fullscreen();
                self.note_fullscreen();
            }
            Item::Quit => tick.quit(),
        }
    }

    fn win(&mut self, round: &Round) {
        self.levels_won += u32::from(round.mode != Mode::Attract);
        if round.mode == Mode::Player {
            let (id, seconds) = (&self.levels[round.index].id, round.world.seconds());
            let is_record = self.progress.saved.best_seconds.get(id).is_some_and(|best| seconds < *best);
            let is_last = round.index + 1 == self.levels.len() && round.index > 0;
            let news = format!(
                "{} won in {}{}{}",
                round.level.name,
                clock(seconds),
                if is_record { ", your best yet" } else { "" },
                if is_last { ". That was the last level" } else { "" },
            );
            let outcome = self.progress.record_win(id, seconds);
            self.tell(outcome.map(|()| news));
        }
    }

    fn step(&mut self, round: &mut Round, tick: &mut Tick) {
        round.step(tick.input, tick.random);
        // Loudness is heard about as the square root of the amplitude.
        let volume = (f32::from(self.progress.saved.volume) / f32::from(FULL_VOLUME)).powi(2);
        let volume = volume * if round.mode == Mode::Attract { ATTRACT_VOLUME } else { 1.0 };
        round.soundtrack.follow(&round.world, &round.level, tick.audio, volume);
        if matches!(round.mode, Mode::Player | Mode::Calm) {
            self.hints.follow(&round.world, &round.level, round.index == 0);
        }
        if round.mode == Mode::Calm && tick.input.pressed_any([Key::W, Key::PadNorth]) {
            self.tell(save_loop(round));
        }
        if round.world.events.contains(&Event::EnteredPortal) {
            self.win(round);
        }
        if round.world.is_over() {
            *round = self.start(round.mode, (round.index + 1) % self.levels.len(), tick);
        }
    }

    fn value(&self, item: Item) -> String {
        let (saved, entry) = (&self.progress.saved, &self.levels[self.selected]);
        match item {
            Item::Level => {
                let best = saved.best_seconds.get(&entry.id).map(|best| format!("   best {}", clock(*best)));
                format!(
                    "{} of {}   {}{}",
                    self.selected + 1,
                    self.levels.len(),
                    entry.level.get().name,
                    best.unwrap_or_default()
                )
            }
            Item::Volume => saved.volume.to_string(),
            Item::Fullscreen => if saved.fullscreen { "on" } else { "off" }.into(),
            _ => String::new(),
        }
    }
}

/// Writes a new file in the working folder.
fn save_loop(round: &Round) -> Result<String> {
    let mut names = (1..).map(|number: u32| std::path::PathBuf::from(format!("collage-{number}.wav")));
    let path = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    round.soundtrack.save_loop(&round.world, &round.level, &path)?;
    Ok(format!("Saved {}", std::path::absolute(&path).unwrap_or(path).display()))
}

impl Game for Play {
    fn update(&mut self, tick: &mut Tick) {
        let input = tick.input;
        let mut round = self.round.take().unwrap_or_else(|| {
            if self.progress.saved.fullscreen {
                tick.toggle_fullscreen();
            }
            self.start(self.first_mode, self.selected, tick)
        });
        round.refresh(tick.audio, tick.random);
        self.notice.1 -= DT;
        let last_key = input.changes().last().map(|(key, _)| key.name().starts_with("Pad"));
        self.is_on_pad = input.left_stick.length() > 0.5 || last_key.unwrap_or(self.is_on_pad);

        if input.pressed(Key::F11) {
            self.note_fullscreen();
        }
        if input.pressed(Key::Q) {
            tick.quit();
        }
        let was_in_menu = self.menu.is_some();
        if round.mode != Mode::Attract && input.pressed_any([Key::P, Key::Escape, Key::PadStart]) {
            self.menu = (!was_in_menu).then(|| Menu::new(true));
        } else if let Some((item, side)) = self.menu.as_mut().and_then(|menu| menu.act(input)) {
            self.obey(item, side, &mut round, tick);
        }
        if round.mode == Mode::Attract || !was_in_menu && self.menu.is_none() {
            self.step(&mut round, tick);
        } else {
            round.soundtrack.rest(&round.world);
        }
        self.round = Some(round);
    }

    fn draw(&mut self, frame: &mut Frame) {
        let Some(round) = &self.round else { return };
        let is_paused = self.menu.is_some() && round.mode != Mode::Attract;
        let view = round.draw(frame.scene, frame.size, if is_paused { 1.0 } else { frame.between });
        let glow = round.level.look.glow;
        frame.effects.extend((glow > 0.0).then(|| self.bloom.clone().strength(glow)));

        let mut pen = Pen::new(frame.scene, frame.size);
        match &self.menu {
            Some(menu) => menu.draw(&mut pen, if is_paused { "Paused" } else { TITLE }, KEYS, |item| self.value(item)),
            None => pen.status(&view),
        }
        if self.notice.1 > 0.0 {
            pen.caption(&self.notice.0, self.notice.1.min(1.0));
        } else if let Some(hint) = self.hints.shown.filter(|_| self.menu.is_none()) {
            pen.caption(hint.words(self.is_on_pad), self.hints.opacity);
        }
    }
}
