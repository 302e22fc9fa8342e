//! The panel of whatever is selected, or with nothing selected, of the whole file.

use eframe::egui::{self, Ui};
use glam::Vec4;
use vecmorph::geom::Vertex;
use vecmorph::prelude::*;
use vecmorph::shape::{Blend, Channel, Group, Matte, Paint, Pairing, Property, Shadow};
use vecmorph::{app, limits};

use super::paint::{self, Setting};
use crate::edit::Editor;
use crate::edit::file::links::Lettering;
use crate::edit::model::keying::Aim;
use crate::edit::model::look::Look;
use crate::edit::model::stance::zoom;
use crate::edit::model::{Owner, Places, Selection, figure_mut, layers, tidy, values, values_mut, vertices};
use crate::edit::project::SHAPE;
use crate::edit::widgets::{
    self, choice, color, drag, dropdown, named, number, optional, pair, percent, row, section, text_field,
};

const BACKDROPS: [(Color, &str); 3] =
    [(app::NIGHT, "Dark"), (Color::hex(0x7c808c), "Grey"), (Color::hex(0xf5f3ee), "Pale")];
const BLENDS: [(Blend, &str); 4] = [
    (Blend::Normal, "Normal"),
    (Blend::Additive, "Additive"),
    (Blend::Multiply, "Multiply"),
    (Blend::Screen, "Screen"),
];

#[derive(Default)]
pub struct Inspector {
    /// Whether the field for a layer's words is to take the focus.
    pub wants_words: bool,
    /// The degrees that this selection has been turned by from here.
    pub(super) turned: f32,
    selection: Option<egui::Id>,
    new_color: String,
}

impl Editor {
    pub(in crate::edit) fn show_inspector(&mut self, ui: &mut Ui) {
        // What is half typed belongs to one selection.
        let id = match &self.selection {
            Selection::Layers(groups) => egui::Id::unique((groups.first(), groups.len())),
            Selection::Vertices(owner, places) => egui::Id::unique((owner, places.first(), places.len())),
        };
        if self.inspector.selection.replace(id) != Some(id) {
            self.inspector.turned = 0.0;
        }
        if let Selection::Vertices(owner, _) = self.selection {
            section(ui, "Parts", true, |ui| self.show_parts(ui, owner));
        }
        if !self.selection.is_empty() {
            section(ui, "Place", true, |ui| self.show_place(ui));
        }
        if let (Selection::Layers(_), Some(Some(group))) = (&self.selection, self.selection.only()) {
            self.show_words(ui, group);
            section(ui, "Layer", true, |ui| self.show_layer(ui, group));
        }
        self.show_look(ui);
        if self.selection.is_empty() {
            section(ui, "Whole shape", true, |ui| self.show_file(ui));
        }
        section(ui, "Named colours", self.selection.is_empty(), |ui| self.show_swatches(ui));
    }

    fn show_look(&mut self, ui: &mut Ui) {
        let (shape, stance) = (self.shape(), &self.stance);
        let Some(((owner, _), before, part)) = Look::of_selection(shape, stance, &self.selection) else { return };
        let (mut look, pixel) = (before.clone(), self.canvas.pixel() / zoom(stance.world(owner)));
        paint::show(ui, &mut look, &Setting { part: &part, pixel, swatches: &self.project.notes.colors });
        if let Selection::Vertices(..) = self.selection {
            row(ui, "Opacity", |ui| percent(ui, "Part opacity", &mut look.style.opacity, 0.0..=1.0));
            if values(shape, owner).len() > 1 {
                let rules = [(Some(Pairing::Index), "In order"), (Some(Pairing::Auto), "By looks")];
                row(ui, "Vertices pair", |ui| choice(ui, "Vertices pair", &mut look.pairing, &rules));
            }
            self.show_vertex_colors(ui, owner, &before);
        }
        if look != before {
            self.edit(|shape, stance, selection| look.apply_to_all(&before, shape, stance, selection));
        }
    }

    fn show_vertex_colors(&mut self, ui: &mut Ui, owner: Owner, Look { style, .. }: &Look) {
        type Slot = fn(&mut Vertex) -> &mut Color;
        let slots: [(_, _, Slot); 2] = [
            ("Vertex fill", &style.fill, |own| &mut own.fill),
            ("Vertex border", &style.border, |own| &mut own.border),
        ];
        for (label, _, slot) in slots.into_iter().filter(|(_, paint, _)| **paint == Some(Paint::PerVertex)) {
            let Selection::Vertices(_, places) = self.moving() else { return };
            let figure = self.stance.rough_figure(self.shape(), owner);
            let Some(mut first) = places.first().and_then(|place| vertices::get(&figure.parts, *place)).copied() else {
                return;
            };
            if row(ui, label, |ui| color(ui, label, slot(&mut first), &self.project.notes.colors)) {
                self.edit(|shape, stance, _| {
                    let frame = Aim::new(shape, stance, owner)?.figure(shape, owner)?;
                    let parts = &mut figure_mut(shape, owner, frame).parts;
                    places.iter().for_each(|place| {
                        _ = vertices::get_mut(parts, *place).map(|own| *slot(own) = *slot(&mut first))
                    });
                    Ok(())
                });
            }
        }
    }

    fn show_parts(&mut self, ui: &mut Ui, owner: Owner) {
        let (Some(frame), Selection::Vertices(_, places)) = (self.stance.frame(self.shape(), owner), &self.selection)
        else {
            ui.weak("This is between keyframes.");
            return;
        };
        let parts = &values(self.shape(), owner)[frame].parts;
        let (count, mut chosen, mut swap) = (parts.len(), None, None);
        // The top part comes first, as in other editors.
        egui::ScrollArea::vertical().max_height(110.0).auto_shrink([false, true]).show_rows(
            ui,
            18.0,
            count,
            |ui, rows| {
                for index in rows.map(|row| count - 1 - row) {
                    ui.horizontal(|ui| {
                        for (label, other) in [("Up", index + 1), ("Down", index.wrapping_sub(1))] {
                            if ui.add_enabled(other < count, egui::Button::new(label).small()).clicked() {
                                swap = Some([index, other]);
                            }
                        }
                        let name =
                            parts[index].id.clone().unwrap_or_else(|| format!("{:?} {}", parts[index].kind, index + 1));
                        let is_selected = places.range([index, 0, 0]..[index + 1, 0, 0]).next().is_some();
                        chosen = chosen.or(ui.selectable_label(is_selected, name).clicked().then_some(index));
                    });
                }
            },
        );
        let pins = parts.iter().flat_map(|part| &part.pins).take(24).map(|(name, _)| name);
        let pulled = ui
            .horizontal_wrapped(|ui| pins.filter(|name| ui.button(format!("Remove {name}")).clicked()).last().cloned())
            .inner;
        if let Some([from, to]) = swap.or(chosen.map(|part| [part; 2])) {
            let moved: Places = vertices::whole_part(parts, from)
                .into_iter()
                .map(|[_, contour, vertex]| [to, contour, vertex])
                .collect();
            self.selection = Selection::Vertices(owner, moved);
        }
        swap.inspect(|swap| self.rearrange(owner, |shape, _| vertices::swap(values_mut(shape, owner), frame, *swap)));
        if let Some(name) = pulled
            && let Some(shape) = self.project.shape.edit()
        {
            values_mut(shape, owner)
                .into_iter()
                .flat_map(|own| &mut own.parts)
                .for_each(|part| part.pins.retain(|pin| pin.0 != name));
        }
    }

    fn show_words(&mut self, ui: &mut Ui, group: usize) {
        let Some(old) = self.project.notes.links.lettering.get(&group) else { return };
        let (mut new, takes_focus) = (
            old.clone(),
            !ui.input(|input| input.pointer.any_down()) && std::mem::take(&mut self.inspector.wants_words),
        );
        section(ui, "Text", true, |ui| {
            new.words = row(ui, "Words", |ui| text_field(ui, "Words", &new.words, 170.0, takes_focus))
                .unwrap_or(new.words.clone());
            number(ui, "Font size", &mut new.size, 0.0..=1e6, self.canvas.pixel().into());
        });
        if new != *old {
            self.set_lettering(&new);
        }
    }

    /// Gives the selected layer words in place of its outline.
    pub fn set_lettering(&mut self, lettering: &Lettering) {
        let Some(from_end) = self.selection.only().flatten().map(|group| self.shape().groups.len() - 1 - group) else {
            return;
        };
        let outcome = self.project.edit_text(SHAPE, |file| file.set_lettering(from_end, lettering));
        self.report(outcome);
    }

    /// A choice among the other groups.
    fn show_link(&self, ui: &mut Ui, label: &str, group: usize, link: Option<usize>) -> Option<Option<usize>> {
        let (shape, order) = (self.shape(), &self.stance.tree.order);
        let name = |link: Option<usize>| link.map_or("Nothing".into(), |other| layers::name(shape, Some(other)));
        // From the top down, without the group itself.
        let place = |row: usize| {
            Some(order.len() - row).map(|place| place - usize::from(place <= self.stance.tree.places[group]))
        };
        let option = |row: usize| Some(row).filter(|row| *row > 0).and_then(place).map(|place| order[place]);
        widgets::list(ui, label, &name(link), order.len(), |row| (option(row), name(option(row))))
    }

    fn show_layer(&mut self, ui: &mut Ui, index: usize) {
        let (group, pixel) = (&self.shape().groups[index], self.canvas.pixel());
        let old = group.settings_at(self.stance.at(self.shape(), Some(index)));
        let (mut new, mut own) = (
            old,
            Group {
                figures: Group::default().figures,
                channels: Vec::new(),
                fill: None,
                border: None,
                id: None,
                material: group.material.clone(),
                ..*group
            },
        );
        let unchanged = own.clone();
        row(ui, "Opacity", |ui| percent(ui, "Opacity", &mut new.opacity, 0.0..=1.0));
        let matte = |ui: &mut Ui, label: &str, matte: &mut Option<Matte>| {
            row(ui, label, |ui| {
                if let Some(other) = self.show_link(ui, label, index, matte.map(|own| own.group)) {
                    *matte = other.map(|group| Matte { group, inverted: false });
                }
                matte.as_mut().map(|own| ui.checkbox(&mut own.inverted, "Invert"));
            })
        };
        matte(ui, "Clip to", &mut own.clip);
        let is_open = own.mask.is_some()
            || own.attach.is_some()
            || own.blend != Blend::Normal
            || old.blur > 0.0
            || old.shadow.is_some();
        egui::CollapsingHeader::new("Effects and more").default_open(is_open).show_unindented(ui, |ui| {
            matte(ui, "Mask with", &mut own.mask);
            if own.mask.is_some() {
                row(ui, "", |ui| ui.checkbox(&mut own.masks_by_luminance, "By its brightness"));
            }
            own.attach =
                row(ui, "Attach to", |ui| self.show_link(ui, "Attach to", index, own.attach)).unwrap_or(own.attach);
            row(ui, "Blend", |ui| dropdown(ui, "Blend", &mut own.blend, &BLENDS));
            number(ui, "Blur", &mut new.blur, 0.0..=limits::BLUR as f32, 0.1 * f64::from(pixel));
            let usual = || Shadow {
                offset: tidy(Vec2::Y * 4.0 * pixel, pixel),
                blur: tidy(Vec2::X * 4.0 * pixel, pixel).x,
                ..Shadow::default()
            };
            optional(ui, "Shadow", &mut new.shadow, usual, |ui, own| {
                _ = color(ui, "Shadow colour", &mut own.color, &self.project.notes.colors)
            });
            if let Some(shadow) = &mut new.shadow {
                pair(ui, "Its offset", ["Shadow x", "Shadow y"], &mut shadow.offset, pixel);
                number(ui, "Its blur", &mut shadow.blur, 0.0..=limits::BLUR as f32, 0.1 * f64::from(pixel));
            }
            row(ui, "Shown", |ui| {
                let [from, to] = own.range;
                named(ui, "Shown from", drag(&mut own.range[0], 0.0..=to, 0.005));
                ui.label("to");
                named(ui, "Shown up to", drag(&mut own.range[1], from..=1.0, 0.005));
            });
            row(ui, "", |ui| ui.checkbox(&mut own.collides, "Collides"));
        });
        if own != unchanged {
            self.edit(|shape, _, _| {
                let Group { figures, channels, fill, border, id, .. } = std::mem::take(&mut shape.groups[index]);
                shape.groups[index] = Group { figures, channels, fill, border, id, ..own };
                layers::name_linked(shape);
                Ok(())
            });
        }
        if new != old {
            self.edit(|shape, stance, _| {
                let (aim, group) = (Aim::new(shape, stance, Some(index))?, &mut shape.groups[index]);
                aim.set(group, Property::Opacity, Vec4::X * old.opacity, Vec4::X * new.opacity)?;
                aim.set(group, Property::Blur, Vec4::X * old.blur, Vec4::X * new.blur)?;
                let Some(shadow) = new.shadow else {
                    group.channels.retain(|own| ![Property::Shadow, Property::ShadowColor].contains(&own.property));
                    return Ok(());
                };
                let numbers = |own: Shadow| {
                    [Channel::value(&[own.offset.x, own.offset.y, own.blur]), own.color.to_array().into()]
                };
                let mut changes = [Property::Shadow, Property::ShadowColor]
                    .into_iter()
                    .zip(numbers(old.shadow.unwrap_or_default()))
                    .zip(numbers(shadow));
                changes.try_for_each(|((property, old), new)| aim.set(group, property, old, new))
            });
        }
    }

    fn show_file(&mut self, ui: &mut Ui) {
        row(ui, "Backdrop", |ui| choice(ui, "Backdrop", &mut self.canvas.backdrop, &BACKDROPS));
        row(ui, "", |ui| color(ui, "Backdrop colour", &mut self.canvas.backdrop, &self.project.notes.colors));
        self.canvas.backdrop = self.canvas.backdrop.opaque();
        let (pixel, shape) = (self.canvas.pixel(), self.shape());
        let mut view = shape.view;
        let snug = || {
            let bounds = Morph::new(shape.clone()).view(true);
            let margin = 0.05 * bounds.size().max_element();
            Rect::around([bounds.min - margin, bounds.max + margin].map(|corner| tidy(corner, 0.3 * margin)))
        };
        optional(ui, "Fixed frame", &mut view, snug, |ui, _| _ = ui.weak("for exports"));
        if let Some(view) = &mut view {
            let (mut corner, mut size) = (view.min, view.size());
            if pair(ui, "Corner", ["Frame x", "Frame y"], &mut corner, pixel)
                | pair(ui, "Size", ["Frame width", "Frame height"], &mut size, pixel)
            {
                *view = Rect { min: corner, max: corner + size.max(Vec2::splat(pixel)) };
            }
        }
        if view != shape.view
            && let Some(shape) = self.project.shape.edit()
        {
            shape.view = view;
        }
    }

    fn show_swatches(&mut self, ui: &mut Ui) {
        let mut changed = None;
        for (name, own) in &self.project.notes.colors {
            let mut own = *own;
            changed = changed
                .or(row(ui, name, |ui| color(ui, &format!("Colour {name}"), &mut own, &[]))
                    .then(|| (name.clone(), own)));
        }
        ui.horizontal(|ui| {
            named(
                ui,
                "Name of a new colour",
                egui::TextEdit::singleline(&mut self.inspector.new_color).hint_text("name").desired_width(110.0),
            );
            if ui.add_enabled(!self.inspector.new_color.trim().is_empty(), egui::Button::new("Add colour")).clicked() {
                let shown = Look::of_selection(self.shape(), &self.stance, &self.selection);
                let fill = shown.and_then(|(_, look, _)| look.style.fill);
                let own = if let Some(Paint::Solid(own)) = fill { own } else { widgets::ACCENT };
                changed = Some((std::mem::take(&mut self.inspector.new_color).trim().into(), own));
            }
        });
        let set = |(name, own): (String, Color)| {
            self.project.edit_text(SHAPE, |file| file.set_key(Some("colors"), &name, own.to_string()))
        };
        let outcome = changed.map_or(Ok(()), set);
        self.report(outcome);
    }
}
