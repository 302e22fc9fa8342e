//! The menus and the tool bar.

use eframe::egui::{self, Ui};

use crate::edit::canvas::Tool;
use crate::edit::commands::{COMMANDS, Command};
use crate::edit::dialogs::Next;
use crate::edit::model::starters::Starter;
use crate::edit::widgets::{drag, named, percent};
use crate::edit::{Editor, Tab};

impl Editor {
    pub fn command_button(&mut self, ui: &mut Ui, command: Command, label: &str) {
        let button =
            ui.add_enabled(self.can(command), egui::Button::new(label)).on_hover_text(command.described(ui.ctx()));
        button.clicked().then(|| self.obey(command, ui.ctx()));
    }

    pub fn show_commands(&mut self, ui: &mut Ui, commands: &[Command]) {
        for (command, name, shortcut) in commands.iter().filter_map(|own| COMMANDS.iter().find(|entry| entry.0 == *own))
        {
            let button = egui::Button::new(*name).shortcut_text(ui.ctx().format_shortcut(shortcut));
            ui.add_enabled(self.can(*command), button).clicked().then(|| self.obey(*command, ui.ctx()));
        }
    }

    pub(in crate::edit) fn show_menus(&mut self, ui: &mut Ui) {
        use Command::*;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                self.show_commands(ui, &[New, Open]);
                ui.menu_button("Open recent", |ui| {
                    let recent = self.desktop.recent();
                    recent.is_empty().then(|| ui.weak("Nothing yet"));
                    let chosen =
                        recent.into_iter().filter(|path| ui.button(path.display().to_string()).clicked()).last();
                    if chosen.is_some() {
                        self.leave(Next::Open(chosen));
                    }
                });
                self.show_commands(ui, &[Save, SaveAs, ImportLayer, ImportKeyframe, Export, Quit]);
            });
            ui.menu_button("Edit", |ui| {
                self.show_commands(ui, &[Undo, Redo, Cut, Copy, Paste, Duplicate, Delete, SelectAll])
            });
            ui.menu_button("Layer", |ui| self.show_commands(ui, Command::OF_LAYERS));
            ui.menu_button("Help", |ui| self.show_commands(ui, &[Shortcuts]));
            ui.separator();
            if self.project.shape.is_some() {
                ui.selectable_value(&mut self.tab, Tab::Shape, "Shape");
            }
            ui.selectable_value(&mut self.tab, Tab::Sound, "Sound");
            ui.separator();
            if let Some(job) = &self.export {
                job.show(ui);
            }
            match self.failure.as_ref().or(self.disk_failure.as_ref()) {
                Some(failure) => {
                    ui.add(egui::Label::new(egui::RichText::new(failure).color(ui.visuals().error_fg_color)).truncate())
                }
                None => ui.add(egui::Label::new(&self.status).truncate()),
            };
        });
        if self.tab == Tab::Shape {
            ui.horizontal_wrapped(|ui| self.show_tools(ui));
            ui.add_space(2.0);
        }
    }

    fn show_tools(&mut self, ui: &mut Ui) {
        for (command, name, _) in COMMANDS.iter().filter(|entry| matches!(entry.0, Command::Use(_) | Command::Fit)) {
            let button = ui.selectable_label(*command == Command::Use(self.canvas.tool), *name);
            button.on_hover_text(command.described(ui.ctx())).clicked().then(|| self.obey(*command, ui.ctx()));
        }
        ui.separator();
        let (tool, options) = (self.canvas.tool, &mut self.canvas.options);
        for (flag, name, hint) in [
            (&mut options.shows_grid, "Grid", "Show the grid"),
            (&mut options.snaps, "Snap", "Snap to the grid"),
            (&mut options.shows_onion, "Onion", "Inside a layer, show the neighbouring keyframes"),
            (
                &mut options.shows_pairs,
                "Pairs",
                "Inside a layer, show which vertex goes where, and drag it to another partner",
            ),
            (&mut options.shows_borders, "Collision", "Show the collision borders"),
            (&mut options.welds, "Weld", "Move a mesh's coincident vertices together"),
            (
                &mut options.everywhere,
                "All keyframes",
                "Add and delete vertices in the other keyframes too, so that they still pair",
            ),
        ] {
            ui.checkbox(flag, name).on_hover_text(hint);
        }
        if matches!(tool, Tool::Starter(Starter::Polygon | Starter::Star)) {
            named(ui, "Sides", drag(&mut options.brush.sides, 3..=64, 0.1).suffix(" sides"));
        }
        match tool {
            Tool::Starter(Starter::Star) => {
                _ = (ui.label("waist"), percent(ui, "Waist", &mut options.brush.waist, 0.05..=1.0))
            }
            Tool::Starter(Starter::Rectangle) => {
                _ = (ui.label("round"), percent(ui, "Rounding", &mut options.brush.rounding, 0.0..=1.0))
            }
            _ => {}
        }
    }
}
