//! Saving, opening and closing, and what the editor hears from the disk and tells the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use eframe::egui;
use vecmorph::Error;
use vecmorph::assets::{Live, Watcher};
use vecmorph::prelude::*;

use super::Editor;
use super::dialogs::{Dialog, Next, Purpose};
use super::project::Project;

#[derive(Default)]
pub struct Watch {
    pub watcher: Watcher,
    watched: Vec<(PathBuf, Live<()>)>,
    /// Whether any watched file has been saved since the last look.
    pub touched: Arc<AtomicBool>,
}

impl Editor {
    fn watch(&mut self, context: &egui::Context) {
        let Watch { watcher, watched, touched } = &mut self.watch;
        for path in self.project.paths() {
            if watched.iter().all(|(known, _)| known != path) && path.exists() {
                let (context, touched) = (context.clone(), touched.clone());
                let wake = move |_: &Path, _: &mut _| {
                    touched.store(true, Ordering::Relaxed);
                    context.request_repaint();
                    Ok(())
                };
                watched.extend(watcher.load(path, wake).map(|live| (path.to_owned(), live)));
            }
        }
    }

    fn refresh(&mut self) {
        let outcome = self.project.refresh();
        if let Ok(true) = outcome {
            (self.status, self.failure) = ("Reloaded".into(), None);
        }
        self.disk_failure = outcome.err().map(|error| error.to_string());
    }

    pub(super) fn save(&mut self, next: Next) -> Result<()> {
        if !self.project.is_named() {
            self.ask_for_path(Purpose::SaveAs(next));
            return Ok(());
        }
        // The watcher may not have told of a change yet.
        self.refresh();
        if let Some(path) = self.project.conflict() {
            self.dialog = Some(Dialog::Conflict { path: path.into(), saves: true, next });
            return Ok(());
        }
        self.project.save().and_then(|()| self.saved(next))
    }

    pub(super) fn saved(&mut self, next: Next) -> Result<()> {
        let path = &self.project.main_file().path;
        self.desktop.remember(path);
        (self.status, self.failure) = (format!("Saved {}", path.display()), None);
        self.go_on(next)
    }

    /// Does `next`, after asking about any unsaved work.
    pub(super) fn leave(&mut self, next: Next) {
        self.attempt(|editor| editor.try_to_leave(next));
    }

    pub(super) fn try_to_leave(&mut self, next: Next) -> Result<()> {
        if !self.project.has_unsaved_work() {
            return self.go_on(next);
        }
        self.dialog = Some(Dialog::Leaving(next));
        Ok(())
    }

    /// Does `next`, and gives up any unsaved work.
    pub(super) fn go_on(&mut self, next: Next) -> Result<()> {
        let Next::Open(path) = next else {
            self.may_close = next == Next::Close;
            self.may_close.then(|| self.project.forget_rescue());
            return Ok(());
        };
        let project = Project::open(path.as_deref(), self.desktop.rescues().as_deref())?;
        path.iter().for_each(|path| self.desktop.remember(path));
        self.project.forget_rescue();
        let old = std::mem::replace(self, Self::new(project, Default::default(), self.sound.is_muted()));
        (self.desktop, self.export, self.export_backend) = (old.desktop, old.export, old.export_backend);
        (self.canvas.viewport, self.canvas.options) = (old.canvas.viewport, old.canvas.options);
        Ok(())
    }

    pub(super) fn hear_from_outside(&mut self, context: &egui::Context) {
        self.watch(context);
        if self.dialog.is_none() && !self.canvas.is_dragging() && self.watch.touched.swap(false, Ordering::Relaxed) {
            self.refresh();
            self.dialog = self.project.conflict().map(|path| Dialog::Conflict {
                path: path.into(),
                saves: false,
                next: Next::Stay,
            });
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.refresh_stance();
            self.attempt(|editor| editor.import(file.path(), editor.wants_keyframe(file.path())));
        }
        if let Some((outcome, job)) = self.export.as_ref().and_then(|job| Some((job.outcome()?, job))) {
            match outcome {
                Ok(()) => self.status = format!("Exported {}", job.path.display()),
                Err(Error::Interrupted) => self.status = "The export was cancelled".into(),
                Err(error) => self.failure = Some(error.to_string()),
            }
            self.export = None;
        }
        self.failure = self.failure.take().or(self.canvas.viewport.take_failure());
    }

    pub(super) fn tell_the_window(&mut self, context: &egui::Context) {
        let is_unsaved = self.project.has_unsaved_work();
        let title =
            format!("{}{} - vecmorph", self.project.main_file().path.display(), if is_unsaved { "*" } else { "" });
        if title != self.title {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        // Nothing can be drawn in a window that is larger than the GPU's largest texture.
        let (size, most) = context
            .input(|input| (input.viewport_rect().size(), input.max_texture_side as f32 / input.pixels_per_point));
        if size.max_elem() > most + 0.5 {
            context.send_viewport_cmd(egui::ViewportCommand::InnerSize(size.min(egui::Vec2::splat(most.floor()))));
        }
        if self.may_close {
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        } else if (is_unsaved || self.export.is_some()) && context.input(|input| input.viewport().close_requested()) {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.dialog = Some(if self.export.is_some() { Dialog::Finishing } else { Dialog::Leaving(Next::Close) });
        }
    }
}
