//! The panel of the parameters and their keyframes, and the preview.

use std::collections::HashMap;

use eframe::egui::{self, Color32, Ui};
use vecmorph::keyframes::{ControlPoint, Ease, Keyframes};
use vecmorph::limits;
use vecmorph::prelude::*;

use super::easing;
use super::strip::{Strip, pad};
use crate::edit::commands::Command;
use crate::edit::model::keyframes::{self, KeyEdit, NEAR};
use crate::edit::model::{self, Owner, Selection, keying, parameters};
use crate::edit::sound::with_points;
use crate::edit::widgets::{RECORDING, drag, icon, named, popup, to_egui};
use crate::edit::{Editor, Tab};

const ROW: f32 = 24.0;
/// Of the window's height, the most that the strips take.
const MOST_SHARE: f32 = 0.21;
/// The least height that is left for a pad.
const PAD: f32 = 4.0 * ROW;
/// In a preview of a shape that would otherwise stand still, the active parameter goes this far a second.
const SWEEP: f32 = 0.5;

#[derive(Default)]
pub struct Timeline {
    /// By name, those that the user has moved.
    pub values: HashMap<String, f64>,
    /// The parameter that the buttons are for.
    pub active: usize,
    pub recording: Option<usize>,
    pub preview: Option<Preview>,
    /// A new parameter, and a new state, whose name is to be typed.
    pub(super) naming: Option<usize>,
    pub(super) naming_state: Option<usize>,
}

/// The shape as a program would show it.
pub struct Preview {
    pub pose: Pose,
    /// The parameter that goes back and forth, and its speed.
    sweep: Option<(usize, f32)>,
}

fn is_at(anchor: f64, value: f64) -> bool {
    (anchor - value).abs() < NEAR.into()
}

impl Editor {
    /// Where a parameter's playhead is.
    pub fn value(&self, parameter: usize) -> f64 {
        let own = &self.shape().parameters[parameter];
        let playing = self.timeline.preview.as_ref().and_then(|preview| preview.pose.get(parameter).ok());
        playing.map(f64::from).or(self.timeline.values.get(&own.name).copied()).unwrap_or(own.default.into())
    }

    pub fn set_value(&mut self, parameter: usize, value: f64) {
        if let Some(preview) =
            self.timeline.preview.as_mut().filter(|own| own.sweep.is_none_or(|(swept, _)| swept != parameter))
        {
            _ = preview.pose.set(parameter, value as f32);
            return;
        }
        self.timeline.preview = None;
        self.timeline.values.insert(self.shape().parameters[parameter].name.clone(), value);
    }

    /// The parameter that the buttons are for.
    pub fn active(&self) -> usize {
        if self.tab == Tab::Sound { self.shape().sound_parameter } else { self.timeline.active }
    }

    /// The layers whose keyframes are edited: those that are selected, or else all.
    fn scope(&self) -> Vec<Owner> {
        match &self.selection {
            Selection::Layers(groups) if groups.is_empty() => model::owners(self.shape()).collect(),
            chosen => chosen.owners(),
        }
    }

    pub(super) fn is_in_use(&self, parameter: usize) -> bool {
        !keyframes::anchors(self.shape(), &Vec::from_iter(model::owners(self.shape())), parameter).is_empty()
    }

    fn keyframes(&self, parameter: usize) -> Vec<(f64, Ease)> {
        match self.tab {
            Tab::Shape => keyframes::anchors(self.shape(), &self.scope(), parameter),
            Tab::Sound => self
                .project
                .sound
                .iter()
                .flat_map(|own| own.points().points())
                .map(|own| (own.at, own.ease.clone()))
                .collect(),
        }
    }

    fn edit_keyframes(&mut self, parameter: usize, edit: &KeyEdit) {
        let scope = self.scope();
        match (self.tab, self.project.shape.edit()) {
            (Tab::Shape, Some(shape)) => keyframes::edit(shape, &scope, parameter, edit),
            _ => self.edit_tones(|points, _| edit.apply(points, |at| *at, |at, to| *at = to)),
        }
    }

    fn edit_tones(&mut self, edit: impl FnOnce(&mut Vec<ControlPoint<vecmorph::sound::Tone, f64>>, &Sound)) {
        let Some(sound) = &mut self.project.sound else { return };
        let mut points = sound.points().points().to_vec();
        edit(&mut points, sound);
        *sound = Keyframes::new(points).map_or(sound.clone(), |points| with_points(sound, sound.duration(), points));
    }

    /// Keeps what shows now as a keyframe.
    pub fn add_keyframe(&mut self) {
        let (parameter, scope) = (self.active(), self.scope());
        let at = (self.value(parameter).clamp(0.0, 1.0) * 1000.0).round() / 1000.0;
        self.timeline.preview = None;
        self.set_value(parameter, at);
        self.refresh_stance();
        if self.tab == Tab::Sound {
            return self.edit_tones(|points, sound| points.push(ControlPoint::new(at, sound.tone(at))));
        }
        self.edit(|shape, stance, _| {
            let has_own_parts = model::has_parts(shape, None);
            let mut moving = scope.into_iter().filter(|owner| owner.is_some() || has_own_parts);
            moving.try_for_each(|owner| keying::add_keyframe(shape, stance, owner, parameter))
        });
    }

    /// Goes to the next keyframe, or the one before.
    pub fn step(&mut self, forward: bool) {
        let (parameter, sign) = (self.active(), if forward { 1.0 } else { -1.0 });
        let (at, anchors) = (self.value(parameter), self.keyframes(parameter).into_iter().map(|(at, _)| at));
        let next = anchors
            .filter(|anchor| sign * (anchor - at) > NEAR.into())
            .min_by(|a, b| (sign * a).total_cmp(&(sign * b)));
        self.timeline.preview = None;
        next.inspect(|next| self.set_value(parameter, *next));
    }

    pub fn toggle_preview(&mut self) {
        if self.timeline.preview.take().is_some() {
            return;
        }
        let (shape, active) = (self.shape(), self.active());
        let mut pose = Pose::new(&Morph::new(shape.clone()));
        self.stance.values.iter().enumerate().for_each(|(parameter, value)| _ = pose.jump(parameter, *value));
        let once =
            (0..shape.parameters.len()).filter(|own| shape.parameters[*own].play == Some(vecmorph::shape::Play::Once));
        once.for_each(|parameter| _ = pose.jump(parameter, 0.0));
        let is_lively =
            shape.parameters.iter().any(|own| own.play.is_some() || own.follow.is_some() || own.spring > 0.0);
        self.timeline.preview =
            Some(Preview { pose, sweep: (!is_lively || self.tab == Tab::Sound).then_some((active, SWEEP)) });
    }

    pub fn advance(&mut self, context: &egui::Context) {
        let Some(Preview { pose, sweep }) = &mut self.timeline.preview else { return };
        let seconds = context.input(|input| input.stable_dt.min(0.1));
        pose.advance(seconds);
        if let Some((parameter, speed)) = sweep {
            let value = pose.get(*parameter).unwrap_or(0.0) + *speed * seconds;
            *speed = if (0.0..1.0).contains(&value) { *speed } else { SWEEP.copysign(0.5 - value) };
            _ = pose.jump(*parameter, value);
        }
        // The pointer may set a spring going in this frame.
        let is_moving = sweep.is_some() || !pose.is_at_rest() || pose.morph().shape().materials().next().is_some();
        if is_moving || context.input(|input| !input.events.is_empty()) {
            context.request_repaint();
        }
    }

    /// Starts or stops recording. A parameter that is no longer recorded goes back to its default.
    pub fn toggle_recording(&mut self, parameter: usize) {
        let old = self.timeline.recording.take();
        old.map(|old| self.timeline.values.remove(&self.shape().parameters[old].name.clone()));
        if old != Some(parameter) {
            (self.timeline.recording, self.timeline.active, self.timeline.preview) = (Some(parameter), parameter, None);
            let own = &self.shape().parameters[parameter];
            // At its default there would be nothing to record.
            if is_at(self.value(parameter), own.default.into()) {
                let far = if own.play == Some(vecmorph::shape::Play::Loop) && own.default != 0.5 {
                    0.5
                } else {
                    f64::from(own.default < 1.0)
                };
                self.set_value(parameter, far);
            }
        }
    }

    /// The two parameters of the selected layer, or else those that follow the pointer.
    fn pad_axes(&self) -> Option<[usize; 2]> {
        let of_layer =
            self.selection.only().map(|owner| keyframes::axes(self.shape(), owner)).and_then(|(x, y)| Some([x, y?]));
        let following = |way| self.shape().parameters.iter().position(|own| own.follow == Some(way));
        let of_pointer =
            || Some([following(vecmorph::shape::Follow::PointerX)?, following(vecmorph::shape::Follow::PointerY)?]);
        of_layer.or_else(of_pointer).filter(|_| self.tab == Tab::Shape)
    }

    pub fn timeline_height(&self, window: f32) -> f32 {
        let rows = if self.tab == Tab::Sound {
            1
        } else {
            self.shape().parameters.len().min((MOST_SHARE * window / ROW) as usize)
        };
        (rows as f32 * ROW).max(if self.pad_axes().is_some() { PAD } else { 0.0 }) + 36.0
    }

    pub(in crate::edit) fn show_timeline(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        egui::ScrollArea::horizontal().id_salt("buttons").show(ui, |ui| ui.horizontal(|ui| self.show_buttons(ui)));
        if let Some(axes) = self.pad_axes() {
            let side = ui.available_height() - 4.0;
            egui::Panel::right("pad")
                .exact_size(side + 6.0)
                .resizable(false)
                .frame(egui::Frame::NONE)
                .show_separator_line(false)
                .show(ui, |ui| {
                    let (shape, mut anchors) = (self.shape(), Vec::new());
                    for owner in self
                        .scope()
                        .into_iter()
                        .filter(|owner| keyframes::axes(shape, *owner) == (axes[0], Some(axes[1])))
                    {
                        anchors.extend(keyframes::all_stops(shape, owner).into_iter().map(|(at, _)| at));
                    }
                    let (names, value) =
                        (axes.map(|own| &*shape.parameters[own].name), axes.map(|own| self.value(own) as f32).into());
                    let moved = pad(ui, names, value, &anchors, side);
                    axes.into_iter()
                        .zip(moved.into_iter().flatten())
                        .for_each(|(parameter, value)| self.set_value(parameter, value));
                });
        }
        egui::ScrollArea::vertical().min_scrolled_height(0.0).auto_shrink(false).show(ui, |ui| {
            let mut parameter = if self.tab == Tab::Sound { self.active() } else { 0 };
            // A row's settings may delete its parameter.
            while parameter < self.shape().parameters.len() {
                ui.push_id(parameter, |ui| ui.horizontal(|ui| self.show_strip(ui, parameter)));
                parameter = if self.tab == Tab::Sound { usize::MAX } else { parameter + 1 };
            }
        });
    }

    fn show_buttons(&mut self, ui: &mut Ui) {
        self.command_button(ui, Command::Play, if self.timeline.preview.is_some() { "Stop" } else { "Play" });
        let parameter = self.active();
        let (keys, value) = (self.keyframes(parameter), self.value(parameter));
        let here = keys.iter().position(|(at, _)| is_at(*at, value)).filter(|_| self.timeline.preview.is_none());
        ui.add_enabled_ui(!keys.is_empty() && here.is_none(), |ui| {
            self.command_button(ui, Command::AddKeyframe, "Add keyframe")
        });
        let mut edit = None;
        let duplicate = ui.add_enabled(here.is_some(), egui::Button::new("Duplicate keyframe"));
        if let Some(here) = here.filter(|_| duplicate.clicked()) {
            // Half way to the next, or else at the free end, or else half way back.
            let (from, before) = (keys[here].0, here.checked_sub(1).map(|before| keys[before].0));
            let beyond = if from < 1.0 { 1.0 } else { before.map_or(0.0, |before| before.midpoint(from)) };
            let to = (keys.get(here + 1).map_or(beyond, |next| next.0.midpoint(from)) * 1e4).round() / 1e4;
            edit = Some(KeyEdit::Duplicate { from, to });
            self.set_value(parameter, to);
        }
        if ui.add_enabled(here.is_some() && keys.len() > 1, egui::Button::new("Delete keyframe")).clicked() {
            edit = Some(KeyEdit::Delete(value));
        }
        // An easing belongs to the keyframe that starts the playhead's segment.
        let start =
            keys.split_last().and_then(|(_, earlier)| earlier.iter().rfind(|(at, _)| *at <= value + f64::from(NEAR)));
        let button = ui.add_enabled(start.is_some(), egui::Button::new("Easing…"));
        if let Some((at, mut ease)) = start.cloned() {
            popup(&button, |ui| {
                let is_changed = easing::show(ui, &mut ease);
                if ui.button("Use for every keyframe").clicked() {
                    keys.iter().for_each(|(at, _)| self.edit_keyframes(parameter, &KeyEdit::Ease(*at, ease.clone())));
                }
                edit = edit.take().or(is_changed.then_some(KeyEdit::Ease(at, ease)));
            });
        }
        edit.inspect(|edit| self.edit_keyframes(parameter, edit));
        if self.tab == Tab::Shape {
            ui.separator();
            let add =
                ui.add_enabled(self.shape().parameters.len() < limits::PARAMETERS, egui::Button::new("New parameter"));
            if add.clicked()
                && let Some(shape) = self.project.shape.edit()
            {
                self.timeline.active = parameters::add(shape);
                self.timeline.naming = Some(self.timeline.active);
            }
            ui.separator();
            self.show_states(ui);
        }
    }

    fn show_strip(&mut self, ui: &mut Ui, parameter: usize) {
        let own = self.shape().parameters[parameter].clone();
        let (is_recorded, mut value) = (self.timeline.recording == Some(parameter), self.value(parameter));
        if self.tab == Tab::Shape {
            let dot = |painter: &egui::Painter, center, color| match is_recorded {
                true => _ = painter.circle_filled(center, 6.0, to_egui(RECORDING)),
                false => _ = painter.circle_stroke(center, 5.0, (1.2, color)),
            };
            if icon(ui, &format!("Record {}", own.name), is_recorded, dot) {
                self.toggle_recording(parameter);
            }
            let button = egui::Button::new(&own.name).selected(self.timeline.active == parameter).truncate();
            let button = ui.add_sized([96.0, 20.0], button).accessible_name(format!("Settings of {}", own.name));
            if self.timeline.naming == Some(parameter) {
                button.scroll_to_me(None);
                egui::Popup::open_id(ui.ctx(), egui::Popup::default_response_id(&button));
            }
            if button.clicked() {
                self.timeline.active = parameter;
            }
            let count = self.shape().parameters.len();
            popup(&button, |ui| self.show_parameter(ui, parameter));
            if self.shape().parameters.len() < count {
                return;
            }
        }
        let field = drag(&mut value, 0.0..=1.0, 0.004).min_decimals(2).max_decimals(3).min_size([48.0, 0.0].into());
        let typed = named(ui, &format!("Value of {}", own.name), field).changed().then_some((value, None));
        let at = |keys: Vec<(f64, Ease)>| Vec::from_iter(keys.into_iter().map(|(at, _)| at));
        let all = Vec::from_iter(model::owners(self.shape()).filter(|_| self.tab == Tab::Shape));
        let (anchors, others) = (at(self.keyframes(parameter)), at(keyframes::anchors(self.shape(), &all, parameter)));
        // In a preview the strip is only a slider.
        let anchors = if self.timeline.preview.is_some() && self.tab == Tab::Shape { &[][..] } else { &anchors };
        let color = if is_recorded { to_egui(RECORDING) } else { Color32::WHITE };
        let strip = Strip { name: &own.name, value, default: own.default.into(), anchors, others: &others, color };
        if let Some((value, edit)) = strip.show(ui).or(typed) {
            self.timeline.active = parameter;
            self.set_value(parameter, value);
            edit.inspect(|edit| self.edit_keyframes(parameter, edit));
        }
    }
}
