//! The tree of layers, with the topmost first.

use std::collections::HashSet;

use eframe::egui::{self, Color32, Sense, Stroke, Ui, vec2 as offset};
use vecmorph::prelude::*;

use crate::edit::Editor;
use crate::edit::commands::Command;
use crate::edit::model::layers::{self, Spot};
use crate::edit::model::{Owner, Places, Selection, has_parts, keying};
use crate::edit::widgets::{ACCENT, COOL, icon, text_field, to_egui};

const ROW: f32 = 22.0;
const INDENT: f32 = 12.0;
/// A drawing with more layers than this opens with all of them folded.
const MOST_UNFOLDED: usize = 60;

/// Layers are known here by their names, which last through undoing and reordering.
#[derive(Default)]
pub struct Layers {
    locked: HashSet<String>,
    folded: HashSet<String>,
    /// The layer whose name is being typed, and whether the field is yet to take the focus.
    pub renaming: Option<(usize, bool)>,
    /// The selected layer as of the last frame, so that a new one can be brought into view.
    shown: Option<Owner>,
    is_dragging: bool,
}

fn toggle(set: &mut HashSet<String>, name: String) {
    if !set.remove(&name) {
        set.insert(name);
    }
}

fn lineage(shape: &Shape, owner: Owner) -> impl Iterator<Item = Owner> {
    std::iter::successors(Some(owner), |own| shape.groups[(*own)?].parent.map(Some))
}

impl Layers {
    pub fn new(shape: &Shape) -> Self {
        let parents =
            shape.groups.iter().filter_map(|group| group.parent).filter(|_| shape.groups.len() > MOST_UNFOLDED);
        Self { folded: parents.map(|group| layers::name(shape, Some(group))).collect(), ..Self::default() }
    }

    /// Whether the canvas is to leave it alone.
    pub fn is_locked(&self, shape: &Shape, owner: Owner) -> bool {
        !self.locked.is_empty() && lineage(shape, owner).any(|own| self.locked.contains(&layers::name(shape, own)))
    }
}

fn paint_eye(painter: &egui::Painter, center: egui::Pos2, color: Color32, is_open: bool) {
    let lid = |height: f32| {
        Vec::from_iter((-4..=4).map(|step| step as f32 / 4.0).map(|x| center + offset(6.0 * x, height * (1.0 - x * x))))
    };
    painter.line(lid(3.5), Stroke::new(1.2, color));
    if is_open {
        painter.line(lid(-3.5), Stroke::new(1.2, color));
        painter.circle_filled(center, 1.8, color);
    }
}

fn paint_lock(painter: &egui::Painter, center: egui::Pos2, color: Color32) {
    painter.circle_stroke(center - offset(0.0, 2.0), 2.6, (1.2, color));
    painter.rect_filled(egui::Rect::from_center_size(center + offset(0.0, 2.0), offset(9.0, 6.5)), 1.0, color);
}

impl Editor {
    /// Each row's layer, with its depth.
    fn rows(&self) -> Vec<(Owner, usize)> {
        let (shape, tree, mut rows) = (self.shape(), &self.stance.tree, Vec::new());
        let mut waiting: Vec<_> = tree.children(None).map(|group| (group, 0)).collect();
        while let Some((group, depth)) = waiting.pop() {
            rows.push((Some(group), depth));
            if self.stance.family(group).len() > 1 && !self.layers.folded.contains(&layers::name(shape, Some(group))) {
                waiting.extend(tree.children(Some(group)).map(|child| (child, depth + 1)));
            }
        }
        rows.extend(has_parts(shape, None).then_some((None, 0)));
        rows
    }

    pub(in crate::edit) fn show_layers(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.strong("Layers");
            self.command_button(ui, Command::Group, "Group");
            self.command_button(ui, Command::Delete, "Delete");
        });
        let (chosen, Some(shape)) = (self.selection.only(), self.project.shape.as_ref()) else { return };
        let fresh = chosen.filter(|_| std::mem::replace(&mut self.layers.shown, chosen) != chosen);
        fresh
            .into_iter()
            .flat_map(|own| lineage(shape, own).skip(1))
            .for_each(|own| _ = self.layers.folded.remove(&layers::name(shape, own)));
        let (rows, revision, mut spot) = (self.rows(), self.project.revision, None);
        ui.spacing_mut().item_spacing = offset(2.0, 0.0);
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, rows.len(), |ui, range| {
            let top = ui.cursor().top() - ROW * range.start as f32;
            if let Some(row) = rows.iter().position(|(own, _)| fresh == Some(*own)) {
                ui.scroll_to_rect(
                    egui::Rect::from_x_y_ranges(
                        ui.cursor().x_range(),
                        top + ROW * row as f32..=top + ROW * (row + 1) as f32,
                    ),
                    None,
                );
            }
            for row in range {
                // A row's menu may have changed the layers.
                if self.project.revision == revision {
                    spot = ui.push_id(row, |ui| self.show_row(ui, &rows, row)).inner.or(spot);
                }
            }
            if self.layers.is_dragging
                && ui
                    .input(|input| input.pointer.latest_pos())
                    .is_some_and(|at| at.y > ui.cursor().top() && ui.clip_rect().contains(at))
            {
                spot = self.stance.tree.children(None).next().map(Spot::Below);
                ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top(), (2.0, to_egui(ACCENT)));
            }
        });
        if !ui.input(|input| input.pointer.any_down()) && std::mem::take(&mut self.layers.is_dragging) {
            spot.inspect(|spot| self.move_layers(*spot));
        }
    }

    pub fn move_layers(&mut self, spot: Spot) {
        let Selection::Layers(groups) = self.selection.clone() else { return };
        if !matches!(spot, Spot::Above(own) | Spot::Below(own) | Spot::Inside(Some(own)) if groups.contains(&own)) {
            self.regroup(|shape, stance, _| layers::move_to(shape, stance, &groups, spot));
        }
    }

    /// Gives the place that dragged layers would go to, if they are over this row.
    fn show_row(&mut self, ui: &mut Ui, rows: &[(Owner, usize)], row: usize) -> Option<Spot> {
        let ((owner, depth), shape) = (rows[row], self.shape());
        let (name, group) = (layers::name(shape, owner), owner.map(|group| &shape.groups[group]));
        let (is_hidden, clip) =
            (group.is_some_and(|group| group.hidden), group.and_then(|group| group.clip.or(group.mask)));
        let notes = [
            owner
                .filter(|own| keying::is_bound(shape, *own))
                .map(|own| shape.parameters[shape.groups[own].parameter].name.clone()),
            clip.map(|clip| format!("in {}", layers::name(shape, Some(clip.group)))),
        ];
        let is_selected = match &self.selection {
            Selection::Layers(groups) => owner.is_some_and(|group| groups.contains(&group)),
            Selection::Vertices(inside, _) => *inside == owner,
        };
        let (rect, response) = ui.allocate_exact_size(offset(ui.available_width(), ROW), Sense::click_and_drag());
        response.widget_info(|| {
            egui::WidgetInfo::selected(egui::Role::TreeItem, true, is_selected, format!("Layer {name}"))
        });
        if is_selected || response.hovered() {
            let visuals = ui.visuals();
            ui.painter().rect_filled(
                rect,
                3.0,
                if is_selected { visuals.selection.bg_fill } else { visuals.widgets.inactive.bg_fill },
            );
        }
        let line = rect.with_min_x(rect.left() + (INDENT * depth as f32).min(0.4 * rect.width()));
        let ui = &mut ui
            .new_child(egui::UiBuilder::new().max_rect(line).layout(egui::Layout::right_to_left(egui::Align::Center)));
        self.show_switches(ui, owner, is_hidden, response.contains_pointer());
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            self.show_fold(ui, owner);
            if let Some((group, is_new)) = self.layers.renaming.filter(|(group, _)| owner == Some(*group)) {
                let typed = text_field(ui, "Name", &name, ui.available_width() - 10.0, is_new);
                self.layers.renaming = (is_new || ui.memory(|memory| memory.has_focus(ui.make_persistent_id("Name"))))
                    .then_some((group, false));
                typed.inspect(|typed| self.rename(group, typed));
            } else {
                let color =
                    ui.visuals().widgets.inactive.fg_stroke.color.gamma_multiply(if is_hidden { 0.5 } else { 1.0 });
                ui.add(egui::Label::new(egui::RichText::new(&name).color(color)).selectable(false).truncate());
                let notes = egui::RichText::new(Vec::from_iter(notes.into_iter().flatten()).join(", "))
                    .small()
                    .color(to_egui(COOL.faded(0.8)));
                (ui.available_width() > 24.0)
                    .then(|| (ui.add_space(3.0), ui.add(egui::Label::new(notes).selectable(false).truncate())));
            }
        });
        if response.clicked() || (response.drag_started() || response.secondary_clicked()) && !is_selected {
            self.choose(rows, row, ui.input(|input| input.modifiers));
        }
        self.layers.is_dragging |= response.drag_started();
        if response.double_clicked() {
            self.layers.renaming = owner.map(|group| (group, true));
        }
        response.context_menu(|ui| self.show_commands(ui, Command::OF_LAYERS));
        let pointer =
            ui.input(|input| input.pointer.latest_pos()).filter(|at| self.layers.is_dragging && rect.contains(*at))?;
        let (group, stroke) = (owner?, Stroke::new(2.0, to_egui(ACCENT)));
        let is_unfolded = rows.get(row + 1).is_some_and(|(_, next)| *next > depth);
        let (spot, edge) = match (pointer.y - rect.top()) / ROW {
            ..0.27 => (Spot::Above(group), Some(rect.top())),
            0.73.. if !is_unfolded => (Spot::Below(group), Some(rect.bottom())),
            _ => (Spot::Inside(owner), None),
        };
        match edge {
            Some(edge) => ui.painter().hline(line.x_range(), edge, stroke),
            None => ui.painter().rect_stroke(rect, 3.0, stroke, egui::StrokeKind::Inside),
        };
        Some(spot)
    }

    fn rename(&mut self, group: usize, name: &str) {
        let old = layers::name(self.shape(), Some(group));
        self.edit(|shape, _, _| layers::rename(shape, group, name));
        let new = layers::name(self.shape(), Some(group));
        for set in [&mut self.layers.locked, &mut self.layers.folded] {
            set.remove(&old).then(|| set.insert(new.clone()));
        }
    }

    fn show_switches(&mut self, ui: &mut Ui, owner: Owner, is_hidden: bool, is_hovered: bool) {
        let name = layers::name(self.shape(), owner);
        let (is_locked, faint) =
            (self.layers.locked.contains(&name), |is_on: bool| if is_on { 1.0 } else { 0.5 * f32::from(is_hovered) });
        if icon(ui, &format!("Lock {name}"), is_locked, |painter, at, color| {
            paint_lock(painter, at, color.gamma_multiply(faint(is_locked)))
        }) {
            toggle(&mut self.layers.locked, name.clone());
        }
        let eye = |painter: &egui::Painter, at, color: Color32| {
            paint_eye(painter, at, color.gamma_multiply(faint(is_hidden)), !is_hidden)
        };
        if let Some(group) = owner.filter(|_| icon(ui, &format!("Hide {name}"), is_hidden, eye))
            && let Some(shape) = self.project.shape.edit()
        {
            shape.groups[group].hidden ^= true;
        }
    }

    fn show_fold(&mut self, ui: &mut Ui, owner: Owner) {
        if owner.is_none_or(|group| self.stance.family(group).len() == 1) {
            return ui.add_space(20.0);
        }
        let name = layers::name(self.shape(), owner);
        let is_folded = self.layers.folded.contains(&name);
        let arrow = |painter: &egui::Painter, center: egui::Pos2, color| {
            let corners = [offset(-4.0, -2.5), offset(4.0, -2.5), offset(0.0, 3.5)]
                .map(|at| center + if is_folded { at.yx() } else { at });
            painter.add(egui::Shape::convex_polygon(corners.into(), color, Stroke::NONE));
        };
        if icon(ui, &format!("Fold {name}"), is_folded, arrow) {
            toggle(&mut self.layers.folded, name);
        }
    }

    fn choose(&mut self, rows: &[(Owner, usize)], row: usize, modifiers: egui::Modifiers) {
        let Some(group) = rows[row].0 else {
            self.selection = Selection::Vertices(None, Places::new());
            return;
        };
        match &mut self.selection {
            Selection::Layers(groups) if modifiers.command => *groups = &*groups ^ &[group].into(),
            Selection::Layers(groups) if modifiers.shift => {
                let chosen = (0..rows.len()).filter(|own| rows[*own].0.is_some_and(|own| groups.contains(&own)));
                let other = chosen.min_by_key(|own| own.abs_diff(row)).unwrap_or(row);
                groups.extend(rows[other.min(row)..=other.max(row)].iter().filter_map(|(own, _)| *own));
            }
            _ => self.selection = Selection::layer(group),
        }
    }
}
