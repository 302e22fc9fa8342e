//! The questions that the editor asks, and what their answers do.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Ui};
use vecmorph::prelude::*;

use super::Editor;
use super::commands::COMMANDS;
use super::desktop::{self, Answer};
use super::export::{Choices, Job};

/// What to do once the work is saved or given up.
#[derive(Clone, PartialEq)]
pub enum Next {
    Stay,
    Close,
    /// That file, or a new one.
    Open(Option<PathBuf>),
}

/// What a file's name is wanted for.
#[derive(Clone)]
pub enum Purpose {
    Open,
    SaveAs(Next),
    ImportLayer,
    ImportKeyframe,
}

pub enum Dialog {
    Rescue,
    Leaving(Next),
    /// A file has changed both here and on disk. It `saves` if that was found out by saving.
    Conflict {
        path: PathBuf,
        saves: bool,
        next: Next,
    },
    /// A file's name is to be typed, unless a system dialog gives it.
    Path(Purpose, String),
    Export(Box<Choices>),
    /// Closing waits for an export.
    Finishing,
    Shortcuts,
}

/// A field for a file's name. True if Enter or its button was pressed.
fn ask_path(ui: &mut Ui, path: &mut String, verb: &str, warns: bool) -> bool {
    let field = ui.add(egui::TextEdit::singleline(path).desired_width(420.0)).accessible_name("File name");
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down()) {
        field.request_focus();
    }
    let replaces = warns && Path::new(path).exists();
    let label = if replaces { "Replace the file that is there" } else { verb };
    // Replacing takes a click, so that Enter never does it unseen.
    ui.button(label).clicked() || !replaces && is_entered
}

impl Purpose {
    /// The title of its dialog, and the word on its button.
    pub fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("Open a shape, a drawing or a sound", "Open"),
            Self::SaveAs(_) => ("Save as", "Save"),
            Self::ImportLayer => ("Import an SVG, a Lottie file, a shape or a recording", "Import"),
            Self::ImportKeyframe => ("Import a drawing or a recording as a keyframe", "Import"),
        }
    }
}

impl Editor {
    pub(super) fn ask_for_path(&mut self, purpose: Purpose) {
        let own = matches!(purpose, Purpose::SaveAs(_)).then(|| self.project.main_file().path.display().to_string());
        (self.dialog, self.failure, self.choosing) = (Some(Dialog::Path(purpose, own.unwrap_or_default())), None, None);
    }

    /// `None` until the system's dialog has ended, and then the file, if one was chosen.
    fn chosen(&mut self) -> Option<Option<PathBuf>> {
        let answer = self.choosing.as_ref()?.try_recv().ok()?;
        self.choosing = None;
        self.desktop.has_dialogs = !matches!(answer, Answer::NoDialog);
        Some(if let Answer::Chosen(path) = answer { Some(path) } else { None })
    }

    fn use_path(&mut self, purpose: Purpose, path: &Path) -> Result<()> {
        match purpose {
            Purpose::Open if !path.exists() => {
                Err(vecmorph::Error::Read(path.into(), std::io::ErrorKind::NotFound.into()))
            }
            Purpose::Open => self.try_to_leave(Next::Open(Some(path.into()))),
            Purpose::SaveAs(next) => self.project.save_as(path).and_then(|()| self.saved(next)),
            Purpose::ImportLayer => self.import(path, false),
            Purpose::ImportKeyframe => self.import(path, true),
        }
    }

    pub(super) fn show_dialog(&mut self, context: &egui::Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let is_optional = !matches!(dialog, Dialog::Rescue | Dialog::Conflict { saves: false, .. });
        let way_out = match dialog {
            Dialog::Shortcuts => "Close",
            Dialog::Finishing => "Keep editing",
            _ => "Cancel",
        };
        let response = egui::Modal::new(egui::Id::unique("dialog")).show(context, |ui| {
            let outcome = self.ask(ui, &mut dialog);
            self.failure.iter().for_each(|failure| _ = ui.colored_label(ui.visuals().error_fg_color, failure));
            if is_optional && ui.button(way_out).clicked() { Some(Ok(())) } else { outcome }
        });
        let is_dismissed = is_optional && response.should_close();
        match response.inner {
            Some(Ok(())) => self.failure = None,
            None if is_dismissed => {}
            outcome => {
                self.report(outcome.unwrap_or(Ok(())));
                self.dialog.get_or_insert(dialog);
            }
        }
    }

    /// `None` until it is answered.
    fn ask(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> Option<Result<()>> {
        let name = self.project.main_file().path.display().to_string();
        let mut either = |question: &str, answers: &[&str]| {
            ui.label(question);
            ui.horizontal(|ui| (0..answers.len()).filter(|answer| ui.button(answers[*answer]).clicked()).last()).inner
        };
        Some(match dialog {
            Dialog::Rescue => {
                let mut question = "The editor last stopped with unsaved work on this.".to_owned();
                if let Some(path) = self.project.offer()?.outdated(&self.project.files) {
                    question +=
                        &format!("\n{} has changed on disk since, and that work lacks the change.", path.display());
                }
                let answer = either(&question, &["Restore it", "Discard it", "Not now"])?;
                if answer == 0 {
                    return Some(self.project.accept_offer());
                }
                self.project.decline_offer(answer == 1);
                self.dialog = self.project.offer().map(|_| Dialog::Rescue);
                Ok(())
            }
            Dialog::Conflict { path, saves, next } => {
                let question = format!("{} has changed on disk, and you have unsaved edits.", path.display());
                let answers =
                    ["Reload it", if *saves { "Replace it with my edits" } else { "Keep my edits" }, "Save as…"];
                // Saving under another name moves only the main file out of the way.
                let count = if *path == self.project.main_file().path { 3 } else { 2 };
                match either(&question, &answers[..count])? {
                    0 => self.project.reload(path),
                    1 => self
                        .project
                        .overrule_disk(path)
                        .and_then(|()| if *saves { self.save(next.clone()) } else { Ok(()) }),
                    _ => {
                        self.ask_for_path(Purpose::SaveAs(next.clone()));
                        Ok(())
                    }
                }
            }
            Dialog::Leaving(next) => match either(&format!("Save {name} first?"), &["Save", "Don't save"])? {
                0 => self.save(next.clone()),
                _ => self.go_on(next.clone()),
            },
            Dialog::Path(purpose, path) => {
                let ((title, verb), saves) = (purpose.words(), matches!(purpose, Purpose::SaveAs(_)));
                if self.desktop.has_dialogs && self.failure.is_none() {
                    let near = &self.project.main_file().path;
                    self.choosing.get_or_insert_with(|| desktop::choose(title, near, saves, ui.ctx()));
                    ui.label(format!("{title}…"));
                    self.desktop.has_dialogs = !ui.button("Type the name instead").clicked();
                    let Some(chosen) = self.chosen()? else {
                        ui.ctx().request_repaint();
                        return self.desktop.has_dialogs.then_some(Ok(()));
                    };
                    let is_bare = saves && chosen.extension().is_none();
                    *path = if is_bare { chosen.with_extension("toml") } else { chosen.clone() }.display().to_string();
                    // The system has asked about replacing only the name that it gave.
                    if is_bare && Path::new(path).exists() {
                        return Some(Err(vecmorph::Error::Refused(format!("{path} is already there"))));
                    }
                    return Some(self.use_path(purpose.clone(), if is_bare { Path::new(path) } else { &chosen }));
                }
                ui.label(title);
                ask_path(ui, path, verb, saves).then(|| self.use_path(purpose.clone(), Path::new(path)))?
            }
            Dialog::Export(choices) => {
                choices.show(ui, self.shape());
                if self.desktop.has_dialogs && ui.button("Choose the file…").clicked() && self.choosing.is_none() {
                    self.choosing = Some(desktop::choose("Export", choices.path.as_ref(), true, ui.ctx()));
                }
                if let Some(Some(chosen)) = self.chosen() {
                    choices.path = chosen.display().to_string();
                }
                ask_path(ui, &mut choices.path, "Export", true).then(|| self.start_export(choices, ui.ctx()))?
            }
            Dialog::Finishing => {
                if let Some(job) = &self.export {
                    ui.label("The editor will close when this is done.");
                    ui.horizontal(|ui| job.show(ui));
                    return None;
                }
                // A failure must be seen first.
                self.failure.is_none().then(|| ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close))?;
                Ok(())
            }
            Dialog::Shortcuts => {
                egui::Grid::new("shortcuts").striped(true).spacing([18.0, 5.0]).show(ui, |ui| {
                    let keys = COMMANDS
                        .iter()
                        .map(|(_, name, shortcut)| (ui.ctx().format_shortcut(shortcut), *name))
                        .collect::<Vec<_>>();
                    let rows: Vec<_> =
                        keys.into_iter().chain(GESTURES.map(|(keys, name)| (keys.into(), name))).collect();
                    for row in 0..rows.len().div_ceil(2) {
                        rows.iter()
                            .skip(row)
                            .step_by(rows.len().div_ceil(2))
                            .for_each(|(keys, name)| _ = (ui.strong(keys), ui.label(*name)));
                        ui.end_row();
                    }
                });
                return None;
            }
        })
    }

    fn start_export(&mut self, choices: &Choices, context: &egui::Context) -> Result<()> {
        if let Some(job) = &self.export {
            return Err(vecmorph::Error::Refused(format!("{} is still being exported", job.path.display())));
        }
        let sound = self.heard();
        self.export = Some(Job::start(choices, self, sound, context)?);
        self.status.clear();
        Ok(())
    }
}

const GESTURES: [(&str, &str); 9] = [
    ("Arrows", "Nudge; with Shift, by ten"),
    ("Shift+click", "Add to the selection"),
    ("Drag on nothing", "Select with a box"),
    ("Double-click", "Edit a layer's vertices, or insert one"),
    ("Alt+drag an edge", "Bend it"),
    ("Shift+drag", "Keep to an axis, a ratio or 15°"),
    ("Right or middle drag", "Pan"),
    ("Scroll", "Zoom"),
    ("Drop a file", "Import it"),
];
