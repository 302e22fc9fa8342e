//! The questions that the editor asks, and what their answers do.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Ui};
use vecmorph::prelude::*;

use super::Editor;
use super::commands::COMMANDS;
use super::export::{Choices, Job};

pub enum Dialog {
    Rescue,
    Closing,
    /// A file has changed both here and on disk. It `saves` if that was found out by saving.
    Conflict {
        path: PathBuf,
        saves: bool,
        closes: bool,
    },
    SaveAs {
        path: String,
        closes: bool,
    },
    Import(String),
    Export(Choices),
    /// Closing waits for an export.
    Finishing,
    Shortcuts,
}

/// A field for a file's name. True if Enter or its button was pressed.
fn ask_path(ui: &mut Ui, path: &mut String, verb: &str, warns: bool) -> bool {
    let field = ui.add(egui::TextEdit::singleline(path).desired_width(420.0));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    let replaces = warns && Path::new(path).exists();
    let label = if replaces { "Replace the file that is there" } else { verb };
    // Replacing takes a click, so that Enter never does it unseen.
    ui.button(label).clicked() || !replaces && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

impl Editor {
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
            Dialog::Conflict { path, saves, closes } => {
                let question = format!("{} has changed on disk, and you have unsaved edits.", path.display());
                let answers =
                    ["Reload it", if *saves { "Replace it with my edits" } else { "Keep my edits" }, "Save as…"];
                // Saving under another name moves only the main file out of the way.
                let count = if *path == self.project.main_file().path { 3 } else { 2 };
                match either(&question, &answers[..count])? {
                    0 => self.project.reload(path),
                    1 => {
                        self.project.overrule_disk(path).and_then(|()| if *saves { self.save(*closes) } else { Ok(()) })
                    }
                    _ => {
                        self.ask_where_to_save(*closes);
                        Ok(())
                    }
                }
            }
            Dialog::Closing => {
                match either(&format!("Save {name} before closing?"), &["Save", "Close without saving"])? {
                    0 => self.save(true),
                    _ => {
                        self.project.forget_rescue();
                        self.may_close = true;
                        Ok(())
                    }
                }
            }
            Dialog::SaveAs { path, closes } => {
                ui.label("Save as");
                ask_path(ui, path, "Save", true)
                    .then(|| self.project.save_as(Path::new(path)).map(|()| self.saved(*closes)))?
            }
            Dialog::Import(path) => {
                ui.label("An SVG file, to add as a control point");
                ask_path(ui, path, "Import", false).then(|| self.import(Path::new(path)))?
            }
            Dialog::Export(choices) => {
                choices.show(ui);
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
        self.export =
            Some(Job::start(choices, self.project.shape.as_ref(), sound, self.strip.at, self.export_backend, context)?);
        self.status.clear();
        Ok(())
    }
}

const GESTURES: [(&str, &str); 9] = [
    ("Arrows", "Nudge; with Shift, by ten"),
    ("Shift+click", "Add to the selection"),
    ("Drag on nothing", "Select with a box"),
    ("Double-click an edge", "Insert a vertex"),
    ("Alt+drag an edge", "Bend it"),
    ("Shift+drag", "Keep to an axis, a ratio or 15°"),
    ("Right or middle drag", "Pan"),
    ("Scroll", "Zoom"),
    ("Drop an SVG", "Add it as a control point"),
];
