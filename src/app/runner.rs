//! Steps a game through simulated time. It knows nothing of windows.

use super::game::{Frame, Game, NIGHT, Requests, Tick};
use super::replay::{Recorder, Replay};
use super::setup::App;
use super::timings::{Phase, Timings};
use super::video::VideoRecorder;
use crate::color::Color;
use crate::error::Result;
use crate::geom::{Affine2, Rect, UVec2, Vec2};
use crate::input::Input;
use crate::output::Shutdown;
use crate::render::{Backend, Effect, Gpu, Image, Moment};
use crate::scene::{Mark, Scene};
use crate::text::Text;

/// The most time that one frame catches up on. After a longer stall the game has simply paused.
const LONGEST_STEP: f64 = 0.25;
const MOST_ERROR_LINES: usize = 6;

/// The game comes last, so that any runner serves as one of `dyn Game`.
pub struct Runner<G: ?Sized> {
    pub app: App,
    /// What the user is doing. In a replay the game sees the recording instead.
    pub live: Input,
    pub finished: bool,
    pub scene: Scene,
    /// Whether the back end is still free to change for the sake of a material.
    pub may_take_gpu: bool,
    /// Of the last frame, in order.
    pub effects: Vec<Effect>,
    /// How far down an error reaches in the last frame.
    pub banner_px: f32,
    pub timings: Timings,
    pub requests: Requests,
    #[cfg(feature = "egui")]
    pub overlay: super::overlay::Overlay,
    pub recorder: Option<Recorder>,
    pub video: Option<VideoRecorder>,
    /// Lets a run that has something to save or print end in good order on Ctrl+C.
    shutdown: Option<Shutdown>,
    replay: Option<(Replay, Input)>,
    /// Where the last tick's drawing ends.
    mark: Mark,
    random: fastrand::Rng,
    ticks: u64,
    /// The tick at which to stop, if that is known.
    end: Option<u64>,
    /// Time that has passed and has not been simulated yet, in ticks.
    owed: f64,
    last_drawn: f64,
    pub game: G,
}

impl<G> Runner<G> {
    pub fn new(mut app: App, game: G) -> Result<Self> {
        let (mut live, mut scene, rate) = (Input::default(), Scene::new(), app.ticks_per_second);
        live.size = app.size.as_vec2();
        live.pointer = live.size / 2.0;
        scene.background = NIGHT;
        for name in app.options.post.clone() {
            app.load_effect(name)?;
        }
        let replay = app.options.replay.as_ref().map(|path| Replay::load(path, rate)).transpose()?;
        let seed = replay.as_ref().map(|replay| replay.header.seed).or(app.options.seed).unwrap_or_else(fresh_seed);
        // Everything has been read by now, so the run's inputs are known.
        app.options.check_outputs()?;
        let recorder = app.options.record.as_ref().map(|path| Recorder::new(path, seed, rate));
        let video = app.options.video.as_deref().map(VideoRecorder::new).transpose()?;
        app.audio_output.recorded = video.is_some().then(Vec::new);
        let asked = app.options.seconds.map(|seconds| (seconds * f64::from(rate)).round() as u64);
        Ok(Self {
            end: asked.or(replay.as_ref().map(|replay| replay.ticks)),
            replay: replay.map(|replay| (replay, live.clone())),
            random: fastrand::Rng::with_seed(seed),
            mark: scene.mark(),
            finished: false,
            may_take_gpu: matches!(app.backend(), Ok(Backend::Auto)),
            effects: Vec::new(),
            banner_px: 0.0,
            timings: Timings::new(app.options.timings),
            requests: Requests::default(),
            #[cfg(feature = "egui")]
            overlay: Default::default(),
            shutdown: (recorder.is_some() || video.is_some() || app.options.timings).then(Shutdown::listen),
            ticks: 0,
            owed: 1.0,
            last_drawn: 0.0,
            app,
            live,
            scene,
            game,
            recorder,
            video,
        })
    }
}

impl<G: Game + ?Sized> Runner<G> {
    fn input(&self) -> &Input {
        self.replay.as_ref().map_or(&self.live, |(_, input)| input)
    }

    /// The size of the window, as the game sees it.
    pub fn seen_size(&self) -> Vec2 {
        self.input().size.max(Vec2::ONE)
    }

    /// How many pixels of a picture of `size` make one that the game sees.
    pub fn pixel_scale(&self, size: UVec2) -> f32 {
        (size.as_vec2() / self.seen_size()).min_element()
    }

    /// The simulated time until the run ends, if that is known.
    pub fn seconds_left(&self) -> Option<f64> {
        Some(self.end?.saturating_sub(self.ticks) as f64 / f64::from(self.app.ticks_per_second))
    }

    pub fn tick(&mut self) {
        let rate = f64::from(self.app.ticks_per_second);
        let input = match &mut self.replay {
            Some((replay, input)) => {
                replay.play(self.ticks, input);
                // The user can still leave.
                self.requests.quit |= self.live.pressed(crate::input::Key::Escape);
                self.live.end_tick();
                input
            }
            None => &mut self.live,
        };
        if let Some(recorder) = &mut self.recorder {
            recorder.add(input);
        }
        let started = self.timings.start();
        self.scene.clear();
        self.game.update(&mut Tick {
            #[cfg(feature = "egui")]
            input: &self.overlay.start_tick(input, self.ticks as f64 / rate),
            #[cfg(not(feature = "egui"))]
            input,
            scene: &mut self.scene,
            audio: self.app.audio(),
            random: &mut self.random,
            dt: rate.recip() as f32,
            index: self.ticks,
            requests: &mut self.requests,
            #[cfg(feature = "egui")]
            overlay: &mut self.overlay,
        });
        self.timings.add(Phase::Update, started);
        input.end_tick();
        self.ticks += 1;
        if let Some(size) = self.requests.size.take_if(|_| self.app.options.headless) {
            self.live.size = size;
        }
        self.finished |= self.requests.quit
            || self.end.is_some_and(|end| self.ticks >= end)
            || self.shutdown.as_ref().is_some_and(Shutdown::is_requested);
        self.app.audio_output.advance(rate.recip(), self.app.options.mute || self.app.options.headless);
        self.mark = self.scene.mark();
    }

    /// Runs the ticks that `seconds` of real time call for. A video gets every one of its frames
    /// instead, however long they take.
    pub fn advance(&mut self, seconds: f64) {
        let seconds = self.video.as_ref().map_or(seconds, VideoRecorder::next_step);
        self.owed += seconds.min(LONGEST_STEP) * f64::from(self.app.ticks_per_second);
        while self.owed >= 1.0 && !self.finished {
            self.owed -= 1.0;
            self.tick();
        }
    }

    /// Completes the scene for a frame.
    pub fn draw(&mut self, frame_ms: Option<f32>, gpu: Option<&Gpu>) -> Moment {
        let (size, between) = (self.seen_size(), self.owed.min(1.0));
        let time = (self.ticks as f64 - 1.0 + between) / f64::from(self.app.ticks_per_second);
        let started = self.timings.start();
        self.scene.rewind(self.mark);
        self.effects.clear();
        let (scene, audio, seconds) = (&mut self.scene, self.app.audio(), time as f32);
        self.game.draw(&mut Frame {
            scene,
            effects: &mut self.effects,
            audio,
            layout: &self.replay.as_ref().map_or(&self.live, |(_, input)| input).layout,
            size,
            between: between as f32,
            seconds,
            frame_ms,
            gpu,
        });
        self.effects.extend(self.app.effects.iter().map(|effect| effect.get()));
        self.effects.iter_mut().for_each(|effect| effect.adopt(&self.scene.uniforms));
        self.timings.add(Phase::Scene, started);
        self.banner_px = self.app.watcher.error().map_or(0.0, |error| show_error(&mut self.scene, size.x, &error));
        self.scene.moment = Moment {
            time: seconds,
            dt: (time - std::mem::replace(&mut self.last_drawn, time)) as f32,
            parameter: self.requests.parameter,
            pointer: self.input().pointer / size,
            level: self.app.audio().level(),
        };
        self.scene.moment
    }

    /// Whether the frame that was last completed calls for a move to the GPU back end.
    pub fn wants_gpu(&self) -> bool {
        self.may_take_gpu && self.scene.has_materials()
    }

    /// Adds the frame that has just been painted to the video, if there is one.
    pub fn add_to_video(&mut self, picture: impl FnOnce() -> Result<Image>) -> Result<()> {
        let (Some(video), Some(sound)) = (&mut self.video, &mut self.app.audio_output.recorded) else { return Ok(()) };
        video.add(picture()?, &std::mem::take(sound))
    }

    /// Saves the recording and the video, and prints the timings, if they were asked for.
    pub fn finish(&mut self) -> Result<()> {
        self.timings.print();
        let recorded = self.recorder.as_mut().map_or(Ok(()), Recorder::save);
        self.video.take().map_or(Ok(()), VideoRecorder::save).and(recorded)
    }
}

fn fresh_seed() -> u64 {
    #[cfg(on_page)]
    fastrand::seed(crate::page::random().to_bits());
    fastrand::u32(..).into()
}

/// Why a file did not reload, across the top of the window. Gives its height.
fn show_error(scene: &mut Scene, width: f32, message: &str) -> f32 {
    let end = message.match_indices('\n').nth(MOST_ERROR_LINES - 1).map_or(message.len(), |(index, _)| index);
    let text = Text::new(&message[..end]).at([24.0, 24.0]).size(15.0).wrap(width - 48.0);
    scene.start_hud();
    scene.clear_material();
    scene.set_view(Affine2::IDENTITY);
    let height = text.bounds().max.y + 14.0;
    scene.rect(Rect::new(0.0, 0.0, width, height), Color::hex(0x8c1d3f).faded(0.95));
    scene.text(text);
    height
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::{Options, Sketch};

    #[test]
    fn a_game_sees_the_same_ticks_at_any_frame_rate() {
        let [slow, fast] = [23.0, 240.0].map(|frames_per_second: f64| {
            let mut seen = Vec::new();
            let mut game = Sketch(|tick: &mut Tick| seen.push((tick.index, tick.dt, tick.random.u64(..))));
            let options = Options { seed: Some(1), seconds: Some(2.0), ..Options::default() };
            let mut runner = Runner::new(App::with_options("", options), &mut game).unwrap();
            while !runner.finished {
                runner.advance(frames_per_second.recip());
                runner.draw(None, None);
            }
            seen
        });
        assert!(slow.len() == 120 && slow == fast);
    }
}
