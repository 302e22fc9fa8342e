//! Everything that has a key.

use std::collections::{BTreeSet, HashSet};

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};
use vecmorph::prelude::*;
use vecmorph::shape::{Matte, Part};

use super::canvas::Tool;
use super::dialogs::{Dialog, Next, Purpose};
use super::export::Choices;
use super::model::layers::{self, Spot};
use super::model::motion::Motion;
use super::model::starters::Starter;
use super::model::{Places, Selection, is_only_morph, values_mut, vertices};
use super::{Editor, Tab};

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    New,
    Open,
    Save,
    SaveAs,
    ImportLayer,
    ImportKeyframe,
    Export,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    SelectAll,
    Duplicate,
    Delete,
    Rename,
    Group,
    Ungroup,
    Raise,
    Lower,
    Clip,
    Use(Tool),
    Enter,
    Cancel,
    Fit,
    Play,
    AddKeyframe,
    Step(bool),
    Shortcuts,
}

const fn key(modifiers: Modifiers, key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(modifiers, key)
}

const PLAIN: Modifiers = Modifiers::NONE;
const CONTROL: Modifiers = Modifiers::COMMAND;
const CONTROL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const COMMANDS: &[(Command, &str, KeyboardShortcut)] = &[
    (Command::New, "New", key(CONTROL, Key::N)),
    (Command::Open, "Open…", key(CONTROL, Key::O)),
    (Command::Save, "Save", key(CONTROL, Key::S)),
    (Command::SaveAs, "Save as…", key(CONTROL_SHIFT, Key::S)),
    (Command::ImportLayer, "Import…", key(CONTROL, Key::I)),
    (Command::ImportKeyframe, "Import as a keyframe…", key(CONTROL_SHIFT, Key::I)),
    (Command::Export, "Export…", key(CONTROL, Key::E)),
    (Command::Quit, "Quit", key(CONTROL, Key::Q)),
    (Command::Undo, "Undo", key(CONTROL, Key::Z)),
    (Command::Redo, "Redo", key(CONTROL_SHIFT, Key::Z)),
    (Command::Cut, "Cut", key(CONTROL, Key::X)),
    (Command::Copy, "Copy", key(CONTROL, Key::C)),
    (Command::Paste, "Paste", key(CONTROL, Key::V)),
    (Command::SelectAll, "Select all", key(CONTROL, Key::A)),
    (Command::Duplicate, "Duplicate", key(CONTROL, Key::D)),
    (Command::Delete, "Delete", key(PLAIN, Key::Delete)),
    (Command::Rename, "Rename", key(PLAIN, Key::F2)),
    (Command::Group, "Group", key(CONTROL, Key::G)),
    (Command::Ungroup, "Ungroup", key(CONTROL_SHIFT, Key::G)),
    (Command::Raise, "Raise", key(CONTROL, Key::CloseBracket)),
    (Command::Lower, "Lower", key(CONTROL, Key::OpenBracket)),
    (Command::Clip, "Clip to the layer below", key(CONTROL, Key::M)),
    (Command::Use(Tool::Select), "Select", key(PLAIN, Key::V)),
    (Command::Use(Tool::Pen), "Pen", key(PLAIN, Key::P)),
    (Command::Use(Tool::Starter(Starter::Rectangle)), "Rectangle", key(PLAIN, Key::R)),
    (Command::Use(Tool::Starter(Starter::Ellipse)), "Ellipse", key(PLAIN, Key::O)),
    (Command::Use(Tool::Starter(Starter::Polygon)), "Polygon", key(PLAIN, Key::G)),
    (Command::Use(Tool::Starter(Starter::Star)), "Star", key(PLAIN, Key::S)),
    (Command::Use(Tool::Starter(Starter::Triangle)), "Triangle", key(PLAIN, Key::M)),
    (Command::Use(Tool::Text), "Text", key(PLAIN, Key::T)),
    (Command::Use(Tool::Pivot), "Pivot", key(PLAIN, Key::Y)),
    (Command::Use(Tool::Pin), "Pin", key(PLAIN, Key::N)),
    (Command::Enter, "Edit vertices, or end a line", key(PLAIN, Key::Enter)),
    (Command::Cancel, "Select nothing, or go back", key(PLAIN, Key::Escape)),
    (Command::Fit, "Fit", key(PLAIN, Key::F)),
    (Command::Play, "Play or stop", key(PLAIN, Key::Space)),
    (Command::AddKeyframe, "Add keyframe", key(PLAIN, Key::K)),
    (Command::Step(false), "Previous keyframe", key(PLAIN, Key::PageUp)),
    (Command::Step(true), "Next keyframe", key(PLAIN, Key::PageDown)),
    (Command::Shortcuts, "Shortcuts", key(PLAIN, Key::F1)),
];
const ALSO: [(Command, KeyboardShortcut); 2] =
    [(Command::Redo, key(CONTROL, Key::Y)), (Command::Delete, key(PLAIN, Key::Backspace))];
pub const ARROWS: [Key; 4] = [Key::ArrowRight, Key::ArrowLeft, Key::ArrowDown, Key::ArrowUp];

impl Command {
    pub const OF_LAYERS: &[Self] = &[
        Self::Rename,
        Self::Enter,
        Self::Group,
        Self::Ungroup,
        Self::Raise,
        Self::Lower,
        Self::Clip,
        Self::Duplicate,
        Self::Delete,
    ];

    /// Its name and its key.
    pub fn described(self, context: &egui::Context) -> String {
        let entry = COMMANDS.iter().find(|entry| entry.0 == self);
        entry.map(|(_, name, shortcut)| format!("{name} ({})", context.format_shortcut(shortcut))).unwrap_or_default()
    }
}

impl Editor {
    pub(super) fn use_keys(&mut self, context: &egui::Context) {
        if self.dialog.is_some() || self.canvas.is_dragging() {
            return;
        }
        let mut keys: Vec<_> =
            COMMANDS.iter().map(|(command, _, shortcut)| (*command, *shortcut)).chain(ALSO).collect();
        // A shortcut matches with Shift down too, so those that ask for it go first.
        keys.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
        // Esc takes the focus from a field before this runs, so the last frame has to tell.
        let is_typing = self.was_typing || context.egui_wants_keyboard_input();
        let is_free = |(command, shortcut): &(Command, KeyboardShortcut)| match command {
            Command::Save => true,
            _ if is_typing => false,
            Command::Cancel => !egui::Popup::is_any_open(context),
            // In the sound's tab, letters are a keyboard.
            _ => self.tab == Tab::Shape || shortcut.modifiers.command || shortcut.logical_key.name().len() > 1,
        };
        for (command, shortcut) in Vec::from_iter(keys.into_iter().filter(is_free)) {
            if context.input_mut(|input| input.consume_shortcut(&shortcut)) {
                self.obey(command, context);
            }
        }
        if is_typing || self.tab != Tab::Shape {
            return;
        }
        for event in context.input(|input| input.events.clone()) {
            match event {
                egui::Event::Copy => self.obey(Command::Copy, context),
                egui::Event::Cut => self.obey(Command::Cut, context),
                egui::Event::Paste(text) => self.attempt(|editor| editor.paste(&text)),
                _ => {}
            }
        }
        let [right, left, down, up] = ARROWS.map(|key| context.input(|input| input.num_presses(key) as f32));
        if right != left || down != up {
            let steps = context.input(|input| if input.modifiers.shift { 10.0 } else { 1.0 });
            let step = self.canvas.grid_step() * if self.canvas.options.snaps { 1.0 } else { 0.1 };
            self.move_selection(Motion::shift(vec2(right - left, down - up) * steps * step), 0.01 * step);
        }
    }

    pub fn can(&self, command: Command) -> bool {
        let is_layer = matches!(self.selection, Selection::Layers(_)) && self.selection.only().is_some();
        match command {
            Command::Undo => self.project.can_undo() || !self.canvas.knots.is_empty(),
            Command::Redo => self.project.can_redo(),
            Command::Cut | Command::Copy | Command::Duplicate | Command::Delete | Command::Group => {
                self.tab == Tab::Shape && !self.selection.is_empty()
            }
            Command::Rename | Command::Ungroup | Command::Raise | Command::Lower | Command::Clip => {
                self.tab == Tab::Shape && is_layer
            }
            Command::Paste | Command::SelectAll | Command::Use(_) | Command::Enter | Command::Cancel => {
                self.tab == Tab::Shape
            }
            _ => true,
        }
    }

    pub fn obey(&mut self, command: Command, context: &egui::Context) {
        self.commit();
        self.refresh_stance();
        if self.can(command) {
            self.attempt(|editor| editor.run(command, context));
        }
    }

    fn run(&mut self, command: Command, context: &egui::Context) -> Result<()> {
        match command {
            Command::New => self.leave(Next::Open(None)),
            Command::Open => self.ask_for_path(Purpose::Open),
            Command::Save => self.save(Next::Stay)?,
            Command::SaveAs => self.ask_for_path(Purpose::SaveAs(Next::Stay)),
            Command::ImportLayer => self.ask_for_path(Purpose::ImportLayer),
            Command::ImportKeyframe => self.ask_for_path(Purpose::ImportKeyframe),
            Command::Export => self.dialog = Some(Dialog::Export(Choices::new(self).into())),
            Command::Quit => context.send_viewport_cmd(egui::ViewportCommand::Close),
            Command::Undo if !self.canvas.knots.is_empty() => _ = self.canvas.knots.pop(),
            Command::Undo | Command::Redo => self.travel(if command == Command::Undo { -1 } else { 1 })?,
            Command::Copy => self.copy(context)?,
            Command::Cut => self.copy(context).and_then(|()| self.run(Command::Delete, context))?,
            Command::Paste => context.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            Command::Use(tool) => {
                self.finish_pen(false);
                self.canvas.cancel();
                (self.canvas.tool, self.timeline.preview) = (tool, None);
            }
            Command::Enter if !self.canvas.knots.is_empty() => self.finish_pen(false),
            Command::Cancel if self.timeline.preview.take().is_some() || self.canvas.cancel() => {}
            Command::Fit => self.canvas.camera = None,
            Command::Play => self.toggle_preview(),
            Command::AddKeyframe => self.add_keyframe(),
            Command::Step(forward) => self.step(forward),
            Command::Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            _ => match self.selection.clone() {
                Selection::Layers(groups) => self.run_on_layers(command, groups),
                Selection::Vertices(owner, places) => self.run_on_vertices(command, owner, places),
            },
        }
        Ok(())
    }

    /// Undoes or redoes. Layers that are still there stay selected.
    fn travel(&mut self, by: isize) -> Result<()> {
        let names = |shape: &Shape| Vec::from_iter(shape.groups.iter().map(|group| group.id.clone()));
        let old = names(self.shape());
        self.project.travel(by)?;
        let new = names(self.shape());
        if old != new {
            let chosen: HashSet<_> = self.selection.owners().into_iter().flatten().flat_map(|own| &old[own]).collect();
            let is_chosen = |group: &usize| new[*group].as_ref().is_some_and(|id| chosen.contains(id));
            self.selection = Selection::Layers((0..new.len()).filter(is_chosen).collect());
        }
        self.refresh_stance();
        Ok(())
    }

    fn run_on_layers(&mut self, command: Command, groups: BTreeSet<usize>) {
        let (only, tree) = (self.selection.only().flatten(), &self.stance.tree);
        let siblings: Vec<_> =
            only.iter().flat_map(|group| tree.children(self.shape().groups[*group].parent)).collect();
        let place = siblings.iter().position(|own| only == Some(*own)).unwrap_or(0);
        let (above, below) = (siblings.get(place + 1).copied(), siblings.get(place.wrapping_sub(1)).copied());
        match (command, only) {
            (Command::SelectAll, _) if is_only_morph(self.shape()) => {
                self.run_on_vertices(command, None, Places::new())
            }
            (Command::SelectAll, _) => {
                self.selection = Selection::Layers(
                    tree.children(None).filter(|own| !self.layers.is_locked(self.shape(), Some(*own))).collect(),
                )
            }
            (Command::Cancel, _) => self.selection = Selection::default(),
            (Command::Delete, _) => self.regroup(|shape, stance, _| Ok(layers::delete(shape, stance, &groups))),
            (Command::Duplicate, _) => self.regroup(|shape, stance, _| Ok(layers::duplicate(shape, stance, &groups))),
            (Command::Group, _) => self.regroup(|shape, stance, _| layers::wrap(shape, stance, &groups)),
            (Command::Ungroup, Some(group)) => self.regroup(|shape, stance, selection| {
                *selection = Selection::Layers(stance.tree.children(only).collect());
                Ok(layers::unwrap(shape, stance, group))
            }),
            (Command::Enter, Some(_)) => self.selection = Selection::Vertices(only, Places::new()),
            (Command::Rename, Some(group)) => self.layers.renaming = Some((group, true)),
            (Command::Raise, _) => _ = above.map(|above| self.move_layers(Spot::Above(above))),
            (Command::Lower, _) => _ = below.map(|below| self.move_layers(Spot::Below(below))),
            (Command::Clip, Some(index)) => self.edit(|shape, _, _| {
                let group = &mut shape.groups[index];
                let other = below.or(group.parent).filter(|_| group.clip.is_none());
                group.clip = other.map(|group| Matte { group, inverted: false });
                layers::name_linked(shape);
                Ok(())
            }),
            _ => {}
        }
    }

    fn run_on_vertices(&mut self, command: Command, owner: Option<usize>, places: Places) {
        let Some(figure) =
            self.stance.figure(self.shape(), owner).filter(|_| command != Command::Cancel && command != Command::Enter)
        else {
            let out = Selection::Layers(owner.into_iter().collect());
            self.selection =
                if places.is_empty() || owner.is_some() { out } else { Selection::Vertices(owner, Places::new()) };
            return;
        };
        let frame = self.stance.nearest_frame(self.shape(), owner);
        match command {
            Command::SelectAll => {
                self.selection =
                    Selection::Vertices(owner, vertices::all(&figure.parts).map(|(place, _)| place).collect())
            }
            Command::Delete => {
                let everywhere = self.canvas.options.everywhere;
                self.selection = Selection::Vertices(owner, Places::new());
                self.rearrange(owner, |shape, links| {
                    let reach = |(frame, part)| everywhere && !links.has(owner, frame, part);
                    vertices::delete(values_mut(shape, owner), frame, &places, &reach, owner.is_some())
                })
            }
            Command::Duplicate => {
                let by = Affine2::from_translation(Vec2::splat(self.canvas.grid_step())) * self.stance.world(owner);
                let copy = |part: usize| Part { id: None, pins: Vec::new(), ..figure.parts[part].clone() };
                let mut parts: Vec<_> = vertices::parts_of(&places).into_iter().map(copy).collect();
                let all = vertices::all(&parts).map(|(place, _)| place).collect();
                vertices::transform(&mut parts, &all, by, 0.01 * self.canvas.pixel());
                self.add_parts(parts, "")
            }
            Command::Group => self.regroup(|shape, stance, _| {
                Ok(layers::lift(shape, stance, owner, frame, &vertices::parts_of(&places)))
            }),
            _ => {}
        }
    }
}
