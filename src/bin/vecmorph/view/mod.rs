//! `vecmorph view`: a gallery to scrub, play, pan and zoom.

pub mod gallery;
mod knobs;
mod panel;
mod player;
mod sound;
pub mod swarm;
mod widgets;

use std::fmt::Write;
use std::path::Path;

use gallery::Exhibit;
use knobs::Knobs;
use panel::{Control, Panel};
use player::Player;
use sound::Follower;
use swarm::{Swarm, back_and_forth};
use vecmorph::assets::Live;
use vecmorph::error::Diagnostic;
use vecmorph::prelude::*;
use vecmorph::shape::Play;
use widgets::{BAR, Bar};

use crate::args;
use crate::posing::Posing;

/// For the parameter to run from 0 to 1, when playing and under an arrow key.
const SWEEP_SECONDS: f32 = 2.0;
/// A press that moves less than this many pixels is a click.
const CLICK_SLOP: f32 = 4.0;
const PIXELS_A_LINE: f32 = 40.0;

pub fn run(mut args: args::View) -> Result<()> {
    let effects = std::mem::take(&mut args.options.post);
    let mut app = App::with_options("vecmorph", args.options);
    let effects = effects.iter().map(|name| app.load_effect(name)).collect::<Result<_>>()?;
    let material = args.material.map(|name| app.load_material(name)).transpose()?;
    let is_joined = args.join || args.length.is_some() || args.joining.is_given();
    let mut exhibits = Vec::new();
    for paths in args.shapes.chunks(if is_joined { usize::MAX } else { 1 }) {
        let name =
            Vec::from_iter(paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy())).join(", ");
        let (joining, own) = (args.joining.clone(), paths.to_vec());
        let load = move |path: &Path, _: &mut _| {
            let mut shape = joining.shape(&own, args.length)?;
            let t = &mut shape.parameters[0];
            if is_joined && t.play != Some(Play::Loop) {
                (t.seconds, t.play) =
                    (args.length.or(t.play.map(|_| t.seconds)).unwrap_or(SWEEP_SECONDS), Some(Play::Bounce));
            }
            let morph = Morph::new(shape);
            morph.check().map_err(|error| Diagnostic::new(path, error))?;
            morph.pair_all();
            Ok(morph)
        };
        exhibits.push(Exhibit::new(
            &name,
            match paths.iter().find(|path| path.exists()) {
                Some(path) if !is_joined && args.joining.color.is_none() => app.load_shape(path)?,
                Some(path) => app.watcher.load(path, load)?,
                None => Live::fixed(load(&paths[0], &mut Vec::new())?),
            },
        ));
    }
    for exhibit in &exhibits {
        // A sound is read when it is first heard, but all its files must count as inputs before the run.
        exhibit.file.get().shape().sound.as_ref().map(Sound::find);
    }
    let mut exhibits = if exhibits.is_empty() { gallery::builtin() } else { exhibits };
    exhibits.iter_mut().for_each(|exhibit| exhibit.material = material.clone());
    let mut viewer = Viewer::new(exhibits, args.posing, args.swarm)?;
    viewer.knobs.effects = effects;
    app.play(&mut viewer)
}

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    Scrub,
    Slide(Control),
    /// With how far the pointer has travelled.
    Pan(f32),
}

struct Viewer {
    exhibits: Vec<Exhibit>,
    /// One for each exhibit.
    players: Vec<Player>,
    posing: Posing,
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
    panel: Option<Panel>,
    knobs: Knobs,
    /// `None` until it first moves, since nobody is pointing at anything.
    pointer: Option<Vec2>,
}

/// The window above the bar.
fn stage(size: Vec2) -> Rect {
    Rect::new(0.0, 0.0, size.x, (size.y - BAR).max(1.0))
}

impl Viewer {
    fn new(mut exhibits: Vec<Exhibit>, posing: Posing, swarm_size: Option<usize>) -> Result<Self> {
        gallery::pose_all(&mut exhibits, &posing)?;
        let player =
            |Exhibit { pose, .. }: &Exhibit| Player::new(pose.morph(), posing.moved(pose.morph()).unwrap_or(0));
        let players: Vec<_> = exhibits.iter().map(player).collect();
        let is_held = |Player { pose, moved, .. }: &Player| {
            posing.held(pose.morph()).is_ok_and(|held| held.iter().any(|(parameter, _)| parameter == moved))
        };
        let held = players.iter().find(|player| is_held(player) && posing.parameter.is_none());
        let start = held.or(players.first().filter(|_| players.len() == 1));
        let (hovered, swarm, seconds, camera, drag, label, panel, pointer, sound) = Default::default();
        Ok(Self {
            phase: start.map_or(0.0, |player| player.value(player.moved)),
            playing: held.is_none(),
            focus: (exhibits.len() == 1).then_some(0),
            exhibits,
            players,
            posing,
            swarm_size,
            hovered,
            swarm,
            seconds,
            camera,
            drag,
            label,
            panel,
            knobs: Knobs::default(),
            pointer,
            sound,
        })
    }

    fn show(&mut self, focus: Option<usize>) {
        (self.focus, self.camera, self.panel) = (focus, Camera::default(), None);
    }

    /// The index of the exhibit that the bar and the panel belong to.
    fn opened(&self) -> Option<usize> {
        self.focus.filter(|_| self.swarm.is_none())
    }

    /// Where the bar is.
    fn at(&self) -> f32 {
        let opened = self.opened().map(|index| &self.players[index]);
        opened.map_or(back_and_forth(self.phase), |player| player.value(player.moved))
    }

    fn scrub_to(&mut self, at: f32) {
        (self.phase, self.playing) = (at.clamp(0.0, 1.0), false);
        self.players.iter_mut().for_each(|player| _ = player.pose.jump(player.moved, at));
    }

    fn play_or_pause(&mut self) {
        self.playing = !self.playing;
        if self.at() != back_and_forth(self.phase) {
            self.phase = self.at();
        }
        self.players.iter_mut().filter(|_| self.playing).for_each(|player| player.rewind_if_over(player.moved));
    }

    /// Where an exhibit is drawn, if it is, before the camera moves it.
    fn frame_of(&self, index: usize, window: Vec2) -> Option<Rect> {
        let mut stage = stage(window);
        if self.focus.is_none() {
            return gallery::cells(self.exhibits.len(), stage.grown(-12.0)).nth(index).map(gallery::picture);
        }
        stage.max.x = self.panel.as_ref().map_or(stage.max.x, |panel| panel.area.min.x);
        (self.focus == Some(index)).then(|| stage.grown(-0.08 * stage.size().min_element()))
    }

    /// Gives the pointer to the shapes. `at` is `None` while it is on the controls.
    fn point(&mut self, input: &Input, at: Option<Vec2>) {
        let is_down = self.opened().is_some() && (input.held(Key::MouseLeft) || input.pressed(Key::MouseLeft));
        for index in 0..self.exhibits.len() {
            let fit = self.frame_of(index, input.size).map(|frame| self.exhibits[index].fit(frame));
            let at = at.zip(fit).map(|(at, fit)| fit.inverse().transform_point2(at));
            let is_opened = self.opened() == Some(index);
            self.playing &= !(is_opened && at.is_some_and(|at| self.players[index].is_taken_over(at, is_down)));
            self.players[index].pose.follow_pointer(at, is_down);
        }
    }

    fn use_panel(&mut self, input: &Input) {
        let Some(panel) = &self.panel else { return };
        let mut player = self.opened().map(|index| &mut self.players[index]);
        match (panel.control_at(input.pointer).filter(|_| input.pressed(Key::MouseLeft)), &mut player) {
            (Some(Control::State(state)), Some(player)) => self.playing &= !player.go_to(state),
            (Some(Control::Play(parameter)), Some(player)) => {
                player.set_stopped(parameter, !player.is_stopped(parameter))
            }
            (Some(slider), _) => self.drag = Some(Drag::Slide(slider)),
            (None, _) => {}
        }
        let Some(Drag::Slide(slider)) = self.drag else { return };
        match (slider, panel.value_at(slider, input.pointer), player) {
            (Control::Slider(parameter), Some(value), Some(player)) => player.slide(parameter, value),
            (Control::Knob(index), Some(share), _) => self.knobs.slide(index, share),
            _ => {}
        }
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
        let on_panel = self.panel.as_ref().is_some_and(|panel| panel.area.contains(input.pointer));
        let pointer = self.camera(input.size).to_world(input.size, input.pointer);
        let hovered =
            gallery::cells(self.exhibits.len(), stage(input.size).grown(-12.0)).position(|cell| cell.contains(pointer));
        let was = self.pointer;
        self.pointer = Some(input.pointer)
            .filter(|_| was.is_some() || input.motion != Vec2::ZERO || input.pressed(Key::MouseLeft));
        self.hovered = hovered.filter(|_| !on_bar && self.focus.is_none() && self.pointer.is_some());
        let is_on_stage = !(on_bar || on_panel || matches!(self.drag, Some(Drag::Scrub | Drag::Slide(_))));
        if self.pointer.is_some() {
            self.point(input, is_on_stage.then_some(pointer));
        }
        self.use_panel(input);
        if input.pressed(Key::MouseLeft) && bar.button().contains(input.pointer) {
            self.play_or_pause();
        } else if input.pressed(Key::MouseLeft) && !on_panel {
            self.drag = Some(if on_bar { Drag::Scrub } else { Drag::Pan(0.0) });
        } else if let Some(Drag::Pan(travel)) = &mut self.drag {
            *travel += input.motion.length();
            self.camera.pan(input.size, input.motion);
        }
        if self.drag == Some(Drag::Scrub) {
            self.scrub_to(bar.slider().value_at(input.pointer));
        }
        if !input.held(Key::MouseLeft)
            && let Some(Drag::Pan(..CLICK_SLOP)) = self.drag.take()
            && self.focus.is_none()
            && self.swarm.is_none()
        {
            self.show(hovered);
        }
        match self.panel.as_mut().filter(|_| on_panel) {
            Some(panel) => panel.scroll -= PIXELS_A_LINE * input.scroll,
            None => self.zoom(input.size, input.pointer, 0.25 * input.scroll),
        }
    }

    fn use_keys(&mut self, tick: &mut Tick) {
        let (input, count) = (tick.input, self.exhibits.len());
        let slow = if input.held(Key::ShiftLeft) || input.held(Key::ShiftRight) { 0.1 } else { 1.0 };
        match input.axis(Key::Left, Key::Right) {
            0.0 if input.pressed(Key::Space) => self.play_or_pause(),
            0.0 => {}
            direction => self.scrub_to(self.at() + direction * slow * tick.dt / SWEEP_SECONDS),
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
        for (exhibit, player) in self.exhibits.iter_mut().zip(&mut self.players) {
            exhibit.refresh(&self.posing);
            player.pose.reload(exhibit.pose.morph());
            player.moved = self.posing.moved(exhibit.pose.morph()).unwrap_or(0);
        }
        let scroll = self.panel.as_ref().map_or(0.0, |panel| panel.scroll);
        self.knobs.refresh(self.focus.map_or(&self.exhibits[..], |focus| &self.exhibits[focus..=focus]));
        let (player, is_gallery) =
            (self.opened().map(|index| &self.players[index]), self.focus.is_none() && self.swarm.is_none());
        self.panel = Panel::new(player, &self.knobs.all, stage(tick.input.size), scroll).filter(|_| !is_gallery);
        self.use_mouse(tick.input);
        self.use_keys(tick);
        self.knobs.apply(tick.scene);
        tick.set_parameter(self.at());
        self.sound.follow(tick, self.opened().map(|index| &self.players[index].pose));
        if self.playing {
            self.seconds += tick.dt;
            self.phase = (self.phase + tick.dt / SWEEP_SECONDS) % 2.0;
        }
        let sweep = self.playing.then(|| back_and_forth(self.phase));
        self.players.iter_mut().for_each(|player| player.pose = player.after(tick.dt, sweep));
    }

    fn draw(&mut self, frame: &mut Frame) {
        let (scene, stage, ahead) = (&mut *frame.scene, stage(frame.size), frame.between / 60.0);
        let played = if self.playing { ahead } else { 0.0 };
        let phase = self.phase + played / SWEEP_SECONDS;
        for (exhibit, player) in self.exhibits.iter_mut().zip(&self.players) {
            exhibit.pose = player.after(ahead, self.playing.then(|| back_and_forth(phase)));
        }
        let shown = self.focus.map_or(&self.exhibits[..], |focus| &self.exhibits[focus..=focus]);
        self.label.clear();
        scene.background =
            if self.swarm.is_some() { gallery::shared_backdrop(shown) } else { gallery::backdrop(shown) };
        scene.set_view(self.camera(frame.size).to_pixels(frame.size));
        match (&self.swarm, self.focus) {
            (Some(swarm), _) => {
                swarm.draw(scene, shown, stage, phase, self.seconds + played);
                let _ = write!(self.label, "{} instances", swarm.len());
                frame.frame_ms.map(|ms| write!(self.label, "     {ms:.1} ms a frame"));
            }
            (None, Some(focus)) => {
                shown[0].draw(scene, self.frame_of(focus, frame.size).unwrap_or(stage));
                self.label.push_str(&shown[0].name);
                self.label.push_str(&self.sound.hint());
            }
            (None, None) => gallery::draw(scene, shown, stage.grown(-12.0), self.hovered),
        }

        scene.start_hud();
        scene.set_view(Affine2::IDENTITY);
        widgets::caption(scene, &self.label);
        let player = self.focus.map(|focus| &self.players[focus]);
        if let Some(panel) = &self.panel {
            panel.draw(scene, player, &self.knobs.all, self.pointer.unwrap_or(Vec2::NEG_ONE));
        }
        let points =
            player.filter(|player| player.moved == 0).map(|player| player.pose.morph().shape().points.points());
        let anchors = points.into_iter().flatten().map(|point| point.at);
        Bar(frame.size).draw(scene, self.at(), anchors, self.playing, self.hint());
    }
}

#[cfg(test)]
mod tests;
