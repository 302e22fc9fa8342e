//! `vecmorph view`: a gallery to scrub, play, pan and zoom.

pub mod gallery;
mod sound;
pub mod swarm;
mod widgets;

use std::fmt::Write;

use gallery::Exhibit;
use sound::Follower;
use swarm::{Swarm, back_and_forth};
use vecmorph::prelude::*;
use widgets::{BAR, Bar};

use crate::{args, names};

/// For the parameter to run from 0 to 1, when playing and under an arrow key.
const SWEEP_SECONDS: f32 = 2.0;
/// A press that moves less than this many pixels is a click.
const CLICK_SLOP: f32 = 4.0;

pub fn run(args: args::View) -> Result<()> {
    let mut app = App::with_options("vecmorph", args.options);
    let mut exhibits = Vec::new();
    for path in &args.shapes {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        exhibits.push(if path.exists() {
            Exhibit::new(&name, app.load_shape(path)?)
        } else {
            Exhibit::fixed(&name, names::shape(path)?)
        });
    }
    for exhibit in &exhibits {
        // A sound is read when it is first heard, but all its files must count as inputs before the run.
        exhibit.morph.get().shape().sound.as_ref().map(Sound::find);
    }
    let exhibits = if exhibits.is_empty() { gallery::builtin() } else { exhibits };
    app.play(&mut Viewer {
        sound: Follower::default(),
        focus: (exhibits.len() == 1).then_some(0),
        exhibits,
        swarm_size: args.swarm,
        swarm: None,
        phase: 0.0,
        playing: true,
        seconds: 0.0,
        camera: Camera::default(),
        drag: None,
        hovered: None,
        label: String::new(),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    Scrub,
    /// With how far the pointer has travelled.
    Pan(f32),
}

struct Viewer {
    exhibits: Vec<Exhibit>,
    /// The exhibit shown alone, if any.
    focus: Option<usize>,
    hovered: Option<usize>,
    sound: Follower,
    swarm_size: Option<usize>,
    swarm: Option<Swarm>,
    /// The parameter, before it is folded back and forth.
    phase: f32,
    playing: bool,
    /// Time spent playing.
    seconds: f32,
    camera: Camera,
    drag: Option<Drag>,
    label: String,
}

/// The window above the bar.
fn stage(size: Vec2) -> Rect {
    Rect::new(0.0, 0.0, size.x, (size.y - BAR).max(1.0))
}

impl Viewer {
    fn show(&mut self, focus: Option<usize>) {
        (self.focus, self.camera) = (focus, Camera::default());
    }

    fn scrub_to(&mut self, at: f32) {
        (self.phase, self.playing) = (at.clamp(0.0, 1.0), false);
    }

    /// The camera looks at the middle of the window from `self.camera.center` off.
    fn camera(&self, window: Vec2) -> Camera {
        Camera { center: self.camera.center + window / 2.0, ..self.camera }
    }

    fn zoom(&mut self, window: Vec2, about: Vec2, doublings: f32) {
        if doublings != 0.0 {
            self.camera.zoom_about(window, about, (self.camera.zoom * doublings.exp2()).clamp(0.05, 2000.0));
        }
    }

    fn use_mouse(&mut self, input: &Input) {
        let bar = Bar(input.size);
        let on_bar = bar.area().contains(input.pointer);
        let pointer = self.camera(input.size).to_world(input.size, input.pointer);
        let hovered =
            gallery::cells(self.exhibits.len(), stage(input.size).grown(-12.0)).position(|cell| cell.contains(pointer));
        // Until the pointer first moves, nobody is pointing at anything.
        self.hovered = hovered
            .filter(|_| !on_bar && self.focus.is_none() && (self.hovered.is_some() || input.motion != Vec2::ZERO));
        if input.pressed(Key::MouseLeft) && bar.button().contains(input.pointer) {
            self.playing = !self.playing;
        } else if input.pressed(Key::MouseLeft) {
            self.drag = Some(if on_bar { Drag::Scrub } else { Drag::Pan(0.0) });
        } else if let Some(Drag::Pan(travel)) = &mut self.drag {
            *travel += input.motion.length();
            self.camera.pan(input.size, input.motion);
        }
        if self.drag == Some(Drag::Scrub) {
            self.scrub_to(bar.parameter_at(input.pointer));
        }
        if !input.held(Key::MouseLeft)
            && let Some(Drag::Pan(..CLICK_SLOP)) = self.drag.take()
            && self.focus.is_none()
            && self.swarm.is_none()
        {
            self.show(hovered);
        }
        self.zoom(input.size, input.pointer, 0.25 * input.scroll);
    }

    fn use_keys(&mut self, tick: &mut Tick) {
        let (input, count) = (tick.input, self.exhibits.len());
        let slow = if input.held(Key::ShiftLeft) || input.held(Key::ShiftRight) { 0.1 } else { 1.0 };
        match input.axis(Key::Left, Key::Right) {
            0.0 => self.playing ^= input.pressed(Key::Space),
            direction => self.scrub_to(back_and_forth(self.phase) + direction * slow * tick.dt / SWEEP_SECONDS),
        }
        for (key, at) in [(Key::Home, 0.0), (Key::End, 1.0)] {
            if input.pressed(key) {
                self.scrub_to(at);
            }
        }
        for (key, step, first) in [(Key::Down, 1, 0), (Key::Tab, 1, 0), (Key::Up, count - 1, count - 1)] {
            if input.pressed(key) {
                self.show(Some(self.focus.map_or(first, |focus| (focus + step) % count)));
            }
        }
        self.exhibits.iter_mut().for_each(|exhibit| exhibit.shows_borders ^= input.pressed(Key::B));
        self.zoom(input.size, stage(input.size).center(), 2.0 * tick.dt * input.axis(Key::Minus, Key::Equal));
        if input.pressed(Key::F) || input.pressed(Key::Digit0) {
            self.show(self.focus);
        }
        if input.pressed(Key::Escape) && self.focus.is_some() && count > 1 {
            self.show(None);
        } else if input.pressed(Key::Escape) || input.pressed(Key::Q) {
            tick.quit();
        }
    }

    fn hint(&self) -> &'static str {
        match (self.focus, self.exhibits.len()) {
            (None, _) if self.swarm.is_none() => {
                "Click a shape to open it     Space play     ← → scrub     Drag to pan     Scroll to zoom     F fit     B borders     Q quit"
            }
            (Some(_), 2..) => {
                "Esc all shapes     ↑ ↓ next shape     Space play     ← → scrub     Drag to pan     Scroll to zoom     F fit     B borders"
            }
            _ => "Space play     ← → scrub     Drag to pan     Scroll to zoom     F fit     B borders     Q quit",
        }
    }
}

impl Game for Viewer {
    fn update(&mut self, tick: &mut Tick) {
        if let Some(count) = self.swarm_size.take() {
            self.swarm = Some(Swarm::new(count, tick.random));
        }
        self.exhibits.iter_mut().for_each(Exhibit::refresh);
        self.use_mouse(tick.input);
        self.use_keys(tick);
        tick.set_parameter(back_and_forth(self.phase));
        let heard = self.focus.filter(|_| self.swarm.is_none()).map(|focus| self.exhibits[focus].morph.get());
        self.sound.follow(
            tick,
            heard.as_ref().and_then(|morph| morph.shape().sound.as_ref()),
            back_and_forth(self.phase),
        );
        if self.playing {
            self.seconds += tick.dt;
            self.phase = (self.phase + tick.dt / SWEEP_SECONDS) % 2.0;
            for exhibit in &mut self.exhibits {
                exhibit.spin.advance(&exhibit.morph.get(), back_and_forth(self.phase), tick.dt);
            }
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        let (scene, stage) = (&mut *frame.scene, stage(frame.size));
        let ahead = if self.playing { frame.between / 60.0 } else { 0.0 };
        let phase = self.phase + ahead / SWEEP_SECONDS;
        let at = back_and_forth(phase);
        let shown = self.focus.map_or(&self.exhibits[..], |focus| &self.exhibits[focus..=focus]);
        self.label.clear();
        scene.background =
            if self.swarm.is_some() { gallery::shared_backdrop(shown) } else { gallery::backdrop(shown) };
        scene.set_view(self.camera(frame.size).to_pixels(frame.size));
        match (&self.swarm, self.focus) {
            (Some(swarm), _) => {
                swarm.draw(scene, shown, stage, phase, self.seconds + ahead);
                let _ = write!(self.label, "{} instances", swarm.len());
                frame.frame_ms.map(|ms| write!(self.label, "     {ms:.1} ms a frame"));
            }
            (None, Some(_)) => {
                shown[0].draw(scene, stage.grown(-0.08 * stage.size().min_element()), at);
                self.label.push_str(&shown[0].name);
                self.label.push_str(&self.sound.hint());
            }
            (None, None) => gallery::draw(scene, shown, stage.grown(-12.0), at, self.hovered),
        }

        scene.start_hud();
        scene.set_view(Affine2::IDENTITY);
        widgets::caption(scene, &self.label);
        let morph = self.focus.map(|focus| self.exhibits[focus].morph.get());
        let anchors = morph.iter().flat_map(|morph| morph.shape().points.points()).map(|point| point.at);
        Bar(frame.size).draw(scene, at, anchors, self.playing, self.hint());
    }
}
