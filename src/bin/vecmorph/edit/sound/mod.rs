//! The sound's tab.

mod board;
mod keyboard;
mod monitor;
mod plots;
mod tone;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};

use eframe::egui::{self, Ui};
use monitor::Monitor;
use plots::Plots;
use tone::TonePanel;
use vecmorph::builtin::SOUNDS;
use vecmorph::keyframes::Keyframes;
use vecmorph::prelude::*;
use vecmorph::sound::Tone;

use super::model::keyframes::NEAR;
use super::{Editor, Tab, widgets};

#[derive(Default)]
pub struct SoundTab {
    pub(super) monitor: Monitor,
    tones: TonePanel,
    plots: Option<Plots>,
    /// The keys that are down in this frame.
    held: BTreeSet<u8>,
    /// A recording that is being analysed, and whether it is to be one more keyframe.
    pub(super) analysis: Option<(Receiver<Result<Sound>>, bool)>,
}

impl SoundTab {
    pub fn new(is_muted: bool) -> Self {
        let mut tab = Self::default();
        tab.monitor.is_muted = is_muted;
        tab
    }

    pub fn is_muted(&self) -> bool {
        self.monitor.is_muted
    }
}

/// A sound of other points that still blends by the rule of `sound`.
pub fn with_points(sound: &Sound, duration: f64, points: Keyframes<Tone, f64>) -> Sound {
    Sound::new(duration, points).with_blending(sound.blending())
}

impl Editor {
    /// The sound that is being edited, or else the one that the shape names.
    pub(super) fn heard(&mut self) -> Option<Sound> {
        self.project.sound.clone().or_else(|| self.sound.monitor.find(self.project.shape.as_ref()?.sound.as_ref()?))
    }

    pub(super) fn listen(&mut self, context: &egui::Context) {
        let (sound, at) = (self.heard(), self.value(self.shape().sound_parameter));
        let held = std::mem::take(&mut self.sound.held);
        sound.iter().for_each(|sound| self.sound.monitor.hold(&held, sound, at));
        self.sound.monitor.follow(sound, at, context);
        if let Some((receiver, is_keyframe)) = self.sound.analysis.take() {
            match receiver.try_recv() {
                Err(mpsc::TryRecvError::Empty) => self.sound.analysis = Some((receiver, is_keyframe)),
                done => {
                    self.status.clear();
                    done.into_iter().for_each(|sound| self.attempt(|editor| editor.take_sound(sound?, is_keyframe)));
                }
            }
            context.request_repaint_after_secs(0.05);
        }
    }

    /// Starts to turn a recording into the sound, which takes a moment.
    pub(super) fn analyse(&mut self, path: &Path, is_keyframe: bool) {
        let ((sender, receiver), own) = (mpsc::channel(), path.to_owned());
        std::thread::spawn(move || sender.send(Sound::load(own)).is_ok());
        (self.status, self.sound.analysis) = (format!("Analysing {}…", path.display()), Some((receiver, is_keyframe)));
    }

    /// In place of the one that there is, or if `is_keyframe`, after it.
    pub(super) fn take_sound(&mut self, new: Sound, is_keyframe: bool) -> Result<()> {
        let sound = Sound::join(self.project.sound.clone().filter(|_| is_keyframe).into_iter().chain([new]))?;
        let text =
            sound.to_toml().ok_or_else(|| vecmorph::Error::Refused("a pair of sounds cannot be edited".into()))?;
        self.tab = Tab::Sound;
        self.project.set_sound(&text)
    }

    pub(super) fn show_sound(&mut self, ui: &mut Ui) {
        let at = self.value(self.active());
        let Some(sound) = &mut self.project.sound else {
            ui.label("Give this shape a sound of its own. Drop a recording here, or start from:");
            let chosen =
                ui.horizontal_wrapped(|ui| SOUNDS.names().filter(|name| ui.button(*name).clicked()).last()).inner;
            chosen.inspect(|name| self.attempt(|editor| editor.project.set_sound(&SOUNDS.get(name)?.text)));
            return;
        };
        let (mut points, mut duration, tab) = (sound.points().clone(), sound.duration(), &mut self.sound);
        ui.horizontal(|ui| {
            if ui.button("Listen").clicked() {
                tab.monitor.play(sound.cue().morph(at));
            }
            widgets::number(ui, "Duration, s", &mut duration, 0.01..=vecmorph::limits::SOUND_SECONDS, 0.01);
            tab.tones.show_sides(ui);
        });
        let place = points.locate(at + f64::from(NEAR));
        let point = Some(place.index)
            .filter(|_| place.weight == 0.0 || (points.points()[place.index].at - at).abs() < NEAR.into());
        match point.and_then(|point| points.values_mut().nth(point)) {
            Some(tone) => tab.tones.edit(ui, tone, duration),
            None => _ = ui.add_enabled_ui(false, |ui| tab.tones.edit(ui, &mut sound.tone(at), duration)),
        }
        if points != *sound.points() || duration != sound.duration() {
            *sound = with_points(sound, duration, points);
        }
        tab.plots.take_if(|known| !known.is_of(sound, at));
        let height = (ui.clip_rect().bottom() - ui.cursor().top() - keyboard::HEIGHT - 12.0).clamp(80.0, 320.0);
        tab.plots.get_or_insert_with(|| Plots::new(sound, at)).show(ui, height, tab.tones.bar);
        tab.held = keyboard::show(ui);
    }
}
