//! Everything that has a key, with the menus and the tool bar that offer it.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers, Ui};
use vecmorph::prelude::{Affine2, Result, vec2};

use super::canvas::Tool;
use super::dialogs::Dialog;
use super::export::Choices;
use super::ops::{self, Starter, figure};
use super::{Editor, Tab};

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Save,
    SaveAs,
    Import,
    Export,
    Quit,
    Undo,
    Redo,
    SelectAll,
    Duplicate,
    Delete,
    Use(Tool),
    Finish,
    Cancel,
    Fit,
    Play,
    Step(bool),
    Shortcuts,
}

const fn key(modifiers: Modifiers, key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(modifiers, key)
}

const PLAIN: Modifiers = Modifiers::NONE;
const CONTROL: Modifiers = Modifiers::COMMAND;
const CONTROL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const COMMANDS: [(Command, &str, KeyboardShortcut); 24] = [
    (Command::Save, "Save", key(CONTROL, Key::S)),
    (Command::SaveAs, "Save as…", key(CONTROL_SHIFT, Key::S)),
    (Command::Import, "Import SVG…", key(CONTROL, Key::I)),
    (Command::Export, "Export…", key(CONTROL, Key::E)),
    (Command::Quit, "Quit", key(CONTROL, Key::Q)),
    (Command::Undo, "Undo", key(CONTROL, Key::Z)),
    (Command::Redo, "Redo", key(CONTROL_SHIFT, Key::Z)),
    (Command::SelectAll, "Select all", key(CONTROL, Key::A)),
    (Command::Duplicate, "Duplicate parts", key(CONTROL, Key::D)),
    (Command::Delete, "Delete", key(PLAIN, Key::Delete)),
    (Command::Use(Tool::Select), "Select", key(PLAIN, Key::V)),
    (Command::Use(Tool::Pen), "Pen", key(PLAIN, Key::P)),
    (Command::Use(Tool::Starter(Starter::Polygon)), "Polygon", key(PLAIN, Key::R)),
    (Command::Use(Tool::Starter(Starter::Star)), "Star", key(PLAIN, Key::S)),
    (Command::Use(Tool::Starter(Starter::Ellipse)), "Ellipse", key(PLAIN, Key::O)),
    (Command::Use(Tool::Starter(Starter::Triangle)), "Triangle", key(PLAIN, Key::T)),
    (Command::Use(Tool::Pin), "Pin", key(PLAIN, Key::N)),
    (Command::Finish, "End an open line", key(PLAIN, Key::Enter)),
    (Command::Cancel, "Select nothing", key(PLAIN, Key::Escape)),
    (Command::Fit, "Fit", key(PLAIN, Key::F)),
    (Command::Play, "Play or pause", key(PLAIN, Key::Space)),
    (Command::Step(false), "Previous point", key(PLAIN, Key::PageUp)),
    (Command::Step(true), "Next point", key(PLAIN, Key::PageDown)),
    (Command::Shortcuts, "Shortcuts", key(PLAIN, Key::F1)),
];
const ALSO: [(Command, KeyboardShortcut); 2] =
    [(Command::Redo, key(CONTROL, Key::Y)), (Command::Delete, key(PLAIN, Key::Backspace))];

impl Editor {
    pub(super) fn use_keys(&mut self, context: &egui::Context) {
        if self.dialog.is_some() || self.canvas.drag.is_some() {
            return;
        }
        let mut keys: Vec<_> =
            COMMANDS.iter().map(|(command, _, shortcut)| (*command, *shortcut)).chain(ALSO).collect();
        // A shortcut matches with Shift down too, so those that ask for it go first.
        keys.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
        let is_typing = context.egui_wants_keyboard_input();
        for (command, shortcut) in keys.into_iter().filter(|(command, _)| !is_typing || *command == Command::Save) {
            if context.input_mut(|input| input.consume_shortcut(&shortcut)) {
                let outcome = self.run(command, context);
                self.report(outcome);
            }
        }
        let presses = |key| context.input(|input| input.num_presses(key) as f32);
        let nudge =
            vec2(presses(Key::ArrowRight) - presses(Key::ArrowLeft), presses(Key::ArrowDown) - presses(Key::ArrowUp));
        let (point, canvas) =
            (self.point().filter(|_| !is_typing && self.tab == Tab::Shape && nudge != vec2(0.0, 0.0)), &self.canvas);
        if let (Some(shape), Some(point)) = (&mut self.project.shape, point) {
            let step = canvas.grid_step()
                * if canvas.snaps { 1.0 } else { 0.1 }
                * context.input(|input| if input.modifiers.shift { 10.0 } else { 1.0 });
            let moving = canvas.moving(figure(shape, point));
            ops::transform(figure(shape, point), &moving, Affine2::from_translation(nudge * step), 0.01 * step);
        }
    }

    fn run(&mut self, command: Command, context: &egui::Context) -> Result<()> {
        let (path, anchors) = (self.project.main_file().path.clone(), self.anchors());
        let beside = |extension| path.with_extension(extension).display().to_string();
        let point = self.point().filter(|_| self.tab == Tab::Shape);
        let (canvas, edited) = (&mut self.canvas, self.project.shape.as_mut().zip(point));
        match (command, edited) {
            (Command::Save, _) => self.save(false)?,
            (Command::SaveAs, _) => self.ask_where_to_save(false),
            (Command::Import, _) => self.dialog = Some(Dialog::Import(String::new())),
            (Command::Export, _) => {
                let path = beside(if self.tab == Tab::Sound { "wav" } else { "gif" });
                self.dialog = Some(Dialog::Export(Choices::new(path)));
            }
            (Command::Quit, _) => context.send_viewport_cmd(egui::ViewportCommand::Close),
            (Command::Undo, _) if !canvas.knots.is_empty() => _ = canvas.knots.pop(),
            (Command::Undo, _) => self.project.travel(-1)?,
            (Command::Redo, _) => self.project.travel(1)?,
            (Command::Use(tool), edited) => {
                edited.map(|(shape, point)| canvas.finish_pen(figure(shape, point), false));
                (canvas.tool, canvas.half_pin) = (tool, None);
            }
            (Command::Cancel, _) => {
                (canvas.tool, canvas.half_pin, canvas.knots, canvas.selection) =
                    (Tool::Select, None, Vec::new(), [].into())
            }
            (Command::Fit, _) => canvas.needs_fit = true,
            (Command::Play, _) => self.strip.is_playing ^= true,
            (Command::Step(forward), _) => self.strip.step(&anchors, forward),
            (Command::Shortcuts, _) => self.dialog = Some(Dialog::Shortcuts),
            (_, None) => {}
            (Command::SelectAll, Some((shape, point))) => {
                canvas.selection = ops::vertices(figure(shape, point)).map(|(place, _)| place).collect()
            }
            (Command::Finish, Some((shape, point))) => _ = canvas.finish_pen(figure(shape, point), false),
            (Command::Delete, Some((_, point))) => {
                let (selection, everywhere) = (std::mem::take(&mut canvas.selection), canvas.everywhere);
                self.rearrange(|shape, links| ops::delete(shape, point, &selection, everywhere.then_some(links)))
            }
            (Command::Duplicate, Some((shape, point))) => {
                let figure = figure(shape, point);
                canvas.selection = ops::duplicate(figure, &canvas.selection);
                ops::transform(
                    figure,
                    &canvas.selection,
                    Affine2::from_translation(vec2(1.0, 1.0) * canvas.grid_step()),
                    0.01 * canvas.pixel(),
                );
            }
        }
        Ok(())
    }

    pub(super) fn menus(&mut self, ui: &mut Ui) {
        let mut chosen = None;
        egui::MenuBar::new().ui(ui, |ui| {
            for (title, commands) in [("File", &COMMANDS[..5]), ("Edit", &COMMANDS[5..10]), ("Help", &COMMANDS[23..])] {
                ui.menu_button(title, |ui| {
                    for (command, name, shortcut) in commands {
                        let is_enabled = (*command != Command::Undo || self.project.can_undo())
                            && (*command != Command::Redo || self.project.can_redo());
                        let button = egui::Button::new(*name).shortcut_text(ui.ctx().format_shortcut(shortcut));
                        chosen = chosen.or(ui.add_enabled(is_enabled, button).clicked().then_some(*command));
                    }
                });
            }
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
                Some(failure) => ui.colored_label(ui.visuals().error_fg_color, failure),
                None => ui.label(&self.status),
            };
        });
        if self.tab == Tab::Shape {
            ui.horizontal_wrapped(|ui| {
                let canvas = &mut self.canvas;
                for (command, name, shortcut) in
                    COMMANDS.iter().filter(|entry| matches!(entry.0, Command::Use(_) | Command::Fit))
                {
                    let button = ui
                        .selectable_label(*command == Command::Use(canvas.tool), *name)
                        .on_hover_text(ui.ctx().format_shortcut(shortcut));
                    chosen = chosen.or(button.clicked().then_some(*command));
                }
                if matches!(canvas.tool, Tool::Starter(Starter::Polygon | Starter::Star)) {
                    ui.add(egui::DragValue::new(&mut canvas.sides).range(3..=64).suffix(" sides"));
                }
                if canvas.tool == Tool::Starter(Starter::Star) {
                    ui.add(egui::DragValue::new(&mut canvas.waist).range(0.05..=1.0).speed(0.01).prefix("waist "));
                }
                ui.separator();
                for (flag, name, hint) in [
                    (&mut canvas.shows_grid, "Grid", "Show the grid"),
                    (&mut canvas.snaps, "Snap", "Snap to the grid"),
                    (&mut canvas.shows_onion, "Onion", "Show the neighbouring points"),
                    (&mut canvas.shows_pairs, "Pairs", "Show which vertex goes where"),
                    (&mut canvas.shows_borders, "Collision", "Show the collision borders"),
                    (&mut canvas.welds, "Weld", "Move a mesh's coincident vertices together"),
                    (
                        &mut canvas.everywhere,
                        "All points",
                        "Insert and delete vertices in every matching control point",
                    ),
                ] {
                    ui.checkbox(flag, name).on_hover_text(hint);
                }
            });
            ui.add_space(2.0);
        }
        let outcome = chosen.map_or(Ok(()), |command| self.run(command, ui.ctx()));
        self.report(outcome);
    }
}
